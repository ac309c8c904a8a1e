//! Names the Rust type of each field, and records the helpers that those types need.

use std::collections::{BTreeMap, BTreeSet};

use super::support::{Helper, conversion};
use crate::emit::Math;
use crate::emit::plan::{FieldType, Plan};
use crate::shape::Shape;
use crate::{Matrix, MatrixOrder, Scalar};

pub(super) struct Types<'a> {
    pub plan: &'a Plan<'a>,
    pub records: Vec<String>,
    enums: Vec<String>,
    /// The name of the module of helpers.
    pub module: String,
    pub math: Math,
    has_packed_record: bool,
    pub helpers: BTreeSet<Helper>,
    /// Further items for the module of helpers. The key keeps an item from being written twice.
    pub definitions: BTreeMap<String, String>,
    /// The size to assert for each type of a library and each instance of a generic helper.
    pub sizes: BTreeMap<String, ExpectedSize>,
}

pub(super) struct ExpectedSize {
    pub size: u32,
    /// Whether the type is a helper, for which `Pod` is implemented too.
    pub is_helper: bool,
}

pub(super) fn primitive(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::Bool => "bool",
        Scalar::I8 => "i8",
        Scalar::U8 => "u8",
        Scalar::I16 => "i16",
        Scalar::U16 | Scalar::F16 => "u16",
        Scalar::I32 => "i32",
        Scalar::U32 => "u32",
        Scalar::I64 => "i64",
        Scalar::U64 => "u64",
        Scalar::F32 => "f32",
        Scalar::F64 => "f64",
    }
}

/// The library's type for a vector or a matrix, if it has one.
pub(super) fn library_type(math: Math, shape: Shape) -> Option<String> {
    let scalar = shape.scalar();
    let component = primitive(scalar);
    let prefix = scalar.vector_prefix().to_uppercase();
    Some(match (math, shape) {
        _ if matches!(scalar, Scalar::Bool | Scalar::F16) => return None,
        (Math::Glam, Shape::Vector(_, count)) => format!("::glam::{prefix}Vec{count}"),
        (Math::Glam, Shape::Matrix(_, columns, rows)) if columns == rows => format!("::glam::{prefix}Mat{rows}"),
        (Math::Mint, Shape::Vector(_, count)) => format!("::mint::Vector{count}<{component}>"),
        (Math::Mint, Shape::Matrix(_, columns, rows)) if columns == rows => {
            format!("::mint::ColumnMatrix{rows}<{component}>")
        }
        (Math::Mint, Shape::Matrix(_, columns, rows)) => format!("::mint::ColumnMatrix{rows}x{columns}<{component}>"),
        (Math::Nalgebra, Shape::Vector(_, count)) => format!("::nalgebra::SVector<{component}, {count}>"),
        (Math::Nalgebra, Shape::Matrix(_, columns, rows)) => {
            format!("::nalgebra::SMatrix<{component}, {rows}, {columns}>")
        }
        (Math::Cgmath, Shape::Vector(_, count)) => format!("::cgmath::Vector{count}<{component}>"),
        (Math::Cgmath, Shape::Matrix(_, columns, rows)) if columns == rows => {
            format!("::cgmath::Matrix{rows}<{component}>")
        }
        _ => return None,
    })
}

/// How a type of `glam` is aligned.
enum GlamAlign {
    AsComponents,
    /// It is aligned to 16 bytes, for SIMD.
    Always16,
    /// It is aligned to this many bytes under the feature `cuda`, and otherwise as its components are.
    UnderCuda(u32),
}

fn glam_align(shape: Shape) -> GlamAlign {
    match shape {
        Shape::Scalar(_) | Shape::Vector(_, 3) | Shape::Matrix(_, 3, _) => GlamAlign::AsComponents,
        Shape::Vector(Scalar::F32, 4) | Shape::Matrix(Scalar::F32, ..) => GlamAlign::Always16,
        Shape::Vector(scalar, count) | Shape::Matrix(scalar, _, count) => {
            GlamAlign::UnderCuda((scalar.size() * count).min(16))
        }
    }
}

impl<'a> Types<'a> {
    pub fn new(plan: &'a Plan<'a>, records: Vec<String>, enums: Vec<String>, module: String) -> Self {
        Self {
            plan,
            records,
            enums,
            module,
            math: plan.style.math.unwrap_or(Math::Glam),
            has_packed_record: plan.records.iter().any(|record| record.packed.is_some()),
            helpers: BTreeSet::new(),
            definitions: BTreeMap::new(),
            sizes: BTreeMap::new(),
        }
    }

    pub fn padding(&mut self, bytes: u32) -> String {
        format!("{}<{bytes}>", self.helper(Helper::Padding))
    }

