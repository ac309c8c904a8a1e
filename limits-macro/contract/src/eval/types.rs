//! The types of constant expressions, and the implicit conversions to them.

use std::rc::Rc;

use super::fold::{ConstantFolder, promotes};
use super::{ConstValue, MAX_DIMENSIONS};
use crate::shape::Shape;

/// A type without its array dimensions.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum BaseType {
    Shape(Shape),
    Struct(Rc<StructType>),
}

/// A declared type. The lengths of its arrays are left to the initializer.
#[derive(Clone, Debug)]
pub(crate) struct ValueType {
    pub base: BaseType,
    /// The number of array dimensions.
    pub rank: usize,
}

#[derive(Debug)]
pub(crate) struct StructType {
    pub name: String,
    pub members: Vec<StructMember>,
}

#[derive(Debug)]
pub(crate) struct StructMember {
    pub name: String,
    pub ty: ValueType,
}

/// Only global structs are read, so no two have the same name.
impl PartialEq for StructType {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl ValueType {
    /// The type of the item at `index` in an initializer list for this type.
    pub(super) fn of_item(&self, index: usize) -> Option<Self> {
        let base = match &self.base {
            base if self.rank > 0 => base.clone(),
            BaseType::Struct(ty) => return ty.members.get(index).map(|member| member.ty.clone()),
            &BaseType::Shape(Shape::Matrix(scalar, _, rows)) => BaseType::Shape(Shape::Vector(scalar, rows)),
            base => base.clone(),
        };
        Some(Self { base, rank: self.rank.saturating_sub(1) })
    }

    /// Converts a value as initializing a variable of this type does.
    pub fn assign(&self, value: &ConstValue) -> Result<ConstValue, String> {
        match (&self.base, value) {
            (_, ConstValue::Array(elements)) if self.rank > 0 => self.array(elements),
            _ if self.rank > 0 => Err("expected an array".to_owned()),
            (BaseType::Struct(ty), ConstValue::Struct(given, _)) if ty == given => Ok(value.clone()),
            (BaseType::Struct(ty), _) => Err(format!("expected a `{}`", ty.name)),
            (&BaseType::Shape(shape), _) => assign_components(shape, value),
        }
    }

    /// Applies the constructor of this type, or its initializer list.
    pub(super) fn construct(
        &self,
        folder: &mut ConstantFolder,
        arguments: &[ConstValue],
    ) -> Result<ConstValue, String> {
        match &self.base {
            _ if self.rank > 0 => self.array(arguments),
            &BaseType::Shape(shape) => folder.construct(shape, arguments),
            BaseType::Struct(ty) if ty.members.len() != arguments.len() => {
                Err(format!("`{}` has {} members, not {}", ty.name, ty.members.len(), arguments.len()))
            }
            BaseType::Struct(ty) => {
                let members = ty.members.iter().zip(arguments).map(|(member, value)| member.ty.assign(value));
                Ok(ConstValue::Struct(Rc::clone(ty), members.collect::<Result<_, _>>()?))
            }
        }
    }

    fn array(&self, items: &[ConstValue]) -> Result<ConstValue, String> {
        let first = items.first().ok_or("an array needs an element")?;
        if self.rank == 1 {
            let element = Self { base: self.base.clone(), rank: 0 };
            return items.iter().map(|item| element.assign(item)).collect::<Result<_, _>>().map(ConstValue::Array);
        }
        if self.rank > MAX_DIMENSIONS {
            return Err(format!("an array has at most {MAX_DIMENSIONS} dimensions"));
        }
        let lengths = first.lengths();
        let fits = |item: &ConstValue| item.base_type() == self.base && item.lengths() == lengths;
        if lengths.len() != self.rank - 1 || !items.iter().all(fits) {
            return Err("the elements of this array differ from its type, or from each other".to_owned());
        }
        Ok(ConstValue::Array(items.into()))
    }
}

fn assign_components(shape: Shape, value: &ConstValue) -> Result<ConstValue, String> {
    let components = value.components()?;
    if components.len() != shape.component_count() {
        return Err(format!("expected {} components, found {}", shape.component_count(), components.len()));
    }
    if !promotes(components[0].scalar(), shape.scalar()) {
        let from = components[0].scalar().glsl_name();
        let to = shape.scalar().glsl_name();
        return Err(format!("`{from}` does not convert to `{to}` by itself; write `{to}(…)`"));
    }
    ConstantFolder::default().construct(shape, std::slice::from_ref(value))
}
