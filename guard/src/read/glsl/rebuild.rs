//! Compiles a shader again, as if the contract gave some constants other values.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use shaderpact_contract::{ConstantKind, Contract, Files, Options, Source};

use super::GlslBuild;
use crate::Error;
use crate::paths::name_of;

impl GlslBuild {
    /// Compiles with each named constant's initialiser replaced by the GLSL paired with it. Constants that are derived
    /// from those change too.
    pub fn with_constants(&self, contract: &Contract, overrides: &[(&str, String)]) -> Result<Vec<u32>, Error> {
        let GlslBuild { file, stage, target, options, .. } = self;
        let options = with_constants(options, contract, overrides);
        let compiled = GlslBuild::new(file, *stage, *target, options).compile();
        compiled
            .map_err(|errors| errors.into_iter().next().unwrap_or_else(|| Error::in_file(file, "it does not compile")))
    }
}

/// Options under which each named constant has the initialiser that is paired with its name.
pub(crate) fn with_constants(options: &Options, contract: &Contract, overrides: &[(&str, String)]) -> Options {
    let mut edits: Vec<_> =
        overrides.iter().filter_map(|(name, value)| Some((contract.constant(name)?, value))).collect();
    edits.sort_by_key(|(constant, _)| std::cmp::Reverse(constant.initializer.span.start));
    let mut texts: HashMap<&str, String> = HashMap::new();
    for (constant, value) in edits {
        let old = &constant.initializer;
        // Line numbers must stay the same, since the two modules are compared by them.
        let line_end = if constant.kind == ConstantKind::Define { "\\\n" } else { "\n" };
        let new = line_end.repeat(old.text().matches('\n').count()) + " " + value;
        texts
            .entry(name_of(&old.source))
            .or_insert_with(|| old.source.text().to_owned())
            .replace_range(old.span.clone(), &new);
    }
    let edited =
        texts.into_iter().map(|(name, text)| (PathBuf::from(name), Arc::new(Source::new(name, text)))).collect();
    let mut options =
        Options { files: Arc::new(EditedFiles { files: Arc::clone(&options.files), edited }), ..options.clone() };
    // A macro of the configuration would keep the header's default from taking effect.
    options.defines.retain(|(name, _)| overrides.iter().all(|(changed, _)| changed != name));
    options
}

/// The same files, some of them with other text.
struct EditedFiles {
    files: Arc<dyn Files>,
    edited: HashMap<PathBuf, Arc<Source>>,
}

impl Files for EditedFiles {
    fn read(&self, path: &Path) -> io::Result<Arc<Source>> {
        self.edited.get(&self.identity(path)).map_or_else(|| self.files.read(path), |source| Ok(Arc::clone(source)))
    }

    fn identity(&self, path: &Path) -> PathBuf {
        self.files.identity(path)
    }
}
