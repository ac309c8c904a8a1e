//! Compiles the shaders, has the guard check the modules that are embedded, and generates their pipelines and the
//! device profile for the renderer.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;

use shaderpact_guard::interface::Interface;
use shaderpact_guard::{Api, Build, DeviceProfile, Generator, Style};

fn main() -> Result<(), Box<dyn Error>> {
    // A checkout on Windows has text files in place of the links to `shaders` and `guard.toml`.
    let has_links = Path::new("shaders").is_dir();
    let package = PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR").ok_or("cargo sets CARGO_MANIFEST_DIR")?);
    // This takes the parent, and does not append `..`, which Windows leaves unresolved in a path that starts with `\\?\`.
    let root = if has_links { &package } else { package.parent().ok_or("the crate is not in its repository")? };
    let config = root.join("guard.toml");
    let host = if has_links { "src" } else { "runtime/src" };
    println!("cargo::rustc-check-cfg=cfg(without_links)");
    if !has_links {
        println!("cargo::rustc-cfg=without_links");
    }

    let generator = Generator::new(Api::Ash).contract("crate::contract");
    // `ShaderWatcher` compares an edited contract with the one that is emitted here.
    let built = Build::new(&config).host([host]).pipelines(generator.clone()).emit_contract(Style::default()).run();
    let out = PathBuf::from(std::env::var_os("OUT_DIR").ok_or("cargo sets OUT_DIR")?);

    // A user's build script and `ShaderWatcher` both need to find the public headers.
    let headers = root.join("shaders").join("include");
    println!("cargo::metadata=include={}", headers.display());
    println!("cargo::rustc-env=SHADERPACT_INCLUDE={}", headers.display());
    println!("cargo::rustc-env=SHADERPACT_CONFIG={}", config.display());
    println!("cargo::rustc-env=SHADERPACT_HOST={host}");

    let mut interface = built.interface.ok_or("the pipelines were asked for")?;
    link_modules(&mut interface, &out)?;
    let code = generator.code(&interface).map_err(|report| format!("{report:?}"))?;
    std::fs::write(out.join("pipelines_without_words.rs"), code)?;
    Ok(std::fs::write(out.join("profile.rs"), profile_code(built.config.device()))?)
}

/// The features and the limits that the renderer checks a device for.
fn profile_code(device: &DeviceProfile) -> String {
    macro_rules! limits {
        ($($limit:ident),*) => { [$(format!("({0:?}, {1}, has.{0})", stringify!($limit), device.$limit)),*] };
    }
    let limits = limits!(
        max_push_constants_size,
        max_uniform_buffer_range,
        max_storage_buffer_range,
        max_bound_descriptor_sets,
        max_per_stage_descriptor_uniform_buffers,
        max_per_stage_descriptor_storage_buffers,
        max_per_stage_descriptor_samplers,
        max_per_stage_descriptor_sampled_images,
        max_per_stage_descriptor_storage_images,
        max_compute_work_group_invocations,
        max_compute_shared_memory_size
    );
    let features = &device.features;
    let count = limits.len();
    let limits = limits.join(", ");
    format!(
        "pub const FEATURES: &[&str] = &{features:?};
        pub fn limits(has: &ash::vk::PhysicalDeviceLimits) -> [(&'static str, u32, u32); {count}] {{ [{limits}] }}"
    )
}

/// Moves the words of the modules to an object file of their own, which `src/vulkan/linked.rs` reads.
///
/// An edit to a shader then changes nothing in the crate's own code, so an incremental build optimises none of it again.
fn link_modules(interface: &mut Interface, out: &Path) -> Result<(), Box<dyn Error>> {
    let supplies = interface.supplies();
    let to_bytes = if std::env::var("CARGO_CFG_TARGET_ENDIAN")? == "big" { u32::to_be_bytes } else { u32::to_le_bytes };
    let mut bytes = Vec::new();
    let mut bounds = vec![0];
    for module in &mut interface.modules {
        bytes.extend(std::mem::take(&mut module.words).into_iter().flat_map(to_bytes));
        bounds.push(bytes.len());
    }
    bytes.extend(supplies);
    bounds.push(bytes.len());
    let names: Vec<_> = interface.modules.iter().map(|module| &module.build).collect();
    std::fs::write(out.join("module_names.rs"), format!("&{names:?}"))?;
    std::fs::write(out.join("linked.bin"), &bytes)?;

    let bound_count = bounds.len();
    let byte_count = bytes.len();
    let source = format!(
        "#![no_std] #![allow(warnings, unsafe_code)]
        #[repr(C, align(4))] pub struct Aligned([u8; {byte_count}]);
        #[unsafe(no_mangle)] pub static SHADERPACT_BYTES: Aligned = Aligned(*include_bytes!(\"linked.bin\"));
        #[unsafe(no_mangle)] pub static SHADERPACT_BOUNDS: [usize; {bound_count}] = {bounds:?};"
    );
    std::fs::write(out.join("linked.rs"), source)?;
    let mut rustc = Command::new(std::env::var("RUSTC")?);
    rustc.args(["--edition=2024", "--crate-type=lib", "--emit=obj", "--target", &std::env::var("TARGET")?]);
    rustc.args(std::env::var("CARGO_ENCODED_RUSTFLAGS")?.split_terminator('\x1f'));
    if !rustc.arg("-o").arg(out.join("linked.o")).arg(out.join("linked.rs")).status()?.success() {
        return Err("rustc could not make an object of the modules".into());
    }
    Ok(cc::Build::new().object(out.join("linked.o")).try_compile("shaderpact_modules")?)
}
