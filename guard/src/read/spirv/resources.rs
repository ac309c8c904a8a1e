//! The blocks and descriptors of a module.

use std::collections::HashSet;

use shaderpact_contract::{Block, BlockKind, Descriptor, DescriptorKind, Image, Length, Location, Scalar, Slot, Type};
use spirv::{Decoration, Dim, ImageFormat, Op, StorageClass};

use super::types::TypeReader;
use super::{Declarations, Instruction, ModuleError};

/// A block, with the variable through which code reaches it.
#[derive(Clone, Copy)]
pub(crate) struct BoundBlock<'a> {
    pub block: &'a Block,
    /// The variable's id, or 0 for a block that is reached by its device address.
    pub variable: u32,
    /// Whether the variable is an array of such blocks.
    pub is_array: bool,
}

/// The part of a [`BoundBlock`] that describes the variable.
#[derive(Clone, Copy, Debug)]
pub(super) struct BlockHolder {
    pub variable: u32,
    pub is_array: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Resources {
    pub blocks: Vec<Block>,
    /// The variable of each of the `blocks`.
    pub block_variables: Vec<BlockHolder>,
    pub descriptors: Vec<Descriptor>,
    /// The id of the variable of each of the `descriptors`.
    pub descriptor_variables: Vec<u32>,
}

impl Resources {
    pub fn read(declarations: &Declarations) -> Result<Self, ModuleError> {
        let mut resources = Self::default();
        let mut types = TypeReader::new(declarations);
        for variable in declarations.variables() {
            resources.add_variable(declarations, &mut types, variable)?;
        }
        resources.add_pointees(declarations, &mut types)?;
        Ok(resources)
    }

    fn add_variable<'a>(
        &mut self,
        declarations: &'a Declarations,
        types: &mut TypeReader<'a>,
        variable: Instruction<'a>,
    ) -> Result<(), ModuleError> {
        use StorageClass::{PushConstant, ShaderRecordBufferKHR, StorageBuffer, Uniform, UniformConstant};
        let class = StorageClass::from_u32(variable.word(2));
        let Some(class @ (Uniform | StorageBuffer | PushConstant | UniformConstant | ShaderRecordBufferKHR)) = class
        else {
            return Ok(());
        };
        let Some(pointee) = declarations.pointee(variable) else {
            // A descriptor heap is an untyped variable that holds no type.
            let is_heap = variable.is(Op::UntypedVariableKHR);
            return if is_heap { Ok(()) } else { Err(variable.malformed("a variable has no type")) };
        };
        let id = variable.word(1);
        let slot = declarations
            .decoration(id, Decoration::Binding)
            .map(|binding| Slot { set: declarations.decoration(id, Decoration::DescriptorSet).unwrap_or(0), binding });
        // `TypeReader` has refused a cycle of arrays by the time that this loop follows them.
        let mut ty = types.read(pointee)?;
        let mut element = pointee;
        let mut count = Length::Fixed(1);
        while let Type::Array(array) = ty {
            count = count.times(array.extent());
            ty = array.element;
            element = declarations.definition(element.word(1)).unwrap_or(element);
        }
        let name = declarations.name(id);
        let described = match ty {
            Type::Struct(body) if class != UniformConstant => {
                // Before SPIR-V 1.3, a storage buffer was a `Uniform` variable with this decoration.
                let is_buffer_block = || declarations.decoration(element.word(0), Decoration::BufferBlock).is_some();
                let (kind, descriptor) = match class {
                    PushConstant => (BlockKind::Push, None),
                    ShaderRecordBufferKHR => (BlockKind::ShaderRecord, None),
                    Uniform if !is_buffer_block() => (BlockKind::Uniform, Some(DescriptorKind::UniformBuffer)),
                    _ => (BlockKind::Storage, Some(DescriptorKind::StorageBuffer)),
                };
                let body = std::sync::Arc::unwrap_or_clone(body);
                let (set, binding) = descriptor.and(slot).map(|slot| (slot.set, slot.binding)).unzip();
                let instance = (!name.is_empty()).then(|| name.clone());
                self.blocks.push(Block { instance, set, binding, ..Block::new(body.name, kind, body.members) });
                self.block_variables.push(BlockHolder { variable: id, is_array: element.at != pointee.at });
                descriptor.map(|kind| (kind, None))
            }
            _ => opaque_descriptor(declarations, types, element),
        };
        if let (Some((kind, image)), Some(slot)) = (described, slot) {
            self.descriptors.push(Descriptor { name, location: Location::default(), kind, slot, count, image });
            self.descriptor_variables.push(id);
        }
        Ok(())
    }

