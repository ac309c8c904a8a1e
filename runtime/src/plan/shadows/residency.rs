//! Which tile each layer of a shadow map holds.
//!
//! Every resident is current as of the last commit. A plan is the next residency with the draws that lead to it,
//! so a plan that is dropped leaves no trace.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::damage::Changes;
use super::jobs::{Group, Jobs};
use super::pool::{self, Demand, Pool};
use super::tile::{Identity, Tile};
use super::tiling::{FamilyTiles, Inputs, Tiling};
use super::update::{Backing, Updater};
use super::validity::Validity;
use super::view_set::{ViewSet, family_of};
use super::{Family, ImagePlan, MapLimits, Rect};
use crate::contract::{ShadowTileRecord, ShadowViewRecord};
use crate::gather::Mirror;
use crate::plan::Draw;
use crate::plan::camera::CulledCamera;
use crate::{FamilyStats, Scene, Settings};

#[derive(Clone)]
pub(super) struct Resident {
    pub tile: Tile,
    /// The casters and triangles that its last whole draw took.
    pub population: usize,
    pub triangles: u64,
    /// The triangles of resting casters that costly repairs have redrawn since it was new.
    pub wasted: u64,
    pub backing: Option<Backing>,
    /// Frames since a camera wanted it.
    pub idle: u64,
    /// Frames since it was repaired.
    pub quiet: u32,
}

impl Resident {
    pub fn new(tile: Tile) -> Self {
        Self { tile, population: 0, triangles: 0, wasted: 0, backing: None, idle: 0, quiet: 0 }
    }
}

#[derive(Clone, Default)]
pub(super) struct Layers {
    /// The width of each.
    pub size: u32,
    pub residents: Vec<Option<Resident>>,
    pub pool: Pool,
    pub backings: Pool,
    /// The layer of each of the tiling's tiles, and how many views those make up.
    pub assigned: Vec<usize>,
    pub views: u32,
}

#[derive(Default)]
pub(crate) struct Residency {
    tiling: Option<Arc<Tiling>>,
    lights: [usize; Family::ALL.len()],
    families: [Arc<Layers>; Family::ALL.len()],
}

/// A rectangle to copy from a layer of one image to the same place in a layer of another.
#[derive(Clone, Copy)]
pub(crate) struct LayerCopy {
    pub from: u32,
    pub to: u32,
    pub rect: Rect,
}

/// In the order in which the device does it.
#[derive(Default)]
pub(crate) struct FamilyPlan {
    pub(super) layers: Arc<Layers>,
    pub map: ImagePlan,
    pub backings: ImagePlan,
    pub backing_groups: Vec<Group>,
    pub restores: Vec<LayerCopy>,
    pub groups: Vec<Group>,
    pub stats: FamilyStats,
}

impl FamilyPlan {
    fn unchanged(layers: &Arc<Layers>) -> Self {
        let image = |pool: Pool| ImagePlan { size: layers.size, layers: pool.layers as u32, carried: Vec::new() };
        let stats = FamilyStats { reused: layers.views, ..FamilyStats::default() };
        Self {
            layers: layers.clone(),
            map: image(layers.pool),
            backings: image(layers.backings),
            stats,
            ..Self::default()
        }
    }

    pub fn draws_anything(&self) -> bool {
        !(self.groups.is_empty() && self.backing_groups.is_empty())
    }
}

pub(crate) struct ShadowPlan {
    pub validity: Validity,
    pub families: [FamilyPlan; Family::ALL.len()],
    pub jobs: Jobs,
    tiling: Arc<Tiling>,
    lights: [usize; Family::ALL.len()],
}

impl ShadowPlan {
    /// A camera's share of the block `ShadowViews`.
    pub fn records(&self, camera: usize) -> (Vec<ShadowViewRecord>, Vec<ShadowTileRecord>) {
        self.tiling.records(camera, |family, tile| self.families[family as usize].layers.assigned[tile])
    }

    pub fn draws(&self) -> impl Iterator<Item = &Draw> {
        let groups = self.families.iter().flat_map(|family| family.backing_groups.iter().chain(&family.groups));
        groups.flat_map(|group| &group.draws)
    }

