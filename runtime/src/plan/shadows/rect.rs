//! Rectangles of texels, and lists of them that stay short.

use glam::UVec2;

/// The texels from `min` up to, but not including, `max`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Rect {
    pub min: UVec2,
    pub max: UVec2,
}

impl Rect {
    pub(super) fn area(self) -> u64 {
        (self.max - self.min).as_u64vec2().element_product()
    }

    fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    fn overlaps(self, other: Self) -> bool {
        self.min.max(other.min).cmplt(self.max.min(other.max)).all()
    }

    /// Returns the union, if that has no more texels than the two have together.
    fn cheap_union(self, other: Self) -> Option<Self> {
        Some(self.union(other)).filter(|union| union.area() <= self.area() + other.area())
    }
}

/// The part of a tile that some casters cover.
#[derive(Debug, Clone, Copy)]
pub(super) struct Region {
    pub rect: Rect,
    /// In a perspective view, the casters are at least this far along its axis, so they shadow nothing that is nearer.
    /// In an orthographic view it is 0.
    pub min_depth: f32,
}

impl Region {
    pub fn contains(self, other: Self) -> bool {
        self.rect.union(other.rect) == self.rect && self.min_depth <= other.min_depth
    }

    /// Returns the union, if that has no more texels than the two have together.
    pub fn cheap_union(self, other: Self) -> Option<Self> {
        Some(Self { rect: self.rect.cheap_union(other.rect)?, min_depth: self.min_depth.min(other.min_depth) })
    }
}

/// Adds a rectangle to a list, and joins it with any other where that adds no texels to draw.
pub(super) fn merge(rects: &mut Vec<Rect>, new: Rect) {
    join_where(rects, new, |a, b| a.cheap_union(b).is_some());
}

/// Joins rectangles until none overlap, which Vulkan requires of the regions of one copy.
pub(super) fn disjoint(rects: Vec<Rect>) -> Vec<Rect> {
    let mut joined = Vec::new();
    rects.into_iter().for_each(|rect| join_where(&mut joined, rect, Rect::overlaps));
    joined
}

fn join_where(rects: &mut Vec<Rect>, mut new: Rect, joins: impl Fn(Rect, Rect) -> bool) {
    while let Some(at) = rects.iter().position(|&old| joins(old, new)) {
        new = new.union(rects.swap_remove(at));
    }
    rects.push(new);
}
