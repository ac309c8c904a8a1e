//! The helper types that stand in where GLSL's bytes have no counterpart in Rust. Only those in use are written.

use super::types::Types;
use crate::emit::indented;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Helper {
    Padding,
    Padded,
    Bool32,
    Half,
    ColumnMajor,
    RowMajor,
}

impl Helper {
    fn definition(self) -> &'static str {
        match self {
            Self::Padding => include_str!("helpers/padding.rs"),
            Self::Padded => include_str!("helpers/padded.rs"),
            Self::Bool32 => include_str!("helpers/bool32.rs"),
            Self::Half => include_str!("helpers/half.rs"),
            Self::ColumnMajor => include_str!("helpers/column_major.rs"),
            Self::RowMajor => include_str!("helpers/row_major.rs"),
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
    pub fn support(mut self, as_usize: &str) -> String {
        if self.helpers.contains(&Helper::ColumnMajor) || self.helpers.contains(&Helper::RowMajor) {
            self.helpers.insert(Helper::Padded);
        }
        if self.helpers.contains(&Helper::Padded) {
            self.helpers.insert(Helper::Padding);
        }
        let mut parts: Vec<String> = self.helpers.iter().map(|helper| helper.definition().to_owned()).collect();
        parts.extend(self.conversions.iter().map(|&(helper, component, size)| conversion(helper, component, size)));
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
        // A generic helper is plain data only for arguments that leave no gap, so each instance says so for itself.
        for (name, (size, is_helper)) in &self.sizes {
            put!(out, "const _: () = ::core::assert!(::core::mem::size_of::<{name}>() == {size});");
            if *is_helper {
                out += &pod(name);
            }
        }
        if !parts.is_empty() {
            let (module, gap) = (&self.module, if out.is_empty() { "" } else { "\n" });
            put!(out, "{gap}pub use {module}::*;\n\nmod {module} {{\n{}}}", indented(&parts.join("\n")));
        }
        out
    }
}

fn conversion(helper: Helper, component: &str, size: u32) -> String {
    let glam = format!("::glam::{}Mat{size}", if component == "f64" { "D" } else { "" });
    let helper = format!("{helper:?}<{component}, {size}, {size}, P>");
    format!(
        "impl<const P: usize> {helper} {{
    /// The matrix.
    #[must_use]
    pub fn get(self) -> {glam} {{
        {glam}::from_cols_array_2d(&self.columns())
    }}
}}

impl<const P: usize> From<{glam}> for {helper} {{
    fn from(matrix: {glam}) -> Self {{
        matrix.to_cols_array_2d().into()
    }}
}}

impl<const P: usize> From<{helper}> for {glam} {{
    fn from(matrix: {helper}) -> Self {{
        matrix.get()
    }}
}}
"
    )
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
