//! The guard in a build script.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs, io, process};

use crate::emit::emit;
use crate::interface::Interface;
use crate::interface::generate::{MODULE_FOLDER, Words};
use crate::project::{Depth, interface, make_report};
use crate::{CompiledModule, Config, Error, Format, Generator, Guard, HostLanguage, Language, Report, Style};

/// The file in `OUT_DIR` that lists the files of the last run.
const WRITTEN: &str = "shaderpact-modules.txt";

/// The most unverified items that a build warns of one by one.
const MAX_WARNINGS: usize = 5;

/// Compiles and checks the shaders of a `guard.toml`, from a build script. See [`Build`].
///
/// ```no_run
/// // In build.rs:
/// shaderpact_guard::build("guard.toml");
/// ```
pub fn build(config: impl AsRef<Path>) -> Compiled {
    Build::new(config).run()
}

/// The guard in a build script.
///
/// It compiles every source, checks those very words, and writes them under `OUT_DIR`: `shaders/sky.frag` becomes
/// `shaders/sky.frag.spv`, and its variant `night` becomes `shaders/sky.frag.night.spv`. The second stage of `sky.glsl`
/// becomes `sky.glsl.vert.spv`, beside the first in `sky.glsl.spv`.
///
/// Cargo runs it again only when a file that it read changes, or one is added to a folder that it searched.
///
/// ```no_run
/// let built = shaderpact_guard::Build::new("guard.toml").host(["src"]).run();
/// println!("cargo::rustc-env=PUSH_BYTES={}", built.config.device().max_push_constants_size);
/// ```
#[derive(Clone, Debug)]
#[must_use = "nothing is checked until `run` is called"]
pub struct Build {
    config: PathBuf,
    host: Option<Vec<PathBuf>>,
    generator: Option<Generator>,
    contract_style: Option<Style>,
}

/// The results of a build that passed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Compiled {
    /// The configuration, for its device profile.
    pub config: Config,
    /// Every build of every source.
    pub modules: Vec<CompiledModule>,
    /// The description of the pipelines, if their code was asked for.
    pub interface: Option<Interface>,
}

impl Build {
    /// Takes the path of `guard.toml`, relative to the crate.
    pub fn new(config: impl AsRef<Path>) -> Self {
        Self { config: config.as_ref().to_owned(), host: None, generator: None, contract_style: None }
    }

    /// Names the folders of host code, in place of the configured ones. See [`Guard::host`].
    pub fn host(self, folders: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        Self { host: Some(folders.into_iter().map(|folder| folder.as_ref().to_owned()).collect()), ..self }
    }

    /// Also writes the host's side of every pipeline to `pipelines.rs` in `OUT_DIR`, for the crate to `include!`.
    ///
    /// ```no_run
    /// use shaderpact_guard::{Api, Build};
    ///
    /// Build::new("guard.toml").pipelines(Api::Ash).run();
    /// ```
    pub fn pipelines(self, generator: impl Into<Generator>) -> Self {
        Self { generator: Some(generator.into()), ..self }
    }

    /// Also writes the contract as Rust to `contract.rs` in `OUT_DIR`, for the crate to `include!`.
    ///
    /// This serves a contract in Slang or HLSL, which `limits!` cannot read.
    ///
    /// ```no_run
    /// use shaderpact_guard::{Build, Style};
    ///
    /// Build::new("guard.toml").emit_contract(Style::default()).run();
    /// ```
    pub fn emit_contract(self, style: Style) -> Self {
        Self { contract_style: Some(style), ..self }
    }

    /// Runs the guard. On a finding or an error it prints the report and ends the build script with a failure.
    pub fn run(self) -> Compiled {
        self.try_run().unwrap_or_else(|report| {
            let color = env::var("CARGO_TERM_COLOR").is_ok_and(|choice| choice == "always");
            eprint!("{}", report.render(Format::Human, self.config.parent().unwrap_or(Path::new("")), color));
            process::exit(report.exit_status().into())
        })
    }

