//! One token type for GLSL, C++, Rust and WGSL, and the lexer for C++ and WGSL.
//!
//! The lexer only has to tell code from comments and literals, so it accepts any text, even a file that is being
//! edited.

use std::ops::Range;

use shaderpact_contract::{Source, TokenKind};

/// A token with its text.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    /// The offset of its first byte in the file.
    pub start: usize,
}

impl Token<'_> {
    pub fn is(&self, text: &str) -> bool {
        self.text == text
    }

    pub fn is_name(&self) -> bool {
        self.kind == TokenKind::Identifier
    }

    pub fn is_code(&self) -> bool {
        !matches!(self.kind, TokenKind::Comment | TokenKind::Newline)
    }

    pub fn bytes(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }
}

pub(crate) fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Every run of characters that could be an identifier, including those in comments and strings.
pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character| !is_in_word(character)).filter(|run| !run.is_empty())
}

/// The text of `tokens[at]`, which is empty if there is no such token.
pub(crate) fn text_at<'a>(tokens: &[Token<'a>], at: usize) -> &'a str {
    tokens.get(at).map_or("", |token| token.text)
}

/// The text of the token before `tokens[at]`, which is empty at the start.
pub(crate) fn text_before<'a>(tokens: &[Token<'a>], at: usize) -> &'a str {
    at.checked_sub(1).map_or("", |before| text_at(tokens, before))
}

/// Whether an expression consists only of names, paths and casts, with no literal and no arithmetic.
pub(crate) fn only_names(tokens: &[Token]) -> bool {
    tokens.iter().all(|token| token.is_name() || matches!(token.text, "(" | ")" | "{" | "}" | "<" | ">" | "::" | "."))
}

/// The index of the first of `stops` from `start` on that is outside brackets. Without one, it is the index of the
/// bracket that closes the enclosing group.
pub(crate) fn find_end(tokens: &[Token], start: usize, stops: &[&str]) -> usize {
    let mut depth = 0;
    for (at, token) in tokens.iter().enumerate().skip(start) {
        match token.text {
            text if depth == 0 && stops.contains(&text) => return at,
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" if depth == 0 => return at,
            ")" | "]" | "}" => depth -= 1,
            _ => {}
        }
    }
    tokens.len().max(start)
}

/// Every token of a GLSL file before preprocessing, with comments and line ends.
pub(crate) fn glsl_with_comments(source: &Source) -> impl Iterator<Item = Token<'_>> {
    source.tokens().map(|(kind, bytes)| Token { kind, start: bytes.start, text: &source.text()[bytes] })
}

/// The code of a GLSL file before preprocessing.
pub(crate) fn glsl(source: &Source) -> Vec<Token<'_>> {
    glsl_with_comments(source).filter(Token::is_code).collect()
}

/// The languages of [`lex`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Language {
    Cpp,
    /// Its block comments nest, and a backslash continues no comment.
    Wgsl,
}

/// Every token, with comments and line ends.
pub(crate) fn lex(text: &str, language: Language) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut start = 0;
    while start < text.len() {
        let (kind, length) = next_token(&text[start..], language);
        tokens.extend(kind.map(|kind| Token { kind, text: &text[start..start + length], start }));
        start += length;
    }
    tokens
}

