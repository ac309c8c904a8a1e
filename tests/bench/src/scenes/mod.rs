//! The benchmarks' scenes, as seeded glTF files. Their lights are in physical units, for an exposure of about 1/1000.

mod field;
mod glb;
mod level;
mod models;
mod outdoors;
mod rooms;
mod shapes;
mod textures;
pub mod wide;

use std::path::PathBuf;

use fastrand::Rng;
pub use field::{Field, Motion};
use glam::{Quat, Vec3};
pub use glb::Glb;
use level::{Action, Level};
use models::Models;
use rooms::Surfaces;
use serde_json::json;

use crate::method::Result;

const MATERIAL_COLOURS: [[f32; 3]; 6] =
    [[0.7, 0.2, 0.15], [0.2, 0.5, 0.2], [0.15, 0.3, 0.7], [0.75, 0.6, 0.2], [0.7, 0.7, 0.7], [0.5, 0.25, 0.6]];

/// The options from which the scenes of the comparison are generated.
#[derive(clap::Args)]
pub struct SceneOptions {
    /// A folder of glTF models, from which the levels take their prop and their character. Without it, they are left
    /// out
    #[arg(long, value_name = "FOLDER")]
    models: Option<PathBuf>,
    /// The seed for the random placement of objects
    #[arg(long, default_value_t = Field::SMALL.seed)]
    seed: u64,
}

impl SceneOptions {
    /// Builds each scene of the comparison whose name is wanted, and passes it to `take`.
    pub fn each(&self, wanted: impl Fn(&str) -> bool, mut take: impl FnMut(String, Glb) -> Result<()>) -> Result<()> {
        let bare = ("bare".to_owned(), Field::BARE, Motion::Static);
        for (name, field, motion) in std::iter::once(bare).chain(fields()).filter(|(name, ..)| wanted(name)) {
            take(name, Field { seed: self.seed, ..field }.build(motion))?;
        }
        let Some(models) = self.models.as_deref().map(Models::find).transpose()? else { return Ok(()) };
        type Build = fn(Level) -> Result<Glb>;
        let levels: [(_, Build); 3] = [
            ("rooms", |level| rooms::build(level, Surfaces::Plain)),
            ("bricks", |level| rooms::build(level, Surfaces::Bricks)),
            ("outdoors", outdoors::build),
        ];
        for (place, build) in levels {
            for (suffix, action) in [("still", Action::Still), ("play", Action::Play)] {
                let name = format!("{place}-{suffix}");
                if wanted(&name) {
                    take(name, build(Level::new(&models, action, self.seed)?)?)?;
                }
            }
        }
        Ok(())
    }
}

/// Returns the eight open fields, each with its name.
pub fn fields() -> impl Iterator<Item = (String, Field, Motion)> {
    let motions =
        [("static", Motion::Static), ("caster", Motion::Caster), ("camera", Motion::Camera), ("all", Motion::All)];
    let sizes = [("small", Field::SMALL), ("large", Field::LARGE)].into_iter();
    sizes.flat_map(move |(size, field)| motions.map(|(suffix, motion)| (format!("{size}-{suffix}"), field, motion)))
}

/// Adds the meshes of [`shapes::casters`] in plain colours, and returns their indices.
fn caster_meshes(glb: &mut Glb) -> Vec<usize> {
    let material = |(index, colour)| glb.material(colour, 0.35 + 0.1 * index as f32);
    let materials: Vec<_> = MATERIAL_COLOURS.into_iter().enumerate().map(material).collect();
    let mesh = |(shape, &material)| {
        let primitive = glb.primitive(shape);
        glb.mesh(primitive, material)
    };
    shapes::casters().iter().zip(materials.iter().cycle()).map(mesh).collect()
}

/// Adds the sun, and returns its node.
fn sun(glb: &mut Glb) -> usize {
    glb.light(json!({ "type": "directional", "intensity": 900.0 }), Vec3::ZERO, aim(2.2, 42f32.to_radians()))
}

fn camera(glb: &mut Glb, fov_y: f32, far: f32) -> usize {
    let perspective = json!({ "yfov": fov_y, "aspectRatio": 16.0 / 9.0, "znear": 0.1, "zfar": far });
    glb.add("cameras", json!({ "type": "perspective", "perspective": perspective }))
}

/// Returns the rotation that turns −Z about the vertical, and then pitches it down.
fn aim(yaw: f32, down: f32) -> Quat {
    Quat::from_rotation_y(yaw) * Quat::from_rotation_x(-down)
}

fn between(rng: &mut Rng, low: f32, high: f32) -> f32 {
    low + (high - low) * rng.f32()
}
