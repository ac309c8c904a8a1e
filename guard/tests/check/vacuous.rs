use crate::support::Sandbox;

#[test]
fn every_path_of_the_configuration_must_match_something() {
    for (old, new, line) in [
        ("\"shaders/ssao_ubo.glsl\"", "\"shaders/ssao.glsl\"", 1),
        ("portable = [\"shaders/gpu_limits", "portable = [\"shaders/limits", 2),
        ("[\"shaders\"]", "[\"shaders\", \"effects\"]", 3),
        ("[\"shaders\"]", "[\"shaders\", \"docs\"]", 3),
        ("[\"host\"]", "[\"docs\"]", 4),
        ("[\"host\"]", "[\"host\"]\ninclude = [\"common\"]", 5),
        ("forward.vert", "main.vert", 7),
        ("forward.vert", "forward.vert#skinned", 7),
        ("shaders/forward.vert", "shaders/light_ubo.glsl", 7),
        ("[\"shaders/forward.vert\", \"shaders/forward.frag\"]", "[]", 7),
        ("[[pipeline]]", "[[variant]]\nsource = 'shaders/a.vert'\ndefines = {}\n[[pipeline]]", 7),
        ("[[pipeline]]", "[[module]]\nfile = 'a.spv'\nsource = 'shaders/ssao.frag'\n[[pipeline]]", 7),
    ] {
        println!("{new}");
        Sandbox::drift()
            .write("docs/notes.md", "")
            .edit("guard.toml", old, new)
            .expect(&[&format!("vacuous guard.toml:{line}")]);
    }
}

#[test]
fn a_check_that_could_not_fail_does_not_pass() {
    let tree = Sandbox::drift();
    tree.edit("guard.toml", "[\"shaders\"]", "[]").expect(&["vacuous guard.toml"]);
    tree.write("plain/a.comp", "#version 450\nvoid main() {}").write("plain/empty.glsl", "");
    for config in [
        "",
        "contract = ['shaders/gpu_limits.glsl']",
        "contract = ['plain/empty.glsl']\nshaders = ['plain']",
        "contract = ['shaders/light_ubo.glsl']\nshaders = ['plain']",
    ] {
        tree.write("guard.toml", config).expect(&["vacuous guard.toml"]);
    }
}
