//! The choices that users make about generated code.

use super::plan::Plan;
use crate::Contract;
use crate::enums::is_name;
use crate::shape::Shape;

/// Starts each line on which a generated file records an option.
const OPTION_LINE: &str = "// Option: --";
/// The traits that a struct has unless they are omitted.
pub(super) const OPTIONAL_TRAITS: [&str; 3] = ["Default", "Debug", "PartialEq"];

/// A language that a contract can be written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// Rust.
    Rust,
    /// C++17.
    Cpp,
    /// C11.
    C,
}

/// The library whose types stand for vectors and matrices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Math {
    /// None: they are arrays. This is the default in C and C++.
    Arrays,
    /// `glam`, the default in Rust.
    Glam,
    /// `mint`, in Rust.
    Mint,
    /// `nalgebra`, in Rust.
    Nalgebra,
    /// `cgmath`, in Rust.
    Cgmath,
    /// GLM, in C++.
    Glm,
}

impl Math {
    const ALL: [Self; 6] = [Self::Arrays, Self::Glam, Self::Mint, Self::Nalgebra, Self::Cgmath, Self::Glm];

    fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    fn serves(self, language: Language) -> bool {
        match self {
            Self::Arrays => true,
            Self::Glm => language == Language::Cpp,
            _ => language == Language::Rust,
        }
    }
}

/// How a contract is written as host code. The default is what `limits!` and `guard emit` give without options.
///
/// ```
/// # use shaderpact_contract::*;
/// let text = "uniform Tint { vec4 colour; };";
/// # let (contract, _) = Contract::load(&["a.glsl"], &Options::in_memory(&[("a.glsl", text)]));
/// let mut style = emit::Style::default();
/// style.set("math", "mint")?;
/// style.set("derive", "Tint=serde::Serialize")?;
/// style.check(&contract, emit::Language::Rust)?;
/// assert!(style.rust(&contract).contains("pub colour: ::mint::Vector4<f32>"));
/// # Ok::<(), String>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Style {
    /// The library of vectors and matrices, if not the language's default.
    pub math: Option<Math>,
    /// The namespace in C++, and the prefix of every name in C; `contract` by default. It may be empty. A character
    /// that cannot be in a name becomes `_`.
    pub namespace: Option<String>,
    /// Whether each struct gets a constructor that takes every member.
    pub constructors: bool,
    /// Whether the struct of a push block ends with its last member. In C it always does.
    pub exact_push_blocks: bool,
    /// Whether to write tables of the blocks, their members and the resources, for look-up by name.
    pub reflection: bool,
    /// Each a GLSL type, a struct or a `Struct.member`, with the host's own type for it.
    pub(super) types: Vec<(String, String)>,
    /// Each a struct, or nothing for all, with the path of a derive.
    pub(super) derives: Vec<(String, String)>,
    /// Each a struct, or nothing for all, with one of the [`OPTIONAL_TRAITS`].
    pub(super) omitted: Vec<(String, String)>,
    /// Each a block, with the power of two that its size is rounded up to.
    pub(super) padded: Vec<(String, u32)>,
    pub(super) headers: Vec<String>,
}

