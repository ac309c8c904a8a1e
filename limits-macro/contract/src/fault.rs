//! The errors of the preprocessor and the parser, before they are given a file and become diagnostics.

use crate::{Diagnostic, DiagnosticKind, Preprocessed, Span};

/// Why a fault arose. Callers treat some causes as no error.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cause {
    /// The text at the fault's span is wrong.
    Direct,
    /// A name is not declared, which an includer or a missing file might explain.
    UnknownName,
    /// A type has no layout, which matters only if a block holds it.
    Opaque,
    /// The fault follows from another that has been reported.
    Earlier,
}

#[derive(Clone, Debug)]
pub(crate) struct Fault {
    pub kind: DiagnosticKind,
    pub cause: Cause,
    pub message: String,
    pub span: Span,
}

impl Fault {
    pub fn new(kind: DiagnosticKind, message: impl Into<String>, span: Span) -> Self {
        Self { kind, cause: Cause::Direct, message: message.into(), span }
    }

    pub fn syntax(message: impl Into<String>, span: Span) -> Self {
        Self::new(DiagnosticKind::Syntax, message, span)
    }

    pub fn unsupported(message: impl Into<String>, span: Span) -> Self {
        Self::new(DiagnosticKind::Unsupported, message, span)
    }

    pub fn limit(message: impl Into<String>, span: Span) -> Self {
        Self::new(DiagnosticKind::Limit, message, span)
    }

    pub fn unknown(name: &str, span: Span) -> Self {
        let message = format!(
            "`{name}` is not declared; if the includer provides it, list its header first or give it as a define"
        );
        Self { cause: Cause::UnknownName, ..Self::syntax(message, span) }
    }

    pub fn earlier(name: &str, span: Span) -> Self {
        Self { cause: Cause::Earlier, ..Self::syntax(format!("`{name}` has a fault"), span) }
    }

    pub fn located(self, text: &Preprocessed) -> Diagnostic {
        Diagnostic::new(self.kind, self.message, text.location(self.span))
    }
}
