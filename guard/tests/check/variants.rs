use crate::support::Sandbox;

/// A shader that compiles only if the macro `T` is defined.
pub const TYPED: &str =
    "#version 450\nlayout(binding = 0) buffer Out { T values[]; };\nvoid main() { values[0] = T(1); }\n";

pub fn names(tree: &Sandbox) -> Vec<String> {
    let (report, modules) = tree.guard().compile();
    assert!(report.passed(), "{}", tree.render(&report));
    modules.into_iter().map(|module| module.name).collect()
}

fn project(variant: &str) -> Sandbox {
    let tree = Sandbox::empty();
    tree.write("guard.toml", format!("shaders = ['s']\n[[variant]]\n{variant}\n")).write("s/a.comp", TYPED);
    tree
}

#[test]
fn a_matrix_builds_every_combination_of_every_match_and_no_plain_build() {
    let tree = project("sources = ['s/*.comp']\nmatrix = { T = ['int', 'vec2'], FAST = [false, true] }");
    tree.write("s/b.comp", TYPED).write("s/deep/c.comp", "#version 450\nvoid main() {}");
    let of = |file: &str| ["FAST-T_int", "FAST-T_vec2", "T_int", "T_vec2"].map(|name| format!("s/{file}.comp#{name}"));
    assert_eq!(names(&tree), [&of("a")[..], &of("b"), &["s/deep/c.comp".to_owned()]].concat());
}

#[test]
fn false_leaves_a_macro_undefined_and_a_table_sets_macros_together() {
    let tree = project(
        "source = 's/a.comp'\nmatrix.FAST = [false]\nmatrix.type = [{ T = 'int', N = 1 }, { T = 'uvec2', N = 2 }]",
    );
    tree.prepend("guard.toml", "defines = { FAST = 1 }\n");
    tree.append("s/a.comp", "#ifdef FAST\n#error defined\n#endif\nconst T one = T(N);\n");
    assert_eq!(names(&tree), ["s/a.comp#N-T_int", "s/a.comp#N_2-T_uvec2"]);
}

#[test]
fn a_single_variant_keeps_the_plain_build_unless_it_says_otherwise() {
    let tree = project("source = 's/a.comp'\nname = 'int'\ndefines = { T = 'int' }");
    let (status, text) = tree.run(&["check"]);
    assert!(status == 2 && text.contains("say `plain = false`"), "{text}");
    assert_eq!(names(tree.append("guard.toml", "plain = false")), ["s/a.comp#int"]);
}

#[test]
fn what_many_builds_have_in_common_is_reported_once() {
    let tree = project("source = 's/a.comp'\nmatrix = { T = ['int', 'uint'], N = [8, 5000, 9000, 6000] }");
    tree.edit(
        "s/a.comp",
        "void main() { values[0] = T(1); }",
        "shared T tile[N];\nvoid main() { values[0] = tile[0]; }",
    );
    let report = tree.guard().check();
    let [finding] = &report.findings[..] else { panic!("{}", tree.render(&report)) };
    assert!(finding.message.contains("36000") && finding.notes.concat().contains("and 5 more builds"), "{finding:?}");
    assert_eq!(report.unverified.iter().filter(|entry| entry.message.contains("`Out`")).count(), 1);

    let errors = tree.append("s/a.comp", "int i = nothing;\n").guard().check().errors;
    assert!(errors.iter().all(|error| error.message.ends_with("and 7 more builds)")), "{errors:?}");
    assert_eq!(errors.iter().filter(|error| error.message.contains("undeclared")).count(), 1);
}

