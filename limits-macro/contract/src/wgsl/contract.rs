//! WGSL and WESL files as a contract.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use naga::proc::Layouter;

use super::comments::Comments;
use super::link::{Item, Keep, Linked, Linker};
use super::locate_error;
use super::resources::add_resources;
use super::types::Types;
use super::{Catalog, Fault, composites, constants};
use crate::{Composite, Constant, ConstantKind, Contract, Diagnostic, Options, Skipped, Source};

/// The stack for naga, which recurses through an expression. Only the pages that are touched cost memory.
const STACK_BYTES: usize = 256 << 20;

impl Catalog {
    /// Reads WGSL and WESL files as a contract, with what they need of these files and of each other.
    pub fn contract(&self, paths: &[&Path], options: &Options) -> (Contract, Vec<Diagnostic>) {
        let mut catalog = self.clone();
        let mut roots = Vec::new();
        let mut diagnostics = Vec::new();
        for &path in paths {
            match options.files.read(path) {
                Ok(source) => roots.push(source),
                Err(error) => diagnostics.push(Diagnostic::unreadable(path, error)),
            }
        }
        roots.iter().for_each(|root| catalog.add(root));
        let mut contract =
            Contract { files: roots.iter().map(|root| root.path().into()).collect(), ..Default::default() };
        if !roots.is_empty() {
            let linked = Linker { options, catalog: &catalog, prelude: &roots }.link(&roots, Keep::Declarations, &[]);
            match linked {
                Ok(linked) => {
                    let (whole, mut faults) = linked.contract();
                    contract = whole;
                    linked.add_assertions(&linked.sources, &mut contract, &mut faults);
                    diagnostics.extend(faults.into_iter().chain(linked.refuse_duplicate_names().err()));
                }
                Err(fault) => diagnostics.push(fault.diagnostic),
            }
        }
        (contract, diagnostics)
    }
}

impl Linked {
    /// The assertions of the first file, with the constants that they see: the text's own, and then `shared`.
    pub fn assertions(&self, shared: &[Constant]) -> (Contract, Vec<Diagnostic>) {
        let (mut contract, mut diagnostics) = self.contract();
        let own_names: HashSet<String> = contract.constants.iter().map(|constant| constant.name.clone()).collect();
        contract.constants.extend(shared.iter().filter(|constant| !own_names.contains(&constant.name)).cloned());
        self.add_assertions(&self.sources[..1], &mut contract, &mut diagnostics);
        (contract, diagnostics)
    }

    fn add_assertions(&self, sources: &[Arc<Source>], contract: &mut Contract, diagnostics: &mut Vec<Diagnostic>) {
        if diagnostics.is_empty() {
            Comments::new(sources).assertions(contract, self, diagnostics);
        }
    }

