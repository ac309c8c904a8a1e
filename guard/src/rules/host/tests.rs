use std::process::Command;
use std::time::{Duration, SystemTime};

use crate::rules::sandbox::Project;

const FOG: &str = "layout(binding = 0) uniform Fog { vec4 tint; float density; };\nvoid main() {}";

fn project(tables: &str) -> Project {
    Project::new("").glsl("a.frag", FOG).config(&format!("host = ['.']\n{tables}"))
}

fn pair(host: &str) -> String {
    format!("[[pair]]\nhost = '{host}'\nshaders = ['a.frag#Fog']\n")
}

#[test]
fn each_of_two_structs_with_derived_layouts_is_compared() {
    let project = project(&(pair("fog.rs#Day") + &pair("fog.rs#Night"))).file(
        "fog.rs",
        "#[derive(encase::ShaderType)] struct Day { tint: glam::Vec4, density: f32 }
         #[derive(encase::ShaderType)] struct Night { density: f32, tint: glam::Vec4 }",
    );
    let findings = project.check().findings;
    assert!(matches!(&findings[..], [only] if only.message.contains("Night`")), "{findings:?}");
}

#[test]
fn rustcs_layout_is_not_used_once_a_type_in_another_file_has_changed() {
    let main = "mod colour; mod other; macro_rules! real { () => { f32 } }
        #[repr(C)] pub struct Fog { tint: colour::Tint, density: real!() }
        fn main() { let fog = Fog { tint: colour::Tint([0.0; 4]), density: 0.0 }; std::hint::black_box(&fog); }";
    let project = project(&format!("debug-info = ['program']\n{}", pair("main.rs#Fog")))
        .file("main.rs", main)
        .file("colour.rs", "#[repr(C)] pub struct Tint(pub [f32; 4]);")
        .file("other.rs", "pub struct Unrelated;");
    let mut rustc = Command::new("rustc");
    rustc.args(["-g", "-Awarnings", "--emit=obj", "main.rs", "-o", "program"]).current_dir(project.path(""));
    assert!(rustc.status().unwrap().success());
    let touch = |name: &str| {
        let file = std::fs::File::options().write(true).open(project.path(name)).unwrap();
        file.set_modified(SystemTime::now() + Duration::from_secs(60)).unwrap();
    };
    touch("other.rs");
    assert_eq!(project.faults(), [""; 0]);
    touch("colour.rs");
    assert_eq!(project.faults(), ["host main.rs:2"]);
}
