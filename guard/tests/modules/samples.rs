//! Modules to read: generated ones, and those of a folder.

use std::fmt::Write as _;
use std::io::Write as _;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

/// Names a folder whose `.spv` files, at any depth, take the place of the generated modules.
const FOLDER: &str = "SHADERPACT_MODULES";

/// The paths of the modules, sorted.
pub static MODULES: LazyLock<Vec<PathBuf>> = LazyLock::new(|| {
    let Some(folder) = std::env::var_os(FOLDER) else { return generate() };
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter();
    let paths = entries.map(|entry| entry.expect("the folder is readable").into_path());
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "spv")).collect()
});

/// A small seeded generator (xorshift), so that a failure repeats.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        (self.0 >> 11) as usize % bound
    }
}

/// Compiles a fragment shader with `glslc`.
pub fn glslc(source: &str, flags: &[&str]) -> Vec<u8> {
    let mut command = Command::new("glslc");
    command.args(flags).args(["-fshader-stage=frag", "-", "-o", "-"]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.spawn().expect("glslc is installed");
    child.stdin.take().expect("stdin is piped").write_all(source.as_bytes()).expect("glslc reads its input");
    let output = child.wait_with_output().expect("glslc runs");
    assert!(output.status.success(), "glslc refused:\n{source}");
    output.stdout
}

fn generate() -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(env!("CARGO_CRATE_NAME"));
    std::fs::create_dir_all(&folder).expect("the target folder is writable");
    let mut random = Random(0x5eed);
    let flags: [&[&str]; 6] =
        [&[], &["-O"], &["-Os"], &["-g"], &["--target-env=vulkan1.1"], &["--target-env=vulkan1.3"]];
    let write = |(index, flags): (usize, &&[&str])| {
        let path = folder.join(format!("{index}.spv"));
        std::fs::write(&path, glslc(&shader(&mut random), flags)).expect("the target folder is writable");
        path
    };
    flags.iter().cycle().take(12).enumerate().map(write).collect()
}

/// A shader with nested structs, arrays and matrices in blocks of every kind.
fn shader(random: &mut Random) -> String {
    let plain = ["float", "int", "uint", "vec2", "vec3", "ivec3", "uvec4", "dvec2", "mat2", "mat3", "mat4", "mat4x3"];
    let mut types: Vec<String> = plain.map(String::from).into();
    let mut members = |types: &[String], in_block: bool| {
        let member = |index| {
            let order = if in_block { ["", "", "layout(row_major) "][random.below(3)] } else { "" };
            let array = ["", "", "", "[3]", "[2][5]"][random.below(5)];
            format!("{order}{} m{index}{array}; ", types[random.below(types.len())])
        };
        (0..5).map(member).collect::<String>() + "float last;"
    };
    let mut source = String::from("#version 450\n");
    for name in ["Inner", "Outer"] {
        writeln!(source, "struct {name} {{ {} }};", members(&types, false)).expect("a string takes any text");
        types.extend([name.to_owned(), name.to_owned()]);
    }
    let [a, b, c, d] = [(); 4].map(|()| members(&types, true));
    source
        + &format!(
            "layout(set = 0, binding = 1, std140) uniform A {{ {a} }} a;
             layout(set = 2, binding = 0, std430) buffer B {{ {b} Inner tail[]; }} b;
             layout(set = 1, binding = 7, std140) buffer C {{ {c} }} c[2];
             layout(push_constant) uniform D {{ {d} }} d;
             layout(set = 3, binding = 0) uniform sampler2DArray maps[3];
             layout(set = 3, binding = 1, r32f) uniform image2D target;
             layout(location = 0) out vec4 colour;
             void main() {{
                 colour = texture(maps[1], vec3(a.last + b.last + b.tail[4].last + c[1].last + d.last));
                 colour += imageLoad(target, ivec2(0));
             }}"
        )
}
