//! Where a blueprint's nodes are while some of its clips play.

use glam::{Mat4, Vec3};
use rustc_hash::FxHashMap;

use super::blueprint::{Blueprint, Part, Skeleton};
use super::clip::{Property, unit_rotation};
use crate::Aabb;

#[derive(Debug, Clone)]
pub(super) struct Pose {
    root: Mat4,
    /// From each node to the world.
    pub worlds: Vec<Mat4>,
    /// Whether each node's place depends on the time.
    pub moves: Vec<bool>,
    /// The nodes that move, parents first, each with the clips and tracks that drive it.
    movers: Vec<(usize, Vec<(usize, usize)>)>,
    /// The nodes whose morph weights are animated: the clip, the track and the present weights.
    morphs: FxHashMap<usize, (usize, usize, Vec<f32>)>,
}

impl Pose {
    pub fn new(blueprint: &Blueprint, root: Mat4, clips: &[usize], seconds: f64) -> Self {
        let (mut drivers, mut morphs) = (FxHashMap::<usize, Vec<_>>::default(), FxHashMap::default());
        for &clip in clips {
            for (index, track) in blueprint.clips[clip].tracks.iter().enumerate() {
                if track.property == Property::Weights {
                    morphs.insert(track.node, (clip, index, blueprint.nodes[track.node].weights.clone()));
                } else {
                    drivers.entry(track.node).or_default().push((clip, index));
                }
            }
        }
        let mut pose = Self { root, worlds: Vec::new(), moves: Vec::new(), movers: Vec::new(), morphs };
        for (index, node) in blueprint.nodes.iter().enumerate() {
            let drivers = drivers.remove(&index);
            pose.moves.push(drivers.is_some() || node.parent.is_some_and(|parent| pose.moves[parent]));
            pose.worlds.push(node.parent.map_or(root, |parent| pose.worlds[parent]) * node.local);
            if pose.moves[index] {
                pose.movers.push((index, drivers.unwrap_or_default()));
            }
        }
        pose.set_time(blueprint, seconds);
        pose
    }

    /// Visits only what is animated.
    pub fn set_time(&mut self, blueprint: &Blueprint, seconds: f64) {
        let phases: Vec<f32> = blueprint.clips.iter().map(|clip| clip.phase(seconds)).collect();
        for (index, drivers) in &self.movers {
            let node = &blueprint.nodes[*index];
            let mut trs = node.rest;
            for &(clip, track) in drivers {
                let (track, phase) = (&blueprint.clips[clip].tracks[track], phases[clip]);
                match track.property {
                    Property::Translation => track.sample(phase, trs.translation.as_mut()),
                    Property::Scale => track.sample(phase, trs.scale.as_mut()),
                    _ => {
                        let mut xyzw = [0.0; 4];
                        track.sample(phase, &mut xyzw);
                        trs.rotation = unit_rotation(&xyzw);
                    }
                }
            }
            let local = if drivers.is_empty() { node.local } else { trs.matrix() };
            self.worlds[*index] = node.parent.map_or(self.root, |parent| self.worlds[parent]) * local;
        }
        for (clip, track, weights) in self.morphs.values_mut() {
            blueprint.clips[*clip].tracks[*track].sample(phases[*clip], weights);
        }
    }

    pub fn morphs(&self, node: usize) -> bool {
        self.morphs.contains_key(&node)
    }

    pub fn bends(&self, skeleton: &Skeleton) -> bool {
        skeleton.joints.iter().any(|&(node, _)| self.moves[node])
    }

    /// A node's parts may have fewer morph targets than it has weights.
    pub fn weights<'a>(&'a self, blueprint: &'a Blueprint, part: &Part) -> &'a [f32] {
        let weights = self.morphs.get(&part.node).map_or(&blueprint.nodes[part.node].weights, |(.., weights)| weights);
        &weights[..weights.len().min(part.geometry.data().morph_targets.len())]
    }

    /// The transform of a skeleton's meshes: a mirror if the skeleton is mirrored, because the transform decides
    /// which side of a triangle is the front.
    fn handedness(&self, skeleton: &Skeleton) -> Mat4 {
        let mirrored = |&(node, bind): &(usize, Mat4)| self.worlds[node].determinant() * bind.determinant() < 0.0;
        Mat4::from_scale(Vec3::new(if skeleton.joints.first().is_some_and(mirrored) { -1.0 } else { 1.0 }, 1.0, 1.0))
    }

    pub fn joints(&self, skeleton: &Skeleton) -> Vec<Mat4> {
        let mirror = self.handedness(skeleton);
        let joints = skeleton.joints.iter().map(|&(node, bind)| self.worlds[node] * bind);
        if mirror == Mat4::IDENTITY { joints.collect() } else { joints.map(|joint| mirror * joint).collect() }
    }

    pub fn transform(&self, blueprint: &Blueprint, part: &Part) -> Mat4 {
        part.skeleton.map_or(self.worlds[part.node], |skeleton| self.handedness(&blueprint.skeletons[skeleton]))
    }

    /// 1 if only counter-clockwise triangles of a part show, -1 if only clockwise ones, and `None` if all.
    pub fn front(&self, blueprint: &Blueprint, part: &Part) -> Option<f32> {
        let one_sided = !blueprint.materials[part.material].double_sided;
        one_sided.then(|| self.transform(blueprint, part).determinant().signum())
    }

    fn joints_of(&self, blueprint: &Blueprint, part: &Part) -> Vec<Mat4> {
        part.skeleton.map(|skeleton| self.joints(&blueprint.skeletons[skeleton])).unwrap_or_default()
    }

    /// Quick, and loose for a part that deforms.
    pub fn bounds(&self, blueprint: &Blueprint, part: &Part) -> Aabb {
        let bounds = part.geometry.posed_bounds(&self.joints_of(blueprint, part), self.weights(blueprint, part));
        bounds.transformed(&self.transform(blueprint, part))
    }

    /// A part's vertices in the world, and then after one more transform.
    pub fn vertices(&self, blueprint: &Blueprint, part: &Part, then: &Mat4) -> Vec<Vec3> {
        let (data, joints) = (part.geometry.data(), self.joints_of(blueprint, part));
        let mut vertices = data.positions.clone();
        for (target, &weight) in
            data.morph_targets.iter().zip(self.weights(blueprint, part)).filter(|(_, w)| **w != 0.0)
        {
            vertices.iter_mut().zip(&target.positions).for_each(|(vertex, offset)| *vertex += offset * weight);
        }
        let transform = *then * self.transform(blueprint, part);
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
