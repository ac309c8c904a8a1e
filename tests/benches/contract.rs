//! What `limits!` costs: beside rustc, as a contract grows, and from a clean build beside `wgsl_to_wgpu`.
//!
//! Cargo builds macros without optimisation, so run it that way:
//! `cargo bench -p shaderpact-tests --bench contract --profile dev [-- expansion | growth | clean]`.
//! `clean` downloads the peer.

#[path = "../tests/contract/user.rs"]
mod user;

use std::fmt::Write;
use std::hint::black_box;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use shaderpact_contract::{Contract, Options, emit};

use crate::user::{BYTEMUCK, Crate, GLAM, run, shaderpact_macro, workspace};

fn main() {
    let wanted: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    println!("shaderpact-contract is {}", if cfg!(debug_assertions) { "unoptimised" } else { "optimised" });
    for (name, bench) in [("expansion", expansion as fn()), ("growth", growth), ("clean", clean)] {
        if wanted.is_empty() || wanted.iter().any(|word| word == name) {
            println!("\n{name}");
            bench();
        }
    }
}

/// The fastest of some runs, since noise only ever adds.
fn best<T>(runs: u32, mut work: impl FnMut() -> T) -> Duration {
    let once = |_| {
        let start = Instant::now();
        black_box(work());
        start.elapsed()
    };
    (0..runs).map(once).min().unwrap()
}

/// Everything that the macro does before it hands rustc the text.
fn expand(paths: &[PathBuf]) -> String {
    let (contract, diagnostics) = Contract::load(paths, &Options::default());
    assert_eq!(diagnostics, []);
    emit::rust_for_macro(&contract, &emit::RustOptions::default())
}

fn expansion() {
    let config: toml::Table = std::fs::read_to_string(workspace().join("guard.toml")).unwrap().parse().unwrap();
    let listed = config["contract"].as_array().unwrap();
    let paths: Vec<PathBuf> = listed.iter().map(|path| workspace().join(path.as_str().unwrap())).collect();
    let ours = best(100, || expand(&paths));
    let code = expand(&paths);
    println!("  the renderer's contract, to {} lines of Rust: {ours:.2?}", code.lines().count());

    let user = Crate::new("expanded", &[BYTEMUCK, GLAM].concat());
    for subcommand in ["build", "check"] {
        let edited = best(15, || {
            user.write("src/lib.rs", &code);
            run(&mut user.cargo(subcommand))
        });
        let rustc = edited - best(15, || run(&mut user.cargo(subcommand)));
        let share = 100.0 * ours.div_duration_f64(rustc);
        println!(
            "  rustc on those lines in `cargo {subcommand}`, less Cargo's own time: {rustc:.2?} (ours is {share:.1}%)"
        );
    }
}

fn growth() {
    let folder = tempfile::tempdir().unwrap();
    for blocks in [10, 100, 1000, 4000] {
        let mut header = "const int C0 = 1;\n#define D0 1\n".to_owned();
        for n in 1..5 * blocks {
            writeln!(header, "// The next.\nconst int C{n} = C{0} % 7 + 1;\n#define D{n} (D{0} % 5 + C{n})", n - 1)
                .unwrap();
        }
        for n in 0..blocks {
            writeln!(header, "struct S{n} {{ vec3 position; float weights[C{n}]; bool isOn; }};").unwrap();
            writeln!(
                header,
                "layout(binding = {n}) uniform B{n} {{ mat4 viewProj; mat3 turn; S{n} items[C{n}]; }} b{n};"
            )
            .unwrap();
        }
        let paths = [folder.path().join("large.glsl")];
        std::fs::write(&paths[0], header).unwrap();
        let time = best(5, || expand(&paths));
        println!(
            "  {:>5} constants, {blocks:>4} structs and blocks: {time:>9.2?}, or {:.0?} a block",
            10 * blocks,
            time / blocks
        );
    }
}

/// Each side has the dependencies that its output needs, and then both have the same.
fn clean() {
    let glsl = "const uint COUNT = 8; struct Light { vec3 at; float range; }; uniform Lights { Light lights[COUNT]; };";
    let ours = |glam: &str, options: &str| {
        let user = Crate::new("ours", &[&shaderpact_macro(), BYTEMUCK, glam].concat());
        user.write("lights.glsl", glsl);
        user.write("src/lib.rs", &format!("shaderpact_macro::limits!(\"lights.glsl\", {options});"));
        user
    };
    // The peer's output needs `wgpu` too. To spare the peer that, its output is written and not compiled.
    let peer = |glam: &str| {
        let user = Crate::new("peer", &[BYTEMUCK_DERIVE, glam, "[build-dependencies]\nwgsl_to_wgpu = '0.19'"].concat());
        user.write("src/lib.rs", "");
        user.write("lights.wgsl", PEER_SHADER);
        user.write("build.rs", PEER_BUILD_SCRIPT);
        user
    };
    let peer_with_arrays = CleanBuild::of(&peer(""));
    let peer_with_glam = CleanBuild::of(&peer(GLAM));
    for (mode, ours, peer) in [
        ("plain arrays", ours("", "plain_arrays"), &peer_with_arrays),
        ("glam", ours("glam = '0.34'\n", ""), &peer_with_glam),
        ("glam with its feature `bytemuck`", ours(GLAM, ""), &peer_with_glam),
    ] {
        let ours = CleanBuild::of(&ours);
        println!("  {mode}");
        for (clock, ours, peer) in [("CPU", ours.cpu, peer.cpu), ("elapsed", ours.elapsed, peer.elapsed)] {
            let share = 100.0 * ours.div_duration_f64(peer);
            println!("    {clock}: limits! {ours:.1?}, wgsl_to_wgpu {peer:.1?} (ours is {share:.0}%)");
        }
    }
}

struct CleanBuild {
    cpu: Duration,
    elapsed: Duration,
}

impl CleanBuild {
    fn of(user: &Crate) -> Self {
        run(std::process::Command::new(env!("CARGO")).arg("fetch").current_dir(&user.0));
        let cpu_before = cpu_time_of_children();
        let elapsed = best(1, || run(user.cargo("build").env("CARGO_TARGET_DIR", user.0.path().join("target"))));
        Self { cpu: cpu_time_of_children() - cpu_before, elapsed }
    }
}

/// `cutime` and `cstime` of proc(5). They are the 14th and 15th fields after the name, in hundredths of a second.
fn cpu_time_of_children() -> Duration {
    let stat = std::fs::read_to_string("/proc/self/stat").expect("`clean` runs on Linux");
    let fields = stat.rsplit_once(')').unwrap().1.split_whitespace();
    fields.skip(13).take(2).map(|ticks| Duration::from_millis(10 * ticks.parse::<u64>().unwrap())).sum()
}

/// The peer's structs derive `Pod`, for which glam's types need that crate's feature `bytemuck` too.
const BYTEMUCK_DERIVE: &str = "bytemuck = { version = '1', features = ['derive'] }\n";

const PEER_SHADER: &str = "const COUNT: u32 = 8; struct Light { at: vec3f, range: f32 }
@group(0) @binding(0) var<uniform> lights: array<Light, COUNT>;
@compute @workgroup_size(1) fn main() { _ = lights[0].range; }";

const PEER_BUILD_SCRIPT: &str = r#"fn main() {
    let code = wgsl_to_wgpu::create_shader_module(include_str!("lights.wgsl"), "lights.wgsl", Default::default());
    std::fs::write(std::env::var("OUT_DIR").unwrap() + "/lights.rs", code.unwrap()).unwrap();
}"#;
