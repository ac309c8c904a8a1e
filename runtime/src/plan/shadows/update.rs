//! Lists what must be drawn for a family's tiles to be current wherever they can be read.
//!
//! A repair redraws every caster that overlaps a moving one. Where that keeps costing much, the tile gets a static
//! layer in a second image, the static cache, with only the casters that are at rest. A repair is then a copy from that
//! layer, and a draw of the moving casters alone. The nearest depth does not depend on how casters are divided, so no
//! texel does.

use std::sync::Arc;

use super::damage::{Changes, Damage};
use super::jobs::{Casters, DrawCounts, Job, Jobs};
use super::layers::{Assignment, Layers, Resident, WantedTile};
use super::plan::{FamilyPlan, LayerCopy};
use super::pool::Demand;
use super::rect::disjoint;
use super::tile::Tile;
use super::tiling::FamilyTiles;
use super::{ImagePlan, MapLimits, Rect};
use crate::FamilyStats;
use crate::gather::Mirror;

/// A static layer is freed after this many frames without a repair.
const STATIC_LAYER_FRAMES: u32 = 120;
/// A tile with a static layer is cheap to restore whole, so it is repaired as if it held only this many casters.
const CASTERS_WITH_STATIC_LAYER: usize = 64;

#[derive(Clone, Copy)]
pub(super) struct StaticLayer {
    layer: usize,
    /// The layer holds the casters that have not changed since this revision.
    revision: u64,
}

/// What a frame does to one tile.
#[derive(Clone, Copy, PartialEq)]
enum Work {
    Nothing,
    Repair,
    Whole,
}

pub(super) struct FamilyInputs<'a> {
    pub tiles: &'a FamilyTiles,
    pub wanted: &'a [WantedTile<'a>],
    /// Has an entry for each wanted tile.
    pub assignments: &'a [Assignment],
    pub demand: Demand,
    /// Whether a visible surface can read a rectangle of the tiling's tile with this index.
    pub is_readable: &'a dyn Fn(usize, Rect) -> bool,
}

/// The draws and copies of one family, while its tiles are visited.
#[derive(Default)]
struct Commands<'a> {
    static_jobs: Vec<Job<'a>>,
    restores: Vec<LayerCopy>,
    jobs: Vec<Job<'a>>,
    free_static_layers: Vec<usize>,
}

pub(super) struct Updater<'a> {
    mirror: &'a Mirror,
    limits: &'a MapLimits,
    pub changes: Changes<'a>,
    /// The changes to casters that had been at rest. No others can touch a static layer.
    static_changes: Changes<'a>,
    /// What is left of the budget for static caches.
    spare_bytes: u64,
    pub jobs: Jobs,
}

impl<'a> Updater<'a> {
    pub fn new(mirror: &'a Mirror, limits: &'a MapLimits, spare_bytes: u64) -> Self {
        let static_changes = mirror.changes.iter().filter(|change| change.unchanged_since <= mirror.resting_revision());
        Self {
            mirror,
            limits,
            changes: Changes::new(mirror.changes.iter()),
            static_changes: Changes::new(static_changes),
            spare_bytes,
            jobs: Jobs::default(),
        }
    }

    /// Returns a family's plan, in which the caller has yet to fill in `map`.
    pub fn update(&mut self, mut layers: Layers, inputs: &FamilyInputs) -> FamilyPlan {
        let (static_cache, free_static_layers) = self.fit_static_cache(&mut layers, inputs.demand);
        let mut commands = Commands { free_static_layers, ..Commands::default() };
        let mut work = Vec::new();
        layers.assigned = vec![0; inputs.tiles.tiles.len()];
        for (WantedTile { tile, serves }, &Assignment { layer, is_resident }) in
            inputs.wanted.iter().zip(inputs.assignments)
        {
            serves.iter().for_each(|&index| layers.assigned[index] = layer);
            work.push(match &mut layers.residents[layer] {
                Some(resident) if is_resident => {
                    let is_readable = |rect| serves.iter().any(|&index| (inputs.is_readable)(index, rect));
                    self.repair(resident, tile, layer, is_readable, &mut commands)
                }
                slot => {
                    *slot = Some(Resident::new(Tile::clone(tile)));
                    commands.jobs.push(Job { tile, layer, rect: tile.whole(), casters: Casters::All });
                    Work::Whole
                }
            });
        }

        let mut stats = FamilyStats::default();
        let (static_groups, _) = self.jobs.add(self.mirror, commands.static_jobs, &mut stats);
        let (groups, counts) = self.jobs.add(self.mirror, commands.jobs, &mut stats);
        self.note_costs(&mut layers, inputs.assignments, &work, &counts);
        count_views(inputs, &work, &mut stats);
        layers.view_count = stats.recorded + stats.reused;
        FamilyPlan {
            map: ImagePlan::default(),
            static_cache,
            static_groups,
            restores: commands.restores,
            groups,
            stats,
            layers: Arc::new(layers),
        }
    }

