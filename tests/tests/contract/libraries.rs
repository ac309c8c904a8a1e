//! The generated Rust with the libraries that users have. Its own asserts check every size and offset.

use std::fmt::Write;

use crate::hosts::{INTERFACE, headers};
use crate::user::{BYTEMUCK, Crate, run, shaderpact_macro};

const LIBRARIES: &str = "glam = { version = '0.34', features = ['bytemuck', 'cuda', 'serde'] }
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
