//! WGSL shaders: overrides, entry points, variants, and the rules that follow code.

use crate::support::Sandbox;

pub const FRAME: &str = "struct Frame { tint: vec4f, mask: u32 }";
pub const BOUND: &str = "@group(0) @binding(0) var<uniform> frame: Frame;";
pub const MAIN: &str = "@fragment fn main() -> @location(0) vec4f { return frame.tint; }";

/// A tree with a GLSL contract that has `Frame`, and further lines of `guard.toml`.
pub fn tree(configuration: &str) -> Sandbox {
    let tree = Sandbox::empty();
    tree.write("guard.toml", format!("contract = ['frame.glsl']\nshaders = ['.']\n{configuration}"))
        .write("frame.glsl", "const uint SPOT = 2u; layout(binding = 0) uniform Frame { vec4 tint; uint mask; };");
    tree
}

/// The one error of a check, as `file:line: message`.
#[track_caller]
pub fn error(tree: &Sandbox) -> String {
    let report = tree.guard().check();
    let [error] = &report.errors[..] else { panic!("{}", tree.render(&report)) };
    format!("{}: {}", error.location, error.message)
}

/// What a passing check says of the tree's files.
pub fn unverified(tree: &Sandbox) -> Vec<String> {
    let all = tree.expect(&[]).unverified.into_iter().filter(|open| open.file != "guard.lock");
    all.map(|open| open.message).collect()
}

const GATE: &str = "[[gate]]\nimage = 'spot'\nmask = 'Frame.mask'\nbit = 'SPOT'";

#[test]
fn no_default_of_an_override_excuses_a_read() {
    for (declaration, test) in [
        ("override debug = false;", "debug"),
        ("@id(7) override debug: bool;", "!debug"),
        ("override level = 0u; override debug = level > 1u;", "debug"),
        ("override debug = f32();", "debug > 0.5"),
    ] {
        let tree = tree(GATE);
        let read = format!("if {test} && (frame.mask & 2u) != 0u {{\nreturn textureLoad(spot, vec2i(), 0); }}");
        let main = MAIN.replace("return", &format!("{read}\nreturn"));
        let image = "@group(0) @binding(1) var spot: texture_2d<f32>;";
        tree.write("a.wgsl", format!("{declaration} {FRAME} {BOUND} {image}\n{main}")).expect(&[]);
        tree.edit("a.wgsl", "&&", "||").expect(&["ungated a.wgsl:3"]);
    }
}

#[test]
fn an_override_is_a_specialization_constant_of_a_valid_module() {
    let tree = tree("");
    let overrides = "@id(0) override gain: f32 = 2.5; override bias: f32; override on = true;";
    tree.write(
        "a.wgsl",
        format!("{overrides} {FRAME} {BOUND} {}", MAIN.replace("tint", "tint * gain + bias * f32(on)")),
    );
    let words = tree.guard().compile().1.remove(0).words;
    tree.write("a.bin", Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes())));
    assert!(std::process::Command::new("spirv-val").arg(tree.path("a.bin")).status().unwrap().success());
    let shader = shaderpact_guard::module::Module::from_words(words).unwrap().shader().unwrap();
    let found = shader.specializations.iter().map(|own| format!("{} {} {}", own.id, own.name, own.default));
    assert_eq!(Vec::from_iter(found), ["0 gain 2.5", "1 bias 1.0", "2 on true"]);
}

#[test]
fn an_override_cannot_hide_a_shared_constant_or_an_unused_block() {
    let tree = tree("");
    tree.write("a.wgsl", format!("{FRAME}\n{BOUND}\noverride SPOT: u32;\n@compute @workgroup_size(1) fn main() {{}}"));
    tree.expect(&["redeclared a.wgsl:3"]);
    tree.edit("a.wgsl", "SPOT", "gain").edit("a.wgsl", "vec4f", "vec2f").expect(&["layout a.wgsl:1"]);
}

#[test]
fn a_workgroup_that_an_override_sizes_is_judged_at_the_default_or_is_unverified() {
    let tree = tree("");
    let main = "@compute @workgroup_size(side, side) fn main() {}";
    tree.write("a.wgsl", format!("override side: u32 = 16u; {FRAME} {BOUND} {main}")).expect(&["device-limit a.wgsl"]);
    assert!(unverified(tree.edit("a.wgsl", " = 16u", ""))[0].contains("`side` has no default"));
}

#[test]
fn the_stages_of_one_file_are_compared_without_a_pipeline() {
    let tree = tree("");
    let vertex = "struct Out { @builtin(position) at: vec4f, @location(0) uv: vec2f }
        @vertex fn vs() -> Out { return Out(frame.tint, vec2f()); }";
    let fragment = "@fragment fn fs(@location(0) texel: vec2f) -> @location(0) vec4f { return texel.xyxy; }";
    assert_eq!(unverified(tree.write("a.wgsl", format!("{FRAME} {BOUND} {vertex}\n{fragment}"))), [""; 0]);
    tree.edit("a.wgsl", "fs(@location(0)", "fs(@location(1)").expect(&["interface a.wgsl:3"]);
}

