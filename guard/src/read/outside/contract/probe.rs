//! The code that makes a module of a file of declarations: a buffer for each struct, and an entry point.

use std::collections::{HashMap, HashSet};
use std::fmt::Write as _;

use shaderpact_contract::{Packing, Stage};

use crate::read::outside::build::Text;
use crate::read::outside::entries::{self, Entry};
use crate::read::outside::items::{Form, Item};

/// Starts every name in the probe.
pub(super) const PREFIX: &str = "guardProbe";
/// A descriptor set that no device has, so that the probe takes no binding from the file.
const SET: u32 = 99;

pub(super) struct Probe {
    pub code: String,
    /// For each buffer of a struct, by its name, the packing that a `// @layout` has asked for.
    pub buffers: HashMap<String, Option<Packing>>,
}

pub(super) fn entry() -> Entry {
    Entry { name: PREFIX.to_owned(), stage: Some(Stage::Compute), unmarked_at: None }
}

impl Probe {
    /// Nothing if the file declares nothing that has a layout or a binding.
    pub fn new(text: &Text) -> Option<Self> {
        let words = &text.scan.words;
        let mut code = format!("\n\n[[vk::binding(0, {SET})]] RWStructuredBuffer<uint> {PREFIX}Sink;\n");
        let mut buffers = HashMap::new();
        for item in data_structs(text).into_iter().filter(|item| text.is_own(item.name)) {
            let preprocessed = text.scan.preprocessed;
            let comments = preprocessed.annotations(preprocessed.tokens[item.words.start].site, "@layout");
            let names = comments.iter().flat_map(|comment| comment.split([' ', ',']));
            for wish in names.filter_map(Packing::from_name).map(Some).chain([None]) {
                let ty = match (wish, text.path(item, "::")) {
                    (Some(Packing::Std140), path) => format!("ConstantBuffer<{path}>"),
                    (Some(Packing::Scalar), path) => format!("StructuredBuffer<{path}, ScalarDataLayout>"),
                    (_, path) => format!("StructuredBuffer<{path}>"),
                };
                let binding = buffers.len() + 1;
                _ = writeln!(code, "[[vk::binding({binding}, {SET})]] {ty} {PREFIX}{binding};");
                buffers.insert(format!("{PREFIX}{binding}"), wish);
            }
        }

        _ = writeln!(code, "{}[numthreads(1, 1, 1)] void {PREFIX}() {{", entries::mark(Stage::Compute));
        // `slangc` fails on a byte-address buffer that it must keep and that no code uses.
        let is_raw = |item: &&Item| item.form == Form::Variable && words[item.ty].text.ends_with("ByteAddressBuffer");
        for raw in text.items.iter().filter(is_raw).filter(|item| text.is_own(item.name) || item.has(words, "public")) {
            let index = if raw.suffix(words).first().is_some_and(|word| word.is("[")) { "[0]" } else { "" };
            _ = writeln!(code, "{PREFIX}Sink[0] += {}{index}.Load(0);", text.path(raw, "::"));
        }
        code += "}\n";

        let is_bound = |item: &Item| match item.form {
            Form::Variable => !item.has(words, "static") && !item.has(words, "groupshared"),
            form => form == Form::Buffer,
        };
        let has_resource = text.items.iter().any(|item| text.is_own(item.name) && is_bound(item));
        (has_resource || !buffers.is_empty()).then_some(Self { code, buffers })
    }
}

/// The structs that a buffer can hold: not generic, not passed between stages, and with no resource at any depth.
fn data_structs<'t>(text: &'t Text) -> Vec<&'t Item> {
    let words = &text.scan.words;
    let mut unfit: HashSet<&str> = HashSet::new();
    let mut structs: Vec<(&Item, Vec<Item>)> =
        text.items.iter().filter(|item| item.form == Form::Struct).map(|item| (item, item.members(words))).collect();
    // Slang lets a struct name one that is declared after it.
    loop {
        let before = structs.len();
        structs.retain(|(item, members)| {
            let is_data = |member: &Item| {
                text.is_plain_data(member) && member.semantic(words).is_none() && !unfit.contains(words[member.ty].text)
            };
            let is_generic = item.suffix(words).first().is_some_and(|word| word.is("<"));
            let fits = !is_generic && !members.is_empty() && members.iter().all(is_data);
            unfit.extend((!fits && !is_generic).then_some(words[item.name].text));
            fits
        });
        if structs.len() == before {
            return structs.into_iter().map(|(item, _)| item).collect();
        }
    }
}
