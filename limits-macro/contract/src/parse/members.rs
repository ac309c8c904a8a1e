//! The members between the braces of a struct or a block.

use std::collections::HashSet;

use super::qualifiers::Qualifiers;
use super::scope::Meaning;
use super::{Parser, comments};
use crate::Span;
use crate::eval::MAX_DIMENSIONS;
use crate::fault::{Cause, Fault};
use crate::layout::{Base, Dimension, Field};
use crate::shape::{Shape, is_opaque};

impl Parser<'_> {
    /// Reads from `{` to `}`. The outer error leaves the braces unmatched; after the inner, they have been passed.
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
        while fields.is_empty() || !self.cursor.eat("}") {
            if !fields.is_empty() && self.cursor.eat(";") {
                continue;
            }
            let first = self.cursor.rest().first().map_or(self.cursor.span(), |token| token.site);
            let qualifiers = Qualifiers::read(&mut self.cursor)?;
            qualifiers.refuse_unknown()?;
            let (type_name, type_span) = self.cursor.name("the type of a member")?;
            let base = self.base(type_name, type_span)?;
            let shared = self.dimensions(&|| format!("the length of an array in `{owner}`"))?;
            let offset =
                qualifiers.offset.map(|value| self.scope.count(value, 0, || "an offset".to_owned())).transpose()?;
            let align = self.scope.alignment(qualifiers.align)?;
            let first_field = fields.len();
            let mut ends = Vec::new();
            loop {
                let (name, token) = self.name("the name of a member")?;
                let span = token.place();
                if !names.insert(name) {
                    return Err(Fault::syntax(format!("`{owner}` has two members named `{name}`"), span));
                }
                let mut dimensions = self.dimensions(&|| format!("the length of `{owner}.{name}`"))?;
                dimensions.extend_from_slice(&shared);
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
                    offset: offset.as_ref().map(|(offset, _)| *offset),
                    align,
                });
                let more = self.cursor.eat(",");
                if !more {
                    self.cursor.expect(";")?;
                }
                ends.push((token.site, self.previous().site));
                if !more {
                    break;
                }
            }
            for (field, doc) in fields[first_field..].iter_mut().zip(comments::of_declarators(self.text, first, &ends))
            {
                field.doc = doc;
            }
        }
        Ok(fields)
    }

    fn base(&self, name: &str, span: Span) -> Result<Base, Fault> {
        if let Some(shape) = Shape::from_name(name) {
            return Ok(Base::Shape(shape));
        }
        let shapeless = |message| Fault { cause: Cause::Opaque, ..Fault::unsupported(message, span) };
        match self.scope.meaning(name) {
            Some(Meaning::Struct(index)) => Ok(Base::Struct(*index)),
            Some(Meaning::Reference | Meaning::Announced) => Ok(Base::Reference(name.to_owned())),
            Some(Meaning::Shapeless(why)) => Err(shapeless(why.clone())),
            Some(Meaning::Failed) => Err(Fault::earlier(name, span)),
            Some(_) => Err(Fault::syntax(format!("`{name}` is not a type"), span)),
            None if name == "struct" => Err(Fault::syntax("GLSL has no nested struct definitions", span)),
            None if is_opaque(name) => Err(shapeless(format!("`{name}` is opaque, so it has no layout"))),
            None => Err(Fault::unknown(name, span)),
        }
    }

    fn dimensions(&mut self, what: &dyn Fn() -> String) -> Result<Vec<Dimension>, Fault> {
        let mut dimensions = Vec::new();
        while self.cursor.eat("[") {
            dimensions.push(if self.cursor.peek() == "]" {
                Dimension { length: None, depends_on: Vec::new() }
            } else {
                let (length, depends_on) = self.scope.count(self.cursor.expression()?, 1, what)?;
                Dimension { length: Some(length), depends_on }
            });
            self.cursor.expect("]")?;
        }
        Ok(dimensions)
    }
}

/// Refuses an array without a length, except as the outermost dimension of the last member if `may_end_open`.
pub(super) fn refuse_open_arrays(fields: &[Field], may_end_open: bool) -> Result<(), Fault> {
    for (index, field) in fields.iter().enumerate() {
        let allowed = usize::from(may_end_open && index + 1 == fields.len());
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
