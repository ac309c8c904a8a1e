//! Adding and removing everything, for many frames, leaves host and GPU memory flat.
#![cfg(target_os = "linux")]

use std::process::Command;

use glam::Vec3;

use crate::tests::support::{Device, Editor, frames_or, shapes};
use crate::{Camera, Emitter, Geometry, GeometryData, Light, Material, Mesh, Object, Scene, Skin, Texture};

const ALONE: &str = "SHADERPACT_TEST_ALONE";
/// How many frames a cycle has. It starts with a full scene and ends with an empty one.
const CYCLE: usize = 25;
const MEGABYTE: u64 = 1 << 20;

#[derive(Debug)]
struct Bytes {
    gpu: u64,
    host: u64,
}

fn resident_bytes() -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap();
    line.trim_end_matches("kB").trim().parse::<u64>().unwrap() << 10
}

fn clear<T: Object + 'static>(scene: &mut Scene) {
    let all: Vec<_> = scene.iter::<T>().map(|(handle, _)| handle).collect();
    all.into_iter().for_each(|handle| drop(scene.remove(handle).unwrap()));
}

/// Makes a seed's edits to new objects, among them a texture and a geometry that are large enough for a leak to show.
/// Returns the peak of GPU memory.
fn cycle(device: &mut Device, seed: u64) -> u64 {
    let mut editor = Editor::new(seed);
    let stage = &mut editor.stage;
    let large = GeometryData { positions: vec![Vec3::ZERO; 1 << 15], ..shapes::terrain(1, |_| 0.0) };
    let large = Geometry::new(GeometryData { uvs: Default::default(), ..large }).unwrap();
    let mesh = stage.place(large, Vec3::Y, Vec3::ONE);
    let texture = Texture::new([512; 2], vec![9; 1 << 20]).unwrap();
    stage.paint(mesh, Material { emissive_texture: Some(texture.into()), ..Material::default() });

    let last = [clear::<Mesh>, clear::<Skin>, clear::<Material>, clear::<Light>, clear::<Emitter>, clear::<Camera>];
    for frame in 0..CYCLE {
        match (frame + last.len()).checked_sub(CYCLE) {
            Some(kind) => last[kind](&mut editor.stage.scene),
            None => editor.step(),
        }
        device.set_settings(editor.settings);
        device.resize(editor.size).unwrap();
        device.render(&editor.stage.scene).unwrap();
    }
    device.take_stats().iter().map(|stats| stats.gpu_bytes).max().unwrap()
}

#[test]
fn memory_stays_flat_while_everything_comes_and_goes() {
    // Tests that run beside this one would count as its memory, so it runs in a process of its own.
    if std::env::var_os(ALONE).is_none() {
        let mut alone = Command::new(std::env::current_exe().unwrap());
        let output = alone.args(["--exact", std::thread::current().name().unwrap(), "--nocapture"]).env(ALONE, "1");
        // The allocator must have its default settings, or it would grow in steps that are too large to measure.
        let output = output.env_remove("GLIBC_TUNABLES").output().unwrap();
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        assert!(output.status.success() && text.contains("1 passed"), "{text}");
        return println!("{text}");
    }

    const SEEDS: usize = 3;
    let mut device = Device::new([48, 36]);
    let mut round = || {
        let gpu = (0..SEEDS).map(|seed| cycle(&mut device, seed as u64)).max().unwrap();
        Bytes { gpu, host: resident_bytes() }
    };
    // The first rounds build pipelines, and grow buffers to their working sizes.
    round();
    let warm = round();
    let rounds: Vec<_> = (0..frames_or(300).div_ceil(SEEDS * CYCLE)).map(|_| round()).collect();
    let gpu = rounds.iter().map(|round| round.gpu).max().unwrap();
    let host = rounds.iter().map(|round| round.host).max().unwrap();
    println!("When warm: {warm:?}. The most in {} rounds: {:?}", rounds.len(), Bytes { gpu, host });
    assert!(gpu <= warm.gpu + MEGABYTE / 4 && host <= warm.host + 8 * MEGABYTE, "{rounds:?}");
}
