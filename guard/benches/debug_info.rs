//! The time and peak memory of reading debug information, beside `pahole`'s time on the same file. It needs Linux.
//!
//! It builds a C++ program, and one of 1 GB from copies of the same objects. To measure other files, set
//! `SHADERPACT_BINARIES` to a list of them like `PATH`, and `SHADERPACT_SOURCES` to the folder of their sources.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use object::{Object, ObjectSection};
use shaderpact_guard::debug_info::{self, Wanted};

/// Each reading has a process of its own, so that the peak is its own. This names its file.
const CHILD: &str = "SHADERPACT_READ";
const SOURCES: &str = "SHADERPACT_SOURCES";
const RUNS: usize = 5;

/// `pahole` takes minutes and many gigabytes on larger files.
const MAX_FOR_PAHOLE: u64 = 400_000_000;

fn main() {
    if let Some(binary) = env::var_os(CHILD) {
        return read(binary.as_ref(), &env::var(SOURCES).expect("the parent sets it"));
    }
    if let Some(binaries) = env::var_os("SHADERPACT_BINARIES") {
        let sources = PathBuf::from(env::var_os(SOURCES).expect("SHADERPACT_SOURCES is set too"));
        return env::split_paths(&binaries).for_each(|binary| measure(&binary, &sources));
    }
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    build_programs(folder.path()).iter().for_each(|binary| measure(binary, folder.path()));
}

fn read(binary: &Path, sources: &str) {
    let file = |path: &str| Some(path.strip_prefix(sources)?.trim_start_matches('/').to_owned());
    let info = debug_info::read(binary, &Wanted { file: &file, name: &|_| true }).expect("the file is readable");
    let structs: usize = info.units.iter().map(|unit| unit.structs.len()).sum();
    let constants: usize = info.units.iter().map(|unit| unit.constants.len()).sum();
    let status = std::fs::read_to_string("/proc/self/status").expect("this is Linux");
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB")?.parse().ok());
    let peak: u64 = peak.expect("the kernel gives the peak resident set");
    println!("{structs} structs, {constants} constants, peak {} MiB", peak >> 10);
}

fn measure(binary: &Path, sources: &Path) {
    let size = std::fs::metadata(binary).expect("the file exists").len();
    let debug_size = dwarf_size(binary);
    println!("{}: {} MB, {} MB of DWARF", binary.display(), size / 1_000_000, debug_size / 1_000_000);
    let this = env::current_exe().expect("the benchmark has a path");
    let ours = median_time(Command::new(this).env(CHILD, binary).env(SOURCES, sources));
    println!("  shaderpact: {ours:.2?}");
    if (1..=MAX_FOR_PAHOLE).contains(&debug_size) {
        let theirs = median_time(Command::new("pahole").arg(binary).stdout(Stdio::null()).stderr(Stdio::null()));
        println!("  pahole: {theirs:.2?}, of which shaderpact takes {:.3}", ours.div_duration_f64(theirs));
    }
}

/// The size of the DWARF sections when decompressed.
fn dwarf_size(binary: &Path) -> u64 {
    let bytes = std::fs::read(binary).expect("the file is readable");
    let Ok(file) = object::File::parse(&bytes[..]) else { return 0 };
    let sections = file.sections().filter(|section| section.name().is_ok_and(|name| name.starts_with(".debug_")));
    sections.map(|section| section.compressed_file_range().expect("the section is whole").uncompressed_size).sum()
}

fn median_time(command: &mut Command) -> Duration {
    let mut times = [(); RUNS].map(|()| {
        let start = Instant::now();
        run(command);
        start.elapsed()
    });
    times.sort();
    times[RUNS / 2]
}

fn run(command: &mut Command) {
    assert!(command.status().is_ok_and(|status| status.success()), "{command:?} failed");
}

/// A render pass as engines write them, with GLM and the standard containers.
const PASS: &str = "
    #include <functional>
    #include <map>
    #include <memory>
    #include <string>
    #include <unordered_map>
    #include <vector>
    #include <glm/glm.hpp>
    namespace PASS {
    struct Light { glm::vec4 position; glm::vec3 colour; float radius; };
    struct Uniforms { glm::mat4 view, projection; Light lights[8]; };
    struct Pass {
        Uniforms uniforms;
        std::vector<Light> lights;
        std::map<std::string, std::shared_ptr<Uniforms>> views;
        std::unordered_map<int, std::function<void(Light&)>> updates;
    };
    void update(Pass& pass, Light light) {
        pass.lights.push_back(light);
        pass.views[\"main\"] = std::make_shared<Uniforms>(Pass(pass).uniforms);
        pass.updates[0] = [&pass](Light& moved) { moved.position = pass.uniforms.view * moved.position; };
    }
    }";

fn build_programs(folder: &Path) -> [PathBuf; 3] {
    let tool = |name: &str, arguments: &[&str]| run(Command::new(name).args(arguments).current_dir(folder));
    std::fs::write(folder.join("pass.cpp"), PASS).expect("the folder is writable");
    let objects: Vec<String> = (0..16).map(|number| format!("pass{number}.o")).collect();
    for (number, object) in objects.iter().enumerate() {
        tool("g++", &["-g", "-fPIC", "-c", &format!("-DPASS=pass{number}"), "pass.cpp", "-o", object]);
    }
    // `-O0` keeps equal strings apart, as they would be if the copies differed.
    let link = |name: &str, copies: usize| {
        let mut arguments = vec!["-shared", "-O0", "--allow-multiple-definition", "-o", name];
        arguments.extend(objects.iter().map(String::as_str).cycle().take(copies * objects.len()));
        tool("ld.lld", &arguments);
        folder.join(name)
    };
    let small = link("small", 1);
    let large = link("large", 1_000_000_000_u64.div_ceil(dwarf_size(&small)) as usize + 1);
    tool("objcopy", &["--compress-debug-sections=zlib", "large", "compressed"]);
    [small, large, folder.join("compressed")]
}
