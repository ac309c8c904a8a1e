use std::fmt::Write;

use crate::Rule;
use crate::rules::sandbox::Project;

const CONTRACT: &str = "
const int SUN = 1, SPOT = 2, POINT = 4, BOTH = SUN | SPOT;
layout(set = 0, binding = 0) uniform Frame { vec4 tint; int count; int mask; uvec2 flags; int kinds[4]; } frame;
";

const HELPERS: &str = "
layout(set = 2, binding = 0) uniform Other { vec4 tint; int count; int mask; } other;
layout(constant_id = 0) const bool SPECIALISED = false;
layout(location = 0) in vec2 uv;
layout(location = 1) flat in int pick;
layout(location = 0) out float colour;
struct Flags { bool sun; bool spot; float weight; };
bool remembered;
bool has(int bit) { return (frame.mask & bit) != 0; }
void ask(out bool valid) { valid = has(SPOT); }
void spoil(inout bool valid) { valid = valid || uv.x > 0.5; }
void require() { if (!has(SPOT)) discard; }
void remember() { remembered = has(SPOT); }
void forget() { remembered = true; }
Flags unpack() { return Flags(has(SUN), has(SPOT), uv.x); }
bool usable() { for (int i = 0; i < frame.count; ++i) { if (frame.kinds[i] == 3) return has(SPOT); } return false; }
float fetch(sampler2D map) { return texture(map, uv).r; }
float careful(sampler2D map, int bit) { if (!has(bit)) return 1.0; return fetch(map); }
";

/// Bodies of functions in which every path to `READ`, or to another read of `MAP`, has found `SPOT` set.
const GATED: &[&str] = &[
    "if ((frame.mask & SPOT) == 0) return 1.0; return READ;",
    "if ((frame.mask & SPOT) == SPOT) return READ;",
    "if ((frame.mask & SPOT) > 0) return READ;",
    "if ((uint(frame.mask) & 2u) >= 1u) return READ;",
    "if (bool(frame.mask & SPOT)) return READ;",
    "if ((~frame.mask & SPOT) == 0) return READ;",
    "if ((frame.mask | SPOT) == frame.mask && has(SPOT)) return READ;",
    "if (((frame.mask >> 1) & 1) == 1) return READ;",
    "if (bitfieldExtract(frame.mask, 1, 1) != 0) return READ;",
    "if (bitfieldExtract(uint(frame.mask), 1, 1) == 1u) return READ;",
    "if (uint(frame.mask) / 2u % 2u == 1u) return READ;",
    "if (float(frame.mask & SPOT) > 0.5) return READ;",
    "if ((frame.mask & BOTH) == BOTH) return READ;",
    "if (frame.mask == 7) return READ;",
    "if (notEqual(ivec2(frame.mask) & ivec2(SUN, SPOT), ivec2(0)).y) return READ;",
    "if (all(bvec2(has(SPOT), uv.x > 0.0))) return READ;",
    "return has(SPOT) ? READ : 1.0;",
    "return !has(SPOT) ? 1.0 : READ;",
    "return float(has(SPOT) && READ > 0.5);",
    "return float(!has(SPOT) || READ > 0.5);",
    "if (uv.x > 0.5 && has(SPOT)) return READ;",
    "if (uv.x > 0.5 || !has(SPOT)) return 1.0; return READ;",
    "if (has(SPOT) == false) return 1.0; return READ;",
    "bool valid = has(SPOT); float x = sin(uv.x); if (valid) x *= READ; return x;",
    "bool valid = false; if (has(SPOT)) valid = true; if (valid) return READ;",
    "bool valid = has(SPOT); if (uv.x > 0.5) valid = false; if (valid) return READ;",
    "int copy = frame.mask; if (uv.x > 0.5) copy &= ~SUN; if ((copy & SPOT) != 0) return READ;",
    "bool valid; ask(valid); if (valid) return READ;",
    "remember(); if (remembered) return READ;",
    "if (unpack().spot) return READ;",
    "Flags f = unpack(); for (int i = 0; i < frame.count; ++i) { if (f.spot) f.weight += READ; } return f.weight;",
    "bool valid[2]; valid[0] = has(SUN); valid[1] = has(SPOT); if (valid[1]) return READ;",
    "if (usable()) return READ;",
    "require(); return READ;",
    "return careful(MAP, SPOT);",
    "if (has(SPOT)) return fetch(MAP);",
    "int slot = has(SPOT) ? pick : -1; if (slot >= 0) return READ;",
    "float weight = has(SPOT) ? uv.x : 0.0; if (weight > 0.0) return READ;",
    "float x = 0.0; for (int i = 0; i < (has(SPOT) ? frame.count : 0); ++i) x += READ; return x;",
    "float x = 0.0; for (int i = 0; i < frame.count; ++i) { if (!has(SPOT)) continue; x += READ; } return x;",
    "float x = 0.0; while (has(SPOT) && x < 4.0) x += READ; return x;",
    "do { if (!has(SPOT)) break; return READ; } while (false);",
    "switch (frame.mask & SPOT) { case 0: return 1.0; default: return READ; }",
    "switch (frame.mask & BOTH) { case SPOT: case BOTH: return READ; }",
    "if (pick == 3 && !has(SPOT)) return 1.0; float x = sin(uv.x); if (pick == 3) x *= READ; return x;",
    "if (!has(uv.x > 0.5 ? SPOT : SUN)) return 1.0; if (uv.x > 0.5) return READ;",
    "if (!has(1 << frame.count)) return 1.0; switch (frame.count) { case 1: return READ; }",
    "float x = 0.0; for (int i = 0; i < 3; ++i) { if (has(1 << i) && i == 1) x += READ; } return x;",
    "const int bits[3] = int[](SUN, SPOT, POINT); if (has(bits[frame.count]) && frame.count == 1) return READ;",
    "float x = 0.0; for (int i = 0; i < frame.count; ++i) { int kind = frame.kinds[i];
         if (!has(kind == 0 ? SUN : kind == 1 ? POINT : SPOT)) continue;
         if (kind == 0) x += 1.0; else if (kind == 1) x += 2.0; else x += READ; } return x;",
    "return float(textureSize(MAP, 0).x + textureQueryLevels(MAP));",
];

