//! Images and samplers whose Rust types carry their format and view type, so that a wrong binding does not compile.

use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::Arc;

use ash::vk;

use super::commands::Commands;
use super::context::{Context, Destroy, Owned};
use super::generated::view::D2;
use super::generated::{CombinedImageSampler, ComparisonSampler, Format, ImageView, Sampler, Texel, View};
use super::image_state::ImageState;
use super::memory::{Image, ImageSpec};
use crate::Result;

/// An image of the format `F`, whose whole view has the type `V`.
pub(super) struct Typed<F, V = D2> {
    image: Image,
    types: PhantomData<ImageView<V, F>>,
}

impl<F: Format> Typed<F> {
    pub fn new_2d(context: &Arc<Context>, usage: vk::ImageUsageFlags, size: [u32; 2]) -> Result<Self> {
        Self::new(context, ImageSpec::new_2d(F::RAW, usage, size))
    }
}

impl<F: Format, V: View> Typed<F, V> {
    pub fn new(context: &Arc<Context>, spec: ImageSpec) -> Result<Self> {
        assert!(spec.format == F::RAW, "the specification has the image's format");
        Ok(Self { image: Image::new(context, spec)?, types: PhantomData })
    }

    pub fn whole(&self) -> ImageView<V, F> {
        self.image.whole_as()
    }

    /// Returns the descriptor for sampling. The image must be [prepared](Commands::prepare) for that when it is read.
    pub fn sampled(&self, sampler: Sampler) -> CombinedImageSampler<V, F::Numbers> {
        self.whole().sampled(sampler, ImageState::SAMPLE.layout)
    }

    /// Creates a 2D view of one level of one layer. It must be dropped before the image.
    pub fn part(&self, context: &Arc<Context>, level: u32, layer: u32) -> Result<Owned<ImageView<D2, F>>> {
        let all = self.spec.full_range();
        assert!(level < all.level_count && layer < all.layer_count, "the image has that part");
        let range = all.base_mip_level(level).level_count(1).base_array_layer(layer).layer_count(1);
        // SAFETY: the image is 2D, and has this format and this part.
        context.own(unsafe { ImageView::create(&context.device, *self.raw, range) })
    }

    /// Replaces the image with an uninitialised one, if `size` differs from its own.
    pub fn resize(&mut self, commands: &mut Commands, size: [u32; 2]) -> Result<()> {
        if self.spec.size != size {
            let other = Image::new(&commands.context, ImageSpec { size, ..self.spec })?;
            commands.retire(std::mem::replace(&mut self.image, other));
        }
        Ok(())
    }
}

impl<F, V> Deref for Typed<F, V> {
    type Target = Image;

    fn deref(&self) -> &Image {
        &self.image
    }
}

impl Image {
    /// Returns the whole view of an image whose format is chosen at run time. `T` must suit every format it may have.
    pub fn whole_as<V: View, T: Texel>(&self) -> ImageView<V, T> {
        assert!(self.spec.view_type() == V::RAW, "the image has that type of view");
        ImageView::from_raw(*self.view)
    }
}

pub(super) fn sampler(context: &Arc<Context>, info: vk::SamplerCreateInfo) -> Result<Owned<Sampler>> {
    // SAFETY: plain creation; the profile has `samplerAnisotropy`, which guarantees 16.
    context.own(unsafe { Sampler::create(&context.device, info) })
}

/// Creates a trilinear sampler that clamps vertically. `across` is its horizontal address mode.
pub(super) fn smooth_sampler(context: &Arc<Context>, across: vk::SamplerAddressMode) -> Result<Owned<Sampler>> {
    let info = vk::SamplerCreateInfo::default()
        .mag_filter(vk::Filter::LINEAR)
        .min_filter(vk::Filter::LINEAR)
        .mipmap_mode(vk::SamplerMipmapMode::LINEAR)
        .address_mode_u(across)
        .address_mode_v(vk::SamplerAddressMode::CLAMP_TO_EDGE)
        .max_lod(vk::LOD_CLAMP_NONE);
    sampler(context, info)
}

macro_rules! destroy_raw {
    ($([$($generics:tt)*] $typed:ty),*) => {$(
        impl<$($generics)*> Destroy for $typed {
            unsafe fn destroy(self, context: &Context) {
                // SAFETY: the caller's promise.
                unsafe { self.raw().destroy(context) }
            }
        }
    )*};
}

destroy_raw!([] Sampler, [] ComparisonSampler, [V: View, T: Texel] ImageView<V, T>);
