//! `subset`: a portable file is not valid as both GLSL and C++.
//!
//! glslang checks the GLSL. Valid GLSL is valid C++ too, unless it has a word, a literal or a directive that only GLSL
//! has.

use std::collections::HashSet;
use std::io;
use std::path::Path;
use std::sync::Arc;

use shaderpact_contract::{DiagnosticKind, Files, Options, Preprocessed, Source, Span, Stage, TokenKind, preprocess};

use crate::config::Target;
use crate::paths::{name_of, split};
use crate::read::glsl;
use crate::read::glsl::scan::ShaderScan;
use crate::read::token::{self, Token, text_at};
use crate::{Error, Finding, Location, Report, Rule};

/// The keywords that mean the same in both languages.
const COMMON: [&str; 20] = [
    "const", "int", "float", "double", "bool", "void", "true", "false", "struct", "return", "if", "else", "for",
    "while", "do", "break", "continue", "switch", "case", "default",
];

/// The integers that `<stdint.h>` and the extensions of GLSL both declare.
const SIZED: [&str; 8] = ["int8_t", "uint8_t", "int16_t", "uint16_t", "int32_t", "uint32_t", "int64_t", "uint64_t"];

/// The extensions that a header may leave for its includer to enable.
const EXTENSIONS: [&str; 5] = [
    "shader_explicit_arithmetic_types_int8",
    "shader_explicit_arithmetic_types_int16",
    "shader_explicit_arithmetic_types_int64",
    "scalar_block_layout",
    "buffer_reference",
];

/// Keywords of C++ that GLSL takes as names.
const CPP_ONLY: [&str; 47] = [
    "alignas",
    "alignof",
    "and",
    "and_eq",
    "auto",
    "bitand",
    "bitor",
    "catch",
    "char",
    "compl",
    "concept",
    "const_cast",
    "consteval",
    "constexpr",
    "constinit",
    "decltype",
    "delete",
    "dynamic_cast",
    "explicit",
    "export",
    "friend",
    "mutable",
    "new",
    "noexcept",
    "not",
    "not_eq",
    "nullptr",
    "operator",
    "or",
    "or_eq",
    "private",
    "protected",
    "register",
    "reinterpret_cast",
    "requires",
    "signed",
    "static_assert",
    "static_cast",
    "thread_local",
    "throw",
    "try",
    "typeid",
    "typename",
    "virtual",
    "wchar_t",
    "xor",
    "xor_eq",
];

const HELP: &str = "keep to `const int`, `float` and `bool`, or move this to a header that is not portable";

/// A virtual folder in which every header exists and is empty. It stands in for the system headers of C++.
const SYSTEM: &str = "<system>";

/// The files of a check, plus a shader that includes the portable file, plus the virtual system headers.
struct VirtualFiles {
    files: Arc<dyn Files>,
    shader: Arc<Source>,
}

impl Files for VirtualFiles {
    fn read(&self, path: &Path) -> io::Result<Arc<Source>> {
        match path {
            _ if path == self.shader.path() => Ok(Arc::clone(&self.shader)),
            _ if path.starts_with(SYSTEM) => Ok(Arc::new(Source::new(path, ""))),
            _ => self.files.read(path),
        }
    }

    fn identity(&self, path: &Path) -> std::path::PathBuf {
        self.files.identity(path)
    }
}

pub(crate) fn check(file: &str, options: &Options, target: Target, report: &mut Report) {
    let name = format!("{file}.portable");
    let extensions = EXTENSIONS.map(|name| format!("#extension GL_EXT_{name} : enable\n")).concat();
    let text = format!("#version 450\n{extensions}#include \"{}\"\nvoid main() {{}}\n", split(file).1);
    let files = VirtualFiles { files: Arc::clone(&options.files), shader: Arc::new(Source::new(&name, text)) };
    let mut options = Options { files: Arc::new(files), ..options.clone() };
    let glsl = preprocess(&name, &options);
    let mut faults: Vec<Error> =
        glsl.diagnostics.iter().filter(|d| d.kind != DiagnosticKind::Undefined).map(Error::from).collect();
    if faults.is_empty() && cfg!(feature = "glsl") {
        faults = glsl::compile(&glsl, Stage::Fragment, &options.defines, target).err().unwrap_or_default();
    }
    // The errors after the first are most often caused by it.
    if let Some(Error { location, message }) = faults.into_iter().next() {
        let location = if location.file == name { Location::file(file) } else { location };
        report.add(fault(file, location, format!("this is not valid GLSL: {message}")));
    }
    options.defines.push(("__cplusplus".to_owned(), "201703".to_owned()));
    options.include_dirs.push(SYSTEM.into());
    check_cpp(file, &glsl, &preprocess(file, &options), report);
}

/// A finding in the portable file, even if the fault lies in a header that it includes.
fn fault(file: &str, location: Location, message: String) -> Finding {
    let finding = match location.file == file {
        true => Finding::new(Rule::Subset, location, message),
        false => {
            Finding::new(Rule::Subset, Location::file(file), message).related(location, "in a header that it includes")
        }
    };
    finding.help(HELP)
}

