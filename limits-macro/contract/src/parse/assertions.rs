//! Comments of the form `// @assert CONDITION, "reason"`.

use std::collections::HashSet;

use super::scope::{Derived, Symbol};
use super::{Parser, comments};
use crate::cursor::Cursor;
use crate::eval::ConstValue;
use crate::fault::Fault;
use crate::{Assertion, DiagnosticKind, Preprocessed, Span, TokenKind, Value};

impl Parser<'_> {
    /// Evaluates the assertions. This is done last, so that an assertion may stand above the constants that it names.
    pub(super) fn assertions(&mut self, scratch: &mut Preprocessed) {
        let mut seen = HashSet::new();
        for &comment in self.text.assert_comments.iter().filter(|&comment| seen.insert(comment)) {
            for line in comments::annotations(self.text, comment, "@assert") {
                if let Err(fault) = self.assertion(line, scratch) {
                    self.report(fault);
                }
            }
        }
    }

    fn assertion(&mut self, line: Span, scratch: &mut Preprocessed) -> Result<(), Fault> {
        let mut tokens = scratch.tokens_of(line);
        // A comment may hold spaces that code may not, such as a no-break space.
        tokens.retain(|token| !scratch.text(token).trim().is_empty());
        let mut cursor = Cursor::new(scratch, &tokens, line);
        let condition = cursor.expression()?;
        let span = condition.whole();
        let length = condition.tokens.len();
        let mut reason = String::new();
        if cursor.eat(",") {
            if !cursor.is(TokenKind::String) {
                return Err(cursor.expected("a reason in double quotes"));
            }
            let quoted = cursor.take();
            reason = quoted[1..quoted.len() - 1].replace("\\\"", "\"");
        }
        cursor.eat(";");
        if !cursor.is_done() {
            return Err(cursor.expected("`@assert CONDITION, \"reason\"` to end"));
        }
        let mut expanded = Vec::new();
        scratch.expand(&tokens[..length], &mut expanded)?;
        let Derived { value, depends_on } = self.scope.evaluate(Cursor::new(scratch, &expanded, span), None)?;
        let ConstValue::Scalar(Value::Bool(holds)) = value else {
            return Err(Fault::syntax("the condition of an `@assert` must be a `bool`", span));
        };
        if !holds {
            let describe = |name: &String| match self.scope.symbol(name) {
                Some(Symbol::Scalar(value)) => Some(format!("{name} is {value}")),
                _ => None,
            };
            let values = depends_on.iter().filter_map(describe).collect::<Vec<_>>().join(", ");
            let values = if values.is_empty() { values } else { format!(" ({values})") };
            let colon = if reason.is_empty() { "" } else { ": " };
            let message = format!("assertion `{}` is false{values}{colon}{reason}", self.text.spelling(span));
            self.report(Fault::new(DiagnosticKind::Assertion, message, span));
        }
        self.contract.assertions.push(Assertion { location: self.text.location(span), reason, holds, depends_on });
        Ok(())
    }
}
