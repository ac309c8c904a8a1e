//! `undefined`: a constant's value is undefined in GLSL, or `#if` tests a `const`, which it reads as 0.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use shaderpact_contract::{ConstantKind, Contract, Diagnostic, DiagnosticKind, TokenKind};

use crate::read::declarators::Level;
use crate::read::glsl::scan::ShaderScan;
use crate::read::names::SharedNames;
use crate::read::token::Token;
use crate::read::uses::DeclarationKind;
use crate::{Error, Finding, Location, Report, Rule};

const USE_IF: &str = "use a plain `if`, which the compiler folds, or make the constant a `#define`";

/// The most tokens that an operand of a shift is followed for. This keeps the time linear for nested shifts.
const MAX_OPERAND_TOKENS: usize = 64;

/// Reports the undefined values that the contract's evaluator found among a file's global constants.
pub(crate) fn check_diagnostics(diagnostics: &[Diagnostic], report: &mut Report) {
    for diagnostic in diagnostics.iter().filter(|diagnostic| diagnostic.kind == DiagnosticKind::Undefined) {
        let Error { location, message } = diagnostic.into();
        report.add(
            Finding::new(Rule::Undefined, location, message)
                .note("each compiler may give another result, without a warning"),
        );
    }
}

/// Checks a shader's local constants, its shifts and its conditionals. `declared` is what the shader declares.
pub(crate) fn check_shader(scan: &ShaderScan, declared: &Contract, shared: &SharedNames, report: &mut Report) {
    check_expressions(scan, declared, report);
    check_conditionals(scan, shared, report);
}

fn check_expressions(scan: &ShaderScan, declared: &Contract, report: &mut Report) {
    let locals = || scan.declarators.iter().filter(|declarator| declarator.level == Level::Local);
    let local_names: HashSet<&str> = locals().map(|declarator| scan.name(declarator)).collect();
    let initializers =
        locals().filter(|local| local.form == DeclarationKind::Constant).map(|local| local.initializer(&scan.tokens));
    for expression in initializers.chain(shifts(&scan.tokens)) {
        let words = &scan.tokens[expression.clone()];
        // A local may hide the global of its name, whose value the evaluator would take.
        if words.iter().all(|word| !local_names.contains(word.text)) && !words.is_empty() {
            let value = declared.evaluate_tokens(scan.preprocessed, &scan.preprocessed.tokens[expression]);
            check_diagnostics(value.err().as_slice(), report);
        }
    }
}

/// Reports each `#if` or `#ifdef` that tests a name which the preprocessor cannot see.
fn check_conditionals(scan: &ShaderScan, shared: &SharedNames, report: &mut Report) {
    let fixed = scan.declarators.iter().filter(|declarator| declarator.form == DeclarationKind::Constant);
    let consts: HashMap<&str, usize> = fixed.map(|declarator| (scan.name(declarator), declarator.name)).collect();
    for tested in scan.preprocessed.tested.iter().filter(|tested| !tested.defined) {
        let name = &tested.name;
        let location = scan.place(tested.span);
        let (declaration, is_macro) = match (shared.exact(name), consts.get(&**name)) {
            (Some(constant), _) => (Location::from(&constant.location), constant.kind == ConstantKind::Define),
            (None, Some(&word)) if tested.by_value => (scan.place_of(word), false),
            _ => continue,
        };
        let is_reported =
            report.findings.iter().any(|found| found.rule == Rule::Undefined && found.location == location);
        let (message, help) = match (is_macro, tested.by_value) {
            _ if is_reported => continue,
            (true, false) => continue,
            (true, true) => (
                format!("`#if` reads `{name}` as 0, since its header is not included here"),
                "include the header first",
            ),
            (false, true) => (format!("`#if` reads `{name}` as 0, since it is a `const` and not a macro"), USE_IF),
            (false, false) => {
                (format!("`{name}` is never defined for the preprocessor, since it is a `const`"), USE_IF)
            }
        };
        report.add(Finding::new(Rule::Undefined, location, message).related(declaration, "declared here").help(help));
    }
}

/// The tokens of each shift with its operands. A shift is left out if the code may guard it against too large a count.
fn shifts(words: &[Token]) -> Vec<Range<usize>> {
    let is_comparison = |word: &Token| matches!(word.text, "<" | "<=" | ">" | ">=" | "==" | "!=");
    let is_width = |word: &Token| matches!(word.text.trim_end_matches(['u', 'U']), "31" | "32" | "63" | "64");
    let compared = words.windows(3).filter(|three| is_comparison(&three[1]) && is_width(&three[2]));
    let compared: HashSet<&str> = compared.filter(|three| three[0].is_name()).map(|three| three[0].text).collect();
    let mut found = Vec::new();
    let mut is_exempt = false;
    for (at, word) in words.iter().enumerate() {
        // The initialiser of a `const` is checked as a whole.
        is_exempt = matches!(word.text, "?" | "const") || (is_exempt && !matches!(word.text, ";" | "{"));
        if !is_exempt
            && matches!(word.text, "<<" | ">>")
            && let Some(left) = operand_length(words[..at].iter().rev(), [")", "]"])
            && let Some(right) = operand_length(words[at + 1..].iter(), ["(", "["])
            && words[at + 1..=at + right].iter().all(|word| !compared.contains(word.text))
        {
            found.push(at - left..at + 1 + right);
        }
    }
    found
}

/// How many of the tokens on one side of a shift are its operand. `openers` are the brackets that open in that
/// direction.
fn operand_length<'a>(words: impl Iterator<Item = &'a Token<'a>>, openers: [&str; 2]) -> Option<usize> {
    let mut depth = 0;
    words.take(MAX_OPERAND_TOKENS).position(|word| {
        match word.text {
            text if openers.contains(&text) => depth += 1,
            "(" | ")" | "[" | "]" if depth > 0 => depth -= 1,
            "+" | "-" | "*" | "/" | "%" | "~" | "." => {}
            "return" | "case" => return true,
            _ => return depth == 0 && word.kind == TokenKind::Punctuation,
        }
        false
    })
}
