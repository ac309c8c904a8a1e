//! The arguments of `limits!`. The macro and the guard's reader of Rust both parse them here.

use std::path::{Path, PathBuf};

use crate::emit::Style;
use crate::load::has_extension;
use crate::{Contract, ContractSettings, Diagnostic, DiagnosticKind, Files, Options};

const EXPECTED: &str = "expected a path in quotes, or one of `include = [\"dir\"]`, `defines = { NAME = 1 }`, \
    `plain_arrays`, `math = mint`, `types = { vec3 = Path }`, `derive = [Trait]`, `omit = [Default]`, \
    `pad(Block) = 256`, `constructors`, `exact_push_blocks` and `reflection`";

const NO_COMPILER: &str = "`limits!` runs no compiler of Slang or HLSL; call `Build::emit_contract` in a build script, \
    or commit the output of `guard emit --lang rust`";

/// A token of Rust, with only the distinctions that the arguments need.
#[derive(Clone, Debug)]
pub enum CallToken<Span> {
    /// A string literal, by its value.
    Text(String, Span),
    /// Any other literal, a name or one character of punctuation, as it is spelled.
    Word(String, Span),
    /// The tokens in a pair of brackets. The character is `(` for round brackets, and `[` for any others.
    Group(char, Vec<Self>, Span),
}

use CallToken::{Group, Text, Word};

impl<Span: Copy> CallToken<Span> {
    fn span(&self) -> Span {
        match self {
            Text(_, span) | Word(_, span) | Group(_, _, span) => *span,
        }
    }

    fn word(&self) -> &str {
        if let Word(word, _) = self { word } else { "" }
    }
}

/// A message, and the token that it is about.
type ArgumentError<Span> = (String, Span);

/// What one call of `limits!` asks for. Its paths start from the folder of `Cargo.toml`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Call {
    /// The paths of headers, and of any `guard.toml` whose contract is to be read.
    pub paths: Vec<String>,
    /// The folders that `#include` searches.
    pub include: Vec<String>,
    /// The name and the replacement of each macro.
    pub defines: Vec<(String, String)>,
    /// How the code is written.
    pub style: Style,
}

/// What a [`Call`] reads, with each `guard.toml` replaced by what it says.
#[derive(Clone, Debug, Default)]
pub struct CallInputs {
    /// The files of the contract.
    pub headers: Vec<PathBuf>,
    /// The folders that `#include` searches.
    pub include: Vec<PathBuf>,
    /// The name and the replacement of each macro.
    pub defines: Vec<(String, String)>,
    /// The path of each `guard.toml` that was read.
    pub configurations: Vec<PathBuf>,
}

impl Call {
    /// Reads the arguments. `whole` is the place of the call.
    pub fn parse<Span: Copy>(tokens: &[CallToken<Span>], whole: Span) -> Result<Self, ArgumentError<Span>> {
        let mut call = Self::default();
        for argument in split(tokens) {
            call.add(argument)?;
        }
        if call.paths.is_empty() {
            return Err(("expected the path of a header or of guard.toml, relative to Cargo.toml".to_owned(), whole));
        }
        Ok(call)
    }

    fn add<Span: Copy>(&mut self, argument: &[CallToken<Span>]) -> Result<(), ArgumentError<Span>> {
        let first = &argument[0];
        let mut set = |key: &str, value: &str| self.style.set(key, value).map_err(|message| (message, first.span()));
        let (key, value) = assignment(argument);
        // `derive(A, B)` applies to two structs, and `derive` to all.
        let owners: Vec<String> = match key {
            [_] => vec![String::new()],
            [_, Group('(', names, _)] => split(names).map(|name| to_text(name) + "=").collect(),
            _ => return Err((EXPECTED.to_owned(), first.span())),
        };
        match (first.word(), key, value) {
            (_, [Text(path, _)], None) => self.paths.push(path.clone()),
            ("include", [_], Some([Group(_, list, _)])) => {
                for folder in split(list) {
                    let [Text(path, _)] = folder else {
                        return Err(("expected a path in quotes".to_owned(), folder[0].span()));
                    };
                    self.include.push(path.clone());
                }
            }
            ("defines", [_], Some([Group(_, list, _)])) => {
                self.defines.extend(split(list).map(define).collect::<Result<Vec<_>, _>>()?);
            }
            ("plain_arrays", [_], None) => set("math", "arrays")?,
            (flag @ ("constructors" | "exact_push_blocks" | "reflection"), [_], None) => {
                set(&flag.replace('_', "-"), "")?
            }
            ("math", [_], Some(library)) => set("math", &to_text(library))?,
            ("types", [_], Some([Group(_, list, _)])) => split(list).try_for_each(|map| set("type", &to_text(map)))?,
            ("pad", [_, _], Some(bytes)) => {
                owners.iter().try_for_each(|owner| set("pad", &format!("{owner}{}", to_text(bytes))))?;
            }
            (key @ ("derive" | "omit"), _, Some([Group(_, list, _)])) => {
                for owner in &owners {
                    split(list).try_for_each(|name| set(key, &format!("{owner}{}", to_text(name))))?;
                }
            }
            _ => return Err((EXPECTED.to_owned(), first.span())),
        }
        Ok(())
    }

