//! The part of `interface` that concerns payloads: what task shaders, rays and calls hand to other stages.

use std::collections::HashSet;
use std::sync::Arc;

use shaderpact_contract::{Member, Payload, PayloadKind, Scalar, Stage, Struct, Type};

use super::interface::Entry;
use crate::layout::{Layout, normalized_name};
use crate::{Finding, Location, Report, Rule};

pub(super) fn check(stages: &[Entry<'_>], report: &mut Report) {
    for &(file, entry) in stages {
        for payload in entry.payloads.iter().filter(|payload| payload.used) {
            let (sent_as, sender) = match (payload.kind, entry.stage) {
                (PayloadKind::Task, Some(Stage::Mesh)) => (PayloadKind::Task, Some(Stage::Task)),
                (PayloadKind::IncomingRay, _) => (PayloadKind::Ray, None),
                (PayloadKind::IncomingCallable, _) => (PayloadKind::Callable, None),
                (PayloadKind::HitAttribute, Some(Stage::AnyHit | Stage::ClosestHit)) if !is_barycentric(payload) => {
                    (PayloadKind::HitAttribute, Some(Stage::Intersection))
                }
                _ => continue,
            };
            let senders = stages.iter().filter(|(_, other)| sender.is_none() || other.stage == sender);
            let sent = senders.flat_map(|&(file, other)| other.payloads.iter().map(move |sent| (file, sent)));
            let sent: Vec<_> = sent.filter(|(_, sent)| sent.kind == sent_as).collect();
            // A library of hit groups may be listed without the shader that traces the rays.
            if sent.is_empty() && sent_as == PayloadKind::Task {
                let message = format!("{} is read, but no task shader of the pipeline passes one", title(payload));
                let finding = Finding::new(Rule::Interface, Location::or_file(&payload.location, file), message);
                report.add(finding.help("declare it in the task shader, and list that shader in the pipeline"));
            }
            report.findings.extend(mismatch(file, payload, sent));
        }
    }
}

/// Whether a hit attribute is what a triangle gives. Shaders often declare those two numbers as a `vec3`.
fn is_barycentric(payload: &Payload) -> bool {
    let mut ty = &payload.ty;
    while let Type::Struct(inner) = ty
        && let [only] = &inner.members[..]
    {
        ty = &only.ty;
    }
    matches!(ty, Type::Vector(Scalar::F32, 2 | 3))
}

/// How a payload differs from the most similar of those that are sent, unless one of them fits.
fn mismatch(file: &str, payload: &Payload, mut sent: Vec<(&str, &Payload)>) -> Option<Finding> {
    let is_namesake = |other: &Payload| match (&payload.ty, &other.ty) {
        (Type::Struct(here), Type::Struct(there)) => !here.name.is_empty() && here.name == there.name,
        _ => false,
    };
    if sent.iter().any(|(_, other)| is_namesake(other)) {
        sent.retain(|(_, other)| is_namesake(other));
    }
    let compared = sent.into_iter().map(|(other_file, other)| {
        let here = layout(&payload.ty, &other.ty);
        let there = layout(&other.ty, &payload.ty);
        let place = format!("in {other_file}");
        let differences = here.differences(&there, &place);
        let fault = match differences.first() {
            Some(first) => first.message.clone(),
            None if here.is_same_as(&there) => return None,
            None => format!("it has more members {place}"),
        };
        let message = format!("{} differs from the one that {other_file} passes: {fault}", title(payload));
        let finding = Finding::new(Rule::Interface, Location::or_file(&payload.location, file), message)
            .related(Location::or_file(&other.location, other_file), "the other declaration")
            .note(layout_of(&payload.ty).side_by_side(&layout_of(&other.ty), &differences, ["here", &place]))
            .help("declare its type once, in a header that both stages include");
        Some((differences.len(), finding))
    });
    let faults = compared.collect::<Option<Vec<_>>>()?;
    faults.into_iter().min_by_key(|(count, _)| *count).map(|(_, finding)| finding)
}

fn layout_of(ty: &Type) -> Layout {
    Layout::new(&[Member::new("", 0, ty.clone())])
}

/// The layout of `ty`, with only the names that `other` has too. A member may be renamed, but not moved.
fn layout(ty: &Type, other: &Type) -> Layout {
    let mut names = HashSet::new();
    let mut pending = vec![other];
    while let Some(ty) = pending.pop() {
        if let Type::Struct(inner) = ty.innermost() {
            names.extend(inner.members.iter().map(|member| normalized_name(&member.name)));
            pending.extend(inner.members.iter().map(|member| &member.ty));
        }
    }
    layout_of(&with_names_only(&names, ty))
}

/// The type, with the name of every member erased unless it is among `names`.
fn with_names_only(names: &HashSet<String>, ty: &Type) -> Type {
    match ty {
        Type::Array(array) => Type::array(with_names_only(names, &array.element), array.length, array.stride),
        Type::Struct(inner) => {
            let member = |member: &Member| {
                let name = if names.contains(&normalized_name(&member.name)) { &member.name } else { "" };
                Member::new(name, member.offset, with_names_only(names, &member.ty))
            };
            let members = inner.members.iter().map(member).collect();
            Type::Struct(Arc::new(Struct::new(&inner.name, members, inner.size, inner.align)))
        }
        other => other.clone(),
    }
}

fn title(payload: &Payload) -> String {
    let kind = match payload.kind {
        PayloadKind::Task => "task payload",
        PayloadKind::Ray | PayloadKind::IncomingRay => "ray payload",
        PayloadKind::Callable | PayloadKind::IncomingCallable => "callable data",
        PayloadKind::HitAttribute => "hit attribute",
    };
    if payload.name.is_empty() { format!("the {kind}") } else { format!("the {kind} `{}`", payload.name) }
}

#[cfg(all(test, feature = "glsl"))]
mod tests {
    use crate::rules::sandbox::Project;

    fn messages(extension: &str, stages: &[(&str, &str)]) -> Vec<String> {
        let names: Vec<_> = stages.iter().map(|(name, _)| name).collect();
        let project = Project::new("const int N = 1;").config(&format!("[[pipeline]]\nstages = {names:?}"));
        let head = format!("#version 460\n#extension GL_EXT_{extension} : require\n");
        let project = stages.iter().fold(project, |project, (name, text)| project.file(name, &format!("{head}{text}")));
        project.check().findings.into_iter().map(|finding| finding.message).collect()
    }

    #[test]
    fn a_mesh_shader_must_read_the_payload_that_its_task_shader_passes() {
        let found = |sent: &str, read: &str| {
            let task = format!("{sent} void main() {{ EmitMeshTasksEXT(1, 1, 1); }}");
            let mesh = format!(
                "layout(points, max_vertices = 1, max_primitives = 1) out;
                 struct Work {{ {read} }}; taskPayloadSharedEXT Work work;
                 void main() {{ SetMeshOutputsEXT(uint(work.count), 1); }}"
            );
            messages("mesh_shader", &[("a.task", &task), ("a.mesh", &mesh)]).join("\n")
        };
        let sent = "struct Work { uint first; uint count; uint ids[4]; }; taskPayloadSharedEXT Work work;";
        assert_eq!(found(sent, "uint start; uint count; uint ids[4];"), "");
        let cases = [
            ("uint count; uint first; uint ids[4];", "`count` is at offset 0 here and at 4 in a.task"),
            ("uint first; float count; uint ids[4];", "`count` is `float` here and `uint` in a.task"),
            ("uint first; uint count; uint ids[8];", "`ids` is `uint[8]` here and `uint[4]` in a.task"),
            ("uint first; uint count;", "it has more members in a.task"),
        ];
        for (read, expected) in cases {
            assert!(found(sent, read).ends_with(expected), "{}", found(sent, read));
        }
        assert!(found("", "uint count;").ends_with("no task shader of the pipeline passes one"));
    }

    #[test]
    fn a_ray_payload_must_be_one_of_those_that_are_traced() {
        let generation =
            "struct Hit { vec3 colour; float t; }; layout(binding = 0) uniform accelerationStructureEXT scene;
            layout(location = 0) rayPayloadEXT Hit hit; layout(location = 1) rayPayloadEXT float lit;
            void main() {
                traceRayEXT(scene, 0, 255, 0, 0, 0, vec3(0), 0, vec3(1), 1, 0);
                traceRayEXT(scene, 0, 255, 0, 0, 1, vec3(0), 0, vec3(1), 1, 1);
            }";
        let count = |types: &str, ty: &str| {
            let miss = format!("{types} layout(location = 0) rayPayloadInEXT {ty} p; void main() {{ {ty} q = p; }}");
            messages("ray_tracing", &[("a.rgen", generation), ("a.rmiss", &miss)]).len()
        };
        assert_eq!([count("", "float"), count("struct Hit { vec3 colour; float t; };", "Hit")], [0, 0]);
        assert_eq!([count("", "vec4"), count("struct Hit { float t; };", "Hit")], [1, 1]);
    }

    #[test]
    fn a_hit_attribute_is_the_intersection_shaders_or_a_triangles() {
        let intersection = "hitAttributeEXT vec4 at; void main() { at = vec4(1); reportIntersectionEXT(1.0, 0); }";
        let count = |ty: &str| {
            let hit = format!("hitAttributeEXT {ty} at; void main() {{ {ty} copy = at; }}");
            messages("ray_tracing", &[("a.rint", intersection), ("a.rchit", &hit)]).len()
        };
        assert_eq!([count("vec4"), count("vec2"), count("uvec4")], [0, 0, 1]);
    }
}
