//! Which light reaches which mesh, and whose shadow shows to which camera.

use glam::{Vec3, Vec4, vec3};

use crate::tests::support::{Device, Dice, Stage, assert_same, each_light, linear, shapes};
use crate::{AlphaMode, Environment, Light, Material, Projection, RenderLayers, Viewport};

const LIGHT_POSITION: Vec3 = vec3(-4.0, 6.0, 0.0);

#[derive(Debug, Clone)]
struct Case {
    camera: RenderLayers,
    shadow_layers: RenderLayers,
    light: RenderLayers,
    floor: RenderLayers,
    caster: RenderLayers,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Seen {
    Nothing,
    Dark,
    Lit,
}

use Seen::{Dark, Lit, Nothing};

impl Case {
    fn new(camera: &[u32], light: &[u32], floor: &[u32], caster: &[u32]) -> Self {
        let [camera, light, floor, caster] = [camera, light, floor, caster].map(|list| list.iter().copied().collect());
        Self { camera, shadow_layers: RenderLayers::none(), light, floor, caster }
    }

    /// The scene is seen from above. The caster hangs beside the floor, and its shadow falls on the middle.
    fn stage(&self, light: &Light, alpha: AlphaMode) -> Stage {
        let mut stage = Stage::seen_from(Vec3::Y * 10.0, Vec3::ZERO);
        stage.edit_camera(|camera| {
            camera.projection = Projection::Orthographic { half_height: 3.0, near: 0.0, far: 12.0 };
            camera.layers = self.camera.clone();
            camera.shadow_layers = self.shadow_layers.clone();
        });
        let black = Environment { background: Some(Vec3::Z), ..Environment::uniform(Vec3::ZERO) };
        stage.scene.set_environment(black).unwrap();
        stage.edit(stage.white, |it| {
            *it = Material { alpha, base_colour: Vec4::ONE.with_w(0.9), ..Material::default() }
        });
        stage.add(Light { layers: self.light.clone(), ..light.clone() });
        let meshes = [(vec3(1.0, 0.0, 0.0), 4.0, &self.floor), (LIGHT_POSITION / 2.0, 1.4, &self.caster)];
        for (centre, size, layers) in meshes {
            let mesh = stage.place(shapes::sheet(), centre, Vec3::splat(size));
            stage.edit(mesh, |mesh| mesh.layers = layers.clone());
        }
        stage
    }

