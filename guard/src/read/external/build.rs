//! One build of a Slang or HLSL source.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use shaderpact_contract::{Contract, Diagnostic, DiagnosticKind, Location, Options, Preprocessed};

use super::compiler::{Dialect, Request};
use super::entries::{self, EntryPoint};
use super::imports::{self, Linked};
use super::items::{self, Item, ItemKind};
use super::staging::Texts;
use super::{Compiler, Memo, constants, places};
use crate::Error;
use crate::paths::name_of;
use crate::read::Compilation;
use crate::read::glsl::scan::ShaderScan;

/// The name of every resource type contains one of these.
const RESOURCES: [&str; 7] = ["Texture", "Sampler", "Buffer", "ParameterBlock", "Acceleration", "Subpass", "RayQuery"];

pub(crate) struct ExternalBuild {
    pub(super) file: String,
    /// The options without the macros that the compiler defines itself.
    pub options: Options,
    /// The live code of the source, its headers and the modules that it imports.
    pub preprocessed: Preprocessed,
    pub(super) modules: BTreeSet<String>,
    /// The file names that an `import` may have meant, where none was found.
    pub missing_modules: Vec<String>,
    entries: Vec<EntryPoint>,
}

impl ExternalBuild {
    /// Preprocesses a file with the macros of `compiler` or, without one, those that `slangc` and DXC share.
    pub fn new(file: &str, compiler: Option<&Compiler>, options: Options) -> Self {
        let own: &[(&str, &str)] = match compiler.map(|compiler| compiler.dialect) {
            Some(Dialect::Slangc) => {
                &[("__SLANG__", "1"), ("__SLANG_COMPILER__", "1"), ("__HLSL__", "1"), ("__HLSL_VERSION", "2018")]
            }
            Some(Dialect::Dxc) => &[("__spirv__", "1"), ("__hlsl_dx_compiler", "1"), ("__HLSL_VERSION", "2021")],
            None => &[("__HLSL_VERSION", "2018")],
        };
        let mut with_builtins = options.clone();
        with_builtins.defines.extend(own.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())));
        let Linked { text, modules, missing } = imports::link(file, &with_builtins);
        let build = Self {
            file: file.to_owned(),
            options,
            preprocessed: text,
            modules,
            missing_modules: missing,
            entries: Vec::new(),
        };
        Self { entries: entries::find(&build.text(), file), ..build }
    }

    pub(super) fn text(&self) -> ParsedSource<'_> {
        let scan = ShaderScan::new(&self.preprocessed);
        let items = items::items(&scan.tokens);
        let types =
            items.iter().enumerate().filter(|(_, item)| matches!(item.kind, ItemKind::Struct | ItemKind::Interface));
        let types = types.map(|(index, item)| (scan.tokens[item.name].text, index)).collect();
        ParsedSource { scan, items, types, modules: &self.modules }
    }

    /// Whether it has an entry point, and so gives a module.
    pub fn is_shader(&self) -> bool {
        !self.entries.is_empty()
    }

    /// The exceeded limits of the preprocessor, which would exhaust a compiler too. Other errors of preprocessing are
    /// left for the compiler to report.
    pub fn exceeded_limits(&self) -> Vec<Error> {
        self.preprocessed
            .diagnostics
            .iter()
            .filter(|fault| fault.kind == DiagnosticKind::Limit)
            .map(Error::from)
            .collect()
    }

    /// The code without the semantics of functions. The rules that scan tokens would read `f() : SV_Target {` as the
    /// start of a struct.
    pub fn without_semantics(&self) -> Preprocessed {
        let text = self.text();
        let mut plain = self.preprocessed.clone();
        let functions = text.items.iter().filter(|item| item.kind == ItemKind::Function && !item.body.is_empty());
        let with_semantic = functions.filter(|function| function.semantic(&text.scan.tokens).is_some());
        let dropped: BTreeSet<usize> =
            with_semantic.flat_map(|item| [item.body.start - 3, item.body.start - 2]).collect();
        let mut indices = 0..;
        plain.tokens.retain(|_| indices.next().is_some_and(|at| !dropped.contains(&at)));
        plain
    }

    /// Its constants and assertions.
    pub fn declared(&self) -> (Contract, Vec<Diagnostic>) {
        constants::declared(&self.text(), &self.options)
    }

    /// Where the names in its module are declared.
    pub fn places(&self) -> HashMap<String, Location> {
        places::places(&self.text(), &self.entries)
    }

    /// The text of every file that its compiler may read.
    pub(super) fn texts(&self) -> Result<Texts, Vec<Error>> {
        let source = self.options.files.read(Path::new(&self.file));
        let source = source.map_err(|error| vec![Error::unreadable(&self.file, &error)])?;
        let sources = imports::reachable(&source, &self.options).into_iter();
        Ok(sources.map(|(name, source)| (name, source.text().to_owned())).collect())
    }

    /// Reads every file that its compiler may read, so that the cache records them as inputs.
    pub fn read_inputs(&self) {
        _ = self.texts();
    }

    /// Compiles every entry point into one module. `memo` is given with the name of the build.
    pub fn compile(&self, compiler: &Compiler, memo: Option<(&Memo, &str)>) -> Compilation {
        let mut texts = self.texts()?;
        if compiler.needs_shader_attributes(&self.entries) {
            let mut missing_attributes: Vec<_> =
                self.entries.iter().filter_map(|entry| entry.attribute_position.zip(entry.stage)).collect();
            missing_attributes.sort_by_key(|(place, _)| Reverse(*place));
            for (place, stage) in missing_attributes {
                let text = texts.get_mut(name_of(&self.preprocessed.sources[place.file as usize]));
                text.into_iter()
                    .for_each(|text| text.insert_str(place.start as usize, &entries::shader_attribute(stage)));
            }
        }
        let request =
            Request { file: &self.file, texts, options: &self.options, entries: &self.entries, keeps_unused: false };
        compiler.compile(&request, memo)
    }
}

