//! Makes a hook safe to run, and ready to link.
//!
//! GLSL lets a valid shader index past an array, fetch outside an image, divide by zero and read what it never wrote.
//! Vulkan leaves all that undefined, so each is given a defined result here.

use std::collections::HashMap;

use rspirv::binary::Assemble;
use rspirv::dr::{Block, Function, Instruction, Module, Operand};
use rspirv::spirv::{
    Capability, Decoration, GlslStd450Op as Glsl, ImageOperands, Op, SelectionControl, StorageClass, Word,
};

use super::code::{Code, Shape, id};
use super::resources::Bindings;
use crate::Hook;

/// The largest floats that fit in a signed and an unsigned 32-bit integer.
const MAX_INT_FLOAT: f32 = 2_147_483_520.0;
const MAX_UINT_FLOAT: f32 = 4_294_967_040.0;

pub(super) fn harden(code: &Code, hook: Hook, bound: &Bindings) -> Vec<u32> {
    let mut module = code.module.clone();
    strip(&mut module, code.value);
    rebind(&mut module, bound);
    let mut rewriter = Rewriter {
        code,
        hook,
        glsl: module.ext_inst_imports[0].result_id.expect("glslang always imports GLSL's functions"),
        next_id: module.header.as_ref().map_or(0, |header| header.bound),
        globals: Vec::new(),
        known: HashMap::new(),
        body: Vec::new(),
        discarded: None,
    };
    for global in std::mem::take(&mut module.types_global_values) {
        rewriter.keep_global(global);
    }
    for block in module.functions.iter_mut().flat_map(|function| &mut function.blocks) {
        for mut instruction in block.instructions.drain(..) {
            rewriter.rewrite(&mut instruction);
            rewriter.body.push(instruction);
        }
        block.instructions.append(&mut rewriter.body);
    }
    module
        .functions
        .iter_mut()
        .filter(|it| it.def_id() == Some(code.main))
        .for_each(|main| rewriter.discard_at_end(main));
    module.extensions.clear();
    module.capabilities.retain(|it| it.operands[0] != Operand::Capability(Capability::DemoteToHelperInvocation));
    let queries = Instruction::new(Op::Capability, None, None, vec![Operand::Capability(Capability::ImageQuery)]);
    if !module.capabilities.contains(&queries) {
        module.capabilities.push(queries);
    }
    module.types_global_values = rewriter.globals;
    module.header.iter_mut().for_each(|header| header.bound = rewriter.next_id);
    module.assemble()
}

/// Drops paths, lines, and every name but the one that the linker looks for.
fn strip(module: &mut Module, value: Word) {
    module.debug_string_source.clear();
    module.debug_module_processed.clear();
    module.debug_names.retain(|note| id(note, 0) == value);
    let blocks = module.functions.iter_mut().flat_map(|function| &mut function.blocks);
    for list in blocks.map(|block| &mut block.instructions).chain([&mut module.types_global_values]) {
        list.retain(|instruction| !matches!(instruction.class.opcode, Op::Line | Op::NoLine));
    }
}

fn rebind(module: &mut Module, bound: &Bindings) {
    for note in &mut module.annotations {
        if let [Operand::IdRef(variable), Operand::Decoration(kind), Operand::LiteralBit32(number)] =
            &mut note.operands[..]
        {
            match (bound.get(variable), kind) {
                (Some((_, slot)), Decoration::DescriptorSet) => *number = slot.set,
                (Some((_, slot)), Decoration::Binding) => *number = slot.binding,
                _ => {}
            }
        }
    }
}

struct Rewriter<'a> {
    code: &'a Code,
    hook: Hook,
    glsl: Word,
    next_id: Word,
    globals: Vec<Instruction>,
    /// The id of each type and constant in `globals`, keyed by its instruction without a result id.
    known: HashMap<Instruction, Word>,
    /// The block that is being written.
    body: Vec<Instruction>,
    /// The variable that says whether the hook has discarded, if it can.
    discarded: Option<Word>,
}

