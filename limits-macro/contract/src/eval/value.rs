//! The values of expressions: scalars, vectors, matrices, arrays and structs.

use std::rc::Rc;

use super::fold::{ConstantFolder, common_type};
use super::types::{BaseType, StructType};
use crate::shape::Shape;
use crate::{Type, Value};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum ConstValue {
    Scalar(Value),
    Vector(Vec<Value>),
    /// The components column by column, and the number of rows.
    Matrix(Vec<Value>, usize),
    /// At least one element. All elements have the same type.
    Array(Rc<[ConstValue]>),
    /// A struct's type, and the value of each of its members.
    Struct(Rc<StructType>, Rc<[ConstValue]>),
}

impl ConstValue {
    pub(super) fn components(&self) -> Result<&[Value], String> {
        match self {
            Self::Scalar(value) => Ok(std::slice::from_ref(value)),
            Self::Vector(values) | Self::Matrix(values, _) => Ok(values),
            Self::Array(_) => Err("an array cannot stand here".to_owned()),
            Self::Struct(..) => Err("a struct cannot stand here".to_owned()),
        }
    }

    fn from_components(values: Vec<Value>) -> Self {
        if let [value] = values[..] { Self::Scalar(value) } else { Self::Vector(values) }
    }

    pub(super) fn is_aggregate(&self) -> bool {
        matches!(self, Self::Array(_) | Self::Struct(..))
    }

    /// The type under all levels of array.
    pub fn base_type(&self) -> BaseType {
        BaseType::Shape(match self {
            Self::Scalar(value) => Shape::Scalar(value.scalar()),
            Self::Vector(values) => Shape::Vector(values[0].scalar(), values.len() as u32),
            Self::Matrix(values, rows) => Shape::Matrix(values[0].scalar(), (values.len() / rows) as u32, *rows as u32),
            Self::Array(elements) => return elements[0].base_type(),
            Self::Struct(ty, _) => return BaseType::Struct(Rc::clone(ty)),
        })
    }

    /// The length of each level of array, outermost first.
    pub(super) fn lengths(&self) -> Vec<usize> {
        let mut lengths = Vec::new();
        let mut value = self;
        while let Self::Array(elements) = value {
            lengths.push(elements.len());
            value = &elements[0];
        }
        lengths
    }

    /// The type and all the components, unless the value holds a struct or more than `max_count` components.
    ///
    /// Arrays share their elements, so a short text can describe very many.
    pub fn flattened(&self, max_count: usize) -> Option<(Type, Vec<Value>)> {
        let BaseType::Shape(shape) = self.base_type() else { return None };
        let mut ty = shape.dense();
        let mut count = shape.component_count();
        for length in self.lengths().into_iter().rev() {
            count = count.checked_mul(length).filter(|&count| count <= max_count)?;
            let stride = ty.size();
            ty = Type::array(ty, Some(length as u32), stride);
        }
        let mut values = Vec::new();
        self.flatten(&mut values);
        Some((ty, values))
    }

    fn flatten(&self, values: &mut Vec<Value>) {
        match self {
            Self::Array(elements) => elements.iter().for_each(|element| element.flatten(values)),
            other => values.extend_from_slice(other.components().unwrap_or_default()),
        }
    }

    pub fn scalar(&self) -> Result<Value, String> {
        match self {
            Self::Scalar(value) => Ok(*value),
            Self::Vector(_) => Err("it is a vector, not a scalar".to_owned()),
            Self::Matrix(..) => Err("it is a matrix, not a scalar".to_owned()),
            Self::Array(_) => Err("it is an array, not a scalar".to_owned()),
            Self::Struct(..) => Err("it is a struct, not a scalar".to_owned()),
        }
    }

    pub(super) fn length(&self) -> Result<usize, String> {
        match self {
            Self::Scalar(_) => Err("a scalar has no elements".to_owned()),
            Self::Struct(..) => Err("a struct has no elements".to_owned()),
            Self::Vector(values) => Ok(values.len()),
            Self::Matrix(values, rows) => Ok(values.len() / rows),
            Self::Array(elements) => Ok(elements.len()),
        }
    }

    pub(super) fn index(&self, index: &Self) -> Result<Self, String> {
        let length = self.length()?;
        let index = index.scalar()?;
        let within = index.as_integer().and_then(|index| usize::try_from(index).ok()).filter(|&index| index < length);
        let index = within.ok_or_else(|| format!("{index} is not an index of {length} elements"))?;
        Ok(match self {
            Self::Array(elements) => elements[index].clone(),
            Self::Matrix(values, rows) => Self::Vector(values[index * rows..][..*rows].to_vec()),
            _ => Self::Scalar(self.components()?[index]),
        })
    }

