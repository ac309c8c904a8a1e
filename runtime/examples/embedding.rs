//! A program with a scene of its own: it adds a model, cross-fades its animation, waves a banner, asks what is under
//! the cursor, and takes each frame without waiting for it.
//!
//! `cargo run --example embedding -- last-frame.png`

use std::collections::VecDeque;

use shaderpact_runtime::glam::{Mat4, Vec2, Vec3, vec3};
use shaderpact_runtime::{
    Builtin, Camera, Geometry, Material, Mesh, Options, Playback, Renderer, Scene, Settings, ShadowSizes, shapes,
};

const SIZE: [u32; 2] = [320, 180];
const FRAMES: u32 = 6;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut scene = Scene::new();
    let eye = vec3(3.0, 3.0, 9.0);
    let middle = vec3(1.5, 2.5, 4.0);
    scene.add(Camera::looking_at(eye, middle))?;

    // Any glTF file would do: `Model::load("courtyard.glb")?`.
    let mut courtyard = Builtin::Showcase.model()?.add_to(&mut scene, Mat4::IDENTITY)?;
    let animation = courtyard.animations().remove(0);
    println!("{:?} lasts {} s", animation.name, animation.duration);
    courtyard.set_time(&mut scene, 1.0)?;
    courtyard.play(&mut scene, &animation.name, Playback::ONCE.fading_in(0.3))?;

    let flat = Geometry::new(shapes::grid([24, 12], |uv| (vec3(2.0 * uv.x - 1.0, 0.5 - uv.y, 0.0), Vec3::Z)))?;
    let cloth = scene.add(Material { double_sided: true, ..Material::coloured(vec3(0.1, 0.3, 0.8)) })?;
    let banner = scene.add(Mesh::new(flat, cloth, Mat4::from_translation(middle)))?;

    let shadow_sizes = ShadowSizes { cascade: 512, spot: 256, point: 256, ..Default::default() };
    let mut renderer = Renderer::new(Options { size: SIZE, shadow_sizes, validate: true, ..Default::default() })?;
    renderer.set_settings(Settings { transparent: true, keep_depth: true, ..Default::default() });

    let mut pending = VecDeque::new();
    let mut pictures = Vec::new();
    for frame in 0..FRAMES {
        let time = 1.0 + frame as f32 / 10.0;
        courtyard.set_time(&mut scene, time.into())?;
        scene.edit_vertices(banner, |vertices| {
            for position in vertices.positions.iter_mut() {
                position.z = 0.1 * (position.x + 1.0) * (6.0 * position.x - 5.0 * time).sin();
            }
            vertices.recompute_normals();
        })?;
        renderer.render(&scene)?;
        pending.push_back(renderer.request_pixels()?);
        let ready = pending.iter().take_while(|readback| readback.is_ready()).count();
        for readback in pending.drain(..ready) {
            pictures.push(readback.wait()?);
        }
    }
    for readback in pending {
        pictures.push(readback.wait()?);
    }
    assert_eq!(pictures.len(), FRAMES as usize);

    let [x, y] = SIZE.map(|side| side / 2);
    let hit = scene.pick(SIZE, Vec2::new(x as f32, y as f32) + 0.5).ok_or("nothing is under the cursor")?;
    let depth = renderer.read_depth()?[(x, y)][0];
    let light = renderer.read_hdr()?[(x, y)].0;
    println!("the banner is {} away, at a depth of {depth}, and gives the light {light:?}", hit.distance);
    assert!(hit.mesh == banner && (hit.distance - depth).abs() < 0.01);

    if let Some((path, last)) = std::env::args().find(|argument| argument.ends_with(".png")).zip(pictures.last()) {
        last.save(path)?;
    }
    Ok(renderer.close()?)
}
