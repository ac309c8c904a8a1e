//! Writes a file, and the declarations that it needs from other files, as one text of plain WGSL.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use super::conditions::{Branch, Fault};
use super::declaration::Declaration;
use super::resolve::{DeclarationId, Resolver, Target};
use super::search::{Catalog, Search};
use super::token::{Token, skip_attributes, text_at};
use super::{interface_offsets, is_wesl, overrides};
use crate::{Diagnostic, DiagnosticKind, Location, Options, Source, TokenKind, find_too_long_expression};

/// The names that older releases of naga took without an `enable`, each with its extension.
const IMPLIED_EXTENSIONS: [(&str, &str); 3] =
    [("binding_array", "wgpu_binding_array"), ("acceleration_structure", "wgpu_ray_query"), ("f64", "wgpu_f64")];

/// Which of a file's own declarations are linked. Everything that they refer to is linked too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keep {
    /// All of a WGSL file. Of a WESL file only the entry points, resources and assertions, as its compilers do.
    Shader,
    /// The same as `Shader`, but the overrides stay as they were written, so that a host can compile the text.
    Program,
    /// All of a file that has no imports and leaves nothing out. Of any other file, all but the functions.
    Library,
    /// All but the functions.
    Declarations,
    /// The variables that the host binds or pushes.
    Resources,
}

/// Links WGSL and WESL files. Its fields say where imports lead, and which defines conditions see.
///
/// A program may also link a shader while it runs, with defines that it chooses then:
///
/// ```
/// use shaderpact_contract::Options;
/// use shaderpact_contract::wgsl::{Catalog, Keep, Linker};
///
/// let sky = "import super::fog::DENSITY; @if(FOG) @fragment fn main() -> @location(0) f32 { return DENSITY; }";
/// let mut options = Options::in_memory(&[("sky.wesl", sky), ("fog.wesl", "const DENSITY = 0.25;")]);
/// options.defines.push(("FOG".into(), "true".into()));
/// let root = options.files.read("sky.wesl".as_ref())?;
/// let linker = Linker { options: &options, catalog: &Catalog::default(), prelude: &[] };
/// let linked = linker.link(&[root], Keep::Program, &[]).map_err(|fault| fault.diagnostic)?;
/// assert!(linked.has_entry_point && linked.text.contains("const DENSITY = 0.25;"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy)]
pub struct Linker<'a> {
    /// The files, the include folders and the defines.
    pub options: &'a Options,
    /// The files that may be imported by name.
    pub catalog: &'a Catalog,
    /// Files whose declarations a file without imports may use, as if the host had put their text before it.
    pub prelude: &'a [Arc<Source>],
}

/// One text for naga, with the way back to the files that it came from.
#[derive(Default)]
pub struct Linked {
    /// Plain WGSL.
    pub text: String,
    /// Every file that went into it.
    pub sources: Vec<Arc<Source>>,
    /// Its named declarations, those of the first file first.
    pub items: Vec<Item>,
    /// Its overrides.
    pub overrides: Vec<overrides::Override>,
    /// Whether it has an entry point.
    pub has_entry_point: bool,
    /// The offset in `text` of each token, with its place.
    places: Vec<(usize, Location)>,
    left_out: Vec<Branch>,
}

/// A named declaration of a linked text.
pub struct Item {
    /// Its name in the text. It is the declared name, with underscores added if that is taken.
    pub name: String,
    /// The place of its own name.
    pub location: Location,
    /// Whether it is a variable that the host binds or pushes.
    pub is_resource: bool,
    /// The `@id` of an override.
    pub(super) override_id: Option<u32>,
    pub(super) declaration: Declaration,
}

