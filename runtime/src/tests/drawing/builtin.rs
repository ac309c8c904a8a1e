//! The built-in scenes show what they are said to show, and look as they did.

use glam::{Mat4, Vec3};
use image::RgbaImage;

use crate::tests::support::{Device, Tracer, assert_same, differing, keep, shapes};
use crate::{Builtin, Camera, Handle, Light, Material, Mesh, Model, Object, Options, RenderLayers, Scene};

const SIZE: [u32; 2] = [80, 45];

type Pixels = Vec<(u32, u32)>;

fn mesh(model: &Model, name: &str) -> Handle<Mesh> {
    model.instance().meshes().find(|(found, _)| *found == Some(name)).unwrap().1
}

fn pixels_of(model: &Model, name: &str) -> Pixels {
    let tracer = Tracer::new(model.scene(), SIZE);
    let mesh = mesh(model, name);
    let all = (0..SIZE[1]).flat_map(|y| (0..SIZE[0]).map(move |x| (x, y)));
    let pixels: Pixels = all.filter(|&(x, y)| tracer.surface(x, y).is_some_and(|hit| hit.mesh == mesh)).collect();
    assert!(pixels.len() > 30, "{name} is hardly in the picture");
    pixels
}

/// A copy of the scene with a change to every object of one kind.
fn with_each<T: Object + 'static>(scene: &Scene, change: impl Fn(Handle<T>, &mut T)) -> Scene {
    let mut copy = scene.clone();
    scene.iter().for_each(|(handle, _)| copy.edit(handle, |object| change(handle, object)).unwrap());
    copy
}

/// The share of the pixels that are brighter in the first picture. None may be darker.
#[track_caller]
fn brighter(pixels: &Pixels, first: &RgbaImage, second: &RgbaImage) -> f32 {
    assert!(pixels.iter().all(|&at| first[at][0] >= second[at][0]));
    pixels.iter().filter(|&&at| first[at][0] > second[at][0]).count() as f32 / pixels.len() as f32
}

#[test]
fn the_house_s_lamps_light_its_floor_and_no_longer_leak_onto_the_ground() {
    let mut device = Device::unsmoothed(SIZE);
    let [before, after] = [Builtin::RenderLayersBefore, Builtin::RenderLayers].map(|builtin| {
        let model = builtin.model().unwrap();
        let lamps_off = with_each(model.scene(), |_, light: &mut Light| light.enabled = light.cast_shadows);
        let on = device.draw(model.scene());
        let off = device.draw(&lamps_off);
        ["floor", "ground"].map(|name| brighter(&pixels_of(&model, name), &on, &off))
    });
    assert!(before[0] == 1.0 && before[1] > 0.5, "{before:?}");
    assert_eq!(after, [1.0, 0.0]);
}

#[test]
fn the_view_model_is_drawn_over_the_world_under_its_lights_and_shadows_and_casts_none_on_it() {
    let mut device = Device::with(Options { size: SIZE, ..Options::default() });
    let model = Builtin::FirstPerson.model().unwrap();
    device.set(|settings| settings.anti_aliasing = false);
    let scene = model.scene().clone();
    let world_alone = with_each(&scene, |_, camera: &mut Camera| camera.active = !camera.overlay);
    let picture = device.draw(&scene);
    let world = device.draw(&world_alone);
    let held = picture.enumerate_pixels().filter(|&(x, y, pixel)| *pixel != world[(x, y)]);
    let held: Pixels = held.map(|(x, y, _)| (x, y)).collect();
    assert!((50..600).contains(&held.len()), "{} pixels show the view model", held.len());

    let mut walled = scene.clone();
    let paint = walled.add(Material::default()).unwrap();
    let face = scene.get(model.camera()).unwrap().transform;
    let close = face * Mat4::from_translation(Vec3::NEG_Z * 0.7);
    walled.add(Mesh { cast_shadows: false, ..Mesh::new(shapes::cube(), paint, close) }).unwrap();
    let walled = device.draw(&walled);
    assert!(held.iter().all(|&at| walled[at] == picture[at]) && differing(&walled, &picture, 0) > 2500);

    let unshaded =
        device.draw(&with_each(&scene, |_, camera: &mut Camera| camera.shadow_layers = RenderLayers::none()));
    let unlit = device.draw(&with_each(&scene, |_, light: &mut Light| light.enabled = false));
    assert!(brighter(&held, &unshaded, &picture) > 0.1 && brighter(&held, &picture, &unlit) > 0.1);

    let empty_handed = with_each(&world_alone, |_, mesh: &mut Mesh| mesh.visible = mesh.layers.contains(0));
    assert_eq!(differing(&device.draw(&empty_handed), &world, 0), 0);
}

