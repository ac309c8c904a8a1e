//! Draws an occluder, never on a pixel that the device might leave uncovered, nor nearer than it would.
//!
//! The device rounds vertices in ways that Vulkan leaves open, so each triangle is shrunk by a margin. That would open
//! a crack along every edge. But the device leaves none between triangles that share an edge, so the strip along such
//! an edge is covered too, as far as it lies within the other four edges of the two.
//!
//! Two triangles that form a flat, convex quad are drawn as one shape, which halves the work for a wall.
//!
//! Edges are lines in homogeneous coordinates, so no triangle needs clipping.

use glam::{DMat4, DVec2, DVec3, DVec4, Vec2, Vec4Swizzles};

use super::tiles::{DepthBound, Rasterizer};
use crate::scene::Occluder;

/// Triangles are shrunk by this many pixels. Snapping to the coarsest grid that Vulkan allows, of 4 subpixel bits,
/// moves a vertex by less.
const MARGIN: f64 = 1.0 / 16.0;
/// The relative error of a depth after interpolation and storage.
const DEPTH_ERROR: f64 = 1e-4;

/// How one occluder is projected into the picture.
pub(super) struct Placement {
    /// From the mesh to `(x, y, depth, 1) × w`, with x and y in pixels.
    pub to_pixels: DMat4,
    pub size: DVec2,
    /// How far the device's arithmetic can move a vertex, in pixels where w is 1.
    pub rounding: f64,
    /// The w at the near plane.
    pub least_w: f64,
    pub double_sided: bool,
    pub mirrored: bool,
}

/// A triangle that the device will draw.
struct Face {
    vertices: [DVec4; 3],
    /// The edge opposite each corner. It is positive inside, and not yet shrunk.
    edges: [DVec3; 3],
    /// Where the near plane cuts the triangle, if it does. It is positive on the part that is drawn.
    near: Option<DVec3>,
    margin: f64,
    /// The exact depth, as a plane in pixels.
    plane: DVec3,
    depth: DepthBound,
    nearest: f32,
    /// Its bounding rectangle in pixels.
    bounds: [Vec2; 2],
    clockwise: bool,
}

impl Face {
    fn new(vertices: [DVec4; 3], placement: &Placement) -> Option<Self> {
        let [a, b, c] = vertices.map(Vec4Swizzles::xyw);
        let products = [b.cross(c), c.cross(a), a.cross(b)];
        let determinant = a.dot(products[0]);
        let clockwise = determinant > 0.0;
        if !determinant.is_normal() || (clockwise != placement.mirrored && !placement.double_sided) {
            return None;
        }
        let (bounds, least, nearest) = extent(vertices, placement.size)?;
        let weights = products.map(|product| product / determinant);
        let depth = weights[0] * vertices[0].z + weights[1] * vertices[1].z + weights[2] * vertices[2].z;
        let inverse_w = weights[0] + weights[1] + weights[2];
        let in_picture = inverse_w.z + (inverse_w.truncate() * placement.size).max(DVec2::ZERO).element_sum();
        let least_w = a.z.min(b.z).min(c.z).max(placement.least_w);
        let margin = MARGIN + placement.rounding * in_picture.clamp(0.0, least_w.recip());

        // The plane is evaluated in single precision, which errs by far less than another margin.
        let lowered = depth - DVec3::Z * 2.0 * margin * depth.truncate().abs().element_sum();
        let near = DVec3::Z * (1.0 - DEPTH_ERROR) - depth;
        let plane = (lowered * (1.0 - DEPTH_ERROR)).as_vec3();
        (plane.is_finite() && margin.is_finite()).then(|| Self {
            vertices,
            edges: weights.map(with_unit_normal),
            near: (nearest >= 1.0 - DEPTH_ERROR).then(|| with_unit_normal(near) - DVec3::Z * margin),
            margin,
            plane: depth,
            depth: DepthBound { plane, least: (least * (1.0 - DEPTH_ERROR)) as f32 },
            nearest: nearest as f32,
            bounds,
            clockwise,
        })
    }

    /// Returns the edges, shrunk by `margin`, except the one opposite the corner `but`.
    fn sides(&self, but: Option<usize>, margin: f64) -> impl Iterator<Item = DVec3> {
        let kept = (0..3).filter(move |&corner| Some(corner) != but);
        kept.map(move |corner| self.edges[corner] - DVec3::Z * margin).chain(self.near)
    }
}

/// Scales a line so that its value is a distance in pixels. One without a normal is placed far outside the picture.
fn with_unit_normal(line: DVec3) -> DVec3 {
    const FAR_OUTSIDE: f64 = 1e6;
    match line / line.truncate().length() {
        unit if unit.z.abs() < FAR_OUTSIDE => unit,
        _ => DVec3::new(1.0, 0.0, FAR_OUTSIDE.copysign(line.z)),
    }
}

