//! `const` declarations and object-like `#define`s.

use super::scope::{Derived, Meaning};
use super::{Parser, comments};
use crate::cursor::Cursor;
use crate::eval::{self, Data};
use crate::fault::Fault;
use crate::shape::Shape;
use crate::{Constant, ConstantKind, DiagnosticKind, Macro, Preprocessed, Token, Value};

impl Parser<'_> {
    /// Declares a `const`, given the name of its type and how many array dimensions it has.
    pub(super) fn constant(
        &mut self,
        name: &str,
        token: Token,
        ty: (&str, usize),
        initializer: Cursor<'_>,
        specialization: bool,
    ) {
        match self.scope.is_new(self.text, &token) {
            Ok(true) => {}
            Ok(false) => return,
            Err(fault) => return self.report(fault),
        }
        let result = if specialization {
            let why =
                format!("`{name}` is a specialization constant, whose value is chosen when a pipeline is created");
            Err(Fault::unsupported(why, token.place()))
        } else {
            self.initial_value(name, token, ty, initializer)
        };
        match result {
            Ok((Data::Scalar(value), depends_on)) => {
                self.scope.declare(name, token, Meaning::Scalar(value));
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
                self.constants.push((self.cursor.at, constant));
            }
            Ok((data, depends_on)) => {
                self.leave_out(name, token.place(), "only scalar constants are exported");
                self.scope.declare(name, token, Meaning::Composite(data, depends_on));
            }
            Err(fault) if fault.kind == DiagnosticKind::Unsupported => {
                self.leave_out(name, token.place(), &fault.message);
                self.scope.declare(name, token, Meaning::Unfixed(fault.message));
            }
            Err(fault) => self.fail(name, token, about(name, fault)),
        }
    }

    fn initial_value(
        &self,
        name: &str,
        token: Token,
        (type_name, rank): (&str, usize),
        initializer: Cursor<'_>,
    ) -> Result<Derived<Data>, Fault> {
        let shape = match Shape::from_name(type_name) {
            Some(shape @ (Shape::Scalar(_) | Shape::Vector(..))) if rank <= 1 => shape,
            None if type_name != "struct" && self.scope.meaning(type_name).is_none() => {
                return Err(Fault::unknown(type_name, token.place()));
            }
            _ => {
                return Err(Fault::unsupported(
                    format!("`{name}` is a matrix, a struct or an array of arrays"),
                    token.place(),
                ));
            }
        };
        let (data, names) = self.scope.evaluate(initializer, Some((shape, rank == 1)))?;
        let data = match (data, self.options.override_of(name)) {
            (array @ Data::Array(_), _) if rank == 1 => Ok(array),
            _ if rank == 1 => Err("expected an array".to_owned()),
            (_, Some(value)) => eval::convert(value, shape),
            (data, None) => data.assign(shape),
        };
        Ok((data.map_err(|message| Fault::syntax(message, initializer.whole()))?, names))
    }

    /// Adds each macro that is still defined at the end and expands to a scalar constant.
    pub(super) fn defines(&mut self, scratch: &mut Preprocessed) {
        for index in self.text.final_macros() {
            let define = &self.text.macros[index];
            if define.parameters.is_some() || define.body.is_empty() || define.is_include_guard {
                continue;
            }
            let token = Token::at(define.span);
            match self.define_value(define, scratch) {
                // `#define X X` lets `#ifdef` see a const. Any other macro of a const's name hides it from later code.
                Ok((value, _)) if self.scope.is_const(&define.name) => {
                    if !matches!(self.scope.meaning(&define.name), Some(Meaning::Scalar(same)) if same.stored() == value.stored())
                        && let Err(fault) = self.scope.is_new(self.text, &token)
                    {
                        self.report(fault);
                    }
                }
                Ok((value, depends_on)) => {
                    self.scope.declare(&define.name, token, Meaning::Scalar(value));
                    let comments = comments::above(self.text, define.directive);
                    let constant = Constant {
                        name: define.name.clone(),
                        doc: comments::doc(
                            self.text,
                            comments.into_iter().chain(comments::after(self.text, define.directive)),
                        ),
                        location: self.text.location(define.span),
                        initializer: self.text.location(define.body[0].span.to(define.directive)),
                        kind: ConstantKind::Define,
                        is_default: define.is_default,
                        value,
                        depends_on,
                    };
                    self.constants.push((define.position, constant));
                }
                Err(fault) if fault.kind == DiagnosticKind::Limit => return self.report(fault),
                Err(fault) if fault.kind == DiagnosticKind::Undefined => {
                    // A macro that uses this one then sees a name that has failed, and not the same fault again.
                    scratch.settle(&define.name);
                    self.fail(&define.name, token, about(&define.name, fault));
                }
                Err(fault) => self.leave_out(
                    &define.name,
                    define.span,
                    format!("it is not a constant expression: {}", fault.message),
                ),
            }
        }
    }

    fn define_value(&self, define: &Macro, scratch: &mut Preprocessed) -> Result<Derived<Value>, Fault> {
        let tokens = scratch.replacement(define)?;
        let cursor = Cursor::new(scratch, &tokens, define.span);
        let (data, names) = self.scope.evaluate(cursor, None)?;
        let value = data.scalar().map_err(|why| Fault::unsupported(why, define.span))?;
        let mut operand = cursor;
        if operand.skip().is_ok() && operand.is_done() && !self.scope.is_const(&define.name) {
            scratch.settle(&define.name);
        }
        Ok((value, names))
    }
}

fn about(name: &str, fault: Fault) -> Fault {
    Fault { message: format!("in `{name}`: {}", fault.message), ..fault }
}
