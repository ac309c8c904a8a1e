use std::fs;
use std::path::Path;

#[test]
fn each_fault_is_one_error_with_its_glsl_line() {
    // trybuild compiles in a crate of its own, whose manifest is what paths are relative to.
    let project = Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("tests").join("trybuild/shaderpact-macro");
    fs::create_dir_all(&project).unwrap();
    for entry in fs::read_dir("tests/ui").unwrap().map(Result::unwrap) {
        if entry.path().extension().is_some_and(|extension| extension == "glsl") {
            fs::copy(entry.path(), project.join(entry.file_name())).unwrap();
        }
    }
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}
