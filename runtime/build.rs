//! Compiles the shaders, has the guard check the very modules that are embedded, and hands the renderer their
//! pipelines and the device profile.

use std::path::{Path, PathBuf};

use shaderpact_guard::{Api, Build, Generator};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // A checkout on Windows has text files in place of the links to `shaders` and `guard.toml`.
    let has_links = Path::new("shaders").is_dir();
    let root = if has_links { "" } else { "../" };
    println!("cargo::rustc-check-cfg=cfg(without_links)");
    if !has_links {
        println!("cargo::rustc-cfg=without_links");
    }

    let generator = Generator::new(Api::Ash).contract("crate::contract");
    let built = Build::new(format!("{root}guard.toml")).host(["src"]).pipelines(generator).run();
    let out = PathBuf::from(std::env::var_os("OUT_DIR").ok_or("cargo sets OUT_DIR")?);

    // The public headers: for a user's build script, and for `ShaderWatcher`.
    let package = std::env::var("CARGO_MANIFEST_DIR")?;
    let headers = format!("{package}/{root}shaders/include");
    println!("cargo::metadata=include={headers}\ncargo::rustc-env=SHADERPACT_INCLUDE={headers}");
    println!("cargo::rustc-env=SHADERPACT_CONFIG={package}/{root}guard.toml");

    // What `ShaderWatcher` holds edited shaders and an edited contract against.
    std::fs::write(out.join("supplies.bin"), built.interface.ok_or("the pipelines were asked for")?.supplies())?;
    let language = shaderpact_guard::HostLanguage::Rust { plain_arrays: false };
    let contract = shaderpact_guard::Guard::new(built.config.clone()).emit(&language);
    std::fs::write(out.join("contract.rs"), contract.map_err(|report| format!("{report:?}"))?)?;

    let device = built.config.device();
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
    let (features, count, limits) = (&device.features, limits.len(), limits.join(", "));
    let profile = format!(
        "pub const FEATURES: &[&str] = &{features:?};
        pub fn limits(has: &ash::vk::PhysicalDeviceLimits) -> [(&'static str, u32, u32); {count}] {{ [{limits}] }}"
    );
    Ok(std::fs::write(out.join("profile.rs"), profile)?)
}
