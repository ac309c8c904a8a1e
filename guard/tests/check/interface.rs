//! The description of a project's pipelines.

use shaderpact_guard::interface::{Access, Count, DescriptorKind, Dimension, Interface, Numbers, Side, Stage, Stages};

use crate::support::Sandbox;

fn project(config: &str, shaders: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::empty();
    sandbox.write("guard.toml", format!("shaders = ['.']\n{config}"));
    for (name, text) in shaders {
        sandbox.write(name, if name.ends_with(".wgsl") { text.to_string() } else { format!("#version 460\n{text}") });
    }
    sandbox
}

#[track_caller]
fn described(config: &str, shaders: &[(&str, &str)]) -> Interface {
    let sandbox = project(config, shaders);
    sandbox.guard().interface().unwrap_or_else(|report| panic!("{}", sandbox.render(&report)))
}

fn pipeline_names(interface: &Interface) -> Vec<&str> {
    interface.pipelines.iter().map(|pipeline| &*pipeline.name).collect()
}

const VERTEX: &str = "layout(location = 2) in vec3 position; layout(location = 3) in vec4 tint;
    layout(location = 4) in mat4 model; layout(location = 0) out vec4 colour;
    layout(set = 1, binding = 0) uniform View { mat4 toClip; };
    layout(push_constant) uniform Near { vec4 shift; vec4 scale; };
    void main() { gl_Position = toClip * model * vec4(position, 1) * scale + shift; colour = tint; }";
const FRAGMENT: &str = "layout(location = 0) in vec4 colour;
    layout(location = 0, index = 0) out vec4 added; layout(location = 0, index = 1) out vec4 kept;
    layout(set = 1, binding = 1) uniform sampler2DArrayShadow shadows[3];
    layout(push_constant) uniform Far { layout(offset = 16) vec4 scale; float fade; };
    void main() { added = colour * texture(shadows[1], scale); kept = vec4(fade); }";
const DRAWING: [(&str, &str); 2] = [("lit.vert", VERTEX), ("lit.frag", FRAGMENT)];
const LIT: &str = "[[pipeline]]\nstages = ['lit.vert', 'lit.frag']\n";

#[test]
fn each_binding_has_its_type_and_exactly_the_stages_that_use_it() {
    let interface = described(LIT, &DRAWING);
    assert_eq!(interface.layouts[0].sets, [None, Some(0)]);
    let [view, shadows] = &interface.sets[0].bindings[..] else { panic!() };
    assert_eq!((view.kind, &view.stages), (DescriptorKind::UniformBuffer, &Stages::from([Stage::Vertex])));
    assert_eq!((shadows.count, shadows.compares, &shadows.stages), (Count::Fixed(3), true, &[Stage::Fragment].into()));
    let image = shadows.image.as_ref().unwrap();
    assert_eq!((image.dimension, image.is_array, image.numbers), (Dimension::D2, true, Numbers::Float));
    let [output] = &interface.pipelines[0].outputs[..] else { panic!() };
    assert_eq!((&*output.name, output.has_second_source), ("added", true));
}

#[test]
fn a_push_is_cut_wherever_the_range_of_a_stage_starts_or_ends() {
    let layout = &described(LIT, &DRAWING).layouts[0];
    let ranges: Vec<_> = layout.push_ranges.iter().map(|range| (range.offset, range.size)).collect();
    assert_eq!(ranges, [(0, 32), (16, 20)]);
    let far: Vec<_> = layout.pushes[1].writes.iter().map(|it| (it.offset, it.size, it.stages.len())).collect();
    assert_eq!(far, [(16, 16, 2), (32, 4, 1)]);
}

#[test]
fn vertex_inputs_go_to_the_buffers_and_take_the_formats_that_are_configured() {
    let buffers = "[[vertex-buffer]]\nname = 'mesh'\nformats = { tint = 'unorm8x4' }
        [[vertex-buffer]]\nname = 'instances'\nper-instance = true\ninputs = ['model']";
    let interface = described(&[LIT, buffers].concat(), &DRAWING);
    let [mesh, instances] = &interface.pipelines[0].vertex_buffers[..] else { panic!() };
    let formats: Vec<_> = mesh.attributes.iter().map(|attribute| attribute.format.vulkan_name()).collect();
    assert_eq!(formats, ["R32G32B32_SFLOAT", "R8G8B8A8_UNORM"]);
    assert_eq!((instances.binding, instances.per_instance), (1, true));
    assert_eq!(instances.attributes[0].locations, [4, 5, 6, 7]);
}

