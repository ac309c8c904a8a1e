//! Finds the commands of a log that run a shader compiler, each with the folder that it ran in.

use serde::Deserialize;

use super::compilers::{self, Compiler};
use super::places::join;
use super::shell;
use crate::{Error, Location};

pub(super) struct Entry {
    pub location: Location,
    /// It is empty or relative, unless the log tells where the build started.
    pub folder: String,
    pub compiler: &'static Compiler,
    pub arguments: Vec<String>,
}

/// One object of a compilation database.
#[derive(Deserialize)]
struct Record {
    #[serde(default)]
    directory: String,
    #[serde(default)]
    command: String,
    #[serde(default)]
    arguments: Vec<String>,
}

pub(super) fn read(name: &str, text: &str) -> Result<Vec<Entry>, Error> {
    if name.to_ascii_lowercase().ends_with(".json") { read_database(name, text) } else { Ok(read_lines(name, text)) }
}

fn read_database(name: &str, text: &str) -> Result<Vec<Entry>, Error> {
    let records: Vec<Record> = serde_json::from_str(text).map_err(|error| {
        Error::new(Location::line(name, error.line() as u32), format!("it is no compilation database: {error}"))
    })?;
    let mut entries = Vec::new();
    for Record { directory, command, arguments } in records {
        let commands = if arguments.is_empty() { shell::commands(&command) } else { vec![arguments] };
        add(commands, join("", &directory), &Location::file(name), &mut entries);
    }
    Ok(entries)
}

fn read_lines(name: &str, text: &str) -> Vec<Entry> {
    let mut entries = Vec::new();
    let mut folders: Vec<String> = Vec::new();
    let mut lines = text.lines().zip(1..);
    while let Some((first, number)) = lines.next() {
        let mut line = without_project_number(first).to_owned();
        while line.ends_with(" \\") {
            line.pop();
            line.extend(lines.next().map(|(next, _)| next));
        }
        let folder = folders.last().map_or("", String::as_str);
        // make and ninja print each change of folder.
        if let Some((_, quoted)) = line.split_once(": Entering directory ") {
            folders.push(join(folder, quoted.trim().trim_matches(['`', '\'', '"', '‘', '’'])));
        } else if line.contains(": Leaving directory ") {
            folders.pop();
        } else if compilers::may_be_in(&line) {
            add(shell::commands(&line), folder.to_owned(), &Location::line(name, number), &mut entries);
        }
    }
    entries
}

/// Visual Studio and MSBuild start a line with the number of its project, as in `1>`, which is no redirection.
fn without_project_number(line: &str) -> &str {
    let numbered = line.trim_start().split_once('>');
    numbered.filter(|(number, _)| number.parse::<u32>().is_ok()).map_or(line, |(_, rest)| rest)
}

/// Adds the compiler commands of one line. Each `cd` changes the folder of those after it.
fn add(commands: Vec<Vec<String>>, mut folder: String, location: &Location, entries: &mut Vec<Entry>) {
    for words in commands {
        match &words[..] {
            [before @ .., to] if before.iter().rev().take(2).any(|word| word == "cd") => folder = join(&folder, to),
            [.., program, flag, script] if flag == "-c" && compilers::program_name(program).ends_with("sh") => {
                add(shell::commands(script), folder.clone(), location, entries);
            }
            words => entries.extend(compilers::find(words).map(|(compiler, arguments)| Entry {
                location: location.clone(),
                folder: folder.clone(),
                compiler,
                arguments: arguments.to_vec(),
            })),
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_project_numbers_of_visual_studio_are_skipped() {
        let log = "1>C:\\Vulkan\\glslc.exe a.frag -o a.spv\r\n  12>  glslc b.frag -o b.spv 2>errors.txt\r\n";
        let arguments = super::read_lines("log", log).into_iter().map(|entry| entry.arguments.join(" "));
        assert_eq!(Vec::from_iter(arguments), ["a.frag -o a.spv", "b.frag -o b.spv"]);
    }
}
