//! Decides the host's structs, for any language: which there are, how large, and where their padding lies.

use std::collections::HashMap;
use std::fmt::Write;
use std::sync::Arc;

use super::names::Names;
use crate::{Array, Block, BlockKind, Contract, Matrix, MatrixOrder, Member, Scalar, Struct, Type};

/// No host type is aligned to more.
const MAX_ALIGN: u32 = 16;

/// The type of a field.
pub(super) enum Host {
    Scalar(Scalar),
    /// With the alignment that its address is sure to have.
    Vector(Scalar, u32, u32),
    /// With the alignment that its address is sure to have.
    Matrix(Matrix, u32),
    /// An index into [`Plan::records`].
    Record(usize),
    Array(Box<Host>, u32),
    /// An element of an array, and the bytes that follow it.
    Padded(Box<Host>, u32),
}

pub(super) struct Field<'a> {
    pub member: &'a Member,
    /// How many times `_last` follows the name: see [`Plan::split`].
    pub lasts: usize,
    pub offset: u32,
    pub ty: Host,
}

pub(super) enum Slot<'a> {
    Field(Field<'a>),
    Padding(u32),
}

/// A struct on the host. Its slots cover every byte, so no compiler adds padding of its own.
pub(super) struct Record<'a> {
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
    members: &'a [Member],
    /// The size without trailing padding, which it takes if something else must lie in that padding.
    tight_size: u32,
    /// The alignment that its address has wherever it is used.
    sure_align: u32,
    align: u32,
}

impl Record<'_> {
    pub fn fields(&self) -> impl Iterator<Item = &Field<'_>> {
        self.slots.iter().filter_map(|slot| if let Slot::Field(field) = slot { Some(field) } else { None })
    }

    /// Distinct names for the fields and for the paddings, given how a language would like to spell a member.
    pub fn slot_names(&self, rename: impl Fn(&str) -> String) -> (Vec<String>, Vec<String>) {
        let wishes: Vec<_> =
            self.fields().map(|f| (&*f.member.name, rename(&f.member.name) + &"_last".repeat(f.lasts))).collect();
        let mut names = Names::default();
        let fields = names.take_all(&wishes);
        let paddings = (0..self.slots.len() - fields.len()).map(|index| names.take(&format!("_pad{index}"))).collect();
        (fields, paddings)
    }

    /// Each slot with its name, out of those that [`slot_names`](Self::slot_names) gave.
    pub fn named_slots<'n>(
        &self,
        fields: &'n [String],
        paddings: &'n [String],
    ) -> impl Iterator<Item = (&Slot<'_>, &'n String)> {
        let (mut fields, mut paddings) = (fields.iter(), paddings.iter());
        let name = move |slot| Some((slot, if let &Slot::Field(_) = slot { fields.next()? } else { paddings.next()? }));
        self.slots.iter().map_while(name)
    }

    /// The name, meaning and value of each number that a block carries, and whether it counts bytes.
    pub fn numbers(&self) -> Vec<(&'static str, &'static str, u32, bool)> {
        let Some(block) = self.block else { return Vec::new() };
        let size = if self.tail.is_some() { "The bytes before the runtime array." } else { "The size in bytes." };
        let tail = self.tail.as_ref();
        let all = [
            ("SET", "The descriptor set.", block.set, false),
            ("BINDING", "The binding in its set.", block.binding, false),
            ("SIZE", size, Some(self.size), true),
            ("ADDRESS_ALIGN", "What its device address must be a multiple of.", block.address_align, true),
            ("TAIL_OFFSET", "Where the runtime array starts.", tail.map(|(member, ..)| member.offset), true),
            (
                "TAIL_STRIDE",
                "From one element of the runtime array to the next.",
                tail.map(|(_, array, _)| array.stride),
                true,
            ),
        ];
        all.into_iter().filter_map(|(name, meaning, value, bytes)| Some((name, meaning, value?, bytes))).collect()
    }
}

/// Structs, each after those that it holds, and then blocks.
pub(super) struct Plan<'a> {
    pub records: Vec<Record<'a>>,
    indices: HashMap<*const Struct, usize>,
}

/// The alignment, at most `most`, of an address that is `bytes` after one aligned to `most`.
fn align_of(bytes: u32, most: u32) -> u32 {
    1 << (bytes | most).trailing_zeros()
}

