//! Short ways to write a scene in code.

use std::f32::consts::TAU;

use glam::{Mat4, Quat, Vec3};

use crate::model::blueprint::{Blueprint, Node, NodeCamera, Part};
use crate::model::clip::{Clip, Interpolation, Property, Track};
use crate::{Camera, Environment, Geometry, GeometryData, Light, Material, Model, RenderLayers, Result, shapes};

/// The node that everything hangs from.
pub const WORLD: usize = 0;
const KEYS_PER_SECOND: f32 = 20.0;

pub struct Set {
    pub blueprint: Blueprint,
    /// Given to each mesh that is put from now on.
    pub layers: RenderLayers,
    tracks: Vec<Track>,
    /// The seconds after which all motion repeats.
    period: f32,
    cube: Geometry,
}

impl Set {
    pub fn new(period: f32) -> Result<Self> {
        let blueprint = Blueprint { nodes: vec![Node::new(None, Mat4::IDENTITY)], ..Blueprint::default() };
        let cube = Geometry::new(shapes::cuboid(Vec3::ONE))?;
        Ok(Self { blueprint, layers: RenderLayers::default(), tracks: Vec::new(), period, cube })
    }

    pub fn finish(mut self, environment: Environment) -> Result<Model> {
        if !self.tracks.is_empty() {
            self.blueprint.clips.push(Clip::new(Some("loop".into()), self.tracks));
        }
        Model::composed(self.blueprint, environment)
    }

    pub fn material(&mut self, material: Material) -> usize {
        self.blueprint.materials.push(material);
        self.blueprint.materials.len() - 1
    }

    pub fn paint(&mut self, colour: [f32; 3], roughness: f32) -> usize {
        self.material(Material { roughness, ..Material::coloured(colour.into()) })
    }

    pub fn metal(&mut self, colour: [f32; 3], roughness: f32) -> usize {
        self.material(Material { roughness, metallic: 1.0, ..Material::coloured(colour.into()) })
    }

    pub fn glow(&mut self, emissive: [f32; 3]) -> usize {
        self.material(Material { emissive: emissive.into(), ..Material::coloured(Vec3::ZERO) })
    }

    pub fn node(&mut self, parent: usize, transform: Mat4) -> usize {
        self.blueprint.add_node(Node::new(Some(parent), transform))
    }

    pub fn name(&mut self, node: usize, name: &str) -> usize {
        self.blueprint.nodes[node].name = Some(name.into());
        node
    }

    /// A mesh on a new node.
    pub fn put(&mut self, parent: usize, geometry: &Geometry, material: usize, transform: Mat4) -> &mut Part {
        let node = self.node(parent, transform);
        let geometry = geometry.clone();
        let layers = self.layers.clone();
        let index = self.blueprint.parts.len();
        self.blueprint.parts.push(Part {
            node,
            weights_node: node,
            geometry,
            material,
            variants: Default::default(),
            skeleton: None,
            layers,
            cast_shadows: true,
        });
        &mut self.blueprint.parts[index]
    }

    /// A mesh whose shape is used once.
    pub fn shape(&mut self, parent: usize, shape: GeometryData, material: usize, transform: Mat4) -> Result<&mut Part> {
        Ok(self.put(parent, &Geometry::new(shape)?, material, transform))
    }

    /// A box between two corners. Returns its node.
    pub fn block(&mut self, parent: usize, material: usize, from: [f32; 3], to: [f32; 3]) -> usize {
        let to = Vec3::from(to);
        let from = Vec3::from(from);
        let transform = Mat4::from_scale_rotation_translation((to - from).abs(), Quat::IDENTITY, from.midpoint(to));
        self.put(parent, &self.cube.clone(), material, transform).node
    }

    /// A light on a new node, which is returned.
    pub fn light(&mut self, parent: usize, name: &str, light: Light) -> usize {
        let node = self.node(parent, Mat4::from_translation(light.position));
        self.blueprint.lights.push((node, Light { position: Vec3::ZERO, ..light }));
        self.name(node, name)
    }

    /// A camera composed for a wide picture.
    pub fn camera(&mut self, node: usize, name: &str, camera: Camera) {
        self.blueprint.viewpoints.push(NodeCamera { node, name: Some(name.into()), camera, aspect: Some(4.0 / 3.0) });
    }

    /// Keys a property over the loop. `value` takes an angle that makes one turn in that time.
    pub fn animate<const N: usize>(&mut self, node: usize, property: Property, value: impl Fn(f32) -> [f32; N]) {
        let steps = (self.period * KEYS_PER_SECOND) as usize;
        let shares = (0..=steps).map(|step| step as f32 / steps as f32);
        let times = shares.clone().map(|share| share * self.period).collect();
        let values = shares.flat_map(|share| value(share * TAU)).collect();
        self.tracks.push(Track { object: node, property, interpolation: Interpolation::Linear, times, values });
    }

    pub fn turn(&mut self, node: usize, rotation: impl Fn(f32) -> Quat) {
        self.animate(node, Property::Rotation, |angle| rotation(angle).to_array());
    }

    pub fn travel(&mut self, node: usize, position: impl Fn(f32) -> Vec3) {
        self.animate(node, Property::Translation, |angle| position(angle).to_array());
    }
}

pub fn at(x: f32, y: f32, z: f32) -> Mat4 {
    Mat4::from_translation(Vec3::new(x, y, z))
}

/// A number from 0 to 1 that looks random and depends on the seed alone.
pub fn chance(seed: u32) -> f32 {
    let stir = |bits: u32| (bits ^ bits >> 15).wrapping_mul(0x2c1b_3c6d).wrapping_add(0x297a_2d39);
    (stir(stir(stir(seed))) >> 8) as f32 / (1 << 24) as f32
}
