//! The command line.

use std::path::{Path, PathBuf};

use clap::{Parser, ValueHint};
use shaderpact_runtime::glam::Vec3;
use shaderpact_runtime::{Builtin, DebugView, Options, PresentMode, Settings, ShadowFilter};

const MAX_SIDE: u32 = 16_384;

/// Draws a glTF file or a built-in scene through Vulkan, to a PNG or OpenEXR file or in a window.
#[derive(Debug, Parser)]
#[command(name = "pact-render", version, after_help = after_help())]
pub struct Arguments {
    /// A .gltf or .glb file, or the name of a built-in scene
    #[arg(value_hint = ValueHint::FilePath)]
    pub scene: Option<PathBuf>,
    /// Save the last frame: as a .png, or as an .exr of linear light before tone mapping
    #[arg(long, short, value_name = "FILE", value_parser = picture_path, value_hint = ValueHint::FilePath)]
    pub out: Option<PathBuf>,
    /// Save how far each pixel of the last frame is ahead of the camera
    #[arg(long, value_name = "FILE.exr", value_parser = depth_path, value_hint = ValueHint::FilePath)]
    pub depth: Option<PathBuf>,
    /// Open the viewer
    #[arg(long, short)]
    pub window: bool,
    /// How the viewer's frames reach the display
    #[arg(long, value_name = "MODE", default_value = "fifo")]
    present_mode: PresentMode,
    /// Width and height in pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = size)]
    pub size: [u32; 2],
    /// The time of the first frame
    #[arg(long, value_name = "SECONDS", default_value_t = 0.0, allow_negative_numbers = true, value_parser = finite)]
    pub time: f64,
    /// Draw this many frames, 1/60 s apart [default: 1, or until the window is closed]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    pub frames: Option<u64>,
    /// Look through this camera, by name or index [default: the first]
    #[arg(long, value_name = "NAME")]
    pub camera: Option<String>,
    /// Play this animation alone, by name or index [default: all that do not conflict with an earlier one]
    #[arg(long, value_name = "NAME")]
    pub animation: Option<String>,
    /// Show this material variant, by name or index [default: the file's own materials]
    #[arg(long, value_name = "NAME")]
    pub variant: Option<String>,
    /// Let the model read files below this folder too [default: only below its own]
    #[arg(long, value_name = "FOLDER", value_hint = ValueHint::DirPath)]
    pub asset_root: Option<PathBuf>,

    /// Place a camera here
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true, help_heading = "Camera")]
    pub eye: Option<Vec3>,
    /// Aim it at this point [default: the model's centre]
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true, help_heading = "Camera")]
    #[arg(requires = "eye")]
    pub target: Option<Vec3>,
    /// Give it this vertical field of view
    #[arg(long, value_name = "DEGREES", default_value_t = 45.0, value_parser = angle, help_heading = "Camera")]
    #[arg(requires = "eye")]
    pub fov: f32,

    /// Leave the background out, and give the picture an alpha
    #[arg(long, help_heading = "Picture")]
    transparent: bool,
    /// Multiply all light by this; 1 suits a sun of 3 lux [default: metered]
    #[arg(long, value_name = "FACTOR", value_parser = positive, help_heading = "Picture")]
    pub exposure: Option<f32>,
    /// Light the scene with this .hdr or .exr panorama, and show it behind [default: a studio]
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, help_heading = "Picture")]
    pub environment: Option<PathBuf>,
    /// Turn the panorama or the studio about the vertical
    #[arg(long, value_name = "DEGREES", default_value_t = 0.0, allow_negative_numbers = true, value_parser = finite)]
    #[arg(help_heading = "Picture")]
    pub environment_rotation: f64,
    /// Let light that is brighter than white glow
    #[arg(long, help_heading = "Picture")]
    bloom: bool,
    /// Draw N by N samples for each pixel
    #[arg(long, value_name = "N", default_value_t = 1, help_heading = "Picture")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(Settings::MOST_SUPERSAMPLING)))]
    supersample: u32,
    /// Record and sample no shadow maps
    #[arg(long, help_heading = "Picture")]
    no_shadows: bool,
    /// How shadow edges are smoothed
    #[arg(long, value_name = "FILTER", default_value = "soft", help_heading = "Picture")]
    shadow_filter: ShadowFilter,
    /// Draw whole meshes into shadow maps, never simpler ones
    #[arg(long, help_heading = "Picture")]
    no_shadow_lod: bool,
    /// Give every shadow map its full size, whatever the picture can show
    #[arg(long, help_heading = "Picture")]
    fixed_shadow_sizes: bool,
    /// The most that shadow maps may hold [default: a quarter of the device's memory, up to 256]
    #[arg(long, value_name = "MIB", conflicts_with = "fixed_shadow_sizes", help_heading = "Picture")]
    shadow_budget: Option<u32>,
    /// Draw whole meshes for the camera, never simpler ones
    #[arg(long, help_heading = "Picture")]
    no_mesh_lod: bool,
    /// Leave out ambient occlusion
    #[arg(long, help_heading = "Picture")]
    no_ssao: bool,
    /// Leave out anti-aliasing
    #[arg(long, help_heading = "Picture")]
    no_aa: bool,

    /// Show one of the renderer's intermediate results
    #[arg(long, value_name = "VIEW", help_heading = "Diagnosis")]
    debug_view: Option<DebugView>,
    /// Redraw every shadow view in every frame; the picture is the same
    #[arg(long, help_heading = "Diagnosis")]
    no_reuse: bool,
    /// Draw what is hidden behind other meshes too; the picture is the same
    #[arg(long, help_heading = "Diagnosis")]
    no_occlusion_culling: bool,
    /// Fail if the Vulkan validation layer is missing or reports anything
    #[arg(long, help_heading = "Diagnosis")]
    validate: bool,
    /// Write each frame's times and shadow counters
    #[arg(long, value_name = "FILE.json", value_hint = ValueHint::FilePath, help_heading = "Diagnosis")]
    pub stats: Option<PathBuf>,
    /// Use the device whose name contains this [default: the fastest kind]
    #[arg(long, value_name = "NAME", help_heading = "Diagnosis")]
    device: Option<String>,
    /// Open the viewer, and swap in edited shaders whenever the guard passes them [default: those it was built from]
    #[arg(long, value_name = "guard.toml", require_equals = true, help_heading = "Diagnosis")]
    pub watch: Option<Option<PathBuf>>,
    /// Print a completion script
    #[arg(long, value_name = "SHELL", exclusive = true)]
    pub completions: Option<clap_complete::Shell>,
}

