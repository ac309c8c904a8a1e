//! Writes a copy of one of naga's modules, with changes.

use spirv::Op;

use crate::read::spirv::{HEADER_WORDS, Instruction, encode, encode_string};

/// The index of the header's id bound.
const BOUND: usize = 3;

pub(super) fn instructions(words: &[u32]) -> impl Iterator<Item = Instruction<'_>> + Clone {
    Instruction::all(words, HEADER_WORDS)
}

pub(super) struct Writer<'a> {
    old: &'a [u32],
    pub words: Vec<u32>,
}

impl<'a> Writer<'a> {
    pub fn new(old: &'a [u32]) -> Self {
        Self { old, words: old[..HEADER_WORDS].to_vec() }
    }

    pub fn new_id(&mut self) -> u32 {
        self.words[BOUND] += 1;
        self.words[BOUND] - 1
    }

    pub fn copy(&mut self, instruction: Instruction<'_>) {
        self.words.extend(&self.old[instruction.at..instruction.end()]);
    }

    pub fn write(&mut self, op: Op, operands: &[u32]) {
        self.words.extend(encode(op, operands));
    }

    /// Writes an instruction whose last operand is a string.
    pub fn write_with_text(&mut self, op: Op, operands: &[u32], text: &str) {
        self.write(op, &[operands, &encode_string(text)].concat());
    }
}
