//! `Build::emit_contract`. A build script is a process of its own, so this test program stands in for one.

use std::process::Command;

use shaderpact_guard::{Build, Style};

use crate::support::Sandbox;

const AS_SCRIPT: &str = "GUARD_TEST_EMIT_CONTRACT";

#[test]
fn a_build_script_writes_a_slang_contract_as_rust_and_watches_its_imports() {
    if std::env::var_os(AS_SCRIPT).is_some() {
        Build::new("guard.toml").emit_contract(Style::default()).run();
        return;
    }
    let tree = Sandbox::empty();
    tree.write("guard.toml", "contract = ['shared/lamps.slang']\nshaders = ['shaders']\ninclude = ['shared']")
        .write(
            "shaders/cull.slang",
            "import limits; [shader(\"compute\")] [numthreads(MAX_LAMPS, 1, 1)] void main() {}",
        )
        .write("shared/limits.slang", "static const uint MAX_LAMPS = 4;")
        .write("shared/lamps.slang", "import limits; struct Lamps { float4 all[MAX_LAMPS]; };");
    let mut script = Command::new(std::env::current_exe().unwrap());
    script
        .args(["writes_a_slang_contract_as_rust", "--nocapture"])
        .env(AS_SCRIPT, "1")
        .env("OUT_DIR", tree.path("out"));
    let output = script.current_dir(tree.path("")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));

    let code = tree.read("out/contract.rs");
    assert!(code.contains("pub const MAX_LAMPS: u32 = 4;") && code.contains("pub all: [::glam::Vec4; 4]"), "{code}");
    let instructions = String::from_utf8_lossy(&output.stdout);
    assert!(instructions.contains("rerun-if-changed=shared/limits.slang"), "{instructions}");
}
