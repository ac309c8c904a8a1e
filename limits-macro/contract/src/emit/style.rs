//! The choices that users make about generated code.

use std::fmt;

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
    /// No library: vectors and matrices are arrays. This is the default in C and C++.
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

    fn supports(self, language: Language) -> bool {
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
    /// The user's own types. The subject of each is a GLSL type, a struct or a `Struct.member`.
    pub(super) types: Vec<Assignment>,
    /// The paths of further derives.
    pub(super) derives: Vec<Assignment>,
    /// The [`OPTIONAL_TRAITS`] that are left for the user to implement.
    pub(super) omitted: Vec<Assignment>,
    /// The name of each padded block, with the power of two that its size is rounded up to.
    pub(super) padded: Vec<(String, u32)>,
    /// The files that C and C++ include for the user's own types.
    pub(super) headers: Vec<String>,
}

/// The value of an option that is written `subject=value`, or just `value` if it applies to every struct.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Assignment {
    /// It is empty if the option applies to every struct.
    subject: String,
    value: String,
}

impl Assignment {
    fn parse(text: &str) -> Self {
        let (subject, value) = text.split_once('=').map_or(("", text), |(left, right)| (left.trim(), right.trim()));
        Self { subject: subject.to_owned(), value: value.to_owned() }
    }

    fn applies_to(&self, has_name: impl Fn(&str) -> bool) -> bool {
        self.subject.is_empty() || has_name(&self.subject)
    }
}

impl fmt::Display for Assignment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.subject.is_empty() { f.write_str(&self.value) } else { write!(f, "{}={}", self.subject, self.value) }
    }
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
        let assignment = Assignment::parse(value);
        let subject = &*assignment.subject;
        let assigned = &*assignment.value;
        let expected = |what: &str| format!("`{key}` takes {what}, not `{}`", value.escape_debug());
        let is_made_of = |text: &str, punctuation: &str| {
            !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || c == '_' || punctuation.contains(c))
        };
        let has_valid_subject = subject.is_empty() || is_name(subject);
        match key {
            "constructors" => self.constructors = true,
            "exact-push-blocks" => self.exact_push_blocks = true,
            "reflection" => self.reflection = true,
            "namespace" => self.namespace = Some(value.to_owned()),
            "math" => match Math::ALL.into_iter().find(|math| math.name() == value) {
                Some(math) => self.math = Some(math),
                None => return Err(expected(&format!("one of {}", Math::ALL.map(Math::name).join(", ")))),
            },
            "type" if is_made_of(subject, ".") && is_made_of(assigned, ":<>,[]; ") => {
                let subject = Shape::from_name(subject).map_or(subject.to_owned(), |shape| shape.dense().to_string());
                self.types.push(Assignment { subject, ..assignment });
            }
            "type" => {
                return Err(expected("a GLSL type, a struct or `Struct.member`, then `=` and a type of the host"));
            }
            "derive"
                if has_valid_subject && assigned.strip_prefix("::").unwrap_or(assigned).split("::").all(is_name) =>
            {
                self.derives.push(assignment);
            }
            "derive" => return Err(expected("the path of a derive macro")),
            "omit" if has_valid_subject && OPTIONAL_TRAITS.contains(&assigned) => {
                self.omitted.push(assignment);
            }
            "omit" => return Err(expected("`Default`, `Debug` or `PartialEq`")),
            "pad" => match assigned.parse::<u16>() {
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
        if let Some(math) = self.math.filter(|math| !math.supports(language)) {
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
        let named = |name: &str| records.iter().filter(|record| record.has_name(name)).collect::<Vec<_>>();
        for Assignment { subject: owner, .. } in self.derives.iter().chain(&self.omitted) {
            if !owner.is_empty() && named(owner).is_empty() {
                return Err(format!("the contract has no struct or block `{owner}`"));
            }
        }
        for (name, _) in &self.padded {
            if !named(name).iter().any(|record| record.block.is_some() && record.tail.is_none()) {
                return Err(format!("`pad` needs a block without a runtime array, and `{name}` is none"));
            }
        }
        for Assignment { subject, .. } in &self.types {
            let exists = match subject.split_once('.') {
                Some((owner, member)) => {
                    named(owner).iter().any(|record| record.fields().any(|field| field.member.name == member))
                }
                None => {
                    let is_struct =
                        records.iter().any(|record| record.block.is_none() && record.full_name() == *subject);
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
            // An invalid line is ignored. The file then differs from what is generated, and so is reported as outdated.
            _ = style.set(key, value);
        }
        style
    }

    /// The lines of the comment that [`of_generated`](Self::of_generated) reads.
    pub(super) fn recorded(&self) -> String {
        let mut options = Vec::new();
        options.extend(self.math.map(|math| ("math", math.name())));
        options.extend(self.namespace.as_ref().map(|_| ("namespace", self.namespace_parts().join("::"))));
        options.extend(self.constructors.then(|| ("constructors", String::new())));
        options.extend(self.exact_push_blocks.then(|| ("exact-push-blocks", String::new())));
        options.extend(self.reflection.then(|| ("reflection", String::new())));
        options.extend(self.types.iter().map(|entry| ("type", entry.to_string())));
        options.extend(self.derives.iter().map(|entry| ("derive", entry.to_string())));
        options.extend(self.omitted.iter().map(|entry| ("omit", entry.to_string())));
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
        self.types.iter().rfind(|ty| ty.subject == subject()).map(|ty| &*ty.value)
    }

    /// The words of the host's own types, any of which may be a macro.
    #[cfg(feature = "cpp")]
    pub(super) fn names_in_types(&self) -> impl Iterator<Item = &str> {
        self.types.iter().flat_map(|ty| ty.value.split(|c: char| !c.is_alphanumeric() && c != '_'))
    }

    pub(super) fn padding_of(&self, block: &str) -> u32 {
        self.padded.iter().rfind(|(name, _)| name == block).map_or(1, |&(_, bytes)| bytes)
    }

    /// The derives of a struct. `has_name` says whether a name refers to that struct.
    pub(super) fn derives(&self, has_name: impl Fn(&str) -> bool) -> impl Iterator<Item = &str> {
        self.derives.iter().filter(move |derive| derive.applies_to(&has_name)).map(|derive| &*derive.value)
    }

    pub(super) fn omits(&self, has_name: impl Fn(&str) -> bool, name: &str) -> bool {
        self.omitted.iter().any(|omitted| omitted.value == name && omitted.applies_to(&has_name))
    }
}
