//! The pipelines as a C++17 header for `vulkan.h`.
//!
//! The files under `support/` are copied into the header, and are the part of it that does not depend on the shaders.
//! Users' names are in `snake_case`, so every member that stands beside them has a capital in its name.

mod layouts;
mod pipelines;
mod sets;

use shaderpact_contract::emit::names::{cpp_identifier, one_line};
use shaderpact_contract::emit::{Style, hide_macros};

use super::names::type_names;
use super::text::{indented, lines};
use super::{Generator, Interface, Stage, Stages, vulkan};
use crate::read::generated::PIPELINES_BANNER;

const SUPPORT: [&str; 5] = [
    include_str!("support/formats.hpp"),
    include_str!("support/resources.hpp"),
    include_str!("support/layouts.hpp"),
    include_str!("support/vertices.hpp"),
    include_str!("support/pipelines.hpp"),
];

const INCLUDES: [&str; 9] =
    ["array", "cstddef", "cstdint", "forward_list", "iterator", "limits", "type_traits", "utility", "vector"];

/// The names that a pipeline may not have: the namespaces beside it, and the types that its code names unqualified.
const RESERVED: [&str; 6] = ["blocks", "layouts", "modules", "sets", "shaderpact", "uint32_t"];

/// The description, with the names of the types that stand for its parts.
struct Writer<'a> {
    interface: &'a Interface,
    /// The header's namespace, as it starts a name: `::gpu::`.
    scope: String,
    sets: Vec<String>,
    layouts: Vec<String>,
}

pub(super) fn generate(interface: &Interface, generator: &Generator) -> String {
    let mut style = generator.style.clone();
    style.namespace.get_or_insert_with(|| "pipelines".to_owned());
    let scope = scope_of(&style);
    let writer = Writer {
        interface,
        scope,
        sets: type_names(interface.sets.iter().map(|set| &set.name)).iter().map(|name| identifier(name)).collect(),
        layouts: type_names(interface.layouts.iter().map(|layout| &layout.name))
            .iter()
            .map(|name| identifier(name))
            .collect(),
    };
    let mut code = writer.contract_aliases(generator) + &writer.block_ranges();
    code += &writer.namespace("modules", "The SPIR-V that was checked.", &writer.modules());
    code += &writer.namespace("sets", "What fills each descriptor set.", &writer.sets());
    code += &writer.namespace("layouts", "The pipeline layouts.", &writer.layouts());
    for pipeline in &interface.pipelines {
        code += &writer.namespace(&identifier(&pipeline.name), "A pipeline.", &writer.pipeline(pipeline));
    }

    let mut out = format!("{PIPELINES_BANNER}\n\n#pragma once\n\n");
    INCLUDES.iter().for_each(|header| put!(out, "#include <{header}>"));
    put!(out, "\n#ifndef VULKAN_CORE_H_\n#include <vulkan/vulkan.h>\n#endif\n");
    put!(out, "// Define this first to call Vulkan through a table of your own.");
    put!(out, "#ifndef SHADERPACT_VK\n#define SHADERPACT_VK(function) function\n#endif\n");
    put!(out, "#ifndef SHADERPACT_SUPPORT\n#define SHADERPACT_SUPPORT\n");
    out += &without_macros(&format!("namespace shaderpact {{\n\n{}\n}}\n", SUPPORT.join("\n")));
    put!(out, "#endif\n");
    style.namespace = Some(format!("{}blocks", writer.scope));
    let blocks = style.cpp(&interface.structs(generator.contract.is_none()));
    out += blocks.split_once("#pragma once\n").map_or(&*blocks, |(_, declarations)| declarations.trim_start());
    out + "\n" + &without_macros(&code)
}

/// A style's namespace, as it starts a name.
fn scope_of(style: &Style) -> String {
    style.cpp_namespace().iter().fold("::".to_owned(), |scope, part| scope + part + "::")
}

/// Hides the includer's macros from some code, except those of Vulkan and of a loader that renames its functions.
fn without_macros(code: &str) -> String {
    hide_macros(code, |name| ["VK_", "Vk", "vk", "SHADERPACT_"].iter().any(|prefix| name.starts_with(prefix)))
}

