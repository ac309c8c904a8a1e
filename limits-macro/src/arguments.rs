//! The arguments of `limits!`.

use proc_macro::{Delimiter, Span, TokenStream, TokenTree};

use crate::fallback::Error;

#[derive(Default)]
pub struct Arguments {
    pub headers: Vec<(String, Span)>,
    pub include: Vec<String>,
    pub defines: Vec<(String, String)>,
    pub plain_arrays: bool,
}

const OPTIONS: &str = "expected a path in quotes, `include = [\"dir\"]`, `defines = { NAME = 1 }` or `plain_arrays`";

impl Arguments {
    pub fn parse(input: TokenStream) -> Result<Self, Error> {
        let mut this = Self::default();
        for argument in split(input) {
            match (&*argument[0].to_string(), &argument[1..]) {
                (_, []) if matches!(argument[0], TokenTree::Literal(_)) => {
                    this.headers.push((string(&argument)?, argument[0].span()))
                }
                ("plain_arrays", []) => this.plain_arrays = true,
                ("include", [equals, TokenTree::Group(list)]) if is(equals, '=') => {
                    for directory in split(list.stream()) {
                        this.include.push(string(&directory)?);
                    }
                }
                ("defines", [equals, TokenTree::Group(list)]) if is(equals, '=') => {
                    for entry in split(list.stream()) {
                        this.defines.push(define(&entry)?);
                    }
                }
                _ => return Err(Error(OPTIONS.to_owned(), argument[0].span())),
            }
        }
        if this.headers.is_empty() {
            return Err(Error(
                "expected the path of a GLSL header, relative to Cargo.toml".to_owned(),
                Span::call_site(),
            ));
        }
        Ok(this)
    }
}

fn is(token: &TokenTree, punctuation: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if *punct == punctuation)
}

/// The runs of tokens between commas. None is empty.
fn split(input: TokenStream) -> Vec<Vec<TokenTree>> {
    let tokens = flatten(input);
    tokens.split(|token| is(token, ',')).filter(|run| !run.is_empty()).map(<[_]>::to_vec).collect()
}

/// Opens the invisible groups in which `macro_rules!` passes its fragments on.
fn flatten(input: TokenStream) -> Vec<TokenTree> {
    let open = |token| match token {
        TokenTree::Group(group) if group.delimiter() == Delimiter::None => flatten(group.stream()),
        other => vec![other],
    };
    input.into_iter().flat_map(open).collect()
}

fn string(tokens: &[TokenTree]) -> Result<String, Error> {
    let literal = if let [only] = tokens { litrs::StringLit::try_from(only).ok() } else { None };
    literal
        .map(|literal| literal.value().to_owned())
        .ok_or_else(|| Error("expected a path in quotes".to_owned(), tokens[0].span()))
}

/// `NAME`, `NAME = 4` or `NAME = "any GLSL"`.
fn define(tokens: &[TokenTree]) -> Result<(String, String), Error> {
    let value = match tokens {
        [TokenTree::Ident(_)] => "1".to_owned(),
        [TokenTree::Ident(_), equals, minus, TokenTree::Literal(number)] if is(equals, '=') && is(minus, '-') => {
            format!("-{number}")
        }
        [TokenTree::Ident(_), equals, value] if is(equals, '=') => {
            string(&tokens[2..]).unwrap_or_else(|_| value.to_string())
        }
        _ => return Err(Error("expected `NAME`, `NAME = 4` or `NAME = \"any GLSL\"`".to_owned(), tokens[0].span())),
    };
    Ok((tokens[0].to_string().trim_start_matches("r#").to_owned(), value))
}
