//! Follows the names in a file to the declarations that they mean, reading each module when it is first needed.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use super::MAX_DEPTH;
use super::conditions::{self, Branch};
use super::declaration::{self, Declaration, Reference};
use super::directives::{self, Defines, not_found, undefined};
use super::imports::{self, Import};
use super::search::Search;
use super::token::Token;
use crate::{Diagnostic, Source};

/// The index of a module, and of a declaration in it.
pub(super) type DeclarationId = (usize, usize);

pub(super) struct Module {
    pub declarations: Vec<Declaration>,
    by_name: HashMap<String, usize>,
    imports: HashMap<String, Import>,
    /// The `#import`s that the file never names. Before naga_oil, Bevy made all of such a module visible.
    unnamed_imports: Vec<String>,
    pub has_imports: bool,
}

pub(super) enum Target {
    Declaration(DeclarationId),
    /// The value of a define, which Bevy offers as `constants::NAME`.
    Value(String),
}

pub(super) struct Resolver<'a> {
    search: Search<'a>,
    defines: Defines,
    pub modules: Vec<Rc<Module>>,
    by_file: HashMap<PathBuf, usize>,
    /// The module that a path names in a file, by that file and the path.
    by_path: HashMap<(PathBuf, Vec<String>), Option<usize>>,
    /// See [`Linker::prelude`](super::Linker::prelude).
    prelude: &'a [Arc<Source>],
    pub sources: Vec<Arc<Source>>,
    pub left_out: Vec<Branch>,
    /// The declarations that are needed, each with what it refers to.
    pub reachable: BTreeMap<DeclarationId, Vec<(Reference, Target)>>,
    /// The names that no module declares. They are built into WGSL, or undefined.
    pub free_names: HashSet<String>,
    /// The declarations that must be renamed: a function refers to each by a path or an alias, and has a local of its name.
    pub shadowed: HashSet<DeclarationId>,
}

impl<'a> Resolver<'a> {
    pub fn new(search: Search<'a>, prelude: &'a [Arc<Source>]) -> Self {
        Self {
            defines: search.options.defines.iter().cloned().collect(),
            search,
            prelude,
            modules: Vec::new(),
            by_file: HashMap::new(),
            by_path: HashMap::new(),
            sources: Vec::new(),
            left_out: Vec::new(),
            reachable: BTreeMap::new(),
            free_names: HashSet::new(),
            shadowed: HashSet::new(),
        }
    }

    /// Reads a file if it is new, and gives the index of its module.
    pub fn load(&mut self, source: &Arc<Source>) -> Result<usize, Diagnostic> {
        let identity = self.search.options.files.identity(source.path());
        if let Some(&known) = self.by_file.get(&identity) {
            return Ok(known);
        }
        let mut text = directives::preprocess(source, &self.search, &mut self.defines)?;
        let has_imports = text.sources.len() > 1;
        self.sources.append(&mut text.sources);
        self.left_out.append(&mut text.left_out);
        let tokens = conditions::translate(&text.tokens, &self.defines, &mut self.left_out)?;
        let named: HashSet<&str> = tokens
            .iter()
            .filter(|_| !text.imports.is_empty())
            .filter(|token| token.is_name())
            .map(Token::text)
            .collect();
        let names = text.imports.iter().map(|import| import.name.clone());
        let unnamed_imports = names.filter(|name| !named.contains(&**name)).collect();

        let mut declarations = declaration::split(&tokens);
        for statement in declarations.extract_if(.., |declaration| declaration.keyword() == "import") {
            let from_keyword = &statement.tokens[statement.keyword..];
            text.imports.extend(imports::parse(&from_keyword[0], &from_keyword[1..])?);
        }
        let mut by_name = HashMap::new();
        for (index, name) in
            declarations.iter().enumerate().filter_map(|(index, declaration)| Some((index, declaration.name()?)))
        {
            if by_name.insert(name.text().to_owned(), index).is_some() {
                return Err(name.fault(format!("redefinition of `{}`", name.text())));
            }
        }
        let has_imports = has_imports || !text.imports.is_empty();
        let imports = text.imports.into_iter().map(|import| (import.name.clone(), import)).collect();
        self.by_file.insert(identity, self.modules.len());
        self.modules.push(Rc::new(Module { declarations, by_name, imports, unnamed_imports, has_imports }));
        Ok(self.modules.len() - 1)
    }

