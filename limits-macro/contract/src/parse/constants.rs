//! `const` declarations and object-like `#define`s.

use super::scope::{Derived, Meaning};
use super::{Parser, comments};
use crate::cursor::Cursor;
use crate::eval::{self, Data};
use crate::fault::{Cause, Fault};
use crate::shape::Shape;
use crate::{Composite, Constant, ConstantKind, DiagnosticKind, Macro, PipelineConstant, Preprocessed, Token};

/// A constant that the contract has taken, as an index into the list of its kind.
pub(super) enum Exported {
    Scalar(usize),
    Composite(usize),
    Pipeline(usize),
}

impl Parser<'_> {
    /// Declares a `const`, given the name of its type and how many array dimensions it has.
    pub(super) fn constant(
        &mut self,
        name: &str,
        token: Token,
        ty: (&str, usize),
        initializer: Cursor<'_>,
        constant_id: Option<Cursor<'_>>,
    ) -> Option<Exported> {
        if !self.scope.is_new(self.text, &token).map_err(|fault| self.report(fault)).ok()? {
            return None;
        }
        let result = self.initial_value(name, token, ty, initializer);
        if let Some(id) = constant_id {
            return self.specialization_constant(name, token, ty.0, id, result.ok().map(|(data, _)| data));
        }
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
                return Some(Exported::Scalar(self.constants.len() - 1));
            }
            Ok((data, depends_on)) => {
                let exported = self.composite(name, token, &data);
                self.scope.declare(name, token, Meaning::Composite(data, depends_on));
                return exported;
            }
            Err(fault) if fault.kind == DiagnosticKind::Unsupported => {
                self.leave_out(name, token.place(), &fault.message);
                self.scope.declare(name, token, Meaning::Unfixed(fault.message));
            }
            Err(fault) => self.fail(name, token, about(name, fault)),
        }
        None
    }

    pub(super) fn doc_of(&mut self, constant: Exported) -> &mut String {
        match constant {
            Exported::Scalar(index) => &mut self.constants[index].1.doc,
            Exported::Composite(index) => &mut self.contract.composites[index].doc,
            Exported::Pipeline(index) => &mut self.contract.pipeline_constants[index].doc,
        }
    }

    fn composite(&mut self, name: &str, token: Token, data: &Data) -> Option<Exported> {
        let Some((ty, values)) = data.flattened(self.composite_room) else {
            let why = format!("constant arrays may have {} components in all", Composite::MAX_VALUES);
            self.leave_out(name, token.place(), why);
            return None;
        };
        self.composite_room = self.composite_room.saturating_sub(values.len());
        let location = self.text.location(token.place());
        self.contract.composites.push(Composite { name: name.to_owned(), doc: String::new(), location, ty, values });
        Some(Exported::Composite(self.contract.composites.len() - 1))
    }

    /// Its id and its default may be the includer's to define, so the lack of either is no fault.
    fn specialization_constant(
        &mut self,
        name: &str,
        token: Token,
        type_name: &str,
        id: Cursor<'_>,
        default: Option<Data>,
    ) -> Option<Exported> {
        let why = format!("`{name}` is a specialization constant, whose value is chosen when a pipeline is created");
        self.scope.declare(name, token, Meaning::Unfixed(why));
        let Some(Shape::Scalar(scalar)) = Shape::from_name(type_name) else {
            self.leave_out(name, token.place(), "a specialization constant must be a scalar");
            return None;
        };
        self.contract.pipeline_constants.push(PipelineConstant {
            name: name.to_owned(),
            doc: String::new(),
            location: self.text.location(token.place()),
            id: self.scope.count(id, 0, String::new).ok().map(|(id, _)| id),
            is_override: false,
            scalar,
            default: default.and_then(|data| data.scalar().ok()),
        });
        Some(Exported::Pipeline(self.contract.pipeline_constants.len() - 1))
    }

    fn initial_value(
        &self,
        name: &str,
        token: Token,
        (type_name, rank): (&str, usize),
        initializer: Cursor<'_>,
    ) -> Result<Derived<Data>, Fault> {
        let shape = match Shape::from_name(type_name) {
            Some(shape) => shape,
            None if type_name != "struct" && self.scope.meaning(type_name).is_none() => {
                return Err(Fault::unknown(type_name, token.place()));
            }
            None => return Err(Fault::unsupported(format!("`{name}` is a struct"), token.place())),
        };
        let (data, names) = self.scope.evaluate(initializer, Some((shape, rank))).map_err(|fault| {
            // The includer may define what a table is made of, and the rest of the header is of use without it.
            let is_table = rank > 1 || matches!(shape, Shape::Matrix(..));
            let is_left_open = is_table && fault.cause == Cause::UnknownName;
            if is_left_open { Fault::unsupported(fault.message, fault.span) } else { fault }
        })?;
        let data = match (data, self.options.override_of(name)) {
            (Data::Array(elements), _) if rank > 0 => eval::array(shape, rank, &elements),
            _ if rank > 0 => Err("expected an array".to_owned()),
            (_, Some(value)) => eval::convert(value, shape),
            (data, None) => data.assign(shape),
        };
        Ok((data.map_err(|message| Fault::syntax(message, initializer.whole()))?, names))
    }

    /// Adds each macro that is still defined at the end and expands to a constant.
    pub(super) fn defines(&mut self, scratch: &mut Preprocessed) {
        for index in self.text.final_macros() {
            let define = &self.text.macros[index];
            if define.parameters.is_some() || define.body.is_empty() || define.is_include_guard {
                continue;
            }
            let token = Token::at(define.span);
            let doc = || {
                let comments = comments::above(self.text, define.directive);
                comments::doc(self.text, comments.into_iter().chain(comments::after(self.text, define.directive)))
            };
            match self.define_value(define, scratch) {
                // `#define X X` lets `#ifdef` see a const. Any other macro of a const's name hides it from later code.
                Ok((Data::Scalar(value), _)) if self.scope.is_const(&define.name) => {
                    if !matches!(self.scope.meaning(&define.name), Some(Meaning::Scalar(same)) if same.stored() == value.stored())
                        && let Err(fault) = self.scope.is_new(self.text, &token)
                    {
                        self.report(fault);
                    }
                }
                Ok((Data::Scalar(value), depends_on)) => {
                    self.scope.declare(&define.name, token, Meaning::Scalar(value));
                    let constant = Constant {
                        name: define.name.clone(),
                        doc: doc(),
                        location: self.text.location(define.span),
                        initializer: self.text.location(define.body[0].span.to(define.directive)),
                        kind: ConstantKind::Define,
                        is_default: define.is_default,
                        value,
                        depends_on,
                    };
                    self.constants.push((define.position, constant));
                }
                Ok(_) if self.scope.meaning(&define.name).is_some() => {}
                Ok((data, _)) => {
                    let doc = doc();
                    if let Some(exported) = self.composite(&define.name, token, &data) {
                        *self.doc_of(exported) = doc;
                    }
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

    fn define_value(&self, define: &Macro, scratch: &mut Preprocessed) -> Result<Derived<Data>, Fault> {
        let tokens = scratch.replacement(define)?;
        let cursor = Cursor::new(scratch, &tokens, define.span);
        let (data, names) = self.scope.evaluate(cursor, None)?;
        let mut operand = cursor;
        if data.scalar().is_ok() && operand.skip().is_ok() && operand.is_done() && !self.scope.is_const(&define.name) {
            scratch.settle(&define.name);
        }
        Ok((data, names))
    }
}

fn about(name: &str, fault: Fault) -> Fault {
    Fault { message: format!("in `{name}`: {}", fault.message), ..fault }
}
