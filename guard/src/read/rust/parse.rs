//! Runs `syn` on a file, with limits so that no input can overflow the stack.

use std::panic;
use std::sync::Arc;

use proc_macro2::{Delimiter, Spacing, Span, TokenStream, TokenTree};
use shaderpact_contract::{Diagnostic, DiagnosticKind, Location, Source};

use crate::deep_stack;

/// The deepest nesting of brackets.
const MAX_NESTING: usize = 256;
/// The most tokens in a chain such as `a + b + c` or `if … else if …`, with those of the chains around it.
const MAX_CHAIN: usize = 8192;

/// Runs `work` on a stack that is enough for both limits in an unoptimised build.
pub(super) fn on_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    deep_stack::join(work).expect("a thread can be started").unwrap_or_else(|cause| panic::resume_unwind(cause))
}

/// Passes a file's tokens to `read`, on a new thread. `proc_macro2` keeps the text behind spans in thread-local
/// storage, which is freed when that thread ends.
pub(super) fn with_tokens<T: Send>(
    source: &Arc<Source>,
    read: impl FnOnce(TokenStream) -> syn::Result<T> + Send,
) -> Result<T, Diagnostic> {
    on_deep_stack(|| {
        let diagnostic = |kind, message: String, span: Span| {
            Diagnostic::new(kind, message, Location { source: Arc::clone(source), span: span.byte_range() })
        };
        let tokens: TokenStream = without_shebang(source.text()).parse().map_err(|error: proc_macro2::LexError| {
            let message = "this is not valid Rust: a bracket, literal or comment is unmatched, or a character is stray";
            diagnostic(DiagnosticKind::Syntax, message.to_owned(), error.span())
        })?;
        check_depth(tokens.clone(), 0, 0)
            .map_err(|(message, span)| diagnostic(DiagnosticKind::Limit, message, span))?;
        read(tokens).map_err(|error| {
            let mut diagnostic =
                diagnostic(DiagnosticKind::Syntax, format!("this is not valid Rust: {error}"), error.span());
            // The end of the file has no span.
            if let Some(location) = diagnostic.location.as_mut().filter(|_| error.span().source_text().is_none()) {
                let end = source.text().trim_end().len();
                location.span = end..end;
            }
            diagnostic
        })
    })
}

/// Parses a file. A file that holds only an expression, for use with `include!`, has no items.
pub(super) fn file(tokens: TokenStream) -> syn::Result<syn::File> {
    syn::parse2(tokens.clone()).or_else(|error| match syn::parse2::<syn::Expr>(tokens) {
        Ok(_) => syn::parse2(TokenStream::new()),
        Err(_) => Err(error),
    })
}

/// Turns a first line of `#!/usr/bin/env …` into a comment of the same length.
fn without_shebang(text: &str) -> String {
    match text.strip_prefix("#!") {
        Some(rest) if !rest.trim_start().starts_with('[') => format!("//{rest}"),
        _ => text.to_owned(),
    }
}

/// Bounds the depth of the syntax tree before it is built, since building, visiting and dropping it all recurse.
fn check_depth(tokens: TokenStream, nesting: usize, outer_chain: usize) -> Result<(), (String, Span)> {
    let mut chain = 0_usize;
    // Generic arguments and the parameters of closures nest across commas.
    let mut open_lists = 0_usize;
    let mut previous = Previous::Other;
    for token in tokens {
        let mut current = Previous::Other;
        chain += 1;
        match &token {
            TokenTree::Punct(punct) => match (punct.as_char(), previous, punct.spacing()) {
                // A statement or a match arm starts a new chain.
                (';', ..) | ('>', Previous::Equals, _) => {
                    chain = 0;
                    open_lists = 0;
                }
                (',', ..) => chain = 4 * open_lists,
                // Attributes and doc comments do not nest, so they add nothing to a chain.
                ('#', Previous::Braces, _) => {
                    chain = 0;
                    current = Previous::Hash;
                }
                ('#', ..) | ('!', Previous::Hash, _) => {
                    chain -= 1;
                    current = Previous::Hash;
                }
                ('<', Previous::Name, Spacing::Alone) | ('|', Previous::Bar, _) => open_lists += 1,
                ('>', ..) => open_lists = open_lists.saturating_sub(1),
                ('|', _, Spacing::Alone) => current = Previous::Bar,
                ('=', _, Spacing::Joint) => current = Previous::Equals,
                _ => {}
            },
            TokenTree::Ident(word) => {
                if previous == Previous::Braces && word != "else" && word != "as" {
                    chain = 0;
                }
                current = Previous::Name;
            }
            TokenTree::Group(group) if nesting == MAX_NESTING => {
                return Err((format!("brackets nest deeper than the limit of {MAX_NESTING}"), group.span_open()));
            }
            TokenTree::Group(group) => {
                chain -= usize::from(previous == Previous::Hash);
                check_depth(group.stream(), nesting + 1, outer_chain + chain)?;
                if group.delimiter() == Delimiter::Brace {
                    current = Previous::Braces;
                }
            }
            TokenTree::Literal(_) => {}
        }
        if outer_chain + chain > MAX_CHAIN {
            return Err((
                format!("an expression or a type is longer than the limit of {MAX_CHAIN} tokens"),
                token.span(),
            ));
        }
        previous = current;
    }
    Ok(())
}

/// The kind of the previous token.
#[derive(Clone, Copy, PartialEq)]
enum Previous {
    Name,
    Braces,
    Hash,
    Bar,
    Equals,
    Other,
}
