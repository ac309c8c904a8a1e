//! The array images of the five shadow families. When the plan resizes one, the layers that are still valid are copied.

use std::sync::Arc;

use ash::vk::{self, ImageUsageFlags as Usage};
use glam::UVec2;

use super::commands::Commands;
use super::context::{Context, Owned};
use super::generated::view::D2Array;
use super::generated::{CombinedImageSampler, ComparisonSampler, Depth, Format, ImageView, StorageBuffer};
use super::image_state::ImageState;
use super::memory::{Image, ImageSpec};
use super::targets::DepthFormat;
use crate::Result;
use crate::contract as c;
use crate::plan::{CameraPlan, Family, ImagePlan, LayerCopy, Rect, ShadowPlan};

pub(super) struct ShadowMap {
    /// One view for each layer, if the layers are drawn in separate render passes.
    pub layers: Vec<Owned<vk::ImageView>>,
    pub image: Image,
}

impl ShadowMap {
    /// A map that needs no layers still gets a 1×1 image, since a descriptor needs one.
    fn spec(family: Family, plan: &ImagePlan) -> ImageSpec {
        // A cascade is about as deep as it is wide, so 16 bits resolve a small part of a texel. Perspective depth needs
        // a float.
        let format = if family.is_orthographic() { vk::Format::D16_UNORM } else { DepthFormat::RAW };
        let usage = Usage::DEPTH_STENCIL_ATTACHMENT | Usage::SAMPLED | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        let size = if plan.layers == 0 { 1 } else { plan.size };
        ImageSpec { layers: Some(plan.layers.max(1)), ..ImageSpec::new_2d(format, usage, [size; 2]) }
    }

    fn new(context: &Arc<Context>, family: Family, plan: &ImagePlan) -> Result<Self> {
        let spec = Self::spec(family, plan);
        let image = Image::new(context, spec)?;
        // SAFETY: the image matches `spec`, has each of these layers, and is dropped after them.
        let view =
            |layer| unsafe { spec.view(context, *image.raw, spec.full_range().base_array_layer(layer).layer_count(1)) };
        let layers = (0..if plan.has_own_passes() { plan.layers } else { 0 }).map(view);
        Ok(Self { layers: layers.collect::<Result<_>>()?, image })
    }

    fn fit(&mut self, commands: &mut Commands, family: Family, plan: &ImagePlan) -> Result<()> {
        let old = self.image.spec;
        let new = Self::spec(family, plan);
        if (old.size, old.layers) != (new.size, new.layers) {
            let retired = std::mem::replace(self, Self::new(&commands.context, family, plan)?);
            let rect = Rect { min: UVec2::ZERO, max: new.size.into() };
            if !plan.carried.is_empty() {
                commands.prepare(self.states_to_copy(&retired));
                self.copy(commands, &retired, plan.carried.iter().map(|&[from, to]| LayerCopy { from, to, rect }));
            }
            commands.retire(retired);
        }
        Ok(())
    }

    /// Returns how both images must be prepared for [`copy`](Self::copy).
    pub fn states_to_copy<'a>(&'a self, from: &'a Self) -> [(&'a Image, ImageState); 2] {
        [(&from.image, ImageState::COPY_FROM), (&self.image, ImageState::COPY_TO)]
    }

    /// Copies one or more rectangles from another map of the same format.
    ///
    /// Each region has a single layer. Within a region of many, NVIDIA's driver 580 fills some layers from the source
    /// layer before the right one.
    pub fn copy(&self, commands: &Commands, from: &Self, copies: impl Iterator<Item = LayerCopy>) {
        let layer = |layer| self.image.spec.level(0).base_array_layer(layer).layer_count(1);
        let regions = copies.map(|LayerCopy { from, to, rect: Rect { min, max } }| {
            let offset = vk::Offset3D { x: min.x as i32, y: min.y as i32, z: 0 };
            vk::ImageCopy {
                src_subresource: layer(from),
                src_offset: offset,
                dst_subresource: layer(to),
                dst_offset: offset,
                extent: vk::Extent3D { width: max.x - min.x, height: max.y - min.y, depth: 1 },
            }
        });
        let regions: Vec<_> = regions.collect();
        let source = ImageState::COPY_FROM.layout;
        let target = ImageState::COPY_TO.layout;
        // SAFETY: recording; the plan that sized both images names layers and rectangles within them.
        unsafe {
            commands.device().cmd_copy_image(commands.raw, *from.image.raw, source, *self.image.raw, target, &regions)
        };
    }
}

pub(super) struct ShadowMaps {
    /// One map for each family, as in `static_cache`.
    pub maps: Vec<ShadowMap>,
    pub static_cache: Vec<ShadowMap>,
    comparison_sampler: Owned<ComparisonSampler>,
}

impl ShadowMaps {
    pub fn new(context: &Arc<Context>) -> Result<Self> {
        let info = vk::SamplerCreateInfo::default()
            .mag_filter(vk::Filter::LINEAR)
            .min_filter(vk::Filter::LINEAR)
            .address_mode_u(vk::SamplerAddressMode::CLAMP_TO_EDGE)
            .address_mode_v(vk::SamplerAddressMode::CLAMP_TO_EDGE)
            .compare_op(vk::CompareOp::GREATER_OR_EQUAL);
        // SAFETY: plain creation.
        let comparison_sampler = context.own(unsafe { ComparisonSampler::create(&context.device, info) })?;
        let empty = || -> Result<_> {
            Family::ALL.into_iter().map(|family| ShadowMap::new(context, family, &ImagePlan::default())).collect()
        };
        Ok(Self { maps: empty()?, static_cache: empty()?, comparison_sampler })
    }

    pub fn fit(&mut self, commands: &mut Commands, plan: &ShadowPlan) -> Result<()> {
        for (family, plan) in Family::ALL.into_iter().zip(&plan.families) {
            self.maps[family as usize].fit(commands, family, &plan.map)?;
            self.static_cache[family as usize].fit(commands, family, &plan.static_cache)?;
        }
        Ok(())
    }

    pub fn whole(&self, family: Family) -> ImageView<D2Array, Depth> {
        self.maps[family as usize].image.whole_as()
    }

    pub fn compared(&self, family: Family) -> CombinedImageSampler<D2Array, Depth> {
        self.whole(family).compared(*self.comparison_sampler, ImageState::SAMPLE.layout)
    }
}

/// Stages a camera's `ShadowViews` block, up to its last tile.
pub(super) fn stage_views(commands: &mut Commands, camera: &CameraPlan) -> Result<StorageBuffer<c::ShadowViews>> {
    let views: &[u8] = bytemuck::cast_slice(&camera.shadow_views);
    assert_eq!(views.len(), std::mem::offset_of!(c::ShadowViews, shadow_tiles), "the tiles follow the views");
    commands.stage_storage(&[views, bytemuck::cast_slice(&camera.shadow_tiles)].concat())
}