impl Linker<'_> {
    /// Links some files as one text. `values` gives other initializers for some constants.
    pub fn link(&self, roots: &[Arc<Source>], keep: Keep, values: &[(&str, String)]) -> Result<Linked, Fault> {
        let mut resolver = Resolver::new(Search { options: self.options, catalog: self.catalog }, self.prelude);
        let mut kept = Vec::new();
        for root in roots {
            let module = resolver.load(root)?;
            let is_wesl = is_wesl(root.path());
            let is_plain = !is_wesl && !resolver.modules[module].has_imports && resolver.left_out.is_empty();
            let is_kept = |declaration: &Declaration| match keep {
                _ if is_directive(declaration) => false,
                Keep::Shader | Keep::Program => {
                    !is_wesl || declaration.is_entry_point() || declaration.is_resource() || declaration.name.is_none()
                }
                Keep::Library if is_plain => true,
                Keep::Library | Keep::Declarations => declaration.keyword() != "fn",
                Keep::Resources => declaration.is_resource(),
            };
            let declarations = resolver.modules[module].declarations.iter().enumerate();
            kept.extend(declarations.filter(|(_, declaration)| is_kept(declaration)).map(|(index, _)| (module, index)));
        }
        let reachable = resolver.check_unnamed_imports().and_then(|()| resolver.add_reachable(kept));
        reachable.map_err(|fault| Fault::explained(fault, &resolver.left_out))?;

        let mut linked = Linked::default();
        linked.write_directives(&resolver);
        let names = names(&resolver);
        let overrides = if keep == Keep::Program { Default::default() } else { overrides::collect(&resolver, &names)? };
        for &id in resolver.reachable.keys() {
            let mut declaration = renamed(&resolver, id, &names, &overrides);
            replace_initializer(&mut declaration, values);
            match overrides.get(&id) {
                Some(found) => linked.write(&found.tokens(&declaration))?,
                None => linked.write(&declaration.tokens)?,
            }
            linked.has_entry_point |= declaration.is_entry_point();
            if let Some(name) = resolver.declaration(id).name() {
                let location = name.place.clone();
                linked.items.push(Item {
                    name: names[&id].clone(),
                    location,
                    is_resource: declaration.is_resource(),
                    override_id: overrides.get(&id).and_then(|found| found.declared_id),
                    declaration,
                });
            }
        }
        linked.overrides = overrides.into_values().collect();
        Ok(Linked { sources: resolver.sources, left_out: resolver.left_out, ..linked })
    }
}

/// Gives a constant the initializer that `values` has for its name, if there is one.
fn replace_initializer(declaration: &mut Declaration, values: &[(&str, String)]) {
    let value = declaration.name().and_then(|name| values.iter().find(|(other, _)| name.is(other)));
    if let (Some((_, value)), Some(old), "const") = (value, declaration.initializer(), declaration.keyword()) {
        let semicolon = declaration.tokens.len() - 1;
        let range = semicolon - old.len()..semicolon;
        let new = old[0].replaced(&old[old.len() - 1], value);
        declaration.tokens.splice(range, [new]);
    }
}

fn is_directive(declaration: &Declaration) -> bool {
    matches!(declaration.keyword(), "enable" | "requires" | "diagnostic")
}

/// A distinct name for each declaration. Nearly all keep their own, since the rules know things by name.
fn names(resolver: &Resolver) -> HashMap<DeclarationId, String> {
    let named = || resolver.reachable.keys().filter_map(|&id| Some((id, resolver.declaration(id).name()?.text())));
    let mut names = HashMap::new();
    let mut taken: HashSet<String> = resolver.free_names.clone();
    let mut to_rename = Vec::new();
    for (id, name) in named() {
        if !resolver.shadowed.contains(&id) && taken.insert(name.to_owned()) {
            names.insert(id, name.to_owned());
        } else {
            to_rename.push((id, name));
        }
    }
    let tokens = resolver.reachable.keys().flat_map(|&id| &resolver.declaration(id).tokens);
    taken.extend(tokens.map(Token::text).filter(|text| text.ends_with('_')).map(str::to_owned));
    for (id, name) in to_rename {
        let mut name = format!("{name}_");
        while !taken.insert(name.clone()) {
            name.push('_');
        }
        names.insert(id, name);
    }
    names
}

/// A declaration with the names of the linked text.
fn renamed(
    resolver: &Resolver,
    id: DeclarationId,
    names: &HashMap<DeclarationId, String>,
    overrides: &overrides::Overrides,
) -> Declaration {
    let original = resolver.declaration(id);
    let mut changes: Vec<(Range<usize>, &str)> = Vec::from_iter(original.name.map(|at| (at..at + 1, &*names[&id])));
    for (reference, target) in &resolver.reachable[&id] {
        let text = match target {
            Target::Value(value) => value,
            Target::Declaration(target) => match overrides.get(target).filter(|_| reference.is_in_body) {
                Some(found) => &found.variable,
                None => &names[target],
            },
        };
        changes.push((reference.tokens.clone(), text));
    }
    // wgpu has renamed this address space, and most of its users' shaders are older than that.
    if original.keyword() == "var" && text_at(&original.tokens, original.keyword + 2) == "push_constant" {
        changes.push((original.keyword + 2..original.keyword + 3, "immediate"));
    }
    changes.sort_by_key(|(range, _)| range.start);

    let mut new = Declaration { tokens: Vec::with_capacity(original.tokens.len()), ..*original };
    let mut copied = 0;
    for (range, text) in
        changes.into_iter().filter(|(range, text)| range.len() > 1 || !original.tokens[range.start].is(text))
    {
        new.tokens.extend_from_slice(&original.tokens[copied..range.start]);
        new.tokens.push(original.tokens[range.start].replaced(&original.tokens[range.end - 1], text));
        if range.end <= original.keyword {
            new.keyword -= range.len() - 1;
            new.name = new.name.map(|at| at - (range.len() - 1));
        }
        copied = range.end;
    }
    new.tokens.extend_from_slice(&original.tokens[copied..]);
    new
}

