//! Converts glTF animations to clips.

use std::collections::BTreeSet;
use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::accessor::Source;
use super::schema::{Animation, Channel, Target, WholeNumber};
use super::{Context, invalid, item, material, pointer};
use crate::Result;
use crate::error::require;
use crate::model::clip::{Clip, Property, Track};
use crate::model::prefab::{Prefab, label};

/// `node_remap` and `material_remap` map the file's node and material indices to the prefab's.
pub fn add_clips(
    source: &Source,
    node_remap: &[usize],
    material_remap: &FxHashMap<Option<WholeNumber>, usize>,
    prefab: &mut Prefab,
) -> Result<()> {
    let document = source.document;
    let node_of = |node: usize| &document.nodes[prefab.nodes[node].number];
    let lights = prefab.lights.iter().map(|&(node, _)| node_of(node).extensions.punctual.as_ref());
    let mut reader = Reader {
        source,
        prefab,
        node_remap,
        material_remap,
        light_remap: remap_of(lights.map(|light| light.map(|light| light.light))),
        camera_remap: remap_of(prefab.cameras.iter().map(|view| node_of(view.node).camera)),
        lists: FxHashMap::default(),
        lists_by_hash: FxHashMap::default(),
        animated_materials: FxHashMap::default(),
        ignored: BTreeSet::new(),
    };
    let clip = |(index, animation): (usize, &Animation)| {
        let mut tracks = Vec::new();
        let mut duration = 0.0_f32;
        for (at, channel) in animation.channels.iter().enumerate() {
            let place = || format!("{}, channel {at}", label("animation", index, &animation.name));
            tracks.extend(reader.tracks(animation, channel).within(place)?);
            duration = duration.max(reader.end_time(animation, channel).unwrap_or(0.0));
        }
        Ok(Clip { name: animation.name.clone(), tracks, duration })
    };
    let clips = document.animations.iter().enumerate().map(clip).collect::<Result<_>>()?;
    let Reader { animated_materials, ignored, .. } = reader;
    prefab.clips = clips;
    for (place, index) in animated_materials {
        prefab.factors.insert(place, material::factors(&document.materials[index.0]));
    }
    prefab.warnings.extend(ignored.iter().map(|pointer| format!("the animation of {pointer:?} is ignored")));
    Ok(())
}

/// Maps each of the file's lights or cameras to the indices of the prefab's that were made from it.
fn remap_of(origins: impl Iterator<Item = Option<WholeNumber>>) -> FxHashMap<Option<WholeNumber>, Vec<usize>> {
    let mut places = FxHashMap::<_, Vec<_>>::default();
    origins.enumerate().for_each(|(place, origin)| places.entry(origin).or_default().push(place));
    places
}

/// The components of an accessor of keyframe times or values.
#[derive(Clone)]
struct Keyframes {
    numbers: Arc<[f32]>,
    is_ascending: bool,
}

struct Reader<'a> {
    source: &'a Source<'a>,
    prefab: &'a Prefab,
    node_remap: &'a [usize],
    material_remap: &'a FxHashMap<Option<WholeNumber>, usize>,
    light_remap: FxHashMap<Option<WholeNumber>, Vec<usize>>,
    camera_remap: FxHashMap<Option<WholeNumber>, Vec<usize>>,
    /// The accessors read so far, by index and width. Channels often share them.
    lists: FxHashMap<(WholeNumber, usize), Keyframes>,
    /// The same lists, by a hash of their numbers.
    lists_by_hash: FxHashMap<u64, Arc<[f32]>>,
    /// Maps the prefab's index of each animated material to the file's.
    animated_materials: FxHashMap<usize, WholeNumber>,
    /// The JSON pointers to properties that cannot be animated here.
    ignored: BTreeSet<String>,
}

