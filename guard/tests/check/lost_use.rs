use crate::support::Sandbox;
use crate::{LIMITS, SSAO};

const DIVISOR: &str = "float(SSAO_KERNEL_SIZE);";

#[test]
fn nothing_but_live_code_makes_up_for_a_lost_use() {
    for disguise in [
        "/* SSAO_KERNEL_SIZE */",
        "\n#if 0\nSSAO_KERNEL_SIZE\n#endif",
        "\n#define UNUSED SSAO_KERNEL_SIZE",
        "int SSAO_KERNEL_SIZE_2;",
    ] {
        Sandbox::drift()
            .bless()
            .edit(SSAO, DIVISOR, &format!("16.0; {disguise}"))
            .expect(&["lost-use shaders/ssao.frag:15"]);
    }
}

#[test]
fn a_use_lost_in_a_header_or_on_the_host_is_reported_there_once() {
    Sandbox::drift()
        .bless()
        .edit("shaders/light_ubo.glsl", "[MAX_LIGHTS]", "[8]")
        .expect(&["lost-use shaders/light_ubo.glsl:18"]);
    Sandbox::drift()
        .bless()
        .edit(LIMITS, "BASE = SHADOW_CASCADE_COUNT", "BASE = 4")
        .expect(&["lost-use shaders/gpu_limits.glsl"]);
    Sandbox::drift().bless().edit("host/lights.rs", "< MAX_LIGHTS", "< 8").expect(&["lost-use host/lights.rs:6"]);
    let tree = Sandbox::drift();
    tree.write("host/a.cpp", "int lights[kMaxLights];")
        .bless()
        .write("host/a.cpp", "int lights[8];")
        .expect(&["lost-use host/a.cpp:1"]);
}

#[test]
fn each_use_of_a_macro_that_holds_a_shared_name_counts() {
    let tree = Sandbox::drift();
    tree.write(SSAO, tree.read(SSAO).replace("SSAO_KERNEL_SIZE", "TAPS")).edit(
        SSAO,
        "void main",
        "#define TAPS SSAO_KERNEL_SIZE\nvoid main",
    );
    tree.bless().edit(SSAO, "float(TAPS)", "16.0").expect(&["lost-use shaders/ssao.frag:16"]);
}

#[test]
fn a_contract_of_macros_is_counted_like_one_of_consts() {
    let tree = Sandbox::drift();
    tree.edit(LIMITS, "const int SSAO_KERNEL_SIZE = 16;", "#define RING 8\n#define SSAO_KERNEL_SIZE (2 * RING)")
        .bless();
    assert!(tree.read("guard.lock").contains("[uses.\"shaders/ssao.frag\"]\nSSAO_KERNEL_SIZE = 2\n"));
    tree.edit(SSAO, DIVISOR, "16.0;").expect(&["lost-use shaders/ssao.frag:15"]);
}

#[test]
fn a_use_that_only_a_variant_has_is_locked_too() {
    let tree = Sandbox::drift();
    tree.append(SSAO, "#ifdef WIDE\nconst int WIDTH = MAX_JOINTS;\n#endif\n");
    tree.append("guard.toml", &format!("[[variant]]\nsource = '{SSAO}'\nname = 'wide'\ndefines = {{ WIDE = true }}"))
        .bless();
    tree.edit(SSAO, "MAX_JOINTS", "64").expect(&["lost-use shaders/ssao.frag:18"]);
}

#[test]
fn new_uses_new_files_and_deleted_files_pass_and_are_named() {
    let tree = Sandbox::drift();
    tree.bless().write("host/new.rs", "const A: i32 = MAX_JOINTS;").remove(SSAO);
    let unverified: Vec<String> = tree.expect(&[]).unverified.into_iter().map(|entry| entry.file).collect();
    assert_eq!(unverified, ["host/new.rs", SSAO]);
    assert_eq!(tree.bless().expect(&[]).unverified, []);
}

#[test]
fn imports_and_tests_hold_no_uses() {
    let tree = Sandbox::drift();
    tree.write("host/a.rs", "use contract::MAX_JOINTS;\n#[cfg(test)]\nmod tests { const A: i32 = MAX_JOINTS; }");
    tree.write("host/tests/b.rs", "const A: i32 = MAX_JOINTS;").bless();
    tree.write("host/a.rs", "").write("host/tests/b.rs", "").expect(&[]);
}

#[test]
fn a_moved_file_keeps_its_counts() {
    let tree = Sandbox::drift();
    let moved = tree.bless().read(SSAO).replace("\"ssao_ubo", "\"../ssao_ubo");
    tree.remove(SSAO).write("shaders/post/ssao.frag", moved).expect(&[]);
    tree.edit("shaders/post/ssao.frag", DIVISOR, "16.0;").expect(&["lost-use shaders/post/ssao.frag:15"]);
}

#[test]
fn deleting_a_gate_loses_a_use_of_its_bit() {
    let tree = Sandbox::drift();
    let config = tree.bless().read("guard.toml");
    tree.write("guard.toml", config.rsplit_once("[[gate]]").unwrap().0).expect(&["lost-use guard.toml"]);
}

