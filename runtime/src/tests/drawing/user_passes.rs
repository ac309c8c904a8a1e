//! Users' full-screen passes.

use glam::{Vec3, vec3};
use image::Rgba32FImage;

use crate::tests::support::user::{Grade, quarters};
use crate::tests::support::{Device, Stage, assert_same, shapes};
use crate::{Material, Pass, RenderLayers, Viewport};

/// The picture has eight pixels a side, each four units wide. In its left half, a sheet at height 3 emits a light of 2.
fn half_lit() -> (Stage, Device) {
    let mut stage = Stage::flat();
    let sheet = stage.place(shapes::sheet(), vec3(-16.0, 3.0, 0.0), Vec3::splat(32.0));
    stage.paint(sheet, Material { emissive: Vec3::splat(2.0), ..Material::coloured(Vec3::ZERO) });
    (stage, Device::unsmoothed([8, 8]))
}

fn light(device: &mut Device, stage: &Stage) -> Rgba32FImage {
    device.render(&stage.scene).unwrap();
    device.read_hdr().unwrap()
}

fn top_row(device: &mut Device, stage: &Stage) -> Vec<f32> {
    light(device, stage).rows().next().unwrap().map(|pixel| pixel[0]).collect()
}

#[test]
fn a_pass_that_copies_the_picture_leaves_it_as_it_was() {
    let mut stage = Stage::courtyard();
    let mut device = Device::new([64, 32]);
    let wanted = device.draw(&stage.scene);
    stage.add(Pass::new(Grade::default()));
    assert_same(&device.draw(&stage.scene), &wanted, "copied");
    assert_eq!(device.stats().families.total().recorded, 0);
}

#[test]
fn passes_work_on_unbounded_light_in_their_order() {
    let (mut stage, mut device) = half_lit();
    let triple = stage.add(Pass::new(Grade { gain: 3.0, ..Grade::default() }));
    let lift = stage.add(Pass::new(Grade { lift: 1.0, ..Grade::default() }));
    assert_eq!(top_row(&mut device, &stage)[3..5], [7.0, 1.0]);
    stage.edit(triple, |pass| pass.order = 1);
    assert_eq!(top_row(&mut device, &stage)[3..5], [9.0, 3.0]);
    stage.scene.edit_block(lift, |block: &mut [u32; 4]| block[1] = f32::NAN.to_bits()).unwrap();
    assert_eq!(top_row(&mut device, &stage)[3..5], [0.0, 0.0]);
}

#[test]
fn a_pass_reads_other_pixels_as_they_were_and_its_own_textures() {
    let (mut stage, mut device) = half_lit();
    let veil = quarters([[255; 4], [255; 4], [0; 4], [0; 4]]);
    stage.add(Pass::new(Grade { shift: -2.0, veil, ..Grade::default() }));
    assert_eq!(top_row(&mut device, &stage), [2.0, 2.0, 2.0, 2.0, 2.0, 2.0, 0.0, 0.0]);
    assert_eq!(light(&mut device, &stage)[(0, 7)][0], 0.0);
    device.set(|settings| settings.supersampling = 2);
    assert_eq!(top_row(&mut device, &stage)[5..7], [2.0, 0.0]);
}

#[test]
fn a_pass_is_told_what_each_pixel_shows() {
    let (mut stage, mut device) = half_lit();
    stage.scene.set_time(1.5).unwrap();
    let pass = stage.add(Pass::new(Grade { show: 1, ..Grade::default() }));
    let mut at = |stage: &Stage, x| Vec3::from_slice(&light(&mut device, stage)[(x, 0)].0);
    assert!(at(&stage, 1).abs_diff_eq(vec3(-10.0, 3.0, -14.0) + 20.0, 0.05), "{}", at(&stage, 1));
    assert_eq!(at(&stage, 6), Vec3::ZERO);
    stage.edit(pass, |pass| pass.shader = Grade { show: 2, ..Grade::default() }.into());
    assert!(at(&stage, 1).abs_diff_eq(vec3(7.0, 1.5, 1.0), 0.01), "{}", at(&stage, 1));
    assert_eq!(at(&stage, 6).x, 100.0);
}

#[test]
fn a_pass_keeps_to_the_viewports_of_the_cameras_on_its_layers() {
    let (mut stage, mut device) = half_lit();
    stage.second_camera(|camera| {
        camera.viewport = Viewport { min: [0.75, 0.0], max: [1.0, 1.0] };
        camera.layers = RenderLayers::layer(1);
    });
    let pass = Pass::new(Grade { lift: 5.0, shift: -6.0, ..Grade::default() });
    stage.add(Pass { layers: RenderLayers::layer(1), ..pass });
    assert_eq!(top_row(&mut device, &stage), [2.0, 2.0, 2.0, 2.0, 0.0, 0.0, 5.0, 5.0]);
}