    /// Everything that the text declares. After a fault, the contract only lists the names as skipped.
    fn contract(&self) -> (Contract, Vec<Diagnostic>) {
        let mut contract = Contract::default();
        let mut seen = HashSet::new();
        contract.files =
            self.sources.iter().map(|s| s.path()).filter(|path| seen.insert(*path)).map(Into::into).collect();
        let mut diagnostics = Vec::new();
        let result = std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
            thread.spawn_scoped(scope, || self.read(&mut contract)).ok()?.join().ok()
        });
        if let Err(fault) = result.unwrap_or_else(|| Err(self.fault(None, "naga crashed on it".to_owned()))) {
            contract.skipped = self.items.iter().map(|item| skipped(item, "the contract has a fault")).collect();
            diagnostics.push(fault.diagnostic);
        }
        (contract, diagnostics)
    }

    fn read(&self, contract: &mut Contract) -> Result<(), Fault> {
        let (module, _) = compile(&self.text).map_err(|(bytes, message)| self.fault(bytes, message))?;
        let mut layouter = Layouter::default();
        layouter.update(module.to_ctx()).map_err(|error| self.fault(None, error.to_string()))?;
        let items: HashMap<&str, &Item> = self.items.iter().map(|item| (&*item.name, item)).collect();
        let comments = Comments::new(&self.sources);
        let types = Types::new(&module, layouter, &items, &comments);
        self.add_constants(&module, &comments, contract);
        add_resources(&module, &types, &items, &comments, contract);

        let laid_out: HashSet<&str> = types.structs.iter().map(|body| &*body.name).collect();
        let others =
            self.items.iter().filter(|item| item.declaration.keyword() == "struct" && !laid_out.contains(&*item.name));
        contract.skipped.extend(others.map(|item| skipped(item, "it holds a `bool`, or a stage's inputs or outputs")));
        Ok(())
    }

    /// The host and the rules know a declaration by its name alone, so two files may not declare the same one.
    fn refuse_duplicate_names(&self) -> Result<(), Diagnostic> {
        let mut seen = HashMap::new();
        for Item { location, .. } in &self.items {
            if let Some(first) = seen.insert(location.text(), location.file()) {
                return Err(crate::load::declared_twice(location.text(), location, first));
            }
        }
        Ok(())
    }

    fn add_constants(&self, module: &naga::Module, comments: &Comments, contract: &mut Contract) {
        let mut values = constants::concrete(module);
        values.extend(constants::of_abstract_types(self, module));
        let is_other = |item: &&Item| match item.declaration.keyword() {
            "const" => !values.contains_key(&item.name),
            keyword => keyword == "override",
        };
        let others: Vec<&str> = self.items.iter().filter(is_other).map(|item| &*item.name).collect();
        let mut others = composites::evaluate(self, &others);
        let with_default = composites::with_fixed_default(self);
        for item in &self.items {
            match (item.declaration.keyword(), item.declaration.initializer(), values.get(&item.name)) {
                ("const", Some(tokens), Some(&value)) => contract.constants.push(Constant {
                    name: item.name.clone(),
                    doc: comments.doc(&item.declaration.tokens),
                    location: item.location.clone(),
                    initializer: tokens[0].through(&tokens[tokens.len() - 1]),
                    kind: ConstantKind::Const,
                    is_default: false,
                    value,
                    depends_on: tokens
                        .iter()
                        .map(|token| token.text())
                        .filter(|token| values.contains_key(*token))
                        .map(Into::into)
                        .collect(),
                }),
                (keyword @ ("const" | "override"), ..) => match others.remove(&item.name) {
                    Some((_, values)) if keyword == "override" => {
                        let has_default = with_default.contains(&*item.name);
                        let constant = composites::pipeline_constant(item, values[0], has_default, comments);
                        contract.pipeline_constants.push(constant);
                    }
                    Some((ty, values)) => contract.composites.push(Composite {
                        name: item.name.clone(),
                        doc: comments.doc(&item.declaration.tokens),
                        location: item.location.clone(),
                        ty,
                        values,
                    }),
                    None => contract.skipped.push(skipped(item, "it holds a struct, or too many numbers")),
                },
                _ => {}
            }
        }
    }
}

/// Where naga found a fault, if it says, and what the fault is.
pub type Complaint = (Option<std::ops::Range<usize>>, String);

/// Parses and validates a linked text.
pub fn compile(text: &str) -> Result<(naga::Module, naga::valid::ModuleInfo), Complaint> {
    use naga::valid::{Capabilities, ValidationFlags, Validator};
    let causes = |error: &dyn std::error::Error| {
        std::iter::successors(Some(error), |error| error.source())
            .map(|cause| cause.to_string())
            .collect::<Vec<_>>()
            .join(": ")
    };
    let module = naga::front::wgsl::parse_str(text).map_err(|error| {
        let place = error.labels().next().and_then(|(span, _)| span.to_range());
        (place.or_else(|| locate_error::function(text, error.message())), causes(&error))
    })?;
    // An override is read through a private variable, which that analysis takes to differ between invocations.
    let flags = ValidationFlags::all() - ValidationFlags::CONTROL_FLOW_UNIFORMITY;
    let info = Validator::new(flags, Capabilities::all())
        .validate(&module)
        .map_err(|error| (error.spans().last().and_then(|(span, _)| span.to_range()), causes(error.as_inner())))?;
    Ok((module, info))
}

pub(super) fn skipped(item: &Item, reason: &str) -> Skipped {
    Skipped { name: item.name.clone(), location: item.location.clone(), reason: reason.to_owned() }
}
