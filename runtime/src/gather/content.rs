//! What a mesh puts into a shadow view.
//!
//! The patterns here name every field of a mesh and a material, so that a new field does not compile until someone
//! has said whether shadows depend on it.

use std::sync::Arc;

use glam::{Mat4, Vec3};

use super::materials::MaterialState;
use super::user::ShaderContent;
use crate::blind::differs;
use crate::scene::{Handedness, within_reach};
use crate::{Aabb, AlphaMode, Geometry, Material, Mesh, RenderLayers, TextureRef, Topology, Transmission};

/// Everything in a material that decides where its shadow has holes.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Cutout {
    mode: AlphaMode,
    alpha: f32,
    texture: Option<TextureRef>,
    glass: Option<Glass>,
}

/// What else decides how much light passes through a transmissive material.
#[derive(Debug, Clone, PartialEq)]
struct Glass {
    tint: Vec3,
    transmission: f32,
    metallic: f32,
    textures: [Option<TextureRef>; 2],
}

impl Cutout {
    pub fn of(material: &Material) -> Option<Self> {
        let Material {
            alpha,
            base_colour,
            base_colour_texture,
            metallic,
            metallic_roughness_texture,
            transmission:
                Transmission {
                    strength,
                    strength_texture,
                    thickness: _,
                    thickness_texture: _,
                    attenuation_colour: _,
                    attenuation_distance: _,
                    _non_exhaustive: _,
                },
            // It decides whether the material transmits.
            unlit: _,
            // This is part of the `Shape`, and so is the thickness.
            double_sided: _,
            // `ShaderContent` has what it depends on, which may be any of the rest.
            shader: _,
            // These decide colour alone, as does attenuation.
            roughness: _,
            emissive: _,
            normal_scale: _,
            occlusion_strength: _,
            normal_texture: _,
            occlusion_texture: _,
            emissive_texture: _,
            ior: _,
            specular: _,
            clearcoat: _,
            sheen: _,
            _non_exhaustive: _,
        } = material;
        let glass = material.transmits().then(|| Glass {
            tint: base_colour.truncate(),
            transmission: *strength,
            metallic: *metallic,
            textures: [strength_texture.clone(), metallic_roughness_texture.clone()],
        });
        let has_holes = *alpha != AlphaMode::Opaque || glass.is_some();
        has_holes.then(|| Self { mode: *alpha, alpha: base_colour.w, texture: base_colour_texture.clone(), glass })
    }
}

/// The joints and morph weights of a mesh that is out of its rest shape.
#[derive(Debug, PartialEq)]
pub(crate) struct Pose {
    pub joints: Option<Arc<[Mat4]>>,
    pub morph_weights: Vec<f32>,
}

/// All that decides the depths that a mesh draws into a view.
#[derive(Debug)]
pub(crate) struct Shape {
    pub geometry: Geometry,
    pub transform: Mat4,
    pub pose: Option<Box<Pose>>,
    pub double_sided: bool,
    pub cutout: Option<Arc<Cutout>>,
    pub shader: Option<Arc<ShaderContent>>,
}

impl Shape {
    fn handedness(&self) -> Handedness {
        self.geometry.handedness(self.pose.as_ref().and_then(|pose| pose.joints.as_deref()).unwrap_or_default())
    }

    /// Whether its triangles wind the other way than they were authored.
    pub fn mirrored(&self) -> bool {
        (glam::Mat3A::from_mat4(self.transform).determinant() < 0.0) != (self.handedness() == Handedness::Mirrored)
    }

    /// Whether triangles are drawn whichever way they wind.
    pub fn shows_both_sides(&self) -> bool {
        self.double_sided || self.handedness() == Handedness::Mixed
    }

    pub fn differs(&self, other: &Self) -> bool {
        let Self { geometry, transform, pose, double_sided, cutout, shader } = self;
        differs("transform", transform, &other.transform)
            || differs("geometry", geometry, &other.geometry)
            || differs("pose", pose, &other.pose)
            || differs("sides", double_sided, &other.double_sided)
            || differs("cutout", cutout, &other.cutout)
            || ShaderContent::differs(shader.as_deref(), other.shader.as_deref())
    }
}

/// All that decides which views draw a mesh.
#[derive(Debug, Clone)]
pub(crate) struct MeshVisibility {
    pub bounds: Aabb,
    pub layers: RenderLayers,
    pub visible: bool,
    pub casts: bool,
    pub skinned: bool,
}

impl MeshVisibility {
    pub fn absent() -> Self {
        let layers = RenderLayers::none();
        Self { bounds: Aabb::EMPTY, layers, visible: false, casts: false, skinned: false }
    }

    /// Whether a camera with these layers shows the mesh.
    #[inline]
    pub fn is_shown_in(&self, layers: &RenderLayers) -> bool {
        self.visible && self.layers.intersects(layers)
    }

    /// The bounds follow from the shape, and are not compared.
    pub fn differs(&self, other: &Self) -> bool {
        let Self { layers, casts, skinned, bounds: _, visible: _ } = self;
        differs("layers", layers, &other.layers) || differs("casts", casts, &other.casts) || *skinned != other.skinned
    }
}

/// Splits a mesh into its shape and its visibility, given its skin's joints and its material.
pub(super) fn split(
    mesh: &Mesh,
    joints: Option<Arc<[Mat4]>>,
    material_state: &MaterialState,
) -> (Shape, MeshVisibility) {
    let Mesh {
        geometry,
        transform,
        morph_weights,
        layers,
        visible,
        cast_shadows,
        skin: _,
        material: _,
        _non_exhaustive: _,
    } = mesh;
    let morph_weights = &morph_weights[..morph_weights.iter().rposition(|&w| w != 0.0).map_or(0, |last| last + 1)];
    let bounds = geometry.posed_bounds(joints.as_deref().unwrap_or_default(), morph_weights);
    let bounds = within_reach(bounds, material_state.reach).padded().transformed(transform).padded();
    // Finite transforms can still multiply to more than a float holds.
    let visible = *visible && bounds.min.is_finite() && bounds.max.is_finite();
    let visibility = MeshVisibility {
        bounds,
        layers: layers.clone(),
        visible,
        casts: visible && *cast_shadows && geometry.data().topology == Topology::Triangles,
        skinned: joints.is_some(),
    };
    let posed = joints.is_some() || !morph_weights.is_empty();
    let pose = posed.then(|| Box::new(Pose { joints, morph_weights: morph_weights.to_vec() }));
    let shape = Shape {
        geometry: geometry.clone(),
        transform: *transform,
        pose,
        double_sided: material_state.double_sided,
        cutout: material_state.cutout.clone(),
        shader: material_state.shader_content.clone(),
    };
    (shape, visibility)
}
