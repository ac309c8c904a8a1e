//! The scene: plain values behind generational handles. It knows nothing of any renderer.

mod camera;
mod emitter;
mod environment;
mod geometry;
mod light;
mod material;
mod mesh;
mod shader;
mod table;
mod texture;

pub(crate) use camera::facing;
pub use camera::{Camera, Projection, ToneMap, Viewport};
pub use emitter::Emitter;
pub(crate) use environment::SKY;
pub use environment::{Environment, EnvironmentMap};
pub(crate) use geometry::{CameraPiece, DrawIndices, Handedness, Occluder};
pub use geometry::{Geometry, GeometryData, Influences, MorphTarget, Topology, Vertices};
pub use light::{Light, LightKind};
pub use material::{AlphaMode, Clearcoat, Material, Sheen, Specular, Transmission};
pub use mesh::{Mesh, Skin};
pub(crate) use shader::generated::ShaderId;
pub(crate) use shader::{Arguments, within_reach};
pub use shader::{Pass, PassShader, Shaded, ShaderTexture, SurfaceShader, generated};
pub use table::Handle;
pub(crate) use table::{Cursor, Table};
pub(crate) use texture::{BlockFormat, mipmaps};
pub use texture::{Filter, Sampler, Texture, TextureRef, Wrap};

use glam::Mat4;

use crate::error::require;
use crate::{Error, Result};

/// What a [`Scene`] holds: [`Mesh`], [`Material`], [`Skin`], [`Light`], [`Camera`], [`Emitter`] or [`Pass`].
pub trait Object: sealed::Stored + sealed::Checked + Clone + PartialEq {}

mod sealed {
    use super::{Result, Scene, Table};

    pub trait Stored: Sized {
        const KIND: &'static str;
        fn table(scene: &Scene) -> &Table<Self>;
        fn table_mut(scene: &mut Scene) -> &mut Table<Self>;
    }

    pub trait Checked: Sized {
        /// Checks that the scene can accept this, either as a new object or in place of `replaces`.
        fn check(&self, scene: &Scene, replaces: Option<super::Handle<Self>>) -> Result<()>;

        /// Adds `delta` to the user count of each object that this one refers to.
        fn link(&self, _scene: &mut Scene, _delta: i32) {}
    }
}

macro_rules! objects {
    ($($field:ident: $object:ident $kind:literal),*) => {$(
        impl Object for $object {}

        impl sealed::Stored for $object {
            const KIND: &'static str = $kind;
            fn table(scene: &Scene) -> &Table<Self> {
                &scene.$field
            }
            fn table_mut(scene: &mut Scene) -> &mut Table<Self> {
                &mut scene.$field
            }
        }
    )*};
}

objects!(
    meshes: Mesh "mesh", materials: Material "material", skins: Skin "skin",
    lights: Light "light", cameras: Camera "camera", emitters: Emitter "emitter", passes: Pass "pass"
);

/// Everything that a picture depends on. Edit it at any time, and hand it to any number of renderers.
///
/// Every edit is validated, and one that fails changes nothing. Setting an equal value does not count as an edit.
///
/// ```
/// use shaderpact_runtime::glam::Vec3;
/// use shaderpact_runtime::{Error, Light, Scene};
///
/// let mut scene = Scene::new();
/// let lamp = scene.add(Light::point(Vec3::Y, 40.0))?;
/// scene.edit(lamp, |lamp| lamp.range = Some(8.0))?;
/// assert!(scene.edit(lamp, |lamp| lamp.position.x = f32::NAN).is_err());
///
/// scene.remove(lamp)?;
/// assert_eq!(scene.get(lamp), Err(Error::StaleHandle("light")));
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct Scene {
    pub(crate) meshes: Table<Mesh>,
    pub(crate) materials: Table<Material>,
    pub(crate) skins: Table<Skin>,
    pub(crate) lights: Table<Light>,
    pub(crate) cameras: Table<Camera>,
    pub(crate) emitters: Table<Emitter>,
    pub(crate) passes: Table<Pass>,
    environment: Environment,
    environment_map: Option<EnvironmentMap>,
    time: f64,
}

impl Scene {
    /// An empty scene under the default [`Environment`].
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds an object.
    pub fn add<T: Object>(&mut self, object: T) -> Result<Handle<T>> {
        object.check(self, None)?;
        object.link(self, 1);
        Ok(T::table_mut(self).insert(object))
    }

