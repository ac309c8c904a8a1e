//! What must be drawn for a family's tiles to be current.
//!
//! A repair redraws all that overlaps a mover. Where that keeps costing much, the tile gets a backing: a second layer
//! with the casters that are at rest. A repair is then a copy from it, and a draw of the movers alone. The nearest depth
//! does not depend on how casters are divided, so no texel does.

use std::sync::Arc;

use super::damage::{Changes, disjoint};
use super::jobs::{Casters, Job, Jobs};
use super::pool::Demand;
use super::residency::{FamilyPlan, LayerCopy, Layers, Place, Resident, Wanted};
use super::{ImagePlan, MapLimits};
use crate::FamilyStats;
use crate::gather::Mirror;

/// A backing is given up after this many frames without a repair.
const QUIET_FRAMES: u32 = 120;
/// A tile with a backing is cheap to restore whole, so it is repaired in as few rectangles as one of this many casters.
const BACKED_POPULATION: usize = 64;

#[derive(Clone, Copy)]
pub(super) struct Backing {
    layer: usize,
    /// It holds the casters that have not changed since this one.
    revision: u64,
}

/// What a frame does to one tile.
#[derive(Clone, Copy, PartialEq)]
enum Work {
    Nothing,
    Repair,
    Whole,
}

pub(super) struct Updater<'a> {
    mirror: &'a Mirror,
    limits: &'a MapLimits,
    pub changes: Changes<'a>,
    /// The changes to casters that had been at rest, which alone can touch a backing.
    awakenings: Changes<'a>,
    /// The bytes of the budget that are left for backings.
    spare: u64,
    pub jobs: Jobs,
}

impl<'a> Updater<'a> {
    pub fn new(mirror: &'a Mirror, limits: &'a MapLimits, spare: u64) -> Self {
        let awakenings = mirror.changes.iter().filter(|change| change.unchanged_since <= mirror.resting_revision());
        let awakenings = Changes::new(awakenings);
        Self { mirror, limits, changes: Changes::new(mirror.changes.iter()), awakenings, spare, jobs: Jobs::default() }
    }

    /// The plan for all but the image of the map itself.
    pub fn update(&mut self, mut layers: Layers, wanted: &Wanted, places: &[Place], demand: Demand) -> FamilyPlan {
        let (backings, mut free_backings) = self.fit_backings(&mut layers, demand);
        let mut plan = FamilyPlan { backings, ..FamilyPlan::default() };
        let mut jobs = Vec::new();
        let mut backing_jobs = Vec::new();
        let mut work = Vec::new();
        for (&tile, &Place { layer, resident }) in wanted.tiles.iter().zip(places) {
            let job = |layer, rect, casters| Job { tile, layer, rect, casters };
            let slot = &mut layers.residents[layer];
            let Some(old) = slot.as_mut().filter(|_| resident) else {
                *slot = Some(Resident::new(tile.clone()));
                jobs.push(job(layer, tile.whole(), Casters::All));
                work.push(Work::Whole);
                continue;
            };
            // What a layer holds went by its old filter of casters, so that decides which changes touch it.
            let rects =
                self.changes.damage(&old.tile, if old.backing.is_some() { BACKED_POPULATION } else { old.population });
            if let Some(Backing { layer, revision }) = old.backing {
                let stale = self.awakenings.departures(&old.tile, old.population, revision);
                backing_jobs.extend(stale.into_iter().map(|rect| job(layer, rect, Casters::UpTo(revision))));
            } else if let Some(layer) = (!rects.is_empty() && wants_backing(old)).then(|| free_backings.pop()).flatten()
            {
                let revision = self.mirror.resting_revision();
                old.backing = Some(Backing { layer, revision });
                backing_jobs.push(job(layer, tile.whole(), Casters::UpTo(revision)));
            }
            old.tile.caster_filter.clone_from(&tile.caster_filter);
            old.quiet = if rects.is_empty() { old.quiet.saturating_add(1) } else { 0 };

            work.push(match old.backing {
                _ if rects.is_empty() => Work::Nothing,
                Some(backing) => {
                    for rect in disjoint(rects) {
                        plan.restores.push(LayerCopy { from: backing.layer as u32, to: layer as u32, rect });
                        jobs.push(job(layer, rect, Casters::After(backing.revision)));
                    }
                    Work::Repair
                }
                None => {
                    jobs.extend(rects.iter().map(|&rect| job(layer, rect, Casters::All)));
                    if rects == [tile.whole()] { Work::Whole } else { Work::Repair }
                }
            });
        }
        plan.backing_groups = self.jobs.add(self.mirror, backing_jobs, &mut plan.stats).0;
        let (groups, tallies) = self.jobs.add(self.mirror, jobs, &mut plan.stats);

        let mut wasted = vec![0; layers.residents.len()];
        let mut whole = vec![false; layers.residents.len()];
        places.iter().zip(&work).for_each(|(place, &work)| whole[place.layer] = work == Work::Whole);
        for (layer, tally) in tallies {
            wasted[layer] += tally.resting_triangles;
            if let Some(resident) = layers.residents[layer].as_mut().filter(|_| whole[layer]) {
                (resident.population, resident.triangles) = (tally.casters, tally.triangles);
            }
        }
        for place in places.iter().filter(|it| it.resident && wasted[it.layer] >= self.limits.backing_triangles) {
            layers.residents[place.layer].iter_mut().for_each(|resident| resident.wasted += wasted[place.layer]);
        }

        count_views(&wanted.views, &work, &mut plan.stats);
        layers.views = plan.stats.recorded + plan.stats.reused;
        layers.assigned = wanted.shared.iter().map(|&tile| places[tile].layer).collect();
        FamilyPlan { layers: Arc::new(layers), groups, ..plan }
    }

