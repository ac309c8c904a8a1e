//! 64 walled rooms with doorways, half of them roofed. Each has a lamp, 40 small props, four real ones and a person.

use std::f32::consts::TAU;

use glam::{Quat, Vec2, Vec3, Vec3Swizzles, vec2, vec3};
use serde_json::json;

use super::level::Level;
use super::{Glb, aim, between, shapes, textures};
use crate::method::Result;

/// The number of rooms along each side.
const ROOMS: usize = 8;
const WIDTH: f32 = 10.0;
const HEIGHT: f32 = 3.4;
const THICKNESS: f32 = 0.25;
/// A doorway's width and height.
const DOOR: Vec2 = vec2(1.6, 2.4);
/// How far a doorway may be from the middle of its wall.
const DOOR_OFFSET: f32 = 2.5;
const SMALL_PROPS: usize = 40;
/// The player walks round the corner that the four middle rooms share, on a circle of this radius.
const WALK_RADIUS: f32 = 4.5;

/// How the walls, floor and roofs look.
#[derive(PartialEq)]
pub enum Surfaces {
    Plain,
    /// They have textures, so that every pixel of the picture is textured.
    Bricks,
}

pub fn build(mut level: Level, surfaces: Surfaces) -> Result<Glb> {
    let bricks = surfaces == Surfaces::Bricks;
    let material = level.glb.material([0.6, 0.56, 0.5], 0.9);
    if bricks {
        textures::apply(&mut level.glb, material, textures::brick)?;
    }
    let cube = shapes::block(0.5, -0.5, 0.5);
    let primitive = level.glb.primitive(&cube);
    let plain = level.glb.mesh(primitive, material);
    let slab = |level: &mut Level, low: Vec3, high: Vec3| {
        let centre = (low + high) / 2.0;
        let size = (high - low).abs();
        let mut mesh = plain;
        if bricks {
            let uvs = cube.projected_uvs(|point| (centre + point * size) / 2.0);
            let primitive = level.glb.textured_primitive(&cube, &uvs);
            mesh = level.glb.mesh(primitive, material);
        }
        level.occluder(mesh, centre, size);
    };

    let line = |index: usize| (index as f32 - ROOMS as f32 / 2.0) * WIDTH;
    slab(&mut level, vec3(line(0), -THICKNESS, line(0)), vec3(line(ROOMS), 0.0, line(ROOMS)));
    for (across, along) in (0..=ROOMS).flat_map(|across| (0..ROOMS).map(move |along| (across, along))) {
        for swap in [|point: Vec3| point, Vec3::zyx] {
            let start = line(along);
            let end = line(along + 1);
            let wall = |[from, to]: [f32; 2], bottom: f32| {
                let [near, far] = [-0.5, 0.5].map(|side| line(across) + side * THICKNESS);
                [swap(vec3(from, bottom, near)), swap(vec3(to, HEIGHT, far))]
            };
            let on_the_walk = line(across) == 0.0 && (start == 0.0 || end == 0.0);
            let anywhere = (start + end) / 2.0 + between(&mut level.rng, -DOOR_OFFSET, DOOR_OFFSET);
            let door = if on_the_walk { WALK_RADIUS.copysign(start + end) } else { anywhere };
            let [left, right] = [door - DOOR.x / 2.0, door + DOOR.x / 2.0];
            let parts = match across {
                0 | ROOMS => vec![wall([start, end], 0.0)],
                _ => vec![wall([start, left], 0.0), wall([left, right], DOOR.y), wall([right, end], 0.0)],
            };
            parts.into_iter().for_each(|[low, high]| slab(&mut level, low, high));
        }
    }

    let small = super::caster_meshes(&mut level.glb);
    for (row, column) in (0..ROOMS * ROOMS).map(|room| (room / ROOMS, room % ROOMS)) {
        if (row + column) % 2 == 0 {
            let corner = vec3(line(column), HEIGHT, line(row));
            slab(&mut level, corner, corner + vec3(WIDTH, THICKNESS, WIDTH));
        }
        furnish(&mut level, vec3(line(column) + WIDTH / 2.0, 0.0, line(row) + WIDTH / 2.0), &small, row % 2 == 0);
    }
    Ok(level.finish(|angle| Quat::from_rotation_y(angle + 0.3) * Vec3::X * WALK_RADIUS))
}

fn furnish(level: &mut Level, centre: Vec3, small: &[usize], has_spot: bool) {
    let free_place = |level: &mut Level| loop {
        let [x, z] = [(); 2].map(|()| between(&mut level.rng, -0.42, 0.42) * WIDTH);
        let place = centre + vec3(x, 0.0, z);
        if (place.length() - WALK_RADIUS).abs() > 0.9 {
            break place;
        }
    };
    for &mesh in small.iter().cycle().take(SMALL_PROPS) {
        let place = free_place(level);
        level.scatter(mesh, place, [0.4, 0.9]);
    }
    for _ in 0..4 {
        let place = free_place(level);
        level.prop(place, 1.0);
    }
    level.person(centre + centre.signum().with_y(0.0));

    let cone = json!({ "innerConeAngle": 0.7, "outerConeAngle": 1.0 });
    let lamp = match has_spot {
        true => json!({ "type": "spot", "spot": cone, "intensity": 14_000.0, "range": 9.0 }),
        false => json!({ "type": "point", "intensity": 9_000.0, "range": 9.0 }),
    };
    let turn = aim(between(&mut level.rng, 0.0, TAU), 1.3);
    level.nodes.push(level.glb.light(lamp, centre + Vec3::Y * (HEIGHT - 0.5), turn));
}
