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
    let mut reader = Reader {
        out: Preprocessed { budget: BUDGET, ..Preprocessed::default() },
        options,
        each_once,
        code: Vec::new(),
        files: Vec::new(),
        by_path: HashMap::new(),
        stack: Vec::new(),
        undef_count: 0,
        open_brackets: 0,
        halted: false,
    };
    let predefined = [("VULKAN", "100"), ("GL_core_profile", "1"), ("__VERSION__", "460")];
    for (name, body) in predefined.into_iter().chain(options.defines.iter().map(|(name, body)| (&**name, &**body))) {
        if reader.out.predefine(name, body).is_none() {
            let file = paths.first().copied().unwrap_or(Path::new(""));
            let message = format!("cannot define {name:?}: it is not a macro's name");
            reader.fail(Diagnostic::of_file(DiagnosticKind::Syntax, message, file));
        }
    }
    for path in paths {
        match reader.open(path) {
            Ok(file) if reader.files[file as usize].undef_count_when_read.is_none() => reader.enter(file),
            Ok(_) => {}
            Err(error) => reader.fail(Diagnostic::unreadable(path, error)),
        }
    }
    Preprocessed { tokens: reader.code, ..reader.out }
}

#[derive(Default)]
pub(super) struct FileState {
    /// How many `#undef`s had been seen when the file was last entered. It is `None` until the file is read.
    undef_count_when_read: Option<usize>,
    pub pragma_once: bool,
}

/// The state of one pass over one file.
#[derive(Default)]
pub(super) struct FilePass {
    pub file: u32,
    pub conditionals: Vec<Conditional>,
    /// The lines so far that hold code or a directive other than `#version`, `#extension` and `#pragma`.
    pub lines: usize,
    pub guard: Option<GuardCandidate>,
}

/// A macro that is an include guard if the file ends with the conditional that defines it.
pub(super) struct GuardCandidate {
    pub macro_index: usize,
    /// The value of `FilePass::lines` at the `#endif`.
    pub end_line: usize,
}

impl FilePass {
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
    pub undef_count: usize,
    /// Whether a file that is included twice is read only once, as the headers of a contract are.
    each_once: bool,
    /// Each file, by every path that has led to it and by its identity.
    by_path: HashMap<PathBuf, u32>,
    /// The files that are being read, innermost last.
    stack: Vec<u32>,
    open_brackets: isize,
    /// Whether a limit was passed, after which nothing more is read.
    halted: bool,
}

impl Reader<'_> {
    fn fail(&mut self, diagnostic: Diagnostic) {
        self.out.incomplete = true;
        self.out.diagnostics.push(diagnostic);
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
        // This drops each `.`. It keeps `..`, which leads elsewhere behind a symbolic link.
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
        let would_add_nothing = state.undef_count_when_read == Some(self.undef_count)
            && self.open_brackets == 0
            && !self.stack.contains(&file);
        if state.pragma_once || self.each_once && would_add_nothing {
            return Ok(());
        }
        if self.stack.len() >= MAX_INCLUDE_DEPTH {
            return Err(Fault::limit(self.describe_depth(file), span));
        }
        if state.undef_count_when_read.is_some() {
            self.out.charge_budget(16 + self.out.sources[file as usize].lexemes().len() / 16, span)?;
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
        let was_read_before = self.files[file as usize].undef_count_when_read.replace(self.undef_count).is_some();
        let source = self.out.sources[file as usize].clone();
        let mut pass = FilePass { file, ..FilePass::default() };
        // Code is collected up to the next directive, because a macro's call may span lines.
        let mut unexpanded = Vec::new();
        self.stack.push(file);
        for line in source.lexemes().split(|lexeme| lexeme.kind == TokenKind::Newline) {
            if self.halted {
                break;
            }
            let first = line.iter().find(|lexeme| lexeme.is_code());
            let is_directive = first.is_some_and(|first| &source.text()[first.range()] == "#");
            let is_live = pass.is_live();
            if !is_live && !is_directive {
                continue;
            }
            let mut directive = Vec::new();
            for lexeme in line {
                let span = Span { file, start: lexeme.start, end: lexeme.end };
                match lexeme.kind {
                    TokenKind::Comment if is_live && self.out.spelling(span).contains("@assert") => {
                        self.out.assert_comments.push(span);
                    }
                    TokenKind::Comment => {}
                    TokenKind::Other if self.out.spelling(span).starts_with("/*") => {
                        self.report(Err(Fault::syntax("this comment is never closed", span)));
                    }
                    kind if is_directive => directive.push(self.out.token(kind, span)),
                    kind => unexpanded.push(self.out.token(kind, span)),
                }
            }
            if let Some(first) = first.filter(|_| was_read_before && is_live) {
                let charged = self.out.charge_budget(line.len(), Span { file, start: first.start, end: first.end });
                self.report(charged);
            }
            if is_directive {
                self.expand_pending(&mut unexpanded);
                let result = self.directive(&directive, &mut pass);
                self.report(result);
            } else if first.is_some() {
                pass.lines += 1;
            }
        }
        self.expand_pending(&mut unexpanded);
        self.stack.pop();
        if let Some(guard) = pass.guard.filter(|guard| guard.end_line == pass.lines) {
            self.out.macros[guard.macro_index].is_include_guard = true;
        }
        if let Some(open) = pass.conditionals.last() {
            self.report(Err(Fault::syntax("this conditional has no `#endif`", open.span)));
        }
    }

    fn expand_pending(&mut self, unexpanded: &mut Vec<Token>) {
        if !self.halted {
            let start = self.code.len();
            let result = self.out.expand(unexpanded, &mut self.code);
            if result.as_ref().is_err_and(|fault| fault.kind == DiagnosticKind::Limit) {
                self.code.truncate(start);
            }
            self.report(result);
            for token in
                self.code[start..].iter().filter(|token| self.each_once && token.kind == TokenKind::Punctuation)
            {
                match self.out.text(token) {
                    "{" | "(" => self.open_brackets += 1,
                    "}" | ")" => self.open_brackets -= 1,
                    _ => {}
                }
            }
        }
        unexpanded.clear();
    }
}
