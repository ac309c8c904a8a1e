//! Lays out types as rustc, encase or crevice does.

use shaderpact_contract::{Matrix, MatrixOrder, Scalar, Type, UnknownLayout};

use super::Resolver;
use super::types::{Builtin, Ty, TypeId};

/// How deep structs and arrays may nest. Every later walk of the model recurses that deep.
const MAX_NESTING: usize = 128;

/// Whose rules place the members.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum LayoutRules {
    Rustc,
    /// encase writes any buffer by WGSL's rules, which are those of `std430`.
    Encase,
    Std140,
    Std430,
}

impl LayoutRules {
    pub const DERIVED: [Self; 3] = [Self::Encase, Self::Std140, Self::Std430];

    /// The derive that gives a struct this layout.
    pub fn derive(self) -> &'static str {
        match self {
            Self::Rustc => "Pod",
            Self::Encase => "ShaderType",
            Self::Std140 => "AsStd140",
            Self::Std430 => "AsStd430",
        }
    }

    /// The least alignment of an array, a matrix or a struct.
    pub fn aggregate_alignment(self) -> u32 {
        if self == Self::Std140 { 16 } else { 1 }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Layout {
    pub ty: Type,
    /// The size with any trailing padding. For a `Vec3A` that is more than the size of `ty`.
    pub size: u32,
    pub align: u32,
    pub nesting: usize,
    /// The number of members at all depths.
    pub member_count: u64,
    /// What was assumed of it, or of a type that it holds, and could not be verified.
    pub assumption: Option<String>,
    /// Whether zero is a niche: no value is all zeros, so an `Option` of it has the same size.
    pub has_zero_niche: bool,
}

pub(super) type LayoutResult<T> = Result<T, UnknownLayout>;

impl Layout {
    pub fn new(ty: Type, size: u32, align: u32) -> Self {
        Self { ty, size, align, nesting: 0, member_count: 0, assumption: None, has_zero_niche: false }
    }

    pub fn opaque(name: &str, size: u32, align: u32) -> Self {
        Self::new(Type::Opaque { name: name.to_owned(), size }, size, align)
    }

    /// Whether it is, or ends in, an array whose length is set at run time.
    pub fn is_unsized(&self) -> bool {
        let mut ty = &self.ty;
        while let Type::Struct(inner) = ty
            && let Some(last) = inner.members.last()
        {
            ty = &last.ty;
        }
        matches!(ty, Type::Array(array) if array.length.is_none())
    }
}

/// Converts a size to the model's 32 bits.
pub(super) fn checked_size(bytes: u64) -> LayoutResult<u32> {
    u32::try_from(bytes).map_err(|_| UnknownLayout::Unresolved("it is larger than the limit of 4 GiB".to_owned()))
}

pub(super) fn round_up(bytes: u32, align: u32) -> LayoutResult<u32> {
    checked_size(u64::from(bytes).next_multiple_of(align.max(1).into()))
}

/// Whether the same scalars lie at the same offsets, under the same names.
pub(super) fn is_same_layout(a: &Type, b: &Type) -> bool {
    match (a, b) {
        (Type::Struct(a), Type::Struct(b)) => {
            let mut members = a.members.iter().zip(&b.members);
            a.members.len() == b.members.len()
                && members.all(|(a, b)| a.name == b.name && a.offset == b.offset && is_same_layout(&a.ty, &b.ty))
        }
        (Type::Array(a), Type::Array(b)) => {
            a.length == b.length && a.stride == b.stride && is_same_layout(&a.element, &b.element)
        }
        _ => a == b,
    }
}

fn unspecified<T>(what: &str) -> LayoutResult<T> {
    Err(UnknownLayout::Unspecified(format!("Rust does not define the layout of {what}")))
}

impl Resolver<'_> {
    pub(super) fn layout(&mut self, id: TypeId, rules: LayoutRules) -> LayoutResult<Layout> {
        if let Some(layout) = self.layouts.get(&(id, rules)) {
            return Ok(layout.clone());
        }
        let layout = self.step(|this| Ok(this.compute_layout(id, rules))).map_err(UnknownLayout::Unresolved)??;
        if layout.nesting > MAX_NESTING {
            return Err(UnknownLayout::Unresolved(format!("its types nest deeper than the limit of {MAX_NESTING}")));
        }
        self.layouts.insert((id, rules), layout.clone());
        Ok(layout)
    }

    fn compute_layout(&mut self, id: TypeId, rules: LayoutRules) -> LayoutResult<Layout> {
        match self.ty(id) {
            Ty::Scalar(scalar) => Ok(self.scalar(scalar, rules)),
            Ty::Int128 => Ok(Layout::opaque("u128", 16, 16)),
            Ty::Unit => Ok(Layout::opaque("()", 0, 1)),
            Ty::Array(element, length) => self.array(element, Some(length), rules),
            Ty::Unsized(Some(element)) => self.array(element, None, rules),
            Ty::Unsized(None) => unspecified("a `str` or a trait object"),
            Ty::Tuple => unspecified("a tuple"),
            Ty::RawPointer(target) => self.pointer(target),
            Ty::Declared(item, arguments) => self.declared(id, item, &arguments, rules),
            Ty::Builtin(builtin, arguments) => self.builtin(builtin, &arguments, rules),
            Ty::OneOf(name, choices) => {
                let mut first = self.layout(choices[0], rules)?;
                for &choice in &choices[1..] {
                    let other = self.layout(choice, rules)?;
                    if first.size != other.size || first.align != other.align || !is_same_layout(&first.ty, &other.ty) {
                        let why =
                            format!("`{name}` has several definitions, and which of them `cfg` picks is not known");
                        return Err(UnknownLayout::Unresolved(why));
                    }
                    first.assumption = first.assumption.or(other.assumption);
                }
                Ok(first)
            }
            Ty::Const(..) => Err(UnknownLayout::Unresolved("a constant is given where a type is expected".to_owned())),
            Ty::Unknown(why) => Err(UnknownLayout::Unresolved(why)),
        }
    }

    pub(super) fn scalar(&self, scalar: Scalar, rules: LayoutRules) -> Layout {
        let stored = match (scalar, rules) {
            (Scalar::Bool, LayoutRules::Rustc) => Scalar::U8,
            (Scalar::Bool, _) => Scalar::U32,
            _ => scalar,
        };
        let size = stored.size();
        let align = if rules == LayoutRules::Rustc { self.reader.cargo.target.alignment(size) } else { size };
        Layout::new(Type::Scalar(stored), size, align)
    }

    fn array(&mut self, element: TypeId, length: Option<u32>, rules: LayoutRules) -> LayoutResult<Layout> {
        let element = self.layout(element, rules)?;
        let align = element.align.max(rules.aggregate_alignment());
        let stride = round_up(element.size, align)?;
        let size = checked_size(u64::from(stride) * u64::from(length.unwrap_or(0)))?;
        let layout = Layout::new(Type::array(element.ty, length, stride), size, align);
        Ok(Layout {
            nesting: element.nesting + 1,
            member_count: element.member_count,
            assumption: element.assumption,
            ..layout
        })
    }

    fn pointer(&mut self, target: TypeId) -> LayoutResult<Layout> {
        let size = self.reader.cargo.target.pointer_size();
        match self.ty(target) {
            Ty::Unsized(_) => unspecified("a pointer to a slice or a trait object"),
            Ty::Unknown(why) => Err(UnknownLayout::Unresolved(why)),
            _ => Ok(Layout::opaque("pointer", size, size)),
        }
    }

    fn builtin(&mut self, builtin: Builtin, arguments: &[TypeId], rules: LayoutRules) -> LayoutResult<Layout> {
        let never_zero = |layout| Layout { has_zero_niche: true, ..layout };
        match (builtin, arguments) {
            (Builtin::Half, _) => Ok(self.scalar(Scalar::F16, rules)),
            (Builtin::Phantom, _) => Ok(Layout::opaque("PhantomData", 0, 1)),
            (Builtin::Wrapper, &[inner]) => Ok(Layout { has_zero_niche: false, ..self.layout(inner, rules)? }),
            (Builtin::NonZero, &[inner]) => self.layout(inner, rules).map(never_zero),
            // encase writes the target of a pointer and the elements of a list, not the pointer.
            (Builtin::Pointer, &[target]) if rules == LayoutRules::Encase => self.layout(target, rules),
            (Builtin::List, &[element]) if rules == LayoutRules::Encase => self.array(element, None, rules),
            (Builtin::Pointer, &[target]) => self.pointer(target).map(never_zero),
            (Builtin::List, _) => unspecified("a `Vec`, a `String` or another collection"),
            (Builtin::Option, &[inner]) => match self.layout(inner, rules)? {
                inner if inner.has_zero_niche => Ok(Layout { has_zero_niche: false, ..inner }),
                _ => unspecified("an `Option` of a type that may be zero"),
            },
            (Builtin::Vector, &[component, count, align]) => {
                self.vector(component, self.count(count)?, self.count(align)?, rules)
            }
            (Builtin::Matrix(order), &[vector, count, align]) => {
                let min_align = if rules == LayoutRules::Rustc { self.count(align)? } else { 1 };
                self.matrix(order, vector, self.count(count)?, min_align, rules)
            }
            _ => Err(UnknownLayout::Unresolved("a type has the wrong number of generic arguments".to_owned())),
        }
    }

    fn count(&self, argument: TypeId) -> LayoutResult<u32> {
        match self.ty(argument) {
            Ty::Const(_, count) => checked_size(count as u64),
            Ty::Unknown(why) => Err(UnknownLayout::Unresolved(why)),
            _ => Err(UnknownLayout::Unresolved("a type is given where a constant is expected".to_owned())),
        }
    }

    fn vector(&mut self, component: TypeId, count: u32, min_align: u32, rules: LayoutRules) -> LayoutResult<Layout> {
        let inner = self.layout(component, rules)?;
        let layout = match (inner.ty, count) {
            (Type::Scalar(scalar), 2..=4) if rules != LayoutRules::Rustc => {
                let align = inner.size * count.next_power_of_two();
                return Ok(Layout::new(Type::Vector(scalar, count), inner.size * count, align));
            }
            (Type::Scalar(scalar), 2..=4) => Layout::new(Type::Vector(scalar, count), inner.size * count, inner.align),
            (Type::Scalar(_), 1) => self.layout(component, rules)?,
            _ => self.array(component, Some(count), rules)?,
        };
        let align = layout.align.max(min_align);
        Ok(Layout { size: round_up(layout.size, align)?, align, ..layout })
    }

    fn matrix(
        &mut self,
        order: MatrixOrder,
        vector: TypeId,
        count: u32,
        min_align: u32,
        rules: LayoutRules,
    ) -> LayoutResult<Layout> {
        if count == 1 {
            return self.layout(vector, rules);
        }
        if order == MatrixOrder::RowMajor && rules != LayoutRules::Rustc {
            return Err(UnknownLayout::Unresolved(format!(
                "how `{}` writes a matrix of rows is not known",
                rules.derive()
            )));
        }
        let mut layout = self.array(vector, Some(count), rules)?;
        if let Type::Array(array) = &layout.ty
            && let (&Type::Vector(scalar, length), 2..=4) = (&array.element, count)
            && scalar.is_float()
        {
            let (columns, rows) = if order == MatrixOrder::ColumnMajor { (count, length) } else { (length, count) };
            layout.ty = Type::Matrix(Matrix { scalar, columns, rows, order, stride: array.stride });
        }
        Ok(Layout { align: layout.align.max(min_align), ..layout })
    }
}
