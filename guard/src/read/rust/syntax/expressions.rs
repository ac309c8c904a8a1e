//! Types and constant expressions, as they are written.

use std::cmp::Ordering;
use std::fmt;

use syn::{BinOp, GenericArgument, Lit, PathArguments, Stmt, UnOp};

use super::attributes::{Attributes, predicate};
use crate::read::rust::cfg::Cfg;

/// The deepest type or expression that is kept. Dropping a summary recurses on the caller's stack, which may be small.
const MAX_DEPTH: usize = 256;

#[derive(Clone, Debug, Default)]
pub(in crate::read::rust) struct Path {
    /// Whether it starts with `::`.
    pub is_global: bool,
    pub segments: Vec<Segment>,
}

#[derive(Clone, Debug)]
pub(in crate::read::rust) struct Segment {
    pub name: String,
    pub arguments: Vec<Argument>,
}

/// A generic argument. The name of a constant reads as a type until the parameter is known.
#[derive(Clone, Debug)]
pub(in crate::read::rust) enum Argument {
    Type(TypeExpr),
    Const(Expr),
}

#[derive(Clone, Debug)]
pub(in crate::read::rust) enum TypeExpr {
    Path(Path),
    Array(Box<TypeExpr>, Box<Expr>),
    Slice(Box<TypeExpr>),
    Reference(Box<TypeExpr>),
    Pointer(Box<TypeExpr>),
    Function,
    TraitObject,
    Unit,
    Tuple,
    /// Anything else, with a description for messages.
    Unsupported(&'static str),
}

#[derive(Clone, Debug)]
pub(in crate::read::rust) enum Expr {
    Bool(bool),
    /// The value and the suffix.
    Integer(i128, String),
    /// The digits and the suffix. They are rounded once, when the type is known.
    Float(String, String),
    Path(Path),
    Negate(Box<Expr>),
    Not(Box<Expr>),
    Binary(Operator, Box<[Expr; 2]>),
    Cast(Box<Expr>, TypeExpr),
    Call(Path, Vec<Expr>),
    /// The receiver is the first argument.
    Method(String, Vec<Expr>),
    /// A field of a tuple struct.
    Field(Box<Expr>),
    /// An array, of which only the length matters.
    Array(Box<Expr>),
    If(Box<[Expr; 3]>),
    /// The `let`s of a block, and its value.
    Block(Vec<Binding>, Box<Expr>),
    Cfg(Cfg),
    /// Anything else, with a description for messages.
    Unsupported(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::read::rust) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    Compare(Comparison),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::read::rust) enum Comparison {
    Less,
    LessOrEqual,
    Equal,
    NotEqual,
    GreaterOrEqual,
    Greater,
}

impl Comparison {
    pub fn holds_for(self, order: Ordering) -> bool {
        match self {
            Self::Less => order.is_lt(),
            Self::LessOrEqual => order.is_le(),
            Self::Equal => order.is_eq(),
            Self::NotEqual => order.is_ne(),
            Self::GreaterOrEqual => order.is_ge(),
            Self::Greater => order.is_gt(),
        }
    }
}

/// A `let` or a `const` in a block.
#[derive(Clone, Debug)]
pub(in crate::read::rust) struct Binding {
    pub name: String,
    pub ty: Option<TypeExpr>,
    pub value: Expr,
}

/// An identifier without its `r#`.
pub(super) fn name_of(ident: &syn::Ident) -> String {
    let name = ident.to_string();
    name.strip_prefix("r#").map(str::to_owned).unwrap_or(name)
}

impl Path {
    pub fn of(name: &str) -> Self {
        Self::default().join(name.to_owned())
    }

    pub fn join(mut self, name: String) -> Self {
        self.segments.push(Segment { name, arguments: Vec::new() });
        self
    }

    /// The name, if the path is a single name.
    pub fn as_name(&self) -> Option<&str> {
        match &*self.segments {
            [only] if !self.is_global => Some(&only.name),
            _ => None,
        }
    }

    pub fn last(&self) -> &Segment {
        self.segments.last().expect("a path has a segment")
    }

    fn new(path: &syn::Path, depth: usize) -> Self {
        let argument = |argument: &GenericArgument| match argument {
            GenericArgument::Type(ty) => Some(Argument::Type(TypeExpr::nested(ty, depth))),
            GenericArgument::Const(value) => Some(Argument::Const(Expr::nested(value, depth))),
            _ => None,
        };
        let segment = |segment: &syn::PathSegment| Segment {
            name: name_of(&segment.ident),
            arguments: match &segment.arguments {
                PathArguments::AngleBracketed(list) => list.args.iter().filter_map(argument).collect(),
                _ => Vec::new(),
            },
        };
        Self { is_global: path.leading_colon.is_some(), segments: path.segments.iter().map(segment).collect() }
    }
}

/// The array type in `<… as UnlessOveraligned<_, Array>>::…`. Generated code uses that to choose between a type of
/// `glam` and an array, and either choice has the array's size and alignment.
fn array_of_choice(path: &syn::Path) -> Option<&syn::Type> {
    let choice = path.segments.first().filter(|segment| segment.ident == "UnlessOveraligned")?;
    let PathArguments::AngleBracketed(list) = &choice.arguments else { return None };
    if let GenericArgument::Type(array) = list.args.get(1)? { Some(array) } else { None }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.segments.iter().map(|segment| &*segment.name).collect::<Vec<_>>().join("::"))
    }
}

