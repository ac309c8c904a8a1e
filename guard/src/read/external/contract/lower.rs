//! Builds the contract's blocks, structs and descriptors from a probe's module. It adds what only the source tells:
//! comments, places, `bool`s and enums.

use std::collections::HashSet;
use std::sync::Arc;

use shaderpact_contract::{
    Array, Block, BlockKind, BlockVariable, Contract, Descriptor, Diagnostic, Enumeration, Member, Packing, Scalar,
    Shader, Struct, Type,
};

use super::declared_twice;
use super::probe::{PREFIX, Probe, ProbeBuffer};
use crate::read::external::Compiler;
use crate::read::external::build::ParsedSource;
use crate::read::external::items::{Item, ItemKind};

/// What the modules of one file and of its imports have given so far.
#[derive(Default)]
pub(super) struct Lowering {
    blocks: Vec<Block>,
    descriptors: Vec<Descriptor>,
    /// The structs that a `// @layout` asks for.
    requested: Vec<Arc<Struct>>,
    /// Every struct with its layout in a storage buffer. That layout is used only for a struct that no block holds.
    default_layouts: Vec<Arc<Struct>>,
    /// The names of the contract's enumerations.
    enums: HashSet<String>,
}

impl Lowering {
    pub fn new(enums: &[Enumeration]) -> Self {
        Self { enums: enums.iter().map(|own| own.name.clone()).collect(), ..Self::default() }
    }

    pub fn add(&mut self, text: &ParsedSource, probe: &Probe, compiler: &Compiler, shader: Shader) {
        for variable in &shader.blocks {
            let instance = variable.block.instance.as_deref().unwrap_or_default();
            let probed = probe.buffers.get(instance);
            let packing = match probed {
                Some(&ProbeBuffer::Requested(packing)) => packing,
                _ => compiler.packing(variable.block.kind),
            };
            let mut block = Builder { text, packing, enums: &self.enums }.block(variable);
            let descriptor = shader.descriptors.iter().find(|own| Some(own.slot) == variable.block.slot());
            block.count = descriptor.map_or(block.count, |descriptor| descriptor.count);
            match probed {
                Some(ProbeBuffer::Requested(_)) => self.requested.push(held_struct(variable, block)),
                Some(ProbeBuffer::Default) => self.default_layouts.push(held_struct(variable, block)),
                None if instance.starts_with(PREFIX) => {}
                // The module of a file that imports this one has the same block.
                None if self.blocks.iter().any(|known| is_same_block(known, &block)) => {}
                None => self.blocks.push(block),
            }
        }
        let is_new = |descriptor: &Descriptor| self.descriptors.iter().all(|known| known.name != descriptor.name);
        let handles = shader.descriptors.into_iter().filter(|descriptor| !descriptor.kind.is_block());
        let handles: Vec<_> =
            handles.filter(is_new).filter(|descriptor| has_explicit_binding(text, &descriptor.name)).collect();
        self.descriptors.extend(handles);
    }

    pub fn finish(self, contract: &mut Contract) -> Vec<Diagnostic> {
        let Self { mut blocks, descriptors, requested, default_layouts, .. } = self;
        let mut structs = Vec::new();
        blocks.iter().for_each(|block| collect(&block.members, &mut structs));
        requested.iter().for_each(|requested| collect_struct(requested, &mut structs));
        let is_laid_out = |name: &str, structs: &[Arc<Struct>]| structs.iter().any(|known| known.name == name);
        let unbound: Vec<_> = default_layouts
            .iter()
            .filter(|own| !is_laid_out(&own.name, &structs) && blocks.iter().all(|block| block.name != own.name))
            .collect();
        unbound.into_iter().for_each(|unbound| collect_struct(unbound, &mut structs));

        // A type that is bound twice, or is also a member, becomes a struct. Its blocks are then named after their
        // variables.
        let names: Vec<String> = blocks.iter().map(|block| block.name.clone()).collect();
        for block in &mut blocks {
            if is_laid_out(&block.name, &structs) || names.iter().filter(|name| **name == block.name).count() > 1 {
                structs.push(Arc::new(as_struct(block)));
                block.name = block.instance.clone().unwrap_or_else(|| format!("{}Reference", block.name));
            }
        }

        let mut diagnostics = Vec::new();
        for block in blocks {
            match contract.block(&block.name) {
                Some(first) if first.location == block.location => {}
                Some(first) => diagnostics.push(declared_twice(&block.name, block.location, &first.location)),
                None => contract.blocks.push(block),
            }
        }
        for own in structs {
            let is_duplicate = |known: &&Arc<Struct>| known.name == own.name && known.location != own.location;
            if let Some(first) = contract.structs.iter().find(is_duplicate) {
                diagnostics.push(declared_twice(&own.name, own.location.clone(), &first.location));
            }
            contract.structs.push(own);
        }
        let known: HashSet<String> = contract.descriptors.iter().map(|known| known.name.clone()).collect();
        contract.descriptors.extend(descriptors.into_iter().filter(|descriptor| !known.contains(&descriptor.name)));
        diagnostics
    }
}