#[test]
fn bless_raises_freely_and_lowers_only_when_told() {
    let tree = Sandbox::drift();
    tree.bless().edit(SSAO, DIVISOR, "16.0;").edit("host/lights.rs", "< MAX_LIGHTS", "< MAX_JOINTS");
    assert_eq!(tree.run(&["bless"]).0, 1);
    assert!(tree.read("guard.lock").contains("[uses.\"host/lights.rs\"]\nMAX_JOINTS = 1\nMAX_LIGHTS = 1\n"));
    assert_eq!(tree.run(&["bless", SSAO]).0, 1);
    tree.expect(&["lost-use host/lights.rs"]);
    assert_eq!(tree.run(&["bless", "--lower"]).0, 0);
    tree.expect(&[]);
}

#[test]
fn bless_leaves_the_lock_alone_if_it_cannot_see_everything() {
    for (file, old, new, status) in [(SSAO, "ssao_ubo", "missing", 2), ("guard.toml", "[\"host\"]", "[\"hots\"]", 1)] {
        let tree = Sandbox::drift();
        let lock = tree.bless().read("guard.lock");
        assert_eq!(tree.edit(file, old, new).run(&["bless", "--lower"]).0, status);
        assert_eq!(tree.read("guard.lock"), lock);
    }
}

#[test]
fn the_first_version_of_the_lock_stays_readable_and_a_later_one_is_refused() {
    let tree = Sandbox::drift();
    let lock = "version = 1\n[uses.'host/lights.rs']\nMAX_LIGHTS = 2\n\
                [modules.'a.spv']\ndigest = '0'\nconstants = { MAX_LIGHTS = '8' }";
    tree.write("guard.lock", lock).expect(&["lost-use host/lights.rs"]);
    for (lock, cause) in [("version = 3\nnovelty = 1", "update the guard"), ("[uses", "restore the file")] {
        let (status, text) = tree.write("guard.lock", lock).run(&["check"]);
        assert!(status == 2 && text.contains(cause), "{text}");
        assert_eq!((tree.run(&["bless"]).0, &*tree.read("guard.lock")), (2, lock));
    }
}

#[test]
fn a_crate_that_names_its_own_host_folder_is_held_to_the_same_counts() {
    let tree = Sandbox::drift();
    tree.edit("guard.toml", "[\"host\"]", "[\"host\", \"engine/src\"]")
        .write("engine/src/a.rs", "const A: i32 = MAX_LIGHTS;")
        .bless();
    tree.remove("engine/src/a.rs").write("src/a.rs", "const A: i32 = MAX_LIGHTS;");
    let report = tree.guard().host(["src"]).check();
    assert!(report.passed() && report.unverified.is_empty(), "{}", tree.render(&report));
    tree.write("src/a.rs", "const A: i32 = 8;");
    assert_eq!(tree.guard().host(["src"]).check().findings[0].location.to_string(), "src/a.rs:1");
}

#[test]
fn a_new_use_does_not_make_up_for_a_number_in_the_place_of_an_old_one() {
    let tree = Sandbox::drift();
    tree.write("host/a.cpp", "int room() { return used < gpu::MAX_LIGHTS; }").bless();
    tree.edit(SSAO, DIVISOR, "16.0;").append(SSAO, "const int HALF = SSAO_KERNEL_SIZE / 2;\n");
    tree.edit("host/a.cpp", "gpu::MAX_LIGHTS", "8u").append("host/a.cpp", "\nint all[gpu::MAX_LIGHTS];");
    let findings = ["lost-use host/a.cpp:1", "lost-use shaders/ssao.frag:15"];
    tree.expect(&findings);
    assert_eq!(tree.run(&["bless"]).0, 1);
    tree.expect(&findings);
    assert_eq!(tree.run(&["bless", "host/a.cpp", SSAO]).0, 0);
    tree.expect(&[]);
}

#[test]
fn a_use_may_move_within_its_file_beside_numbers_that_were_there_before() {
    let tree = Sandbox::drift();
    tree.write("host/a.rs", "fn f() { for i in 0..8 {} for i in 0..MAX_LIGHTS {} }").bless();
    tree.write("host/a.rs", "fn f() { let n = MAX_LIGHTS; for i in 0..8 {} for i in 0..n {} g(8); }").expect(&[]);
}

#[test]
fn a_renamed_file_does_not_hide_a_number_in_the_place_of_a_name() {
    let tree = Sandbox::drift();
    let renamed = tree.bless().read(SSAO);
    tree.remove(SSAO).write("shaders/occlusion.frag", renamed).expect(&[]);
    tree.edit("shaders/occlusion.frag", DIVISOR, "16.0;").expect(&["lost-use shaders/occlusion.frag:15"]);
    assert_eq!(tree.run(&["bless"]).0, 1);
    tree.expect(&["lost-use shaders/occlusion.frag:15"]);
}
