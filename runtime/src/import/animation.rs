//! From glTF animations to clips.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::accessor::Source;
use super::schema::{Animation, Channel, Whole};
use super::{Context, invalid, item};
use crate::Result;
use crate::error::require;
use crate::model::blueprint::{Node, label};
use crate::model::clip::{Clip, Property, Track};

pub fn clips(source: &Source, places: &[usize], nodes: &[Node]) -> Result<Vec<Clip>> {
    let mut reader = Reader { source, places, nodes, lists: FxHashMap::default() };
    let clip = |(index, animation): (usize, &Animation)| {
        let mut tracks = Vec::new();
        for (at, channel) in animation.channels.iter().enumerate() {
            let place = || format!("{}, channel {at}", label("animation", index, &animation.name));
            tracks.extend(reader.track(animation, channel).within(place)?);
        }
        Ok(Clip::new(animation.name.clone(), tracks))
    };
    source.document.animations.iter().enumerate().map(clip).collect()
}

/// An accessor's components, and whether they never decrease.
type List = (Arc<[f32]>, bool);

struct Reader<'a> {
    source: &'a Source<'a>,
    places: &'a [usize],
    nodes: &'a [Node],
    /// The accessors read so far, by index and width. Channels often share them.
    lists: FxHashMap<(Whole, usize), List>,
}

impl Reader<'_> {
    /// `None` for a channel that animates nothing here, such as that of an optional extension.
    fn track(&mut self, animation: &Animation, channel: &Channel) -> Result<Option<Track>> {
        let Some(node) = channel.target.node else { return Ok(None) };
        let node = *item(self.places, node, "node")?;
        let (property, stored, width) = match channel.target.path.as_str() {
            "translation" => (Property::Translation, 3, 3),
            "rotation" => (Property::Rotation, 4, 4),
            "scale" => (Property::Scale, 3, 3),
            "weights" => (Property::Weights, 1, self.nodes[node].weights.len()),
            "pointer" => return Ok(None),
            other => return Err(invalid(format!("{other:?} is not a path that can be animated"))),
        };
        if width == 0 {
            return Ok(None);
        }
        let keys = item(&animation.samplers, channel.sampler, "sampler")?;
        let (times, ascending) = self.list(keys.input, 1).within(|| "input")?;
        require!(ascending, "the times in accessor {} go backwards", keys.input.0);
        let (values, _) = self.list(keys.output, stored).within(|| "output")?;
        let (found, needed) =
            (values.len() / stored, times.len() * keys.interpolation.values_per_key() * width / stored);
        require!(found == needed, "{} times need {needed} values, and there are {found}", times.len());
        Ok(Some(Track { node, property, interpolation: keys.interpolation, times, values }))
    }

    fn list(&mut self, accessor: Whole, width: usize) -> Result<List> {
        if let Some(known) = self.lists.get(&(accessor, width)) {
            return Ok(known.clone());
        }
        let numbers = match width {
            1 => self.source.read::<f32, f32>(accessor, None)?,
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
