//! Matrices: their constructors, and the products of linear algebra.

use super::fold::{ConstantFolder, common_type, to_float};
use super::value::ConstValue;
use crate::{Scalar, Value};

impl ConstantFolder {
    /// Evaluates `matCxR(x)` for one scalar or one matrix. Other arguments fill a matrix as they fill a vector.
    pub(super) fn matrix_of(
        &mut self,
        scalar: Scalar,
        columns: u32,
        rows: u32,
        argument: &ConstValue,
    ) -> Option<ConstValue> {
        let columns = columns as usize;
        let rows = rows as usize;
        let component = |column: usize, row: usize| match argument {
            ConstValue::Matrix(values, height) if row < *height && column < values.len() / height => {
                Some(values[column * height + row])
            }
            ConstValue::Matrix(..) => Some(Value::Bool(column == row)),
            ConstValue::Scalar(value) => Some(if column == row { *value } else { Value::Bool(false) }),
            _ => None,
        };
        let values = (0..columns * rows).map(|at| Some(self.convert(component(at / rows, at % rows)?, scalar)));
        values.collect::<Option<_>>().map(|values| ConstValue::Matrix(values, rows))
    }

    /// Multiplies two matrices, or a matrix and a vector. A vector is a row on the left and a column on the right.
    pub(super) fn product(&mut self, left: &ConstValue, right: &ConstValue) -> Result<ConstValue, String> {
        let a = left.components()?;
        let b = right.components()?;
        let rows = if let ConstValue::Matrix(_, rows) = left { *rows } else { 1 };
        let inner = if let ConstValue::Matrix(_, rows) = right { *rows } else { b.len() };
        if a.len() != rows * inner {
            return Err("the left operand must have as many columns as the right one has rows".to_owned());
        }
        let scalar = common_type(a[0].scalar(), b[0].scalar())?;
        let component = |at: usize| {
            let term = |index: usize| to_float(a[index * rows + at % rows]) * to_float(b[at / rows * inner + index]);
            match (0..inner).map(term).fold(0.0, |sum, term| sum + term) {
                sum if sum.is_nan() => self.undefined(scalar, "a product of infinities".to_owned()),
                sum => Value::Float(scalar, sum),
            }
        };
        let values = (0..rows * b.len() / inner).map(component).collect();
        Ok(match (left, right) {
            (ConstValue::Matrix(..), ConstValue::Matrix(..)) => ConstValue::Matrix(values, rows),
            _ => ConstValue::Vector(values),
        })
    }

    pub(super) fn outer_product(&mut self, column: &ConstValue, row: &ConstValue) -> Result<ConstValue, String> {
        let (ConstValue::Vector(column), ConstValue::Vector(row)) = (column, row) else {
            return Err("`outerProduct` takes two vectors".to_owned());
        };
        let pairs = row.iter().flat_map(|&right| column.iter().map(move |&left| (left, right)));
        let values = pairs.map(|(left, right)| self.binary("*", left, right)).collect::<Result<_, _>>()?;
        Ok(ConstValue::Matrix(values, column.len()))
    }

    pub(super) fn cross(&mut self, a: &ConstValue, b: &ConstValue) -> Result<ConstValue, String> {
        let forward = self.operate("*", &a.swizzle("yzx")?, &b.swizzle("zxy")?)?;
        let backward = self.operate("*", &a.swizzle("zxy")?, &b.swizzle("yzx")?)?;
        self.operate("-", &forward, &backward)
    }
}
