//! What a mesh puts into a shadow view.
//!
//! The patterns here name every field of a mesh and a material, so that a new field does not compile until someone
//! has said whether shadows depend on it.

use std::sync::Arc;

use glam::Mat4;

use crate::blind::differs;
use crate::{Aabb, AlphaMode, Geometry, Material, Mesh, RenderLayers, TextureRef, Topology};

/// The alpha from which a blended surface casts a shadow.
const BLEND_CUTOFF: f32 = 0.5;

/// Everything in a material that decides where it has holes.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Cutout {
    pub cutoff: f32,
    alpha: f32,
    texture: Option<TextureRef>,
}

impl Cutout {
    pub fn of(material: &Material) -> Option<Self> {
        let Material {
            alpha,
            base_colour,
            base_colour_texture,
            // Part of the shape, below.
            double_sided: _,
            // These decide colour alone.
            metallic: _,
            roughness: _,
            emissive: _,
            normal_scale: _,
            occlusion_strength: _,
            unlit: _,
            metallic_roughness_texture: _,
            normal_texture: _,
            occlusion_texture: _,
            emissive_texture: _,
        } = material;
        let cutoff = match *alpha {
            AlphaMode::Opaque => return None,
            AlphaMode::Mask(cutoff) => cutoff,
            AlphaMode::Blend => BLEND_CUTOFF,
        };
        Some(Self { cutoff, alpha: base_colour.w, texture: base_colour_texture.clone() })
    }
}

/// The joints and morph weights of a mesh that is out of its rest shape.
#[derive(Debug, PartialEq)]
pub(crate) struct Pose {
    pub joints: Option<Arc<[Mat4]>>,
    pub morph_weights: Vec<f32>,
}

/// Decides the depths that a mesh draws into any view that admits it.
#[derive(Debug)]
pub(crate) struct Shape {
    pub geometry: Geometry,
    pub transform: Mat4,
    pub pose: Option<Box<Pose>>,
    pub double_sided: bool,
    pub cutout: Option<Arc<Cutout>>,
}

impl Shape {
    /// Whether its triangles wind the other way than they were authored.
    pub fn mirrored(&self) -> bool {
        let joints = self.pose.as_ref().and_then(|pose| pose.joints.as_deref());
        let flips = |transform: &Mat4| glam::Mat3A::from_mat4(*transform).determinant() < 0.0;
        // A skin is mirrored as a whole, and any joint that the geometry uses can speak for it.
        flips(&self.transform) != joints.is_some_and(|joints| flips(&joints[self.geometry.joint_count() - 1]))
    }

    pub fn differs(&self, other: &Self) -> bool {
        let Self { geometry, transform, pose, double_sided, cutout } = self;
        differs("transform", transform, &other.transform)
            || differs("geometry", geometry, &other.geometry)
            || differs("pose", pose, &other.pose)
            || differs("sides", double_sided, &other.double_sided)
            || differs("cutout", cutout, &other.cutout)
    }
}

/// Decides which views admit a mesh.
#[derive(Debug, Clone)]
pub(crate) struct Presence {
    pub bounds: Aabb,
    pub layers: RenderLayers,
    pub visible: bool,
    pub casts: bool,
    pub skinned: bool,
}

impl Presence {
    pub fn absent() -> Self {
        let layers = RenderLayers::none();
        Self { bounds: Aabb::EMPTY, layers, visible: false, casts: false, skinned: false }
    }

    /// The bounds follow from the shape, and are not compared.
    pub fn differs(&self, other: &Self) -> bool {
        let Self { layers, casts, skinned, bounds: _, visible: _ } = self;
        differs("layers", layers, &other.layers) || differs("casts", casts, &other.casts) || *skinned != other.skinned
    }
}

/// Splits a mesh into the two, given what its skin and material handles name.
pub(super) fn split(
    mesh: &Mesh,
    joints: Option<Arc<[Mat4]>>,
    double_sided: bool,
    cutout: Option<Arc<Cutout>>,
) -> (Shape, Presence) {
    let Mesh { geometry, transform, morph_weights, layers, visible, cast_shadows, skin: _, material: _ } = mesh;
    let morph_weights = &morph_weights[..morph_weights.iter().rposition(|&w| w != 0.0).map_or(0, |last| last + 1)];
    let bounds = geometry.posed_bounds(joints.as_deref().unwrap_or_default(), morph_weights);
    let bounds = bounds.padded().transformed(transform).padded();
    // Finite transforms can still multiply to more than a float holds.
    let visible = *visible && bounds.min.is_finite() && bounds.max.is_finite();
    let presence = Presence {
        bounds,
        layers: layers.clone(),
        visible,
        casts: visible && *cast_shadows && geometry.data().topology == Topology::Triangles,
        skinned: joints.is_some(),
    };
    let posed = joints.is_some() || !morph_weights.is_empty();
    let pose = posed.then(|| Box::new(Pose { joints, morph_weights: morph_weights.to_vec() }));
    (Shape { geometry: geometry.clone(), transform: *transform, pose, double_sided, cutout }, presence)
}
