//! The parts of glTF 2.0's JSON that are read, with the specification's defaults. None of these values is validated
//! yet.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use crate::model::clip::Interpolation;

/// An index, count or code. glTF lets it be written as `3`, `3.0` or `3e0`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "f64")]
pub struct WholeNumber(pub usize);

impl TryFrom<f64> for WholeNumber {
    type Error = String;

    fn try_from(number: f64) -> Result<Self, String> {
        let fits = f64::from(number as u32) == number;
        fits.then_some(Self(number as usize)).ok_or_else(|| format!("{number} is not a whole number from 0 to 2³² − 1"))
    }
}

/// Declares structs whose fields are all public. A field is required unless it is an `Option` or has a default.
macro_rules! objects {
    ($($name:ident { $($(#[$attribute:meta])* $field:ident: $type:ty,)* })*) => {$(
        #[derive(Debug, Default, Deserialize)]
        #[serde(rename_all = "camelCase", expecting = "a JSON object")]
        pub struct $name { $($(#[$attribute])* pub $field: $type,)* }
    )*};
}

mod material;

pub use material::*;

pub type Attributes = BTreeMap<String, WholeNumber>;

objects! {
    Preamble {
        asset: Asset,
        #[serde(default)] extensions_required: Vec<String>,
    }
    Asset {
        version: String,
        min_version: Option<String>,
    }
    Document {
        asset: Asset,
        #[serde(default)] extensions_used: Vec<String>,
        #[serde(default)] extensions_required: Vec<String>,
        scene: Option<WholeNumber>,
        #[serde(default)] scenes: Vec<Scene>,
        #[serde(default)] nodes: Vec<Node>,
        #[serde(default)] meshes: Vec<Mesh>,
        #[serde(default)] skins: Vec<Skin>,
        #[serde(default)] cameras: Vec<Camera>,
        #[serde(default)] animations: Vec<Animation>,
        #[serde(default)] materials: Vec<Material>,
        #[serde(default)] textures: Vec<Texture>,
        #[serde(default)] samplers: Vec<Sampler>,
        #[serde(default)] images: Vec<Image>,
        #[serde(default)] accessors: Vec<Accessor>,
        #[serde(default)] buffer_views: Vec<BufferView>,
        #[serde(default)] buffers: Vec<Buffer>,
        #[serde(default)] extensions: DocumentExtensions,
    }
    DocumentExtensions {
        #[serde(default, rename = "KHR_lights_punctual")] punctual: Lights,
        #[serde(default, rename = "KHR_materials_variants")] variants: Variants,
    }
    Variants {
        #[serde(default)] variants: Vec<Variant>,
    }
    Variant {
        name: Option<String>,
    }
    Scene {
        #[serde(default)] nodes: Vec<WholeNumber>,
    }
    Node {
        name: Option<String>,
        #[serde(default)] children: Vec<WholeNumber>,
        matrix: Option<Box<[f32; 16]>>,
        translation: Option<[f32; 3]>,
        rotation: Option<[f32; 4]>,
        scale: Option<[f32; 3]>,
        mesh: Option<WholeNumber>,
        skin: Option<WholeNumber>,
        camera: Option<WholeNumber>,
        weights: Option<Vec<f32>>,
        #[serde(default)] extensions: NodeExtensions,
        #[serde(default)] extras: Value,
    }
    NodeExtensions {
        #[serde(rename = "KHR_lights_punctual")] punctual: Option<NodeLight>,
        #[serde(rename = "EXT_mesh_gpu_instancing")] instancing: Option<Instancing>,
        #[serde(default, rename = "KHR_node_visibility")] visibility: Visibility,
    }
    Visibility {
        visible: Option<bool>,
    }
    NodeLight {
        light: WholeNumber,
    }
    Instancing {
        attributes: Attributes,
    }
    Mesh {
        name: Option<String>,
        primitives: Vec<Primitive>,
        weights: Option<Vec<f32>>,
        #[serde(default)] extras: Value,
    }
    Primitive {
        attributes: Attributes,
        indices: Option<WholeNumber>,
        material: Option<WholeNumber>,
        mode: Option<WholeNumber>,
        #[serde(default)] targets: Vec<Attributes>,
        #[serde(default)] extensions: PrimitiveExtensions,
    }
    PrimitiveExtensions {
        #[serde(rename = "KHR_draco_mesh_compression")] draco: Option<Draco>,
        #[serde(default, rename = "KHR_materials_variants")] variants: Mappings,
    }
    Draco {
        buffer_view: WholeNumber,
        attributes: Attributes,
    }
    Mappings {
        #[serde(default)] mappings: Vec<Mapping>,
    }
    Mapping {
        material: WholeNumber,
        variants: Vec<WholeNumber>,
    }
    Skin {
        name: Option<String>,
        joints: Vec<WholeNumber>,
        inverse_bind_matrices: Option<WholeNumber>,
    }
    Camera {
        name: Option<String>,
        perspective: Option<Perspective>,
        orthographic: Option<Orthographic>,
        #[serde(default)] extras: Value,
    }
    Perspective {
        yfov: f32,
        aspect_ratio: Option<f32>,
        znear: f32,
        zfar: Option<f32>,
    }
    Orthographic {
        xmag: f32,
        ymag: f32,
        znear: f32,
        zfar: f32,
    }
    Lights {
        #[serde(default)] lights: Vec<Light>,
    }
    Light {
        r#type: String,
        color: Option<[f32; 3]>,
        intensity: Option<f32>,
        range: Option<f32>,
        #[serde(default)] spot: Cone,
        #[serde(default)] extras: Value,
    }
    Cone {
        #[serde(default)] inner_cone_angle: f32,
        outer_cone_angle: Option<f32>,
    }
    Animation {
        name: Option<String>,
        #[serde(default)] channels: Vec<Channel>,
        #[serde(default)] samplers: Vec<Keys>,
    }
    Channel {
        sampler: WholeNumber,
        target: Target,
    }
    Target {
        node: Option<WholeNumber>,
        path: String,
        #[serde(default)] extensions: TargetExtensions,
    }
    TargetExtensions {
        #[serde(rename = "KHR_animation_pointer")] pointer: Option<Pointer>,
    }
    Pointer {
        pointer: String,
    }
    Keys {
        input: WholeNumber,
        output: WholeNumber,
        #[serde(default)] interpolation: Interpolation,
    }
    Texture {
        sampler: Option<WholeNumber>,
        source: Option<WholeNumber>,
        #[serde(default)] extensions: TextureExtensions,
    }
    TextureExtensions {
        #[serde(default, rename = "KHR_texture_basisu")] basis: ImageSource,
        #[serde(default, rename = "EXT_texture_webp")] webp: ImageSource,
    }
    ImageSource {
        source: Option<WholeNumber>,
    }
    Sampler {
        mag_filter: Option<WholeNumber>,
        min_filter: Option<WholeNumber>,
        wrap_s: Option<WholeNumber>,
        wrap_t: Option<WholeNumber>,
    }
    Image {
        name: Option<String>,
        uri: Option<String>,
        buffer_view: Option<WholeNumber>,
    }
    Accessor {
        buffer_view: Option<WholeNumber>,
        #[serde(default)] byte_offset: WholeNumber,
        component_type: WholeNumber,
        #[serde(default)] normalized: bool,
        count: WholeNumber,
        r#type: String,
        sparse: Option<Box<Sparse>>,
    }
    Sparse {
        count: WholeNumber,
        indices: SparseIndices,
        values: SparseValues,
    }
    SparseIndices {
        buffer_view: WholeNumber,
        #[serde(default)] byte_offset: WholeNumber,
        component_type: WholeNumber,
    }
    SparseValues {
        buffer_view: WholeNumber,
        #[serde(default)] byte_offset: WholeNumber,
    }
    BufferView {
        buffer: WholeNumber,
        #[serde(default)] byte_offset: WholeNumber,
        byte_length: WholeNumber,
        byte_stride: Option<WholeNumber>,
        #[serde(default)] extensions: BufferViewExtensions,
    }
    BufferViewExtensions {
        #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")]
        compression: Option<Box<Compression>>,
    }
    Compression {
        buffer: WholeNumber,
        #[serde(default)] byte_offset: WholeNumber,
        byte_length: WholeNumber,
        byte_stride: WholeNumber,
        count: WholeNumber,
        mode: String,
        filter: Option<String>,
    }
    Buffer {
        uri: Option<String>,
        byte_length: WholeNumber,
    }
}
