//! The one model that every side is read into: a header, a shader in any language, a module, or the host's code.

mod block;
mod constants;
mod contract;
mod descriptor;
mod host;
mod scalar;
mod shader;
mod types;
mod value;

pub use block::{Block, BlockKind};
pub use constants::{Composite, Enumeration, PipelineConstant, Variant};
pub use contract::{Assertion, Constant, ConstantKind, Contract, Skipped};
pub use descriptor::{Descriptor, DescriptorKind, Image, Slot};
pub use host::{HostConstant, HostStruct, UnknownLayout};
pub use scalar::Scalar;
pub use shader::{
    BlockVariable, Payload, PayloadKind, Shader, Specialization, Specialized, Stage, StageInterface, Usage, Varying,
};
pub use types::{Array, Length, Matrix, MatrixOrder, Member, Packing, Struct, Type};
pub use value::Value;
