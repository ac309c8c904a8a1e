//! Converts a glTF primitive to a geometry.

use bytemuck::Pod;
use glam::{Vec3, Vec4};

use super::accessor::{Number, Source};
use super::draco::DracoMesh;
use super::material::UvSets;
use super::schema::{Attributes, Primitive, WholeNumber};
use super::{Context, invalid};
use crate::error::require;
use crate::non_exhaustive::NonExhaustive;
use crate::{Geometry, GeometryData, Influences, MorphTarget, Result, Topology};

/// glTF's primitive modes.
const POINTS: usize = 0;
const LINES: usize = 1;
const LINE_LOOP: usize = 2;
const LINE_STRIP: usize = 3;
const TRIANGLES: usize = 4;
const TRIANGLE_STRIP: usize = 5;
const TRIANGLE_FAN: usize = 6;

/// Everything that determines a geometry. Primitives with equal keys share one, even if their materials differ.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct GeometryKey<'a> {
    attributes: &'a Attributes,
    targets: &'a [Attributes],
    indices: Option<WholeNumber>,
    mode: usize,
    /// The buffer view and the attributes of its Draco data.
    draco: Option<(WholeNumber, &'a Attributes)>,
    uv_sets: UvSets,
}

impl<'a> GeometryKey<'a> {
    pub fn new(primitive: &'a Primitive, mut uv_sets: UvSets) -> Self {
        let Primitive { attributes, targets, indices, mode, extensions, material: _ } = primitive;
        let draco = extensions.draco.as_ref().map(|draco| (draco.buffer_view, &draco.attributes));
        uv_sets.tangent_set.take_if(|_| attributes.contains_key("TANGENT"));
        Self { attributes, targets, indices: *indices, mode: mode.map_or(TRIANGLES, |mode| mode.0), draco, uv_sets }
    }

    /// Decodes the geometry. Returns `None` if the primitive draws nothing.
    pub fn build(&self, source: &Source) -> Result<Option<Geometry>> {
        let Some(&position) = self.attributes.get("POSITION") else { return Ok(None) };
        let mut vertices = Vertices { source, count: 0, chosen: None, draco: None };
        let (mode, order) = match self.draco {
            Some((view, ids)) => {
                let draco = DracoMesh::decode(source, view, ids).within(|| "Draco compression")?;
                vertices.count = draco.vertex_count();
                // Draco keeps triangles as a list, even those that were a strip.
                let triangles = Some(draco.indices()).filter(|_| self.mode != POINTS);
                vertices.draco = Some(draco);
                (if triangles.is_some() { TRIANGLES } else { POINTS }, triangles)
            }
            None => {
                vertices.count = source.shape(position).within(|| "POSITION")?.count;
                (self.mode, self.indices.map(|list| vertices.read_indices(list)).transpose()?)
            }
        };

        let positions: Vec<Vec3> = vertices.read::<f32, _>(self.attributes, "POSITION")?;
        let (topology, indices) = assemble(mode, order.unwrap_or_else(|| (0..vertices.count as u32).collect()))?;
        if indices.is_empty() {
            return Ok(None);
        }
        // Reordering and simplifying make several copies of the indices.
        source.budget.spend(indices.len(), 4 * size_of::<u32>())?;
        let normals: Vec<Vec3> = vertices.read::<f32, _>(self.attributes, "NORMAL")?;
        let tangents =
            if normals.is_empty() { Vec::new() } else { vertices.read::<f32, _>(self.attributes, "TANGENT")? };
        let [first, second] =
            self.uv_sets.sets.map(|set| vertices.read::<f32, _>(self.attributes, &format!("TEXCOORD_{set}")));
        let morphed = [("POSITION", true), ("NORMAL", !normals.is_empty()), ("TANGENT", !tangents.is_empty())];
        let morph_target = |(index, target): (usize, &Attributes)| {
            let accessors = morphed.map(|(name, used)| Some((name, *target.get(name).filter(|_| used)?)));
            vertices.morph_target(accessors).within(|| format!("morph target {index}"))
        };
        let mut data = GeometryData {
            morph_targets: self.targets.iter().enumerate().map(morph_target).collect::<Result<_>>()?,
            colours: vertices.colours(self.attributes)?,
            influences: vertices.influences(self.attributes)?,
            uvs: [first?, second?],
            topology,
            positions,
            indices,
            normals,
            tangents,
            _non_exhaustive: NonExhaustive,
        };
        if let Some(set) = self.uv_sets.tangent_set.filter(|&set| data.can_have_tangents(set)) {
            data.generate_tangents(set)?;
        }
        Geometry::new(data).map(Some)
    }
}

/// The vertices that a primitive uses.
struct Vertices<'a> {
    source: &'a Source<'a>,
    count: usize,
    /// The ascending indices of the vertices that are drawn, unless all are read.
    chosen: Option<Vec<u32>>,
    draco: Option<DracoMesh<'a>>,
}

