//! Whole shaders, as the guard reads them.

use shaderpact_contract::{Contract, Options, preprocess};

use crate::{clean, load, values};

#[test]
fn all_that_is_not_part_of_a_contract_is_passed_over() {
    let contract = load(
        "#version 460
        #extension GL_EXT_ray_tracing : require
        precision highp float;
        layout(local_size_x = 8, local_size_y_id = 1) in;
        layout(location = 0) flat in Varyings { vec2 uv; } inputs[];
        out gl_PerVertex { vec4 gl_Position; };
        invariant gl_Position, gl_PointSize;
        layout(binding = 0, rgba8) uniform writeonly image2D target, others[4];
        layout(location = 0) rayPayloadInEXT struct Hit { float t; } hit;
        struct { int i; } nameless;
        coopmat<float, gl_ScopeSubgroup, 16, 16, gl_MatrixUseA> tile;
        shared float cache[gl_WorkGroupSize.x];
        const uint WIDTH = gl_WorkGroupSize.x;
        uniform U { vec4 items[2]; };
        const int ITEMS = items.length();
        float counter = sin(1.0), more[2] = { 1.0, 2.0 };
        spirv_instruction(id = 61) float load(spirv_by_reference float f);
        float[2] pair(const in int N);
        void main() [[subgroup_uniform_control_flow]] { const int LOCAL = 1; struct Local { int i; }; printf(\"}\"); };
        const highp int LAST = 1;",
    );
    assert_eq!((values(&contract), contract.structs.len(), contract.blocks.len()), ("LAST=1".to_owned(), 1, 1));
}

#[test]
fn tokens_know_where_they_are_spelled_and_used() {
    let files = [
        ("a", "#include \"h\"\n#if N > 1 && defined(Z)\ndead\n#endif\nx = ADD(N, y); // N"),
        ("h", "#define N 4\n#define ADD(a, b) a + b"),
    ];
    let shader = preprocess("a", &Options::in_memory(&files));
    let text = |span| shader.location(span).text().to_owned();
    let tokens: Vec<_> = shader
        .tokens
        .iter()
        .map(|t| format!("{} {} {}", shader.text(t), shader.location(t.span), text(t.site)))
        .collect();
    assert_eq!(
        tokens[1..6],
        ["= a:5:3 =", "4 h:1:11 ADD(N, y)", "+ h:2:21 ADD(N, y)", "y a:5:12 ADD(N, y)", "; a:5:14 ;"]
    );
    let uses: Vec<_> = shader.macro_uses.iter().map(|used| (text(used.span), used.position)).collect();
    assert_eq!(uses, [("N".to_owned(), 0), ("ADD".to_owned(), 2), ("N".to_owned(), 2)]);
    let tested: Vec<_> = shader.tested.iter().map(|tested| (&*tested.name, tested.by_value, tested.defined)).collect();
    assert_eq!(tested, [("N", true, true), ("Z", false, false)]);
    assert_eq!((text(shader.includes[0].span), shader.includes[0].depth), ("#include \"h\"".to_owned(), 1));
}

#[test]
fn a_shader_reads_a_file_again_unless_it_says_once() {
    let options = Options::in_memory(&[
        ("a", "#include \"x\"\n#include \"y\"\n".repeat(2)),
        ("x", "int x;".into()),
        ("y", "#pragma once\nint y;".into()),
    ]);
    let shader = preprocess("a", &options);
    assert_eq!(shader.tokens.iter().map(|token| shader.text(token)).collect::<String>(), "intx;inty;intx;");
    clean(Contract::parse(&shader, &options));
}
