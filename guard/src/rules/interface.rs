//! `interface`: a stage reads what the stage before it does not write.

use std::collections::HashMap;

use shaderpact_contract::{Stage, StageInterface, Varying};

use super::payload;
use crate::{Finding, Location, Report, Rule};

/// An entry point, with the file of its module.
pub(super) type Entry<'a> = (&'a str, &'a StageInterface);

/// An entry point's position in the graphics pipeline, if it has one. A mesh shader takes that of a vertex shader.
fn position(entry: &StageInterface) -> Option<Stage> {
    let graphics_stage = entry.stage.filter(|stage| (Stage::Mesh..=Stage::Fragment).contains(stage));
    graphics_stage.map(|stage| stage.max(Stage::Vertex))
}

/// Compares the stages of a pipeline, which may be listed in any order.
pub(super) fn check(mut stages: Vec<Entry<'_>>, report: &mut Report) {
    payload::check(&stages, report);
    stages.retain(|(_, entry)| position(entry).is_some());
    stages.sort_by_key(|(_, entry)| position(entry));
    let by_position: Vec<_> = stages.chunk_by(|(_, a), (_, b)| position(a) == position(b)).collect();
    for (writers, readers) in by_position.iter().zip(by_position.iter().skip(1)) {
        // Of several entry points for one stage the host may pick any.
        let pairs = writers.iter().flat_map(|&writer| readers.iter().map(move |&reader| compare(writer, reader)));
        let (fitting, failing): (Vec<_>, Vec<_>) = pairs.partition(Vec::is_empty);
        match failing.into_iter().min_by_key(Vec::len) {
            None => {}
            Some(findings) if fitting.is_empty() => report.findings.extend(findings),
            Some(_) => report.add_unverified(
                readers[0].0,
                "its inputs were not compared with the stage before, since the pipeline has several entry points for \
                 one of the two",
            ),
        }
    }
}

fn compare((file, writer): Entry<'_>, (reader_file, reader): Entry<'_>) -> Vec<Finding> {
    // The output that holds each component of each location, with the component's index in that output.
    let mut declared = HashMap::new();
    for output in &writer.outputs {
        let components = output.components.iter().enumerate();
        declared.extend(components.map(|(index, &(location, component, _))| ((location, component), (output, index))));
    }
    let mut findings = Vec::new();
    for input in reader.inputs.iter().filter(|input| input.accessed.contains(&true)) {
        let Some(&(location, component, _)) = input.components.first() else { continue };
        let source = declared.get(&(location, component)).map(|&(output, _)| output);
        let namesake = writer.outputs.iter().find(|output| !input.name.is_empty() && output.name == input.name);
        let producer = |&(location, component, ty): &(u32, u32, _)| {
            declared.get(&(location, component)).copied().filter(|(output, index)| output.components[*index].2 == ty)
        };
        let (fault, other, help) = match (source, namesake) {
            (source, Some(moved)) if source.is_none_or(|output| output.name != input.name) => {
                let there = moved.components.first().map_or(0, |component| component.0);
                let instead = source.map(|output| format!(", and {} at {location}", title(output)));
                let fault = format!("writes it at location {there}{}", instead.unwrap_or_default());
                (fault, Some(moved), "give both declarations the same location")
            }
            (None, _) => ("has no output there".into(), None, "add the output, or remove the input"),
            (Some(output), _) if !input.components.iter().all(|component| producer(component).is_some()) => {
                (format!("writes {} there", title(output)), source, "give both declarations the same type")
            }
            (Some(output), _) if output.per_patch != input.per_patch => {
                (format!("writes it once a {}", frequency(output)), source, "declare both with `patch`, or neither")
            }
            (Some(output), _) if output.per_primitive != input.per_primitive => {
                let help = "declare both with `perprimitiveEXT`, or neither";
                (format!("writes it once a {}", frequency(output)), source, help)
            }
            (Some(_), _) => {
                let read = input.components.iter().zip(&input.accessed).filter(|(_, is_read)| **is_read);
                let mut producers = read.filter_map(|(component, _)| producer(component));
                let Some((unwritten_output, index)) = producers.find(|(output, index)| !output.accessed[*index]) else {
                    continue;
                };
                (unwritten(unwritten_output, index), Some(unwritten_output), "write the output")
            }
        };
        let message = format!("{} is read from location {location}, but {file} {fault}", title(input));
        let mut finding = Finding::new(Rule::Interface, Location::or_file(&input.location, reader_file), message);
        if let Some(output) = other {
            finding = finding.related(Location::or_file(&output.location, file), "the output");
        }
        findings.push(finding.help(help));
    }
    findings
}

