//! `binding`: a block of the contract is bound elsewhere, or the stages of a pipeline disagree about a binding.

use shaderpact_contract::{Block, BlockKind, Descriptor, DescriptorKind, Length, Shader, Slot};

use super::matching::Matched;
use super::subject::Subject;
use crate::layout::Layout;
use crate::{Finding, Location, Report, Rule};

/// Something that a module takes from the pipeline layout.
#[derive(Clone, Debug)]
pub(super) struct Binding {
    /// Push constants have neither a slot nor a kind.
    slot: Option<Slot>,
    kind: Option<DescriptorKind>,
    count: Length,
    view: Option<String>,
    name: String,
    layout: Option<Layout>,
    in_contract: bool,
    /// The entry points that use it, by index.
    users: Vec<usize>,
    location: Location,
}

impl Binding {
    /// What it is, as in "a uniform buffer `LightUBO`".
    fn describe(&self) -> String {
        let kind = self.kind.map_or("push block".into(), |kind| kind.to_string());
        let view = self.view.as_ref().map(|view| format!("{view} ")).unwrap_or_default();
        let count = if self.count == Length::Fixed(1) { String::new() } else { self.count.to_string() };
        match self.name.as_str() {
            "" => format!("an unnamed {view}{kind}{count}"),
            name => format!("the {view}{kind} `{name}{count}`"),
        }
    }

    /// Whether one descriptor type serves both. A combined image sampler may be used as its image or its sampler.
    fn shares_type_with(&self, other: &Self) -> bool {
        use DescriptorKind::{CombinedImageSampler, SampledImage, Sampler};
        let is_combinable =
            |binding: &Self| matches!(binding.kind, Some(CombinedImageSampler | SampledImage | Sampler));
        self.kind == other.kind || (is_combinable(self) && is_combinable(other))
    }

    /// Whether one stage may use both at one binding. Views of a storage buffer are common, but a uniform block of the
    /// contract has the one layout that the host writes.
    fn may_alias(&self, other: &Self) -> bool {
        let is_fixed = self.kind == Some(DescriptorKind::UniformBuffer) && (self.in_contract || other.in_contract);
        if is_fixed { self.conflict(other, "").is_none() } else { self.shares_type_with(other) }
    }

    /// Why one descriptor cannot serve both, with the details if they are two blocks.
    fn conflict(&self, other: &Self, other_file: &str) -> Option<Option<String>> {
        // An array may be declared shorter than it is bound, so counts decide nothing.
        let views_differ = self.view.is_some() && other.view.is_some() && self.view != other.view;
        let both_in_contract = self.in_contract && other.in_contract;
        if !self.shares_type_with(other) || views_differ || (both_in_contract && self.name != other.name) {
            // A header may declare a block for other stages than this one.
            let is_idle = |binding: &Self| binding.in_contract && binding.users.is_empty();
            return (!(both_in_contract && (is_idle(self) || is_idle(other)))).then_some(None);
        }
        // Each copy of one block of the contract is judged by `layout`.
        let (here, there) = self.layout.as_ref().zip(other.layout.as_ref()).filter(|_| !both_in_contract)?;
        let conflicts = here.conflicts(there, &format!("in {other_file}"));
        let first = &conflicts.first()?.message;
        Some(Some(format!("{first}\n{}", here.beside(there, &conflicts, ["here", &format!("in {other_file}")]))))
    }
}

pub(super) fn collect(file: &str, shader: &Shader, blocks: &[Matched<'_>]) -> Vec<Binding> {
    let is_bound = |matched: &&Matched<'_>| matched.block.slot().is_some() || matched.block.kind == BlockKind::Push;
    let of_block = |matched: &Matched<'_>| {
        let Block { kind, instance, .. } = matched.block;
        let slot = matched.block.slot();
        let is_own = |descriptor: &&Descriptor| {
            let is_kind = match descriptor.kind {
                DescriptorKind::UniformBuffer => *kind == BlockKind::Uniform,
                other => other == DescriptorKind::StorageBuffer && *kind == BlockKind::Storage,
            };
            is_kind && Some(descriptor.slot) == slot && descriptor.name == instance.as_deref().unwrap_or_default()
        };
        let descriptor = shader.descriptors.iter().find(is_own);
        Binding {
            slot,
            kind: descriptor.map(|descriptor| descriptor.kind),
            count: descriptor.map_or(Length::Fixed(1), |descriptor| descriptor.count),
            view: None,
            name: matched.declared.map_or(matched.block, |declared| declared.block).name.clone(),
            layout: Some(matched.layout.clone()),
            in_contract: matched.declared.is_some(),
            users: matched.users.to_vec(),
            location: matched.location.clone(),
        }
    };
    let handles = shader.descriptors.iter().enumerate().filter(|(_, descriptor)| !descriptor.kind.is_block());
    let handles = handles.map(|(index, descriptor)| Binding {
        slot: Some(descriptor.slot),
        kind: Some(descriptor.kind),
        count: descriptor.count,
        view: descriptor.image.as_ref().map(|image| image.view.clone()),
        name: descriptor.name.clone(),
        layout: None,
        in_contract: false,
        users: (0..shader.stages.len()).filter(|&stage| shader.stages[stage].descriptors.contains(&index)).collect(),
        location: Location::or_file(&descriptor.location, file),
    });
    blocks.iter().filter(is_bound).map(of_block).chain(handles).collect()
}

