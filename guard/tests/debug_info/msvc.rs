//! Objects that only MSVC writes, put together from Clang's. `lld-link` accepts each, which shows that it is well formed.

use object::{Object, ObjectSection};

use crate::support::*;

const SOURCE: &str = "struct Light { float lux; short id; }; int id(Light light) { return light.id; }";
const VERSION: [u8; 4] = [4, 0, 0, 0];
/// Ties the users of a precompiled header to one build of it.
const SIGNATURE: [u8; 4] = [1, 2, 3, 4];

fn record(kind: u16, fields: &[&[u8]]) -> Vec<u8> {
    let mut body = fields.concat();
    body.resize(body.len().next_multiple_of(4), 0);
    [&(body.len() as u16 + 2).to_le_bytes()[..], &kind.to_le_bytes(), &body].concat()
}

/// Assembles an object that lists `main.cpp` as its source, and has these type records in the named section.
fn assemble(project: &Project, output: &str, section: &str, types: &[u8]) {
    const S_OBJNAME: u16 = 0x1101;
    let symbols = record(S_OBJNAME, &[&SIGNATURE, output.as_bytes(), &[0]]);
    project.write("symbols", &symbols);
    project.write("types", [&VERSION, types].concat());
    let text = format!(
        r#".section .debug$S,"dr"
        .long 4, 0xf1, {}
        .incbin "symbols"
        .cv_file 1 "{}"
        .cv_filechecksums
        .cv_stringtable
        .section {section},"dr"
        .incbin "types""#,
        symbols.len(),
        project.path("main.cpp").display()
    );
    project.write("object.s", text + "\n");
    project.run(&format!("llvm-mc --triple=x86_64-pc-windows-msvc --filetype=obj object.s -o {output}"));
}

fn assert_light_is_read(project: &Project, objects: &str, companion: &str) {
    project.run(&format!("{LINK} /wx {objects} /out:check.dll"));
    let info = project.read("out.obj");
    assert_eq!(leaves(only(&info, "Light")), ["lux float@0", "id int16_t@4"]);
    assert!(info.companions.contains(&project.path(companion)));
    assert_eq!(leaves(only(&project.read("check.dll"), "Light")), ["lux float@0", "id int16_t@4"]);

    std::fs::remove_file(project.path(companion)).unwrap();
    assert_eq!(project.read("out.obj").units, []);
}

#[test]
fn the_types_of_a_zi_object_are_read_from_the_pdb_that_it_names() {
    const LF_TYPESERVER2: u16 = 0x1515;
    let project = Project::new(&[("main.cpp", SOURCE), ("other.cpp", "struct Other { int a; } other;")]);
    project.run(&format!("{CLANG_CL} -c main.cpp other.cpp; {LINK} main.o other.o /out:types.dll /pdb:vc140.pdb"));
    let program = std::fs::read(project.path("types.dll")).unwrap();
    let guid = object::File::parse(&program[..]).unwrap().pdb_info().unwrap().unwrap().guid();
    let server = record(LF_TYPESERVER2, &[&guid, &1_u32.to_le_bytes(), b"C:\\build\\vc140.pdb\0"]);
    assemble(&project, "out.obj", ".debug$T", &server);
    assert_eq!(paths(&project.read("out.obj")), ["Light"]);
    assert_light_is_read(&project, "out.obj", "vc140.pdb");
}

#[test]
fn the_first_types_of_an_object_may_be_in_that_of_its_precompiled_header() {
    const LF_ENDPRECOMP: u16 = 0x0014;
    const LF_PRECOMP: u16 = 0x1509;
    const SHARED: u32 = 3;
    let project = Project::new(&[("main.cpp", SOURCE)]);
    project.run(&format!("{CLANG_CL} -c main.cpp"));
    let whole = std::fs::read(project.path("main.o")).unwrap();
    let types = &object::File::parse(&whole[..]).unwrap().section_by_name(".debug$T").unwrap().data().unwrap()[4..];
    let cut = (0..SHARED).fold(0, |at, _| at + 2 + usize::from(u16::from_le_bytes([types[at], types[at + 1]])));

    let end = record(LF_ENDPRECOMP, &[&SIGNATURE]);
    assemble(&project, "pch.obj", ".debug$P", &[&types[..cut], &end].concat());
    let start = record(LF_PRECOMP, &[&0x1000_u32.to_le_bytes(), &SHARED.to_le_bytes(), &SIGNATURE, b"pch.obj\0"]);
    assemble(&project, "out.obj", ".debug$T", &[&start, &types[cut..]].concat());
    assert_light_is_read(&project, "out.obj pch.obj", "pch.obj");
}
