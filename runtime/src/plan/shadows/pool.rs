//! How many layers an image has. That depends on earlier frames, and so never decides a pixel.

/// An image is made with a quarter more layers than it needs, and at least this many bytes more.
const HEADROOM_BYTES: u64 = 2 << 20;
/// Frames for which a third of an image must lie spare before it shrinks: when lights have gone, and otherwise. Making
/// an image takes time, so a flash or a look at the sky must not do it.
const PATIENCE: [u32; 2] = [30, 600];
/// More than one light holds. When lights that have gone leave this many bytes spare, it shrinks at once.
const GLUT: u64 = 32 << 20;
/// A whole layer that is wider than this gets a render pass of its own.
pub(super) const WIDEST_LAYERED: u32 = 512;

/// What one array image must be before a frame draws into it.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct ImagePlan {
    /// The width of a layer.
    pub size: u32,
    pub layers: u32,
    /// If that makes it a new image: which layers of the old one go to which of the new.
    pub carried: Vec<[u32; 2]>,
}

impl ImagePlan {
    pub fn has_own_passes(&self) -> bool {
        self.size > WIDEST_LAYERED
    }
}

/// What a frame asks of an image.
#[derive(Clone, Copy)]
pub(super) struct Demand {
    pub layers: usize,
    /// More would never be used.
    pub most: usize,
    pub layer_bytes: u64,
    /// The scene's lights that could use it.
    pub lights: usize,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Pool {
    pub layers: usize,
    /// The most lights that the scene has had since the image was made.
    lights: usize,
    /// For how many frames it has been larger than it need be.
    oversized: u32,
}

impl Pool {
    pub fn after(self, Demand { layers, most, layer_bytes, lights }: Demand) -> Self {
        let headroom = if layers == 0 { 0 } else { (layers / 4).max((HEADROOM_BYTES / layer_bytes) as usize) };
        let fitting = Self { layers: (layers + headroom).min(most).max(layers), lights, oversized: 0 };
        if layers > self.layers {
            return fitting;
        }
        let kept = Self { lights: self.lights.max(lights), oversized: 0, ..self };
        if fitting.layers * 3 >= self.layers * 2 {
            return kept;
        }
        let patience = match lights < self.lights {
            true if (self.layers - fitting.layers) as u64 * layer_bytes > GLUT => 0,
            true => PATIENCE[0],
            false => PATIENCE[1],
        };
        if self.oversized >= patience { fitting } else { Self { oversized: self.oversized + 1, ..kept } }
    }

    /// Whether it stays as it is for as long as the demand does.
    pub fn is_settled(self) -> bool {
        self.oversized == 0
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
