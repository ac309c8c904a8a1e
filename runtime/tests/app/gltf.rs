//! Writes glTF files for the tests.

use std::io::Cursor;

use base64::prelude::{BASE64_STANDARD, Engine};
use bytemuck::Pod;
use serde_json::{Value, json};
use shaderpact_runtime::glam::Vec3;
use shaderpact_runtime::image::{ImageFormat, Rgba, RgbaImage};
use shaderpact_runtime::{Model, shapes};

pub const BYTE: u32 = 5120;
pub const UNSIGNED_BYTE: u32 = 5121;
pub const SHORT: u32 = 5122;
pub const UNSIGNED_SHORT: u32 = 5123;
pub const UNSIGNED_INT: u32 = 5125;
pub const FLOAT: u32 = 5126;

/// A document and its one buffer. It has no scene, so all its nodes are shown.
#[derive(Clone)]
pub struct Gltf {
    pub json: Value,
    pub buffer: Vec<u8>,
}

impl Gltf {
    pub fn new() -> Self {
        Self { json: json!({"asset": {"version": "2.0"}}), buffer: Vec::new() }
    }

    /// Node 0, "Thing", has mesh 0: a triangle with its positions in accessor 0 and its indices in accessor 1.
    pub fn triangle() -> Self {
        let mut file = Self::new();
        let positions = file.floats("VEC3", &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0]);
        let indices = file.accessor("SCALAR", UNSIGNED_SHORT, &[0u16, 1, 2]);
        file.add("meshes", json!({"primitives": [{"attributes": {"POSITION": positions}, "indices": indices}]}));
        file.add("nodes", json!({"name": "Thing", "mesh": 0}));
        file
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub fn add(&mut self, list: &str, object: Value) -> usize {
        push(&mut self.json[list], object)
    }

    pub fn view<T: Pod>(&mut self, data: &[T]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.buffer.len(), "byteLength": size_of_val(data)});
        self.buffer.extend(bytemuck::cast_slice(data));
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.add("bufferViews", view)
    }

    /// Adds an accessor. `components` holds those of all its elements, one after another.
    pub fn accessor<T: Pod>(&mut self, shape: &str, kind: u32, components: &[T]) -> usize {
        let width = if shape == "MAT4" { 16 } else { shape[3..].parse().unwrap_or(1) };
        let view = self.view(components);
        let count = components.len() / width;
        self.add("accessors", json!({"bufferView": view, "componentType": kind, "type": shape, "count": count}))
    }

    pub fn normalised<T: Pod>(&mut self, shape: &str, kind: u32, components: &[T]) -> usize {
        let accessor = self.accessor(shape, kind, components);
        self.json["accessors"][accessor]["normalized"] = true.into();
        accessor
    }

    pub fn floats(&mut self, shape: &str, components: &[f32]) -> usize {
        self.accessor(shape, FLOAT, components)
    }

    /// Adds a mesh: a light grey unit cube.
    pub fn cube(&mut self) -> usize {
        let cube = shapes::cuboid(Vec3::ONE);
        let positions = self.floats("VEC3", bytemuck::cast_slice(&cube.positions));
        let indices = self.accessor("SCALAR", UNSIGNED_INT, &cube.indices);
        let surface = json!({"baseColorFactor": [0.6, 0.6, 0.6, 1], "metallicFactor": 0});
        let material = self.add("materials", json!({"pbrMetallicRoughness": surface}));
        let primitive = json!({"attributes": {"POSITION": positions}, "indices": indices, "material": material});
        self.add("meshes", json!({"primitives": [primitive]}))
    }

    /// Adds a light on a new node, which is returned.
    pub fn light(&mut self, light: Value, mut node: Value) -> usize {
        let light = push(&mut self.json["extensions"]["KHR_lights_punctual"]["lights"], light);
        node["extensions"] = json!({"KHR_lights_punctual": {"light": light}});
        self.add("nodes", node)
    }

    /// Adds an animation with one linear channel, whose keys are a second apart.
    pub fn animation(&mut self, name: &str, node: usize, path: &str, shape: &str, keys: &[&[f32]]) -> usize {
        let input = self.floats("SCALAR", &(0..keys.len()).map(|key| key as f32).collect::<Vec<_>>());
        let output = self.floats(shape, &keys.concat());
        let channel = json!({"sampler": 0, "target": {"node": node, "path": path}});
        self.add(
            "animations",
            json!({"name": name, "channels": [channel], "samplers": [{"input": input, "output": output}]}),
        )
    }

    /// Adds such an animation with `KHR_animation_pointer`. The pointer is also the animation's name.
    pub fn pointer(&mut self, pointer: &str, shape: &str, keys: &[&[f32]]) -> usize {
        let animation = self.animation(pointer, 0, "pointer", shape, keys);
        self.json["animations"][animation]["channels"][0]["target"] =
            json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}});
        animation
    }

    /// Gives the first primitive a material whose base colour is this image.
    pub fn paint(&mut self, image: Value) {
        let source = self.add("images", image);
        let index = self.add("textures", json!({"source": source}));
        let material = self.add("materials", json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": index}}}));
        self.primitive()["material"] = material.into();
    }

    /// The JSON, with the buffer at a URI.
    pub fn text(&self, uri: Option<&str>) -> String {
        let mut json = self.json.clone();
        json["buffers"] = json!([{"byteLength": self.buffer.len(), "uri": uri}]);
        serde_json::to_string_pretty(&json).unwrap()
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut json = self.text(None).into_bytes();
        json.resize(json.len().next_multiple_of(4), b' ');
        let [total, text, binary] =
            [28 + json.len() + self.buffer.len(), json.len(), self.buffer.len()].map(|n| (n as u32).to_le_bytes());
        [b"glTF\x02\0\0\0", &total[..], &text, b"JSON", &json, &binary, b"BIN\0", &self.buffer].concat()
    }

    #[track_caller]
    pub fn load(&self) -> Model {
        Model::from_bytes(&self.glb(), None).unwrap()
    }
}

fn push(list: &mut Value, object: Value) -> usize {
    let mut objects = list.as_array_mut().map(std::mem::take).unwrap_or_default();
    objects.push(object);
    let index = objects.len() - 1;
    *list = objects.into();
    index
}

pub fn data_uri(bytes: &[u8]) -> String {
    format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(bytes))
}

pub fn png(colour: [u8; 4]) -> Vec<u8> {
    let mut bytes = Vec::new();
    RgbaImage::from_pixel(2, 1, Rgba(colour)).write_to(&mut Cursor::new(&mut bytes), ImageFormat::Png).unwrap();
    bytes
}