#[test]
fn a_pipeline_pairs_the_builds_that_agree_on_their_macros() {
    let tree = Sandbox::empty();
    tree.write(
        "guard.toml",
        "shaders = ['.']\npipeline = [{ stages = ['a.vert', 'a.frag'] }]\nvariant = [\n\
         { source = 'a.vert', matrix = { T = ['vec2', 'vec3'] } },\n\
         { source = 'a.frag', matrix = { T = ['vec2', 'vec3'], FOG = [false, true] } }]",
    );
    tree.write("a.vert", "#version 450\nlayout(location = 0) out T v;\nvoid main() { v = T(0); }");
    tree.write("a.frag", "#version 450\n#define AT 0\nlayout(location = AT) in T v;\nlayout(location = 0) out T c;\nvoid main() { c = v; }");
    assert_eq!(tree.expect(&[]).checked.pipelines, 4);
    tree.edit("a.frag", "#define AT 0", "#ifdef FOG\n#define AT 1\n#else\n#define AT 0\n#endif");
    assert!(tree.guard().check().findings.iter().any(|finding| finding.rule.name() == "interface"));
}

#[test]
fn a_pattern_that_matches_nothing_is_a_finding_and_a_bad_table_an_error() {
    project("sources = ['s/*.comp', 't/*.comp']\ndefines = { T = 'int' }").expect(&["vacuous guard.toml:3"]);
    let huge = ('A'..='Z').map(|name| format!("matrix.{name} = [1, 2]\n")).collect::<String>();
    for (table, cause) in [
        ("matrix.T = []", "a value on each axis"),
        (&huge, "at most 65536"),
        ("matrix.T = ['a b', 'a_b']", "would be called `T_a_b`"),
        ("matrix = { T = [1], other = [{ T = 2 }] }", "two axes"),
        ("sources = ['s/*']\ndefines = {}", "either `source`"),
        ("name = 'n'", "needs `defines` or a `matrix`"),
    ] {
        let (status, text) = project(&format!("source = 's/a.comp'\n{table}")).run(&["check"]);
        assert!(status == 2 && text.contains(cause), "{table}: {text}");
    }
}

#[test]
fn a_cached_build_is_not_reused_with_other_macros() {
    let tree = project("source = 's/a.comp'\ndefines = { T = 'int' }");
    assert_eq!(tree.run(&["check"]).0, 0);
    assert_eq!(tree.edit("guard.toml", "'int'", "'nut'").run(&["check"]).0, 2);
}

/// A host struct of `u32` members.
fn host_struct(name: &str, members: &[&str]) -> String {
    let members: String = members.iter().map(|member| format!("pub {member}: u32, ")).collect();
    format!("#[repr(C)]\npub struct {name} {{ {members} }}\n")
}

#[test]
fn each_layout_of_a_block_is_compared_with_its_own_host_struct() {
    let tree = Sandbox::empty();
    tree.write("log.txt", "glslc s/mul.comp -o mul.spv\nglslc -DIDS s/mul.comp -o mul_ids.spv");
    tree.write(
        "s/mul.comp",
        "#version 450\nlayout(push_constant) uniform parameter { uint rows, columns, depth;\n\
         #ifdef IDS\nuint experts;\n#else\nuint batches, split;\n#endif\n} p;\nvoid main() {}",
    );
    let plain = host_struct("MulPush", &["rows", "columns", "depth", "batches", "split"]);
    tree.write("src/lib.rs", plain + &host_struct("MulIdsPush", &["rows", "columns", "depth", "experts"]));
    assert_eq!(tree.run(&["init", "--build-log", "log.txt"]).0, 0);
    assert_eq!(tree.expect(&[]).checked.host_structs, 2);
    tree.edit("src/lib.rs", "pub depth: u32, pub experts: u32", "pub experts: u32, pub depth: u32");
    assert!(tree.expect(&["host s/mul.comp:2"]).findings[0].message.contains("MulIdsPush"));
}

