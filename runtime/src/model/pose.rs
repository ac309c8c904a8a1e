//! Where a blueprint's nodes are while some of its clips play.

use glam::{Mat4, Vec3};
use rustc_hash::FxHashMap;

use super::blueprint::{Blueprint, Part, Skeleton};
use super::clip::{Property, TrackIndex, unit_rotation};
use crate::Aabb;
use crate::scene::Handedness;

#[derive(Debug, Clone, Default)]
pub(super) struct Pose {
    root: Mat4,
    /// From each node to the world.
    pub worlds: Vec<Mat4>,
    /// Whether each node's place depends on the time.
    pub moves: Vec<bool>,
    /// Whether each node and all its ancestors are visible, and whether that depends on the time.
    pub visible: Vec<bool>,
    pub blinks: Vec<bool>,
    /// The nodes that move, parents first, each with the tracks that drive it.
    movers: Vec<(usize, Vec<TrackIndex>)>,
    /// The same for the nodes that blink.
    blinkers: Vec<(usize, Option<TrackIndex>)>,
    /// The nodes whose morph weights are animated, with their tracks and their present weights.
    morphs: FxHashMap<usize, (Vec<TrackIndex>, Vec<f32>)>,
}

impl Pose {
    pub fn new(blueprint: &Blueprint, root: Mat4, clips: &[usize], seconds: f64) -> Self {
        let mut pose = Self { root, ..Self::default() };
        let mut movers = FxHashMap::<usize, Vec<_>>::default();
        let mut blinkers = FxHashMap::default();
        for &clip in clips {
            for (index, track) in blueprint.clips[clip].tracks.iter().enumerate() {
                match track.property {
                    Property::Translation | Property::Rotation | Property::Scale => {
                        movers.entry(track.object).or_default().push((clip, index));
                    }
                    Property::Weights | Property::Weight(_) => {
                        let at_rest = || (Vec::new(), blueprint.nodes[track.object].weights.clone());
                        pose.morphs.entry(track.object).or_insert_with(at_rest).0.push((clip, index));
                    }
                    Property::Visible => _ = blinkers.insert(track.object, (clip, index)),
                    Property::Material(_) | Property::Light(_) | Property::Camera(_) => {}
                }
            }
        }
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
                pose.blinkers.push((index, driver));
            }
        }
        pose.set_time(blueprint, seconds);
        pose
    }

    /// Visits only what is animated.
    pub fn set_time(&mut self, blueprint: &Blueprint, seconds: f64) {
        let phases: Vec<f32> = blueprint.clips.iter().map(|clip| clip.phase(seconds)).collect();
        let playing = |&(clip, track): &TrackIndex| (&blueprint.clips[clip].tracks[track], phases[clip]);
        for (index, drivers) in &self.movers {
            let node = &blueprint.nodes[*index];
            let mut trs = node.rest;
            for (track, phase) in drivers.iter().map(playing) {
                match track.property {
                    Property::Translation => trs.translation = track.value(phase).into(),
                    Property::Scale => trs.scale = track.value(phase).into(),
                    _ => trs.rotation = unit_rotation(&track.value::<4>(phase)),
                }
            }
            let local = if drivers.is_empty() { node.local } else { trs.matrix() };
            self.worlds[*index] = node.parent.map_or(self.root, |parent| self.worlds[parent]) * local;
        }
        for (index, driver) in &self.blinkers {
            let node = &blueprint.nodes[*index];
            let own = driver.as_ref().map(playing).map_or(node.visible, |(track, phase)| track.value(phase) != [0.0]);
            self.visible[*index] = own && node.parent.is_none_or(|parent| self.visible[parent]);
        }
        for (drivers, weights) in self.morphs.values_mut() {
            for (track, phase) in drivers.iter().map(playing) {
                match track.property {
                    Property::Weight(target) => track.sample(phase, &mut weights[target..=target]),
                    _ => track.sample(phase, weights),
                }
            }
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
        match part.geometry.handedness(&self.joints_of(blueprint, part)) {
            _ if blueprint.materials[part.material].double_sided => None,
            Handedness::Mixed => None,
            Handedness::Mirrored => Some(-1.0),
            Handedness::Kept => Some(self.transform(part).determinant().signum()),
        }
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
        let (data, joints) = (part.geometry.data(), self.joints_of(blueprint, part));
        let mut vertices = data.positions.clone();
        for (target, &weight) in
            data.morph_targets.iter().zip(self.weights(blueprint, part)).filter(|(_, w)| **w != 0.0)
        {
            for (entry, offset) in target.positions.iter().enumerate() {
                vertices[target.vertex_of(entry)] += offset * weight;
            }
        }
        let transform = *then * self.transform(part);
        for (index, vertex) in vertices.iter_mut().enumerate() {
            if !joints.is_empty() {
                let pulls = data
                    .influences
                    .iter()
                    .flat_map(|set| set.joints[index].into_iter().zip(set.weights[index].to_array()));
                let pull = |(joint, weight)| Some(joints.get(usize::from(joint))?.transform_point3(*vertex) * weight);
                *vertex = pulls.filter_map(pull).sum();
            }
            *vertex = transform.transform_point3(*vertex);
        }
        vertices
    }
}
