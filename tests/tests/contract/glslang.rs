//! Compiles with glslang, and reads the result with no help from the code under test.

use std::collections::HashMap;
use std::fmt::Write;

use ::glslang::{
    Compiler, CompilerOptions, Shader, ShaderInput, ShaderSource, ShaderStage, SpirvVersion, Target, VulkanVersion,
};
use spirv::{Decoration, Op};

pub const PREAMBLE: &str = "#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_buffer_reference : require
";

pub fn compile(text: &str) -> Vec<u32> {
    let source = ShaderSource::from(text);
    let target = Target::Vulkan { version: VulkanVersion::Vulkan1_2, spirv_version: SpirvVersion::SPIRV1_5 };
    let options = CompilerOptions { target, ..CompilerOptions::default() };
    let input =
        ShaderInput::new(&source, ShaderStage::Compute, &options, None::<&[(&str, Option<&str>)]>, None).unwrap();
    let words = Shader::new(Compiler::acquire().unwrap(), input).parse().and_then(|shader| shader.compile());
    words.unwrap_or_else(|error| panic!("{error}\nin\n{text}"))
}

/// The declarations of a module.
#[derive(Default)]
pub struct Module<'a> {
    /// The opcode and the other operands of each instruction, by its result id.
    definitions: HashMap<u32, (Op, Vec<u32>)>,
    /// The value of each decoration, by the id, the member and the kind of decoration.
    decorations: HashMap<(u32, Option<u32>, Decoration), u32>,
    names: Vec<(u32, &'a [u32])>,
}

impl<'a> Module<'a> {
    pub fn read(words: &'a [u32]) -> Self {
        let mut this = Self::default();
        let mut rest = &words[5..];
        while let Some(head) = rest.first() {
            let (instruction, after) = rest.split_at((head >> 16) as usize);
            rest = after;
            let mut decorate = |id, member, tail: &[u32]| {
                this.decorations.insert((id, member, Decoration::from_u32(tail[0]).unwrap()), *tail.last().unwrap());
            };
            match (Op::from_u32(head & 0xffff).unwrap(), &instruction[1..]) {
                (Op::Name, [id, name @ ..]) => this.names.push((*id, name)),
                (Op::Decorate, [id, tail @ ..]) => decorate(*id, None, tail),
                (Op::MemberDecorate, [id, member, tail @ ..]) => decorate(*id, Some(*member), tail),
                (Op::TypeForwardPointer, _) => {}
                (op, [id, tail @ ..]) if op.is_type() => _ = this.definitions.insert(*id, (op, tail.to_vec())),
                (op, [ty, id, tail @ ..]) if op.is_constant() || op == Op::Variable => {
                    this.definitions.insert(*id, (op, [&[*ty], tail].concat()));
                }
                _ => {}
            }
        }
        this
    }

    fn named(&self, name: &str) -> Option<u32> {
        let matches = |words: &[u32]| {
            bytemuck::cast_slice::<u32, u8>(words).split(|&byte| byte == 0).next() == Some(name.as_bytes())
        };
        self.names.iter().find(|(_, words)| matches(words)).map(|(id, _)| *id)
    }

    /// The default of a specialization constant. A signed number narrower than a word is extended to one.
    pub fn bits(&self, name: &str) -> u64 {
        match &self.definitions[&self.named(name).unwrap()] {
            (Op::SpecConstantTrue, _) => 1,
            (Op::SpecConstantFalse, _) => 0,
            (_, operands) => operands[1..].iter().rev().fold(0, |bits, &word| (bits << 32) | u64::from(word)),
        }
    }

    /// The set and binding of a variable.
    pub fn slot(&self, name: &str) -> [Option<u32>; 2] {
        let id = self.named(name).unwrap();
        [Decoration::DescriptorSet, Decoration::Binding].map(|kind| self.decorations.get(&(id, None, kind)).copied())
    }

    /// Every offset, type, stride, length and matrix order in a block, as `compilers::describe` spells them.
    pub fn block(&self, name: &str) -> Option<String> {
        Some(self.describe(self.named(name)?, ""))
    }

    fn describe(&self, id: u32, matrix: &str) -> String {
        let (op, operands) = &self.definitions[&id];
        let stride = || self.decorations[&(id, None, Decoration::ArrayStride)];
        match (op, &operands[..]) {
            (Op::TypeInt, [bits, signed]) => format!("{}{bits}", if *signed == 1 { "i" } else { "u" }),
            (Op::TypeFloat, [bits]) => format!("f{bits}"),
            (Op::TypePointer, _) => "pointer".to_owned(),
            (Op::TypeVector, [part, count]) => format!("{}x{count}", self.describe(*part, "")),
            (Op::TypeMatrix, [column, count]) => format!("{}x{count}{matrix}", self.describe(*column, "")),
            (Op::TypeArray, [element, length]) => {
                format!("[{} by {}]{}", self.definitions[length].1[1], stride(), self.describe(*element, matrix))
            }
            (Op::TypeRuntimeArray, [element]) => format!("[any by {}]{}", stride(), self.describe(*element, matrix)),
            (Op::TypeStruct, members) => {
                let mut text = "{".to_owned();
                for (index, &member) in (0..).zip(members) {
                    let get = |kind| self.decorations.get(&(id, Some(index), kind));
                    let order = if get(Decoration::RowMajor).is_some() { "RowMajor" } else { "ColumnMajor" };
                    let matrix =
                        get(Decoration::MatrixStride).map_or(String::new(), |stride| format!(" {order} by {stride}"));
                    write!(text, " @{} {};", get(Decoration::Offset).unwrap(), self.describe(member, &matrix)).unwrap();
                }
                text + " }"
            }
            other => panic!("a block holds {other:?}"),
        }
    }
}
