//! Struct declarations.

use std::rc::Rc;
use std::sync::Arc;

use super::members::refuse_unsized_arrays;
use super::scope::Symbol;
use super::{Parser, comments};
use crate::eval::{BaseType, StructMember, StructType, ValueType};
use crate::fault::{Cause, Fault};
use crate::layout::{Base, DeclaredStruct, Field, LayoutRules};
use crate::shape::Shape;
use crate::{Packing, Span, Token};

const MAX_DEPTH: usize = 32;

/// How a struct is laid out, apart from the blocks that hold it.
pub(super) struct StructPackings {
    /// The packings that its `@layout` asks for.
    requested: Vec<Packing>,
    /// The default packing of a storage block where it is declared.
    fallback: Packing,
}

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
                self.record_skipped(name, token.place(), &fault.message);
                self.scope.declare(name, token, Symbol::OpaqueStruct(fault.message));
            }
            Err(fault) => self.fail(name, token, fault),
        }
        Ok(())
    }

    /// The comments above the declaration that starts at `first`, and those that follow its name or its opening brace.
    pub(super) fn comments_of_aggregate(&self, first: Span) -> Vec<Span> {
        let beside =
            [Some(&self.previous()), self.cursor.rest().first()].map(|token| comments::after(self.text, token?.site));
        let mut found = comments::above(self.text, first);
        found.extend(beside.into_iter().flatten());
        found.dedup();
        found
    }

    fn declare_struct(&mut self, name: &str, token: Token, fields: Vec<Field>, comments: &[Span]) -> Result<(), Fault> {
        refuse_unsized_arrays(&fields, false)?;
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
        let constant_type = self.constant_type(name, &fields).map(Rc::new);
        self.scope.declare(name, token, Symbol::Struct { index: self.layouts.declared.len(), constant_type });
        self.layouts.declared.push(Arc::new(DeclaredStruct {
            name: name.to_owned(),
            doc,
            location,
            fields,
            depth,
            has_matrix,
        }));
        self.struct_packings.push(StructPackings { requested, fallback: self.defaults.buffer.packing });
        Ok(())
    }

    /// The struct as the evaluator needs it, unless it holds a buffer reference.
    fn constant_type(&self, name: &str, fields: &[Field]) -> Option<StructType> {
        let member = |field: &Field| {
            let base = match field.base {
                Base::Shape(shape) => BaseType::Shape(shape),
                Base::Struct(index) => BaseType::Struct(self.scope.struct_type(&self.layouts.declared[index].name)?),
                Base::Reference(_) => return None,
            };
            Some(StructMember { name: field.name.clone(), ty: ValueType { base, rank: field.dimensions.len() } })
        };
        Some(StructType { name: name.to_owned(), members: fields.iter().map(member).collect::<Option<_>>()? })
    }

    /// Lays out the structs that ask for a layout, and then those that have none yet.
    pub(super) fn lay_out_remaining_structs(&mut self) {
        let all_packings = std::mem::take(&mut self.struct_packings);
        for (index, packings) in all_packings.iter().enumerate() {
            for &packing in &packings.requested {
                self.lay_out(index, LayoutRules::column_major(packing));
            }
        }
        // A struct takes the layout of the structs that it holds. Otherwise they would get a second layout and name.
        let mut all_rules: Vec<Option<LayoutRules>> = Vec::new();
        for (index, declared) in self.layouts.declared.iter().enumerate() {
            let of_field = |field: &Field| if let Base::Struct(inner) = field.base { all_rules[inner] } else { None };
            all_rules.push(self.layouts.first_use(index).or_else(|| declared.fields.iter().find_map(of_field)));
        }
        for (index, (rules, packings)) in all_rules.into_iter().zip(all_packings).enumerate() {
            if self.layouts.first_use(index).is_none() {
                self.lay_out(index, rules.unwrap_or(LayoutRules::column_major(packings.fallback)));
            }
        }
    }

    fn lay_out(&mut self, index: usize, rules: LayoutRules) {
        if let Err(fault) = self.layouts.of_struct(index, rules) {
            self.report(fault);
        }
    }
}