#[test]
fn a_format_of_another_kind_or_with_too_few_components_is_a_finding_at_the_input() {
    for format in ["uint8x4", "float32x3"] {
        let config = format!("{LIT}[[vertex-buffer]]\nname = 'mesh'\nformats = {{ tint = '{format}' }}");
        project(&config, &DRAWING).expect(&["interface lit.vert:2"]);
    }
}

#[test]
fn a_name_that_no_pipeline_has_is_a_finding() {
    let tables = ["[[layout]]\nname = 'x'", "[[binding]]\nname = 'x'", "[[vertex-buffer]]\ninputs = ['x']\nname = 'v'"];
    for table in tables {
        project(&[LIT, table].concat(), &DRAWING).expect(&["vacuous guard.toml:5"]);
    }
}

#[test]
fn constants_size_the_workgroup_and_bound_an_array_of_descriptors() {
    let shader = "layout(local_size_x_id = 4, local_size_y = 2) in;
        layout(constant_id = 0) const bool FAST = true; layout(constant_id = 1) const double GAIN = 2;
        layout(constant_id = 2) const int COUNT = 2;
        layout(binding = 0, rgba16f) writeonly uniform image2D targets[COUNT];
        void main() { imageStore(targets[0], ivec2(0), vec4(FAST ? GAIN : 0)); }";
    let interface = described("[[binding]]\nname = 'targets'\ncount = 4", &[("fill.comp", shader)]);
    let pipeline = &interface.pipelines[0];
    let constants: Vec<_> = pipeline.constants.iter().map(|it| (&*it.name, it.offset, it.at_most)).collect();
    assert_eq!(
        constants,
        [("fast", 0, None), ("gain", 8, None), ("count", 16, Some(4)), ("workgroup_width", 20, None)]
    );
    assert_eq!(pipeline.workgroup(), Some([Side::Constant(3), Side::Fixed(2), Side::Fixed(1)]));
    let targets = &interface.sets[0].bindings[0];
    assert_eq!((targets.count, targets.access), (Count::Specialized(4), Access::Write));
}

#[test]
fn a_runtime_array_needs_a_count_only_when_the_pipelines_are_described() {
    let shader = "#extension GL_EXT_nonuniform_qualifier : require
        layout(binding = 0) buffer Out { uint index; } outs[];\nvoid main() { outs[outs[0].index].index = 1; }";
    let sandbox = project("", &[("fill.comp", shader)]);
    sandbox.expect(&[]);
    assert!(sandbox.guard().interface().unwrap_err().findings[0].message.contains("the length of `outs`"));
    sandbox.append("guard.toml", "[[binding]]\nname = 'Out'\ncount = 3");
    assert_eq!(sandbox.guard().interface().unwrap().sets[0].bindings[0].count, Count::Runtime(3));
}

#[test]
fn pipelines_that_share_a_layout_must_agree_on_each_binding() {
    let config =
        "[[pipeline]]\nstages = ['a.comp']\nlayout = 'both'\n[[pipeline]]\nstages = ['b.comp']\nlayout = 'both'";
    let a = "layout(binding = 0) buffer Out { uint first; };\nvoid main() { first = 1; }";
    let b = "layout(binding = 0) buffer Out { uint first; uint second; };\nvoid main() { second = 1; }";
    let sandbox = project(config, &[("a.comp", a), ("b.comp", b)]);
    let interface = sandbox.guard().interface().unwrap();
    assert_eq!((interface.layouts.len(), interface.blocks.len(), interface.blocks[0].block.size), (1, 1, 8));
    sandbox.edit("b.comp", "uint first", "float first").expect(&["binding b.comp:2"]);
}

#[test]
fn a_file_of_wgsl_gives_its_pipelines_and_its_text_without_an_entry() {
    let text = "override gain: f32 = 2.0;
        struct Params { depth: f32 }
        @group(0) @binding(0) var<uniform> params: Params;
        @group(0) @binding(1) var map: texture_depth_2d;
        @group(0) @binding(2) var comparing: sampler_comparison;
        @group(0) @binding(3) var<storage, read_write> sums: array<f32>;
        fn lit(with_it: sampler_comparison) -> f32 { return textureSampleCompareLevel(map, with_it, vec2f(), params.depth); }
        @vertex fn vs(@location(0) at: vec2f) -> @builtin(position) vec4f { return vec4f(at, 0, 1); }
        @fragment fn fs() -> @location(0) vec4f { return vec4f(lit(comparing) * gain); }
        @compute @workgroup_size(8) fn clear() { sums[0] = 0; }";
    let interface = described("", &[("sky.wgsl", text)]);
    assert_eq!((pipeline_names(&interface), interface.layouts.len()), (vec!["sky", "sky_clear"], 1));
    let compare: Vec<_> = interface.sets[0].bindings.iter().map(|it| (&*it.name, it.compares)).collect();
    assert_eq!(compare, [("params", false), ("map", true), ("comparing", true), ("sums", false)]);
    let blocks: Vec<_> = interface.blocks.iter().map(|it| (&*it.block.name, &*it.block.members[0].name)).collect();
    assert_eq!(blocks, [("Params", "depth"), ("Sums", "value")]);
    assert!(interface.modules[0].wgsl.as_ref().unwrap().text.contains("override gain"));
}

