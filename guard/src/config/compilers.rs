//! The external programs that the guard may run: `[slang]`, `[hlsl]` and `[[command]]`.

use std::time::Duration;

use serde::Deserialize;
use toml::Spanned;

use super::{Listed, matches};
use crate::{Error, Location};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(120);

#[derive(Clone, Debug, Default)]
pub(crate) struct Compilers {
    pub slang: CompilerSettings,
    pub hlsl: CompilerSettings,
    pub commands: Vec<Command>,
}

/// How the sources of one language are compiled.
#[derive(Clone, Debug)]
pub(crate) struct CompilerSettings {
    pub is_enabled: bool,
    /// A name on the `PATH`, or a path from the configuration's folder.
    pub program: Option<String>,
    pub flags: Vec<String>,
    pub timeout: Duration,
}

impl Default for CompilerSettings {
    fn default() -> Self {
        Self { is_enabled: true, program: None, flags: Vec::new(), timeout: DEFAULT_TIMEOUT }
    }
}

/// A program that turns a source into SPIR-V.
#[derive(Clone, Debug)]
pub(crate) struct Command {
    pub files: Vec<(glob::Pattern, Listed)>,
    pub program: String,
    pub arguments: Vec<String>,
    pub timeout: Duration,
}

impl Command {
    pub const INPUT: &str = "{input}";
    pub const OUTPUT: &str = "{output}";
    pub const DEPFILE: &str = "{depfile}";
    // The next two expand to any number of arguments, so each must be an argument of its own.
    pub const DEFINES: &str = "{defines}";
    pub const INCLUDES: &str = "{includes}";

    pub fn mentions(&self, placeholder: &str) -> bool {
        self.arguments.iter().any(|argument| argument.contains(placeholder))
    }
}

impl Compilers {
    /// The first command that takes a file.
    pub fn command_for(&self, file: &str) -> Option<&Command> {
        self.commands.iter().find(|command| command.files.iter().any(|(pattern, _)| matches(pattern, file)))
    }
}

type Seconds = Option<std::num::NonZeroU32>;
type Locate<'a> = &'a dyn Fn(std::ops::Range<usize>) -> Location;

fn timeout(seconds: Seconds) -> Duration {
    seconds.map_or(DEFAULT_TIMEOUT, |seconds| Duration::from_secs(seconds.get().into()))
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct CompilerTable {
    compile: Option<bool>,
    compiler: Option<String>,
    flags: Vec<Spanned<String>>,
    timeout: Seconds,
}

impl CompilerTable {
    pub fn read(&self, locate: Locate) -> Result<CompilerSettings, Error> {
        for flag in &self.flags {
            // The guard must know the macros and the include folders itself, to follow what a source reads.
            let key = match flag.get_ref().get(..2) {
                Some("-I") => "include",
                Some("-D") => "defines",
                _ => continue,
            };
            return Err(Error::new(locate(flag.span()), format!("give this under `{key}`, and not as a flag")));
        }
        Ok(CompilerSettings {
            is_enabled: self.compile.unwrap_or(true),
            program: self.compiler.clone(),
            flags: self.flags.iter().map(|flag| flag.get_ref().clone()).collect(),
            timeout: timeout(self.timeout),
        })
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct CommandTable {
    files: Spanned<Vec<Spanned<String>>>,
    run: Spanned<Vec<String>>,
    timeout: Seconds,
}

impl CommandTable {
    pub fn read(&self, locate: Locate, path: &dyn Fn(&Spanned<String>) -> Listed) -> Result<Command, Error> {
        let fault = |message: &str| Error::new(locate(self.run.span()), message);
        let (program, arguments) = self.run.get_ref().split_first().ok_or_else(|| fault("`run` names no program"))?;
        if program.contains('{') {
            return Err(fault("`run` starts with the program alone; no shell splits it, so list each argument"));
        }
        for list in [Command::DEFINES, Command::INCLUDES] {
            if arguments.iter().any(|argument| argument.contains(list) && argument != list) {
                return Err(fault(&format!("`{list}` must be an argument of its own")));
            }
        }
        if self.files.get_ref().is_empty() {
            return Err(Error::new(locate(self.files.span()), "a command needs at least one pattern of files"));
        }
        let pattern = |listed: Listed| match glob::Pattern::new(&listed.path) {
            Ok(pattern) => Ok((pattern, listed)),
            Err(error) => Err(Error::new(listed.location, error.msg)),
        };
        Ok(Command {
            files: self.files.get_ref().iter().map(path).map(pattern).collect::<Result<_, _>>()?,
            program: program.clone(),
            arguments: arguments.to_vec(),
            timeout: timeout(self.timeout),
        })
    }
}
