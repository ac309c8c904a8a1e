//! What it costs the CPU to change every vertex of a mesh of 33,282 triangles in every frame.
//!
//! `cargo bench -p shaderpact-runtime --bench vertices`

use std::time::Instant;

use shaderpact_runtime::glam::{Mat4, Vec3, vec3};
use shaderpact_runtime::{Camera, Geometry, Light, Material, Mesh, Options, Renderer, Result, Scene, shapes};

const CELLS: u32 = 129;
const WARM_UP: usize = 10;
const FRAMES: usize = 100;

/// Makes the next frame's geometry from the last one's and the new positions.
type Update = fn(&Geometry, &[Vec3]) -> Result<Geometry>;

fn main() -> Result<()> {
    let updates: [(&str, Update); 5] = [
        ("unchanged", |old, _| Ok(old.clone())),
        ("with_vertices", |old, positions| old.with_vertices(|vertices| vertices.positions.copy_from_slice(positions))),
        ("with_vertices and normals", |old, positions| {
            old.with_vertices(|vertices| {
                vertices.positions.copy_from_slice(positions);
                vertices.recompute_normals();
            })
        }),
        ("Geometry::transient", |old, positions| Geometry::transient(moved(old, positions))),
        ("Geometry::new", |old, positions| Geometry::new(moved(old, positions))),
    ];
    let mut renderer = Renderer::new(Options { size: [320, 180], ..Default::default() })?;
    println!("{}; medians of {FRAMES} frames, in ms", renderer.device_name());
    println!("{:<28}{:>8}{:>10}{:>8}", "", "update", "renderer", "both");
    for (name, update) in updates {
        let frames = measure(&mut renderer, update)?;
        let [edit, render, both] = [[1.0, 0.0], [0.0, 1.0], [1.0, 1.0]]
            .map(|[a, b]| median(frames.iter().map(|[edit, render]| a * edit + b * render).collect()));
        println!("{name:<28}{edit:>8.3}{render:>10.3}{both:>8.3}");
    }
    Ok(())
}

fn moved(old: &Geometry, positions: &[Vec3]) -> shaderpact_runtime::GeometryData {
    let mut data = old.data().clone();
    data.positions.copy_from_slice(positions);
    data
}

/// For each frame, the time of the edit and the renderer's `cpu_ms`, which has the upload and the shadows' repair.
fn measure(renderer: &mut Renderer, update: Update) -> Result<Vec<[f64; 2]>> {
    let mut scene = Scene::new();
    let mut geometry = Geometry::new(shapes::grid([CELLS; 2], |uv| (vec3(uv.x - 0.5, 0.0, uv.y - 0.5), Vec3::Y)))?;
    let paint = scene.add(Material::default())?;
    let mesh = scene.add(Mesh::new(geometry.clone(), paint, Mat4::from_scale(Vec3::splat(4.0))))?;
    scene.add(Light::sun(vec3(1.0, -2.0, -1.0), 3.0))?;
    scene.add(Camera::looking_at(vec3(0.0, 3.0, 5.0), Vec3::ZERO))?;

    let mut frames = Vec::new();
    for frame in 0..WARM_UP + FRAMES {
        let wave = |at: &Vec3| at.with_y(0.05 * (20.0 * at.x + 0.1 * frame as f32).sin() * (15.0 * at.z).cos());
        let positions: Vec<_> = geometry.data().positions.iter().map(wave).collect();
        let start = Instant::now();
        geometry = update(&geometry, &positions)?;
        scene.edit(mesh, |mesh| mesh.geometry = geometry.clone())?;
        let edit = start.elapsed().as_secs_f64() * 1e3;
        renderer.render(&scene)?;
        renderer.finish()?;
        frames.extend(renderer.take_stats().iter().map(|stats| [edit, stats.cpu_ms]));
    }
    Ok(frames.split_off(WARM_UP))
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_unstable_by(f64::total_cmp);
    values[values.len() / 2]
}
