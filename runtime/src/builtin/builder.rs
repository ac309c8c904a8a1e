//! A builder for writing a scene in code.

use std::f32::consts::TAU;

use glam::{Mat4, Quat, Vec3};

use crate::model::clip::{Clip, Interpolation, Property, Track};
use crate::model::prefab::{Node, NodeCamera, Part, Prefab};
use crate::{Camera, Environment, Geometry, GeometryData, Light, Material, Model, RenderLayers, Result, shapes};

/// The root node.
pub const ROOT: usize = 0;
const KEYS_PER_SECOND: f32 = 20.0;

pub struct SceneBuilder {
    pub prefab: Prefab,
    /// The layers of each mesh that is added from now on.
    pub layers: RenderLayers,
    tracks: Vec<Track>,
    /// The seconds after which all motion repeats.
    period: f32,
    cube: Geometry,
}

impl SceneBuilder {
    pub fn new(period: f32) -> Result<Self> {
        let prefab = Prefab { nodes: vec![Node::new(None, Mat4::IDENTITY)], ..Prefab::default() };
        let cube = Geometry::new(shapes::cuboid(Vec3::ONE))?;
        Ok(Self { prefab, layers: RenderLayers::default(), tracks: Vec::new(), period, cube })
    }

    pub fn finish(mut self, environment: Environment) -> Result<Model> {
        if !self.tracks.is_empty() {
            self.prefab.clips.push(Clip::new(Some("loop".into()), self.tracks));
        }
        Model::authored(self.prefab, environment)
    }

    pub fn material(&mut self, material: Material) -> usize {
        self.prefab.materials.push(material);
        self.prefab.materials.len() - 1
    }

    pub fn dielectric(&mut self, colour: [f32; 3], roughness: f32) -> usize {
        self.material(Material { roughness, ..Material::coloured(colour.into()) })
    }

    pub fn metal(&mut self, colour: [f32; 3], roughness: f32) -> usize {
        self.material(Material { roughness, metallic: 1.0, ..Material::coloured(colour.into()) })
    }

    pub fn emissive(&mut self, emissive: [f32; 3]) -> usize {
        self.material(Material { emissive: emissive.into(), ..Material::coloured(Vec3::ZERO) })
    }

    pub fn node(&mut self, parent: usize, transform: Mat4) -> usize {
        self.prefab.add_node(Node::new(Some(parent), transform))
    }

    pub fn name(&mut self, node: usize, name: &str) -> usize {
        self.prefab.nodes[node].name = Some(name.into());
        node
    }

    /// Adds a mesh on a new node.
    pub fn mesh(&mut self, parent: usize, geometry: &Geometry, material: usize, transform: Mat4) -> &mut Part {
        let node = self.node(parent, transform);
        let geometry = geometry.clone();
        let layers = self.layers.clone();
        let index = self.prefab.parts.len();
        self.prefab.parts.push(Part {
            node,
            source_node: node,
            geometry,
            material,
            variants: Default::default(),
            skeleton: None,
            layers,
            cast_shadows: true,
        });
        &mut self.prefab.parts[index]
    }

    /// Adds a mesh with a geometry that no other mesh shares.
    pub fn shape(&mut self, parent: usize, shape: GeometryData, material: usize, transform: Mat4) -> Result<&mut Part> {
        Ok(self.mesh(parent, &Geometry::new(shape)?, material, transform))
    }

    /// Adds a box between two corners, and returns its node.
    pub fn block(&mut self, parent: usize, material: usize, from: [f32; 3], to: [f32; 3]) -> usize {
        let to = Vec3::from(to);
        let from = Vec3::from(from);
        let transform = Mat4::from_scale_rotation_translation((to - from).abs(), Quat::IDENTITY, from.midpoint(to));
        self.mesh(parent, &self.cube.clone(), material, transform).node
    }

    /// Adds a light on a new node, and returns that node.
    pub fn light(&mut self, parent: usize, name: &str, light: Light) -> usize {
        let node = self.node(parent, Mat4::from_translation(light.position));
        self.prefab.lights.push((node, Light { position: Vec3::ZERO, ..light }));
        self.name(node, name)
    }

    /// Adds a camera with an aspect ratio of 4:3.
    pub fn camera(&mut self, node: usize, name: &str, camera: Camera) {
        self.prefab.cameras.push(NodeCamera { node, name: Some(name.into()), camera, aspect: Some(4.0 / 3.0) });
    }

    /// Adds keys for a property over the whole loop. `value` takes an angle that makes one full turn in that time.
    pub fn animate<const N: usize>(&mut self, node: usize, property: Property, value: impl Fn(f32) -> [f32; N]) {
        let steps = (self.period * KEYS_PER_SECOND) as usize;
        let fractions = (0..=steps).map(|step| step as f32 / steps as f32);
        let times = fractions.clone().map(|fraction| fraction * self.period).collect();
        let values = fractions.flat_map(|fraction| value(fraction * TAU)).collect();
        self.tracks.push(Track { object: node, property, interpolation: Interpolation::Linear, times, values });
    }

    pub fn animate_rotation(&mut self, node: usize, rotation: impl Fn(f32) -> Quat) {
        self.animate(node, Property::Rotation, |angle| rotation(angle).to_array());
    }

    pub fn animate_translation(&mut self, node: usize, position: impl Fn(f32) -> Vec3) {
        self.animate(node, Property::Translation, |angle| position(angle).to_array());
    }
}

pub fn at(x: f32, y: f32, z: f32) -> Mat4 {
    Mat4::from_translation(Vec3::new(x, y, z))
}

/// Hashes a seed to a pseudo-random number from 0 to 1.
pub fn random(seed: u32) -> f32 {
    let mix = |bits: u32| (bits ^ bits >> 15).wrapping_mul(0x2c1b_3c6d).wrapping_add(0x297a_2d39);
    (mix(mix(mix(seed))) >> 8) as f32 / (1 << 24) as f32
}
