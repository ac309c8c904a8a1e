//! Mutations that add a shader: drifted copies of the contract's blocks, structs and images, and workgroups that
//! outgrow the device.

use shaderpact_contract::{Block, BlockKind, Descriptor, DescriptorKind, Member, Scalar, Slot, Struct};

use super::{Family, Mutation};
use crate::config::Gate;
use crate::layout::is_padding;
use crate::paths::is_within;
use crate::project::Analysis;
use crate::project::tree::Edits;
use crate::read::token;
use crate::{Config, Location, Rule};

const WAIVER: &str = "remove the waiver or the `exclude` pattern that covers it";

const RENAMED: Family = Family { name: "an old copy under another name", rule: Some(Rule::Layout), advice: WAIVER };
const SECOND_STAGE: Family = Family { name: "an old copy in a second stage", rule: Some(Rule::Layout), advice: WAIVER };
const ADDRESSED: Family = Family { name: "an old struct behind an address", rule: Some(Rule::Layout), advice: WAIVER };
const REBOUND: Family = Family { name: "a copy of an image rebound", rule: Some(Rule::Binding), advice: WAIVER };
const RETYPED: Family =
    Family { name: "a copy of an image of another type", rule: Some(Rule::Binding), advice: WAIVER };
const WORKGROUP: Family = Family { name: "a workgroup too large", rule: Some(Rule::DeviceLimit), advice: WAIVER };
const ALIAS: Family = Family {
    name: "a gated image under another name",
    rule: Some(Rule::Ungated),
    advice: "declare the image in the contract, or give its gate a `set` and a `binding`",
};

const MAIN: &str = "void main() {}";

/// A shader to add to the tree.
struct Added {
    family: &'static Family,
    location: Location,
    description: String,
    extension: &'static str,
    /// What follows `#version`.
    text: String,
}

pub(super) fn mutations(config: &Config, analysis: &Analysis) -> Vec<Mutation> {
    let mut stems = analysis.outcomes.iter().map(|(job, _)| format!("{}.mutant", job.file));
    let Some(stem) = stems.find(|stem| config.shaders.iter().any(|folder| is_within(stem, &folder.path))) else {
        return Vec::new();
    };
    let contract = &analysis.contract;
    let mut added = Vec::from(workgroups(config));
    added.extend(contract.blocks.iter().flat_map(of_block));
    added.extend(contract.structs.iter().map(|declared| behind_address(declared)));
    added.extend(contract.descriptors.iter().flat_map(of_descriptor));
    added.extend(config.gates.iter().filter_map(|gate| alias(gate, analysis)));
    let mutation = |Added { family, location, description, extension, text }| {
        let file = (format!("{stem}.{extension}"), format!("#version 460\n{text}\n").into_bytes().into());
        Mutation::new(family, location, description, Edits::from([file]))
    };
    added.into_iter().map(mutation).collect()
}

pub(super) fn qualifier(Slot { set, binding }: Slot) -> String {
    format!("layout(set = {set}, binding = {binding})")
}

/// The body of a struct with members of the same names, none of which keeps its offset.
fn drifted(members: &[Member]) -> String {
    let names = members.iter().map(|member| &member.name).filter(|name| !is_padding(name));
    let names: String = names.map(|name| format!("float {name}; ")).collect();
    format!("{{ float pad[{}]; {names}}}", members.first().map_or(0, |first| first.offset) / 4 + 1)
}

/// The qualifiers before the name of a block, unless a copy would need an extension.
fn qualifiers(block: &Block) -> Option<String> {
    match block.kind {
        BlockKind::Uniform => Some(format!("{} uniform", qualifier(block.slot()?))),
        BlockKind::Storage => Some(format!("{} buffer", qualifier(block.slot()?))),
        BlockKind::Push => Some("layout(push_constant) uniform".to_owned()),
        BlockKind::Reference | BlockKind::ShaderRecord => None,
    }
}

fn of_block(block: &Block) -> Vec<Added> {
    let Some(qualifiers) = qualifiers(block) else { return Vec::new() };
    let name = &block.name;
    let members = drifted(&block.members);
    let mut added = vec![Added {
        family: &SECOND_STAGE,
        location: (&block.location).into(),
        description: format!("the vertex half of a file has an old copy of `{name}`"),
        extension: "glsl",
        text: format!("#ifdef GL_VERTEX_SHADER\n{qualifiers} {name} {members};\n{MAIN}\n#else\n{MAIN}\n#endif"),
    }];
    // With fewer names, a copy cannot be told from a shader's own block.
    if block.members.iter().filter(|member| !is_padding(&member.name)).count() > 2 {
        added.push(Added {
            family: &RENAMED,
            location: (&block.location).into(),
            description: format!("a shader has an old copy of `{name}`, called `GuardMutant`"),
            extension: "frag",
            text: format!("{qualifiers} GuardMutant {members};\n{MAIN}"),
        });
    }
    added
}

