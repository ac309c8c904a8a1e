//! Walks through files line by line, following includes.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use super::directives::Conditional;
use super::{Include, Preprocessed, Span, Token};
use crate::fault::Fault;
use crate::{Diagnostic, DiagnosticKind, Options, TokenKind};

const MAX_INCLUDE_DEPTH: usize = 64;
/// The tokens that macros and repeated includes may make: this many, and `BUDGET_PER_TOKEN` for each in a file.
const BUDGET: usize = 1 << 20;
const BUDGET_PER_TOKEN: usize = 8;

pub(super) fn read(paths: &[&Path], options: &Options, each_once: bool) -> Preprocessed {
    let out = Preprocessed { budget: BUDGET, ..Preprocessed::default() };
    let files = Default::default();
    let by_path = Default::default();
    let stack = Default::default();
    let mut reader = Reader {
        out,
        options,
        each_once,
        code: Vec::new(),
        files,
        by_path,
        stack,
        undefs: 0,
        braces: 0,
        halted: false,
    };
    let compiler = [("VULKAN", "100"), ("GL_core_profile", "1"), ("__VERSION__", "460")];
    for (name, body) in compiler.into_iter().chain(options.defines.iter().map(|(name, body)| (&**name, &**body))) {
        if reader.out.predefine(name, body).is_none() {
            let file = paths.first().copied().unwrap_or(Path::new(""));
            reader.fail(DiagnosticKind::Syntax, format!("cannot define {name:?}: it is not a macro's name"), file);
        }
    }
    for path in paths {
        match reader.open(path) {
            Ok(file) if reader.files[file as usize].read_at.is_none() => reader.enter(file),
            Ok(_) => {}
            Err(error) => reader.fail(DiagnosticKind::Io, format!("cannot read {}: {error}", path.display()), path),
        }
    }
    Preprocessed { tokens: reader.code, ..reader.out }
}

#[derive(Default)]
pub(super) struct FileState {
    /// The count of `#undef`s when it was last entered.
    read_at: Option<usize>,
    pub pragma_once: bool,
}

/// The state of one pass over one file.
#[derive(Default)]
pub(super) struct Pass {
    pub file: u32,
    pub conditionals: Vec<Conditional>,
    /// The lines so far that hold code or a directive other than `#version`, `#extension` and `#pragma`.
    pub lines: usize,
    /// A macro that is an include guard if the file has no more than this many lines.
    pub guard: Option<(usize, usize)>,
}

impl Pass {
    pub fn is_live(&self) -> bool {
        self.conditionals.last().is_none_or(Conditional::is_live)
    }
}

pub(super) struct Reader<'a> {
    pub out: Preprocessed,
    pub options: &'a Options,
    /// The output so far.
    pub code: Vec<Token>,
    pub files: Vec<FileState>,
    pub undefs: usize,
    each_once: bool,
    /// Each file, by every path that has led to it and by its identity.
    by_path: HashMap<PathBuf, u32>,
    stack: Vec<u32>,
    braces: isize,
    halted: bool,
}

