//! Draco meshes and WebP and KTX2 textures. The files in `data` are one small scene and its one image, in each form.

use serde_json::{Value, json};
use shaderpact_runtime::glam::Vec3;
use shaderpact_runtime::{Material, Mesh, Model, Texture};

use crate::gltf::data_uri;
use crate::{all, picture, renderer};

const TOY: &[u8] = include_bytes!("data/toy.gltf");
const DRACO: &[u8] = include_bytes!("data/toy-draco.glb");
const KTX2: [&[u8]; 2] = [include_bytes!("data/toy-etc1s.ktx2"), include_bytes!("data/toy-uastc.ktx2")];
const WEBP: [&[u8]; 2] = [include_bytes!("data/toy-lossless.webp"), include_bytes!("data/toy-lossy.webp")];

/// Loads `toy.gltf` with another image, which an extension of its texture names.
fn toy_with(extension: &str, image: &[u8]) -> Result<Model, shaderpact_runtime::LoadError> {
    let mut toy: Value = serde_json::from_slice(TOY).unwrap();
    toy["images"] = json!([{"uri": "data:,not an image"}, {"uri": data_uri(image)}]);
    toy["textures"][0]["extensions"] = json!({extension: {"source": 1}});
    toy["extensionsRequired"] = json!([extension]);
    Model::from_bytes(toy.to_string().as_bytes(), None)
}

fn texture(model: &Model) -> Texture {
    all::<Material>(model).into_iter().find_map(|material| material.base_colour_texture).unwrap().texture
}

fn mean_error(one: &[u8], other: &[u8]) -> f32 {
    assert_eq!(one.len(), other.len());
    one.iter().zip(other).map(|(a, b)| f32::from(a.abs_diff(*b))).sum::<f32>() / one.len() as f32
}

#[test]
fn each_triangle_of_a_draco_mesh_is_one_of_the_plain_mesh_with_its_normals_and_coordinates() {
    // The sums over a triangle's corners do not depend on which corner comes first.
    let triangles = |mesh: &Mesh| -> Vec<[Vec3; 3]> {
        let data = mesh.geometry.data();
        let corner = |&at: &u32| {
            let uv = data.uvs[0].get(at as usize).copied().unwrap_or_default();
            [data.positions[at as usize], data.normals[at as usize], uv.extend(0.0)]
        };
        data.indices.chunks(3).map(|at| [0, 1, 2].map(|part| at.iter().map(|at| corner(at)[part]).sum())).collect()
    };
    let [plain, packed] = [TOY, DRACO].map(|bytes| all::<Mesh>(&Model::from_bytes(bytes, None).unwrap()));
    assert_eq!((plain.len(), packed.len()), (3, 3));
    for (plain, packed) in plain.iter().map(triangles).zip(packed.iter().map(triangles)) {
        let close = |a: &[Vec3; 3], b: &[Vec3; 3]| a.iter().zip(b).all(|(a, b)| a.abs_diff_eq(*b, 0.05));
        assert!(packed.len() > 1 && packed.iter().all(|triangle| plain.iter().any(|other| close(triangle, other))));
        assert!(packed.len() * 10 >= plain.len() * 8, "only triangles without area may go");
    }
}

#[test]
fn webp_and_ktx2_images_decode_to_the_pixels_of_the_png() {
    let png = texture(&Model::from_bytes(TOY, None).unwrap());
    let error = |extension, image| mean_error(texture(&toy_with(extension, image).unwrap()).rgba(), png.rgba());
    assert_eq!(error("EXT_texture_webp", WEBP[0]), 0.0);
    for (extension, image) in
        [("EXT_texture_webp", WEBP[1]), ("KHR_texture_basisu", KTX2[0]), ("KHR_texture_basisu", KTX2[1])]
    {
        assert!(error(extension, image) < 4.0, "{extension}: {}", error(extension, image));
    }
}

#[test]
fn a_ktx2_texture_looks_like_the_png_and_stays_compressed_on_the_device() {
    let shown = |mut model: Model| {
        let mut renderer = renderer([160, 90]);
        (picture(&mut renderer, &mut model), renderer.take_stats()[0].gpu_bytes)
    };
    let (wanted, plain_bytes) = shown(Model::from_bytes(TOY, None).unwrap());
    for image in KTX2 {
        let (found, bytes) = shown(toy_with("KHR_texture_basisu", image).unwrap());
        assert!(mean_error(&found, &wanted) < 1.5, "{}", mean_error(&found, &wanted));
        // Blocks take one byte for each of the 64×64 texels, where plain pixels take four.
        assert!(bytes + 2 * 64 * 64 < plain_bytes, "{bytes} bytes, and {plain_bytes} with the PNG");
    }
}

#[test]
fn damage_anywhere_in_compressed_data_gives_an_error_or_a_model_and_never_a_panic() {
    let mut refused = 0;
    let damaged = |bytes: &[u8], at: usize| [&bytes[..at], &[bytes[at] ^ (1 << (at % 8))], &bytes[at + 1..]].concat();
    for image in KTX2 {
        for at in (0..image.len()).step_by(11) {
            match toy_with("KHR_texture_basisu", &damaged(image, at)) {
                Ok(model) => assert!(!texture(&model).rgba().is_empty()),
                Err(_) => refused += 1,
            }
        }
        assert!(toy_with("KHR_texture_basisu", &image[..image.len() - 9]).is_err());
    }
    let start = DRACO.windows(5).position(|magic| magic == b"DRACO").unwrap();
    refused +=
        (start..DRACO.len()).step_by(13).filter(|&at| Model::from_bytes(&damaged(DRACO, at), None).is_err()).count();
    assert!(refused > 20, "only {refused} were refused");
}

#[test]
fn a_ktx2_file_of_plain_pixels_is_read_with_or_without_zstandard() {
    const R8G8B8_UNORM: u32 = 23;
    let pixels = [1, 2, 3, 4, 5, 6];
    // A Zstandard frame of one block that is stored as it is.
    let frame = [&[0x28, 0xb5, 0x2f, 0xfd, 0x20, 6, 6 << 3 | 1, 0, 0], &pixels[..]].concat();
    for (scheme, level) in [(0, &pixels[..]), (2, &frame)] {
        // The UASTC file, with the header and the first level of a 2×1 image.
        let mut file = KTX2[1].to_vec();
        let words = [(12, R8G8B8_UNORM), (20, 2), (24, 1), (40, 1), (44, scheme)];
        for (at, word) in words.into_iter().chain([(80, file.len() as u32), (88, level.len() as u32), (96, 6)]) {
            file[at..at + 4].copy_from_slice(&word.to_le_bytes());
        }
        file.extend(level);
        assert_eq!(texture(&toy_with("KHR_texture_basisu", &file).unwrap()).rgba(), [1, 2, 3, 255, 4, 5, 6, 255]);
    }
}

#[test]
fn a_ktx2_image_without_a_height_is_refused_as_one_dimensional() {
    const PIXEL_HEIGHT: std::ops::Range<usize> = 24..28;
    for image in KTX2 {
        let mut file = image.to_vec();
        file[PIXEL_HEIGHT].fill(0);
        assert!(toy_with("KHR_texture_basisu", &file).unwrap_err().cause.contains("one-dimensional"));
    }
}