#[test]
fn shaders_of_one_name_are_told_apart_by_their_folders() {
    let interface = described("", &[("a/fill.comp", "void main() {}"), ("b/fill.comp", "void main() {}")]);
    assert_eq!(pipeline_names(&interface), ["a_fill", "b_fill"]);
}

#[test]
fn a_committed_copy_of_the_pipelines_is_outdated_by_any_edit_to_a_shader() {
    let sandbox = project(&format!("host = ['src']\n{LIT}"), &DRAWING);
    sandbox.write("src/main.rs", "fn main() {}");
    let emit = |flag| sandbox.run(&["emit", "--lang", "ash", flag, "src/pipelines.rs"]);
    assert_eq!([emit("--out").0, emit("--check").0, sandbox.run(&["check"]).0], [0; 3]);
    sandbox.edit("lit.frag", "vec4(fade)", "vec4(fade + 1)");
    let (status, text) = emit("--check");
    assert!(status == 1 && text.contains("src/pipelines.rs"), "{text}");
    assert_eq!([emit("--out").0, emit("--check").0], [0; 2]);
}

#[test]
fn a_block_whose_struct_is_generated_is_not_unverified() {
    let shader = [("fill.comp", "layout(binding = 0) buffer Out { uint first; };\nvoid main() { first = 1; }")];
    let unverified = |config| project(config, &shader).expect(&[]).unverified.len();
    assert_eq!([unverified(""), unverified("generated-structs = true")], [1, 0]);
}

#[test]
fn a_pipeline_has_only_those_constants_of_a_header_that_it_uses() {
    // The line numbers in the module pass through every id.
    let statements = "word += 1;\n".repeat(60);
    let shader = format!(
        "#extension GL_GOOGLE_include_directive : require\n#include \"settings.h\"
        layout(binding = 0) buffer Out {{ uint word; }};\nvoid main() {{ word = DERIVED;\n{statements} }}"
    );
    let sandbox = project("", &[("fill.comp", &shader)]);
    let header = "layout(constant_id = 0) const uint IDLE = 1; layout(constant_id = 1) const uint BASE = 1;
        const uint DERIVED = BASE * 2, ALSO_IDLE = IDLE * 2;";
    let interface = sandbox.write("settings.h", header).guard().interface().unwrap();
    assert_eq!(interface.pipelines[0].constants.iter().map(|it| &*it.name).collect::<Vec<_>>(), ["base"]);
}

#[test]
fn a_shared_layout_is_held_to_the_device_profile() {
    let config =
        "[[pipeline]]\nstages = ['a.comp']\nlayout = 'both'\n[[pipeline]]\nstages = ['b.comp']\nlayout = 'both'";
    let shader = |binding| {
        format!("layout(binding = {binding}) buffer B {{ uint word; }} all[3];\nvoid main() {{ all[2].word = 1; }}")
    };
    let shaders = [("a.comp", &*shader(0)), ("b.comp", &*shader(1))];
    project("", &shaders).expect(&[]);
    project(config, &shaders).expect(&["device-limit guard.toml:3"]);
}

#[test]
fn an_edit_may_replace_running_shaders_only_if_it_needs_nothing_more() {
    let supplies = described(LIT, &DRAWING).supplies();
    let cases = [
        ("lit.frag", "vec4(fade)", "vec4(fade * 2)", ""),
        ("lit.frag", "texture(shadows[1], scale)", "1", ""),
        ("lit.vert", "toClip * model", "toClip * mat4(1)", ""),
        ("lit.vert", "in vec3 position", "in ivec3 position", "feeds it from `float32x3`"),
        ("lit.vert", "location = 2", "location = 1", "feeds nothing there"),
        ("lit.vert", "mat4 toClip;", "vec4 more; mat4 toClip;", "has another type there"),
        ("lit.vert", "set = 1", "set = 2", "has nothing there"),
        ("lit.frag", "shadows[3]", "shadows[4]", "has another type there"),
        ("lit.frag", "sampler2DArrayShadow", "samplerCubeShadow", "has another type there"),
        ("lit.frag", "float fade;", "float fade; float more;", "does not send it"),
        ("lit.frag", "void main", "layout(constant_id = 3) const int TAPS = 1; void main", "does not set"),
        ("lit.frag", "vec4(fade)", "vec4(sqrt(double(fade)))", "the capability `Float64`"),
        ("lit.frag", "index = 1) out vec4 kept", "location = 1) out vec4 kept", "no target of the type"),
    ];
    for (file, old, new, refusal) in cases {
        let sandbox = project(LIT, &DRAWING);
        let report = sandbox.edit(file, old, new).guard().interface().unwrap().check_against(&supplies);
        let text = sandbox.render(&report);
        assert!(report.passed() == refusal.is_empty() && text.contains(refusal), "{new}: {text}");
    }
}