    /// Of all its images.
    pub fn bytes(&self) -> u64 {
        let bytes = |(family, FamilyPlan { map, backings, .. }): (Family, &FamilyPlan)| {
            family.layer_bytes(map.size).saturating_mul(u64::from(map.layers + backings.layers))
        };
        Family::ALL.into_iter().zip(&self.families).map(bytes).fold(0, u64::saturating_add)
    }

    pub fn into_residency(self) -> Residency {
        Residency {
            tiling: Some(self.tiling),
            lights: self.lights,
            families: self.families.map(|family| family.layers),
        }
    }
}

/// The tiles of a family that differ in what they draw.
pub(super) struct Wanted<'a> {
    pub tiles: Vec<&'a Tile>,
    /// For each of those, the number of the first view that has it.
    pub views: Vec<usize>,
    /// For each of the tiling's tiles, which of those serves it.
    pub shared: Vec<usize>,
}

impl Residency {
    pub(in crate::plan) fn plan(
        &self,
        mut set: ViewSet,
        culled_cameras: &[CulledCamera],
        scene: &Scene,
        mirror: &Mirror,
        settings: &Settings,
        limits: &MapLimits,
    ) -> ShadowPlan {
        // A family that may not be sampled is not kept current either, so it forgets what it held.
        let validity = set.validity(settings.shadows);
        set.requests.retain(|request| validity.allows(request.family));
        let lights = if settings.shadows { set.lights } else { Default::default() };
        let draws = culled_cameras.iter().map(|culled_camera| culled_camera.draws.clone()).collect();
        let inputs = Inputs { requests: set.requests, draws, limits: *limits, settings: *settings };
        let known = self.tiling.clone().filter(|tiling| tiling.inputs == inputs);
        let idle = known.is_some() && settings.reuse && mirror.changes.is_empty() && lights == self.lights;
        let tiling = known.unwrap_or_else(|| Arc::new(Tiling::new(inputs, culled_cameras, mirror)));
        if idle && self.families.iter().all(|layers| layers.pool.is_settled() && layers.backings.layers == 0) {
            let families = self.families.each_ref().map(FamilyPlan::unchanged);
            return ShadowPlan { validity, families, jobs: Jobs::default(), tiling, lights };
        }

        let wanted = tiling.families.each_ref().map(|tiles| share(tiles, mirror));
        let demands = Family::ALL.map(|family| {
            let at = family as usize;
            let largest = tiling.largest[family as usize];
            let unseen = if family.is_orthographic() { 0 } else { lights[at].min(family.slots()) * family.unit() };
            let most = (tiling.families[at].view_count.max(unseen) * largest.tile_count()).min(limits.layers);
            Demand {
                layers: wanted[at].tiles.len(),
                most,
                layer_bytes: family.layer_bytes(largest.tile),
                lights: lights[at],
            }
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

        let mut families = Family::ALL.map(|_| FamilyPlan::default());
        for (at, mut layers) in old.into_iter().enumerate() {
            if !(settings.reuse && validity.allows(Family::ALL[at])) {
                layers.residents.fill(None);
            }
            let mut found = find(&wanted[at].tiles, &mut layers.residents, mirror);
            drop_useless(&wanted[at].tiles, &mut layers.residents, scene, &updater.changes);
            let carried = resize(&mut layers.residents, &mut found, pools[at].layers);
            layers.pool = pools[at];
            let map = ImagePlan { size: layers.size, layers: pools[at].layers as u32, carried };
            let places = place(&found, &layers.residents);
            families[at] = FamilyPlan { map, ..updater.update(layers, &wanted[at], &places, demands[at]) };
        }
        let jobs = updater.jobs;
        ShadowPlan { validity, families, jobs, tiling: tiling.clone(), lights }
    }
}

type ByIdentity = FxHashMap<Identity, SmallVec<[usize; 2]>>;

fn share<'a>(all: &'a FamilyTiles, mirror: &Mirror) -> Wanted<'a> {
    let mut wanted = Wanted { tiles: Vec::new(), views: Vec::new(), shared: Vec::new() };
    let mut by_identity = ByIdentity::with_capacity_and_hasher(all.tiles.len(), Default::default());
    for (tile, &view) in all.tiles.iter().zip(&all.views) {
        let others = by_identity.entry(tile.identity).or_default();
        let same = others.iter().copied().find(|&other| tile.draws_like(wanted.tiles[other], mirror));
        wanted.shared.push(same.unwrap_or(wanted.tiles.len()));
        if same.is_none() {
            others.push(wanted.tiles.len());
            wanted.tiles.push(tile);
            wanted.views.push(view);
        }
    }
    wanted
}

