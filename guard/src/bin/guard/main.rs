//! The `guard` command: a shell around the library.

// `println!` and `eprintln!` panic when their pipe is closed.
#![deny(clippy::print_stdout, clippy::print_stderr)]

mod arguments;
mod terminal;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser};
use shaderpact_guard::{Api, Config, Draft, Error, Format, Generator, Guard, HostLanguage, Math, Report};

use crate::arguments::{Arguments, Command, Compiler, ConfigFile, Emit, Language, PlainFormat, Setup};
use crate::terminal::{Progress, Terminal};

const CONFIG: &str = "guard.toml";
const NO_PATHS: &[&Path] = &[];

fn main() -> ExitCode {
    let Arguments { command, color } = Arguments::parse();
    let terminal = Terminal::new(color);
    let format = if let Command::Check { format, .. } = command { format } else { Format::Human };
    let status = run(command, &terminal).unwrap_or_else(|error| match format {
        Format::Human => terminal.complain(&error.into(), Path::new(".")),
        format => terminal.report(&error.into(), format, Path::new(".")),
    });
    ExitCode::from(status)
}

/// Runs a command, and returns its exit status.
fn run(command: Command, terminal: &Terminal) -> Result<u8, Error> {
    Ok(match command {
        Command::Check { paths, setup, format, no_cache, logs } => {
            let (guard, progress) = Progress::of(checker(paths, setup, &logs.build_log, no_cache)?, "checking");
            let report = guard.check();
            drop(progress);
            terminal.report(&report, format, guard.config().folder())
        }
        Command::Bless { approved, lower, config } => {
            let guard = Guard::new(config.load()?);
            let report = guard.bless(&approved.iter().map(PathBuf::as_path).collect::<Vec<_>>(), lower);
            print_blessing(&report, guard.config().folder(), terminal)
        }
        Command::Init { path, compiler, logs, dry_run } => {
            let default = if Path::new("shaders").is_dir() { "shaders" } else { "." };
            let given = compiler.apply(Config::from_paths(NO_PATHS, NO_PATHS))?.build_logs(&logs.build_log)?;
            let draft = Draft::from_config(given, &path.unwrap_or(default.into()))?;
            if dry_run {
                let files = draft.files.iter().map(|(name, text)| format!("==> {name} <==\n{text}\n"));
                terminal.print(&files.collect::<String>(), 0);
            } else {
                draft.write()?;
            }
            terminal.print(&draft.render(terminal.color), 0)
        }
        Command::Pair { dry_run, config } => {
            let additions = Guard::new(config.load()?).find_pairs()?;
            if dry_run {
                terminal.print(&additions.text, 0);
            } else {
                additions.write()?;
            }
            terminal.print(&additions.render(terminal.color), 0)
        }
        Command::Reflect { files, format, compiler } => {
            let config = compiler.apply(Config::from_paths(NO_PATHS, &files))?;
            let (text, report) = Guard::new(config).reflect(format == PlainFormat::Json);
            terminal.print(&text, if report.passed() { 0 } else { terminal.complain(&report, Path::new(".")) })
        }
        Command::Emit(arguments) => emit(&arguments, terminal)?,
        Command::Mutate { format, config } => mutate(Guard::new(config.load()?), format, terminal),
        Command::Print { file } => terminal.print(file.text(), 0),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "guard", &mut script);
            terminal.print(&String::from_utf8_lossy(&script), 0)
        }
    })
}

fn print_blessing(report: &Report, folder: &Path, terminal: &Terminal) -> u8 {
    if !report.passed() {
        return terminal.complain(report, folder);
    }
    let summary = format!(
        "blessed: uses of shared names: {}; prebuilt modules: {}; newly accepted as unverified: {}\n",
        report.checked.locked_uses,
        report.checked.modules,
        report.unverified.len()
    );
    terminal.print(&(report.entries(folder, terminal.color) + &summary), 0)
}

fn emit(arguments: &Emit, terminal: &Terminal) -> Result<u8, Error> {
    let language = arguments.host_language();
    let language =
        language.unwrap_or_else(|message| Arguments::command().error(ErrorKind::InvalidValue, message).exit());
    let guard = Guard::new(arguments.setup.load(NO_PATHS)?);
    let report = match (&arguments.check, &arguments.out) {
        (Some(file), _) => guard.check_emitted(&language, file),
        (_, Some(file)) => guard.emit_to(&language, file),
        (None, None) => match guard.emit(&language) {
            Ok(code) => return Ok(terminal.print(&code, 0)),
            Err(report) => *report,
        },
    };
    Ok(if report.passed() { 0 } else { terminal.complain(&report, guard.config().folder()) })
}

