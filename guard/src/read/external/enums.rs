//! The `enum`s of HLSL or Slang.

use shaderpact_contract::{Contract, Enumeration, Scalar, Skipped, Value, Variant};

use super::build::ParsedSource;
use super::items::{Item, ItemKind};
use crate::read::token::{find_end, text_at};

/// Adds each `enum`, whose values may name the contract's constants.
pub(super) fn add(text: &ParsedSource, contract: &mut Contract) {
    for item in text.items.iter().filter(|item| item.kind == ItemKind::Enum) {
        match enumeration(text, item, contract) {
            Ok(enumeration) => contract.enums.push(enumeration),
            Err(reason) => {
                let name = text.scan.tokens[item.name].text.to_owned();
                contract.skipped.push(Skipped { name, location: text.place(item.name), reason });
            }
        }
    }
}

fn enumeration(text: &ParsedSource, item: &Item, contract: &Contract) -> Result<Enumeration, String> {
    let tokens = &text.scan.tokens[..item.body.end];
    let preprocessed = text.scan.preprocessed;
    let doc =
        |first: usize, last: usize| preprocessed.doc(preprocessed.tokens[first].site, preprocessed.tokens[last].site);
    if item.name == item.ty || item.body.is_empty() {
        return Err("it has no name, or no values".to_owned());
    }
    let integer = item.semantic(tokens).unwrap_or("int");
    let typed = |number: i128| contract.evaluate(&format!("{integer}({number}l)")).ok();
    let scalar: Scalar =
        typed(0).map(Value::scalar).filter(|own| own.is_integer()).ok_or("its type is not an integer")?;
    let is_flags = item.has_modifier(tokens, "Flags");
    let mut variants: Vec<Variant> = Vec::new();
    let mut name = item.body.start;
    while name < tokens.len() {
        let end = find_end(tokens, name, &[","]).min(tokens.len());
        let lookup = |name: &str| match variants.iter().find(|variant| variant.name == name) {
            Some(variant) => Some(Value::Int(scalar, variant.value)),
            None => contract.constant(name).map(|constant| constant.value),
        };
        let number = match (text_at(tokens, name + 1), variants.last()) {
            ("=", _) => {
                let value = preprocessed.evaluate(&preprocessed.tokens[name + 2..end], lookup);
                value.map_err(|fault| fault.message)?.as_integer()
            }
            _ if end != name + 1 => None,
            // Under `[Flags]`, Slang counts in powers of two.
            (_, Some(last)) if is_flags => Some((last.value << 1).max(1)),
            (_, Some(last)) => Some(last.value + 1),
            (_, None) => Some(is_flags.into()),
        };
        let value = number.and_then(typed).and_then(Value::as_integer);
        let value = value.ok_or_else(|| format!("the value of `{}` is not evaluated", tokens[name].text))?;
        variants.push(Variant { name: tokens[name].text.to_owned(), doc: doc(name, end.min(tokens.len() - 1)), value });
        name = end + 1;
    }
    Ok(Enumeration {
        name: tokens[item.name].text.to_owned(),
        doc: doc(item.range.start, item.range.end - 1),
        location: text.place(item.name),
        is_flags,
        scalar,
        variants,
    })
}