    /// Brings the resident of a layer up to date as `tile`.
    fn repair<'t>(
        &self,
        resident: &mut Resident,
        tile: &'t Tile,
        layer: usize,
        is_readable: impl Fn(Rect) -> bool,
        commands: &mut Commands<'t>,
    ) -> Work {
        let job = |layer, rect, casters| Job { tile, layer, rect, casters };
        let caster_count = resident.static_layer.map_or(resident.caster_count, |_| CASTERS_WITH_STATIC_LAYER);
        // The layer was drawn with the resident's old filter of casters, so that decides which changes touch it.
        let Damage { due, deferred } =
            self.changes.damage(&resident.tile, caster_count, &resident.deferred, is_readable);
        if let Some(StaticLayer { layer, revision }) = resident.static_layer {
            let stale = self.static_changes.static_damage(&resident.tile, resident.caster_count, revision);
            commands.static_jobs.extend(stale.into_iter().map(|rect| job(layer, rect, Casters::UpTo(revision))));
        } else if !due.is_empty()
            && wants_static_layer(resident)
            && let Some(layer) = commands.free_static_layers.pop()
        {
            let revision = self.mirror.resting_revision();
            resident.static_layer = Some(StaticLayer { layer, revision });
            commands.static_jobs.push(job(layer, tile.whole(), Casters::UpTo(revision)));
        }
        resident.tile.caster_filter.clone_from(&tile.caster_filter);
        resident.deferred = deferred;
        if due.is_empty() {
            resident.frames_since_repair = resident.frames_since_repair.saturating_add(1);
            return Work::Nothing;
        }

        resident.frames_since_repair = 0;
        let Some(static_layer) = resident.static_layer else {
            commands.jobs.extend(due.iter().map(|&rect| job(layer, rect, Casters::All)));
            return if due == [tile.whole()] { Work::Whole } else { Work::Repair };
        };
        for rect in disjoint(due) {
            commands.restores.push(LayerCopy { from: static_layer.layer as u32, to: layer as u32, rect });
            commands.jobs.push(job(layer, rect, Casters::After(static_layer.revision)));
        }
        Work::Repair
    }

    /// Tells each resident what its draws cost. `counts` has the layer that each job draws into.
    fn note_costs(
        &self,
        layers: &mut Layers,
        assignments: &[Assignment],
        work: &[Work],
        counts: &[(usize, DrawCounts)],
    ) {
        let mut by_layer = vec![DrawCounts::default(); layers.residents.len()];
        counts.iter().for_each(|&(layer, counts)| by_layer[layer] += counts);
        for (&Assignment { layer, is_resident }, &work) in assignments.iter().zip(work) {
            let resident = layers.residents[layer].as_mut().expect("each wanted tile was made resident");
            let DrawCounts { casters, triangles, resting_triangles } = by_layer[layer];
            if work == Work::Whole {
                resident.caster_count = casters;
                resident.triangles = triangles;
            }
            if is_resident && resting_triangles >= self.limits.static_layer_triangles {
                resident.wasted_triangles += resting_triangles;
            }
        }
    }

    /// Sizes the static cache by what is left of the budget. Returns its image and its free layers.
    fn fit_static_cache(&mut self, layers: &mut Layers, map: Demand) -> (ImagePlan, Vec<usize>) {
        let mut wanted = 0;
        for resident in layers.residents.iter_mut().flatten().filter(|resident| resident.is_wanted()) {
            if resident.frames_since_repair > STATIC_LAYER_FRAMES {
                resident.static_layer = None;
                resident.wasted_triangles = 0;
            }
            wanted += usize::from(resident.static_layer.is_some() || wants_static_layer(resident));
        }
        let affordable = (self.spare_bytes / map.layer_bytes) as usize;
        let max_layers = affordable.min(map.max_layers);
        let mut pool = layers.static_pool.after(Demand { layers: wanted.min(max_layers), max_layers, ..map });
        pool.layers = pool.layers.min(affordable);
        self.spare_bytes -= pool.layers as u64 * map.layer_bytes;

        let mut image = ImagePlan { size: layers.size, layers: pool.layers as u32, carried: Vec::new() };
        let mut taken = vec![false; pool.layers];
        for resident in layers.residents.iter_mut().flatten() {
            if pool.layers != layers.static_pool.layers {
                resident.static_layer.take_if(|_| image.carried.len() == pool.layers);
                if let Some(StaticLayer { layer, .. }) = &mut resident.static_layer {
                    let to = image.carried.len();
                    image.carried.push([std::mem::replace(layer, to) as u32, to as u32]);
                }
            }
            resident.static_layer.inspect(|it| taken[it.layer] = true);
        }
        layers.static_pool = pool;
        (image, (0..pool.layers).rev().filter(|&layer| !taken[layer]).collect())
    }
}

/// A static layer costs one whole draw, so a tile gets one when its repairs have wasted that much.
fn wants_static_layer(resident: &Resident) -> bool {
    resident.wasted_triangles > resident.triangles
}

/// `work` has an entry for each wanted tile, which counts for the first view that it serves. A view without tiles is
/// neither recorded nor reused.
fn count_views(inputs: &FamilyInputs, work: &[Work], stats: &mut FamilyStats) {
    let view_of = |wanted: &WantedTile| inputs.tiles.origins[wanted.serves[0]].view;
    let mut rest = work;
    for tiles in inputs.wanted.chunk_by(|a, b| view_of(a) == view_of(b)) {
        let work = rest.split_off(..tiles.len()).expect("there is work for each tile");
        let untouched = work.iter().all(|&work| work == Work::Nothing);
        stats.reused += u32::from(untouched);
        stats.recorded += u32::from(!untouched);
        stats.repaired += u32::from(!untouched && work.iter().any(|&work| work != Work::Whole));
    }
}
