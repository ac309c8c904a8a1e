//! Which inputs a shader's alpha, discards and displacement depend on, in shaders that are short enough to see it.

use shaderpact_build::{Dependence, Inputs};

use crate::{SURFACE, compiled};

const DECLARATIONS: &str = "
struct Wave { float height; float glow; };
layout(binding = 0) uniform Block { float a; float b; float c; int n; vec4 v; Wave waves[2]; mat4 m; } u;
layout(binding = 1) uniform sampler2D first;
layout(binding = 2) uniform sampler2D second;
";

/// A byte of each part of the block, by the rules of std140.
const BYTES: [(&str, &[u32]); 11] = [
    ("a", &[0]),
    ("b", &[4]),
    ("c", &[8]),
    ("n", &[12]),
    ("v.x", &[16]),
    ("v.y", &[20]),
    ("v.z", &[24]),
    ("v.w", &[28]),
    ("height", &[32, 48]),
    ("glow", &[36, 52]),
    ("m", &[64, 127]),
];

fn words(inputs: &Inputs) -> String {
    let has = |byte: &u32| inputs.block.iter().any(|range| range.contains(byte));
    let block = BYTES.iter().filter(|(name, bytes)| {
        assert_eq!(bytes.iter().all(has), bytes.iter().any(has), "only some of {name}");
        bytes.iter().all(has)
    });
    let mut words: Vec<String> = block.map(|(name, _)| name.to_string()).collect();
    words.extend(inputs.textures.iter().map(|&index| ["first", "second"][index].to_owned()));
    words.extend(inputs.material.iter().map(|input| format!("{input:?}")));
    words.extend(inputs.time.then(|| "time".to_owned()));
    words.join(" ")
}

fn dependence(code: &str) -> Dependence {
    compiled(&format!("{SURFACE}{DECLARATIONS}{code}")).dependence
}

/// Each case is what comes before `surface`, its body, and what alpha then depends on.
#[track_caller]
fn assert_alpha(cases: &[(&str, &str, &str)]) {
    for (before, body, wanted) in cases {
        let found = dependence(&format!("{before}\nvoid surface(inout Surface s) {{ {body} }}"));
        assert_eq!(words(&found.alpha), *wanted, "{before} {body}");
    }
}

#[test]
fn data_flows_member_by_member_and_component_by_component() {
    assert_alpha(&[
        ("", "s.colour = u.v.rgb * s.time;", "Alpha"),
        ("", "s.colour = u.v.rgb; s.alpha = u.v.a;", "v.w"),
        ("", "vec4 c = texture(first, s.uv) * u.v; c.rgb *= u.a; s.colour = c.rgb; s.alpha *= c.a;", "v.w first Alpha"),
        ("", "s.alpha = mix(u.v, vec4(u.a, u.a, u.a, u.b), u.c).wzyx.x;", "b c v.w"),
        ("", "s.alpha = normalize(u.v).x;", "v.x v.y v.z v.w"),
        ("", "s.alpha = (u.m * vec4(u.a, 0, 0, 0)).w;", "a m"),
        ("", "s.alpha = u.waves[u.n].height;", "n height"),
        ("", "Wave w = u.waves[1]; s.alpha = w.glow;", "glow"),
        ("", "s.alpha = texture(second, s.uv + s.time).a;", "second time"),
        ("", "s.alpha = float(textureSize(first, 0).x);", "first"),
        ("", "s.alpha = fwidth(s.colour.r + s.roughness);", "Colour Roughness"),
        ("", "float whole; modf(u.a, whole); s.alpha = whole;", "a"),
    ]);
}

#[test]
fn a_variable_that_is_written_again_forgets_what_it_held() {
    assert_alpha(&[
        ("", "float k = s.time; s.colour *= k; k = u.a; s.alpha = k;", "a"),
        ("", "s.alpha = s.colour.r; s.colour = u.v.rgb;", "Colour"),
        ("", "float k = u.a; if (s.uv.x > 0.5) k = u.b; s.alpha = k;", "a b"),
    ]);
}

#[test]
fn a_write_at_a_computed_index_may_land_anywhere_and_overwrites_nothing() {
    assert_alpha(&[
        ("", "vec2 p = vec2(u.a, u.b); p[u.n] = u.c; s.alpha = p.x;", "a c n"),
        ("", "float p[2] = float[](u.a, 0.0); p[u.n] = 1.0; s.alpha = p[0];", "a n"),
        ("", "mat2 p = mat2(u.a); p[1][1] = u.b; s.alpha = p[0][0];", "a b"),
        ("", "s.alpha = (u.v * 2.0)[u.n];", "n v.x v.y v.z v.w"),
    ]);
}

