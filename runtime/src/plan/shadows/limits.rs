//! The limits that the program and the device set for planning.

use crate::{Options, Settings, ShadowSizes};

/// The default budget is this share of the device's memory, up to a ceiling.
const SHARE_OF_HEAP: u64 = 4;
const DEFAULT_CEILING: u64 = 256 << 20;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct PlanLimits {
    pub sizes: ShadowSizes,
    /// The bytes that the renderer may use in all.
    pub heap: u64,
    /// The most layers that an image can have.
    pub layers: usize,
    /// A picture with fewer rows gets the maps of one with this many. Coarser ones would save little.
    pub fewest_rows: u32,
    /// Whether tiles that nothing visible can sample are left out. Tests turn it off, to show that no pixel changes.
    pub culls: bool,
    /// A tile may get a static layer once a repair redraws this many triangles that had not changed.
    pub static_layer_triangles: u64,
    /// A scene with this many meshes is planned on several threads, in the frames in which anything moves.
    /// With fewer, the threads cost several times the time that they save.
    pub parallel_meshes: usize,
}

impl PlanLimits {
    pub fn new(options: &Options, heap: u64, layers: usize) -> Self {
        let heap = options.memory_budget.map_or(heap, |budget| budget.min(heap));
        Self {
            sizes: options.shadow_sizes,
            heap,
            layers,
            fewest_rows: 512,
            culls: true,
            static_layer_triangles: 4096,
            parallel_meshes: 8192,
        }
    }

    /// Returns the bytes that the shadow maps may hold.
    pub(super) fn budget(&self, settings: &Settings) -> u64 {
        settings.shadow_budget.unwrap_or((self.heap / SHARE_OF_HEAP).min(DEFAULT_CEILING))
    }
}
