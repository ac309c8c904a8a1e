//! What a Rust, C++ or WGSL file declares, and where it uses shared constants.

use std::collections::{HashMap, HashSet};

use shaderpact_contract::{Constant, Source};

use super::names::{SharedNames, Spelling};
use super::token::{Token, only_names, text_at};
use super::uses::{Form, Namesake, Use, Uses};
use super::{Kind, cpp, rust};
use crate::Location;
use crate::paths::name_of;

/// A declared name, with its initialiser.
pub(crate) type Declared<'a> = (Token<'a>, Form, Vec<Token<'a>>);

/// The live code of a file.
#[derive(Default)]
pub(crate) struct TokenScan<'a> {
    pub declared: Vec<Declared<'a>>,
    /// The names that stand in expressions and types.
    mentioned: Vec<Token<'a>>,
    /// What `use … as` has renamed, by its new name.
    pub(super) renamed: HashMap<&'a str, &'a str>,
    /// The file's other constants that an initialiser names, if they are in turn only a wanted name.
    aliases: HashMap<&'a str, Token<'a>>,
}

impl<'a> TokenScan<'a> {
    /// Scans the tokens of a file, keeping the declarations whose name is `wanted`.
    pub fn new(words: &[Token<'a>], kind: Kind, wanted: &dyn Fn(&str) -> bool) -> Self {
        let mut scan = Self::read(words, kind, wanted);
        let indirect = scan.declared.iter().filter(|(.., value)| !value.iter().any(|word| wanted(word.text)));
        let names = indirect.flat_map(|(.., value)| value).filter(|word| word.is_name());
        let names: HashSet<&str> = names.map(|word| word.text).collect();
        if !names.is_empty() {
            let mut seen = HashSet::new();
            for (name, form, value) in Self::read(words, kind, &|name| names.contains(name)).declared {
                let is_sole = seen.insert(name.text) && form == Form::Fixed && only_names(&value);
                match value.iter().find(|word| is_sole && wanted(word.text)) {
                    Some(&target) => scan.aliases.insert(name.text, target),
                    None => scan.aliases.remove(name.text),
                };
            }
        }
        scan
    }

    fn read(words: &[Token<'a>], kind: Kind, wanted: &dyn Fn(&str) -> bool) -> Self {
        let mut scan = Self::default();
        match kind {
            Kind::Cpp => cpp::scan::read(&mut scan, words, wanted),
            _ => rust::scan::read(&mut scan, words, wanted),
        }
        scan
    }

    pub fn namesakes(&self, source: &Source, shared: &SharedNames<'a>) -> Vec<Namesake<'a>> {
        let namesake = |(name, form, initializer): &Declared<'a>| {
            let (shared, spelling) = shared.find(name.text)?;
            let location = Location::within(source, name.bytes());
            Some(Namesake {
                shared,
                spelling,
                name: name.text,
                location,
                form: *form,
                initializer: initializer.iter().map(|word| *self.aliases.get(word.text).unwrap_or(word)).collect(),
            })
        };
        self.declared.iter().filter_map(namesake).collect()
    }

    pub fn uses(&self, source: &Source, shared: &SharedNames) -> Uses {
        let declared: HashSet<usize> = self.declared.iter().map(|(name, ..)| name.start).collect();
        let constant = |name: &str| -> Option<&Constant> {
            let name = self.renamed.get(name).copied().unwrap_or(name);
            shared.find(name).filter(|(_, spelling)| *spelling != Spelling::Loose).map(|(constant, _)| constant)
        };
        let mut uses = Uses::default();
        for word in self.mentioned.iter().filter(|word| !declared.contains(&word.start)) {
            if let Some(constant) = constant(word.text) {
                uses.add(name_of(source), &constant.name, Use::new(word.bytes()));
            }
        }
        uses
    }

    pub(super) fn mention(&mut self, words: &[Token<'a>], at: usize) {
        if words[at].is_name() && text_at(words, at.wrapping_sub(1)) != "." {
            self.mentioned.push(words[at]);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::read::token::{Language, lex};

    const PIECES: &str =
        "N N N const let mut use as enum fn return struct int 8 = , ; : ( ) [ ] { } < > # define if endif cfg test \n";

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn in_any_soup_of_tokens_an_initialiser_is_a_stretch_of_code_without_its_own_name(
            pieces in prop::collection::vec(prop::sample::select(PIECES.split(' ').collect::<Vec<_>>()), 0..60),
        ) {
            let text = pieces.join(" ");
            for (kind, language) in [(Kind::Cpp, Language::Cpp), (Kind::Wgsl, Language::Wgsl)] {
                for (name, _, value) in TokenScan::new(&lex(&text, language), kind, &|name| name == "N").declared {
                    prop_assert!(name.is("N") && value.iter().all(|word| word.is_code() && word.start != name.start));
                }
            }
        }
    }
}
