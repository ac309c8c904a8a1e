//! A family's second image, which keeps the casters that are at rest apart from those that move.
//!
//! A repair redraws every caster that overlaps a moving one. Where that keeps costing much, the tile gets a static
//! layer there, with only the casters that are at rest. A repair is then a copy from that
//! layer, and a draw of the moving casters alone. The nearest depth does not depend on how casters are divided, so no
//! texel does.

use super::ImagePlan;
use super::layers::{Layers, Resident};
use super::pool::Demand;

/// A static layer is freed after this many frames without a repair.
const STATIC_LAYER_FRAMES: u32 = 120;

#[derive(Clone, Copy)]
pub(super) struct StaticLayer {
    pub layer: usize,
    /// The layer holds the casters that have not changed since this revision.
    pub revision: u64,
}

pub(super) struct StaticCache {
    pub image: ImagePlan,
    pub free_layers: Vec<usize>,
}

impl StaticCache {
    /// Sizes the image by what is left of the budget, and takes its bytes from that.
    pub fn fit(layers: &mut Layers, map: Demand, spare_bytes: &mut u64) -> Self {
        let mut wanted = 0;
        for resident in layers.residents.iter_mut().flatten().filter(|resident| resident.is_wanted()) {
            if resident.frames_since_repair > STATIC_LAYER_FRAMES {
                resident.static_layer = None;
                resident.wasted_triangles = 0;
            }
            wanted += usize::from(resident.static_layer.is_some() || wants_static_layer(resident));
        }
        let affordable = (*spare_bytes / map.layer_bytes) as usize;
        let max_layers = affordable.min(map.max_layers);
        let mut pool = layers.static_pool.after(Demand { layers: wanted.min(max_layers), max_layers, ..map });
        pool.layers = pool.layers.min(affordable);
        *spare_bytes -= pool.layers as u64 * map.layer_bytes;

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
        Self { image, free_layers: (0..pool.layers).rev().filter(|&layer| !taken[layer]).collect() }
    }
}

/// A static layer costs one whole draw, so a tile gets one when its repairs have wasted that much.
pub(super) fn wants_static_layer(resident: &Resident) -> bool {
    resident.wasted_triangles > resident.triangles
}
