//! Text formatting that the generators of all languages share.

use super::Module;

/// Some expressions, each on a line of its own and with a comma, for an item that is indented by `depth` levels.
pub(super) fn lines(items: impl IntoIterator<Item = String>, depth: usize) -> String {
    let indent = "    ".repeat(depth);
    let lines: String = items.into_iter().map(|item| format!("{indent}    {item},\n")).collect();
    if lines.is_empty() { lines } else { format!("\n{lines}{indent}") }
}

impl Module {
    /// Its words as lines of literals.
    pub(super) fn hexadecimal(&self, indent: &str) -> String {
        let line = |words: &[u32]| words.iter().map(|word| format!("{word:#x},")).collect::<String>();
        self.words.chunks(16).map(|words| format!("{indent}{}\n", line(words))).collect()
    }
}

pub(super) fn indented(text: &str) -> String {
    let line = |line: &str| if line.is_empty() { "\n".to_owned() } else { format!("    {line}\n") };
    text.trim_end().lines().map(line).collect()
}
