//! The blocks and descriptors of a module.

use std::fmt;

use serde::{Deserialize, Serialize};
use spirv::{Decoration, Dim, Op, StorageClass};

use super::types::TypeReader;
use super::{Declarations, Instruction, Length, ModuleError, Struct, Type};

/// Where a descriptor is bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Slot {
    /// The descriptor set.
    pub set: u32,
    /// The binding within the set.
    pub binding: u32,
}

impl fmt::Display for Slot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "set {}, binding {}", self.set, self.binding)
    }
}

/// How a block reaches the shader. It displays as `uniform`, `storage` or `push`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BlockKind {
    /// A uniform buffer.
    Uniform,
    /// A storage buffer.
    Storage,
    /// Push constants.
    Push,
}

impl fmt::Display for BlockKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Uniform => "uniform",
            Self::Storage => "storage",
            Self::Push => "push",
        })
    }
}

/// A uniform, storage or push-constant block.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    /// The block's name and members.
    pub body: Struct,
    /// The name of its variable. It is empty if the block has none or the module is stripped.
    pub instance: String,
    /// How it reaches the shader.
    pub kind: BlockKind,
    /// Where it is bound. Push constants have no slot.
    pub slot: Option<Slot>,
    /// Whether the variable is an array of such blocks.
    pub is_array: bool,
    pub(crate) variable: u32,
}

impl Block {
    /// The offset at which the last member ends. A runtime array counts as empty.
    pub fn size(&self) -> u64 {
        self.body.size()
    }
}

/// The type of a descriptor, as `VkDescriptorType` tells them apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "each variant is the Vulkan descriptor type of that name")]
pub enum DescriptorKind {
    UniformBuffer,
    StorageBuffer,
    Sampler,
    SampledImage,
    CombinedImageSampler,
    StorageImage,
    UniformTexelBuffer,
    StorageTexelBuffer,
    InputAttachment,
    AccelerationStructure,
}

impl fmt::Display for DescriptorKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::UniformBuffer => "uniform buffer",
            Self::StorageBuffer => "storage buffer",
            Self::Sampler => "sampler",
            Self::SampledImage => "sampled image",
            Self::CombinedImageSampler => "combined image sampler",
            Self::StorageImage => "storage image",
            Self::UniformTexelBuffer => "uniform texel buffer",
            Self::StorageTexelBuffer => "storage texel buffer",
            Self::InputAttachment => "input attachment",
            Self::AccelerationStructure => "acceleration structure",
        })
    }
}

/// A variable that is bound through a descriptor set.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Descriptor {
    /// The name of the variable, which is empty in a stripped module.
    pub name: String,
    /// Its type.
    pub kind: DescriptorKind,
    /// Where it is bound.
    pub slot: Slot,
    /// How many descriptors it takes.
    pub count: Length,
    /// What an image's view must be, as GLSL spells it after `sampler`: `2DArray`, `Cube`.
    pub view: Option<&'static str>,
    pub(crate) variable: u32,
}

pub(super) fn read(declarations: &Declarations) -> Result<(Vec<Block>, Vec<Descriptor>), ModuleError> {
    let (mut blocks, mut descriptors) = (Vec::new(), Vec::new());
    let mut types = TypeReader::new(declarations);
    for variable in declarations.variables() {
        use StorageClass::{PushConstant, StorageBuffer, Uniform, UniformConstant};
        let class = StorageClass::from_u32(variable.word(2));
        let Some(class @ (Uniform | StorageBuffer | PushConstant | UniformConstant)) = class else { continue };
        let Some(pointee) = declarations.pointee(variable) else {
            // A descriptor heap is an untyped variable that holds no type.
            if variable.is(Op::UntypedVariableKHR) {
                continue;
            }
            return Err(variable.malformed("a variable has no type"));
        };
        let id = variable.word(1);
        let slot = declarations
            .decoration(id, Decoration::Binding)
            .map(|binding| Slot { set: declarations.decoration(id, Decoration::DescriptorSet).unwrap_or(0), binding });
        // `TypeReader` has refused a cycle of arrays by the time that this loop follows them.
        let (mut ty, mut element, mut count) = (types.read(pointee)?, pointee, Length::Fixed(1));
        while let Type::Array { element: inner, length, .. } = ty {
            count = match (count, length) {
                (Length::Fixed(outer), Length::Fixed(inner)) => Length::Fixed(outer.saturating_mul(inner)),
                (Length::Fixed(_), other) | (other, _) => other,
            };
            (ty, element) = (*inner, declarations.definition(element.word(1)).unwrap_or(element));
        }
        let name = declarations.name(id);
        let described = match ty {
            Type::Struct(body) if class != UniformConstant => {
                let old_style = || declarations.decoration(element.word(0), Decoration::BufferBlock).is_some();
                let (kind, descriptor) = match class {
                    PushConstant => (BlockKind::Push, None),
                    Uniform if !old_style() => (BlockKind::Uniform, Some(DescriptorKind::UniformBuffer)),
                    _ => (BlockKind::Storage, Some(DescriptorKind::StorageBuffer)),
                };
                let (slot, is_array) = (descriptor.and(slot), element.at != pointee.at);
                blocks.push(Block { body, instance: name.clone(), kind, slot, is_array, variable: id });
                descriptor.map(|kind| (kind, None))
            }
            _ => handle(declarations, element),
        };
        if let (Some((kind, view)), Some(slot)) = (described, slot) {
            descriptors.push(Descriptor { name, kind, slot, count, view, variable: id });
        }
    }
    Ok((blocks, descriptors))
}

/// The descriptor type and the view of an opaque type.
fn handle(declarations: &Declarations, ty: Instruction<'_>) -> Option<(DescriptorKind, Option<&'static str>)> {
    let image = match ty.op() {
        Op::TypeSampler => return Some((DescriptorKind::Sampler, None)),
        Op::TypeAccelerationStructureKHR => return Some((DescriptorKind::AccelerationStructure, None)),
        Op::TypeSampledImage => declarations.definition(ty.word(1))?,
        Op::TypeImage => ty,
        _ => return None,
    };
    let (dim, storage) = (Dim::from_u32(image.word(2))?, image.word(6) == 2);
    let kind = match dim {
        Dim::DimSubpassData => DescriptorKind::InputAttachment,
        Dim::DimBuffer if storage => DescriptorKind::StorageTexelBuffer,
        Dim::DimBuffer => DescriptorKind::UniformTexelBuffer,
        _ if storage => DescriptorKind::StorageImage,
        _ if ty.is(Op::TypeSampledImage) => DescriptorKind::CombinedImageSampler,
        _ => DescriptorKind::SampledImage,
    };
    let view = match (dim, image.word(4) != 0, image.word(5) != 0) {
        (Dim::Dim1D, false, _) => "1D",
        (Dim::Dim1D, true, _) => "1DArray",
        (Dim::Dim3D, ..) => "3D",
        (Dim::DimCube, false, _) => "Cube",
        (Dim::DimCube, true, _) => "CubeArray",
        (Dim::DimBuffer, ..) => "Buffer",
        (_, false, false) => "2D",
        (_, true, false) => "2DArray",
        (_, false, true) => "2DMS",
        (_, true, true) => "2DMSArray",
    };
    Some((kind, Some(view)))
}
