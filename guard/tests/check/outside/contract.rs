use super::errors;
use crate::support::Sandbox;

const CONTRACT: &str = "shaders/contract.slang";
const LIT: &str = "shaders/lit.slang";
const TEXT: &str = r#"module contract;
import limits;

/// One lamp.
public struct Lamp { public float range; public float3 position; /* Metres. */
};
public struct Lamps { public uint count; public bool isOn; public Lamp lamps[MAX_LAMPS]; public float4x4 view; };
[[vk::binding(2, 1)]] public ConstantBuffer<Lamps> lamps;
[[vk::binding(3, 1)]] public Texture2D paint;
public RWByteAddressBuffer scratch;

struct Particle { float2 at; float age; };
// @layout std140
struct Tap { float weights[2]; };
struct Varyings { float4 at : SV_Position; };
struct Material { Texture2D albedo; };
"#;
const LIMITS: &str = "// How many lamps.
static const uint MAX_LAMPS = 4;
// @assert HALF * 2 == MAX_LAMPS, \"lamps come in pairs\"
static const int HALF = MAX_LAMPS / 2, BIT = 1 << HALF;
static const float SHARE = (float)HALF / (int)-MAX_LAMPS;
#ifdef VULKAN
#error only glslang defines this
#endif
";

fn tree() -> Sandbox {
    let tree = Sandbox::empty();
    tree.write("guard.toml", format!("contract = ['{CONTRACT}']\nshaders = ['shaders']\n"));
    tree.write(CONTRACT, TEXT).write("shaders/limits.slang", LIMITS);
    tree.write(
        LIT,
        "import contract; import limits;\n[shader(\"fragment\")] float4 main() : SV_Target { float sum = 0;
        for (int i = 0; i < MAX_LAMPS; ++i) sum += lamps.lamps[i].range;\nreturn sum; }",
    );
    tree
}

/// The offsets are those of `std140` and `std430` in the OpenGL specification.
#[test]
fn a_slang_contract_is_emitted_with_its_values_layouts_and_comments() {
    let tree = tree();
    let (status, text) = tree.run(&["emit", "--lang", "cpp", "--namespace", "gpu", "--out", "gpu.hpp"]);
    assert_eq!(status, 0, "{text}");
    tree.write(
        "use.cpp",
        "#include \"gpu.hpp\"\nusing namespace gpu;
        static_assert(MAX_LAMPS == 4 && HALF == 2 && BIT == 4 && SHARE == -0.5f);
        static_assert(offsetof(Lamp, position) == 16 && sizeof(Lamp) == 32);
        static_assert(offsetof(Lamps, lamps) == 16 && offsetof(Lamps, view) == 144 && sizeof(Lamps) == 208);
        static_assert(Lamps::SET == 1 && Lamps::BINDING == 2 && sizeof(Particle) == 16 && sizeof(Tap) == 32);",
    );
    tree.assert_compiles("use.cpp");
    let (_, rust) = tree.run(&["emit", "--lang", "rust"]);
    assert!(["/// How many lamps.", "/// One lamp.", "/// Metres."].iter().all(|doc| rust.contains(doc)), "{rust}");
    assert!(!rust.contains("Varyings") && !rust.contains("guardProbe"), "{rust}");
}

#[test]
fn a_slang_contract_judges_a_glsl_copy() {
    let tree = tree();
    tree.write(
        "shaders/a.frag",
        "#version 460\nstruct Lamp { float range; vec3 position; };
        layout(set = 1, binding = 2) uniform Lamps { uint count; bool isOn; Lamp lamps[4]; mat4 view; };
        layout(set = 1, binding = 3) uniform texture2D paint;\nvoid main() {}",
    );
    assert_eq!(tree.run(&["check"]).0, 0);
    tree.edit("shaders/limits.slang", "= 4;", "= 6;").edit(CONTRACT, "binding(3, 1)", "binding(4, 1)");
    tree.expect(&["layout shaders/a.frag:3", "binding shaders/a.frag:4"]);
    assert_eq!(tree.run(&["check"]).0, 1);
}

