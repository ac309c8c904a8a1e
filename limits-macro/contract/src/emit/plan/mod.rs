//! Decides the host's structs, for any language: which there are, how large, and where their padding lies.

mod record;

use std::collections::HashMap;
use std::fmt::Write;
use std::sync::Arc;

pub(super) use self::record::{Field, FieldType, Part, PartNames, Record, Tail};
use super::Style;
use super::names::Names;
use crate::{Array, Block, BlockKind, Contract, MatrixOrder, Member, Scalar, Struct, Type};

/// The structs to generate for a contract.
pub(super) struct Plan<'a> {
    /// The structs, each after those that it holds, and then the blocks.
    pub records: Vec<Record<'a>>,
    pub style: &'a Style,
    contract: &'a Contract,
    /// The index of the record for each layout of a struct.
    indices: HashMap<*const Struct, usize>,
}

/// The names of what a contract declares, each list in the order of the contract or the plan.
pub(super) struct DeclaredNames {
    pub constants: Vec<String>,
    pub records: Vec<String>,
    pub enums: Vec<String>,
}

/// The alignment of an address that lies `offset` bytes after one that is aligned to `base_align`.
fn align_at(offset: u32, base_align: u32) -> u32 {
    1 << (offset | base_align).trailing_zeros()
}

/// Each member in the order of memory, with the number of bytes from its start to the next member or to `size`.
fn members_with_space(members: &[Member], size: u32) -> Vec<(&Member, u32)> {
    let mut sorted: Vec<&Member> = members.iter().collect();
    sorted.sort_by_key(|member| member.offset);
    let ends = sorted.iter().skip(1).map(|next| next.offset).chain([size]);
    sorted.iter().zip(ends).map(|(&member, end)| (member, end - member.offset)).collect()
}

impl<'a> Plan<'a> {
    pub fn new(contract: &'a Contract, style: &'a Style) -> Self {
        let mut plan = Self { records: Vec::new(), style, contract, indices: HashMap::new() };
        plan.add_structs(&contract.structs);
        contract.blocks.iter().for_each(|block| plan.add_block(block));
        // A record comes after the structs that it holds, so going backwards limits each before its own members.
        for index in (0..plan.records.len()).rev() {
            let record = &mut plan.records[index];
            record.guaranteed_align = align_at(record.size, record.guaranteed_align);
            let guaranteed_align = record.guaranteed_align;
            for (member, space) in members_with_space(record.members, record.size) {
                plan.constrain(&member.ty, space, align_at(member.offset, guaranteed_align));
            }
        }
        (0..plan.records.len()).for_each(|index| plan.add_parts(index));
        plan
    }

    /// Takes a name for each declaration, given how a language would like to spell one.
    pub fn take_names(&self, names: &mut Names, rename: impl Fn(&str) -> String) -> DeclaredNames {
        let constants = self.contract.constants.iter().map(|constant| (&*constant.name, rename(&constant.name)));
        let records = self.records.iter().map(|record| (record.name, rename(&record.full_name())));
        let mut constants = names.take_all(&constants.chain(records).collect::<Vec<_>>());
        let records = constants.split_off(self.contract.constants.len());
        let enums = self.contract.enums.iter().map(|enumeration| names.take(&rename(&enumeration.name))).collect();
        DeclaredNames { constants, records, enums }
    }

    /// The indices of the records to generate. A struct that the user has a type for is left out.
    pub fn written(&self) -> impl Iterator<Item = usize> {
        let is_replaced = |record: &Record<'_>| self.style.type_for(|| record.full_name()).is_some();
        (0..self.records.len()).filter(move |&index| !is_replaced(&self.records[index]))
    }