/// Each member in the order of memory, with the bytes up to the next one or to `size`.
fn rooms(members: &[Member], size: u32) -> Vec<(&Member, u32)> {
    let mut sorted: Vec<&Member> = members.iter().collect();
    sorted.sort_by_key(|member| member.offset);
    let ends = sorted.iter().skip(1).map(|next| next.offset).chain([size]);
    sorted.iter().zip(ends).map(|(&member, end)| (member, end - member.offset)).collect()
}

impl<'a> Plan<'a> {
    pub fn new(contract: &'a Contract) -> Self {
        let mut plan = Self { records: Vec::new(), indices: HashMap::new() };
        plan.add_structs(&contract.structs);
        for block in &contract.blocks {
            let kind = match block.kind {
                BlockKind::Uniform => "uniform",
                BlockKind::Storage => "storage",
                BlockKind::Push => "push-constant",
                BlockKind::Reference => "buffer-reference",
                BlockKind::ShaderRecord => "shader-record",
            };
            let summary = format!("The {kind} block `{}`, laid out as `{}`.", block.name, block.packing);
            // What comes before a runtime array must end where the array starts.
            let size =
                if block.runtime_array().is_some() { block.size } else { block.size.next_multiple_of(block.align) };
            plan.add(&block.name, &block.doc, summary, &block.members, (size, size)).block = Some(block);
        }
        for index in (0..plan.records.len()).rev() {
            let record = &mut plan.records[index];
            record.sure_align = align_of(record.size, record.sure_align);
            let sure_align = record.sure_align;
            for (member, room) in rooms(record.members, record.size) {
                plan.constrain(&member.ty, room, align_of(member.offset, sure_align));
            }
        }
        (0..plan.records.len()).for_each(|index| plan.fill(index));
        plan
    }

