//! Restricts a hook to plain computation on its argument, its block and its textures.
//!
//! All that is not listed here is refused. Hardening and the analysis rely on that.

use std::collections::HashMap;

use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Capability, ExecutionMode, ImageOperands, Op, StorageClass, Word};

use super::Error;
use super::code::{Code, Shape, id, ids};
use crate::Hook;

/// Limits on a hook with every call inlined, as drivers compile it. A CPU device keeps its variables on the stack.
const MAX_INSTRUCTIONS: u64 = 200_000;
const MAX_VARIABLE_BYTES: u64 = 128 << 10;
const MAX_CALL_DEPTH: usize = 64;
/// The most basic blocks in one function. The analysis of control dependence is quadratic in this.
const MAX_BLOCKS: u64 = 4096;

const CAPABILITIES: [Capability; 4] =
    [Capability::Shader, Capability::ImageQuery, Capability::DerivativeControl, Capability::DemoteToHelperInvocation];
const EXTENSIONS: [&str; 4] = [
    "SPV_EXT_demote_to_helper_invocation",
    "GL_GOOGLE_include_directive",
    "GL_GOOGLE_cpp_style_line_directive",
    "GL_EXT_control_flow_attributes",
];

pub(super) fn check(code: &Code, hook: Hook) -> Result<(), Error> {
    check_features(code)?;
    let mut sizes = Sizes { code, types: HashMap::new(), functions: HashMap::new() };
    for global in &code.module.types_global_values {
        check_global(code, global)?;
        sizes.add_type(global)?;
    }
    for instruction in code.module.functions.iter().flat_map(|f| &f.blocks).flat_map(|block| &block.instructions) {
        if let Some(fault) = fault(code, instruction, hook) {
            return Err(code.refuse_at(instruction, fault));
        }
    }
    sizes.check()
}

fn check_features(code: &Code) -> Result<(), Error> {
    let module = &code.module;
    let extensions = module.debug_string_source.iter().filter(|note| note.class.opcode == Op::SourceExtension);
    let declared = extensions.chain(&module.extensions).chain(&module.ext_inst_imports).chain(&module.capabilities);
    let unsupported =
        declared.chain(&module.execution_modes).flat_map(|it| &it.operands).find(|operand| match operand {
            Operand::LiteralString(name) => name != "GLSL.std.450" && !EXTENSIONS.contains(&&**name),
            Operand::Capability(capability) => !CAPABILITIES.contains(capability),
            Operand::ExecutionMode(mode) => *mode != ExecutionMode::OriginUpperLeft,
            _ => false,
        });
    unsupported.map_or(Ok(()), |what| Err(code.refuse(format!("it needs {what}, which a user's shader cannot have"))))
}

fn check_global(code: &Code, global: &Instruction) -> Result<(), Error> {
    let name = || code.name(global.result_id.unwrap_or_default(), None);
    let fault = match (global.class.opcode, global.operands.first()) {
        (Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse, _) => {
            format!("`{}` is a specialization constant; make it a plain one, or a member of the block", name())
        }
        (Op::Variable, Some(&Operand::StorageClass(class))) => match class {
            StorageClass::UniformConstant if is_shadow_sampler(code, global) => {
                format!("`{}` compares depths, and a user's textures are colours", name())
            }
            StorageClass::Private | StorageClass::Uniform | StorageClass::UniformConstant => return Ok(()),
            StorageClass::Input | StorageClass::Output => {
                format!("`{}` is an input or output of a stage; use the members of the function's argument", name())
            }
            _ => format!("it has {class:?} memory; a user's shader has one uniform block and its textures"),
        },
        _ => return Ok(()),
    };
    Err(code.refuse(fault))
}

fn is_shadow_sampler(code: &Code, variable: &Instruction) -> bool {
    let ty = variable.result_id.and_then(|id| code.pointee(id)).map(|ty| code.definition(ty));
    let image = ty.filter(|ty| ty.class.opcode == Op::TypeSampledImage).map(|ty| code.definition(id(ty, 0)));
    image.is_some_and(|image| image.operands[2] != Operand::LiteralBit32(0))
}

