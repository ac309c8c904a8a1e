//! Mutations of the gates: tests that are removed, inverted or aimed at another bit.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use shaderpact_contract::{Contract, Source};

use super::{Family, Mutation, edited};
use crate::project::Analysis;
use crate::project::tree::Edits;
use crate::read::token::{self, Token, find_end, text_at};
use crate::{Config, Location, Rule};

const GATE: &str = "add a `[[gate]]` for each image that this bit protects";
const BLESS: &str = "run `guard bless`, and add a `[[gate]]` for each image that this bit protects";

const REMOVED: Family = Family { name: "a gate that is always open", rule: Some(Rule::Ungated), advice: GATE };
const INVERTED: Family = Family { name: "a gate upside down", rule: Some(Rule::Ungated), advice: GATE };
const ANY_BIT: Family = Family { name: "a test of a gate's bit removed", rule: None, advice: BLESS };
const OTHER_BIT: Family = Family { name: "a test of another gate's bit", rule: None, advice: BLESS };
const UNLISTED: Family = Family { name: "a gate dropped from guard.toml", rule: None, advice: "run `guard bless`" };

/// A test of a validity bit.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct BitTest<'a> {
    /// The path to the mask within its block.
    mask: &'a str,
    /// The name of the bit's constant.
    bit: &'a str,
}

pub(super) fn mutations(config: &Config, analysis: &Analysis) -> Vec<Mutation> {
    let others: BTreeSet<&str> =
        analysis.outcomes.iter().filter(|(job, _)| !job.kind.is_shader_source()).map(|(job, _)| &*job.file).collect();
    let shaders: Vec<Arc<Source>> =
        analysis.files().difference(&others).filter_map(|file| analysis.tree.source(file).ok()).collect();
    let configured =
        config.gates.iter().filter_map(|gate| Some(BitTest { mask: gate.mask.split_once('.')?.1, bit: &gate.bit }));
    let mut tests: BTreeSet<BitTest> = configured.collect();
    let unlisted: Vec<_> = shaders.iter().flat_map(|source| likely_gates(source, &tests, &analysis.contract)).collect();
    tests.extend(unlisted);

    let mut mutations: Vec<_> =
        tests.iter().flat_map(|&test| forced_masks(test, &shaders, &analysis.contract)).collect();
    let uses = analysis.uses();
    let is_tested = |bit: &str| tests.iter().any(|test| test.bit == bit);
    for (file, bit, used) in uses.iter().filter(|(file, bit, _)| !others.contains(file) && is_tested(bit)) {
        let Ok(source) = analysis.tree.source(file) else { continue };
        // Any other use is the call of a macro whose body names the bit.
        if source.text().get(used.bytes()) != Some(bit) {
            continue;
        }
        mutations.push(Mutation::replace(&ANY_BIT, &source, used.bytes(), "~0", format!("`{bit}` becomes `~0`")));
        if let Some(other) = tests.iter().map(|test| test.bit).find(|&other| other != bit) {
            mutations.push(Mutation::replace(
                &OTHER_BIT,
                &source,
                used.bytes(),
                other,
                format!("`{bit}` becomes `{other}`"),
            ));
        }
    }
    for (index, gate) in config.gates.iter().enumerate() {
        let mut without = config.clone();
        without.gates.remove(index);
        let mutation = Mutation::new(&UNLISTED, gate.location.clone(), "this gate is deleted".to_owned(), Edits::new());
        mutations.push(Mutation { config: Some(without), ..mutation });
    }
    mutations
}

/// Two mutations of every read of a mask: one always sets the bit, and one inverts it.
fn forced_masks(BitTest { mask, bit }: BitTest, shaders: &[Arc<Source>], contract: &Contract) -> Vec<Mutation> {
    let Some(value) = contract.constant(bit).and_then(|constant| constant.value.as_integer()) else {
        return Vec::new();
    };
    let mut mutations = Vec::new();
    for (family, operator, reads_as) in [(&REMOVED, '|', "set"), (&INVERTED, '^', "its opposite")] {
        let description = format!("`{bit}` of `{mask}` always reads as {reads_as}");
        let mut mutation = Mutation::new(family, Location::default(), description, Edits::new());
        for source in shaders {
            let reads = reads_of(&token::glsl(source), mask);
            let Some(first) = reads.first() else { continue };
            mutation.location = Location::within(source, first.clone());
            let changed = |bytes: Range<usize>| {
                (bytes.clone(), format!("({} {operator} {:#x})", &source.text()[bytes], value as u32))
            };
            mutation.edits.extend(edited(source, reads.into_iter().map(changed).collect()));
        }
        mutations.extend((!mutation.edits.is_empty()).then_some(mutation));
    }
    mutations
}

/// The expressions that read the member at `path`, such as `frame.validMask`.
fn reads_of(tokens: &[Token], path: &str) -> Vec<Range<usize>> {
    let wanted: Vec<&str> = token::lex(path, token::Language::Cpp).iter().map(|word| word.text).collect();
    let read = |at: usize| {
        let found = tokens.get(at..at + wanted.len());
        let found = found.filter(|found| found.iter().map(|word| word.text).eq(wanted.iter().copied()))?;
        let start = if text_at(tokens, at.wrapping_sub(1)) == "." { at.checked_sub(2)? } else { at };
        let before = tokens.get(start.wrapping_sub(1))?;
        let is_read = tokens[start].is_name() && (!before.is_name() || before.is("return")) && !before.is(".");
        is_read.then_some(tokens[start].start..found.last()?.bytes().end)
    };
    (0..tokens.len()).filter_map(read).collect()
}

/// Tests of the form `mask & BIT` that come before a read of an image, and look like a gate that is not configured.
fn likely_gates<'a>(source: &'a Source, known: &BTreeSet<BitTest>, contract: &Contract) -> Vec<BitTest<'a>> {
    let tokens = token::glsl(source);
    let is_gate = |at: &usize| {
        let mask = tokens[at - 1].text;
        let bit = text_at(&tokens, at + 1);
        let is_named_like_a_gate =
            known.iter().any(|test| test.mask == mask) || format!("{mask} {bit}").to_lowercase().contains("valid");
        let is_member = || contract.blocks.iter().flat_map(|block| &block.members).any(|member| member.name == mask);
        if !is_named_like_a_gate || contract.constant(bit).is_none() || !is_member() {
            return false;
        }
        let mut end = *at;
        while end < tokens.len() && !tokens[end].is("}") {
            end = find_end(&tokens, end + 1, &[]);
        }
        let reads_image =
            |word: &Token| ["texture", "texelFetch", "imageLoad"].iter().any(|read| word.text.starts_with(read));
        tokens[*at..end].iter().any(reads_image)
    };
    let operators = (1..tokens.len()).filter(|&at| tokens[at].is("&"));
    operators.filter(is_gate).map(|at| BitTest { mask: tokens[at - 1].text, bit: tokens[at + 1].text }).collect()
}
