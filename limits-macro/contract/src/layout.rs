//! Places members by the rules of `std140`, `std430` and `scalar`, as glslang applies them.

use std::collections::HashMap;
use std::sync::Arc;

use crate::fault::Fault;
use crate::shape::Shape;
use crate::{Array, Location, Matrix, MatrixOrder, Member, Packing, Span, Struct, Type};

/// Compilers count offsets in an `int`.
const MAX_SIZE: u64 = i32::MAX as u64;

/// A member's type without its array dimensions.
#[derive(Clone)]
pub(crate) enum Base {
    Shape(Shape),
    /// An index into [`Layouts::declared`].
    Struct(usize),
    Reference(String),
}

#[derive(Clone)]
pub(crate) struct Dimension {
    pub length: Option<u32>,
    pub depends_on: Vec<String>,
}

/// A member as it is declared.
pub(crate) struct Field {
    pub name: String,
    pub doc: String,
    pub location: Location,
    pub span: Span,
    pub base: Base,
    /// The array dimensions, outermost first.
    pub dimensions: Vec<Dimension>,
    pub order: Option<MatrixOrder>,
    pub offset: Option<u32>,
    pub align: Option<u32>,
}

/// A struct as it is declared.
pub(crate) struct DeclaredStruct {
    pub name: String,
    pub doc: String,
    pub location: Location,
    pub fields: Vec<Field>,
    /// How deeply structs nest in it, counting itself.
    pub depth: usize,
    /// Whether a matrix is in it at any depth. If not, matrix order does not matter to it.
    pub has_matrix: bool,
}

/// The qualifiers that decide where the members of a block or a struct lie.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct LayoutRules {
    pub packing: Packing,
    pub order: MatrixOrder,
}

impl LayoutRules {
    pub fn column_major(packing: Packing) -> Self {
        Self { packing, order: MatrixOrder::ColumnMajor }
    }
}

/// Members with their offsets.
pub(crate) struct Placed {
    pub members: Vec<Member>,
    pub end: u32,
    pub align: u32,
}

/// Lays out each struct once for each packing and order that is asked of it.
#[derive(Default)]
pub(crate) struct Layouts {
    pub declared: Vec<Arc<DeclaredStruct>>,
    /// The structs that have been laid out. Each comes after the structs that it holds.
    pub structs: Vec<Arc<Struct>>,
    cache: HashMap<(usize, LayoutRules), Arc<Struct>>,
    first_rules: HashMap<usize, LayoutRules>,
}

impl Layouts {
    /// How a struct was first laid out, if it has been.
    pub fn first_use(&self, index: usize) -> Option<LayoutRules> {
        self.first_rules.get(&index).copied()
    }

    pub fn of_struct(&mut self, index: usize, rules: LayoutRules) -> Result<Arc<Struct>, Fault> {
        let declared = self.declared[index].clone();
        let rules = if declared.has_matrix { rules } else { LayoutRules::column_major(rules.packing) };
        if let Some(cached) = self.cache.get(&(index, rules)) {
            return Ok(cached.clone());
        }
        let Placed { members, end, align } = self.place(&declared.fields, rules)?;
        let laid_out = Arc::new(Struct {
            name: declared.name.clone(),
            doc: declared.doc.clone(),
            location: declared.location.clone(),
            packing: rules.packing,
            order: rules.order,
            members,
            size: if rules.packing == Packing::Scalar { end } else { end.next_multiple_of(align) },
            align,
        });
        self.structs.push(laid_out.clone());
        self.cache.insert((index, rules), laid_out.clone());
        self.first_rules.entry(index).or_insert(rules);
        Ok(laid_out)
    }