fn check_cpp(file: &str, glsl: &Preprocessed, cpp: &Preprocessed, report: &mut Report) {
    // A token is identified by its file and its offset, which both preprocessor runs agree on.
    let key = |view: &Preprocessed, span: Span| (name_of(&view.sources[span.file as usize]).to_owned(), span.start);
    let seen_by_glsl: HashSet<_> = glsl.tokens.iter().map(|token| key(glsl, token.span)).collect();
    let scan = ShaderScan::new(cpp);
    // The tokens that only C++ sees are the author's own C++, and may declare what the shared part needs.
    let is_common = |at: &usize| seen_by_glsl.contains(&key(cpp, cpp.tokens[*at].span));
    let (common, cpp_only): (Vec<usize>, Vec<usize>) = (0..scan.tokens.len()).partition(is_common);
    let declared = scan.declarators.iter().map(|declarator| declarator.name);
    let known: HashSet<&str> =
        declared.chain(cpp_only.iter().copied()).map(|at| scan.tokens[at].text).chain(COMMON).chain(SIZED).collect();
    let opens_namespace =
        cpp_only.iter().any(|&at| scan.tokens[at].is("using") && text_at(&scan.tokens, at + 1) == "namespace");

    let mut lines: HashSet<_> = report.findings.iter().map(|f| (f.location.file.clone(), f.location.line)).collect();
    let mut add = |location: Location, why: String| {
        if lines.insert((location.file.clone(), location.line)) {
            report.add(fault(file, location, format!("this is not valid C++: {why}")));
        }
    };
    for at in common {
        let is_known = |name: &str| known.contains(name) || opens_namespace && !is_qualifier(name);
        if let Some(why) = only_glsl(&scan.tokens, at, &is_known) {
            add(scan.place_of(at), why);
        }
    }
    // A macro that names a GLSL type fails only when C++ expands it, but that is what a portable file is for.
    let in_glsl_macros: HashSet<_> =
        glsl.macros.iter().flat_map(|definition| &definition.body).map(|token| key(glsl, token.span)).collect();
    let object_macros = cpp.macros.iter().filter(|definition| definition.parameters.is_none());
    for token in object_macros.flat_map(|definition| &definition.body) {
        let text = cpp.text(token);
        let is_unknown = !known.contains(text) && !opens_namespace;
        if is_vector_or_matrix(text) && is_unknown && in_glsl_macros.contains(&key(cpp, token.span)) {
            add(scan.place(token.span), format!("`{text}` exists only in GLSL"));
        }
    }
    for (location, directive) in glsl_directives(cpp) {
        add(location, format!("`#{directive}` exists only in GLSL"));
    }
    for diagnostic in cpp.diagnostics.iter().filter(|diagnostic| diagnostic.message.starts_with("#error")) {
        add(Error::from(diagnostic).location, diagnostic.message.clone());
    }
}

fn is_vector_or_matrix(name: &str) -> bool {
    let shape = name.trim_start_matches(['b', 'd', 'i', 'u']);
    let size = shape.strip_prefix("vec").or(shape.strip_prefix("mat"));
    size.is_some_and(|size| size.starts_with(['2', '3', '4']))
}

fn is_qualifier(name: &str) -> bool {
    let is_precision = matches!(name, "precision" | "highp" | "mediump" | "lowp");
    is_precision || matches!(name, "layout" | "uniform" | "buffer" | "shared" | "in" | "out" | "inout")
}

/// Why the word at `at`, which is valid GLSL, is not C++.
fn only_glsl(words: &[Token], at: usize, is_known: &dyn Fn(&str) -> bool) -> Option<String> {
    let word = words[at];
    let before = text_at(words, at.wrapping_sub(1));
    let text = word.text;
    match word.kind {
        TokenKind::Identifier
            if CPP_ONLY.contains(&text) && matches!(text_at(words, at + 1), "=" | ";" | "," | "[") =>
        {
            Some(format!("`{text}` is a keyword there"))
        }
        TokenKind::Identifier if !is_known(text) && !CPP_ONLY.contains(&text) => {
            Some(format!("`{text}` exists only in GLSL"))
        }
        TokenKind::Number => {
            let lower = text.to_ascii_lowercase();
            let has_glsl_suffix = ["lf", "hf", "s"].iter().any(|suffix| lower.ends_with(suffix));
            has_glsl_suffix.then(|| format!("the suffix of `{text}` exists only in GLSL"))
        }
        _ if text == "^^" => Some("`^^` exists only in GLSL".to_owned()),
        _ if text == "[" && matches!(before, "int" | "uint" | "float" | "double" | "bool") => {
            Some("an array's length follows its name there, and braces hold its elements".to_owned())
        }
        _ => None,
    }
}

/// The `#version` and `#extension` lines that no conditional on `__cplusplus` can hide.
fn glsl_directives(cpp: &Preprocessed) -> Vec<(Location, &str)> {
    let mut found = Vec::new();
    for source in &cpp.sources {
        let words: Vec<Token> =
            token::glsl_with_comments(source).filter(|word| word.kind != TokenKind::Comment).collect();
        // For each open conditional, whether it tells the languages apart.
        let mut open: Vec<bool> = Vec::new();
        for line in words.split(|word| word.kind == TokenKind::Newline).filter(|line| text_at(line, 0) == "#") {
            match text_at(line, 1) {
                "if" | "ifdef" | "ifndef" => {
                    open.push(line.iter().any(|word| {
                        matches!(word.text, "__cplusplus" | "VULKAN" | "0") || word.text.starts_with("GL_")
                    }));
                }
                "endif" => _ = open.pop(),
                directive @ ("version" | "extension") if !open.contains(&true) => {
                    found.push((Location::within(source, line[1].bytes()), directive));
                }
                _ => {}
            }
        }
    }
    found
}