    fn try_run(&self) -> Result<Compiled, Box<Report>> {
        let fail = |error: Error| Box::new(Report::from(error));
        let outside = || Error::in_file("OUT_DIR", "it is not set; outside a build script, use `Guard::compile`");
        let out = PathBuf::from(env::var_os("OUT_DIR").ok_or_else(outside).map_err(fail)?);
        let mut guard = Guard::new(Config::load(&self.config).map_err(fail)?);
        if let Some(folders) = &self.host {
            guard = guard.host(folders);
        }
        let project = if self.generator.is_some() { guard.project.with_generated_structs() } else { guard.project };
        let analysis = project.analyze_uncached(Depth::KeepModules).map_err(fail)?;
        let report = make_report(&project, &analysis);
        if !report.passed() {
            return Err(report.into());
        }
        warn(&report);
        let real_out = out.canonicalize().unwrap_or_else(|_| out.clone());
        analysis.inputs(&project.config).iter().for_each(|input| watch(input, &real_out));
        let modules = analysis.modules();
        let mut files: Vec<_> =
            modules.iter().map(|module| (module.output.clone(), little_endian(&module.words))).collect();
        let interface = self.generator.as_ref().map(|_| interface(&project, &analysis)).transpose()?;
        if let Some((generator, interface)) = self.generator.as_ref().zip(interface.as_ref()) {
            files.extend(generated_files(generator, interface)?);
        }
        if let Some(style) = &self.contract_style {
            let code = emit(&project, &HostLanguage::Styled(Language::Rust, style.clone()))?;
            files.push(("contract.rs".to_owned(), code.into_bytes()));
        }
        write(&files, &out).map_err(|error| fail(Error::unwritable(out.display().to_string(), &error)))?;
        Ok(Compiled { config: project.config, modules, interface })
    }
}

fn little_endian(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// The code of the pipelines, and the modules that it embeds, in the byte order of the target.
fn generated_files(generator: &Generator, interface: &Interface) -> Result<Vec<(String, Vec<u8>)>, Box<Report>> {
    let is_big_endian = env::var("CARGO_CFG_TARGET_ENDIAN").is_ok_and(|order| order == "big");
    let to_bytes = if is_big_endian { u32::to_be_bytes } else { u32::to_le_bytes };
    let modules = interface.modules.iter().map(|module| {
        (format!("{MODULE_FOLDER}/{}.spv", module.name), module.words.iter().copied().flat_map(to_bytes).collect())
    });
    let code = generator.code_with(interface, Words::InFiles)?;
    Ok(modules.chain([(generator.file_name().to_owned(), code.into_bytes())]).collect())
}

/// Prints a cargo warning for each item that is unverified and not accepted.
fn warn(report: &Report) {
    let unaccepted: Vec<_> = report.unverified.iter().filter(|entry| !entry.accepted).collect();
    for entry in unaccepted.iter().take(MAX_WARNINGS) {
        tell_cargo("warning", &format!("unverified: {}: {}", entry.file, entry.message));
    }
    if unaccepted.len() > MAX_WARNINGS {
        let more = unaccepted.len() - MAX_WARNINGS;
        tell_cargo(
            "warning",
            &format!("unverified: {more} more; `guard check` lists them, and `guard bless` accepts them"),
        );
    }
}

fn tell_cargo(key: &str, value: &str) {
    // A line end in a name would start another instruction to cargo.
    println!("cargo::{key}={}", value.replace(char::is_control, " "));
}

/// Tells cargo to watch a file or a whole folder. The build's own output is left out, since it always looks changed.
fn watch(path: &Path, out: &Path) {
    if !path.canonicalize().is_ok_and(|real| out.starts_with(real)) {
        return tell_cargo("rerun-if-changed", &path.display().to_string());
    }
    if !path.join("CACHEDIR.TAG").exists() {
        let visible = fs::read_dir(path)
            .into_iter()
            .flatten()
            .flatten()
            .filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
        visible.for_each(|entry| watch(&entry.path(), out));
    }
}

/// Writes the files that have changed. Removes the modules whose source is gone, so that none is embedded unchecked.
fn write(files: &[(String, Vec<u8>)], out: &Path) -> io::Result<()> {
    let mut outputs = BTreeSet::new();
    for (name, bytes) in files {
        if !outputs.insert(&**name) {
            return Err(io::Error::other(format!("two builds would both be written to {name}")));
        }
        let path = out.join(name);
        if !fs::read(&path).is_ok_and(|old| old == *bytes) {
            fs::create_dir_all(path.parent().unwrap_or(out))?;
            fs::write(path, bytes)?;
        }
    }
    for gone in fs::read_to_string(out.join(WRITTEN)).unwrap_or_default().lines().filter(|old| !outputs.contains(old)) {
        fs::remove_file(out.join(gone))
            .or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })?;
    }
    fs::write(out.join(WRITTEN), Vec::from_iter(outputs).join("\n"))
}
