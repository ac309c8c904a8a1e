use std::fs;

use tempfile::TempDir;

use super::Draft;
use crate::{Config, Guard, Report};

/// A project after `guard init`.
struct Drafted {
    folder: TempDir,
    draft: Draft,
}

impl Drafted {
    /// A file that is not Rust, WGSL or a header gets `#version` put before its text.
    fn new(files: &[(&str, &str)]) -> Self {
        let folder = TempDir::new().unwrap();
        for (name, text) in files {
            let path = folder.path().join(name);
            let is_stage = ![".rs", ".wgsl", ".glsl"].iter().any(|extension| name.ends_with(extension));
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, format!("{}{text}", if is_stage { "#version 460\n" } else { "" })).unwrap();
        }
        let draft = Draft::new(folder.path(), folder.path()).unwrap();
        draft.write().unwrap();
        Self { folder, draft }
    }

    fn config(&self) -> &str {
        &self.draft.files["guard.toml"]
    }

    fn check(&self) -> Report {
        Guard::new(Config::load(self.folder.path().join("guard.toml")).unwrap()).check()
    }
}

#[test]
fn a_struct_with_a_shaders_name_and_members_is_paired_whichever_shaders_its_file_names() {
    let project = Drafted::new(&[
        (
            "shaders/cull.comp",
            "struct Bounds { vec3 centre; float radius; };
            layout(binding = 0) buffer All { Bounds all[]; }; void main() { all[0].radius = 1.0; }",
        ),
        ("shaders/sky.comp", "void main() {}"),
        ("src/frame.rs", "const CULL: &str = \"cull.comp\";"),
        ("src/scene.rs", "const SKY: &str = \"sky.comp\"; #[repr(C)] struct Bounds { radius: f32, centre: [f32; 3] }"),
    ]);
    assert!(!project.config().contains("\nrejected"), "{}", project.config());
    assert_eq!(project.check().findings.len(), 1);
}

#[test]
fn a_struct_that_fills_one_block_is_not_paired_with_another_for_two_of_its_members() {
    let push = |members| format!("layout(push_constant) uniform block {{ {members} }}; void main() {{}}");
    let project = Drafted::new(&[
        ("shaders/shadow.comp", &push("vec3 sun; float jitter; vec2 size; int parity; float bias;")),
        ("shaders/fill.comp", &push("vec2 size; int parity;")),
        (
            "src/frame.rs",
            "const ALL: [&str; 2] = [\"shadow.comp\", \"fill.comp\"];
            #[repr(C)] struct ShadowData { sun: [f32; 3], jitter: f32, size: [f32; 2], parity: i32, bias: f32 }",
        ),
    ]);
    let report = project.check();
    assert_eq!((report.findings, report.checked.host_structs), (vec![], 1));
    assert!(report.unverified.iter().any(|entry| entry.file == "shaders/fill.comp"));
}

#[test]
fn a_header_is_no_contract_if_another_program_binds_its_texture_elsewhere() {
    let project = Drafted::new(&[
        (
            "game/shaders/frame.glsl",
            "layout(binding = 0) uniform Frame { vec4 tint; };
            layout(binding = 3) uniform sampler2D textures[8];",
        ),
        ("game/shaders/lit.frag", "#include \"frame.glsl\"\nvoid main() {}"),
        ("editor/shaders/grid.frag", "layout(binding = 0) uniform sampler2D textures[2]; void main() {}"),
        ("game/main.rs", "fn main() {}"),
    ]);
    assert_eq!(project.check().findings, []);
}

#[test]
fn a_block_of_the_contract_that_has_no_host_struct_is_named() {
    let project = Drafted::new(&[
        (
            "shaders/frame.glsl",
            "layout(binding = 0) uniform Frame { vec4 tint; float haze; };
            layout(binding = 1) uniform Wind { vec2 gust; };",
        ),
        ("shaders/lit.frag", "#include \"frame.glsl\"\nvoid main() {}"),
        ("src/main.rs", "#[repr(C)] struct Frame { tint: [f32; 4], haze: f32 }"),
    ]);
    let summary = project.draft.render(false);
    assert!(summary.contains("having no host struct: `Wind`;"), "{summary}");
}

#[test]
fn beside_a_hand_written_struct_a_block_of_the_contract_that_has_none_is_unverified() {
    let unverified = |host: &str| {
        let contract = "layout(binding = 0) uniform Frame { vec4 tint; float haze; float glow; };
            layout(binding = 1) uniform Wind { vec2 gust; };";
        let shader = "#include \"frame.glsl\"\nvoid main() {}";
        let files = [("shaders/frame.glsl", contract), ("shaders/lit.frag", shader), ("src/main.rs", host)];
        format!("{:?}", Drafted::new(&files).check().unverified)
    };
    let hand_written = unverified("#[repr(C)] struct FrameUniforms { tint: [f32; 4], haze: f32, glow: f32 }");
    assert!(hand_written.contains("compared with `Wind`") && !hand_written.contains("`Frame`"), "{hand_written}");
    assert!(!unverified("mod contract { limits!(\"shaders/frame.glsl\"); }").contains("`Wind`"));
}

#[test]
fn a_shader_that_needs_the_engines_own_preprocessor_is_named_with_the_fix() {
    let project = Drafted::new(&[("shaders/sky.glsl", "#shader vertex\n#version 460\nvoid main() {}")]);
    assert!(project.draft.render(false).contains("such as shaders/sky.glsl; add a `[[command]]`"));
    assert!(project.check().unverified.iter().any(|entry| entry.message.contains("`[[command]]`")));
}

#[cfg(feature = "wgsl")]
#[test]
fn a_drafted_variant_names_a_source_with_brackets_as_it_is() {
    let shader = "#ifdef WIDE\nconst SIZE = 4;\n#endif\n@compute @workgroup_size(SIZE) fn main() {}";
    let report = Drafted::new(&[("shaders/sum[1].wgsl", shader)]).check();
    assert_eq!((report.findings, report.errors, report.checked.modules), (vec![], vec![], 1));
}
