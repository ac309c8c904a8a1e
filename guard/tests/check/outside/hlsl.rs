use super::{MEMBERS, SWAP, errors};
use crate::support::Sandbox;

/// A tree whose HLSL `slangc` compiles, whether or not `dxc` is installed.
fn tree() -> Sandbox {
    let tree = super::tree();
    tree.append("guard.toml", "[hlsl]\ncompiler = 'slangc'\n");
    tree.write("shaders/frame.hlsli", format!("cbuffer Frame : register(b0) {{ {MEMBERS} }};"));
    tree
}

#[test]
fn entry_points_are_found_without_marks() {
    let tree = tree();
    let shaders = [
        ("a.hlsl", "RWBuffer<float4> sums : register(u1); [numthreads(8, 1, 1)] void Sum() { sums[0] = tint; }"),
        ("b.frag", "float4 main() : SV_TARGET { return tint; }"),
        ("c_ps.hlsl", "void main() { if (tint.a < 0) discard; }"),
        (
            "d.hlsl",
            "struct V { float4 at : SV_Position; }; V make() { V v; v.at = tint; return v; }
            V VSMain() { return make(); } float4 PSMain(V v) : SV_Target { return v.at; }",
        ),
    ];
    for (name, code) in shaders {
        tree.write(&format!("shaders/{name}"), format!("#include \"frame.hlsli\"\n{code}"));
    }
    let (report, modules) = tree.guard().compile();
    assert!(report.passed() && report.checked.blocks == 4, "{}", tree.render(&report));
    let last = shaderpact_guard::module::Module::from_words(modules[3].words.clone()).unwrap();
    assert_eq!(Vec::from_iter(last.entry_points().iter().map(|entry| &*entry.name)), ["VSMain", "PSMain"]);
    tree.edit("shaders/frame.hlsli", SWAP[0], SWAP[1]).expect(&["layout shaders/frame.hlsli:1"]);
}

#[test]
fn a_source_whose_stage_nothing_tells_is_unverified() {
    let tree = tree();
    tree.write("shaders/lit.frag", "#version 460\n#include \"contract.glsl\"\nvoid main() {}");
    tree.write("shaders/a.hlsl", "#include \"frame.hlsli\"\nvoid main() {}");
    assert!(tree.render(&tree.expect(&[])).contains("no entry point whose stage is plain"));
}

#[test]
fn an_include_that_is_missing_is_an_error_at_its_line() {
    let tree = tree();
    tree.write("shaders/a.hlsl", "\n#include \"gone.hlsli\"\nfloat4 main() : SV_Target { return 0; }");
    assert!(errors(&tree)[0].starts_with("shaders/a.hlsl:2: "), "{:?}", errors(&tree));
}

#[test]
fn init_takes_hlsl_that_is_saved_under_the_extensions_of_glsl() {
    let tree = Sandbox::empty();
    let varying = "struct V { float4 at : SV_Position; [[vk::location(0)]] float2 uv : UV; };";
    tree.write("shaders/sky.vert", format!("{varying} V main() {{ V v; v.at = 0; v.uv = 0; return v; }}"));
    tree.write("shaders/sky.frag", format!("{varying} float4 main(V v) : SV_Target {{ return v.uv.x; }}"));
    tree.write("shaders/cut.frag", "void main([[vk::location(0)]] float alpha : ALPHA) { clip(alpha); }");
    assert_eq!(tree.run(&["init"]).0, 0);
    assert!(!tree.read("guard.toml").contains("exclude ="));
    tree.expect(&[]);
    tree.edit("shaders/sky.frag", "location(0)", "location(1)").expect(&["interface shaders/sky.frag:1"]);
}

#[test]
fn a_compiler_can_be_turned_off() {
    let tree = tree();
    tree.write("shaders/lit.frag", "#version 460\n#include \"contract.glsl\"\nvoid main() {}");
    tree.write("shaders/a.hlsl", "float4 main() : SV_Target { return nope; }").append("guard.toml", "compile = false");
    assert!(tree.render(&tree.expect(&[])).contains("since `compile` is false"));
}

#[test]
fn a_flag_that_hides_files_or_macros_from_the_guard_is_refused() {
    let tree = tree();
    let (status, text) = tree.append("guard.toml", "flags = ['-Ilib']").run(&["check"]);
    assert!(status == 2 && text.contains("give this under `include`"), "{text}");
}
