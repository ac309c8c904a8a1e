//! The arguments of `limits!`. The macro and the guard's reader of Rust both understand them through this module.

use std::path::{Path, PathBuf};

use crate::emit::Style;
use crate::load::has_extension;
use crate::{Contract, ContractSettings, Diagnostic, DiagnosticKind, Files, Options};

const EXPECTED: &str = "expected a path in quotes, or one of `include = [\"dir\"]`, `defines = { NAME = 1 }`, \
    `plain_arrays`, `math = mint`, `types = { vec3 = Path }`, `derive = [Trait]`, `omit = [Default]`, \
    `pad(Block) = 256`, `constructors`, `exact_push_blocks` and `reflection`";

/// A token of Rust, as far as the arguments need it.
#[derive(Clone, Debug)]
pub enum CallToken<Span> {
    /// A string literal, by its value.
    Text(String, Span),
    /// Any other literal, a name or one character of punctuation, as it is spelled.
    Word(String, Span),
    /// What stands in brackets: `(` for round ones, and `[` for any others.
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
type Refusal<Span> = (String, Span);

/// What one call of `limits!` asks for. Its paths start from the folder of `Cargo.toml`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Call {
    /// Headers, and any `guard.toml` that stands for its own.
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
    /// Each `guard.toml`.
    pub configurations: Vec<PathBuf>,
}

impl Call {
    /// Reads the arguments. `whole` is the place of the call.
    pub fn parse<Span: Copy>(tokens: &[CallToken<Span>], whole: Span) -> Result<Self, Refusal<Span>> {
        let mut call = Self::default();
        for argument in split(tokens) {
            call.add(argument)?;
        }
        if call.paths.is_empty() {
            return Err(("expected the path of a header or of guard.toml, relative to Cargo.toml".to_owned(), whole));
        }
        Ok(call)
    }

    fn add<Span: Copy>(&mut self, argument: &[CallToken<Span>]) -> Result<(), Refusal<Span>> {
        let first = &argument[0];
        let mut set = |key: &str, value: &str| self.style.set(key, value).map_err(|message| (message, first.span()));
        let (key, value) = assignment(argument);
        // `derive(A, B)` applies to two structs, and `derive` to all.
        let owners: Vec<String> = match key {
            [_] => vec![String::new()],
            [_, Group('(', names, _)] => split(names).map(|name| spelled(name) + "=").collect(),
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
            ("math", [_], Some(library)) => set("math", &spelled(library))?,
            ("types", [_], Some([Group(_, list, _)])) => split(list).try_for_each(|map| set("type", &spelled(map)))?,
            ("pad", [_, _], Some(bytes)) => {
                owners.iter().try_for_each(|owner| set("pad", &format!("{owner}{}", spelled(bytes))))?;
            }
            (key @ ("derive" | "omit"), _, Some([Group(_, list, _)])) => {
                for owner in &owners {
                    split(list).try_for_each(|name| set(key, &format!("{owner}{}", spelled(name))))?;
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
            } else {
                inputs.headers.push(path);
            }
        }
        inputs.defines.retain(|(name, _)| self.defines.iter().all(|(own, _)| own != name));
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
        let fault = |message| Diagnostic { kind: DiagnosticKind::Io, message, file: path.clone(), location: None };
        let source = files.read(&path).map_err(|error| fault(format!("cannot read {}: {error}", path.display())))?;
        let settings = ContractSettings::parse(&source)?;
        if settings.headers.is_empty() {
            return Err(fault(format!("{} lists no file under `contract`", path.display())));
        }
        let folder = path.parent().unwrap_or(&path);
        for (name, location) in settings.headers {
            if ["slang", "hlsl", "hlsli"].iter().any(|extension| has_extension(name.as_ref(), extension)) {
                let message = "`limits!` runs no compiler of Slang or HLSL; use `guard emit --lang rust`";
                return Err(Diagnostic::new(DiagnosticKind::Unsupported, message, location));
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

/// The runs of tokens between commas, but for those in the angle brackets of a type. None is empty.
fn split<Span: Copy>(tokens: &[CallToken<Span>]) -> impl Iterator<Item = &[CallToken<Span>]> {
    let mut depth = 0;
    let is_separator = move |token: &CallToken<Span>| {
        depth += i32::from(token.word() == "<") - i32::from(token.word() == ">");
        depth <= 0 && token.word() == ","
    };
    tokens.split(is_separator).filter(|run| !run.is_empty())
}

/// What stands before the first `=`, and what after it.
fn assignment<Span: Copy>(tokens: &[CallToken<Span>]) -> (&[CallToken<Span>], Option<&[CallToken<Span>]>) {
    let equals = tokens.iter().position(|token| token.word() == "=");
    equals.map_or((tokens, None), |at| (&tokens[..at], Some(&tokens[at + 1..])))
}

/// Tokens as text, with a space only between two words. A literal stays one, and no option takes it.
fn spelled<Span: Copy>(tokens: &[CallToken<Span>]) -> String {
    let in_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut text = String::new();
    for token in tokens {
        let next = match token {
            Text(value, _) => format!("{value:?}"),
            Word(word, _) => word.clone(),
            Group('[', inner, _) => format!("[{}]", spelled(inner)),
            Group(_, inner, _) => format!("({})", spelled(inner)),
        };
        if text.ends_with(in_word) && next.starts_with(in_word) {
            text.push(' ');
        }
        text += &next;
    }
    text
}

/// `NAME`, `NAME = 4` or `NAME = "any GLSL"`.
fn define<Span: Copy>(tokens: &[CallToken<Span>]) -> Result<(String, String), Refusal<Span>> {
    let (name, value) = match assignment(tokens) {
        ([Word(name, _)], None) => (name, "1".to_owned()),
        ([Word(name, _)], Some([Text(text, _)])) => (name, text.clone()),
        ([Word(name, _)], Some(value @ [_])) => (name, spelled(value)),
        ([Word(name, _)], Some(value @ [minus, Word(..)])) if minus.word() == "-" => (name, spelled(value)),
        _ => return Err(("expected `NAME`, `NAME = 4` or `NAME = \"any GLSL\"`".to_owned(), tokens[0].span())),
    };
    Ok((name.trim_start_matches("r#").to_owned(), value))
}