/// The layer that already holds each tile, if one does. Other residents age.
fn find(tiles: &[&Tile], residents: &mut [Option<Resident>], mirror: &Mirror) -> Vec<Option<usize>> {
    let mut by_identity = ByIdentity::with_capacity_and_hasher(residents.len(), Default::default());
    for (layer, resident) in residents.iter_mut().enumerate() {
        if let Some(resident) = resident {
            resident.idle += 1;
            by_identity.entry(resident.tile.identity).or_default().push(layer);
        }
    }
    // Equal tiles claim their layers first, so that one camera's never goes to another's look-alike.
    let mut found = vec![None; tiles.len()];
    for exact in [true, false] {
        for (&tile, found) in tiles.iter().zip(&mut found).filter(|(_, found)| found.is_none()) {
            let holds = |old: &Tile| if exact { old == tile } else { tile.draws_like(old, mirror) };
            *found = by_identity.get(&tile.identity).into_iter().flatten().copied().find(|&layer| {
                let claimed = residents[layer].as_mut().filter(|old| old.idle > 0 && holds(&old.tile));
                claimed.map(|resident| resident.idle = 0).is_some()
            });
        }
    }
    found
}

/// A tile that no camera wants stays for later only while that costs nothing.
fn drop_useless(wanted: &[&Tile], residents: &mut [Option<Resident>], scene: &Scene, changes: &Changes) {
    let replaced = std::cell::LazyCell::new(|| wanted.iter().map(|tile| tile.identity).collect::<FxHashSet<_>>());
    for resident in residents {
        let Some(Resident { tile, backing, idle: 1.., .. }) = resident else { continue };
        *backing = None;
        let casts = scene.lights.get(tile.identity.light).and_then(family_of).is_some();
        if !casts || replaced.contains(&tile.identity) || !changes.damage(tile, 0).is_empty() {
            *resident = None;
        }
    }
}

/// Moves the residents that were wanted most lately into an image of another length. Returns from where to where.
fn resize(residents: &mut Vec<Option<Resident>>, found: &mut [Option<usize>], length: usize) -> Vec<[u32; 2]> {
    if residents.len() == length {
        return Vec::new();
    }
    let mut kept: Vec<_> =
        residents.iter().zip(0..).filter_map(|(it, layer)| Some((it.as_ref()?.idle, layer))).collect();
    kept.sort_unstable();
    let mut kept: Vec<usize> = kept.into_iter().take(length).map(|(_, layer)| layer).collect();
    kept.sort_unstable();
    found.iter_mut().flatten().for_each(|layer| *layer = kept.partition_point(|kept| kept < layer));
    *residents = kept.iter().map(|&layer| residents[layer].take()).collect();
    residents.resize(length, None);
    kept.into_iter().zip(0..).map(|(from, to)| [from as u32, to]).collect()
}

/// Where a tile goes.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub layer: usize,
    /// Whether the layer holds it already.
    pub resident: bool,
}

/// Tiles that no layer holds get the empty layers, and then those that have been unwanted for longest.
fn place(found: &[Option<usize>], residents: &[Option<Resident>]) -> Vec<Place> {
    let idle = |layer: &usize| residents[*layer].as_ref().map_or(u64::MAX, |resident| resident.idle);
    let mut free: Vec<_> = (0..residents.len()).rev().filter(|layer| idle(layer) > 0).collect();
    free.sort_by_key(idle);
    let place = |found: &Option<usize>| Place {
        layer: found.or_else(|| free.pop()).expect("a pool has a layer for each wanted tile"),
        resident: found.is_some(),
    };
    found.iter().map(place).collect()
}
