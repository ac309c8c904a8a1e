//! The generated Rust with the libraries that users have. Its own asserts check every size and offset.

use std::fmt::Write;

use shaderpact_guard::{Config, Guard};

use crate::hosts::{INTERFACE, headers, style};
use crate::user::{BYTEMUCK, Crate, run, shaderpact_macro};

const LIBRARIES: &str = "glam = { version = '0.34', features = ['bytemuck', 'cuda', 'encase-013', 'serde'] }
mint = '0.5'
nalgebra = { version = '0.35', default-features = false }
cgmath = '0.18'
encase = '0.13'
serde = { version = '1', features = ['derive'] }
serde_json = '1'
";

const MAIN: &str = r#"
mod with_mint { shaderpact_macro::limits!("interface.glsl", math = mint); }
mod with_nalgebra { shaderpact_macro::limits!("interface.glsl", math = nalgebra); }
mod with_cgmath { shaderpact_macro::limits!("interface.glsl", math = cgmath); }
shaderpact_macro::limits!("interface.glsl", derive = [serde::Serialize, serde::Deserialize, encase::ShaderType]);

#[derive(encase::ShaderType)]
struct Outer { first: f32, key: Key, last: f32 }

fn main() {
    // Each library must mean by `SHEAR` the matrix whose second column is 4, 5, 6.
    assert_eq!(with_mint::SHEAR.y, mint::Vector3 { x: 4.0, y: 5.0, z: 6.0 });
    assert_eq!(with_nalgebra::SHEAR * nalgebra::Vector2::y(), nalgebra::Vector3::new(4.0, 5.0, 6.0));
    assert_eq!(with_cgmath::TURN * cgmath::Vector2::unit_x(), cgmath::Vector2::unit_y());
    let mut frame = Frame { shear: SHEAR.into(), ..Default::default() };
    let of_mint = with_mint::Frame { shear: with_mint::SHEAR.into(), ..Default::default() };
    let of_nalgebra = with_nalgebra::Frame { shear: with_nalgebra::SHEAR.into(), ..Default::default() };
    assert_eq!([bytemuck::bytes_of(&of_mint), bytemuck::bytes_of(&of_nalgebra)], [bytemuck::bytes_of(&frame); 2]);

    // Under `cuda`, a `Vec2` cannot lie at byte 4.
    assert_eq!(Points { origin: glam::Vec2::Y.into(), ..Default::default() }.origin, [0.0, 1.0]);

    frame.lights[39] = Light { kind: LightKind::SPOT, is_on: true.into(), ..Default::default() };
    frame.key = Key { id: 7, is_live: true.into(), ..Default::default() };
    assert_eq!(serde_json::to_string(&frame.key).unwrap(), "{\"id\":7,\"is_live\":true}");
    assert_eq!(serde_json::from_str::<Frame>(&serde_json::to_string(&frame).unwrap()).unwrap(), frame);

    let mut buffer = encase::UniformBuffer::new(Vec::<u8>::new());
    buffer.write(&Outer { first: 0.0, key: frame.key, last: 2.0 }).unwrap();
    let words: Vec<u32> = buffer.as_ref().chunks(4).map(bytemuck::pod_read_unaligned).collect();
    assert_eq!(words[4..9], [7, 1, 0, 0, 2.0_f32.to_bits()]);
    assert_eq!(buffer.create::<Outer>().unwrap().key, frame.key);
}
"#;

#[test]
fn every_library_holds_the_same_bytes_and_glam_may_align_for_cuda() {
    let user = Crate::new("libraries", &[&shaderpact_macro(), BYTEMUCK, LIBRARIES].concat());
    let mut main = format!("#![deny(warnings)]\n#![forbid(unsafe_code)]\n{MAIN}");
    user.write("interface.glsl", INTERFACE);
    for (index, header) in headers().enumerate() {
        user.write(&format!("{index}.glsl"), &header);
        let other = ["math = mint", "math = nalgebra", "math = cgmath", "derive = [serde::Serialize]"][index % 4];
        for (module, options) in [("cuda", ""), ("other", other)] {
            let call = format!("shaderpact_macro::limits!(\"{index}.glsl\", {options});");
            writeln!(main, "mod {module}{index} {{ {call} }}").unwrap();
        }
    }
    user.write("src/main.rs", &main);
    run(&mut user.cargo("run"));
}

const PARTICLES_GLSL: &str = "struct Particle { vec3 position; float mass; vec2 age; };
buffer Particles { uint count; mat3 turn; Particle items[]; };
buffer Weights { vec4 bounds; float weights[]; };
buffer Corners { vec3 corners[]; };";

const PARTICLES_WGSL: &str = "struct Weights { bounds: vec4f, weights: array<f32> }
struct Sun { direction: vec3f }
@group(0) @binding(0) var<storage, read_write> weights: Weights;
@group(0) @binding(1) var<uniform> sun: Sun;
@compute @workgroup_size(1) fn main() { weights.weights[0] = sun.direction.x; }";

