//! Reads the structs and constants of Rust from its source, so that a build script can check them before the crate
//! compiles.
//!
//! Each file is parsed at most once, into a [`Summary`], and only when a query needs it. A [`Resolver`] answers the
//! query from summaries, as rustc would. It never guesses: where something cannot be known, the result says what.

mod cargo;
mod cfg;
mod known;
mod limits;
mod memo;
mod parse;
mod paths;
mod resolve;
pub(crate) mod scan;
mod syntax;
#[cfg(test)]
mod tests;
mod tokens;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use shaderpact_contract::{Call, Diagnostic, Files, HostConstant, HostStruct, Source};

use self::cargo::Cargo;
use self::cfg::Target;
pub(crate) use self::limits::LimitsCall;
use self::memo::Memo;
use self::resolve::Resolver;
use self::syntax::{ItemKind, Summary};
pub(crate) use self::tokens::tokens;
use super::token::{is_in_word, words};

type Parsed = Result<Arc<Summary>, Diagnostic>;

/// Whether Cargo's features may decide what a file declares.
pub(crate) fn may_test_features(source: &Source) -> bool {
    source.text().lines().any(|line| line.contains("cfg") && line.contains("feature"))
}

/// Reads Rust files and the manifests above them, all through one [`Files`].
pub(crate) struct RustReader<'a> {
    files: &'a dyn Files,
    cargo: Cargo<'a>,
    summaries: Memo<PathBuf, Parsed>,
    known_crates: Memo<&'static str, Parsed>,
    /// What `limits!` expands to, by package and arguments.
    expansions: Memo<(PathBuf, Call), Parsed>,
}

impl<'a> RustReader<'a> {
    /// In a build script, results also depend on Cargo's `CARGO_CFG_*` and `CARGO_FEATURE_*` variables.
    pub fn new(files: &'a dyn Files) -> Self {
        let variables = std::env::vars_os();
        let variables = variables.filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        Self::for_target(files, Target::new(variables))
    }

    fn for_target(files: &'a dyn Files, target: Target) -> Self {
        Self {
            files,
            cargo: Cargo::new(files, target),
            summaries: Memo::default(),
            known_crates: Memo::default(),
            expansions: Memo::default(),
        }
    }

    /// The wanted structs and unions that a file declares, and its aliases that give a generic struct its arguments.
    ///
    /// A struct that derives several layouts is returned once for each that differs. crevice's layouts have the packing
    /// `Std140` or `Std430`, and are meant for blocks of that packing.
    pub fn structs(&self, file: &str, wanted: &dyn Fn(&str) -> bool) -> Result<Vec<HostStruct>, Diagnostic> {
        let source = self.source(Path::new(file))?;
        if !["struct", "union", "type"].iter().any(|keyword| may_declare(source.text(), keyword, wanted)) {
            return Ok(Vec::new());
        }
        let summary = self.summary(Path::new(file))?;
        let types = summary.items().filter(|item| match &item.kind {
            ItemKind::Struct(..) | ItemKind::Union(..) => true,
            ItemKind::Alias(parameters, _) => parameters.is_empty(),
            _ => false,
        });
        let names: HashSet<&str> = types.map(|item| &*item.name).filter(|name| wanted(name)).collect();
        if names.is_empty() {
            Ok(Vec::new())
        } else {
            self.resolve(file, &summary, |resolver| resolver.structs(&names))
        }
    }

    /// The wanted constants, statics, enum variants and flags that a file declares, if they can be evaluated.
    pub fn constants(&self, file: &str, wanted: &dyn Fn(&str) -> bool) -> Result<Vec<HostConstant>, Diagnostic> {
        let source = self.source(Path::new(file))?;
        let text = source.text();
        let may_have_variant = || text.contains("enum") && words(text).any(wanted);
        if !["const", "static"].iter().any(|keyword| may_declare(text, keyword, wanted)) && !may_have_variant() {
            return Ok(Vec::new());
        }
        let summary = self.summary(Path::new(file))?;
        let mut names = HashSet::new();
        for item in summary.items() {
            match &item.kind {
                ItemKind::Value(_) | ItemKind::Associated(..) => _ = names.insert(&*item.name),
                ItemKind::Enum(_, variants) => names.extend(variants.iter().map(|variant| &*variant.name)),
                _ => {}
            }
        }
        names.retain(|name| *name != "_" && wanted(name));
        if names.is_empty() {
            Ok(Vec::new())
        } else {
            self.resolve(file, &summary, |resolver| resolver.constants(&names))
        }
    }

    /// The calls of `limits!` in a file, except those that `cfg` disables.
    pub fn limits_calls(&self, file: &str) -> Result<Vec<LimitsCall>, Diagnostic> {
        let source = self.source(Path::new(file))?;
        let opens_arguments = |rest: &str| rest.trim_start().starts_with(['(', '[', '{']);
        if !source.text().split("limits!").skip(1).any(opens_arguments) {
            return Ok(Vec::new());
        }
        self.resolve(file, &self.summary(Path::new(file))?, Resolver::limits_calls)
    }

    fn resolve<'r, T: Send>(
        &'r self,
        file: &str,
        summary: &Arc<Summary>,
        query: impl FnOnce(&mut Resolver<'r>) -> Vec<T> + Send,
    ) -> Result<Vec<T>, Diagnostic> {
        let package = self.cargo.package_of(Path::new(file))?;
        Ok(parse::on_deep_stack(|| query(&mut Resolver::new(self, package, Path::new(file), summary))))
    }

    fn source(&self, file: &Path) -> Result<Arc<Source>, Diagnostic> {
        self.files.read(file).map_err(|error| paths::unreadable(file, &error))
    }

    fn summary(&self, file: &Path) -> Parsed {
        self.summaries.get(file.to_owned(), || Summary::new(self.source(file)?))
    }

    /// The built-in description of a crate whose source is not in the project.
    fn known_crate(&self, package: &str) -> Option<Parsed> {
        let (name, describe) = known::find(package)?;
        Some(self.known_crates.get(name, || Summary::new(Arc::new(Source::new(name, describe())))))
    }

    fn expansion(&self, package: &Path, arguments: &Call) -> Parsed {
        self.expansions.get((package.to_owned(), arguments.clone()), || {
            Summary::new(Arc::new(Source::new("limits!", limits::expand(arguments, package, self.files)?)))
        })
    }
}

/// Whether the text has the keyword followed by a wanted name, or by a comment that may come before one. This avoids
/// parsing most files.
fn may_declare(text: &str, keyword: &str, wanted: &dyn Fn(&str) -> bool) -> bool {
    text.match_indices(keyword).any(|(at, _)| {
        let after = &text[at + keyword.len()..];
        if text[..at].ends_with(is_in_word) || after.starts_with(is_in_word) {
            return false;
        }
        let is_in_comment = || text[..at].rsplit('\n').next().is_some_and(|line| line.trim_start().starts_with("//"));
        let rest = after.trim_start().trim_start_matches("r#");
        let name = &rest[..rest.find(|character| !is_in_word(character)).unwrap_or(rest.len())];
        let is_candidate = if name.is_empty() { rest.starts_with('/') } else { wanted(name) };
        is_candidate && !is_in_comment()
    })
}
