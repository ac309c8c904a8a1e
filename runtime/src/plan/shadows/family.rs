//! The five families of shadow views.

use crate::ShadowSizes;
use crate::contract::{self as c, as_usize};

/// Each family is one array image, with a layer for each tile of its views.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Family {
    Cascade,
    WorldOnly,
    SelfShadow,
    Spot,
    Point,
}

impl Family {
    pub const ALL: [Self; 5] = [Self::Cascade, Self::WorldOnly, Self::SelfShadow, Self::Spot, Self::Point];

    pub fn valid_bit(self) -> u32 {
        (match self {
            Self::Cascade => c::SHADOW_MAP_VALID_CASCADES,
            Self::WorldOnly => c::SHADOW_MAP_VALID_WORLD_ONLY,
            Self::SelfShadow => c::SHADOW_MAP_VALID_SELF,
            Self::Spot => c::SHADOW_MAP_VALID_SPOT,
            Self::Point => c::SHADOW_MAP_VALID_POINT,
        }) as u32
    }

    /// Returns the index of its first entry in a camera's table of views.
    pub fn matrix_base(self) -> usize {
        match self {
            Self::Cascade => as_usize::SHADOW_CASCADE_MATRIX_BASE,
            Self::WorldOnly => as_usize::SHADOW_WORLD_ONLY_MATRIX_BASE,
            Self::SelfShadow => as_usize::SHADOW_SELF_MATRIX_BASE,
            Self::Spot => as_usize::SHADOW_SPOT_MATRIX_BASE,
            Self::Point => as_usize::SHADOW_POINT_MATRIX_BASE,
        }
    }

    /// Returns the number of views in one slot. A receiver chooses among them, so they exist all together or not at
    /// all.
    pub fn views_per_slot(self) -> usize {
        match self {
            Self::Cascade | Self::WorldOnly => as_usize::SHADOW_CASCADE_COUNT,
            Self::SelfShadow | Self::Spot => 1,
            Self::Point => as_usize::CUBE_FACE_COUNT,
        }
    }

    /// Returns the number of slots that one camera has.
    pub fn slots(self) -> usize {
        match self {
            Self::Cascade | Self::WorldOnly => 1,
            Self::SelfShadow => as_usize::MAX_SELF_SHADOW_CASTERS,
            Self::Spot => as_usize::MAX_SPOT_SHADOW_CASTERS,
            Self::Point => as_usize::MAX_POINT_SHADOW_CASTERS,
        }
    }

    pub fn size(self, sizes: &ShadowSizes) -> u32 {
        match self {
            Self::Cascade | Self::WorldOnly => sizes.cascade,
            Self::SelfShadow => sizes.character,
            Self::Spot => sizes.spot,
            Self::Point => sizes.point,
        }
    }

    /// The sun's views are orthographic. Casters in front of their near plane are clamped onto it.
    pub fn is_orthographic(self) -> bool {
        matches!(self, Self::Cascade | Self::WorldOnly | Self::SelfShadow)
    }

    /// Returns the size of a layer of this width, in 16-bit depth or in floats.
    pub fn layer_bytes(self, size: u32) -> u64 {
        u64::from(size).pow(2).saturating_mul(if self.is_orthographic() { 2 } else { 4 })
    }

    pub fn is_cascaded(self) -> bool {
        matches!(self, Self::Cascade | Self::WorldOnly)
    }

    pub fn takes(self, skinned: bool) -> bool {
        match self {
            Self::WorldOnly => !skinned,
            Self::SelfShadow => skinned,
            Self::Cascade | Self::Spot | Self::Point => true,
        }
    }
}