    pub fn name(&mut self, ty: &FieldType) -> String {
        let size = self.plan.size_of(ty);
        match *ty {
            FieldType::Scalar(scalar) => self.scalar(scalar),
            FieldType::Record(index) => self.records[index].clone(),
            FieldType::Enum(index, _) => self.enums[index].clone(),
            FieldType::Custom(ref name, _) => name.clone(),
            FieldType::Array(ref element, length) => format!("[{}; {length}]", self.name(element)),
            FieldType::Vector { scalar, count, align } => {
                let array = format!("[{}; {count}]", self.scalar(scalar));
                let name = self.library_type(Shape::Vector(scalar, count), align, &array);
                name.map_or(array, |name| self.assert_size(name, size))
            }
            FieldType::Matrix { matrix, align } => self.matrix(matrix, align, size),
            FieldType::Padded(ref element, padding) => {
                let arguments = format!("{}, {padding}", self.name(element));
                self.instance(Helper::Padded, &arguments, size)
            }
        }
    }

    /// Has the size of a type asserted, and gives its name back.
    fn assert_size(&mut self, name: String, size: u32) -> String {
        self.sizes.insert(name.clone(), ExpectedSize { size, is_helper: false });
        name
    }

    /// Names an instance of a generic helper, which is to be `Pod` and to have this size.
    fn instance(&mut self, helper: Helper, arguments: &str, size: u32) -> String {
        let name = format!("{}<{arguments}>", self.helper(helper));
        self.sizes.insert(name.clone(), ExpectedSize { size, is_helper: true });
        name
    }

    /// The type of a runtime array's element. It must be `Pod`, so a type of a library other than `glam` is wrapped.
    pub fn element(&mut self, ty: &FieldType) -> String {
        let name = self.name(ty);
        if matches!(self.math, Math::Glam | Math::Arrays) || !name.trim_start_matches('[').starts_with("::") {
            return name;
        }
        self.instance(Helper::Padded, &format!("{name}, 0"), self.plan.size_of(ty))
    }

    pub fn helper(&mut self, helper: Helper) -> String {
        self.helpers.insert(helper);
        format!("{}::{helper:?}", self.module)
    }

    pub fn scalar(&mut self, scalar: Scalar) -> String {
        match scalar {
            Scalar::Bool => self.helper(Helper::Bool32),
            Scalar::F16 => self.helper(Helper::Half),
            _ => primitive(scalar).to_owned(),
        }
    }

    /// Asserts that a type of the user's has the size and the traits without which a struct of it would not be `Pod`.
    pub fn require_plain_data(&mut self, out: &mut String, ty: &str, size: u32) {
        let function = "#[doc(hidden)]\n#[must_use]\npub const fn size_of_pod<T: ::bytemuck::Pod>() -> usize {\n    \
            ::core::mem::size_of::<T>()\n}\n";
        self.definitions.insert("size_of_pod".to_owned(), function.to_owned());
        put!(out, "const _: () = ::core::assert!({}::size_of_pod::<{ty}>() == {size});", self.module);
    }

    /// The library's type, if it may lie at an address aligned to `align`. `array` has the same bytes.
    fn library_type(&mut self, shape: Shape, align: u32, array: &str) -> Option<String> {
        let name = library_type(self.math, shape)?;
        match glam_align(shape) {
            _ if self.math != Math::Glam => Some(name),
            GlamAlign::Always16 if align < 16 => None,
            // A packed struct may hold no type that sets its own alignment, however small.
            GlamAlign::UnderCuda(needed) if align < needed || self.has_packed_record && needed < 8 => {
                Some(self.unless_overaligned(&name, array))
            }
            _ => Some(name),
        }
    }

    /// Any crate in a build may turn `cuda` on, so the compiler makes the choice.
    fn unless_overaligned(&mut self, glam: &str, array: &str) -> String {
        let alias = format!("Unaligned{}", glam.trim_start_matches("::glam::"));
        let fits = format!("::core::mem::align_of::<{glam}>() == ::core::mem::align_of::<{array}>()");
        let definition = format!(
            "/// `{glam}`, or `{array}` where the feature `cuda` of `glam` aligns that too much.\n\
            pub type {alias} =\n    <() as UnlessOveraligned<{glam}, {array}, {{ {fits} }}>>::Type;\n"
        );
        self.helpers.insert(Helper::UnlessOveraligned);
        self.definitions.insert(alias.clone(), definition);
        format!("{}::{alias}", self.module)
    }

    fn matrix(&mut self, matrix: Matrix, align: u32, size: u32) -> String {
        let Matrix { scalar, columns, rows, order, stride } = matrix;
        let shape = Shape::Matrix(scalar, columns, rows);
        let padding = stride - scalar.size() * matrix.shape_in_memory().1;
        let component = self.scalar(scalar);
        if padding == 0 && order == MatrixOrder::ColumnMajor {
            let array = format!("[[{component}; {rows}]; {columns}]");
            if library_type(self.math, shape).is_none() {
                return self.assert_size(array, size);
            }
            if let Some(name) = self.library_type(shape, align, &array) {
                return self.assert_size(name, size);
            }
        }
        let helper = if order == MatrixOrder::RowMajor { Helper::RowMajor } else { Helper::ColumnMajor };
        let conversion = conversion(helper, matrix, self.math);
        self.definitions.extend(conversion.map(|code| (format!("{helper:?} {component} {columns} {rows}"), code)));
        self.instance(helper, &format!("{component}, {columns}, {rows}, {padding}"), size)
    }
}