/// The tokens and the declarations of a build.
pub(super) struct ParsedSource<'a> {
    pub scan: ShaderScan<'a>,
    pub items: Vec<Item>,
    /// The index of each struct and interface among the items.
    types: HashMap<&'a str, usize>,
    modules: &'a BTreeSet<String>,
}

impl ParsedSource<'_> {
    pub fn place(&self, index: usize) -> Location {
        self.scan.preprocessed.location(self.scan.span_of(index))
    }

    pub fn file_of(&self, index: usize) -> &str {
        self.scan.file(self.scan.span_of(index))
    }

    /// Whether a token belongs to the source or its headers, and not to a module that it imports.
    pub fn is_in_source(&self, index: usize) -> bool {
        !self.modules.contains(self.file_of(index))
    }

    /// The name of an item, qualified by its namespaces.
    pub fn path(&self, item: &Item, separator: &str) -> String {
        Vec::from_iter(item.scopes.iter().chain([&item.name]).map(|&at| self.scan.tokens[at].text)).join(separator)
    }

    /// The struct or interface with that unqualified name.
    pub fn named_type(&self, name: &str) -> Option<&Item> {
        self.types.get(name).map(|&index| &self.items[index])
    }

    /// The members of the struct that a variable holds or a function returns, also within `ParameterBlock<…>`.
    pub fn members_of_type(&self, item: &Item) -> Vec<Item> {
        let tokens = &self.scan.tokens;
        let declared = tokens[item.ty..item.name].iter().find_map(|token| self.named_type(token.text));
        declared.map(|declared| declared.members(tokens)).unwrap_or_default()
    }

    /// Whether a variable's own type is neither a resource nor an interface. A struct's members are not looked at.
    pub fn is_plain_data(&self, variable: &Item) -> bool {
        let name = self.scan.tokens[variable.ty].text;
        match self.named_type(name) {
            Some(declared) => declared.kind == ItemKind::Struct,
            None => variable.ty < variable.name && !RESOURCES.iter().any(|part| name.contains(part)),
        }
    }
}
