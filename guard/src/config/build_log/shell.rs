//! Splits a line of a log into commands and words, as the shell that ran it did. Nothing is expanded or run.

/// The rules by which a line is quoted.
#[derive(Clone, Copy, PartialEq)]
enum Shell {
    Posix,
    /// Only double quotes group, and a backslash is special only before one.
    Windows,
}

impl Shell {
    /// A POSIX shell needs no backslash before a letter or a digit, so such a backslash means a Windows path.
    fn of(line: &str) -> Self {
        let unquoted = line.split('\'').step_by(2);
        let mut escaped = unquoted.flat_map(|text| text.split('\\').skip(1));
        if escaped.any(|rest| rest.starts_with(char::is_alphanumeric)) { Self::Windows } else { Self::Posix }
    }
}

/// The commands of a line, each as its words, without redirections.
pub(super) fn commands(line: &str) -> Vec<Vec<String>> {
    let line = without_cmd(line);
    let mut lexer = Lexer::default();
    let shell = Shell::of(line);
    let mut rest = line.chars().peekable();
    let mut quote = None;
    while let Some(c) = rest.next() {
        match (c, quote) {
            (_, Some(open)) if c == open => quote = None,
            (_, Some('\'')) => lexer.push(c),
            ('\\', _) => {
                let is_escaped = |next: &char| match shell {
                    Shell::Windows => *next == '"',
                    Shell::Posix => quote.is_none() || "\"\\$`".contains(*next),
                };
                lexer.push(rest.next_if(is_escaped).unwrap_or(c));
            }
            (_, Some(_)) => lexer.push(c),
            ('"' | '\'', None) if c == '"' || shell == Shell::Posix => {
                lexer.word.get_or_insert_default();
                quote = Some(c);
            }
            ('&' | '|' | ';', None) => lexer.end_command(),
            ('>' | '<', None) => lexer.redirect(),
            // A log that does not quote may hold `-DONE=vec2(1)`, whose parentheses open no subshell.
            ('(', None) if lexer.word.is_none() => {}
            (')', None) if !lexer.is_in_parentheses() => lexer.end_command(),
            _ if c.is_whitespace() => lexer.end_word(),
            _ => lexer.push(c),
        }
    }
    lexer.end_command();
    lexer.commands
}

/// The command that `cmd.exe /C "…"` runs, or else the whole line. The quotes within are not escaped.
fn without_cmd(line: &str) -> &str {
    let lower = line.to_ascii_lowercase();
    let start = ["cmd.exe /c \"", "cmd /c \""].iter().find_map(|call| Some(lower.find(call)? + call.len()));
    start.and_then(|start| line[start..].trim_end().strip_suffix('"')).unwrap_or(line)
}

#[derive(Default)]
struct Lexer {
    commands: Vec<Vec<String>>,
    words: Vec<String>,
    word: Option<String>,
    /// Whether the next word is the file of a redirection.
    is_redirected: bool,
}

impl Lexer {
    fn push(&mut self, c: char) {
        self.word.get_or_insert_default().push(c);
    }

    fn is_in_parentheses(&self) -> bool {
        self.word.as_ref().is_some_and(|word| word.matches('(').count() > word.matches(')').count())
    }

    fn redirect(&mut self) {
        self.word.take_if(|descriptor| matches!(&**descriptor, "1" | "2"));
        self.end_word();
        self.is_redirected = true;
    }

    fn end_word(&mut self) {
        if let Some(word) = self.word.take()
            && !std::mem::take(&mut self.is_redirected)
        {
            self.words.push(word);
        }
    }

    fn end_command(&mut self) {
        self.end_word();
        self.is_redirected = false;
        if !self.words.is_empty() {
            self.commands.push(std::mem::take(&mut self.words));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::commands;

    #[test]
    #[cfg(unix)]
    fn words_are_those_that_sh_finds() {
        for line in [r#"a "b c" 'd "e' f\ g"#, r#"-DA=\"x\" "-DB=\"\$\"" '' -DC=v\(1\)"#, r#"'a\n'"b"c é"#] {
            let printed = std::process::Command::new("sh").arg("-c").arg(format!("printf '%s\\n' {line}")).output();
            let printed = String::from_utf8(printed.unwrap().stdout).unwrap();
            assert_eq!(commands(line), [Vec::from_iter(printed.lines())]);
        }
    }

    #[test]
    fn operators_end_a_command_and_redirections_are_no_arguments() {
        let found = commands("(cd a&&cc -DX=v(1) b 2>e.txt >> o.txt)|tee;x");
        assert_eq!(found, [&["cd", "a"][..], &["cc", "-DX=v(1)", "b"], &["tee"], &["x"]]);
    }

    #[test]
    fn a_windows_line_keeps_its_backslashes() {
        let found = commands(r#"C:\Windows\cmd.exe /C "cd /D C:\b && "C:\A B\cc.exe" ..\it's.frag -DS=\"s\"""#);
        assert_eq!(found, [["cd", "/D", r"C:\b"], [r"C:\A B\cc.exe", r"..\it's.frag", "-DS=\"s\""]]);
    }
}
