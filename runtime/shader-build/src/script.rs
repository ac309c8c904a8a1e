//! The entry point for a user's build script.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs, process};

use crate::generate::{self, Shader};
use crate::{Compiler, Error};

/// Compiles and guards every shader under a folder of the crate, for `shaderpact_runtime::include_shaders!`.
///
/// A shader is a `.glsl` file that defines `surface`, `displace` or `pass`. If one is refused, this prints why and ends
/// the build script with a failure. Cargo runs the script again when the folder, or a file that was included, changes.
///
/// ```no_run
/// // In build.rs:
/// shaderpact_build::shaders("shaders");
/// ```
pub fn shaders(folder: impl AsRef<Path>) {
    if let Err(errors) = build(folder.as_ref()) {
        errors.iter().for_each(|error| eprintln!("{error}\n"));
        process::exit(1);
    }
}

fn build(folder: &Path) -> Result<(), Vec<Error>> {
    let variable = |name: &str, fix: &str| {
        let unset = || vec![Error::in_file(Path::new("Cargo.toml"), format!("cargo has not set {name}; {fix}"))];
        env::var_os(name).map(PathBuf::from).ok_or_else(unset)
    };
    let out = variable("OUT_DIR", "call this from a build script")?.join("shaderpact");
    let headers = variable("DEP_SHADERPACT_RUNTIME_INCLUDE", "list shaderpact-runtime under [dependencies]")?;
    let compiler = Compiler::new(folder, headers);
    watch(folder);

    let mut shaders = BTreeMap::new();
    let mut errors = Vec::new();
    for file in compiler.shaders().map_err(|error| vec![error])? {
        compiler.inputs(&file).iter().for_each(|input| watch(input));
        match compiler.compile(&file) {
            Ok(program) => {
                let name = generate::module_name(&file);
                if let Some(Shader { file: other, .. }) =
                    shaders.insert(name.clone(), Shader { file: file.clone(), program })
                {
                    let message = format!("this and {other} would both be the module `{name}`; rename one");
                    errors.push(Error::in_file(&folder.join(file), message));
                }
            }
            // An error in a header is found once for each shader that includes it, and is reported once.
            Err(error) if errors.contains(&error) => {}
            Err(error) => errors.push(error),
        }
    }
    if !errors.is_empty() {
        return Err(errors);
    }
    write(&shaders, &compiler, &out).map_err(|cause| vec![Error::io(&out, &cause)])
}

fn write(shaders: &BTreeMap<String, Shader>, compiler: &Compiler, out: &Path) -> std::io::Result<()> {
    fs::create_dir_all(out)?;
    for (index, shader) in shaders.values().enumerate() {
        fs::write(out.join(generate::program_file(index)), shader.program.to_bytes())?;
    }
    fs::write(out.join("shaders.rs"), generate::rust(shaders, compiler.include_folders()))
}

fn watch(path: &Path) {
    // A line end in a name would start another instruction to cargo.
    println!("cargo::rerun-if-changed={}", path.display().to_string().replace(char::is_control, " "));
}