pub(super) fn check_module(subject: &Subject<'_>, blocks: &[Matched<'_>], bindings: &[Binding], report: &mut Report) {
    for matched in blocks {
        let (Some(declared), block) = (matched.declared, matched.block) else { continue };
        let message = match (block.slot(), declared.block.slot()) {
            _ if block.kind != declared.block.kind => {
                format!("is a {} block here and a {} block in the contract", block.kind, declared.block.kind)
            }
            (Some(here), Some(there)) if here != there => format!("is at {here} here and at {there} in the contract"),
            _ => continue,
        };
        let header = &declared.location.file;
        let fix = if subject.is_prebuilt { "rebuild the module with" } else { "declare the block by including" };
        report.add(
            Finding::new(Rule::Binding, matched.location.clone(), format!("{} {message}", matched.title()))
                .related(declared.location.clone(), "the contract declares it here")
                .help(format!("{fix} {header}")),
        );
    }
    for (index, later) in bindings.iter().enumerate() {
        let is_used_with = |other: &Binding| later.users.iter().any(|user| other.users.contains(user));
        let clashes = |other: &&Binding| other.slot == later.slot && !later.may_alias(other);
        if let Some(earlier) = bindings[..index].iter().filter(clashes).find(|other| is_used_with(other)) {
            let (fault, other) = if later.in_contract { (earlier, later) } else { (later, earlier) };
            let message = format!("{} holds both {} and {}", place(fault.slot), fault.describe(), other.describe());
            report.add(clash(fault, other, message));
        }
    }
}

/// Compares each module of a pipeline with those before it.
pub(super) fn check_pipeline(modules: &[(&str, Vec<Binding>)], report: &mut Report) {
    for (index, later) in modules.iter().enumerate() {
        for earlier in &modules[..index] {
            compare(later, earlier, |_, _| true, report);
            // The contract says what belongs there, so a stage that disagrees with it is at fault as well.
            compare(earlier, later, |here, there| there.in_contract && !here.in_contract, report);
        }
    }
}

fn compare(
    (_, own): &(&str, Vec<Binding>),
    (other_file, others): &(&str, Vec<Binding>),
    is_blamed: impl Fn(&Binding, &Binding) -> bool,
    report: &mut Report,
) {
    let at = |all: &'_ [Binding], slot| all.iter().filter(|binding| binding.slot == slot).cloned().collect::<Vec<_>>();
    for here in own {
        let there = at(others, here.slot);
        // Where a stage has aliases, one pair that agrees is enough.
        let agree = |a: &Binding| there.iter().any(|b| a.conflict(b, other_file).is_none());
        let Some(first) = there.first().filter(|first| is_blamed(here, first)) else { continue };
        if at(own, here.slot).iter().any(agree) {
            continue;
        }
        let (this, that) = (here.describe(), first.describe());
        let details = here.conflict(first, other_file).flatten();
        let message = match this == that {
            true => format!("{this} at {} is laid out differently in {other_file}", place(here.slot)),
            false => format!("{} holds {this} here and {that} in {other_file}", place(here.slot)),
        };
        report.add(details.into_iter().fold(clash(here, first, message), Finding::note));
    }
}

fn place(slot: Option<Slot>) -> String {
    slot.map_or("the push-constant range".into(), |slot| slot.to_string())
}

fn clash(fault: &Binding, other: &Binding, message: String) -> Finding {
    let apart = if fault.slot.is_some() { "a binding of its own" } else { "offsets of its own" };
    Finding::new(Rule::Binding, fault.location.clone(), message)
        .related(other.location.clone(), "the other declaration")
        .help(format!("give one of the two {apart}, or declare the same thing in both places"))
}

