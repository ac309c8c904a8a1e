//! The builds of each source: from `[[variant]]` tables, from matrices over patterns, and from build logs.

pub(super) mod matrix;

use std::collections::BTreeMap;

use super::{Defines, Listed, Target, macro_name};

/// The settings that one build of a source has in addition to the common ones.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Settings {
    pub defines: Defines,
    /// The macros that it lacks, even if the configuration gives them to every shader.
    pub undefined: Vec<String>,
    /// The include folders that are searched before the configuration's.
    pub include: Vec<String>,
    /// The compiler's word for the stage, such as `comp` or `compute`.
    pub stage: Option<String>,
    pub target: Option<Target>,
    /// The flags of its command line that move members, bindings or locations, each with its values.
    pub layout_flags: Vec<String>,
}

impl Settings {
    /// Whether it defines a macro, or says that it is undefined.
    pub fn decides(&self, name: &str) -> bool {
        self.defines.iter().map(|(name, _)| name).chain(&self.undefined).any(|own| macro_name(own) == macro_name(name))
    }
}

/// One build of a source. Without a name it is the plain build.
#[derive(Clone, Debug)]
pub(crate) struct Variant {
    /// The source or, in a matrix, the first pattern.
    pub source: Listed,
    pub name: Option<String>,
    pub settings: Settings,
    /// Whether the source is still compiled with the common macros alone.
    pub keeps_plain: bool,
    /// Whether it comes from a build log. `exclude` applies to such a variant's source.
    pub is_logged: bool,
    /// The modules that the logged commands write.
    pub outputs: Vec<String>,
}

/// Builds by name. The plain one has the empty name.
type Builds = BTreeMap<String, Variant>;

/// The same builds for every source that a pattern matches.
#[derive(Clone, Debug)]
pub(crate) struct Matrix {
    pub patterns: Vec<(Listed, glob::Pattern)>,
    builds: Builds,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Variants {
    by_source: BTreeMap<String, Builds>,
    pub matrices: Vec<Matrix>,
}

/// Whether a pattern of the configuration matches a name. Only `**` crosses folders.
pub(crate) fn matches(pattern: &glob::Pattern, name: &str) -> bool {
    pattern.matches_with(name, glob::MatchOptions { require_literal_separator: true, ..glob::MatchOptions::new() })
}

/// Whether a character is allowed in a variant's name, which becomes part of a file name.
pub(super) fn fits_name(c: char) -> bool {
    c.is_alphanumeric() || "_-".contains(c)
}

/// A name for a build with these macros, such as `SKINNED-TAPS_4`.
pub(super) fn name_of_defines<'a>(defines: impl IntoIterator<Item = &'a (String, String)>) -> String {
    let part = |(name, value): &(String, String)| match &**value {
        "" | "1" => name.clone(),
        value => format!("{name}_{value}"),
    };
    Vec::from_iter(defines.into_iter().map(part)).join("-").replace(|c| !fits_name(c), "_")
}

impl Variants {
    /// Adds a build of one source. Returns false if the source already has one of that name.
    pub(super) fn add(&mut self, variant: Variant) -> bool {
        let builds = self.by_source.entry(variant.source.path.clone()).or_default();
        let name = variant.name.clone().unwrap_or_default();
        !builds.contains_key(&name) && builds.insert(name, variant).is_none()
    }

    /// Adds the builds of `other` that name their source without a pattern.
    pub fn extend(&mut self, other: &Self) {
        other.listed().for_each(|variant| _ = self.add(variant.clone()));
    }

    /// The builds that name their source without a pattern.
    pub fn listed(&self) -> impl Iterator<Item = &Variant> + Clone {
        self.by_source.values().flat_map(Builds::values)
    }

    /// Every build, with those of a matrix once for all its sources.
    pub fn all(&self) -> impl Iterator<Item = &Variant> {
        self.listed().chain(self.matrices.iter().flat_map(|matrix| matrix.builds.values()))
    }

    fn tables_of(&self, source: &str) -> impl Iterator<Item = &Builds> {
        let applies = move |matrix: &&Matrix| matrix.patterns.iter().any(|(_, pattern)| matches(pattern, source));
        self.by_source.get(source).into_iter().chain(self.matrices.iter().filter(applies).map(|matrix| &matrix.builds))
    }

    /// The builds of one source. Two matrices may each bring one of the same name.
    pub fn of(&self, source: &str) -> impl Iterator<Item = &Variant> {
        self.tables_of(source).flat_map(Builds::values)
    }

    pub fn get(&self, source: &str, name: Option<&str>) -> Option<&Variant> {
        self.tables_of(source).find_map(|builds| builds.get(name.unwrap_or_default()))
    }
}
