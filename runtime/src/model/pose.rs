//! Where a blueprint's nodes are while some of its clips play.

use glam::{Mat4, Vec3};
use rustc_hash::FxHashMap;

use super::blueprint::{Blueprint, Part, Skeleton, Trs};
use super::clip::{Property, Track, unit_rotation};
use super::playlist::{Driver, Playlist, nearer};
use crate::Aabb;

#[derive(Debug, Clone, Default)]
pub(super) struct Pose {
    pub root: Mat4,
    pub playlist: Playlist,
    /// From each node to the world.
    pub worlds: Vec<Mat4>,
    /// Whether each node's place depends on the time.
    pub moves: Vec<bool>,
    /// Whether each node and all its ancestors are visible, and whether that depends on the time.
    pub visible: Vec<bool>,
    pub blinks: Vec<bool>,
    /// The nodes that move, parents first, each with the tracks that drive it.
    movers: Vec<(usize, Vec<Driver>)>,
    /// The same for the nodes that blink.
    blinkers: Vec<(usize, Vec<Driver>)>,
    /// The nodes whose morph weights are animated, with their tracks and their present weights.
    morphs: FxHashMap<usize, (Vec<Driver>, Vec<f32>)>,
}

impl Pose {
    /// At the origin, with some clips looping from time 0.
    pub fn looping(blueprint: &Blueprint, clips: &[usize], seconds: f64) -> Self {
        Self::new(blueprint, Mat4::IDENTITY, Playlist::looping(clips), seconds)
    }

    pub fn new(blueprint: &Blueprint, root: Mat4, playlist: Playlist, seconds: f64) -> Self {
        let mut movers = FxHashMap::<usize, Vec<_>>::default();
        let mut blinkers = FxHashMap::<usize, Vec<_>>::default();
        let mut morphs = FxHashMap::<usize, (Vec<_>, Vec<_>)>::default();
        for (driver, track) in playlist.tracks(blueprint) {
            let node = track.object;
            match track.property {
                Property::Translation | Property::Rotation | Property::Scale => {
                    movers.entry(node).or_default().push(driver)
                }
                Property::Weights | Property::Weight(_) => morphs.entry(node).or_default().0.push(driver),
                Property::Visible => blinkers.entry(node).or_default().push(driver),
                Property::Material(_) | Property::Light(_) | Property::Camera(_) => {}
            }
        }
        let mut pose = Self { root, playlist, morphs, ..Self::default() };
        for (index, node) in blueprint.nodes.iter().enumerate() {
            let drivers = movers.remove(&index);
            pose.moves.push(drivers.is_some() || node.parent.is_some_and(|parent| pose.moves[parent]));
            pose.worlds.push(node.parent.map_or(root, |parent| pose.worlds[parent]) * node.local);
            if pose.moves[index] {
                pose.movers.push((index, drivers.unwrap_or_default()));
            }
            let driver = blinkers.remove(&index);
            pose.blinks.push(driver.is_some() || node.parent.is_some_and(|parent| pose.blinks[parent]));
            pose.visible.push(node.visible && node.parent.is_none_or(|parent| pose.visible[parent]));
            if pose.blinks[index] {
                pose.blinkers.push((index, driver.unwrap_or_default()));
            }
        }
        pose.set_time(blueprint, seconds);
        pose
    }

