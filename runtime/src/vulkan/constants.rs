//! The specialization constants of a pipeline.

use ash::vk;

use crate::contract as c;
use crate::{DebugView, Settings, ShadowFilter};

/// A pass sets those that its shaders read and leaves the rest, so that other settings do not rebuild it.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Constants {
    pub group: [u32; 2],
    pub soft_shadows: bool,
    pub ssao: bool,
    pub anti_aliasing: bool,
    pub debug_view: Option<DebugView>,
    pub supersampling: u32,
    pub layers: bool,
    pub refraction: bool,
    pub user_surfaces: bool,
    pub transparent: bool,
    pub straight_alpha: bool,
    pub target_encodes_srgb: bool,
}

impl Constants {
    /// For a compute pass with a thread for each pixel.
    pub fn for_pixels() -> Self {
        Self { group: [8, 8], ..Self::default() }
    }

    /// With what a shader that samples shadows reads.
    pub fn with_filter(self, settings: &Settings) -> Self {
        Self { soft_shadows: settings.shadow_filter == ShadowFilter::Soft, ..self }
    }

    pub fn specialization(&self) -> (Vec<vk::SpecializationMapEntry>, Vec<u8>) {
        let debug_view = match self.debug_view {
            None => c::DEBUG_NONE,
            Some(DebugView::RawDepth) => c::DEBUG_RAW_DEPTH,
            Some(DebugView::Cascades) => c::DEBUG_CASCADES,
            Some(DebugView::ShadowVisibility) => c::DEBUG_SHADOW_VISIBILITY,
            Some(DebugView::Normals) => c::DEBUG_NORMALS,
            Some(DebugView::Ssao) => c::DEBUG_SSAO,
        };
        let constants = [
            (c::GROUP_WIDTH_ID, self.group[0]),
            (c::GROUP_HEIGHT_ID, self.group[1]),
            (c::SOFT_SHADOWS_ID, self.soft_shadows.into()),
            (c::SSAO_ID, self.ssao.into()),
            (c::ANTI_ALIASING_ID, self.anti_aliasing.into()),
            (c::DEBUG_VIEW_ID, debug_view as u32),
            (c::SUPERSAMPLING_ID, self.supersampling),
            (c::LAYERS_ID, self.layers.into()),
            (c::USER_SURFACES_ID, self.user_surfaces.into()),
            (c::REFRACTION_ID, self.refraction.into()),
            (c::TRANSPARENT_ID, self.transparent.into()),
            (c::STRAIGHT_ALPHA_ID, self.straight_alpha.into()),
            (c::TARGET_ENCODES_SRGB_ID, self.target_encodes_srgb.into()),
        ];
        let size = size_of::<u32>();
        let entry = |(index, &(id, _))| vk::SpecializationMapEntry {
            constant_id: id as u32,
            offset: (index * size) as u32,
            size,
        };
        let values = constants.iter().flat_map(|(_, value)| value.to_ne_bytes());
        (constants.iter().enumerate().map(entry).collect(), values.collect())
    }
}