impl Linked {
    /// Directives must come first, whichever module they stand in.
    fn write_directives(&mut self, resolver: &Resolver) {
        for (name, extension) in IMPLIED_EXTENSIONS {
            if resolver.free_names.contains(name) {
                self.text += &format!("enable {extension};\n");
            }
        }
        let all = resolver.modules.iter().flat_map(|module| &module.declarations);
        all.filter(|declaration| is_directive(declaration)).for_each(|directive| self.append(&directive.tokens));
    }

    fn write(&mut self, tokens: &[Token]) -> Result<(), Diagnostic> {
        let punctuation = tokens.iter().filter(|token| token.kind == TokenKind::Punctuation);
        if let Some((token, message)) = find_too_long_expression(punctuation.map(|token| (token.text(), token))) {
            return Err(Diagnostic::new(DiagnosticKind::Limit, message, token.place.clone()));
        }
        self.append(tokens);
        Ok(())
    }

    fn append(&mut self, tokens: &[Token]) {
        for (index, token) in tokens.iter().enumerate() {
            if index > 0 && !tokens[index - 1].touches(token) {
                // naga counts a column from the start of its line, so lines are kept short.
                self.text.push(if matches!(tokens[index - 1].text(), ";" | "{" | "}") { '\n' } else { ' ' });
            }
            self.places.push((self.text.len(), token.place.clone()));
            self.text += token.text();
        }
        self.text.push('\n');
    }

    /// Where some bytes of the text came from.
    pub fn locate(&self, bytes: Range<usize>) -> Option<Location> {
        let token = |offset| Some(&self.places[self.places.partition_point(|(at, _)| *at <= offset).checked_sub(1)?].1);
        let first = token(bytes.start)?;
        let last = token(bytes.end.saturating_sub(1)).filter(|last| last.file() == first.file()).unwrap_or(first);
        Some(Location { source: Arc::clone(&first.source), span: first.span.start..last.span.end.max(first.span.end) })
    }

    /// Makes a fault of a compiler's error about some bytes of the text, at its place in the user's files.
    pub fn fault(&self, bytes: Option<Range<usize>>, message: String) -> Fault {
        let location = bytes.and_then(|bytes| self.locate(bytes));
        let file = location.as_ref().map_or_else(|| self.sources[0].path(), Location::file).to_owned();
        let mut fault =
            Fault::explained(Diagnostic { kind: DiagnosticKind::Syntax, message, file, location }, &self.left_out);
        if fault.flags.is_empty() {
            // A condition may have chosen the wrong one of two structs, or of two members.
            let structs = || self.items.iter().filter(|item| item.declaration.keyword() == "struct");
            let others = self.left_out.iter().filter(|branch| structs().any(|item| branch.affects(item)));
            fault.flags = others.flat_map(|branch| branch.flags.clone()).collect();
        }
        fault
    }

    /// The places of the names that have a `@location`.
    pub fn varyings(&self) -> impl Iterator<Item = &Location> {
        self.items.iter().rev().flat_map(|item| {
            let tokens = &item.declaration.tokens;
            let starts =
                (0..tokens.len()).rev().filter(|&at| tokens[at].is("@") && text_at(tokens, at + 1) == "location");
            starts.filter_map(|at| Some(&tokens.get(skip_attributes(tokens, at))?.place))
        })
    }

    /// If a condition has left out the text at an offset of a file, the flags that decide it.
    pub fn left_out_by(&self, source: &Source, offset: usize) -> Option<&[String]> {
        let is_around = |branch: &&Branch| branch.place.span.contains(&offset) && branch.place.file() == source.path();
        self.left_out.iter().find(is_around).map(|branch| &branch.flags[..])
    }

    /// The offset of each entry point and binding of the first file that is left out, with the flags that decide it.
    pub fn left_out_interface(&self) -> impl Iterator<Item = (usize, &[String])> {
        let source = self.sources.first().filter(|_| !self.left_out.is_empty());
        source.into_iter().flat_map(|source| {
            interface_offsets(source).filter_map(|offset| Some((offset, self.left_out_by(source, offset)?)))
        })
    }
}
