//! The helper types that stand in where GLSL's bytes have no counterpart in Rust. Only those in use are written.

use super::derives::Derives;
use super::types::{ExpectedSize, Types, library_type, primitive};
use crate::Matrix;
use crate::emit::{Math, indented};
use crate::shape::Shape;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Helper {
    Padding,
    Padded,
    Bool32,
    Half,
    ColumnMajor,
    RowMajor,
    ExactSize,
    PushRange,
    RuntimeArray,
    ElementVec,
    UnlessOveraligned,
}

impl Helper {
    /// The helpers that are the types of fields.
    const OF_FIELDS: [Self; 6] =
        [Self::Padding, Self::Padded, Self::Bool32, Self::Half, Self::ColumnMajor, Self::RowMajor];

    fn definition(self) -> &'static str {
        match self {
            Self::Padding => include_str!("helpers/padding.rs"),
            Self::Padded => include_str!("helpers/padded.rs"),
            Self::Bool32 => include_str!("helpers/bool32.rs"),
            Self::Half => include_str!("helpers/half.rs"),
            Self::ColumnMajor => include_str!("helpers/column_major.rs"),
            Self::RowMajor => include_str!("helpers/row_major.rs"),
            Self::ExactSize => include_str!("helpers/exact_size.rs"),
            Self::PushRange => include_str!("helpers/push_range.rs"),
            Self::RuntimeArray => include_str!("helpers/runtime_array.rs"),
            Self::ElementVec => include_str!("helpers/element_vec.rs"),
            Self::UnlessOveraligned => include_str!("helpers/unless_overaligned.rs"),
        }
    }
}

pub(super) fn pod(name: &str) -> String {
    format!(
        "// SAFETY: any bits are valid in each field, and the asserted size leaves no byte outside a field.
unsafe impl ::bytemuck::Zeroable for {name} {{}}
unsafe impl ::bytemuck::Pod for {name} {{}}
"
    )
}

impl Types<'_> {
    /// The module of helpers and the asserts on them. `as_usize` holds the items of the module of that name.
    pub fn support(mut self, as_usize: &str, derives: &Derives<'_>) -> String {
        let extensions = [
            (self.plan.style.constructors, include_str!("helpers/const_matrices.rs")),
            (derives.has_ordering, include_str!("helpers/ordering.rs")),
            (derives.has_serde, include_str!("helpers/serde.rs")),
        ];
        let extensions: Vec<&str> =
            extensions.into_iter().filter_map(|(is_needed, code)| is_needed.then_some(code)).collect();
        if !extensions.is_empty() {
            self.helpers.extend(Helper::OF_FIELDS);
        }
        if self.helpers.contains(&Helper::ColumnMajor) || self.helpers.contains(&Helper::RowMajor) {
            self.helpers.insert(Helper::Padded);
        }
        if self.helpers.contains(&Helper::Padded) {
            self.helpers.insert(Helper::Padding);
        }
        let mut parts: Vec<String> = self.helpers.iter().map(|helper| helper.definition().to_owned()).collect();
        parts.extend(extensions.into_iter().map(str::to_owned));
        parts.append(&mut self.definitions.into_values().collect());
        for (helper, plain) in [(Helper::Bool32, "bool"), (Helper::Half, "f32")] {
            if self.helpers.contains(&helper) && self.helpers.contains(&Helper::Padded) {
                parts.push(padded_conversion(helper, plain));
            }
        }
        if !as_usize.is_empty() {
            let doc = "/// Each integer constant that can be a length or an index, as a `usize`.";
            parts.push(format!("{doc}\npub mod as_usize {{\n{}}}\n", indented(as_usize)));
        }
        let mut out = String::new();
        // A generic helper is `Pod` only if its arguments leave no gap, so the trait is implemented for each instance.
        for (name, &ExpectedSize { size, is_helper }) in &self.sizes {
            put!(out, "const _: () = ::core::assert!(::core::mem::size_of::<{name}>() == {size});");
            if is_helper {
                out += &pod(name);
            }
        }
        if !parts.is_empty() {
            let module = &self.module;
            let gap = if out.is_empty() { "" } else { "\n" };
            put!(out, "{gap}pub use {module}::*;\n\nmod {module} {{\n{}}}", indented(&parts.join("\n")));
        }
        out
    }
}

/// The conversions between a helper for matrices and the library's type of that shape, if it has one.
pub(super) fn conversion(helper: Helper, Matrix { scalar, columns, rows, .. }: Matrix, math: Math) -> Option<String> {
    let library = library_type(math, Shape::Matrix(scalar, columns, rows))?;
    let component = primitive(scalar);
    let helper = format!("{helper:?}<{component}, {columns}, {rows}, P>");
    let (from_columns, to_columns) = match math {
        Math::Glam => {
            (format!("{library}::from_cols_array_2d(&self.columns())"), "matrix.to_cols_array_2d()".to_owned())
        }
        _ => ("self.columns().into()".to_owned(), format!("Into::<[[{component}; {rows}]; {columns}]>::into(matrix)")),
    };
    Some(format!(
        "impl<const P: usize> {helper} {{
    /// The matrix.
    #[must_use]
    pub fn get(self) -> {library} {{
        {from_columns}
    }}
}}

impl<const P: usize> From<{library}> for {helper} {{
    fn from(matrix: {library}) -> Self {{
        {to_columns}.into()
    }}
}}

impl<const P: usize> From<{helper}> for {library} {{
    fn from(matrix: {helper}) -> Self {{
        matrix.get()
    }}
}}
"
    ))
}

fn padded_conversion(helper: Helper, plain: &str) -> String {
    format!(
        "impl<const P: usize> From<{plain}> for Padded<{helper:?}, P> {{
    fn from(value: {plain}) -> Self {{
        Self::new(value.into())
    }}
}}
"
    )
}
