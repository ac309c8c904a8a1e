//! The vertices and indices that a geometry is made from.

use glam::{Vec2, Vec3, Vec4};

use crate::Result;
use crate::error::require;
use crate::non_exhaustive::NonExhaustive;

/// What the indices draw. Lines and points are one pixel wide, and cast no shadow. Without normals they show their
/// base colour plus their emission, and without tangents they take no normal texture.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Topology {
    /// Three indices each, counter-clockwise from the front.
    #[default]
    Triangles,
    /// Two indices each.
    Lines,
    /// One index each.
    Points,
}

impl Topology {
    /// Returns how many indices make one primitive.
    pub(crate) fn corners(self) -> usize {
        match self {
            Self::Triangles => 3,
            Self::Lines => 2,
            Self::Points => 1,
        }
    }
}

/// Four joints for each vertex, and the weight of each.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Influences {
    /// Indices into a [`Skin`](crate::Skin).
    pub joints: Vec<[u16; 4]>,
    /// The weights, which must not be negative.
    pub weights: Vec<Vec4>,
}

/// What one morph target adds to each vertex at weight 1. Any of the lists may be empty.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct MorphTarget {
    /// The vertices that the other lists are for, ascending. If empty, they are for every vertex.
    pub vertices: Vec<u32>,
    /// Added to positions.
    pub positions: Vec<Vec3>,
    /// Added to normals.
    pub normals: Vec<Vec3>,
    /// Added to tangents.
    pub tangents: Vec<Vec3>,
    #[doc(hidden)]
    pub _non_exhaustive: NonExhaustive,
}

impl MorphTarget {
    /// Returns how many vertices it has offsets for.
    pub(crate) fn entry_count(&self) -> usize {
        self.positions.len().max(self.normals.len()).max(self.tangents.len())
    }

    /// Returns the vertex that an entry of its lists belongs to.
    pub(crate) fn vertex_of(&self, entry: usize) -> usize {
        self.vertices.get(entry).map_or(entry, |&vertex| vertex as usize)
    }

    fn check(&self, vertex_count: usize) -> Result<()> {
        let Self { vertices, positions, normals, tangents, .. } = self;
        let in_range = vertices.last().is_none_or(|&last| (last as usize) < vertex_count);
        require!(
            in_range && vertices.is_sorted_by(|a, b| a < b),
            "a morph target's vertices must ascend, below {vertex_count}"
        );
        let count = if vertices.is_empty() { vertex_count } else { vertices.len() };
        [positions, normals, tangents].into_iter().try_for_each(|list| check_list("morph offsets", list, count))
    }
}

/// The data of a [`Geometry`](crate::Geometry). Each vertex list is either empty or as long as `positions`.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct GeometryData {
    /// What the indices draw.
    pub topology: Topology,
    /// The vertices.
    pub positions: Vec<Vec3>,
    /// If empty, the vertices are taken in order.
    pub indices: Vec<u32>,
    /// If empty, triangles are shaded flat, in every pose.
    pub normals: Vec<Vec3>,
    /// With the bitangent's sign in `w`. If empty, each triangle gets its own from the normal texture's coordinates;
    /// [`generate_tangents`](Self::generate_tangents) makes smooth ones.
    pub tangents: Vec<Vec4>,
    /// Two sets of texture coordinates, with the origin at the image's top left.
    pub uvs: [Vec<Vec2>; 2],
    /// Linear, from 0 to 1. They multiply the base colour and its alpha.
    pub colours: Vec<Vec4>,
    /// One set for every four joints that may influence a vertex.
    pub influences: Vec<Influences>,
    /// Shapes that a mesh's morph weights mix in. There may be any number.
    pub morph_targets: Vec<MorphTarget>,
    #[doc(hidden)]
    pub _non_exhaustive: NonExhaustive,
}

impl GeometryData {
    pub(crate) fn deforms(&self) -> bool {
        !self.influences.is_empty() || !self.morph_targets.is_empty()
    }

    pub(super) fn check_and_complete(&mut self) -> Result<()> {
        let count = self.positions.len();
        require!(count > 0, "a geometry needs at least one position");
        require!(count.max(self.indices.len()) < 1 << 30, "a geometry holds fewer than 2³⁰ vertices and indices");
        self.check_vertices()?;
        self.morph_targets.iter().try_for_each(|target| target.check(count))?;
        self.normalise_weights()?;

        if self.indices.is_empty() {
            self.indices.extend(0..count as u32);
        }
        let shapes = if self.topology == Topology::Triangles { "triangles" } else { "lines" };
        let whole = self.indices.len().is_multiple_of(self.topology.corners());
        require!(whole, "{} indices make no whole {shapes}", self.indices.len());
        let highest = self.indices.iter().copied().max().unwrap_or(0);
        require!((highest as usize) < count, "index {highest} is out of range for {count} vertices");
        Ok(())
    }

    pub(super) fn check_vertices(&self) -> Result<()> {
        let count = self.positions.len();
        check_list("positions", &self.positions, count)?;
        check_list("normals", &self.normals, count)?;
        check_list("tangents", &self.tangents, count)?;
        check_list("colours", &self.colours, count)?;
        self.uvs.iter().try_for_each(|uvs| check_list("texture coordinates", uvs, count))
    }

    /// Makes each vertex's weights sum to one. The bounds rely on that: a skinned vertex then lies in the convex hull
    /// of the positions that its joints give it.
    fn normalise_weights(&mut self) -> Result<()> {
        let count = self.positions.len();
        for Influences { joints, weights } in &self.influences {
            let complete = joints.len() == count && weights.len() == count;
            require!(complete, "{count} positions have {} joints and {} weights", joints.len(), weights.len());
            check_list("joint weights", weights, count)?;
            require!(weights.iter().all(|w| w.min_element() >= 0.0), "a geometry has a negative joint weight");
        }
        if self.influences.is_empty() {
            return Ok(());
        }
        for vertex in 0..count {
            let sum: f32 = self.influences.iter().map(|set| set.weights[vertex].element_sum()).sum();
            if sum > 0.0 {
                self.influences.iter_mut().for_each(|set| set.weights[vertex] /= sum);
            } else {
                self.influences[0].weights[vertex] = Vec4::X;
            }
        }
        Ok(())
    }
}

fn check_list<T: bytemuck::Pod>(what: &str, list: &[T], count: usize) -> Result<()> {
    require!(list.is_empty() || list.len() == count, "{count} positions have {} {what}", list.len());
    let floats: &[f32] = bytemuck::cast_slice(list);
    let bad = floats.iter().position(|float| !float.is_finite()).map(|at| at * size_of::<f32>() / size_of::<T>());
    require!(bad.is_none(), "a geometry's {what} must be finite, and vertex {}'s is not", bad.unwrap_or(0));
    Ok(())
}
