//! The kinds of file. Whatever depends on a file's language is decided here, and other modules only ask.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use shaderpact_contract::{Diagnostic, Source, Stage};

use super::outline::Outline;
use super::token::{self, Language, Token};
use super::values::ConstantValue;
use super::{cpp, external, glsl, rust, wgsl};
use crate::layout::Syntax;
use crate::paths::split;

/// What a file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Kind {
    /// GLSL whose name gives its stage.
    Stage(Stage),
    /// GLSL that may be a header or, if it starts with `#version`, a shader.
    Glsl,
    /// WGSL or WESL.
    Wgsl,
    Slang,
    /// HLSL. It has a stage if it is saved with a GLSL stage's extension, as `sky.frag` is.
    Hlsl(Option<Stage>),
    /// A source that a `[[command]]` compiles.
    Command,
    Spirv,
    Rust,
    Cpp,
}

/// A file's stem, and its extension in lower case.
fn extension(name: &str) -> Option<(&str, String)> {
    split(name).1.rsplit_once('.').map(|(stem, extension)| (stem, extension.to_ascii_lowercase()))
}

impl Kind {
    /// The kind of a file under `shaders`.
    pub fn of_shader(name: &str) -> Option<Self> {
        let (stem, extension) = extension(name)?;
        match extension.as_str() {
            "spv" | "spirv" => Some(Self::Spirv),
            "wgsl" | "wesl" => Some(Self::Wgsl),
            "slang" => Some(Self::Slang),
            "hlsl" | "hlsli" => Some(Self::Hlsl(None)),
            "glsl" => {
                let inner =
                    stem.rsplit_once('.').and_then(|(_, inner)| glsl::stage::named(&inner.to_ascii_lowercase()));
                Some(inner.map_or(Self::Glsl, Self::Stage))
            }
            "glsli" | "glslh" | "glslinc" | "h" | "inc" | "inl" => Some(Self::Glsl),
            other => glsl::stage::named(other).map(Self::Stage),
        }
    }

    /// The kind of a source on a compiler's command line. If that names a stage, the source may have any extension.
    pub fn of_build(name: &str, stage: Option<&str>) -> Option<Self> {
        let own = Self::of_shader(name);
        let is_glsl = own.is_none_or(|kind| matches!(kind, Self::Stage(_) | Self::Glsl));
        stage.and_then(glsl::stage::named).filter(|_| is_glsl).map(Self::Stage).or(own)
    }

    /// The kind of a file under `host`.
    pub fn of_host(name: &str) -> Option<Self> {
        match extension(name)?.1.as_str() {
            "rs" => Some(Self::Rust),
            "c" | "cc" | "cpp" | "cxx" | "c++" | "cppm" | "ixx" | "mm" => Some(Self::Cpp),
            "h" | "hh" | "hpp" | "hxx" | "h++" | "inl" | "ipp" | "tpp" => Some(Self::Cpp),
            _ => None,
        }
    }

    /// Whether it is the host's code.
    pub fn is_host(self) -> bool {
        matches!(self, Self::Rust | Self::Cpp)
    }

    /// Whether it is a module that another tool has compiled.
    pub fn is_prebuilt(self) -> bool {
        self == Self::Spirv
    }

    /// Whether it is the text of a shader or of a shader's header.
    pub fn is_shader_source(self) -> bool {
        !self.is_host() && !self.is_prebuilt()
    }

    /// Whether the guard preprocesses and compiles it, so that it can have variants and include the contract.
    pub fn is_preprocessed(self) -> bool {
        matches!(self, Self::Stage(_) | Self::Glsl)
    }

    /// Whether the guard links it with the files that it imports, as it does WGSL and WESL.
    pub fn has_imports(self) -> bool {
        self == Self::Wgsl
    }

    /// Whether it can be built with other defines.
    pub fn has_variants(self) -> bool {
        self.is_preprocessed() || self.has_imports() || self.needs_other_compiler()
    }

    /// The kind of a file of the contract, whatever its extension.
    pub fn of_contract(name: &str) -> Self {
        Self::of_shader(name).filter(|kind| kind.has_imports() || kind.needs_other_compiler()).unwrap_or(Self::Glsl)
    }

    /// Whether its name allows it to be a header.
    pub fn may_be_header(self) -> bool {
        self == Self::Glsl
    }

    /// Whether it is a shader source that only another tool can compile.
    pub fn needs_other_compiler(self) -> bool {
        self == Self::Command || self.language().is_some()
    }

    /// Its language, if that is one for `slangc` or `dxc`.
    pub fn language(self) -> Option<external::Language> {
        match self {
            Self::Slang => Some(external::Language::Slang),
            Self::Hlsl(_) => Some(external::Language::Hlsl),
            _ => None,
        }
    }