    /// What the documented rules of layers give for the caster, the floor under its shadow, and the open floor.
    fn expected(&self, shadows: bool) -> [Seen; 3] {
        let share = |a: &RenderLayers, b: &RenderLayers| a.iter().any(|layer| b.iter().any(|other| layer == other));
        let reaches = |mesh: &RenderLayers| {
            self.light.iter().any(|light| mesh.iter().any(|mesh| light == mesh || light > 14 && mesh > 14))
        };
        let shows = share(&self.camera, &self.caster) || share(&self.shadow_layers, &self.caster);
        let seen = |mesh, shadowed: bool| match share(&self.camera, mesh) {
            false => Nothing,
            true if share(&self.camera, &self.light) && reaches(mesh) && !shadowed => Lit,
            true => Dark,
        };
        [
            seen(&self.caster, false),
            seen(&self.floor, shadows && shows && reaches(&self.caster)),
            seen(&self.floor, false),
        ]
    }
}

/// Reads the three places of [`Case::expected`], in a viewport of 24 pixels that starts at a column.
fn read(picture: &image::RgbaImage, first_column: u32) -> [Seen; 3] {
    [4, 12, 22].map(|column| match linear(&picture[(first_column + column, 12)]) {
        colour if colour.x > 0.1 => Lit,
        colour if colour.x == 0.0 && colour.z > 0.5 => Nothing,
        colour if colour.x == 0.0 => Dark,
        colour => panic!("{colour} is neither lit nor dark"),
    })
}

/// Each kind of light, with and without shadows, on opaque and blended surfaces.
fn lights_and_surfaces() -> impl Iterator<Item = (Light, AlphaMode)> {
    let lights = each_light(LIGHT_POSITION).into_iter();
    let lights = lights.flat_map(|light| [true, false].map(|cast_shadows| Light { cast_shadows, ..light.clone() }));
    lights.flat_map(|light| [AlphaMode::Opaque, AlphaMode::Blend].map(|alpha| (light.clone(), alpha)))
}

#[test]
fn each_stated_case_holds_for_every_light_and_surface() {
    let view_model = Case::new(&[1], &[0, 1], &[1], &[0]);
    let cases = [
        (Case::new(&[0], &[0], &[0], &[0]), [Lit, Dark, Lit]),
        // The caster is neither lit nor casts a shadow.
        (Case::new(&[1, 2], &[1], &[1], &[2]), [Dark, Lit, Lit]),
        (Case::new(&[0, 14], &[14], &[0], &[14]), [Lit, Dark, Dark]),
        // A high layer on both sides restores "every light reaches every mesh".
        (Case::new(&[1, 2], &[1, 15], &[1], &[2, 99]), [Lit, Dark, Lit]),
        (Case::new(&[14, 15], &[14], &[14], &[15]), [Dark, Lit, Lit]),
        (Case::new(&[15, 16], &[16], &[16], &[15]), [Lit, Dark, Lit]),
        (Case::new(&[16], &[16], &[16], &[15]), [Nothing, Lit, Lit]),
        (Case::new(&[15], &[16], &[15], &[15]), [Dark, Dark, Dark]),
        (view_model.clone(), [Nothing, Lit, Lit]),
        (Case { shadow_layers: [0].into(), ..view_model }, [Nothing, Dark, Lit]),
    ];
    let mut device = Device::unsmoothed([24, 24]);
    for (case, wanted) in cases {
        assert_eq!(case.expected(true), wanted, "{case:?}");
        for (light, alpha) in lights_and_surfaces() {
            let found = read(&device.draw(&case.stage(&light, alpha).scene), 0);
            assert_eq!(found, case.expected(light.cast_shadows), "{case:?}, {light:?}, {alpha:?}");
        }
    }
}

#[test]
fn for_random_layers_the_shaders_follow_the_rules() {
    let mut device = Device::unsmoothed([24, 24]);
    let mut dice = Dice(11);
    let mut outcomes = Vec::new();
    for (light, alpha) in lights_and_surfaces() {
        for _ in 0..25 {
            let [camera, shadow_layers, light_layers, floor, caster] = [(); 5].map(|()| dice.layers());
            let case = Case { camera, shadow_layers, light: light_layers, floor, caster };
            let found = read(&device.draw(&case.stage(&light, alpha).scene), 0);
            assert_eq!(found, case.expected(light.cast_shadows), "{case:?}, {light:?}, {alpha:?}");
            if found[2] != Nothing && case.camera.intersects(&case.light) {
                assert_eq!(found[2] == Lit, case.light.reaches(&case.floor));
            }
            outcomes.extend(Some(found).filter(|found| !outcomes.contains(found)));
        }
    }
    assert!(outcomes.len() >= 10, "only {outcomes:?} came up");
}

#[test]
fn an_editor_s_viewports_do_not_darken_each_other() {
    let mut device = Device::unsmoothed([48, 24]);
    for light in each_light(LIGHT_POSITION) {
        let mut stage = Case::new(&[15, 16], &[16], &[16], &[15]).stage(&light, AlphaMode::Opaque);
        stage.edit_camera(|camera| camera.viewport.max[0] = 0.5);
        let right = Viewport { min: [0.5, 0.0], max: [1.0; 2] };
        stage.second_camera(|camera| {
            camera.viewport = right;
            camera.layers = [16].into();
        });
        let picture = device.draw(&stage.scene);
        assert_eq!([read(&picture, 0), read(&picture, 24)], [[Lit, Dark, Lit], [Nothing, Lit, Lit]]);
        assert_same(&device.draw(&stage.scene), &picture, "the next frame");
        assert_eq!(device.stats().families.total().recorded, 0);
    }
}
