//! The transforms, visibility and morph weights of a prefab's nodes while some of its clips play.

use glam::{Mat4, Vec3};
use rustc_hash::FxHashMap;

use super::animated_transforms::AnimatedTransforms;
use super::clip::{Property, Track};
use super::playlist::{Playlist, TrackRef, switch_halfway};
use super::prefab::{Part, Prefab, Skeleton};
use crate::Aabb;

#[derive(Debug, Clone, Default)]
pub(super) struct Pose {
    pub root: Mat4,
    pub playlist: Playlist,
    /// Each node's transform to world space.
    pub worlds: Vec<Mat4>,
    /// Whether each node's transform depends on the time.
    pub moves: Vec<bool>,
    /// Whether each node and all its ancestors are visible.
    pub visible: Vec<bool>,
    /// Whether each node's visibility depends on the time.
    pub toggles: Vec<bool>,
    transforms: AnimatedTransforms,
    /// The nodes that move, parents first. Each that has tracks of its own comes with its index in `transforms`.
    moving_nodes: Vec<(usize, Option<usize>)>,
    /// The nodes whose visibility depends on the time, parents first, each with the tracks that drive it.
    toggling_nodes: Vec<(usize, Vec<TrackRef>)>,
    /// The nodes whose morph weights are animated, with their tracks and their present weights.
    morphs: FxHashMap<usize, (Vec<TrackRef>, Vec<f32>)>,
}

impl Pose {
    /// Creates a pose at the origin, with some clips looping from time 0.
    pub fn looping(prefab: &Prefab, clips: &[usize], seconds: f64) -> Self {
        Self::new(prefab, Mat4::IDENTITY, Playlist::looping(clips), seconds)
    }

    pub fn new(prefab: &Prefab, root: Mat4, playlist: Playlist, seconds: f64) -> Self {
        let mut toggling_nodes = FxHashMap::<usize, Vec<_>>::default();
        let mut morphs = FxHashMap::<usize, (Vec<_>, Vec<_>)>::default();
        for (track_ref, track) in playlist.tracks(prefab) {
            let node = track.object;
            match track.property {
                Property::Weights | Property::Weight(_) => morphs.entry(node).or_default().0.push(track_ref),
                Property::Visible => toggling_nodes.entry(node).or_default().push(track_ref),
                _ => {}
            }
        }
        let transforms = AnimatedTransforms::new(prefab, &playlist);
        let mut pose = Self { root, playlist, transforms, morphs, ..Self::default() };
        for (index, node) in prefab.nodes.iter().enumerate() {
            let animated = pose.transforms.index_of(index);
            pose.moves.push(animated.is_some() || node.parent.is_some_and(|parent| pose.moves[parent]));
            pose.worlds.push(node.parent.map_or(root, |parent| pose.worlds[parent]) * node.local);
            if pose.moves[index] {
                pose.moving_nodes.push((index, animated));
            }
            let tracks = toggling_nodes.remove(&index);
            pose.toggles.push(tracks.is_some() || node.parent.is_some_and(|parent| pose.toggles[parent]));
            pose.visible.push(node.visible && node.parent.is_none_or(|parent| pose.visible[parent]));
            if pose.toggles[index] {
                pose.toggling_nodes.push((index, tracks.unwrap_or_default()));
            }
        }
        pose.set_time(prefab, seconds);
        pose
    }

    /// Evaluates the pose at a time. It visits only the nodes that are animated.
    pub fn set_time(&mut self, prefab: &Prefab, seconds: f64) {
        let moment = self.playlist.at(prefab, seconds);
        let transforms = self.transforms.evaluate(moment);
        for &(index, animated) in &self.moving_nodes {
            let node = &prefab.nodes[index];
            let local = animated.map_or(node.local, |animated| transforms[animated].matrix());
            self.worlds[index] = node.parent.map_or(self.root, |parent| self.worlds[parent]) * local;
        }
        for (index, tracks) in &self.toggling_nodes {
            let node = &prefab.nodes[*index];
            let own = moment.value(
                &node.visible,
                tracks,
                |own, track, phase| *own = track.value(track.locate(phase)) != [0.0],
                switch_halfway,
            );
            self.visible[*index] = own && node.parent.is_none_or(|parent| self.visible[parent]);
        }
        for (&index, (tracks, weights)) in &mut self.morphs {
            let morph = |weights: &mut Vec<f32>, track: &Track, phase| match track.property {
                Property::Weight(target) => track.sample(phase, &mut weights[target..=target]),
                _ => track.sample(phase, weights),
            };
            *weights = moment.value(&prefab.nodes[index].weights, tracks, morph, |earlier, later, weight| {
                earlier.into_iter().zip(later).map(|(from, to)| from + (to - from) * weight).collect()
            });
        }
    }

    /// Whether a node is visible now, or may be at another time.
    pub fn ever_visible(&self, node: usize) -> bool {
        self.visible[node] || self.toggles[node]
    }

    /// The parts that are visible now.
    pub fn visible_parts<'a>(&self, prefab: &'a Prefab) -> impl Iterator<Item = &'a Part> {
        prefab.parts.iter().filter(|part| self.visible[part.node])
    }

    pub fn morphs(&self, node: usize) -> bool {
        self.morphs.contains_key(&node)
    }

    pub fn is_animated(&self, skeleton: &Skeleton) -> bool {
        skeleton.joints.iter().any(|&(node, _)| self.moves[node])
    }

    /// Returns a part's morph weights. A part may have fewer morph targets than its node has weights.
    pub fn weights<'a>(&'a self, prefab: &'a Prefab, part: &Part) -> &'a [f32] {
        let node = part.source_node;
        let weights = self.morphs.get(&node).map_or(&prefab.nodes[node].weights, |(_, weights)| weights);
        &weights[..weights.len().min(part.geometry.data().morph_targets.len())]
    }

    pub fn joints(&self, skeleton: &Skeleton) -> Vec<Mat4> {
        skeleton.joints.iter().map(|&(node, bind)| self.worlds[node] * bind).collect()
    }

    pub fn transform(&self, part: &Part) -> Mat4 {
        if part.skeleton.is_some() { Mat4::IDENTITY } else { self.worlds[part.node] }
    }

    /// Returns 1 if only a part's counter-clockwise triangles are drawn, -1 if only its clockwise ones, and `None` if
    /// all.
    pub fn front(&self, prefab: &Prefab, part: &Part) -> Option<f32> {
        let winding = part.geometry.winding(&self.joints_of(prefab, part), &self.transform(part));
        winding.filter(|_| !prefab.materials[part.material].double_sided)
    }

    fn joints_of(&self, prefab: &Prefab, part: &Part) -> Vec<Mat4> {
        part.skeleton.map(|skeleton| self.joints(&prefab.skeletons[skeleton])).unwrap_or_default()
    }

    /// Returns a part's world bounds. They are cheap to compute, and loose for a part that deforms.
    pub fn bounds(&self, prefab: &Prefab, part: &Part) -> Aabb {
        let bounds = part.geometry.posed_bounds(&self.joints_of(prefab, part), self.weights(prefab, part));
        bounds.transformed(&self.transform(part))
    }

    /// Returns a part's posed vertices in world space, transformed once more by `then`.
    pub fn vertices(&self, prefab: &Prefab, part: &Part, then: &Mat4) -> Vec<Vec3> {
        let joints = self.joints_of(prefab, part);
        let weights = self.weights(prefab, part);
        part.geometry.posed_positions(&joints, weights, &(*then * self.transform(part)))
    }
}
