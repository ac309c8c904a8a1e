//! The shadow maps' state between frames, and the steps that plan the next frame from it.
//!
//! A plan holds the next state with the draws that lead to it, so a plan that is dropped leaves no trace.

use std::sync::{Arc, LazyLock};

use super::jobs::Jobs;
use super::layers::{Layers, WantedTile};
use super::plan::{FamilyPlan, ShadowPlan};
use super::pool::{self, Demand};
use super::receivers::Receivers;
use super::static_cache::StaticCache;
use super::tiling::{Inputs, Tiling};
use super::update::{AssignedFamily, Updater};
use super::view_set::ViewSet;
use super::{Family, ImagePlan, PlanLimits};
use crate::gather::GatheredScene;
use crate::plan::camera::CulledCamera;
use crate::plan::workers;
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
        gathered: &GatheredScene,
        settings: &Settings,
        limits: &PlanLimits,
    ) -> ShadowPlan {
        let validity = set.validity(settings.shadows);
        set.requests.retain(|request| validity.allows(request.family));
        let light_counts = if settings.shadows { set.light_counts } else { Default::default() };
        let culls = limits.culls && !set.requests.is_empty();
        let drawn =
            LazyLock::new(|| cameras.iter().map(|camera| Receivers::drawn(gathered, camera)).collect::<Vec<_>>());

        let draws = cameras.iter().map(|camera| camera.draws.clone()).collect();
        let inputs = Inputs { requests: set.requests, draws, limits: *limits, settings: *settings };
        let known = self.tiling.clone().filter(|tiling| tiling.inputs == inputs);
        let same_scene = known.is_some() && gathered.changes.is_empty() && light_counts == self.light_counts;
        let tiling =
            known.unwrap_or_else(|| Arc::new(Tiling::new(inputs, cameras, gathered, culls.then(|| &drawn[..]))));
        let is_settled = |layers: &Arc<Layers>| layers.pool.is_settled() && layers.static_pool.layers == 0;
        if same_scene && settings.reuse && self.families.iter().all(is_settled) {
            let families = self.families.each_ref().map(FamilyPlan::unchanged);
            return ShadowPlan { validity, families, jobs: Jobs::default(), tiling, light_counts };
        }

        let wanted = tiling.families.each_ref().map(|family| WantedTile::deduplicate(family, gathered));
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
        let mut spare_bytes = taken.fold(budget, u64::saturating_sub);

        let can_read = |family, tile, region| tiling.can_read(family, tile, region, &drawn);
        let updater = Updater::new(gathered, limits, culls.then_some(&can_read));
        let assigned = workers::map(Family::ALL.into_iter().zip(old), 1, |(family, mut layers)| {
            let wanted = &wanted[family as usize];
            // A family that may not be sampled is not kept current either, so it forgets what it held.
            if !(settings.reuse && validity.allows(family)) {
                layers.residents.fill(None);
            }
            let mut found = layers.find(wanted, gathered);
            layers.evict_useless(wanted, scene, &updater.changes);
            let carried = layers.resize(pools[family as usize], &mut found);
            let map = ImagePlan { size: layers.size, layers: layers.pool.layers as u32, carried };
            AssignedFamily { assignments: layers.assign(&found), layers, map, wanted }
        });
        let with_static_caches = assigned.into_iter().zip(demands).map(|(mut family, demand)| {
            let static_cache = StaticCache::fit(&mut family.layers, demand, &mut spare_bytes);
            (family, static_cache)
        });
        let updated = workers::map(with_static_caches, 1, |(family, cache)| updater.update(family, cache));

        let mut families: [FamilyPlan; Family::ALL.len()] = Default::default();
        let mut jobs = Jobs::default();
        for (family, (mut plan, own_jobs)) in families.iter_mut().zip(updated) {
            jobs.append(own_jobs, plan.static_groups.iter_mut().chain(&mut plan.groups));
            *family = plan;
        }
        ShadowPlan { validity, families, jobs, tiling: tiling.clone(), light_counts }
    }
}

fn demand(family: Family, tiling: &Tiling, wanted_tiles: usize, light_count: usize) -> Demand {
    let largest = tiling.largest[family as usize];
    // Local lights that are out of view now may come into it.
    let possible_views =
        if family.is_orthographic() { 0 } else { light_count.min(family.slots()) * family.views_per_slot() };
    let views = tiling.families[family as usize].views.len().max(possible_views);
    Demand {
        layers: wanted_tiles,
        max_layers: (views * largest.tile_count()).min(tiling.inputs.limits.layers),
        layer_bytes: family.layer_bytes(largest.tile),
        light_count,
    }
}
