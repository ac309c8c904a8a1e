//! `redeclared`: a shader, a header or a host file declares a shared constant itself.

use shaderpact_contract::{Constant, Contract, Source, TokenKind, Value};

use crate::paths::name_of;
use crate::read::Kind;
use crate::read::names::{SharedNames, Spelling};
use crate::read::token::{Token, only_names};
use crate::read::uses::{Form, Namesake};
use crate::{Finding, Location, Report, Rule};

/// Whether a word converts a number without changing it.
fn is_cast(name: &str) -> bool {
    const CASTS: &str = "as usize isize u8 u16 u32 u64 i8 i16 i32 i64 f32 f64 \
        int uint unsigned short long float double std static_cast auto GLint GLuint GLsizei UINT VkDeviceSize";
    name.ends_with("_t") || CASTS.split(' ').any(|cast| cast == name)
}

/// Judges the namesakes in a file of the given kind.
pub(crate) fn check(
    namesakes: &[Namesake],
    kind: Kind,
    contract: &Contract,
    shared: &SharedNames,
    report: &mut Report,
) {
    let copies = namesakes.iter().filter(|namesake| is_copy(namesake, kind, shared));
    for namesake in copies.filter(|namesake| kind.is_host() || !is_left_to_includer(namesake.shared, contract)) {
        let (Namesake { name, location, .. }, Constant { name: shared_name, value, .. }) = (namesake, namesake.shared);
        let own = own_value(&namesake.initializer, contract);
        let differs = own.is_some_and(|own| plain_number(own) != plain_number(*value));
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
        let help = kind.how_to_share(shared_name, name_of(&namesake.shared.location.source));
        let finding = Finding::new(Rule::Redeclared, location.clone(), format!("`{name}` {what}{values}"));
        let finding = finding.related(Location::from(&namesake.shared.location), "the contract declares it here");
        report.add(Finding { waivable: !differs || kind.is_preprocessed(), ..finding.help(help) });
    }
}

/// Reports a shared constant to which the macros of one build give another value in its own header. The build is given
/// by its file and its name.
pub(crate) fn check_values(
    declared: &Contract,
    (file, build): (&str, &str),
    contract: &Contract,
    shared: &SharedNames,
    report: &mut Report,
) {
    for own in &declared.constants {
        let Some(constant) = shared.exact(&own.name).filter(|constant| !is_left_to_includer(constant, contract)) else {
            continue;
        };
        let is_derived = own.depends_on.iter().any(|name| shared.exact(name).is_some());
        if own.location.file() == constant.location.file() && own.value != constant.value && !is_derived {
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

/// Judges a host file that `guard emit` wrote, whose constants are the contract's as long as it is current.
pub(crate) fn check_generated(source: &Source, is_current: bool, report: &mut Report) {
    if !is_current {
        report.add(outdated_copy(Location::file(name_of(source))));
    }
}

pub(crate) fn outdated_copy(location: Location) -> Finding {
    Finding::new(Rule::Redeclared, location, "this copy of the contract is out of date")
        .help("write it again with `guard emit`")
}

/// Whether it is only the default of a block's set or binding, which a shader may choose for itself.
pub(crate) fn is_left_to_includer(constant: &Constant, contract: &Contract) -> bool {
    constant.is_default && contract.blocks.iter().any(|block| block.depends_on.contains(&constant.name))
}

/// Whether a namesake has a value of its own, and is not just another name for the shared constant.
pub(crate) fn is_copy(namesake: &Namesake, kind: Kind, shared: &SharedNames) -> bool {
    let words = &namesake.initializer;
    let is_number = |word: &Token| word.kind == TokenKind::Number;
    let names_it =
        |word: &Token| shared.find(word.text).is_some_and(|(constant, _)| constant.name == namesake.shared.name);
    if words.iter().any(names_it) && only_names(words) {
        return false;
    }
    match namesake.spelling {
        // In a shader even a parameter of that name hides the constant.
        Spelling::Exact if !kind.is_host() => true,
        Spelling::Exact | Spelling::Constant => !words.is_empty() || namesake.form == Form::Enumerator,
        // `let max_lights = device.lights()` is a value of its own that happens to have the name.
        Spelling::Loose => {
            let is_literal = words.iter().all(|word| !word.is_name() || is_cast(word.text));
            namesake.form != Form::Variable && is_literal && words.iter().any(is_number)
        }
    }
}

/// The value of an initialiser, if it is also an expression of GLSL once the suffixes of other languages are gone.
pub(crate) fn own_value(initializer: &[Token], contract: &Contract) -> Option<Value> {
    let as_glsl = |word: &Token| match word.kind {
        TokenKind::Number => {
            let digits = word.text.replace(['_', '\''], "");
            let suffixes: &[char] = if digits.starts_with("0x") {
                &['u', 'U', 'i', 'l', 'L']
            } else {
                &['u', 'U', 'i', 'l', 'L', 'f', 'h', 'z']
            };
            digits.split(suffixes).next().unwrap_or_default().to_owned() + " "
        }
        _ if word.is_name() => format!(" {} ", word.text),
        _ => word.text.to_owned(),
    };
    contract.evaluate(&initializer.iter().map(as_glsl).collect::<String>()).ok()
}

/// A value as text that is the same for the same number of any type.
pub(crate) fn plain_number(value: Value) -> String {
    value.to_string().trim_end_matches(".0").to_owned()
}
