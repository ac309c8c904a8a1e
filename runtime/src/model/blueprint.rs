//! What a model is made of, as plain data. A file and a built-in scene both become one of these.

use glam::{Mat4, Quat, Vec3};

use super::clip::Clip;
use super::properties::MaterialFactors;
use crate::{Camera, Emitter, Geometry, Light, Material, Projection, RenderLayers};

/// Every `node`, `material` and `skeleton` in it is an index into these lists.
#[derive(Debug, Clone, Default)]
pub(crate) struct Blueprint {
    /// A parent comes before its children.
    pub nodes: Vec<Node>,
    pub materials: Vec<Material>,
    /// For each material that an animation changes.
    pub factors: rustc_hash::FxHashMap<usize, MaterialFactors>,
    /// The names of the material variants.
    pub variants: Vec<Option<String>>,
    pub skeletons: Vec<Skeleton>,
    pub parts: Vec<Part>,
    /// Each in the space of its node.
    pub lights: Vec<(usize, Light)>,
    pub emitters: Vec<(usize, Emitter)>,
    pub viewpoints: Vec<NodeCamera>,
    pub clips: Vec<Clip>,
    /// What the file has and the picture lacks.
    pub warnings: Vec<String>,
}

impl Blueprint {
    /// Adds a node and returns its index.
    pub fn add_node(&mut self, node: Node) -> usize {
        self.nodes.push(node);
        self.nodes.len() - 1
    }
}

/// A transform in the three parts that animation replaces one by one.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Trs {
    pub translation: Vec3,
    pub rotation: Quat,
    pub scale: Vec3,
}

impl Trs {
    pub fn matrix(&self) -> Mat4 {
        Mat4::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }

    pub fn mix(self, other: Self, share: f32) -> Self {
        Self {
            translation: self.translation.lerp(other.translation, share),
            rotation: self.rotation.slerp(other.rotation, share),
            scale: self.scale.lerp(other.scale, share),
        }
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Node {
    /// Its index in the file, for messages.
    pub number: usize,
    pub name: Option<String>,
    pub parent: Option<usize>,
    /// From the node to its parent, at rest. Unlike `rest`, it may shear.
    pub local: Mat4,
    pub rest: Trs,
    /// The morph weights of its parts, at rest.
    pub weights: Vec<f32>,
    /// At rest. A hidden node hides the meshes and lights of all below it.
    pub visible: bool,
}

impl Node {
    pub fn new(parent: Option<usize>, local: Mat4) -> Self {
        let (scale, rotation, translation) = local.to_scale_rotation_translation();
        let rest = Trs { translation, rotation, scale };
        Self { number: 0, name: None, parent, local, rest, weights: Vec::new(), visible: true }
    }

    pub fn label(&self) -> String {
        label("node", self.number, &self.name)
    }
}

/// How messages name an object of a file: `node 3 "Lamp"`.
pub(crate) fn label(kind: &str, index: usize, name: &Option<String>) -> String {
    name.as_ref().map_or_else(|| format!("{kind} {index}"), |name| format!("{kind} {index} {name:?}"))
}

/// The makings of one [`Mesh`](crate::Mesh).
#[derive(Debug, Clone)]
pub(crate) struct Part {
    pub node: usize,
    /// The node that has its morph weights: its own, or the one that it is an instance of.
    pub weights_node: usize,
    pub geometry: Geometry,
    pub material: usize,
    /// What it is in the variants that change it.
    pub variants: std::sync::Arc<[VariantPart]>,
    /// With one, the joints alone place it.
    pub skeleton: Option<usize>,
    pub layers: RenderLayers,
    pub cast_shadows: bool,
}

/// A part in one material variant. The geometry differs if the material needs other coordinates or tangents.
#[derive(Debug, Clone)]
pub(crate) struct VariantPart {
    pub variant: usize,
    pub geometry: Geometry,
    pub material: usize,
}

#[derive(Debug, Clone)]
pub(crate) struct Skeleton {
    /// Each joint's node and inverse bind matrix.
    pub joints: Vec<(usize, Mat4)>,
}

/// A camera on a node.
#[derive(Debug, Clone)]
pub(crate) struct NodeCamera {
    pub node: usize,
    /// The camera's own name. It also answers to its node's.
    pub name: Option<String>,
    pub camera: Camera,
    /// The width over the height of what it was composed to show.
    pub aspect: Option<f32>,
}

impl NodeCamera {
    /// The lens that shows all that was composed, unstretched, in a picture of this width over height.
    pub fn projection_for(&self, aspect: f32) -> Projection {
        let taller = self.aspect.map_or(1.0, |composed| composed / aspect);
        let mut projection = self.camera.projection;
        if taller > 1.0 {
            match &mut projection {
                Projection::Perspective { fov_y, .. } => {
                    *fov_y = (2.0 * ((*fov_y / 2.0).tan() * taller).atan()).min(3.1)
                }
                Projection::Orthographic { half_height, .. } => *half_height *= taller,
            }
        }
        projection
    }
}
