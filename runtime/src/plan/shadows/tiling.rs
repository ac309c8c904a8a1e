//! The tiles that a frame's cameras can sample, and the tables by which their shaders find them.

use std::sync::Arc;

use glam::UVec2;

use super::fit::{Placement, ShadowView};
use super::grid::Grid;
use super::receivers::{Receivers, SampledView, sample_all};
use super::rect::Region;
use super::sizing::{Sizes, Sizing};
use super::tile::{ShadowProjection, Tile, TileId};
use super::view_set::Request;
use super::{Family, PlanLimits, Rect};
use crate::contract::{self, ShadowTileRecord, ShadowViewRecord};
use crate::gather::{GatheredScene, character_number};
use crate::plan::CameraDraws;
use crate::plan::camera::CulledCamera;
use crate::{Handle, Settings};

/// All that a tiling depends on. A camera's draws stand for its eye and for the meshes.
pub(super) struct Inputs {
    pub requests: Vec<Request>,
    pub draws: Vec<Arc<CameraDraws>>,
    pub limits: PlanLimits,
    pub settings: Settings,
}

impl PartialEq for Inputs {
    fn eq(&self, other: &Self) -> bool {
        let Self { requests, draws, limits, settings } = self;
        (requests, limits, settings) == (&other.requests, &other.limits, &other.settings)
            && draws.iter().map(Arc::as_ptr).eq(other.draws.iter().map(Arc::as_ptr))
    }
}

/// An entry of a camera's table of tiles, before the tile has a layer.
#[derive(Clone, Copy)]
struct Entry {
    family: Family,
    /// An index into the family's tiles.
    tile: usize,
    depth_shift: f32,
}

#[derive(Clone)]
struct Table {
    views: Vec<ShadowViewRecord>,
    tiles: Vec<Option<Entry>>,
}

/// Where a tile lies in a view.
#[derive(Clone, Copy)]
pub(super) struct TileOrigin {
    /// An index into [`FamilyTiles::views`].
    pub view: usize,
    cell: UVec2,
}

pub(super) struct RequestedView {
    /// An index into [`Inputs::requests`].
    request: usize,
    sampled: SampledView,
}

#[derive(Default)]
pub(super) struct FamilyTiles {
    /// The tiles of one view follow each other.
    pub tiles: Vec<Tile>,
    /// Has an entry for each tile.
    pub origins: Vec<TileOrigin>,
    pub views: Vec<RequestedView>,
}

pub(super) struct Tiling {
    pub inputs: Inputs,
    pub families: [FamilyTiles; Family::ALL.len()],
    /// For each family, the largest grid that a view could have had.
    pub largest: [Grid; Family::ALL.len()],
    tables: Vec<Table>,
}

