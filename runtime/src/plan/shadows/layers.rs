//! Decides which tile each layer of a family's map holds.

use std::cell::LazyCell;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use super::damage::Changes;
use super::pool::Pool;
use super::rect::Region;
use super::static_cache::StaticLayer;
use super::tile::{Tile, TileId};
use super::tiling::FamilyTiles;
use super::view_set::family_of;
use crate::Scene;
use crate::gather::GatheredScene;

type IndicesById = FxHashMap<TileId, SmallVec<[usize; 2]>>;

/// A tile that a frame needs. Cameras whose tiles would get the same texels share one.
pub(super) struct WantedTile<'a> {
    pub tile: &'a Tile,
    /// The index of the first view that has it.
    pub view: usize,
    /// The indices of the tiling's tiles that it serves.
    pub serves: SmallVec<[usize; 2]>,
}

impl<'a> WantedTile<'a> {
    pub fn deduplicate(FamilyTiles { tiles, origins, .. }: &'a FamilyTiles, gathered: &GatheredScene) -> Vec<Self> {
        let mut wanted: Vec<Self> = Vec::with_capacity(tiles.len());
        let mut by_id = IndicesById::with_capacity_and_hasher(tiles.len(), Default::default());
        for (index, tile) in tiles.iter().enumerate() {
            let same_id = by_id.entry(tile.id).or_default();
            match same_id.iter().find(|&&other| tile.draws_like(wanted[other].tile, gathered)) {
                Some(&other) => wanted[other].serves.push(index),
                None => {
                    same_id.push(wanted.len());
                    wanted.push(Self { tile, view: origins[index].view, serves: smallvec![index] });
                }
            }
        }
        wanted
    }
}

/// A tile that a layer holds. As of the last commit it is current, except in its deferred regions.
#[derive(Clone)]
pub(super) struct Resident {
    pub tile: Tile,
    /// Stale regions that no visible surface could read.
    pub deferred: Vec<Region>,
    /// The casters and triangles of its last whole draw.
    pub caster_count: usize,
    pub triangles: u64,
    /// The triangles of static casters that costly repairs have drawn again.
    pub wasted_triangles: u64,
    pub static_layer: Option<StaticLayer>,
    pub frames_since_wanted: u64,
    pub frames_since_repair: u32,
}

impl Resident {
    pub fn new(tile: Tile) -> Self {
        Self {
            tile,
            deferred: Vec::new(),
            caster_count: 0,
            triangles: 0,
            wasted_triangles: 0,
            static_layer: None,
            frames_since_wanted: 0,
            frames_since_repair: 0,
        }
    }

    pub fn is_wanted(&self) -> bool {
        self.frames_since_wanted == 0
    }
}

/// What the map holds of a wanted tile.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Lookup {
    /// This layer holds it.
    Hit(usize),
    /// It was there with another projection, so its light or its subject has moved.
    Moved,
    Miss,
}

/// The layer that a wanted tile gets.
#[derive(Clone, Copy)]
pub(super) struct Assignment {
    pub layer: usize,
    pub lookup: Lookup,
}

impl Assignment {
    pub fn is_resident(self) -> bool {
        matches!(self.lookup, Lookup::Hit(_))
    }
}

/// What the two images of a family hold.
#[derive(Clone, Default)]
pub(super) struct Layers {
    /// The width of a layer.
    pub size: u32,
    /// Has an entry for each layer of the map.
    pub residents: Vec<Option<Resident>>,
    pub pool: Pool,
    pub static_pool: Pool,
    /// The layer of each of the tiling's tiles.
    pub assigned: Vec<usize>,
    /// The number of views that have any tile.
    pub view_count: u32,
}

