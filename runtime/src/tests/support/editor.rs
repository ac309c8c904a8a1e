//! Random edits of every kind, to a scene that stays small.

use std::collections::HashMap;

use glam::{Affine2, Mat4, Quat, Vec2, Vec3, vec3};

use super::user::{self, Cloth};
use super::{Dice, Stage, each_light, masked, shapes, texture};
use crate::{
    AlphaMode, Camera, DebugView, Emitter, Environment, EnvironmentMap, Geometry, GeometryData, Handle, Light,
    LightKind, Material, Mesh, Object, Pass, Projection, RenderLayers, Scene, Settings, ShadowFilter, Skin, TextureRef,
    Topology, Transmission, Viewport,
};

/// The names that [`differs`](crate::blind::differs) is called with.
pub const CONTENT_FIELDS: [&str; 11] =
    ["transform", "geometry", "pose", "sides", "cutout", "layers", "casts", "lens", "admission", "time", "block"];

pub struct Editor {
    pub stage: Stage,
    pub settings: Settings,
    pub size: [u32; 2],
    /// What the last step did.
    pub log: Vec<&'static str>,
    dice: Dice,
    /// Only the last of these has joints and morph targets.
    shapes: Vec<Geometry>,
    saved: Scene,
}

type Edit = fn(&mut Editor) -> Option<()>;

