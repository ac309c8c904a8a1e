//! From glTF animations to clips.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::accessor::Source;
use super::schema::{Animation, Channel, Target, WholeNumber};
use super::{Context, invalid, item, material, pointer};
use crate::Result;
use crate::error::require;
use crate::model::blueprint::{Blueprint, label};
use crate::model::clip::{Clip, Property, Track};

/// `node_places` and `material_places` say where the file's nodes and materials are in the blueprint.
pub fn add_clips(
    source: &Source,
    node_places: &[usize],
    material_places: &FxHashMap<Option<WholeNumber>, usize>,
    blueprint: &mut Blueprint,
) -> Result<()> {
    let document = source.document;
    let node_of = |node: usize| &document.nodes[blueprint.nodes[node].number];
    let lights = blueprint.lights.iter().map(|&(node, _)| node_of(node).extensions.punctual.as_ref());
    let mut reader = Reader {
        source,
        blueprint,
        node_places,
        material_places,
        light_places: places_of(lights.map(|light| light.map(|light| light.light))),
        camera_places: places_of(blueprint.viewpoints.iter().map(|view| node_of(view.node).camera)),
        lists: FxHashMap::default(),
        animated_materials: FxHashMap::default(),
        ignored: BTreeSet::new(),
    };
    let clip = |(index, animation): (usize, &Animation)| {
        let mut tracks = Vec::new();
        for (at, channel) in animation.channels.iter().enumerate() {
            let place = || format!("{}, channel {at}", label("animation", index, &animation.name));
            tracks.extend(reader.tracks(animation, channel).within(place)?);
        }
        Ok(Clip::new(animation.name.clone(), tracks))
    };
    let clips = document.animations.iter().enumerate().map(clip).collect::<Result<_>>()?;
    let Reader { animated_materials, ignored, .. } = reader;
    blueprint.clips = clips;
    for (place, index) in animated_materials {
        blueprint.factors.insert(place, material::factors(&document.materials[index.0]));
    }
    blueprint.warnings.extend(ignored.iter().map(|pointer| format!("the animation of {pointer:?} is ignored")));
    Ok(())
}

/// For each of the file's lights or cameras, those of the blueprint that were made from it.
fn places_of(origins: impl Iterator<Item = Option<WholeNumber>>) -> FxHashMap<Option<WholeNumber>, Vec<usize>> {
    let mut places = FxHashMap::<_, Vec<_>>::default();
    origins.enumerate().for_each(|(place, origin)| places.entry(origin).or_default().push(place));
    places
}

/// An accessor's components, and whether they never decrease.
type List = (Arc<[f32]>, bool);

struct Reader<'a> {
    source: &'a Source<'a>,
    blueprint: &'a Blueprint,
    node_places: &'a [usize],
    material_places: &'a FxHashMap<Option<WholeNumber>, usize>,
    light_places: FxHashMap<Option<WholeNumber>, Vec<usize>>,
    camera_places: FxHashMap<Option<WholeNumber>, Vec<usize>>,
    /// The accessors read so far, by index and width. Channels often share them.
    lists: FxHashMap<(WholeNumber, usize), List>,
    /// From their places in the blueprint to their indices in the file.
    animated_materials: FxHashMap<usize, WholeNumber>,
    /// The pointers to what is not animated here.
    ignored: BTreeSet<String>,
}

impl Reader<'_> {
    /// One for each object of the blueprint that the channel animates.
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
        let width = if property == Property::Weights { self.blueprint.nodes[first].weights.len() } else { stored };

        let keys = item(&animation.samplers, channel.sampler, "sampler")?;
        let (times, ascending) = self.list(keys.input, 1).within(|| "input")?;
        require!(ascending, "the times in accessor {} go backwards", keys.input.0);
        let (values, _) = self.list(keys.output, stored).within(|| "output")?;
        let found = values.len() / stored;
        let needed = times.len() * keys.interpolation.values_per_key() * width / stored;
        require!(found == needed, "{} times need {needed} values, and there are {found}", times.len());
        self.source.budget.spend(objects.len(), size_of::<Track>())?;
        let track = Track { object: first, property, interpolation: keys.interpolation, times, values };
        Ok(objects.into_iter().map(|object| Track { object, ..track.clone() }).collect())
    }

    /// The index in the file of what a channel animates, and the property.
    fn target(&mut self, target: &Target) -> Result<Option<(WholeNumber, Property)>> {
        match (target.path.as_str(), target.node, &target.extensions.pointer) {
            ("pointer", _, Some(extension)) => {
                let parsed = pointer::parse(&extension.pointer);
                self.ignored.extend(parsed.is_none().then(|| extension.pointer.clone()));
                Ok(parsed)
            }
            // glTF says to pass over a channel without a node, which may be that of another extension.
            ("pointer", ..) | (_, None, _) => Ok(None),
            (path, Some(node), _) => match pointer::of_node(path) {
                Some(property) => Ok(Some((node, property))),
                None => Err(invalid(format!("{path:?} is not a path that can be animated"))),
            },
        }
    }

    /// The objects of the blueprint that have this property of one of the file's. What is not shown has none.
    fn objects(&mut self, index: WholeNumber, property: Property) -> Result<Vec<usize>> {
        let document = self.source.document;
        let places = match property {
            Property::Material(_) => {
                item(&document.materials, index, "material")?;
                let place = self.material_places.get(&Some(index)).copied();
                self.animated_materials.extend(place.zip(Some(index)));
                return Ok(Vec::from_iter(place));
            }
            Property::Light(_) => {
                item(&document.extensions.punctual.lights, index, "light").and(Ok(&self.light_places))?
            }
            Property::Camera(_) => item(&document.cameras, index, "camera").and(Ok(&self.camera_places))?,
            _ => {
                let node = *item(self.node_places, index, "node")?;
                let weights = self.blueprint.nodes[node].weights.len();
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

    fn list(&mut self, accessor: WholeNumber, width: usize) -> Result<List> {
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
        let ascending = numbers.is_sorted();
        Ok(self.lists.entry((accessor, width)).or_insert((numbers.into(), ascending)).clone())
    }
}
