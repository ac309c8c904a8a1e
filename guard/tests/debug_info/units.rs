//! What depends on several units, and what a unit says of its sources.

use shaderpact_contract::UnknownLayout;
use shaderpact_guard::debug_info::DebugInfo;

use crate::support::*;

/// Compilers define a class with a vtable only where its first virtual method is.
const DECLARED: [(&str, &str); 4] = [
    (
        "vendor/base.h",
        "namespace lib { struct Root { virtual void f(); int id; }; struct Base : Root { virtual void g(); }; }",
    ),
    (
        "main.cpp",
        "#include \"vendor/base.h\"\nstruct Pass { lib::Base bases[2]; float fade; }; float use(Pass& p) { return p.fade; }",
    ),
    ("base.cpp", "#include \"vendor/base.h\"\nvoid lib::Base::g() {}"),
    ("root.cpp", "#include \"vendor/base.h\"\nvoid lib::Root::f() {}"),
];

#[test]
fn a_type_that_one_unit_declares_is_taken_from_the_unit_that_defines_it() {
    let project = Project::new(&DECLARED);
    project.write("made.cpp", "#include \"vendor/base.h\"\nlib::Base base; lib::Root root;");
    for script in [
        "g++ -g -shared -fPIC main.cpp base.cpp root.cpp -o out".to_owned(),
        "clang++ -g -c main.cpp base.cpp root.cpp; rm out; ar rcs out main.o base.o root.o".to_owned(),
        format!("{CLANG_CL} -c main.cpp made.cpp; llvm-lib main.o made.o /out:out"),
        format!("{LINK} main.o made.o /out:main.dll /pdb:out"),
    ] {
        let info = project.build(&script);
        assert_eq!(paths(&info), ["Pass"]);
        assert_eq!(leaves(only(&info, "Pass"))[1..], ["bases[1].id int@24", "fade float@32"]);
    }
}

#[test]
fn a_type_that_no_unit_defines_is_named_with_the_flag_that_helps() {
    let project = Project::new(&DECLARED);
    let info = project.build("clang++ -g -c main.cpp -o out");
    let pass = only(&info, "Pass");
    let Some(UnknownLayout::Unresolved(reason)) = &pass.unknown else { panic!("{pass:?}") };
    assert!(reason.contains("`lib::Base`") && reason.contains("-fstandalone-debug"), "{reason}");
    assert_eq!(pass.body.members.len(), 2);
    for compiler in ["clang++ -fstandalone-debug", "g++ -femit-class-debug-always"] {
        assert_eq!(only(&project.build(&format!("{compiler} -g -c main.cpp -o out")), "Pass").unknown, None);
    }
}

#[test]
fn a_declared_type_with_two_layouts_is_not_guessed() {
    let project = Project::new(&DECLARED);
    let info = project.build(
        "g++ -g -c main.cpp base.cpp root.cpp; g++ -g -Dint=short -c root.cpp -o short.o
        ar rcs out main.o base.o root.o short.o",
    );
    let unknown = &only(&info, "Pass").unknown;
    assert!(
        matches!(unknown, Some(UnknownLayout::Unresolved(reason)) if reason.contains("`lib::Root`")),
        "{unknown:?}"
    );
}

#[test]
fn a_repeated_definition_is_kept_once_for_each_layout() {
    let project = Project::new(&[("shared.h", "struct Light { REAL lux; };")]);
    for (name, real) in [("a", "float"), ("b", "float"), ("c", "double")] {
        project.write(&format!("{name}.cpp"), format!("#define REAL {real}\n#include \"shared.h\"\nLight {name};"));
    }
    let info = project.build("g++ -g -shared a.cpp b.cpp c.cpp -o out");
    let main_files: Vec<&str> = info.units.iter().map(|unit| unit.sources[0].name.as_str()).collect();
    assert_eq!(main_files, ["a.cpp", "c.cpp"]);
    assert_eq!(Vec::from_iter(structs(&info).flat_map(leaves)), ["lux float@0", "lux double@0"]);
}

#[test]
fn only_wanted_names_are_returned() {
    let project = Project::new(&[("main.cpp", "struct A { int a; }; struct B { A a; } b; enum E { X, Y } e;")]);
    for compiler in compilers() {
        project.run(&compiler);
        let info = project.try_read("out", |name| name == "B" || name == "Y").unwrap();
        assert_eq!(paths(&info), ["B"]);
        assert_eq!(Vec::from_iter(constants(&info).map(|found| found.name.as_str())), ["Y"]);
        assert_eq!(project.try_read("out", |_| false).unwrap().units, []);
    }
}

#[test]
fn a_recorded_checksum_is_the_md5_of_the_source() {
    let project = Project::new(&[("main.cpp", "struct A { int a; }; int use(A a) { return a.a; }")]);
    let expected = project.run("md5sum main.cpp");
    let [.., pdb] = compilers();
    for compiler in ["clang++ -gdwarf-5 -c main.cpp -o out", &pdb] {
        let info = project.build(compiler);
        let [source] = &info.units[0].sources[..] else { panic!("{info:?}") };
        let md5: String = source.md5.unwrap().iter().map(|byte| format!("{byte:02x}")).collect();
        assert_eq!(format!("{md5}  {}\n", source.name), expected);
    }
}

#[test]
fn what_was_read_survives_being_stored() {
    let project = Project::new(&[("main.cpp", "struct A { int a[2]; void* b; } a; enum E { X = -1 } e;")]);
    let info = project.build("g++ -g -c main.cpp -o out");
    let stored = serde_json::to_string(&info).unwrap();
    let loaded: DebugInfo = serde_json::from_str(&stored).unwrap();
    assert_eq!(leaves(only(&loaded, "A")), ["a[1] int@4", "b opaque8@8"]);
    assert_eq!(value(&loaded, "E::X"), "-1");
}

#[test]
fn a_declared_template_is_not_taken_for_another_instance_of_it() {
    let header = "template <class T> struct Box { T value; virtual void f() {} }; extern template struct Box<int>;\n";
    let project = Project::new(&[]);
    project.write(
        "main.cpp",
        format!("{header}struct Pass {{ Box<int> box; }}; int use(Pass& p) {{ return p.box.value; }}"),
    );
    project.write("other.cpp", format!("{header}Box<float> other;"));
    let info = project.build("clang++ -g -gsimple-template-names -c main.cpp other.cpp; ar rcs out main.o other.o");
    assert!(matches!(only(&info, "Pass").unknown, Some(UnknownLayout::Unresolved(_))));
}
