#![forbid(unsafe_code)]

use glam::{Mat4, Vec3, vec2, vec3};
use shaderpact_runtime::*;

include_shaders!(mod shaders);
use shaders::flag::{self, Flag, FlagMembers};
use shaders::fog::{self, Fog};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut scene = Scene::new();
    scene.add(Camera::looking_at(vec3(3.0, 2.5, 7.5), vec3(1.5, 1.9, 0.0)))?;
    scene.add(Light::sun(vec3(0.5, -1.0, -0.8), 3.0))?;
    let grass = scene.add(Material::coloured(vec3(0.2, 0.3, 0.1)))?;
    scene.add(Mesh::new(Geometry::new(shapes::plane(vec2(200.0, 200.0)))?, grass, Mat4::IDENTITY))?;

    let is_disc = |at: u32| vec2((at % 192) as f32, (at / 192) as f32).distance(vec2(80.0, 64.0)) < 34.0;
    let texel = |at| if is_disc(at) { [255, 220, 90, 255] } else { [255, 220, 90, 0] };
    let emblem = Texture::new([192, 128], (0..192 * 128).flat_map(texel).collect())?;
    // A member or a texture that the shader lacks, or one left out, does not compile.
    let inputs = flag::Inputs {
        block: FlagMembers { tint: vec3(0.05, 0.1, 0.5), swing: 0.3, wear: 0.12 }.build(),
        emblem: ShaderTexture::colour(emblem),
        reach: 0.3,
    };
    let cloth = scene.add(Material { double_sided: true, ..Material::shaded(inputs) })?;
    scene.add(Pass::new(fog::Inputs { block: Fog::new(vec3(0.6, 0.65, 0.7), 0.04) }))?;

    let sheet = Geometry::new(shapes::grid([48, 32], |uv| (vec3(3.0 * uv.x, 4.0 - 2.0 * uv.y, 0.0), Vec3::Z)))?;
    let pole = Geometry::new(shapes::cylinder(0.04, 4.2, 12))?;
    let paint = scene.add(Material::default())?;
    for row in 0..6 {
        let place = Mat4::from_translation(vec3(-4.0, 0.0, -6.0) * row as f32);
        scene.add(Mesh::new(sheet.clone(), cloth, place))?;
        scene.add(Mesh::new(pole.clone(), paint, place * Mat4::from_translation(Vec3::Y * 2.1)))?;
    }

    let mut renderer = Renderer::new(Options { size: [960, 540], validate: true, ..Default::default() })?;
    println!("at first: {} shadow views drawn", draw(&mut renderer, &scene)?);
    scene.set_time(0.4)?;
    println!("a moment later: {} shadow views drawn", draw(&mut renderer, &scene)?);
    scene.edit_block(cloth, |flag: &mut Flag| flag.tint = vec3(0.6, 0.02, 0.02))?;
    println!("in red: {} shadow views drawn", draw(&mut renderer, &scene)?);

    let mut watcher = ShaderWatcher::for_user_shaders();
    while std::env::args().any(|argument| argument == "--watch") {
        match watcher.poll(&mut renderer) {
            Some(Ok(())) => println!("reloaded: {} shadow views drawn", draw(&mut renderer, &scene)?),
            Some(Err(refusal)) => eprintln!("{refusal}"),
            None => std::thread::sleep(std::time::Duration::from_millis(50)),
        }
    }
    Ok(renderer.close()?)
}

/// Saves a frame, and returns how many shadow views it drew.
fn draw(renderer: &mut Renderer, scene: &Scene) -> Result<u32, Box<dyn std::error::Error>> {
    renderer.render(scene)?;
    renderer.read_pixels()?.save("flag.png")?;
    Ok(renderer.take_stats().iter().map(|frame| frame.families.total().recorded).sum())
}