/// Each edit with its weight and its name. An edit that finds nothing to work on returns `None`.
const EDITS: &[(usize, &str, Edit)] = &[
    (8, "nudge mesh", |e| e.mesh(|mesh, dice| mesh.transform.w_axis += dice.within(Vec3::splat(0.4)).extend(0.0))),
    (4, "place mesh", |e| e.mesh(|mesh, dice| mesh.transform = placement(dice))),
    (2, "mirror mesh", |e| e.mesh(|mesh, dice| *mesh.transform.col_mut(dice.below(3)) *= -1.0)),
    (3, "hide mesh", |e| e.mesh(|mesh, dice| mesh.visible = !dice.one_in(3))),
    (3, "mesh casts", |e| e.mesh(|mesh, dice| mesh.cast_shadows = !dice.one_in(3))),
    (4, "mesh layers", |e| e.mesh(|mesh, dice| mesh.layers = layers(dice))),
    (3, "morph", |e| e.mesh(morph)),
    (3, "geometry", Editor::change_geometry),
    (3, "vertices", Editor::move_vertices),
    (3, "mesh's material", |e| e.any().and_then(|material| e.mesh(|mesh, _| mesh.material = material))),
    (2, "mesh's skin", Editor::change_skin),
    (4, "add mesh", Editor::add_mesh),
    (3, "remove mesh", |e| e.prop().and_then(|mesh| e.stage.scene.remove(mesh).ok().map(drop))),
    (4, "pose", |e| e.edit(|skin, dice| *skin = pose(dice))),
    (1, "add skin", |e| e.add_below(4, pose)),
    (1, "remove skin", |e| e.remove_above::<Skin>(1)),
    (4, "sides", |e| e.material(|material, _| material.double_sided ^= true)),
    (2, "alpha mode", |e| e.material(|material, dice| material.alpha = alpha_mode(dice))),
    (1, "alpha", |e| e.material(|material, dice| material.base_colour.w = dice.pick(&[1.0, 1.0, 0.6, 0.3]))),
    (2, "texture", |e| e.material(|material, dice| material.base_colour_texture = holes(dice))),
    (2, "texture's mapping", |e| e.material(change_mapping)),
    (1, "colour", |e| e.material(|material, dice| material.base_colour.x = dice.unit())),
    (1, "unlit", |e| e.material(|material, dice| material.unlit = dice.one_in(4))),
    (3, "transmission", |e| e.material(|material, dice| material.transmission = transmission(dice))),
    (2, "finish", |e| e.material(change_finish)),
    (2, "layers of a material", |e| e.material(change_material_layers)),
    (2, "shader", |e| e.material(|material, dice| material.shader = user::any_surface(dice))),
    (5, "shader's inputs", Editor::edit_cloth),
    (1, "add pass", |e| e.add_below(2, user::any_pass)),
    (1, "replace pass", |e| e.edit(|old, dice| *old = user::any_pass(dice))),
    (1, "remove pass", |e| e.remove_above::<Pass>(0)),
    (1, "add material", |e| e.add_below(7, material)),
    (1, "remove material", |e| e.remove_above::<Material>(3)),
    (2, "move light", |e| e.edit(|light: &mut Light, dice| light.position += dice.within(Vec3::splat(0.3)))),
    (1, "turn light", |e| e.edit(|light: &mut Light, dice| light.direction = dice.within(Vec3::ONE).with_y(-1.0))),
    (1, "range", |e| e.edit(|light: &mut Light, dice| light.range = dice.pick(&[None, Some(5.0), Some(20.0)]))),
    (1, "light's kind", |e| e.edit(|old: &mut Light, dice| old.kind = light(dice).kind)),
    (1, "bias", |e| e.edit(|light: &mut Light, dice| light.shadow_bias = dice.between(0.0, 3.0))),
    (1, "intensity", |e| e.edit(|light: &mut Light, dice| light.intensity = dice.pick(&[0.0, 0.5, 1.0, 2.0]))),
    (1, "enable light", |e| e.edit(|light: &mut Light, dice| light.enabled = !dice.one_in(3))),
    (1, "light casts", |e| e.edit(|light: &mut Light, dice| light.cast_shadows = !dice.one_in(3))),
    (4, "light layers", |e| e.edit(|light: &mut Light, dice| light.layers = layers(dice))),
    (1, "replace light", |e| e.edit(|old, dice| *old = light(dice))),
    (2, "add light", |e| e.add_below(5, light)),
    (2, "remove light", |e| e.remove_above::<Light>(2)),
    (3, "nudge camera", |e| e.edit(|camera: &mut Camera, dice| camera.transform.w_axis.x += dice.between(-0.3, 0.3))),
    (2, "camera layers", |e| e.edit(|camera: &mut Camera, dice| camera.layers = dice.layers().with(0))),
    (2, "shadow layers", |e| e.edit(|camera: &mut Camera, dice| camera.shadow_layers = dice.layers())),
    (1, "replace camera", |e| e.edit(|old, dice| *old = camera(dice))),
    (1, "add camera", |e| e.add_below(3, camera)),
    (2, "remove camera", |e| e.remove_above::<Camera>(1)),
    (1, "add emitter", |e| {
        e.add_below(2, |dice| Emitter { size: 0.2, count: dice.below(20) as u32, ..Emitter::default() })
    }),
    (1, "remove emitter", |e| e.remove_above::<Emitter>(0)),
    (4, "time", |e| e.stage.scene.set_time(e.dice.between(-9.0, 9.0).into()).ok()),
    (1, "environment", |e| {
        let environment = Environment { rotation: e.dice.unit(), ..Environment::default() };
        e.stage.scene.set_environment(environment.scaled(e.dice.unit())).ok()
    }),
    (1, "environment map", Editor::replace_map),
    (2, "settings", Editor::reconfigure),
    (1, "resize", |e| Some(e.dice.pick(&[[48, 36], [41, 29], [32, 40]])).map(|size| e.size = size)),
    (1, "another scene", Editor::switch_scene),
];

impl Editor {
    pub fn new(seed: u64) -> Self {
        let lines = Geometry::new(GeometryData { topology: Topology::Lines, ..shapes::sheet_data() }).unwrap();
        let mut stage = Stage::floor();
        let sheet = shapes::sheet();
        let shapes = vec![stage.cube.clone(), sheet.clone(), sheet, shapes::ball(6), lines, shapes::limb()];
        stage.light_three_ways();
        stage.character(Vec3::ZERO, 0.5);
        let saved = Scene::new();
        let settings = Settings::default();
        let dice = Dice(seed);
        let mut editor = Self { stage, settings, size: [48, 36], log: Vec::new(), dice, shapes, saved };
        for _ in 0..9 {
            editor.add_below(5, material);
            editor.add_mesh();
        }
        let flag = editor.stage.place(shapes::ball(6), vec3(1.0, 1.5, 1.0), Vec3::splat(0.7));
        editor.stage.paint(flag, Material::shaded(Cloth { swing: 0.4, reach: 0.6, ..Cloth::default() }));
        editor.saved = editor.stage.scene.clone();
        editor
    }

