use super::{MEMBERS, SWAP, errors, slangc, tree};
use crate::build_script::{self, Outcome};
use crate::support::Sandbox;

const FOG: &str = "shaders/fog.slang";
const TYPES: &str = "shaders/common/frame-types.slang";
const MAIN: &str = "[shader(\"fragment\")] float4 main() : SV_Target { return frame.tint; }";

/// A shader that imports its struct.
fn importing() -> Sandbox {
    let tree = tree();
    tree.write(TYPES, format!("// Shared.\nstruct Frame {{ {MEMBERS} }};"));
    tree.write(FOG, format!("import common.frame_types;\n[[vk::binding(0, 0)]] ConstantBuffer<Frame> frame;\n{MAIN}"));
    tree
}

#[test]
fn an_imported_struct_is_judged_where_it_is_declared_and_the_cache_follows_it() {
    let tree = importing();
    let (status, text) = tree.run(&["check"]);
    assert!(status == 0 && text.contains("compared 1 of 1 block"), "{text}");
    tree.edit(TYPES, SWAP[0], SWAP[1]);
    for arguments in [&["check"][..], &["check", TYPES]] {
        let (status, text) = tree.run(arguments);
        assert!(
            status == 1 && text.contains("frame-types.slang:2:8") && text.contains("`tint` is at offset 64"),
            "{text}"
        );
    }
}

#[test]
fn each_way_to_bind_a_block_is_known_in_a_module_that_slangc_built() {
    let tree = tree();
    let forms = [
        format!("[[vk::binding(0)]] cbuffer Frame {{ {MEMBERS} }}"),
        format!(
            "struct Frame {{ {MEMBERS} }}; [[vk::binding(0)]] ConstantBuffer<Frame> frame;\n#define tint frame.tint"
        ),
        format!("struct Frame {{ {MEMBERS} }}; ParameterBlock<Frame> frame;\n#define tint frame.tint"),
    ];
    for (index, form) in forms.iter().enumerate() {
        tree.write("source.slang", format!("{form}\n{}", MAIN.replace("frame.", "")));
        slangc(&tree, "source.slang", &format!("shaders/{index}.spv"));
    }
    assert_eq!(tree.expect(&[]).checked.blocks, 3);
    tree.edit("shaders/contract.glsl", "binding = 0", "binding = 1");
    tree.expect(&["binding shaders/0.spv", "binding shaders/1.spv", "binding shaders/2.spv"]);
}

#[test]
fn a_matrix_behind_a_pointer_has_the_name_of_its_type() {
    let tree = tree();
    tree.write(FOG, "[shader(\"fragment\")] float4 main(uniform float4x4* view) : SV_Target { return (*view)[0]; }");
    assert!(tree.run(&["reflect", FOG]).1.contains("buffer-reference float4x4: 64 bytes"));
}

#[test]
fn an_error_has_its_place_in_the_imported_file() {
    let tree = importing();
    tree.append(TYPES, "\nfloat f() { return nope; }");
    assert_eq!(errors(&tree)[0], format!("{TYPES}:3: undefined identifier 'nope'."));
}

#[test]
fn a_file_reads_the_same_however_it_is_saved_and_wherever_it_lies() {
    let tree = tree();
    let utf16 = format!("\u{feff}struct Frame {{ {MEMBERS} }};\r\n").replace(SWAP[0], SWAP[1]);
    tree.write("liб s/frame.h", Vec::from_iter(utf16.encode_utf16().flat_map(u16::to_le_bytes)));
    tree.write("app/guard.toml", "contract = ['../shaders/contract.glsl']\nshaders = ['.']\ninclude = ['../liб s']");
    tree.write("app/-é f.SLANG", format!("\u{feff}#include <frame.h>\r\nConstantBuffer<Frame> frame;\r\n{MAIN}"));
    let (status, text) = tree.run(&["check", "app"]);
    assert!(status == 1 && text.contains("error[layout]") && text.contains("frame.h:1:8"), "{text}");
}