    /// Sizes the image of the backings by what is left of the budget. Returns it with its free layers.
    fn fit_backings(&mut self, layers: &mut Layers, map: Demand) -> (ImagePlan, Vec<usize>) {
        let mut wanted_backings = 0;
        for resident in layers.residents.iter_mut().flatten().filter(|resident| resident.idle == 0) {
            if resident.quiet > QUIET_FRAMES {
                (resident.backing, resident.wasted) = (None, 0);
            }
            wanted_backings += usize::from(resident.backing.is_some() || wants_backing(resident));
        }
        let most = ((self.spare / map.layer_bytes) as usize).min(map.most);
        let mut pool = layers.backings.after(Demand { layers: wanted_backings.min(most), most, ..map });
        pool.layers = pool.layers.min((self.spare / map.layer_bytes) as usize);
        self.spare -= pool.layers as u64 * map.layer_bytes;

        let mut image = ImagePlan { size: layers.size, layers: pool.layers as u32, carried: Vec::new() };
        let mut taken = vec![false; pool.layers];
        for resident in layers.residents.iter_mut().flatten() {
            if pool.layers != layers.backings.layers {
                resident.backing.take_if(|_| image.carried.len() == pool.layers);
                if let Some(Backing { layer, .. }) = &mut resident.backing {
                    let to = image.carried.len();
                    image.carried.push([std::mem::replace(layer, to) as u32, to as u32]);
                }
            }
            resident.backing.inspect(|backing| taken[backing.layer] = true);
        }
        layers.backings = pool;
        (image, (0..pool.layers).rev().filter(|&layer| !taken[layer]).collect())
    }
}

/// A backing costs one whole draw, so a tile gets one when its repairs have wasted that much.
fn wants_backing(resident: &Resident) -> bool {
    resident.wasted > resident.triangles
}

/// `views` and `work` are by tile. A view without tiles is neither recorded nor reused.
fn count_views(views: &[usize], work: &[Work], stats: &mut FamilyStats) {
    let mut rest = work;
    for tiles in views.chunk_by(PartialEq::eq) {
        let work = rest.split_off(..tiles.len()).expect("there is work for each tile");
        let untouched = work.iter().all(|&work| work == Work::Nothing);
        stats.reused += u32::from(untouched);
        stats.recorded += u32::from(!untouched);
        stats.repaired += u32::from(!untouched && work.iter().any(|&work| work != Work::Whole));
    }
}
