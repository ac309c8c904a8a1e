//! Parses the bytes of a `.gltf` or `.glb` file into its document.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::Value;

use super::schema::{Asset, Document, Preamble};
use super::{Context, invalid, refuse_unless};
use crate::Result;
use crate::error::require;

/// The limit on JSON objects. An empty one takes two bytes in the file, and can take hundreds in memory.
const MAX_OBJECTS: usize = 1 << 22;
/// The extensions that are read. Any other is refused if it is required, and otherwise named in a warning.
const SUPPORTED: &[&str] = &[
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_clearcoat",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
];

/// Returns the document, and the binary chunk if there is one. The content decides the format, not the file's name.
pub fn open(bytes: &[u8]) -> Result<(Document, Option<&[u8]>)> {
    require!(!bytes.is_empty(), "the file is empty");
    super::resources::refuse_lfs_pointer(bytes)?;
    let (json, binary) = if bytes.starts_with(b"glTF") { split_glb(bytes)? } else { (bytes, None) };
    let json =
        str::from_utf8(json).map_err(invalid).within(|| "neither binary glTF nor UTF-8 text, as glTF must be")?;
    // Some writers pad the JSON chunk with zeros.
    let json = json.trim_start_matches('\u{feff}').trim_end_matches('\0');
    let objects = json.matches('{').count();
    refuse_unless!(objects <= MAX_OBJECTS, TooLarge, "its JSON has {objects} objects, and the limit is {MAX_OBJECTS}");
    let document: Document = serde_json::from_str(json).or_else(|_| parse_through_values(json))?;
    check_support(&document.asset, &document.extensions_required)?;
    Ok((document, binary))
}

/// Parses through `serde_json::Value`, which is slower. It accepts duplicate keys, of which the last one counts as glTF
/// requires, and its errors name the path to the bad value.
fn parse_through_values(json: &str) -> Result<Document> {
    const INVALID: &str = "not valid glTF JSON";
    let values: Value = serde_json::from_str(json).or_else(|error| {
        Err(invalid(&error)).within(|| if error.is_eof() { "the JSON is truncated" } else { INVALID })
    })?;
    // An unsupported version or extension is the likelier cause of a parse error, so it is reported first.
    if let Ok(Preamble { asset, extensions_required }) = Preamble::deserialize(&values) {
        check_support(&asset, &extensions_required)?;
    }
    serde_path_to_error::deserialize(values).map_err(invalid).within(|| INVALID)
}

/// A warning for each optional extension that is not read.
pub fn ignored_extensions(document: &Document) -> impl Iterator<Item = String> {
    let ignored = document.extensions_used.iter().filter(|name| !SUPPORTED.contains(&name.as_str()));
    let distinct: BTreeSet<_> = ignored.collect();
    distinct.into_iter().map(|name| format!("the extension {name:?} is not supported, and is ignored"))
}

fn check_support(asset: &Asset, required: &[String]) -> Result<()> {
    let Asset { version, min_version } = asset;
    refuse_unless!(
        version.split('.').next() == Some("2"),
        Unsupported,
        "this is glTF {version:?}, and only glTF 2.0 is read"
    );
    let needed = min_version.as_deref().unwrap_or("2.0");
    refuse_unless!(needed == "2.0", Unsupported, "it needs glTF {needed:?}, and only glTF 2.0 is read");
    let unknown: Vec<_> = required.iter().filter(|name| !SUPPORTED.contains(&name.as_str())).collect();
    refuse_unless!(
        unknown.is_empty(),
        Unsupported,
        "it requires the extensions {unknown:?}, which are not supported; export without them"
    );
    Ok(())
}

fn split_glb(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let word = |bytes: &[u8], at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
    let (version, length) = word(bytes, 4).zip(word(bytes, 8)).ok_or_else(|| invalid("truncated in its header"))?;
    refuse_unless!(version == 2, Unsupported, "this is binary glTF {version}, and only version 2 is read");
    require!(length <= bytes.len(), "truncated: its header says {length} bytes, and there are {}", bytes.len());
    let mut rest = bytes.get(12..length).unwrap_or_default();
    let mut json = None;
    let mut binary = None;
    while let Some(size) = word(rest, 0).filter(|_| rest.len() >= 8) {
        let chunk = rest[8..].split_at_checked(size);
        let (data, after) =
            chunk.ok_or_else(|| invalid(format!("truncated: a chunk of {size} bytes runs past the end")))?;
        match &rest[4..8] {
            b"JSON" => json = json.or(Some(data)),
            b"BIN\0" => binary = binary.or(Some(data)),
            _ => {}
        }
        rest = after;
    }
    Ok((json.ok_or_else(|| invalid("this binary glTF has no JSON chunk"))?, binary))
}
