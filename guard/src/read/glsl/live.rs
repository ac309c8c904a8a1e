//! Finds the tokens of a shader that go into its module, and the macros that another build may define differently.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use shaderpact_contract::{Constant, Contract, Preprocessed, Source};

use super::scan::ShaderScan;
use crate::paths::name_of;
use crate::read::declarators::Level;
use crate::read::external::is_prelude;
use crate::read::names::SharedNames;
use crate::read::token::{self, Token, text_before};

/// The part of a source that goes into its module.
pub(crate) struct LiveSource {
    /// Its tokens, with the values of the shared constants. Lock files hold a digest of this text, so its format must
    /// not change.
    pub text: String,
    /// The shared constants that it uses.
    pub constants: BTreeSet<String>,
}

impl LiveSource {
    /// Takes every branch as live, for a source whose macros only its own compiler knows. The contract's files
    /// contribute only the values of the constants that are used.
    pub fn of_every_branch(scan: &ShaderScan, contract: &Contract, shared: &SharedNames) -> Self {
        let constants = scan.uses(shared).names;
        let is_own =
            |source: &&Arc<Source>| !is_prelude(source) && contract.files.iter().all(|file| file != source.path());
        let tokens =
            scan.preprocessed.sources.iter().filter(is_own).flat_map(|source| token::glsl_with_comments(source));
        let values: Vec<String> = constants.iter().filter_map(|name| shared.exact(name)).map(with_value).collect();
        let tokens = tokens.filter(Token::is_code).map(|token| token.text).chain(values.iter().map(String::as_str));
        Self { text: Vec::from_iter(tokens).join(" "), constants }
    }
}

fn with_value(constant: &Constant) -> String {
    format!("{}={}", constant.name, constant.value.to_glsl())
}

/// One declaration or function at the top level.
struct Item<'a> {
    /// The indices of its tokens.
    range: Range<usize>,
    is_function: bool,
    /// The names by which other items reach it.
    names: Vec<&'a str>,
}

/// Splits a shader at each `;` outside braces, and after the body of each function.
fn items<'a>(tokens: &[Token<'a>]) -> Vec<Item<'a>> {
    let mut items = Vec::new();
    let mut start = 0;
    let mut depth = 0_usize;
    let mut is_function = false;
    for (at, token) in tokens.iter().enumerate() {
        match token.text {
            "{" => {
                is_function |= depth == 0 && text_before(tokens, at) == ")";
                depth += 1;
            }
            "}" => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth == 0 && (token.is(";") || token.is("}") && is_function) || at + 1 == tokens.len() {
            items.push(Item { range: start..at + 1, is_function: std::mem::take(&mut is_function), names: Vec::new() });
            start = at + 1;
        }
    }
    items
}

impl ShaderScan<'_> {
    /// The code that `main` and the stage's inputs and outputs depend on. An edit to any other code leaves it the same.
    pub fn live(&self, shared: &SharedNames) -> LiveSource {
        let items = self.named_items();
        let mut by_name: HashMap<&str, Vec<usize>> = HashMap::new();
        for (index, item) in items.iter().enumerate() {
            item.names.iter().for_each(|name| by_name.entry(name).or_default().push(index));
        }
        let is_root = |item: &Item| {
            let is_varying = || self.tokens[item.range.clone()].iter().any(|token| token.is("in") || token.is("out"));
            item.names.is_empty() || item.names.contains(&"main") || !item.is_function && is_varying()
        };
        let mut pending: Vec<usize> = (0..items.len()).filter(|&index| is_root(&items[index])).collect();
        let mut live: BTreeSet<usize> = pending.iter().copied().collect();
        let mut named = BTreeSet::new();
        while let Some(index) = pending.pop() {
            for token in &self.tokens[items[index].range.clone()] {
                if let Some(constant) = shared.exact(token.text) {
                    named.insert(&*constant.name);
                } else if let Some(declaring) = by_name.remove(token.text) {
                    pending.extend(declaring.into_iter().filter(|&item| live.insert(item)));
                }
            }
        }
        let live_tokens: Vec<usize> = live.iter().flat_map(|&index| items[index].range.clone()).collect();
        let tokens = live_tokens.iter().map(|&at| self.tokens[at].text);
        let values: Vec<String> = named.iter().filter_map(|name| shared.exact(name)).map(with_value).collect();
        let text = Vec::from_iter(tokens.chain(values.iter().map(String::as_str))).join(" ");

        let spans = live_tokens.iter().map(|&at| self.preprocessed.tokens[at].span);
        let origins: BTreeSet<(&str, usize)> = spans.map(|span| (self.file(span), span.start as usize)).collect();
        let is_live = |name: &String| {
            shared.exact(name).is_some_and(|constant| {
                let file = name_of(&constant.initializer.source);
                let bytes = &constant.initializer.span;
                // A macro's name is gone after expansion, so look for the tokens of its body.
                named.contains(&**name) || origins.range((file, bytes.start)..(file, bytes.end)).next().is_some()
            })
        };
        LiveSource { text, constants: self.uses(shared).names.into_iter().filter(is_live).collect() }
    }

    /// The items of the shader, each with the global names that it declares.
    fn named_items(&self) -> Vec<Item<'_>> {
        let mut items = items(&self.tokens);
        for declarator in self.declarators.iter().filter(|declarator| declarator.level != Level::Local) {
            let index = items.partition_point(|item| item.range.end <= declarator.name);
            let item = &mut items[index];
            let has_instance = self.tokens[item.range.end.saturating_sub(2)].text != "}";
            // The members of a block without an instance name are global.
            if declarator.level == Level::Global || !has_instance && !self.tokens[item.range.start].is("struct") {
                item.names.push(self.name(declarator));
            }
        }
        items
    }

    /// The text outside the functions, which alone decides layouts and bindings.
    pub fn declared_text(&self) -> String {
        let declarations = items(&self.tokens).into_iter().filter(|item| !item.is_function);
        Vec::from_iter(declarations.flat_map(|item| &self.tokens[item.range]).map(|token| token.text)).join(" ")
    }
}

/// The macros that a conditional tests, and that a command line may define.
pub(crate) fn configurable_macros(preprocessed: &Preprocessed) -> BTreeSet<&str> {
    let fixed = preprocessed.macros.iter().filter(|definition| definition.is_include_guard || !definition.is_default);
    let fixed: HashSet<&str> = fixed.map(|definition| &*definition.name).collect();
    let is_reserved = |name: &str| name.starts_with("GL_") || name.starts_with("__") || name == "VULKAN";
    let tested = preprocessed.tested.iter().map(|tested| &*tested.name);
    tested.filter(|name| !fixed.contains(name) && !is_reserved(name)).collect()
}
