//! Things that are drawn, and the skins that pose them.

use glam::Mat4;

use super::sealed::Checked;
use super::{Geometry, Handle, Material, Scene, check_transform, within_reach};
use crate::error::{require, require_within};
use crate::non_exhaustive::NonExhaustive;
use crate::{Aabb, RenderLayers, Result};

/// One placement of a geometry with a material. Meshes that share a [`Geometry`] are drawn as instances.
///
/// ```
/// # use shaderpact_runtime::{glam::*, *};
/// let mut scene = Scene::new();
/// let paint = scene.add(Material::default())?;
/// let ball = scene.add(Mesh::new(Geometry::new(shapes::sphere(1.0, 16))?, paint, Mat4::IDENTITY))?;
/// scene.set_transform(ball, Mat4::from_translation(Vec3::Y * 5.0))?;
/// assert!(scene.get(ball)?.bounds(&scene).min.y > 3.9);
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Mesh {
    /// Its vertices and triangles.
    pub geometry: Geometry,
    /// Its material.
    pub material: Handle<Material>,
    /// The transform to world space, applied after morphing and skinning. It may mirror.
    pub transform: Mat4,
    /// The joints that pose it. Meshes with the same skin are one character, and share one self-shadow map.
    pub skin: Option<Handle<Skin>>,
    /// A weight for each morph target; missing ones are zero. Up to 256 may be other than zero at once.
    pub morph_weights: Vec<f32>,
    /// Which cameras see it and which lights reach it.
    pub layers: RenderLayers,
    /// A hidden mesh is not drawn and casts no shadow.
    pub visible: bool,
    /// Whether it casts shadows. It always receives them.
    pub cast_shadows: bool,
    #[doc(hidden)]
    pub _non_exhaustive: NonExhaustive,
}

impl Mesh {
    /// Creates a visible mesh on layer 0 that casts shadows.
    pub fn new(geometry: Geometry, material: Handle<Material>, transform: Mat4) -> Self {
        Self {
            geometry,
            material,
            transform,
            skin: None,
            morph_weights: Vec::new(),
            layers: RenderLayers::default(),
            visible: true,
            cast_shadows: true,
            _non_exhaustive: NonExhaustive,
        }
    }

    /// A box in the world that holds the mesh in its present pose, wherever its material's shader moves it.
    pub fn bounds(&self, scene: &Scene) -> Aabb {
        let reach = scene.materials.get(self.material).map_or(0.0, Material::reach);
        within_reach(self.geometry.posed_bounds(self.joints(scene), &self.morph_weights), reach)
            .transformed(&self.transform)
    }

    pub(crate) fn joints<'a>(&self, scene: &'a Scene) -> &'a [Mat4] {
        self.skin.and_then(|skin| scene.skins.get(skin)).map_or(&[], |skin| &skin.joints)
    }

    fn check_skin(&self, skin: &Skin) -> Result<()> {
        let used = self.geometry.joint_count();
        let given = skin.joints.len();
        require!(used > 0, "a mesh with a skin needs a geometry with joint influences");
        require!(used <= given, "a geometry uses joint {}, and its skin has {given} joints", used - 1);
        Ok(())
    }
}

impl Checked for Mesh {
    fn check(&self, scene: &Scene, replaces: Option<Handle<Self>>) -> Result<()> {
        require_within!(scene.meshes.len() + usize::from(replaces.is_none()), MAX_MESHES, "meshes");
        scene.get(self.material)?;
        check_transform("a mesh's transform", &self.transform)?;
        let weights = &self.morph_weights;
        let targets = self.geometry.data().morph_targets.len();
        require!(weights.len() <= targets, "a mesh has {} morph weights for {targets} targets", weights.len());
        require!(weights.iter().all(|weight| weight.is_finite()), "morph weights must be finite, and are {weights:?}");
        let active = weights.iter().filter(|&&weight| weight != 0.0).count();
        require_within!(active, MAX_MORPH_TARGETS, "morph targets that are active at once in one mesh");
        self.skin.map_or(Ok(()), |skin| self.check_skin(scene.get(skin)?))
    }

    fn link(&self, scene: &mut Scene, users: i32) {
        scene.materials.add_users(self.material, users);
        if let Some(skin) = self.skin {
            scene.skins.add_users(skin, users);
        }
    }
}

/// The pose of one character.
///
/// ```
/// # use shaderpact_runtime::{glam::*, *};
/// let mut scene = Scene::new();
/// let (paint, skin) = (scene.add(Material::default())?, scene.add(Skin { joints: vec![Mat4::IDENTITY] })?);
/// let influences = vec![Influences { joints: vec![[0; 4]; 3], weights: vec![Vec4::X; 3] }];
/// let sail = Geometry::new(GeometryData { positions: Vec3::AXES.into(), influences, ..Default::default() })?;
/// let mesh = scene.add(Mesh { skin: Some(skin), ..Mesh::new(sail, paint, Mat4::IDENTITY) })?;
///
/// scene.edit(skin, |skin| skin.joints[0] = Mat4::from_translation(Vec3::X * 2.0))?;
/// assert_eq!(scene.get(mesh)?.bounds(&scene).max.x, 3.0);
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Skin {
    /// The skinning matrix of each joint: its current transform times its inverse bind matrix.
    pub joints: Vec<Mat4>,
}

impl Checked for Skin {
    fn check(&self, scene: &Scene, replaces: Option<Handle<Self>>) -> Result<()> {
        require_within!(self.joints.len(), MAX_JOINTS, "joints in one skin");
        self.joints.iter().try_for_each(|joint| check_transform("a joint's transform", joint))?;
        if replaces.and_then(|old| scene.skins.get(old)).is_some_and(|old| old.joints.len() > self.joints.len()) {
            let mut users = scene.meshes.iter().filter(|(_, mesh)| mesh.skin == replaces);
            users.try_for_each(|(_, mesh)| mesh.check_skin(self))?;
        }
        Ok(())
    }
}
