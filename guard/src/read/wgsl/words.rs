//! Writes a copy of one of naga's modules, with changes.

use spirv::Op;

use crate::read::spirv::Instruction;

const HEADER_WORDS: usize = 5;
/// The word of the header that is above every id.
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
        self.words.push((operands.len() as u32 + 1) << 16 | op as u32);
        self.words.extend(operands);
    }

    /// Writes an instruction whose last operand is a string.
    pub fn write_with_text(&mut self, op: Op, operands: &[u32], text: &str) {
        let terminated = [text.as_bytes(), &[0; 4]].concat();
        let packed = terminated.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
        self.write(op, &operands.iter().copied().chain(packed).collect::<Vec<_>>());
    }
}
