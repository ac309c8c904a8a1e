//! The values of scalar constants, as naga evaluates them.
//!
//! naga keeps no constant of an abstract type, such as `const N = 4;`. To read its value, constants of concrete
//! types that convert it are added to the text.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use naga::{Expression, Literal, TypeInner};

use super::link::{Item, Linked};
use super::token::{skip_group, text_at};
use crate::{Scalar, Value};

/// The scalar constants that naga has kept, by name.
pub(super) fn concrete(module: &naga::Module) -> HashMap<String, Value> {
    let value = |constant: &naga::Constant| {
        let mut expression = &module.global_expressions[constant.init];
        while let Expression::Constant(other) = expression {
            expression = &module.global_expressions[module.constants[*other].init];
        }
        let literal = match (expression, &module.types[constant.ty].inner) {
            (Expression::Literal(literal), _) => *literal,
            (Expression::ZeroValue(_), TypeInner::Scalar(scalar)) => Literal::zero(*scalar)?,
            _ => return None,
        };
        Some((constant.name.clone()?, value_of(literal)))
    };
    module.constants.iter().filter_map(|(_, constant)| value(constant)).collect()
}

pub(super) fn value_of(literal: Literal) -> Value {
    match literal {
        Literal::Bool(truth) => Value::Bool(truth),
        Literal::F16(number) => Value::Float(Scalar::F16, number.into()),
        Literal::F32(number) => Value::Float(Scalar::F32, number.into()),
        Literal::F64(number) | Literal::AbstractFloat(number) => Value::Float(Scalar::F64, number),
        Literal::I16(number) => Value::Int(Scalar::I16, number.into()),
        Literal::U16(number) => Value::Int(Scalar::U16, number.into()),
        Literal::I32(number) => Value::Int(Scalar::I32, number.into()),
        Literal::U32(number) => Value::Int(Scalar::U32, number.into()),
        Literal::I64(number) | Literal::AbstractInt(number) => Value::Int(Scalar::I64, number.into()),
        Literal::U64(number) => Value::Int(Scalar::U64, number.into()),
    }
}

/// The scalar constants of abstract types. Each takes the type that `let` would give it, or the next that holds it.
pub(super) fn of_abstract_types(linked: &Linked, module: &naga::Module) -> HashMap<String, Value> {
    let kept: HashSet<&str> = module.constants.iter().filter_map(|(_, constant)| constant.name.as_deref()).collect();
    let is_dropped = |item: &&Item| item.declaration.keyword() == "const" && !kept.contains(&*item.name);
    let names: Vec<&str> =
        linked.items.iter().filter(is_dropped).filter(|item| !is_composite(item)).map(|item| &*item.name).collect();
    let mut values = HashMap::new();
    probe(&linked.text, &names, &mut values);
    values
}

/// Whether it is written as one call of a vector's, a matrix's or an array's constructor.
fn is_composite(item: &Item) -> bool {
    let tokens = item.declaration.initializer().unwrap_or_default();
    let ty = text_at(tokens, 0);
    (ty == "array" || ty.starts_with("vec") || ty.starts_with("mat"))
        && text_at(tokens, 1) == "("
        && skip_group(tokens, 1) == tokens.len()
}

/// Adds the values of the named constants to `values`.
///
/// A vector or an array among them fails the whole text, so the list is halved until that one is alone.
fn probe(text: &str, names: &[&str], values: &mut HashMap<String, Value>) {
    if names.is_empty() {
        return;
    }
    let mut probed = format!("enable wgpu_f64;\n{text}");
    for name in names {
        // One divided by two is zero only if the constant is an integer.
        _ = writeln!(probed, "const {name}_as_half = f64(({name} * 0 + 1) / 2);");
        _ = writeln!(probed, "const {name}_as_float = f64({name}); const {name}_as_integer = i64({name});");
    }
    let Ok(module) = naga::front::wgsl::parse_str(&probed) else {
        if names.len() > 1 {
            names.chunks(names.len().div_ceil(2)).for_each(|half| probe(text, half, values));
        }
        return;
    };
    let probes = concrete(&module);
    for &name in names {
        let value = match ["half", "float", "integer"].map(|probe| probes.get(&format!("{name}_as_{probe}"))) {
            [Some(Value::Float(_, 0.0)), _, Some(&Value::Int(_, number))] => {
                let fits = [(Scalar::I32, i32::try_from(number).is_ok()), (Scalar::U32, u32::try_from(number).is_ok())];
                Value::Int(fits.into_iter().find(|(_, fits)| *fits).map_or(Scalar::I64, |(scalar, _)| scalar), number)
            }
            [_, Some(&Value::Float(_, number)), _] => {
                Value::Float(if (number as f32).is_finite() { Scalar::F32 } else { Scalar::F64 }, number)
            }
            _ => continue,
        };
        values.insert(name.to_owned(), value);
    }
}
