use crate::support::Sandbox;
use crate::{LIMITS, SKYBOX};

/// Writes each text to `file` in turn, and asserts that it has a finding on `line`, or none if there is no line.
#[track_caller]
fn expect_in_each(file: &str, texts: &[&str], line: Option<u32>) {
    let tree = Sandbox::empty();
    tree.write("guard.toml", "contract = ['limits.glsl']\nshaders = ['shaders']\nhost = ['host']")
        .write("limits.glsl", "const int MAX_LIGHTS = 8;\n#define MAX_JOINTS 64\nconst float PI = 3.14;")
        .write("shaders/user.comp", "#version 450\nvoid main() {}")
        .write("host/user.rs", "const N: i32 = MAX_LIGHTS;");
    let finding = line.map(|line| format!("redeclared {file}:{line}"));
    for text in texts {
        println!("{text}");
        tree.write(file, text).expect(finding.as_deref().as_slice());
    }
}

#[test]
fn every_kind_of_glsl_declaration_is_found() {
    let texts = [
        "const int A = 1, MAX_LIGHTS = 8;",
        "layout(constant_id = 0) const int MAX_LIGHTS = 8;",
        "void f(int MAX_LIGHTS) {}",
        "void f() { for (int i = 0, MAX_LIGHTS = 8; i < 1;) {} }",
        "const uint kMaxLights = 8u;",
        "void f() { const int maxLights = 8; }",
        "#  define MAX_JOINTS \\\n 64",
        "#define MAX_LIGHTS",
    ];
    expect_in_each("shaders/never_included.glsl", &texts, Some(1));
    expect_in_each("shaders/a.glsl", &["#define LIMIT(name) const int name = 8;\nLIMIT(MAX_LIGHTS)"], Some(2));
    expect_in_each("shaders/a.hlsl", &["static const uint MAX_LIGHTS = 8;"], Some(1));
}

#[test]
fn glsl_that_only_looks_like_a_copy_passes() {
    let texts = [
        "#if 0\nconst int MAX_LIGHTS = 4;\n#endif // const int MAX_LIGHTS = 4;",
        "const int MAX_LIGHTS_PER_TILE = 8, OLD_MAX_LIGHTS = 8;",
        "struct Settings { int MAX_LIGHTS; int maxLights; };",
        "#include \"../limits.glsl\"\nconst uint kMaxLights = uint(MAX_LIGHTS), kMaxJoints = MAX_JOINTS;",
        "int f(int maxLights) { const int max_lights = min(maxLights, 4); return MAX_LIGHTS; }",
        "const float pi = 3.1415;",
    ];
    expect_in_each("shaders/a.glsl", &texts, None);
}

#[test]
fn every_kind_of_cpp_declaration_is_found() {
    let texts = [
        "#define MAX_LIGHTS 8",
        "struct A { static constexpr std::size_t kMaxLights{8}; };",
        "enum : int { kOther, kMaxLights = 8 };",
        "const unsigned k_max_lights(8);",
        "constexpr int MaxLights = 2 * 4;",
        "constexpr int maxLights() { return 8; }",
        "constexpr int kMaxLights = gpu::MAX_JOINTS;",
        "constexpr int kMaxLights = gpu::MAX_LIGHTS + 1;",
        "constexpr int kMaxLights = /* gpu::MAX_LIGHTS */ 8;",
        "constexpr int kOther = 1, kMaxLights = kOther;",
        "const int Renderer::kMaxLights = 8;",
        "constexpr int kMaxLights [[maybe_unused]] = 8;",
        "constexpr Count<int> kMaxLights{8};",
        "constexpr decltype(n) kMaxLights = 8;",
        "constexpr const auto& kMaxLights = 8;",
        "constexpr auto maxLights = uint16_t{8};",
        "constexpr int kOther = gpu::MAX_LIGHTS + 1, kMaxLights = kOther;",
        "constexpr int kOther = gpu::MAX_JOINTS, kMaxLights = kOther;",
    ];
    expect_in_each("host/deep/a.HPP", &texts, Some(1));
    expect_in_each("host/a.cpp", &["#if 0\n#else\nint MAX_LIGHTS = 8;\n#endif"], Some(3));
}

#[test]
fn cpp_that_only_looks_like_a_copy_passes() {
    let texts = [
        "inline constexpr auto kMaxLights = static_cast<std::size_t>(gpu::MAX_LIGHTS);",
        "constexpr uint32_t kMaxLights{gpu::MAX_LIGHTS};\n#define K_MAX_JOINTS (gpu::MAX_JOINTS)",
        "auto a = \"int kMaxLights = 8;\", b = R\"(\nconst int MAX_LIGHTS = 8;)\"; // int kMaxLights = 8;",
        "#if 0\n#ifdef A\n#endif\nint kMaxLights = 8;\n#endif",
        "struct A { explicit A() : a(1), maxLights(8), b(2) {} };",
        "extern const int kMaxLights; using gpu::MAX_LIGHTS; static_assert(kMaxLights == 8);",
        "struct Settings { int maxLights = 8; }; void f() { const int maxLights = settings.count(); }",
        "bool f(int n) { if (n == kMaxLights) return kMaxLights; return n <= kMaxLights; }",
        "constexpr int kRaw = gpu::MAX_LIGHTS; constexpr auto kMaxLights = std::size_t{kRaw};",
        "void f() { if constexpr (kSmall) maxLights = 2; Settings::maxLights = 3; }",
        "std::array<Light, kMaxLights> a{}; const bool b = n > kMaxLights, c = (m & kMaxLights) == 0;",
    ];
    expect_in_each("host/a.cpp", &texts, None);
}