    /// Corrects the kind that a file's name gave by reading the file, since HLSL is often saved as `sky.frag`.
    pub fn by_content(self, source: impl FnOnce() -> Option<Arc<Source>>) -> Self {
        match self {
            Self::Stage(stage) if source().is_some_and(|source| external::is_hlsl(&source)) => Self::Hlsl(Some(stage)),
            _ => self,
        }
    }

    /// The stage that its name gives.
    pub fn stage(self) -> Option<Stage> {
        if let Self::Stage(stage) | Self::Hlsl(Some(stage)) = self { Some(stage) } else { None }
    }

    /// Whether a source of this kind gives a module on its own.
    pub fn compiles_alone(self, source: &Source) -> bool {
        self == Self::Wgsl && wgsl::has_entry_point(source)
            || self.is_preprocessed() && glsl::is_shader(self.stage(), source)
    }

    /// Whether a file that the guard does not compile seems to be a shader, as `fog.frag.in` does.
    pub fn looks_like_shader(name: &str, source: &Source) -> bool {
        let (stem, extension) = extension(name).unwrap_or_default();
        let is_backup = name.ends_with('~') || matches!(extension.as_str(), "bak" | "orig" | "rej" | "swp" | "tmp");
        let is_named_as_one = Self::of_shader(stem).is_some_and(|kind| kind.is_shader_source());
        !is_backup && (glsl::has_version(source) || is_named_as_one && source.text().contains(';'))
    }

    /// The tokens of a file that is not preprocessed, with comments and line ends.
    pub fn tokens(self, source: &Arc<Source>) -> Result<Vec<Token<'_>>, Diagnostic> {
        match self {
            Self::Rust => rust::tokens(source),
            Self::Cpp => Ok(token::lex(source.text(), Language::Cpp)),
            _ => Ok(token::lex(source.text(), Language::Wgsl)),
        }
    }

    /// The language in which a host struct of such a file is written.
    pub fn syntax(self) -> Syntax {
        if self == Self::Rust { Syntax::Rust } else { Syntax::Cpp }
    }

    /// Whether the layouts of its structs are read from its source, and not from debug information.
    pub fn has_layouts_in_source(self) -> bool {
        self == Self::Rust
    }

    /// The structs of a host file. For Rust a search of the text is enough, since the Rust reader checks each result.
    pub fn outline(self, source: &Source) -> Outline {
        if self == Self::Cpp {
            return cpp::outline(source);
        }
        Outline::after_keywords(source, &["struct", "union", "type"])
    }

    /// The `wanted` constants of a file, for the languages in which the tokens alone give their values.
    pub fn constants_in_tokens(self, source: &Source, wanted: &dyn Fn(&str) -> bool) -> Vec<ConstantValue> {
        let all = match self {
            _ if !token::words(source.text()).any(wanted) => Vec::new(),
            Self::Cpp | Self::Slang | Self::Hlsl(_) | Self::Command => cpp::constants(source),
            Self::Wgsl => wgsl::constants(source),
            _ => Vec::new(),
        };
        all.into_iter().filter(|constant| wanted(&constant.name)).collect()
    }

    /// Whether the lock records the uses in a file. It leaves out Rust's test files, which change too often.
    pub fn counts_uses(self, file: &str) -> bool {
        self != Self::Rust || !file.split('/').any(|part| matches!(part, "tests" | "tests.rs"))
    }

    /// Advice on how a file of this kind can use the shared constant `name`, which `header` declares, in place of a
    /// copy.
    pub fn how_to_share(self, name: &str, header: &str) -> String {
        match self {
            Self::Rust => format!("use the `{name}` that `limits!` generates, or define this one as it"),
            Self::Cpp => format!("define it as the shared `{name}`, from the portable header or from `guard emit`"),
            Self::Wgsl if Self::of_contract(header) == self => format!("delete it, and import it from {header}"),
            Self::Wgsl => {
                "WGSL cannot import it, so waive this line; the guard still fails once the values differ".to_owned()
            }
            Self::Slang if header.ends_with(".slang") => format!("delete it, and import {header}"),
            _ => format!("delete it, and include {header}"),
        }
    }

    /// The declaration of a constant in the host's language, or `None` for a shader.
    pub fn host_constant(self, name: &str, value: &str) -> Option<String> {
        match self {
            Self::Rust => Some(format!("const {name}: _ = {value};")),
            Self::Cpp => Some(format!("constexpr auto {name} = {value};")),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_name_gives_the_kind_in_either_case() {
        assert_eq!(Kind::of_shader("a/Sky.FRAG"), Some(Kind::Stage(Stage::Fragment)));
        assert_eq!(Kind::of_shader("sky.vert.glsl"), Some(Kind::Stage(Stage::Vertex)));
        assert_eq!(Kind::of_shader("mesh.glsl"), Some(Kind::Glsl));
        assert_eq!(Kind::of_shader("sky.frag.SPV"), Some(Kind::Spirv));
        assert_eq!(Kind::of_shader("a.frag/notes"), None);
        assert_eq!(Kind::of_host("limits.HPP"), Some(Kind::Cpp));
    }
}
