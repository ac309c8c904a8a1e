//! Turns what a compiler has printed into errors with places.

use super::process::Failure;
use crate::{Error, Location};

const MAX_ERRORS: usize = 20;
/// How many of the last lines are shown if none has a place.
const SHOWN_LINES: usize = 12;

/// The errors of a failed compilation of `file`. `name` gives the project's name for a path that the compiler prints.
pub(super) fn errors(failure: &Failure, file: &str, name: &dyn Fn(&str) -> Option<String>) -> Vec<Error> {
    let lines: Vec<&str> = failure.output.lines().map(str::trim).collect();
    let located = |at: usize| {
        let (place, message) = over_several_lines(&lines[at..]).or_else(|| on_one_line(lines[at]))?;
        let (path, line) = split_place(place)?;
        Some(Error::new(Location::line(name(path)?, line), printable(&message)))
    };
    let found: Vec<Error> = (0..lines.len()).filter_map(located).take(MAX_ERRORS).collect();
    if !found.is_empty() {
        return found;
    }
    let is_error = |line: &&str| line.starts_with("error");
    let last: Vec<&str> = lines.iter().copied().filter(|line| !line.is_empty()).collect();
    // Many warnings may come before the first error.
    let first = last.iter().position(is_error).unwrap_or(last.len().saturating_sub(SHOWN_LINES));
    let shown: String = last[first..].iter().take(SHOWN_LINES).map(|line| format!("\n{}", printable(line))).collect();
    vec![Error::in_file(file, format!("{}{shown}", failure.cause))]
}

fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { ' ' } else { c }).take(500).collect()
}

/// Parses the format of `slangc` and `rustc`: `error[E1]: summary`, then `--> place`, and a label after the carets.
fn over_several_lines<'a>(lines: &[&'a str]) -> Option<(&'a str, String)> {
    let (_, summary) = lines[0].trim_start_matches("fatal ").strip_prefix("error")?.split_once(": ")?;
    let place = lines.get(1)?.strip_prefix("--> ")?;
    let label = lines.get(4).and_then(|line| line.strip_prefix('|')?.trim_start().strip_prefix('^'));
    let label = label.map(|label| label.trim_start_matches('^').trim()).filter(|label| !label.is_empty());
    let message = match label {
        Some(label) if label.starts_with(summary) => label.to_owned(),
        Some(label) => format!("{summary}: {label}"),
        None => summary.to_owned(),
    };
    Some((place, message))
}

/// Parses the formats of DXC and glslc (`place: error: …`), of older `slangc` (`place: error 1: …`) and of glslang.
fn on_one_line(line: &str) -> Option<(&str, String)> {
    if let Some(rest) = line.strip_prefix("ERROR: ") {
        return rest.split_once(": ").map(|(place, message)| (place, message.to_owned()));
    }
    let (place, rest) = line.split_once(": error").or_else(|| line.split_once(": fatal error"))?;
    Some((place, rest.split_once(": ")?.1.to_owned()))
}

/// The path and the line of `a.hlsl:3:7`, `a.hlsl:3` or `a.hlsl(3,7)`.
fn split_place(place: &str) -> Option<(&str, u32)> {
    let (path, line) = match place.strip_suffix(')') {
        Some(open) => open.rsplit_once('(').map(|(path, numbers)| (path, numbers.split(',').next().unwrap_or("")))?,
        None => {
            let (rest, last) = place.rsplit_once(':')?;
            rest.rsplit_once(':').filter(|(_, line)| line.parse::<u32>().is_ok()).unwrap_or((rest, last))
        }
    };
    Some((path, line.parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(output: &str) -> Vec<String> {
        let failure = Failure { cause: "`cc` failed".to_owned(), output: output.to_owned() };
        let name = |path: &str| path.ends_with("b.h").then(|| path.to_owned());
        errors(&failure, "a.hlsl", &name).iter().map(Error::to_string).collect()
    }

    #[test]
    fn each_compilers_form_gives_the_file_the_line_and_the_message() {
        for output in [
            "error[E30015]: no x\n --> b.h:3:7\n  |\n3 | x;\n  | ^ no x here\n--'",
            "b.h:2:1: warning: unused\nb.h:3:7: error: no x here\n  x;\n  ^",
            "b.h(3): error 30015: no x here",
            "b.h(3,7): fatal error X1507: no x here",
            "ERROR: b.h:3: no x here\nERROR: 1 compilation errors.",
        ] {
            assert_eq!(read(output), ["b.h:3: no x here"], "{output}");
        }
        assert_eq!(read("C:\\b.h:3: error: no x"), ["C:\\b.h:3: no x"]);
    }

    #[test]
    fn output_without_a_known_place_is_shown_under_the_source() {
        assert_eq!(read("core.h:1:1: error: \x1b[1mbad\n"), ["a.hlsl: `cc` failed\ncore.h:1:1: error:  [1mbad"]);
    }
}