impl Emit {
    fn host_language(&self) -> Result<HostLanguage, String> {
        let mut style = self.style.style()?;
        match self.lang {
            Language::Rust | Language::Ash | Language::Wgpu if self.plain_arrays => style.math = Some(Math::Arrays),
            Language::Rust | Language::Ash | Language::Wgpu => {}
            Language::Cpp | Language::C => style.namespace = self.namespace.clone().or(Some("contract".to_owned())),
            Language::VulkanH => style.namespace = self.namespace.clone(),
        }
        let pipelines = |api, style| {
            let generator = Generator::new(api).style(style);
            HostLanguage::Pipelines(self.contract_module.clone().into_iter().fold(generator, Generator::contract))
        };
        Ok(match self.lang {
            Language::Rust => HostLanguage::Styled(shaderpact_guard::Language::Rust, style),
            Language::Cpp => HostLanguage::Styled(shaderpact_guard::Language::Cpp, style),
            Language::C => HostLanguage::Styled(shaderpact_guard::Language::C, style),
            Language::Ash => pipelines(Api::Ash, style),
            Language::Wgpu => pipelines(Api::Wgpu, style),
            Language::VulkanH => pipelines(Api::VulkanH, style),
        })
    }
}

fn mutate(guard: Guard, format: PlainFormat, terminal: &Terminal) -> u8 {
    let (guard, progress) = Progress::of(guard, "mutating");
    let result = guard.mutate();
    drop(progress);
    match result {
        Ok(trial) => {
            let text = if format == PlainFormat::Json { trial.json() } else { trial.to_string() };
            terminal.print(&text, u8::from(!trial.passed()))
        }
        Err(report) => {
            terminal.warn("the tree must pass `guard check` before it is broken on purpose\n\n");
            terminal.complain(&report, guard.config().folder())
        }
    }
}

/// The guard that `guard check` runs. The paths narrow the configuration if there is one, and otherwise replace it.
fn checker(mut paths: Vec<PathBuf>, mut setup: Setup, logs: &[PathBuf], no_cache: bool) -> Result<Guard, Error> {
    // A single path may name the configuration, or the folder that holds it.
    if let [path] = &paths[..]
        && setup.file.config.is_none()
        && setup.contract.is_empty()
    {
        let is_config = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
        let config = if is_config { path.clone() } else { path.join(CONFIG) };
        if is_config || config.exists() {
            setup.file.config = Some(config);
            paths.clear();
        }
    }
    let has_file = setup.contract.is_empty() && (paths.is_empty() || setup.file.find().is_some());
    let config = if paths.is_empty() { setup.load(&["."])? } else { setup.load_for(has_file, &paths)? };
    let guard = Guard::new(config.build_logs(logs)?);
    let guard = if has_file && !paths.is_empty() { guard.only(&paths) } else { guard };
    let cache = guard.config().folder().join(".guard-cache");
    Ok(if has_file && !no_cache { guard.cache(cache) } else { guard })
}

impl ConfigFile {
    fn find(&self) -> Option<PathBuf> {
        let depth = std::env::current_dir().map_or(1, |folder| folder.ancestors().count());
        let mut above = (0..depth).map(|up| PathBuf::from("../".repeat(up)).join(CONFIG));
        self.config.clone().or_else(|| above.find(|file| file.symlink_metadata().is_ok()))
    }

    fn load(&self) -> Result<Config, Error> {
        let loaded = Config::load(self.find().unwrap_or(CONFIG.into()));
        loaded.map(|config| config.debug_info(&self.debug_info)).map_err(|mut error| {
            if self.find().is_none() {
                error.message = format!("there is no {CONFIG} here or above; draft one with `guard init`");
            }
            error
        })
    }
}

impl Setup {
    /// Loads `guard.toml` or, if a contract is named, makes a configuration of that contract and `shaders`.
    fn load(&self, shaders: &[impl AsRef<Path>]) -> Result<Config, Error> {
        self.load_for(self.contract.is_empty(), shaders)
    }

    fn load_for(&self, has_file: bool, shaders: &[impl AsRef<Path>]) -> Result<Config, Error> {
        self.compiler.apply(if has_file { self.file.load()? } else { Config::from_paths(&self.contract, shaders) })
    }
}

impl Compiler {
    fn apply(&self, config: Config) -> Result<Config, Error> {
        let mut defines = self.define.iter().map(|define| define.split_once('=').unwrap_or((define, "1")));
        defines.try_fold(config.include(&self.include), |config, (name, value)| config.define(name, value))
    }
}
