//! Types as one unit describes them, whatever the format. Unlike the model's, they may be only declared.

use std::collections::HashSet;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use shaderpact_contract::{Location, Scalar, Value};

use super::search::qualified;
use super::{Fault, Result};

/// How many structs and arrays may lie within one another.
pub const MAX_DEPTH: u32 = 64;

/// How many references a reader follows from one member, typedefs and qualifiers included. It ends a cycle.
pub const MAX_STEPS: u32 = 3 * MAX_DEPTH;

/// Counts one more reference. Past the limit it fails, so that nothing half built is kept for other members.
pub fn step(steps: u32) -> Result<u32> {
    if steps < MAX_STEPS {
        return Ok(steps + 1);
    }
    Err(Fault { is_too_deep: true, ..Fault::new(format!("a type is nested more than {MAX_DEPTH} deep")) })
}

/// Lets a member of the outermost struct, at 0 steps, take the place of a failed [`step`].
pub fn member_shape(shape: Result<Shape>, steps: u32) -> Result<Shape> {
    shape.or_else(|fault| if fault.is_too_deep && steps == 0 { Ok(Shape::TooDeep) } else { Err(fault) })
}

#[derive(Clone, Debug, Hash)]
pub enum Shape {
    Scalar(Scalar),
    /// A one-byte `bool`.
    Bool,
    Opaque {
        name: Arc<str>,
        size: u64,
    },
    Array(Arc<ArrayShape>),
    Record(Arc<Record>),
    /// A type with this qualified name, which the unit does not define.
    Declared(Arc<str>),
    /// A type with this qualified name, of which a PDB has several layouts.
    Ambiguous(Arc<str>),
    /// A type past [`MAX_DEPTH`] or [`MAX_STEPS`].
    TooDeep,
}

#[derive(Clone, Debug, Hash)]
pub struct ArrayShape {
    pub element: Shape,
    pub extent: Extent,
}

#[derive(Clone, Copy, Debug, Hash)]
pub enum Extent {
    Flexible,
    Elements(u64),
    /// CodeView gives the size of the whole array.
    Bytes(u64),
    /// A SIMD type, which is aligned to its size, and padded if it has three lanes.
    Lanes(u64),
}

impl Shape {
    pub fn opaque(name: &str, size: u64) -> Self {
        Self::Opaque { name: name.into(), size }
    }

    pub fn declared(scope: &str, name: &str) -> Self {
        // Without a last part, the name would be that of the enclosing class.
        Self::Declared(qualified(scope, if name.is_empty() { "(unnamed)" } else { name }).into())
    }

    pub fn integer(signed: bool, size: u64) -> Option<Self> {
        use Scalar::*;
        let choices = if signed { [I8, I16, I32, I64] } else { [U8, U16, U32, U64] };
        choices.into_iter().find(|scalar| u64::from(scalar.size()) == size).map(Self::Scalar)
    }

    pub fn array(element: Self, extent: Extent) -> Self {
        Self::Array(Arc::new(ArrayShape { element: element.within_depth(), extent }))
    }

    /// Gives an unnamed struct, or an array of them, the name of the typedef or member that has it as its type.
    pub fn or_named(self, name: &str) -> Self {
        match &self {
            Self::Record(record) if record.name.is_empty() => Self::Record(record.renamed(name)),
            Self::Array(array) => Self::array(array.element.clone().or_named(name), array.extent),
            _ => self,
        }
    }

    /// The number that these bits stand for. Bits beyond the size of the type are ignored.
    pub fn value(&self, bits: u64) -> Option<Value> {
        match *self {
            Self::Bool => Some(Value::Bool(bits as u8 != 0)),
            Self::Scalar(Scalar::F32) => Some(Value::Float(Scalar::F32, f32::from_bits(bits as u32).into())),
            Self::Scalar(Scalar::F64) => Some(Value::Float(Scalar::F64, f64::from_bits(bits))),
            Self::Scalar(scalar) if !scalar.is_float() => {
                let unused = 64 - 8 * scalar.size();
                let top = bits << unused;
                let number = if scalar.is_signed() { (top as i64 >> unused).into() } else { (top >> unused).into() };
                Some(Value::Int(scalar, number))
            }
            _ => None,
        }
    }

    /// The size, if it is a number.
    pub fn number_size(&self) -> Option<u64> {
        match self {
            Self::Scalar(scalar) => Some(scalar.size().into()),
            Self::Bool => Some(1),
            _ => None,
        }
    }

    /// Itself, or for an array the element that is no array.
    pub fn innermost(&self) -> &Self {
        if let Self::Array(array) = self { array.element.innermost() } else { self }
    }

    fn depth(&self) -> u32 {
        match self {
            Self::Array(array) => array.element.depth() + 1,
            Self::Record(record) => record.depth,
            _ => 0,
        }
    }

    fn within_depth(self) -> Self {
        if self.depth() < MAX_DEPTH { self } else { Self::TooDeep }
    }
}

/// A line of a project file.
#[derive(Clone, Debug, Hash, PartialEq, Eq)]
pub struct Place {
    pub file: Arc<str>,
    pub line: u32,
}

pub fn location(place: Option<&Place>) -> Location {
    place.map(|place| Location::at_line(&*place.file, place.line)).unwrap_or_default()
}

#[derive(Clone, Debug)]
pub struct Field {
    /// Empty for a base class or an anonymous member.
    pub name: String,
    pub spelling: String,
    pub place: Option<Place>,
    /// `None` for a virtual base class, whose offset is known only at run time.
    pub offset: Option<u64>,
    pub align: Option<u64>,
    pub shape: Shape,
}

/// A struct, class or union.
#[derive(Clone, Debug)]
pub struct Record {
    pub name: String,
    pub place: Option<Place>,
    pub size: u64,
    /// Recorded only where the source asks for one.
    pub align: Option<u64>,
    pub fields: Arc<[Field]>,
    depth: u32,
    layout_hash: u64,
}

impl Record {
    pub fn new(name: String, place: Option<Place>, size: u64, align: Option<u64>, fields: Vec<Field>) -> Arc<Self> {
        let bounded = |field: Field| Field { shape: field.shape.within_depth().or_named(&field.name), ..field };
        let fields: Arc<[Field]> = fields.into_iter().map(bounded).collect();
        let depth = fields.iter().map(|field| field.shape.depth()).max().unwrap_or(0) + 1;
        let layout_hash = fields.iter().fold(size, |all, field| hash((all, &field.name, field.offset, &field.shape)));
        Arc::new(Self { name, place, size, align, fields, depth, layout_hash })
    }

    /// The records, and each that they hold at any depth, once.
    pub fn with_all_within<'a>(records: impl Iterator<Item = &'a Self>) -> Vec<&'a Self> {
        let mut all: Vec<&Self> = records.collect();
        let mut visited: HashSet<_> = all.iter().map(|record| record.fields.as_ptr()).collect();
        let mut next = 0;
        while let Some(&record) = all.get(next) {
            for field in record.fields.iter() {
                match field.shape.innermost() {
                    Shape::Record(inner) if visited.insert(inner.fields.as_ptr()) => all.push(inner),
                    _ => {}
                }
            }
            next += 1;
        }
        all
    }

    pub fn renamed(&self, name: &str) -> Arc<Self> {
        Arc::new(Self { name: name.to_owned(), ..self.clone() })
    }
}

/// Only the layout counts, and it is hashed once, so that a type which is held many times is not walked many times.
impl Hash for Record {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.layout_hash.hash(state);
    }
}

pub fn hash(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}
