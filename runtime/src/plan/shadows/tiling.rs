//! The tiles that a frame's cameras can sample, and the tables by which their shaders find them.

use std::sync::Arc;

use glam::UVec2;

use super::fit::{Placement, ShadowView};
use super::grid::Grid;
use super::receivers::{Receivers, sample_all};
use super::sizing::{Sizes, Sizing};
use super::tile::{Identity, ShadowProjection, Tile};
use super::view_set::Request;
use super::{Family, MapLimits};
use crate::contract::{self, ShadowTileRecord, ShadowViewRecord};
use crate::gather::{Mirror, character_number};
use crate::plan::CameraDraws;
use crate::plan::camera::CulledCamera;
use crate::{Handle, Settings};

/// All that a tiling depends on. A camera's draws stand for its eye and for the meshes.
pub(super) struct Inputs {
    pub requests: Vec<Request>,
    pub draws: Vec<Arc<CameraDraws>>,
    pub limits: MapLimits,
    pub settings: Settings,
}

impl PartialEq for Inputs {
    fn eq(&self, other: &Self) -> bool {
        let Self { requests, draws, limits, settings } = self;
        (requests, limits, settings) == (&other.requests, &other.limits, &other.settings)
            && draws.iter().map(Arc::as_ptr).eq(other.draws.iter().map(Arc::as_ptr))
    }
}

/// A tile of a camera's table, before it has a layer.
#[derive(Clone, Copy)]
struct Entry {
    family: Family,
    /// Among the family's tiles.
    tile: usize,
    depth_shift: f32,
}

#[derive(Clone)]
struct Table {
    views: Vec<ShadowViewRecord>,
    tiles: Vec<Option<Entry>>,
}

#[derive(Default)]
pub(super) struct FamilyTiles {
    /// The tiles of one view follow each other.
    pub tiles: Vec<Tile>,
    /// For each tile, the number of its view.
    pub views: Vec<usize>,
    pub view_count: usize,
}

pub(super) struct Tiling {
    pub inputs: Inputs,
    pub families: [FamilyTiles; Family::ALL.len()],
    /// For each family, the largest grid that a view could have had.
    pub largest: [Grid; Family::ALL.len()],
    tables: Vec<Table>,
}

impl Tiling {
    pub fn new(inputs: Inputs, culled_cameras: &[CulledCamera], mirror: &Mirror) -> Self {
        let Inputs { requests, limits, settings, .. } = &inputs;
        let in_frustum: Vec<_> =
            culled_cameras.iter().map(|culled_camera| Receivers::in_frustum(mirror, culled_camera)).collect();
        let Sizes { grids, largest } =
            Sizing { requests, culled_cameras, receivers: &in_frustum, limits, settings }.sizes();

        let views = vec![ShadowViewRecord::default(); contract::as_usize::SHADOW_TOTAL_MATRIX_COUNT];
        // A view that no request fills points at the first entry, which is no tile.
        let mut tables = vec![Table { views, tiles: vec![None] }; culled_cameras.len()];
        let mut families: [FamilyTiles; Family::ALL.len()] = Default::default();
        let sampled = if limits.culls && !requests.is_empty() {
            let drawn: Vec<_> =
                culled_cameras.iter().map(|culled_camera| Receivers::drawn(mirror, culled_camera)).collect();
            sample_all(requests, &grids, &drawn)
        } else {
            let whole = |view: ShadowView| {
                let cells = view.grid.cells().collect();
                (view, cells)
            };
            requests.iter().zip(grids).map(|(request, grid)| request.views(grid).map(whole).collect()).collect()
        };
        for (request, views) in requests.iter().zip(sampled) {
            let culled_camera = &culled_cameras[request.camera];
            let table = &mut tables[request.camera];
            let family = &mut families[request.family as usize];
            for (face, (view, cells)) in views.into_iter().enumerate() {
                let grid = view.grid;
                let first_tile = table.tiles.len();
                table.views[request.family.matrix_base() + request.first + face] = ShadowViewRecord {
                    view_proj: view.shadow_projection.view_proj_from(culled_camera.eye.position),
                    texel: view.shadow_projection.texel,
                    size: grid.size as f32,
                    tile_size: grid.tile as f32,
                    tiles_across: grid.across() as i32,
                    first_tile: first_tile as i32,
                    character: request.character.map_or(contract::NO_CHARACTER, character_number),
                    ..ShadowViewRecord::default()
                };
                table.tiles.resize(first_tile + grid.tile_count(), None);
                for cell in cells {
                    let (tile, depth_shift) = tile_of(request, face, &view, cell, settings.shadow_lod);
                    let entry = Entry { family: request.family, tile: family.tiles.len(), depth_shift };
                    table.tiles[first_tile + (cell.y * grid.across() + cell.x) as usize] = Some(entry);
                    family.tiles.push(tile);
                    family.views.push(family.view_count);
                }
                family.view_count += 1;
            }
        }
        Self { inputs, families, largest, tables }
    }

    /// A camera's share of the block `ShadowViews`. `layer_of` knows where a family's tile is.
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

/// With what a depth in the view gains in it.
fn tile_of(request: &Request, face: usize, view: &ShadowView, cell: UVec2, lod: bool) -> (Tile, f32) {
    let Placement { shadow_projection, cell: place, depth_shift } = view.place(cell);
    let part = match request.character {
        Some(character) => Handle::serial(character),
        None => (request.first % request.family.unit() + face) as u64,
    };
    let tile = Tile {
        family: request.family,
        size: view.grid.tile,
        extent: view.grid.extent(cell),
        identity: Identity { light: request.light, part, view_size: view.grid.size, cell: place },
        shadow_projection: ShadowProjection {
            tolerance: shadow_projection.tolerance.filter(|_| lod),
            ..shadow_projection
        },
        caster_filter: request.caster_filter.clone(),
    };
    (tile, depth_shift)
}
