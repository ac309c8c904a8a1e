//! Compiles a folder of GLSL files to [`Program`]s.

mod code;
mod dependence;
mod error;
mod flow;
mod harden;
mod reload;
mod resources;
mod sources;
mod subset;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use shaderpact_contract::{Contract, Options, preprocess};
use shaderpact_guard::{Config, Guard};

use self::code::Code;
pub use self::error::Error;
use self::resources::Resources;
use crate::link::HOOK_VALUE;
use crate::{Hook, Program};

impl Hook {
    const ALL: [Self; 3] = [Self::Displace, Self::Surface, Self::Pass];

    fn function(self) -> &'static str {
        match self {
            Self::Displace => "displace",
            Self::Surface => "surface",
            Self::Pass => "pass",
        }
    }

    fn argument(self) -> &'static str {
        match self {
            Self::Displace => "Vertex",
            Self::Surface => "Surface",
            Self::Pass => "Pixel",
        }
    }

    fn header(self) -> &'static str {
        if self == Self::Pass { "shaderpact/pass.glsl" } else { "shaderpact/surface.glsl" }
    }

    /// Returns a shader that only calls the function. The user's text comes last, so that its macros cannot change this
    /// code. Every hook is compiled for the fragment stage, so that one file can hold both `displace` and `surface`.
    fn caller(self, file: &str) -> String {
        let header = self.header();
        let function = self.function();
        let argument = self.argument();
        format!(
            "#version 460\n#include <{header}>\n{argument} {HOOK_VALUE};\nvoid {function}(inout {argument} value);\n\
             void main() {{ {function}({HOOK_VALUE}); }}\n#include \"{file}\"\n"
        )
    }
}

/// Compiles the shaders of one folder.
#[derive(Clone, Debug)]
pub struct Compiler {
    folder: PathBuf,
    headers: PathBuf,
}

impl Compiler {
    /// `headers` is the renderer's folder that holds `shaderpact/surface.glsl`.
    pub fn new(folder: impl Into<PathBuf>, headers: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), headers: headers.into() }
    }

    /// Compiles and checks one shader, given by its path within the folder.
    pub fn compile(&self, file: &str) -> Result<Program, Error> {
        let path = self.folder.join(file);
        let hooks = self.scan(file).hooks()?;
        let header = self.headers.join(hooks[0].header());
        let modules = self.compile_guarded(file, &hooks, &header)?;

        let load = |files: &[&Path]| Contract::load(files, &self.options()).0;
        let contract = load(&[&header, &path]);
        let resources = Resources::new(&load(&[&header]), &contract, &path)?;
        let mut compiled = BTreeMap::new();
        let mut results = BTreeMap::new();
        for (&hook, words) in hooks.iter().zip(modules) {
            let code = Code::read(&words, &path)?;
            subset::check(&code, hook)?;
            let bindings = resources.bind(&code, words)?;
            if hook != Hook::Pass {
                results.insert(hook, dependence::Results::new(&code, &bindings)?);
            }
            compiled.insert(hook, harden::harden(&code, hook, &bindings));
        }
        let constants = contract.constants.iter().map(|constant| (constant.name.clone(), constant.value.to_glsl()));
        Ok(Program {
            interface: resources.interface(&hooks),
            hooks: compiled,
            dependence: dependence::of_shadow(&results),
            constants: constants.collect(),
            header: self.tokens(&header),
        })
    }

    /// Compiles each hook and checks it with the guard. The user's file is the contract, as it is for `limits!`.
    fn compile_guarded(&self, file: &str, hooks: &[Hook], header: &Path) -> Result<Vec<Vec<u32>>, Error> {
        let scratch = tempfile::tempdir().map_err(|cause| Error::io(&std::env::temp_dir(), &cause))?;
        let name = |hook: &Hook| format!("calls-{}.frag", hook.function());
        for hook in hooks {
            let caller = scratch.path().join(name(hook));
            fs::write(&caller, hook.caller(file)).map_err(|cause| Error::io(&caller, &cause))?;
        }
        let config = Config::from_paths(&[header, &self.folder.join(file)], &[scratch.path()]);
        let guard = Guard::new(config.include(&self.include_folders()));
        let (mut report, modules) = guard.compile();
        if !report.passed() {
            report.unverified.clear();
            return Err(Error::Guard(report.entries(guard.config().folder(), false).trim_end().to_owned()));
        }
        let words = |hook| modules.iter().find(|module| module.name.ends_with(&name(hook))).map(|it| it.words.clone());
        let missing = || Error::in_file(&self.folder.join(file), "the guard made no module of it");
        hooks.iter().map(|hook| words(hook).ok_or_else(missing)).collect()
    }

    /// Where `#include` looks, after the folder of the including file.
    pub(crate) fn include_folders(&self) -> [&Path; 2] {
        [&self.headers, &self.folder]
    }

    fn tokens(&self, file: &Path) -> String {
        let text = preprocess(file, &self.options());
        text.tokens.iter().map(|token| text.text(token)).collect::<Vec<_>>().join(" ")
    }

    fn options(&self) -> Options {
        Options { include_dirs: self.include_folders().map(Path::to_owned).into(), ..Options::default() }
    }
}
