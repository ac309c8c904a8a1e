//! `const` declarations and object-like `#define`s.

use super::Parser;
use super::scope::{Derived, Symbol};
use crate::cursor::Cursor;
use crate::eval::{self, BaseType, ConstValue, ValueType};
use crate::fault::{Cause, Fault};
use crate::shape::Shape;
use crate::{Composite, Constant, ConstantKind, DiagnosticKind, Macro, PipelineConstant, Preprocessed, Token};

/// One name of a `const` declaration.
pub(super) struct ConstDeclaration<'a> {
    pub name: &'a str,
    pub token: Token,
    pub type_name: &'a str,
    /// The number of array dimensions.
    pub rank: usize,
    pub initializer: Cursor<'a>,
}

/// A scalar constant with its position among the tokens, by which `const`s and `#define`s are put in one order.
pub(super) struct PositionedConstant {
    pub position: usize,
    pub constant: Constant,
}

/// A constant that was added to the contract, as an index into the list of its kind.
pub(super) enum Exported {
    Scalar(usize),
    Composite(usize),
    Pipeline(usize),
}

impl Parser<'_> {
    /// Declares a `const`. With a `constant_id`, it is a specialization constant.
    pub(super) fn constant(
        &mut self,
        declaration: &ConstDeclaration<'_>,
        constant_id: Option<Cursor<'_>>,
    ) -> Option<Exported> {
        let ConstDeclaration { name, token, initializer, .. } = *declaration;
        if !self.scope.is_new(self.text, &token).map_err(|fault| self.report(fault)).ok()? {
            return None;
        }
        let result = self.initial_value(declaration);
        if let Some(id) = constant_id {
            return self.specialization_constant(declaration, id, result.ok().map(|default| default.value));
        }
        match result {
            Ok(Derived { value: ConstValue::Scalar(value), depends_on }) => {
                self.scope.declare(name, token, Symbol::Scalar(value));
                let constant = Constant {
                    name: name.to_owned(),
                    doc: String::new(),
                    location: self.text.location(token.place()),
                    initializer: self.text.location(initializer.whole()),
                    kind: ConstantKind::Const,
                    is_default: false,
                    value,
                    depends_on,
                };
                self.constants.push(PositionedConstant { position: self.cursor.at, constant });
                Some(Exported::Scalar(self.constants.len() - 1))
            }
            Ok(composite) => {
                let exported = self.composite(name, token, &composite.value);
                self.scope.declare(name, token, Symbol::Composite(composite));
                exported
            }
            Err(fault) if fault.kind == DiagnosticKind::Unsupported => {
                self.record_skipped(name, token.place(), &fault.message);
                self.scope.declare(name, token, Symbol::Unevaluated(fault.message));
                None
            }
            Err(fault) => {
                self.fail(name, token, in_constant(name, fault));
                None
            }
        }
    }

    pub(super) fn doc_of(&mut self, constant: Exported) -> &mut String {
        match constant {
            Exported::Scalar(index) => &mut self.constants[index].constant.doc,
            Exported::Composite(index) => &mut self.contract.composites[index].doc,
            Exported::Pipeline(index) => &mut self.contract.pipeline_constants[index].doc,
        }
    }

    fn composite(&mut self, name: &str, token: Token, data: &ConstValue) -> Option<Exported> {
        if matches!(data.base_type(), BaseType::Struct(_)) {
            self.record_skipped(name, token.place(), format!("`{name}` is a struct"));
            return None;
        }
        let Some((ty, values)) = data.flattened(self.remaining_components) else {
            let why = format!("constant arrays may have {} components in all", Composite::MAX_VALUES);
            self.record_skipped(name, token.place(), why);
            return None;
        };
        self.remaining_components = self.remaining_components.saturating_sub(values.len());
        let location = self.text.location(token.place());
        self.contract.composites.push(Composite { name: name.to_owned(), doc: String::new(), location, ty, values });
        Some(Exported::Composite(self.contract.composites.len() - 1))
    }

    /// The includer may define the id and the default, so it is no fault if either cannot be evaluated.
    fn specialization_constant(
        &mut self,
        &ConstDeclaration { name, token, type_name, .. }: &ConstDeclaration<'_>,
        id: Cursor<'_>,
        default: Option<ConstValue>,
    ) -> Option<Exported> {
        let why = format!("`{name}` is a specialization constant, whose value is chosen when a pipeline is created");
        self.scope.declare(name, token, Symbol::Unevaluated(why));
        let Some(Shape::Scalar(scalar)) = Shape::from_name(type_name) else {
            self.record_skipped(name, token.place(), "a specialization constant must be a scalar");
            return None;
        };
        self.contract.pipeline_constants.push(PipelineConstant {
            name: name.to_owned(),
            doc: String::new(),
            location: self.text.location(token.place()),
            id: self.scope.integer(id, 0, String::new).ok().map(|id| id.value),
            is_override: false,
            scalar,
            default: default.and_then(|data| data.scalar().ok()),
        });
        Some(Exported::Pipeline(self.contract.pipeline_constants.len() - 1))
    }

    fn initial_value(&self, declaration: &ConstDeclaration<'_>) -> Result<Derived<ConstValue>, Fault> {
        let ConstDeclaration { name, token, type_name, rank, initializer } = *declaration;
        let base = match (Shape::from_name(type_name), self.scope.struct_type(type_name)) {
            (Some(shape), _) => BaseType::Shape(shape),
            (None, Some(ty)) => BaseType::Struct(ty),
            _ if type_name != "struct" && self.scope.symbol(type_name).is_none() => {
                return Err(Fault::unknown(type_name, token.place()));
            }
            _ => return Err(Fault::unsupported(format!("`{name}` is a struct"), token.place())),
        };
        let ty = ValueType { base, rank };
        let evaluated = self.scope.evaluate(initializer, Some(&ty));
        let Derived { value, depends_on } = evaluated.map_err(|fault| {
            if is_only_skipped(&ty, &fault) { Fault::unsupported(fault.message, fault.span) } else { fault }
        })?;
        let value = match (&ty.base, self.options.override_of(name)) {
            (&BaseType::Shape(shape), Some(replacement)) if rank == 0 => eval::convert(replacement, shape),
            _ => ty.assign(&value),
        };
        Ok(Derived { value: value.map_err(|message| Fault::syntax(message, initializer.whole()))?, depends_on })
    }

    /// Adds each macro that is still defined at the end and expands to a constant.
    pub(super) fn defines(&mut self, scratch: &mut Preprocessed) {
        for index in self.text.final_macros() {
            let define = &self.text.macros[index];
            if define.parameters.is_some() || define.body.is_empty() || define.is_include_guard {
                continue;
            }
            match self.define_value(define, scratch) {
                Ok(derived) => self.add_define(define, derived),
                Err(fault) if fault.kind == DiagnosticKind::Limit => return self.report(fault),
                Err(fault) if fault.kind == DiagnosticKind::Undefined => {
                    // A macro that uses this one then sees a name that has failed, and not the same fault again.
                    scratch.mark_evaluated(&define.name);
                    self.fail(&define.name, Token::at(define.span), in_constant(&define.name, fault));
                }
                Err(fault) => {
                    let reason = format!("it is not a constant expression: {}", fault.message);
                    self.record_skipped(&define.name, define.span, reason);
                }
            }
        }
    }

    fn add_define(&mut self, define: &Macro, Derived { value, depends_on }: Derived<ConstValue>) {
        let token = Token::at(define.span);
        let doc = self.text.doc(define.directive, define.directive);
        match value {
            // `#define X X` lets `#ifdef` see a const. A macro with another value would hide the const from later code.
            ConstValue::Scalar(value) if self.scope.is_const(&define.name) => {
                let symbol = self.scope.symbol(&define.name);
                let is_same = matches!(symbol, Some(Symbol::Scalar(declared)) if declared.stored() == value.stored());
                if !is_same && let Err(fault) = self.scope.is_new(self.text, &token) {
                    self.report(fault);
                }
            }
            ConstValue::Scalar(value) => {
                self.scope.declare(&define.name, token, Symbol::Scalar(value));
                let constant = Constant {
                    name: define.name.clone(),
                    doc,
                    location: self.text.location(define.span),
                    initializer: self.text.location(define.body[0].span.to(define.directive)),
                    kind: ConstantKind::Define,
                    is_default: define.is_default,
                    value,
                    depends_on,
                };
                self.constants.push(PositionedConstant { position: define.position, constant });
            }
            _ if self.scope.symbol(&define.name).is_some() => {}
            composite => {
                if let Some(exported) = self.composite(&define.name, token, &composite) {
                    *self.doc_of(exported) = doc;
                }
            }
        }
    }

    fn define_value(&self, define: &Macro, scratch: &mut Preprocessed) -> Result<Derived<ConstValue>, Fault> {
        let tokens = scratch.replacement(define)?;
        let mut cursor = Cursor::new(scratch, &tokens, define.span);
        let derived = self.scope.evaluate(cursor, None)?;
        // A body that is one token or one bracket has the same value in any expression, whatever operators surround it.
        let is_one_operand = cursor.skip().is_ok() && cursor.is_done();
        if is_one_operand && derived.value.scalar().is_ok() && !self.scope.is_const(&define.name) {
            scratch.mark_evaluated(&define.name);
        }
        Ok(derived)
    }
}

/// Whether a fault in the initializer of a constant of this type only leaves the constant out of the contract.
fn is_only_skipped(ty: &ValueType, fault: &Fault) -> bool {
    match ty.base {
        // The host gets no struct constant, so nothing is lost unless another declaration uses it.
        BaseType::Struct(_) => true,
        // The includer may define what a table is made of, and the rest of the header is of use without it.
        BaseType::Shape(shape) => {
            fault.cause == Cause::UnknownName && (ty.rank > 1 || matches!(shape, Shape::Matrix(..)))
        }
    }
}

fn in_constant(name: &str, fault: Fault) -> Fault {
    Fault { message: format!("in `{name}`: {}", fault.message), ..fault }
}
