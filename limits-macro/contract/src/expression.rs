//! The limit on the length of an expression. A compiler recurses once for each of its operators.

/// The most operators and brackets in one expression.
const MAX_OPERATORS: usize = 10_000;

/// Finds an expression that is too long, given all the punctuation of a source. Gives its place and a message.
pub fn find_too_long_expression<'a, P>(punctuation: impl Iterator<Item = (&'a str, P)>) -> Option<(P, String)> {
    let mut operators = 0;
    // The count at each open bracket. The items of a list are not nested in each other, so each starts from that count.
    let mut open = Vec::new();
    for (text, place) in punctuation {
        match text {
            "(" | "[" | "{" => {
                operators += 1;
                open.push(operators);
            }
            ")" | "]" => _ = open.pop(),
            "}" => {
                open.pop();
                operators = open.last().copied().unwrap_or(0);
            }
            "," | ";" => operators = open.last().copied().unwrap_or(0),
            _ => operators += 1,
        }
        if operators > MAX_OPERATORS {
            return Some((place, format!("an expression has more than {MAX_OPERATORS} operators and brackets")));
        }
    }
    None
}
