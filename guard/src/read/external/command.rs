//! Runs a `[[command]]` on one source, in the configuration's folder.

use std::path::Path;
use std::time::SystemTime;

use shaderpact_contract::Options;

use super::compiler::{as_argument, define_flags, include_flags};
use super::{find_program, messages, process};
use crate::Error;
use crate::config::Command;
use crate::paths::Root;

pub(crate) struct CommandOutput {
    pub words: Vec<u32>,
    /// Whether all of the command's inputs are known and were read through `Options::files`, so that its result can be
    /// cached.
    pub is_tracked: bool,
}

pub(crate) fn run(command: &Command, root: &Root, file: &str, options: &Options) -> Result<CommandOutput, Vec<Error>> {
    let error_list = |message: String| vec![Error::in_file(file, message)];
    let program = find_program(&command.program, root.folder())
        .ok_or_else(|| error_list(format!("its command names `{}`, which is no program", command.program)))?;
    let scratch =
        tempfile::tempdir().map_err(|error| error_list(format!("cannot make a folder for its module: {error}")))?;
    let [output, depfile] = ["module.spv", "module.d"].map(|name| scratch.path().join(name));

    let mut process = std::process::Command::new(program);
    for argument in &command.arguments {
        match argument.as_str() {
            Command::DEFINES => process.args(define_flags(options)),
            Command::INCLUDES => process.args(include_flags(options)),
            // The file's name goes in last, since it may itself look like a placeholder.
            _ => process.arg(
                argument
                    .replace(Command::OUTPUT, &output.to_string_lossy())
                    .replace(Command::DEPFILE, &depfile.to_string_lossy())
                    .replace(Command::INPUT, &as_argument(file)),
            ),
        };
    }
    let start = SystemTime::now();
    let module = command.mentions(Command::OUTPUT).then_some(&*output);
    let words = process::run(process.current_dir(root.folder()), module, command.timeout).map_err(|failure| {
        messages::errors(&failure, file, &|path| Some(root.name(path)).filter(|name| root.path(name).is_file()))
    })?;

    // An argument that names a file is an input too, such as the script that an interpreter runs.
    let named = command.arguments.iter().filter(|argument| root.path(argument).is_file()).cloned();
    let listed = dependencies(&depfile);
    let mut is_tracked = listed.is_some();
    for input in named.chain(listed.into_iter().flatten()) {
        // A file that was saved while the command ran may differ from what the command read.
        let is_unchanged = root.path(&input).metadata().and_then(|file| file.modified()).is_ok_and(|at| at <= start);
        is_tracked &= options.files.read(Path::new(&input)).is_ok() && is_unchanged;
    }
    Ok(CommandOutput { words, is_tracked })
}

/// The prerequisites in a depfile, which has Make's syntax.
fn dependencies(depfile: &Path) -> Option<Vec<String>> {
    let text = std::fs::read_to_string(depfile).ok()?;
    // No path holds a NUL, so one can stand for an escaped space while the text is split.
    let joined = text.replace("\\\r\n", " ").replace("\\\n", " ").replace("\\ ", "\0");
    let rules = joined.lines().filter_map(|rule| rule.split_once(": "));
    let unescaped = |file: &str| file.replace('\0', " ").replace("\\#", "#").replace("\\:", ":").replace("$$", "$");
    let files: Vec<String> = rules.flat_map(|(_, files)| files.split_ascii_whitespace()).map(unescaped).collect();
    (!files.is_empty()).then_some(files)
}
