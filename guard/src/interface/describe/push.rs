//! The ranges of push constants in a layout, and the calls that send each block.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use shaderpact_contract::{Block, BlockKind, Contract, Stage};

use super::Entry;
use super::blocks::{Blocks, Source};
use crate::interface::{Push, PushRange, Stages};
use crate::layout::Layout;

/// The block that an entry point takes, by the indices of its layout, its module and itself.
pub(super) type PushedBlocks = BTreeMap<(usize, usize, usize), usize>;

pub(super) fn describe(
    entries: &[Entry],
    layout: usize,
    contract: &Contract,
    blocks: &mut Blocks,
    pushed: &mut PushedBlocks,
) -> (Vec<PushRange>, Vec<Push>) {
    let mut by_stage: BTreeMap<Stage, Range<u32>> = BTreeMap::new();
    let mut sources: Vec<Source> = Vec::new();
    let mut takers = Vec::new();
    for entry in entries {
        let shader = entry.built.shader;
        for variable in shader.blocks.iter().filter(|variable| variable.block.kind == BlockKind::Push) {
            let is_own = shader.stages.len() == 1 && entry.declares(&variable.block.location);
            let own = bytes(&variable.block);
            if !is_own && !variable.users.contains(&entry.index) || own.is_empty() {
                continue;
            }
            let range = by_stage.entry(entry.stage).or_insert(own.clone());
            *range = range.start.min(own.start)..range.end.max(own.end);
            let source = Source::new(variable, contract);
            takers.push((entry, source));
            if !sources.iter().any(|known| covers(known.block, source.block)) {
                sources.retain(|known| !covers(source.block, known.block));
                sources.push(source);
            }
        }
    }

    let mut by_bytes: BTreeMap<(u32, u32), Stages> = BTreeMap::new();
    by_stage.iter().for_each(|(&stage, own)| _ = by_bytes.entry((own.start, own.end)).or_default().insert(stage));
    let ranges = by_bytes.into_iter().map(|((offset, end), stages)| PushRange { stages, offset, size: end - offset });
    let push =
        |source: Source| Push { block: blocks.add(source, "push"), writes: writes(bytes(source.block), &by_stage) };
    let pushes: Vec<Push> = sources.iter().copied().map(push).collect();
    for (entry, own) in takers {
        let sent = sources.iter().position(|known| covers(known.block, own.block));
        pushed.extend(sent.map(|at| ((layout, entry.module, entry.index), pushes[at].block)));
    }
    (ranges.collect(), pushes)
}

/// From the first member to the end of the last, in whole words.
fn bytes(block: &Block) -> Range<u32> {
    let start = block.members.iter().map(|member| member.offset).min().unwrap_or(0);
    start & !3..block.size.saturating_add(3) & !3
}

/// Whether pushing one block gives a stage all that it declares as the other.
fn covers(whole: &Block, part: &Block) -> bool {
    whole.name == part.name && Layout::new(&part.members).differences(&Layout::new(&whole.members), "").is_empty()
}

/// A call must name exactly the stages whose ranges hold its bytes, so it ends wherever a range starts or ends.
fn writes(bytes: Range<u32>, by_stage: &BTreeMap<Stage, Range<u32>>) -> Vec<PushRange> {
    let edges = by_stage.values().flat_map(|range| [range.start, range.end]).filter(|edge| bytes.contains(edge));
    let edges = Vec::from_iter(edges.chain([bytes.start, bytes.end]).collect::<BTreeSet<u32>>());
    let write = |pair: &[u32]| PushRange {
        stages: by_stage.iter().filter(|(_, range)| range.contains(&pair[0])).map(|(&stage, _)| stage).collect(),
        offset: pair[0],
        size: pair[1] - pair[0],
    };
    edges.windows(2).map(write).filter(|write| !write.stages.is_empty()).collect()
}