impl TypeExpr {
    pub fn new(ty: &syn::Type) -> Self {
        Self::nested(ty, 0)
    }

    fn nested(ty: &syn::Type, depth: usize) -> Self {
        let depth = depth + 1;
        let inner = |ty| Box::new(Self::nested(ty, depth));
        match ty {
            _ if depth > MAX_DEPTH => Self::Unsupported("a type that nests deeper than the limit of 256"),
            syn::Type::Path(path) if path.qself.is_some() => match array_of_choice(&path.path) {
                Some(array) => *inner(array),
                None => Self::Unsupported("an associated type"),
            },
            syn::Type::Path(path) => Self::Path(Path::new(&path.path, depth)),
            syn::Type::Array(array) => Self::Array(inner(&array.elem), Box::new(Expr::nested(&array.len, depth))),
            syn::Type::Slice(slice) => Self::Slice(inner(&slice.elem)),
            syn::Type::Reference(reference) => Self::Reference(inner(&reference.elem)),
            syn::Type::Ptr(pointer) => Self::Pointer(inner(&pointer.elem)),
            syn::Type::Paren(paren) => *inner(&paren.elem),
            syn::Type::FnPtr(_) => Self::Function,
            syn::Type::TraitObject(_) => Self::TraitObject,
            syn::Type::Tuple(tuple) if tuple.elems.is_empty() => Self::Unit,
            syn::Type::Tuple(_) => Self::Tuple,
            syn::Type::Macro(_) => Self::Unsupported("a type that a macro writes"),
            _ => Self::Unsupported("this kind of type"),
        }
    }
}

impl Expr {
    pub fn new(expr: &syn::Expr) -> Self {
        Self::nested(expr, 0)
    }

    pub fn of_body(block: &syn::Block) -> Self {
        Self::block(block, 0)
    }

    fn nested(expr: &syn::Expr, depth: usize) -> Self {
        let depth = depth + 1;
        let inner = |expr| Self::nested(expr, depth);
        let boxed = |expr| Box::new(inner(expr));
        match expr {
            _ if depth > MAX_DEPTH => Self::Unsupported("an expression that nests deeper than the limit of 256"),
            syn::Expr::Lit(literal) => Self::literal(&literal.lit),
            syn::Expr::Path(path) if path.qself.is_none() => Self::Path(Path::new(&path.path, depth)),
            syn::Expr::Paren(paren) => inner(&paren.expr),
            syn::Expr::Reference(reference) => inner(&reference.expr),
            syn::Expr::Unary(unary) => match unary.op {
                UnOp::Neg(_) => Self::Negate(boxed(&unary.expr)),
                UnOp::Not(_) => Self::Not(boxed(&unary.expr)),
                _ => inner(&unary.expr),
            },
            syn::Expr::Binary(binary) => match operator(&binary.op) {
                Some(operator) => Self::Binary(operator, Box::new([inner(&binary.left), inner(&binary.right)])),
                None => Self::Unsupported("an assignment"),
            },
            syn::Expr::Cast(cast) => Self::Cast(boxed(&cast.expr), TypeExpr::nested(&cast.ty, depth)),
            syn::Expr::Call(call) => match inner(&call.func) {
                Self::Path(path) => Self::Call(path, call.args.iter().map(inner).collect()),
                _ => Self::Unsupported("this kind of call"),
            },
            syn::Expr::MethodCall(call) => {
                let arguments = [&*call.receiver].into_iter().chain(&call.args);
                Self::Method(name_of(&call.method), arguments.map(inner).collect())
            }
            syn::Expr::Field(field) if matches!(field.member, syn::Member::Unnamed(_)) => {
                Self::Field(boxed(&field.base))
            }
            syn::Expr::Repeat(repeat) => Self::Array(boxed(&repeat.len)),
            syn::Expr::Array(array) if array.elems.iter().any(has_condition) => {
                Self::Unsupported("an array with elements under `cfg`")
            }
            syn::Expr::Array(array) => Self::Array(Box::new(Self::Integer(array.elems.len() as i128, String::new()))),
            syn::Expr::If(syn::ExprIf { cond, then_branch, else_branch: Some((_, otherwise)), .. }) => {
                Self::If(Box::new([inner(cond), Self::block(then_branch, depth), inner(otherwise)]))
            }
            syn::Expr::Block(syn::ExprBlock { block, .. })
            | syn::Expr::Const(syn::ExprConst { block, .. })
            | syn::Expr::Unsafe(syn::ExprUnsafe { block, .. }) => Self::block(block, depth),
            syn::Expr::Macro(call) if call.mac.path.is_ident("cfg") => {
                call.mac.parse_body_with(predicate).map_or(Self::Unsupported("this `cfg!`"), Self::Cfg)
            }
            syn::Expr::Macro(_) => Self::Unsupported("a macro call"),
            _ => Self::Unsupported("this kind of expression"),
        }
    }

