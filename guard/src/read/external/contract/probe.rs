//! The probe: code that is appended to a file of declarations so that it compiles to a module with all of their
//! layouts. It has a buffer for each struct, and an entry point.

use std::collections::{HashMap, HashSet};
use std::fmt::Write as _;

use shaderpact_contract::{Packing, Stage};

use crate::read::external::build::ParsedSource;
use crate::read::external::entries::{self, EntryPoint};
use crate::read::external::items::{Item, ItemKind};

/// The prefix of every name in the probe.
pub(super) const PREFIX: &str = "guardProbe";
/// A descriptor set that no device has, so that the probe takes no binding from the file.
const SET: u32 = 99;

pub(super) struct Probe {
    pub code: String,
    /// The buffers that hold a struct, by their names.
    pub buffers: HashMap<String, ProbeBuffer>,
}

#[derive(Clone, Copy)]
pub(super) enum ProbeBuffer {
    /// A `// @layout` comment asks for the struct in this packing.
    Requested(Packing),
    /// The storage buffer that every struct gets.
    Default,
}

pub(super) fn entry() -> EntryPoint {
    EntryPoint { name: PREFIX.to_owned(), stage: Some(Stage::Compute), attribute_position: None }
}

impl Probe {
    /// Returns `None` if the file declares nothing that has a layout or a binding.
    pub fn new(text: &ParsedSource) -> Option<Self> {
        let tokens = &text.scan.tokens;
        let mut code = format!("\n\n[[vk::binding(0, {SET})]] RWStructuredBuffer<uint> {PREFIX}Sink;\n");
        let mut buffers = HashMap::new();
        for item in data_structs(text).into_iter().filter(|item| text.is_in_source(item.name)) {
            let preprocessed = text.scan.preprocessed;
            let comments = preprocessed.annotations(preprocessed.tokens[item.range.start].site, "@layout");
            let names = comments.iter().flat_map(|comment| comment.split([' ', ',']));
            for buffer in names.filter_map(Packing::from_name).map(ProbeBuffer::Requested).chain([ProbeBuffer::Default])
            {
                let ty = match (buffer, text.path(item, "::")) {
                    (ProbeBuffer::Requested(Packing::Std140), path) => format!("ConstantBuffer<{path}>"),
                    (ProbeBuffer::Requested(Packing::Scalar), path) => {
                        format!("StructuredBuffer<{path}, ScalarDataLayout>")
                    }
                    (_, path) => format!("StructuredBuffer<{path}>"),
                };
                let binding = buffers.len() + 1;
                _ = writeln!(code, "[[vk::binding({binding}, {SET})]] {ty} {PREFIX}{binding};");
                buffers.insert(format!("{PREFIX}{binding}"), buffer);
            }
        }

        _ = writeln!(code, "{}[numthreads(1, 1, 1)] void {PREFIX}() {{", entries::shader_attribute(Stage::Compute));
        // `slangc` fails on a byte-address buffer that it must keep and that no code uses.
        let is_raw =
            |item: &&Item| item.kind == ItemKind::Variable && tokens[item.ty].text.ends_with("ByteAddressBuffer");
        for raw in text
            .items
            .iter()
            .filter(is_raw)
            .filter(|item| text.is_in_source(item.name) || item.has_modifier(tokens, "public"))
        {
            let index = if raw.suffix(tokens).first().is_some_and(|token| token.is("[")) { "[0]" } else { "" };
            _ = writeln!(code, "{PREFIX}Sink[0] += {}{index}.Load(0);", text.path(raw, "::"));
        }
        code += "}\n";

        let is_bound = |item: &Item| match item.kind {
            ItemKind::Variable => !item.has_modifier(tokens, "static") && !item.has_modifier(tokens, "groupshared"),
            kind => kind == ItemKind::Buffer,
        };
        let has_resource = text.items.iter().any(|item| text.is_in_source(item.name) && is_bound(item));
        (has_resource || !buffers.is_empty()).then_some(Self { code, buffers })
    }
}

/// The structs that a buffer can hold: not generic, not passed between stages, and with no resource at any depth.
fn data_structs<'t>(text: &'t ParsedSource) -> Vec<&'t Item> {
    let tokens = &text.scan.tokens;
    let mut not_data: HashSet<&str> = HashSet::new();
    let mut structs: Vec<(&Item, Vec<Item>)> = text
        .items
        .iter()
        .filter(|item| item.kind == ItemKind::Struct)
        .map(|item| (item, item.members(tokens)))
        .collect();
    // Repeat until nothing changes, since Slang lets a struct hold one that is declared after it.
    loop {
        let before = structs.len();
        structs.retain(|(item, members)| {
            let is_data = |member: &Item| {
                text.is_plain_data(member)
                    && member.semantic(tokens).is_none()
                    && !not_data.contains(tokens[member.ty].text)
            };
            let is_generic = item.suffix(tokens).first().is_some_and(|token| token.is("<"));
            let fits = !is_generic && !members.is_empty() && members.iter().all(is_data);
            not_data.extend((!fits && !is_generic).then_some(tokens[item.name].text));
            fits
        });
        if structs.len() == before {
            return structs.into_iter().map(|(item, _)| item).collect();
        }
    }
}
