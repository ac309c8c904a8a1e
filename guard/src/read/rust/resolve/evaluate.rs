//! Evaluates constant expressions.

use shaderpact_contract::Scalar;
use shaderpact_contract::UnknownLayout::{Unresolved, Unspecified};

use super::arithmetic::Constant;
use super::layout::LayoutRules;
use super::modules::{ItemId, ModuleId, depends_on_cfg};
use super::names::{Namespace, Target};
use super::types::{Builtin, Context, Ty, TypeId};
use super::{Resolved, Resolver, ValueKey};
use crate::read::rust::syntax::{Argument, Binding, Expr, Impl, ItemKind, Operator, Path, TypeExpr};

/// A constant, a variant or a function that a path may refer to.
struct Referent {
    target: Target,
    /// For an associated item, the context of its `impl`.
    impl_context: Option<Context>,
}

impl Referent {
    fn free(target: Target) -> Self {
        Self { target, impl_context: None }
    }
}

impl Resolver<'_> {
    /// Evaluates an expression. `expected` is the type that a literal takes unless its suffix or an operand gives
    /// another.
    pub(super) fn evaluate(&mut self, expr: &Expr, context: &Context, expected: Option<Scalar>) -> Resolved<Constant> {
        self.step(|this| this.value_of(expr, context, expected))
    }

    fn value_of(&mut self, expr: &Expr, context: &Context, expected: Option<Scalar>) -> Resolved<Constant> {
        match expr {
            Expr::Bool(truth) => Ok(Constant::Bool(*truth)),
            Expr::Integer(_, suffix) if suffix.ends_with("128") => {
                Err("a number of 128 bits is not evaluated".to_owned())
            }
            Expr::Integer(number, suffix) => Ok(Constant::literal(*number, self.scalar_named(suffix).or(expected))),
            Expr::Float(digits, suffix) => Constant::float_literal(digits, self.scalar_named(suffix).or(expected)),
            Expr::Path(path) => self.named_value(path, context),
            Expr::Negate(operand) => self.evaluate(operand, context, expected)?.negate(),
            Expr::Not(operand) => self.evaluate(operand, context, expected)?.not(),
            Expr::Binary(operator, operands) => {
                let is_comparison = matches!(operator, Operator::Compare(_));
                let left = self.evaluate(&operands[0], context, expected.filter(|_| !is_comparison))?;
                let is_shift = matches!(operator, Operator::ShiftLeft | Operator::ShiftRight);
                left.combine(*operator, self.evaluate(&operands[1], context, left.scalar().filter(|_| !is_shift))?)
            }
            Expr::Cast(operand, ty) => {
                let ty = self.type_of(ty, context);
                let scalar = self.scalar_of(ty).ok_or_else(|| self.why_not_a_number(ty))?;
                // rustc infers a literal's type from a cast only if the literal, perhaps negated, is the cast's whole
                // operand.
                let is_bare = matches!(**operand, Expr::Integer(..) | Expr::Float(..) | Expr::Negate(_) | Expr::Not(_));
                self.evaluate(operand, context, is_bare.then_some(scalar))?.with_default_type().cast(scalar)
            }
            Expr::Call(path, arguments) => self.call(path, arguments, context),
            Expr::Method(name, arguments) => {
                let receiver = self.evaluate(&arguments[0], context, None)?;
                let rest = arguments[1..].iter().map(|argument| self.evaluate(argument, context, None));
                let rest = rest.collect::<Resolved<Vec<_>>>()?;
                receiver.method(name, &rest, self.usize())
            }
            // The only tuple structs that are evaluated are newtypes, and a newtype is represented by its field.
            Expr::Field(newtype) => self.evaluate(newtype, context, None),
            Expr::Array(length) => self.length(length, context).map(Constant::Array),
            Expr::If(parts) => match self.evaluate(&parts[0], context, None)? {
                Constant::Bool(truth) => self.evaluate(&parts[if truth { 1 } else { 2 }], context, expected),
                _ => Err("a condition is not a `bool`".to_owned()),
            },
            Expr::Block(bindings, value) => {
                let mut inner = context.clone();
                for Binding { name, ty, value } in bindings {
                    let value = match ty {
                        Some(ty) => self.typed_value(ty, &inner, value, &inner)?,
                        None => self.evaluate(value, &inner, None)?,
                    };
                    inner.values.push((name.clone(), value));
                }
                self.evaluate(value, &inner, expected)
            }
            Expr::Cfg(cfg) => {
                self.holds(context.module, cfg).map(Constant::Bool).map_err(|option| depends_on_cfg("a value", &option))
            }
            Expr::Unsupported(what) => Err(format!("{what} is not evaluated")),
        }
    }

    /// Evaluates `value` in `context` as the type `ty`, which is written in `declared_in`.
    fn typed_value(
        &mut self,
        ty: &TypeExpr,
        declared_in: &Context,
        value: &Expr,
        context: &Context,
    ) -> Resolved<Constant> {
        let ty = self.type_of(ty, declared_in);
        if let Ty::Array(_, length) = self.ty(ty) {
            return Ok(Constant::Array(length));
        }
        let scalar = self.scalar_of(ty);
        match self.evaluate(value, context, scalar)?.or_of_type(scalar) {
            value if value.scalar().is_some() || matches!(value, Constant::Array(_)) => Ok(value),
            _ => Err(self.why_not_a_number(ty)),
        }
    }

    fn why_not_a_number(&self, ty: TypeId) -> String {
        if let Ty::Unknown(why) = self.ty(ty) { why } else { "a value is not of a primitive type".to_owned() }
    }

    /// The value of a `const` or a `static`.
    pub(super) fn constant(&mut self, id: ItemId, context: Context) -> Resolved<Constant> {
        let key = ValueKey::Constant { id, self_type: context.parameter("Self") };
        if let Some(&value) = self.values.get(&key) {
            return Ok(value);
        }
        let item = self.item(id);
        let definition = item.kind.definition().filter(|definition| definition.inputs.is_none());
        let definition = definition.ok_or_else(|| format!("`{}` is not a constant", item.name))?;
        let value =
            self.without_cycle(id, |this| this.typed_value(&definition.ty, &context, &definition.body, &context))?;
        self.values.insert(key, value);
        Ok(value)
    }

    pub(super) fn discriminant(&mut self, id: ItemId, position: usize) -> Resolved<Constant> {
        let item = self.item(id);
        let ItemKind::Enum(_, variants) = &item.kind else { return Err(format!("`{}` is not an enum", item.name)) };
        let given = self.representation(id.module, &item.name, &item.attributes)?.integer;
        let scalar = given.or(self.scalar_named("isize"));
        // Count on from the nearest earlier variant whose value is written or cached.
        let mut distance = 0;
        let mut start = -1;
        for (at, variant) in variants[..=position].iter().enumerate().rev() {
            let is_enabled = if at == position { Ok(true) } else { self.is_enabled(id.module, &variant.attributes) };
            if !is_enabled.map_err(|option| depends_on_cfg(&format!("`{}`", variant.name), &option))? {
                continue;
            }
            if let Some(known) = self.values.get(&ValueKey::Variant { id, position: at }) {
                start = known.integer()?;
                break;
            }
            if let Some(written) = &variant.discriminant {
                let context = self.context_of(id, &[]);
                start = self.evaluate(written, &context, scalar)?.integer()?;
                break;
            }
            distance += 1;
        }
        let value = Constant::literal(start.saturating_add(distance), scalar);
        self.values.insert(ValueKey::Variant { id, position }, value);
        Ok(value)
    }

    fn named_value(&mut self, path: &Path, context: &Context) -> Resolved<Constant> {
        if let Some(name) = path.as_name() {
            if let Some(&(_, value)) = context.values.iter().rfind(|(bound, _)| bound == name) {
                return Ok(value);
            }
            match context.parameter(name).map(|argument| self.ty(argument)) {
                Some(Ty::Const(Scalar::Bool, number)) => return Ok(Constant::Bool(number != 0)),
                Some(Ty::Const(scalar, number)) => return Constant::literal(number, None).cast(scalar),
                Some(Ty::Unknown(why)) => return Err(why),
                _ => {}
            }
        }
        if let Some(value) =
            self.primitive_owner(path, context).and_then(|scalar| Constant::of_primitive(scalar, &path.last().name))
        {
            return Ok(value);
        }
        let referents = self.referents(path, context)?;
        self.common_value(path, referents, |this, Referent { target, impl_context }| match target {
            Target::Item(id) => this.constant(id, impl_context.unwrap_or_else(|| Context::new(id.module))),
            Target::Variant(id, position) => this.discriminant(id, position),
            _ => Err(format!("`{path}` is not a constant")),
        })
    }

    /// The value of a path, provided that everything it may refer to under an unknown `cfg` has the same value.
    fn common_value(
        &mut self,
        path: &Path,
        referents: Vec<Referent>,
        mut value: impl FnMut(&mut Self, Referent) -> Resolved<Constant>,
    ) -> Resolved<Constant> {
        let values = referents.into_iter().map(|referent| value(self, referent)).collect::<Resolved<Vec<_>>>()?;
        match values.split_first() {
            Some((first, rest)) if rest.iter().all(|other| other == first) => Ok(*first),
            _ => Err(format!("`{path}` has several definitions, and which of them `cfg` picks is not known")),
        }
    }

    /// The `Type` of a path `Type::name`.
    fn owner_type(&mut self, path: &Path, context: &Context) -> Option<TypeId> {
        let (_, segments) = path.segments.split_last().filter(|(_, segments)| !segments.is_empty())?;
        self.named_type(&Path { is_global: path.is_global, segments: segments.to_vec() }, context).ok()
    }

    /// The `u32` of `u32::MAX`, and of the older `std::u32::MAX`.
    fn primitive_owner(&mut self, path: &Path, context: &Context) -> Option<Scalar> {
        match &path.segments[..] {
            [library, module, _] if matches!(&*library.name, "std" | "core") => self.scalar_named(&module.name),
            _ => self.owner_type(path, context).and_then(|ty| self.scalar_of(ty)),
        }
    }

    fn referents(&mut self, path: &Path, context: &Context) -> Resolved<Vec<Referent>> {
        let Some(owner) = self.owner_type(path, context) else {
            let targets = self.resolve(context.module, path, Namespace::Values)?;
            return Ok(targets.into_iter().map(Referent::free).collect());
        };
        let name = &path.last().name;
        let mut modules = Vec::new();
        match self.ty(owner) {
            Ty::Declared(id, _) if !self.variants_named(id, name).is_empty() => {
                return Ok(self.variants_named(id, name).into_iter().map(Referent::free).collect());
            }
            Ty::Declared(id, _) => modules.push(self.owner(id.module)),
            Ty::Unknown(why) => return Err(why),
            _ => {}
        }
        // An `impl` may be anywhere in a crate. Only the module of its type and the modules around this use are
        // searched.
        modules.extend(self.ancestors(context.module).filter(|module| !modules.contains(module)).collect::<Vec<_>>());
        let mut inherent = Vec::new();
        let mut from_traits = Vec::new();
        for id in modules.into_iter().flat_map(|module| self.named(module, name)).collect::<Vec<_>>() {
            if let ItemKind::Associated(head, _) = &self.item(id).kind
                && let impl_context @ Some(_) = self.impl_context(id.module, head, Some(owner))
            {
                let list = if head.is_trait { &mut from_traits } else { &mut inherent };
                list.push(Referent { target: Target::Item(id), impl_context });
            }
        }
        // An inherent item hides those of traits.
        let found = if inherent.is_empty() { from_traits } else { inherent };
        if found.is_empty() { Err(format!("no `impl` that declares `{path}` is found")) } else { Ok(found) }
    }

    /// The context of an `impl`'s items, if it is for `owner`. Without an owner, its parameters stay unknown.
    pub(super) fn impl_context(&mut self, module: ModuleId, head: &Impl, owner: Option<TypeId>) -> Option<Context> {
        let mut context = Context::new(module);
        let written = if let TypeExpr::Path(path) = &head.ty { &path.last().arguments[..] } else { &[] };
        for parameter in &head.parameters {
            let is_parameter = |argument: &Argument| match argument {
                Argument::Type(TypeExpr::Path(path)) => path.as_name() == Some(&parameter.name),
                _ => false,
            };
            let argument = match (owner.map(|owner| self.ty(owner)), written.iter().position(is_parameter)) {
                (Some(Ty::Declared(_, arguments)), Some(position)) => *arguments.get(position)?,
                _ => self.intern(Ty::Unknown(format!("the parameter `{}` is not given", parameter.name))),
            };
            context.types.push((parameter.name.clone(), argument));
        }
        let ty = self.type_of(&head.ty, &context);
        context.types.push(("Self".to_owned(), ty));
        owner.is_none_or(|owner| owner == ty).then_some(context)
    }

    fn call(&mut self, path: &Path, arguments: &[Expr], context: &Context) -> Resolved<Constant> {
        let name = &*path.last().name;
        if let Some(scalar) = self.primitive_owner(path, context) {
            let values = arguments.iter().map(|argument| self.evaluate(argument, context, Some(scalar)));
            let values = values.collect::<Resolved<Vec<_>>>()?;
            let (receiver, rest) = values.split_first().ok_or_else(|| format!("`{path}` is not evaluated"))?;
            return receiver.method(name, rest, self.usize());
        }
        let referents = match self.referents(path, context) {
            Ok(referents) => referents,
            Err(why) => return self.newtype(path, arguments, context).unwrap_or(Err(why)),
        };
        self.common_value(path, referents, |this, Referent { target, impl_context }| {
            match (target, &path.last().arguments[..]) {
                (Target::Builtin(query @ (Builtin::SizeOf | Builtin::AlignOf)), [ty]) => {
                    let ty = this.argument(ty, None, context);
                    let layout = this
                        .layout(ty, LayoutRules::Rustc)
                        .map_err(|(Unresolved(why) | Unspecified(why))| format!("in `{name}`, {why}"))?;
                    let bytes = if query == Builtin::SizeOf { layout.size } else { layout.align };
                    this.size_assumption = layout.assumption.or(this.size_assumption.take());
                    Ok(Constant::literal(bytes.into(), Some(this.usize())))
                }
                (Target::Item(id), written) => {
                    let item = this.item(id);
                    let function =
                        item.kind.definition().and_then(|definition| Some((definition, definition.inputs.as_ref()?)));
                    let (function, inputs) = function.ok_or_else(|| format!("`{path}` is not a function"))?;
                    let mut inner = impl_context.unwrap_or_else(|| Context::new(id.module));
                    this.bind_arguments(name, &function.parameters, written, context, &mut inner)?;
                    for ((input, ty), argument) in inputs.iter().zip(arguments) {
                        let value = this.typed_value(ty, &inner, argument, context)?;
                        inner.values.push((input.clone(), value));
                    }
                    this.typed_value(&function.ty, &inner, &function.body, &inner)
                }
                _ => Err(format!("`{path}` is not evaluated")),
            }
        })
    }

    /// The value of a constructor such as `Id(3)`, or of `empty` and `from_bits_retain`, which `bitflags!` generates.
    fn newtype(&mut self, path: &Path, arguments: &[Expr], context: &Context) -> Option<Resolved<Constant>> {
        let zero = Expr::Integer(0, String::new());
        let (ty, value) = match (&*path.last().name, arguments) {
            ("empty", []) => (self.owner_type(path, context)?, &zero),
            ("from_bits_retain", [bits]) => (self.owner_type(path, context)?, bits),
            (_, [value]) => (self.named_type(path, context).ok()?, value),
            _ => return None,
        };
        let Ty::Declared(id, arguments) = self.ty(ty) else { return None };
        let item = self.item(id);
        let ItemKind::Struct(_, fields) = &item.kind else { return None };
        let [field] = &fields[..] else { return None };
        let inner = self.context_of(id, &arguments);
        Some(self.typed_value(&field.ty, &inner, value, context))
    }
}
