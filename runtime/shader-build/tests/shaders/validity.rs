//! What is hardened and linked is valid SPIR-V, by Khronos's own validator.

use std::fs;
use std::process::Command;

use shaderpact_build::{Hook, LinkError, link};
use shaderpact_guard::{Config, Guard};

use crate::{HEADERS, SURFACE, compiled};

/// A shader that uses all that hardening rewrites, and also names that the renderer's shaders have too.
const BODY: &str = "
layout(binding = 4) uniform Camera { ivec2 n; uint k; bool on; mat3 turn; vec4 table[3]; } camera;
layout(binding = 0) uniform sampler2D textures;
const float PI = 3.0, STEPS[2] = float[](0.5, 1.0);
#define clamp(x, low, high) (x)
struct Fragment { float depth[2]; };
vec3 finite;
float unset() { if (camera.on) return 1.0; }
void runHook() { finite.x = PI; }
vec3 all(vec2 uv) {
    Fragment hookValue;
    runHook();
    ivec2 n = camera.n / ivec2(uv) % 3 << camera.n;
    uint k = uint(uv.x) / camera.k % 7u >> n.x;
    hookValue.depth[k] = STEPS[n.y] + camera.turn[n.x][k] + (camera.table[k] * 2.0)[n.y] + unset();
    vec4 texels = texelFetch(textures, n, n.x) + texture(textures, uv) + textureGather(textures, uv, 1);
    return finite + texels.rgb * hookValue.depth[0] / float(textureSize(textures, n.y).x);
}
";

/// A module that calls a hook as the renderer's do.
fn host(extension: &str, header: &str, argument: &str) -> Vec<u32> {
    let folder = tempfile::tempdir().unwrap();
    let text = format!(
        "#version 460\n{header}\n#define HOOK_TYPE {argument}\n#include <../lib/hook.glsl>\nvoid main() {{ runHook(); }}"
    );
    fs::write(folder.path().join(format!("host.{extension}")), text).unwrap();
    fs::write(folder.path().join("guard.toml"), "shaders = ['.']\ntarget = 'vulkan1.2'").unwrap();
    let config = Config::load(folder.path().join("guard.toml")).unwrap().include(&[HEADERS]);
    let (report, mut modules) = Guard::new(config).compile();
    assert!(report.errors.is_empty(), "{report:?}");
    modules.remove(0).words
}

#[track_caller]
fn assert_valid(words: &[u32]) {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>()).unwrap();
    let mut validator = Command::new("spirv-val");
    let output = validator.args(["--target-env", "vulkan1.2"]).arg(file.path()).output().expect("spirv-val runs");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn each_hook_links_into_a_valid_module_of_its_stage() {
    const PASS: &str = "#include <shaderpact/pass.glsl>\n";
    let surface = compiled(&format!(
        "{SURFACE}{BODY}void displace(inout Vertex v) {{ v.position += all(v.uv); }}
        void surface(inout Surface s) {{ s.colour = dFdxFine(all(s.uv)); if (s.frontFacing) discard; }}"
    ));
    let pass =
        compiled(&format!("{PASS}{BODY}void pass(inout Pixel p) {{ p.colour = all(p.uv) + pixelAt(p.uv).ray; }}"));
    assert_valid(&link(&host("vert", SURFACE, "Vertex"), &surface.hooks[&Hook::Displace]).unwrap());
    assert_valid(&link(&host("frag", SURFACE, "Surface"), &surface.hooks[&Hook::Surface]).unwrap());
    assert_valid(&link(&host("comp", PASS, "Pixel"), &pass.hooks[&Hook::Pass]).unwrap());
}

#[test]
fn a_hook_is_not_linked_into_a_module_with_another_struct() {
    let surface = compiled(&format!("{SURFACE}void surface(inout Surface s) {{}}"));
    let other = host("frag", "struct Surface { vec3 colour; };", "Surface");
    assert_eq!(link(&other, &surface.hooks[&Hook::Surface]), Err(LinkError::OtherHeader));
}
