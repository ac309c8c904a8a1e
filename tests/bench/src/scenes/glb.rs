//! Writes binary glTF.

use std::path::Path;

use glam::{Quat, Vec3};
use serde_json::{Value, json};

use super::shapes::Shape;
use crate::method::Result;

/// The length of every animation.
pub const LOOP_SECONDS: f32 = 10.0;
const UNSIGNED_SHORT: u32 = 5123;
const UNSIGNED_INT: u32 = 5125;
const FLOAT: u32 = 5126;

/// A document and its one buffer. Each method adds an object and returns its index.
pub struct Glb {
    pub document: Value,
    buffer: Vec<u8>,
}

impl Glb {
    pub fn new() -> Self {
        let document = json!({ "asset": { "version": "2.0" }, "scene": 0, "extensionsUsed": ["KHR_lights_punctual"] });
        Self { document, buffer: Vec::new() }
    }

    pub fn add(&mut self, kind: &str, object: Value) -> usize {
        push(&mut self.document[kind], object)
    }

    /// Returns how many objects of a kind there are, which is the next one's index.
    pub fn count(&self, kind: &str) -> usize {
        self.document[kind].as_array().map_or(0, Vec::len)
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({ "buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len() });
        self.buffer.extend_from_slice(bytes);
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.add("bufferViews", view)
    }

    pub fn floats<const N: usize>(&mut self, rows: &[[f32; N]]) -> usize {
        let accessor = self.accessor(rows.as_flattened(), FLOAT, N);
        for (key, pick) in [("min", f32::min as fn(f32, f32) -> f32), ("max", f32::max)] {
            let extreme = |column: usize| rows.iter().map(|row| row[column]).reduce(pick);
            self.document["accessors"][accessor][key] = (0..N).map(extreme).collect();
        }
        accessor
    }

    /// Adds an accessor without `min` and `max`, which only positions and times need.
    pub fn float_rows(&mut self, values: &[f32], width: usize) -> usize {
        self.accessor(values, FLOAT, width)
    }

    pub fn shorts(&mut self, values: &[u16], width: usize) -> usize {
        self.accessor(values, UNSIGNED_SHORT, width)
    }

    fn accessor<T: bytemuck::Pod>(&mut self, values: &[T], component: u32, width: usize) -> usize {
        let view = self.view(bytemuck::cast_slice(values));
        let count = values.len() / width;
        let ty = match width {
            1 => "SCALAR".into(),
            16 => "MAT4".into(),
            _ => format!("VEC{width}"),
        };
        self.add("accessors", json!({ "bufferView": view, "componentType": component, "count": count, "type": ty }))
    }

    pub fn material(&mut self, [red, green, blue]: [f32; 3], roughness: f32) -> usize {
        let surface =
            json!({ "baseColorFactor": [red, green, blue, 1], "metallicFactor": 0, "roughnessFactor": roughness });
        self.add("materials", json!({ "pbrMetallicRoughness": surface }))
    }

    /// Stores a shape, and returns a primitive that any number of meshes may use.
    pub fn primitive(&mut self, shape: &Shape) -> Value {
        let indices = if shape.positions.len() < usize::from(u16::MAX) {
            self.shorts(&shape.indices.iter().map(|&index| index as u16).collect::<Vec<_>>(), 1)
        } else {
            self.accessor(&shape.indices, UNSIGNED_INT, 1)
        };
        let attributes = json!({ "POSITION": self.floats(&shape.positions), "NORMAL": self.floats(&shape.normals) });
        json!({ "attributes": attributes, "indices": indices })
    }

    pub fn textured_primitive(&mut self, shape: &Shape, uvs: &[[f32; 2]]) -> Value {
        let mut primitive = self.primitive(shape);
        primitive["attributes"]["TEXCOORD_0"] = self.floats(uvs).into();
        primitive
    }

    pub fn mesh(&mut self, mut primitive: Value, material: usize) -> usize {
        primitive["material"] = material.into();
        self.add("meshes", json!({ "primitives": [primitive] }))
    }

    /// Returns the light's node.
    pub fn light(&mut self, light: Value, position: Vec3, rotation: Quat) -> usize {
        let light = push(&mut self.document["extensions"]["KHR_lights_punctual"]["lights"], light);
        self.node(json!({ "extensions": { "KHR_lights_punctual": { "light": light } } }), position, rotation)
    }

    pub fn node(&mut self, mut node: Value, position: Vec3, rotation: Quat) -> usize {
        node["translation"] = json!(position.to_array());
        node["rotation"] = json!(rotation.to_array());
        self.named_node(node)
    }

    /// Adds a node with a unique name, since both peers find the target of an animation by its name.
    pub fn named_node(&mut self, mut node: Value) -> usize {
        node["name"] = format!("node{}", self.count("nodes")).into();
        self.add("nodes", node)
    }

    pub fn group(&mut self, children: &[usize]) -> usize {
        self.node(json!({ "children": children }), Vec3::ZERO, Quat::IDENTITY)
    }

    /// Adds an animation sampler whose value is a function of an angle. The angle makes one turn in each loop.
    pub fn looping<const N: usize>(&mut self, keys: usize, value: impl Fn(f32) -> [f32; N]) -> usize {
        let fractions = (0..=keys).map(|key| key as f32 / keys as f32);
        let input = self.floats(&fractions.clone().map(|fraction| [fraction * LOOP_SECONDS]).collect::<Vec<_>>());
        let output =
            self.floats(&fractions.map(|fraction| value(fraction * std::f32::consts::TAU)).collect::<Vec<_>>());
        self.sampler(input, output)
    }

    /// Adds an animation sampler, from the accessors of its times and its values.
    pub fn sampler(&mut self, input: usize, output: usize) -> usize {
        if self.document["animations"].is_null() {
            self.add("animations", json!({ "name": "loop" }));
        }
        push(&mut self.document["animations"][0]["samplers"], json!({ "input": input, "output": output }))
    }

    pub fn animate(&mut self, node: usize, path: &str, sampler: usize) {
        let channel = json!({ "sampler": sampler, "target": { "node": node, "path": path } });
        push(&mut self.document["animations"][0]["channels"], channel);
    }

    pub fn save(mut self, path: &Path) -> Result<()> {
        self.add("buffers", json!({ "byteLength": self.buffer.len() }));
        let mut text = serde_json::to_vec(&self.document)?;
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |value: usize| u32::try_from(value).map(u32::to_le_bytes);
        let text_length = word(text.len())?;
        let buffer_length = word(self.buffer.len())?;
        let body = [&text_length[..], b"JSON", &text, &buffer_length, b"BIN\0", &self.buffer].concat();
        Ok(std::fs::write(path, [&b"glTF"[..], &word(2)?, &word(12 + body.len())?, &body].concat())?)
    }
}

fn push(list: &mut Value, item: Value) -> usize {
    match list {
        Value::Array(items) => {
            items.push(item);
            items.len() - 1
        }
        _ => {
            *list = Value::Array(vec![item]);
            0
        }
    }
}
