//! Decides the host's structs, for any language: which there are, how large, and where their padding lies.

mod record;

use std::collections::HashMap;
use std::fmt::Write;
use std::sync::Arc;

pub(super) use self::record::{Field, Host, Record, Slot};
use super::Style;
use super::names::Names;
use crate::{Array, BlockKind, Contract, MatrixOrder, Member, Scalar, Struct, Type};

/// No host type is aligned to more.
const MAX_ALIGN: u32 = 16;

/// Structs, each after those that it holds, and then blocks.
pub(super) struct Plan<'a> {
    pub records: Vec<Record<'a>>,
    pub style: &'a Style,
    contract: &'a Contract,
    indices: HashMap<*const Struct, usize>,
}

/// The names of what a contract declares, each list in the order of the contract or the plan.
pub(super) struct Declared {
    pub constants: Vec<String>,
    pub records: Vec<String>,
    pub enums: Vec<String>,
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
    pub fn new(contract: &'a Contract, style: &'a Style) -> Self {
        let mut plan = Self { records: Vec::new(), style, contract, indices: HashMap::new() };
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
            let multiple = match block.kind {
                _ if block.runtime_array().is_some() => 1,
                // Constants are pushed in fours.
                BlockKind::Push if style.exact_push_blocks => 4,
                BlockKind::Push => block.align.max(4),
                _ => block.align,
            };
            let size = block.size.next_multiple_of(multiple.max(style.padding_of(&block.name)));
            let record = plan.add(&block.name, &block.doc, summary, &block.members, (size, size));
            record.block = Some(block);
            record.shader_align = block.align;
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

    /// Takes a name for each declaration, given how a language would like to spell one.
    pub fn take_names(&self, names: &mut Names, rename: impl Fn(&str) -> String) -> Declared {
        let constants = self.contract.constants.iter().map(|constant| (&*constant.name, rename(&constant.name)));
        let records = self.records.iter().map(|record| (record.name, rename(&record.full_name())));
        let mut constants = names.take_all(&constants.chain(records).collect::<Vec<_>>());
        let records = constants.split_off(self.contract.constants.len());
        let enums = self.contract.enums.iter().map(|own| names.take(&rename(&own.name))).collect();
        Declared { constants, records, enums }
    }

    /// The indices of the records, but for the structs that the user has a type for.
    pub fn written(&self) -> impl Iterator<Item = usize> {
        let is_replaced = |record: &Record<'_>| self.style.type_for(|| record.full_name()).is_some();
        (0..self.records.len()).filter(move |&index| !is_replaced(&self.records[index]))
    }

    /// The user's own types in a record, each with the size that it must have.
    pub fn own_types<'r>(&self, record: &'r Record<'_>) -> impl Iterator<Item = (&'r str, u32)> {
        let types = record.fields().map(|field| &field.ty).chain(record.tail.as_ref().map(|(.., element)| element));
        types.filter_map(|mut ty| {
            while let Host::Array(element, _) | Host::Padded(element, _) = ty {
                ty = element;
            }
            if let Host::Own(name, original) = ty { Some((&**name, self.measure(original).0)) } else { None }
        })
    }

    fn add(
        &mut self,
        name: &'a str,
        doc: &'a str,
        summary: String,
        members: &'a [Member],
        (size, tight_size): (u32, u32),
    ) -> &mut Record<'a> {
        self.records.push(Record {
            name,
            suffix: String::new(),
            doc,
            summary,
            block: None,
            slots: Vec::new(),
            size,
            packed: None,
            tail: None,
            shader_align: 1,
            members,
            tight_size,
            sure_align: MAX_ALIGN,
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
                let record = self.add(&laid_out.name, &laid_out.doc, summary, &laid_out.members, (size, laid_out.size));
                record.shader_align = laid_out.align;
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
        let mut slots = Vec::new();
        let mut tail = None;
        let mut end = 0;
        let mut align = 1;
        for (member, room) in rooms(members, size) {
            let member_align = align_of(member.offset, sure_align);
            if let Type::Array(array) = &member.ty
                && array.length.is_none()
            {
                tail = Some((member, &**array, self.with_enum(member, self.element(array, member_align))));
                continue;
            }
            for (lasts, (start, ty)) in self.split(&member.ty, room, member_align).into_iter().enumerate() {
                let ty = self.field_type(index, member, ty);
                let offset = member.offset + start;
                let (bytes, scalar_align) = self.measure(&ty);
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

    /// The type that an option or an annotation gives a member, or else `ty`.
    fn field_type(&self, record: usize, member: &Member, ty: Host) -> Host {
        let record = &self.records[record];
        let own = |owner: &dyn Fn() -> String| self.style.type_for(|| format!("{}.{}", owner(), member.name));
        match own(&|| record.full_name()).or_else(|| own(&|| record.name.to_owned())) {
            Some(name) => Host::Own(name.to_owned(), Box::new(ty)),
            None => self.with_enum(member, ty),
        }
    }

    fn with_enum(&self, member: &Member, mut ty: Host) -> Host {
        let enums = &self.contract.enums;
        let index = member.enumeration().and_then(|name| enums.iter().position(|own| own.name == name));
        if let Some(index) = index.filter(|&index| enums[index].fits(member.ty.innermost())) {
            let mut innermost = &mut ty;
            while let Host::Array(element, _) | Host::Padded(element, _) = innermost {
                innermost = element;
            }
            *innermost = Host::Enum(index, enums[index].scalar);
        }
        ty
    }

    /// The fields for a member, with their offsets in it. Under `scalar`, the next member may lie where the padding of
    /// an array's last element would be; that element then becomes a field of its own.
    fn split(&self, mut ty: &Type, room: u32, mut align: u32) -> Vec<(u32, Host)> {
        let mut parts = Vec::new();
        let mut start = 0;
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
        let host = self.generated_host(ty, align);
        let own = match (ty, &host) {
            (_, &Host::Record(index)) => self.style.type_for(|| self.records[index].full_name()),
            // A type for matrices is taken to hold columns, with nothing between them.
            (Type::Matrix(own), _)
                if own.order == MatrixOrder::RowMajor || own.stride != own.rows * own.scalar.size() =>
            {
                None
            }
            (Type::Scalar(_) | Type::Vector(..) | Type::Matrix(_), _) => self.style.type_for(|| ty.to_string()),
            _ => None,
        };
        match own {
            Some(name) => Host::Own(name.to_owned(), Box::new(host)),
            None => host,
        }
    }

    fn generated_host(&self, ty: &Type, align: u32) -> Host {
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
            Host::Scalar(scalar) | Host::Enum(_, scalar) => (scalar.size(), scalar.size()),
            Host::Own(_, original) => self.measure(original),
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
