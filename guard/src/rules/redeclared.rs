//! `redeclared`: a shader, a header or a host file declares a shared constant itself.

use shaderpact_contract::{Constant, Contract, Source, TokenKind, Value};

use crate::config::ConstantCopies;
use crate::paths::name_of;
use crate::read::Kind;
use crate::read::names::{SharedNames, Spelling};
use crate::read::token::Token;
use crate::read::uses::{DeclarationKind, SharedNameDeclaration};
use crate::read::values::{self, ConstantValue, is_number_type, same_value};
use crate::{Config, Finding, Location, Report, Rule};

/// Checks the declarations that have a shared name in a file of the given kind. Returns those that are copies.
///
/// A copy that a `[[constant]]` lists is left to [`copies`](super::copies). One whose value differs cannot be waived.
pub(crate) fn check(
    namesakes: &[SharedNameDeclaration],
    kind: Kind,
    config: &Config,
    contract: &Contract,
    shared: &SharedNames,
    report: &mut Report,
) -> Vec<ConstantValue> {
    let mut found = Vec::new();
    let copies = namesakes.iter().filter(|namesake| is_copy(namesake, kind, shared));
    for namesake in copies.filter(|namesake| kind.is_host() || !is_left_to_includer(namesake.shared, contract)) {
        let SharedNameDeclaration { name, location, .. } = namesake;
        let Constant { name: shared_name, value, location: declaration, .. } = namesake.shared;
        let header = name_of(&declaration.source);
        let own = values::evaluate(&namesake.initializer, &|name| Some(shared.find(name)?.0.value));
        found.push(ConstantValue { name: (*name).to_owned(), location: location.clone(), value: own });
        let lists_both =
            |listed: &ConstantCopies| listed.lists(&location.file, name) && listed.lists(header, shared_name);
        if config.constants.iter().any(lists_both) {
            continue;
        }
        let differs = own.is_some_and(|own| !same_value(own, *value));
        let what = if name == shared_name {
            "is declared again here".to_owned()
        } else {
            format!("is a copy of `{shared_name}`")
        };
        let values = match own {
            Some(own) if differs => format!(", as {own}; the contract says {value}"),
            Some(own) => format!("; both are {own} today, but it will not follow the contract"),
            None => format!("; the contract says {value}"),
        };
        // A shader's own constant shadows the shared one, which its author may intend. The host has no such excuse.
        let waivable = !differs || kind.is_preprocessed() || kind.language().is_some();
        let help = kind.how_to_share(shared_name, header);
        let finding = Finding::new(Rule::Redeclared, location.clone(), format!("`{name}` {what}{values}"));
        let finding = finding.related(declaration.into(), "the contract declares it here");
        let note = "no waiver covers another value; if this is another thing, reject the two in a `[[constant]]`";
        let finding = if waivable { finding } else { finding.note(note) };
        report.add(Finding { waivable, ..finding.help(help) });
    }
    found
}

/// Reports a shared constant whose value is changed by the macros of one build. `build` is the name of that build of
/// `file`.
pub(crate) fn check_values(
    declared: &Contract,
    file: &str,
    build: &str,
    contract: &Contract,
    shared: &SharedNames,
    report: &mut Report,
) {
    for own in &declared.constants {
        let Some(constant) = shared.exact(&own.name).filter(|constant| !is_left_to_includer(constant, contract)) else {
            continue;
        };
        // If a constant that it derives from has changed too, that one is reported instead.
        let has_changed = |name: &String| {
            let both = shared.exact(name).zip(declared.constant(name));
            both.is_some_and(|(shared, own)| shared.value != own.value)
        };
        let follows_includer =
            |name: &String| shared.exact(name).is_some_and(|base| is_left_to_includer(base, contract));
        let is_derived = || own.depends_on.iter().any(|name| has_changed(name) || follows_includer(name));
        if own.location.file() == constant.location.file() && own.value != constant.value && !is_derived() {
            let message = format!("`{}` is {} in {build}; the contract says {}", own.name, own.value, constant.value);
            let finding = Finding::new(Rule::Redeclared, Location::file(file), message);
            report.add(
                finding
                    .related(Location::from(&own.location), "a macro of this shader or its variant changes this")
                    .help("set the macro for everything, under `defines`, or take the constant out of the contract"),
            );
        }
    }
}

/// Checks a host file that `guard emit` wrote. Its constants are the contract's as long as it is current.
pub(crate) fn check_generated(source: &Source, is_current: bool, report: &mut Report) {
    if !is_current {
        report.add(outdated_copy(Location::file(name_of(source))));
    }
}

pub(crate) fn outdated_copy(location: Location) -> Finding {
    Finding::new(Rule::Redeclared, location, "this copy of the contract is out of date")
        .help("write it again with `guard emit`")
}

/// Whether a constant is only the default of a block's set or binding, which a shader may choose for itself.
pub(crate) fn is_left_to_includer(constant: &Constant, contract: &Contract) -> bool {
    constant.is_default && contract.blocks.iter().any(|block| block.depends_on.contains(&constant.name))
}

/// Whether a namesake has a value of its own, and is not just another name for the shared constant.
pub(crate) fn is_copy(namesake: &SharedNameDeclaration, kind: Kind, shared: &SharedNames) -> bool {
    let tokens = &namesake.initializer;
    let is_number = |token: &Token| token.kind == TokenKind::Number;
    let names_shared =
        |token: &Token| shared.find(token.text).is_some_and(|(constant, _)| constant.name == namesake.shared.name);
    if tokens.iter().any(names_shared) && is_alias(tokens) {
        return false;
    }
    match namesake.spelling {
        // In a shader even a parameter of that name hides the constant.
        Spelling::Exact if !kind.is_host() => true,
        Spelling::Exact | Spelling::Constant => !tokens.is_empty(),
        // `let max_lights = device.lights()` is a value of its own that happens to have the name.
        Spelling::Loose => {
            let is_literal = tokens.iter().all(|token| !token.is_name() || is_cast(token.text));
            namesake.form != DeclarationKind::Variable && is_literal && tokens.iter().any(is_number)
        }
    }
}

fn is_cast(name: &str) -> bool {
    is_number_type(name) || matches!(name, "as" | "std") || name.ends_with("_cast")
}

/// Whether an expression is a name with its path and its casts. Any other call may change the value.
fn is_alias(tokens: &[Token]) -> bool {
    const CONVERSIONS: [&str; 6] = ["from", "into", "try_from", "try_into", "unwrap", "new"];
    let mut depth = 0;
    let mut callee = "";
    // The arguments of a template, as in `narrow_cast<Fixed<int, 2>>(N)`, are no part of the value.
    tokens.iter().all(|token| {
        depth += i32::from(token.is("<")) - i32::from(token.is(">"));
        match token.text {
            _ if depth > 0 => true,
            "(" => callee.is_empty() || is_cast(callee) || CONVERSIONS.contains(&callee),
            ">" => true,
            ")" | "{" | "}" | "::" | "." => {
                callee = "";
                true
            }
            name => {
                callee = name;
                token.is_name()
            }
        }
    }) && depth == 0
}

/// A value as text that is the same for the same number of any type.
pub(crate) fn plain_number(value: Value) -> String {
    value.to_string().trim_end_matches(".0").to_owned()
}
