//! What each frame did and what it cost.

use serde::Serialize;

use crate::plan::Family;
use crate::{Handle, Light, Skin};

/// One frame's decisions, counters and times. It is complete only when the GPU has finished the frame.
///
/// ```
/// # use shaderpact_runtime::{glam::*, *};
/// let mut scene = Scene::new();
/// scene.add(Camera::default())?;
/// scene.add(Light::point(Vec3::NEG_Z, 10.0))?;
/// let positions = vec![vec3(-1.0, 0.0, -4.0), vec3(1.0, 0.0, -4.0), vec3(0.0, 1.0, -4.0)];
/// let white = scene.add(Material::default())?;
/// scene.add(Mesh::new(Geometry::new(GeometryData { positions, ..Default::default() })?, white, Mat4::IDENTITY))?;
/// let mut renderer = Renderer::new(Options { size: [8, 8], validate: true, ..Default::default() })?;
/// renderer.render(&scene)?;
/// renderer.finish()?;
/// // The triangle lies in one face of the light's cube.
/// assert_eq!(renderer.take_stats()[0].families.total().recorded, 1);
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FrameStats {
    /// Counts from 0.
    pub frame: u64,
    /// From the end of the previous `render` call to the end of this one; for the first frame, the call alone.
    pub wall_ms: f64,
    /// The time inside `render`, less waiting for the GPU and for the window.
    pub cpu_ms: f64,
    /// The part of `cpu_ms` spent in gathering edits and planning.
    pub plan_ms: f64,
    /// From the frame's first command to its last, by timestamps.
    pub gpu_ms: f64,
    /// The value of `LightUBO.shadowMapValidMask`, which also decided what was recorded.
    pub valid_mask: u32,
    /// What the cameras drew.
    pub meshes: MeshStats,
    /// The shadow families.
    pub families: Families,
    /// The GPU's time outside the shadow families.
    pub passes: Passes,
    /// Lights in view that asked for shadows and were outranked for a slot.
    pub unshadowed_lights: Vec<Handle<Light>>,
    /// Characters in view that were outranked for a self map, and so use the plain cascades.
    pub unslotted_characters: Vec<Handle<Skin>>,
    /// Bytes in the renderer's buffers and images.
    pub gpu_bytes: u64,
    /// Bytes that the renderer has taken from the device for those, with the unused parts of its allocator's blocks.
    pub gpu_reserved_bytes: u64,
    /// The part of `gpu_bytes` that is the texels of shadow maps.
    pub shadow_bytes: u64,
}

/// One line that pairs the frame's validity with its counters.
impl std::fmt::Display for FrameStats {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "frame {} valid_mask={:#07b}", self.frame, self.valid_mask)?;
        Family::ALL.into_iter().zip(self.families.named()).try_for_each(|(family, (name, stats))| {
            let decision = if self.valid_mask & family.valid_bit() != 0 { "valid" } else { "skipped" };
            write!(f, " | {name} {decision} recorded={} reused={} {:.3}ms", stats.recorded, stats.reused, stats.gpu_ms)
        })
    }
}

/// The meshes in the cameras' frusta, summed over cameras. Each part of a mesh of over 32,768 triangles counts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct MeshStats {
    /// Those that were drawn.
    pub drawn: u64,
    /// Those that were left out, being behind others.
    pub hidden: u64,
    /// The triangles of the drawn ones, at their levels of detail.
    pub triangles: u64,
    /// The meshes that were morphed or skinned, for any camera or shadow view.
    pub posed: u64,
}

/// Milliseconds on the GPU, summed over cameras.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Passes {
    /// Copying what was edited.
    pub upload_ms: f64,
    /// Morphing and skinning.
    pub pose_ms: f64,
    /// Drawing opaque meshes.
    pub gbuffer_ms: f64,
    /// Ambient occlusion and light.
    pub lighting_ms: f64,
    /// Blended and transmissive meshes, and particles.
    pub blend_ms: f64,
    /// Bloom, tone mapping, anti-aliasing and encoding.
    pub finish_ms: f64,
}

/// The counters of the five shadow families.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Families {
    /// The sun's cascades.
    pub cascade: FamilyStats,
    /// The sun's cascades without skinned casters.
    pub world_only: FamilyStats,
    /// The characters' self maps.
    #[serde(rename = "self")]
    pub self_shadow: FamilyStats,
    /// Spot lights.
    pub spot: FamilyStats,
    /// Point lights. Each face of a cube is a view.
    pub point: FamilyStats,
}

impl Families {
    /// Each family with its name in the statistics, in the order of the validity bits.
    pub fn named(&self) -> [(&'static str, FamilyStats); 5] {
        let Self { cascade, world_only, self_shadow, spot, point } = *self;
        [("cascade", cascade), ("world_only", world_only), ("self", self_shadow), ("spot", spot), ("point", point)]
    }

    /// The sums over all families.
    pub fn total(&self) -> FamilyStats {
        self.named().iter().fold(FamilyStats::default(), |sum, (_, family)| FamilyStats {
            recorded: sum.recorded + family.recorded,
            repaired: sum.repaired + family.repaired,
            reused: sum.reused + family.reused,
            gpu_ms: sum.gpu_ms + family.gpu_ms,
            candidate_draws: sum.candidate_draws + family.candidate_draws,
            drawn_draws: sum.drawn_draws + family.drawn_draws,
            triangles: sum.triangles + family.triangles,
        })
    }
}

impl From<[FamilyStats; 5]> for Families {
    fn from([cascade, world_only, self_shadow, spot, point]: [FamilyStats; 5]) -> Self {
        Self { cascade, world_only, self_shadow, spot, point }
    }
}

/// One shadow family in one frame.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FamilyStats {
    /// Views drawn into, whole or in part.
    pub recorded: u32,
    /// Those of the recorded views that were redrawn only where casters changed.
    pub repaired: u32,
    /// Views sampled as an earlier frame left them.
    pub reused: u32,
    /// By timestamps; exactly zero when nothing was recorded.
    pub gpu_ms: f64,
    /// Draws offered: the scene's casters, once for each tile or repaired rectangle.
    pub candidate_draws: u64,
    /// Draws accepted by the tiles' frusta and layers.
    pub drawn_draws: u64,
    /// Triangles in the accepted draws.
    pub triangles: u64,
}
