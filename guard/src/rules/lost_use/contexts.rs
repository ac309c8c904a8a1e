//! Finds a number that stands where a shared name stood, even if the file's count has not fallen.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use shaderpact_contract::{Contract, Source, TokenKind};

use crate::read::token::{self, Token};
use crate::read::uses::Use;
use crate::read::values;
use crate::rules::redeclared::plain_number;
use crate::{Finding, Location, Rule};

/// How many tokens before a use make its context.
const CONTEXT_TOKENS: usize = 3;
/// How many tokens before a use are searched for the start of its path or its cast.
const MAX_SKIPPED: usize = 32;

/// For each constant that a file uses, how many of the uses have each context.
pub(crate) type Contexts = BTreeMap<String, BTreeMap<String, usize>>;

/// A number in the place of a use.
pub(crate) struct Replacement<'a> {
    pub constant: &'a str,
    pub context: &'a str,
    /// How many uses the lock has in that context.
    pub locked: usize,
    location: Location,
}

impl Replacement<'_> {
    pub fn finding(&self) -> Finding {
        let message = format!("a number stands where the lock has `{}`, after `{}`", self.constant, self.context);
        let help = super::help(&self.location.file);
        Finding::new(Rule::LostUse, self.location.clone(), message).help(help)
    }
}

/// The tokens of one file, with the contexts of its uses.
pub(crate) struct ContextScan<'a> {
    source: &'a Source,
    tokens: Vec<Token<'a>>,
    contexts: Contexts,
}

impl<'a> ContextScan<'a> {
    pub fn new(source: &'a Source, uses: Option<&BTreeMap<String, BTreeSet<Use>>>) -> Self {
        let mut scan = Self { source, tokens: token::glsl(source), contexts: Contexts::new() };
        for (constant, uses) in uses.into_iter().flatten() {
            // A name in the body of a macro has one place, however often the macro is used.
            for start in uses.iter().map(|used| used.bytes().start).collect::<BTreeSet<_>>() {
                let context = scan.context(scan.tokens.partition_point(|token| token.start < start));
                *scan.contexts.entry(constant.clone()).or_default().entry(context).or_default() += 1;
            }
        }
        scan
    }

    /// The tokens before a token, skipping the path and the cast that disappear when a number replaces a name.
    fn context(&self, at: usize) -> String {
        let mut before = &self.tokens[at.saturating_sub(MAX_SKIPPED)..at];
        loop {
            before = match before {
                [rest @ .., name, a, b] if name.is_name() && a.is(":") && b.is(":") => rest,
                [rest @ .., cast, open] if open.is("(") && matches!(cast.text, "int" | "uint" | "float" | "double") => {
                    rest
                }
                _ => break,
            };
        }
        Vec::from_iter(before[before.len().saturating_sub(CONTEXT_TOKENS)..].iter().map(|token| token.text)).join(" ")
    }

    /// The first number of each value in each of the contexts.
    fn numbers(&self, contexts: &BTreeSet<&str>) -> HashMap<(String, String), Token<'a>> {
        let numbers = self.tokens.iter().enumerate().rev().filter(|(_, token)| token.kind == TokenKind::Number);
        let in_context = numbers.filter_map(|(at, &token)| {
            let context = Some(self.context(at)).filter(|context| contexts.contains(&**context))?;
            Some(((context, plain_number(values::evaluate(&[token], &|_| None)?)), token))
        });
        if contexts.is_empty() { HashMap::new() } else { in_context.collect() }
    }

    /// What a lock records: the contexts in which no number has the constant's value yet.
    pub fn record(&self, contract: &Contract) -> Contexts {
        let all = self.contexts.values().flat_map(BTreeMap::keys).map(String::as_str).collect();
        let numbers = self.numbers(&all);
        let mut recorded = self.contexts.clone();
        for (constant, contexts) in &mut recorded {
            let value = contract.constant(constant).map(|constant| plain_number(constant.value)).unwrap_or_default();
            contexts.retain(|context, _| !numbers.contains_key(&(context.clone(), value.clone())));
        }
        recorded.retain(|_, contexts| !contexts.is_empty());
        recorded
    }

    /// Each locked context that has lost a use and holds a number of the constant's value.
    pub fn replacements<'l>(&self, locked: &'l Contexts, contract: &Contract) -> Vec<Replacement<'l>> {
        let mut fallen = Vec::new();
        for (constant, contexts) in locked {
            let now = |context| self.contexts.get(constant).and_then(|now| now.get(context)).copied().unwrap_or(0);
            fallen.extend(
                contexts.iter().filter(|&(context, &count)| now(context) < count).map(|entry| (constant, entry)),
            );
        }
        let numbers = self.numbers(&fallen.iter().map(|(_, (context, _))| context.as_str()).collect());
        let replacements = fallen.into_iter().filter_map(|(constant, (context, &locked))| {
            let number = numbers.get(&(context.clone(), plain_number(contract.constant(constant)?.value)))?;
            Some(Replacement { constant, context, locked, location: Location::within(self.source, number.bytes()) })
        });
        replacements.collect()
    }
}