/// Returns the bounding rectangle and the least and greatest depth of the part of a triangle that the near plane keeps,
/// or `None` if that part is outside the picture.
fn extent(vertices: [DVec4; 3], size: DVec2) -> Option<([Vec2; 2], f64, f64)> {
    let mut low = DVec3::MAX;
    let mut high = DVec3::MIN;
    let mut include = |vertex: DVec4| {
        let point = vertex.xyz() / vertex.w;
        low = low.min(point);
        high = high.max(point);
    };
    for (index, vertex) in vertices.into_iter().enumerate() {
        let next = vertices[(index + 1) % 3];
        let here = vertex.w - vertex.z;
        let there = next.w - next.z;
        if here > 0.0 {
            include(vertex);
        }
        if (here > 0.0) != (there > 0.0) {
            include(vertex.lerp(next, here / (here - there)));
        }
    }
    let in_picture = high.cmpgt(DVec3::ZERO).all() && low.truncate().cmplt(size).all();
    in_picture.then(|| ([low, high].map(|corner| corner.truncate().as_vec2()), low.z, high.z))
}

pub(super) fn draw(rasterizer: &mut Rasterizer, occluder: &Occluder, placement: &Placement, max_work: usize) {
    let project = |position: &glam::Vec3| placement.to_pixels * position.as_dvec3().extend(1.0);
    let vertices: Vec<DVec4> = occluder.positions.iter().map(project).collect();
    let face = |corners: [u16; 3]| Face::new(corners.map(|corner| vertices[usize::from(corner)]), placement);
    let faces = occluder.triangles.iter().enumerate().filter_map(|(at, triangle)| Some((at, face(triangle.corners)?)));
    let faces: Vec<_> = faces.collect();
    rasterizer.work += 100 + 15 * occluder.triangles.len() + 60 * faces.len();
    let mut nearest_first: Vec<_> = faces.iter().collect();
    nearest_first.sort_by(|(_, a), (_, b)| b.nearest.total_cmp(&a.nearest));

    let mut by_number: Vec<Option<&Face>> = vec![None; occluder.triangles.len()];
    faces.iter().for_each(|(number, face)| by_number[*number] = Some(face));
    // Returns the faces that share an edge with this one, and that the device draws with the same winding.
    let neighbours = |number: usize| {
        let by_number = &by_number;
        occluder.triangles[number].neighbours.into_iter().enumerate().filter_map(move |(corner, neighbour)| {
            let (other_number, its_corner) = neighbour?;
            let [one, other] = [by_number[number]?, by_number[usize::from(other_number)]?];
            let pair = Pair { one, corner, other, its_corner: its_corner.into() };
            (one.clockwise == other.clockwise).then_some((usize::from(other_number), pair))
        })
    };

    let mut drawn = vec![false; occluder.triangles.len()];
    for &(number, ref face) in nearest_first {
        let [low, high] = face.bounds;
        if drawn[number] || rasterizer.work > max_work || rasterizer.depths.hide(low, high, face.nearest) {
            continue;
        }
        let partner = neighbours(number).find(|(other, pair)| !drawn[*other] && pair.forms_quad());
        match &partner {
            Some((_, pair)) => pair.fill(rasterizer),
            None => rasterizer.fill(face.sides(None, face.margin), face.bounds, [face.depth; 2]),
        }
        let just_drawn = || partner.iter().map(|&(other, _)| other).chain([number]);
        for (_, pair) in just_drawn().flat_map(neighbours).filter(|&(other, _)| drawn[other]) {
            pair.fill_crack(rasterizer);
        }
        just_drawn().for_each(|number| drawn[number] = true);
    }
}

/// Two faces that share an edge, each with its corner opposite that edge.
struct Pair<'a> {
    one: &'a Face,
    corner: usize,
    other: &'a Face,
    its_corner: usize,
}

impl Pair<'_> {
    /// Whether the two form a flat, convex quad, so that [`fill`](Self::fill) covers as much as two triangles would.
    fn forms_quad(&self) -> bool {
        let far = self.other.vertices[self.its_corner];
        let is_convex = (0..3).all(|edge| edge == self.corner || self.one.edges[edge].dot(far.xyw()) >= 0.0);
        is_convex && (self.one.plane.dot(far.xyw()) - far.z).abs() <= DEPTH_ERROR * far.z.abs()
    }

    fn margin(&self) -> f64 {
        self.one.margin.max(self.other.margin)
    }

    /// Returns the four outer edges, shrunk. A point within them all lies in one of the two triangles.
    fn outline(&self) -> impl Iterator<Item = DVec3> {
        self.one.sides(Some(self.corner), self.margin()).chain(self.other.sides(Some(self.its_corner), self.margin()))
    }

    fn fill(&self, rasterizer: &mut Rasterizer) {
        let Self { one, other, .. } = self;
        let bounds = [one.bounds[0].min(other.bounds[0]), one.bounds[1].max(other.bounds[1])];
        rasterizer.fill(self.outline(), bounds, [one.depth, other.depth]);
    }

    /// Covers the strip that shrinking has opened between the two.
    fn fill_crack(&self, rasterizer: &mut Rasterizer) {
        let Self { one, other, .. } = self;
        // The strip is wider than the crack, so that no rounding leaves a pixel out of both.
        let shared_edge = [one.edges[self.corner], other.edges[self.its_corner]];
        let strip = shared_edge.map(|edge| DVec3::Z * 1.25 * self.margin() - edge);
        let bounds = [one.bounds[0].max(other.bounds[0]) - 1.0, one.bounds[1].min(other.bounds[1]) + 1.0];
        rasterizer.fill(self.outline().chain(strip), bounds, [one.depth, other.depth]);
    }
}
