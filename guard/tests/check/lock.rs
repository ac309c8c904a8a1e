use crate::support::Sandbox;
use crate::{LIMITS, SSAO};

const HOST: &str = "host/lights.rs";

#[test]
fn the_configuration_and_the_lock_of_release_0_1_still_work_whole() {
    let tree = Sandbox::copy_of("released");
    let report = tree.expect(&[]);
    assert_eq!(report.checked.locked_uses, 6);
    assert!(report.unverified.iter().any(|entry| entry.file == "shaders/grade.frag"));

    tree.edit("src/lights.rs", "MAX_LIGHTS", "8").edit("shaders/limits.glsl", "MODE_ADD = 1", "MODE_ADD = 5");
    let findings = ["stale shaders/lit.frag.spv", "lost-use src/lights.rs:2"];
    tree.expect(&findings);
    assert_eq!(tree.run(&["bless"]).0, 1);
    assert!(tree.read("guard.lock").contains("version = 2"));
    tree.expect(&findings);
}

#[test]
fn bless_merges_both_sides_of_a_conflict_and_approves_no_lost_use() {
    for (base, line_end) in [("", "\n"), ("||||||| base\nMAX_LIGHTS = 9\n", "\r\n")] {
        let tree = Sandbox::drift();
        tree.append(HOST, "const MORE: i32 = MAX_LIGHTS;").bless();
        let conflict =
            format!("<<<<<<< HEAD\nMAX_JOINTS = 1\nMAX_LIGHTS = 1\n{base}=======\nMAX_LIGHTS = 2\n>>>>>>> topic\n");
        let table = format!("[uses.\"{HOST}\"]\n");
        tree.edit("guard.lock", &format!("{table}MAX_LIGHTS = 2\n"), &(table.clone() + &conflict));
        tree.write("guard.lock", tree.read("guard.lock").replace('\n', line_end));
        let (status, text) = tree.edit(HOST, "MORE: i32 = MAX_LIGHTS", "MORE: i32 = 0").run(&["check"]);
        assert!(status == 2 && text.contains("merge conflict") && text.contains("guard bless"), "{text}");

        assert_eq!(tree.run(&["bless"]).0, 1);
        assert!(tree.read("guard.lock").contains(&format!("{table}MAX_JOINTS = 1\nMAX_LIGHTS = 2\n")));
        tree.expect(&["lost-use host/lights.rs", "lost-use host/lights.rs"]);
    }
}

#[test]
fn a_module_that_one_side_of_a_conflict_left_behind_stays_stale() {
    let tree = Sandbox::drift();
    let old = tree.glslc(SSAO, &[]).bless().read("guard.lock");
    tree.edit(LIMITS, "SSAO_KERNEL_SIZE = 16", "SSAO_KERNEL_SIZE = 32").glslc(SSAO, &[]).bless();
    let new = tree.read("guard.lock");
    tree.edit(LIMITS, "SSAO_KERNEL_SIZE = 32", "SSAO_KERNEL_SIZE = 16");
    for (ours, theirs) in [(&old, &new), (&new, &old)] {
        tree.write("guard.lock", format!("<<<<<<< HEAD\n{ours}=======\n{theirs}>>>>>>> topic\n"));
        let (status, text) = tree.run(&["bless", "--lower"]);
        assert!(status == 1 && text.contains("error[stale]"), "{text}");
    }
}
