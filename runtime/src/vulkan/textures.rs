//! The device's copy of the textures, and a descriptor set for each combination that a material uses.

use std::collections::hash_map::Entry;
use std::sync::{Arc, mpsc};

use ash::vk;
use rustc_hash::{FxHashMap, FxHashSet};

use super::commands::Commands;
use super::context::{Context, Owned};
use super::descriptors::DescriptorArena;
use super::generated::view::D2;
use super::generated::{self, CombinedImageSampler, Float, sets};
use super::image_state::ImageState;
use super::images;
use super::memory::{Image, ImageSpec};
use super::upload;
use crate::contract::as_usize;
use crate::gather::{Classes, TextureSet};
use crate::scene::{BlockFormat, mipmaps};
use crate::{Filter, Result, Sampler, ShaderTexture, Texture, Wrap};

const ANISOTROPY: f32 = 8.0;
const SRGB_SLOTS: [usize; 4] = [
    as_usize::TEXTURE_BASE_COLOUR,
    as_usize::TEXTURE_EMISSIVE,
    as_usize::TEXTURE_SPECULAR_COLOUR,
    as_usize::TEXTURE_SHEEN_COLOUR,
];
pub(super) const USAGE: vk::ImageUsageFlags = vk::ImageUsageFlags::from_raw(
    vk::ImageUsageFlags::SAMPLED.as_raw()
        | vk::ImageUsageFlags::TRANSFER_SRC.as_raw()
        | vk::ImageUsageFlags::TRANSFER_DST.as_raw(),
);

/// A texture, and whether it is read as sRGB.
type ImageKey = (Texture, bool);

pub(super) type Set = generated::Set<sets::Material>;

/// A descriptor set that returns to the list of spares on drop. Retiring it delays that until no frame uses it.
struct PooledSet(Set, mpsc::Sender<Set>);

impl Drop for PooledSet {
    fn drop(&mut self) {
        // Sending fails only if the pool itself has been dropped.
        let _ = self.1.send(self.0);
    }
}

pub(super) struct Textures {
    sets: FxHashMap<TextureSet, PooledSet>,
    spares: (mpsc::Sender<Set>, mpsc::Receiver<Set>),
    arena: DescriptorArena,
    images: FxHashMap<ImageKey, Image>,
    samplers: FxHashMap<Sampler, Owned<generated::Sampler>>,
    /// The images and samplers that the last frame gave to users' shaders.
    user_slots: FxHashSet<(ImageKey, Sampler)>,
    /// The texture that fills empty slots.
    white: Texture,
}

impl Textures {
    pub fn new(context: &Arc<Context>) -> Result<Self> {
        Ok(Self {
            sets: FxHashMap::default(),
            spares: mpsc::channel(),
            arena: DescriptorArena::new(context),
            images: FxHashMap::default(),
            samplers: FxHashMap::default(),
            user_slots: FxHashSet::default(),
            white: Texture::new([1, 1], vec![u8::MAX; 4])?,
        })
    }

    pub fn set(&self, textures: &TextureSet) -> Set {
        self.sets[textures].0
    }

    /// Returns an uploaded texture of a user's shader, or the white texture for `None`.
    pub fn of_user(&self, texture: Option<&ShaderTexture>) -> CombinedImageSampler<D2, Float> {
        self.sampled(&texture.map_or_else(|| self.empty_slot(), user_slot))
    }

    /// Returns the descriptor of a [prepared](Self::prepare) texture. Every texture format is read as floats.
    fn sampled(&self, (key, sampler): &(ImageKey, Sampler)) -> CombinedImageSampler<D2, Float> {
        self.images[key].whole_as::<D2, Float>().sampled(*self.samplers[sampler], ImageState::SAMPLE.layout)
    }