impl Reader<'_> {
    /// Returns the time of a channel's last key. A channel that gives no track, such as one for a light that is not
    /// shown, still counts towards the length of its animation. Its errors are ignored, like the channel itself.
    fn end_time(&mut self, animation: &Animation, channel: &Channel) -> Option<f32> {
        let input = animation.samplers.get(channel.sampler.0)?.input;
        self.list(input, 1).ok()?.numbers.last().copied()
    }

    /// Returns one track for each object of the prefab that the channel animates.
    fn tracks(&mut self, animation: &Animation, channel: &Channel) -> Result<Vec<Track>> {
        let Some((index, property)) = self.target(&channel.target)? else { return Ok(Vec::new()) };
        let objects = self.objects(index, property)?;
        let Some(&first) = objects.first() else { return Ok(Vec::new()) };
        let stored = match property {
            Property::Translation | Property::Scale => 3,
            Property::Rotation => 4,
            Property::Material(property) => property.width(),
            Property::Light(property) => property.width(),
            Property::Weights | Property::Weight(_) | Property::Visible | Property::Camera(_) => 1,
        };
        let width = if property == Property::Weights { self.prefab.nodes[first].weights.len() } else { stored };

        let keys = item(&animation.samplers, channel.sampler, "sampler")?;
        let Keyframes { numbers: times, is_ascending } = self.list(keys.input, 1).within(|| "input")?;
        require!(is_ascending, "the times in accessor {} go backwards", keys.input.0);
        let values = self.list(keys.output, stored).within(|| "output")?.numbers;
        let found = values.len() / stored;
        let needed = times.len() * keys.interpolation.values_per_key() * width / stored;
        require!(found == needed, "{} times need {needed} values, and there are {found}", times.len());
        self.source.budget.spend(objects.len(), size_of::<Track>())?;
        let track = Track { object: first, property, interpolation: keys.interpolation, times, values };
        Ok(objects.into_iter().map(|object| Track { object, ..track.clone() }).collect())
    }

    /// Returns the file's index of the object that a channel animates, and the property.
    fn target(&mut self, target: &Target) -> Result<Option<(WholeNumber, Property)>> {
        match (target.path.as_str(), target.node, &target.extensions.pointer) {
            ("pointer", _, Some(extension)) => {
                let parsed = pointer::parse(&extension.pointer);
                self.ignored.extend(parsed.is_none().then(|| extension.pointer.clone()));
                Ok(parsed)
            }
            // glTF says to ignore a channel without a node, since an extension may define its target.
            ("pointer", ..) | (_, None, _) => Ok(None),
            (path, Some(node), _) => match pointer::of_node(path) {
                Some(property) => Ok(Some((node, property))),
                None => Err(invalid(format!("{path:?} is not a path that can be animated"))),
            },
        }
    }

    /// Returns the prefab's objects that were made from the file's object `index` and have this property. An object
    /// that is not shown gives none.
    fn objects(&mut self, index: WholeNumber, property: Property) -> Result<Vec<usize>> {
        let document = self.source.document;
        let places = match property {
            Property::Material(_) => {
                item(&document.materials, index, "material")?;
                let place = self.material_remap.get(&Some(index)).copied();
                self.animated_materials.extend(place.zip(Some(index)));
                return Ok(Vec::from_iter(place));
            }
            Property::Light(_) => {
                item(&document.extensions.punctual.lights, index, "light").and(Ok(&self.light_remap))?
            }
            Property::Camera(_) => item(&document.cameras, index, "camera").and(Ok(&self.camera_remap))?,
            _ => {
                let node = *item(self.node_remap, index, "node")?;
                let weights = self.prefab.nodes[node].weights.len();
                let lacks = match property {
                    Property::Weights => weights == 0,
                    Property::Weight(target) => target >= weights,
                    _ => false,
                };
                return Ok(if lacks { Vec::new() } else { vec![node] });
            }
        };
        Ok(places.get(&Some(index)).cloned().unwrap_or_default())
    }

    fn list(&mut self, accessor: WholeNumber, width: usize) -> Result<Keyframes> {
        if let Some(known) = self.lists.get(&(accessor, width)) {
            return Ok(known.clone());
        }
        let numbers = match width {
            1 => self.source.read::<f32, f32>(accessor, None)?,
            2 => self.source.read::<f32, [f32; 2]>(accessor, None)?.into_flattened(),
            3 => self.source.read::<f32, [f32; 3]>(accessor, None)?.into_flattened(),
            _ => self.source.read::<f32, [f32; 4]>(accessor, None)?.into_flattened(),
        };
        require!(
            numbers.iter().all(|number| number.is_finite()),
            "accessor {} holds a value that is not finite",
            accessor.0
        );
        let keyframes = Keyframes { is_ascending: numbers.is_sorted(), numbers: self.shared(numbers) };
        Ok(self.lists.entry((accessor, width)).or_insert(keyframes).clone())
    }

    /// Returns an earlier list with the same numbers, if there is one. Some exporters repeat the key times for every
    /// channel, and tracks that share one list also share the search for the current key.
    fn shared(&mut self, numbers: Vec<f32>) -> Arc<[f32]> {
        let hash = FxBuildHasher.hash_one(bytemuck::cast_slice::<f32, u8>(&numbers));
        let known = self.lists_by_hash.entry(hash).or_insert_with(|| numbers.as_slice().into());
        if **known == *numbers { known.clone() } else { numbers.into() }
    }
}
