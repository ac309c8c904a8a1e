//! Types as one compilation unit describes them, in DWARF or in CodeView. Unlike the model's types, they may be
//! declared without a definition.

use std::collections::HashSet;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use shaderpact_contract::{Location, Scalar, Value};

use super::search::qualified;
use super::{ReadError, Result};

/// How many structs and arrays may lie within one another.
pub const MAX_DEPTH: u32 = 64;

/// How many type references are followed from one member, typedefs and qualifiers included. The limit ends a cycle.
pub const MAX_STEPS: u32 = 3 * MAX_DEPTH;

/// Counts one more type reference. Past the limit it fails, so that no partly built type is cached for other members.
pub fn count_step(steps: u32) -> Result<u32> {
    if steps < MAX_STEPS {
        return Ok(steps + 1);
    }
    Err(ReadError { is_too_deep: true, ..ReadError::new(format!("a type is nested more than {MAX_DEPTH} deep")) })
}

/// Turns the failure of [`count_step`] into [`RawType::TooDeep`], but only for a member of the outermost struct.
pub fn member_type(raw_type: Result<RawType>, steps: u32) -> Result<RawType> {
    raw_type.or_else(|error| if error.is_too_deep && steps == 0 { Ok(RawType::TooDeep) } else { Err(error) })
}

#[derive(Clone, Debug, Hash)]
pub enum RawType {
    Scalar(Scalar),
    /// A one-byte `bool`.
    Bool,
    Opaque {
        name: Arc<str>,
        size: u64,
    },
    Array(Arc<RawArray>),
    Record(Arc<Record>),
    /// A type with this qualified name, which the unit does not define.
    Declared(Arc<str>),
    /// A type with this qualified name, for which a PDB has several different layouts.
    Ambiguous(Arc<str>),
    /// A type past [`MAX_DEPTH`] or [`MAX_STEPS`].
    TooDeep,
}

#[derive(Clone, Debug, Hash)]
pub struct RawArray {
    pub element: RawType,
    pub extent: Extent,
}

/// How the length of an array is given.
#[derive(Clone, Copy, Debug, Hash)]
pub enum Extent {
    Flexible,
    Elements(u64),
    /// CodeView gives the size of the whole array.
    Bytes(u64),
    /// The number of lanes of a SIMD type. It is aligned to its size, and padded if it has three lanes.
    Lanes(u64),
}

impl RawType {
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
        Self::Array(Arc::new(RawArray { element: element.within_depth(), extent }))
    }

    /// Gives an unnamed struct, or an array of them, the name of the typedef or member that has it as its type.
    pub fn with_default_name(self, name: &str) -> Self {
        match &self {
            Self::Record(record) if record.name.is_empty() => Self::Record(record.renamed(name)),
            Self::Array(array) => Self::array(array.element.clone().with_default_name(name), array.extent),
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

    /// The size in bytes, if the type is a number or a `bool`.
    pub fn number_size(&self) -> Option<u64> {
        match self {
            Self::Scalar(scalar) => Some(scalar.size().into()),
            Self::Bool => Some(1),
            _ => None,
        }
    }

    /// The type under all levels of array.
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
pub struct SourceLine {
    pub file: Arc<str>,
    pub line: u32,
}

pub fn location(place: Option<&SourceLine>) -> Location {
    place.map(|place| Location::at_line(&*place.file, place.line)).unwrap_or_default()
}

#[derive(Clone, Debug)]
pub struct Field {
    /// It is empty for a base class or an anonymous member.
    pub name: String,
    /// The type as the source writes it.
    pub spelling: String,
    pub place: Option<SourceLine>,
    /// `None` for a virtual base class, whose offset is known only at run time.
    pub offset: Option<u64>,
    pub align: Option<u64>,
    pub raw_type: RawType,
}

/// A struct, class or union.
#[derive(Clone, Debug)]
pub struct Record {
    pub name: String,
    pub place: Option<SourceLine>,
    pub size: u64,
    /// The alignment, which compilers record only where the source asks for one.
    pub align: Option<u64>,
    pub fields: Arc<[Field]>,
    depth: u32,
    layout_hash: u64,
}

impl Record {
    pub fn new(
        name: String,
        place: Option<SourceLine>,
        size: u64,
        align: Option<u64>,
        fields: Vec<Field>,
    ) -> Arc<Self> {
        let bounded =
            |field: Field| Field { raw_type: field.raw_type.within_depth().with_default_name(&field.name), ..field };
        let fields: Arc<[Field]> = fields.into_iter().map(bounded).collect();
        let depth = fields.iter().map(|field| field.raw_type.depth()).max().unwrap_or(0) + 1;
        let layout_hash =
            fields.iter().fold(size, |all, field| hash((all, &field.name, field.offset, &field.raw_type)));
        Arc::new(Self { name, place, size, align, fields, depth, layout_hash })
    }

    /// The given records and all that they hold at any depth, without repeats.
    pub fn with_nested<'a>(records: impl Iterator<Item = &'a Self>) -> Vec<&'a Self> {
        let mut all: Vec<&Self> = records.collect();
        let mut visited: HashSet<_> = all.iter().map(|record| record.fields.as_ptr()).collect();
        let mut next = 0;
        while let Some(&record) = all.get(next) {
            for field in record.fields.iter() {
                match field.raw_type.innermost() {
                    RawType::Record(inner) if visited.insert(inner.fields.as_ptr()) => all.push(inner),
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

/// Hashes only the layout, whose hash is computed once. So a type that many others hold is not walked again for each.
impl Hash for Record {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.layout_hash.hash(state);
    }
}

pub fn hash(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}
