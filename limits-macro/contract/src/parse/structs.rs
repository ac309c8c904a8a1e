//! Struct declarations.

use std::sync::Arc;

use super::members::refuse_open_arrays;
use super::scope::Meaning;
use super::{Parser, comments};
use crate::fault::{Cause, Fault};
use crate::layout::{Base, Declared, Field};
use crate::shape::Shape;
use crate::{MatrixOrder, Packing, Span, Token};

const MAX_DEPTH: usize = 32;

impl Parser<'_> {
    /// Reads from after `struct` to the closing brace.
    pub(super) fn struct_declaration(&mut self, first: Span) -> Result<(), Fault> {
        if self.cursor.peek() == "{" {
            return self.cursor.skip();
        }
        let (name, token) = self.name("the name of a struct")?;
        if !self.scope.is_new(self.text, &token)? {
            return self.cursor.skip();
        }
        let comments = self.comments_of_aggregate(first);
        match self.members(name)?.and_then(|fields| self.declare_struct(name, token, fields, &comments)) {
            Ok(()) => {}
            Err(fault) if fault.cause == Cause::Opaque => {
                self.leave_out(name, token.place(), &fault.message);
                self.scope.declare(name, token, Meaning::Shapeless(fault.message));
            }
            Err(fault) => self.fail(name, token, fault),
        }
        Ok(())
    }

    /// The comments above the declaration that starts at `first`, and beside the name just read or the brace to come.
    pub(super) fn comments_of_aggregate(&self, first: Span) -> Vec<Span> {
        let beside =
            [Some(&self.previous()), self.cursor.rest().first()].map(|token| comments::after(self.text, token?.site));
        let mut found = comments::above(self.text, first);
        found.extend(beside.into_iter().flatten());
        found.dedup();
        found
    }

    fn declare_struct(&mut self, name: &str, token: Token, fields: Vec<Field>, comments: &[Span]) -> Result<(), Fault> {
        refuse_open_arrays(&fields, false)?;
        let mut depth = 1;
        let mut has_matrix = false;
        for field in &fields {
            if field.order.is_some() || field.offset.is_some() || field.align.is_some() {
                return Err(Fault::syntax("only a member of a block may have a layout qualifier", field.span));
            }
            has_matrix |= matches!(field.base, Base::Shape(Shape::Matrix(..)));
            if let Base::Struct(index) = field.base {
                depth = depth.max(self.layouts.declared[index].depth + 1);
                has_matrix |= self.layouts.declared[index].has_matrix;
            }
        }
        if depth > MAX_DEPTH {
            return Err(Fault::limit(format!("structs nest more than {MAX_DEPTH} deep"), token.place()));
        }
        let mut requested = Vec::new();
        for line in comments.iter().flat_map(|&comment| comments::annotations(self.text, comment, "@layout")) {
            for word in self.text.spelling(line).split(',') {
                let fault = || Fault::syntax("`@layout` takes std140, std430 or scalar, or several with commas", line);
                requested.push(Packing::from_name(word.trim()).ok_or_else(fault)?);
            }
        }
        let doc = comments::doc(self.text, comments.iter().copied());
        let location = self.text.location(token.place());
        self.scope.declare(name, token, Meaning::Struct(self.layouts.declared.len()));
        self.layouts.declared.push(Arc::new(Declared {
            name: name.to_owned(),
            doc,
            location,
            fields,
            depth,
            has_matrix,
        }));
        self.requested_packings.push((requested, self.defaults.buffer.0));
        Ok(())
    }

    /// Lays out the structs that ask for a layout, and then those that nothing has given one.
    pub(super) fn lay_out_remaining_structs(&mut self) {
        let requested_packings = std::mem::take(&mut self.requested_packings);
        for (index, (requested, _)) in requested_packings.iter().enumerate() {
            for &packing in requested {
                self.lay_out(index, (packing, MatrixOrder::ColumnMajor));
            }
        }
        // A struct follows those that it holds, so that it gives them no second layout and so no second name.
        let mut rules: Vec<Option<(Packing, MatrixOrder)>> = Vec::new();
        for (index, declared) in self.layouts.declared.iter().enumerate() {
            let held = |field: &Field| if let Base::Struct(inner) = field.base { rules[inner] } else { None };
            rules.push(self.layouts.first_use(index).or_else(|| declared.fields.iter().find_map(held)));
        }
        for (index, (rule, (_, default))) in rules.into_iter().zip(requested_packings).enumerate() {
            if self.layouts.first_use(index).is_none() {
                self.lay_out(index, rule.unwrap_or((default, MatrixOrder::ColumnMajor)));
            }
        }
    }

    fn lay_out(&mut self, index: usize, (packing, order): (Packing, MatrixOrder)) {
        if let Err(fault) = self.layouts.of_struct(index, packing, order) {
            self.report(fault);
        }
    }
}
