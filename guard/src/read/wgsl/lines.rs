//! Rewrites a module's line information, which naga gives for the linked text, so that it refers to the user's files.

use std::collections::HashMap;

use shaderpact_contract::wgsl::Linked;
use spirv::{Op, SourceLanguage};

use super::words::{Writer, instructions};
use crate::paths::name_of;

/// About as much text as one instruction holds. A longer file is named, and not embedded.
const MAX_SOURCE_BYTES: usize = 260_000;

pub(super) fn relocate(words: &[u32], linked: &Linked) -> Vec<u32> {
    let line_starts: Vec<usize> =
        [0].into_iter().chain(linked.text.match_indices('\n').map(|(at, _)| at + 1)).collect();
    let mut writer = Writer::new(words);
    let mut files = HashMap::new();
    for instruction in instructions(words) {
        match instruction.op() {
            Op::Source => {
                for source in &linked.sources {
                    let file = *files.entry(source.path()).insert_entry(writer.new_id()).get();
                    let text = Some(source.text()).filter(|text| text.len() <= MAX_SOURCE_BYTES).unwrap_or_default();
                    writer.write_with_text(Op::String, &[file], name_of(source));
                    // Older validation layers refuse WGSL as a language.
                    writer.write_with_text(Op::Source, &[SourceLanguage::Unknown as u32, 0, file], text);
                }
            }
            Op::SourceContinued => {}
            Op::Line => {
                let [line, column] = [1, 2].map(|operand| instruction.word(operand).saturating_sub(1) as usize);
                if let Some(place) =
                    line_starts.get(line).and_then(|start| linked.locate(start + column..start + column + 1))
                {
                    writer.write(Op::Line, &[files[place.file()], place.line() as u32, place.column() as u32]);
                }
            }
            _ => writer.copy(instruction),
        }
    }
    writer.words
}
