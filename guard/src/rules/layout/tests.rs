use crate::rules::sandbox::Project;

const LIGHT: &str = "struct Light { vec3 position; float range; };";
const MEMBERS: &str = "mat4 viewProj; mat4x3 bones[2]; vec4 skyTint; vec4 fog; int count; bool on; Light lights[3];";

fn contract() -> Project {
    Project::new(&format!(
        "{LIGHT}\nlayout(set = 0, binding = 0) uniform Frame {{ {MEMBERS} }} frame;
         layout(set = 0, binding = 1, std430) buffer Items {{ Light items[]; }} list;
         layout(set = 0, binding = 2, std430) buffer Small {{ mat2 turn; float weights[4]; }} small;
         layout(push_constant) uniform Push {{ vec2 offset; uint id; }} push;"
    ))
}

/// A shader that holds some declarations, and uses `read` of them.
fn using(declarations: &str, read: &str) -> String {
    format!("{declarations}\nlayout(location = 0) out float colour; void main() {{ colour = float({read}); }}")
}

fn frame(members: &str) -> String {
    using(&format!("{LIGHT} layout(binding = 0) uniform Frame {{ {members} }} frame;"), "1")
}

#[test]
fn a_copy_that_reads_the_same_bytes_agrees() {
    let copies = [
        frame(MEMBERS),
        frame("mat4 viewProj;"),
        frame("layout(offset = 208) vec4 fog;"),
        frame("mat4 view_proj; mat4x3 Bones[2]; vec4 sky_tint;"),
        frame("vec4 viewProj[4];"),
        frame("mat4 viewProj; vec4 _pad0[9]; vec4 fog;"),
        frame(&MEMBERS.replace("bool on", "uint on")),
        using(&format!("{LIGHT} struct All {{ {MEMBERS} }}; layout(binding = 0) uniform Frame {{ All all; }};"), "1"),
    ];
    let project = copies.iter().enumerate().fold(contract(), |all, (n, copy)| all.glsl(&format!("{n}.frag"), copy));
    let report = project.check();
    assert_eq!((&report.findings[..], &report.unverified[..], report.checked.blocks), (&[][..], &[][..], copies.len()));
}

#[test]
fn each_difference_is_reported_with_both_values() {
    let edited = |old, new| frame(MEMBERS).replace(old, new);
    let small = |packing| format!("layout(binding = 2, {packing}) buffer Small {{ mat2 turn; }};");
    let cases = [
        (edited("bones[2]", "bones[1]"), "`bones` is `mat4x3[1]` here and `mat4x3[2]` in the contract"),
        (edited("lights[3]", "lights[2]"), "`lights.position` is `vec3[2]` here and `vec3[3]` in the contract"),
        (edited("mat4x3 bones[2];", ""), "`skyTint` is at offset 64 here and at 192 in the contract"),
        (edited("skyTint; vec4 fog", "fog; vec4 skyTint"), "`fog` is at offset 192 here and at 208 in the contract"),
        (edited("vec4 fog", "vec4 haze"), "offset 208 holds `haze` here and `fog` in the contract"),
        (edited("int count", "uint count"), "`count` is `uint` here and `int` in the contract"),
        (edited("vec4 skyTint", "vec3 skyTint"), "`skyTint` is `vec3` here and `vec4` in the contract"),
        (edited("float range", "int range"), "`lights.range` is `int[3]` here and `float[3]` in the contract"),
        (edited("range;", "range; vec4 more;"), "`lights.position` has a stride of 32 bytes here and of 16 in the"),
        (edited("lights[3];", "lights[3]; float more;"), "offset 288 holds `float more` here, and no member starts"),
        (edited("mat4 view", "layout(row_major) mat4 view"), "`viewProj` is row-major here and column-major in the"),
        (using(&small("std140"), "1"), "`turn` has a stride of 16 bytes here and of 8 in the contract"),
        (using("layout(push_constant) uniform Push { vec2 offset; float id; };", "1"), "`id` is `float` here and"),
    ];
    let project =
        cases.iter().enumerate().fold(contract(), |all, (n, case)| all.glsl(&format!("{n:02}.frag"), &case.0));
    let findings = project.check().findings;
    assert_eq!(findings.len(), cases.len(), "{findings:#?}");
    for (finding, (_, expected)) in findings.iter().zip(&cases) {
        assert!(finding.message.contains(expected), "{} lacks {expected}", finding.message);
    }
}

