//! `interface`: a stage reads what the stage before it does not write.

use std::collections::HashMap;

use shaderpact_contract::{Stage, StageInterface, Varying};

use crate::{Finding, Location, Report, Rule};

/// An entry point, with its file.
type Entry<'a> = (&'a str, &'a StageInterface);

/// A stage's turn in rasterisation, if it has one.
fn turn(entry: &StageInterface) -> Option<Stage> {
    let rasterizing = entry.stage.filter(|stage| (Stage::Mesh..=Stage::Fragment).contains(stage));
    rasterizing.map(|stage| stage.max(Stage::Vertex))
}

/// Compares the stages of a pipeline, which may be listed in any order.
pub(super) fn check(mut stages: Vec<Entry<'_>>, report: &mut Report) {
    stages.retain(|(_, entry)| turn(entry).is_some());
    stages.sort_by_key(|(_, entry)| turn(entry));
    let turns: Vec<_> = stages.chunk_by(|(_, a), (_, b)| turn(a) == turn(b)).collect();
    for pair in turns.windows(2) {
        match pair {
            [[writer], [reader]] => compare(*writer, *reader, report),
            _ => report.add_unverified(
                pair[1][0].0,
                "its inputs were not compared with the stage before, since the pipeline has several entry points for \
                 one of the two",
            ),
        }
    }
}

fn compare((file, writer): Entry<'_>, (reader_file, reader): Entry<'_>, report: &mut Report) {
    let mut written = HashMap::new();
    for output in &writer.outputs {
        written
            .extend(output.components.iter().map(|&(location, component, ty)| ((location, component), (output, ty))));
    }
    for input in reader.inputs.iter().filter(|input| input.used) {
        let Some(&(location, component, _)) = input.components.first() else { continue };
        let source = written.get(&(location, component)).map(|&(output, _)| output);
        let namesake = writer.outputs.iter().find(|output| !input.name.is_empty() && output.name == input.name);
        let fed = |&(location, component, ty): &(u32, u32, _)| {
            written.get(&(location, component)).filter(|(_, found)| *found == ty).map(|&(output, _)| output)
        };
        let (fault, other, help) = match (source, namesake) {
            (source, Some(moved)) if source.is_none_or(|output| output.name != input.name) => {
                let there = moved.components.first().map_or(0, |component| component.0);
                let instead = source.map(|output| format!(", and {} at {location}", title(output)));
                let fault = format!("writes it at location {there}{}", instead.unwrap_or_default());
                (fault, Some(moved), "give both declarations the same location")
            }
            (None, _) => ("has no output there".into(), None, "add the output, or remove the input"),
            (Some(output), _) if !input.components.iter().all(|component| fed(component).is_some()) => {
                (format!("writes {} there", title(output)), source, "give both declarations the same type")
            }
            (Some(output), _) if output.per_patch != input.per_patch => {
                let fault = format!("writes it once a {}", if output.per_patch { "patch" } else { "vertex" });
                (fault, source, "declare both with `patch`, or neither")
            }
            (Some(_), _) => match input.components.iter().filter_map(fed).find(|output| !output.used) {
                Some(idle) => (format!("declares {} and never writes it", title(idle)), source, "write the output"),
                None => continue,
            },
        };
        let message = format!("{} is read from location {location}, but {file} {fault}", title(input));
        let mut finding = Finding::new(Rule::Interface, Location::or_file(&input.location, reader_file), message);
        if let Some(output) = other {
            finding = finding.related(Location::or_file(&output.location, file), "the output");
        }
        report.add(finding.help(help));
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
            void main() { position = normal = vec3(fog = 1.0); turn[0] = extra.uv = vec2(extra.id = 1); }";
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
    fn each_way_of_not_being_fed_is_told() {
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
}
