//! What a renderer is made with, and what can be switched between frames.

use crate::non_exhaustive::NonExhaustive;

/// What is fixed for the life of a [`Renderer`](crate::Renderer).
///
/// ```
/// # use shaderpact_runtime::{glam::*, *};
/// let options = Options { size: [64, 64], validate: true, memory_budget: Some(1 << 10), ..Default::default() };
/// assert_eq!(Renderer::new(options)?.render(&Scene::new()), Err(Error::OutOfMemory));
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Options {
    /// Width and height of the picture, until [`resize`](crate::Renderer::resize).
    pub size: [u32; 2],
    /// Runs under the validation layer with synchronization validation. A missing layer, and anything that it
    /// says, is an error.
    pub validate: bool,
    /// Uses the first capable device whose name contains this, in any case. Otherwise the fastest kind wins.
    pub device: Option<String>,
    /// Fails a frame with [`OutOfMemory`](crate::Error::OutOfMemory) rather than hold more bytes than this. The
    /// default [`shadow_budget`](Settings::shadow_budget) follows it.
    pub memory_budget: Option<u64>,
    /// The largest sizes of the shadow maps.
    pub shadow_sizes: ShadowSizes,
    /// How frames reach a window.
    pub present_mode: PresentMode,
    #[doc(hidden)]
    pub _non_exhaustive: NonExhaustive,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            size: [1280, 720],
            validate: false,
            device: None,
            memory_budget: None,
            shadow_sizes: ShadowSizes::default(),
            present_mode: PresentMode::Fifo,
            _non_exhaustive: NonExhaustive,
        }
    }
}

/// How frames reach a window. A mode that the window lacks gives way to `Fifo`, with a warning in the log.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum PresentMode {
    /// One frame for each refresh of the display, without tearing.
    Fifo,
    /// As many as can be drawn, of which the display shows the newest, without tearing.
    Mailbox,
    /// As many as can be drawn, each shown at once, which may tear.
    Immediate,
}

/// The width in texels of one square view of each kind; at least 64. A view is smaller when the picture cannot show
/// that many, or the budget cannot hold them, unless [`Settings::fixed_shadow_sizes`] is on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ShadowSizes {
    /// A cascade of the sun, plain or world-only.
    pub cascade: u32,
    /// A character's self map.
    pub character: u32,
    /// A spot light's view.
    pub spot: u32,
    /// One face of a point light's cube.
    pub point: u32,
}

impl ShadowSizes {
    pub(crate) const SMALLEST: u32 = 64;
}

impl Default for ShadowSizes {
    fn default() -> Self {
        Self { cascade: 2048, character: 1024, spot: 2048, point: 1024 }
    }
}

/// What may differ from one frame to the next.
///
/// ```
/// # use shaderpact_runtime::{glam::*, *};
/// let mut scene = Scene::new();
/// scene.add(Camera::default())?;
/// let mut renderer = Renderer::new(Options { size: [8, 8], validate: true, ..Default::default() })?;
/// renderer.set_settings(Settings { shadows: false, debug_view: Some(DebugView::RawDepth), ..Default::default() });
/// renderer.render(&scene)?;
/// assert_eq!(renderer.read_pixels()?.get_pixel(0, 0).0, [255, 0, 255, 255]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Settings {
    /// Off, no shadow view is recorded or sampled.
    pub shadows: bool,
    /// Off, every shadow view is recorded whole in every frame. The picture is the same.
    pub reuse: bool,
    /// Lets a shadow view draw a simpler mesh that is less than one of its texels away from the real one.
    pub shadow_lod: bool,
    /// Gives every shadow view the full size of [`Options::shadow_sizes`], whatever the picture and the budget.
    pub fixed_shadow_sizes: bool,
    /// The bytes that shadow maps may hold. `None` is a quarter of the device's memory or of
    /// [`Options::memory_budget`], and at most 256 MiB.
    pub shadow_budget: Option<u64>,
    /// Lets a camera draw a simpler mesh that is within half a pixel of the real one.
    pub mesh_lod: bool,
    /// Off, what is hidden behind other meshes is drawn, posed and lit too. The picture is the same.
    pub occlusion_culling: bool,
    /// How shadow edges are smoothed.
    pub shadow_filter: ShadowFilter,
    /// Darkens ambient light in creases.
    pub ssao: bool,
    /// Smooths the stair-steps of edges.
    pub anti_aliasing: bool,
    /// Draws this many samples across and down each pixel, from 1 to 4; other numbers count as the nearest of those.
    /// Time and memory grow with its square, so it suits stills.
    pub supersampling: u32,
    /// Lets light that is brighter than white glow into its surroundings.
    pub bloom: bool,
    /// Leaves the background out, and gives the picture an alpha. The environment still lights the scene. Each camera
    /// draws its meshes twice for it.
    pub transparent: bool,
    /// Keeps each pixel's depth, for [`read_depth`](crate::Renderer::read_depth).
    pub keep_depth: bool,
    /// Keeps which mesh each pixel shows, for [`read_meshes`](crate::Renderer::read_meshes).
    pub keep_meshes: bool,
    /// Shows something other than the finished picture.
    pub debug_view: Option<DebugView>,
    #[doc(hidden)]
    pub _non_exhaustive: NonExhaustive,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            shadows: true,
            reuse: true,
            shadow_lod: true,
            fixed_shadow_sizes: false,
            shadow_budget: None,
            mesh_lod: true,
            occlusion_culling: true,
            shadow_filter: ShadowFilter::Soft,
            ssao: true,
            anti_aliasing: true,
            supersampling: 1,
            bloom: false,
            transparent: false,
            keep_depth: false,
            keep_meshes: false,
            debug_view: None,
            _non_exhaustive: NonExhaustive,
        }
    }
}

impl Settings {
    /// The most that [`supersampling`](Self::supersampling) can be.
    pub const MOST_SUPERSAMPLING: u32 = 4;
}

/// How a shadow map is sampled.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum ShadowFilter {
    /// One bilinear comparison of 2×2 texels.
    Hardware,
    /// A cubic B-spline over 4×4 texels.
    Soft,
}

/// A picture of one of the renderer's inner values, on opaque surfaces, without tone mapping or anti-aliasing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum DebugView {
    /// The depth in the sun's cascade at each pixel, or magenta where the cascades are not valid.
    RawDepth,
    /// The four cascades as red, green, blue and yellow.
    Cascades,
    /// The least visibility among the lights that face each pixel: white is lit, black is shadowed.
    #[cfg_attr(feature = "cli", value(alias = "shadow", alias = "shadows", alias = "visibility"))]
    ShadowVisibility,
    /// Shading normals in world space.
    Normals,
    /// Ambient occlusion.
    Ssao,
}