    pub(super) fn swizzle(&self, letters: &str) -> Result<Self, String> {
        let values = self.components()?;
        let pick =
            |set: &str| letters.chars().map(|letter| values.get(set.find(letter)?).copied()).collect::<Option<_>>();
        let picked = ["xyzw", "rgba", "stpq"].into_iter().find_map(pick).filter(|_| letters.len() <= 4);
        picked.map(Self::from_components).ok_or_else(|| format!("`{letters}` selects no components here"))
    }

    /// Applies `.name`: a member of a struct, or a swizzle.
    pub(super) fn field(&self, name: &str) -> Result<Self, String> {
        let Self::Struct(ty, values) = self else { return self.swizzle(name) };
        let index = ty.members.iter().position(|member| member.name == name);
        index.map(|index| values[index].clone()).ok_or_else(|| format!("`{}` has no member `{name}`", ty.name))
    }
}

impl ConstantFolder {
    /// Calls `apply` for each component. A scalar argument is used for every component.
    pub(super) fn componentwise(
        &mut self,
        arguments: &[ConstValue],
        apply: impl Fn(&mut Self, &[Value]) -> Result<Value, String>,
    ) -> Result<ConstValue, String> {
        let rows = arguments
            .iter()
            .find_map(|argument| if let ConstValue::Matrix(_, rows) = argument { Some(*rows) } else { None });
        let arguments = arguments.iter().map(ConstValue::components).collect::<Result<Vec<_>, _>>()?;
        let count = arguments.iter().map(|values| values.len()).max().unwrap_or(1);
        if arguments.iter().any(|values| values.len() != 1 && values.len() != count) {
            return Err("these vectors differ in size".to_owned());
        }
        let component = |index: usize| arguments.iter().map(|values| values[index % values.len()]).collect::<Vec<_>>();
        let values = (0..count).map(|index| apply(self, &component(index))).collect::<Result<_, _>>()?;
        Ok(match rows {
            Some(rows) => ConstValue::Matrix(values, rows),
            None => ConstValue::from_components(values),
        })
    }

    pub(super) fn operate(
        &mut self,
        operator: &str,
        left: &ConstValue,
        right: &ConstValue,
    ) -> Result<ConstValue, String> {
        match (left, right) {
            (ConstValue::Scalar(left), ConstValue::Scalar(right)) => {
                return self.binary(operator, *left, *right).map(ConstValue::Scalar);
            }
            (ConstValue::Scalar(_), _) | (_, ConstValue::Scalar(_)) => {}
            (ConstValue::Matrix(..), _) | (_, ConstValue::Matrix(..)) if operator == "*" => {
                return self.product(left, right);
            }
            _ => {}
        }
        let results =
            self.componentwise(&[left.clone(), right.clone()], |folder, x| folder.binary(operator, x[0], x[1]))?;
        let any = |truth| results.components().map(|values| values.contains(&Value::Bool(truth)));
        match operator {
            "==" => Ok(ConstValue::Scalar(Value::Bool(!any(false)?))),
            "!=" => Ok(ConstValue::Scalar(Value::Bool(any(true)?))),
            _ if any(true)? || any(false)? => Err(format!("`{operator}` does not apply to vectors")),
            _ => Ok(results),
        }
    }

    pub(super) fn select(
        &mut self,
        condition: bool,
        if_true: ConstValue,
        if_false: ConstValue,
    ) -> Result<ConstValue, String> {
        if if_true.is_aggregate() && if_false.is_aggregate() {
            return Ok(if condition { if_true } else { if_false });
        }
        let pick = usize::from(!condition);
        self.componentwise(&[if_true, if_false], |folder, x| {
            Ok(folder.convert(x[pick], common_type(x[0].scalar(), x[1].scalar())?))
        })
    }

    pub(super) fn construct(&mut self, shape: Shape, arguments: &[ConstValue]) -> Result<ConstValue, String> {
        let scalar = shape.scalar();
        let count = shape.component_count();
        if let (Shape::Matrix(_, columns, rows), [only]) = (shape, arguments)
            && let Some(matrix) = self.matrix_of(scalar, columns, rows, only)
        {
            return Ok(matrix);
        }
        let mut values = Vec::new();
        for argument in arguments {
            if values.len() >= count {
                return Err("this constructor has too many arguments".to_owned());
            }
            values.extend(argument.components()?);
        }
        if let [value] = values[..] {
            values = vec![value; count];
        }
        let values = values.get(..count).ok_or("this constructor has too few components")?;
        let values = values.iter().map(|&value| self.convert(value, scalar)).collect();
        Ok(match shape {
            Shape::Matrix(_, _, rows) => ConstValue::Matrix(values, rows as usize),
            _ => ConstValue::from_components(values),
        })
    }
}
