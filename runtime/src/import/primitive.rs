//! From a glTF primitive to a geometry.

use bytemuck::Pod;
use glam::{Vec3, Vec4};

use super::accessor::{Number, Source};
use super::schema::{Attributes, Primitive, Whole};
use super::{Context, invalid};
use crate::error::{require, require_within};
use crate::{Geometry, GeometryData, Influences, MorphTarget, Result, Topology};

/// All that decides a geometry. Primitives that agree in it share one, whatever their materials.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Shape<'a> {
    attributes: &'a Attributes,
    targets: &'a [Attributes],
    indices: Option<Whole>,
    mode: usize,
    /// The `TEXCOORD_n` that become sets 0 and 1.
    uv_sets: [usize; 2],
}

impl<'a> Shape<'a> {
    pub fn new(primitive: &'a Primitive, uv_sets: [usize; 2]) -> Self {
        let Primitive { attributes, targets, indices, mode, .. } = primitive;
        Self { attributes, targets, indices: *indices, mode: mode.map_or(4, |mode| mode.0), uv_sets }
    }

    /// `None` if it draws nothing.
    pub fn build(&self, source: &Source) -> Result<Option<Geometry>> {
        require_within!(self.targets.len(), MAX_MORPH_TARGETS, "morph targets in one primitive");
        let Some(&position) = self.attributes.get("POSITION") else { return Ok(None) };
        let (count, _) = source.shape(position).within(|| "POSITION")?;
        let mut order =
            self.indices.map(|list| source.read::<u32, u32>(list, None)).transpose().within(|| "indices")?;
        let highest = order.iter().flatten().max().map_or(0, |&highest| highest as usize);
        require!(highest < count, "index {highest} is out of range for {count} vertices");
        // Some exporters give all primitives one list of vertices, of which each uses a few.
        let chosen = order.as_mut().filter(|order| order.len() < count).map(|order| renumber(order));
        let vertices = Vertices { source, count, chosen: chosen.as_deref() };

        let positions: Vec<Vec3> = vertices.read::<f32, _>(self.attributes, "POSITION")?;
        let (topology, indices) = assemble(self.mode, order.unwrap_or_else(|| (0..count as u32).collect()))?;
        if indices.is_empty() {
            return Ok(None);
        }
        // Ordering and simplifying take several copies of the indices.
        source.budget.spend(indices.len(), 4 * size_of::<u32>())?;
        let normals: Vec<Vec3> = vertices.read::<f32, _>(self.attributes, "NORMAL")?;
        let tangents =
            if normals.is_empty() { Vec::new() } else { vertices.read::<f32, _>(self.attributes, "TANGENT")? };
        let [first, second] =
            self.uv_sets.map(|set| vertices.read::<f32, _>(self.attributes, &format!("TEXCOORD_{set}")));
        let morph_target = |(index, target): (usize, &Attributes)| {
            let offsets = |name, wanted: bool| {
                let list = if wanted { vertices.read::<f32, Vec3>(target, name) } else { Ok(Vec::new()) };
                list.within(|| format!("morph target {index}"))
            };
            Ok(MorphTarget {
                positions: offsets("POSITION", true)?,
                normals: offsets("NORMAL", !normals.is_empty())?,
                tangents: offsets("TANGENT", !tangents.is_empty())?,
            })
        };
        let morph_targets = self.targets.iter().enumerate().map(morph_target).collect::<Result<_>>()?;
        let (colours, influences) = (vertices.colours(self.attributes)?, vertices.influences(self.attributes)?);
        let uvs = [first?, second?];
        let data =
            GeometryData { topology, positions, indices, normals, tangents, uvs, colours, influences, morph_targets };
        Geometry::new(data).map(Some)
    }
}

/// The vertices that a primitive uses.
struct Vertices<'a> {
    source: &'a Source<'a>,
    count: usize,
    chosen: Option<&'a [u32]>,
}

impl Vertices<'_> {
    /// Empty if there is no such attribute.
    fn read<N: Number, T: Pod>(&self, attributes: &Attributes, name: &str) -> Result<Vec<T>> {
        let Some(&accessor) = attributes.get(name) else { return Ok(Vec::new()) };
        let (count, _) = self.source.shape(accessor).within(|| name)?;
        require!(count == self.count, "{name} has a count of {count}, and POSITION of {}", self.count);
        self.source.read::<N, T>(accessor, self.chosen).within(|| name)
    }

    fn colours(&self, attributes: &Attributes) -> Result<Vec<Vec4>> {
        if attributes.get("COLOR_0").is_some_and(|&accessor| matches!(self.source.shape(accessor), Ok((_, 3)))) {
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
        0 => (Topology::Points, order),
        1 => (Topology::Lines, order),
        2 | 3 => {
            order.extend(order.first().copied().filter(|_| mode == 2));
            (Topology::Lines, order.windows(2).flatten().copied().collect())
        }
        4 => (Topology::Triangles, order),
        5 => (
            Topology::Triangles,
            triangles.flat_map(|i| [order[i], order[i + 1 + i % 2], order[i + 2 - i % 2]]).collect(),
        ),
        6 => (Topology::Triangles, triangles.flat_map(|i| [order[i + 1], order[i + 2], order[0]]).collect()),
        _ => return Err(invalid(format!("{mode} is not a primitive mode"))),
    })
}
