//! What the two levels share: a sun, people who walk, and a player with a torch.

use std::f32::consts::TAU;

use fastrand::Rng;
use glam::{Quat, Vec3, vec3};
use serde_json::json;

use super::models::{Models, Prefab};
use super::{Glb, aim, between};
use crate::method::Result;

const EYE_HEIGHT: f32 = 1.7;
const PERSON_HEIGHT: f32 = 1.75;
const KEYS: usize = 200;

/// What moves in a level.
#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Still,
    /// The people walk, and so does the player.
    Play,
}

pub struct Level<'a> {
    pub glb: Glb,
    pub rng: Rng,
    /// The scene's root nodes.
    pub nodes: Vec<usize>,
    action: Action,
    prop: Prefab<'a>,
    character: Prefab<'a>,
}

impl<'a> Level<'a> {
    pub fn new(models: &'a Models, action: Action, seed: u64) -> Result<Self> {
        let mut glb = Glb::new();
        let prop = models.prop.add_to(&mut glb)?;
        let character = models.character.add_to(&mut glb)?;
        Ok(Self { nodes: vec![super::sun(&mut glb)], glb, rng: Rng::with_seed(seed), action, prop, character })
    }

    fn random_yaw(&mut self) -> Quat {
        Quat::from_rotation_y(between(&mut self.rng, 0.0, TAU))
    }

    /// Places a mesh, turned at random, at a random size within a range.
    pub fn scatter(&mut self, mesh: usize, foot: Vec3, [smallest, largest]: [f32; 2]) {
        let size = between(&mut self.rng, smallest, largest);
        let turn = self.random_yaw();
        self.nodes.push(self.glb.node(json!({ "mesh": mesh, "scale": ([size; 3]) }), foot, turn));
    }

    /// Places a mesh that a level's author would mark as an occluder. Only Godot reads the mark, which is its name.
    pub fn occluder(&mut self, mesh: usize, position: Vec3, scale: Vec3) {
        let node = self.glb.node(json!({ "mesh": mesh, "scale": scale.to_array() }), position, Quat::IDENTITY);
        self.glb.document["nodes"][node]["name"] = format!("occluder{node}").into();
        self.nodes.push(node);
    }

    pub fn prop(&mut self, foot: Vec3, size: f32) {
        let turn = self.random_yaw();
        self.nodes.push(self.prop.place(&mut self.glb, foot, turn, size, false));
    }

    /// Places a character who walks round a point once in each loop.
    pub fn person(&mut self, centre: Vec3) {
        let playing = self.action == Action::Play;
        let turn = self.random_yaw();
        let body = self.character.place(&mut self.glb, Vec3::NEG_X, Quat::IDENTITY, PERSON_HEIGHT, playing);
        let pivot = self.glb.node(json!({ "children": [body] }), centre, turn);
        if playing {
            let sampler = self.glb.looping(KEYS, |angle| (turn * Quat::from_rotation_y(angle)).to_array());
            self.glb.animate(pivot, "rotation", sampler);
        }
        self.nodes.push(pivot);
    }

    /// Adds the player, whose feet follow a closed path that is a function of an angle.
    pub fn finish(mut self, path: impl Fn(f32) -> Vec3) -> Glb {
        let eye = |angle: f32| path(angle) + Vec3::Y * EYE_HEIGHT;
        let gaze = |angle: f32| {
            let ahead = path(angle + 0.25) - path(angle - 0.05);
            aim((-ahead.x).atan2(-ahead.z), 0.08)
        };
        let glb = &mut self.glb;
        let cone = json!({ "innerConeAngle": 0.25, "outerConeAngle": 0.4 });
        let torch = json!({ "type": "spot", "spot": cone, "intensity": 20_000.0, "range": 20.0 });
        let torch = glb.light(torch, vec3(0.25, -0.3, -0.2), Quat::IDENTITY);
        let camera = super::camera(glb, 1.05, 600.0);
        let player = glb.node(json!({ "camera": camera, "children": [torch] }), eye(0.0), gaze(0.0));
        if self.action == Action::Play {
            let steps = glb.looping(KEYS, |angle| eye(angle).to_array());
            glb.animate(player, "translation", steps);
            let turns = glb.looping(KEYS, |angle| gaze(angle).to_array());
            glb.animate(player, "rotation", turns);
        }
        self.nodes.push(player);
        glb.add("scenes", json!({ "nodes": self.nodes }));
        self.glb
    }
}