#[test]
fn the_two_layouts_are_shown_side_by_side() {
    let shader = using("layout(push_constant) uniform Push { uint id; vec2 offset; };", "1");
    let findings = contract().glsl("a.frag", &shader).check().findings;
    let table = [
        "  offset  here         | offset  in the contract",
        "!      0  uint id      |      0  vec2 offset",
        "!      8  vec2 offset  |      8  uint id",
    ];
    assert_eq!(findings[0].notes, [table.join("\n")]);
}

#[test]
fn a_default_qualifier_that_changes_the_header_is_the_shaders_fault() {
    let shader = using("layout(row_major) uniform;\n#include \"contract.glsl\"", "1");
    assert_eq!(contract().glsl("a.frag", &shader).faults(), ["layout a.frag"]);
}

#[test]
fn a_stripped_module_is_matched_by_slot_or_as_the_sole_push_block() {
    let all = "#include \"contract.glsl\"";
    let project = contract()
        .prebuilt(
            "agrees.spv",
            &["-Os"],
            &using(all, "frame.lights[frame.count].range + list.items[1].range + push.id"),
        )
        .prebuilt("slot.spv", &["-O"], &using("layout(binding = 0) uniform X { vec4 a; } x;", "x.a.x"))
        .prebuilt("push.spv", &["-O"], &using("layout(push_constant) uniform X { int a; } x;", "x.a"))
        .prebuilt("other_kind.spv", &["-O"], &using("layout(binding = 0) buffer X { int a; } x;", "x.a"))
        .prebuilt("other_slot.spv", &["-O"], &using("layout(binding = 9) uniform X { int a; } x;", "x.a"))
        .glsl("named.frag", &using("layout(binding = 0) uniform X { vec4 a; } x;", "x.a.x"));
    assert_eq!(project.faults(), ["layout push.spv", "layout slot.spv"]);
    let unverified: Vec<_> = project.check().unverified.into_iter().map(|open| open.file).collect();
    assert_eq!(unverified, ["named.frag", "other_kind.spv", "other_slot.spv"]);
}

#[test]
fn hlsl_matrices_are_checked_by_their_bytes() {
    let shader = |order| {
        format!(
            "struct Light {{ float3 position; float range; }};
             [[vk::binding(0)]] cbuffer Frame {{ {order} float4x4 viewProj; float3x4 bones[2]; float4 skyTint; }};
             [[vk::binding(1)]] StructuredBuffer<Light> list;
             float4 main() : SV_Target {{ return mul(viewProj, skyTint) * list[0].range; }}"
        )
    };
    let project = contract().hlsl("columns.spv", &shader("")).hlsl("rows.spv", &shader("row_major"));
    assert_eq!(project.faults(), ["layout rows.spv"]);
    assert_eq!(project.check().checked.blocks, 4);
}

#[test]
fn a_structured_buffer_stands_for_any_number_of_its_elements() {
    let contract = format!(
        "{LIGHT} layout(binding = 0) buffer Lights {{ Light all[8]; }};
         layout(binding = 1) buffer Sun {{ vec3 position; float range; }};"
    );
    let shader = |more| {
        format!(
            "struct Light {{ float3 position; float range; {more} }};
             [[vk::binding(0)]] StructuredBuffer<Light> all; [[vk::binding(1)]] RWStructuredBuffer<Light> sun;
             float main() : SV_Target {{ return all[1].range + sun[0].range; }}"
        )
    };
    let report = Project::new(&contract).hlsl("same.spv", &shader("")).check();
    assert_eq!((&report.findings[..], report.checked.blocks), (&[][..], 2));
    let findings = Project::new(&contract).hlsl("wider.spv", &shader("float4 more;")).check().findings;
    assert!(findings.iter().any(|finding| finding.message.contains("has a stride of 32 bytes here and of 16")));
}