impl Reader<'_> {
    fn fail(&mut self, kind: DiagnosticKind, message: String, file: &Path) {
        self.out.incomplete = true;
        self.out.diagnostics.push(Diagnostic { kind, message, file: file.to_owned(), location: None });
    }

    pub fn report(&mut self, result: Result<(), Fault>) {
        let Err(fault) = result else { return };
        if !self.halted {
            let diagnostic = fault.located(&self.out);
            self.halted = diagnostic.kind == DiagnosticKind::Limit;
            self.out.incomplete |= diagnostic.kind != DiagnosticKind::Undefined;
            diagnostic.add_to(&mut self.out.diagnostics);
        }
    }

    fn open(&mut self, path: &Path) -> io::Result<u32> {
        // `..` stays, since it means something else behind a link.
        let path: PathBuf = path.components().collect();
        if let Some(&file) = self.by_path.get(&path) {
            return Ok(file);
        }
        let source = self.options.files.read(&path)?;
        let next = self.out.sources.len() as u32;
        let file = *self.by_path.entry(self.options.files.identity(&path)).or_insert(next);
        if file == next {
            self.out.budget += BUDGET_PER_TOKEN * source.lexemes().len();
            self.out.sources.push(source);
            self.files.push(FileState::default());
        }
        self.by_path.insert(path, file);
        Ok(file)
    }

    pub fn include(&mut self, name: &str, quoted: bool, span: Span) -> Result<(), Fault> {
        let file = self.find(name, quoted, span)?;
        self.out.includes.push(Include { span, depth: self.stack.len(), file });
        let state = &self.files[file as usize];
        // A file that is a list of members, or a template filled in by macros, is meant to be read again.
        let repeats = state.read_at == Some(self.undefs) && self.braces == 0 && !self.stack.contains(&file);
        if state.pragma_once || self.each_once && repeats {
            return Ok(());
        }
        if self.stack.len() >= MAX_INCLUDE_DEPTH {
            return Err(Fault::limit(self.describe_depth(file), span));
        }
        if state.read_at.is_some() {
            self.out.spend(16 + self.out.sources[file as usize].lexemes().len() / 16, span)?;
        }
        self.enter(file);
        Ok(())
    }

    fn describe_depth(&self, file: u32) -> String {
        let Some(start) = self.stack.iter().rposition(|&open| open == file) else {
            return format!("includes nest more than {MAX_INCLUDE_DEPTH} deep");
        };
        let name =
            |&file: &u32| self.out.sources[file as usize].path().file_name().unwrap_or_default().to_string_lossy();
        let cycle: Vec<_> = self.stack[start..].iter().chain([&file]).map(name).collect();
        format!("include cycle: {}; add an include guard", cycle.join(" includes "))
    }

    fn find(&mut self, name: &str, quoted: bool, span: Span) -> Result<u32, Fault> {
        let includer = self.out.sources[span.file as usize].clone();
        let options = self.options;
        let beside = includer.path().parent().filter(|_| quoted);
        let mut tried = Vec::new();
        let mut directories = beside.into_iter().chain(options.include_dirs.iter().map(PathBuf::as_path));
        for directory in directories.clone() {
            let path = directory.join(name);
            match self.open(&path) {
                Ok(file) => return Ok(file),
                Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                    tried.push(path.display().to_string());
                }
                Err(error) => {
                    return Err(Fault::new(
                        DiagnosticKind::Io,
                        format!("cannot read {}: {error}", path.display()),
                        span,
                    ));
                }
            }
        }
        let hint = match directories.find_map(|directory| options.files.respell(directory, name)) {
            Some(right) => format!("did you mean `{right}`? Only some systems ignore case and take backslashes"),
            None if tried.is_empty() => "no include path is set".to_owned(),
            None => format!("tried {}", tried.join(", ")),
        };
        Err(Fault::new(DiagnosticKind::Io, format!("cannot find `{name}`: {hint}"), span))
    }

    fn enter(&mut self, file: u32) {
        let again = self.files[file as usize].read_at.replace(self.undefs).is_some();
        let source = self.out.sources[file as usize].clone();
        let mut pass = Pass { file, ..Pass::default() };
        // The code since the last directive, since a macro's call may span lines.
        let mut run = Vec::new();
        self.stack.push(file);
        for line in source.lexemes().split(|lexeme| lexeme.kind == TokenKind::Newline) {
            if self.halted {
                break;
            }
            let first = line.iter().find(|lexeme| lexeme.is_code());
            let is_directive = first.is_some_and(|first| &source.text()[first.range()] == "#");
            let live = pass.is_live();
            if !live && !is_directive {
                continue;
            }
            let mut directive = Vec::new();
            for lexeme in line {
                let span = Span { file, start: lexeme.start, end: lexeme.end };
                match lexeme.kind {
                    TokenKind::Comment if live && self.out.spelling(span).contains("@assert") => {
                        self.out.assert_comments.push(span);
                    }
                    TokenKind::Comment => {}
                    TokenKind::Other if self.out.spelling(span).starts_with("/*") => {
                        self.report(Err(Fault::syntax("this comment is never closed", span)));
                    }
                    kind => if is_directive { &mut directive } else { &mut run }.push(self.out.token(kind, span)),
                }
            }
            if let Some(first) = first.filter(|_| again && live) {
                let spent = self.out.spend(line.len(), Span { file, start: first.start, end: first.end });
                self.report(spent);
            }
            if is_directive {
                self.flush(&mut run);
                let result = self.directive(&directive, &mut pass);
                self.report(result);
            } else if first.is_some() {
                pass.lines += 1;
            }
        }
        self.flush(&mut run);
        self.stack.pop();
        if let Some((guard, _)) = pass.guard.filter(|&(_, lines)| lines == pass.lines) {
            self.out.macros[guard].is_include_guard = true;
        }
        if let Some(open) = pass.conditionals.last() {
            self.report(Err(Fault::syntax("this conditional has no `#endif`", open.span)));
        }
    }

    fn flush(&mut self, run: &mut Vec<Token>) {
        if !self.halted {
            let start = self.code.len();
            let result = self.out.expand(run, &mut self.code);
            if result.as_ref().is_err_and(|fault| fault.kind == DiagnosticKind::Limit) {
                self.code.truncate(start);
            }
            self.report(result);
            for token in
                self.code[start..].iter().filter(|token| self.each_once && token.kind == TokenKind::Punctuation)
            {
                match self.out.text(token) {
                    "{" | "(" => self.braces += 1,
                    "}" | ")" => self.braces -= 1,
                    _ => {}
                }
            }
        }
        run.clear();
    }
}