impl Style {
    /// Applies an option as `guard emit` spells it, without the dashes. The value of a flag is empty.
    ///
    /// | Key | Value |
    /// |---|---|
    /// | `math` | `arrays`, `glam`, `mint`, `nalgebra`, `cgmath` or `glm` |
    /// | `namespace` | a name |
    /// | `constructors`, `exact-push-blocks`, `reflection` | nothing |
    /// | `type` | `vec3=Path`, `Struct=Path` or `Struct.member=Path` |
    /// | `derive`, `omit` | `Trait` or `Struct=Trait` |
    /// | `pad` | `Block=256` |
    /// | `header` | a file for C or C++ to include |
    pub fn set(&mut self, key: &str, value: &str) -> Result<(), String> {
        let (subject, last) = value.split_once('=').map_or(("", value), |(a, b)| (a.trim(), b.trim()));
        let expected = |what: &str| format!("`{key}` takes {what}, not `{}`", value.escape_debug());
        let is_made_of = |text: &str, marks: &str| {
            !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || c == '_' || marks.contains(c))
        };
        let has_owner = subject.is_empty() || is_name(subject);
        match key {
            "constructors" => self.constructors = true,
            "exact-push-blocks" => self.exact_push_blocks = true,
            "reflection" => self.reflection = true,
            "namespace" => self.namespace = Some(value.to_owned()),
            "math" => match Math::ALL.into_iter().find(|math| math.name() == value) {
                Some(math) => self.math = Some(math),
                None => return Err(expected(&format!("one of {}", Math::ALL.map(Math::name).join(", ")))),
            },
            "type" if is_made_of(subject, ".") && is_made_of(last, ":<>,[]; ") => {
                let subject = Shape::from_name(subject).map_or(subject.to_owned(), |shape| shape.dense().to_string());
                self.types.push((subject, last.to_owned()));
            }
            "type" => {
                return Err(expected("a GLSL type, a struct or `Struct.member`, then `=` and a type of the host"));
            }
            "derive" if has_owner && last.strip_prefix("::").unwrap_or(last).split("::").all(is_name) => {
                self.derives.push((subject.to_owned(), last.to_owned()));
            }
            "derive" => return Err(expected("the path of a derive macro")),
            "omit" if has_owner && OPTIONAL_TRAITS.contains(&last) => {
                self.omitted.push((subject.to_owned(), last.to_owned()));
            }
            "omit" => return Err(expected("`Default`, `Debug` or `PartialEq`")),
            "pad" => match last.parse::<u16>() {
                Ok(bytes) if is_name(subject) && bytes.is_power_of_two() => {
                    self.padded.push((subject.to_owned(), bytes.into()));
                }
                _ => return Err(expected("a block, then `=` and a power of two up to 32768")),
            },
            "header" if is_made_of(value, "./-+ ") => self.headers.push(value.to_owned()),
            "header" => return Err(expected("the name of a header, with forward slashes")),
            _ => return Err(format!("`{key}` is not an option")),
        }
        Ok(())
    }

    /// Refuses an option that the language lacks, or that names something which the contract lacks.
    pub fn check(&self, contract: &Contract, language: Language) -> Result<(), String> {
        if let Some(math) = self.math.filter(|math| !math.serves(language)) {
            return Err(format!("`{}` is not a library of this language", math.name()));
        }
        if language != Language::Rust && self.derives.len() + self.omitted.len() > 0 {
            return Err("`derive` and `omit` apply only to Rust".to_owned());
        }
        if language == Language::Rust && !self.headers.is_empty() {
            return Err("`header` applies only to C and C++".to_owned());
        }
        if self.types.len() + self.derives.len() + self.omitted.len() + self.padded.len() == 0 {
            return Ok(());
        }
        let plain = Self::default();
        let records = Plan::new(contract, &plain).records;
        let named = |name: &str| records.iter().filter(|record| record.is_called(name)).collect::<Vec<_>>();
        for (owner, _) in self.derives.iter().chain(&self.omitted) {
            if !owner.is_empty() && named(owner).is_empty() {
                return Err(format!("the contract has no struct or block `{owner}`"));
            }
        }
        for (name, _) in &self.padded {
            if !named(name).iter().any(|record| record.block.is_some() && record.tail.is_none()) {
                return Err(format!("`pad` needs a block without a runtime array, and `{name}` is none"));
            }
        }
        for (subject, _) in &self.types {
            let exists = match subject.split_once('.') {
                Some((owner, member)) => {
                    named(owner).iter().any(|record| record.fields().any(|field| field.member.name == member))
                }
                None => {
                    let is_struct = records.iter().any(|own| own.block.is_none() && own.full_name() == *subject);
                    is_struct || Shape::from_name(subject).is_some()
                }
            };
            if !exists {
                return Err(format!("`{subject}` is no type of GLSL, and no struct or member of the contract"));
            }
        }
        Ok(())
    }

    /// The style that a generated file records in its first comment.
    pub fn of_generated(text: &str) -> Self {
        let mut style = Self::default();
        for option in text.lines().filter_map(|line| line.strip_prefix(OPTION_LINE)) {
            let (key, value) = option.trim_end().split_once(' ').unwrap_or((option.trim_end(), ""));
            // A line that has been edited leaves the file different from any that is written now.
            _ = style.set(key, value);
        }
        style
    }

    /// The lines of that record.
    pub(super) fn recorded(&self) -> String {
        let pair = |(subject, last): &(String, String)| match &**subject {
            "" => last.clone(),
            _ => format!("{subject}={last}"),
        };
        let mut options = Vec::new();
        options.extend(self.math.map(|math| ("math", math.name())));
        options.extend(self.namespace.as_ref().map(|_| ("namespace", self.namespace_parts().join("::"))));
        options.extend(self.constructors.then(|| ("constructors", String::new())));
        options.extend(self.exact_push_blocks.then(|| ("exact-push-blocks", String::new())));
        options.extend(self.reflection.then(|| ("reflection", String::new())));
        options.extend(self.types.iter().map(|entry| ("type", pair(entry))));
        options.extend(self.derives.iter().map(|entry| ("derive", pair(entry))));
        options.extend(self.omitted.iter().map(|entry| ("omit", pair(entry))));
        options.extend(self.padded.iter().map(|(block, bytes)| ("pad", format!("{block}={bytes}"))));
        options.extend(self.headers.iter().map(|header| ("header", header.clone())));
        options.iter().map(|(key, value)| format!("{OPTION_LINE}{key} {value}").trim_end().to_owned() + "\n").collect()
    }

    /// The names between the `::` of the namespace.
    pub(super) fn namespace_parts(&self) -> Vec<String> {
        let part = |text: &str| {
            let name = text.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
            if is_name(&name) { name } else { format!("_{name}") }
        };
        self.namespace.as_deref().unwrap_or("contract").split("::").filter(|text| !text.is_empty()).map(part).collect()
    }

    /// The host's own type for a GLSL type, a struct or a `Struct.member`.
    pub(super) fn type_for(&self, subject: impl Fn() -> String) -> Option<&str> {
        self.types.iter().rfind(|(own, _)| *own == subject()).map(|(_, ty)| &**ty)
    }

    /// The words of the host's own types, any of which may be a macro.
    #[cfg(feature = "cpp")]
    pub(super) fn names_in_types(&self) -> impl Iterator<Item = &str> {
        self.types.iter().flat_map(|(_, ty)| ty.split(|c: char| !c.is_alphanumeric() && c != '_'))
    }

    pub(super) fn padding_of(&self, block: &str) -> u32 {
        self.padded.iter().rfind(|(own, _)| own == block).map_or(1, |&(_, bytes)| bytes)
    }

    /// The derives of the struct for which `is_owner` holds.
    pub(super) fn derives(&self, is_owner: impl Fn(&str) -> bool) -> impl Iterator<Item = &str> {
        self.derives.iter().filter(move |(owner, _)| owner.is_empty() || is_owner(owner)).map(|(_, path)| &**path)
    }

    pub(super) fn omits(&self, is_owner: impl Fn(&str) -> bool, name: &str) -> bool {
        self.omitted.iter().any(|(owner, omitted)| omitted == name && (owner.is_empty() || is_owner(owner)))
    }
}