    /// Retires the textures that no draw class or user's shader uses any more, and uploads the new ones.
    #[expect(clippy::mutable_key_type, reason = "a texture hashes by its serial number alone")]
    pub fn upload<'a>(
        &mut self,
        commands: &mut Commands,
        classes: &Classes,
        user_slots: impl Iterator<Item = &'a ShaderTexture>,
    ) -> Result<()> {
        let user_slots: FxHashSet<_> = user_slots.map(user_slot).chain([self.empty_slot()]).collect();
        if !classes.changed && user_slots == self.user_slots {
            return Ok(());
        }
        let live: FxHashSet<_> = classes.in_order().map(|(_, class)| &class.key.textures).collect();
        commands.retire(self.sets.extract_if(|textures, _| !live.contains(textures)).collect::<Vec<_>>());
        let slots = live.iter().flat_map(|textures| self.slots(textures)).chain(user_slots.iter().cloned());
        let used: FxHashSet<_> = slots.map(|(key, _)| key).collect();
        commands.retire(self.images.extract_if(|key, _| !used.contains(key)).collect::<Vec<_>>());

        for (key, sampler) in &user_slots {
            self.prepare(commands, key.clone(), *sampler)?;
        }
        self.user_slots = user_slots;
        for textures in live {
            if !self.sets.contains_key(textures) {
                let slots = self.slots(textures);
                slots.iter().cloned().try_for_each(|(key, sampler)| self.prepare(commands, key, sampler))?;
                let descriptors = sets::Material { textures: slots.each_ref().map(|slot| self.sampled(slot)) };
                let set = match self.spares.1.try_recv() {
                    // SAFETY: a set becomes a spare only once no frame uses it.
                    Ok(spare) => unsafe { Set::write(commands.device(), spare.raw(), &descriptors) },
                    Err(_) => self.arena.create(&descriptors)?,
                };
                self.sets.insert(textures.clone(), PooledSet(set, self.spares.0.clone()));
            }
        }
        Ok(())
    }

    fn slots(&self, textures: &TextureSet) -> [(ImageKey, Sampler); as_usize::MATERIAL_TEXTURE_COUNT] {
        std::array::from_fn(|slot| match textures[slot].clone() {
            Some((texture, sampler)) => ((texture, SRGB_SLOTS.contains(&slot)), sampler),
            None => self.empty_slot(),
        })
    }

    fn empty_slot(&self) -> (ImageKey, Sampler) {
        ((self.white.clone(), false), Sampler { mipmaps: None, ..Sampler::default() })
    }

    fn prepare(&mut self, commands: &mut Commands, key: ImageKey, sampler: Sampler) -> Result<()> {
        if let Entry::Vacant(entry) = self.samplers.entry(sampler) {
            entry.insert(make_sampler(&commands.context, sampler)?);
        }
        if !self.images.contains_key(&key) {
            self.add_image(commands, &key)?;
        }
        Ok(())
    }

    fn add_image(&mut self, commands: &mut Commands, key @ (texture, srgb): &ImageKey) -> Result<()> {
        use vk::Format;
        let blocks = commands.context.adapter.block_format.and_then(|format| Some((format, texture.blocks(format)?)));
        let formats = match &blocks {
            Some((BlockFormat::Bc7, _)) => [Format::BC7_UNORM_BLOCK, Format::BC7_SRGB_BLOCK],
            Some((BlockFormat::Astc, _)) => [Format::ASTC_4X4_UNORM_BLOCK, Format::ASTC_4X4_SRGB_BLOCK],
            None => [Format::R8G8B8A8_UNORM, Format::R8G8B8A8_SRGB],
        };
        let spec = ImageSpec::new_2d(formats[usize::from(*srgb)], USAGE, texture.size()).with_mipmaps();
        // The image is stored before it is filled, so that it outlives the commands even if recording fails half way.
        let image = self.images.entry(key.clone()).or_insert(Image::new(&commands.context, spec)?);
        match blocks {
            Some((_, levels)) => upload::write_image(commands, image, levels.iter().map(Vec::as_slice)),
            None => {
                let mip_levels = mipmaps::uneven_levels(texture.size(), texture.rgba(), *srgb);
                upload::write_image(
                    commands,
                    image,
                    [texture.rgba()].into_iter().chain(mip_levels.iter().map(Vec::as_slice)),
                )
            }
        }
    }
}

fn user_slot(ShaderTexture { texture, sampler, srgb }: &ShaderTexture) -> (ImageKey, Sampler) {
    ((texture.clone(), *srgb), *sampler)
}

fn make_sampler(context: &Arc<Context>, sampler: Sampler) -> Result<Owned<generated::Sampler>> {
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
        // A maximum LOD of 0.25 always selects level 0, and still lets the minification filter apply.
        .max_lod(if sampler.mipmaps.is_some() { vk::LOD_CLAMP_NONE } else { 0.25 })
        .anisotropy_enable(anisotropic)
        .max_anisotropy(if anisotropic { ANISOTROPY } else { 1.0 });
    images::sampler(context, info)
}
