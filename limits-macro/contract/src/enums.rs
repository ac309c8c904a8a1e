//! `// @enum Name` and `// @flags Name`: they turn a group of constants into a type, and give that type to members.
//!
//! The readers of all languages leave these lines in the doc of a declaration, so they are parsed in one place.

use std::collections::{HashMap, HashSet};

use crate::parse::comments::after_tag;
use crate::{Constant, Contract, Diagnostic, DiagnosticKind, Enumeration, Location, Member, Type, Variant};

struct Annotation<'a> {
    is_flags: bool,
    /// What follows the tag.
    arguments: &'a str,
    /// The lines of the comment above the annotation.
    above: &'a str,
    /// The lines of the comment below the annotation.
    below: &'a str,
}

impl<'a> Annotation<'a> {
    fn find(doc: &'a str) -> Option<Self> {
        let mut start = 0;
        doc.split_inclusive('\n').find_map(|line| {
            let above = doc[..start].trim();
            start += line.len();
            let flags = after_tag(line, "@flags");
            let arguments = flags.or_else(|| after_tag(line, "@enum"))?.trim();
            Some(Self { is_flags: flags.is_some(), arguments, above, below: doc[start..].trim() })
        })
    }

    /// The name of the type, and the prefix of its constants if one is given.
    fn name_and_prefix(&self) -> Option<(&'a str, Option<&'a str>)> {
        match self.arguments.split_whitespace().collect::<Vec<_>>()[..] {
            [name] if is_name(name) => Some((name, None)),
            [name, pattern] if is_name(name) => Some((name, Some(pattern.strip_suffix('*').filter(|p| is_name(p))?))),
            _ => None,
        }
    }
}

