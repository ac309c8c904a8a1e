//! Types whose names are resolved and whose generic arguments are substituted.

use shaderpact_contract::{MatrixOrder, Scalar};

use super::arithmetic::Constant;
use super::modules::{ItemId, ModuleId};
use super::names::{Namespace, Target};
use super::{Resolved, Resolver};
use crate::read::rust::syntax::{Argument, Expr, ItemKind, Parameter, Path, TypeExpr};

/// Equal types have equal ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct TypeId(usize);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Ty {
    /// `Scalar::Bool` is Rust's `bool`, of one byte.
    Scalar(Scalar),
    /// `u128` or `i128`.
    Int128,
    Unit,
    Array(TypeId, u32),
    /// A slice, or with `None` a `str` or a trait object.
    Unsized(Option<TypeId>),
    RawPointer(TypeId),
    /// A struct, a union or an enum, with its arguments.
    Declared(ItemId, Vec<TypeId>),
    Builtin(Builtin, Vec<TypeId>),
    /// The argument of a const parameter.
    Const(Scalar, i128),
    /// The types that a name may stand for under a `cfg` that is not known.
    OneOf(String, Vec<TypeId>),
    Tuple,
    /// A type that could not be resolved, with the reason. It is an error only where its layout is needed, and so not
    /// in `PhantomData<T>`.
    Unknown(String),
}

/// The types and functions from which the descriptions of known crates are built.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Builtin {
    /// `Vector<Component, COUNT, ALIGNMENT>`. An alignment below the component's has no effect.
    Vector,
    /// `Matrix<Vector, COUNT, ALIGNMENT>`, or `RowMatrix<…>`.
    Matrix(MatrixOrder),
    Half,
    /// `Wrapper<T>` is laid out as `T`, but an `Option` of it may be larger.
    Wrapper,
    NonZero,
    /// A reference, or an owning pointer that is never null.
    Pointer,
    Option,
    /// `List<T>` is a growable array.
    List,
    Phantom,
    SizeOf,
    AlignOf,
}

impl Builtin {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "Vector" => Self::Vector,
            "Matrix" => Self::Matrix(MatrixOrder::ColumnMajor),
            "RowMatrix" => Self::Matrix(MatrixOrder::RowMajor),
            "Half" => Self::Half,
            "Wrapper" => Self::Wrapper,
            "NonZero" => Self::NonZero,
            "Pointer" => Self::Pointer,
            "Option" => Self::Option,
            "List" => Self::List,
            "Phantom" => Self::Phantom,
            "size_of" => Self::SizeOf,
            "align_of" => Self::AlignOf,
            _ => return None,
        })
    }
}

/// Where a type or an expression is written, and what its parameters and local names stand for.
#[derive(Clone)]
pub(super) struct Context {
    pub module: ModuleId,
    /// The generic parameters and `Self`. A later name shadows an earlier one.
    pub types: Vec<(String, TypeId)>,
    pub values: Vec<(String, Constant)>,
}

impl Context {
    pub fn new(module: ModuleId) -> Self {
        Self { module, types: Vec::new(), values: Vec::new() }
    }

    pub fn parameter(&self, name: &str) -> Option<TypeId> {
        self.types.iter().rfind(|(bound, _)| bound == name).map(|&(_, ty)| ty)
    }

    pub fn bind(&mut self, parameters: &[Parameter], arguments: &[TypeId]) {
        self.types.extend(parameters.iter().map(|parameter| parameter.name.clone()).zip(arguments.iter().copied()));
    }
}

