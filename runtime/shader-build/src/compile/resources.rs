//! A shader's block and textures: what the host sees of them, and where the renderer binds them.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use rspirv::dr::Operand;
use rspirv::spirv::{Decoration, Word};
use shaderpact_contract::{Block, BlockKind, Contract, Descriptor, DescriptorKind, Length, Member, Scalar, Slot, Type};
use shaderpact_guard::module::Module;

use super::Error;
use super::code::Code;
use crate::{BlockLayout, Hook, Interface};

/// What a variable of a module is bound to.
pub(super) enum Resource {
    /// The user's block, as this module lays it out.
    Block(Vec<Member>),
    /// An index into [`Interface::textures`].
    Texture(usize),
}

/// The user's variables in one module, each with its resource and its slot in the renderer's set.
pub(super) type Bindings = HashMap<Word, (Resource, Slot)>;

/// What the user declares, as `limits!` reads it.
pub(super) struct Resources {
    block: Option<Block>,
    /// The textures, sorted by name so that their order in the file does not matter.
    textures: Vec<Descriptor>,
    /// The slots that the renderer's header declares.
    reserved: BTreeSet<Slot>,
    set: u32,
    block_binding: u32,
    first_texture_binding: u32,
}

impl Resources {
    /// `all` is the header followed by the user's file.
    pub fn new(header: &Contract, all: &Contract, file: &Path) -> Result<Self, Error> {
        let number = |name: &str| {
            let value = header.constant(name).and_then(|constant| u32::try_from(constant.value.as_integer()?).ok());
            value.ok_or_else(|| Error::in_file(file, format!("the renderer's header has no `{name}`")))
        };
        let mut blocks = all.blocks.iter().skip(header.blocks.len());
        let block = blocks.next().cloned();
        if let Some(second) = blocks.next() {
            return Err(Error::at(&second.location, format!("`{}` is a second block; a shader has one", second.name)));
        }
        if let Some(block) = &block {
            check_block(block, number("MAX_USER_BLOCK_SIZE")?)?;
        }
        let mut textures = all.descriptors[header.descriptors.len()..].to_vec();
        if let Some(other) = textures.iter().find(|texture| !is_plain_texture(texture)) {
            return Err(Error::at(&other.location, format!("`{}` must be a single `sampler2D`", other.name)));
        }
        let most = number("MAX_USER_TEXTURES")?;
        if let Some(extra) = textures.get(most as usize) {
            return Err(Error::at(&extra.location, format!("`{}` is one more than {most} textures", extra.name)));
        }
        textures.sort_by(|a, b| a.name.cmp(&b.name));

        let reserved: BTreeSet<Slot> =
            header.blocks.iter().flat_map(Block::slot).chain(header.descriptors.iter().map(|it| it.slot)).collect();
        let mut taken = reserved.clone();
        taken.extend(block.iter().flat_map(Block::slot));
        if let Some(duplicate) = textures.iter().find(|texture| !taken.insert(texture.slot)) {
            return Err(Error::at(
                &duplicate.location,
                format!("`{}` shares {} with another", duplicate.name, duplicate.slot),
            ));
        }
        Ok(Self {
            block,
            textures,
            reserved,
            set: number("USER_SET")?,
            block_binding: number("USER_BLOCK_BINDING")?,
            first_texture_binding: number("USER_TEXTURE_BINDING")?,
        })
    }

    pub fn interface(&self, hooks: &[Hook]) -> Interface {
        let layout = |block: &Block| {
            let mut members = Vec::new();
            describe(&block.members, "", 0, &mut members);
            BlockLayout { name: block.name.clone(), size: block.size.next_multiple_of(block.align), members }
        };
        Interface {
            is_pass: hooks.contains(&Hook::Pass),
            displaces: hooks.contains(&Hook::Displace),
            block: self.block.as_ref().map(layout),
            textures: self.textures.iter().map(|texture| texture.name.clone()).collect(),
        }
    }

