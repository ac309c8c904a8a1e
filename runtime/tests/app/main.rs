//! Tests of glTF import, the built-in scenes, and the `pact-render` command with its viewer.

mod animation;
mod builtin;
mod command;
mod compression;
#[allow(dead_code, reason = "the tests of the build use the rest")]
mod edits;
mod files;
mod geometry;
mod gltf;
mod materials;
mod nodes;
mod playback;
mod pointers;
mod refusals;
mod setup;
mod viewer;
mod watch;

use shaderpact_runtime::image::RgbaImage;
use shaderpact_runtime::{Model, Object, Options, Renderer, ShadowSizes};

/// A renderer with small shadow maps, under the validation layer.
fn renderer(size: [u32; 2]) -> Renderer {
    let shadow_sizes = ShadowSizes { cascade: 512, character: 256, spot: 256, point: 256 };
    Renderer::new(Options { size, validate: true, shadow_sizes, ..Options::default() }).unwrap()
}

fn picture(renderer: &mut Renderer, model: &mut Model) -> RgbaImage {
    model.fit(renderer.size()).unwrap();
    renderer.render(model.scene()).unwrap();
    renderer.read_pixels().unwrap()
}

fn all<T: Object>(model: &Model) -> Vec<T> {
    model.scene().iter::<T>().map(|(_, object)| object.clone()).collect()
}

/// The share of the pixels in which some channel differs by more than 8.
fn difference(a: &RgbaImage, b: &RgbaImage) -> f32 {
    let differ = a.pixels().zip(b.pixels()).filter(|(a, b)| a.0.iter().zip(b.0).any(|(a, b)| a.abs_diff(b) > 8));
    differ.count() as f32 / (a.width() * a.height()) as f32
}
