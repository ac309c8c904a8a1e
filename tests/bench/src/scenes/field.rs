//! A floor, a field of casters, a sun, a chequerboard of spot and point lights, and a camera.

use std::f32::consts::TAU;

use fastrand::Rng;
use glam::{Quat, Vec3, vec3};
use serde_json::json;

use super::{Glb, aim, between, shapes};

const KEYS: usize = 40;
const LIGHT_COLOURS: [[f32; 3]; 3] = [[1.0, 0.8, 0.6], [0.6, 0.8, 1.0], [1.0, 1.0, 1.0]];

/// What moves.
#[derive(Clone, Copy)]
pub enum Motion {
    Static,
    /// The field's movers go round in small circles.
    Caster,
    /// The camera orbits.
    Camera,
    /// All casters turn about the centre one way, and all lights the other way.
    All,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Field {
    pub seed: u64,
    pub casters: usize,
    /// How many casters move in [`Motion::Caster`].
    pub movers: usize,
    /// The width of the square, in metres.
    pub extent: f32,
    pub lamps: usize,
    pub lamp_columns: usize,
    /// Scales the lamps' heights and ranges, and keeps the light that they put on the floor.
    pub lamp_scale: f32,
    /// The camera's position. It looks at a point a little nearer than the centre.
    pub eye: Vec3,
}

impl Field {
    pub const SMALL: Self = Self {
        seed: 1,
        casters: 200,
        movers: 1,
        extent: 30.0,
        lamps: 8,
        lamp_columns: 4,
        lamp_scale: 1.0,
        eye: vec3(0.0, 14.0, 21.0),
    };
    pub const LARGE: Self = Self {
        seed: 1,
        casters: 10_000,
        movers: 100,
        extent: 100.0,
        lamps: 64,
        lamp_columns: 8,
        lamp_scale: 1.0,
        eye: vec3(0.0, 34.0, 55.0),
    };
    /// The simplest scene that fills a picture: the floor and one block under the sun, from above.
    pub const BARE: Self = Self { casters: 1, lamps: 0, eye: vec3(0.0, 14.0, 1.0), ..Self::SMALL };

    pub fn build(&self, motion: Motion) -> Glb {
        let mut glb = Glb::new();
        let meshes = super::caster_meshes(&mut glb);
        self.build_with(glb, motion, |glb, index, position, rng| {
            let node = json!({ "mesh": meshes[index % meshes.len()], "scale": ([between(rng, 0.6, 1.3); 3]) });
            glb.node(node, position, Quat::from_rotation_y(between(rng, 0.0, TAU)))
        })
    }

    /// `caster` takes a caster's index and position, adds it, and returns its node. The first stands at the centre.
    pub fn build_with(
        &self,
        mut glb: Glb,
        motion: Motion,
        mut caster: impl FnMut(&mut Glb, usize, Vec3, &mut Rng) -> usize,
    ) -> Glb {
        let mut rng = Rng::with_seed(self.seed);
        let mut casters = Vec::new();
        for index in 0..self.casters {
            let reach = if index == 0 { 0.0 } else { self.extent / 2.0 };
            let position = vec3(between(&mut rng, -reach, reach), 0.0, between(&mut rng, -reach, reach));
            let node = caster(&mut glb, index, position, &mut rng);
            if matches!(motion, Motion::Caster) && index < self.movers {
                let circle = |angle: f32| position + vec3((2.0 * angle).sin(), 0.0, 1.0 - (2.0 * angle).cos());
                let sampler = glb.looping(KEYS, |angle| circle(angle).to_array());
                glb.animate(node, "translation", sampler);
            }
            casters.push(node);
        }
        let casters = glb.group(&casters);
        let lights = self.lights(&mut glb, &mut rng);
        let floor = self.floor(&mut glb);
        let rig = self.camera_rig(&mut glb);
        glb.add("scenes", json!({ "nodes": [floor, casters, lights, rig] }));

        let turning: &[(usize, f32)] = match motion {
            Motion::Static | Motion::Caster => &[],
            Motion::Camera => &[(rig, 1.0)],
            Motion::All => &[(casters, 1.0), (lights, -1.0)],
        };
        for &(node, sign) in turning {
            let sampler = glb.looping(KEYS, |angle| Quat::from_rotation_y(sign * angle).to_array());
            glb.animate(node, "rotation", sampler);
        }
        glb
    }

    fn floor(&self, glb: &mut Glb) -> usize {
        let slab = glb.primitive(&shapes::block(self.extent * 0.75, -0.2, 0.0));
        let grey = glb.material([0.5; 3], 0.9);
        let mesh = glb.mesh(slab, grey);
        glb.node(json!({ "mesh": mesh }), Vec3::ZERO, Quat::IDENTITY)
    }

    fn lights(&self, glb: &mut Glb, rng: &mut Rng) -> usize {
        let mut nodes = vec![super::sun(glb)];
        let columns = self.lamp_columns;
        let rows = self.lamps.div_ceil(self.lamp_columns);
        let scale = self.lamp_scale;
        for index in 0..self.lamps {
            let row = index / columns;
            let column = index % columns;
            let [x, z] = [(column, columns), (row, rows)]
                .map(|(cell, cells)| ((cell as f32 + between(rng, 0.35, 0.65)) / cells as f32 - 0.5) * self.extent);
            let colour = LIGHT_COLOURS[index % LIGHT_COLOURS.len()];
            let lamp = |kind: &str, candela: f32, range: f32| {
                let intensity = candela * scale * scale;
                json!({ "type": kind, "color": colour, "intensity": intensity, "range": range * scale })
            };
            nodes.push(if (row + column) % 2 == 1 {
                glb.light(lamp("point", 22_000.0, 12.0), vec3(x, 3.5 * scale, z), Quat::IDENTITY)
            } else {
                let mut spot = lamp("spot", 130_000.0, 20.0);
                spot["spot"] = json!({ "innerConeAngle": 28f32.to_radians(), "outerConeAngle": 38f32.to_radians() });
                glb.light(spot, vec3(x, 8.0 * scale, z), aim(between(rng, 0.0, TAU), 68f32.to_radians()))
            });
        }
        glb.group(&nodes)
    }

    fn camera_rig(&self, glb: &mut Glb) -> usize {
        let camera = super::camera(glb, 0.9, 300.0);
        let camera = glb.node(json!({ "camera": camera }), self.eye, aim(0.0, self.eye.y.atan2(0.8 * self.eye.z)));
        glb.group(&[camera])
    }
}