    /// Finds what the call reads. `join` gives the path that a name leads to from a folder.
    pub fn inputs(
        &self,
        package: &Path,
        files: &dyn Files,
        join: &dyn Fn(&Path, &str) -> PathBuf,
    ) -> Result<CallInputs, Diagnostic> {
        let include = self.include.iter().map(|name| join(package, name)).collect();
        let mut inputs = CallInputs { include, ..CallInputs::default() };
        for path in self.paths.iter().map(|name| join(package, name)) {
            if has_extension(&path, "toml") {
                inputs.add_configuration(path, files, join)?;
            } else if needs_compiler(&path) {
                return Err(Diagnostic::of_file(DiagnosticKind::Unsupported, NO_COMPILER.to_owned(), &path));
            } else {
                inputs.headers.push(path);
            }
        }
        inputs.defines.retain(|(name, _)| self.defines.iter().all(|(overriding, _)| overriding != name));
        inputs.defines.extend_from_slice(&self.defines);
        Ok(inputs)
    }
}

impl CallInputs {
    fn add_configuration(
        &mut self,
        path: PathBuf,
        files: &dyn Files,
        join: &dyn Fn(&Path, &str) -> PathBuf,
    ) -> Result<(), Diagnostic> {
        let source = files.read(&path).map_err(|error| Diagnostic::unreadable(&path, error))?;
        let settings = ContractSettings::parse(&source)?;
        if settings.headers.is_empty() {
            let message = format!("{} lists no file under `contract`", path.display());
            return Err(Diagnostic::of_file(DiagnosticKind::Io, message, &path));
        }
        let folder = path.parent().unwrap_or(&path);
        for (name, location) in settings.headers {
            if needs_compiler(name.as_ref()) {
                return Err(Diagnostic::new(DiagnosticKind::Unsupported, NO_COMPILER, location));
            }
            self.headers.push(join(folder, &name));
        }
        self.include.extend(settings.include.iter().map(|(name, _)| join(folder, name)));
        self.defines.extend(settings.defines);
        self.configurations.push(path);
        Ok(())
    }

    /// Reads the contract through `files`.
    pub fn load(&self, files: std::sync::Arc<dyn Files>) -> (Contract, Vec<Diagnostic>) {
        let options =
            Options { include_dirs: self.include.clone(), defines: self.defines.clone(), files, ..Options::default() };
        Contract::load(&self.headers, &options)
    }
}

/// Whether a file is Slang or HLSL, whose layouts only their own compilers know.
fn needs_compiler(path: &Path) -> bool {
    ["slang", "hlsl", "hlsli"].iter().any(|extension| has_extension(path, extension))
}

/// Splits tokens at the commas outside the angle brackets of a type, and drops empty parts.
fn split<Span: Copy>(tokens: &[CallToken<Span>]) -> impl Iterator<Item = &[CallToken<Span>]> {
    let mut depth = 0;
    let is_separator = move |token: &CallToken<Span>| {
        depth += i32::from(token.word() == "<") - i32::from(token.word() == ">");
        depth <= 0 && token.word() == ","
    };
    tokens.split(is_separator).filter(|run| !run.is_empty())
}

/// Splits tokens at the first `=`, if there is one.
fn assignment<Span: Copy>(tokens: &[CallToken<Span>]) -> (&[CallToken<Span>], Option<&[CallToken<Span>]>) {
    let equals = tokens.iter().position(|token| token.word() == "=");
    equals.map_or((tokens, None), |at| (&tokens[..at], Some(&tokens[at + 1..])))
}

/// Joins tokens, with a space only between two words. A string keeps its quotes, so no option accepts it.
fn to_text<Span: Copy>(tokens: &[CallToken<Span>]) -> String {
    let in_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut text = String::new();
    for token in tokens {
        let next = match token {
            Text(value, _) => format!("{value:?}"),
            Word(word, _) => word.clone(),
            Group('[', inner, _) => format!("[{}]", to_text(inner)),
            Group(_, inner, _) => format!("({})", to_text(inner)),
        };
        if text.ends_with(in_word) && next.starts_with(in_word) {
            text.push(' ');
        }
        text += &next;
    }
    text
}

/// Parses `NAME`, `NAME = 4` or `NAME = "any GLSL"`.
fn define<Span: Copy>(tokens: &[CallToken<Span>]) -> Result<(String, String), ArgumentError<Span>> {
    let (name, value) = match assignment(tokens) {
        ([Word(name, _)], None) => (name, "1".to_owned()),
        ([Word(name, _)], Some([Text(text, _)])) => (name, text.clone()),
        ([Word(name, _)], Some(value @ [_])) => (name, to_text(value)),
        ([Word(name, _)], Some(value @ [minus, Word(..)])) if minus.word() == "-" => (name, to_text(value)),
        _ => return Err(("expected `NAME`, `NAME = 4` or `NAME = \"any GLSL\"`".to_owned(), tokens[0].span())),
    };
    Ok((name.trim_start_matches("r#").to_owned(), value))
}