fn primitive(name: &str, pointer_size: u32) -> Option<Ty> {
    Some(Ty::Scalar(match (name, pointer_size) {
        ("bool", _) => Scalar::Bool,
        ("i8", _) => Scalar::I8,
        ("u8", _) => Scalar::U8,
        ("i16", _) => Scalar::I16,
        ("u16", _) => Scalar::U16,
        ("i32", _) | ("isize", 4) => Scalar::I32,
        ("u32" | "char", _) | ("usize", 4) => Scalar::U32,
        ("i64" | "isize", _) => Scalar::I64,
        ("u64" | "usize", _) => Scalar::U64,
        ("f16", _) => Scalar::F16,
        ("f32", _) => Scalar::F32,
        ("f64", _) => Scalar::F64,
        ("i128" | "u128", _) => return Some(Ty::Int128),
        ("str", _) => return Some(Ty::Unsized(None)),
        _ => return None,
    }))
}

pub(super) fn is_primitive(name: &str) -> bool {
    primitive(name, 8).is_some()
}

impl Resolver<'_> {
    pub(super) fn intern(&mut self, ty: Ty) -> TypeId {
        *self.type_ids.entry(ty).or_insert_with_key(|ty| {
            self.types.push(ty.clone());
            TypeId(self.types.len() - 1)
        })
    }

    pub(super) fn ty(&self, id: TypeId) -> Ty {
        self.types[id.0].clone()
    }

    /// The primitive number or `bool` of that name.
    pub(super) fn scalar_named(&self, name: &str) -> Option<Scalar> {
        match primitive(name, self.reader.cargo.target.pointer_size())? {
            Ty::Scalar(scalar) => Some(scalar),
            _ => None,
        }
    }

    pub(super) fn usize(&self) -> Scalar {
        if self.reader.cargo.target.pointer_size() == 4 { Scalar::U32 } else { Scalar::U64 }
    }

    pub(super) fn type_of(&mut self, written: &TypeExpr, context: &Context) -> TypeId {
        let ty = self.step(|this| {
            Ok(match written {
                TypeExpr::Path(path) => this.named_type(path, context).map(|id| this.ty(id))?,
                TypeExpr::Array(element, length) => {
                    Ty::Array(this.type_of(element, context), this.length(length, context)?)
                }
                TypeExpr::Slice(element) => Ty::Unsized(Some(this.type_of(element, context))),
                TypeExpr::Reference(target) => Ty::Builtin(Builtin::Pointer, vec![this.type_of(target, context)]),
                TypeExpr::Pointer(target) => Ty::RawPointer(this.type_of(target, context)),
                TypeExpr::Function => Ty::Builtin(Builtin::Pointer, vec![this.intern(Ty::Unit)]),
                TypeExpr::TraitObject => Ty::Unsized(None),
                TypeExpr::Unit => Ty::Unit,
                TypeExpr::Tuple => Ty::Tuple,
                TypeExpr::Unsupported(what) => return Err(format!("{what} cannot be resolved from source")),
            })
        });
        self.intern(ty.unwrap_or_else(Ty::Unknown))
    }

    pub(super) fn length(&mut self, length: &Expr, context: &Context) -> Resolved<u32> {
        let length = self.evaluate(length, context, Some(self.usize()))?.integer()?;
        u32::try_from(length).map_err(|_| format!("the length {length} does not fit in 32 bits"))
    }

    pub(super) fn named_type(&mut self, path: &Path, context: &Context) -> Resolved<TypeId> {
        if let Some(bound) = context.parameter(&path.segments[0].name) {
            return path.as_name().map(|_| bound).ok_or_else(|| format!("`{path}` is an associated type"));
        }
        let targets = self.resolve(context.module, path, Namespace::Types);
        // A module such as `std::f32` does not hide the primitive of its name.
        let is_hidden = targets.as_ref().is_ok_and(|targets| !matches!(targets[0], Target::Module(_)));
        let is_plain = path.as_name().is_some() || path.segments.iter().any(|segment| segment.name == "primitive");
        if let Some(ty) = primitive(&path.last().name, self.reader.cargo.target.pointer_size())
            && is_plain
            && !is_hidden
        {
            return Ok(self.intern(ty));
        }
        let mut types = Vec::new();
        for target in targets? {
            let ty = self.instantiate(target, path, context)?;
            types.extend((!types.contains(&ty)).then_some(ty));
        }
        Ok(if let [only] = types[..] { only } else { self.intern(Ty::OneOf(path.to_string(), types)) })
    }

    /// The type that a target names, with the generic arguments at the end of `path`.
    pub(super) fn instantiate(&mut self, target: Target, path: &Path, context: &Context) -> Resolved<TypeId> {
        let written = &path.last().arguments;
        match target {
            Target::Builtin(builtin) => {
                let is_count = |position| position > 0 && matches!(builtin, Builtin::Vector | Builtin::Matrix(_));
                let arguments = written.iter().enumerate().map(|(position, argument)| {
                    self.argument(argument, is_count(position).then_some(self.usize()), context)
                });
                let ty = Ty::Builtin(builtin, arguments.collect());
                Ok(self.intern(ty))
            }
            Target::Item(id) => {
                let item = self.item(id);
                let mut inner = Context::new(id.module);
                self.bind_arguments(&item.name, item.kind.parameters(), written, context, &mut inner)?;
                match &item.kind {
                    ItemKind::Alias(_, aliased) => self.without_cycle(id, |this| Ok(this.type_of(aliased, &inner))),
                    _ => Ok(self.intern(Ty::Declared(id, inner.types.iter().map(|&(_, ty)| ty).collect()))),
                }
            }
            _ => Err(format!("`{path}` is not a type")),
        }
    }

    /// Gives each parameter the argument that is written in `outer`, or else its default.
    pub(super) fn bind_arguments(
        &mut self,
        name: &str,
        parameters: &[Parameter],
        written: &[Argument],
        outer: &Context,
        inner: &mut Context,
    ) -> Resolved<()> {
        for (position, parameter) in parameters.iter().enumerate() {
            let scalar = parameter.ty.as_ref().map(|ty| self.type_of(ty, inner)).and_then(|ty| self.scalar_of(ty));
            let argument = match (written.get(position), &parameter.default) {
                (Some(argument), _) => self.argument(argument, scalar, outer),
                (None, Some(default)) => self.argument(default, scalar, inner),
                (None, None) => return Err(format!("`{name}` is generic, and its `{}` is not given", parameter.name)),
            };
            inner.types.push((parameter.name.clone(), argument));
        }
        Ok(())
    }

    /// Resolves a generic argument. For a const parameter, `scalar` is the parameter's type.
    pub(super) fn argument(&mut self, argument: &Argument, scalar: Option<Scalar>, context: &Context) -> TypeId {
        let value = match (argument, scalar) {
            (Argument::Type(TypeExpr::Path(path)), Some(_)) => {
                self.evaluate(&Expr::Path(path.clone()), context, scalar)
            }
            (Argument::Type(ty), _) => return self.type_of(ty, context),
            (Argument::Const(value), _) => self.evaluate(value, context, scalar),
        };
        let number = value.and_then(|value| value.cast(Scalar::I64)?.integer());
        self.intern(number.map_or_else(Ty::Unknown, |number| Ty::Const(scalar.unwrap_or(Scalar::I64), number)))
    }

    /// The primitive type in which a constant of this type is evaluated.
    pub(super) fn scalar_of(&self, ty: TypeId) -> Option<Scalar> {
        match &self.types[ty.0] {
            Ty::Scalar(scalar) => Some(*scalar),
            Ty::Builtin(Builtin::Pointer | Builtin::NonZero, arguments) => self.scalar_of(*arguments.first()?),
            _ => None,
        }
    }

    /// The context of the fields and discriminants of a declared type.
    pub(super) fn context_of(&mut self, id: ItemId, arguments: &[TypeId]) -> Context {
        let mut context = Context::new(id.module);
        context.bind(self.item(id).kind.parameters(), arguments);
        context.types.push(("Self".to_owned(), self.intern(Ty::Declared(id, arguments.to_vec()))));
        context
    }
}
