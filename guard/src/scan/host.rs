//! What a Rust, C++ or WGSL file declares, and where it uses shared constants.

use std::collections::{HashMap, HashSet};

use shaderpact_contract::{Constant, Source, TokenKind};

use super::declarators::declarators;
use super::names::{SharedNames, Spelling};
use super::words::{Language, Word, find_end, only_names, text_at};
use super::{Form, Namesake, Use, Uses};
use crate::Location;
use crate::tree::name_of;

/// A declared name, with its initialiser.
pub(crate) type Declared<'a> = (Word<'a>, Form, Vec<Word<'a>>);

/// The live code of a file.
#[derive(Default)]
pub(crate) struct HostScan<'a> {
    pub declared: Vec<Declared<'a>>,
    /// The names that stand in expressions and types.
    mentioned: Vec<Word<'a>>,
    /// What `use … as` has renamed, by its new name.
    renamed: HashMap<&'a str, &'a str>,
    /// The file's other constants that an initialiser names, if they are in turn only a wanted name.
    aliases: HashMap<&'a str, Word<'a>>,
}

impl<'a> HostScan<'a> {
    /// Scans the tokens of a file, keeping the declarations whose name is `wanted`.
    pub fn new(words: &[Word<'a>], language: Language, wanted: &dyn Fn(&str) -> bool) -> Self {
        let mut scan = Self::read(words, language, wanted);
        let indirect = scan.declared.iter().filter(|(.., value)| !value.iter().any(|word| wanted(word.text)));
        let names = indirect.flat_map(|(.., value)| value).filter(|word| word.is_name());
        let names: HashSet<&str> = names.map(|word| word.text).collect();
        if !names.is_empty() {
            let mut seen = HashSet::new();
            for (name, form, value) in Self::read(words, language, &|name| names.contains(name)).declared {
                let is_sole = seen.insert(name.text) && form == Form::Fixed && only_names(&value);
                match value.iter().find(|word| is_sole && wanted(word.text)) {
                    Some(&target) => scan.aliases.insert(name.text, target),
                    None => scan.aliases.remove(name.text),
                };
            }
        }
        scan
    }

    fn read(words: &[Word<'a>], language: Language, wanted: &dyn Fn(&str) -> bool) -> Self {
        let mut scan = Self::default();
        match language {
            Language::Cpp => scan.read_cpp(words, wanted),
            Language::Rust => scan.read_rust(words, wanted),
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

    fn mention(&mut self, words: &[Word<'a>], at: usize) {
        if words[at].is_name() && text_at(words, at.wrapping_sub(1)) != "." {
            self.mentioned.push(words[at]);
        }
    }

    fn read_cpp(&mut self, words: &[Word<'a>], wanted: &dyn Fn(&str) -> bool) {
        let (mut code, mut branches) = (Vec::new(), Branches::default());
        for line in words.split(|word| word.kind == TokenKind::Newline) {
            let line: Vec<Word> = line.iter().copied().filter(Word::is_code).collect();
            match (text_at(&line, 0), text_at(&line, 1)) {
                ("#", "define") if branches.is_live() && line.len() > 2 => {
                    if wanted(line[2].text) {
                        self.declared.push((line[2], Form::Fixed, line[3..].to_vec()));
                    }
                    (3..line.len()).for_each(|at| self.mention(&line, at));
                }
                ("#", directive) => branches.follow(directive, line.get(2..).unwrap_or_default()),
                _ if branches.is_live() => code.extend(line),
                _ => {}
            }
        }
        (0..code.len()).for_each(|at| self.mention(&code, at));
        for declarator in declarators(&code).into_iter().filter(|declarator| wanted(code[declarator.name].text)) {
            self.declared.push((code[declarator.name], declarator.form, code[declarator.initializer(&code)].to_vec()));
        }
    }

    fn read_rust(&mut self, words: &[Word<'a>], wanted: &dyn Fn(&str) -> bool) {
        let code: Vec<Word> = words.iter().copied().filter(Word::is_code).collect();
        let text = |at: usize| text_at(&code, at);
        let reads = |at: usize, texts: &[&str]| texts.iter().enumerate().all(|(step, &next)| text(at + step) == next);
        let item_end = |at: usize| match find_end(&code, at, &["{", ";"]) {
            open if text(open) == "{" => find_end(&code, open + 1, &[]),
            end => end,
        };
        // Where the dead item, the test, the import and the enum that are in progress end.
        let (mut dead, mut test, mut import, mut variants) = (0, 0, 0, 0);
        for (at, word) in code.iter().enumerate() {
            let before = text(at.wrapping_sub(1));
            match word.text {
                _ if at < dead => continue,
                "#" if reads(at + 1, &["[", "cfg", "(", "any", "(", ")"])
                    || reads(at + 1, &["[", "cfg", "(", "false", ")"]) =>
                {
                    dead = item_end(at);
                }
                "#" if at >= test && reads(at + 1, &["[", "cfg", "(", "test", ")"]) => test = item_end(at),
                "use" if at >= import && text(at + 1) != "<" => import = find_end(&code, at, &[";"]),
                "enum" if at >= variants => variants = item_end(at),
                "as" if at < import => _ = self.renamed.insert(text(at + 1), before),
                // Tests come and go, and an import is no use yet.
                _ if at >= test && at >= import => self.mention(&code, at),
                _ => {}
            }
            if !word.is_name() || !wanted(word.text) {
                continue;
            }
            let is_generic = before == "const" && matches!(text(at.wrapping_sub(2)), "<" | ",");
            let assigned = || match find_end(&code, at, if is_generic { &["=", ",", ">"] } else { &["=", ";"] }) {
                equals if text(equals) == "=" => equals + 1..find_end(&code, equals, &[";", ","]),
                _ => 0..0,
            };
            let (form, initializer) = match before {
                "let" | "mut" if at < test => continue,
                "const" | "static" | "let" | "override" | "ref" => (Form::Fixed, assigned()),
                "mut" if matches!(text(at.wrapping_sub(2)), "let" | "static") => (Form::Variable, assigned()),
                "as" if at < import => (Form::Fixed, at - 2..at - 1),
                "{" | "," | "]" if at < variants && text(at + 1) == "=" => (Form::Enumerator, assigned()),
                "fn" if reads(at + 1, &["(", ")"]) => match find_end(&code, at, &["{", ";"]) {
                    open if text(open) == "{" => (Form::Fixed, open + 1..item_end(at)),
                    _ => continue,
                },
                _ => continue,
            };
            self.declared.push((*word, form, code[initializer].to_vec()));
        }
    }
}

/// The open conditionals of a C++ file. The build's macros are unknown, so only a condition that is a literal decides.
#[derive(Default)]
struct Branches {
    /// For each, whether its present branch is dead, and whether an earlier one is surely taken.
    open: Vec<(bool, bool)>,
    dead: usize,
}

impl Branches {
    fn is_live(&self) -> bool {
        self.dead == 0
    }

    fn follow(&mut self, directive: &str, condition: &[Word]) {
        let taken = match directive {
            "if" | "ifdef" | "ifndef" => false,
            "elif" | "elifdef" | "elifndef" | "else" | "endif" => {
                let (was_dead, taken) = self.open.pop().unwrap_or_default();
                self.dead -= usize::from(was_dead);
                taken
            }
            _ => return,
        };
        if directive != "endif" {
            let literal: String =
                condition.iter().map(|word| word.text).filter(|text| !matches!(*text, "(" | ")")).collect();
            let is_dead = taken || matches!(&*literal, "0" | "false");
            self.dead += usize::from(is_dead);
            self.open.push((is_dead, taken || matches!(&*literal, "1" | "true")));
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::scan::words::lex;

    const PIECES: &str =
        "N N N const let mut use as enum fn return struct int 8 = , ; : ( ) [ ] { } < > # define if endif cfg test \n";

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn in_any_soup_of_tokens_an_initialiser_is_a_stretch_of_code_without_its_own_name(
            pieces in prop::collection::vec(prop::sample::select(PIECES.split(' ').collect::<Vec<_>>()), 0..60),
        ) {
            let text = pieces.join(" ");
            for language in [Language::Cpp, Language::Rust] {
                for (name, _, value) in HostScan::new(&lex(&text, language), language, &|name| name == "N").declared {
                    prop_assert!(name.is("N") && value.iter().all(|word| word.is_code() && word.start != name.start));
                }
            }
        }
    }
}
