//! Reads what a SPIR-V module declares: its entry points, blocks and descriptors.
//!
//! The reader walks the words itself, and decodes only the declarations that it is asked about. When it opens a module,
//! it checks the function bodies only for truncation.

mod accesses;
mod compare;
mod constant_usage;
mod declarations;
mod demangle;
mod descriptor_usage;
pub(crate) mod flow;
mod instruction;
mod interface;
mod memory;
mod packing;
mod provenance;
mod resources;
mod restore_names;
#[cfg(test)]
mod tests;
mod types;
mod usage;
mod varyings;

use shaderpact_contract::{Block, Descriptor};
use spirv::{ExecutionModel, Op};

pub(crate) use compare::CodeComparison;
pub(crate) use declarations::Declarations;
pub(crate) use demangle::title;
pub(crate) use instruction::{HEADER_WORDS, Instruction, encode, encode_string};
pub(crate) use packing::std430;
pub(crate) use resources::BoundBlock;
use resources::{BlockHolder, Resources};

/// Why some bytes are not a module that can be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ModuleError {
    /// The bytes do not start with SPIR-V's magic number.
    #[error("not a SPIR-V module: it does not start with the magic number 0x07230203")]
    Foreign,
    /// The module ends too early.
    #[error("the SPIR-V module is truncated: {0}")]
    Truncated(&'static str),
    /// The module breaks a rule of the specification.
    #[error("the SPIR-V module is malformed at byte {byte}: {what}")]
    Malformed {
        /// Where the instruction at fault starts.
        byte: usize,
        /// What is wrong with it.
        what: &'static str,
    },
    /// The module is past one of the reader's limits.
    #[error("the SPIR-V module is too large to read: it has more than {limit} {what}")]
    TooLarge {
        /// The most that is read.
        limit: usize,
        /// What was counted.
        what: &'static str,
    },
}

/// A function at which a pipeline stage starts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EntryPoint {
    /// The name that the pipeline asks for.
    pub name: String,
    pub(crate) model: Option<ExecutionModel>,
    pub(crate) function: u32,
    /// Where its `OpEntryPoint` starts, in words.
    at: usize,
}

/// A SPIR-V module, of any version from 1.0 and from any compiler.
///
/// ```
/// use shaderpact_guard::module::{Module, ModuleError};
///
/// fn block_sizes(bytes: &[u8]) -> Result<Vec<u64>, ModuleError> {
///     Ok(Module::parse(bytes)?.blocks().iter().map(|block| block.size()).collect())
/// }
/// assert_eq!(block_sizes(b"#version 450"), Err(ModuleError::Foreign));
/// ```
#[derive(Clone, Debug)]
pub struct Module {
    pub(crate) declarations: Declarations,
    resources: Resources,
}

impl Module {
    /// The size of the largest module that is read, in bytes.
    pub const MAX_BYTES: usize = 64 << 20;

    /// Reads the bytes of a `.spv` file, in either byte order.
    pub fn parse(bytes: &[u8]) -> Result<Self, ModuleError> {
        Self::from_words(words(bytes)?)
    }

    /// Reads the words that a compiler produced.
    pub fn from_words(words: Vec<u32>) -> Result<Self, ModuleError> {
        if words.len() > Self::MAX_BYTES / 4 {
            return Err(ModuleError::TooLarge { limit: Self::MAX_BYTES, what: "bytes" });
        }
        let declarations = Declarations::read(words)?;
        Ok(Self { resources: Resources::read(&declarations)?, declarations })
    }

    /// The module's words.
    pub fn words(&self) -> &[u32] {
        &self.declarations.words
    }

    /// The entry points, in the module's order.
    pub fn entry_points(&self) -> &[EntryPoint] {
        &self.declarations.entry_points
    }

    /// The blocks of every kind, as the compiler declared them.
    pub fn blocks(&self) -> &[Block] {
        &self.resources.blocks
    }

    /// Everything that is bound through a descriptor set, uniform and storage blocks included.
    pub fn descriptors(&self) -> &[Descriptor] {
        &self.resources.descriptors
    }

    /// One of the [`blocks`](Self::blocks), with the variable that holds it.
    pub(crate) fn bound_block(&self, index: usize) -> BoundBlock<'_> {
        let BlockHolder { variable, is_array } = self.resources.block_variables[index];
        BoundBlock { block: &self.resources.blocks[index], variable, is_array }
    }

    pub(crate) fn bound_blocks(&self) -> impl Iterator<Item = BoundBlock<'_>> {
        (0..self.blocks().len()).map(|index| self.bound_block(index))
    }

    /// The id of the variable of one of the [`descriptors`](Self::descriptors).
    pub(crate) fn descriptor_variable(&self, index: usize) -> u32 {
        self.resources.descriptor_variables[index]
    }

    /// The text of an `OpString`, such as the name of a source file.
    pub(crate) fn string(&self, id: u32) -> Option<String> {
        self.declarations.definition(id).filter(|string| string.is(Op::String)).map(|string| string.string(1))
    }

    /// Whether the compiler swapped rows and columns, as those of HLSL and Slang do to keep `m[i]` a row.
    pub(crate) fn transposes_matrices(&self) -> bool {
        const DXC: u32 = 14;
        const SLANG: u32 = 40;
        let from_hlsl = |instruction: Instruction<'_>| {
            use spirv::SourceLanguage::{HLSL, Slang};
            instruction.op() == Op::Source && [HLSL as u32, Slang as u32].contains(&instruction.word(0))
        };
        matches!(self.generator(), DXC | SLANG) || self.declarations.globals().any(from_hlsl)
    }
}

/// The words of a `.spv` file, in either byte order.
pub(crate) fn words(bytes: &[u8]) -> Result<Vec<u32>, ModuleError> {
    let (chunks, rest) = bytes.as_chunks::<4>();
    let magic = *chunks.first().ok_or(ModuleError::Foreign)?;
    let swapped = u32::from_be_bytes(magic) == spirv::MAGIC_NUMBER;
    if !swapped && u32::from_le_bytes(magic) != spirv::MAGIC_NUMBER {
        return Err(ModuleError::Foreign);
    }
    if !rest.is_empty() {
        return Err(ModuleError::Truncated("its size is not a multiple of four bytes"));
    }
    let mut words: Vec<u32> = chunks.iter().map(|&chunk| u32::from_le_bytes(chunk)).collect();
    if swapped {
        words.iter_mut().for_each(|word| *word = word.swap_bytes());
    }
    Ok(words)
}