pub(crate) fn is_name(word: &str) -> bool {
    word.starts_with(|c: char| !c.is_ascii_digit()) && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

impl Member {
    /// The name of the [`Enumeration`] that its comment gives it as a type.
    pub fn enumeration(&self) -> Option<&str> {
        Annotation::find(&self.doc).map(|annotation| annotation.arguments)
    }

    /// Its comment, without that annotation.
    pub(crate) fn prose(&self) -> String {
        Annotation::find(&self.doc)
            .map_or_else(|| self.doc.clone(), |found| format!("{}\n{}", found.above, found.below).trim().to_owned())
    }
}

/// The constants that the annotations with one name select.
struct Group {
    name: String,
    doc: String,
    is_flags: bool,
    prefix: Option<String>,
    /// Indices into [`Contract::constants`].
    constants: Vec<usize>,
}

impl Contract {
    /// Makes [`enums`](Self::enums) of the annotated constants, and checks the members that name them.
    /// [`load`](Self::load) has done this; a reader that adds constants or members afterwards calls it again.
    pub fn resolve_enums(&mut self) -> Vec<Diagnostic> {
        let mut diagnostics = Vec::new();
        let groups = self.take_groups(&mut diagnostics);
        let mut taken: HashSet<String> = self.names().map(|(name, _)| name.to_owned()).collect();
        let mut failed = HashSet::new();
        for group in groups {
            let first = &self.constants[group.constants[0]].location;
            let result = if taken.insert(group.name.clone()) {
                self.enumeration(&group)
            } else {
                Err(fault(format!("`{}` is already declared; give the group another name", group.name), first))
            };
            match result {
                Ok(enumeration) => self.enums.push(enumeration),
                Err(fault) => {
                    fault.add_to(&mut diagnostics);
                    failed.insert(group.name);
                }
            }
        }
        self.check_typed_members(&failed, &mut diagnostics);
        diagnostics
    }

    /// Collects the groups, and removes their annotations from the constants' docs.
    fn take_groups(&mut self, diagnostics: &mut Vec<Diagnostic>) -> Vec<Group> {
        let mut groups: Vec<Group> = Vec::new();
        let mut by_name = HashMap::new();
        let mut current = None;
        for index in 0..self.constants.len() {
            let constant = &self.constants[index];
            current = current.filter(|_| are_adjacent(&self.constants[index - 1], constant));
            if let Some(annotation) = Annotation::find(&constant.doc) {
                current = annotation.name_and_prefix().map(|(name, prefix)| {
                    *by_name.entry(name.to_owned()).or_insert_with(|| {
                        groups.push(Group {
                            name: name.to_owned(),
                            doc: annotation.above.to_owned(),
                            is_flags: annotation.is_flags,
                            prefix: prefix.map(str::to_owned),
                            constants: Vec::new(),
                        });
                        groups.len() - 1
                    })
                });
                if current.is_none() {
                    let message = "`@enum` and `@flags` take a name, and may take a pattern such as `LIGHT_*`";
                    fault(message.to_owned(), &constant.location).add_to(diagnostics);
                }
                self.constants[index].doc = annotation.below.to_owned();
            }
            if let Some(current) = current {
                groups[current].constants.push(index);
            }
        }
        groups
    }

    fn enumeration(&self, group: &Group) -> Result<Enumeration, Diagnostic> {
        let location = &self.constants[group.constants[0]].location;
        let constants: Vec<&Constant> = match &group.prefix {
            Some(prefix) => self.constants.iter().filter(|constant| constant.name.starts_with(prefix)).collect(),
            None => group.constants.iter().map(|&index| &self.constants[index]).collect(),
        };
        let Some(first) = constants.first() else {
            return Err(fault(format!("no constant matches the pattern of `{}`", group.name), location));
        };
        let scalar = first.value.scalar();
        let names: Vec<&str> = constants.iter().map(|constant| &*constant.name).collect();
        let start = common_prefix_length(&names, group.prefix.as_ref().map_or(usize::MAX, String::len));
        let variant = |constant: &&Constant| match constant.value.as_integer() {
            Some(value) if constant.value.scalar() == scalar => {
                Ok(Variant { name: constant.name[start..].to_owned(), doc: constant.doc.clone(), value })
            }
            _ => {
                let message = format!(
                    "the constants of `{}` must have one integer type, but `{}` is a `{}`; a blank line ends a group",
                    group.name,
                    constant.name,
                    constant.value.scalar().glsl_name()
                );
                Err(fault(message, &constant.location))
            }
        };
        Ok(Enumeration {
            name: group.name.clone(),
            doc: group.doc.clone(),
            location: location.clone(),
            is_flags: group.is_flags,
            scalar,
            variants: constants.iter().map(variant).collect::<Result<_, _>>()?,
        })
    }

    fn check_typed_members(&self, failed: &HashSet<String>, diagnostics: &mut Vec<Diagnostic>) {
        let enums: HashMap<&str, &Enumeration> =
            self.enums.iter().map(|enumeration| (&*enumeration.name, enumeration)).collect();
        let of_structs = self.structs.iter().flat_map(|body| &body.members);
        for member in of_structs.chain(self.blocks.iter().flat_map(|block| &block.members)) {
            let Some(name) = member.enumeration().filter(|name| !failed.contains(*name)) else { continue };
            let message = match enums.get(name) {
                None => format!("`{}` names `{name}`, but no constants are annotated with it", member.name),
                Some(enumeration) if enumeration.fits(member.ty.innermost()) => continue,
                Some(enumeration) => format!(
                    "`{}` is a `{}`, which cannot hold `{name}`, a `{}`",
                    member.name,
                    member.ty,
                    enumeration.scalar.glsl_name()
                ),
            };
            fault(message, &member.location).add_to(diagnostics);
        }
    }
}

impl Enumeration {
    /// Whether a member of this type can hold it: an integer of its width.
    pub(crate) fn fits(&self, ty: &Type) -> bool {
        matches!(ty, Type::Scalar(scalar) if scalar.is_integer() && scalar.size() == self.scalar.size())
    }
}

fn fault(message: String, location: &Location) -> Diagnostic {
    Diagnostic::new(DiagnosticKind::Syntax, message, location.clone())
}

/// Whether the second follows the first in one file, with no blank line between them.
fn are_adjacent(first: &Constant, second: &Constant) -> bool {
    let between = second.location.source.text().get(first.location.span.start..second.location.span.end);
    first.location.file() == second.location.file()
        && between
            .is_some_and(|text| text.replace("\r\n", "\n").split(['\n', '\r']).all(|line| !line.trim().is_empty()))
}

/// The length of the whole words that all names start with, up to `max_length`. The rest of each starts with a letter.
fn common_prefix_length(names: &[&str], max_length: usize) -> usize {
    let starts_word = |name: &[u8], at: usize| match name.get(at - 1..=at) {
        Some([b'_', next]) => next.is_ascii_alphabetic(),
        Some([last, next]) => last.is_ascii_lowercase() && next.is_ascii_uppercase(),
        _ => false,
    };
    let first = names[0].as_bytes();
    let is_shared = |at: usize, name: &[u8]| starts_word(name, at) && name[..at] == first[..at];
    (1..=max_length.min(first.len())).rfind(|&at| names.iter().all(|name| is_shared(at, name.as_bytes()))).unwrap_or(0)
}