fn frequency(varying: &Varying) -> &'static str {
    match varying {
        Varying { per_patch: true, .. } => "patch",
        Varying { per_primitive: true, .. } => "primitive",
        _ => "vertex",
    }
}

/// Says that the component of an output at `index` is never written.
fn unwritten(output: &Varying, index: usize) -> String {
    let (location, component, _) = output.components[index];
    match output.accessed.contains(&true) {
        true => format!("writes only part of {}, and not component {component} of location {location}", title(output)),
        false => format!("declares {} and never writes it", title(output)),
    }
}

fn title(varying: &Varying) -> String {
    match varying.name.as_str() {
        "" => format!("a `{}`", varying.ty),
        name => format!("`{} {name}`", varying.ty),
    }
}

#[cfg(all(test, feature = "glsl"))]
mod tests {
    use crate::rules::sandbox::Project;

    fn messages(stages: &[(&str, &str)]) -> Vec<String> {
        let names: Vec<_> = stages.iter().map(|(name, _)| name).collect();
        let project = Project::new("const int N = 1;").config(&format!("[[pipeline]]\nstages = {names:?}"));
        let report = stages.iter().fold(project, |project, (name, text)| project.glsl(name, text)).check();
        report.findings.into_iter().map(|finding| format!("{}: {}", finding.location.file, finding.message)).collect()
    }

    fn reading(inputs: &str, read: &str) -> Vec<String> {
        let vertex = "layout(location = 0) out vec3 position; layout(location = 1) out vec3 normal;
            layout(location = 1, component = 3) out float fog; layout(location = 2) out mat2 turn;
            layout(location = 4) out Extra { vec2 uv; flat int id; } extra; layout(location = 6) out vec4 idle;
            void main() { position = normal = vec3(fog = 1.0); turn[1] = extra.uv = vec2(extra.id = 1); }";
        let fragment =
            format!("{inputs} layout(location = 0) out float colour; void main() {{ colour = float({read}); }}");
        messages(&[("a.frag", &fragment), ("a.vert", vertex)])
    }

    #[test]
    fn inputs_are_matched_by_location_and_component() {
        let inputs = "layout(location = 0) in vec2 a; layout(location = 1, component = 3) in float b;
            layout(location = 3) in vec2 c; layout(location = 5) flat in int d; layout(location = 9) in float unread;";
        assert_eq!(reading(inputs, "a.x + b + c.x + d"), [""; 0]);
    }

    #[test]
    fn each_kind_of_mismatch_is_reported() {
        let cases = [
            ("location = 7) in vec3", "x", "`vec3 x` is read from location 7, but a.vert has no output there"),
            ("location = 0) in vec4", "x", "`vec4 x` is read from location 0, but a.vert writes `vec3 position` there"),
            ("location = 5) in vec2", "x", "`vec2 x` is read from location 5, but a.vert writes `int id` there"),
            ("location = 6) in vec4", "x", "but a.vert declares `vec4 idle` and never writes it"),
            ("location = 0) in vec3", "normal", "but a.vert writes it at location 1, and `vec3 position` at 0"),
        ];
        for (head, name, expected) in cases {
            let found = reading(&format!("layout({head} {name};"), &format!("{name}.x"));
            assert!(
                matches!(&found[..], [only] if only.starts_with("a.frag") && only.ends_with(expected)),
                "{found:?}"
            );
        }
    }

    #[test]
    fn each_stage_is_compared_with_the_one_just_before_it() {
        let stages = [
            (
                "a.vert",
                "layout(location = 0) out vec3 a; layout(location = 1) out float b; void main() { a = vec3(b = 1.0); }",
            ),
            (
                "a.tesc",
                "layout(vertices = 3) out; layout(location = 0) in vec3 a[]; layout(location = 0) out vec3 c[];
                 layout(location = 2) patch out float level;
                 void main() { c[gl_InvocationID] = a[gl_InvocationID]; level = 1.0; }",
            ),
            (
                "a.tese",
                "layout(triangles) in; layout(location = 0) in vec3 c[]; layout(location = 2) patch in float level;
                 layout(location = 0) out vec3 d; void main() { d = c[2] * level; }",
            ),
            (
                "a.frag",
                "layout(location = 0) in vec3 d; layout(location = 1) in float b; layout(location = 0) out vec3 colour;
                 void main() { colour = d * b; }",
            ),
        ];
        assert_eq!(messages(&stages), ["a.frag: `float b` is read from location 1, but a.tese has no output there"]);
    }

