use crate::rules::sandbox::Project;
use crate::{Report, Rule};

const CONTRACT: &str = "
const int KERNEL = 16;
const int TARGETS = 8;
const int WEIGHT_VEC4S = TARGETS / 4;
const int CASCADES = 4;
const int SPOTS = 4;
const int SPOT_BASE = CASCADES;
const int MATRICES = SPOT_BASE + SPOTS;
const uint CUBES = 3u;
#define BONES 40
struct Light { vec4 colour; };
layout(set = 0, binding = 0) uniform Data {
    vec4 kernel[KERNEL]; vec4 weights[WEIGHT_VEC4S]; vec4 matrices[MATRICES]; vec4 faces[CUBES * 6u];
    vec4 grid[SPOTS][KERNEL]; Light lights[TARGETS]; uvec4 boneMask[BONES / 32 + 1]; vec4 unrelated[16];
    vec4 cells[SPOTS * KERNEL]; vec4 splits; int count; uint slot; float depth;
} d;
";

/// Statements in which a number stands in for a limit.
const LITERAL: &[&str] = &[
    "for (int a = 0; a < 16; ++a) for (int i = 0; i <= a; ++i) { int b, c, e, f, g;\
     for (b = 0; b < i; ++b); for (c = 0; c < i; ++c); for (e = 0; e < i; ++e); for (f = 0; f < i; ++f);\
     for (g = 0; g < i; ++g); sum += d.kernel[i]; }",
    "for (int i = 0; i < 16; ++i) sum += d.kernel[i];",
    "for (uint i = 0u; i < 16u; i++) sum += d.kernel[i];",
    "for (int i = 0; i <= 15; ++i) sum += d.kernel[i];",
    "for (int i = 0; 16 > i; ++i) sum += d.kernel[i];",
    "for (int i = 0; i != 16; ++i) sum += d.kernel[i];",
    "for (int i = 1; i <= 16; ++i) sum += d.kernel[i - 1];",
    "for (int i = 0; i + 1 < 16; ++i) sum += d.kernel[i + 1] - d.kernel[i];",
    "for (int i = 0; i < 16; i += 2) sum += d.kernel[i] + d.kernel[i + 1];",
    "for (int i = 0; i < 8; ++i) sum += d.kernel[2 * i + 1];",
    "for (int i = 15; i >= 0; --i) sum += d.kernel[i];",
    "for (uint i = 16u; i-- > 0u;) sum += d.kernel[i];",
    "for (int i = 0; i < KERNEL; ++i) sum += d.kernel[15 - i];",
    "int i = 0; while (i < 16) sum += d.kernel[i++];",
    "int i = 0; do { sum += d.kernel[i]; } while (++i < 16);",
    "for (int i = 0; ; ++i) { if (i >= 16) break; sum += d.kernel[i]; }",
    "for (int i = 0; i < d.count; ++i) { if (i == 16) break; sum += d.kernel[i]; }",
    "for (int i = 0; i < d.count && i < 8; ++i) sum += d.lights[i].colour;",
    "for (int i = 0; i < TARGETS && i < 8; ++i) sum += d.lights[i].colour;",
    "for (int i = 0; i < min(d.count, 8); ++i) sum += d.lights[i].colour;",
    "int n = d.count > 8 ? 8 : d.count; for (int i = 0; i < n; ++i) sum += d.lights[i].colour;",
    "int n = d.count; if (n > 8) n = 8; for (int i = 0; i < n; ++i) sum += d.lights[i].colour;",
    "const int samples = 16; for (int i = 0; i < samples; ++i) sum += d.kernel[i];",
    "for (int i = 0; i < 16; ++i) sum += tap(i);",
    "for (int i = 0; i < 8; ++i) sum += d.weights[i / 4][i % 4];",
    "for (int i = 0; i < 8; ++i) sum += d.weights[i >> 2][i & 3];",
    "for (int i = 0; i < 4; ++i) sum += d.matrices[SPOT_BASE + i];",
    "for (int i = 0; i < SPOTS; ++i) sum += d.matrices[4 + i];",
    "for (int i = 0; i < TARGETS; ++i) sum += d.matrices[i];",
    "for (int c = 0; c < 3; ++c) for (int f = 0; f < 6; ++f) sum += d.faces[c * 6 + f];",
    "for (int y = 0; y < SPOTS; ++y) for (int x = 0; x < 16; ++x) sum += d.grid[y][x];",
    "for (int y = 0; y < SPOTS; ++y) for (int x = 0; x < 16; ++x) sum += d.cells[y * KERNEL + x];",
    "for (int y = 0; y < 4; ++y) for (int x = 0; x < KERNEL; ++x) sum += d.grid[y][x];",
    "for (int i = 0; i < 40; ++i) sum += vec4(d.boneMask[i / 32]);",
    "int best = 0; for (int i = 0; i < 16; ++i) { if (sum.x > float(i)) best = i; } sum += d.kernel[best];",
    "int best = 15; for (int i = 0; i < KERNEL - 1; ++i) { if (sum.x > float(i)) best = i; } sum += d.kernel[best];",
    "sum += d.kernel[clamp(d.count, 0, 15)];",
    "sum += d.kernel[min(d.slot, 15u)];",
    "sum += d.kernel[d.count % 16];",
    "sum += d.kernel[d.slot & 15u];",
    "sum += d.kernel[int(min(d.depth, 15.0))];",
    "sum += d.kernel[int(floor(clamp(d.depth, 0.0, 15.5)))];",
    "for (float f = 0.0; f < 16.0; f += 1.0) sum += d.kernel[int(f)];",
    "for (int i = 0; i < KERNEL; ++i) for (int j = i + 1; j < 16; ++j) sum += d.kernel[i] * d.kernel[j];",
    "for (int i = 0; i < 16; ++i) { if (d.depth > float(i)) continue; for (int j = 0; j < d.count; ++j) sum += tap(i); }",
    "for (int i = 0; i < max(min(d.count, 8), 1); ++i) { Light light = d.lights[i]; sum += light.colour; }",
    "if (any(greaterThanEqual(gl_GlobalInvocationID.xy, uvec2(16)))) return; sum += d.kernel[gl_GlobalInvocationID.y];",
    "sum += d.kernel[int(clamp(d.depth, 0.0, 1.0) * 15.0)];",
    "sum += d.kernel[min(ivec2(d.count), ivec2(15)).y];",
    "if (d.slot < 16u) sum += d.kernel[d.slot];",
    "if (d.count < 0 || d.count > 15) return; sum += d.kernel[d.count];",
    "if (rw.next < 16u) sum += d.kernel[rw.next];",
    "uint at = atomicAdd(rw.next, 1u); if (at < 80u) rw.items[at] = sum;",
    "vec4 local[KERNEL + TARGETS]; for (int i = 0; i < 24; ++i) local[i] = sum; sum += local[d.count];",
    "for (int i = 0; i < 4; ++i) sum += textureLod(maps[i], vec2(0.5), 0.0);",
    "sum += d.kernel[gl_LocalInvocationID.x];",
    "for (int i = 0; i < 32; ++i) sum += d.kernel[i];",
    "for (int i = 31; i >= 0; --i) sum += d.kernel[i];",
    "for (int i = 0; i < min(d.count, 12); ++i) sum += d.lights[i].colour;",
    "vec4 local[8]; for (int i = 0; i < KERNEL; ++i) local[i] = sum; sum += local[d.count];",
];

