//! Which edits of a user's shader record shadows.

use glam::{Vec3, Vec4, vec3};

use crate::tests::support::user::{Cloth, Grade, idle, quarters, sieve};
use crate::tests::support::{Dry, Edit, Stage, shapes};
use crate::{AlphaMode, Error, Handle, Light, Material, Pass, RenderLayers, Transmission};

struct Flag {
    stage: Stage,
    material: Handle<Material>,
    dry: Dry,
}

impl Flag {
    /// One caster under a spot light, already drawn.
    fn new(material: Material) -> Self {
        let mut stage = Stage::floor();
        stage.add(Light::spot(Vec3::Y * 6.0, Vec3::NEG_Y, 0.8, 50.0));
        let mesh = stage.place(shapes::ball(12), Vec3::Y * 2.0, Vec3::splat(0.5));
        let material = stage.paint(mesh, material);
        Self { dry: Dry::after(&stage.scene), stage, material }
    }

    fn records(&mut self) -> bool {
        self.dry.families(&self.stage.scene).total().recorded > 0
    }

    fn edit_records(&mut self, change: impl FnOnce(&mut Material)) -> bool {
        self.stage.edit(self.material, change);
        self.records()
    }

    fn cloth_records(&mut self, change: Edit<Cloth>) -> bool {
        self.edit_records(|material| {
            let mut cloth = Cloth::of(material).unwrap();
            change(&mut cloth);
            material.shader = Some(cloth.into());
        })
    }

    fn time_records(&mut self) -> bool {
        self.stage.scene.set_time(self.stage.scene.time() + 0.5).unwrap();
        self.records()
    }
}

fn waving() -> Material {
    Material::shaded(Cloth { swing: 0.2, reach: 0.5, ..Cloth::default() })
}

#[test]
fn what_moves_a_vertex_records_its_shadow() {
    let mut flag = Flag::new(waving());
    assert!(!flag.records());
    assert!(flag.time_records() && flag.time_records());
    let edits: [Edit<Cloth>; 4] = [|it| it.swing = 0.3, |it| it.push.z = 0.1, |it| it.reach = 0.1, |it| it.reach = 0.0];
    for (at, edit) in edits.into_iter().enumerate() {
        assert!(flag.cloth_records(edit), "edit {at}");
    }
    assert!(!flag.time_records() && !flag.cloth_records(|it| it.swing = 9.0), "it has no reach");
}

#[test]
fn a_change_of_colour_records_nothing() {
    let mut flag = Flag::new(Material { alpha: AlphaMode::Mask(0.5), ..waving() });
    let edits: [Edit<Cloth>; 3] = [|it| it.tint = Vec3::X, |it| it.glow = 3.0, |it| it.print = quarters([[9; 4]; 4])];
    for (at, edit) in edits.into_iter().enumerate() {
        assert!(!flag.cloth_records(edit), "edit {at}");
    }
    assert!(!flag.edit_records(|material| material.base_colour.x = 0.5));
    flag.stage.scene.edit_block(flag.material, |block: &mut [Vec4; 2]| block[0].y = 0.5).unwrap();
    assert!(!flag.records());
    assert_eq!(flag.stage.scene.block::<[Vec4; 2]>(flag.material).unwrap()[0], Vec4::new(1.0, 0.5, 0.0, 0.2));
}

#[test]
fn alpha_counts_only_in_a_mode_that_heeds_it_and_colour_only_in_glass() {
    let new_holes: Edit<Cloth> = |it| it.holes = quarters([[9; 4]; 4]);
    assert!(!Flag::new(waving()).cloth_records(new_holes));
    for alpha in [AlphaMode::Mask(0.5), AlphaMode::Blend] {
        assert!(Flag::new(Material { alpha, ..waving() }).cloth_records(new_holes));
    }
    let mut glass =
        Flag::new(Material { transmission: Transmission { strength: 1.0, ..Default::default() }, ..waving() });
    assert!(glass.cloth_records(|it| it.tint = Vec3::splat(0.1)) && !glass.cloth_records(|it| it.glow = 1.0));
}

#[test]
fn what_leads_to_a_discard_records_even_if_it_is_the_material_s_own() {
    let mut flag = Flag::new(Material::shaded(sieve(0.5, 0.0)));
    assert!(flag.edit_records(|material| material.shader = Some(sieve(0.6, 0.0))));
    assert!(flag.edit_records(|material| material.roughness = 0.3));
    assert!(!flag.edit_records(|material| material.metallic = 0.3) && !flag.time_records());
}

#[test]
fn a_shader_records_as_it_comes_and_goes_only_if_it_can_change_the_shape() {
    let mut flag = Flag::new(Material::default());
    assert!(!flag.edit_records(|material| material.shader = Some(idle(0.0))));
    assert!(flag.edit_records(|material| material.shader = Some(idle(0.5))));
    assert!(flag.edit_records(|material| *material = waving()));
    assert!(flag.edit_records(|material| material.shader = None));
    assert!(!flag.time_records());
}

#[test]
fn a_displaced_mesh_is_never_simplified_and_its_bounds_hold_its_reach() {
    let triangles = |material| {
        let mut stage = Stage::seen_from(vec3(0.0, 6.0, 7.0), Vec3::ZERO);
        stage.add(Light::spot(Vec3::Y * 60.0, Vec3::NEG_Y, 0.8, 5e3));
        let mesh = stage.place(shapes::ball(32), Vec3::ZERO, Vec3::splat(0.5));
        stage.paint(mesh, material);
        let spot = Dry::new().families(&stage.scene).spot;
        (spot.triangles / spot.drawn_draws, stage.scene.get(mesh).unwrap().bounds(&stage.scene).max.y)
    };
    let all = shapes::ball(32).data().indices.len() as u64 / 3;
    assert_eq!(triangles(Material::shaded(idle(2.0))), (all, 1.5));
    assert!(triangles(Material::shaded(idle(0.0))).0 < all / 2);
}

#[test]
fn a_bad_reach_or_another_shader_s_block_is_refused() {
    let Flag { stage: Stage { mut scene, white, .. }, material, .. } = Flag::new(waving());
    for reach in [-1.0, f32::NAN, f32::INFINITY] {
        assert!(
            matches!(scene.add(Material::shaded(idle(reach))), Err(Error::Invalid(text)) if text.contains("reach"))
        );
    }
    let wrong = scene.edit_block(material, |_: &mut [f32; 8]| {}).unwrap_err();
    assert_eq!(wrong.to_string(), "`[f32; 8]` is not the block of src/tests/shaders/cloth.glsl");
    assert!(scene.block::<[Vec4; 2]>(white).is_err());
}

#[test]
fn a_camera_runs_the_enabled_passes_of_its_layers_by_order_and_then_by_age() {
    let mut stage = Stage::floor();
    let pass = |gain| Pass::new(Grade { gain, ..Grade::default() });
    stage.add_each([
        pass(1.0),
        Pass { order: -1, ..pass(2.0) },
        Pass { enabled: false, ..pass(3.0) },
        Pass { layers: RenderLayers::layer(5), ..pass(4.0) },
        pass(5.0),
    ]);
    let wanted = [2.0, 1.0, 5.0].map(|gain| pass(gain).shader);
    assert_eq!(Dry::new().plan(&stage.scene).cameras[0].passes, wanted);
}
