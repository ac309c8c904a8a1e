//! The global names of a shader.

use std::collections::HashMap;
use std::rc::Rc;

use crate::cursor::Cursor;
use crate::eval::{self, ConstValue, StructType, Symbols, ValueType};
use crate::fault::Fault;
use crate::{Preprocessed, Span, Token, Value};

/// What a global name refers to.
pub(super) enum Symbol {
    Scalar(Value),
    /// A constant vector, matrix, array or struct.
    Composite(Derived<ConstValue>),
    /// A `const` that has no value on the host, with the reason.
    Unevaluated(String),
    Variable,
    Struct {
        /// An index into `Layouts::declared`.
        index: usize,
        /// The type of its constants. A struct that holds a buffer reference has none.
        constant_type: Option<Rc<StructType>>,
    },
    /// A struct that has no layout, with the reason.
    OpaqueStruct(String),
    /// A `buffer_reference` block whose members have not been declared yet.
    ForwardDeclared,
    /// A `buffer_reference` block.
    Reference,
    Block,
    /// A name whose declaration has a fault that has been reported.
    Failed,
}

#[derive(Default)]
pub(super) struct Scope {
    names: HashMap<String, (Token, Symbol)>,
}

/// The result of an expression.
pub(super) struct Derived<T> {
    pub value: T,
    /// The names of the scalar constants and macros that went into it.
    pub depends_on: Vec<String>,
}

impl Scope {
    pub fn symbol(&self, name: &str) -> Option<&Symbol> {
        self.names.get(name).map(|(_, symbol)| symbol)
    }

    pub fn is_const(&self, name: &str) -> bool {
        matches!(self.symbol(name), Some(Symbol::Scalar(_) | Symbol::Composite(..) | Symbol::Unevaluated(_)))
    }

    /// Whether a name may be declared here. It is false if this same declaration has been read before.
    pub fn is_new(&self, text: &Preprocessed, token: &Token) -> Result<bool, Fault> {
        let name = text.text(token);
        match self.names.get(name) {
            None | Some((_, Symbol::ForwardDeclared | Symbol::Variable)) => Ok(true),
            Some((first, _)) if (first.span, first.site) == (token.span, token.site) => Ok(false),
            Some((first, _)) => Err(Fault::syntax(
                format!("`{name}` is already declared at {}", text.location(first.place())),
                token.place(),
            )),
        }
    }

    pub fn declare(&mut self, name: &str, token: Token, symbol: Symbol) {
        self.names.insert(name.to_owned(), (token, symbol));
    }

    pub fn declare_if_unknown(&mut self, name: &str, token: Token, symbol: Symbol) {
        self.names.entry(name.to_owned()).or_insert((token, symbol));
    }

    pub fn struct_type(&self, name: &str) -> Option<Rc<StructType>> {
        if let Symbol::Struct { constant_type, .. } = self.symbol(name)? { constant_type.clone() } else { None }
    }

    /// Evaluates an expression. It may be a list in braces if the `declared` type is given.
    pub fn evaluate(&self, expression: Cursor<'_>, declared: Option<&ValueType>) -> Result<Derived<ConstValue>, Fault> {
        let mut lookup = Lookup { scope: self, used: expression.text.macros_behind(expression.tokens) };
        let value = eval::evaluate(expression, declared, &mut lookup)?;
        let mut depends_on = lookup.used;
        depends_on.sort_unstable();
        depends_on.dedup();
        Ok(Derived { value, depends_on })
    }

    /// Evaluates a length, an offset or a binding, which must be at least `min`. `what` names it in messages.
    pub fn integer(&self, expression: Cursor<'_>, min: u32, what: impl Fn() -> String) -> Result<Derived<u32>, Fault> {
        let Derived { value, depends_on } = self.evaluate(expression, None).map_err(|fault| match fault.kind {
            crate::DiagnosticKind::Unsupported => {
                Fault { message: format!("{} is not fixed: {}", what(), fault.message), ..fault }
            }
            _ => fault,
        })?;
        let number = value.scalar().ok().and_then(Value::as_integer).and_then(|number| i32::try_from(number).ok());
        match number.filter(|&number| number >= min as i32) {
            Some(number) => Ok(Derived { value: number as u32, depends_on }),
            None => {
                let found = value.scalar().map_or_else(|why| why, |value| format!("it is {value}"));
                let message = format!("{} must be an integer from {min} to 2^31 - 1, but {found}", what());
                Err(Fault::syntax(message, expression.whole()))
            }
        }
    }
}

/// Looks names up for the evaluator, and records the constants that it uses.
struct Lookup<'a> {
    scope: &'a Scope,
    used: Vec<String>,
}

impl Symbols for Lookup<'_> {
    fn value(&mut self, name: &str, span: Span) -> Result<ConstValue, Fault> {
        match self.scope.symbol(name) {
            Some(Symbol::Scalar(value)) => {
                self.used.push(name.to_owned());
                Ok(ConstValue::Scalar(*value))
            }
            Some(Symbol::Composite(Derived { value, depends_on })) => {
                self.used.extend_from_slice(depends_on);
                Ok(value.clone())
            }
            Some(Symbol::Unevaluated(why)) => Err(Fault::unsupported(why, span)),
            Some(Symbol::Failed) => Err(Fault::earlier(name, span)),
            Some(_) => Err(Fault::unsupported(format!("`{name}` is not a constant"), span)),
            None if name.starts_with("gl_") => {
                Err(Fault::unsupported(format!("`{name}` is known only to the compiler"), span))
            }
            None => Err(Fault::unknown(name, span)),
        }
    }

    fn struct_type(&self, name: &str) -> Option<Rc<StructType>> {
        self.scope.struct_type(name)
    }
}
