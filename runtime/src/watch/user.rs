//! Reloading a crate's own shaders.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use shaderpact_build::Compiler;

use super::{Stamp, stamps};
use crate::Renderer;
use crate::scene::ShaderId;

/// For each shader that a renderer has drawn with, its files and their stamps when it was last compiled.
#[derive(Debug, Default)]
pub(super) struct UserShaders(FxHashMap<ShaderId, (Vec<PathBuf>, Vec<Stamp>)>);

impl UserShaders {
    /// Compiles each shader that is new or has changed. Returns `None` if none was swapped in or refused.
    pub fn poll(&mut self, renderer: &mut Renderer) -> Option<Result<(), String>> {
        let outcomes: Vec<_> = renderer.user_shaders().into_iter().filter_map(|it| self.reload(it, renderer)).collect();
        let mut refusals: Vec<_> = outcomes.iter().filter_map(|outcome| outcome.clone().err()).collect();
        refusals.sort();
        refusals.dedup();
        (!outcomes.is_empty()).then(|| if refusals.is_empty() { Ok(()) } else { Err(refusals.join("\n\n")) })
    }

    fn reload(&mut self, shader: ShaderId, renderer: &mut Renderer) -> Option<Result<(), String>> {
        let (files, compiled) = self.0.entry(shader).or_default();
        let is_new = files.is_empty();
        if !is_new && stamps(files) == *compiled {
            return None;
        }
        let origin = shader.0.origin;
        let built = shader.0.program();
        let package = Path::new(origin.package);
        let compiler = Compiler::new(package.join(origin.folder), env!("SHADERPACT_INCLUDE"));
        // A broken file may not reveal all its inputs, so files are only ever added to the list.
        files.extend(compiler.inputs(origin.file));
        files.sort();
        files.dedup();
        *compiled = stamps(files);
        let program = compiler.recompile(origin.file, built, package);
        match program {
            // If a file was saved meanwhile, the result may mix two versions. The next poll compiles again.
            _ if stamps(files) != *compiled => None,
            Ok(program) if is_new && program == **built => None,
            Ok(program) => {
                renderer.set_user_shader(shader, program);
                Some(Ok(()))
            }
            Err(refusal) => Some(Err(refusal.to_string())),
        }
    }
}
