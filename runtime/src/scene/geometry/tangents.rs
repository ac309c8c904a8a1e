//! MikkTSpace tangents, which glTF asks for where a mesh has none and which normal maps are baked against.

use bevy_mikktspace::TangentSpace;
use glam::Vec4;
use rustc_hash::FxHashMap;

use super::{GeometryData, MorphTarget, Topology};
use crate::Result;
use crate::error::require;

impl GeometryData {
    /// Replaces the tangents with those of MikkTSpace, for a normal texture that uses one set of coordinates.
    /// A vertex whose triangles need different tangents is split, and the new vertices come after the others.
    ///
    /// ```
    /// # use shaderpact_runtime::{glam::*, *};
    /// let mut quad = shapes::quad(Vec2::ONE);
    /// quad.generate_tangents(0)?;
    /// assert_eq!(quad.tangents, [vec4(1.0, 0.0, 0.0, 1.0); 4]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn generate_tangents(&mut self, uv_set: usize) -> Result<()> {
        self.check_and_complete()?;
        require!(
            self.can_have_tangents(uv_set),
            "tangents need triangles with normals and coordinates in set {uv_set}"
        );
        let mut corners = Corners { data: self, uv_set, tangents: vec![Vec4::ZERO; self.indices.len()] };
        bevy_mikktspace::generate_tangents(&mut corners).map_err(|cause| crate::Error::Invalid(cause.to_string()))?;
        let per_corner = corners.tangents;

        let mut tangents = vec![None; self.positions.len()];
        let mut copies = FxHashMap::default();
        let mut originals = Vec::new();
        for (index, tangent) in self.indices.iter_mut().zip(per_corner) {
            if *tangents[*index as usize].get_or_insert(tangent) != tangent {
                *index = *copies.entry((*index, tangent.to_array().map(f32::to_bits))).or_insert_with(|| {
                    originals.push(*index);
                    tangents.push(Some(tangent));
                    tangents.len() as u32 - 1
                });
            }
        }
        self.copy_vertices(&originals);
        self.tangents = tangents.into_iter().map(Option::unwrap_or_default).collect();
        Ok(())
    }

    pub(crate) fn can_have_tangents(&self, uv_set: usize) -> bool {
        let mapped = self.uvs.get(uv_set).is_some_and(|uvs| !uvs.is_empty());
        self.topology == Topology::Triangles && !self.normals.is_empty() && mapped
    }

    /// Appends a copy of each of these vertices, with every attribute except the tangent.
    fn copy_vertices(&mut self, originals: &[u32]) {
        let Self {
            positions,
            normals,
            uvs,
            colours,
            influences,
            morph_targets,
            tangents: _,
            topology: _,
            indices: _,
            _non_exhaustive: _,
        } = self;
        morph_targets.iter_mut().for_each(|target| target.copy_vertices(originals, positions.len() as u32));
        append_copies(positions, originals);
        append_copies(normals, originals);
        append_copies(colours, originals);
        uvs.iter_mut().for_each(|uvs| append_copies(uvs, originals));
        for set in influences {
            append_copies(&mut set.joints, originals);
            append_copies(&mut set.weights, originals);
        }
    }
}

impl MorphTarget {
    fn copy_vertices(&mut self, originals: &[u32], first_copy: u32) {
        let entries = if self.vertices.is_empty() {
            originals.to_vec()
        } else {
            let entry_of = |(original, copy)| Some((self.vertices.binary_search(original).ok()? as u32, copy));
            let (entries, copies): (Vec<u32>, Vec<u32>) =
                originals.iter().zip(first_copy..).filter_map(entry_of).unzip();
            self.vertices.extend(copies);
            entries
        };
        for list in [&mut self.positions, &mut self.normals, &mut self.tangents] {
            append_copies(list, &entries);
        }
    }
}

/// Appends a copy of each of these entries. An empty list stays empty.
fn append_copies<T: Copy>(list: &mut Vec<T>, entries: &[u32]) {
    if !list.is_empty() {
        entries.iter().for_each(|&entry| list.push(list[entry as usize]));
    }
}

struct Corners<'a> {
    data: &'a GeometryData,
    uv_set: usize,
    /// One tangent for each index. It is zero where the texture coordinates have no area.
    tangents: Vec<Vec4>,
}

impl Corners<'_> {
    fn vertex(&self, face: usize, corner: usize) -> usize {
        self.data.indices[face * 3 + corner] as usize
    }
}

impl bevy_mikktspace::Geometry for Corners<'_> {
    fn num_faces(&self) -> usize {
        self.data.indices.len() / 3
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.data.positions[self.vertex(face, corner)].into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.data.normals[self.vertex(face, corner)].normalize_or_zero().into()
    }

    /// MikkTSpace's second axis points up the image, and glTF's points down.
    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        let uv = self.data.uvs[self.uv_set][self.vertex(face, corner)];
        [uv.x, -uv.y]
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        let tangent = space.map(|space| Vec4::from(space.tangent_encoded()));
        self.tangents[face * 3 + corner] = tangent.filter(|tangent| tangent.is_finite()).unwrap_or_default();
    }
}
