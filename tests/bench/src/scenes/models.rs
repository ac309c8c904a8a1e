//! Real models for the levels, copied from glTF files in a folder that the user names.

use std::path::{Path, PathBuf};

use glam::{Quat, Vec3, vec3};
use serde_json::{Value, json};
use shaderpact_runtime::{Aabb, Model};

use super::Glb;
use super::glb::LOOP_SECONDS;
use crate::method::Result;

/// The lists that all copies of a model share.
const SHARED: [&str; 7] = ["bufferViews", "accessors", "images", "samplers", "textures", "materials", "meshes"];
/// The bytes before a .glb file's JSON, and those before a chunk's data.
const GLB_HEADER: usize = 20;
const CHUNK_HEADER: usize = 8;

pub struct Models {
    pub prop: Source,
    pub character: Source,
}

impl Models {
    /// Searches a folder and its subfolders for textured models. The prop is the rigid one with the most triangles, and
    /// the character is the skinned, animated one with the most.
    pub fn find(folder: &Path) -> Result<Self> {
        let mut files = Vec::new();
        list_models(folder, &mut files).map_err(|error| format!("{}: {error}", folder.display()))?;
        files.sort();
        let open = |file: &PathBuf| Source::open(file).map_err(|error| format!("{}: {error}", file.display()));
        let sources = files.iter().map(open).collect::<std::result::Result<Vec<_>, _>>()?;
        let textured = sources.into_iter().filter(|source| !source.list("images").is_empty());
        let (rigid, skinned): (Vec<_>, Vec<_>) = textured.partition(|source| source.list("skins").is_empty());
        let animated = skinned.into_iter().filter(|source| !source.list("animations").is_empty());
        let lacks = |what| format!("{} has no textured glTF model that is {what}", folder.display());
        let prop = rigid.into_iter().max_by_key(Source::triangles).ok_or_else(|| lacks("rigid"))?;
        let character = animated.max_by_key(Source::triangles).ok_or_else(|| lacks("skinned and animated"))?;
        for (role, source) in [("prop", &prop), ("character", &character)] {
            eprintln!("The {role} is {}, of {} triangles.", source.file.display(), source.triangles());
        }
        Ok(Self { prop, character })
    }
}

fn list_models(folder: &Path, files: &mut Vec<PathBuf>) -> std::io::Result<()> {
    for entry in folder.read_dir()? {
        let path = entry?.path();
        if path.is_dir() {
            list_models(&path, files)?;
        } else if path.extension().is_some_and(|end| ["gltf", "glb"].iter().any(|one| end.eq_ignore_ascii_case(one))) {
            files.push(path);
        }
    }
    Ok(())
}

/// A glTF file whose buffers and images are its own binary chunk, or files beside it.
pub struct Source {
    file: PathBuf,
    document: Value,
    chunk: Vec<u8>,
}

impl Source {
    fn open(file: &Path) -> Result<Self> {
        let bytes = std::fs::read(file)?;
        let (text, chunk) = if bytes.starts_with(b"glTF") {
            let length = bytes.get(GLB_HEADER - CHUNK_HEADER..GLB_HEADER - 4).ok_or("it is cut short")?;
            let length = u32::from_le_bytes(length.try_into()?) as usize;
            let parts = bytes.get(GLB_HEADER..).and_then(|rest| rest.split_at_checked(length));
            let (text, rest) = parts.ok_or("it is cut short")?;
            (text, rest.get(CHUNK_HEADER..).unwrap_or_default())
        } else {
            (&bytes[..], &[][..])
        };
        Ok(Self { file: file.to_owned(), document: serde_json::from_slice(text)?, chunk: chunk.to_vec() })
    }

    fn list(&self, kind: &str) -> &[Value] {
        items(&self.document[kind])
    }

    fn triangles(&self) -> usize {
        let primitives = self.list("meshes").iter().flat_map(|mesh| items(&mesh["primitives"]));
        let corners =
            |primitive: &Value| primitive.get("indices").unwrap_or(&primitive["attributes"]["POSITION"]).clone();
        primitives.map(|primitive| number(&self.document["accessors"][number(&corners(primitive))]["count"]) / 3).sum()
    }

    /// Returns the contents of a buffer or an image.
    fn bytes(&self, object: &Value) -> Result<Vec<u8>> {
        match object["uri"].as_str() {
            None => Ok(self.chunk.clone()),
            Some(uri) if uri.starts_with("data:") => {
                Err(format!("{} has a data URI; convert it to .glb", self.file.display()).into())
            }
            Some(uri) => std::fs::read(self.file.with_file_name(uri)).map_err(|error| format!("{uri}: {error}").into()),
        }
    }

    /// Adds the data that all its copies share. Lights, cameras and extensions are left out, since the peers differ on
    /// them.
    pub fn add_to(&self, glb: &mut Glb) -> Result<Prefab<'_>> {
        let bounds = Model::load(&self.file)?.bounds();
        let buffers = self.list("buffers").iter().map(|buffer| self.bytes(buffer)).collect::<Result<Vec<_>>>()?;
        let first = SHARED.map(|kind| glb.count(kind));
        let [views, accessors, images, samplers, textures, materials, meshes] = first;
        let contents = |view: &Value| &buffers[number(&view["buffer"])][number(&view["byteOffset"])..];
        for view in self.list("bufferViews") {
            let copy = glb.view(&contents(view)[..number(&view["byteLength"])]);
            view.get("byteStride").inspect(|&stride| glb.document["bufferViews"][copy]["byteStride"] = stride.clone());
        }
        for (kind, references) in [
            ("accessors", &[("bufferView", views)][..]),
            ("samplers", &[]),
            ("textures", &[("source", images), ("sampler", samplers)]),
            ("materials", &[("index", textures)]),
            (
                "meshes",
                &[("material", materials), ("indices", accessors), ("attributes", accessors), ("targets", accessors)],
            ),
        ] {
            self.list(kind).iter().for_each(|object| _ = glb.add(kind, renumbered(object, references)));
        }
        for image in self.list("images") {
            let mut copy = renumbered(image, &[("bufferView", views)]);
            if image.get("uri").is_some() {
                let bytes = self.bytes(image)?;
                copy =
                    json!({ "bufferView": glb.view(&bytes), "mimeType": image::guess_format(&bytes)?.to_mime_type() });
            }
            glb.add("images", copy);
        }

