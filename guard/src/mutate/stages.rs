//! Mutations between the stages of a pipeline: payloads, outputs and images on which they no longer agree.

use std::collections::HashMap;
use std::ops::Range;

use shaderpact_contract::{DescriptorKind, Payload, PayloadKind, Scalar, Shader, Source, Stage, Varying};

use super::resources::qualifier;
use super::{Family, Mutation, edited};
use crate::paths::name_of;
use crate::project::Analysis;
use crate::read::token::{self, Token, find_end, text_at};
use crate::{Config, Location, Rule};

const PIPELINE: &str = "list the shader in a `[[pipeline]]`, with the stages that feed it";
const WAIVER: &str = "remove the waiver that covers it";

const PAYLOAD: Family = Family { name: "a payload of another type", rule: Some(Rule::Interface), advice: PIPELINE };
const PER_VERTEX: Family =
    Family { name: "a primitive's input read per vertex", rule: Some(Rule::Interface), advice: PIPELINE };
const UNWRITTEN: Family =
    Family { name: "an output that is never written", rule: Some(Rule::Interface), advice: WAIVER };
const RESAMPLED: Family = Family { name: "an image sampled as two types", rule: Some(Rule::Binding), advice: WAIVER };

pub(super) fn mutations(config: &Config, analysis: &Analysis) -> Vec<Mutation> {
    let built = analysis.outcomes.iter().filter(|(job, _)| job.kind.is_preprocessed());
    let shaders: HashMap<String, _> = built
        .filter_map(|(job, outcome)| {
            Some((job.name(), (analysis.tree.source(&job.file).ok()?, outcome.shader.as_ref()?)))
        })
        .collect();
    let mut mutations = Vec::new();
    for (source, shader) in shaders.values() {
        for entry in &shader.stages {
            let is_received = |payload: &&Payload| match payload.kind {
                PayloadKind::Task => entry.stage == Some(Stage::Mesh),
                kind => matches!(kind, PayloadKind::IncomingRay | PayloadKind::IncomingCallable),
            };
            let received = entry.payloads.iter().filter(|payload| payload.used).filter(is_received);
            mutations.extend(received.filter_map(|payload| wrapped(source, payload)));
            let read = entry.inputs.iter().filter(|input| input.per_primitive && input.accessed.contains(&true));
            mutations.extend(read.filter_map(|input| per_vertex(source, input)));
        }
    }
    for pipeline in &config.pipelines {
        let mut stages: Vec<_> = pipeline.stages.iter().filter_map(|stage| shaders.get(&stage.path)).collect();
        stages.sort_by_key(|(_, shader)| shader.stages.first().map(|entry| entry.stage));
        // A stage that is not GLSL may lie between two that are, so such a pipeline is skipped.
        for pair in stages.windows(2).filter(|_| stages.len() == pipeline.stages.len()) {
            let (source, writer) = pair[0];
            let (reader_source, reader) = pair[1];
            let inputs = || reader.stages.iter().flat_map(|entry| &entry.inputs);
            let is_read = |output: &&Varying| {
                inputs().any(|input| {
                    input.accessed.contains(&true) && input.components.first() == output.components.first()
                })
            };
            let outputs = writer.stages.iter().flat_map(|entry| &entry.outputs).filter(is_read);
            mutations.extend(outputs.filter_map(|output| unwritten(source, output)));
            // In a file with both stages, a declaration at its end would be in both.
            mutations.extend(resampled(source, writer, reader).filter(|_| source.path() != reader_source.path()));
        }
    }
    // Variants and pipelines share their files.
    mutations.sort_by(|a, b| (&a.location, &a.description).cmp(&(&b.location, &b.description)));
    mutations.dedup_by(|a, b| (&a.location, &a.description) == (&b.location, &b.description));
    mutations
}

/// The index of the token that declares a name, if the shader's own file declares it.
fn declared(source: &Source, tokens: &[Token], place: &shaderpact_contract::Location) -> Option<usize> {
    tokens.iter().position(|word| word.start == place.span.start).filter(|_| place.file() == source.path())
}

/// Wraps a payload in a struct, after another member.
fn wrapped(source: &Source, payload: &Payload) -> Option<Mutation> {
    let tokens = token::glsl(source);
    let at = declared(source, &tokens, &payload.location)?;
    let [ty, name, end] = tokens.get(at.checked_sub(1)?..=at + 1)? else { return None };
    let text = format!(
        "struct GuardMutant {{ mat4 guardMutant; {} inner; }} guardPayload;\n#define {} guardPayload.inner\n",
        ty.text, name.text
    );
    let description = format!("`{}` gains a first member", name.text);
    end.is(";").then(|| Mutation::replace(&PAYLOAD, source, ty.start..end.bytes().end, &text, description))
}

fn per_vertex(source: &Source, input: &Varying) -> Option<Mutation> {
    let tokens = token::glsl(source);
    let statement = tokens[..declared(source, &tokens, &input.location)?].iter().rev().take_while(|word| !word.is(";"));
    let word = statement.into_iter().find(|word| word.is("perprimitiveEXT"))?;
    Some(Mutation::replace(
        &PER_VERTEX,
        source,
        word.bytes(),
        "flat",
        format!("`{}` loses `perprimitiveEXT`", input.name),
    ))
}

/// Removes every write of an output, or of a member of an output block, if all are plain assignments in the file.
fn unwritten(source: &Source, output: &Varying) -> Option<Mutation> {
    let tokens = token::glsl(source);
    let mut writes: Vec<Range<usize>> = Vec::new();
    let mut others = 0;
    for at in (0..tokens.len()).filter(|&at| tokens[at].is(&output.name)) {
        let start = if text_at(&tokens, at.wrapping_sub(1)) == "." { at.checked_sub(2)? } else { at };
        if text_at(&tokens, at + 1) == "=" && matches!(text_at(&tokens, start.wrapping_sub(1)), ";" | "{" | "}") {
            writes.push(tokens[start].start..tokens.get(find_end(&tokens, at, &[";"]))?.start);
        } else {
            others += 1;
        }
    }
    // The one other mention is the declaration.
    let location = Location::within(source, writes.first().filter(|_| others == 1)?.clone());
    let edits = edited(source, writes.into_iter().map(|bytes| (bytes, String::new())).collect());
    Some(Mutation::new(&UNWRITTEN, location, format!("{} no longer writes `{}`", name_of(source), output.name), edits))
}

/// Declares in one stage, with another sampled type, an image that only the next stage uses.
fn resampled(source: &Source, writer: &Shader, reader: &Shader) -> Option<Mutation> {
    let used = reader.stages.iter().flat_map(|entry| &entry.descriptors).map(|&index| &reader.descriptors[index]);
    let mut sampled = used.filter(|descriptor| descriptor.kind == DescriptorKind::CombinedImageSampler);
    let is_free =
        |slot| writer.stages.iter().flat_map(|entry| &entry.descriptors).all(|&at| writer.descriptors[at].slot != slot);
    let descriptor = sampled.find(|descriptor| is_free(descriptor.slot))?;
    let image = descriptor.image.as_ref()?;
    let ty = format!("{}sampler{}", if image.sampled == Scalar::U32 { "i" } else { "u" }, image.view);
    let text = format!("{} uniform {ty} guardMutant;", qualifier(descriptor.slot));
    Some(Mutation::append(&RESAMPLED, source, &text, format!("this stage has `{}` as a `{ty}`", descriptor.name)))
}