    /// Assigns a slot to every descriptor of a module. It works from the compiled module, and refuses a descriptor that
    /// the contract reader did not see in the source.
    pub fn bind(&self, code: &Code, words: Vec<u32>) -> Result<Bindings, Error> {
        let module = Module::from_words(words).map_err(|cause| code.refuse(cause.to_string()))?;
        let variables: HashMap<Slot, Word> =
            code.variables().flat_map(|it| it.result_id).filter_map(|id| Some((slot_of(code, id)?, id))).collect();
        let mut seen = BTreeSet::new();
        let mut bound = Bindings::new();
        for descriptor in module.descriptors() {
            let Descriptor { name, slot, .. } = descriptor;
            if !seen.insert(slot) {
                return Err(code.refuse(format!("two of its resources share {slot}")));
            }
            if self.reserved.contains(slot) {
                continue;
            }
            let Some((resource, binding)) = self.resource(&module, descriptor) else {
                let rule = "a shader's block and textures must be declared alike for the host and the compiler";
                return Err(code.refuse(format!("the host does not see `{name}` at {slot}; {rule}")));
            };
            bound.insert(variables[slot], (resource, Slot { set: self.set, binding }));
        }
        Ok(bound)
    }

    fn resource(&self, module: &Module, descriptor: &Descriptor) -> Option<(Resource, u32)> {
        let slot = descriptor.slot;
        if is_plain_texture(descriptor) {
            let index = self.textures.iter().position(|texture| texture.slot == slot)?;
            return Some((Resource::Texture(index), self.first_texture_binding + index as u32));
        }
        let declared = self.block.as_ref().filter(|block| block.slot() == Some(slot))?;
        let compiled = module.blocks().iter().find(|block| block.slot() == Some(slot))?;
        let fits = (descriptor.kind, descriptor.count) == (DescriptorKind::UniformBuffer, Length::Fixed(1))
            && compiled.name == declared.name
            && compiled.size <= declared.size;
        fits.then(|| (Resource::Block(compiled.members.clone()), self.block_binding))
    }
}

fn check_block(block: &Block, max_bytes: u32) -> Result<(), Error> {
    let Block { name, kind, size, .. } = block;
    let fault = if *kind != BlockKind::Uniform {
        format!("`{name}` is a {kind} block; a user's shader has one uniform block and its textures")
    } else if block.slot().is_none() {
        format!("`{name}` has no binding; write `layout(binding = 0)` before it")
    } else if block.count != Length::Fixed(1) {
        format!("`{name}` is an array of blocks; put the array inside one block")
    } else if block.runtime_array().is_some() {
        format!("`{name}` ends in an array without a length")
    } else if *size > max_bytes {
        format!("`{name}` has {size} bytes, and the limit is {max_bytes}")
    } else {
        return Ok(());
    };
    Err(Error::at(&block.location, fault))
}

fn is_plain_texture(descriptor: &Descriptor) -> bool {
    (descriptor.kind, descriptor.count) == (DescriptorKind::CombinedImageSampler, Length::Fixed(1))
        && descriptor.image.as_ref().is_some_and(|image| image.view == "2D" && image.sampled == Scalar::F32)
}

fn slot_of(code: &Code, variable: Word) -> Option<Slot> {
    let decoration = |wanted| {
        code.module.annotations.iter().find_map(|note| match note.operands[..] {
            [Operand::IdRef(id), Operand::Decoration(kind), Operand::LiteralBit32(value)] => {
                Some(value).filter(|_| (id, kind) == (variable, wanted))
            }
            _ => None,
        })
    };
    Some(Slot { set: decoration(Decoration::DescriptorSet)?, binding: decoration(Decoration::Binding)? })
}

fn describe(members: &[Member], path: &str, start: u32, out: &mut Vec<String>) {
    for Member { name, offset, ty, .. } in members {
        let order =
            if let Type::Matrix(matrix) = ty.innermost() { format!(", {:?}", matrix.order) } else { String::new() };
        out.push(format!("`{ty} {path}{name}` at byte {}{order}", start + offset));
        if let Type::Struct(inner) = ty.innermost() {
            describe(&inner.members, &format!("{path}{name}."), start + offset, out);
        }
    }
}