impl Arguments {
    pub fn options(&self) -> Options {
        Options {
            size: self.size,
            validate: self.validate,
            device: self.device.clone(),
            present_mode: self.present_mode,
            ..Options::default()
        }
    }

    pub fn settings(&self) -> Settings {
        Settings {
            shadows: !self.no_shadows,
            reuse: !self.no_reuse,
            mesh_lod: !self.no_mesh_lod,
            occlusion_culling: !self.no_occlusion_culling,
            shadow_lod: !self.no_shadow_lod,
            fixed_shadow_sizes: self.fixed_shadow_sizes,
            shadow_budget: self.shadow_budget.map(|mebibytes| u64::from(mebibytes) << 20),
            shadow_filter: self.shadow_filter,
            ssao: !self.no_ssao,
            anti_aliasing: !self.no_aa,
            supersampling: self.supersample,
            bloom: self.bloom,
            transparent: self.transparent,
            keep_depth: self.depth.is_some(),
            debug_view: self.debug_view,
            ..Settings::default()
        }
    }

    pub fn time_of(&self, frame: u64) -> f64 {
        self.time + frame as f64 / 60.0
    }
}

fn after_help() -> String {
    let scenes = Builtin::ALL.map(|scene| format!("  {:<22}{}\n", scene.name(), scene.description())).concat();
    format!(
        "Built-in scenes:\n{scenes}
Examples:
  pact-render --out showcase.png
  pact-render Fox.glb --animation Run --window
  pact-render Fox.glb --eye 150,90,150 --transparent --out fox.exr --depth depth.exr
  RUST_LOG=debug pact-render caster-motion --frames 60 --stats frames.json

Exit status: 0 if it drew, 2 if the arguments or the scene were refused, 1 if drawing, validation or saving failed."
    )
}

fn size(text: &str) -> Result<[u32; 2], String> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=MAX_SIDE).contains(side));
    let sides = text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or_else(|| format!("expected a width and a height from 1 to {MAX_SIDE}, such as 1920x1080"))
}

fn finite(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|number: &f64| number.is_finite()).ok_or("expected a number, such as 1.5")
}

fn positive(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|number: &f32| number.is_finite() && *number > 0.0).ok_or("expected a number above 0")
}

fn angle(text: &str) -> Result<f32, &'static str> {
    positive(text).ok().filter(|&degrees| degrees < 180.0).ok_or("expected an angle above 0 and below 180")
}

fn point(text: &str) -> Result<Vec3, &'static str> {
    let numbers: Option<Vec<f32>> = text.split(',').map(|number| number.trim().parse().ok()).collect();
    let point = numbers.and_then(|numbers| numbers.try_into().ok()).map(Vec3::from_array);
    point.filter(|point| point.is_finite()).ok_or("expected three numbers, such as 2,1.5,-4")
}

pub fn is_exr(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("exr"))
}

fn picture_path(text: &str) -> Result<PathBuf, &'static str> {
    let path = PathBuf::from(text);
    let fits = is_exr(&path) || path.extension().is_none_or(|extension| extension.eq_ignore_ascii_case("png"));
    fits.then_some(path).ok_or("the picture's name must end in .png or .exr")
}

fn depth_path(text: &str) -> Result<PathBuf, &'static str> {
    let path = PathBuf::from(text);
    let fits = is_exr(&path) || path.extension().is_none();
    fits.then_some(path).ok_or("depths are saved as OpenEXR, so the name must end in .exr")
}