impl Rewriter<'_> {
    fn keep_global(&mut self, mut global: Instruction) {
        match global.class.opcode {
            Op::Undef => global = Instruction::new(Op::ConstantNull, global.result_type, global.result_id, Vec::new()),
            Op::Variable if global.operands[0] == Operand::StorageClass(StorageClass::Private) => {
                self.initialise(&mut global);
            }
            _ => self.known.extend(global.result_id.map(|id| (Instruction { result_id: None, ..global.clone() }, id))),
        }
        self.globals.push(global);
    }

    /// Rewrites an instruction in place, after emitting any instructions that it now depends on.
    fn rewrite(&mut self, instruction: &mut Instruction) {
        let change_to = |instruction: &mut Instruction, op| {
            let operands = std::mem::take(&mut instruction.operands);
            *instruction = Instruction::new(op, instruction.result_type, instruction.result_id, operands);
        };
        match instruction.class.opcode {
            Op::Variable => self.initialise(instruction),
            Op::Undef => {
                let zero = self.global(Op::ConstantNull, instruction.result_type, Vec::new());
                instruction.operands.push(Operand::IdRef(zero));
                change_to(instruction, Op::CopyObject);
            }
            Op::AccessChain => {
                let ty = self.code.pointee(id(instruction, 0)).expect("a chain starts from a pointer");
                instruction.operands[1..].iter_mut().fold(ty, |ty, index| self.clamp_index(ty, index));
            }
            Op::VectorExtractDynamic | Op::VectorInsertDynamic => {
                let vector = self.code.type_of(id(instruction, 0));
                instruction.operands.last_mut().map(|index| self.clamp_index(vector, index));
            }
            Op::SDiv | Op::SMod | Op::SRem => self.guard_divisor(instruction, true),
            Op::UDiv | Op::UMod => self.guard_divisor(instruction, false),
            Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic => {
                let ty = self.code.type_of(id(instruction, 1));
                let mask = self.constant(ty, u32::BITS - 1);
                instruction.operands[1] = Operand::IdRef(self.emit(Op::BitwiseAnd, ty, &[id(instruction, 1), mask]));
            }
            Op::ConvertFToS => self.clamp_float(instruction, [i32::MIN as f32, MAX_INT_FLOAT]),
            Op::ConvertFToU => self.clamp_float(instruction, [0.0, MAX_UINT_FLOAT]),
            Op::ImageQuerySizeLod => _ = self.clamp_level(instruction, 1),
            Op::ImageFetch => self.clamp_fetch(instruction),
            Op::ImageSampleImplicitLod if self.hook != Hook::Surface => {
                let float = self.global(Op::TypeFloat, None, vec![Operand::LiteralBit32(32)]);
                let level = self.constant(float, 0);
                instruction.operands.extend([Operand::ImageOperands(ImageOperands::LOD), Operand::IdRef(level)]);
                change_to(instruction, Op::ImageSampleExplicitLod);
            }
            Op::DemoteToHelperInvocation => {
                let bool_type = self.global(Op::TypeBool, None, Vec::new());
                let operands = [self.discarded(bool_type), self.global(Op::ConstantTrue, Some(bool_type), Vec::new())];
                instruction.operands = operands.map(Operand::IdRef).into();
                change_to(instruction, Op::Store);
            }
            // The same instruction, in the version of SPIR-V that the renderer's modules have.
            Op::TerminateInvocation => change_to(instruction, Op::Kill),
            _ => {}
        }
    }

    fn discarded(&mut self, bool_type: Word) -> Word {
        if let Some(variable) = self.discarded {
            return variable;
        }
        let private = Operand::StorageClass(StorageClass::Private);
        let pointer = self.global(Op::TypePointer, None, vec![private.clone(), Operand::IdRef(bool_type)]);
        let false_value = self.global(Op::ConstantFalse, Some(bool_type), Vec::new());
        let variable = self.new_id();
        self.globals.push(Instruction::new(
            Op::Variable,
            Some(pointer),
            Some(variable),
            vec![private, Operand::IdRef(false_value)],
        ));
        *self.discarded.insert(variable)
    }

    /// Moves the discard to the end of `main`, so that a discarded fragment's neighbours keep their derivatives. That
    /// gives the demotion that glslang asks for, without needing the device feature.
    fn discard_at_end(&mut self, main: &mut Function) {
        let Some(discarded) = self.discarded else { return };
        let kill = self.new_id();
        let merge = self.new_id();
        let bool_type = self.global(Op::TypeBool, None, Vec::new());
        let condition = self.emit(Op::Load, bool_type, &[discarded]);
        let plain = |op, operands| Instruction::new(op, None, None, operands);
        let choice = Operand::SelectionControl(SelectionControl::NONE);
        self.body.push(plain(Op::SelectionMerge, vec![Operand::IdRef(merge), choice]));
        self.body.push(plain(Op::BranchConditional, [condition, kill, merge].map(Operand::IdRef).into()));

        let last = &mut main.blocks.last_mut().expect("a function has a block").instructions;
        let end =
            last.pop().filter(|end| end.class.opcode == Op::Return).expect("`main` is ours, and returns at its end");
        last.append(&mut self.body);
        for (label, end) in [(kill, plain(Op::Kill, Vec::new())), (merge, end)] {
            let label = Some(Instruction::new(Op::Label, None, Some(label), Vec::new()));
            main.blocks.push(Block { label, instructions: vec![end] });
        }
    }

    fn initialise(&mut self, variable: &mut Instruction) {
        if variable.operands.len() == 1 {
            let zero = self.global(Op::ConstantNull, variable.result_id.and_then(|id| self.code.pointee(id)), vec![]);
            variable.operands.push(Operand::IdRef(zero));
        }
    }

    /// Clamps an index into a composite, and returns the type of the element. A negative index counts as a large one.
    fn clamp_index(&mut self, whole: Word, index: &mut Operand) -> Word {
        let given = index.unwrap_id_ref();
        let constant = self.code.constant(index.unwrap_id_ref());
        match self.code.shape(whole) {
            Shape::Struct(members) => members[constant.expect("a member's index is constant") as usize],
            Shape::Array(part, count) | Shape::Matrix(part, count) | Shape::Vector(part, count) => {
                if constant.is_none_or(|constant| constant >= count) {
                    let ty = self.code.type_of(given);
                    let last = self.constant(ty, count - 1);
                    *index = Operand::IdRef(self.call(Glsl::UMin, ty, &[given, last]));
                }
                part
            }
            Shape::Pointer(_) | Shape::Opaque => unreachable!("the subset has no other type with parts"),
        }
    }

    /// Divides by one in place of zero, and where the quotient would overflow.
    fn guard_divisor(&mut self, division: &mut Instruction, is_signed: bool) {
        let dividend = id(division, 0);
        let divisor = id(division, 1);
        let mut unusable = self.equals(divisor, 0);
        let ty = self.code.type_of(divisor);
        let bool_type = self.bool_type_like(ty);
        if is_signed {
            let both = [self.equals(dividend, i32::MIN.cast_unsigned()), self.equals(divisor, u32::MAX)];
            let overflows = self.emit(Op::LogicalAnd, bool_type, &both);
            unusable = self.emit(Op::LogicalOr, bool_type, &[unusable, overflows]);
        }
        let one = self.constant(ty, 1);
        division.operands[1] = Operand::IdRef(self.emit(Op::Select, ty, &[unusable, one, divisor]));
    }

    fn clamp_float(&mut self, conversion: &mut Instruction, range: [f32; 2]) {
        let ty = self.code.type_of(id(conversion, 0));
        let [least, greatest] = range.map(|end| self.constant(ty, end.to_bits()));
        conversion.operands[0] = Operand::IdRef(self.call(Glsl::NClamp, ty, &[id(conversion, 0), least, greatest]));
    }

    /// Clamps the operand that is a mipmap level of the instruction's image, and returns it.
    fn clamp_level(&mut self, instruction: &mut Instruction, operand: usize) -> Word {
        let level = id(instruction, operand);
        let ty = self.code.type_of(level);
        let count = self.emit(Op::ImageQueryLevels, ty, &[id(instruction, 0)]);
        let clamped = self.clamp_below(level, count);
        instruction.operands[operand] = Operand::IdRef(clamped);
        clamped
    }

    fn clamp_fetch(&mut self, fetch: &mut Instruction) {
        // A fetch from a `sampler2D` always has a level, after the mask that says so.
        let level = self.clamp_level(fetch, 3);
        let size = self.emit(Op::ImageQuerySizeLod, self.code.type_of(id(fetch, 1)), &[id(fetch, 0), level]);
        fetch.operands[1] = Operand::IdRef(self.clamp_below(id(fetch, 1), size));
    }

    /// Clamps a value to the range from zero to `count - 1`.
    fn clamp_below(&mut self, value: Word, count: Word) -> Word {
        let ty = self.code.type_of(value);
        let [zero, one] = [0, 1].map(|bits| self.constant(ty, bits));
        let last = self.emit(Op::ISub, ty, &[count, one]);
        self.call(Glsl::SClamp, ty, &[value, zero, last])
    }

    fn equals(&mut self, value: Word, bits: u32) -> Word {
        let ty = self.code.type_of(value);
        let bool_type = self.bool_type_like(ty);
        let constant = self.constant(ty, bits);
        self.emit(Op::IEqual, bool_type, &[value, constant])
    }

    /// Returns the boolean type with as many components as `ty`.
    fn bool_type_like(&mut self, ty: Word) -> Word {
        let scalar = self.global(Op::TypeBool, None, Vec::new());
        let Shape::Vector(_, count) = self.code.shape(ty) else { return scalar };
        self.global(Op::TypeVector, None, vec![Operand::IdRef(scalar), Operand::LiteralBit32(count)])
    }

    /// Returns a scalar constant, or a vector constant with equal components.
    fn constant(&mut self, ty: Word, bits: u32) -> Word {
        let declared = self.globals.iter().find(|global| global.result_id == Some(ty));
        match declared.map(|ty| (ty.class.opcode, ty.operands.clone())) {
            Some((Op::TypeVector, operands)) => {
                let component = Operand::IdRef(self.constant(operands[0].unwrap_id_ref(), bits));
                self.global(
                    Op::ConstantComposite,
                    Some(ty),
                    vec![component; operands[1].unwrap_literal_bit32() as usize],
                )
            }
            _ => self.global(Op::Constant, Some(ty), vec![Operand::LiteralBit32(bits)]),
        }
    }

    /// Returns the id of a type or a constant, declaring it if the module lacks it.
    fn global(&mut self, op: Op, ty: Option<Word>, operands: Vec<Operand>) -> Word {
        let wanted = Instruction::new(op, ty, None, operands);
        if let Some(&id) = self.known.get(&wanted) {
            return id;
        }
        let id = self.new_id();
        self.globals.push(Instruction { result_id: Some(id), ..wanted.clone() });
        self.known.insert(wanted, id);
        id
    }

    fn emit(&mut self, op: Op, ty: Word, operands: &[Word]) -> Word {
        let id = self.new_id();
        self.body.push(Instruction::new(
            op,
            Some(ty),
            Some(id),
            operands.iter().copied().map(Operand::IdRef).collect(),
        ));
        id
    }

    fn call(&mut self, function: Glsl, ty: Word, arguments: &[Word]) -> Word {
        let id = self.new_id();
        let mut operands = vec![Operand::IdRef(self.glsl), Operand::LiteralExtInstInteger(function as u32)];
        operands.extend(arguments.iter().copied().map(Operand::IdRef));
        self.body.push(Instruction::new(Op::ExtInst, Some(ty), Some(id), operands));
        id
    }

    fn new_id(&mut self) -> Word {
        self.next_id += 1;
        self.next_id - 1
    }
}
