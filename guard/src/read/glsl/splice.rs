//! Compiles GLSL. The headers that the contract's preprocessor read are spliced into one text, so that glslang parses
//! once, reads no file, and sees exactly the text that the source rules saw.

use std::ffi::CString;
use std::fmt::Write;

use shaderpact_contract::{Include, Preprocessed, Source, Stage, TokenKind};

use super::glslang::{self, Request};
use crate::config::Target;
use crate::paths::name_of;
use crate::read::Compilation;
use crate::read::token::{self, Token};
use crate::{Error, Location};

pub(crate) fn compile(
    preprocessed: &Preprocessed,
    stage: Stage,
    defines: &[(String, String)],
    target: Target,
) -> Compilation {
    let file = name_of(&preprocessed.sources[0]);
    refuse_long_expressions(preprocessed)?;
    // As in glslc, `#include` needs no `#extension` line of the user's. This extension also lets `#line` name a file.
    let mut preamble = "#extension GL_GOOGLE_include_directive : enable\n".to_owned();
    preamble.extend(defines.iter().map(|(name, replacement)| format!("#define {name} {replacement}\n")));
    glslang::warm_up(&version(&preprocessed.sources[0]), target);
    let mut text = String::new();
    splice(preprocessed, 0, 0, &mut &preprocessed.includes[..], &mut text);
    let c_string = |text: String| CString::new(text).map_err(|_| vec![Error::in_file(file, "it holds a NUL byte")]);
    let request = Request {
        file: c_string(file.to_owned())?,
        preamble: c_string(preamble)?,
        text: c_string(with_line_feeds(text))?,
        stage,
        target,
    };
    glslang::compile(request).map_err(|crash| vec![Error::in_file(file, crash)])?.map_err(|log| errors(file, &log))
}

/// glslang ends a line at a carriage return too, but counts only line feeds.
fn with_line_feeds(text: String) -> String {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text }
}

/// What follows `#version`, without the default profile.
fn version(source: &Source) -> String {
    let tokens = token::glsl_with_comments(source).skip_while(|token| !token.is_code()).take_while(Token::is_code);
    tokens.skip(2).map(|token| token.text).filter(|&text| text != "core").collect::<Vec<_>>().join(" ")
}

fn refuse_long_expressions(preprocessed: &Preprocessed) -> Result<(), Vec<Error>> {
    let punctuation = preprocessed.tokens.iter().filter(|token| token.kind == TokenKind::Punctuation);
    match shaderpact_contract::find_too_long_expression(punctuation.map(|token| (preprocessed.text(token), token.site)))
    {
        Some((site, message)) => Err(vec![Error::new(Location::from(&preprocessed.location(site)), message)]),
        None => Ok(()),
    }
}

/// Appends a file that lies `depth` includes deep, taking its own includes from the front of `pending`.
fn splice(preprocessed: &Preprocessed, file: usize, depth: usize, pending: &mut &[Include], out: &mut String) {
    let source = &preprocessed.sources[file];
    let quoted = |file: usize| name_of(&preprocessed.sources[file]).replace('\\', "\\\\").replace('"', "\\\"");
    let mut done = 0;
    while let Some((include, rest)) = pending.split_first().filter(|(include, _)| include.depth > depth) {
        *pending = rest;
        let start = include.span.start as usize;
        let end = include.span.end as usize;
        _ = writeln!(out, "{}#line 1 \"{}\"", &source.text()[done..start], quoted(include.file as usize));
        splice(preprocessed, include.file as usize, depth + 1, pending, out);
        // The blank line ends a header whose last line is continued.
        _ = writeln!(out, "\n\n#line {} \"{}\"", source.line_column(end).0, quoted(file));
        done = end;
    }
    out.push_str(&source.text()[done..]);
}

/// Picks the errors out of glslang's log, whose lines read `ERROR: file:line: message`.
fn errors(file: &str, log: &str) -> Vec<Error> {
    let error = |line: &str| {
        let placed = line.match_indices(": ").find_map(|(at, _)| {
            let (name, number) = line[..at].rsplit_once(':')?;
            // The main file has a number until a `#line` names it.
            let name = if name.parse::<i32>().is_ok() { file } else { name };
            Some((Location::line(name, number.parse().ok()?), &line[at + 2..]))
        });
        let (location, message) = placed.unwrap_or((Location::file(file), line));
        Error::new(location, message.trim_start_matches("'' :").trim())
    };
    let is_summary = |line: &&str| line.contains("compilation terminated") || line.contains("No code generated");
    let lines = log.lines().filter_map(|line| line.strip_prefix("ERROR: ")).filter(|line| !is_summary(line));
    let errors: Vec<Error> = lines.map(error).collect();
    if errors.is_empty() { vec![Error::in_file(file, log.trim())] } else { errors }
}
