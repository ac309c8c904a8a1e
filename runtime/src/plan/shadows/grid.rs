//! How a view is cut into tiles, and the sizes that it may have.

use glam::{UVec2, Vec2};

use super::{Family, Rect};
use crate::contract::{SHADOW_TILE_APRON, SHADOW_TILES_ACROSS};

/// Neighbouring tiles share this many texels, so that a filter never leaves the tile that holds its middle.
const OVERLAP: u32 = 2 * SHADOW_TILE_APRON as u32;
/// The least width of a tile or a view. A narrower one would be mostly border.
const MIN_WIDTH: u32 = 32;

/// A square view in square tiles. Both widths are in texels.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Grid {
    pub size: u32,
    pub tile: u32,
}

impl Grid {
    /// Returns the sizes that a view of a family may have, from the smallest to about `largest`. They share one tile
    /// size.
    ///
    /// Smaller tiles follow what can be seen more closely, but a caster is drawn once for each tile that it overlaps.
    pub fn choices(family: Family, largest: u32) -> Vec<Self> {
        // The tile's width is in sixteenths of the largest size, and the views' widths are in half tiles.
        let (sixteenths, halves): (u64, &[u32]) = match family {
            Family::Cascade | Family::WorldOnly => (3, &[4, 6, 8, 2 * SHADOW_TILES_ACROSS as u32]),
            Family::SelfShadow => (8, &[1, 2, 3, 4]),
            Family::Spot => (4, &[1, 2, 3, 4, 6, 8]),
            Family::Point => (4, &[2, 3, 4, 6, 8]),
        };
        let tile = ((u64::from(largest) * sixteenths / 16) as u32).max(MIN_WIDTH);
        // A cascade moves by whole tiles, so one tile of its width is slack.
        let widest = largest.saturating_add(if family.is_cascaded() { tile } else { 0 });
        let sizes = halves.iter().map(|&halves| (tile - OVERLAP).saturating_mul(halves) / 2 + OVERLAP);
        sizes.filter(|size| (MIN_WIDTH..=widest).contains(size)).map(|size| Self { size, tile }).collect()
    }

    pub fn single(size: u32) -> Self {
        Self { size, tile: size }
    }

    /// Returns the distance in texels from the start of one tile to the start of the next.
    pub fn stride(self) -> u32 {
        self.tile - OVERLAP
    }

    pub fn across(self) -> u32 {
        (self.size - OVERLAP).div_ceil(self.stride())
    }

    pub fn tile_count(self) -> usize {
        self.across().pow(2) as usize
    }

    /// Returns the column and row of each tile, row by row.
    pub fn cells(self) -> impl Iterator<Item = UVec2> {
        (0..self.across()).flat_map(move |row| (0..self.across()).map(move |column| UVec2::new(column, row)))
    }

    /// Returns a tile's first texel in the view.
    pub fn corner(self, cell: UVec2) -> UVec2 {
        cell * self.stride()
    }

    /// Returns the width and height of the part of the view that a tile holds.
    pub fn extent(self, cell: UVec2) -> UVec2 {
        (self.size - self.corner(cell)).min(UVec2::splat(self.tile))
    }

    /// Returns the texels of the view that a tile holds.
    pub fn rect(self, cell: UVec2) -> Rect {
        Rect { min: self.corner(cell), max: self.corner(cell) + self.extent(cell) }
    }

    pub fn to_clip(self, texels: Vec2) -> Vec2 {
        texels * (2.0 / self.size as f32) - 1.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn at_every_size_the_tiles_reach_the_end_of_the_view_and_fit_the_shaders_table() {
        for (family, largest) in Family::ALL.into_iter().flat_map(|family| (64..4200).map(move |size| (family, size))) {
            let choices = Grid::choices(family, largest);
            assert!(choices.last().is_some_and(|grid| grid.size * 3 > largest * 2), "{family:?} at {largest}");
            for grid in choices {
                let last = grid.cells().last().unwrap();
                assert_eq!(grid.corner(last) + grid.extent(last), UVec2::splat(grid.size));
                assert!(grid.across() <= SHADOW_TILES_ACROSS as u32 && grid.extent(last).x > OVERLAP, "{grid:?}");
            }
        }
    }
}
