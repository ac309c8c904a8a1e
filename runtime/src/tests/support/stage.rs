//! Scenes that are quick to write, and whose every edit must succeed.

use glam::{Mat4, Quat, Vec3, Vec4, vec3};

use super::shapes;
use crate::{
    AlphaMode, Camera, Environment, Filter, Geometry, Handle, Light, Material, Mesh, Object, Projection, Sampler,
    Scene, Skin, Texture, TextureRef, Transmission,
};

pub struct Stage {
    pub scene: Scene,
    pub camera: Handle<Camera>,
    pub white: Handle<Material>,
    pub cube: Geometry,
}

impl Stage {
    pub fn seen_from(eye: Vec3, target: Vec3) -> Self {
        let mut scene = Scene::new();
        let camera = Camera { first_cascade: 6.0, shadow_distance: 28.0, ..Camera::looking_at(eye, target) };
        let camera = scene.add(camera).unwrap();
        let white = scene.add(Material::default()).unwrap();
        Self { scene, camera, white, cube: shapes::cube() }
    }

    /// An empty floor at height 0, seen from above and in front.
    pub fn floor() -> Self {
        let mut stage = Self::seen_from(vec3(0.5, 6.0, 7.0), Vec3::ZERO);
        stage.place(shapes::sheet(), Vec3::ZERO, Vec3::splat(14.0));
        stage
    }

    /// An empty scene without light. An orthographic camera looks straight down at 32 by 32 units around the origin.
    pub fn flat() -> Self {
        let mut stage = Self::seen_from(Vec3::Y * 10.0, Vec3::ZERO);
        stage.edit_camera(|it| it.projection = Projection::Orthographic { half_height: 16.0, near: 0.0, far: 20.0 });
        stage.scene.set_environment(Environment::uniform(Vec3::ZERO)).unwrap();
        stage
    }

    /// Casters, a character, and lights that use all five families of shadow maps.
    pub fn courtyard() -> Self {
        let mut stage = Self::floor();
        stage.block(vec3(-2.0, 0.75, 1.0), Vec3::splat(1.5));
        stage.place(shapes::ball(8), vec3(2.0, 1.5, -1.0), Vec3::splat(0.8));
        stage.character(Vec3::ZERO, 1.2);
        stage.light_three_ways();
        stage
    }

    pub fn light_three_ways(&mut self) {
        self.add_each(
            each_light(vec3(-3.0, 5.0, 2.0)).map(|light| Light { intensity: light.intensity / 3.0, ..light }),
        );
    }

    #[track_caller]
    pub fn add<T: Object>(&mut self, object: T) -> Handle<T> {
        self.scene.add(object).unwrap()
    }

    pub fn add_each<T: Object>(&mut self, objects: impl IntoIterator<Item = T>) {
        objects.into_iter().for_each(|object| _ = self.add(object));
    }

    pub fn edit_each<T: Object + 'static>(&mut self, mut change: impl FnMut(&mut T)) {
        self.all().into_iter().for_each(|handle| self.edit(handle, &mut change));
    }

    #[track_caller]
    pub fn edit<T: Object>(&mut self, handle: Handle<T>, change: impl FnOnce(&mut T)) {
        self.scene.edit(handle, change).unwrap();
    }

    #[track_caller]
    pub fn remove<T: Object>(&mut self, handle: Handle<T>) -> T {
        self.scene.remove(handle).unwrap()
    }

    pub fn edit_camera(&mut self, change: impl FnOnce(&mut Camera)) {
        self.edit(self.camera, change);
    }

    /// Adds a camera that differs from the first by a change.
    pub fn second_camera(&mut self, change: impl FnOnce(&mut Camera)) -> Handle<Camera> {
        let mut camera = self.scene.get(self.camera).unwrap().clone();
        change(&mut camera);
        self.add(camera)
    }

    pub fn all<T: Object + 'static>(&self) -> Vec<Handle<T>> {
        self.scene.iter().map(|(handle, _)| handle).collect()
    }

    pub fn place(&mut self, geometry: Geometry, centre: Vec3, scale: Vec3) -> Handle<Mesh> {
        self.add(Mesh::new(geometry, self.white, Mat4::from_scale_rotation_translation(scale, Quat::IDENTITY, centre)))
    }

    pub fn block(&mut self, centre: Vec3, size: Vec3) -> Handle<Mesh> {
        self.place(self.cube.clone(), centre, size)
    }

    pub fn character(&mut self, foot: Vec3, bend: f32) -> (Handle<Mesh>, Handle<Skin>) {
        let mesh = self.place(shapes::limb(), foot, Vec3::ONE);
        let skin = self.add(shapes::bent(bend));
        self.edit(mesh, |mesh| mesh.skin = Some(skin));
        (mesh, skin)
    }

    /// Gives a mesh a material of its own.
    pub fn paint(&mut self, mesh: Handle<Mesh>, material: Material) -> Handle<Material> {
        let material = self.add(material);
        self.edit(mesh, |mesh| mesh.material = material);
        material
    }

    pub fn shift(&mut self, mesh: Handle<Mesh>, step: Vec3) {
        self.edit(mesh, |mesh| mesh.transform.w_axis += step.extend(0.0));
    }
}

/// A sun, a spot light and a point light that shine on the origin from one side, about equally.
pub fn each_light(from: Vec3) -> [Light; 3] {
    let candela = 2.0 * from.length_squared();
    let ranged = |light| Light { range: Some(4.0 * from.length()), ..light };
    [Light::sun(-from, 2.0), ranged(Light::spot(from, -from, 0.8, candela)), ranged(Light::point(from, candela))]
}

/// Directional lights on a Fibonacci spiral, which together approximate an environment of that luminance.
pub fn all_around(count: usize, luminance: impl Fn(Vec3) -> Vec3) -> impl Iterator<Item = Light> {
    (0..count).map(move |index| {
        let height = 1.0 - 2.0 * (index as f32 + 0.5) / count as f32;
        let from = Quat::from_rotation_y(index as f32 * 2.399_963) * vec3((1.0 - height * height).sqrt(), height, 0.0);
        let solid_angle = 4.0 * std::f32::consts::PI / count as f32;
        Light { colour: luminance(from), cast_shadows: false, ..Light::sun(-from, solid_angle) }
    })
}

/// An unfiltered image of two by two texels.
pub fn texture(texels: [[u8; 4]; 4]) -> TextureRef {
    let sampler = Sampler { magnify: Filter::Nearest, minify: Filter::Nearest, mipmaps: None, ..Sampler::default() };
    TextureRef { sampler, ..Texture::new([2, 2], texels.concat()).unwrap().into() }
}

/// A white cut-out with an alpha for each quarter.
pub fn masked(alphas: [u8; 4]) -> Material {
    let base_colour_texture = Some(texture(alphas.map(|alpha| [255, 255, 255, alpha])));
    Material { alpha: AlphaMode::Mask(0.5), double_sided: true, base_colour_texture, ..Material::default() }
}

/// An unlit material, which is blended if its alpha is below 1.
pub fn unlit(base_colour: Vec4) -> Material {
    let alpha = if base_colour.w < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque };
    Material { unlit: true, alpha, base_colour, ..Material::default() }
}

/// A fully transmissive material. It is thin-walled if its thickness is 0.
pub fn glass(colour: Vec3, roughness: f32, thickness: f32) -> Material {
    let transmission = Transmission { strength: 1.0, thickness, ..Transmission::default() };
    Material { roughness, transmission, ..Material::coloured(colour) }
}
