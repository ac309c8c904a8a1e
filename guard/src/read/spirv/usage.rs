//! Which variables an entry point uses.

use std::collections::HashSet;

use spirv::Op;

use super::{EntryPoint, Module};

impl Module {
    /// The ids that an entry point and its callees use as pointers. The ids of those functions are included.
    pub(crate) fn used_variables(&self, entry: &EntryPoint) -> HashSet<u32> {
        let mut used = HashSet::from([entry.function]);
        let mut functions = vec![entry.function];
        while let Some(function) = functions.pop() {
            for instruction in self.declarations.function(function) {
                match instruction.op() {
                    Op::Store | Op::AtomicStore => used.extend([instruction.word(0)]),
                    Op::CopyMemory => used.extend([instruction.word(0), instruction.word(1)]),
                    Op::Load
                    | Op::AccessChain
                    | Op::InBoundsAccessChain
                    | Op::PtrAccessChain
                    | Op::InBoundsPtrAccessChain
                    | Op::CopyObject
                    | Op::ArrayLength
                    | Op::ImageTexelPointer
                    | Op::AtomicLoad
                    | Op::AtomicExchange
                    | Op::AtomicCompareExchange
                    | Op::AtomicIIncrement
                    | Op::AtomicIDecrement
                    | Op::AtomicIAdd
                    | Op::AtomicISub
                    | Op::AtomicSMin
                    | Op::AtomicUMin
                    | Op::AtomicSMax
                    | Op::AtomicUMax
                    | Op::AtomicAnd
                    | Op::AtomicOr
                    | Op::AtomicXor
                    | Op::AtomicFAddEXT
                    | Op::AtomicFMinEXT
                    | Op::AtomicFMaxEXT => used.extend([instruction.word(2)]),
                    // These have the type that the pointer is used with as an extra operand.
                    Op::UntypedAccessChainKHR
                    | Op::UntypedInBoundsAccessChainKHR
                    | Op::UntypedPtrAccessChainKHR
                    | Op::UntypedInBoundsPtrAccessChainKHR
                    | Op::UntypedArrayLengthKHR => used.extend([instruction.word(3)]),
                    // With variable pointers, code may choose between two buffers.
                    Op::Select | Op::Phi => used.extend(instruction.words_from(2)),
                    // `interpolateAtSample` and `modf` take pointers.
                    Op::ExtInst if self.is_glsl_set(instruction.word(2)) => used.extend(instruction.words_from(4)),
                    Op::FunctionCall => {
                        used.extend(instruction.words_from(3));
                        functions.extend(Some(instruction.word(2)).filter(|&callee| used.insert(callee)));
                    }
                    _ => {}
                }
            }
        }
        used
    }

    /// Whether an id is the set of GLSL's built-in functions, as opposed to one of debug information.
    pub(crate) fn is_glsl_set(&self, id: u32) -> bool {
        self.declarations.definition(id).is_some_and(|set| set.word(1) == u32::from_le_bytes(*b"GLSL"))
    }
}
