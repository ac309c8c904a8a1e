//! A renderer under the validation layer, and the comparison of its pictures.

use std::path::PathBuf;

use glam::Vec3;
use image::{Rgba, RgbaImage};

use super::SMALL_MAPS;
use crate::{FrameStats, Options, Renderer, Scene, Settings};

/// Closes its renderer when dropped, so that every test also fails on a leak.
pub struct Device(Option<Renderer>);

impl Device {
    /// A renderer with small shadow maps.
    pub fn new(size: [u32; 2]) -> Self {
        Self::with(Options { size, shadow_sizes: SMALL_MAPS, ..Options::default() })
    }

    pub fn with(options: Options) -> Self {
        Self(Some(Renderer::new(Options { validate: true, ..options }).unwrap()))
    }

    /// A renderer without anti-aliasing and ambient occlusion, so that no pixel depends on its neighbours.
    pub fn unsmoothed(size: [u32; 2]) -> Self {
        let mut device = Self::new(size);
        device.set(|settings| {
            settings.anti_aliasing = false;
            settings.ssao = false;
        });
        device
    }

    pub fn set(&mut self, change: impl FnOnce(&mut Settings)) {
        let mut settings = self.settings();
        change(&mut settings);
        self.set_settings(settings);
    }

    #[track_caller]
    pub fn draw(&mut self, scene: &Scene) -> RgbaImage {
        self.render(scene).unwrap();
        self.read_pixels().unwrap()
    }

    /// Draws as a new renderer would. Only the Vulkan device and its pipelines are kept.
    #[track_caller]
    pub fn draw_afresh(&mut self, scene: &Scene) -> RgbaImage {
        self.start_afresh();
        self.draw(scene)
    }

    /// Waits for the last frame, and gives its statistics.
    pub fn stats(&mut self) -> FrameStats {
        self.finish().unwrap();
        self.take_stats().pop().expect("a frame was drawn")
    }
}

impl std::ops::Deref for Device {
    type Target = Renderer;

    fn deref(&self) -> &Renderer {
        self.0.as_ref().unwrap()
    }
}

impl std::ops::DerefMut for Device {
    fn deref_mut(&mut self) -> &mut Renderer {
        self.0.as_mut().unwrap()
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        if let Some(renderer) = self.0.take_if(|_| !std::thread::panicking()) {
            renderer.close().unwrap();
        }
    }
}

/// How many pixels differ by more than the tolerance in some channel.
pub fn differing(one: &RgbaImage, other: &RgbaImage, tolerance: u8) -> usize {
    assert_eq!(one.dimensions(), other.dimensions());
    if one == other {
        return 0;
    }
    let apart = |(a, b): &(&Rgba<u8>, &Rgba<u8>)| a.0.iter().zip(b.0).any(|(a, b)| a.abs_diff(b) > tolerance);
    one.pixels().zip(other.pixels()).filter(apart).count()
}

#[track_caller]
pub fn assert_same(found: &RgbaImage, wanted: &RgbaImage, what: &str) {
    let wrong = differing(found, wanted, 0);
    assert!(wrong == 0, "{what}: {wrong} pixels differ; see {:?}", [keep("found", found), keep("wanted", wanted)]);
}

/// Saves a picture in the temporary folder, so that a failure's message can name it.
pub fn keep(label: &str, picture: &RgbaImage) -> PathBuf {
    let test = std::thread::current().name().unwrap_or("test").replace("::", "-");
    let path = std::env::temp_dir().join(format!("shaderpact-{test}-{label}.png"));
    picture.save(&path).unwrap();
    path
}

/// Decodes sRGB.
pub fn linear(pixel: &Rgba<u8>) -> Vec3 {
    let shown = Vec3::from_array([0, 1, 2].map(|channel| f32::from(pixel[channel]) / 255.0));
    shown.map(|value| if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) })
}
