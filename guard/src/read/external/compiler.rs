//! Chooses `slangc` or `dxc` for a language, and builds its command line.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use shaderpact_contract::{BlockKind, Options, Packing, Stage};

use super::entries::{self, EntryPoint};
use super::staging::{Staging, Texts};
use super::{Language, Memo, find_program, flags, identity, messages, process};
use crate::config::{CompilerSettings, Target};
use crate::read::Compilation;
use crate::{Config, Error};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Dialect {
    Slangc,
    Dxc,
}

#[derive(Clone, Debug)]
pub(crate) struct Compiler {
    pub program: PathBuf,
    pub(super) dialect: Dialect,
    /// Whether `slangc` compiles HLSL only because there is no `dxc`.
    pub is_fallback: bool,
    language: Language,
    flags: Vec<String>,
    /// The flags of a logged command that this compiler does not have.
    pub unknown_flags: Vec<String>,
    target: Target,
    timeout: Duration,
}

/// Why a language has no compiler, as a message.
pub(crate) enum Unavailable {
    /// No compiler is installed, or the configuration turns it off. That is not an error in itself.
    Absent(&'static str),
    /// The one that the configuration names is missing.
    Misconfigured(String),
}

impl Unavailable {
    pub fn message(&self) -> &str {
        match self {
            Self::Absent(message) => message,
            Self::Misconfigured(message) => message,
        }
    }
}

/// One compilation.
pub(super) struct Request<'a> {
    pub file: &'a str,
    pub texts: Texts,
    pub options: &'a Options,
    pub entries: &'a [EntryPoint],
    /// Whether the resources that no code uses must be in the module too.
    pub keeps_unused: bool,
}

impl Compiler {
    pub fn find(config: &Config, language: Language) -> Result<Self, Unavailable> {
        let find = |settings: &CompilerSettings, usual: &str| match &settings.program {
            Some(name) => find_program(name, config.folder()).map(Some).ok_or_else(|| {
                Unavailable::Misconfigured(format!(
                    "cannot compile it: {} names `{name}`, which is no program",
                    config.name
                ))
            }),
            None => Ok(find_program(usual, config.folder())),
        };
        let (settings, usual) = match language {
            Language::Slang => (&config.compilers.slang, "slangc"),
            Language::Hlsl => (&config.compilers.hlsl, "dxc"),
        };
        if !settings.is_enabled {
            return Err(Unavailable::Absent("its layouts and bindings were not read, since `compile` is false"));
        }
        let own = find(settings, usual)?;
        let is_fallback = own.is_none() && language == Language::Hlsl;
        let program = if is_fallback { find(&config.compilers.slang, "slangc")? } else { own };
        let program = program.ok_or(Unavailable::Absent(match language {
            Language::Slang => {
                "its layouts and bindings were not read; install `slangc` (the Vulkan SDK has it), or set `[slang] compiler`"
            }
            Language::Hlsl => {
                "its layouts and bindings were not read; install `dxc` (the Vulkan SDK has it), or set `[hlsl] compiler`"
            }
        }))?;
        let is_named_slang = program.file_name().is_some_and(|name| name.to_string_lossy().contains("slang"));
        let is_slangc = language == Language::Slang || is_fallback || is_named_slang;
        Ok(Self {
            program,
            dialect: if is_slangc { Dialect::Slangc } else { Dialect::Dxc },
            is_fallback,
            language,
            flags: settings.flags.clone(),
            unknown_flags: Vec::new(),
            target: config.target,
            timeout: settings.timeout,
        })
    }

    /// Adds the flags of a logged command that move members or bindings, each given with its values.
    /// One that the configuration has too is left as it is there.
    pub fn with_logged_flags(mut self, logged: &[String]) -> Self {
        let mut added = Vec::new();
        for flag in logged {
            match flags::translate(flag, self.dialect) {
                Some(words) if words.first().is_some_and(|name| self.has_flag(&[name])) => {}
                Some(words) => added.extend(words.into_iter().map(str::to_owned)),
                None => self.unknown_flags.push(flag.clone()),
            }
        }
        self.flags.append(&mut added);
        self
    }

    fn has_flag(&self, flags: &[&str]) -> bool {
        self.flags.iter().any(|flag| flags.contains(&flag.as_str()))
    }

    /// Whether DXC would place vectors by its own, relaxed rule, which `slangc` does not have.
    pub fn may_differ_from_dxc(&self) -> bool {
        self.is_fallback && !self.has_flag(&["-fvk-use-gl-layout", "-fvk-use-dx-layout", "-fvk-use-scalar-layout"])
    }