#[test]
fn entry_points_choose_what_a_pipeline_runs_and_what_is_compared() {
    let text = "struct Out { @builtin(position) at: vec4f, @location(0) tint: vec4f }
        @vertex fn tinted() -> Out { return Out(vec4f(), vec4f()); }
        @vertex fn bare() -> @builtin(position) vec4f { return vec4f(); }
        @fragment fn paint(@location(0) ink: vec4f) -> @location(0) vec4f { return ink; }";
    let config =
        |vertex| format!("[[pipeline]]\nname = 'sky'\nstages = ['a.wgsl']\nentry-points = ['{vertex}', 'paint']");
    assert_eq!(pipeline_names(&described(&config("tinted"), &[("a.wgsl", text)])), ["sky"]);
    project(&config("bare"), &[("a.wgsl", text)]).expect(&["interface a.wgsl:4"]);
}

#[test]
fn a_file_with_a_mesh_and_a_vertex_stage_gives_a_pipeline_for_each() {
    let text = "enable wgpu_mesh_shader;
        struct Corner { @builtin(position) at: vec4f }
        struct Triangle { @builtin(triangle_indices) corners: vec3u }
        struct Meshlet {
            @builtin(vertices) corners: array<Corner, 3>, @builtin(primitives) triangles: array<Triangle, 1>,
            @builtin(vertex_count) corner_count: u32, @builtin(primitive_count) triangle_count: u32,
        }
        var<workgroup> meshlet: Meshlet;
        @mesh(meshlet) @workgroup_size(1) fn meshlets() { meshlet.corner_count = 0; meshlet.triangle_count = 0; }
        @vertex fn fallback() -> Corner { return Corner(vec4f()); }
        @fragment fn paint() -> @location(0) vec4f { return vec4f(1); }";
    let interface = described("target = 'vulkan1.3'", &[("a.wgsl", text)]);
    assert_eq!(pipeline_names(&interface), ["a_fallback", "a_meshlets"]);
    let stages = |index: usize| Vec::from_iter(interface.pipelines[index].entry_points.iter().map(|entry| entry.stage));
    assert_eq!([stages(0), stages(1)], [[Stage::Vertex, Stage::Fragment], [Stage::Mesh, Stage::Fragment]]);
}

#[test]
fn what_wgpu_lacks_is_an_error_at_its_declaration() {
    let tree = Sandbox::empty();
    let declarations = "layout(binding = 0) uniform sampler2D combined;
        layout(binding = 1) writeonly uniform image2D formatless;
        layout(binding = 2) uniform textureBuffer texels;";
    tree.write("guard.toml", "shaders = ['.']")
        .write("a.comp", format!("#version 460\n{declarations}\nvoid main() {{}}"));
    let (status, text) = tree.run(&["emit", "--lang", "wgpu"]);
    let wanted =
        ["a.comp:2", "declare a texture and a sampler", "a.comp:3", "has no format", "a.comp:4", "texel buffer"];
    assert!(status == 2 && wanted.iter().all(|words| text.contains(words)), "{text}");
    assert_eq!(tree.run(&["emit", "--lang", "vulkan-h", "--math", "glm", "--out", "a.hpp"]).0, 0);
    assert_eq!(tree.run(&["emit", "--lang", "vulkan-h", "--math", "glm", "--check", "a.hpp"]).0, 0);
    tree.edit("a.comp", "binding = 2", "binding = 3");
    assert_eq!(tree.run(&["emit", "--lang", "vulkan-h", "--math", "glm", "--check", "a.hpp"]).0, 1);
}

#[test]
fn blocks_that_share_only_a_name_are_called_after_their_layouts() {
    let shader = |ty| format!("layout(binding = 0) buffer Out {{ {ty} first; }};\nvoid main() {{ first = 1; }}");
    let words = shader("uint");
    let floats = shader("float");
    let names =
        |shaders: &[_]| -> Vec<_> { described("", shaders).blocks.into_iter().map(|it| it.block.name).collect() };
    assert_eq!(names(&[("a.comp", &*words), ("b.comp", &*words)]), ["Out"]);
    assert_eq!(names(&[("a.comp", &*words), ("b.comp", &*floats)]), ["AOut", "BOut"]);
}
