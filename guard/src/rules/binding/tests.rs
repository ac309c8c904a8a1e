use crate::rules::sandbox::Project;

const CONTRACT: &str = "layout(set = 1, binding = 2) uniform Frame { vec4 tint; int count; } frame;";
const INCLUDE: &str = "#include \"contract.glsl\"";

fn faults(vertex: &str, fragment: &str) -> Vec<String> {
    let stage = |declarations| format!("{declarations}\nvoid main() {{\n#ifdef USE\nUSE\n#endif\n}}");
    let project = Project::new(CONTRACT).config("[[pipeline]]\nstages = ['a.vert', 'b.frag']");
    project.glsl("a.vert", &stage(vertex)).glsl("b.frag", &stage(fragment)).faults()
}

#[test]
fn a_block_of_the_contract_keeps_its_set_binding_and_kind() {
    for head in ["set = 1, binding = 3) uniform", "set = 0, binding = 2) uniform", "set = 1, binding = 2) buffer"] {
        assert_eq!(faults("", &format!("layout({head} Frame {{ vec4 tint; }};")), ["binding b.frag:2"]);
    }
}

#[test]
fn stages_that_put_different_things_at_one_binding_are_found() {
    let pairs = [
        ("uniform sampler2D a;", "uniform samplerCube a;"),
        ("uniform sampler2D a;", "uniform usampler2D a;"),
        ("layout(r32f) uniform image2D a;", "layout(rgba8) uniform image2D a;"),
        ("uniform sampler2D a;", "uniform A { vec4 x; };"),
        ("uniform A { vec4 x; };", "buffer A { vec4 x; };"),
        ("uniform A { vec4 x; };", "uniform A { ivec4 x; };"),
        ("uniform A { vec4 x; vec4 y; };", "uniform B { vec4 y; };"),
    ];
    for (vertex, fragment) in pairs {
        let bound = |what| format!("layout(binding = 0) {what}");
        assert_eq!(faults(&bound(vertex), &bound(fragment)), ["binding b.frag:2"], "{fragment}");
    }
    let pushed = |members| format!("layout(push_constant) uniform P {{ {members} }};");
    assert_eq!(faults(&pushed("mat4 a;"), &pushed("layout(offset = 16) int b;")), ["binding b.frag:2"]);
    assert_eq!(faults(&pushed("float a[16];"), &pushed("layout(offset = 16) int b;")), ["binding b.frag:2"]);
    assert_eq!(faults(&pushed("mat4 a;"), &pushed("layout(offset = 64) int b;")), [""; 0]);
}

#[test]
fn stages_may_see_one_descriptor_in_different_ways() {
    let pairs = [
        ("uniform sampler2D a;", "uniform texture2D b;"),
        ("uniform sampler2D a[2];", "uniform sampler2DShadow a;"),
        ("uniform A { vec4 x; };", "uniform B { vec4 x; int more; };"),
    ];
    for (vertex, fragment) in pairs {
        let bound = |what| format!("layout(binding = 0) {what}");
        assert_eq!(faults(&bound(vertex), &bound(fragment)), [""; 0], "{fragment}");
    }
}

#[test]
fn the_stage_that_departs_from_the_contract_is_blamed() {
    let intruder = "layout(set = 1, binding = 2) uniform sampler2D map;";
    let user = format!("{INCLUDE}\n#define USE vec4 tint = frame.tint;");
    assert_eq!(faults(&user, intruder), ["binding b.frag:2"]);
    assert_eq!(faults(intruder, &user), ["binding a.vert:2", "binding b.frag"]);
}

#[test]
fn one_stage_cannot_read_another_block_where_the_contract_has_a_uniform_one() {
    let faults = |contract: &str, own: &str| {
        let main = "layout(location = 0) out vec4 colour; void main() { colour = frame.tint * other.x; }";
        Project::new(contract).glsl("a.frag", &format!("{INCLUDE}\n{own}\n{main}")).faults()
    };
    let other = "layout(set = 1, binding = 2) uniform Other { int x; } other;";
    assert_eq!(faults(&format!("{CONTRACT}\n{other}"), ""), ["binding a.frag"]);
    assert_eq!(faults(CONTRACT, other), ["binding a.frag:3"]);
    assert_eq!(faults(&format!("{CONTRACT}\n{other}").replace("uniform", "buffer"), ""), [""; 0]);
}

#[test]
fn one_stage_cannot_use_a_binding_as_two_types() {
    let shader = |read| {
        format!(
            "{INCLUDE}\nlayout(set = 1, binding = 2) uniform sampler2D map;
                 layout(location = 0) out vec4 colour; void main() {{ colour = texture(map, {read}); }}"
        )
    };
    let project =
        Project::new(CONTRACT).glsl("both.frag", &shader("frame.tint.xy")).glsl("one.frag", &shader("vec2(0)"));
    assert_eq!(project.faults(), ["binding both.frag:3"]);
}

#[test]
fn what_a_stage_includes_and_never_uses_claims_no_binding() {
    assert_eq!(faults(INCLUDE, "layout(set = 1, binding = 2) uniform sampler2D map;"), [""; 0]);
}

#[test]
fn push_blocks_of_the_contract_may_lie_apart_and_not_overlap() {
    let faults = |offset: u32| {
        let contract = format!(
            "#ifndef GL_FRAGMENT_SHADER\nlayout(push_constant) uniform Near {{ mat4 model; vec4 tint; }} near;\n#endif
             #ifndef GL_VERTEX_SHADER\nlayout(push_constant) uniform Far {{ layout(offset = {offset}) vec4 tint; }} far;\n#endif"
        );
        Project::new(&contract)
            .config("[[pipeline]]\nstages = ['a.vert', 'b.frag']")
            .glsl("a.vert", &format!("{INCLUDE}\nvoid main() {{ gl_Position = near.tint; }}"))
            .glsl("b.frag", &format!("{INCLUDE}\nvoid main() {{ gl_FragDepth = far.tint.x; }}"))
            .faults()
    };
    assert_eq!(faults(80), [""; 0]);
    assert_eq!(faults(48), ["binding b.frag"]);
}

#[test]
fn one_stage_cannot_use_a_binding_for_two_textures_or_two_uniform_blocks() {
    let count = |first: &str, second: &str, read: &str| {
        let shader = format!(
            "layout(binding = 0) {first}; layout(binding = 0) {second}; void main() {{ gl_FragDepth = float({read}); }}"
        );
        Project::new(CONTRACT).glsl("a.frag", &shader).faults().len()
    };
    assert_eq!(count("uniform sampler2D a", "uniform sampler2D b", "textureSize(a, 0) + textureSize(b, 0)"), 1);
    assert_eq!(count("uniform A { float a; }", "uniform B { int b; }", "a + b"), 1);
    assert_eq!(count("buffer A { float a; }", "buffer B { int b; }", "a + b"), 0);
    assert_eq!(count("uniform texture2D a", "uniform sampler b", "texture(sampler2D(a, b), vec2(0))"), 0);
    let sizes = "textureSize(a[0], 0) + textureSize(b[1], 0)";
    assert_eq!(count("uniform sampler2D a[2]", "uniform samplerCube b[2]", sizes), 0);
}
