//! `ungated`: some path reads a gated image without having found its validity bit set.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use shaderpact_contract::{self as contract, Contract, Descriptor, Image, Shader, Slot};

use super::context::ModuleContext;
use super::matching::ModuleBlock;
use crate::config::Gate;
use crate::layout::normalized_name;
use crate::read::spirv::flow::{ImageRead, Program, Reachability, TooComplex};
use crate::read::spirv::{BoundBlock, Module};
use crate::{Finding, Location, Report, Rule};

/// A gate whose mask and bit have been found in the contract.
pub(super) struct ResolvedGate<'a> {
    gate: &'a Gate,
    block: &'a str,
    /// The offset of the mask in the block.
    offset: u64,
    /// The bits that must all be found set.
    bits: u32,
    /// The image's slot, as the gate or else the contract gives it.
    slot: Option<Slot>,
}

impl<'a> ResolvedGate<'a> {
    /// Reports a gate that names nothing in the contract.
    pub fn new(gate: &'a Gate, contract: &'a Contract, report: &mut Report) -> Option<Self> {
        let mut report_vacuous = |message: String, help: &str| {
            report.add(Finding::new(Rule::Vacuous, gate.location.clone(), message).help(help));
        };
        let mask = find_mask(&gate.mask, contract);
        if mask.is_none() {
            let message = format!("the gate's mask `{}` is no 32-bit word of a block of the contract", gate.mask);
            report_vacuous(message, "name the block and its member, as in `LightUBO.validMask` or `LightUBO.flags.x`");
        }
        let bits =
            contract.constant(&gate.bit).and_then(|constant| constant.value.as_integer()).map(|bits| bits as u32);
        match bits {
            None => report_vacuous(
                format!("the gate's bit `{}` is no integer of the contract", gate.bit),
                "name a constant",
            ),
            Some(0) => report_vacuous(format!("the gate's bit `{}` is 0", gate.bit), "give it a bit, such as `1 << 0`"),
            Some(_) => {}
        }
        let (block, offset) = mask?;
        let declared = contract.descriptors.iter().find(|image| gate.image.as_ref() == Some(&image.name));
        let slot = gate.slot.map(|(set, binding)| Slot { set, binding }).or(declared.map(|image| image.slot));
        Some(Self { gate, block, offset, bits: bits.filter(|&bits| bits != 0)?, slot })
    }

    fn has_name_of(&self, image: &Descriptor) -> bool {
        self.gate.image.as_ref().is_some_and(|name| normalized_name(name) == normalized_name(&image.name))
    }

    /// Whether the gate applies to an image. If the gate names its image, then an image of another name at that slot
    /// belongs to some other pipeline, unless the module has the mask too.
    fn covers(&self, image: &Descriptor, has_mask: bool) -> bool {
        let is_sure = has_mask || self.gate.image.is_none() || (image.name.is_empty() && self.gate.slot.is_some());
        self.has_name_of(image) || (self.slot == Some(image.slot) && is_sure)
    }

    fn title(&self) -> String {
        match (&self.gate.image, self.slot) {
            (Some(name), _) => format!("`{name}`"),
            (None, slot) => format!("the image at {}", slot.map(|slot| slot.to_string()).unwrap_or_default()),
        }
    }

    /// The reads that are not proved to come after all the bits were found set.
    fn unproved<'p>(
        &self,
        program: &'p Program,
        reads: &[&'p ImageRead],
        masks: &[BoundBlock<'_>],
    ) -> Result<Vec<&'p ImageRead>, TooComplex> {
        let bits = (0..32).map(|bit| 1 << bit).filter(|bit| self.bits & bit != 0);
        let analyses = bits.map(|bit| Reachability::with_bit_clear(program, masks, self.offset, bit));
        let mut analyses = analyses.collect::<Result<Vec<_>, _>>()?;
        Ok(reads.iter().copied().filter(|read| analyses.iter_mut().any(|analysis| analysis.reaches(read))).collect())
    }
}