#[test]
fn a_mesh_off_the_light_s_layers_is_neither_lit_nor_casting() {
    let mut device = Device::unsmoothed(SIZE);
    let model = Builtin::LayerMismatch.model().unwrap();
    let picture = device.draw(model.scene());
    let ground = pixels_of(&model, "ground");
    let unlit = device.draw(&with_each(model.scene(), |_, light: &mut Light| light.enabled = false));
    let [matched, mismatched] = ["matched", "mismatched"].map(|name| {
        let block = mesh(&model, name);
        let no_shadow = device.draw(&with_each(model.scene(), |it, mesh: &mut Mesh| mesh.cast_shadows = it != block));
        [brighter(&pixels_of(&model, name), &picture, &unlit), brighter(&ground, &no_shadow, &picture)]
    });
    assert!(matched[0] > 0.5 && matched[1] > 0.005, "{matched:?}");
    assert_eq!(mismatched, [0.0; 2]);
}

/// A capture has a quarter of the picture's width and height, so that no device's rounding at one edge decides a pixel.
/// It is drawn without mipmaps, since Vulkan lets devices choose the level differently.
#[test]
fn each_scene_is_within_8_of_255_of_its_reference_capture() {
    let mut device = Device::with(Options { size: [640, 360], ..Options::default() });
    // With these settings, tuning the sizes of shadow maps or the mesh LODs does not change the captures.
    device.set(|settings| {
        settings.fixed_shadow_sizes = true;
        settings.mesh_lod = false;
    });
    for builtin in Builtin::ALL {
        let mut model = builtin.model().unwrap();
        model.set_time(0.5).unwrap();
        let scene = with_each(model.scene(), |_, it: &mut Material| {
            let colours = [&mut it.base_colour_texture, &mut it.emissive_texture];
            let data = [&mut it.metallic_roughness_texture, &mut it.normal_texture, &mut it.occlusion_texture];
            colours.into_iter().chain(data).flatten().for_each(|texture| texture.sampler.mipmaps = None);
        });
        let found = image::imageops::thumbnail(&device.draw(&scene), 160, 90);
        let file = format!("src/tests/captures/{}.png", builtin.name());
        if std::env::var_os("SHADERPACT_TEST_BLESS").is_some() {
            image::DynamicImage::from(found.clone()).into_rgb8().save(&file).unwrap();
        }
        let wrong = differing(&found, &image::open(&file).unwrap().into_rgba8(), 8);
        assert!(wrong == 0, "{wrong} pixels of {:?} differ from {file:?}", keep(builtin.name(), &found));
    }
}

#[test]
fn as_each_scene_plays_its_frames_equal_a_new_renderer_s() {
    let mut device = Device::new([160, 90]);
    for builtin in [Builtin::Showcase, Builtin::CasterMotion, Builtin::FirstPerson] {
        let mut model = builtin.model().unwrap();
        for frame in 0..8 {
            model.set_time(f64::from(frame) / 20.0).unwrap();
            device.render(model.scene()).unwrap();
        }
        assert!(device.stats().families.total().reused > 0);
        assert_same(&device.read_pixels().unwrap(), &device.draw_afresh(model.scene()), builtin.name());
    }
}