#[test]
fn a_host_file_that_loads_many_kernels_is_paired_with_those_that_it_does_not_spell_out() {
    let tree = Sandbox::empty();
    let mut host = host_struct("PoolPush", &["width", "height", "taps"]);
    for number in 0..20 {
        let ty = ["int", "float"][number % 2];
        tree.write(&format!("s/kernel{number}.comp"), TYPED.replace('T', ty).replace("Out", "D"));
        host += &format!("const _: &str = \"kernel{number}\";\n");
    }
    let block = "layout(push_constant) uniform parameter { uint width, height, taps; } p;";
    tree.write("s/pool.comp", format!("#version 450\nconst uint CHUNK_SIZE = 512;\n{block}\nvoid main() {{}}"));
    tree.write("src/lib.rs", host).write("src/pool.rs", "").write("src/arena.rs", "const CHUNK_SIZE: u32 = 1 << 24;");
    assert_eq!(tree.run(&["init"]).0, 0);
    assert_eq!(tree.expect(&[]).checked.host_structs, 1);
}

#[test]
fn init_takes_no_contract_whose_numbers_many_shaders_spell_out() {
    for (shaders, is_contract) in [(2, true), (9, false)] {
        let tree = Sandbox::empty();
        tree.write("block.glsl", "#define LANES 32\nlayout(binding = 0) buffer Quants { uint lanes[LANES]; };\n");
        let main = "void main() { for (int i = 0; i < 32; ++i) { lanes[i] = 0; } }";
        (0..shaders).for_each(|n| {
            _ = tree.write(&format!("{n}.comp"), format!("#version 450\n#include \"block.glsl\"\n{main}"))
        });
        assert_eq!(tree.run(&["init"]).1.contains("took no contract"), !is_contract);
        assert_eq!(tree.guard().check().findings.len(), if is_contract { shaders } else { 0 });
    }
}

#[test]
fn init_does_not_list_a_folder_in_which_nothing_compiles() {
    let tree = Sandbox::empty();
    tree.write("one/a.comp", TYPED).write("two/b.comp", "#version 450\nvoid main() {}");
    assert_eq!(tree.run(&["init"]).0, 0);
    assert_eq!(names(&tree), ["two/b.comp"]);
}

#[test]
fn init_names_the_missing_macros_and_keeps_those_that_it_is_given() {
    let tree = Sandbox::empty();
    tree.write("s/a.comp", format!("{TYPED}const int OWN = 2;\nint i = OWN * SIZE;\n"));
    tree.write("s/b.comp", "#version 450\n#include <mode.glsl>\nvoid main() {}");
    tree.write(
        "old/mode.glsl",
        "#ifdef OTHER\n#endif\n#if defined(HIGH)\n#elif defined(LOW)\n#else\n#error choose\n#endif\n",
    );
    let (_, text) = tree.run(&["init", "s", "--dry-run"]);
    assert!(text.contains("the macros `SIZE`, `T` are not defined"), "{text}");
    assert!(text.contains("none of the macros `HIGH`, `LOW` is defined"), "{text}");

    tree.write("new/mode.glsl", "");
    assert_eq!(tree.run(&["init", "s", "-DT=int", "-D", "SIZE=4", "-I", "new"]).0, 0);
    assert_eq!(names(&tree), ["s/a.comp", "s/b.comp"]);
}

#[test]
fn init_takes_a_header_of_structs_alone_as_the_contract() {
    let tree = Sandbox::empty();
    let shader = |block: &str| {
        format!(
            "#version 450\n#include \"light.glsl\"\nlayout(binding = 0) buffer {block} {{ Light all[]; }};\nvoid main() {{}}"
        )
    };
    tree.write("light.glsl", "struct Light { vec4 colour; vec3 at; float range; };");
    tree.write("a.comp", shader("Near")).write("b.comp", shader("Far"));
    assert_eq!(tree.run(&["init"]).0, 0);
    tree.expect(&[]);
    tree.edit("b.comp", "#include \"light.glsl\"", "struct Light { vec3 at; float range; vec4 colour; };");
    assert_eq!(tree.guard().check().findings[0].rule.name(), "layout");
}
