//! What a Rust file declares, as far as layouts and constants depend on it. Nothing here is resolved or evaluated,
//! so one summary serves every crate and configuration that the file is part of.

mod attributes;
mod expressions;
mod items;
mod macros;

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use shaderpact_contract::{Diagnostic, Location, Source};

pub(super) use self::attributes::{Attribute, Attributes};
pub(super) use self::expressions::{Argument, Binding, Expr, Operator, Path, TypeExpr};
use super::parse;

/// The declarations of one file.
pub(super) struct Summary {
    pub source: Arc<Source>,
    /// The first scope is the file itself. Each inline module, and each block that holds items, has another.
    pub scopes: Vec<Scope>,
}

impl Summary {
    pub fn new(source: Arc<Source>) -> Result<Arc<Self>, Diagnostic> {
        let scopes = parse::with_tokens(&source, |tokens| Ok(items::scopes(&parse::file(tokens)?, source.text())))?;
        Ok(Arc::new(Self { source, scopes }))
    }

    pub fn location(&self, span: &Range<usize>) -> Location {
        Location { source: Arc::clone(&self.source), span: span.clone() }
    }

    pub fn items(&self) -> impl Iterator<Item = &Item> {
        self.scopes.iter().flat_map(|scope| &scope.items).map(|item| &**item)
    }
}

#[derive(Default)]
pub(super) struct Scope {
    /// The inline modules and functions that lead to it, joined by `::`.
    pub label: String,
    /// The `#![…]` of a file.
    pub attributes: Attributes,
    pub items: Vec<Arc<Item>>,
    by_name: HashMap<String, Vec<usize>>,
}

impl Scope {
    /// The indices of the items with that name. Globs, blocks and macro calls have the empty name.
    pub fn named(&self, name: &str) -> &[usize] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }
}

pub(super) struct Item {
    pub name: String,
    pub span: Range<usize>,
    pub visibility: Visibility,
    pub attributes: Attributes,
    pub kind: ItemKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Visibility {
    Private,
    Crate,
    Public,
}

pub(super) enum ItemKind {
    Struct(Vec<Parameter>, Vec<Field>),
    Union(Vec<Parameter>, Vec<Field>),
    Enum(Vec<Parameter>, Vec<Variant>),
    Alias(Vec<Parameter>, TypeExpr),
    /// A `const`, an immutable `static` or a `const fn`.
    Value(Definition),
    /// A constant or a `const fn` in an `impl`.
    Associated(Arc<Impl>, Definition),
    /// A `mod`, with the index of its scope if it is inline.
    Module(Option<usize>),
    /// A function's body or a block in it, with the index of its scope.
    Block(usize),
    Import(Path),
    Glob(Path),
    ExternCrate(String),
    /// A function with `#[proc_macro_attribute]`.
    AttributeMacro,
    Include(IncludePath),
    Limits(shaderpact_contract::Call),
}

impl ItemKind {
    pub fn parameters(&self) -> &[Parameter] {
        match self {
            Self::Struct(list, _) | Self::Union(list, _) | Self::Enum(list, _) | Self::Alias(list, _) => list,
            _ => &[],
        }
    }

    pub fn definition(&self) -> Option<&Definition> {
        if let Self::Value(definition) | Self::Associated(_, definition) = self { Some(definition) } else { None }
    }
}

/// The argument of `include!`.
pub(super) struct IncludePath {
    /// Whether it starts from the folder of `Cargo.toml`, and not from that of the including file.
    pub from_package: bool,
    pub path: String,
}

/// A generic parameter other than a lifetime.
pub(super) struct Parameter {
    pub name: String,
    /// The type of a const parameter.
    pub ty: Option<TypeExpr>,
    pub default: Option<Argument>,
}

pub(super) struct Field {
    /// The name is empty in a tuple struct, since a field's number depends on the `cfg` of those before it.
    pub name: String,
    pub span: Range<usize>,
    pub attributes: Attributes,
    pub ty: TypeExpr,
    pub spelling: String,
}

pub(super) struct Variant {
    pub name: String,
    pub span: Range<usize>,
    pub attributes: Attributes,
    pub fields: Vec<Field>,
    pub discriminant: Option<Expr>,
}

pub(super) struct Definition {
    /// The generic parameters of a function.
    pub parameters: Vec<Parameter>,
    /// The name and type of each input of a function, including `self`. A constant has `None`.
    pub inputs: Option<Vec<(String, TypeExpr)>>,
    pub ty: TypeExpr,
    pub body: Expr,
}

/// The head of an `impl`.
pub(super) struct Impl {
    pub parameters: Vec<Parameter>,
    pub ty: TypeExpr,
    pub is_trait: bool,
}
