//! The constants and assertions of HLSL or Slang.
//!
//! Each scalar `static const` is rewritten as the GLSL that means the same, and the contract's reader does the rest.

use shaderpact_contract::{Contract, Diagnostic, Options, Skipped, Span, Token as Expanded};

use super::build::Text;
use super::items::{Form, Item};
use crate::read::token::{find_end, text_at};

/// The scalar types that GLSL spells alike.
const SCALARS: &str = "bool int uint float double int8_t uint8_t int16_t uint16_t int32_t uint32_t int64_t uint64_t float16_t float32_t float64_t";

fn is_scalar(name: &str) -> bool {
    SCALARS.split(' ').any(|scalar| scalar == name)
}

pub(super) fn declared(text: &Text, options: &Options) -> (Contract, Vec<Diagnostic>) {
    let words = &text.scan.words;
    let mut glsl = text.scan.preprocessed.clone();
    glsl.tokens.clear();
    glsl.diagnostics.clear();
    let mut skipped = Vec::new();
    for item in &text.items {
        let has = |word| item.has(words, word);
        let is_constant = item.form == Form::Variable && has("static") && has("const");
        let reason = match item.form {
            Form::Enum => "enumerations are not exported",
            _ if !is_constant => continue,
            _ if has("extern") => "its value is chosen when the module is linked",
            _ if !is_scalar(words[item.ty].text) || text_at(words, item.ty + 2) != "=" => {
                "only scalar constants of a type that GLSL has too are exported"
            }
            _ => {
                rewrite(text, item, &mut glsl.tokens);
                continue;
            }
        };
        let name = words[item.name].text.to_owned();
        skipped.push(Skipped { name, location: text.place(item.name), reason: reason.to_owned() });
    }
    let (mut contract, diagnostics) = Contract::parse(&glsl, options);
    contract.skipped.extend(skipped);
    // The first file is the prelude.
    contract.files.drain(..contract.files.len().min(1));
    (contract, diagnostics)
}

/// Writes `static const T a = x, b = y;` as `const T a = T(x), b = T(y);`, since HLSL converts any number to any other.
fn rewrite(text: &Text, item: &Item, glsl: &mut Vec<Expanded>) {
    let words = &text.scan.words[..item.words.end];
    let tokens = &text.scan.preprocessed.tokens;
    let at = |site: Span, mut token: Expanded| {
        token.site = site;
        token
    };
    let keyword = (item.words.start..item.ty).find(|&word| words[word].is("const")).unwrap_or(item.ty);
    // The comment of a declaration is sought above the site of its first token.
    glsl.extend([at(tokens[item.words.start].site, tokens[keyword]), tokens[item.ty]]);
    let mut name = item.name;
    while text_at(words, name + 1) == "=" {
        let start = name + 2;
        let end = find_end(words, name + 2, &[",", ";"]);
        if start >= end || end >= words.len() {
            break;
        }
        let first = tokens[start].site;
        let last = tokens[end - 1].site;
        glsl.extend([tokens[name], tokens[name + 1], at(first, tokens[item.ty]), at(first, tokens[0])]);
        // `(T)x` becomes `T(x)`. Each cast is closed where its operand ends.
        let mut casts: Vec<usize> = Vec::new();
        let mut word = start;
        while word < end {
            if words[word].is("(") && is_scalar(text_at(words, word + 1)) && text_at(words, word + 2) == ")" {
                glsl.extend([tokens[word + 1], tokens[word]]);
                word += 3;
                casts.push(end_of_operand(text, word));
                continue;
            }
            glsl.push(tokens[word]);
            word += 1;
            while casts.pop_if(|end| *end <= word).is_some() {
                glsl.push(at(tokens[word - 1].site, tokens[1]));
            }
        }
        glsl.extend([at(last, tokens[1]), tokens[end]]);
        name = end + 1;
    }
}

/// The word after the operand of a cast: signs and further casts, and then a number, a name, a call or a group.
fn end_of_operand(text: &Text, mut at: usize) -> usize {
    let words = &text.scan.words;
    loop {
        match [0, 1, 2].map(|ahead| text_at(words, at + ahead)) {
            ["-" | "+" | "~" | "!", ..] => at += 1,
            ["(", ty, ")"] if is_scalar(ty) => at += 3,
            ["(", ..] => return find_end(words, at + 1, &[]) + 1,
            [_, "(", _] => at += 1,
            _ => return at + 1,
        }
    }
}