    fn literal(literal: &Lit) -> Self {
        match literal {
            Lit::Bool(truth) => Self::Bool(truth.value),
            Lit::Byte(byte) => Self::Integer(byte.value().into(), "u8".to_owned()),
            Lit::Char(character) => Self::Integer(u32::from(character.value()).into(), "u32".to_owned()),
            Lit::Float(number) => Self::Float(number.base10_digits().to_owned(), number.suffix().to_owned()),
            Lit::Int(number) if number.suffix().starts_with('f') => {
                Self::Float(number.base10_digits().to_owned(), number.suffix().to_owned())
            }
            Lit::Int(number) => match number.base10_parse() {
                Ok(value) => Self::Integer(value, number.suffix().to_owned()),
                Err(_) => Self::Unsupported("a number of 128 bits"),
            },
            _ => Self::Unsupported("text"),
        }
    }

    fn block(block: &syn::Block, depth: usize) -> Self {
        let unsupported = Self::Unsupported("a block with statements other than `let`, `const` and `assert!`");
        let Some((Stmt::Expr(value, None), statements)) = block.stmts.split_last() else { return unsupported };
        let binding = |statement: &Stmt| match statement {
            Stmt::Local(syn::Local { attrs, pat, init: Some(init), .. }) if attrs.is_empty() => {
                let (pattern, ty) = match pat {
                    syn::Pat::Type(typed) => (&*typed.pat, Some(TypeExpr::nested(&typed.ty, depth))),
                    _ => (pat, None),
                };
                let syn::Pat::Ident(name) = pattern else { return None };
                Some(Binding { name: name_of(&name.ident), ty, value: Self::nested(&init.expr, depth) })
            }
            Stmt::Item(syn::Item::Const(item)) if Attributes::new(&item.attrs).0.is_empty() => Some(Binding {
                name: name_of(&item.ident),
                ty: Some(TypeExpr::nested(&item.ty, depth)),
                value: Self::nested(&item.expr, depth),
            }),
            _ => None,
        };
        let is_assertion = |statement: &Stmt| match statement {
            Stmt::Macro(call) => call.mac.path.is_ident("assert") || call.mac.path.is_ident("debug_assert"),
            _ => false,
        };
        match statements.iter().filter(|statement| !is_assertion(statement)).map(binding).collect() {
            Some(bindings) => Self::Block(bindings, Box::new(Self::nested(value, depth))),
            None => unsupported,
        }
    }
}

/// Whether an element of an array has an attribute, which is taken to be a `cfg` that may remove it.
fn has_condition(element: &syn::Expr) -> bool {
    struct Finder(bool);
    impl syn::visit::Visit<'_> for Finder {
        fn visit_attribute(&mut self, _: &syn::Attribute) {
            self.0 = true;
        }
    }
    let mut finder = Finder(false);
    syn::visit::visit_expr(&mut finder, element);
    finder.0
}

fn operator(operator: &BinOp) -> Option<Operator> {
    Some(match operator {
        BinOp::Add(_) => Operator::Add,
        BinOp::Sub(_) => Operator::Subtract,
        BinOp::Mul(_) => Operator::Multiply,
        BinOp::Div(_) => Operator::Divide,
        BinOp::Rem(_) => Operator::Remainder,
        BinOp::And(_) | BinOp::BitAnd(_) => Operator::And,
        BinOp::Or(_) | BinOp::BitOr(_) => Operator::Or,
        BinOp::BitXor(_) => Operator::Xor,
        BinOp::Shl(_) => Operator::ShiftLeft,
        BinOp::Shr(_) => Operator::ShiftRight,
        BinOp::Lt(_) => Operator::Compare(Comparison::Less),
        BinOp::Le(_) => Operator::Compare(Comparison::LessOrEqual),
        BinOp::Eq(_) => Operator::Compare(Comparison::Equal),
        BinOp::Ne(_) => Operator::Compare(Comparison::NotEqual),
        BinOp::Ge(_) => Operator::Compare(Comparison::GreaterOrEqual),
        BinOp::Gt(_) => Operator::Compare(Comparison::Greater),
        _ => return None,
    })
}
