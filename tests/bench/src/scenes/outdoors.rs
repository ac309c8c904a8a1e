//! Half a kilometre of textured hills, with trees and grass of cut-out cards, rocks, and camps with fires and people.

use std::f32::consts::TAU;

use fastrand::Rng;
use glam::{Quat, Vec2, Vec3, Vec3Swizzles, vec2, vec3};
use serde_json::json;

use super::level::Level;
use super::shapes::{self, Shape};
use super::{Glb, between, textures};
use crate::method::Result;

/// The number of chunks along each side of the ground.
const CHUNKS: u32 = 8;
/// The width of a chunk, in metres and in quads.
const CHUNK: u32 = 64;
const HALF_WIDTH: f32 = (CHUNKS * CHUNK / 2) as f32;
const TREES: usize = 2500;
const ROCKS: usize = 1500;
/// Grass grows only within this distance of the middle, as if the rest had faded out.
const MEADOW_RADIUS: f32 = 60.0;
const TUFTS: usize = 5000;
const CAMPS: usize = 8;
/// The radius of the player's walk round the middle.
const WALK_RADIUS: f32 = 9.0;

/// Waves of ever shorter length and lower height, each as a wave vector and a phase.
struct Hills([(Vec2, f32); 12]);

impl Hills {
    fn new(rng: &mut Rng) -> Self {
        Self(std::array::from_fn(|wave| {
            (Vec2::from_angle(TAU * rng.f32()) * 0.025 * 1.4f32.powi(wave as i32), TAU * rng.f32())
        }))
    }

    fn ground(&self, at: Vec2) -> Vec3 {
        let height = |&(wave, phase): &(Vec2, f32)| 0.03 * wave.length().powf(-1.35) * (wave.dot(at) + phase).sin();
        vec3(at.x, self.0.iter().map(height).sum(), at.y)
    }

    fn chunk(&self, corner: Vec2) -> Shape {
        let mut shape = Shape::default();
        for (row, column) in (0..=CHUNK).flat_map(|row| (0..=CHUNK).map(move |column| (row, column))) {
            let at = corner + vec2(column as f32, row as f32);
            let slope = |step: Vec2| self.ground(at + step) - self.ground(at - step);
            shape.positions.push(self.ground(at).into());
            shape.normals.push(slope(Vec2::Y).cross(slope(Vec2::X)).normalize().into());
            if row < CHUNK && column < CHUNK {
                let here = row * (CHUNK + 1) + column;
                let below = (row + 1) * (CHUNK + 1) + column;
                shape.indices.extend([here, below, here + 1, here + 1, below, below + 1]);
            }
        }
        shape
    }
}

pub fn build(mut level: Level) -> Result<Glb> {
    let hills = Hills::new(&mut level.rng);
    let soil = level.glb.material([1.0; 3], 0.95);
    textures::apply(&mut level.glb, soil, textures::soil)?;
    for chunk in 0..CHUNKS * CHUNKS {
        let shape = hills.chunk(glam::uvec2(chunk % CHUNKS, chunk / CHUNKS).as_vec2() * CHUNK as f32 - HALF_WIDTH);
        let uvs: Vec<_> = shape.positions.iter().map(|[x, _, z]| [x / 6.0, z / 6.0]).collect();
        let primitive = level.glb.textured_primitive(&shape, &uvs);
        let mesh = level.glb.mesh(primitive, soil);
        level.occluder(mesh, Vec3::ZERO, Vec3::ONE);
    }

    let Level { glb, rng, .. } = &mut level;
    let tree = tree(glb, rng)?;
    let tuft = tuft(glb, rng)?;
    let rock = rock(glb);
    for (mesh, count, reach, sizes, clearance) in [
        (tree, TREES, HALF_WIDTH, [0.7, 1.4], 5.0),
        (rock, ROCKS, HALF_WIDTH, [0.3, 1.5], 2.0),
        (tuft, TUFTS, MEADOW_RADIUS, [0.6, 1.3], 0.0),
    ] {
        for _ in 0..count {
            let anywhere = || Vec2::from([(); 2].map(|()| between(&mut level.rng, -reach, reach)));
            let place = std::iter::repeat_with(anywhere).find(|place| (place.length() - WALK_RADIUS).abs() > clearance);
            level.scatter(mesh, hills.ground(place.expect("the iterator never ends")), sizes);
        }
    }

    for camp in 0..CAMPS {
        let centre = Vec2::from_angle(2.4 * camp as f32) * (16.0 + 9.0 * camp as f32);
        let around = |turns: f32, radius: f32| hills.ground(centre + Vec2::from_angle(TAU * turns) * radius);
        (0..4).for_each(|prop| level.prop(around(prop as f32 / 4.0, 2.0), 1.0));
        (0..3).for_each(|person| level.person(around(person as f32 / 3.0, 4.0)));
        let fire = json!({ "type": "point", "color": [1.0, 0.6, 0.3], "intensity": 9_000.0, "range": 10.0 });
        level.nodes.push(level.glb.light(fire, hills.ground(centre) + Vec3::Y * 1.5, Quat::IDENTITY));
    }
    Ok(level.finish(|angle| hills.ground((Quat::from_rotation_y(angle) * Vec3::X * WALK_RADIUS).xz())))
}

