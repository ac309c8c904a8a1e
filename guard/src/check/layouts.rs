//! `guard reflect`: the layouts of every module and source of a configuration.

use std::sync::Arc;

use rayon::prelude::*;

use super::glsl::is_shader;
use super::{GlslBuild, Guard, Job};
use crate::module::Module;
use crate::sweep::{Kind, sweep};
use crate::tree::{Edits, Reader, Tree};
use crate::{Error, Reflection, Report, compile};

impl Guard {
    /// The layouts of the blocks under the configuration's `shaders`, in the order given, as tables or as a JSON array.
    /// The report has the files that could not be read.
    pub fn reflect(&self, as_json: bool) -> (String, Report) {
        let (tree, mut report) = (self.tree(Edits::new()), Report::default());
        let mut files = Vec::new();
        for path in self.config.shaders.iter().map(|listed| &listed.path) {
            match Kind::of_shader(path) {
                Some(Kind::Spirv) => files.push((path.clone(), Kind::Spirv)),
                _ if tree.root.path(path).is_dir() => {
                    let found = sweep(&self.config, &tree, path, Kind::of_shader, &mut report).into_iter();
                    let is_header = |file: &str, kind| tree.source(file).is_ok_and(|source| !is_shader(kind, &source));
                    files
                        .extend(found.filter(|(file, kind)| {
                            matches!(kind, Kind::Spirv | Kind::Wgsl) || !is_header(file, *kind)
                        }));
                }
                // The reader knows a module by its first word.
                kind => files.push((path.clone(), kind.unwrap_or(Kind::Spirv))),
            }
        }
        let describe = |(file, kind): &(String, Kind)| {
            let module = self.module(&tree, file, *kind)?;
            let reflection = Reflection::new(file, &module);
            if as_json {
                serde_json::to_string(&reflection).map_err(|error| vec![Error::in_file(file, error)])
            } else {
                Ok(reflection.table())
            }
        };
        let results =
            self.in_pool(|| files.par_iter().map(describe).collect()).unwrap_or_else(|error| vec![Err(vec![error])]);
        let texts: Vec<String> = results
            .into_iter()
            .filter_map(|result| result.map_err(|errors| report.errors.extend(errors)).ok())
            .collect();
        (if as_json { format!("[\n{}\n]\n", texts.join(",\n")) } else { texts.join("\n") }, report)
    }

    pub(crate) fn module(&self, tree: &Arc<Tree>, file: &str, kind: Kind) -> Result<Module, Vec<Error>> {
        let unreadable = |error| vec![Error::unreadable(file, &error)];
        let module = match kind {
            Kind::Spirv => Module::parse(&tree.bytes(file).map_err(unreadable)?),
            Kind::Wgsl => {
                Module::from_words(compile::wgsl(&*tree.source(file).map_err(unreadable)?, self.config.target)?)
            }
            _ if !is_shader(kind, &*tree.source(file).map_err(unreadable)?) => {
                return Err(vec![Error::in_file(
                    file,
                    "it is not a whole GLSL shader; name one that includes it, or its module",
                )]);
            }
            _ => Module::from_words(
                GlslBuild::of_shader(&self.config, &Job::whole(file, kind), &Reader::new(tree)).compile()?,
            ),
        };
        module.map_err(|error| vec![Error::in_file(file, error)])
    }
}
