//! Reads GLSL shaders: the contract crate preprocesses them, and glslang compiles them.

#[cfg(feature = "glsl")]
mod glslang;
pub(crate) mod live;
mod mains;
mod rebuild;
pub(crate) mod scan;
#[cfg(feature = "glsl")]
mod splice;
pub(crate) mod stage;

use shaderpact_contract::{DiagnosticKind, Options, Preprocessed, Source, Stage, preprocess};

pub(crate) use self::rebuild::with_constants;
#[cfg(feature = "glsl")]
pub(crate) use self::splice::compile;
use super::Compilation;
use super::token::{self, Token};
use crate::Error;
use crate::config::Target;

#[cfg(not(feature = "glsl"))]
pub(crate) fn compile(preprocessed: &Preprocessed, _: Stage, _: &[(String, String)], _: Target) -> Compilation {
    super::missing_feature(&preprocessed.sources[0], "glsl")
}

/// One way to build a source: its stage and its macros.
pub(crate) struct GlslBuild {
    file: String,
    stage: Option<Stage>,
    target: Target,
    /// The options without the stage's macro, which glslang defines itself.
    pub options: Options,
    pub preprocessed: Preprocessed,
}

impl GlslBuild {
    /// Preprocesses a file. Without a stage it is a header.
    pub fn new(file: &str, stage: Option<Stage>, target: Target, options: Options) -> Self {
        let mut with_stage = options.clone();
        with_stage.defines.extend(stage.map(|stage| (stage::macro_name(stage).to_owned(), "1".to_owned())));
        Self { preprocessed: preprocess(file, &with_stage), file: file.to_owned(), stage, target, options }
    }

    /// Preprocesses a shader as the stage that its name or its pragma gives. If neither gives one, it takes the first
    /// stage under which the shader compiles.
    pub fn of_shader(file: &str, named: Option<Stage>, target: Target, options: &Options) -> Self {
        let build = |stage: &Stage| Self::new(file, Some(*stage), target, options.clone());
        let mut stages = named.map_or_else(|| stage::candidates(file), |stage| vec![stage]);
        if named.is_none()
            && let Some(stage) = build(&stages[0]).preprocessed.stage_pragma.as_deref().and_then(stage::named)
        {
            stages = vec![stage];
        }
        let compiling = stages.iter().filter(|_| stages.len() > 1).map(build).find(|build| build.compile().is_ok());
        compiling.unwrap_or_else(|| build(&stages[0]))
    }

    /// The same build with these macros set to `value`.
    pub fn with_macros(&self, names: &[&str], value: &str) -> Self {
        let mut options = self.options.clone();
        options.defines.retain(|(name, _)| !names.contains(&&**name));
        options.defines.extend(names.iter().map(|&name| (name.to_owned(), value.to_owned())));
        Self::new(&self.file, self.stage, self.target, options)
    }

    /// The errors that kept the preprocessor from reading all of the text.
    pub fn errors(&self) -> Vec<Error> {
        self.preprocessed.diagnostics.iter().filter(|d| d.kind != DiagnosticKind::Undefined).map(Error::from).collect()
    }

    pub fn compile(&self) -> Compilation {
        match (self.errors(), self.stage) {
            (errors, Some(stage)) if errors.is_empty() => {
                compile(&self.preprocessed, stage, &self.options.defines, self.target)
            }
            (errors, _) => Err(errors),
        }
    }
}

/// Whether a file compiles on its own: it starts with `#version` and, unless its name gives a stage, has a `main`.
pub(super) fn is_shader(named: Option<Stage>, source: &Source) -> bool {
    let code = || token::glsl_with_comments(source).filter(Token::is_code).map(|token| token.text);
    has_version(source) && (named.is_some() || code().any(|text| matches!(text, "main" | "shader_stage")))
}

pub(super) fn has_version(source: &Source) -> bool {
    token::glsl_with_comments(source).filter(Token::is_code).map(|token| token.text).take(2).eq(["#", "version"])
}