#[test]
fn a_branch_counts_for_what_it_decides_and_for_nothing_after_its_ways_meet() {
    assert_alpha(&[
        ("", "s.alpha = 0.0; if (u.a > 0.0) s.alpha = 1.0;", "a"),
        ("", "if (u.a > 0.0) s.colour = vec3(0); s.alpha = u.b;", "b"),
        ("", "s.alpha = 0.0; if (u.a > 0.0) return; s.alpha = 1.0;", "a"),
        ("", "s.alpha = 0.0; if (u.a > 0.0) { if (u.b > 0.0) s.alpha = 1.0; }", "a b"),
        ("", "s.alpha = float(u.a > 0.0 && texture(first, s.uv).r > 0.5);", "a first"),
        ("", "s.alpha = 0.0; switch (u.n) { case 1: s.colour.r = u.a; case 2: s.alpha = 1.0; }", "n"),
        ("", "bool on = false; if (s.time > 1.0) on = true; s.alpha = on ? 1.0 : 0.0;", "time"),
    ]);
}

#[test]
fn a_loop_carries_values_round_and_its_ways_out_count() {
    assert_alpha(&[
        ("", "s.alpha = 0.0; for (int i = 0; i < u.n; ++i) s.alpha += 0.1;", "n"),
        ("", "for (int i = 0; i < u.n; ++i) s.colour *= u.a; s.alpha = u.b;", "b"),
        ("", "float p = 0, q = 0, r = 0; for (int i = 0; i < 4; ++i) { r = q; q = p; p = u.a; } s.alpha = r;", "a"),
        ("", "int i = 0; while (true) { ++i; if (i > 9 || float(i) > s.time) break; } s.alpha = float(i);", "time"),
        ("", "s.alpha = 0.0; for (int i = 0; i < 4; ++i) { if (u.a > 0.0) continue; s.alpha += 0.1; }", "a"),
        (
            "",
            "float k = 0; s.alpha = 0; do { s.alpha += 0.1; if (k > 1.0) return; k += u.c; } while (s.alpha < 1);",
            "c",
        ),
    ]);
}

#[test]
fn each_call_of_a_function_is_followed_on_its_own() {
    assert_alpha(&[
        ("float twice(float x) { return 2.0 * x; }", "s.colour.r = twice(s.time); s.alpha = twice(u.a);", "a"),
        ("float sign_(float x) { if (x > 0.0) return 1.0; return 0.0; }", "s.alpha = sign_(u.b);", "b"),
        ("void cut(out float x) { x = 0.0; }", "s.alpha = 1.0; if (u.a > 0.0) cut(s.alpha);", "a"),
        ("float seen; void note() { seen = 1.0; }", "if (u.c > 0.0) note(); s.alpha = seen;", "c"),
        ("float early = sin(u.a);", "s.alpha = early;", "a"),
        (
            "float at(sampler2D t) { return texture(t, vec2(0)).a; }",
            "s.metallic = at(first); s.alpha = at(second);",
            "second",
        ),
        ("void paint(inout Surface p) { p.colour = u.v.rgb; }", "paint(s);", "Alpha"),
    ]);
}

#[test]
fn a_discard_depends_on_all_that_leads_to_it() {
    let discard = |code: &str| dependence(code).discard.as_ref().map(words);
    assert_eq!(discard("void surface(inout Surface s) { s.alpha = u.a; }"), None);
    assert_eq!(discard("void surface(inout Surface s) { discard; }").as_deref(), Some(""));
    let nested = "void cut(float x) { if (x > u.b) discard; }
        void surface(inout Surface s) { s.colour = u.v.rgb; if (u.a > 0.0) cut(s.time); s.emission.r = u.c; }";
    assert_eq!(discard(nested).as_deref(), Some("a b time"));
}

#[test]
fn what_displace_hands_on_counts_only_where_the_surface_uses_it() {
    let displace = "void displace(inout Vertex v) {
        v.position.y += u.a * sin(v.time); v.custom.x = u.b; v.uv += u.c; v.normal = texture(first, v.uv1).xyz; }";
    let alone = dependence(displace);
    assert_eq!([&alone.position, &alone.alpha].map(words), ["a time", "c Alpha"]);
    for (alpha, wanted) in [("s.custom.x", "b"), ("s.normal.y", "c first Normal"), ("s.position.y", "")] {
        let both = dependence(&format!("{displace} void surface(inout Surface s) {{ s.alpha = {alpha}; }}"));
        assert_eq!(words(&both.alpha), wanted, "{alpha}");
    }
}

#[test]
fn the_light_through_glass_depends_on_its_colour_and_metalness() {
    let glass = dependence("void surface(inout Surface s) { s.colour *= u.a; s.metallic = u.b; s.roughness = u.c; }");
    assert_eq!(words(&glass.transmission), "a b Colour");
}

#[test]
fn every_member_of_a_surface_can_decide_its_alpha() {
    let header = std::fs::read_to_string(format!("{}/shaderpact/surface.glsl", crate::HEADERS)).unwrap();
    let lines = header.split_once("struct Surface {").unwrap().1.lines().take_while(|line| *line != "};");
    let members = lines.filter_map(|line| line.strip_suffix(';')?.rsplit(' ').next());
    let sum: String = members.map(|member| format!(" + float(s.{member})")).collect();
    let all = "Colour Alpha Normal Emission Roughness Metallic Occlusion time";
    assert_alpha(&[("", &format!("s.alpha = 0.0{sum};"), all)]);
}
