//! The ranges of push constants in a layout, and the calls that send each block.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use shaderpact_contract::{Block, BlockKind, Contract, Stage};

use super::Entry;
use super::blocks::{BlockSource, Blocks};
use crate::interface::{Push, PushRange, Stages};
use crate::layout::Layout;

/// The index of the block that each entry point takes as its push constants.
pub(super) type PushedBlocks = BTreeMap<EntryInLayout, usize>;

/// The indices of a layout, of a module, and of an entry point in that module.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct EntryInLayout {
    layout: usize,
    module: usize,
    entry: usize,
}

impl EntryInLayout {
    pub fn new(entry: &Entry, layout: usize) -> Self {
        Self { layout, module: entry.module, entry: entry.index }
    }
}

/// The ranges of a layout, and the blocks that may be pushed. Adds the block of each entry point to `pushed`.
pub(super) fn describe(
    entries: &[Entry],
    layout: usize,
    contract: &Contract,
    blocks: &mut Blocks,
    pushed: &mut PushedBlocks,
) -> (Vec<PushRange>, Vec<Push>) {
    let mut by_stage: BTreeMap<Stage, Range<u32>> = BTreeMap::new();
    let mut sources: Vec<BlockSource> = Vec::new();
    let mut users = Vec::new();
    for entry in entries {
        let shader = entry.build.shader;
        for variable in shader.blocks.iter().filter(|variable| variable.block.kind == BlockKind::Push) {
            let is_in_own_file = shader.stages.len() == 1 && entry.declares(&variable.block.location);
            let used = byte_range(&variable.block);
            if !is_in_own_file && !variable.users.contains(&entry.index) || used.is_empty() {
                continue;
            }
            let range = by_stage.entry(entry.stage).or_insert(used.clone());
            *range = range.start.min(used.start)..range.end.max(used.end);
            let source = BlockSource::new(variable, contract);
            users.push((entry, source));
            if !sources.iter().any(|known| covers(known.block, source.block)) {
                sources.retain(|known| !covers(source.block, known.block));
                sources.push(source);
            }
        }
    }

    let mut by_bytes: BTreeMap<(u32, u32), Stages> = BTreeMap::new();
    by_stage.iter().for_each(|(&stage, used)| _ = by_bytes.entry((used.start, used.end)).or_default().insert(stage));
    let ranges = by_bytes.into_iter().map(|((offset, end), stages)| PushRange { stages, offset, size: end - offset });
    let push = |source: BlockSource| Push {
        block: blocks.add(source, "push"),
        writes: writes(byte_range(source.block), &by_stage),
    };
    let pushes: Vec<Push> = sources.iter().copied().map(push).collect();
    for (entry, source) in users {
        let sent = sources.iter().position(|known| covers(known.block, source.block));
        pushed.extend(sent.map(|at| (EntryInLayout::new(entry, layout), pushes[at].block)));
    }
    (ranges.collect(), pushes)
}

/// The bytes from the first member to the end of the last, rounded out to multiples of four.
fn byte_range(block: &Block) -> Range<u32> {
    let start = block.members.iter().map(|member| member.offset).min().unwrap_or(0);
    start & !3..block.size.saturating_add(3) & !3
}

/// Whether pushing `whole` fills every member of `part`.
fn covers(whole: &Block, part: &Block) -> bool {
    whole.name == part.name && Layout::new(&part.members).differences(&Layout::new(&whole.members), "").is_empty()
}

/// The calls that push some bytes.
///
/// A call must name exactly the stages whose ranges hold its bytes, so it ends wherever a range starts or ends.
fn writes(byte_range: Range<u32>, by_stage: &BTreeMap<Stage, Range<u32>>) -> Vec<PushRange> {
    let edges = by_stage.values().flat_map(|range| [range.start, range.end]).filter(|edge| byte_range.contains(edge));
    let edges = Vec::from_iter(edges.chain([byte_range.start, byte_range.end]).collect::<BTreeSet<u32>>());
    let write = |pair: &[u32]| PushRange {
        stages: by_stage.iter().filter(|(_, range)| range.contains(&pair[0])).map(|(&stage, _)| stage).collect(),
        offset: pair[0],
        size: pair[1] - pair[0],
    };
    edges.windows(2).map(write).filter(|write| !write.stages.is_empty()).collect()
}