    /// Adds the structs that are reached by a device address: GLSL's buffer references, and what a member points to.
    fn add_pointees<'a>(
        &mut self,
        declarations: &'a Declarations,
        types: &mut TypeReader<'a>,
    ) -> Result<(), ModuleError> {
        let is_block =
            |pointer: &Instruction<'_>| declarations.decoration(pointer.word(2), Decoration::Block).is_some();
        let mut pending: Vec<Instruction<'a>> = declarations.addresses().rev().filter(is_block).collect();
        let mut seen = HashSet::new();
        while let Some(pointer) = pending.pop().or_else(|| types.pointers.pop()) {
            let pointee = declarations.definition(pointer.word(2)).filter(|pointee| pointee.is(Op::TypeStruct));
            if let Some(pointee) = pointee.filter(|pointee| seen.insert(pointee.at))
                && let Type::Struct(body) = types.read(pointee)?
            {
                let body = std::sync::Arc::unwrap_or_clone(body);
                self.blocks.push(Block::new(body.name, BlockKind::Reference, body.members));
                self.block_variables.push(BlockHolder { variable: 0, is_array: false });
            }
        }
        Ok(())
    }
}

/// The descriptor type of an opaque type, and its image.
fn opaque_descriptor<'a>(
    declarations: &'a Declarations,
    types: &mut TypeReader<'a>,
    ty: Instruction<'a>,
) -> Option<(DescriptorKind, Option<Image>)> {
    let image = match ty.op() {
        Op::TypeSampler => return Some((DescriptorKind::Sampler, None)),
        Op::TypeAccelerationStructureKHR => return Some((DescriptorKind::AccelerationStructure, None)),
        Op::TypeSampledImage => declarations.definition(ty.word(1))?,
        Op::TypeImage => ty,
        _ => return None,
    };
    let dim = Dim::from_u32(image.word(2))?;
    let is_storage = image.word(6) == 2;
    let kind = match dim {
        Dim::DimSubpassData => DescriptorKind::InputAttachment,
        Dim::DimBuffer if is_storage => DescriptorKind::StorageTexelBuffer,
        Dim::DimBuffer => DescriptorKind::UniformTexelBuffer,
        _ if is_storage => DescriptorKind::StorageImage,
        _ if ty.is(Op::TypeSampledImage) => DescriptorKind::CombinedImageSampler,
        _ => DescriptorKind::SampledImage,
    };
    let is_arrayed = image.word(4) != 0;
    let is_multisampled = image.word(5) != 0;
    let view = match (dim, is_arrayed, is_multisampled) {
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
    let sampled = match declarations.definition(image.word(1)).map(|ty| types.read(ty)) {
        Some(Ok(Type::Scalar(scalar))) => scalar,
        _ => Scalar::F32,
    };
    let format = ImageFormat::from_u32(image.word(7)).and_then(format_name);
    Some((kind, Some(Image { view: view.to_owned(), sampled, format })))
}

/// The layout qualifier of a format.
fn format_name(format: ImageFormat) -> Option<String> {
    match format {
        ImageFormat::Unknown => None,
        ImageFormat::R11fG11fB10f => Some("r11f_g11f_b10f".to_owned()),
        _ => Some(format!("{format:?}").to_lowercase().replace("snorm", "_snorm").replace("a2", "_a2")),
    }
}