/// The block and the offset of a path such as `LightUBO.flags[1].x`.
fn find_mask<'a>(path: &str, contract: &'a Contract) -> Option<(&'a str, u64)> {
    use contract::Type::{Array, Scalar, Struct, Vector};
    let mut steps = path.split(['.', '[']).map(|step| step.trim_end_matches(']'));
    let first = steps.next()?;
    let by_instance = || contract.blocks.iter().find(|block| block.instance.as_deref() == Some(first));
    let block = contract.block(first).or_else(by_instance)?;
    let member = |members: &[contract::Member], name: &str| {
        members.iter().find(|member| member.name == name).map(|member| (member.ty.clone(), u64::from(member.offset)))
    };
    let (mut ty, mut offset) = member(&block.members, steps.next()?)?;
    for step in steps {
        let (part, within) = match &ty {
            Struct(inner) => member(&inner.members, step)?,
            Array(array) => {
                let index =
                    step.parse::<u32>().ok().filter(|&index| array.length.is_none_or(|length| index < length))?;
                (array.element.clone(), u64::from(index) * u64::from(array.stride))
            }
            Vector(scalar, count) => {
                let spellings = ["xr0", "yg1", "zb2", "wa3"];
                let index = (0..*count).find(|&index| step.len() == 1 && spellings[index as usize].contains(step))?;
                (Scalar(*scalar), (index * scalar.size()).into())
            }
            _ => return None,
        };
        ty = part;
        offset += within;
    }
    matches!(ty, Scalar(scalar) if scalar.size() == 4).then_some((&block.name, offset))
}

/// How the gates apply to the images of one module.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Images {
    file: String,
    gated: Vec<GatedImage>,
    candidates: Vec<Candidate>,
    /// The slots of the images that have neither a name nor a gate.
    unnamed: Vec<Slot>,
}

/// An image that a gate applies to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct GatedImage {
    /// The index of the gate.
    gate: usize,
    slot: Slot,
    image: Option<Image>,
}

/// An image of another name, in a module that uses a gate's block and lacks the gate's image. The gate applies to it if
/// all the other modules have the gate's image at that slot.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Candidate {
    image: GatedImage,
    /// What the gate finds if it applies.
    report: Report,
}

