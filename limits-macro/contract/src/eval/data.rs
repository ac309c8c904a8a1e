//! The values of expressions: scalars, vectors, matrices and arrays.

use std::rc::Rc;

use super::fold::{Folder, common, promotes};
use crate::shape::Shape;
use crate::{Type, Value};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Data {
    Scalar(Value),
    Vector(Vec<Value>),
    /// Column after column, with the number of rows.
    Matrix(Vec<Value>, usize),
    /// Never empty. Its elements have one type.
    Array(Rc<[Data]>),
}

impl Data {
    pub(super) fn components(&self) -> Result<&[Value], String> {
        match self {
            Self::Scalar(value) => Ok(std::slice::from_ref(value)),
            Self::Vector(values) | Self::Matrix(values, _) => Ok(values),
            Self::Array(_) => Err("an array cannot stand here".to_owned()),
        }
    }

    fn from_components(values: Vec<Value>) -> Self {
        if let [value] = values[..] { Self::Scalar(value) } else { Self::Vector(values) }
    }

    /// The type under all levels of array, and the length of each level, outermost first.
    pub fn shape(&self) -> (Shape, Vec<usize>) {
        let mut lengths = Vec::new();
        let mut data = self;
        loop {
            let shape = match data {
                Self::Scalar(value) => Shape::Scalar(value.scalar()),
                Self::Vector(values) => Shape::Vector(values[0].scalar(), values.len() as u32),
                Self::Matrix(values, rows) => {
                    Shape::Matrix(values[0].scalar(), (values.len() / rows) as u32, *rows as u32)
                }
                Self::Array(elements) => {
                    lengths.push(elements.len());
                    data = &elements[0];
                    continue;
                }
            };
            return (shape, lengths);
        }
    }

    /// Its type and all its components, unless there are more than `most`. Arrays share their elements, so a short
    /// text can describe very many.
    pub fn flattened(&self, most: usize) -> Option<(Type, Vec<Value>)> {
        let (shape, lengths) = self.shape();
        lengths.iter().try_fold(shape.parts().1, |count, &length| count.checked_mul(length).filter(|&n| n <= most))?;
        let wrap = |element: Type, &length: &usize| Type::array(element.clone(), Some(length as u32), element.size());
        let mut values = Vec::new();
        self.flatten(&mut values);
        Some((lengths.iter().rev().fold(shape.dense(), wrap), values))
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
        }
    }

    pub(super) fn length(&self) -> Result<usize, String> {
        match self {
            Self::Scalar(_) => Err("a scalar has no elements".to_owned()),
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

    /// Converts as initialising a variable does.
    pub fn assign(&self, shape: Shape) -> Result<Self, String> {
        let (scalar, count) = shape.parts();
        let values = self.components()?;
        let from = values[0].scalar();
        if values.len() != count {
            return Err(format!("expected {count} components, found {}", values.len()));
        }
        if !promotes(from, scalar) {
            let from = from.glsl_name();
            let to = scalar.glsl_name();
            return Err(format!("`{from}` does not convert to `{to}` by itself; write `{to}(…)`"));
        }
        Folder::default().construct(shape, std::slice::from_ref(self))
    }
}

impl Folder {
    /// Applies `apply` to each component, a scalar standing for all of its argument's.
    pub(super) fn componentwise(
        &mut self,
        arguments: &[Data],
        apply: impl Fn(&mut Self, &[Value]) -> Result<Value, String>,
    ) -> Result<Data, String> {
        let rows = arguments.iter().find_map(|data| if let Data::Matrix(_, rows) = data { Some(*rows) } else { None });
        let arguments = arguments.iter().map(Data::components).collect::<Result<Vec<_>, _>>()?;
        let count = arguments.iter().map(|values| values.len()).max().unwrap_or(1);
        if arguments.iter().any(|values| values.len() != 1 && values.len() != count) {
            return Err("these vectors differ in size".to_owned());
        }
        let component = |index: usize| arguments.iter().map(|values| values[index % values.len()]).collect::<Vec<_>>();
        let values = (0..count).map(|index| apply(self, &component(index))).collect::<Result<_, _>>()?;
        Ok(match rows {
            Some(rows) => Data::Matrix(values, rows),
            None => Data::from_components(values),
        })
    }

    pub(super) fn operate(&mut self, operator: &str, left: &Data, right: &Data) -> Result<Data, String> {
        match (left, right) {
            (Data::Scalar(left), Data::Scalar(right)) => return self.binary(operator, *left, *right).map(Data::Scalar),
            (Data::Scalar(_), _) | (_, Data::Scalar(_)) => {}
            (Data::Matrix(..), _) | (_, Data::Matrix(..)) if operator == "*" => return self.product(left, right),
            _ => {}
        }
        let each =
            self.componentwise(&[left.clone(), right.clone()], |folder, x| folder.binary(operator, x[0], x[1]))?;
        let any = |truth| each.components().map(|values| values.contains(&Value::Bool(truth)));
        match operator {
            "==" => Ok(Data::Scalar(Value::Bool(!any(false)?))),
            "!=" => Ok(Data::Scalar(Value::Bool(any(true)?))),
            _ if any(true)? || any(false)? => Err(format!("`{operator}` does not apply to vectors")),
            _ => Ok(each),
        }
    }

    pub(super) fn select(&mut self, first: bool, yes: Data, no: Data) -> Result<Data, String> {
        if let (Data::Array(_), Data::Array(_)) = (&yes, &no) {
            return Ok(if first { yes } else { no });
        }
        let pick = usize::from(!first);
        self.componentwise(&[yes, no], |folder, x| Ok(folder.convert(x[pick], common(x[0].scalar(), x[1].scalar())?)))
    }

    pub(super) fn construct(&mut self, shape: Shape, arguments: &[Data]) -> Result<Data, String> {
        let (scalar, count) = shape.parts();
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
            Shape::Matrix(_, _, rows) => Data::Matrix(values, rows as usize),
            _ => Data::from_components(values),
        })
    }
}
