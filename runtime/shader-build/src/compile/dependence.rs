//! Combines the data flow within each hook, and through the renderer's code between them, into a shadow's dependencies.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use shaderpact_contract::Type;

use super::Error;
use super::code::{Code, Shape};
use super::flow::{self, Source, Sources};
use super::resources::{Bindings, Resource};
use crate::{Dependence, Hook, Inputs, MaterialInput};

/// Something that a hook reads.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Read {
    /// A member of its argument.
    Member(String),
    /// A range of the block's bytes, as its start and its exclusive end.
    Bytes(u32, u32),
    Texture(usize),
}

/// The inputs of each result of one hook.
pub(super) struct Results {
    members: BTreeMap<String, BTreeSet<Read>>,
    discard: Option<BTreeSet<Read>>,
}

impl Results {
    pub fn new(code: &Code, bindings: &Bindings) -> Result<Self, Error> {
        let flow = flow::analyse(code)?;
        let argument = code.pointee(code.value).expect("a variable is a pointer");
        let Shape::Struct(members) = code.shape(argument) else { unreachable!("a hook takes a struct") };
        let of_member = |(&ty, index)| vec![code.name(argument, Some(index)); code.leaves(ty)];
        let names: Vec<&str> = members.iter().zip(0..).flat_map(of_member).collect();

        let mut leaves =
            BTreeMap::from([(code.value, names.iter().map(|&name| vec![Read::Member(name.into())]).collect())]);
        leaves.extend(bindings.iter().map(|(&variable, (resource, _))| (variable, leaves_of(resource))));
        let reads = |sources: &Sources| -> BTreeSet<Read> {
            sources.iter().flat_map(|Source { variable, leaf }| &leaves[&variable][leaf]).cloned().collect()
        };
        let mut members: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
        for (&name, sources) in names.iter().zip(&flow.results) {
            members.entry(name.to_owned()).or_default().extend(reads(sources));
        }
        Ok(Self { members, discard: flow.discard.as_ref().map(reads) })
    }
}

/// Returns the reads that each leaf of a resource's variable stands for.
fn leaves_of(resource: &Resource) -> Vec<Vec<Read>> {
    match resource {
        Resource::Texture(index) => vec![vec![Read::Texture(*index)]],
        Resource::Block(members) => {
            let leaves = members.iter().flat_map(|member| bytes_of_leaves(&member.ty, member.offset));
            leaves.map(|ranges| ranges.into_iter().map(|bytes| Read::Bytes(bytes.start, bytes.end)).collect()).collect()
        }
    }
}

/// Returns the byte ranges of each leaf of a type. A leaf within an array has one range in each element.
fn bytes_of_leaves(ty: &Type, at: u32) -> Vec<Vec<Range<u32>>> {
    let one = |start: u32, size: u32| Vec::from_iter(Some(start..start + size));
    match ty {
        Type::Vector(scalar, count) => {
            (0..*count).map(|index| one(at + index * scalar.size(), scalar.size())).collect()
        }
        Type::Struct(inner) => inner.members.iter().flat_map(|it| bytes_of_leaves(&it.ty, at + it.offset)).collect(),
        Type::Array(array) => {
            let steps = (0..array.length.unwrap_or(0)).map(|index| index * array.stride);
            let repeated = |first: Range<u32>| steps.clone().map(move |step| first.start + step..first.end + step);
            let first = bytes_of_leaves(&array.element, at);
            first.into_iter().map(|ranges| ranges.into_iter().flat_map(repeated).collect()).collect()
        }
        _ => vec![one(at, ty.size())],
    }
}

/// Returns what `shaders/lib/user_fragment.glsl` makes a member of `Surface` from: the material's input, and the
/// members of `Vertex`. The mesh, the view and the time are left out.
fn origin(member: &str) -> (Option<MaterialInput>, &'static [&'static str]) {
    match member {
        "colour" => (Some(MaterialInput::Colour), &["uv", "uv1", "colour"]),
        "alpha" => (Some(MaterialInput::Alpha), &["uv", "uv1", "colour"]),
        "normal" => (Some(MaterialInput::Normal), &["uv", "uv1", "normal", "tangent"]),
        "emission" => (Some(MaterialInput::Emission), &["uv", "uv1"]),
        "roughness" => (Some(MaterialInput::Roughness), &["uv", "uv1"]),
        "metallic" => (Some(MaterialInput::Metallic), &["uv", "uv1"]),
        "occlusion" => (Some(MaterialInput::Occlusion), &["uv", "uv1"]),
        // A triangle too small for derivatives takes the vertices' normal, as does `toEye` at the eye itself.
        "faceNormal" | "toEye" | "eyeDistance" => (None, &["normal"]),
        "tangent" => (None, &["tangent"]),
        "uv" => (None, &["uv"]),
        "uv1" => (None, &["uv1"]),
        "vertexColour" => (None, &["colour"]),
        "custom" => (None, &["custom"]),
        // The inputs of a vertex's position count for the shadow anyway.
        "position" | "restPosition" | "pixel" | "frontFacing" | "inShadowView" | "time" => (None, &[]),
        _ => unreachable!("`Surface.{member}` needs a line here"),
    }
}

pub(super) fn of_shadow(results: &BTreeMap<Hook, Results>) -> Dependence {
    // A hook that is not defined leaves each member as it was.
    let made_from = |hook: Hook, members: &[&str]| -> Vec<Read> {
        let reads = |&member: &&str| match results.get(&hook) {
            Some(results) => results.members[member].clone(),
            None => [Read::Member(member.into())].into(),
        };
        members.iter().flat_map(reads).collect()
    };
    let through_both = |of_surface: Vec<Read>, of_vertex: &[&'static str]| {
        let members =
            of_surface.iter().filter_map(|read| if let Read::Member(name) = read { Some(name) } else { None });
        let (material, vertex): (Vec<_>, Vec<_>) = members.map(|name| origin(name)).unzip();
        let of_vertex = made_from(Hook::Displace, &[&vertex.concat(), of_vertex].concat());
        Inputs { material: material.into_iter().flatten().collect(), ..inputs(of_surface.into_iter().chain(of_vertex)) }
    };
    let discard = results.get(&Hook::Surface).and_then(|surface| surface.discard.clone());
    Dependence {
        position: inputs(made_from(Hook::Displace, &["position"])),
        discard: discard.map(|reads| through_both(Vec::from_iter(reads), &[])),
        alpha: through_both(made_from(Hook::Surface, &["alpha"]), &[]),
        // The material's transmission texture is read at the vertices' coordinates.
        transmission: through_both(made_from(Hook::Surface, &["colour", "metallic"]), &["uv", "uv1"]),
    }
}

fn inputs(reads: impl IntoIterator<Item = Read>) -> Inputs {
    let mut inputs = Inputs::default();
    for read in BTreeSet::from_iter(reads) {
        match (read, inputs.block.last_mut()) {
            (Read::Member(name), _) => inputs.time |= name == "time",
            (Read::Bytes(start, end), Some(last)) if last.end == start => last.end = end,
            (Read::Bytes(start, end), _) => inputs.block.push(start..end),
            (Read::Texture(index), _) => _ = inputs.textures.insert(index),
        }
    }
    inputs
}
