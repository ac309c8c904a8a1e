use crate::support::Sandbox;

const VERTEX: &str = "layout(binding = 0) uniform Frame { vec4 ambient; vec4 tint; };
layout(location = 0) out vec4 shade;
void main() { shade = tint; gl_Position = vec4(gl_VertexIndex); }";
const FRAGMENT: &str = "layout(location = 0) in vec4 shade; layout(location = 0) out vec4 colour;
void main() { colour = shade; }";

/// A tree whose `sky.glsl` has the vertex half from line 3 on, under `condition`, and the fragment half from line 7 on.
fn tree(condition: &str) -> Sandbox {
    let tree = Sandbox::empty();
    tree.write("guard.toml", "contract = ['frame.glsl']\nshaders = ['.']\n")
        .write("frame.glsl", "layout(binding = 0) uniform Frame { vec4 ambient; vec4 tint; };")
        .write("sky.glsl", format!("#version 450\n{condition}\n{VERTEX}\n#else\n{FRAGMENT}\n#endif\n"));
    tree
}

/// The name of each module, with the execution model of its entry point: 0 for vertex, 4 for fragment.
fn modules(tree: &Sandbox) -> Vec<(String, u32)> {
    let model =
        |words: &[u32]| words.windows(2).skip(5).find(|pair| pair[0] as u16 == 15 && pair[0] >> 16 > 3).unwrap()[1];
    tree.guard().compile().1.into_iter().map(|module| (module.name, model(&module.words))).collect()
}

#[test]
fn both_stages_of_a_file_are_compiled_and_checked() {
    for condition in ["#ifdef GL_VERTEX_SHADER", "#if !defined(GL_FRAGMENT_SHADER)"] {
        let tree = tree(condition);
        assert!(tree.expect(&[]).unverified.iter().all(|open| open.file != "sky.glsl"));
        assert_eq!(modules(&tree), [("sky.glsl".to_owned(), 4), ("sky.glsl#vert".to_owned(), 0)]);
        tree.edit("sky.glsl", "vec4 ambient; ", "").expect(&["layout sky.glsl:3"]);
    }
}

#[test]
fn a_build_script_writes_the_first_stage_under_the_files_name_and_the_second_beside_it() {
    let tree = tree("#ifdef GL_VERTEX_SHADER");
    tree.write("target/CACHEDIR.TAG", "").write("target/out/other.txt", "");
    assert!(crate::build_script::build(&tree).succeeded);
    for (output, module) in ["sky.glsl.spv", "sky.glsl.vert.spv"].into_iter().zip(tree.guard().compile().1) {
        let bytes: Vec<u8> = module.words.iter().flat_map(|word| word.to_le_bytes()).collect();
        assert_eq!(std::fs::read(tree.path(&format!("target/out/{output}"))).unwrap(), bytes);
    }
}

#[test]
fn a_shader_with_inputs_is_unverified_until_a_pipeline_lists_it() {
    let tree = tree("#ifdef GL_VERTEX_SHADER");
    tree.write("a.vert", format!("#version 450\n{VERTEX}")).write("a.frag", format!("#version 450\n{FRAGMENT}"));
    let listed = || {
        let open = tree.guard().check().unverified.into_iter();
        open.filter(|open| open.message.contains("[[pipeline]]")).map(|open| open.file).collect::<Vec<_>>()
    };
    assert_eq!(listed(), ["a.frag"]);
    tree.glslc("a.frag", &[]).append("guard.toml", "[[pipeline]]\nstages = ['a.vert', 'a.frag']");
    assert_eq!(listed(), [""; 0]);
}

#[test]
fn an_error_in_either_stage_is_reported() {
    for (old, line) in [("shade = tint", 5), ("colour = shade", 8)] {
        let report = tree("#ifdef GL_VERTEX_SHADER").edit("sky.glsl", old, "missing = 1").guard().check();
        assert_eq!(report.errors[0].location.line, Some(line));
    }
}

#[test]
fn the_stages_of_a_file_are_a_pipeline_unless_one_is_replaced() {
    let tree = tree("#ifdef GL_VERTEX_SHADER");
    tree.edit("sky.glsl", "location = 0) in", "location = 1) in").expect(&["interface sky.glsl:7"]);
    tree.write("other.vert", "#version 450\nlayout(location = 1) out vec4 shade; void main() { shade = vec4(1); }");
    tree.append("guard.toml", "[[pipeline]]\nstages = ['other.vert', 'sky.glsl']\n").expect(&[]);
    tree.append("guard.toml", "[[pipeline]]\nstages = ['sky.glsl#vert', 'sky.glsl']").expect(&["interface sky.glsl:7"]);
}

#[test]
fn a_few_lines_for_one_stage_do_not_make_a_second() {
    let tree = tree("#ifdef GL_VERTEX_SHADER");
    let main = "void main() {\n#ifdef GL_FRAGMENT_SHADER\ndiscard;\n#endif\ngl_FragDepth = tint.x; }";
    tree.write("sky.glsl", format!("#version 450\n#include \"frame.glsl\"\n{main}")).expect(&[]);
    assert_eq!(modules(&tree).len(), 1);
}

#[test]
fn a_main_under_the_projects_own_macro_is_unverified_until_a_variant_builds_it() {
    let tree = tree("#ifdef VERTEX\n#pragma shader_stage(vertex)");
    tree.edit("sky.glsl", "#else", "#else\n#pragma shader_stage(fragment)");
    let is_listed = || tree.guard().check().unverified.iter().any(|open| open.message.contains("no build compiles"));
    assert!(is_listed());
    tree.append("guard.toml", "[[variant]]\nsource = 'sky.glsl'\nname = 'vs'\ndefines = { VERTEX = 1 }");
    assert!(!is_listed());
    assert_eq!(modules(&tree), [("sky.glsl".to_owned(), 4), ("sky.glsl#vs".to_owned(), 0)]);
}

#[test]
fn reflect_shows_every_stage_of_a_file() {
    let tree = Sandbox::empty();
    let stage = |block: &str| format!("layout(binding = 0) uniform {block} {{ vec4 a; }};\nvoid main() {{}}");
    let text = format!("#version 460\n#ifdef GL_VERTEX_SHADER\n{}\n#else\n{}\n#endif", stage("Early"), stage("Late"));
    let (status, printed) = tree.write("sky.glsl", text).run(&["reflect", "sky.glsl"]);
    assert!(status == 0 && ["Early", "Late", "sky.glsl#vert"].iter().all(|word| printed.contains(word)), "{printed}");
}

#[test]
fn a_new_fragment_shader_fails_the_lock_though_every_vertex_shader_is_in_a_pipeline() {
    let tree = Sandbox::empty();
    let fragment = "#version 460\nlayout(location = 0) in vec2 uv;\nvoid main() { gl_FragDepth = uv.x; }";
    tree.write("a.vert", "#version 460\nlayout(location = 0) out vec2 outUV;\nvoid main() { outUV = vec2(0); }");
    tree.write("a.frag", fragment).write("guard.toml", "shaders = ['.']\n[[pipeline]]\nstages = ['a.vert', 'a.frag']");
    tree.bless().write("b.frag", fragment.replace("vec2", "vec3")).expect(&["unverified b.frag"]);
}
