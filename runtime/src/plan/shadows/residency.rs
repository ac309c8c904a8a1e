//! The shadow maps' state between frames, and the steps that plan the next frame from it.
//!
//! A plan holds the next state with the draws that lead to it, so a plan that is dropped leaves no trace.

use std::cell::LazyCell;
use std::sync::Arc;

use super::jobs::Jobs;
use super::layers::{Layers, WantedTile};
use super::plan::{FamilyPlan, ShadowPlan};
use super::pool::{self, Demand};
use super::receivers::{LastFound, Receivers};
use super::tiling::{Inputs, Tiling};
use super::update::{FamilyInputs, Updater};
use super::view_set::ViewSet;
use super::{Family, ImagePlan, MapLimits};
use crate::gather::Mirror;
use crate::plan::camera::CulledCamera;
use crate::{Scene, Settings};

#[derive(Default)]
pub(crate) struct Residency {
    pub(super) tiling: Option<Arc<Tiling>>,
    /// For each family, the number of the scene's lights that could have views in it.
    pub(super) light_counts: [usize; Family::ALL.len()],
    pub(super) families: [Arc<Layers>; Family::ALL.len()],
}

impl Residency {
    pub(in crate::plan) fn plan(
        &self,
        mut set: ViewSet,
        cameras: &[CulledCamera],
        scene: &Scene,
        mirror: &Mirror,
        settings: &Settings,
        limits: &MapLimits,
    ) -> ShadowPlan {
        let validity = set.validity(settings.shadows);
        set.requests.retain(|request| validity.allows(request.family));
        let light_counts = if settings.shadows { set.light_counts } else { Default::default() };
        let culls = limits.culls && !set.requests.is_empty();
        let drawn = LazyCell::new(|| cameras.iter().map(|camera| Receivers::drawn(mirror, camera)).collect::<Vec<_>>());

        let draws = cameras.iter().map(|camera| camera.draws.clone()).collect();
        let inputs = Inputs { requests: set.requests, draws, limits: *limits, settings: *settings };
        let known = self.tiling.clone().filter(|tiling| tiling.inputs == inputs);
        let same_scene = known.is_some() && mirror.changes.is_empty() && light_counts == self.light_counts;
        let tiling = known.unwrap_or_else(|| Arc::new(Tiling::new(inputs, cameras, mirror, culls.then(|| &drawn[..]))));
        let is_settled = |layers: &Arc<Layers>| layers.pool.is_settled() && layers.static_pool.layers == 0;
        if same_scene && settings.reuse && self.families.iter().all(is_settled) {
            let families = self.families.each_ref().map(FamilyPlan::unchanged);
            return ShadowPlan { validity, families, jobs: Jobs::default(), tiling, light_counts };
        }

        let wanted = tiling.families.each_ref().map(|family| WantedTile::deduplicate(&family.tiles, mirror));
        let demands = Family::ALL.map(|family| {
            let at = family as usize;
            demand(family, &tiling, wanted[at].len(), light_counts[at])
        });
        let old: [_; Family::ALL.len()] = std::array::from_fn(|at| match tiling.largest[at].tile {
            size if size == self.families[at].size => Layers::clone(&self.families[at]),
            size => Layers { size, ..Layers::default() },
        });
        let mut pools: [_; Family::ALL.len()] = std::array::from_fn(|at| old[at].pool.after(demands[at]));
        let budget = limits.budget(settings);
        if !settings.fixed_shadow_sizes {
            pool::share_budget(&mut pools, &demands, budget);
        }
        let taken = pools.iter().zip(&demands).map(|(pool, it)| it.layer_bytes.saturating_mul(pool.layers as u64));
        let mut updater = Updater::new(mirror, limits, taken.fold(budget, u64::saturating_sub));
        // When most casters move, tiles are redrawn whole, and testing their rectangles would be wasted.
        let defers = culls && updater.changes.are_few(mirror.caster_count);

        let mut families = Family::ALL.map(|_| FamilyPlan::default());
        for (family, mut layers) in Family::ALL.into_iter().zip(old) {
            let at = family as usize;
            // A family that may not be sampled is not kept current either, so it forgets what it held.
            if !(settings.reuse && validity.allows(family)) {
                layers.residents.fill(None);
            }
            let mut found = layers.find(&wanted[at], mirror);
            layers.evict_useless(&wanted[at], scene, &updater.changes);
            let carried = layers.resize(pools[at], &mut found);
            let map = ImagePlan { size: layers.size, layers: pools[at].layers as u32, carried };
            let hint = LastFound::default();
            let inputs = FamilyInputs {
                tiles: &tiling.families[at],
                wanted: &wanted[at],
                assignments: &layers.assign(&found),
                demand: demands[at],
                is_readable: &|tile, rect| !defers || tiling.can_read(family, tile, rect, &drawn, &hint),
            };
            families[at] = FamilyPlan { map, ..updater.update(layers, &inputs) };
        }
        ShadowPlan { validity, families, jobs: updater.jobs, tiling: tiling.clone(), light_counts }
    }
}

fn demand(family: Family, tiling: &Tiling, wanted_tiles: usize, light_count: usize) -> Demand {
    let largest = tiling.largest[family as usize];
    // Local lights that are out of view now may come into it.
    let possible_views = if family.is_orthographic() { 0 } else { light_count.min(family.slots()) * family.unit() };
    let views = tiling.families[family as usize].views.len().max(possible_views);
    Demand {
        layers: wanted_tiles,
        max_layers: (views * largest.tile_count()).min(tiling.inputs.limits.layers),
        layer_bytes: family.layer_bytes(largest.tile),
        light_count,
    }
}
