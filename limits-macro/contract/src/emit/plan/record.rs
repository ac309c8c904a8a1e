//! A struct on the host, and its fields.

use crate::emit::names::Names;
use crate::{Block, Matrix, Member, Scalar};

/// No type of the host has a larger alignment.
const MAX_ALIGN: u32 = 16;

/// The type of a field.
pub(crate) enum FieldType {
    Scalar(Scalar),
    Vector {
        scalar: Scalar,
        count: u32,
        /// The alignment that its address is guaranteed to have.
        align: u32,
    },
    Matrix {
        matrix: Matrix,
        /// The alignment that its address is guaranteed to have.
        align: u32,
    },
    /// An index into [`Plan::records`](super::Plan::records).
    Record(usize),
    /// An index into [`Contract::enums`](crate::Contract::enums), and its integer type.
    Enum(usize, Scalar),
    /// A type that the user has named, and the generated type that it replaces.
    Custom(String, Box<FieldType>),
    /// An element type and a length.
    Array(Box<FieldType>, u32),
    /// An element of an array, and the number of padding bytes that follow it.
    Padded(Box<FieldType>, u32),
}

impl FieldType {
    /// The type under all arrays and padding.
    pub fn innermost(&self) -> &Self {
        match self {
            Self::Array(element, _) | Self::Padded(element, _) => element.innermost(),
            other => other,
        }
    }
}

pub(crate) struct Field<'a> {
    pub member: &'a Member,
    /// How many times `_last` follows the name. It is 0 unless `Plan::split` has divided the member.
    pub last_suffixes: usize,
    pub offset: u32,
    pub ty: FieldType,
}

pub(crate) enum Part<'a> {
    Field(Field<'a>),
    Padding(u32),
}

/// The runtime array that ends a block.
pub(crate) struct Tail<'a> {
    pub member: &'a Member,
    pub stride: u32,
    /// Its element, with any padding.
    pub element: FieldType,
}

/// The names of a record's fields and of its paddings, each in the order of memory.
pub(crate) struct PartNames {
    pub fields: Vec<String>,
    pub paddings: Vec<String>,
}

/// A struct on the host. Its parts cover every byte, so no compiler adds padding of its own.
pub(crate) struct Record<'a> {
    /// The name in GLSL.
    pub name: &'a str,
    /// What distinguishes it from the other layouts of the same struct, such as `Std140`.
    pub suffix: String,
    pub doc: &'a str,
    /// A sentence that says what it is in GLSL.
    pub summary: String,
    pub block: Option<&'a Block>,
    pub parts: Vec<Part<'a>>,
    pub size: u32,
    /// The alignment to pack it to, if its size is not a multiple of its widest scalar.
    pub packed: Option<u32>,
    pub tail: Option<Tail<'a>>,
    /// The base alignment in the shader.
    pub shader_align: u32,
    pub members: &'a [Member],
    /// The size without trailing padding. It has this size if another member must lie in that padding.
    pub(super) unpadded_size: u32,
    /// The alignment that its address has wherever it is used.
    pub(super) guaranteed_align: u32,
    /// The alignment that its scalars require.
    pub(super) align: u32,
}

impl<'a> Record<'a> {
    /// A record whose parts have not been decided yet.
    pub(super) fn new(name: &'a str, doc: &'a str, summary: String, members: &'a [Member], size: u32) -> Self {
        Self {
            name,
            suffix: String::new(),
            doc,
            summary,
            block: None,
            parts: Vec::new(),
            size,
            packed: None,
            tail: None,
            shader_align: 1,
            members,
            unpadded_size: size,
            guaranteed_align: MAX_ALIGN,
            align: 1,
        }
    }

    pub fn full_name(&self) -> String {
        [self.name, &self.suffix].concat()
    }

    /// Whether `name` is that of the struct, which stands for all its layouts, or that of this layout.
    pub fn has_name(&self, name: &str) -> bool {
        name.strip_prefix(self.name).is_some_and(|rest| rest.is_empty() || rest == self.suffix)
    }

    pub fn fields(&self) -> impl Iterator<Item = &Field<'_>> {
        self.parts.iter().filter_map(|part| if let Part::Field(field) = part { Some(field) } else { None })
    }

    /// Distinct names for the fields and for the paddings, given how a language would like to spell a member.
    pub fn part_names(&self, rename: impl Fn(&str) -> String) -> PartNames {
        let wanted = |field: &Field<'_>| match rename(&field.member.name) {
            name if field.last_suffixes == 0 => name,
            name => name.trim_start_matches("r#").to_owned() + &"_last".repeat(field.last_suffixes),
        };
        let wanted_names: Vec<_> = self.fields().map(|field| (&*field.member.name, wanted(field))).collect();
        let mut names = Names::default();
        let fields = names.take_all(&wanted_names);
        let paddings = (0..self.parts.len() - fields.len()).map(|index| names.take(&format!("_pad{index}"))).collect();
        PartNames { fields, paddings }
    }

    /// Each part with its name.
    pub fn named_parts<'n>(&self, names: &'n PartNames) -> impl Iterator<Item = (&Part<'_>, &'n String)> {
        let mut fields = names.fields.iter();
        let mut paddings = names.paddings.iter();
        self.parts.iter().map_while(move |part| match part {
            Part::Field(_) => Some((part, fields.next()?)),
            Part::Padding(_) => Some((part, paddings.next()?)),
        })
    }
}

impl Field<'_> {
    /// Whether it is padding that the shader spells out. A constructor leaves that zero.
    pub fn is_padding(&self) -> bool {
        self.member.name.starts_with("_pad")
    }

    /// A sentence that says what it is in GLSL.
    pub fn summary(&self) -> String {
        let part = if self.last_suffixes > 0 { "The last element of " } else { "" };
        format!("{part}`{} {}`, at byte {}.", self.member.ty, self.member.name, self.offset)
    }
}