    /// Makes the edits between two frames. There are mostly a few, and at times none or many.
    pub fn step(&mut self) {
        self.log.clear();
        let weighted: Vec<_> = EDITS.iter().flat_map(|edit| std::iter::repeat_n(edit, edit.0)).collect();
        for _ in 0..self.dice.pick(&[0, 1, 1, 1, 1, 2, 2, 3, 9]) {
            let (_, name, edit) = self.dice.pick(&weighted);
            let done = edit(self);
            self.log.extend(done.map(|()| *name));
        }
        // The reference renderer filters an environment map again in every frame, which is slow, so none is kept for long.
        if self.dice.one_in(2) && !self.log.contains(&"environment map") {
            self.stage.scene.set_environment_map(None);
        }
        if self.dice.one_in(3) {
            self.settings.shadows = true;
            self.settings.reuse = true;
            self.settings.debug_view = None;
        }
    }

    fn any<T: Object + 'static>(&mut self) -> Option<Handle<T>> {
        Some(self.stage.all()).filter(|all| !all.is_empty()).map(|all| self.dice.pick(&all))
    }

    /// Any mesh but the floor, which is kept to show the shadows.
    fn prop(&mut self) -> Option<Handle<Mesh>> {
        self.any().filter(|mesh: &Handle<Mesh>| mesh.slot() > 0)
    }

    fn edit<T: Object + 'static>(&mut self, change: impl FnOnce(&mut T, &mut Dice)) -> Option<()> {
        self.any().map(|handle| self.stage.edit(handle, |object| change(object, &mut self.dice)))
    }

    fn mesh(&mut self, change: impl FnOnce(&mut Mesh, &mut Dice)) -> Option<()> {
        self.prop().map(|handle| self.stage.edit(handle, |mesh| change(mesh, &mut self.dice)))
    }

    fn material(&mut self, change: impl FnOnce(&mut Material, &mut Dice)) -> Option<()> {
        let handle = self.any().filter(|&material| material != self.stage.white)?;
        self.stage.edit(handle, |material| change(material, &mut self.dice));
        Some(())
    }

    fn add_below<T: Object + 'static>(&mut self, most: usize, make: impl FnOnce(&mut Dice) -> T) -> Option<()> {
        (self.stage.all::<T>().len() < most).then(|| _ = self.stage.add(make(&mut self.dice)))
    }

    /// Removes a random object, unless the scene refuses because it is in use.
    fn remove_above<T: Object + 'static>(&mut self, fewest: usize) -> Option<()> {
        let handle = self.any::<T>().filter(|_| self.stage.all::<T>().len() > fewest)?;
        self.stage.scene.remove(handle).ok().map(drop)
    }

    fn add_mesh(&mut self) -> Option<()> {
        let geometry = self.dice.pick(&self.shapes);
        let material = self.any()?;
        let skin = self.any().filter(|_| geometry.joint_count() > 0);
        self.add_below(16, |dice| Mesh { skin, ..Mesh::new(geometry, material, placement(dice)) })
    }

    /// Half the time the geometry is a new one, so that its vertices go where others' were.
    fn change_geometry(&mut self) -> Option<()> {
        let known = self.dice.pick(&self.shapes);
        let geometry = if self.dice.one_in(2) { Geometry::new(known.data().clone()).unwrap() } else { known };
        self.mesh(|mesh, _| {
            mesh.geometry = geometry;
            mesh.skin = None;
            mesh.morph_weights = Vec::new();
        })
    }

    /// The vertices may leave their old bounds, and the mesh may be posed, be cut out or share its geometry.
    fn move_vertices(&mut self) -> Option<()> {
        let mesh = self.prop()?;
        let dice = &mut self.dice;
        let change = |vertices: &mut crate::Vertices| match dice.below(4) {
            0 => vertices.uvs[0].iter_mut().for_each(|uv| uv.x += 0.5),
            _ => {
                let shear = dice.within(Vec3::splat(0.5));
                vertices.positions.iter_mut().for_each(|position| *position += shear * position.x.cos());
                vertices.recompute_normals();
            }
        };
        self.stage.scene.edit_vertices(mesh, change).ok()
    }

    fn change_skin(&mut self) -> Option<()> {
        let limb = self.shapes.last()?.clone();
        let skin = self.any().filter(|_| !self.dice.one_in(4));
        self.mesh(|mesh, _| {
            mesh.geometry = limb;
            mesh.skin = skin;
        })
    }

    fn edit_cloth(&mut self) -> Option<()> {
        let all = self.stage.scene.iter().filter_map(|(handle, material)| Some((handle, Cloth::of(material)?)));
        let (handle, mut cloth) =
            Some(Vec::from_iter(all)).filter(|all| !all.is_empty()).map(|all| self.dice.pick(&all))?;
        cloth.edit(&mut self.dice);
        self.stage.edit(handle, |material| material.shader = Some(cloth.into()));
        Some(())
    }

    fn reconfigure(&mut self) -> Option<()> {
        let settings = &mut self.settings;
        let dice = &mut self.dice;
        match dice.below(13) {
            0 => settings.shadows = false,
            1 => settings.reuse = false,
            2 => settings.shadow_lod ^= true,
            3 => settings.shadow_filter = dice.pick(&[ShadowFilter::Hardware, ShadowFilter::Soft]),
            4 => settings.ssao ^= true,
            5 => settings.anti_aliasing ^= true,
            6 => settings.bloom ^= true,
            7 => settings.supersampling = dice.pick(&[1, 1, 2]),
            8 => settings.fixed_shadow_sizes = !settings.fixed_shadow_sizes && dice.one_in(2),
            9 | 10 => settings.shadow_budget = dice.pick(&[None, None, Some(300 << 10), Some(100 << 10)]),
            11 => settings.transparent ^= true,
            _ => settings.debug_view = Some(dice.pick(&[DebugView::RawDepth, DebugView::ShadowVisibility])),
        }
        Some(())
    }

    fn replace_map(&mut self) -> Option<()> {
        let map = EnvironmentMap::new([4, 2], (0..8).map(|_| self.dice.within(Vec3::ONE).abs()).collect()).unwrap();
        self.dice.one_in(2).then(|| self.stage.scene.set_environment_map(Some(map)))
    }

    fn switch_scene(&mut self) -> Option<()> {
        let scene = &mut self.stage.scene;
        if self.dice.one_in(2) {
            std::mem::swap(scene, &mut self.saved)
        } else {
            self.saved = scene.clone()
        }
        Some(())
    }
}

