//! Parses the command lines of shader compilers. Each compiler is described by a table of its flags.

use shaderpact_contract::DefineValue;

use crate::config::variants::Settings;
use crate::config::{Target, macro_name};

/// What the value of a flag is.
#[derive(Clone, Copy, PartialEq)]
enum Meaning {
    Define,
    Undefine,
    Include,
    Stage,
    Target,
    Output,
    /// The value does not matter here, but it must not be taken for a source.
    Other,
}

pub(super) struct Compiler {
    programs: &'static [&'static str],
    /// The flags that take a value: as the next word, after `=` or, if they have one letter, joined to it.
    flags: &'static [(&'static str, Meaning)],
    /// Flags that take no value, although they look like one of `flags`.
    switches: &'static [&'static str],
    /// The flags with which it compiles nothing.
    no_compile_flags: &'static [&'static str],
    /// Substrings of the flags that move members, bindings or locations.
    layout_flags: &'static [&'static str],
    /// The value of a macro that is defined without one.
    default_macro_value: &'static str,
}

const COMPILERS: [Compiler; 4] = {
    use Meaning::{Define, Include, Other, Output, Stage, Target, Undefine};
    [
        Compiler {
            programs: &["glslc"],
            flags: &[
                ("-D", Define),
                ("-I", Include),
                ("-o", Output),
                ("-fshader-stage", Stage),
                ("--target-env", Target),
                ("--target-spv", Target),
                ("-MF", Other),
                ("-MT", Other),
                ("-flimit-file", Other),
                ("-x", Other),
            ],
            switches: &[],
            no_compile_flags: &["-E", "-M", "-MM"],
            layout_flags: &["-fauto-", "-fhlsl-offsets", "-fhlsl-iomap", "-binding"],
            default_macro_value: "",
        },
        Compiler {
            programs: &["glslang", "glslangvalidator"],
            flags: &[
                ("-D", Define),
                ("--D", Define),
                ("--define-macro", Define),
                ("-U", Undefine),
                ("--U", Undefine),
                ("--undef-macro", Undefine),
                ("-I", Include),
                ("-o", Output),
                ("-S", Stage),
                ("--target-env", Target),
                ("--depfile", Other),
            ],
            // Alone, `-D` says that the source is HLSL.
            switches: &["-D"],
            no_compile_flags: &["-E"],
            layout_flags: &["--auto-map-", "--amb", "--aml", "--hlsl-offsets", "--hlsl-iomap", "-binding"],
            default_macro_value: "",
        },
        // The entry points of a Slang or HLSL source are checked together, so their commands make one build.
        Compiler {
            programs: &["slangc"],
            flags: &[
                ("-D", Define),
                ("-U", Undefine),
                ("-I", Include),
                ("-o", Output),
                ("-depfile", Other),
                ("-r", Other),
                ("-reflection-json", Other),
            ],
            switches: &["-obfuscate", "-output-includes"],
            no_compile_flags: &["-E", "-output-preprocessor"],
            layout_flags: &["-layout", "-shift", "-fvk-bind-globals", "-bindless-space-index"],
            default_macro_value: "",
        },
        Compiler {
            programs: &["dxc"],
            flags: &[
                ("-D", Define),
                ("-I", Include),
                ("-Fo", Output),
                ("-Fh", Other),
                ("-Fc", Other),
                ("-Fd", Other),
                ("-Fe", Other),
                ("-MF", Other),
            ],
            switches: &[],
            no_compile_flags: &["-P", "-M"],
            layout_flags: &["-layout", "-shift", "-fvk-bind-", "-fvk-stage-io-order", "-Zpr", "-enable-16bit-types"],
            default_macro_value: "1",
        },
    ]
};

/// One source of one command, with its paths as they are written.
pub(super) struct Invocation {
    pub source: String,
    pub output: Option<String>,
    pub settings: Settings,
}

/// The last part of a program's path, in lower case and without `.exe`.
pub(super) fn program_name(word: &str) -> String {
    let name = word.rsplit(['/', '\\']).next().unwrap_or(word).to_ascii_lowercase();
    name.strip_suffix(".exe").unwrap_or(&name).to_owned()
}

/// Whether a line is worth splitting into words.
pub(super) fn may_be_in(line: &str) -> bool {
    let line = line.to_ascii_lowercase();
    COMPILERS.iter().flat_map(|compiler| compiler.programs).any(|program| line.contains(program))
}

/// The programs whose lines are read, for a message.
pub(super) fn names() -> String {
    Vec::from_iter(COMPILERS.iter().map(|compiler| compiler.programs[0])).join(", ")
}