    #[test]
    fn each_member_element_and_component_that_is_read_must_be_written() {
        let cases = [
            ("S { vec3 n; vec2 uv; } v", "v.n = vec3(1)", "v.n.x", "v.uv.x", "declares `vec2 uv` and never writes it"),
            ("vec4 v", "v.rgb = vec3(1)", "length(v.rgb)", "length(v)", "not component 3 of location 0"),
            ("vec2 v[2]", "v[0] = vec2(1)", "v[0].y", "v[1].y", "not component 1 of location 1"),
            ("mat2 v", "v[1] = vec2(1)", "v[1].x", "determinant(v)", "not component 0 of location 0"),
        ];
        for (declaration, write, written, unwritten, expected) in cases {
            let vertex = format!("layout(location = 0) out {declaration}; void main() {{ {write}; }}");
            let reading = |read| {
                let main = format!("layout(location = 0) out float colour; void main() {{ colour = {read}; }}");
                messages(&[("a.vert", &vertex), ("a.frag", &format!("layout(location = 0) in {declaration}; {main}"))])
            };
            assert_eq!(reading(written), [""; 0]);
            let found = reading(unwritten);
            assert!(matches!(&found[..], [only] if only.ends_with(expected)), "{found:?}");
        }
    }

    #[test]
    fn an_output_of_a_primitive_must_be_read_as_one() {
        let found = |output: &str, input: &str| {
            let extension = "#extension GL_EXT_mesh_shader : require\n";
            let mesh = format!(
                "{extension}layout(triangles, max_vertices = 3, max_primitives = 3) out;
                 layout(location = 0) {output} out vec4 tint[]; void main() {{ tint[gl_LocalInvocationIndex] = vec4(1); }}"
            );
            let fragment = format!(
                "{extension}layout(location = 0) {input} in vec4 tint; layout(location = 0) out vec4 colour;
                 void main() {{ colour = tint; }}"
            );
            messages(&[("a.mesh", &mesh), ("a.frag", &fragment)])
        };
        let fault = |frequency| {
            [format!("a.frag: `vec4 tint` is read from location 0, but a.mesh writes it once a {frequency}")]
        };
        assert_eq!(found("perprimitiveEXT", "perprimitiveEXT"), [""; 0]);
        assert_eq!(found("perprimitiveEXT", ""), fault("primitive"));
        assert_eq!(found("", "perprimitiveEXT"), fault("vertex"));
    }

    /// What is unverified in a pipeline whose fragment shader has these variants, and reads one more input under `FOG`.
    fn unverified_with(variants: &str) -> Vec<String> {
        let fragment = "layout(location = 0) in vec4 tint; layout(location = 0) out vec4 colour;
            #ifdef FOG
            layout(location = 1) in float fog;
            #else
            const float fog = 1.0;
            #endif
            void main() { colour = tint * fog; }";
        let config = format!("[[pipeline]]\nstages = ['a.vert', 'a.frag']\n[[variant]]\nsource = 'a.frag'\n{variants}");
        let vertex = "layout(location = 0) out vec4 tint; void main() { tint = vec4(1); }";
        let report = Project::new("").config(&config).glsl("a.vert", vertex).glsl("a.frag", fragment).check();
        assert_eq!(report.findings, []);
        report.unverified.into_iter().map(|entry| entry.message).collect()
    }

    #[test]
    fn a_variant_in_no_pipeline_is_unverified_if_it_reads_another_input() {
        assert_eq!(unverified_with("name = 'dim'\ndefines = { DIM = 1 }"), [""; 0]);
        let found = unverified_with("name = 'fog'\ndefines = { FOG = 1 }");
        assert!(matches!(&found[..], [only] if only.contains("`a.frag#fog`")), "{found:?}");
    }

    #[test]
    fn a_pipeline_covers_every_build_of_a_matrix() {
        assert_eq!(unverified_with("matrix.TAPS = [2, 4]"), [""; 0]);
    }

    #[cfg(feature = "wgsl")]
    #[test]
    fn several_entry_points_pass_if_all_fit_and_fail_if_none_does() {
        let outcome = |first: u32, second: u32| {
            let fragment =
                |name, at| format!("@fragment fn {name}(@location({at}) v: f32) -> @location(0) f32 {{ return v; }}");
            let shader = format!(
                "struct Out {{ @builtin(position) at: vec4f, @location(0) v: f32 }}
                 @vertex fn vertex() -> Out {{ return Out(vec4f(), 1.0); }} {} {}",
                fragment("first", first),
                fragment("second", second)
            );
            let project = Project::new("const int N = 1;").config("[[pipeline]]\nstages = ['a.wgsl']");
            let report = project.file("a.wgsl", &shader).check();
            (report.findings.len(), report.unverified.len())
        };
        assert_eq!([outcome(0, 0), outcome(0, 1), outcome(1, 2)], [(0, 0), (0, 1), (1, 0)]);
    }
}