#[test]
fn the_rules_on_constants_hold_in_slang() {
    let tree = tree();
    tree.bless().edit(LIT, "i < MAX_LAMPS", "i < 4");
    tree.expect(&[&format!("literal {LIT}:3"), &format!("lost-use {LIT}:3")]);
    tree.edit(LIT, "i < 4", "i < MAX_LAMPS").edit("shaders/limits.slang", "= 4;", "= 5;");
    tree.expect(&["assertion shaders/limits.slang:3"]);
}

#[test]
fn no_break_of_a_blessed_slang_tree_survives() {
    let tree = tree();
    let (status, text) = tree.bless().run(&["mutate"]);
    assert!(
        status == 0
            && ["a number for a shader", "a block too large", "member moved", "assertion 1", "redeclared 4"]
                .iter()
                .all(|row| text.contains(row)),
        "{text}"
    );
}

#[test]
fn a_fault_in_the_contract_is_an_error_at_its_line() {
    let tree = tree();
    tree.edit(CONTRACT, "float2 at;", "flaot2 at;");
    assert!(errors(&tree)[0].starts_with(&format!("{CONTRACT}:12: ")), "{:?}", errors(&tree));
    assert_eq!(tree.run(&["emit", "--lang", "rust"]).0, 2);
}

#[test]
fn an_hlsl_contract_needs_a_compiler_only_for_layouts() {
    let tree = Sandbox::empty();
    tree.write("c.hlsli", "#define TAPS 3\nstatic const uint WIDTH = 2 * TAPS + 1;\n");
    let arguments = ["emit", "--lang", "cpp", "--contract", "c.hlsli"];
    assert!(tree.run_without_compilers(&arguments).1.contains("WIDTH = 7"));
    tree.append("c.hlsli", "cbuffer Blur : register(b1, space2) { float4 step; float weights[WIDTH]; };");
    assert_eq!(tree.run_without_compilers(&arguments).0, 2);
    let (_, code) = tree.run(&arguments);
    assert!(code.contains("sizeof(Blur) == 128") && code.contains("SET = 2"), "{code}");
}

#[test]
fn composites_enums_and_specialization_constants_of_slang_are_emitted() {
    let tree = Sandbox::empty();
    let text = "enum class Kind : uint { Point, Spot = 4, Area };\n[Flags] enum Bits { Low, Mid, High };
        static const uint2 GRID = { 4, 3 }; static const uint CELLS = (uint)GRID.x * GRID[1];
        static const float3 GREY = 0.5, TABLE[2] = { float3(1, 2, 3), (float3)7 };
        static const float2x3 ROWS = float2x3(1, 2, 3, 4, 5, 6);
        static const float2x3 SQUARED = ROWS * ROWS; static const float2 FLAT[2] = { 1, 2, 3, 4 };
        [[vk::constant_id(3)]] const bool CUT_OUT = true;
        struct Lamp { Kind kind; Bits bits; };
        [[vk::binding(2, 1)]] ConstantBuffer<Lamp> lamps[3];";
    let (status, output) =
        tree.write("c.slang", text).run(&["emit", "--lang", "cpp", "--contract", "c.slang", "-o", "c.hpp"]);
    assert_eq!(status, 0, "{output}");
    let program = "#include \"c.hpp\"\nusing namespace contract;
        static_assert(Lamp{Kind::Area, Bits::Low | Bits::High}.bits == Bits{5} && Kind::Area == Kind{5});
        static_assert(CELLS == 12 && GREY[2] == 0.5f && TABLE[0][1] == 2 && TABLE[1][2] == 7);
        static_assert(ROWS.size() == 3 && ROWS[2][0] == 3 && ROWS[0][1] == 4);
        static_assert(specialization_of::CUT_OUT::ID == 3 && descriptor_of::Lamp::COUNT == 3);";
    tree.write("use.cpp", program);
    tree.assert_compiles("use.cpp");
    let header = tree.read("c.hpp");
    assert!(header.contains("Left out: `SQUARED`") && header.contains("Left out: `FLAT`"), "{header}");
}
