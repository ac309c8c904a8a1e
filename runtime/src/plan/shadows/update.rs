//! Lists what must be drawn for a family's tiles to be current wherever they can be read.

use std::sync::Arc;

use super::batch::{DrawCounts, JobOutcome};
use super::damage::{Changes, Damage};
use super::jobs::{Casters, Job, Jobs};
use super::layers::{Assignment, Layers, Lookup, Resident, WantedTile};
use super::plan::{FamilyPlan, LayerCopy};
use super::rect::{Region, disjoint};
use super::static_cache::{StaticCache, StaticLayer, wants_static_layer};
use super::tile::Tile;
use super::{Family, ImagePlan, PlanLimits, Rect};
use crate::FamilyStats;
use crate::gather::GatheredScene;
use crate::plan::workers;

/// A thread finds the damage of at least this many tiles.
const TILES_PER_THREAD: usize = 16;
/// A tile with a static layer is cheap to restore whole, so it is repaired as if it held only this many casters.
const CASTERS_WITH_STATIC_LAYER: usize = 64;

/// What a frame does to one tile.
#[derive(Clone, Copy, PartialEq)]
enum Work {
    Nothing,
    Repair,
    Whole,
}

/// A family whose tiles have their layers.
pub(super) struct AssignedFamily<'a> {
    pub layers: Layers,
    pub map: ImagePlan,
    pub wanted: &'a [WantedTile<'a>],
    /// Has an entry for each wanted tile.
    pub assignments: Vec<Assignment>,
}

/// The stale parts of a resident tile and of its static layer.
struct TileDamage {
    map: Damage,
    static_layer: Vec<Rect>,
}

/// The draws and copies of one family, while its tiles are visited.
#[derive(Default)]
struct Commands<'a> {
    static_jobs: Vec<Job<'a>>,
    restores: Vec<LayerCopy>,
    jobs: Vec<Job<'a>>,
    free_static_layers: Vec<usize>,
}

/// Answers whether a visible surface can read a region of one of a tiling's tiles.
pub(super) type CanRead<'a> = dyn Fn(Family, usize, Region) -> bool + Sync + 'a;

pub(super) struct Updater<'a> {
    gathered: &'a GatheredScene,
    limits: &'a PlanLimits,
    can_read: Option<&'a CanRead<'a>>,
    pub changes: Changes<'a>,
    /// The changes to casters that had been at rest. No others can touch a static layer.
    static_changes: Changes<'a>,
}

impl<'a> Updater<'a> {
    /// Without `can_read`, no repair is deferred.
    pub fn new(gathered: &'a GatheredScene, limits: &'a PlanLimits, can_read: Option<&'a CanRead<'a>>) -> Self {
        let changes = Changes::new(gathered.changes.iter());
        let static_changes =
            gathered.changes.iter().filter(|change| change.unchanged_since <= gathered.resting_revision());
        // When many casters move, tiles are redrawn whole, and testing their regions would be wasted.
        let can_read = can_read.filter(|_| changes.are_few(gathered.caster_count));
        Self { gathered, limits, can_read, changes, static_changes: Changes::new(static_changes) }
    }

    /// Returns a family's plan, and the jobs that its groups refer to.
    pub fn update(&self, assigned: AssignedFamily, static_cache: StaticCache) -> (FamilyPlan, Jobs) {
        let AssignedFamily { mut layers, map, wanted, assignments } = assigned;
        let damages = workers::map(wanted.iter().zip(&assignments), TILES_PER_THREAD, |(wanted, assignment)| {
            let resident = layers.residents[assignment.layer].as_ref().filter(|_| assignment.is_resident())?;
            Some(self.damage(resident, wanted))
        });

        let mut commands = Commands { free_static_layers: static_cache.free_layers, ..Commands::default() };
        let mut work = Vec::new();
        layers.assigned = vec![0; wanted.iter().map(|wanted| wanted.serves.len()).sum()];
        for ((wanted, &Assignment { layer, lookup }), damage) in wanted.iter().zip(&assignments).zip(damages) {
            let tile = wanted.tile;
            wanted.serves.iter().for_each(|&index| layers.assigned[index] = layer);
            if let Some((resident, damage)) = layers.residents[layer].as_mut().zip(damage) {
                work.push(self.repair(resident, tile, layer, damage, &mut commands));
                continue;
            }
            // A moving light's tile lasts one frame. In one that lasts, each caster left out is tested in every frame.
            let is_short_lived = lookup == Lookup::Moved && !tile.family.is_orthographic();
            let may_leave_out = is_short_lived && self.can_read.is_some();
            let is_readable = may_leave_out.then(|| Box::new(|region| self.is_readable(wanted, region)) as _);
            commands.jobs.push(Job { tile, layer, rect: tile.whole(), casters: Casters::All, is_readable });
            layers.residents[layer] = Some(Resident::new(tile.clone()));
            work.push(Work::Whole);
        }

        let mut jobs = Jobs::default();
        let mut stats = FamilyStats::default();
        let (static_groups, _) = jobs.add(self.gathered, commands.static_jobs, &mut stats);
        let (groups, outcomes) = jobs.add(self.gathered, commands.jobs, &mut stats);
        self.note_outcomes(&mut layers, &assignments, &work, outcomes);
        count_views(wanted, &work, &mut stats);
        layers.view_count = stats.recorded + stats.reused;
        let static_cache = static_cache.image;
        let restores = commands.restores;
        (FamilyPlan { map, static_cache, static_groups, restores, groups, stats, layers: Arc::new(layers) }, jobs)
    }