#[cfg(all(test, feature = "glsl"))]
mod tests {
    use crate::rules::sandbox::Project;

    const CONTRACT: &str = "layout(set = 1, binding = 2) uniform Frame { vec4 tint; int count; } frame;";
    const INCLUDE: &str = "#include \"contract.glsl\"";

    fn faults(vertex: &str, fragment: &str) -> Vec<String> {
        let stage = |declarations| format!("{declarations}\nvoid main() {{}}");
        let project = Project::new(CONTRACT).config("[[pipeline]]\nstages = ['a.vert', 'b.frag']");
        project.glsl("a.vert", &stage(vertex)).glsl("b.frag", &stage(fragment)).faults()
    }

    #[test]
    fn a_block_of_the_contract_keeps_its_set_binding_and_kind() {
        for head in ["set = 1, binding = 3) uniform", "set = 0, binding = 2) uniform", "set = 1, binding = 2) buffer"] {
            assert_eq!(faults("", &format!("layout({head} Frame {{ vec4 tint; }};")), ["binding b.frag:2"]);
        }
    }

    #[test]
    fn stages_that_put_different_things_at_one_binding_are_found() {
        let pairs = [
            ("uniform sampler2D a;", "uniform samplerCube a;"),
            ("uniform sampler2D a;", "uniform A { vec4 x; };"),
            ("uniform A { vec4 x; };", "buffer A { vec4 x; };"),
            ("uniform A { vec4 x; };", "uniform A { ivec4 x; };"),
            ("uniform A { vec4 x; vec4 y; };", "uniform B { vec4 y; };"),
        ];
        for (vertex, fragment) in pairs {
            let bound = |what| format!("layout(binding = 0) {what}");
            assert_eq!(faults(&bound(vertex), &bound(fragment)), ["binding b.frag:2"], "{fragment}");
        }
        let pushed = |members| format!("layout(push_constant) uniform P {{ {members} }};");
        assert_eq!(faults(&pushed("mat4 a;"), &pushed("layout(offset = 16) int b;")), ["binding b.frag:2"]);
        assert_eq!(faults(&pushed("mat4 a;"), &pushed("layout(offset = 64) int b;")), [""; 0]);
    }

    #[test]
    fn stages_may_see_one_descriptor_in_different_ways() {
        let pairs = [
            ("uniform sampler2D a;", "uniform texture2D b;"),
            ("uniform sampler2D a[2];", "uniform sampler2DShadow a;"),
            ("uniform A { vec4 x; };", "uniform B { vec4 x; int more; };"),
        ];
        for (vertex, fragment) in pairs {
            let bound = |what| format!("layout(binding = 0) {what}");
            assert_eq!(faults(&bound(vertex), &bound(fragment)), [""; 0], "{fragment}");
        }
    }

    #[test]
    fn the_stage_that_departs_from_the_contract_is_blamed() {
        let intruder = "layout(set = 1, binding = 2) uniform sampler2D map;";
        assert_eq!(faults(INCLUDE, intruder), ["binding b.frag:2"]);
        assert_eq!(faults(intruder, INCLUDE), ["binding a.vert:2", "binding b.frag"]);
    }

    #[test]
    fn one_stage_cannot_read_another_block_where_the_contract_has_a_uniform_one() {
        let faults = |contract: &str, own: &str| {
            let main = "layout(location = 0) out vec4 colour; void main() { colour = frame.tint * other.x; }";
            Project::new(contract).glsl("a.frag", &format!("{INCLUDE}\n{own}\n{main}")).faults()
        };
        let other = "layout(set = 1, binding = 2) uniform Other { int x; } other;";
        assert_eq!(faults(&format!("{CONTRACT}\n{other}"), ""), ["binding a.frag"]);
        assert_eq!(faults(CONTRACT, other), ["binding a.frag:3"]);
        assert_eq!(faults(&format!("{CONTRACT}\n{other}").replace("uniform", "buffer"), ""), [""; 0]);
    }

    #[test]
    fn one_stage_cannot_use_a_binding_as_two_types() {
        let shader = |read| {
            format!(
                "{INCLUDE}\nlayout(set = 1, binding = 2) uniform sampler2D map;
                 layout(location = 0) out vec4 colour; void main() {{ colour = texture(map, {read}); }}"
            )
        };
        let project =
            Project::new(CONTRACT).glsl("both.frag", &shader("frame.tint.xy")).glsl("one.frag", &shader("vec2(0)"));
        assert_eq!(project.faults(), ["binding both.frag:3"]);
    }
}