fn layers(dice: &mut Dice) -> RenderLayers {
    if dice.one_in(2) { RenderLayers::default() } else { dice.layers() }
}

/// A transform that is mostly over the floor, and at times around a light or far out of view.
fn placement(dice: &mut Dice) -> Mat4 {
    let centre = dice.within(vec3(3.0, 1.0, 3.0)) * dice.pick(&[1.0, 1.0, 1.0, 1.0, 3.0]) + Vec3::Y * 1.5;
    let turn = Quat::from_scaled_axis(dice.within(Vec3::splat(2.0)));
    Mat4::from_scale_rotation_translation(dice.within(Vec3::splat(0.5)) + 1.0, turn, centre)
}

fn pose(dice: &mut Dice) -> Skin {
    let root =
        Mat4::from_translation(dice.within(Vec3::X)) * Mat4::from_scale(Vec3::ONE.with_z(dice.pick(&[1.0, -1.0])));
    let mut joints: Vec<_> = shapes::bent(dice.between(-1.5, 1.5)).joints.iter().map(|joint| root * *joint).collect();
    joints[1].z_axis *= dice.pick(&[1.0, 1.0, 1.0, -1.0]);
    Skin { joints }
}

fn morph(mesh: &mut Mesh, dice: &mut Dice) {
    let weights = mesh.geometry.data().morph_targets.iter().map(|_| dice.pick(&[0.0, 0.3, -0.4, 1.0]));
    mesh.morph_weights = weights.collect();
}

fn alpha_mode(dice: &mut Dice) -> AlphaMode {
    dice.pick(&[AlphaMode::Opaque, AlphaMode::Opaque, AlphaMode::Mask(0.2), AlphaMode::Mask(0.7), AlphaMode::Blend])
}

fn holes(dice: &mut Dice) -> Option<TextureRef> {
    masked([(); 4].map(|()| dice.pick(&[0, 110, 255]))).base_colour_texture.filter(|_| !dice.one_in(4))
}

