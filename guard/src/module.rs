//! The reader of SPIR-V modules, and the types of the model that it returns.

pub use shaderpact_contract::{
    Array, Block, BlockKind, Descriptor, DescriptorKind, Image, Length, Matrix, MatrixOrder, Member, Scalar, Shader,
    Slot, Struct, Type,
};

pub use crate::read::spirv::{EntryPoint, Module, ModuleError};