/// Statements in which none does.
const SOUND: &[&str] = &[
    "for (int i = 0; i < KERNEL; ++i) sum += d.kernel[i];",
    "for (int i = 0; i < d.kernel.length(); ++i) sum += d.kernel[i];",
    "for (int i = KERNEL - 1; i >= 0; --i) sum += d.kernel[i];",
    "for (int i = 0; i < KERNEL; ++i) sum += d.kernel[KERNEL - 1 - i] + tap(i);",
    "for (int i = 0; i < KERNEL; i += 4) sum += d.kernel[i] + d.kernel[i + 3];",
    "for (int i = 0; i < KERNEL / 2; ++i) sum += d.kernel[2 * i] + d.kernel[2 * i + 1];",
    "for (int i = 0; i < KERNEL / 4; ++i) for (int j = 0; j < 4; ++j) sum += d.kernel[i * 4 + j];",
    "for (int i = 0; i < KERNEL; ++i) sum += d.kernel[(i + 1) % KERNEL];",
    "for (int i = 0; i < 64; ++i) sum += d.kernel[i % KERNEL];",
    "for (int i = 0; i < 2; ++i) sum += d.kernel[i];",
    "sum += d.kernel[d.slot & 255u];",
    "for (uint i = 0u; i < (d.slot & 255u); ++i) sum += d.kernel[i];",
    "for (int i = 0; i < 64; ++i) if (i < KERNEL) sum += d.kernel[i];",
    "for (int i = 0; i < MATRICES; ++i) if (i >= SPOT_BASE) sum += d.grid[i - SPOT_BASE][0];",
    "int n = 0; for (int i = 0; i < 64; ++i) if (d.depth > float(i)) sum += d.kernel[n++];",
    "for (int i = 0; i < KERNEL; ++i) sum += tile[i];",
    "if (gl_LocalInvocationIndex < uint(TARGETS)) sum += d.lights[gl_LocalInvocationIndex].colour;",
    "for (float f = 0.0; f < float(KERNEL); f += 1.0) sum += d.kernel[int(f)];",
    "for (int i = 0; i < 16; i += 4) sum += d.kernel[i];",
    "for (int i = 0; i < 16; i += 2) sum += d.kernel[i];",
    "for (int i = 0; i < KERNEL; i += 5) sum += d.kernel[i];",
    "int i = d.count + 1; if (i >= KERNEL) i = 0; sum += d.kernel[i];",
    "for (int i = 0; i < KERNEL; ++i) sum += d.kernel[i == KERNEL - 1 ? 0 : i + 1];",
    "for (int i = 0; i < 16; ++i) sum += d.unrelated[i];",
    "for (int i = 0; i < 16; ++i) sum += d.kernel[0] * float(i);",
    "for (int i = 0; i < 4; ++i) sum += d.splits[i];",
    "for (int i = 0; i < TARGETS; ++i) sum += d.weights[i / 4][i % 4];",
    "for (int i = 0; i < WEIGHT_VEC4S; ++i) sum += d.weights[i];",
    "for (int i = 0; i < CASCADES; ++i) sum += d.matrices[i];",
    "for (int i = 0; i < SPOTS; ++i) sum += d.matrices[SPOT_BASE + i];",
    "for (int i = SPOT_BASE; i < MATRICES; ++i) sum += d.matrices[i];",
    "for (uint c = 0u; c < CUBES; ++c) for (uint f = 0u; f < 6u; ++f) sum += d.faces[c * 6u + f];",
    "for (int i = 0; i < BONES; ++i) sum += vec4(d.boneMask[i / 32]);",
    "for (int i = 0; i < min(d.count, TARGETS); ++i) sum += d.lights[i].colour;",
    "for (int i = 0; i < d.count; ++i) sum += d.lights[i].colour;",
    "sum += d.weights[0] + d.weights[1] + d.weights[d.count > 0 ? 1 : 0];",
    "sum += d.kernel[clamp(d.count, 0, KERNEL - 1)] + d.kernel[d.slot & uint(KERNEL - 1)];",
    "if (d.count == 15) sum += d.kernel[d.count];",
    "if (d.count < 16) sum += 1.0; sum += d.kernel[d.count];",
    "if (rw.next < 16u) { rw.next += d.slot; sum += d.kernel[rw.next]; }",
    "for (uint i = gl_LocalInvocationID.x; i < uint(KERNEL); i += 16u) sum += d.kernel[i];",
];