fn is_same_block(a: &Block, b: &Block) -> bool {
    a.name == b.name && a.instance == b.instance
}

/// The struct that a buffer of the probe was made for.
fn held_struct(variable: &BlockVariable, block: Block) -> Arc<Struct> {
    match block.members.first().map(|member| member.ty.innermost()) {
        Some(Type::Struct(element)) if variable.is_structured => Arc::clone(element),
        _ => Arc::new(as_struct(&block)),
    }
}

fn as_struct(block: &Block) -> Struct {
    Struct {
        doc: block.doc.clone(),
        location: block.location.clone(),
        packing: block.packing,
        ..Struct::new(&block.name, block.members.clone(), block.size, block.align)
    }
}

/// Adds the structs among some members, each after those that it holds.
fn collect(members: &[Member], structs: &mut Vec<Arc<Struct>>) {
    for member in members {
        if let Type::Struct(inner) = member.ty.innermost() {
            collect_struct(inner, structs);
        }
    }
}

fn collect_struct(own: &Arc<Struct>, structs: &mut Vec<Arc<Struct>>) {
    collect(&own.members, structs);
    structs.push(Arc::clone(own));
}

/// The variable or `cbuffer` of that name.
fn resource<'t>(text: &'t ParsedSource, name: &str) -> Option<&'t Item> {
    text.items
        .iter()
        .find(|item| matches!(item.kind, ItemKind::Variable | ItemKind::Buffer) && text.path(item, ".") == name)
}

/// Whether the source gives a resource an explicit binding. A binding that the compiler chooses depends on the shader
/// that imports it.
fn has_explicit_binding(text: &ParsedSource, name: &str) -> bool {
    let tokens = &text.scan.tokens;
    resource(text, name).is_some_and(|item| {
        item.has_modifier(tokens, "binding") || item.suffix(tokens).iter().any(|token| token.is("register"))
    })
}

struct Builder<'a> {
    text: &'a ParsedSource<'a>,
    packing: Packing,
    enums: &'a HashSet<String>,
}