/// A name of the description as a member, a type or a namespace. No such name ends with an underscore of its own.
fn identifier(name: &str) -> String {
    let is_taken = RESERVED.contains(&name) || name.starts_with("Vk") || name == "offsetof";
    if is_taken { format!("{name}_") } else { cpp_identifier(name) }
}

/// A user's text as a string literal. Each byte that could end it, or start a trigraph, is escaped.
fn string(text: &str) -> String {
    let escaped = |byte: u8| match byte {
        b' '..=b'~' if !b"\"\\?".contains(&byte) => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", text.bytes().map(escaped).collect::<String>())
}

/// A user's text in a comment, where a backquote after it keeps a backslash from joining the next line.
fn quoted(text: &str) -> String {
    format!("`{}`", one_line(text))
}

/// The type and the initializer of a `std::array`, for an item that is indented by `depth` levels.
fn array(element: &str, items: Vec<String>, depth: usize) -> (String, String) {
    let ty = format!("std::array<{element}, {}>", items.len());
    (ty, if items.is_empty() { "{}".to_owned() } else { format!("{{{{{}}}}}", lines(items, depth)) })
}

/// Writes a `static constexpr` member that is a `std::array`.
fn member_array(name: &str, element: &str, items: Vec<String>, out: &mut String) {
    let (ty, value) = array(element, items, 1);
    put!(out, "    static constexpr {ty} {name}{value};");
}

fn stage_flag(stage: Stage) -> String {
    format!("VK_SHADER_STAGE_{}", vulkan::stage(stage, "_BIT"))
}

fn stage_flags(stages: &Stages) -> String {
    if stages.is_empty() { "0".to_owned() } else { Vec::from_iter(stages.iter().copied().map(stage_flag)).join(" | ") }
}

impl Writer<'_> {
    fn namespace(&self, name: &str, doc: &str, items: &str) -> String {
        format!("/// {doc}\nnamespace {}{name} {{\n{}}}\n\n", &self.scope[2..], indented(items))
    }

    fn block(&self, index: usize) -> String {
        format!("{}blocks::{}", self.scope, cpp_identifier(&self.interface.blocks[index].block.name))
    }

    /// Aliases for the structs that the contract's own header declares.
    fn contract_aliases(&self, generator: &Generator) -> String {
        let Some(contract) = &generator.contract else { return String::new() };
        let mut style = Style::default();
        style.namespace = Some(contract.clone());
        let scope = scope_of(&style);
        let mut out = String::new();
        for (ty, name) in self.interface.blocks.iter().filter_map(|ty| Some((ty, ty.in_contract.as_ref()?))) {
            put!(out, "using {} = {scope}{};", cpp_identifier(&ty.block.name), cpp_identifier(name));
        }
        self.namespace("blocks", "The blocks of the contract, whose header must be included first.", &out)
    }

    fn block_ranges(&self) -> String {
        let mut out = String::new();
        for (index, ty) in self.interface.blocks.iter().enumerate() {
            let range = ty.block.runtime_array().map_or(ty.block.size.to_string(), |_| "VK_WHOLE_SIZE".to_owned());
            let base = format!("std::integral_constant<VkDeviceSize, {range}>");
            put!(out, "template <> struct shaderpact::BlockRange<{}> : {base} {{}};", self.block(index));
        }
        out + "\n"
    }

    fn modules(&self) -> String {
        let mut words = String::new();
        let mut modules = String::new();
        for module in &self.interface.modules {
            let name = identifier(&module.name);
            put!(words, "inline constexpr uint32_t {name}[] = {{\n{}}};", module.hexadecimal("    "));
            let value = format!("{}, Words::{name}, sizeof Words::{name}", string(&module.build));
            put!(modules, "inline constexpr ::shaderpact::Module {name}{{{value}}};");
        }
        format!("namespace Words {{\n{}}}\n\n{modules}", indented(&words))
    }
}