/// The expected bytes are those that encase's own derive gives for structs with the same members.
const ENCASE_MAIN: &str = r#"
use encase::internal::{CreateFrom, WriteInto};
use encase::{ShaderType, StorageBuffer};
use glam::{Mat3, Vec2, Vec3, Vec4};

mod glsl { shaderpact_macro::limits!("particles.glsl", derive = [encase::ShaderType, serde::Serialize]); }
mod awkward { shaderpact_macro::limits!("awkward.glsl", derive = [encase::ShaderType], math = mint); }
mod compiled;

#[derive(ShaderType)]
struct Particle { position: Vec3, mass: f32, age: Vec2 }
#[derive(ShaderType)]
struct Particles { count: u32, turn: Mat3, #[shader(size(runtime))] items: Vec<Particle> }
#[derive(ShaderType)]
struct Weights { bounds: Vec4, #[shader(size(runtime))] weights: Vec<f32> }
#[derive(ShaderType)]
struct Sun { direction: Vec3 }

fn bytes(value: &(impl ShaderType + WriteInto)) -> Vec<u8> {
    let mut buffer = StorageBuffer::new(Vec::new());
    buffer.write(value).unwrap();
    buffer.into_inner()
}

fn read<T: ShaderType + CreateFrom>(bytes: Vec<u8>) -> T {
    StorageBuffer::new(bytes).create().unwrap()
}

fn main() {
    let turn = Mat3::from_rotation_z(1.0);
    for count in 0..6 {
        let numbers = || (1..=count).map(|number| number as f32);
        let items = numbers().map(|x| Particle { position: Vec3::splat(x), mass: -x, age: Vec2::splat(2.0 * x) });
        let expected = Particles { count, turn, items: items.collect() };
        let item = |&Particle { position, mass, age }: &Particle| glsl::Particle { position, mass, age, ..Default::default() };
        let ours = glsl::ParticlesOwned { count, turn: turn.into(), items: expected.items.iter().map(item).collect() };
        assert_eq!(bytes(&ours), bytes(&expected));
        assert!(count == 0 || read::<glsl::ParticlesOwned>(bytes(&expected)) == ours);

        let expected = bytes(&Weights { bounds: Vec4::ONE, weights: numbers().collect() });
        assert_eq!(bytes(&glsl::WeightsOwned { bounds: Vec4::ONE, weights: numbers().collect() }), expected);
        assert_eq!(bytes(&compiled::WeightsOwned { bounds: Vec4::ONE, weights: numbers().collect() }), expected);
        assert_eq!(read::<glsl::WeightsOwned>(expected.clone()).weights, read::<Weights>(expected).weights);

        let corners: Vec<Vec3> = numbers().map(Vec3::splat).collect();
        assert_eq!(bytes(&glsl::CornersOwned { corners: corners.iter().map(|&it| it.into()).collect() }), bytes(&corners));
    }
    assert_eq!(glsl::WeightsOwned::min_size(), Weights::min_size());
    assert_eq!(bytes(&compiled::Sun { direction: Vec3::Y }), bytes(&Sun { direction: Vec3::Y }));
    assert_eq!(read::<compiled::Sun>(bytes(&Sun { direction: Vec3::Y })).direction, Vec3::Y);
    assert_eq!(serde_json::to_string(&glsl::CornersOwned::default()).unwrap(), "{\"corners\":[]}");
    assert!(std::panic::catch_unwind(glsl::WeightsOwned::assert_uniform_compat).is_err());
}
"#;

#[test]
fn a_block_with_a_vec_has_the_bytes_that_encase_gives_the_same_struct() {
    let user = Crate::new("encased", &[&shaderpact_macro(), BYTEMUCK, LIBRARIES].concat());
    user.write("particles.glsl", PARTICLES_GLSL);
    user.write("awkward.glsl", include_str!("../../../limits-macro/tests/glsl/awkward.glsl"));
    user.write("wgsl/particles.wgsl", PARTICLES_WGSL);
    user.write("wgsl/guard.toml", "shaders = ['.']");
    let interface = Guard::new(Config::load(user.0.path().join("wgsl/guard.toml")).unwrap()).interface().unwrap();
    user.write("src/compiled.rs", &style("derive=encase::ShaderType").rust(&interface.structs(true)));
    user.write("src/main.rs", &format!("#![deny(warnings)]\n{ENCASE_MAIN}"));
    run(&mut user.cargo("run"));
}

#[test]
fn an_element_that_is_not_pod_without_a_feature_does_not_stop_the_build() {
    let glam = "glam = { version = '0.34', default-features = false, features = ['std'] }\n";
    let user = Crate::new("lean", &[&shaderpact_macro(), BYTEMUCK, glam].concat());
    user.write("a.glsl", "buffer Rows { float rows[][40]; }; buffer Colours { mat4 turn; vec4 colours[]; };");
    let main =
        "fn main() { assert_eq!((Rows::size_for(2), bytemuck::bytes_of(&Colours::default()).len()), (320, 64)); }";
    user.write("src/main.rs", &format!("shaderpact_macro::limits!(\"a.glsl\"); {main}"));
    run(&mut user.cargo("run"));
}