fn behind_address(declared: &Struct) -> Added {
    let name = &declared.name;
    let members = drifted(&declared.members);
    Added {
        family: &ADDRESSED,
        location: (&declared.location).into(),
        description: format!("a shader reads an old copy of `{name}` ({}) through an address", declared.packing),
        extension: "frag",
        text: format!(
            "#extension GL_EXT_buffer_reference : require\nstruct {name} {members};
             layout(buffer_reference) buffer GuardMutant {{ {name} at[]; }};
             layout(push_constant) uniform GuardPush {{ GuardMutant guardMutant; }};\n{MAIN}"
        ),
    }
}

fn of_descriptor(descriptor: &Descriptor) -> Vec<Added> {
    let Descriptor { name, location, slot, .. } = descriptor;
    let copy = |family, slot, ty: &str, how: &str| Added {
        family,
        location: location.into(),
        description: format!("a shader has `{name}` {how}"),
        extension: "frag",
        text: format!("{} {ty} {name};\n{MAIN}", qualifier(slot)),
    };
    let is_1d = descriptor.image.as_ref().is_some_and(|image| image.view == "1D");
    let other = if is_1d { "usampler3D" } else { "usampler1D" };
    let mut added = vec![copy(&RETYPED, *slot, &format!("uniform {other}"), &format!("as a `{other}`"))];
    let words = token::glsl(&location.source);
    if let Some(ty) = words.iter().rfind(|word| word.start < location.span.start) {
        // An image needs no format if it is only written.
        let access = if ty.text.contains("image") { "writeonly" } else { "" };
        let moved = Slot { binding: slot.binding.saturating_add(100), ..*slot };
        added.push(copy(&REBOUND, moved, &format!("{access} uniform {}", ty.text), &format!("at {moved}")));
    }
    added
}

fn workgroups(config: &Config) -> [Added; 2] {
    let added = |description: String, text| Added {
        family: &WORKGROUP,
        location: Location::file(&config.name),
        description,
        extension: "comp",
        text,
    };
    let rows = config.device.max_compute_work_group_invocations / 64 + 1;
    let words = config.device.max_compute_shared_memory_size / 4 + 1;
    [
        added(
            format!("a workgroup is 64 by {rows}"),
            format!("layout(local_size_x = 64, local_size_y = {rows}) in;\n{MAIN}"),
        ),
        added(
            format!("a workgroup shares {words} words"),
            format!("shared uint all[{words}];\nvoid main() {{ all[0] = 1; }}"),
        ),
    ]
}

/// A shader that reads a gate's mask, and samples the gated image under another name whatever the mask says.
fn alias(gate: &Gate, analysis: &Analysis) -> Option<Added> {
    let name = gate.image.as_ref()?;
    let (block, mask) = gate.mask.split_once('.')?;
    let block = analysis.contract.block(block)?;
    let mask = block.members.iter().find(|member| member.name == mask)?;
    let shaders = analysis.outcomes.iter().filter_map(|(_, outcome)| outcome.shader.as_ref());
    let gated = shaders.flat_map(|shader| &shader.descriptors).find(|descriptor| descriptor.name == *name)?;
    let image = gated.image.as_ref().filter(|image| image.sampled == Scalar::F32)?;
    let coordinates = match (gated.kind, &*image.view) {
        (DescriptorKind::CombinedImageSampler, "2D") => "vec2",
        (DescriptorKind::CombinedImageSampler, "2DArray" | "3D" | "Cube") => "vec3",
        (DescriptorKind::CombinedImageSampler, "CubeArray") => "vec4",
        _ => return None,
    };
    let text = format!(
        "{} {} {{ layout(offset = {}) {} {mask}; }};\n{} uniform sampler{} guardMutant;
         void main() {{ gl_FragDepth = texture(guardMutant, {coordinates}({mask})).x; }}",
        qualifiers(block)?,
        block.name,
        mask.offset,
        mask.ty,
        qualifier(gated.slot),
        image.view,
        mask = mask.name,
    );
    let description = format!("a shader reads `{name}` as `guardMutant`, without its gate");
    Some(Added { family: &ALIAS, location: gate.location.clone(), description, extension: "frag", text })
}