#[test]
fn a_free_struct_is_checked_in_a_shaders_own_block() {
    let holding =
        |kind| using(&format!("#include \"contract.glsl\"\nlayout(binding = 0, {kind} Own {{ Pair all[2]; }};"), "1");
    let project = |contract| {
        Project::new(contract).glsl("a.frag", &holding("std140) uniform")).glsl("b.frag", &holding("std430) buffer"))
    };
    assert_eq!(project("struct Pair { float a; float b; };").faults(), ["layout a.frag:3"]);
    assert_eq!(project("// @layout std140\nstruct Pair { float a[2]; };").faults(), ["layout b.frag:3"]);
    assert_eq!(project("// @layout std140, std430\nstruct Pair { float a[2]; };").faults(), [""; 0]);
    assert_eq!(
        project("// @layout scalar, std430\nstruct Pair { vec3 a; vec3 b[2]; float c[2]; };").faults(),
        ["layout a.frag:3"]
    );
    let held = "struct Pair { float a[2]; }; layout(binding = 1) uniform Shared { Pair pair; };";
    assert_eq!(project(held).faults(), ["layout b.frag:3"]);
}

#[test]
fn a_copy_of_a_blocks_struct_is_checked_but_a_namesake_is_not() {
    let faults = |name: &str, members: &str| {
        let own = format!("struct {name} {{ {members} }}; layout(binding = 7) buffer Own {{ {name} all[]; }};");
        contract().glsl("a.frag", &using(&own, "1")).faults()
    };
    assert_eq!(faults("Light", "vec3 position; float range;"), [""; 0]);
    assert_eq!(faults("Light", "float range; vec3 position;"), ["layout a.frag:2"]);
    assert_eq!(faults("Light", "vec3 position; float range; int slot;"), ["layout a.frag:2"]);
    assert_eq!(faults("Light_std430", "vec3 position; int range;"), ["layout a.frag:2"]);
    assert_eq!(faults("Light", "vec4 position; vec4 colour;"), [""; 0]);
}

#[cfg(feature = "wgsl")]
#[test]
fn the_columns_that_naga_splits_a_matrix_into_are_joined_again() {
    let contract = |packing| format!("layout(binding = 0, {packing}) uniform Small {{ mat2 turn; mat3x2 all[2]; }};");
    let shader = "struct Small { turn: mat2x2f } @group(0) @binding(0) var<uniform> small: Small;
        @fragment fn main() -> @location(0) vec2f { return small.turn[1]; }";
    let report = Project::new(&contract("std430")).file("a.wgsl", shader).check();
    assert_eq!((&report.findings[..], report.checked.blocks), (&[][..], 1));
    let findings = Project::new(&contract("std140")).file("a.wgsl", shader).check().findings;
    assert!(findings[0].message.ends_with("`turn` has a stride of 8 bytes here and of 16 in the contract"));
}

const ADDRESSES: &str =
    "#extension GL_EXT_buffer_reference : require\n#extension GL_EXT_scalar_block_layout : require\n";
const VERTEX: &str = "struct Vertex { vec3 position; vec3 normal; vec3 colour; vec2 uv; };";

#[test]
fn a_copy_of_a_buffer_reference_is_checked_and_a_bound_namesake_is_not() {
    let cloud = |members| format!("{ADDRESSES}layout(buffer_reference) buffer Cloud {{ {members} }};");
    let project = |shader: String| Project::new(&cloud("vec4 origin; vec4 tint;")).glsl("a.frag", &shader);
    let copy = |members| using(&(cloud(members) + "layout(push_constant) uniform P { Cloud cloud; };"), "cloud.tint");
    assert_eq!(project(copy("vec4 origin; vec4 tint;")).faults(), [""; 0]);
    assert_eq!(project(copy("vec4 tint;")).faults(), ["layout a.frag:4"]);
    assert_eq!(project(using("layout(binding = 0) buffer Cloud { vec4 tint; };", "tint")).faults(), [""; 0]);
}

