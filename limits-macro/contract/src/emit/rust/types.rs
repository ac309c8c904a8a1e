//! Names the Rust type of each field, and notes which helpers that calls for.

use std::collections::{BTreeMap, BTreeSet};

use super::support::Helper;
use crate::emit::plan::{Host, Plan};
use crate::{Matrix, MatrixOrder, Scalar};

pub(super) struct Types<'a> {
    plan: &'a Plan<'a>,
    pub records: Vec<String>,
    /// The name of the module of helpers.
    pub module: String,
    glam: bool,
    pub helpers: BTreeSet<Helper>,
    /// Each matrix helper that has a counterpart in `glam`: the helper, its component and its number of columns.
    pub conversions: BTreeSet<(Helper, &'static str, u32)>,
    /// The size that each `glam` type and each instance of a generic helper must have, and whether it is a helper.
    pub sizes: BTreeMap<String, (u32, bool)>,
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

impl<'a> Types<'a> {
    pub fn new(plan: &'a Plan<'a>, records: Vec<String>, module: String, glam: bool) -> Self {
        Self {
            plan,
            records,
            module,
            glam,
            helpers: BTreeSet::new(),
            conversions: BTreeSet::new(),
            sizes: BTreeMap::new(),
        }
    }

    pub fn padding(&mut self, bytes: u32) -> String {
        format!("{}<{bytes}>", self.helper(Helper::Padding))
    }

    pub fn name(&mut self, ty: &Host) -> String {
        let (name, is_helper) = match *ty {
            Host::Scalar(scalar) => return self.scalar(scalar),
            Host::Record(index) => return self.records[index].clone(),
            Host::Array(ref element, length) => return format!("[{}; {length}]", self.name(element)),
            Host::Vector(scalar, count, align) => match self.glam_prefix(scalar) {
                // `Vec4` is aligned to 16 bytes.
                Some(prefix) if (scalar, count) != (Scalar::F32, 4) || align == 16 => {
                    (format!("::glam::{prefix}Vec{count}"), false)
                }
                _ => return format!("[{}; {count}]", self.scalar(scalar)),
            },
            Host::Matrix(matrix, align) => self.matrix(matrix, align),
            Host::Padded(ref element, padding) => {
                (format!("{}<{}, {padding}>", self.helper(Helper::Padded), self.name(element)), true)
            }
        };
        self.sizes.insert(name.clone(), (self.plan.measure(ty).0, is_helper));
        name
    }

    fn helper(&mut self, helper: Helper) -> String {
        self.helpers.insert(helper);
        format!("{}::{helper:?}", self.module)
    }

    fn scalar(&mut self, scalar: Scalar) -> String {
        match scalar {
            Scalar::Bool => self.helper(Helper::Bool32),
            Scalar::F16 => self.helper(Helper::Half),
            _ => primitive(scalar).to_owned(),
        }
    }

    fn glam_prefix(&self, scalar: Scalar) -> Option<String> {
        (self.glam && !matches!(scalar, Scalar::Bool | Scalar::F16)).then(|| scalar.vector_prefix().to_uppercase())
    }

    fn matrix(&mut self, matrix: Matrix, align: u32) -> (String, bool) {
        let Matrix { scalar, columns, rows, order, stride } = matrix;
        let padding = stride - scalar.size() * matrix.shape_in_memory().1;
        let is_dense = padding == 0 && order == MatrixOrder::ColumnMajor;
        let component = self.scalar(scalar);
        let helper = if order == MatrixOrder::RowMajor { Helper::RowMajor } else { Helper::ColumnMajor };
        match self.glam_prefix(scalar).filter(|_| columns == rows) {
            // `Mat2` and `Mat4` are aligned to 16 bytes.
            Some(prefix) if is_dense && (scalar == Scalar::F64 || rows == 3 || align == 16) => {
                return (format!("::glam::{prefix}Mat{rows}"), false);
            }
            Some(_) => _ = self.conversions.insert((helper, primitive(scalar), columns)),
            None if is_dense => return (format!("[[{component}; {rows}]; {columns}]"), false),
            None => {}
        }
        (format!("{}<{component}, {columns}, {rows}, {padding}>", self.helper(helper)), true)
    }
}