        let floats = |accessor: &Value| {
            let accessor = &self.document["accessors"][number(accessor)];
            let bytes = &contents(&self.document["bufferViews"][number(&accessor["bufferView"])]);
            let width = accessor["type"].as_str().and_then(|ty| ty.strip_prefix("VEC")?.parse().ok()).unwrap_or(1);
            let bytes = &bytes[number(&accessor["byteOffset"])..][..number(&accessor["count"]) * width * 4];
            bytemuck::pod_collect_to_vec::<u8, f32>(bytes)
        };
        let clip = &self.document["animations"][0];
        let track = |channel: &Value| {
            let sampler = &clip["samplers"][number(&channel["sampler"])];
            let path = channel["target"]["path"].as_str().unwrap_or_default().to_owned();
            let keys = [&sampler["input"], &sampler["output"]].map(floats);
            (number(&channel["target"]["node"]), path, keys)
        };
        let tracks: Vec<_> = items(&clip["channels"]).iter().map(track).collect();
        let length = tracks.iter().filter_map(|(_, _, [times, _])| times.last().copied()).fold(1e-3, f32::max);
        let tracks = tracks.into_iter().map(|(node, path, [times, values])| {
            let accessors = repeated(glb, &times, &values, length);
            Track { node, path, accessors }
        });
        Ok(Prefab { source: self, tracks: tracks.collect(), bounds, first_accessor: accessors, first_mesh: meshes })
    }
}

/// Adds keys so that they play a whole number of times in each loop, at about their own speed. Returns the accessors of
/// the times and the values.
fn repeated(glb: &mut Glb, times: &[f32], values: &[f32], length: f32) -> [usize; 2] {
    let repeats = (LOOP_SECONDS / length).round().max(1.0) as usize;
    // Each repeat ends just before the next one starts, since times must ascend.
    let time = |repeat: usize, time: f32| [(repeat as f32 + 0.9999 * time / length) * LOOP_SECONDS / repeats as f32];
    let all_times: Vec<_> = (0..repeats).flat_map(|repeat| times.iter().map(move |&key| time(repeat, key))).collect();
    [glb.floats(&all_times), glb.float_rows(&values.repeat(repeats), values.len() / times.len())]
}

struct Track {
    node: usize,
    path: String,
    /// The accessors of the times and of the values.
    accessors: [usize; 2],
}

/// A model whose meshes and materials are in the document.
pub struct Prefab<'a> {
    source: &'a Source,
    tracks: Vec<Track>,
    bounds: Aabb,
    first_accessor: usize,
    first_mesh: usize,
}

impl Prefab<'_> {
    /// Places a copy with its base at `foot`, scaled so that its longest side is `size`. Returns its node.
    pub fn place(&self, glb: &mut Glb, foot: Vec3, turn: Quat, size: f32, animated: bool) -> usize {
        let nodes = glb.count("nodes");
        let skins = glb.count("skins");
        for node in self.source.list("nodes") {
            let mut copy = renumbered(node, &[("children", nodes), ("skin", skins), ("mesh", self.first_mesh)]);
            copy.as_object_mut().map(|fields| fields.remove("camera"));
            glb.named_node(copy);
        }
        for skin in self.source.list("skins") {
            let references = [("joints", nodes), ("skeleton", nodes), ("inverseBindMatrices", self.first_accessor)];
            glb.add("skins", renumbered(skin, &references));
        }
        for Track { node, path, accessors: [input, output] } in self.tracks.iter().filter(|_| animated) {
            let sampler = glb.sampler(*input, *output);
            glb.animate(nodes + node, path, sampler);
        }
        let scene = &self.source.document["scenes"][number(&self.source.document["scene"])];
        let roots: Vec<_> = items(&scene["nodes"]).iter().map(|root| nodes + number(root)).collect();
        let scale = size / (self.bounds.max - self.bounds.min).max_element();
        let base = vec3(self.bounds.centre().x, self.bounds.min.y, self.bounds.centre().z);
        glb.node(json!({ "children": roots, "scale": ([scale; 3]) }), foot - turn * base * scale, turn)
    }
}

/// Returns a copy without extensions, in which every number under one of the keys has that key's offset added.
fn renumbered(object: &Value, references: &[(&str, usize)]) -> Value {
    fn copy(value: &Value, references: &[(&str, usize)], offset: Option<usize>) -> Value {
        let field = |(key, value): (&String, &Value)| {
            let own = references.iter().find(|(name, _)| name == key).map(|&(_, offset)| offset);
            (key != "extensions").then(|| (key.clone(), copy(value, references, own.or(offset))))
        };
        match (value, offset) {
            (Value::Object(fields), _) => Value::Object(fields.iter().filter_map(field).collect()),
            (Value::Array(items), _) => items.iter().map(|item| copy(item, references, offset)).collect(),
            (Value::Number(_), Some(offset)) => (number(value) + offset).into(),
            _ => value.clone(),
        }
    }
    copy(object, references, None)
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// glTF's offsets and its `scene` are 0 when absent.
fn number(value: &Value) -> usize {
    value.as_u64().unwrap_or(0) as usize
}