/// Returns why an instruction of a function's body is not allowed, if it is not.
fn fault(code: &Code, instruction: &Instruction, hook: Hook) -> Option<String> {
    let surface_only = |what: &str| {
        (hook != Hook::Surface).then(|| format!("`{}` cannot {what}; only `surface` can", hook.function()))
    };
    let image_operands = instruction.operands.iter().find_map(|operand| match operand {
        Operand::ImageOperands(operands) => Some(*operands),
        _ => None,
    });
    match instruction.class.opcode {
        Op::Load | Op::Store | Op::AccessChain | Op::FunctionCall => None,
        Op::Line | Op::NoLine | Op::SelectionMerge | Op::LoopMerge => None,
        Op::Branch | Op::BranchConditional | Op::Switch | Op::Return | Op::ReturnValue | Op::Unreachable => None,
        Op::DemoteToHelperInvocation | Op::TerminateInvocation => surface_only("discard"),
        // Where there are no derivatives, hardening makes this read level 0, as GLSL does.
        Op::ImageSampleImplicitLod if image_operands.is_none() => None,
        Op::ImageSampleImplicitLod | Op::ImageSampleProjImplicitLod | Op::ImageQueryLod => {
            surface_only("have a texture's level chosen for it")
        }
        op if (Op::DPdx..=Op::FwidthCoarse).contains(&op) => surface_only("take derivatives"),
        Op::ImageFetch | Op::ImageGather if image_operands.is_some_and(|given| given != ImageOperands::LOD) => {
            Some("a fetch or a gather cannot have an offset; add it to the coordinates".into())
        }
        // Every other instruction with a side effect, such as a barrier or an atomic, has no result or takes a pointer.
        _ if instruction.result_id.is_none() || ids(instruction).any(|operand| code.pointee(operand).is_some()) => {
            Some(format!("a user's shader cannot use Op{}", instruction.class.opname))
        }
        _ => None,
    }
}

#[derive(Clone, Copy, Default)]
struct Size {
    instructions: u64,
    bytes: u64,
    depth: usize,
}

struct Sizes<'a> {
    code: &'a Code,
    /// The size of each type, in bytes.
    types: HashMap<Word, u64>,
    functions: HashMap<Word, Size>,
}

impl Sizes<'_> {
    /// Records a type's size. SPIR-V declares a type after its parts, so theirs are already known.
    fn add_type(&mut self, global: &Instruction) -> Result<(), Error> {
        let Some(ty) = global.result_id.filter(|_| global.class.opcode.is_type()) else { return Ok(()) };
        let bytes = match self.code.shape(ty) {
            Shape::Struct(members) => members.iter().map(|member| self.types[member]).sum(),
            Shape::Array(part, count) | Shape::Matrix(part, count) | Shape::Vector(part, count) => {
                self.types[&part] * u64::from(count)
            }
            Shape::Pointer(_) | Shape::Opaque => 4,
        };
        self.types.insert(ty, bytes);
        self.within(bytes, MAX_VARIABLE_BYTES, "bytes in one array or struct")
    }

    fn check(&mut self) -> Result<(), Error> {
        let main = self.function(self.code.main, 0)?;
        let is_private = |variable: &&Instruction| variable.operands[0] == Operand::StorageClass(StorageClass::Private);
        let private: u64 = self.code.variables().filter(is_private).map(|variable| self.bytes_of(variable)).sum();
        self.within(main.bytes + private, MAX_VARIABLE_BYTES, "bytes of variables with every call inlined")
    }

    fn bytes_of(&self, variable: &Instruction) -> u64 {
        variable.result_id.and_then(|id| self.code.pointee(id)).map_or(0, |ty| self.types[&ty])
    }

    fn function(&mut self, function: Word, depth: usize) -> Result<Size, Error> {
        let known = self.functions.get(&function).copied();
        self.within((depth + known.unwrap_or_default().depth) as u64, MAX_CALL_DEPTH as u64, "nested calls")?;
        if let Some(size) = known {
            return Ok(size);
        }
        self.within(self.code.function(function).blocks.len() as u64, MAX_BLOCKS, "basic blocks in one function")?;
        let mut size = Size::default();
        for instruction in self.code.function(function).all_inst_iter() {
            let own = match instruction.class.opcode {
                Op::FunctionCall => self.function(id(instruction, 0), depth + 1)?,
                Op::Variable => Size { bytes: self.bytes_of(instruction), ..Size::default() },
                _ => Size::default(),
            };
            size.instructions += own.instructions + 1;
            size.bytes += own.bytes;
            size.depth = size.depth.max(own.depth + 1);
        }
        self.within(size.instructions, MAX_INSTRUCTIONS, "instructions with every call inlined")?;
        self.functions.insert(function, size);
        Ok(size)
    }

    fn within(&self, found: u64, limit: u64, what: &str) -> Result<(), Error> {
        if found > limit {
            Err(self.code.refuse(format!("it has {found} {what}, and the limit is {limit}")))
        } else {
            Ok(())
        }
    }
}
