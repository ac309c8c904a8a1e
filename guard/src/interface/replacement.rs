//! Whether edited shaders can run in a program that was built for the old ones.

use std::collections::BTreeSet;

use super::{Access, Binding, Constant, EntryPoint, Interface, Module, Pipeline, Side};
use crate::{Finding, Location, Report, Rule};

/// The capabilities that every Vulkan device has without a feature.
const CORE_CAPABILITIES: [spirv::Capability; 10] = {
    use spirv::Capability::*;
    [
        Matrix,
        Shader,
        InputAttachment,
        Sampled1D,
        Image1D,
        SampledBuffer,
        ImageBuffer,
        ImageQuery,
        DerivativeControl,
        StorageImageExtendedFormats,
    ]
};

impl Interface {
    /// What a program that was built from this description supplies to its shaders, for it to embed.
    ///
    /// It holds no code, so most edits to a shader leave it as it was.
    pub fn supplies(&self) -> Vec<u8> {
        let without_code = |module: &Module| Module { words: Vec::new(), wgsl: None, ..module.clone() };
        let modules = self.modules.iter().map(without_code).collect();
        let stored = (env!("CARGO_PKG_VERSION"), Self { modules, ..self.clone() });
        postcard::to_stdvec(&stored).expect("a description is plain data")
    }

    /// Reports everything that these pipelines need and a running program does not [supply](Self::supplies).
    ///
    /// If the report passes, each module may take the place of the one with the same [`build`](Module::build).
    ///
    /// ```
    /// use shaderpact_guard::{Config, Guard};
    ///
    /// # let folder = tempfile::tempdir()?;
    /// # let write = |name, text| std::fs::write(folder.path().join(name), text);
    /// write("guard.toml", "shaders = ['.']")?;
    /// let guard = Guard::new(Config::load(folder.path().join("guard.toml"))?);
    /// write("fill.comp", "#version 450\nvoid main() {}")?;
    /// let supplies = guard.interface().unwrap().supplies();
    ///
    /// write("fill.comp", "#version 450\nlayout(binding = 7) buffer Out { uint word; };\nvoid main() { word = 1; }")?;
    /// let report = guard.interface().unwrap().check_against(&supplies);
    /// assert!(report.findings[0].message.contains("the storage buffer `Out`"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn check_against(&self, supplies: &[u8]) -> Report {
        let running = match postcard::from_bytes::<(&str, Self)>(supplies) {
            Ok((env!("CARGO_PKG_VERSION"), running)) => running,
            _ => return crate::Error::in_file("<the program>", "another version of the guard built it").into(),
        };
        let mut comparison = Comparison { edited: self, running: &running, report: Report::default() };
        for old in &running.pipelines {
            match self.pipelines.iter().find(|new| new.name == old.name) {
                Some(new) => comparison.pipeline(new, old),
                None => {
                    comparison.refuse(Rule::Interface, &old.location, format!("the pipeline `{}` is gone", old.name))
                }
            }
        }
        comparison.report.tidy();
        comparison.report
    }
}

/// An entry point, with the pipeline that runs it.
#[derive(Clone, Copy)]
struct PipelineStage<'a> {
    pipeline: &'a Pipeline,
    entry: &'a EntryPoint,
}

struct Comparison<'a> {
    edited: &'a Interface,
    running: &'a Interface,
    report: Report,
}

impl<'a> Comparison<'a> {
    fn refuse(&mut self, rule: Rule, location: &Location, message: String) {
        let finding = Finding::new(rule, location.clone(), message).help("build the program again, or undo the edit");
        self.report.add(finding);
    }