    fn is_readable(&self, wanted: &WantedTile, region: Region) -> bool {
        self.can_read
            .is_none_or(|can_read| wanted.serves.iter().any(|&tile| can_read(wanted.tile.family, tile, region)))
    }

    /// The layer was drawn with the resident's old filter of casters, so that decides which changes touch it.
    fn damage(&self, resident: &Resident, wanted: &WantedTile) -> TileDamage {
        let Resident { tile, deferred, caster_count, static_layer, .. } = resident;
        let repaired_as = static_layer.map_or(*caster_count, |_| CASTERS_WITH_STATIC_LAYER);
        let in_static_layer = |it: StaticLayer| self.static_changes.static_damage(tile, *caster_count, it.revision);
        TileDamage {
            map: self.changes.damage(tile, repaired_as, deferred, |region| self.is_readable(wanted, region)),
            static_layer: static_layer.map(in_static_layer).unwrap_or_default(),
        }
    }

    /// Brings the resident of a layer up to date as `tile`.
    fn repair<'t>(
        &self,
        resident: &mut Resident,
        tile: &'t Tile,
        layer: usize,
        damage: TileDamage,
        commands: &mut Commands<'t>,
    ) -> Work {
        let job = |layer, rect, casters| Job { tile, layer, rect, casters, is_readable: None };
        let Damage { due, deferred } = damage.map;
        if let Some(StaticLayer { layer, revision }) = resident.static_layer {
            let jobs = damage.static_layer.into_iter().map(|rect| job(layer, rect, Casters::UpTo(revision)));
            commands.static_jobs.extend(jobs);
        } else if !due.is_empty()
            && wants_static_layer(resident)
            && let Some(layer) = commands.free_static_layers.pop()
        {
            let revision = self.gathered.resting_revision();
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

    /// Tells each resident what its draws cost, and what they left out.
    fn note_outcomes(&self, layers: &mut Layers, assignments: &[Assignment], work: &[Work], outcomes: Vec<JobOutcome>) {
        let mut by_layer = vec![DrawCounts::default(); layers.residents.len()];
        for JobOutcome { layer, counts, left_out } in outcomes {
            by_layer[layer] += counts;
            layers.residents[layer].iter_mut().for_each(|resident| resident.deferred.extend(&left_out));
        }
        for (assignment, &work) in assignments.iter().zip(work) {
            let layer = assignment.layer;
            let resident = layers.residents[layer].as_mut().expect("each wanted tile was made resident");
            let DrawCounts { casters, triangles, resting_triangles } = by_layer[layer];
            if work == Work::Whole {
                resident.caster_count = casters;
                resident.triangles = triangles;
            }
            if assignment.is_resident() && resting_triangles >= self.limits.static_layer_triangles {
                resident.wasted_triangles += resting_triangles;
            }
        }
    }
}

/// `work` has an entry for each wanted tile, which counts for the first view that it serves. A view without tiles is
/// neither recorded nor reused.
fn count_views(wanted: &[WantedTile], work: &[Work], stats: &mut FamilyStats) {
    let mut rest = work;
    for tiles in wanted.chunk_by(|a, b| a.view == b.view) {
        let work = rest.split_off(..tiles.len()).expect("there is work for each tile");
        let untouched = work.iter().all(|&work| work == Work::Nothing);
        stats.reused += u32::from(untouched);
        stats.recorded += u32::from(!untouched);
        stats.repaired += u32::from(!untouched && work.iter().any(|&work| work != Work::Whole));
    }
}