#[test]
fn flags_and_variants_reach_the_compiler() {
    let tree = importing();
    tree.edit(TYPES, "struct Frame {", "struct Frame {\n#ifdef OLD\nfloat4 haze;\n#endif\n");
    tree.append("guard.toml", &format!("[[variant]]\nsource = '{FOG}'\nname = 'old'\ndefines = {{ OLD = 1 }}\n"));
    tree.expect(&[&format!("layout {TYPES}:2")]);
    tree.write("guard.toml", format!("{}[slang]\nflags = ['-fvk-b-shift', '3', 'all']", super::CONFIG));
    tree.edit(FOG, "[[vk::binding(0, 0)]] ConstantBuffer<Frame> frame;", "ConstantBuffer<Frame> frame : register(b0);");
    assert!(tree.expect(&[&format!("binding {TYPES}:2")]).findings[0].message.contains("binding 3"));
}

#[test]
fn the_stages_of_one_file_are_compared_at_the_input_that_differs() {
    let tree = importing();
    tree.append(
        FOG,
        "\nstruct Out { float4 at : SV_Position; float2 uv; };
        [shader(\"vertex\")] Out vs() { Out o; o.at = frame.tint; o.uv = 0; return o; }
        struct In {\nfloat2 uv; };",
    );
    tree.edit(FOG, "main() : SV_Target { return frame.tint;", "fs(In input) : SV_Target { return input.uv.x;");
    tree.append("guard.toml", &format!("[[pipeline]]\nstages = ['{FOG}']"));
    tree.expect(&[]);
    tree.edit(FOG, "\nfloat2 uv;", "\nint2 uv;").expect(&[&format!("interface {FOG}:7")]);
}

#[test]
fn an_ungated_read_and_a_copied_constant_are_reported_at_their_lines() {
    let tree = importing();
    tree.append("guard.toml", "[[gate]]\nimage = 'spotMap'\nmask = 'Frame.mask'\nbit = 'VALID_SPOT'");
    let body = "if ((frame.mask & 2) == 0) return 0;\nreturn spotMap.Sample(float2(0));";
    tree.edit(FOG, "return frame.tint;", body).append(FOG, "\n[[vk::binding(1)]] Sampler2D spotMap;");
    tree.expect(&[]);
    tree.edit(FOG, "if ((frame.mask & 2) == 0) return 0;", "const int MAX_LIGHTS = 4;");
    tree.expect(&[&format!("redeclared {FOG}:3"), &format!("ungated {FOG}:4")]);
}

#[test]
fn a_module_is_stale_once_the_code_of_an_import_has_changed() {
    let tree = importing();
    tree.append(TYPES, "\nfloat gain() { return 2; }").edit(FOG, "frame.tint", "frame.tint * gain()");
    slangc(&tree, FOG, "shaders/fog.spv");
    tree.bless().edit(TYPES, "// Shared.", "// For all.").expect(&[]);
    tree.edit(TYPES, "return 2", "return 3").expect(&["stale shaders/fog.spv"]);
}

#[test]
fn without_a_compiler_the_report_says_what_to_install_and_only_a_lock_fails_it() {
    let tree = importing();
    tree.write("shaders/lit.frag", "#version 460\n#include \"contract.glsl\"\nvoid main() {}");
    tree.append("guard.toml", &format!("[[pipeline]]\nstages = ['{FOG}']\n"));
    let (status, text) = tree.run_without_compilers(&["check"]);
    assert!(status == 0 && text.contains(FOG) && text.contains("install `slangc`"), "{text}");
    assert!(!tree.run(&["check"]).1.contains("install"), "the cache knows that the compiler has come");
    tree.bless();
    assert_eq!(tree.run_without_compilers(&["check"]).0, 1);
    tree.append("guard.toml", "[slang]\ncompiler = 'tools/slangc'");
    assert!(errors(&tree)[0].contains("`tools/slangc`, which is no program"));
}

#[test]
fn without_a_compiler_no_pair_and_no_waiver_is_vacuous() {
    let tree = importing();
    tree.write("shaders/lit.frag", "#version 460\n#include \"contract.glsl\"\nvoid main() {}");
    tree.prepend(FOG, "// @allow binding, \"the host binds it twice\"\n");
    tree.append("guard.toml", &format!("[[pair]]\nshaders = ['{TYPES}#Frame', 'shaders/contract.glsl#Frame']\n"));
    tree.append("guard.toml", "[slang]\ncompile = false").expect(&[]);
}

#[test]
fn a_build_gives_the_same_words_each_time_and_names_the_projects_files() {
    let tree = importing();
    let [first, second] = [(); 2].map(|()| tree.guard().compile().1);
    assert_eq!(first, second);
    let bytes: Vec<u8> = first[0].words.iter().flat_map(|word| word.to_le_bytes()).collect();
    assert!(String::from_utf8_lossy(&bytes).contains(&format!("\0{FOG}\0")));
    let Outcome { succeeded, watched, .. } = build_script::build(&tree);
    assert!(
        succeeded && watched.iter().any(|path| path == TYPES) && watched.iter().any(|path| path.contains("slangc"))
    );
    assert_eq!(std::fs::read(tree.path("target/out/shaders/fog.slang.spv")).unwrap(), bytes);
    assert!(tree.run(&["reflect", "shaders"]).1.contains("uniform Frame: set 0, binding 0"));
}

#[test]
fn init_finds_the_include_folder_the_shared_module_and_the_pipeline() {
    let tree = Sandbox::empty();
    tree.write("shaders/lib/types.slang", format!("struct Frame {{ {MEMBERS} }};\nConstantBuffer<Frame> frame;"));
    let vertex = "[shader(\"vertex\")] float4 vs() : SV_Position { return frame.tint; }";
    tree.write(FOG, format!("import types;\n{vertex}\n{MAIN}"));
    tree.write("shaders/sky.slang", format!("struct Frame {{ {MEMBERS} }};\nConstantBuffer<Frame> frame;\n{MAIN}"));
    assert_eq!(tree.run(&["init"]).0, 0);
    let config = tree.read("guard.toml");
    for line in
        ["contract = [\"shaders/lib/types.slang\"]", "include = [\"shaders/lib\"]", "stages = [\"shaders/fog.slang\"]"]
    {
        assert!(config.contains(line), "{config}");
    }
    tree.bless().edit("shaders/sky.slang", SWAP[0], SWAP[1]).expect(&["layout shaders/sky.slang:1"]);
}

#[test]
fn a_module_whose_layout_is_not_its_sources_is_stale_without_a_lock() {
    let tree = tree();
    let block = "struct Own { float near; float4 tint; };\nConstantBuffer<Own> frame;";
    tree.write("guard.toml", "shaders = ['shaders']").write(FOG, format!("{block}\n{MAIN}"));
    slangc(&tree, FOG, "shaders/fog.spv");
    tree.expect(&[]);
    tree.edit(FOG, "float near;", "float4x4 view;").expect(&["stale shaders/fog.spv"]);
    let report = tree.edit(FOG, "float4x4 view;", "\n#ifdef NEAR\nfloat near;\n#endif\n").expect(&[]);
    assert!(report.unverified.iter().any(|entry| entry.message.contains("where macros decide")));
}

#[test]
fn mutate_moves_the_members_of_a_copy_and_the_inputs_of_a_pixel_shader() {
    let tree = importing();
    let stages = "struct Out { float4 at : SV_Position; float2 uv : UV; float fog : FOG; };
        [shader(\"vertex\")] Out vs() { Out o = { frame.tint, float2(1), 1 }; return o; }
        [shader(\"fragment\")] float4 ps(float2 uv : UV, float fog : FOG) : SV_Target { return uv.x + fog; }";
    tree.edit(FOG, MAIN, stages);
    let through = |kind: &str| {
        let trial = tree.bless().guard().mutate().unwrap();
        let tried = trial.mutants.iter().filter(|mutant| mutant.kind == kind);
        tried.map(|mutant| mutant.caught_by.is_none()).collect::<Vec<_>>()
    };
    assert_eq!(through("an input that nothing feeds"), [true; 2]);
    tree.append("guard.toml", &format!("[[pipeline]]\nstages = ['{FOG}']\n"));
    assert_eq!(through("an input that nothing feeds"), [false; 2]);
    tree.edit(FOG, "ps(float2 uv : UV, ", "ps([[vk::location(0)]] float2 uv : UV, [[vk::location(1)]] ");
    assert_eq!(through("an input that nothing feeds"), [false; 2]);
    assert_eq!(through("a copy with a member moved"), [false]);
}