    fn add(
        &mut self,
        name: &'a str,
        doc: &'a str,
        summary: String,
        members: &'a [Member],
        sizes: (u32, u32),
    ) -> &mut Record<'a> {
        let (suffix, slots, (size, tight_size)) = (String::new(), Vec::new(), sizes);
        let (block, packed, tail, sure_align) = (None, None, None, MAX_ALIGN);
        self.records.push(Record {
            name,
            suffix,
            doc,
            summary,
            block,
            slots,
            size,
            packed,
            tail,
            members,
            tight_size,
            sure_align,
            align: 1,
        });
        self.records.last_mut().expect("one was just pushed")
    }

    /// Layouts of one struct that come to the same bytes share a record. If there are still several, each is named.
    fn add_structs(&mut self, structs: &'a [Arc<Struct>]) {
        let mut by_bytes: HashMap<String, usize> = HashMap::new();
        let mut variants: HashMap<&str, Vec<(usize, &Struct)>> = HashMap::new();
        for laid_out in structs {
            let size = laid_out.size.next_multiple_of(laid_out.align);
            let mut key = format!("{} {size}", laid_out.name);
            for member in &laid_out.members {
                _ = write!(key, ";{}", member.offset);
                self.describe(&member.ty, &mut key);
            }
            let index = *by_bytes.entry(key).or_insert(self.records.len());
            if index == self.records.len() {
                let summary = format!("The struct `{}`, laid out as `{}`.", laid_out.name, laid_out.packing);
                self.add(&laid_out.name, &laid_out.doc, summary, &laid_out.members, (size, laid_out.size));
                variants.entry(&laid_out.name).or_default().push((index, laid_out));
            }
            self.records[index].tight_size = self.records[index].tight_size.min(laid_out.size);
            self.indices.insert(Arc::as_ptr(laid_out), index);
        }
        for siblings in variants.values().filter(|siblings| siblings.len() > 1) {
            for &(index, variant) in siblings {
                let order = if variant.order == MatrixOrder::RowMajor { "RowMajor" } else { "" };
                self.records[index].suffix = format!("{:?}{order}", variant.packing);
            }
        }
    }

    fn describe(&self, ty: &Type, key: &mut String) {
        match ty {
            Type::Matrix(matrix) => _ = write!(key, " {:?}{}", matrix.order, matrix.stride),
            Type::Struct(inner) => _ = write!(key, " #{}", self.indices[&Arc::as_ptr(inner)]),
            Type::Array(array) => {
                _ = write!(key, " [{}]", array.stride);
                self.describe(&array.element, key);
            }
            Type::Scalar(_) | Type::Vector(..) | Type::Reference(_) | Type::Opaque { .. } => {}
        }
    }

    /// Tells the structs in `ty` that one of them has only `room` bytes, at an address aligned to `align`.
    fn constrain(&mut self, ty: &Type, room: u32, align: u32) {
        match ty {
            Type::Struct(inner) => {
                let record = &mut self.records[self.indices[&Arc::as_ptr(inner)]];
                record.sure_align = record.sure_align.min(align);
                if room < record.size {
                    record.size = record.tight_size;
                }
            }
            Type::Array(array) => {
                let last = array.length.map_or(array.stride, |length| room - array.stride * (length - 1));
                self.constrain(&array.element, last.min(array.stride), align_of(array.stride, align));
            }
            _ => {}
        }
    }

    fn fill(&mut self, index: usize) {
        let Record { members, size, sure_align, .. } = self.records[index];
        let (mut slots, mut tail, mut end, mut align) = (Vec::new(), None, 0, 1);
        for (member, room) in rooms(members, size) {
            let member_align = align_of(member.offset, sure_align);
            if let Type::Array(array) = &member.ty
                && array.length.is_none()
            {
                tail = Some((member, &**array, self.element(array, member_align)));
                continue;
            }
            for (lasts, (start, ty)) in self.split(&member.ty, room, member_align).into_iter().enumerate() {
                let (offset, (bytes, scalar_align)) = (member.offset + start, self.measure(&ty));
                slots.extend((offset > end).then(|| Slot::Padding(offset - end)));
                slots.push(Slot::Field(Field { member, lasts, offset, ty }));
                (end, align) = (offset + bytes, align.max(scalar_align));
            }
        }
        slots.extend((size > end).then(|| Slot::Padding(size - end)));
        let record = &mut self.records[index];
        record.align = align_of(size, align);
        (record.slots, record.tail, record.packed) = (slots, tail, (record.align < align).then_some(record.align));
    }

    /// The fields for a member, with their offsets in it. Under `scalar`, the next member may lie where the padding of
    /// an array's last element would be; that element then becomes a field of its own.
    fn split(&self, mut ty: &Type, room: u32, mut align: u32) -> Vec<(u32, Host)> {
        let (mut parts, mut start) = (Vec::new(), 0);
        while let Type::Array(array) = ty
            && let Some(length) = array.length
            && u64::from(array.stride) * u64::from(length) > u64::from(room - start)
        {
            if length > 1 {
                parts.push((start, Host::Array(Box::new(self.element(array, align)), length - 1)));
            }
            (ty, start, align) = (&array.element, start + array.stride * (length - 1), align_of(array.stride, align));
        }
        parts.push((start, self.host(ty, align)));
        parts
    }

    fn host(&self, ty: &Type, align: u32) -> Host {
        match ty {
            Type::Scalar(scalar) => Host::Scalar(*scalar),
            Type::Reference(_) => Host::Scalar(Scalar::U64),
            Type::Opaque { size, .. } => self.host(&Type::array(Type::Scalar(Scalar::U8), Some(*size), 1), 1),
            Type::Vector(scalar, count) => Host::Vector(*scalar, *count, align),
            Type::Matrix(matrix) => Host::Matrix(*matrix, align),
            Type::Struct(inner) => Host::Record(self.indices[&Arc::as_ptr(inner)]),
            Type::Array(array) => Host::Array(Box::new(self.element(array, align)), array.length.unwrap_or(0)),
        }
    }

    fn element(&self, array: &Array, align: u32) -> Host {
        let element = self.host(&array.element, align_of(array.stride, align));
        match array.stride - self.measure(&element).0 {
            0 => element,
            padding => Host::Padded(Box::new(element), padding),
        }
    }

    /// The size, and the alignment that the scalars in it call for.
    pub fn measure(&self, ty: &Host) -> (u32, u32) {
        match ty {
            Host::Scalar(scalar) => (scalar.size(), scalar.size()),
            Host::Vector(scalar, count, _) => (scalar.size() * count, scalar.size()),
            Host::Matrix(matrix, _) => (Type::Matrix(*matrix).size(), matrix.scalar.size()),
            Host::Record(index) => (self.records[*index].size, self.records[*index].align),
            Host::Array(element, length) => {
                let (size, align) = self.measure(element);
                (size * length, align)
            }
            Host::Padded(element, padding) => {
                let (size, align) = self.measure(element);
                (size + padding, align)
            }
        }
    }
}

impl Field<'_> {
    /// What it is in GLSL, as a sentence.
    pub fn summary(&self) -> String {
        let part = if self.lasts > 0 { "The last element of " } else { "" };
        format!("{part}`{} {}`, at byte {}.", self.member.ty, self.member.name, self.offset)
    }
}
