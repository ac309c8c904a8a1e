//! A struct on the host, and its fields.

use crate::emit::names::Names;
use crate::{Array, Block, Matrix, Member, Scalar};

/// The type of a field.
pub(crate) enum Host {
    Scalar(Scalar),
    /// With the alignment that its address is sure to have.
    Vector(Scalar, u32, u32),
    /// With the alignment that its address is sure to have.
    Matrix(Matrix, u32),
    /// An index into [`Plan::records`](super::Plan::records).
    Record(usize),
    /// An index into [`Contract::enums`](crate::Contract::enums), and its integer type.
    Enum(usize, Scalar),
    /// A type that the user has named, and the one that it stands in for.
    Own(String, Box<Host>),
    Array(Box<Host>, u32),
    /// An element of an array, and the bytes that follow it.
    Padded(Box<Host>, u32),
}

pub(crate) struct Field<'a> {
    pub member: &'a Member,
    /// How many times `_last` follows the name: see `Plan::split`.
    pub lasts: usize,
    pub offset: u32,
    pub ty: Host,
}

pub(crate) enum Slot<'a> {
    Field(Field<'a>),
    Padding(u32),
}

/// A struct on the host. Its slots cover every byte, so no compiler adds padding of its own.
pub(crate) struct Record<'a> {
    /// The name in GLSL.
    pub name: &'a str,
    /// What tells it from the other layouts of the same struct, such as `Std140`.
    pub suffix: String,
    pub doc: &'a str,
    /// What it is in GLSL, as a sentence.
    pub summary: String,
    pub block: Option<&'a Block>,
    pub slots: Vec<Slot<'a>>,
    pub size: u32,
    /// Set if the size is no multiple of the widest scalar in it.
    pub packed: Option<u32>,
    /// A runtime array, and its element with any padding.
    pub tail: Option<(&'a Member, &'a Array, Host)>,
    /// The base alignment in the shader.
    pub shader_align: u32,
    pub(super) members: &'a [Member],
    /// The size without trailing padding, which it takes if something else must lie in that padding.
    pub(super) tight_size: u32,
    /// The alignment that its address has wherever it is used.
    pub(super) sure_align: u32,
    pub(super) align: u32,
}

impl Record<'_> {
    pub fn full_name(&self) -> String {
        [self.name, &self.suffix].concat()
    }

    /// Whether an option that names a struct means this one: all its layouts, or this layout.
    pub fn is_called(&self, name: &str) -> bool {
        name.strip_prefix(self.name).is_some_and(|rest| rest.is_empty() || rest == self.suffix)
    }

    pub fn fields(&self) -> impl Iterator<Item = &Field<'_>> {
        self.slots.iter().filter_map(|slot| if let Slot::Field(field) = slot { Some(field) } else { None })
    }

    /// Distinct names for the fields and for the paddings, given how a language would like to spell a member.
    pub fn slot_names(&self, rename: impl Fn(&str) -> String) -> (Vec<String>, Vec<String>) {
        let wanted = |field: &Field<'_>| match rename(&field.member.name) {
            name if field.lasts == 0 => name,
            name => name.trim_start_matches("r#").to_owned() + &"_last".repeat(field.lasts),
        };
        let wanted_names: Vec<_> = self.fields().map(|field| (&*field.member.name, wanted(field))).collect();
        let mut names = Names::default();
        let fields = names.take_all(&wanted_names);
        let paddings = (0..self.slots.len() - fields.len()).map(|index| names.take(&format!("_pad{index}"))).collect();
        (fields, paddings)
    }

    /// Each slot with its name, out of those that [`slot_names`](Self::slot_names) gave.
    pub fn named_slots<'n>(
        &self,
        fields: &'n [String],
        paddings: &'n [String],
    ) -> impl Iterator<Item = (&Slot<'_>, &'n String)> {
        let mut fields = fields.iter();
        let mut paddings = paddings.iter();
        let name = move |slot| Some((slot, if let &Slot::Field(_) = slot { fields.next()? } else { paddings.next()? }));
        self.slots.iter().map_while(name)
    }
}

impl Field<'_> {
    /// Whether it is padding that the shader spells out. A constructor leaves that zero.
    pub fn is_padding(&self) -> bool {
        self.member.name.starts_with("_pad")
    }

    /// What it is in GLSL, as a sentence.
    pub fn summary(&self) -> String {
        let part = if self.lasts > 0 { "The last element of " } else { "" };
        format!("{part}`{} {}`, at byte {}.", self.member.ty, self.member.name, self.offset)
    }
}