#[test]
fn every_kind_of_rust_declaration_is_found() {
    let texts = [
        "pub(crate) static MAX_LIGHTS: u32 = 8;",
        "impl Scene { const MAX_LIGHTS: usize = 8_usize; }",
        "fn f() { let max_lights = 8; }",
        "const fn max_lights() -> usize { 8 }",
        "enum Limit { MaxLights = 8 }",
        "const MAX_LIGHTS: NonZero<usize> = NonZero::new(8).unwrap();",
        "const MAX_LIGHTS: usize = contract::MAX_LIGHTS as usize - 1;",
        "use contract::MAX_JOINTS as MAX_LIGHTS;",
        "lazy_static! { static ref MAX_LIGHTS: usize = 8; }",
    ];
    expect_in_each("host/a.rs", &texts, Some(1));
}

#[test]
fn rust_that_only_looks_like_a_copy_passes() {
    let texts = [
        "pub const MAX_LIGHTS: usize = crate::contract::MAX_LIGHTS as usize;",
        "/// const MAX_LIGHTS: i32 = 8;\nconst A: &str = r#\"const int MAX_LIGHTS = 8;\"#;",
        "fn f(max_lights: usize) { let max_lights = max_lights.min(4); let mut max_joints = 0; A { max_lights: 8 }; }",
        "use contract::MAX_LIGHTS as RAW; const MAX_LIGHTS: usize = RAW as usize;",
        "const RAW: i32 = contract::MAX_LIGHTS; mod sizes { const MAX_LIGHTS: usize = super::RAW as usize; }",
        "trait A { const MAX_LIGHTS: usize; } struct B<const MAX_LIGHTS: usize>;",
        "#[cfg(any())]\nconst MAX_LIGHTS: i32 = 8;",
        "#[cfg(test)]\nmod tests { fn f() { let max_lights = 2; } }",
    ];
    expect_in_each("host/a.rs", &texts, None);
}

#[test]
fn the_message_has_both_values() {
    let tree = Sandbox::drift();
    let report = tree
        .edit("host/gpu_limits.hpp", "shader_limits::MAX_JOINTS", "0x20u")
        .expect(&["redeclared host/gpu_limits.hpp:8"]);
    assert_eq!(report.findings[0].message, "`kMaxJoints` is a copy of `MAX_JOINTS`, as 32; the contract says 64");
}

#[test]
fn a_second_header_of_the_contract_may_not_repeat_a_constant() {
    let tree = Sandbox::drift();
    tree.edit("shaders/ssao_ubo.glsl", "#include \"gpu_limits.glsl\"", "const int SSAO_KERNEL_SIZE = 16;");
    let findings = tree.guard().check().findings;
    assert_eq!(
        Vec::from_iter(findings.iter().map(|f| format!("{} {}", f.rule, f.location))),
        ["redeclared shaders/ssao_ubo.glsl:3"]
    );
}

#[test]
fn a_variant_may_not_give_a_shared_constant_another_value() {
    let tree = Sandbox::drift();
    tree.edit(LIMITS, "#endif", "#ifndef TAPS\n#define TAPS 4\n#endif\n#endif").expect(&[]);
    tree.append("guard.toml", &format!("[[variant]]\nsource = '{SKYBOX}'\nname = 'fine'\ndefines = {{ TAPS = 8 }}"));
    let report = tree.expect(&["redeclared shaders/skybox.frag"]);
    assert_eq!(report.findings[0].message, "`TAPS` is 8 in shaders/skybox.frag#fine; the contract says 4");
}

#[test]
fn a_waived_copy_in_wgsl_still_has_to_follow_the_contract() {
    let tree = Sandbox::drift();
    let shader = "const MAX_LIGHTS: u32 = 8u;\n@compute @workgroup_size(MAX_LIGHTS) fn main() {}";
    tree.write("shaders/a.wgsl", shader).expect(&["redeclared shaders/a.wgsl:1"]);
    tree.prepend("shaders/a.wgsl", "// @allow redeclared, \"WGSL has no include\"\n").expect(&[]);
    tree.edit(LIMITS, "MAX_LIGHTS = 8", "MAX_LIGHTS = 9").expect(&["redeclared shaders/a.wgsl:2"]);
}

#[cfg(unix)]
#[test]
fn a_link_to_the_contract_is_no_copy_but_a_duplicate_is() {
    let tree = Sandbox::drift();
    std::os::unix::fs::symlink(tree.path(LIMITS), tree.path("host/limits.h")).unwrap();
    tree.expect(&[]);
    assert_eq!(
        tree.remove("host/limits.h").write("host/limits.h", tree.read(LIMITS)).guard().check().findings.len(),
        11
    );
}

#[test]
fn rust_that_does_not_parse_is_an_error_only_if_it_mentions_a_shared_name() {
    let tree = Sandbox::drift();
    tree.write("host/draft.rs", "fn draft() {\n    let count = ;\n}").expect(&[]);
    tree.write("host/table.rs", "[MAX_LIGHTS, 2]");
    assert_eq!(tree.run(&["check"]).0, 0);
    let (code, text) = tree.append("host/draft.rs", "const N: i32 = MAX_LIGHTS;").run(&["check"]);
    assert!(code == 2 && text.contains("host/draft.rs:2:17") && text.contains("not valid Rust"), "{text}");
}