#[test]
fn exactly_the_numbers_that_stand_in_for_limits_are_found() {
    let mut shader = "#include \"contract.glsl\"
        layout(local_size_x = 16) in;
        layout(set = 0, binding = 1) buffer Shared { uint next; vec4 items[BONES * 2]; } rw;
        layout(set = 0, binding = 2) uniform sampler2D maps[SPOTS];
        layout(constant_id = 0) const int TILE = 2; shared vec4 tile[TILE];
        vec4 sum;
        vec4 tap(int i) { return d.kernel[i]; }\n"
        .to_owned();
    let first_line = 2 + shader.lines().count();
    let cases = [LITERAL, SOUND].concat();
    shader.extend(cases.iter().enumerate().map(|(n, case)| format!("void case{n}() {{ {case} }}\n")));
    let calls: String = (0..cases.len()).map(|n| format!("case{n}(); ")).collect();
    let report = Project::new(CONTRACT).glsl("a.comp", &format!("{shader}void main() {{ {calls} }}")).check();

    let is_found = |n: usize| report.findings.iter().any(|f| f.location.line == Some((first_line + n) as u32));
    let wrong: Vec<_> = cases.iter().enumerate().filter(|&(n, _)| is_found(n) != (n < LITERAL.len())).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
    let is_expected = |line: u32| (first_line..first_line + LITERAL.len()).contains(&(line as usize));
    assert!(report.findings.iter().all(|f| f.rule == Rule::Literal && f.location.line.is_some_and(is_expected)));
}

