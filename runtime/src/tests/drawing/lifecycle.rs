//! Sizes, viewports, and what a renderer does when memory runs out.

use glam::{Vec3, vec3};
use image::GenericImageView;

use crate::tests::support::{Device, SMALL_MAPS, Stage, assert_same, differing, shapes};
use crate::{Camera, Error, Geometry, Light, Material, Options, Renderer, Scene, Texture, Viewport};

#[test]
fn a_resized_renderer_draws_what_a_new_one_would_and_keeps_its_lights_maps() {
    let mut device = Device::new([40, 30]);
    let stage = Stage::courtyard();
    device.plan_limits.culls = false;
    device.render(&stage.scene).unwrap();
    for size in [[97, 13], [1, 1], [33, 65]] {
        device.resize(size).unwrap();
        let picture = device.draw(&stage.scene);
        let stats = device.stats();
        assert_eq!((picture.dimensions().into(), stats.families.point.recorded), (size, 0));
        assert_same(&picture, &device.draw_afresh(&stage.scene), "after a resize");
    }
}

#[test]
fn a_size_that_cannot_be_drawn_is_an_error_after_which_the_renderer_works() {
    let mut device = Device::new([40, 30]);
    let stage = Stage::courtyard();
    assert!(matches!(device.read_pixels(), Err(Error::NoFrame)));
    let picture = device.draw(&stage.scene);
    assert!(matches!(device.resize([0, 30]), Err(Error::Invalid(_))));
    let result = device.resize([1 << 20, 30]).and_then(|()| device.render(&stage.scene));
    assert!(matches!(&result, Err(Error::Unsupported(text)) if text.contains("1048576×30")), "{result:?}");
    device.resize([40, 30]).unwrap();
    assert_same(&device.draw(&stage.scene), &picture, "after the error");

    let missing = Renderer::new(Options { device: Some("no such device".into()), ..Options::default() });
    assert!(matches!(missing, Err(Error::Unsupported(text)) if text.contains("no such device")));
}

#[test]
fn a_scene_without_a_camera_is_black_whatever_was_drawn_before() {
    let mut device = Device::new([16, 16]);
    device.draw(&Stage::courtyard().scene);
    assert!(device.draw(&Scene::new()).pixels().all(|pixel| pixel.0 == [0, 0, 0, 255]));
}

#[test]
fn each_viewport_shows_what_its_camera_would_show_alone() {
    let mut device = Device::new([96, 64]);
    let mut stage = Stage::courtyard();
    device.set(|settings| settings.anti_aliasing = false);
    let corners = [(0, 0), (1, 0), (1, 1)];
    let cameras = corners.map(|(column, row)| {
        let min = [column as f32 / 2.0, row as f32 / 2.0];
        let eye = vec3(9.0 * column as f32 - 4.0, 5.0, 7.0 - 14.0 * row as f32);
        let viewport = Viewport { min, max: min.map(|edge| edge + 0.5) };
        stage.second_camera(|camera| {
            camera.viewport = viewport;
            camera.transform = Camera::looking_at(eye, Vec3::ZERO).transform;
        })
    });
    stage.remove(stage.camera);
    let all = device.draw(&stage.scene);
    assert!(all.view(0, 32, 48, 32).pixels().all(|(_, _, pixel)| pixel.0 == [0, 0, 0, 255]));

    device.resize([48, 32]).unwrap();
    for ((column, row), shown) in corners.into_iter().zip(cameras) {
        stage.edit_each(|camera: &mut Camera| {
            camera.active = false;
            camera.viewport = Viewport::FULL;
        });
        stage.edit(shown, |camera| camera.active = true);
        // Vulkan does not promise equal rasterisation after a shift.
        let wrong = differing(&all.view(column * 48, row * 32, 48, 32).to_image(), &device.draw(&stage.scene), 2);
        assert!(wrong <= 8, "{wrong} pixels differ in viewport {column}, {row}");
    }
}

#[test]
fn an_overlay_is_drawn_over_nearer_things_and_leaves_the_rest() {
    let mut device = Device::unsmoothed([32, 32]);
    let mut stage = Stage::floor();
    let world = device.draw(&stage.scene);
    let buried = stage.block(vec3(-0.25, -3.0, -3.5), Vec3::splat(2.0));
    stage.edit(buried, |mesh| mesh.layers = [1].into());
    stage.paint(buried, Material { unlit: true, ..Material::coloured(Vec3::X) });
    let overlay = stage.second_camera(|camera| {
        camera.overlay = true;
        camera.layers = [1].into();
    });
    let both = device.draw(&stage.scene);
    let red = both.pixels().filter(|pixel| pixel.0 == [255, 0, 0, 255]).count();
    assert!(red > 20 && red == differing(&both, &world, 0));

    stage.edit(overlay, |camera| camera.order = -1);
    assert_same(&device.draw(&stage.scene), &world, "with the overlay first");
}

#[test]
fn running_out_of_memory_is_an_error_after_which_the_renderer_works() {
    let mut stage = Stage::courtyard();
    let mut free = Device::new([48, 36]);
    free.set(|settings| settings.fixed_shadow_sizes = true);
    (0..3).for_each(|_| free.render(&stage.scene).unwrap());
    let picture = free.read_pixels().unwrap();
    let usual = free.stats().gpu_bytes;
    let whole = stage.scene.clone();
    let memory_budget = Some(usual + (1 << 20));
    let mut device =
        Device::with(Options { size: [48, 36], shadow_sizes: SMALL_MAPS, memory_budget, ..Options::default() });
    device.set_settings(free.settings());

    let excesses: [fn(&mut Stage, &mut Device); 4] = [
        |stage, _| (0..31).for_each(|_| _ = stage.add(Light::point(Vec3::Y * 0.1, 1.0))),
        |stage, _| {
            let texture = Texture::new([1024; 2], vec![0; 4 << 20]).unwrap();
            stage.edit(stage.white, |white| white.emissive_texture = Some(texture.into()));
        },
        |stage, _| {
            let many = crate::GeometryData { topology: crate::Topology::Points, ..shapes::terrain(300, |_| 0.0) };
            stage.place(Geometry::new(many).unwrap(), Vec3::ZERO, Vec3::ONE);
        },
        |_, device| device.resize([2000, 2000]).unwrap(),
    ];
    for excess in excesses {
        device.render(&stage.scene).unwrap();
        excess(&mut stage, &mut device);
        assert_eq!([device.render(&stage.scene), device.render(&stage.scene)], [const { Err(Error::OutOfMemory) }; 2]);
        assert!(device.read_pixels().is_err());
        stage.scene = whole.clone();
        device.resize([48, 36]).unwrap();
        assert_same(&device.draw(&stage.scene), &picture, "after running out");
        assert_eq!(device.stats().families.total().reused, 0);
    }
}
