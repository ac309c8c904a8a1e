//! WGSL and WESL files as a contract.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use naga::AddressSpace;
use naga::proc::Layouter;

use super::blame;
use super::comments::Comments;
use super::link::{Item, Keep, Linked, Linker};
use super::types::{self, Types};
use super::{Catalog, Fault, composites, constants};
use crate::{
    Block, BlockKind, Composite, Constant, ConstantKind, Contract, Descriptor, Diagnostic, DiagnosticKind, Member,
    Options, Packing, Skipped, Slot, Source, Struct, Type,
};

/// naga recurses through an expression. Only the pages that are touched cost memory.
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
                Err(error) => diagnostics.push(unplaced(path, format!("cannot read {}: {error}", path.display()))),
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
                    diagnostics.extend(faults.into_iter().chain(linked.refuse_namesakes().err()));
                }
                Err(fault) => diagnostics.push(fault.diagnostic),
            }
        }
        (contract, diagnostics)
    }
}

fn unplaced(file: &Path, message: String) -> Diagnostic {
    Diagnostic { kind: DiagnosticKind::Io, message, file: file.to_owned(), location: None }
}

impl Linked {
    /// The assertions of the first file, with the constants that they see: the text's own, and then `shared`.
    pub fn assertions(&self, shared: &[Constant]) -> (Contract, Vec<Diagnostic>) {
        let (mut contract, mut diagnostics) = self.contract();
        let own: HashSet<String> = contract.constants.iter().map(|constant| constant.name.clone()).collect();
        contract.constants.extend(shared.iter().filter(|constant| !own.contains(&constant.name)).cloned());
        self.add_assertions(&self.sources[..1], &mut contract, &mut diagnostics);
        (contract, diagnostics)
    }

    fn add_assertions(&self, sources: &[Arc<Source>], contract: &mut Contract, diagnostics: &mut Vec<Diagnostic>) {
        if diagnostics.is_empty() {
            Comments::new(sources).assertions(contract, self, diagnostics);
        }
    }

    /// All that the text declares. After a fault, that is only the names, as skipped.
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
        let others = self.items.iter().filter(|i| i.declaration.keyword() == "struct" && !laid_out.contains(&*i.name));
        contract.skipped.extend(others.map(|item| skipped(item, "it holds a `bool`, or a stage's inputs or outputs")));
        Ok(())
    }

    /// The host and the rules know the contract's declarations by their names alone.
    fn refuse_namesakes(&self) -> Result<(), Diagnostic> {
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
        values.extend(constants::abstract_ones(self, module));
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
                        .map(|t| t.text())
                        .filter(|t| values.contains_key(*t))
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
        std::iter::successors(Some(error), |error| error.source()).map(|e| e.to_string()).collect::<Vec<_>>().join(": ")
    };
    let module = naga::front::wgsl::parse_str(text).map_err(|error| {
        let place = error.labels().next().and_then(|(span, _)| span.to_range());
        (place.or_else(|| blame::function(text, error.message())), causes(&error))
    })?;
    // An override is read through a private variable, which that analysis takes to differ between invocations.
    let flags = ValidationFlags::all() - ValidationFlags::CONTROL_FLOW_UNIFORMITY;
    let info = Validator::new(flags, Capabilities::all())
        .validate(&module)
        .map_err(|error| (error.spans().last().and_then(|(span, _)| span.to_range()), causes(error.as_inner())))?;
    Ok((module, info))
}

fn skipped(item: &Item, reason: &str) -> Skipped {
    Skipped { name: item.name.clone(), location: item.location.clone(), reason: reason.to_owned() }
}

/// Adds the blocks, the descriptors and the structs. A struct that one variable holds, and nothing else, is that block.
fn add_resources(
    module: &naga::Module,
    types: &Types,
    items: &HashMap<&str, &Item>,
    comments: &Comments,
    contract: &mut Contract,
) {
    let resources = module.global_variables.iter().filter_map(|(_, variable)| {
        let item = *items.get(variable.name.as_deref()?).filter(|item| item.is_resource)?;
        Some((variable, item, types::element(module, variable.ty)))
    });
    let resources: Vec<_> = resources.collect();
    let bound = resources.iter().filter_map(|(_, _, (ty, _))| types.get(*ty));
    let mut holders: HashMap<&str, usize> = HashMap::new();
    for ty in bound.chain(types.structs.iter().flat_map(|body| &body.members).map(|member| &member.ty)) {
        if let Type::Struct(inner) = ty.innermost() {
            *holders.entry(&inner.name).or_default() += 1;
        }
    }
    for (variable, item, (ty, count)) in resources {
        let name = item.location.text().to_owned();
        let slot = variable.binding.as_ref().map(|bound| Slot { set: bound.group, binding: bound.binding });
        if let (Some((kind, image)), Some(slot)) = (types::handle(&module.types[ty].inner), slot) {
            contract.descriptors.push(Descriptor { name, location: item.location.clone(), kind, slot, count, image });
            continue;
        }
        let kind = match variable.space {
            AddressSpace::Uniform => BlockKind::Uniform,
            AddressSpace::Immediate => BlockKind::Push,
            _ => BlockKind::Storage,
        };
        let block = match types.get(ty) {
            Some(Type::Struct(body)) if holders[&*body.name] == 1 => block_of(body, kind),
            Some(Type::Struct(body)) if has_tail(body) => Block { name: title(&name, items), ..block_of(body, kind) },
            Some(held) => Block {
                location: item.location.clone(),
                packing: Packing::Std430,
                align: types.layouter[ty].alignment * 1,
                ..Block::new(title(&name, items), kind, vec![Member::new(&name, 0, held.clone())])
            },
            None => {
                contract.skipped.push(skipped(item, "its type has no layout"));
                continue;
            }
        };
        let doc = [comments.doc(&item.declaration.tokens), block.doc.clone()].join("\n").trim().to_owned();
        let (set, binding) = slot.map(|slot| (slot.set, slot.binding)).unzip();
        contract.blocks.push(Block { instance: Some(name), doc, set, binding, count, ..block });
    }
    let blocks: HashSet<String> = contract.blocks.iter().map(|block| block.name.clone()).collect();
    for body in types.structs.iter().filter(|body| !blocks.contains(&body.name)) {
        if has_tail(body) {
            contract.blocks.push(block_of(body, BlockKind::Storage));
        } else {
            contract.structs.push(Arc::clone(body));
        }
    }
}

/// Whether it ends in a runtime array, so that it can only be a whole storage buffer.
fn has_tail(body: &Struct) -> bool {
    matches!(body.members.last(), Some(Member { ty: Type::Array(array), .. }) if array.length.is_none())
}

fn block_of(body: &Struct, kind: BlockKind) -> Block {
    let block = Block::new(&body.name, kind, body.members.clone());
    // `@size` and `@align` can make a struct longer than its members call for.
    let is_longer = !has_tail(body) && body.size > block.size.next_multiple_of(body.align);
    Block {
        doc: body.doc.clone(),
        location: body.location.clone(),
        packing: body.packing,
        size: if is_longer { body.size } else { block.size },
        align: body.align,
        ..block
    }
}

/// The name of a block that has only its variable's: `point_lights` gives `PointLights`.
fn title(variable: &str, items: &HashMap<&str, &Item>) -> String {
    let capitalized = |word: &str| {
        let (first, rest) = word.split_at(word.ceil_char_boundary(1));
        first.to_uppercase() + rest
    };
    let name: String = variable.split('_').map(capitalized).collect();
    if items.contains_key(&*name) && name != variable { name + "Block" } else { name }
}