/// Bodies in which some path has not.
const UNGATED: &[&str] = &[
    "return READ;",
    "return texelFetch(MAP, ivec2(0), 0).r;",
    "return textureGather(MAP, uv).r;",
    "return textureProjLod(MAP, vec3(uv, 1.0), 0.0).r;",
    "return fetch(MAP);",
    "if (has(SPOT)) return 1.0; return READ;",
    "if (has(SUN)) return READ;",
    "return careful(MAP, SUN);",
    "return careful(MAP, SPOT) + fetch(MAP);",
    "if ((frame.count & SPOT) != 0) return READ;",
    "if ((other.mask & SPOT) != 0) return READ;",
    "if ((frame.flags.x & 2u) != 0u) return READ;",
    "if (has(BOTH)) return READ;",
    "if (frame.mask != 0) return READ;",
    "if (frame.mask >= SPOT) return READ;",
    "if ((frame.mask | SPOT) != 0) return READ;",
    "if ((frame.mask ^ SPOT) != 0) return READ;",
    "if (((frame.mask + 1) & SPOT) != 0) return READ;",
    "if (((frame.mask >> 1) & SPOT) != 0) return READ;",
    "if ((frame.mask & SPOT) >= 0) return READ;",
    "if (has(SPOT) || uv.x > 0.5) return READ;",
    "if (!has(SPOT) && uv.x > 0.5) return 1.0; return READ;",
    "float x = 1.0; if (!has(SPOT)) x = 0.0; return x * READ;",
    "float x = READ; return has(SPOT) ? x : 1.0;",
    "return mix(1.0, READ, has(SPOT));",
    "return float(READ > 0.5 && has(SPOT));",
    "bool valid = has(SPOT); if (uv.x > 0.5) valid = true; if (valid) return READ;",
    "bool valid = has(SPOT); spoil(valid); if (valid) return READ;",
    "remember(); if (uv.x > 0.5) forget(); if (remembered) return READ;",
    "remember(); float x = 0.0; for (int i = 0; i < frame.count; ++i) { if (remembered) x += READ; forget(); } return x;",
    "int copy = frame.mask; if (uv.x > 0.5) copy |= SPOT; if ((copy & SPOT) != 0) return READ;",
    "if (unpack().sun) return READ;",
    "bool valid[2] = bool[](has(SUN), has(SPOT)); valid[frame.count] = true; if (valid[1]) return READ;",
    "bool valid = has(SPOT); float x = 0.0; for (int i = 0; i < frame.count; ++i) { if (valid) x += READ; valid = true; }
     return x;",
    "Flags f = unpack(); for (int i = 0; i < frame.count; ++i) { if (f.spot) f.weight += READ; f.spot = f.sun; }
     return f.weight;",
    "float x = 0.0; do { x += READ; } while (has(SPOT) && x < 4.0); return x;",
    "for (int i = 0; i < frame.count; ++i) { if (!has(SPOT)) return 1.0; } return READ;",
    "bool was = false; for (int i = 0; i < frame.count; ++i) { bool is = frame.kinds[i] == 1;
         if (is && !has(SPOT)) { was = true; continue; } if (was) return READ; }",
    "float x = 0.0; switch (frame.mask & SPOT) { case 0: x = 1.0; default: x += READ; } return x;",
    "if (!has(1 << frame.count)) return 1.0; return READ;",
    "if (!has(uv.x > 0.5 ? SPOT : SUN)) return 1.0; if (uv.y > 0.5) return READ;",
    "if (SPECIALISED) return READ;",
    "if (!SPECIALISED && !has(SPOT)) return 1.0; return READ;",
    "float whole = float(has(SPOT)); modf(uv.x, whole); if (whole > 0.0) return READ;",
];

