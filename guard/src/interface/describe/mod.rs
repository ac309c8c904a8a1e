//! Builds the description from the model of each module and from the configuration. It opens no file.

mod bindings;
mod blocks;
mod constants;
mod layouts;
mod limits;
mod naming;
mod push;
mod selection;
mod varyings;

use shaderpact_contract::{Contract, Shader, Stage, StageInterface};

use super::names::{Names, snake};
use super::{Interface, Module, Pipeline};
use crate::{Config, Location, Report, config};

/// A compiled module that has passed its own checks.
pub(crate) struct ShaderBuild<'a> {
    /// The name by which a pipeline lists it.
    pub name: String,
    pub file: &'a str,
    pub variant: Option<&'a str>,
    /// Whether it is a stage of its file other than the first.
    pub is_further_stage: bool,
    /// Whether it is a prebuilt copy of another of the modules.
    pub is_copy: bool,
    pub shader: &'a Shader,
}

/// One of the lists of builds that a `[[pipeline]]` stands for.
pub(crate) struct Listing<'a> {
    pub table: &'a config::Pipeline,
    /// Indices into the modules.
    pub builds: Vec<usize>,
    /// Whether the table stands for other lists too.
    pub is_one_of_several: bool,
}

/// An entry point of a module.
#[derive(Clone, Copy)]
struct Entry<'a> {
    module: usize,
    build: &'a ShaderBuild<'a>,
    /// An index into the shader's stages.
    index: usize,
    stage: Stage,
}

impl<'a> Entry<'a> {
    fn interface(&self) -> &'a StageInterface {
        &self.build.shader.stages[self.index]
    }

    /// Whether both are the same entry point of the same module.
    fn is(&self, other: &Self) -> bool {
        self.module == other.module && self.index == other.index
    }

    fn place(&self, location: &shaderpact_contract::Location) -> Location {
        Location::or_file(location, self.build.file)
    }

    /// Whether a declaration lies in the entry point's own file, and not in a header that other pipelines share.
    fn declares(&self, location: &shaderpact_contract::Location) -> bool {
        location.file() == self.build.file
    }
}

/// The description, without the modules' code. It is complete only if nothing was added to `report`.
pub(crate) fn describe(
    config: &Config,
    contract: &Contract,
    modules: &[ShaderBuild],
    listings: &[Listing],
    report: &mut Report,
) -> Interface {
    let selection = selection::select(modules, listings, report);
    let (mut interface, pushes) = layouts::describe(config, contract, &selection, report);
    limits::check(&config.device, &interface, &selection, report);
    let vertex_buffers = varyings::vertex_buffers(config, &selection, report);
    for (pipeline, vertex_buffers) in selection.pipelines.iter().zip(vertex_buffers) {
        let (entry_points, constants) = constants::describe(pipeline, &interface, &pushes, report);
        interface.pipelines.push(Pipeline {
            name: pipeline.name.clone(),
            location: pipeline.location.clone(),
            kind: pipeline.entries[0].stage.into(),
            entry_points,
            layout: pipeline.layout,
            vertex_buffers,
            outputs: varyings::colour_outputs(pipeline),
            constants,
        });
    }
    let names = naming::module_names(modules);
    let module = |(build, name): (&ShaderBuild, String)| Module {
        name,
        build: build.name.clone(),
        file: build.file.to_owned(),
        capabilities: Vec::new(),
        words: Vec::new(),
        wgsl: None,
    };
    Interface { modules: modules.iter().zip(names).map(module).collect(), ..interface }
}

/// Takes the `snake_case` form of a declared name. If that name is empty, takes one made of `noun` and `number`.
fn take_name(names: &mut Names, declared: &str, noun: &str, number: u32) -> String {
    names.take(&if declared.is_empty() { format!("{noun}{number}") } else { snake(declared, noun) })
}