#[test]
fn the_finding_names_the_limit_and_points_at_the_bound() {
    let report = Project::new(CONTRACT)
        .file("count.glsl", "int spots() {\n    return min(d.count, 4);\n}")
        .glsl(
            "a.frag",
            "#include \"contract.glsl\"\n#include \"count.glsl\"\nlayout(location = 0) out vec4 sum;\nvoid main() {
                 for (int i = 0; i < spots(); ++i)
                     sum += d.matrices[SPOT_BASE + i];
             }",
        )
        .check();
    let [finding] = &report.findings[..] else { panic!("{:#?}", report.findings) };
    assert_eq!(
        (finding.location.to_string(), finding.related[0].0.to_string()),
        ("count.glsl:2".into(), "a.frag:7".into())
    );
    assert_eq!(
        finding.message,
        "a number stands in for `SPOTS`: this bound stops at index 7, the last of `matrices` only while `SPOTS` is 4"
    );
}

#[test]
fn many_loops_with_one_bound_are_all_followed() {
    let step = "for (uint k = 64u; k >= d.slot; k /= 2u) sum += d.unrelated[k / 8u];\n".repeat(30);
    let shader = format!("#include \"contract.glsl\"\nlayout(location = 0) out vec4 sum;\nvoid main() {{ {step} }}");
    let report = Project::new(CONTRACT).glsl("a.frag", &shader).check();
    assert_eq!((report.findings, report.unverified), (vec![], vec![]));
}

#[test]
fn the_last_of_a_thousand_loops_over_one_count_is_judged_like_the_first() {
    let sound = "for (int i = 0; i < min(d.count, KERNEL); ++i) sum += d.kernel[i];\n".repeat(1000);
    let number = "for (int i = 0; i < min(d.count, 16); ++i) sum += d.kernel[i];\n";
    let head = "#include \"contract.glsl\"\nlayout(location = 0) out vec4 sum;\nvoid main() {\n";
    let report = Project::new(CONTRACT).glsl("a.frag", &format!("{head}{number}{sound}{number}}}")).check();
    let lines: Vec<_> = report.findings.iter().map(|finding| finding.location.line).collect();
    assert_eq!((lines, report.checked.bounds, report.unverified), (vec![Some(5), Some(1006)], 1002, vec![]));
}

#[test]
fn long_rows_of_loops_that_break_or_share_values_are_within_the_limits_of_the_analysis() {
    for step in [
        "for (int i = 0; ; ++i) { if (i >= KERNEL) break; sum += d.kernel[i]; }\n",
        "for (; k < min(d.count, KERNEL); ++k) { sum += d.kernel[k]; if (sum.x > 1.0) break; }\n",
        "for (int i = 0; i < d.count && i < KERNEL; ++i) sum += d.kernel[i]; if (d.count < int(sum.x)) return;\n",
    ] {
        let head = "#include \"contract.glsl\"\nlayout(location = 0) out vec4 sum;\nvoid main() { int k = 0;\n";
        let report = Project::new(CONTRACT).glsl("a.frag", &format!("{head}{}}}", step.repeat(1500))).check();
        assert_eq!((report.findings, report.checked.bounds, report.unverified), (vec![], 1500, vec![]), "{step}");
    }
}

#[test]
fn a_bound_behind_too_many_other_comparisons_is_unverified() {
    let others: String = (0..20).map(|n| format!("if (d.count < int(d.kernel[0][0]) * {n}) return;\n")).collect();
    let head = "#include \"contract.glsl\"\nlayout(location = 0) out vec4 sum;\nvoid main() {\n";
    let shader = format!("{head}if (d.count >= min(int(d.slot), 16)) return;\n{others}sum = d.kernel[d.count]; }}");
    let report = Project::new(CONTRACT).glsl("a.frag", &shader).check();
    assert!(matches!(&report.unverified[..], [open] if open.message.contains("steps")), "{:?}", report.unverified);
}

#[test]
fn a_shader_that_compiles_at_one_value_only_is_unverified() {
    let shader = "#include \"contract.glsl\"
        const float WEIGHTS[SPOTS] = float[](1.0, 2.0, 3.0, 4.0);
        layout(location = 0) out float sum;
        void main() { for (int i = 0; i < 4; ++i) sum += WEIGHTS[i]; }";
    let report = Project::new(CONTRACT).glsl("a.frag", shader).check();
    assert!(report.passed());
    assert!(matches!(&report.unverified[..], [open] if open.message.contains("`SPOTS`")), "{:?}", report.unverified);
}

