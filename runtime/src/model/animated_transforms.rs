//! Evaluates the local transforms of the nodes that a playlist animates. This is most of the work of posing a crowd.

use rustc_hash::FxHashMap;

use super::clip::{KeyPosition, Property, unit_rotation};
use super::playlist::{Playlist, PlaylistSample, TrackRef};
use super::prefab::{Prefab, Trs};

#[derive(Debug, Clone, Default)]
pub(super) struct AnimatedTransforms {
    /// One track for each list of key times that is playing. Each list is searched once for all tracks that share it.
    timelines: Vec<TrackRef>,
    positions: Vec<KeyPosition>,
    /// The tracks of each group of the playlist.
    groups: Vec<Vec<Channel>>,
    /// The nodes that have tracks, in ascending order.
    nodes: Vec<usize>,
    /// The transform of each of those nodes, at rest and as last evaluated.
    rests: Vec<Trs>,
    values: Vec<Trs>,
    /// The same for a group that is fading in.
    fading_values: Vec<Trs>,
}

#[derive(Debug, Clone)]
struct Channel {
    track: TrackRef,
    /// An index into `timelines`.
    timeline: usize,
    /// An index into `nodes`.
    target: usize,
}

impl AnimatedTransforms {
    pub fn new(prefab: &Prefab, playlist: &Playlist) -> Self {
        let tracks = || playlist.tracks(prefab).filter(|(_, track)| track.property.is_transform());
        let mut nodes: Vec<usize> = tracks().map(|(_, track)| track.object).collect();
        nodes.sort_unstable();
        nodes.dedup();

        let mut timelines = Vec::new();
        let mut known_timelines = FxHashMap::default();
        let mut groups = vec![Vec::new(); playlist.group_count()];
        for (track, keys) in tracks() {
            let timeline = *known_timelines.entry(track.timeline_key(prefab)).or_insert_with(|| {
                timelines.push(track);
                timelines.len() - 1
            });
            let target = nodes.partition_point(|&node| node < keys.object);
            groups[track.group()].push(Channel { track, timeline, target });
        }
        let rests = nodes.iter().map(|&node| prefab.nodes[node].rest).collect();
        Self { timelines, groups, nodes, rests, ..Self::default() }
    }

    /// Returns the index of a node's transform in the result of [`evaluate`](Self::evaluate), if it has tracks.
    pub fn index_of(&self, node: usize) -> Option<usize> {
        self.nodes.binary_search(&node).ok()
    }

    pub fn evaluate(&mut self, moment: PlaylistSample) -> &[Trs] {
        let Self { timelines, positions, groups, rests, values, fading_values, .. } = self;
        let prefab = moment.prefab;
        positions.clear();
        positions.extend(timelines.iter().map(|&track| moment.locate(track)));

        let evaluate_group = |group: usize, values: &mut Vec<Trs>| {
            values.clone_from(rests);
            for channel in &groups[group] {
                let track = channel.track.get(prefab);
                let position = positions[channel.timeline];
                let value = &mut values[channel.target];
                match track.property {
                    Property::Translation => value.translation = track.value(position).into(),
                    Property::Scale => value.scale = track.value(position).into(),
                    _ => value.rotation = unit_rotation(&track.value::<4>(position)),
                }
            }
        };
        evaluate_group(moment.base_group(), values);
        for (group, weight) in moment.fading_groups() {
            evaluate_group(group, fading_values);
            values.iter_mut().zip(&*fading_values).for_each(|(value, &later)| *value = value.mix(later, weight));
        }
        values
    }
}
