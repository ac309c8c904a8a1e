//! Follows `#include`, `import` and `__include`.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write as _;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use shaderpact_contract::{Files, Options, Preprocessed, Source, TokenKind, preprocess};

use crate::paths::name_of;
use crate::read::glsl::scan::ShaderScan;
use crate::read::token::{self, Token, text_at};

/// The name of the generated text that includes a source and its modules. It is the first of [`Preprocessed::sources`].
const PRELUDE: &str = "<prelude>";
/// What GLSL's preprocessor defines, and these compilers do not.
const GLSL_MACROS: [&str; 3] = ["VULKAN", "GL_core_profile", "__VERSION__"];

/// Whether a source is that generated text, and not a file.
pub(crate) fn is_prelude(source: &Source) -> bool {
    name_of(source) == PRELUDE
}

/// The names of the files that the statement at `at` may mean, if it imports a module or a part of one.
fn imported_at(tokens: &[Token], at: usize) -> Vec<String> {
    if !matches!(tokens[at].text, "import" | "__import" | "__include") {
        return Vec::new();
    }
    let is_part = |token: &&Token| token.is_name() || token.is(".") || token.kind == TokenKind::String;
    let parts: Vec<&str> = tokens[at + 1..].iter().take(64).take_while(is_part).map(|token| token.text).collect();
    let name = parts.concat();
    let path = if name.starts_with('"') { name.trim_matches('"').to_owned() } else { name.replace('.', "/") };
    match path.strip_suffix(".slang").unwrap_or(&path) {
        "" => Vec::new(),
        stem => vec![format!("{stem}.slang"), format!("{}.slang", stem.replace('_', "-"))],
    }
}

/// The files that exist under one of `names`: beside `from`, beside the shader, or in an include folder.
fn find(names: &[String], [from, shader]: [&str; 2], options: &Options) -> Vec<Arc<Source>> {
    if names.is_empty() {
        return Vec::new();
    }
    let beside = [from, shader].map(|file| Path::new(file).parent().unwrap_or(Path::new("")));
    let folders = beside.into_iter().chain(options.include_dirs.iter().map(PathBuf::as_path));
    let paths = folders.flat_map(|folder| names.iter().map(|name| folder.join(name.replace('\\', "/"))));
    paths.filter_map(|path| options.files.read(&path).ok()).collect()
}

/// Every file that a compiler could read for a shader, whichever branches its macros choose.
pub(super) fn reachable(shader: &Arc<Source>, options: &Options) -> BTreeMap<String, Arc<Source>> {
    let mut found = BTreeMap::new();
    let mut pending = vec![Arc::clone(shader)];
    // An `#include MACRO` may name any file that is the value of some macro.
    let mut macro_values: Vec<String> = options.defines.iter().map(|(_, value)| unquoted(value)).collect();
    let mut computed_includers = Vec::new();
    while !pending.is_empty() {
        while let Some(source) = pending.pop() {
            let name = name_of(&source);
            if found.insert(name.to_owned(), Arc::clone(&source)).is_some() {
                continue;
            }
            let tokens = token::glsl(&source);
            for at in 0..tokens.len() {
                let mut names = imported_at(&tokens, at);
                match (tokens[at].text, text_at(&tokens, at + 1), tokens.get(at + 2)) {
                    ("#", "include", Some(operand)) if operand.is_name() => computed_includers.push(name.to_owned()),
                    ("#", "include", Some(operand)) => names.push(unquoted(&source.text()[operand.start..])),
                    ("#", "define", _) => macro_values.push(unquoted(text_at(&tokens, at + 3))),
                    _ => {}
                }
                pending.extend(find(&names, [name, name_of(shader)], options));
            }
            macro_values.retain(|name| !name.is_empty());
        }
        let computed = computed_includers.iter().flat_map(|from| find(&macro_values, [from, name_of(shader)], options));
        pending.extend(computed.filter(|source| !found.contains_key(name_of(source))));
    }
    found
}

/// What stands in the quotes or angle brackets that start `text`.
fn unquoted(text: &str) -> String {
    let inside = text.strip_prefix(['"', '<']).and_then(|rest| rest.split(['"', '>', '\n']).next());
    inside.unwrap_or_default().to_owned()
}

/// A shader and the modules that it imports, as one text in which each module comes before those that need it.
pub(super) struct Linked {
    pub text: Preprocessed,
    /// The modules, without the parts that `__include` brings in.
    pub modules: BTreeSet<String>,
    /// The file names that an import may have meant, where none was found.
    pub missing: Vec<String>,
}

pub(super) fn link(shader: &str, options: &Options) -> Linked {
    let mut prelude = String::new();
    let mut modules = BTreeSet::new();
    let mut missing = Vec::new();
    let mut seen = BTreeSet::new();
    let mut pending = vec![Step::Enter(shader.to_owned())];
    while let Some(step) = pending.pop() {
        let file = match step {
            Step::Enter(file) if seen.insert(file.clone()) => file,
            Step::Enter(_) => continue,
            Step::Leave(lines) => {
                prelude += &lines;
                continue;
            }
        };
        let mut lines = format!("#include \"{file}\"\n");
        let alone = read(&lines, options);
        let scan = ShaderScan::new(&alone);
        // A module's macros are not visible to its importer.
        for own in alone.macros.iter().filter(|own| file != shader && scan.file(own.span) == file) {
            _ = writeln!(lines, "#undef {}", own.name);
        }
        pending.push(Step::Leave(lines));
        for at in (0..scan.tokens.len()).rev() {
            let from = scan.file(alone.tokens[at].site);
            let names = imported_at(&scan.tokens, at);
            if let Some(found) = find(&names, [from, shader], options).first() {
                modules.extend((!scan.tokens[at].is("__include")).then(|| name_of(found).to_owned()));
                pending.push(Step::Enter(name_of(found).to_owned()));
            } else {
                missing.extend(names);
            }
        }
    }
    modules.remove(shader);
    Linked { text: read(&prelude, options), modules, missing }
}

enum Step {
    Enter(String),
    /// The lines that include a file, which follow those of its imports.
    Leave(String),
}

/// Preprocesses some lines.
fn read(lines: &str, options: &Options) -> Preprocessed {
    let is_configured = |name: &str| options.defines.iter().any(|(own, _)| own == name);
    let undefs: String =
        GLSL_MACROS.iter().filter(|name| !is_configured(name)).map(|name| format!("#undef {name}\n")).collect();
    let prelude = Arc::new(Source::new(PRELUDE, format!("{undefs}{lines}")));
    let files = Arc::new(WithPrelude { prelude, files: Arc::clone(&options.files) });
    preprocess(PRELUDE, &Options { files, ..options.clone() })
}

struct WithPrelude {
    prelude: Arc<Source>,
    files: Arc<dyn Files>,
}

impl Files for WithPrelude {
    fn read(&self, path: &Path) -> io::Result<Arc<Source>> {
        if path == self.prelude.path() { Ok(Arc::clone(&self.prelude)) } else { self.files.read(path) }
    }

    fn identity(&self, path: &Path) -> PathBuf {
        self.files.identity(path)
    }
}
