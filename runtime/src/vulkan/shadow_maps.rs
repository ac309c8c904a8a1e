//! The five array images. Each gains layers as lights appear, and keeps what its old layers held.

use std::sync::Arc;

use ash::vk::{self, ImageUsageFlags as Usage};

use super::commands::{Commands, Use};
use super::context::{Context, Owned};
use super::descriptors::Write;
use super::memory::{Image, ImageShape};
use super::targets::DEPTH_FORMAT;
use crate::contract as c;
use crate::plan::{Family, ShadowPlan};
use crate::{Result, ShadowSizes};

pub(super) struct ShadowMap {
    /// A view of each layer alone.
    pub layers: Vec<Owned<vk::ImageView>>,
    pub image: Image,
}

impl ShadowMap {
    fn new(context: &Arc<Context>, shape: ImageShape) -> Result<Self> {
        let (image, all) = (Image::new(context, shape)?, shape.all());
        let layers = (0..all.layer_count)
            .map(|layer| shape.view(context, *image.raw, all.base_array_layer(layer).layer_count(1)));
        Ok(Self { layers: layers.collect::<Result<_>>()?, image })
    }
}

pub(super) struct ShadowMaps {
    /// By family. One that has never had a view is a single texel, since a descriptor needs an image.
    pub maps: Vec<ShadowMap>,
    sizes: ShadowSizes,
    comparing: Owned<vk::Sampler>,
}

/// A cascade's depth spans no more than its width, so 16 bits resolve a small part of a texel. Perspective depth
/// needs a float.
fn shape(family: Family, size: u32, layers: u32) -> ImageShape {
    let format = if family.is_orthographic() { vk::Format::D16_UNORM } else { DEPTH_FORMAT };
    let usage = Usage::DEPTH_STENCIL_ATTACHMENT | Usage::SAMPLED | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
    ImageShape { layers: Some(layers), ..ImageShape::flat(format, usage, [size; 2]) }
}

impl ShadowMaps {
    pub fn new(context: &Arc<Context>, sizes: ShadowSizes) -> Result<Self> {
        let info = vk::SamplerCreateInfo::default()
            .mag_filter(vk::Filter::LINEAR)
            .min_filter(vk::Filter::LINEAR)
            .address_mode_u(vk::SamplerAddressMode::CLAMP_TO_EDGE)
            .address_mode_v(vk::SamplerAddressMode::CLAMP_TO_EDGE)
            .compare_enable(true)
            .compare_op(vk::CompareOp::GREATER_OR_EQUAL);
        // SAFETY: plain creation.
        let comparing = context.own(unsafe { context.device.create_sampler(&info, None) })?;
        let maps =
            Family::ALL.iter().map(|&family| ShadowMap::new(context, shape(family, 1, 1))).collect::<Result<_>>()?;
        Ok(Self { maps, sizes, comparing })
    }

    pub fn grow(&mut self, commands: &mut Commands, plan: &ShadowPlan) -> Result<()> {
        for ((family, map), plan) in Family::ALL.into_iter().zip(&mut self.maps).zip(&plan.families) {
            let size = family.size(&self.sizes);
            let held = map.image.shape.layers.filter(|_| map.image.shape.size == [size; 2]).unwrap_or(0);
            if plan.layer_count() <= held {
                continue;
            }
            let ahead = (held + held / 4).min((family.slots() * family.unit()) as u32);
            let larger = ShadowMap::new(&commands.context, shape(family, size, plan.layer_count().max(ahead)))?;
            let retired = std::mem::replace(map, larger);
            if held > 0 {
                let (old, image) = (&retired.image, &map.image);
                commands.prepare([(old, Use::COPY_FROM), (image, Use::COPY_TO)]);
                let region = vk::ImageCopy::default().src_subresource(old.shape.level(0)).extent(old.shape.extent(0));
                let region = [region.dst_subresource(old.shape.level(0))];
                let (from, to) = (Use::COPY_FROM.layout, Use::COPY_TO.layout);
                // SAFETY: recording; the images differ only in that the new one has more layers.
                unsafe { commands.device().cmd_copy_image(commands.raw, *old.raw, from, *image.raw, to, &region) };
            }
            commands.retire(retired);
        }
        Ok(())
    }

    pub fn writes(&self, exact: vk::Sampler) -> [Write; 6] {
        let map = |binding, family: Family, sampler| {
            Write::sampled(binding, [(*self.maps[family as usize].image.view, sampler)])
        };
        [
            map(c::CASCADE_MAP_BINDING, Family::Cascade, *self.comparing),
            map(c::WORLD_ONLY_MAP_BINDING, Family::WorldOnly, *self.comparing),
            map(c::SELF_MAP_BINDING, Family::SelfShadow, *self.comparing),
            map(c::SPOT_MAP_BINDING, Family::Spot, *self.comparing),
            map(c::POINT_MAP_BINDING, Family::Point, *self.comparing),
            map(c::CASCADE_DEPTH_BINDING, Family::Cascade, exact),
        ]
    }
}