/// The kind and length of the token that starts `rest`. White space has no kind.
fn next_token(rest: &str, language: Language) -> (Option<TokenKind>, usize) {
    let is_cpp = language == Language::Cpp;
    let (kind, length) = match rest.as_bytes() {
        [b'\\', b'\r', b'\n', ..] => return (None, 3),
        [b'\\', b'\n' | b'\r', ..] => return (None, 2),
        [b' ' | b'\t', ..] => return (None, 1),
        [b'\n' | b'\r', ..] => (TokenKind::Newline, 1),
        [b'/', b'/', ..] => {
            let mut ends = rest.match_indices(['\n', '\r']).map(|(at, _)| at);
            let is_continued = |&at: &usize| {
                is_cpp && (rest[..at].ends_with('\\') || rest[at..].starts_with('\n') && rest[..at].ends_with("\\\r"))
            };
            (TokenKind::Comment, ends.find(|at| !is_continued(at)).unwrap_or(rest.len()))
        }
        [b'/', b'*', ..] => (TokenKind::Comment, block_comment_length(rest.as_bytes(), !is_cpp)),
        [b'"' | b'\'', ..] => (TokenKind::String, quoted_length(rest)),
        [b'0'..=b'9', ..] => {
            let continues = |at: usize, c: char| match c {
                '.' => !rest[at + 1..].starts_with('.'),
                '\'' => true,
                '+' | '-' => rest[..at].ends_with(['e', 'E']) && !rest.starts_with("0x"),
                _ => is_in_word(c),
            };
            (TokenKind::Number, rest.char_indices().find(|&(at, c)| !continues(at, c)).map_or(rest.len(), |(at, _)| at))
        }
        [b':', b':', ..] | [b'.', b'.', ..] | [b'=' | b'-', b'>', ..] | [b'=' | b'!', b'=', ..] => {
            (TokenKind::Punctuation, 2)
        }
        _ => match rest.find(|c| !is_in_word(c)).unwrap_or(rest.len()) {
            // Compilers take a form feed for a space, and some a no-break space too.
            0 if rest.starts_with(char::is_whitespace) => return (None, rest.ceil_char_boundary(1)),
            0 => (TokenKind::Punctuation, rest.ceil_char_boundary(1)),
            length => match raw_string_length(rest, length) {
                Some(length) => (TokenKind::String, length),
                None => (TokenKind::Identifier, length),
            },
        },
    };
    (Some(kind), length)
}

fn block_comment_length(bytes: &[u8], nests: bool) -> usize {
    let mut depth = 1;
    let mut at = 2;
    while depth > 0 && at < bytes.len() {
        match bytes[at..] {
            [b'*', b'/', ..] => {
                depth -= 1;
                at += 2;
            }
            [b'/', b'*', ..] if nests => {
                depth += 1;
                at += 2;
            }
            _ => at += 1,
        }
    }
    at
}

/// The length of the literal that starts `rest`, whose first byte is its quote.
fn quoted_length(rest: &str) -> usize {
    let bytes = rest.as_bytes();
    let mut at = 1;
    while at < bytes.len() {
        match bytes[at..] {
            [b'\\', b'\r', b'\n', ..] => at += 3,
            [b'\\', ..] => at += 2,
            [b'\n' | b'\r', ..] => return at,
            _ if bytes[at] == bytes[0] => return at + 1,
            _ => at += 1,
        }
    }
    rest.len()
}

/// The length of the raw string that starts `rest`, if the word of `prefix` bytes opens one.
fn raw_string_length(rest: &str, prefix: usize) -> Option<usize> {
    let (marker, after) = rest.split_at(prefix);
    let opened = after.strip_prefix('"').filter(|_| matches!(marker, "R" | "LR" | "uR" | "UR" | "u8R"))?;
    let (delimiter, body) = opened.split_once('(')?;
    let closer = format!("){delimiter}\"");
    Some(body.find(&closer).map_or(rest.len(), |end| rest.len() - body.len() + end + closer.len()))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn names(text: &str, language: Language) -> Vec<&str> {
        lex(text, language).iter().filter(|token| token.is_name()).map(|token| token.text).collect()
    }

    #[test]
    fn comments_and_literals_of_cpp_hide_their_names() {
        let text = "a /* /* x */ b '\"' c R\"glsl(x )\" \n x)glsl\" d 1'000 e // x \\\n x\n f \"\\\" x\" g";
        for line_end in ["\n", "\r\n", "\r"] {
            assert_eq!(names(&text.replace('\n', line_end), Language::Cpp), ["a", "b", "c", "d", "e", "f", "g"]);
        }
    }

    #[test]
    fn comments_of_wgsl_nest_and_end_with_their_line() {
        assert_eq!(names("a /* /* x */ x */ b // x \\\n c 1.f d", Language::Wgsl), ["a", "b", "c", "d"]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_text_is_split_without_losing_a_visible_character(text in "[rRé0e.+#\"'/*()\\\\ \r\n]{0,40}") {
            for language in [Language::Cpp, Language::Wgsl] {
                let visible = |text: &str| text.replace([' ', '\\', '\r', '\n'], "");
                let joined: String = lex(&text, language).iter().map(|token| token.text).collect();
                prop_assert_eq!(visible(&joined), visible(&text));
            }
        }
    }
}