#[test]
fn a_copy_of_a_shader_record_is_checked_with_or_without_names() {
    let record = |members| {
        format!("#extension GL_EXT_ray_tracing : require\nlayout(shaderRecordEXT) buffer Hit {{ {members} }};")
    };
    let faults = |members| {
        let main = "layout(location = 0) rayPayloadInEXT float payload; void main() { payload = roughness; }";
        let shader = format!("#version 460\n{}\n{main}", record(members));
        let project = Project::new(&record("vec4 albedo; float roughness;")).file("a.rchit", &shader);
        let faults = project.glslc("a.rchit", &["-O", "--target-env=vulkan1.2"], "b.spv").faults();
        faults.into_iter().filter(|fault| fault.starts_with("layout")).collect::<Vec<_>>()
    };
    assert_eq!(faults("vec4 albedo; float roughness;"), [""; 0]);
    assert_eq!(faults("float roughness;"), ["layout a.rchit:3", "layout b.spv"]);
}

#[test]
fn a_struct_read_through_an_address_must_have_the_hosts_stride() {
    let reference = "layout(buffer_reference, scalar) buffer Vertices { Vertex at[]; };";
    let shader = |reference| {
        let push = "layout(push_constant) uniform P { Vertices vertices; };";
        using(&format!("{ADDRESSES}#include \"contract.glsl\"\n{reference} {push}"), "vertices.at[1].uv")
    };
    assert_eq!(Project::new(VERTEX).glsl("a.frag", &shader(reference)).faults(), ["layout a.frag:5"]);
    let annotated = Project::new(&format!("// @layout scalar\n{VERTEX}")).glsl("a.frag", &shader(reference));
    let held = Project::new(&format!("{VERTEX}\n{reference}")).glsl("a.frag", &shader(""));
    for project in [annotated, held] {
        assert_eq!(project.faults(), [""; 0]);
        let code = project.guard().emit(&crate::HostLanguage::Cpp { namespace: "gpu".into() }).unwrap();
        // Eleven floats.
        assert!(code.contains("sizeof(Vertex) == 44"), "{code}");
    }
}

#[test]
fn a_block_of_nothing_but_the_contracts_structs_counts_as_compared() {
    let outcome = |members: &str| {
        let shader =
            using(&format!("#include \"contract.glsl\"\nlayout(binding = 0) buffer Own {{ {members} }};"), "1");
        let project = Project::new(LIGHT).file("guard.toml", "contract = ['contract.glsl']\nshaders = ['a.frag']");
        let report = project.glsl("a.frag", &shader).check();
        (report.passed(), report.checked.structs, report.unverified.len())
    };
    assert_eq!(outcome("Light sun; Light all[];"), (true, 2, 0));
    assert_eq!(outcome("uint count; Light all[];"), (true, 1, 1));
}

#[cfg(feature = "wgsl")]
#[test]
fn a_struct_that_is_bound_as_a_block_is_checked() {
    let faults = |members: &str| {
        let shader = format!(
            "struct Light {{ {members} }} @group(0) @binding(0) var<uniform> sun: Light;
             @fragment fn main() -> @location(0) f32 {{ return sun.range; }}"
        );
        Project::new(LIGHT).file("a.wgsl", &shader).faults()
    };
    assert_eq!(faults("position: vec3f, range: f32"), [""; 0]);
    assert_eq!(faults("range: f32, position: vec3f"), ["layout a.wgsl:1"]);
}

#[test]
fn what_a_copy_points_to_is_checked_by_what_the_contract_points_to() {
    let blocks = |name: &str, members: &str| {
        format!(
            "{ADDRESSES}layout(buffer_reference) buffer {name} {{ {members} }};
             layout(push_constant) uniform Push {{ {name} cloud; }};"
        )
    };
    let faults = |members| {
        let project = Project::new(&blocks("Cloud", "vec4 origin; vec4 tint;"));
        project.glsl("a.frag", &using(&blocks("CloudRef", members), "cloud.tint")).faults()
    };
    assert_eq!(faults("vec4 origin; vec4 tint;"), [""; 0]);
    assert_eq!(faults("vec4 tint;"), ["layout a.frag:4"]);
}
