//! Constant vectors, matrices and arrays, and overrides, with the values that naga evaluates.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use naga::{ArraySize, Expression, Handle, Literal, TypeInner};

use super::comments::Comments;
use super::constants::value_of;
use super::link::{Item, Linked};
use crate::shape::Shape;
use crate::{Composite, PipelineConstant, Type, Value};

/// The type and the components of each of the named constants that is made of numbers alone.
///
/// naga drops a constant of an abstract type, so each is read from a variable, which gives it the type that `let` would.
pub(super) fn evaluate(linked: &Linked, names: &[&str]) -> HashMap<String, (Type, Vec<Value>)> {
    let mut text = linked.text.clone();
    for name in names {
        _ = write!(text, "\nvar<private> {name}_as_variable = {name};");
    }
    let module = match names {
        [] => return HashMap::new(),
        _ => naga::front::wgsl::parse_str(&text),
    };
    let Ok(module) = module else {
        // A constant that has no concrete type fails the whole text, so the list is halved until that one is alone.
        let halves = names.chunks(names.len().div_ceil(2)).filter(|_| names.len() > 1);
        return halves.flat_map(|half| evaluate(linked, half)).collect();
    };
    let mut remaining = Composite::MAX_VALUES;
    let mut found = HashMap::new();
    for (_, variable) in module.global_variables.iter() {
        let name = variable.name.as_deref().and_then(|name| name.strip_suffix("_as_variable"));
        let (Some(name), Some(init), Some((ty, count))) = (name, variable.init, type_of(&module, variable.ty)) else {
            continue;
        };
        let mut values = Vec::new();
        if count <= remaining && flatten(&module, init, &mut values).is_some() && values.len() == count {
            remaining -= count;
            found.insert(name.to_owned(), (ty, values));
        }
    }
    found
}

/// The type, and the number of its components.
fn type_of(module: &naga::Module, ty: Handle<naga::Type>) -> Option<(Type, usize)> {
    let scalar = |component| Some(value_of(Literal::zero(component)?).scalar());
    let shape = match module.types[ty].inner {
        TypeInner::Scalar(component) => Shape::Scalar(scalar(component)?),
        TypeInner::Vector { size, scalar: component } => Shape::Vector(scalar(component)?, size as u32),
        TypeInner::Matrix { columns, rows, scalar: component } => {
            Shape::Matrix(scalar(component)?, columns as u32, rows as u32)
        }
        TypeInner::Array { base, size: ArraySize::Constant(length), stride } => {
            let (element, count) = type_of(module, base)?;
            return Some((Type::array(element, Some(length.get()), stride), count.checked_mul(length.get() as usize)?));
        }
        _ => return None,
    };
    Some((shape.dense(), shape.component_count()))
}

fn flatten(module: &naga::Module, expression: Handle<Expression>, values: &mut Vec<Value>) -> Option<()> {
    match &module.global_expressions[expression] {
        Expression::Literal(literal) => values.push(value_of(*literal)),
        Expression::Constant(other) => flatten(module, module.constants[*other].init, values)?,
        Expression::Compose { components, .. } => components.iter().try_for_each(|&c| flatten(module, c, values))?,
        Expression::Splat { size, value } => (0..*size as u32).try_for_each(|_| flatten(module, *value, values))?,
        Expression::ZeroValue(ty) => {
            let mut inner = &module.types[*ty].inner;
            while let TypeInner::Array { base, .. } = inner {
                inner = &module.types[*base].inner;
            }
            let zero = value_of(Literal::zero(inner.scalar()?)?);
            values.extend(std::iter::repeat_n(zero, type_of(module, *ty)?.1));
        }
        _ => return None,
    }
    Some(())
}

/// Describes an override. `value` is its default, or the placeholder that the linker gives one without a default.
pub(super) fn pipeline_constant(item: &Item, value: Value, has_default: bool, comments: &Comments) -> PipelineConstant {
    PipelineConstant {
        name: item.name.clone(),
        doc: comments.doc(&item.declaration.tokens),
        location: item.location.clone(),
        id: item.override_id,
        is_override: true,
        scalar: value.scalar(),
        default: has_default.then_some(value),
    }
}

/// The overrides whose default is fixed: it is written, and names no other override.
pub(super) fn with_fixed_default(linked: &Linked) -> HashSet<&str> {
    let overrides = || linked.items.iter().filter(|item| item.declaration.keyword() == "override");
    let names: HashSet<&str> = overrides().map(|item| item.location.text()).collect();
    let is_fixed = |item: &&Item| {
        item.declaration.initializer().is_some_and(|tokens| tokens.iter().all(|token| !names.contains(token.text())))
    };
    overrides().filter(is_fixed).map(|item| &*item.name).collect()
}