impl Vertices<'_> {
    /// Reads the indices, and chooses the vertices to read. Some exporters give all primitives one shared list of
    /// vertices, of which each uses a few.
    fn read_indices(&mut self, indices: WholeNumber) -> Result<Vec<u32>> {
        let mut order = self.source.read::<u32, u32>(indices, None).within(|| "indices")?;
        let highest = order.iter().max().map_or(0, |&highest| highest as usize);
        require!(highest < self.count, "index {highest} is out of range for {} vertices", self.count);
        self.chosen = (order.len() < self.count).then(|| renumber(&mut order));
        Ok(order)
    }

    /// Reads an attribute. The result is empty if the primitive lacks it.
    fn read<N: Number, T: Pod>(&self, attributes: &Attributes, name: &str) -> Result<Vec<T>> {
        let Some(&accessor) = attributes.get(name) else { return Ok(Vec::new()) };
        match self.draco.as_ref().filter(|draco| draco.holds(name)) {
            Some(draco) => draco.read::<N, T>(self.source, name, accessor).within(|| name),
            None => self.read_chosen::<N, T>(name, accessor, self.chosen.as_deref()),
        }
    }

    fn read_chosen<N: Number, T: Pod>(
        &self,
        name: &str,
        accessor: WholeNumber,
        chosen: Option<&[u32]>,
    ) -> Result<Vec<T>> {
        let count = self.source.shape(accessor).within(|| name)?.count;
        require!(count == self.count, "{name} has a count of {count}, and POSITION of {}", self.count);
        self.source.read::<N, T>(accessor, chosen).within(|| name)
    }

    /// Reads a morph target from the names and accessors of its positions, normals and tangents. The target stays
    /// sparse if all its accessors are.
    fn morph_target(&self, accessors: [Option<(&str, WholeNumber)>; 3]) -> Result<MorphTarget> {
        let stored = accessors.iter().flatten().map(|&(name, list)| self.source.stored_elements(list).within(|| name));
        let mut moved = stored.collect::<Result<Option<Vec<_>>>>()?.map(|lists| lists.concat());
        let mut vertices = Vec::new();
        if let Some(moved) = &mut moved {
            let renumbered = |vertex: &u32| match &self.chosen {
                Some(chosen) => chosen.binary_search(vertex).ok().map(|at| at as u32),
                None => Some(*vertex),
            };
            moved.sort_unstable();
            moved.dedup();
            moved.retain(|vertex| renumbered(vertex).inspect(|&number| vertices.push(number)).is_some());
        }
        let wanted = moved.as_deref().or(self.chosen.as_deref());
        let [positions, normals, tangents] = accessors.map(|accessor| {
            accessor.map_or(Ok(Vec::new()), |(name, accessor)| self.read_chosen::<f32, Vec3>(name, accessor, wanted))
        });
        Ok(MorphTarget {
            vertices,
            positions: positions?,
            normals: normals?,
            tangents: tangents?,
            _non_exhaustive: NonExhaustive,
        })
    }

    fn colours(&self, attributes: &Attributes) -> Result<Vec<Vec4>> {
        let is_rgb = |&accessor| self.source.shape(accessor).is_ok_and(|shape| shape.width == 3);
        if attributes.get("COLOR_0").is_some_and(is_rgb) {
            return Ok(self.read::<f32, Vec3>(attributes, "COLOR_0")?.into_iter().map(|rgb| rgb.extend(1.0)).collect());
        }
        self.read::<f32, _>(attributes, "COLOR_0")
    }

    fn influences(&self, attributes: &Attributes) -> Result<Vec<Influences>> {
        let sets = (0..).take_while(|set| attributes.contains_key(&format!("JOINTS_{set}")));
        sets.map(|set| {
            let joints = self.read::<u32, [u32; 4]>(attributes, &format!("JOINTS_{set}"))?;
            let joints =
                joints.into_iter().map(|four| four.map(|joint| joint.try_into().unwrap_or(u16::MAX))).collect();
            Ok(Influences { joints, weights: self.read::<f32, _>(attributes, &format!("WEIGHTS_{set}"))? })
        })
        .collect()
    }
}

/// Returns the vertices in use, ascending, and makes the indices refer to that list.
fn renumber(indices: &mut [u32]) -> Vec<u32> {
    let mut used = indices.to_vec();
    used.sort_unstable();
    used.dedup();
    indices.iter_mut().for_each(|index| *index = used.partition_point(|other| other < index) as u32);
    used
}

/// Unrolls loops, strips and fans into lists.
fn assemble(mode: usize, mut order: Vec<u32>) -> Result<(Topology, Vec<u32>)> {
    let triangles = 0..order.len().saturating_sub(2);
    Ok(match mode {
        POINTS => (Topology::Points, order),
        LINES => (Topology::Lines, order),
        LINE_LOOP | LINE_STRIP => {
            order.extend(order.first().copied().filter(|_| mode == LINE_LOOP));
            (Topology::Lines, order.windows(2).flatten().copied().collect())
        }
        TRIANGLES => (Topology::Triangles, order),
        TRIANGLE_STRIP => {
            // Every other triangle swaps two corners, so that all have the same winding.
            let triangle = |i: usize| [order[i], order[i + 1 + i % 2], order[i + 2 - i % 2]];
            (Topology::Triangles, triangles.flat_map(triangle).collect())
        }
        TRIANGLE_FAN => (Topology::Triangles, triangles.flat_map(|i| [order[i + 1], order[i + 2], order[0]]).collect()),
        _ => return Err(invalid(format!("{mode} is not a primitive mode"))),
    })
}
