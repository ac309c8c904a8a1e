//! Render layers: which camera sees what, and which light reaches which mesh.

use smallvec::SmallVec;

use crate::contract;

/// The highest layer that takes part in deciding which light reaches which mesh.
pub const MESH_LIGHT_INTERACTION_MAX: u32 = contract::MESH_LIGHT_INTERACTION_MAX as u32;

const _: () = assert!(
    MESH_LIGHT_INTERACTION_MAX + 2 == u16::BITS
        && contract::COMPACT_LAYER_MASK == u16::MAX as i32
        && contract::LIGHT_LAYER_SHIFT as u32 + u16::BITS == u32::BITS,
    "the low layers and the bit for all higher ones must fill a u16, in the upper half of a light's flags"
);

/// A set of layers, on a mesh, a light or a camera. The default is layer 0 alone.
///
/// A camera sees a mesh or a light when they [share a layer](Self::intersects). A light
/// [reaches](Self::reaches) a mesh when they share a layer up to [`MESH_LIGHT_INTERACTION_MAX`], or both have any
/// higher one. Up to four layers, of any numbers, are held without allocating.
///
/// ```
/// use shaderpact_runtime::RenderLayers;
///
/// let (lamp, lawn) = (RenderLayers::layer(1), RenderLayers::default());
/// assert!(!lamp.reaches(&lawn));
/// assert!(lamp.with(15).reaches(&lawn.with(16)));
/// ```
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct RenderLayers {
    /// Sorted and without duplicates, so that equal sets compare equal.
    layers: SmallVec<[u32; 4]>,
    /// The value of [`bits_compact_lossy`](Self::bits_compact_lossy).
    compact: u16,
}

impl RenderLayers {
    /// The same as the crate's [`MESH_LIGHT_INTERACTION_MAX`].
    pub const MESH_LIGHT_INTERACTION_MAX: u32 = MESH_LIGHT_INTERACTION_MAX;

    /// The empty set, which nothing sees and nothing lights.
    pub fn none() -> Self {
        Self { layers: SmallVec::new(), compact: 0 }
    }

    /// A set of one layer.
    pub fn layer(layer: u32) -> Self {
        Self::none().with(layer)
    }

    /// Returns this set with one more layer.
    #[must_use]
    pub fn with(self, layer: u32) -> Self {
        if self.contains(layer) { self } else { self.iter().chain([layer]).collect() }
    }

    /// Returns this set without one layer.
    #[must_use]
    pub fn without(self, layer: u32) -> Self {
        self.iter().filter(|&other| other != layer).collect()
    }

    /// The layers of either set.
    #[must_use]
    pub fn union(&self, other: &Self) -> Self {
        self.iter().chain(other.iter().filter(|&layer| !self.contains(layer))).collect()
    }

    /// Whether the layer is in the set.
    pub fn contains(&self, layer: u32) -> bool {
        self.layers.binary_search(&layer).is_ok()
    }

    /// The layers, ascending.
    pub fn iter(&self) -> impl Iterator<Item = u32> + '_ {
        self.layers.iter().copied()
    }

    /// Whether the sets share a layer. This is the exact test that decides what a camera sees.
    #[inline]
    pub fn intersects(&self, other: &Self) -> bool {
        const HIGH: u16 = 1 << (MESH_LIGHT_INTERACTION_MAX + 1);
        match self.compact & other.compact {
            HIGH => self.iter().any(|layer| other.contains(layer)),
            shared => shared != 0,
        }
    }

    /// Layers 0 to [`MESH_LIGHT_INTERACTION_MAX`] as bits, with the top bit set when any higher layer is present.
    pub fn bits_compact_lossy(&self) -> u16 {
        self.compact
    }

    /// Whether a light on these layers reaches a mesh on the layers `mesh`.
    pub fn reaches(&self, mesh: &Self) -> bool {
        self.bits_compact_lossy() & mesh.bits_compact_lossy() != 0
    }
}

impl Default for RenderLayers {
    fn default() -> Self {
        Self::layer(0)
    }
}

impl FromIterator<u32> for RenderLayers {
    fn from_iter<I: IntoIterator<Item = u32>>(layers: I) -> Self {
        let mut layers: SmallVec<[u32; 4]> = layers.into_iter().collect();
        layers.sort_unstable();
        layers.dedup();
        let compact = layers.iter().fold(0, |bits, &layer| bits | 1 << layer.min(MESH_LIGHT_INTERACTION_MAX + 1));
        Self { layers, compact }
    }
}

impl<const N: usize> From<[u32; N]> for RenderLayers {
    fn from(layers: [u32; N]) -> Self {
        layers.into_iter().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn low_layers_pack_verbatim_and_all_higher_ones_share_the_top_bit() {
        assert_eq!(RenderLayers::default().bits_compact_lossy(), 1);
        assert_eq!(RenderLayers::from([1, 14]).bits_compact_lossy(), 0x4002);
        assert_eq!(RenderLayers::layer(15).bits_compact_lossy(), 0x8000);
        assert_eq!(RenderLayers::from([2, 64, u32::MAX]).bits_compact_lossy(), 0x8004);
        assert_eq!(RenderLayers::none().bits_compact_lossy(), 0);
    }

    #[test]
    fn high_layers_sort_cameras_exactly_but_not_lights() {
        let mesh = RenderLayers::layer(15);
        let light = RenderLayers::layer(16);
        assert!(light.reaches(&mesh));
        assert!(!light.intersects(&mesh));
        assert!(!RenderLayers::layer(14).reaches(&mesh));
    }

    #[test]
    fn sets_are_equal_however_they_were_made() {
        assert_eq!(RenderLayers::from([9, 3, 9]), RenderLayers::layer(3).with(700).with(9).with(3).without(700));
    }

    #[test]
    fn the_usual_few_layers_do_not_allocate() {
        assert!(!RenderLayers::from([0, 1, 31, 100_000]).layers.spilled());
    }
}
