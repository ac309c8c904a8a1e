//! Breaks of the gates: tests that are removed, inverted or aimed at another bit.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use shaderpact_contract::{Contract, Source};

use super::{Break, Family, edited};
use crate::project::Survey;
use crate::read::token::{self, Token, find_end, text_at};
use crate::{Config, Location, Rule};

const GATE: &str = "add a `[[gate]]` for each image that this bit protects";
const BLESS: &str = "run `guard bless`, and add a `[[gate]]` for each image that this bit protects";

const REMOVED: Family = Family { name: "a gate that is always open", rule: Some(Rule::Ungated), advice: GATE };
const INVERTED: Family = Family { name: "a gate upside down", rule: Some(Rule::Ungated), advice: GATE };
const ANY_BIT: Family = Family { name: "a test of a gate's bit removed", rule: None, advice: BLESS };
const OTHER_BIT: Family = Family { name: "a test of another gate's bit", rule: None, advice: BLESS };
const UNLISTED: Family = Family { name: "a gate dropped from guard.toml", rule: None, advice: "run `guard bless`" };

pub(super) fn breaks(config: &Config, survey: &Survey) -> Vec<Break> {
    let hosts: BTreeSet<&str> =
        survey.done.iter().filter(|(job, _)| !job.kind.is_shader_source()).map(|(job, _)| &*job.file).collect();
    let shaders: Vec<Arc<Source>> =
        survey.files().difference(&hosts).filter_map(|file| survey.tree.source(file).ok()).collect();
    // Each as the path to the mask within its block, and the name of the bit.
    let mut tests: BTreeSet<(&str, &str)> =
        config.gates.iter().filter_map(|gate| Some((gate.mask.split_once('.')?.1, &*gate.bit))).collect();
    let unlisted: Vec<_> = shaders.iter().flat_map(|source| likely_gates(source, &tests, &survey.contract)).collect();
    tests.extend(unlisted);

    let mut breaks = Vec::new();
    for &(mask, bit) in &tests {
        let Some(value) = survey.contract.constant(bit).and_then(|constant| constant.value.as_integer()) else {
            continue;
        };
        for (family, operator, reads_as) in [(&REMOVED, '|', "set"), (&INVERTED, '^', "its opposite")] {
            let mut broken = Break::new(
                family,
                Location::default(),
                format!("`{bit}` of `{mask}` always reads as {reads_as}"),
                Default::default(),
            );
            for source in &shaders {
                let reads = reads_of(&token::glsl(source), mask);
                let Some(first) = reads.first() else { continue };
                broken.location = Location::within(source, first.clone());
                let changed = |bytes: Range<usize>| {
                    (bytes.clone(), format!("({} {operator} {:#x})", &source.text()[bytes], value as u32))
                };
                broken.edits.extend(edited(source, reads.into_iter().map(changed).collect()));
            }
            breaks.extend((!broken.edits.is_empty()).then_some(broken));
        }
    }
    let uses = survey.uses();
    for (file, bit, used) in
        uses.iter().filter(|(file, bit, _)| !hosts.contains(file) && tests.iter().any(|test| test.1 == *bit))
    {
        let Some(source) = survey.tree.source(file).ok().filter(|source| source.text().get(used.bytes()) == Some(bit))
        else {
            continue;
        };
        breaks.push(Break::replace(&ANY_BIT, &source, used.bytes(), "~0", format!("`{bit}` becomes `~0`")));
        let other = tests.iter().map(|test| test.1).find(|&other| other != bit);
        breaks.extend(other.map(|other| {
            Break::replace(&OTHER_BIT, &source, used.bytes(), other, format!("`{bit}` becomes `{other}`"))
        }));
    }
    for (index, gate) in config.gates.iter().enumerate() {
        let mut without = config.clone();
        without.gates.remove(index);
        let broken =
            Break::new(&UNLISTED, gate.location.clone(), "this gate is deleted".to_owned(), Default::default());
        breaks.push(Break { config: Some(without), ..broken });
    }
    breaks
}

/// The expressions that read the member at `path`, such as `frame.validMask`.
fn reads_of(words: &[Token], path: &str) -> Vec<Range<usize>> {
    let wanted: Vec<&str> = token::lex(path, token::Language::Cpp).iter().map(|word| word.text).collect();
    let read = |at: usize| {
        let found = words
            .get(at..at + wanted.len())
            .filter(|found| found.iter().map(|word| word.text).eq(wanted.iter().copied()))?;
        let start = if text_at(words, at.wrapping_sub(1)) == "." { at.checked_sub(2)? } else { at };
        let before = words.get(start.wrapping_sub(1))?;
        let is_read = words[start].is_name() && (!before.is_name() || before.is("return")) && !before.is(".");
        is_read.then_some(words[start].start..found.last()?.bytes().end)
    };
    (0..words.len()).filter_map(read).collect()
}

/// Tests of the form `mask & BIT` that come before a read of an image, and look like a gate that is not configured.
fn likely_gates<'a>(
    source: &'a Source,
    known: &BTreeSet<(&str, &str)>,
    contract: &Contract,
) -> Vec<(&'a str, &'a str)> {
    let words = token::glsl(source);
    let is_gate = |at: &usize| {
        let mask = words[at - 1].text;
        let bit = text_at(&words, at + 1);
        let is_named_so =
            known.iter().any(|test| test.0 == mask) || format!("{mask} {bit}").to_lowercase().contains("valid");
        let is_member = || contract.blocks.iter().flat_map(|block| &block.members).any(|member| member.name == mask);
        if !is_named_so || contract.constant(bit).is_none() || !is_member() {
            return false;
        }
        let mut end = *at;
        while end < words.len() && !words[end].is("}") {
            end = find_end(&words, end + 1, &[]);
        }
        words[*at..end]
            .iter()
            .any(|word| ["texture", "texelFetch", "imageLoad"].iter().any(|read| word.text.starts_with(read)))
    };
    (1..words.len())
        .filter(|&at| words[at].is("&"))
        .filter(is_gate)
        .map(|at| (words[at - 1].text, words[at + 1].text))
        .collect()
}