#[test]
fn a_loop_past_an_array_that_compiles_at_one_length_only_is_unverified() {
    let shader = "#include \"contract.glsl\"
        const float WEIGHTS[SPOTS] = float[](1.0, 2.0, 3.0, 4.0);
        layout(location = 0) out float sum;
        void main() { for (int i = 0; i < 8; ++i) sum += WEIGHTS[i]; }";
    let report = Project::new(CONTRACT).glsl("a.frag", shader).check();
    assert!(matches!(&report.unverified[..], [open] if open.message.contains("`SPOTS`")), "{:?}", report.unverified);
}

/// `SLOT` has the value of an array's length, and the shaders below take every other value that is tried for it.
const NUMBERED: &str = "const int SLOT = 4; const int NEXT = SLOT + 0; const int TAPS = 4;
    layout(binding = 0) uniform Data { vec4 taps[TAPS]; int mode; };";

/// Checks a shader that has `declare(number)` and the same for the clashing values, and a loop up to `bound`.
fn numbered(number: &str, clashing: &[u32], declare: fn(&str) -> String, bound: &str) -> Report {
    let others: String = clashing.iter().map(|value| declare(&value.to_string())).collect();
    let shader = format!(
        "#include \"contract.glsl\"\nconst int OWN = {};\n{}{others}\nlayout(location = 0) out vec4 sum;
         void main() {{ for (int i = 0; i < {bound}; ++i) sum += taps[i]; }}",
        if number == "OWN" { "SLOT" } else { "0" },
        declare(number),
    );
    Project::new(NUMBERED).glsl("a.frag", &shader).check()
}

#[test]
fn an_id_or_a_location_is_no_limit() {
    let declarations: [fn(&str) -> String; 2] = [
        |n| format!("layout(constant_id = {n}) const bool FLAG_{n} = false;"),
        |n| format!("layout(component = 0, location = ({n})) in vec4 input_{n};"),
    ];
    for declare in declarations {
        for number in ["SLOT", "NEXT"] {
            let report = numbered(number, &[3, 5, 12, 164], declare, "TAPS");
            assert_eq!((report.findings, report.unverified), (vec![], vec![]), "{}", declare(number));
        }
        let report = numbered("SLOT", &[3, 5, 12, 164], declare, "4");
        assert!(matches!(&report.findings[..], [only] if only.message.contains("`TAPS`")), "{:?}", report.findings);
    }
}

#[test]
fn an_id_that_a_shader_derives_from_the_contract_is_no_limit() {
    let declare = |n: &str| format!("layout(constant_id = {n}) const bool FLAG_{n} = false;");
    assert_eq!(numbered("OWN", &[3, 5, 12], declare, "TAPS").unverified, []);
}

#[test]
fn a_case_label_is_no_limit() {
    let shader = "#include \"contract.glsl\"\nlayout(location = 0) out vec4 sum;\nvoid main() {
        switch (mode) { case 3: case SLOT: case 5: case 12: case 164: return; }
        for (int i = 0; i < TAPS; ++i) sum += taps[i]; }";
    assert_eq!(Project::new(NUMBERED).glsl("a.frag", shader).check().unverified, []);
}

#[test]
fn a_constant_that_is_both_a_location_and_a_length_is_still_a_limit() {
    let shader = "#include \"contract.glsl\"\nlayout(location = SLOT) out vec4 sum;\nvoid main() {
        vec4 own[SLOT]; for (int i = 0; i < 4; ++i) own[i] = sum; sum = own[mode]; }";
    assert_eq!(Project::new(NUMBERED).glsl("a.frag", shader).faults(), ["literal a.frag:5"]);
}

#[cfg(feature = "wgsl")]
#[test]
fn an_attribute_of_wgsl_is_no_limit() {
    let others = [3, 5, 12, 164].map(|id| format!("@id({id}) override flag{id} = false;")).concat();
    let shader = format!(
        "{others} @id(SLOT) override flag = false; var<workgroup> taps: array<f32, TAPS>;
         @compute @workgroup_size(1) fn main() {{ for (var i = 0; i < TAPS; i++) {{ taps[i] = 1.0; }} }}"
    );
    let project = Project::new("").file("limits.wgsl", "const SLOT = 4; const TAPS = 4;").file("a.wgsl", &shader);
    let report = project.file("guard.toml", "contract = ['limits.wgsl']\nshaders = ['a.wgsl']").check();
    assert_eq!((report.checked.bounds, report.unverified), (1, vec![]));
}