    /// The object that a handle names.
    pub fn get<T: Object>(&self, handle: Handle<T>) -> Result<&T> {
        T::table(self).get(handle).ok_or(Error::StaleHandle(T::KIND))
    }

    /// Every object of one kind.
    pub fn iter<'a, T: Object + 'a>(&'a self) -> impl Iterator<Item = (Handle<T>, &'a T)> {
        T::table(self).iter()
    }

    /// Replaces an object's value. It keeps its handle.
    pub fn set<T: Object>(&mut self, handle: Handle<T>, object: T) -> Result<()> {
        if *self.get(handle)? != object {
            object.check(self, Some(handle))?;
            object.link(self, 1);
            let stored = T::table_mut(self).touch(handle).ok_or(Error::StaleHandle(T::KIND))?;
            std::mem::replace(stored, object).link(self, -1);
        }
        Ok(())
    }

    /// Changes a copy of an object, and [sets](Self::set) it.
    pub fn edit<T: Object>(&mut self, handle: Handle<T>, change: impl FnOnce(&mut T)) -> Result<()> {
        let mut object = self.get(handle)?.clone();
        change(&mut object);
        self.set(handle, object)
    }

    /// Moves a mesh. This is the same as an [`edit`](Self::edit) of its transform, but faster.
    pub fn set_transform(&mut self, mesh: Handle<Mesh>, transform: Mat4) -> Result<()> {
        if self.get(mesh)?.transform != transform {
            check_transform("a mesh's transform", &transform)?;
            self.meshes.touch(mesh).ok_or(Error::StaleHandle("mesh"))?.transform = transform;
        }
        Ok(())
    }

    /// Gives a mesh [a changed copy](Geometry::with_vertices) of its geometry. Other meshes keep the old geometry.
    pub fn edit_vertices(&mut self, mesh: Handle<Mesh>, change: impl FnOnce(&mut Vertices)) -> Result<()> {
        let geometry = self.get(mesh)?.geometry.with_vertices(change)?;
        self.edit(mesh, |mesh| mesh.geometry = geometry)
    }

    /// Removes an object. A material or skin cannot be removed while meshes use it.
    pub fn remove<T: Object>(&mut self, handle: Handle<T>) -> Result<T> {
        if let meshes @ 1.. = T::table(self).users(handle) {
            return Err(Error::InUse { kind: T::KIND, meshes });
        }
        let object = T::table_mut(self).take(handle).ok_or(Error::StaleHandle(T::KIND))?;
        object.link(self, -1);
        Ok(object)
    }

    /// The ambient light and the background.
    pub fn environment(&self) -> &Environment {
        &self.environment
    }

    /// Replaces the ambient light and the background.
    pub fn set_environment(&mut self, environment: Environment) -> Result<()> {
        environment.check()?;
        self.environment = environment;
        Ok(())
    }

    /// The panorama that lights the scene, if one does.
    pub fn environment_map(&self) -> Option<&EnvironmentMap> {
        self.environment_map.as_ref()
    }

    /// Lights the scene with a panorama. `None` restores the sky of its [`Environment`]. A renderer prefilters a map
    /// the first time that it draws with it, so that frame takes longer.
    pub fn set_environment_map(&mut self, map: Option<EnvironmentMap>) {
        self.environment_map = map;
    }

    /// The time in seconds at which particles and users' shaders are shown.
    pub fn time(&self) -> f64 {
        self.time
    }

    /// Sets the time. Particles and shaders are a function of it alone, so it may jump or run backwards.
    pub fn set_time(&mut self, seconds: f64) -> Result<()> {
        require!(seconds.is_finite(), "the time must be finite, and is {seconds}");
        self.time = seconds;
        Ok(())
    }
}

pub(crate) fn check_transform(what: &str, transform: &Mat4) -> Result<()> {
    require!(transform.is_finite(), "{what} must be finite, and is {transform}");
    // An inverted matrix is affine only up to rounding.
    let last_row = transform.row(3);
    require!(last_row.abs_diff_eq(glam::Vec4::W, 1e-3), "{what} must be affine, and its last row is {last_row}");
    Ok(())
}

/// Checks that colours, intensities or sizes are finite and not negative.
fn check_amounts(what: &str, amounts: &[f32]) -> Result<()> {
    let good = amounts.iter().all(|amount| (0.0..f32::INFINITY).contains(amount));
    require!(good, "{what} must be finite and not negative, and is {amounts:?}");
    Ok(())
}