pub(super) fn check<'p>(
    gates: &[ResolvedGate<'_>],
    context: &ModuleContext<'_>,
    module: &Module,
    shader: &Shader,
    blocks: &[ModuleBlock<'_>],
    program: impl Fn() -> Result<&'p Program, TooComplex>,
    report: &mut Report,
) -> Images {
    let images = || shader.descriptors.iter().enumerate().filter(|(_, descriptor)| descriptor.image.is_some());
    let mut gated = Vec::new();
    let mut candidates = Vec::new();
    for (index, gate) in gates.iter().enumerate() {
        let is_mask = |&index: &usize| blocks[index].declared.is_some_and(|d| d.block.name == gate.block);
        let masks: Vec<_> = (0..blocks.len()).filter(is_mask).map(|index| module.bound_block(index)).collect();
        let uses_mask = (0..blocks.len()).filter(is_mask).any(|index| !blocks[index].users.is_empty());
        let prove = |title: &str, covered: &[usize], report: &mut Report| {
            let unproved = program().and_then(|program| {
                let is_covered = |variable: &u32| covered.iter().any(|&at| module.descriptor_variable(at) == *variable);
                let may_be_covered =
                    |read: &&ImageRead| program.images(read).is_none_or(|all| all.iter().any(is_covered));
                let reads: Vec<_> = program.reads.iter().filter(may_be_covered).collect();
                report.checked.gated_reads += reads.len();
                if reads.is_empty() { Ok(reads) } else { gate.unproved(program, &reads, &masks) }
            });
            match unproved {
                Ok(reads) => report_reads(gate, title, context, module, &reads, report),
                Err(error) => {
                    let message = format!("the gate on {title} cannot be proved for this shader: {error}");
                    report.add(
                        Finding::new(Rule::Ungated, Location::file(context.file), message).help("split the shader"),
                    );
                }
            }
        };
        let entry = |image: &Descriptor| GatedImage { gate: index, slot: image.slot, image: image.image.clone() };
        // Every shader that includes the header declares the mask. That is evidence enough only if the gate gives a
        // slot.
        let has_mask = if gate.gate.slot.is_some() { !masks.is_empty() } else { uses_mask };
        let slots: Vec<Slot> =
            images().filter(|(_, image)| gate.covers(image, has_mask)).map(|(_, image)| image.slot).collect();
        // A second name at the binding is the same image.
        let covered: Vec<_> = images().filter(|(_, image)| slots.contains(&image.slot)).collect();
        gated.extend(covered.iter().map(|(_, image)| entry(image)));
        if !covered.is_empty() {
            prove(&gate.title(), &Vec::from_iter(covered.iter().map(|&(at, _)| at)), report);
        } else if uses_mask && gate.slot.is_none() {
            let is_ungated =
                |image: &Descriptor| !image.name.is_empty() && gates.iter().all(|gate| !gate.has_name_of(image));
            for (at, image) in images().filter(|(_, image)| is_ungated(image)) {
                let mut candidate = Candidate { image: entry(image), report: Report::default() };
                let title = format!("`{}`, which is bound where other shaders have {},", image.name, gate.title());
                prove(&title, &[at], &mut candidate.report);
                candidates.push(candidate);
            }
        }
    }
    let is_left_out = |image: &&Descriptor| image.name.is_empty() && gated.iter().all(|gated| gated.slot != image.slot);
    let unnamed = images().map(|(_, image)| image).filter(is_left_out).map(|image| image.slot).collect();
    Images { file: context.file.into(), gated, candidates, unnamed }
}

fn report_reads(
    gate: &ResolvedGate<'_>,
    title: &str,
    context: &ModuleContext<'_>,
    module: &Module,
    reads: &[&ImageRead],
    report: &mut Report,
) {
    let Gate { mask, bit, .. } = gate.gate;
    let mut findings = BTreeMap::new();
    for read in reads {
        let call_stack: Vec<Location> =
            read.call_stack.iter().filter_map(|&place| context.locate(module, place)).collect();
        // A helper in a header may rightly leave the test to its callers, so the finding goes to the shader's own line.
        let blamed = call_stack.iter().rposition(|location| location.file == context.file);
        let location = blamed.map_or_else(|| Location::file(context.file), |index| call_stack[index].clone());
        findings.entry(location.clone()).or_insert_with(|| {
            let message =
                format!("{title} is read on a path that has not found `{bit}` ({:#x}) set in `{mask}`", gate.bits);
            let mut finding = Finding::new(Rule::Ungated, location, message);
            for (index, step) in call_stack.iter().enumerate().filter(|&(index, _)| Some(index) != blamed) {
                let label = if index + 1 == call_stack.len() { "the read" } else { "the path goes through this call" };
                finding = finding.related(step.clone(), label);
            }
            let member = mask.split_once('.').map_or("", |(_, member)| member);
            let found = if gate.bits.is_power_of_two() { "!= 0" } else { &format!("== {bit}") };
            finding.help(format!("read it only where `({member} & {bit}) {found}`"))
        });
    }
    report.findings.extend(findings.into_values());
}

/// Applies each gate to the renamed images at its usual slot, and reports the gates that apply to nothing.
pub(super) fn check_coverage<'a>(
    gates: &[ResolvedGate<'_>],
    modules: impl Iterator<Item = &'a Images> + Clone,
    report: &mut Report,
) {
    for (index, gate) in gates.iter().enumerate() {
        let gated = modules.clone().flat_map(|images| &images.gated);
        let gated: Vec<_> = gated.filter(|image| image.gate == index).collect();
        let slots: Vec<Slot> = gated.iter().map(|image| image.slot).collect();
        // If the image's binding varies from shader to shader, a binding does not tell which image is meant.
        if let Some(&usual) = gated.first().filter(|&first| gated.iter().all(|other| other == first)) {
            let candidates = modules.clone().flat_map(|images| &images.candidates);
            candidates.filter(|candidate| candidate.image == *usual).for_each(|renamed| report.merge(&renamed.report));
        }
        if slots.is_empty() {
            let message = format!("no shader declares {}, so its gate guards nothing", gate.title());
            let help = "correct the gate; in a stripped module, an image is found only by `set` and `binding`";
            report.add(Finding::new(Rule::Vacuous, gate.gate.location.clone(), message).help(help));
        }
        for images in modules.clone() {
            if let Some(slot) = images.unnamed.iter().find(|slot| slots.contains(slot)) {
                let message = format!(
                    "the unnamed image at {slot} may be {}; give its gate a `set` and a `binding` to have it checked",
                    gate.title()
                );
                report.add_unverified(&images.file, message);
            }
        }
    }
}

#[cfg(all(test, feature = "glsl"))]
mod tests;
