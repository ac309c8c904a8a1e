//! The members between the braces of a struct or a block.

use std::collections::HashSet;

use super::Parser;
use super::comments::{self, Declarator};
use super::qualifiers::Qualifiers;
use super::scope::{Derived, Symbol};
use crate::Span;
use crate::eval::MAX_DIMENSIONS;
use crate::fault::{Cause, Fault};
use crate::layout::{Base, Dimension, Field};
use crate::shape::{Shape, is_opaque};

impl<'a> Parser<'a> {
    /// Reads from `{` to `}`.
    ///
    /// The outer error means that the braces do not match. After the inner one, the cursor is past the closing brace.
    pub(super) fn members(&mut self, owner: &str) -> Result<Result<Vec<Field>, Fault>, Fault> {
        let start = self.cursor.at;
        self.cursor.expect("{")?;
        let fields = self.member_list(owner);
        if fields.is_err() {
            self.cursor.at = start;
            self.cursor.skip()?;
        }
        Ok(fields)
    }

    fn member_list(&mut self, owner: &str) -> Result<Vec<Field>, Fault> {
        let mut fields = Vec::new();
        let mut names = HashSet::new();
        loop {
            self.member_declaration(owner, &mut names, &mut fields)?;
            while self.cursor.eat(";") {}
            if self.cursor.eat("}") {
                return Ok(fields);
            }
        }
    }

    /// Reads one declaration, such as `vec3 a, b[2];`. `names` holds those of the members so far.
    fn member_declaration(
        &mut self,
        owner: &str,
        names: &mut HashSet<&'a str>,
        fields: &mut Vec<Field>,
    ) -> Result<(), Fault> {
        let first = self.cursor.rest().first().map_or(self.cursor.span(), |token| token.site);
        let qualifiers = Qualifiers::read(&mut self.cursor)?;
        qualifiers.refuse_unknown()?;
        let (type_name, type_span) = self.cursor.name("the type of a member")?;
        let base = self.base(type_name, type_span)?;
        let type_dimensions = self.dimensions(&|| format!("the length of an array in `{owner}`"))?;
        let offset = qualifiers.offset.map(|value| self.scope.integer(value, 0, || "an offset".to_owned()));
        let offset = offset.transpose()?.map(|offset| offset.value);
        let align = self.scope.alignment(qualifiers.align)?;
        let first_field = fields.len();
        let mut declarators = Vec::new();
        let mut has_more = true;
        while has_more {
            let (name, token) = self.name("the name of a member")?;
            let span = token.place();
            if !names.insert(name) {
                return Err(Fault::syntax(format!("`{owner}` has two members named `{name}`"), span));
            }
            let mut dimensions = self.dimensions(&|| format!("the length of `{owner}.{name}`"))?;
            dimensions.extend_from_slice(&type_dimensions);
            if dimensions.len() > MAX_DIMENSIONS {
                return Err(Fault::limit(format!("`{name}` has more than {MAX_DIMENSIONS} dimensions"), span));
            }
            fields.push(Field {
                name: name.to_owned(),
                doc: String::new(),
                location: self.text.location(span),
                span,
                base: base.clone(),
                dimensions,
                order: qualifiers.order,
                offset,
                align,
            });
            has_more = self.end_declarator()?;
            declarators.push(Declarator { name: token.site, end: self.previous().site });
        }
        let docs = comments::of_declarators(self.text, first, &declarators);
        for (field, doc) in fields[first_field..].iter_mut().zip(docs) {
            field.doc = doc;
        }
        Ok(())
    }

    fn base(&self, name: &str, span: Span) -> Result<Base, Fault> {
        if let Some(shape) = Shape::from_name(name) {
            return Ok(Base::Shape(shape));
        }
        let opaque = |message| Fault { cause: Cause::Opaque, ..Fault::unsupported(message, span) };
        match self.scope.symbol(name) {
            Some(Symbol::Struct { index, .. }) => Ok(Base::Struct(*index)),
            Some(Symbol::Reference | Symbol::ForwardDeclared) => Ok(Base::Reference(name.to_owned())),
            Some(Symbol::OpaqueStruct(why)) => Err(opaque(why.clone())),
            Some(Symbol::Failed) => Err(Fault::earlier(name, span)),
            Some(_) => Err(Fault::syntax(format!("`{name}` is not a type"), span)),
            None if name == "struct" => Err(Fault::syntax("GLSL has no nested struct definitions", span)),
            None if is_opaque(name) => Err(opaque(format!("`{name}` is opaque, so it has no layout"))),
            None => Err(Fault::unknown(name, span)),
        }
    }

    fn dimensions(&mut self, what: &dyn Fn() -> String) -> Result<Vec<Dimension>, Fault> {
        let mut dimensions = Vec::new();
        while self.cursor.eat("[") {
            dimensions.push(if self.cursor.peek() == "]" {
                Dimension { length: None, depends_on: Vec::new() }
            } else {
                let Derived { value, depends_on } = self.scope.integer(self.cursor.expression()?, 1, what)?;
                Dimension { length: Some(value), depends_on }
            });
            self.cursor.expect("]")?;
        }
        Ok(dimensions)
    }
}

/// Refuses an array without a length. With `allows_runtime_array`, the last member's outermost length may be left out.
pub(super) fn refuse_unsized_arrays(fields: &[Field], allows_runtime_array: bool) -> Result<(), Fault> {
    for (index, field) in fields.iter().enumerate() {
        let allowed = usize::from(allows_runtime_array && index + 1 == fields.len());
        if field.dimensions.iter().skip(allowed).any(|dimension| dimension.length.is_none()) {
            let message = format!(
                "`{}` needs a length: only the last member of a `buffer` block may leave its first one out",
                field.name
            );
            return Err(Fault::unsupported(message, field.span));
        }
    }
    Ok(())
}
