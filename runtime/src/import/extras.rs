//! Reads `renderLayers`, `shadowLayers` and `castShadows` from `extras`, as Blender's custom properties write them.

use serde::Deserialize;
use serde_json::Value;

use super::invalid;
use super::schema::WholeNumber;
use crate::{RenderLayers, Result};

/// Reads a list of layers, or a single one. Blender writes a float property's whole numbers as `2.0`.
pub fn layers(extras: &Value, key: &str) -> Result<Option<RenderLayers>> {
    let Some(value) = extras.get(key) else { return Ok(None) };
    let list = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    let layers = list.iter().map(|layer| WholeNumber::deserialize(layer).map(|layer| layer.0 as u32));
    let expected = "a list of whole numbers from 0, such as [0, 2]";
    layers.collect::<Result<_, _>>().map(Some).map_err(|_| refusal(key, expected, value))
}

/// Reads the node's value, or else that of its mesh or light. Blender writes an integer property as 0 or 1.
pub fn cast_shadows(node: &Value, object: &Value) -> Result<bool> {
    const KEY: &str = "castShadows";
    let Some(value) = node.get(KEY).or(object.get(KEY)) else { return Ok(true) };
    let number = value.as_f64().filter(|number| [0.0, 1.0].contains(number));
    value.as_bool().or(number.map(|number| number == 1.0)).ok_or_else(|| refusal(KEY, "true or false", value))
}

fn refusal(key: &str, expected: &str, value: &Value) -> crate::Error {
    invalid(format!("extras.{key} must be {expected}, and is {:.80}", value.to_string()))
}