impl Tiling {
    /// `drawn` has the meshes that each camera draws. Without it, every tile of every view is kept.
    pub fn new(
        inputs: Inputs,
        cameras: &[CulledCamera],
        gathered: &GatheredScene,
        drawn: Option<&[Receivers]>,
    ) -> Self {
        let Inputs { requests, limits, settings, .. } = &inputs;
        let Sizes { grids, largest } = Sizing { requests, cameras, gathered, limits, settings }.sizes();

        let views = vec![ShadowViewRecord::default(); contract::as_usize::SHADOW_TOTAL_MATRIX_COUNT];
        // A view that no request fills points at the first entry, which is no tile.
        let mut tables = vec![Table { views, tiles: vec![None] }; cameras.len()];
        let sampled: Vec<Vec<_>> = match drawn {
            Some(receivers) => sample_all(requests, &grids, receivers),
            None => {
                let whole = |view: ShadowView| SampledView {
                    cells: view.grid.cells().collect(),
                    view,
                    shortcuts: Default::default(),
                };
                requests.iter().zip(grids).map(|(request, grid)| request.views(grid).map(whole).collect()).collect()
            }
        };
        let mut tile_counts = [0; Family::ALL.len()];
        for (request, views) in requests.iter().zip(&sampled) {
            tile_counts[request.family as usize] += views.iter().map(|view| view.cells.len()).sum::<usize>();
        }
        let mut families =
            tile_counts.map(|count| FamilyTiles { tiles: Vec::with_capacity(count), ..FamilyTiles::default() });
        for (request_index, (request, views)) in requests.iter().zip(sampled).enumerate() {
            let culled = &cameras[request.camera];
            let table = &mut tables[request.camera];
            let family = &mut families[request.family as usize];
            for (face, sampled) in views.into_iter().enumerate() {
                let view = &sampled.view;
                let grid = view.grid;
                let first_tile = table.tiles.len();
                table.views[request.family.matrix_base() + request.first + face] = ShadowViewRecord {
                    view_proj: view.projection.view_proj_from(culled.eye.position),
                    texel: view.projection.texel,
                    size: grid.size as f32,
                    tile_size: grid.tile as f32,
                    tiles_across: grid.across() as i32,
                    first_tile: first_tile as i32,
                    character: request.character.map_or(contract::NO_CHARACTER, character_number),
                    ..ShadowViewRecord::default()
                };
                table.tiles.resize(first_tile + grid.tile_count(), None);
                for &cell in &sampled.cells {
                    let (tile, depth_shift) = tile_of(request, face, view, cell, settings.shadow_lod);
                    let entry = Entry { family: request.family, tile: family.tiles.len(), depth_shift };
                    table.tiles[first_tile + (cell.y * grid.across() + cell.x) as usize] = Some(entry);
                    family.tiles.push(tile);
                    family.origins.push(TileOrigin { view: family.views.len(), cell });
                }
                family.views.push(RequestedView { request: request_index, sampled });
            }
        }
        Self { inputs, families, largest, tables }
    }

    /// Whether the camera that asked for a tile can read a region of it.
    pub fn can_read(&self, family: Family, tile: usize, region: Region, drawn: &[Receivers]) -> bool {
        let FamilyTiles { origins, views, .. } = &self.families[family as usize];
        let RequestedView { request, sampled } = &views[origins[tile].view];
        let request = &self.inputs.requests[*request];
        let corner = sampled.view.grid.corner(origins[tile].cell);
        let rect = Rect { min: corner + region.rect.min, max: corner + region.rect.max };
        drawn[request.camera].can_read(request, sampled, Region { rect, ..region })
    }

    /// Returns the contents of the block `ShadowViews` for one camera. `layer_of` gives the layer of a family's tile.
    pub fn records(
        &self,
        camera: usize,
        layer_of: impl Fn(Family, usize) -> usize,
    ) -> (Vec<ShadowViewRecord>, Vec<ShadowTileRecord>) {
        let record = |entry: &Option<Entry>| match *entry {
            Some(Entry { family, tile, depth_shift }) => {
                ShadowTileRecord { layer: layer_of(family, tile) as f32, depth_shift }
            }
            None => ShadowTileRecord { layer: -1.0, depth_shift: 0.0 },
        };
        let Table { views, tiles } = &self.tables[camera];
        (views.clone(), tiles.iter().map(record).collect())
    }
}

/// Returns a view's tile, and what to add to a depth in the view to get the depth in the tile.
fn tile_of(request: &Request, face: usize, view: &ShadowView, cell: UVec2, lod: bool) -> (Tile, f32) {
    let Placement { projection, cell: place, depth_shift } = view.place(cell);
    let part = match request.character {
        Some(character) => Handle::serial(character),
        None => (request.first % request.family.views_per_slot() + face) as u64,
    };
    let tile = Tile {
        family: request.family,
        size: view.grid.tile,
        extent: view.grid.extent(cell),
        id: TileId { light: request.light, part, view_size: view.grid.size, cell: place },
        projection: ShadowProjection { tolerance: projection.tolerance.filter(|_| lod), ..projection },
        caster_filter: request.caster_filter.clone(),
    };
    (tile, depth_shift)
}