/// One shader with an image, a gate and a function for each case.
fn project(cases: &[&str]) -> Project {
    let mut shader = format!("#include \"contract.glsl\"\n{HELPERS}");
    let mut main = String::new();
    let mut gates =
        "[device]\nmax-per-stage-descriptor-samplers = 200\nmax-per-stage-descriptor-sampled-images = 200\n".to_owned();
    for (n, body) in cases.iter().enumerate() {
        let body = body.replace("READ", "texture(MAP, uv).r").replace("MAP", &format!("map{n}"));
        writeln!(shader, "layout(set = 1, binding = {n}) uniform sampler2D map{n};").unwrap();
        writeln!(shader, "float case{n}() {{ {body} return 1.0; }}").unwrap();
        writeln!(main, "case {n}: colour = case{n}(); break;").unwrap();
        writeln!(gates, "[[gate]]\nimage = 'map{n}'\nset = 1\nbinding = {n}\nmask = 'Frame.mask'\nbit = 'SPOT'")
            .unwrap();
    }
    let shader = format!("{shader}void main() {{ switch (frame.kinds[3]) {{ {main} }} }}");
    Project::new(CONTRACT).config(&gates).glsl("a.frag", &shader)
}

#[test]
fn exactly_the_ungated_reads_are_found_whatever_the_optimiser_did() {
    let cases = [GATED, UNGATED].concat();
    let project = project(&cases);
    let builds: [&[&str]; 5] = [&[], &["-O"], &["-Os"], &["-g", "-O"], &["--target-env=vulkan1.3", "-O"]];
    let mut files = vec!["a.frag".to_owned()];
    for (index, flags) in builds.iter().enumerate() {
        files.push(format!("{index}.spv"));
        project.glslc("a.frag", flags, &files[index + 1]);
    }
    let report = project.check();
    let mut wrong = Vec::new();
    for (file, (n, body)) in files.iter().flat_map(|file| cases.iter().enumerate().map(move |case| (file, case))) {
        let mut findings = report.findings.iter().filter(|f| f.rule == Rule::Ungated && f.location.file == *file);
        if findings.any(|finding| finding.message.starts_with(&format!("`map{n}`"))) != (n >= GATED.len()) {
            wrong.push(format!("{file}, {}: {body}", if n < GATED.len() { "false alarm" } else { "missed" }));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert!(report.findings.iter().all(|finding| finding.rule == Rule::Ungated), "{:#?}", report.findings);
}

fn gate(image: &str, mask: &str, bit: &str) -> Project {
    Project::new(CONTRACT).config(&format!("[[gate]]\n{image}\nmask = '{mask}'\nbit = '{bit}'"))
}

fn reading_if(condition: &str) -> String {
    format!(
        "#include \"contract.glsl\"
         layout(set = 1, binding = 0) uniform texture2D map[2];
         layout(set = 1, binding = 1) uniform sampler linear;
         layout(location = 0) out vec4 colour;
         void main() {{ if ({condition}) colour = texture(sampler2D(map[frame.count], linear), vec2(0.5)); }}"
    )
}

#[test]
fn a_gate_of_several_bits_needs_them_all() {
    let project = gate("image = 'map'", "Frame.mask", "BOTH")
        .glsl("all.frag", &reading_if("(frame.mask & SUN) != 0 && (frame.mask & SPOT) != 0"))
        .glsl("one.frag", &reading_if("(frame.mask & BOTH) != 0"));
    assert_eq!(project.faults(), ["ungated one.frag:6"]);
}

#[test]
fn a_mask_may_be_a_component_or_an_element() {
    for (mask, right, wrong) in [("Frame.flags.y", "flags.y", "flags.x"), ("Frame.kinds[2]", "kinds[2]", "kinds[1]")] {
        let project = gate("image = 'map'", mask, "SPOT")
            .glsl("right.frag", &reading_if(&format!("(int(frame.{right}) & SPOT) != 0")))
            .glsl("wrong.frag", &reading_if(&format!("(int(frame.{wrong}) & SPOT) != 0")));
        assert_eq!(project.faults(), ["ungated wrong.frag:6"]);
    }
}

#[test]
fn a_gate_that_names_nothing_is_vacuous() {
    let gates = [("mop", "Frame.mask", "SPOT"), ("map", "Frame.musk", "SPOT"), ("map", "Frame.tint", "SPOT")];
    for (image, mask, bit) in gates.into_iter().chain([("map", "Frame.mask", "SPIT"), ("linear", "Frame.mask", "SPOT")])
    {
        let faults = gate(&format!("image = '{image}'"), mask, bit).glsl("a.frag", &reading_if("true")).faults();
        assert!(matches!(&faults[..], [only] if only.starts_with("vacuous guard.toml")), "{faults:?}");
    }
}

#[test]
fn a_stripped_module_that_a_named_gate_cannot_see_is_unverified() {
    let project = gate("image = 'map'", "Frame.mask", "SPOT").glsl("a.frag", &reading_if("(frame.mask & SPOT) != 0"));
    let report = project.glslc("a.frag", &["-O"], "other.spv").check();
    assert!(report.passed());
    assert!(report.unverified.iter().any(|open| open.file == "other.spv" && open.message.contains("may be `map`")));
}

#[test]
fn a_read_in_a_header_is_reported_at_the_call_that_does_not_test_the_bit() {
    let report = gate("image = 'map'", "Frame.mask", "SPOT")
        .file(
            "read.glsl",
            "layout(set = 1, binding = 0) uniform sampler2D map;\nvec4 read() { return texture(map, vec2(0)); }",
        )
        .glsl(
            "a.frag",
            "#include \"contract.glsl\"\n#include \"read.glsl\"\nlayout(location = 0) out vec4 colour;\nvoid main() {
                 if ((frame.mask & SPOT) != 0) colour = read();
                 colour += read();
             }",
        )
        .check();
    let [finding] = &report.findings[..] else { panic!("{:#?}", report.findings) };
    assert_eq!(
        (finding.location.to_string(), finding.related[0].0.to_string()),
        ("a.frag:7".into(), "read.glsl:2".into())
    );
    assert_eq!(finding.message, "`map` is read on a path that has not found `SPOT` (0x2) set in `Frame.mask`");
    assert_eq!(report.checked.gated_reads, 2);
}

#[test]
fn hlsl_is_followed_through_its_wrappers() {
    let shader = |bit| {
        format!(
            "struct Data {{ float4 tint; int count; int mask; }};
             [[vk::binding(0, 0)]] cbuffer Frame {{ Data data; }};
             [[vk::binding(0, 1)]] Texture2D map; [[vk::binding(0, 1)]] SamplerState linearSampler;
             float4 read(Texture2D t, Data d) {{ if (d.mask & {bit}) return t.Sample(linearSampler, 0.5); return 1; }}
             float4 main() : SV_Target {{ return read(map, data); }}"
        )
    };
    let project =
        gate("image = 'map'", "Frame.mask", "SPOT").hlsl("right.spv", &shader(2)).hlsl("wrong.spv", &shader(1));
    assert_eq!(project.faults(), ["ungated wrong.spv"]);
}

#[cfg(feature = "wgsl")]
#[test]
fn wgsl_is_followed_through_copies_of_the_block() {
    let shader = |bit| {
        format!(
            "struct Frame {{ tint: vec4f, count: i32, mask: i32 }}
             @group(0) @binding(0) var<uniform> frame: Frame;
             @group(1) @binding(0) var map: texture_2d<f32>;
             fn has(copy: Frame) -> bool {{ return (copy.mask & {bit}) != 0; }}
             fn read(image: texture_2d<f32>) -> vec4f {{ return textureLoad(image, vec2(0), 0); }}
             @fragment fn main() -> @location(0) vec4f {{
                 var sum = vec4f(0);
                 for (var i = 0; i < frame.count; i++) {{ if (i > 2 && has(frame)) {{ sum += read(map); }} }}
                 return sum;
             }}"
        )
    };
    let project =
        gate("image = 'map'", "Frame.mask", "SPOT").file("right.wgsl", &shader(2)).file("wrong.wgsl", &shader(1));
    assert!(matches!(&project.faults()[..], [only] if only.starts_with("ungated wrong.wgsl")));
}

#[test]
fn an_image_under_another_name_is_gated_where_the_contract_or_other_shaders_have_the_gated_one() {
    let frame = "const int SPOT = 2; layout(binding = 0) uniform Frame { int mask; } frame;";
    let image = |ty: &str, name: &str, binding: u32| format!("layout(binding = {binding}) uniform {ty} {name};");
    let shader = |image: String, name: &str, condition: &str| {
        format!(
            "#include \"frame.glsl\"\n{image}
             void main() {{ gl_FragDepth = {condition} ? texelFetch({name}, ivec2(0), 0).x : 1.0; }}"
        )
    };
    let asks = "(frame.mask & SPOT) != 0";
    let spot = image("sampler2D", "spotMap", 1);
    for declared in ["", &spot] {
        let count = |other: String, condition| {
            let config = "contract = ['frame.glsl', 'contract.glsl']\nshaders = ['a.frag', 'b.frag']
                [[gate]]\nimage = 'spotMap'\nmask = 'Frame.mask'\nbit = 'SPOT'";
            let project = Project::new(declared).file("frame.glsl", frame).file("guard.toml", config);
            let project = project.glsl("a.frag", &shader(spot.clone(), "spotMap", asks));
            project.glsl("b.frag", &shader(other, "shadow", condition)).faults()
        };
        assert_eq!(count(image("sampler2D", "shadow", 1), "frame.mask != 0"), ["ungated b.frag:4"]);
        assert_eq!(count(image("sampler2D", "shadow", 1), asks), [""; 0]);
        assert_eq!(count(image("sampler2D", "shadow", 2), "frame.mask != 0"), [""; 0]);
        assert_eq!(count(image("sampler2D", "shadow", 1), "true"), [""; 0]);
    }
}
