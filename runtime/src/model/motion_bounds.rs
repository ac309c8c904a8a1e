//! The bounds of a prefab over all its animations, found by sampling its poses.

use glam::Mat4;

use super::clip::non_conflicting;
use super::pose::Pose;
use super::prefab::Prefab;
use crate::Aabb;

/// About how many nodes, parts, joints and clips are posed in total. A larger model is sampled at fewer times.
const POSE_BUDGET: usize = 400_000;
/// How many times in total a joint or a morph target may move a vertex. Beyond that, looser bounds are used.
const VERTEX_BUDGET: usize = 8_000_000;
const MIN_SAMPLES: usize = 5;
const MAX_SAMPLES: usize = 33;

pub(super) struct MotionBounds {
    /// The bounds of each part. They are empty for a part that is never visible.
    pub parts: Vec<Aabb>,
    /// The bounds of each camera's position.
    pub eyes: Vec<Aabb>,
    /// The union of the parts' bounds.
    pub whole: Aabb,
}

impl MotionBounds {
    pub fn of(prefab: &Prefab) -> Self {
        let Prefab { nodes, parts, skeletons, cameras, clips, .. } = prefab;
        let joints: usize = parts.iter().filter_map(|part| part.skeleton).map(|s| skeletons[s].joints.len()).sum();
        let poses = POSE_BUDGET / (1 + nodes.len() + parts.len() + joints + clips.len());
        let together = non_conflicting(clips);
        let alone = (0..clips.len()).map(|clip| vec![clip]).filter(|clip| *clip != together);
        let playlists: Vec<_> = [together.clone()].into_iter().chain(alone.take(poses / MIN_SAMPLES)).collect();
        let count = (poses / playlists.len()).clamp(MIN_SAMPLES, MAX_SAMPLES);
        let shapes = parts.iter().map(|part| part.geometry.data());
        let moves = shapes.map(|data| data.positions.len() * (data.morph_targets.len() + 4 * data.influences.len()));
        let total_samples = if clips.is_empty() { 1 } else { 2 * count * playlists.len() };
        // Only framing needs tight boxes.
        let tight = cameras.is_empty() && moves.sum::<usize>().saturating_mul(total_samples) <= VERTEX_BUDGET;

        let mut boxes = vec![Aabb::EMPTY; parts.len()];
        let mut eyes = vec![Aabb::EMPTY; cameras.len()];
        for playing in &playlists {
            let mut pose = Pose::looping(prefab, playing, 0.0);
            for (sample, seconds) in sample_times(prefab, playing, count).into_iter().enumerate() {
                pose.set_time(prefab, seconds.into());
                for (part, all) in parts.iter().zip(&mut boxes) {
                    let changes = part.skeleton.is_some() || pose.moves[part.node] || pose.morphs(part.source_node);
                    if pose.ever_visible(part.node) && (sample == 0 || changes) {
                        *all = all.union(&match tight && part.geometry.data().deforms() {
                            true => Aabb::around(pose.vertices(prefab, part, &Mat4::IDENTITY)),
                            false => pose.bounds(prefab, part),
                        });
                    }
                }
                for (view, all) in cameras.iter().zip(&mut eyes) {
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

/// Returns the times to sample. They are spread evenly over the longest clip, and include the keys of tracks that have
/// few, since motion reverses at keys.
fn sample_times(prefab: &Prefab, playing: &[usize], count: usize) -> Vec<f32> {
    let clips = playing.iter().map(|&clip| &prefab.clips[clip]);
    let duration = clips.clone().map(|clip| clip.duration).fold(0.0, f32::max);
    let sparse = clips.flat_map(|clip| &clip.tracks).filter(|track| track.times.len() <= count);
    let mut keys: Vec<f32> = sparse.flat_map(|track| track.times.iter().copied()).collect();
    keys.sort_unstable_by(f32::total_cmp);
    keys.dedup();
    keys.truncate(count);
    let even = if duration > 0.0 { count } else { 1 };
    (0..even).map(|sample| duration * (sample as f32 / (count - 1) as f32)).chain(keys).collect()
}