    pub fn place(&mut self, fields: &[Field], LayoutRules { packing, order }: LayoutRules) -> Result<Placed, Fault> {
        let mut placed =
            Placed { members: Vec::with_capacity(fields.len()), end: 0, align: aggregate_align(packing, 1) };
        let mut next = 0;
        for field in fields {
            let (ty, align) = self.of_field(field, packing, field.order.unwrap_or(order))?;
            if let Some(offset) = field.offset.filter(|offset| offset % align != 0) {
                let message = format!(
                    "the offset {offset} of `{}` is not a multiple of {align}, the alignment of `{ty}` under {packing}",
                    field.name
                );
                return Err(Fault::syntax(message, field.span));
            }
            let start =
                u64::from(field.offset.unwrap_or(next)).next_multiple_of(align.max(field.align.unwrap_or(1)).into());
            next = checked_size(start + u64::from(ty.size()), field)?;
            placed.end = placed.end.max(next);
            placed.align = placed.align.max(align);
            let name = field.name.clone();
            let doc = field.doc.clone();
            let location = field.location.clone();
            placed.members.push(Member { name, doc, location, offset: start as u32, ty, spelling: String::new() });
        }
        if fields.iter().any(|field| field.offset.is_some()) {
            refuse_overlap(fields, &placed.members)?;
        }
        Ok(placed)
    }

    /// Lays out the type of a member, and gives it with its base alignment.
    fn of_field(&mut self, field: &Field, packing: Packing, order: MatrixOrder) -> Result<(Type, u32), Fault> {
        let vector_align =
            |size: u32, count: u32| if packing == Packing::Scalar { size } else { size * count.next_power_of_two() };
        let (mut ty, mut align) = match field.base {
            Base::Shape(Shape::Scalar(scalar)) => (Type::Scalar(scalar), scalar.size()),
            Base::Shape(Shape::Vector(scalar, count)) => {
                (Type::Vector(scalar, count), vector_align(scalar.size(), count))
            }
            Base::Shape(Shape::Matrix(scalar, columns, rows)) => {
                let matrix = Matrix { scalar, columns, rows, order, stride: 0 };
                let count = matrix.shape_in_memory().1;
                let align = aggregate_align(packing, vector_align(scalar.size(), count));
                (Type::Matrix(Matrix { stride: (scalar.size() * count).next_multiple_of(align), ..matrix }), align)
            }
            Base::Reference(ref name) => (Type::Reference(name.clone()), 8),
            Base::Struct(index) => {
                let inner = self.of_struct(index, LayoutRules { packing, order })?;
                let align = inner.align;
                (Type::Struct(inner), align)
            }
        };
        for Dimension { length, depends_on } in field.dimensions.iter().rev().cloned() {
            align = aggregate_align(packing, align);
            let stride = ty.size().next_multiple_of(align);
            let last_element_size = if packing == Packing::Scalar { ty.size() } else { stride };
            let size = checked_size(
                length.map_or(0, |length| u64::from(stride) * u64::from(length - 1) + u64::from(last_element_size)),
                field,
            )?;
            ty = Type::Array(Box::new(Array { element: ty, length, is_specialized: false, stride, size, depends_on }));
        }
        Ok((ty, align))
    }
}

/// The alignment of an array, matrix or struct whose parts have `align`.
fn aggregate_align(packing: Packing, align: u32) -> u32 {
    if packing == Packing::Std140 { align.max(16) } else { align }
}

fn checked_size(size: u64, field: &Field) -> Result<u32, Fault> {
    if size > MAX_SIZE {
        return Err(Fault::limit(format!("`{}` ends at byte {size}, past the limit of 2 GiB", field.name), field.span));
    }
    Ok(size as u32)
}

fn refuse_overlap(fields: &[Field], members: &[Member]) -> Result<(), Fault> {
    let mut by_offset: Vec<_> = members.iter().zip(fields).collect();
    by_offset.sort_by_key(|(member, _)| member.offset);
    for (&(first, _), &(second, field)) in by_offset.iter().zip(&by_offset[1..]) {
        // Only a runtime array has no size, and it has no end either.
        if first.ty.size() == 0 || first.offset + first.ty.size() > second.offset {
            let message = format!(
                "`{}` at offset {} lies within `{}`, a `{}` at offset {}",
                second.name, second.offset, first.name, first.ty, first.offset
            );
            return Err(Fault::syntax(message, field.span));
        }
    }
    Ok(())
}
