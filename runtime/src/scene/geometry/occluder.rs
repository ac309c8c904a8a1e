//! The triangles of a mesh that are worth testing other meshes against, and which of them share an edge.

use glam::Vec3;
use rustc_hash::FxHashMap;

/// A subset of exactly the triangles that the device draws, so whatever they hide is really hidden.
pub(crate) struct Occluder {
    pub positions: Vec<Vec3>,
    pub triangles: Vec<OccluderTriangle>,
    /// The largest distance of a position from the mesh's origin.
    pub reach: f32,
}

pub(crate) struct OccluderTriangle {
    pub corners: [u16; 3],
    /// For the edge opposite each corner, the triangle that shares it in the other direction, and which corner of that
    /// triangle is opposite the edge.
    pub neighbours: [Option<(u16, u8)>; 3],
}

impl Occluder {
    /// If a mesh has more triangles than this, only the largest are kept. If that drops a quarter of its area, the rest
    /// has too many holes to hide anything, and the occluder is empty.
    pub const MAX_TRIANGLES: usize = 2048;

    pub(super) fn new(all_positions: &[Vec3], indices: &[u32]) -> Self {
        let points = |corners: &[u32]| [0, 1, 2].map(|corner| all_positions[corners[corner] as usize]);
        let size = |[a, b, c]: [Vec3; 3]| (b - a).cross(c - a).length();
        let mut chosen: Vec<_> = indices.chunks_exact(3).map(|corners| (size(points(corners)), corners)).collect();
        if chosen.len() > Self::MAX_TRIANGLES {
            chosen.select_nth_unstable_by(Self::MAX_TRIANGLES, |a, b| b.0.total_cmp(&a.0));
            let (kept, dropped) = chosen.split_at(Self::MAX_TRIANGLES);
            let [kept, dropped] = [kept, dropped].map(|triangles| triangles.iter().map(|(size, _)| size).sum::<f32>());
            chosen.truncate(if dropped * 3.0 < kept { Self::MAX_TRIANGLES } else { 0 });
        }

        // The device leaves no crack along an edge only if both its ends are exactly equal.
        let mut positions = Vec::new();
        let mut numbers = FxHashMap::default();
        let mut number = |position: Vec3| {
            *numbers.entry((position + 0.0).to_array().map(f32::to_bits)).or_insert_with(|| {
                positions.push(position);
                positions.len() as u16 - 1
            })
        };
        let with_area = chosen.into_iter().filter(|&(size, _)| size > 0.0);
        let corners: Vec<[u16; 3]> = with_area.map(|(_, corners)| points(corners).map(&mut number)).collect();

        let edge = |corners: &[u16; 3], opposite: usize| (corners[(opposite + 1) % 3], corners[(opposite + 2) % 3]);
        let mut owners = FxHashMap::default();
        for (corners, triangle) in corners.iter().zip(0..) {
            owners.extend([0, 1, 2].map(|opposite| (edge(corners, opposite), (triangle, opposite as u8))));
        }
        let triangle = |corners: &[u16; 3]| {
            let edges = [0, 1, 2].map(|opposite| edge(corners, opposite));
            OccluderTriangle { corners: *corners, neighbours: edges.map(|(from, to)| owners.get(&(to, from)).copied()) }
        };
        let reach = positions.iter().map(|position| position.length()).fold(0.0, f32::max);
        Self { triangles: corners.iter().map(triangle).collect(), positions, reach }
    }
}
