//! Decides how many layers an image has. That depends on earlier frames, and so never decides a pixel.

/// An image is made with a quarter more layers than it needs, and at least this many bytes more.
const HEADROOM_BYTES: u64 = 2 << 20;
/// An image shrinks once a third of it has been spare for this many frames. Making an image takes time, so a look at the
/// sky must not cause it.
const SHRINK_FRAMES: u32 = 600;
/// The same when the scene has lost lights. A light that flashes must not cause it either.
const SHRINK_FRAMES_AFTER_LIGHTS: u32 = 30;
/// It shrinks at once when lost lights leave this many bytes spare, which is more than one light holds.
const SHRINK_AT_ONCE_BYTES: u64 = 32 << 20;
/// A whole layer that is wider than this gets a render pass of its own.
pub(super) const MAX_LAYERED_WIDTH: u32 = 512;

/// The shape that an array image must have before a frame draws into it.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct ImagePlan {
    /// The width of a layer.
    pub size: u32,
    pub layers: u32,
    /// If the shape is new, the layers to copy from the old image: each one's old and new index.
    pub carried: Vec<[u32; 2]>,
}

impl ImagePlan {
    pub fn has_own_passes(&self) -> bool {
        self.size > MAX_LAYERED_WIDTH
    }
}

/// What a frame asks of an image.
#[derive(Clone, Copy)]
pub(super) struct Demand {
    pub layers: usize,
    /// More layers than this would never be used.
    pub max_layers: usize,
    pub layer_bytes: u64,
    /// The number of the scene's lights that could use the image.
    pub light_count: usize,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Pool {
    pub layers: usize,
    /// The most lights that the scene has had since the image was made.
    peak_light_count: usize,
    /// For how many frames the image has been larger than it need be.
    oversized_frames: u32,
}

impl Pool {
    pub fn after(self, Demand { layers, max_layers, layer_bytes, light_count }: Demand) -> Self {
        let headroom = if layers == 0 { 0 } else { (layers / 4).max((HEADROOM_BYTES / layer_bytes) as usize) };
        let fitted_layers = (layers + headroom).min(max_layers).max(layers);
        let fitted = Self { layers: fitted_layers, peak_light_count: light_count, oversized_frames: 0 };
        if layers > self.layers {
            return fitted;
        }
        let kept = Self { peak_light_count: self.peak_light_count.max(light_count), oversized_frames: 0, ..self };
        if fitted.layers * 3 >= self.layers * 2 {
            return kept;
        }
        let delay = match light_count < self.peak_light_count {
            true if (self.layers - fitted.layers) as u64 * layer_bytes > SHRINK_AT_ONCE_BYTES => 0,
            true => SHRINK_FRAMES_AFTER_LIGHTS,
            false => SHRINK_FRAMES,
        };
        if self.oversized_frames >= delay {
            return fitted;
        }
        Self { oversized_frames: self.oversized_frames + 1, ..kept }
    }

    /// Whether it stays as it is for as long as the demand does.
    pub fn is_settled(self) -> bool {
        self.oversized_frames == 0
    }
}

/// Cuts the spare layers of pools that exceed the budget together, each in proportion to its demand.
pub(super) fn share_budget(pools: &mut [Pool], demands: &[Demand], budget: u64) {
    let bytes = |layers: usize, demand: &Demand| layers as f64 * demand.layer_bytes as f64;
    if pools.iter().zip(demands).map(|(pool, demand)| bytes(pool.layers, demand)).sum::<f64>() > budget as f64 {
        let needed: f64 = demands.iter().map(|demand| bytes(demand.layers, demand)).sum();
        let scale = (budget as f64 / needed.max(1.0)).max(1.0);
        for (pool, demand) in pools.iter_mut().zip(demands) {
            pool.layers = pool.layers.min((demand.layers as f64 * scale) as usize);
        }
    }
}