    fn pipeline(&mut self, new: &Pipeline, old: &Pipeline) {
        let stages = |interface: &'a Interface, pipeline: &Pipeline| -> Vec<_> {
            let stage =
                |entry: &EntryPoint| (entry.stage, &interface.modules[entry.module].build, entry.declared.clone());
            pipeline.entry_points.iter().map(stage).collect()
        };
        if stages(self.edited, new) != stages(self.running, old) {
            let message = format!("the pipeline `{}` has other stages in the running program", new.name);
            return self.refuse(Rule::Interface, &new.location, message);
        }
        for (new_entry, old_entry) in new.entry_points.iter().zip(&old.entry_points) {
            let new_stage = PipelineStage { pipeline: new, entry: new_entry };
            let old_stage = PipelineStage { pipeline: old, entry: old_entry };
            self.bindings(new_stage, old_stage);
            self.push_constants(new_entry, old_entry);
            self.constants(new_stage, old_stage);
            self.workgroup(new_stage, old_stage);
            self.capabilities(new_entry);
        }
        self.vertex_inputs(new, old);
        self.colour_outputs(new, old);
    }

    fn bindings(&mut self, new: PipelineStage, old: PipelineStage) {
        let entry = new.entry;
        for &slot in &entry.slots {
            let Some(needed) = self.edited.binding(new.pipeline, slot) else { continue };
            let fault = match self.running.binding(old.pipeline, slot) {
                None => "has nothing there".to_owned(),
                Some(given) if given.name != needed.name => format!("has `{}` there", given.declared),
                Some(given) if !self.is_same_type(needed, given) => "has another type there".to_owned(),
                Some(given) if !given.stages.contains(&entry.stage) => "does not show it to that stage".to_owned(),
                Some(given) if given.access == Access::Read && needed.access != Access::Read => {
                    "does not expect it to be written".to_owned()
                }
                // The program transitions an image, and puts barriers around a written buffer, only for the old stages.
                Some(given)
                    if !old.entry.slots.contains(&slot) && (given.block.is_none() || given.access != Access::Read) =>
                {
                    "does not prepare it for that stage".to_owned()
                }
                Some(_) => continue,
            };
            let user = &self.edited.modules[entry.module].build;
            let what = format!("the {} `{}` at {slot}", needed.kind, needed.declared);
            self.refuse(
                Rule::Binding,
                &needed.location,
                format!("{user} uses {what}, and the running program {fault}"),
            );
        }
    }

    fn is_same_type(&self, needed: &Binding, given: &Binding) -> bool {
        let layout_of =
            |interface: &Interface, binding: &Binding| binding.block.map(|block| interface.layout_of(block));
        (needed.kind, needed.compares, &needed.image) == (given.kind, given.compares, &given.image)
            && needed.count.capacity() <= given.count.capacity()
            && match (layout_of(self.edited, needed), layout_of(self.running, given)) {
                (Some(needed), Some(given)) => needed.differences(&given, "").is_empty(),
                _ => true,
            }
    }

    fn push_constants(&mut self, entry: &EntryPoint, old_entry: &EntryPoint) {
        let Some(needed) = entry.push else { return };
        let given = old_entry.push.map(|block| self.running.layout_of(block));
        if !given.is_some_and(|given| self.edited.layout_of(needed).differences(&given, "").is_empty()) {
            let user = &self.edited.modules[entry.module].build;
            let block = &self.edited.blocks[needed].block.name;
            let message =
                format!("{user} uses the push constants `{block}`, which the running program does not send it");
            self.refuse(Rule::Binding, &self.file_of(entry), message);
        }
    }

    fn constants(&mut self, new: PipelineStage, old: PipelineStage) {
        let entry = new.entry;
        for &(id, index) in &entry.constants {
            let needed = &new.pipeline.constants[index];
            let is_same = |given: &Constant| given.name == needed.name && given.default == needed.default;
            if !old.entry.constants.iter().any(|&(other, index)| other == id && is_same(&old.pipeline.constants[index]))
            {
                let user = &self.edited.modules[entry.module].build;
                let what = format!(
                    "`{} {} = {}` with the id {id}",
                    needed.default.scalar().glsl_name(),
                    needed.declared,
                    needed.default
                );
                self.refuse(
                    Rule::Binding,
                    &needed.location,
                    format!("{user} uses {what}, which the running program does not set"),
                );
            }
        }
    }

    fn workgroup(&mut self, new: PipelineStage, old: PipelineStage) {
        let sides = |PipelineStage { pipeline, entry }: PipelineStage| {
            let side = |side| match side {
                Side::Fixed(size) => size.to_string(),
                Side::Constant(index) => pipeline.constants[index].name.clone(),
            };
            entry.workgroup.into_iter().flatten().map(side).collect::<Vec<_>>().join(" × ")
        };
        let needed = sides(new);
        let given = sides(old);
        if needed != given {
            let message = format!("its workgroup is {needed}, and the running program counts groups of {given}");
            self.refuse(Rule::Interface, &self.file_of(new.entry), message);
        }
    }

    /// The program has enabled the features for every capability that one of its modules declares.
    fn capabilities(&mut self, entry: &EntryPoint) {
        let given: BTreeSet<u32> =
            self.running.modules.iter().flat_map(|module| &module.capabilities).copied().collect();
        for &needed in self.edited.modules[entry.module].capabilities.iter().filter(|needed| !given.contains(needed)) {
            let known = spirv::Capability::from_u32(needed);
            if known.is_none_or(|known| !CORE_CAPABILITIES.contains(&known)) {
                let name = known.map_or(needed.to_string(), |known| format!("{known:?}"));
                let message = format!("it needs the capability `{name}`, which no shader of the running program has");
                self.refuse(Rule::DeviceLimit, &self.file_of(entry), message);
            }
        }
    }

    fn vertex_inputs(&mut self, new: &Pipeline, old: &Pipeline) {
        let given = || old.vertex_buffers.iter().flat_map(|buffer| &buffer.attributes);
        for needed in new.vertex_buffers.iter().flat_map(|buffer| &buffer.attributes) {
            let fault = match given().find(|given| given.locations == needed.locations) {
                None => "feeds nothing there".to_owned(),
                Some(given) if given.name != needed.name => format!("feeds `{}` there", given.declared),
                Some(given) if !given.format.can_feed(needed.format) => format!("feeds it from `{}`", given.format),
                Some(_) => continue,
            };
            let what =
                format!("the vertex input `{} {}` is at location {}", needed.ty, needed.declared, needed.locations[0]);
            self.refuse(Rule::Interface, &needed.location, format!("{what}, and the running program {fault}"));
        }
    }

    fn colour_outputs(&mut self, new: &Pipeline, old: &Pipeline) {
        let signature = |output: &super::ColourOutput| {
            (output.attachment, output.name.clone(), output.scalar, output.components, output.has_second_source)
        };
        let has =
            |pipeline: &Pipeline, output| pipeline.outputs.iter().any(|other| signature(other) == signature(output));
        if let Some(output) = new.outputs.iter().find(|output| !has(old, output)) {
            let what = format!("the colour output `{}` at location {}", output.declared, output.attachment);
            self.refuse(
                Rule::Interface,
                &output.location,
                format!("the running program has no target of the type of {what}"),
            );
        } else if let Some(output) = old.outputs.iter().find(|output| !has(new, output)) {
            let message =
                format!("the running program needs the colour output `{}` of `{}`", output.declared, new.name);
            self.refuse(Rule::Interface, &new.location, message);
        }
    }

    fn file_of(&self, entry: &EntryPoint) -> Location {
        Location::file(&self.edited.modules[entry.module].file)
    }
}

impl Interface {
    fn layout_of(&self, block: usize) -> crate::layout::Layout {
        crate::layout::Layout::new(&self.blocks[block].block.members)
    }
}