/// The compiler that a command runs, and its arguments. A timestamp, a counter or a launcher may come before it.
pub(super) fn find(words: &[String]) -> Option<(&'static Compiler, &[String])> {
    let (at, compiler) = words.iter().enumerate().find_map(|(at, word)| {
        let name = program_name(word);
        let compiler = COMPILERS.iter().find(|compiler| compiler.programs.contains(&&*name))?;
        // In `generate --compiler glslc` and `-DGLSLC=/bin/glslc` it is only an argument.
        let is_value = at > 0 && words[at - 1].starts_with('-') && words[at - 1] != "--";
        (!is_value && !word.starts_with('-') && !word.contains('=')).then_some((at, compiler))
    })?;
    let is_printed = words[..at].iter().any(|word| word == "echo");
    let arguments = &words[at + 1..];
    // A sentence such as "Running glslc on sky.frag" has no flag, and a word that is no file.
    let is_command = arguments.iter().any(|word| word.starts_with(['-', '@'])) || arguments.iter().all(|w| is_file(w));
    (is_command && !is_printed).then_some((compiler, arguments))
}

/// Whether a word is a source. The values of the flags that no table has are numbers and words without an extension.
fn is_file(word: &str) -> bool {
    let extension = program_name(word).rsplit_once('.').map(|(_, extension)| extension.to_owned());
    extension.is_some_and(|text| text.starts_with(char::is_alphabetic) && !matches!(&*text, "conf" | "spvasm"))
}

impl Compiler {
    /// The meaning of a flag, and its value unless that is the next word.
    fn flag<'a>(&self, word: &'a str) -> Option<(Meaning, Option<&'a str>)> {
        let exact = self.flags.iter().find(|(flag, _)| *flag == word).map(|&(_, meaning)| (meaning, None));
        let joined = |&(flag, meaning): &(&str, Meaning)| {
            let rest = word.strip_prefix(flag)?;
            Some((meaning, Some(if flag.len() == 2 { rest } else { rest.strip_prefix('=')? })))
        };
        exact.or_else(|| self.flags.iter().find_map(joined)).filter(|_| !self.switches.contains(&word))
    }

    pub fn parse(&self, arguments: &[String]) -> Result<Vec<Invocation>, String> {
        if arguments.iter().any(|word| self.no_compile_flags.contains(&&**word)) {
            return Ok(Vec::new());
        }
        let mut settings = Settings::default();
        let mut sources = Vec::new();
        let mut output = None;
        let mut words = arguments.iter().peekable();
        while let Some(word) = words.next() {
            if let Some((meaning, value)) = self.flag(word) {
                let value = value.or_else(|| words.next().map(|next| &**next));
                match (meaning, value.ok_or_else(|| format!("`{word}` needs a value"))?) {
                    (Meaning::Output, path) => output = Some(path.to_owned()),
                    (meaning, value) => self.apply(meaning, value, &mut settings)?,
                }
            } else if !word.starts_with('-') {
                sources.extend(is_file(word).then(|| (word, settings.stage.clone())));
            } else if self.layout_flags.iter().any(|part| word.contains(part)) {
                let values = std::iter::from_fn(|| words.next_if(|next| !next.starts_with('-') && !is_file(next)));
                settings.layout_flags.push(values.fold(word.clone(), |flag, value| format!("{flag} {value}")));
            }
        }
        settings.defines.sort();
        // In glslc a stage applies to the sources after it. In the others it applies to all.
        let invocation = |(source, stage): (&String, Option<String>)| {
            let stage = if self.programs == ["glslc"] { stage } else { settings.stage.clone() };
            Invocation {
                source: source.clone(),
                output: output.clone(),
                settings: Settings { stage, ..settings.clone() },
            }
        };
        Ok(sources.into_iter().map(invocation).collect())
    }

    fn apply(&self, meaning: Meaning, value: &str, settings: &mut Settings) -> Result<(), String> {
        match meaning {
            Meaning::Define | Meaning::Undefine => {
                let (name, replacement) = value.split_once('=').unwrap_or((value, self.default_macro_value));
                settings.defines.retain(|(other, _)| macro_name(other) != macro_name(name));
                settings.undefined.retain(|other| other != name);
                match meaning {
                    Meaning::Define => settings.defines.push(DefineValue::Text(replacement).define(name)?),
                    _ => settings.undefined.push(name.to_owned()),
                }
            }
            Meaning::Include => settings.include.push(value.to_owned()),
            Meaning::Stage => settings.stage = Some(value.to_owned()),
            Meaning::Target => settings.target = settings.target.max(target(value)),
            Meaning::Output | Meaning::Other => {}
        }
        Ok(())
    }
}

/// The version of Vulkan that a word names, or the first that takes the version of SPIR-V that it names.
fn target(word: &str) -> Option<Target> {
    Some(match &*word.replace("spirv", "spv") {
        "vulkan" | "vulkan1.0" | "spv1.0" => Target::Vulkan10,
        "vulkan1.1" | "spv1.1" | "spv1.2" | "spv1.3" => Target::Vulkan11,
        "vulkan1.2" | "spv1.4" | "spv1.5" => Target::Vulkan12,
        "vulkan1.3" | "spv1.6" => Target::Vulkan13,
        "vulkan1.4" => Target::Vulkan14,
        _ => return None,
    })
}
