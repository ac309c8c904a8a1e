//! Finds the function that holds an error to which naga gives no place, as it does for operands of the wrong types.

use std::ops::Range;

struct Function {
    /// The bytes of its `fn` and its name.
    head: Range<usize>,
    /// The bytes between its braces.
    body: Range<usize>,
}

/// The head of the first function whose body causes the error.
///
/// It is found by bisection: the bodies of all later functions are emptied, and the text is parsed again.
pub(super) fn function(text: &str, message: &str) -> Option<Range<usize>> {
    let functions = functions(text);
    let fails_with_first = |count: usize| {
        let mut emptied = text.to_owned();
        functions[count..].iter().rev().for_each(|later| emptied.replace_range(later.body.clone(), ""));
        naga::front::wgsl::parse_str(&emptied).is_err_and(|error| error.message() == message)
    };
    let counts = Vec::from_iter(0..=functions.len());
    let needed = counts.partition_point(|&count| !fails_with_first(count));
    Some(functions.get(needed.checked_sub(1)?)?.head.clone())
}

/// A linked text has no comments, so each of its braces is code.
fn functions(text: &str) -> Vec<Function> {
    let mut functions = Vec::new();
    let mut depth = 0;
    let mut declaration = 0..0;
    for (at, mark) in text.match_indices(['{', '}', ';']) {
        match (mark, depth) {
            ("{", 0) => declaration.end = at,
            ("}", 1) => {
                let start = text[declaration.clone()].match_indices("fn ").last().map(|(at, _)| declaration.start + at);
                let head = start.and_then(|start| Some(start..start + text[start..declaration.end].find('(')?));
                functions.extend(head.map(|head| Function { head, body: declaration.end + 1..at }));
                declaration.start = at;
            }
            (";", 0) => declaration.start = at,
            _ => {}
        }
        depth += i32::from(mark == "{") - i32::from(mark == "}");
    }
    functions
}
