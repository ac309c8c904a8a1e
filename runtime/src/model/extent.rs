//! The room that a blueprint takes up through all its animations.

use glam::Mat4;

use super::blueprint::Blueprint;
use super::clip::non_conflicting;
use super::pose::Pose;
use crate::Aabb;

/// About how many nodes, parts, joints and clips are posed in all. A larger model is tried at fewer moments.
const EFFORT: usize = 400_000;
/// How many times in all a joint or a morph target may move a vertex. Beyond that, looser boxes stand in.
const VERTEX_EFFORT: usize = 8_000_000;
const FEWEST_MOMENTS: usize = 5;
const MOST_MOMENTS: usize = 33;

pub(super) struct Extent {
    /// Where each part goes. That of one which is never visible is empty.
    pub parts: Vec<Aabb>,
    /// Where each viewpoint's node goes.
    pub eyes: Vec<Aabb>,
    /// All the parts.
    pub whole: Aabb,
}

impl Extent {
    pub fn of(blueprint: &Blueprint) -> Self {
        let Blueprint { nodes, parts, skeletons, viewpoints, clips, .. } = blueprint;
        let joints: usize = parts.iter().filter_map(|part| part.skeleton).map(|s| skeletons[s].joints.len()).sum();
        let poses = EFFORT / (1 + nodes.len() + parts.len() + joints + clips.len());
        let together = non_conflicting(clips);
        let alone = (0..clips.len()).map(|clip| vec![clip]).filter(|clip| *clip != together);
        let plays: Vec<_> = [together.clone()].into_iter().chain(alone.take(poses / FEWEST_MOMENTS)).collect();
        let count = (poses / plays.len()).clamp(FEWEST_MOMENTS, MOST_MOMENTS);
        let shapes = parts.iter().map(|part| part.geometry.data());
        let moves = shapes.map(|data| data.positions.len() * (data.morph_targets.len() + 4 * data.influences.len()));
        let all_moments = if clips.is_empty() { 1 } else { 2 * count * plays.len() };
        // Only framing needs tight boxes.
        let tight = viewpoints.is_empty() && moves.sum::<usize>().saturating_mul(all_moments) <= VERTEX_EFFORT;

        let mut boxes = vec![Aabb::EMPTY; parts.len()];
        let mut eyes = vec![Aabb::EMPTY; viewpoints.len()];
        for playing in &plays {
            let mut pose = Pose::looping(blueprint, playing, 0.0);
            for (moment, seconds) in moments(blueprint, playing, count).into_iter().enumerate() {
                pose.set_time(blueprint, seconds.into());
                for (part, all) in parts.iter().zip(&mut boxes) {
                    let changes = part.skeleton.is_some() || pose.moves[part.node] || pose.morphs(part.weights_node);
                    if pose.ever_visible(part.node) && (moment == 0 || changes) {
                        *all = all.union(&match tight && part.geometry.data().deforms() {
                            true => Aabb::around(pose.vertices(blueprint, part, &Mat4::IDENTITY)),
                            false => pose.bounds(blueprint, part),
                        });
                    }
                }
                for (view, all) in viewpoints.iter().zip(&mut eyes) {
                    *all = all.union(&Aabb::around([pose.worlds[view.node].w_axis.truncate()]));
                }
            }
        }
        Self { whole: union(&boxes), parts: boxes, eyes }
    }
}

pub(super) fn union<'a>(boxes: impl IntoIterator<Item = &'a Aabb>) -> Aabb {
    boxes.into_iter().fold(Aabb::EMPTY, |all, part| all.union(part))
}

/// Times spread evenly over the longest clip and, if they are few, those of the keys, where motion turns back.
fn moments(blueprint: &Blueprint, playing: &[usize], count: usize) -> Vec<f32> {
    let clips = playing.iter().map(|&clip| &blueprint.clips[clip]);
    let duration = clips.clone().map(|clip| clip.duration).fold(0.0, f32::max);
    let sparse = clips.flat_map(|clip| &clip.tracks).filter(|track| track.times.len() <= count);
    let mut keys: Vec<f32> = sparse.flat_map(|track| track.times.iter().copied()).collect();
    keys.sort_unstable_by(f32::total_cmp);
    keys.dedup();
    keys.truncate(count);
    let even = if duration > 0.0 { count } else { 1 };
    (0..even).map(|moment| duration * (moment as f32 / (count - 1) as f32)).chain(keys).collect()
}