impl Layers {
    /// Looks each wanted tile up. The other residents grow a frame older.
    pub fn find(&mut self, wanted: &[WantedTile], gathered: &GatheredScene) -> Vec<Lookup> {
        let residents = &mut self.residents;
        let mut by_id = IndicesById::with_capacity_and_hasher(residents.len(), Default::default());
        for (layer, resident) in residents.iter_mut().enumerate() {
            if let Some(resident) = resident {
                resident.frames_since_wanted += 1;
                by_id.entry(resident.tile.id).or_default().push(layer);
            }
        }
        // Equal tiles claim their layers first, so that one camera's layer never goes to a similar tile of another.
        let mut found = vec![None; wanted.len()];
        for exact in [true, false] {
            for (&WantedTile { tile, .. }, found) in wanted.iter().zip(&mut found).filter(|(_, found)| found.is_none())
            {
                let matches = |old: &Tile| if exact { old == tile } else { tile.draws_like(old, gathered) };
                *found = by_id.get(&tile.id).into_iter().flatten().copied().find(|&layer| {
                    let claimed = residents[layer].as_mut().filter(|old| !old.is_wanted() && matches(&old.tile));
                    claimed.map(|resident| resident.frames_since_wanted = 0).is_some()
                });
            }
        }
        let miss = |id| if by_id.contains_key(id) { Lookup::Moved } else { Lookup::Miss };
        found.into_iter().zip(wanted).map(|(layer, it)| layer.map_or_else(|| miss(&it.tile.id), Lookup::Hit)).collect()
    }

    /// A tile that no camera wants is kept for later only until it is stale, replaced or without its light.
    pub fn evict_useless(&mut self, wanted: &[WantedTile], scene: &Scene, changes: &Changes) {
        let replaced = LazyCell::new(|| wanted.iter().map(|wanted| wanted.tile.id).collect::<FxHashSet<_>>());
        for slot in &mut self.residents {
            let Some(Resident { tile, static_layer, frames_since_wanted: 1.., .. }) = slot else { continue };
            *static_layer = None;
            let light_casts = scene.lights.get(tile.id.light).and_then(family_of).is_some();
            if !light_casts || replaced.contains(&tile.id) || changes.touch(tile) {
                *slot = None;
            }
        }
    }

    /// Takes a pool. If its length differs, the most recently wanted residents move to a new image, and `found` follows
    /// them. Returns the old and the new layer of each that moved.
    pub fn resize(&mut self, pool: Pool, found: &mut [Lookup]) -> Vec<[u32; 2]> {
        self.pool = pool;
        let residents = &mut self.residents;
        if residents.len() == pool.layers {
            return Vec::new();
        }
        let age = |(resident, layer): (&Option<Resident>, usize)| Some((resident.as_ref()?.frames_since_wanted, layer));
        let mut by_age: Vec<_> = residents.iter().zip(0..).filter_map(age).collect();
        by_age.sort_unstable();
        let mut kept: Vec<usize> = by_age.into_iter().take(pool.layers).map(|(_, layer)| layer).collect();
        kept.sort_unstable();
        for lookup in found {
            if let Lookup::Hit(layer) = lookup {
                *layer = kept.partition_point(|kept| kept < layer);
            }
        }
        *residents = kept.iter().map(|&layer| residents[layer].take()).collect();
        residents.resize(pool.layers, None);
        kept.into_iter().zip(0..).map(|(from, to)| [from as u32, to]).collect()
    }

    /// Tiles that were not found get the empty layers, and then those that have been unwanted for longest.
    pub fn assign(&self, found: &[Lookup]) -> Vec<Assignment> {
        let age = |layer: &usize| self.residents[*layer].as_ref().map_or(u64::MAX, |it| it.frames_since_wanted);
        let mut free: Vec<_> = (0..self.residents.len()).rev().filter(|layer| age(layer) > 0).collect();
        free.sort_by_key(age);
        let assign = |&lookup: &Lookup| match lookup {
            Lookup::Hit(layer) => Assignment { layer, lookup },
            _ => Assignment { layer: free.pop().expect("a pool has a layer for each wanted tile"), lookup },
        };
        found.iter().map(assign).collect()
    }
}