    /// The packing that gives the structs in a block of this kind the alignments that the flags do.
    pub(super) fn packing(&self, kind: BlockKind) -> Packing {
        match kind {
            _ if self.has_flag(&["-fvk-use-scalar-layout", "-force-glsl-scalar-layout", "-fvk-use-c-layout"]) => {
                Packing::Scalar
            }
            BlockKind::Uniform => Packing::Std140,
            BlockKind::Reference => Packing::Scalar,
            _ if self.has_flag(&["-fvk-use-dx-layout"]) => Packing::Scalar,
            _ => Packing::Std430,
        }
    }

    /// Whether each entry point needs its `[shader("…")]`, since the command line names none.
    pub(super) fn needs_shader_attributes(&self, entries: &[EntryPoint]) -> bool {
        self.dialect == Dialect::Slangc || dxc_profile(entries).is_none()
    }

    /// Runs the compiler, unless `memo` already has the result under the name that comes with it.
    pub(super) fn compile(&self, request: &Request, memo: Option<(&Memo, &str)>) -> Compilation {
        let arguments = self.arguments(request);
        let compile = || {
            let unwritable =
                |error| vec![Error::in_file(request.file, format!("cannot copy it for its compiler: {error}"))];
            let staging = Staging::new(&request.texts).map_err(unwritable)?;
            let mut command = Command::new(&self.program);
            let output_flag = if self.dialect == Dialect::Dxc { "-Fo" } else { "-o" };
            command.current_dir(&staging.root).args(&arguments).arg(output_flag).arg(staging.output());
            match process::run(&mut command, Some(&staging.output()), self.timeout) {
                Ok(words) => Ok(staging.restore_names(&words)),
                Err(failure) => Err(messages::errors(&failure, request.file, &|path| staging.name(path))),
            }
        };
        let Some((memo, build)) = memo else { return compile() };
        memo.get_or_compile(build, &format!("{} {arguments:?} {:?}", identity(&self.program), request.texts), compile)
    }

    fn arguments(&self, request: &Request) -> Vec<String> {
        let mut arguments = match self.dialect {
            Dialect::Slangc => self.slangc_arguments(request),
            Dialect::Dxc => self.dxc_arguments(request),
        };
        arguments.extend(define_flags(request.options));
        arguments.extend(include_flags(request.options));
        arguments.extend(self.flags.iter().cloned());
        arguments.push(as_argument(request.file));
        arguments
    }

    fn slangc_arguments(&self, request: &Request) -> Vec<String> {
        let profile = match self.target {
            Target::Vulkan10 => "spirv_1_0",
            Target::Vulkan11 => "spirv_1_3",
            Target::Vulkan12 => "spirv_1_5",
            Target::Vulkan13 | Target::Vulkan14 => "spirv_1_6",
        };
        let language = if self.language == Language::Hlsl { "hlsl" } else { "slang" };
        let mut arguments = vec!["-target", "spirv", "-O0", "-g1", "-lang", language];
        if !self.has_flag(&["-profile"]) {
            arguments.extend(["-profile", profile]);
        }
        arguments.extend(request.keeps_unused.then_some("-preserve-params"));
        arguments.into_iter().map(str::to_owned).collect()
    }

    fn dxc_arguments(&self, request: &Request) -> Vec<String> {
        let mut arguments = vec!["-spirv", "-O0", "-fspv-debug=line"];
        if !self.flags.iter().any(|flag| flag.starts_with("-fspv-target-env")) {
            arguments.push(match self.target {
                Target::Vulkan10 => "-fspv-target-env=vulkan1.0",
                Target::Vulkan11 => "-fspv-target-env=vulkan1.1",
                Target::Vulkan12 => "-fspv-target-env=vulkan1.2",
                Target::Vulkan13 | Target::Vulkan14 => "-fspv-target-env=vulkan1.3",
            });
        }
        match dxc_profile(request.entries) {
            Some((profile, entry)) => arguments.extend(["-T", profile, "-E", entry]),
            None => arguments.extend(["-T", "lib_6_6"]),
        }
        arguments.extend(request.keeps_unused.then_some("-fspv-preserve-bindings"));
        arguments.into_iter().map(str::to_owned).collect()
    }
}

/// The profile and the name of the only entry point. With several entry points, or one for ray tracing, DXC compiles a
/// library instead.
fn dxc_profile(entries: &[EntryPoint]) -> Option<(&'static str, &str)> {
    let [entry] = entries else { return None };
    let stage: Stage = entry.stage?;
    Some((entries::dxc_profile(stage)?, &entry.name))
}

pub(super) fn define_flags(options: &Options) -> impl Iterator<Item = String> {
    options.defines.iter().map(|(name, value)| format!("-D{name}={value}"))
}

pub(super) fn include_flags(options: &Options) -> impl Iterator<Item = String> {
    options.include_dirs.iter().map(|folder| format!("-I{}", folder.display()))
}

/// A file's name in a form that no program takes for a flag or for a response file.
pub(super) fn as_argument(file: &str) -> String {
    if file.starts_with(['-', '@']) { Path::new(".").join(file).display().to_string() } else { file.to_owned() }
}