impl Builder<'_> {
    fn block(&self, variable: &BlockVariable) -> Block {
        let emitted = &variable.block;
        let name = unqualified(&emitted.name);
        let instance = emitted.instance.as_deref().unwrap_or_default();
        let bound = resource(self.text, instance);
        let declared = bound.filter(|item| item.kind == ItemKind::Buffer).or_else(|| self.text.named_type(name));
        let mut members = match &emitted.members[..] {
            [Member { name, ty: Type::Struct(wrapped), .. }] if name.is_empty() => {
                self.members(&wrapped.members, declared)
            }
            members => self.members(members, declared),
        };
        if variable.is_structured {
            members.iter_mut().for_each(|elements| elements.name = name.to_owned());
        }
        let docs = [declared, bound].into_iter().flatten().map(|item| self.doc(item));
        let slot = emitted.slot().filter(|_| has_explicit_binding(self.text, instance));
        Block {
            instance: emitted.instance.clone(),
            doc: docs.into_iter().find(|doc| !doc.is_empty()).unwrap_or_default(),
            location: emitted.location.clone(),
            packing: self.packing,
            set: slot.map(|slot| slot.set),
            binding: slot.map(|slot| slot.binding),
            align: self.align_of_members(&members),
            address_align: (emitted.kind == BlockKind::Reference).then(|| self.align_of_members(&members)),
            ..Block::new(name, emitted.kind, members)
        }
    }

    fn doc(&self, item: &Item) -> String {
        let text = self.text.scan.preprocessed;
        text.doc(text.tokens[item.range.start].site, text.tokens[item.range.end - 1].site)
    }

    fn members(&self, emitted: &[Member], holder: Option<&Item>) -> Vec<Member> {
        let tokens = &self.text.scan.tokens;
        let declared = holder.map(|holder| holder.members(tokens)).unwrap_or_default();
        let member = |member: &Member| {
            // In `float a, b;` both names are in one item.
            let has_name = |item: &&Item| tokens[item.name..item.range.end].iter().any(|token| token.is(&member.name));
            let item =
                declared.iter().find(|item| tokens[item.name].is(&member.name)).or(declared.iter().find(has_name));
            let name = if member.name.is_empty() { "base" } else { &member.name };
            // A module records only the integer, so the enum is added as the `@enum` annotation that a GLSL header
            // would have.
            let doc = item.map(|item| match tokens[item.name.saturating_sub(1)].text {
                ty if self.enums.contains(ty) => format!("{}\n@enum {ty}", self.doc(item)),
                _ => self.doc(item),
            });
            Member {
                doc: doc.unwrap_or_default(),
                location: item.map(|item| self.text.place(item.name)).unwrap_or_default(),
                ..Member::new(name, member.offset, self.ty(&member.ty, item, None))
            }
        };
        emitted.iter().map(member).collect()
    }

    /// Converts the type of the member `item`. `stride` is that of the array that holds the type, if one does.
    fn ty(&self, emitted: &Type, item: Option<&Item>, stride: Option<u32>) -> Type {
        let tokens = &self.text.scan.tokens;
        // A module stores a `bool` as an integer.
        let is_bool = item.is_some_and(|item| tokens[item.ty].text.trim_end_matches(['1', '2', '3', '4']) == "bool");
        match emitted {
            Type::Scalar(default_layouts) if is_bool && default_layouts.size() == 4 => Type::Scalar(Scalar::Bool),
            Type::Vector(default_layouts, count) if is_bool && default_layouts.size() == 4 => {
                Type::Vector(Scalar::Bool, *count)
            }
            Type::Array(array) => {
                let lengths = item.into_iter().flat_map(|item| item.suffix(tokens)).filter(|token| token.is_name());
                let depends_on = lengths.map(|token| token.text.to_owned()).collect();
                let element = self.ty(&array.element, item, Some(array.stride));
                Type::Array(Box::new(Array { element, depends_on, ..**array }))
            }
            Type::Struct(inner) => {
                let name = unqualified(&inner.name);
                let declared = self.text.named_type(name);
                let members = self.members(&inner.members, declared);
                let mut size = Member::end_of(&members);
                let mut align = self.align_of_members(&members);
                // If the assumed packing and the compiler disagree about the trailing padding, the compiler's stride
                // wins.
                if let Some(stride) = stride.filter(|&stride| stride != size.next_multiple_of(align)) {
                    size = stride;
                    align = 1;
                }
                Type::Struct(Arc::new(Struct {
                    doc: declared.map(|item| self.doc(item)).unwrap_or_default(),
                    location: declared.map(|item| self.text.place(item.name)).unwrap_or_default(),
                    packing: self.packing,
                    ..Struct::new(name, members, size, align)
                }))
            }
            other => other.clone(),
        }
    }

    fn align_of_members(&self, members: &[Member]) -> u32 {
        let least = if self.packing == Packing::Std140 { 16 } else { 1 };
        members.iter().map(|member| self.align(&member.ty)).fold(least, u32::max)
    }

    fn align(&self, ty: &Type) -> u32 {
        let vector = |scalar: Scalar, count: u32| match self.packing {
            Packing::Scalar => scalar.size(),
            _ => scalar.size() * count.next_power_of_two(),
        };
        match ty.innermost() {
            Type::Vector(scalar, count) => vector(*scalar, *count),
            Type::Matrix(matrix) => vector(matrix.scalar, matrix.shape_in_memory().1),
            Type::Struct(inner) => inner.align,
            other => other.size().max(1),
        }
    }
}

/// A name without its namespaces, which the host's code does not have.
fn unqualified(path: &str) -> &str {
    path.rsplit('.').next().unwrap_or(path)
}
