//! Converts the arguments of `limits!` to the tokens that the contract crate parses.

use proc_macro::{Delimiter, Span, TokenStream, TokenTree};
use shaderpact_contract::CallToken;

pub fn call_tokens(input: TokenStream) -> Vec<CallToken<Span>> {
    let mut tokens = Vec::new();
    for token in input {
        let span = token.span();
        match token {
            // `macro_rules!` passes its fragments on in invisible groups.
            TokenTree::Group(group) if group.delimiter() == Delimiter::None => {
                tokens.extend(call_tokens(group.stream()))
            }
            TokenTree::Group(group) => {
                let open = if group.delimiter() == Delimiter::Parenthesis { '(' } else { '[' };
                tokens.push(CallToken::Group(open, call_tokens(group.stream()), span));
            }
            _ => tokens.push(match litrs::StringLit::try_from(&token) {
                Ok(literal) => CallToken::Text(literal.value().to_owned(), span),
                Err(_) => CallToken::Word(token.to_string(), span),
            }),
        }
    }
    tokens
}
