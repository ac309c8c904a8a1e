//! A model as plain data, from which instances are made. Both glTF files and built-in scenes become one of these.

use glam::{Mat4, Quat, Vec3};

use super::clip::Clip;
use super::properties::MaterialFactors;
use crate::{Camera, Emitter, Geometry, Light, Material, Projection, RenderLayers};

/// Every `node`, `material` and `skeleton` field within it is an index into these lists.
#[derive(Debug, Clone, Default)]
pub(crate) struct Prefab {
    /// A parent comes before its children.
    pub nodes: Vec<Node>,
    pub materials: Vec<Material>,
    /// The separate factors of each material that an animation changes.
    pub factors: rustc_hash::FxHashMap<usize, MaterialFactors>,
    /// The names of the material variants.
    pub variants: Vec<Option<String>>,
    pub skeletons: Vec<Skeleton>,
    pub parts: Vec<Part>,
    /// Each light and emitter is listed with its node, and is in that node's space.
    pub lights: Vec<(usize, Light)>,
    pub emitters: Vec<(usize, Emitter)>,
    pub cameras: Vec<NodeCamera>,
    pub clips: Vec<Clip>,
    /// One sentence for each part of the file that is not drawn.
    pub warnings: Vec<String>,
}

impl Prefab {
    /// Adds a node and returns its index.
    pub fn add_node(&mut self, node: Node) -> usize {
        self.nodes.push(node);
        self.nodes.len() - 1
    }
}

/// Translation, rotation and scale, which animation tracks replace separately.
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

    pub fn mix(self, other: Self, weight: f32) -> Self {
        Self {
            translation: self.translation.lerp(other.translation, weight),
            rotation: self.rotation.slerp(other.rotation, weight),
            scale: self.scale.lerp(other.scale, weight),
        }
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Node {
    /// Its index in the file, for messages.
    pub number: usize,
    pub name: Option<String>,
    pub parent: Option<usize>,
    /// The transform to the parent's space, at rest. Unlike `rest`, it may shear.
    pub local: Mat4,
    pub rest: Trs,
    /// The morph weights of its parts, at rest.
    pub weights: Vec<f32>,
    /// Whether it is visible at rest. A hidden node also hides the meshes and lights of its descendants.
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

/// Names an object of a file for a message: `node 3 "Lamp"`.
///
/// A very long name is cut short, since the importer makes a label for each primitive of a mesh.
pub(crate) fn label(kind: &str, index: usize, name: &Option<String>) -> String {
    const MAX_CHARACTERS: usize = 256;
    match name {
        Some(name) => format!("{kind} {index} {:?}", String::from_iter(name.chars().take(MAX_CHARACTERS))),
        None => format!("{kind} {index}"),
    }
}

/// One glTF primitive on one node, which becomes one [`Mesh`](crate::Mesh).
#[derive(Debug, Clone)]
pub(crate) struct Part {
    pub node: usize,
    /// The file's node that gives it its name and morph weights. It differs from `node` only with GPU instancing.
    pub source_node: usize,
    pub geometry: Geometry,
    pub material: usize,
    /// Its geometry and material in each material variant that changes it.
    pub variants: std::sync::Arc<[VariantPart]>,
    /// If it has a skeleton, the joints alone place it, and its node's transform is ignored.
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
    /// The camera's own name. It can also be selected by its node's name.
    pub name: Option<String>,
    pub camera: Camera,
    /// The aspect ratio that it was authored for, as width over height.
    pub aspect: Option<f32>,
}

impl NodeCamera {
    /// Returns the projection that shows all of the authored view, unstretched, in a picture of this aspect ratio.
    pub fn projection_for(&self, aspect: f32) -> Projection {
        let height_scale = self.aspect.map_or(1.0, |authored| authored / aspect);
        let mut projection = self.camera.projection;
        if height_scale > 1.0 {
            match &mut projection {
                Projection::Perspective { fov_y, .. } => {
                    *fov_y = (2.0 * ((*fov_y / 2.0).tan() * height_scale).atan()).min(3.1)
                }
                Projection::Orthographic { half_height, .. } => *half_height *= height_scale,
            }
        }
        projection
    }
}

#[cfg(test)]
mod tests {
    use super::label;

    #[test]
    fn a_label_stays_short_however_long_the_name_is() {
        assert_eq!(label("node", 3, &Some("Lamp".into())), r#"node 3 "Lamp""#);
        assert!(label("mesh", 0, &Some("é".repeat(1 << 20))).len() < 1024);
    }
}