    /// The user's own types in a record, each with the size that it must have.
    pub fn custom_types<'r>(&self, record: &'r Record<'_>) -> impl Iterator<Item = (&'r str, u32)> {
        let types = record.fields().map(|field| &field.ty).chain(record.tail.as_ref().map(|tail| &tail.element));
        types.filter_map(|ty| match ty.innermost() {
            FieldType::Custom(name, replaced) => Some((&**name, self.size_of(replaced))),
            _ => None,
        })
    }

    fn add_block(&mut self, block: &'a Block) {
        let kind = if block.kind == BlockKind::Push { "push-constant".to_owned() } else { block.kind.to_string() };
        let summary = format!("The {kind} block `{}`, laid out as `{}`.", block.name, block.packing);
        let size_multiple = match block.kind {
            // The members before a runtime array must end where the array starts.
            _ if block.runtime_array().is_some() => 1,
            // Vulkan pushes constants in multiples of four bytes.
            BlockKind::Push if self.style.exact_push_blocks => 4,
            BlockKind::Push => block.align.max(4),
            _ => block.align,
        };
        let size = block.size.next_multiple_of(size_multiple.max(self.style.padding_of(&block.name)));
        let record = Record::new(&block.name, &block.doc, summary, &block.members, size);
        self.records.push(Record { block: Some(block), shader_align: block.align, ..record });
    }

    /// Layouts of one struct that have the same bytes share a record. If several records remain, each gets a suffix.
    fn add_structs(&mut self, structs: &'a [Arc<Struct>]) {
        let mut by_bytes: HashMap<String, usize> = HashMap::new();
        let mut variants: HashMap<&str, Vec<(usize, &Struct)>> = HashMap::new();
        for laid_out in structs {
            let size = laid_out.size.next_multiple_of(laid_out.align);
            let mut key = format!("{} {size}", laid_out.name);
            for member in &laid_out.members {
                _ = write!(key, ";{}", member.offset);
                self.append_layout_key(&member.ty, &mut key);
            }
            let index = *by_bytes.entry(key).or_insert(self.records.len());
            if index == self.records.len() {
                let summary = format!("The struct `{}`, laid out as `{}`.", laid_out.name, laid_out.packing);
                let record = Record::new(&laid_out.name, &laid_out.doc, summary, &laid_out.members, size);
                self.records.push(Record { shader_align: laid_out.align, ..record });
                variants.entry(&laid_out.name).or_default().push((index, laid_out));
            }
            self.records[index].unpadded_size = self.records[index].unpadded_size.min(laid_out.size);
            self.indices.insert(Arc::as_ptr(laid_out), index);
        }
        for siblings in variants.values().filter(|siblings| siblings.len() > 1) {
            for &(index, variant) in siblings {
                let order = if variant.order == MatrixOrder::RowMajor { "RowMajor" } else { "" };
                self.records[index].suffix = format!("{:?}{order}", variant.packing);
            }
        }
    }

    fn append_layout_key(&self, ty: &Type, key: &mut String) {
        match ty {
            Type::Matrix(matrix) => _ = write!(key, " {:?}{}", matrix.order, matrix.stride),
            Type::Struct(inner) => _ = write!(key, " #{}", self.indices[&Arc::as_ptr(inner)]),
            Type::Array(array) => {
                _ = write!(key, " [{}]", array.stride);
                self.append_layout_key(&array.element, key);
            }
            Type::Scalar(_) | Type::Vector(..) | Type::Reference(_) | Type::Opaque { .. } => {}
        }
    }

    /// Limits the size and the alignment of the struct in `ty`, which has `space` bytes at an address aligned to `align`.
    fn constrain(&mut self, ty: &Type, space: u32, align: u32) {
        match ty {
            Type::Struct(inner) => {
                let record = &mut self.records[self.indices[&Arc::as_ptr(inner)]];
                record.guaranteed_align = record.guaranteed_align.min(align);
                if space < record.size {
                    record.size = record.unpadded_size;
                }
            }
            Type::Array(array) => {
                let last_space = array.length.map_or(array.stride, |length| space - array.stride * (length - 1));
                self.constrain(&array.element, last_space.min(array.stride), align_at(array.stride, align));
            }
            _ => {}
        }
    }

    /// Decides a record's fields, its padding and its packing. The structs that it holds must have theirs.
    fn add_parts(&mut self, index: usize) {
        let Record { members, size, guaranteed_align, .. } = self.records[index];
        let mut parts = Vec::new();
        let mut tail = None;
        let mut end = 0;
        let mut align = 1;
        for (member, space) in members_with_space(members, size) {
            let member_align = align_at(member.offset, guaranteed_align);
            if let Type::Array(array) = &member.ty
                && array.length.is_none()
            {
                let element = self.with_enum(member, self.element(array, member_align));
                tail = Some(Tail { member, stride: array.stride, element });
                continue;
            }
            for (last_suffixes, (start, ty)) in self.split(&member.ty, space, member_align).into_iter().enumerate() {
                let ty = self.type_of_member(index, member, ty);
                let offset = member.offset + start;
                parts.extend((offset > end).then(|| Part::Padding(offset - end)));
                end = offset + self.size_of(&ty);
                align = align.max(self.scalar_align_of(&ty));
                parts.push(Part::Field(Field { member, last_suffixes, offset, ty }));
            }
        }
        parts.extend((size > end).then(|| Part::Padding(size - end)));
        let record = &mut self.records[index];
        record.align = align_at(size, align);
        record.packed = (record.align < align).then_some(record.align);
        record.parts = parts;
        record.tail = tail;
    }

    /// The type that an option or an annotation gives a member, or else `ty`.
    fn type_of_member(&self, record: usize, member: &Member, ty: FieldType) -> FieldType {
        let record = &self.records[record];
        let custom = |owner: &dyn Fn() -> String| self.style.type_for(|| format!("{}.{}", owner(), member.name));
        match custom(&|| record.full_name()).or_else(|| custom(&|| record.name.to_owned())) {
            Some(name) => FieldType::Custom(name.to_owned(), Box::new(ty)),
            None => self.with_enum(member, ty),
        }
    }

    fn with_enum(&self, member: &Member, mut ty: FieldType) -> FieldType {
        let enums = &self.contract.enums;
        let index = member.enumeration().and_then(|name| enums.iter().position(|enumeration| enumeration.name == name));
        if let Some(index) = index.filter(|&index| enums[index].fits(member.ty.innermost())) {
            let mut innermost = &mut ty;
            while let FieldType::Array(element, _) | FieldType::Padded(element, _) = innermost {
                innermost = element;
            }
            *innermost = FieldType::Enum(index, enums[index].scalar);
        }
        ty
    }

    /// The fields for a member, each with its offset in the member. Most members give one.
    ///
    /// Under `scalar`, the next member may lie where the padding of an array's last element would be. That element then
    /// becomes a field of its own.
    fn split(&self, mut ty: &Type, space: u32, mut align: u32) -> Vec<(u32, FieldType)> {
        let mut fields = Vec::new();
        let mut start = 0;
        while let Type::Array(array) = ty
            && let Some(length) = array.length
            && u64::from(array.stride) * u64::from(length) > u64::from(space - start)
        {
            if length > 1 {
                fields.push((start, FieldType::Array(Box::new(self.element(array, align)), length - 1)));
            }
            ty = &array.element;
            start += array.stride * (length - 1);
            align = align_at(array.stride, align);
        }
        fields.push((start, self.field_type_of(ty, align)));
        fields
    }

    /// The user's type for `ty`, or else the generated one.
    fn field_type_of(&self, ty: &Type, align: u32) -> FieldType {
        let generated = self.generated_type(ty, align);
        let custom = match (ty, &generated) {
            (_, &FieldType::Record(index)) => self.style.type_for(|| self.records[index].full_name()),
            // A user's type for matrices is assumed to hold columns, with no padding between them.
            (Type::Matrix(matrix), _)
                if matrix.order == MatrixOrder::RowMajor || matrix.stride != matrix.rows * matrix.scalar.size() =>
            {
                None
            }
            (Type::Scalar(_) | Type::Vector(..) | Type::Matrix(_), _) => self.style.type_for(|| ty.to_string()),
            _ => None,
        };
        match custom {
            Some(name) => FieldType::Custom(name.to_owned(), Box::new(generated)),
            None => generated,
        }
    }

    fn generated_type(&self, ty: &Type, align: u32) -> FieldType {
        match ty {
            Type::Scalar(scalar) => FieldType::Scalar(*scalar),
            Type::Reference(_) => FieldType::Scalar(Scalar::U64),
            Type::Opaque { size, .. } => self.field_type_of(&Type::array(Type::Scalar(Scalar::U8), Some(*size), 1), 1),
            Type::Vector(scalar, count) => FieldType::Vector { scalar: *scalar, count: *count, align },
            Type::Matrix(matrix) => FieldType::Matrix { matrix: *matrix, align },
            Type::Struct(inner) => FieldType::Record(self.indices[&Arc::as_ptr(inner)]),
            Type::Array(array) => FieldType::Array(Box::new(self.element(array, align)), array.length.unwrap_or(0)),
        }
    }

    fn element(&self, array: &Array, align: u32) -> FieldType {
        let element = self.field_type_of(&array.element, align_at(array.stride, align));
        match array.stride - self.size_of(&element) {
            0 => element,
            padding => FieldType::Padded(Box::new(element), padding),
        }
    }

    pub fn size_of(&self, ty: &FieldType) -> u32 {
        match ty {
            FieldType::Scalar(scalar) | FieldType::Enum(_, scalar) => scalar.size(),
            FieldType::Custom(_, replaced) => self.size_of(replaced),
            FieldType::Vector { scalar, count, .. } => scalar.size() * count,
            FieldType::Matrix { matrix, .. } => Type::Matrix(*matrix).size(),
            FieldType::Record(index) => self.records[*index].size,
            FieldType::Array(element, length) => self.size_of(element) * length,
            FieldType::Padded(element, padding) => self.size_of(element) + padding,
        }
    }

    /// The alignment that the scalars in a type require.
    fn scalar_align_of(&self, ty: &FieldType) -> u32 {
        match ty {
            FieldType::Scalar(scalar) | FieldType::Enum(_, scalar) | FieldType::Vector { scalar, .. } => scalar.size(),
            FieldType::Matrix { matrix, .. } => matrix.scalar.size(),
            FieldType::Record(index) => self.records[*index].align,
            FieldType::Custom(_, inner) | FieldType::Array(inner, _) | FieldType::Padded(inner, _) => {
                self.scalar_align_of(inner)
            }
        }
    }
}
