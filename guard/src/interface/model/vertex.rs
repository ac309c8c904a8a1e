//! Vertex buffers, their attributes and the formats of those.

use std::fmt;

use serde::{Deserialize, Serialize};
use shaderpact_contract::Scalar;

use super::Numbers;
use crate::Location;

/// A vertex buffer. It has no offsets and no stride, since generated code takes those from the host's struct.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct VertexBuffer {
    /// Its name in `guard.toml`, or else `vertices`.
    pub name: String,
    /// Its binding. All the pipelines that read the buffer agree on it, so one of them may skip a number.
    pub binding: u32,
    /// Whether it advances once an instance, and not once a vertex.
    pub per_instance: bool,
    /// The inputs that it feeds, in the order of their locations.
    pub attributes: Vec<Attribute>,
}

/// An input of a vertex stage.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Attribute {
    /// Its name in `snake_case`, or else one such as `input0`.
    pub name: String,
    /// The name in the shader, which is empty in a stripped module.
    pub declared: String,
    /// The member of the host's struct, if `guard.toml` names one. It is an identifier.
    pub field: Option<String>,
    /// Where the shader declares it.
    pub location: Location,
    /// Its type in the shader, as GLSL spells it.
    pub ty: String,
    /// Its `location`, or one for each column of a matrix and each element of an array.
    pub locations: Vec<u32>,
    /// How the buffer stores the value for each of those locations.
    pub format: VertexFormat,
}

/// How an attribute is stored. It displays as WebGPU names it, such as `float32x3` or `unorm8x4`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct VertexFormat {
    /// How the bits of a component become a number.
    pub encoding: Encoding,
    /// The bits of a component. With 10, the four components fill one word, and the last has two bits.
    pub bits: u32,
    /// The number of components, from one to four.
    pub components: u32,
    /// Whether the first and the third component are swapped in memory.
    pub is_bgra: bool,
}

/// How the bits of a component become a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Encoding {
    /// A floating-point number.
    Float,
    /// A signed integer.
    Sint,
    /// An unsigned integer.
    Uint,
    /// A signed integer that is read as a fraction from -1 to 1.
    Snorm,
    /// An unsigned integer that is read as a fraction from 0 to 1.
    Unorm,
}

impl VertexFormat {
    /// The format that holds a shader's own type.
    pub(crate) fn of(scalar: Scalar, components: u32) -> Self {
        let encoding = match Numbers::from(scalar) {
            Numbers::Float => Encoding::Float,
            Numbers::Sint => Encoding::Sint,
            Numbers::Uint => Encoding::Uint,
        };
        Self { encoding, bits: scalar.size() * 8, components, is_bgra: false }
    }

    /// The format with this name.
    pub(crate) fn parse(name: &str) -> Option<Self> {
        use Encoding::{Float, Sint, Snorm, Uint, Unorm};
        let widths: [(Encoding, &[u32]); 5] = [
            (Float, &[16, 32, 64]),
            (Sint, &[8, 16, 32, 64]),
            (Uint, &[8, 16, 32, 64]),
            (Snorm, &[8, 16]),
            (Unorm, &[8, 16]),
        ];
        let plain = widths.into_iter().flat_map(|(encoding, widths)| {
            let of_width =
                move |&bits| (1..=4).map(move |components| Self { encoding, bits, components, is_bgra: false });
            widths.iter().flat_map(of_width)
        });
        let others = [(Unorm, 10, false), (Snorm, 10, false), (Unorm, 8, true)];
        let others = others.map(|(encoding, bits, is_bgra)| Self { encoding, bits, components: 4, is_bgra });
        plain.chain(others).find(|format| format.to_string() == name)
    }

    /// The kind of number that the shader sees.
    pub fn numbers(self) -> Numbers {
        match self.encoding {
            Encoding::Sint => Numbers::Sint,
            Encoding::Uint => Numbers::Uint,
            _ => Numbers::Float,
        }
    }

    /// Whether it gives an input all of its components, in the kind of number that the input has.
    pub(crate) fn can_feed(self, input: Self) -> bool {
        self.numbers() == input.numbers()
            && self.components >= input.components
            && (self.bits == 64) == (input.bits == 64)
    }

    /// The type and the count of what the host stores. It stores a half as its 16 bits, and 10-bit components as a word.
    pub fn stored(self) -> (Scalar, u32) {
        let is_signed = matches!(self.encoding, Encoding::Sint | Encoding::Snorm);
        let scalar = match (self.bits, self.encoding) {
            (10, _) => return (Scalar::U32, 1),
            (32, Encoding::Float) => Scalar::F32,
            (64, Encoding::Float) => Scalar::F64,
            (8, _) if is_signed => Scalar::I8,
            (8, _) => Scalar::U8,
            (16, _) if is_signed => Scalar::I16,
            (16, _) => Scalar::U16,
            (32, _) if is_signed => Scalar::I32,
            (32, _) => Scalar::U32,
            _ if is_signed => Scalar::I64,
            _ => Scalar::U64,
        };
        (scalar, self.components)
    }

    /// Its size in bytes.
    pub fn size(self) -> u32 {
        let (scalar, count) = self.stored();
        scalar.size() * count
    }

    /// The name of the `VkFormat`, without `VK_FORMAT_`.
    pub fn vulkan_name(self) -> String {
        let encoding = match self.encoding {
            Encoding::Float => "SFLOAT".to_owned(),
            other => format!("{other:?}").to_uppercase(),
        };
        if self.bits == 10 {
            return format!("A2B10G10R10_{encoding}_PACK32");
        }
        let channels = if self.is_bgra { "BGRA" } else { "RGBA" }.chars().take(self.components as usize);
        format!("{}_{encoding}", channels.map(|channel| format!("{channel}{}", self.bits)).collect::<String>())
    }
}

impl fmt::Display for VertexFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", format!("{:?}", self.encoding).to_lowercase(), self.bits)?;
        match self.components {
            _ if self.bits == 10 => f.write_str("-10-10-2"),
            1 => Ok(()),
            count => write!(f, "x{count}{}", if self.is_bgra { "-bgra" } else { "" }),
        }
    }
}