    /// Visits only what is animated.
    pub fn set_time(&mut self, blueprint: &Blueprint, seconds: f64) {
        let moment = self.playlist.at(blueprint, seconds);
        for (index, drivers) in &self.movers {
            let node = &blueprint.nodes[*index];
            let driven = || moment.value(&node.rest, drivers, place, Trs::mix).matrix();
            let local = if drivers.is_empty() { node.local } else { driven() };
            self.worlds[*index] = node.parent.map_or(self.root, |parent| self.worlds[parent]) * local;
        }
        for (index, drivers) in &self.blinkers {
            let node = &blueprint.nodes[*index];
            let own =
                moment.value(&node.visible, drivers, |own, track, phase| *own = track.value(phase) != [0.0], nearer);
            self.visible[*index] = own && node.parent.is_none_or(|parent| self.visible[parent]);
        }
        for (&index, (drivers, weights)) in &mut self.morphs {
            let morph = |weights: &mut Vec<f32>, track: &Track, phase| match track.property {
                Property::Weight(target) => track.sample(phase, &mut weights[target..=target]),
                _ => track.sample(phase, weights),
            };
            *weights = moment.value(&blueprint.nodes[index].weights, drivers, morph, |earlier, later, weight| {
                earlier.into_iter().zip(later).map(|(from, to)| from + (to - from) * weight).collect()
            });
        }
    }

    /// Whether a node is visible now, or may be at another time.
    pub fn ever_visible(&self, node: usize) -> bool {
        self.visible[node] || self.blinks[node]
    }

    /// The parts that are visible now.
    pub fn visible_parts<'a>(&self, blueprint: &'a Blueprint) -> impl Iterator<Item = &'a Part> {
        blueprint.parts.iter().filter(|part| self.visible[part.node])
    }

    pub fn morphs(&self, node: usize) -> bool {
        self.morphs.contains_key(&node)
    }

    pub fn bends(&self, skeleton: &Skeleton) -> bool {
        skeleton.joints.iter().any(|&(node, _)| self.moves[node])
    }

    /// A node's parts may have fewer morph targets than it has weights.
    pub fn weights<'a>(&'a self, blueprint: &'a Blueprint, part: &Part) -> &'a [f32] {
        let node = part.weights_node;
        let weights = self.morphs.get(&node).map_or(&blueprint.nodes[node].weights, |(_, weights)| weights);
        &weights[..weights.len().min(part.geometry.data().morph_targets.len())]
    }

    pub fn joints(&self, skeleton: &Skeleton) -> Vec<Mat4> {
        skeleton.joints.iter().map(|&(node, bind)| self.worlds[node] * bind).collect()
    }

    pub fn transform(&self, part: &Part) -> Mat4 {
        if part.skeleton.is_some() { Mat4::IDENTITY } else { self.worlds[part.node] }
    }

    /// 1 if only counter-clockwise triangles of a part show, -1 if only clockwise ones, and `None` if all.
    pub fn front(&self, blueprint: &Blueprint, part: &Part) -> Option<f32> {
        let winding = part.geometry.winding(&self.joints_of(blueprint, part), &self.transform(part));
        winding.filter(|_| !blueprint.materials[part.material].double_sided)
    }

    fn joints_of(&self, blueprint: &Blueprint, part: &Part) -> Vec<Mat4> {
        part.skeleton.map(|skeleton| self.joints(&blueprint.skeletons[skeleton])).unwrap_or_default()
    }

    /// Quick, and loose for a part that deforms.
    pub fn bounds(&self, blueprint: &Blueprint, part: &Part) -> Aabb {
        let bounds = part.geometry.posed_bounds(&self.joints_of(blueprint, part), self.weights(blueprint, part));
        bounds.transformed(&self.transform(part))
    }

    /// A part's vertices in the world, and then after one more transform.
    pub fn vertices(&self, blueprint: &Blueprint, part: &Part, then: &Mat4) -> Vec<Vec3> {
        let joints = self.joints_of(blueprint, part);
        let weights = self.weights(blueprint, part);
        part.geometry.posed_positions(&joints, weights, &(*then * self.transform(part)))
    }
}

fn place(trs: &mut Trs, track: &Track, phase: f32) {
    match track.property {
        Property::Translation => trs.translation = track.value(phase).into(),
        Property::Scale => trs.scale = track.value(phase).into(),
        _ => trs.rotation = unit_rotation(&track.value::<4>(phase)),
    }
}
