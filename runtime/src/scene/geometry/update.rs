//! Geometry that changes from frame to frame, and so is not worth simplifying.

use glam::{Vec2, Vec3, Vec4};

use super::{DrawIndices, Geometry, GeometryData, Topology};
use crate::Result;

/// The vertices of a geometry, to change in place. A list that the geometry lacks is empty.
#[derive(Debug)]
#[non_exhaustive]
pub struct Vertices<'a> {
    /// Before morphing and skinning.
    pub positions: &'a mut [Vec3],
    /// They stay as they were unless they are written or [recomputed](Self::recompute_normals).
    pub normals: &'a mut [Vec3],
    /// With the bitangent's sign in `w`.
    pub tangents: &'a mut [Vec4],
    /// Two sets of texture coordinates.
    pub uvs: [&'a mut [Vec2]; 2],
    /// Linear, from 0 to 1.
    pub colours: &'a mut [Vec4],
    /// The indices, which are left empty for lines and points.
    triangles: &'a [u32],
}

impl Vertices<'_> {
    /// Gives each vertex the area-weighted mean normal of its triangles. Separate vertices at one position keep their
    /// crease.
    pub fn recompute_normals(&mut self) {
        if self.normals.is_empty() || self.triangles.is_empty() {
            return;
        }
        self.normals.fill(Vec3::ZERO);
        for corners in self.triangles.chunks_exact(3) {
            let [a, b, c] = [0, 1, 2].map(|corner| self.positions[corners[corner] as usize]);
            let face = (b - a).cross(c - a);
            corners.iter().for_each(|&vertex| self.normals[vertex as usize] += face);
        }
        self.normals.iter_mut().for_each(|normal| *normal = normal.normalize_or_zero());
    }
}

impl Geometry {
    /// Returns a geometry with the same triangles and changed vertices. It is quick enough to call for every frame.
    ///
    /// It has no simpler versions, so every view draws all its triangles, and it hides no other mesh from the camera.
    /// For a shape that has come to rest, `Geometry::new(geometry.data().clone())` makes them again.
    ///
    /// ```
    /// # use shaderpact_runtime::{glam::*, *};
    /// let flat = Geometry::new(shapes::plane(Vec2::ONE))?;
    /// let ramp = flat.with_vertices(|vertices| {
    ///     vertices.positions.iter_mut().for_each(|position| position.y = position.x);
    ///     vertices.recompute_normals();
    /// })?;
    /// assert!(ramp.data().normals[0].abs_diff_eq(vec3(-1.0, 1.0, 0.0).normalize(), 1e-6));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn with_vertices(&self, change: impl FnOnce(&mut Vertices)) -> Result<Self> {
        let mut data = self.data().clone();
        change(&mut Vertices {
            positions: &mut data.positions,
            normals: &mut data.normals,
            tangents: &mut data.tangents,
            uvs: data.uvs.each_mut().map(Vec::as_mut_slice),
            colours: &mut data.colours,
            triangles: if data.topology == Topology::Triangles { &data.indices } else { &[] },
        });
        data.check_vertices()?;
        // The order that suits the vertex cache does not depend on where the vertices are.
        let original = self.draw_indices();
        let full = &original.shadow_levels[0].range;
        let indices = DrawIndices::unsimplified(&original.all[full.start as usize..full.end as usize]);
        Ok(Self::from_parts(data, indices))
    }

    /// Like [`new`](Self::new), for a shape whose triangles change too: they keep their order, and are not simplified.
    pub fn transient(mut data: GeometryData) -> Result<Self> {
        data.check_and_complete()?;
        let indices = DrawIndices::unsimplified(&data.indices);
        Ok(Self::from_parts(data, indices))
    }
}