fn change_mapping(material: &mut Material, dice: &mut Dice) {
    if let Some(texture) = &mut material.base_colour_texture {
        match dice.below(4) {
            0 => texture.sampler = crate::Sampler::default(),
            1 => texture.uv_set ^= 1,
            _ => texture.transform = Affine2::from_angle_translation(dice.unit(), Vec2::splat(dice.unit())),
        }
    }
}

fn transmission(dice: &mut Dice) -> Transmission {
    let quarters = [(); 4].map(|()| [dice.pick(&[0, 255]); 4]);
    Transmission {
        strength: dice.pick(&[0.0, 0.0, 0.3, 1.0]),
        thickness: dice.pick(&[0.0, 0.5]),
        strength_texture: dice.one_in(2).then(|| texture(quarters)),
        ..Transmission::default()
    }
}

fn change_finish(material: &mut Material, dice: &mut Dice) {
    material.metallic = dice.pick(&[0.0, 0.0, 0.7]);
    material.roughness = dice.pick(&[0.0, 0.5]);
    material.emissive = Vec3::X * dice.pick(&[0.0, 0.0, 5.0]);
}

fn change_material_layers(material: &mut Material, dice: &mut Dice) {
    material.clearcoat.strength = dice.pick(&[0.0, 0.0, 1.0]);
    material.sheen.colour = Vec3::splat(dice.pick(&[0.0, 0.0, 0.5]));
    material.specular.strength_texture = holes(dice).filter(|_| dice.one_in(3));
}

fn material(dice: &mut Dice) -> Material {
    let colour = Material::coloured(dice.within(Vec3::splat(0.4)) + 0.6);
    Material { alpha: alpha_mode(dice), base_colour_texture: holes(dice), ..colour }
}

fn light(dice: &mut Dice) -> Light {
    let lights = each_light(dice.within(vec3(4.0, 2.0, 4.0)) + Vec3::Y * 3.5);
    let wide = Light { kind: LightKind::Spot { inner: 1.0, outer: 1.4 }, ..lights[1].clone() };
    let light = dice.pick(&[&lights[..], &[wide]].concat());
    Light { intensity: light.intensity * dice.between(0.2, 0.5), ..light }
}

fn camera(dice: &mut Dice) -> Camera {
    let usual = Camera::looking_at(dice.within(vec3(7.0, 1.0, 7.0)) + Vec3::Y * 6.0, dice.within(Vec3::ONE));
    let flat = Projection::Orthographic { half_height: 4.0, near: 0.0, far: 25.0 };
    Camera {
        projection: if dice.one_in(4) { flat } else { usual.projection },
        viewport: Viewport { min: [dice.pick(&[0.0, 0.0, 0.4]), 0.0], max: [1.0, dice.pick(&[1.0, 1.0, 0.6])] },
        order: dice.pick(&[-1, 0, 1]),
        overlay: dice.one_in(4),
        active: !dice.one_in(8),
        exposure: dice.between(0.5, 1.5),
        first_cascade: 5.0,
        shadow_distance: dice.pick(&[15.0, 30.0]),
        ..usual
    }
}

/// Adds the same objects in the same order to a new scene, in which all handles and most slots differ.
pub fn rebuilt(scene: &Scene) -> Scene {
    fn copy<T: Object + 'static>(from: &Scene, to: &mut Scene, fix: impl Fn(T) -> T) -> HashMap<Handle<T>, Handle<T>> {
        let in_order: std::collections::BTreeMap<_, &T> = from.iter().collect();
        in_order.into_iter().map(|(handle, object)| (handle, to.add(fix(object.clone())).unwrap())).collect()
    }
    let mut new = Scene::new();
    let materials = copy(scene, &mut new, |same| same);
    let skins = copy(scene, &mut new, |same| same);
    copy(scene, &mut new, |mesh: Mesh| Mesh {
        material: materials[&mesh.material],
        skin: mesh.skin.map(|skin| skins[&skin]),
        ..mesh
    });
    copy::<Light>(scene, &mut new, |same| same);
    copy::<Camera>(scene, &mut new, |same| same);
    copy::<Emitter>(scene, &mut new, |same| same);
    copy::<Pass>(scene, &mut new, |same| same);
    new.set_environment_map(scene.environment_map().cloned());
    new.set_environment(*scene.environment()).and(new.set_time(scene.time())).unwrap();
    new
}
