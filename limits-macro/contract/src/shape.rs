//! GLSL's built-in types, and their names.

use crate::{Matrix, MatrixOrder, Scalar, Type};

/// A scalar, vector or matrix type, before it is laid out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Shape {
    Scalar(Scalar),
    Vector(Scalar, u32),
    /// The component type, the number of columns and the number of rows.
    Matrix(Scalar, u32, u32),
}

impl Shape {
    pub fn from_name(name: &str) -> Option<Self> {
        let scalar = match name {
            "int32_t" => Some(Scalar::I32),
            "uint32_t" => Some(Scalar::U32),
            "float32_t" => Some(Scalar::F32),
            "float64_t" => Some(Scalar::F64),
            _ => Scalar::ALL.into_iter().find(|scalar| scalar.glsl_name() == name),
        };
        if let Some(scalar) = scalar {
            return Some(Self::Scalar(scalar));
        }
        let count = |digit: u8| u32::from(digit - b'0');
        match *name.as_bytes() {
            [ref prefix @ .., b'v', b'e', b'c', n @ b'2'..=b'4'] => Some(Self::Vector(component(prefix)?, count(n))),
            [ref prefix @ .., b'm', b'a', b't', c @ b'2'..=b'4', b'x', r @ b'2'..=b'4'] => {
                Self::matrix(prefix, count(c), count(r))
            }
            [ref prefix @ .., b'm', b'a', b't', n @ b'2'..=b'4'] => Self::matrix(prefix, count(n), count(n)),
            _ => None,
        }
    }

    /// The type of its components.
    pub fn scalar(self) -> Scalar {
        match self {
            Self::Scalar(scalar) | Self::Vector(scalar, _) | Self::Matrix(scalar, ..) => scalar,
        }
    }

    pub fn component_count(self) -> usize {
        match self {
            Self::Scalar(_) => 1,
            Self::Vector(_, count) => count as usize,
            Self::Matrix(_, columns, rows) => (columns * rows) as usize,
        }
    }

    /// The type, laid out without any padding.
    pub fn dense(self) -> Type {
        match self {
            Self::Scalar(scalar) => Type::Scalar(scalar),
            Self::Vector(scalar, count) => Type::Vector(scalar, count),
            Self::Matrix(scalar, columns, rows) => {
                let stride = rows * scalar.size();
                Type::Matrix(Matrix { scalar, columns, rows, order: MatrixOrder::ColumnMajor, stride })
            }
        }
    }

    fn matrix(prefix: &[u8], columns: u32, rows: u32) -> Option<Self> {
        component(prefix).filter(|scalar| scalar.is_float()).map(|scalar| Self::Matrix(scalar, columns, rows))
    }
}

fn component(prefix: &[u8]) -> Option<Scalar> {
    match prefix {
        b"i32" => Some(Scalar::I32),
        b"u32" => Some(Scalar::U32),
        b"f32" => Some(Scalar::F32),
        b"f64" => Some(Scalar::F64),
        _ => Scalar::ALL.into_iter().find(|scalar| scalar.vector_prefix().as_bytes() == prefix),
    }
}

/// Whether a type has no bytes that a host could write: a sampler, an image and the like.
pub(crate) fn is_opaque(name: &str) -> bool {
    const STEMS: [&str; 11] = [
        "sampler",
        "texture",
        "image",
        "subpassInput",
        "accelerationStructure",
        "rayQuery",
        "hitObject",
        "atomic_uint",
        "coopmat",
        "coopvec",
        "tensor",
    ];
    let has_stem_after =
        |prefix: &&str| name.strip_prefix(prefix).is_some_and(|rest| STEMS.iter().any(|stem| rest.starts_with(stem)));
    ["", "i", "u", "f", "f16", "i64", "u64"].iter().any(has_stem_after)
}