#[test]
fn the_resources_of_a_file_without_entry_points_are_judged_and_give_no_module() {
    let tree = tree("");
    tree.write("types.wgsl", "struct Ray { origin: vec3f }").write("bindings.wgsl", format!("{FRAME} {BOUND}"));
    assert_eq!(unverified(&tree), [""; 0]);
    assert_eq!(tree.guard().compile().1, []);
    tree.edit("bindings.wgsl", "vec4f", "vec2f").expect(&["layout bindings.wgsl:1"]);
    assert!(error(tree.edit("types.wgsl", "vec3f", "vec5f")).starts_with("types.wgsl:1"));
}

#[test]
fn a_binding_that_no_build_compiles_is_unverified_until_a_variant_does() {
    for (file, condition, end) in [("a.wgsl", "#ifdef LIT", "#endif"), ("a.wesl", "@if(LIT)", "")] {
        let tree = tree("");
        let main = "@compute @workgroup_size(1) fn main() {}";
        tree.write(file, format!("{}\n{condition}\n{BOUND}\n{end}\n{main}", FRAME.replace("vec4f", "vec2f")));
        tree.write("b.wgsl", format!("{FRAME} {BOUND} {MAIN}"));
        assert!(unverified(&tree)[0].contains("no build compiles"));
        tree.append("guard.toml", &format!("[[variant]]\nsource = '{file}'\nname = 'lit'\ndefines = {{ LIT = true }}"));
        tree.expect(&[&format!("layout {file}:1")]);
    }
}

#[test]
fn an_assertion_in_a_shader_sees_its_own_constants_and_the_contracts() {
    let tree = tree("");
    tree.write("a.wgsl", format!("const ROWS = 4;\n// @assert ROWS > SPOT, \"room\"\n{FRAME} {BOUND} {MAIN}"))
        .expect(&[]);
    tree.edit("a.wgsl", "= 4", "= 2").expect(&["assertion a.wgsl:2"]);
}

#[test]
fn the_spellings_of_older_wgpu_still_compile() {
    let pushed = "var<push_constant> scale: f32; @group(1) @binding(0) var all: binding_array<texture_2d<f32>, 4>;";
    tree("").write("a.wgsl", format!("{pushed} {FRAME} {BOUND} {}", MAIN.replace("tint", "tint * scale"))).expect(&[]);
}

#[test]
fn init_finds_the_flags_that_a_shader_needs_and_those_of_its_other_bindings() {
    let tree = Sandbox::empty();
    let fog = "struct Fog { density: f32 } @if(FOG && !FLAT) @group(0) @binding(1) var<uniform> fog: Fog;";
    tree.write("shaders/types.wesl", "struct Frame { @if(TINTED) tint: vec4f, mask: u32 }")
        .write("shaders/a.wesl", format!("import package::types::Frame; {BOUND} {fog} {MAIN}"));
    assert_eq!(tree.run(&["init"]).0, 0);
    let drafted = tree.read("guard.toml");
    assert!(drafted.contains("{ TINTED = true }") && drafted.contains("{ FOG = true, TINTED = true }"), "{drafted}");
    assert!(!unverified(&tree).concat().contains("no build compiles"));
}

#[test]
fn init_pairs_an_imported_struct_and_constant_with_the_hosts() {
    let tree = Sandbox::empty();
    tree.write("shaders/shared/types.wgsl", format!("{FRAME}\nconst TILE_WIDTH = 16u;"))
        .write("shaders/a.wgsl", format!("#import types\n{BOUND} {MAIN}"))
        .write("src/lib.rs", "#[repr(C)] struct Frame { tint: [f32; 4], mask: u32 }\nconst TILE_WIDTH: u32 = 16;");
    assert_eq!(tree.run(&["init"]).0, 0);
    tree.expect(&[]);
    tree.edit("shaders/shared/types.wgsl", "mask: u32 }", "mask: f32 }").edit("src/lib.rs", "16", "32");
    let rules = tree.guard().check().findings.into_iter().map(|finding| finding.rule.to_string());
    assert_eq!(std::collections::BTreeSet::from_iter(rules), ["host", "redeclared"].map(String::from).into());
}

#[test]
fn members_that_are_lettered_padding_need_no_counterpart() {
    let tree = Sandbox::empty();
    tree.write("guard.toml", "shaders = ['.']\nhost = ['.']")
        .write("a.wgsl", format!("{} {BOUND} {MAIN}", FRAME.replace("u32", "u32, pad_a: u32, pad_b: vec2u")))
        .write("a.rs", "#[repr(C)] struct Frame { tint: [f32; 4], mask: u32, pad: [u32; 3] }");
    assert_eq!(tree.expect(&[]).checked.blocks, 1);
}

#[test]
fn init_does_not_hold_two_structs_of_one_name_to_one_struct_of_the_host() {
    let tree = Sandbox::empty();
    let bound = "@group(0) @binding(0) var";
    let shader = format!(
        "@if(STORAGE) {{\nstruct Counts {{ data: array<array<vec4u, 2>> }} {bound}<storage> counts: Counts; }}
        @else {{\nstruct Counts {{ data: array<vec4u, 8> }} {bound}<uniform> counts: Counts; }}
        @compute @workgroup_size(1) fn main() {{}}"
    );
    tree.write("shaders/counts.wesl", shader)
        .write("src/counts.rs", "#[repr(C)] struct CountsUniform { data: [[u32; 4]; 8] }");
    assert_eq!(tree.run(&["init"]).0, 0);
    assert!(unverified(&tree).concat().contains("`Counts`"));
}