/// A trunk, and a crown of 40 cards of leaves.
fn tree(glb: &mut Glb, rng: &mut Rng) -> Result<usize> {
    let spray = |_| {
        let turn = Quat::from_scaled_axis(Vec3::from([(); 3].map(|()| between(rng, -3.0, 3.0))));
        (Vec3::from([(); 3].map(|()| between(rng, -1.3, 1.3))) + Vec3::Y * 5.0, turn, 1.0)
    };
    let mesh = cards(glb, (0..40).map(spray), textures::leaves)?;
    let mut trunk = glb.primitive(&shapes::tapered(12, 0.25, 0.1, 5.0));
    trunk["material"] = glb.material([0.2, 0.13, 0.08], 0.9).into();
    glb.document["meshes"][mesh]["primitives"].as_array_mut().ok_or("a mesh has primitives")?.push(trunk);
    Ok(mesh)
}

fn tuft(glb: &mut Glb, rng: &mut Rng) -> Result<usize> {
    let upright = |card: usize| (Vec3::Y * 0.25, Quat::from_rotation_y(card as f32 + between(rng, 0.0, 0.2)), 0.3);
    cards(glb, (0..3).map(upright), textures::blades)
}

/// A mesh of two-sided, cut-out squares, each given by its centre, its turn and half its width.
fn cards(glb: &mut Glb, cards: impl Iterator<Item = (Vec3, Quat, f32)>, pattern: textures::Pattern) -> Result<usize> {
    const CORNERS: [Vec2; 4] = [vec2(-1.0, -1.0), vec2(1.0, -1.0), vec2(1.0, 1.0), vec2(-1.0, 1.0)];
    let mut shape = Shape::default();
    let mut uvs = Vec::new();
    for (centre, turn, half) in cards {
        shape.indices.extend([0, 1, 2, 0, 2, 3].map(|corner| shape.positions.len() as u32 + corner));
        shape.positions.extend(CORNERS.map(|corner| (centre + turn * corner.extend(0.0) * half).to_array()));
        shape.normals.extend([(turn * Vec3::Z).to_array(); 4]);
        uvs.extend(CORNERS.map(|corner| (corner * vec2(0.5, -0.5) + 0.5).to_array()));
    }
    let material = glb.material([1.0; 3], 0.8);
    textures::apply_cut_out(glb, material, pattern)?;
    let primitive = glb.textured_primitive(&shape, &uvs);
    Ok(glb.mesh(primitive, material))
}

/// A ribbed boulder of 1,920 triangles.
fn rock(glb: &mut Glb) -> usize {
    let outline = shapes::arc(vec2(0.0, 0.2), 0.7, TAU / 2.0, 25).into_iter();
    let rib = |[point, normal]: [Vec2; 2]| [point + 0.06 * normal.x * (7.0 * normal.y).sin() * normal, normal];
    let primitive = glb.primitive(&shapes::lathe(40, &[outline.map(rib).collect()]));
    let grey = glb.material([0.35, 0.34, 0.32], 0.85);
    glb.mesh(primitive, grey)
}
