//! Reading and writing single instructions.

use spirv::Op;

use super::ModuleError;

/// The length of the header that comes before a module's first instruction.
pub(crate) const HEADER_WORDS: usize = 5;

/// One instruction. An operand that is missing reads as 0, which is no id, so a short instruction names nothing.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Instruction<'a> {
    /// Where it starts in the module, in words.
    pub at: usize,
    opcode: u16,
    pub operands: &'a [u32],
}

impl<'a> Instruction<'a> {
    /// The instruction that starts at word `at`, unless its length is zero or runs past the end.
    #[inline]
    pub fn at(words: &'a [u32], at: usize) -> Option<Self> {
        let first = *words.get(at)?;
        Some(Self { at, opcode: first as u16, operands: words.get(at + 1..at + (first >> 16) as usize)? })
    }

    /// The instructions from word `at` to the end of `words`.
    pub fn all(words: &'a [u32], at: usize) -> impl Iterator<Item = Self> + Clone {
        std::iter::successors(Self::at(words, at), move |last| Self::at(words, last.end()))
    }

    /// The operation. One that is newer than the `spirv` crate reads as `Nop`.
    #[inline]
    pub fn op(self) -> Op {
        Op::from_u32(self.opcode.into()).unwrap_or(Op::Nop)
    }

    #[inline]
    pub fn is(self, op: Op) -> bool {
        u32::from(self.opcode) == op as u32
    }

    #[inline]
    pub fn end(self) -> usize {
        self.at + 1 + self.operands.len()
    }

    #[inline]
    pub fn word(self, index: usize) -> u32 {
        self.operands.get(index).copied().unwrap_or(0)
    }

    pub fn words_from(self, index: usize) -> &'a [u32] {
        self.operands.get(index..).unwrap_or_default()
    }

    /// The string that starts at an operand.
    pub fn string(self, index: usize) -> String {
        let words = self.words_from(index);
        let mut bytes = Vec::with_capacity(4 * self.string_words(index));
        bytes.extend(words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0));
        String::from_utf8(bytes).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
    }

    /// How many words the string at an operand takes.
    pub fn string_words(self, index: usize) -> usize {
        self.words_from(index).iter().take_while(|&&word| word >> 24 != 0).count() + 1
    }

    pub fn malformed(self, what: &'static str) -> ModuleError {
        ModuleError::Malformed { byte: self.at * 4, what }
    }
}

/// The words of an instruction. There are none if it is longer than an instruction can be.
pub(crate) fn encode(op: Op, operands: &[u32]) -> Vec<u32> {
    let Ok(length) = u16::try_from(1 + operands.len()) else { return Vec::new() };
    [&[u32::from(length) << 16 | op as u32], operands].concat()
}

/// The words of a string operand, with its terminating zero.
pub(crate) fn encode_string(text: &str) -> Vec<u32> {
    let terminated = [text.as_bytes(), &[0; 4]].concat();
    terminated.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}
