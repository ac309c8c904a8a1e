//! The file that a generator of Rust writes, with a module for each pipeline.

use std::marker::PhantomData;

use super::{blocks, file, ident, list, module, quoted, type_names, vertex};
use crate::interface::generate::{MODULE_FOLDER, Words};
use crate::interface::{EntryPoint, Generator, Interface, Module, Pipeline};

/// The part of the module `support` that every API has. It is copied into the output, and not compiled here.
const SUPPORT: [&str; 2] = [include_str!("support/texels.rs"), include_str!("support/shaders.rs")];

/// The modules beside those of the pipelines.
const RESERVED: [&str; 7] = ["blocks", "format", "layouts", "modules", "sets", "support", "view"];

/// The description, with the names of the types that stand for its parts. Each `Api` adds its own methods.
pub struct Writer<'a, Api> {
    pub interface: &'a Interface,
    pub sets: Vec<String>,
    pub layouts: Vec<String>,
    api: PhantomData<Api>,
}

/// The code of the generated modules that have the names of these fields.
pub struct Parts {
    pub layouts: String,
    pub sets: String,
    pub modules: String,
    pub support: String,
}

impl<'a, Api> Writer<'a, Api> {
    pub fn new(interface: &'a Interface) -> Self {
        Self {
            interface,
            sets: type_names(interface.sets.iter().map(|set| &set.name)),
            layouts: type_names(interface.layouts.iter().map(|layout| &layout.name)),
            api: PhantomData,
        }
    }

    /// The whole file. `items` gives the code of a pipeline's module.
    pub fn file(&self, generator: &Generator, items: impl Fn(&Pipeline) -> String, parts: &Parts) -> String {
        let mut out = "pub use self::support::*;\n\n".to_owned() + vertex::MACRO;
        for pipeline in &self.interface.pipelines {
            let name = &pipeline.name;
            let name = if RESERVED.contains(&&**name) { format!("{name}_") } else { ident(name) };
            out += &module(&name, &self.summary(pipeline), &items(pipeline));
        }
        out += &module("layouts", "The pipeline layouts.", &parts.layouts);
        out += &module("sets", "What fills each descriptor set.", &parts.sets);
        out += &module("blocks", "What the buffers and the push constants hold.", &blocks(self.interface, generator));
        out += &module("modules", "The shaders that were checked.", &parts.modules);
        let all = self.interface.modules.iter().map(|module| format!("&modules::{}", module.name.to_uppercase()));
        put!(out, "/// Every module.\npub static MODULES: &[&support::Module] = &{};\n", list(all, 0));
        let support = [&parts.support, SUPPORT[0], SUPPORT[1]].join("\n");
        file(&(out + &module("support", "The types and traits that do not depend on the shaders.", &support)))
    }

    fn summary(&self, pipeline: &Pipeline) -> String {
        let build = |entry: &EntryPoint| quoted(&self.interface.modules[entry.module].build);
        let mut builds: Vec<_> = pipeline.entry_points.iter().map(build).collect();
        builds.dedup();
        format!("The pipeline of {}.", builds.join(", "))
    }

    /// Names the layout, the sets and the push constants of a pipeline in its module.
    pub fn aliases(&self, pipeline: &Pipeline, out: &mut String) {
        let layout = &self.interface.layouts[pipeline.layout];
        put!(
            out,
            "/// Its layout.\npub type Layout = support::Layout<super::layouts::{}>;",
            self.layouts[pipeline.layout]
        );
        for &set in layout.sets.iter().flatten() {
            let number = self.interface.sets[set].number;
            put!(out, "/// What fills its set {number}.\npub type Set{number} = super::sets::{};", self.sets[set]);
        }
        if let [only] = &layout.pushes[..] {
            let name = &self.interface.blocks[only.block].block.name;
            put!(out, "/// Its push constants.\npub type Push = super::blocks::{name};");
        }
        out.push('\n');
    }
}

/// A constant expression for the words of a module.
pub fn words(module: &Module, place: Words) -> String {
    match place {
        Words::InFiles => {
            format!(
                "support::words(const {{ &support::Aligned(*::core::include_bytes!(\"{MODULE_FOLDER}/{}.spv\")) }})",
                module.name
            )
        }
        Words::Inline => format!("&[\n{}    ]", module.hexadecimal("        ")),
    }
}

/// Writes the `static` of a module. `field` is the one that holds its code.
pub fn module_static(module: &Module, field: &str, out: &mut String) {
    put!(out, "/// {}.", quoted(&module.build));
    put!(out, "pub static {}: support::Module = support::Module {{", module.name.to_uppercase());
    put!(out, "    name: {:?},\n    {field},\n}};\n", module.build);
}