    /// Adds declarations to `reached`, with all that they need.
    pub fn add_reachable(&mut self, mut pending: Vec<DeclarationId>) -> Result<(), Diagnostic> {
        pending.reverse();
        while let Some(id) = pending.pop() {
            if self.reachable.contains_key(&id) {
                continue;
            }
            let module = Rc::clone(&self.modules[id.0]);
            let declaration = &module.declarations[id.1];
            let (references, locals) = declaration.references();
            let mut resolved = Vec::new();
            for reference in references {
                let path = &declaration.tokens[reference.tokens.clone()];
                let Some(target) = self.resolve(id.0, path)? else {
                    if !self.free_names.contains(path[0].text()) {
                        self.free_names.insert(path[0].text().to_owned());
                    }
                    continue;
                };
                if let Target::Declaration(target) = target {
                    let name = self.declaration(target).name().map_or("", Token::text);
                    if (path.len() > 1 || !path[0].is(name)) && locals.contains(name) {
                        self.shadowed.insert(target);
                    }
                    pending.push(target);
                }
                resolved.push((reference, target));
            }
            self.reachable.insert(id, resolved);
        }
        Ok(())
    }

    pub fn declaration(&self, (module, index): DeclarationId) -> &Declaration {
        &self.modules[module].declarations[index]
    }

    /// What a name, or a path with its `::`s, means in a module.
    fn resolve(&mut self, index: usize, written: &[Token]) -> Result<Option<Target>, Diagnostic> {
        let module = Rc::clone(&self.modules[index]);
        let first = &written[0];
        if let ([_], Some(&declaration)) = (written, module.by_name.get(first.text())) {
            return Ok(Some(Target::Declaration((index, declaration))));
        }
        let segments = written.iter().step_by(2).map(|segment| segment.text().to_owned());
        let last = &written[written.len() - 1];
        match module.imports.get(first.text()) {
            Some(import) => {
                let path: Vec<String> = import.path.iter().cloned().chain(segments.skip(1)).collect();
                self.item(&path, if written.len() == 1 { &import.token } else { last }, 0).map(Some)
            }
            None if written.len() > 1 => self.item(&segments.collect::<Vec<_>>(), last, 0).map(Some),
            None => self.implicit(&module, first.text()),
        }
    }

    /// Looks a name up that a module neither declares nor imports: in the modules that it imports whole, and the prelude.
    fn implicit(&mut self, module: &Module, name: &str) -> Result<Option<Target>, Diagnostic> {
        let mut visible = Vec::new();
        for import in module.unnamed_imports.iter().map(|name| &module.imports[name]) {
            visible.extend(self.module(&import.path, &import.token)?);
        }
        for source in self.prelude.iter().filter(|source| !module.has_imports && source.text().contains(name)) {
            visible.push(self.load(source)?);
        }
        let declared = |index: usize| Some(Target::Declaration((index, *self.modules[index].by_name.get(name)?)));
        Ok(visible.into_iter().find_map(declared))
    }

    /// The item that a full path names. `token` is its last segment.
    fn item(&mut self, path: &[String], token: &Token, depth: usize) -> Result<Target, Diagnostic> {
        let (name, parent) = path.split_last().expect("a path has a segment");
        let Some(index) = self.module(parent, token)? else {
            return match parent {
                [only] if only == "constants" => {
                    self.defines.get(name).cloned().map(Target::Value).ok_or_else(|| undefined(token))
                }
                [] => Err(not_found(token, name)),
                _ => Err(not_found(token, &parent.join("::"))),
            };
        };
        let module = Rc::clone(&self.modules[index]);
        match (module.by_name.get(name), module.imports.get(name)) {
            (Some(&declaration), _) => Ok(Target::Declaration((index, declaration))),
            (None, Some(import)) if depth < MAX_DEPTH => self.item(&import.path, &import.token, depth + 1),
            _ => Err(token.fault(format!("`{}` has no `{name}`", parent.join("::")))),
        }
    }

    fn module(&mut self, path: &[String], token: &Token) -> Result<Option<usize>, Diagnostic> {
        let key = (token.place.file().to_owned(), path.to_vec());
        if let Some(&known) = self.by_path.get(&key) {
            return Ok(known);
        }
        let found = self.search.module(token, path)?.map(|source| self.load(&source)).transpose()?;
        self.by_path.insert(key, found);
        Ok(found)
    }

    /// Reports an `#import` that names neither a module nor an item of one, even if nothing uses it.
    pub fn check_unnamed_imports(&mut self) -> Result<(), Diagnostic> {
        for module in self.modules.clone() {
            for import in module.unnamed_imports.iter().map(|name| &module.imports[name]) {
                if import.path.len() == 1 && self.module(&import.path, &import.token)?.is_none() {
                    return Err(not_found(&import.token, &import.path[0]));
                }
            }
        }
        Ok(())
    }
}
