//! The device's copy of the textures, and a descriptor set for each combination that a material uses.

use std::collections::hash_map::Entry;
use std::sync::{Arc, mpsc};

use ash::vk;
use rustc_hash::{FxHashMap, FxHashSet};

use super::commands::{Commands, Use};
use super::context::{Context, Owned};
use super::descriptors::{DescriptorArena, Layouts, Set, Write};
use super::memory::{Image, ImageShape};
use super::upload;
use crate::contract::{self as c, as_usize};
use crate::gather::{Classes, TextureSet};
use crate::{Filter, Result, Sampler, Texture, Wrap};

const ANISOTROPY: f32 = 8.0;

/// A texture, and whether it is read as sRGB.
type ImageKey = (Texture, bool);

/// A set that goes back to the spares when it is dropped, which a retired one is once no frame uses it.
struct Lent(Set, mpsc::Sender<Set>);

impl Drop for Lent {
    fn drop(&mut self) {
        // If the spares are gone, so is the pool.
        let _ = self.1.send(self.0);
    }
}

pub(super) struct Textures {
    sets: FxHashMap<TextureSet, Lent>,
    spares: (mpsc::Sender<Set>, mpsc::Receiver<Set>),
    arena: DescriptorArena,
    images: FxHashMap<ImageKey, Image>,
    samplers: FxHashMap<Sampler, Owned<vk::Sampler>>,
    /// Fills the empty slots.
    white: Texture,
}

impl Textures {
    pub fn new(context: &Arc<Context>) -> Result<Self> {
        let (sets, images, samplers) = Default::default();
        let (arena, white) = (DescriptorArena::new(context), Texture::new([1, 1], vec![u8::MAX; 4])?);
        Ok(Self { sets, spares: mpsc::channel(), arena, images, samplers, white })
    }

    pub fn set(&self, textures: &TextureSet) -> Set {
        self.sets[textures].0
    }

    /// Drops what no class uses any more, and uploads what is new.
    pub fn upload(&mut self, commands: &mut Commands, layouts: &Layouts, classes: &Classes) -> Result<()> {
        if !classes.changed {
            return Ok(());
        }
        let live: FxHashSet<_> = classes.in_order().map(|(_, class)| &class.key.textures).collect();
        commands.retire(self.sets.extract_if(|textures, _| !live.contains(textures)).collect::<Vec<_>>());
        let used: FxHashSet<_> = live.iter().flat_map(|textures| self.slots(textures)).map(|(key, _)| key).collect();
        commands.retire(self.images.extract_if(|key, _| !used.contains(key)).collect::<Vec<_>>());

        for textures in live {
            if !self.sets.contains_key(textures) {
                let slots = self.slots(textures).into_iter().map(|(key, sampler)| self.prepare(commands, key, sampler));
                let write = Write::sampled(c::MATERIAL_TEXTURES_BINDING, slots.collect::<Result<Vec<_>>>()?);
                let set = self.spares.1.try_recv().or_else(|_| self.arena.allocate(layouts, c::MATERIAL_SET))?;
                self.sets.insert(textures.clone(), Lent(layouts.write(set, &[write])?, self.spares.0.clone()));
            }
        }
        Ok(())
    }

    fn slots(&self, textures: &TextureSet) -> [(ImageKey, Sampler); as_usize::MATERIAL_TEXTURE_COUNT] {
        std::array::from_fn(|slot| match textures[slot].clone() {
            Some((texture, sampler)) => {
                ((texture, matches!(slot, as_usize::TEXTURE_BASE_COLOUR | as_usize::TEXTURE_EMISSIVE)), sampler)
            }
            None => ((self.white.clone(), false), Sampler { mipmaps: None, ..Sampler::default() }),
        })
    }

    fn prepare(
        &mut self,
        commands: &mut Commands,
        key: ImageKey,
        sampler: Sampler,
    ) -> Result<(vk::ImageView, vk::Sampler)> {
        if let Entry::Vacant(place) = self.samplers.entry(sampler) {
            place.insert(make_sampler(&commands.context, sampler)?);
        }
        if !self.images.contains_key(&key) {
            let image = make_image(&commands.context, &key)?;
            fill(commands, self.images.entry(key.clone()).or_insert(image), key.0.rgba())?;
        }
        Ok((*self.images[&key].view, *self.samplers[&sampler]))
    }
}

