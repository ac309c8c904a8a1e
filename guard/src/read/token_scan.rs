//! What a Rust, C++ or WGSL file declares, and where it uses shared constants.

use std::collections::{HashMap, HashSet};

use shaderpact_contract::{Constant, Source};

use super::names::{SharedNames, Spelling};
use super::token::{Token, only_names, text_before};
use super::uses::{DeclarationKind, SharedNameDeclaration, Use, Uses};
use super::{Kind, cpp, rust};
use crate::Location;
use crate::paths::name_of;

/// A declared name, with its initialiser.
pub(crate) struct Declared<'a> {
    pub name: Token<'a>,
    pub form: DeclarationKind,
    /// It is empty if the declaration has none.
    pub initializer: Vec<Token<'a>>,
}

/// The declarations and names in a file, outside comments and dead branches.
#[derive(Default)]
pub(crate) struct TokenScan<'a> {
    pub declared: Vec<Declared<'a>>,
    /// The names that stand in expressions and types.
    mentioned: Vec<Token<'a>>,
    /// Maps each name that `use … as` introduces to the original.
    pub(super) renamed: HashMap<&'a str, &'a str>,
    /// Maps each constant that is a mere alias of a wanted name to that name. Only the constants that a wanted
    /// declaration refers to are listed.
    aliases: HashMap<&'a str, Token<'a>>,
}

impl<'a> TokenScan<'a> {
    /// Scans the tokens of a file, keeping the declarations whose name is `wanted`.
    pub fn new(tokens: &[Token<'a>], kind: Kind, wanted: &dyn Fn(&str) -> bool) -> Self {
        let mut scan = Self::read(tokens, kind, wanted);
        let is_wanted = |token: &&Token| wanted(token.text);
        let initializers = scan.declared.iter().map(|declared| &declared.initializer);
        let indirect = initializers.filter(|initializer| !initializer.iter().any(|token| wanted(token.text)));
        let names: HashSet<&str> = indirect.flatten().filter(|token| token.is_name()).map(|token| token.text).collect();
        if !names.is_empty() {
            let mut seen = HashSet::new();
            for Declared { name, form, initializer } in Self::read(tokens, kind, &|name| names.contains(name)).declared
            {
                // A name that is declared twice could mean either declaration.
                let is_alias = seen.insert(name.text) && form == DeclarationKind::Constant && only_names(&initializer);
                match initializer.iter().find(is_wanted).filter(|_| is_alias) {
                    Some(&target) => scan.aliases.insert(name.text, target),
                    None => scan.aliases.remove(name.text),
                };
            }
        }
        scan
    }

    fn read(tokens: &[Token<'a>], kind: Kind, wanted: &dyn Fn(&str) -> bool) -> Self {
        let mut scan = Self::default();
        match kind {
            Kind::Cpp => cpp::scan::read(&mut scan, tokens, wanted),
            _ => rust::scan::read(&mut scan, tokens, wanted),
        }
        scan
    }

    /// The declarations whose name is that of a shared constant, in any spelling.
    pub fn shared_name_declarations(
        &self,
        source: &Source,
        shared: &SharedNames<'a>,
    ) -> Vec<SharedNameDeclaration<'a>> {
        let declaration = |Declared { name, form, initializer }: &Declared<'a>| {
            let (shared, spelling) = shared.find(name.text)?;
            let location = Location::within(source, name.bytes());
            Some(SharedNameDeclaration {
                shared,
                spelling,
                name: name.text,
                location,
                form: *form,
                initializer: initializer.iter().map(|token| *self.aliases.get(token.text).unwrap_or(token)).collect(),
            })
        };
        self.declared.iter().filter_map(declaration).collect()
    }

    pub fn uses(&self, source: &Source, shared: &SharedNames) -> Uses {
        let declared: HashSet<usize> = self.declared.iter().map(|declared| declared.name.start).collect();
        let constant = |name: &str| -> Option<&Constant> {
            let name = self.renamed.get(name).copied().unwrap_or(name);
            shared.find(name).filter(|(_, spelling)| *spelling != Spelling::Loose).map(|(constant, _)| constant)
        };
        let mut uses = Uses::default();
        for token in self.mentioned.iter().filter(|token| !declared.contains(&token.start)) {
            if let Some(constant) = constant(token.text) {
                uses.add(name_of(source), &constant.name, Use::new(token.bytes()));
            }
        }
        uses
    }

    /// Records the token at `at` if it is a name, unless it names a member after a `.`.
    pub(super) fn mention(&mut self, tokens: &[Token<'a>], at: usize) {
        if tokens[at].is_name() && text_before(tokens, at) != "." {
            self.mentioned.push(tokens[at]);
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
        fn in_any_sequence_of_tokens_an_initialiser_holds_only_code_and_not_the_declared_name(
            pieces in prop::collection::vec(prop::sample::select(PIECES.split(' ').collect::<Vec<_>>()), 0..60),
        ) {
            let text = pieces.join(" ");
            for (kind, language) in [(Kind::Cpp, Language::Cpp), (Kind::Wgsl, Language::Wgsl)] {
                for Declared { name, initializer: value, .. } in TokenScan::new(&lex(&text, language), kind, &|name| name == "N").declared {
                    prop_assert!(name.is("N") && value.iter().all(|token| token.is_code() && token.start != name.start));
                }
            }
        }
    }
}
