//! What a frame does to the shadow maps.

use std::sync::Arc;

use super::jobs::{JobGroup, Jobs};
use super::layers::Layers;
use super::pool::Pool;
use super::residency::Residency;
use super::tiling::Tiling;
use super::validity::Validity;
use super::{Family, ImagePlan, Rect};
use crate::FamilyStats;
use crate::contract::{ShadowTileRecord, ShadowViewRecord};
use crate::plan::Draw;

/// A rectangle to copy from a layer of one image to the same place in a layer of another.
#[derive(Clone, Copy)]
pub(crate) struct LayerCopy {
    pub from: u32,
    pub to: u32,
    pub rect: Rect,
}

/// The work for one family. The device does it in the order of the fields.
#[derive(Default)]
pub(crate) struct FamilyPlan {
    pub map: ImagePlan,
    pub static_cache: ImagePlan,
    /// The draws into the static cache.
    pub static_groups: Vec<JobGroup>,
    /// The copies from the static cache into the map.
    pub restores: Vec<LayerCopy>,
    /// The draws into the map.
    pub groups: Vec<JobGroup>,
    pub stats: FamilyStats,
    /// What the images hold afterwards.
    pub(super) layers: Arc<Layers>,
}

impl FamilyPlan {
    pub(super) fn unchanged(layers: &Arc<Layers>) -> Self {
        let image = |pool: Pool| ImagePlan { size: layers.size, layers: pool.layers as u32, carried: Vec::new() };
        Self {
            map: image(layers.pool),
            static_cache: image(layers.static_pool),
            stats: FamilyStats { reused: layers.view_count, ..FamilyStats::default() },
            layers: layers.clone(),
            ..Self::default()
        }
    }

    /// Returns the rectangles of a layer of the map that are left stale.
    #[cfg(test)]
    pub fn deferred_in(&self, layer: usize) -> Vec<Rect> {
        self.layers.residents[layer].iter().flat_map(|resident| &resident.deferred).map(|region| region.rect).collect()
    }
}

pub(crate) struct ShadowPlan {
    pub validity: Validity,
    pub families: [FamilyPlan; Family::ALL.len()],
    pub jobs: Jobs,
    pub(super) tiling: Arc<Tiling>,
    pub(super) light_counts: [usize; Family::ALL.len()],
}

impl ShadowPlan {
    /// Returns the contents of the block `ShadowViews` for one camera.
    pub fn records(&self, camera: usize) -> (Vec<ShadowViewRecord>, Vec<ShadowTileRecord>) {
        self.tiling.records(camera, |family, tile| self.families[family as usize].layers.assigned[tile])
    }

    pub fn draws(&self) -> impl Iterator<Item = &Draw> {
        let groups = self.families.iter().flat_map(|family| family.static_groups.iter().chain(&family.groups));
        groups.flat_map(|group| &group.draws)
    }

    /// Returns the size of all its images.
    pub fn bytes(&self) -> u64 {
        let bytes = |(family, FamilyPlan { map, static_cache, .. }): (Family, &FamilyPlan)| {
            family.layer_bytes(map.size).saturating_mul(u64::from(map.layers + static_cache.layers))
        };
        Family::ALL.into_iter().zip(&self.families).map(bytes).fold(0, u64::saturating_add)
    }

    pub fn into_residency(self) -> Residency {
        Residency {
            tiling: Some(self.tiling),
            light_counts: self.light_counts,
            families: self.families.map(|family| family.layers),
        }
    }
}