fn make_sampler(context: &Arc<Context>, sampler: Sampler) -> Result<Owned<vk::Sampler>> {
    let filter = |filter| if filter == Filter::Linear { vk::Filter::LINEAR } else { vk::Filter::NEAREST };
    let [across, down] = sampler.wrap.map(|wrap| match wrap {
        Wrap::Repeat => vk::SamplerAddressMode::REPEAT,
        Wrap::Mirror => vk::SamplerAddressMode::MIRRORED_REPEAT,
        Wrap::Clamp => vk::SamplerAddressMode::CLAMP_TO_EDGE,
    });
    let trilinear = sampler.mipmaps == Some(Filter::Linear);
    let anisotropic =
        trilinear && [sampler.magnify, sampler.minify] == [Filter::Linear; 2] && !context.adapter.software;
    let info = vk::SamplerCreateInfo::default()
        .mag_filter(filter(sampler.magnify))
        .min_filter(filter(sampler.minify))
        .mipmap_mode(if trilinear { vk::SamplerMipmapMode::LINEAR } else { vk::SamplerMipmapMode::NEAREST })
        .address_mode_u(across)
        .address_mode_v(down)
        // A quarter still tells magnifying from minifying, and always rounds to the full image.
        .max_lod(if sampler.mipmaps.is_some() { vk::LOD_CLAMP_NONE } else { 0.25 })
        .anisotropy_enable(anisotropic)
        .max_anisotropy(if anisotropic { ANISOTROPY } else { 1.0 });
    // SAFETY: plain creation; the profile has `samplerAnisotropy`, which guarantees 16.
    context.own(unsafe { context.device.create_sampler(&info, None) })
}

fn make_image(context: &Arc<Context>, (texture, srgb): &ImageKey) -> Result<Image> {
    let format = if *srgb { vk::Format::R8G8B8A8_SRGB } else { vk::Format::R8G8B8A8_UNORM };
    let usage = vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST;
    let size @ [width, height] = texture.size();
    Image::new(context, ImageShape { levels: width.max(height).ilog2() + 1, ..ImageShape::flat(format, usage, size) })
}

/// Copies the pixels in, and halves each level into the next.
fn fill(commands: &mut Commands, image: &Image, rgba: &[u8]) -> Result<()> {
    upload::make_room(commands)?;
    let (from, shape, raw) = (commands.stage(rgba)?, image.shape, *image.raw);
    let (source, target) = (Use::COPY_FROM.layout, Use::COPY_TO.layout);
    commands.prepare([(image, Use::COPY_TO)]);
    let region = vk::BufferImageCopy::default().buffer_offset(from.offset).image_subresource(shape.level(0));
    let region = [region.image_extent(shape.extent(0))];
    // SAFETY: recording; the texture has exactly these bytes.
    unsafe { commands.device().cmd_copy_buffer_to_image(commands.raw, from.buffer, raw, target, &region) };
    for level in 0..shape.levels {
        let range = shape.all().base_mip_level(level).level_count(1);
        commands.image_barriers(&[Use::COPY_TO.then(Use::COPY_FROM, raw, range)]);
        if level + 1 < shape.levels {
            let blit = vk::ImageBlit {
                src_subresource: shape.level(level),
                src_offsets: [Default::default(), shape.corner(level)],
                dst_subresource: shape.level(level + 1),
                dst_offsets: [Default::default(), shape.corner(level + 1)],
            };
            // SAFETY: recording; both levels exist, and every device can blit and filter both formats.
            unsafe {
                commands.device().cmd_blit_image(commands.raw, raw, source, raw, target, &[blit], vk::Filter::LINEAR)
            };
        }
    }
    image.last_use.set(Use::COPY_FROM);
    commands.prepare([(image, Use::SAMPLE)]);
    Ok(())
}
