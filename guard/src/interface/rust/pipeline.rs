//! The items of a pipeline's module that are the same for every API.

use super::{ident, literal, primitive, quoted};
use crate::interface::{Numbers, Pipeline, Scalar, Side};

/// Writes the struct `Pipeline`, which has a field for each specialization constant.
pub fn constants(pipeline: &Pipeline, out: &mut String) {
    let has_floats = pipeline.constants.iter().any(|constant| constant.default.scalar().is_float());
    let derives = format!("#[derive(Clone, Copy, Debug, PartialEq{})]", if has_floats { "" } else { ", Eq, Hash" });
    if pipeline.constants.is_empty() {
        return put!(
            out,
            "/// The pipeline, which has no specialization constants.\n{derives}\npub struct Pipeline;\n"
        );
    }
    put!(out, "/// The pipeline, with a value for each specialization constant.\n{derives}\npub struct Pipeline {{");
    for constant in &pipeline.constants {
        let scalar = constant.default.scalar();
        let bits = if scalar == Scalar::F16 { " It is given as its bits." } else { "" };
        put!(out, "    /// {}.{bits}", quoted(constant.display_name()));
        put!(out, "    pub {}: {},", ident(&constant.name), primitive(scalar));
    }
    put!(out, "}}\n");
}

/// Implements `Default` for `Pipeline`, with the values that the shaders have.
pub fn defaults(pipeline: &Pipeline, out: &mut String) {
    put!(out, "impl ::core::default::Default for Pipeline {{\n    fn default() -> Self {{\n        Self {{");
    for constant in &pipeline.constants {
        put!(out, "            {}: {},", ident(&constant.name), literal(constant.default));
    }
    put!(out, "        }}\n    }}\n}}\n");
}

pub fn workgroup(pipeline: &Pipeline, out: &mut String) {
    let Some(sides) = pipeline.workgroup() else { return };
    let size = sides.map(|side| match side {
        Side::Fixed(size) => size.to_string(),
        Side::Constant(index) => format!("self.{} as u32", ident(&pipeline.constants[index].name)),
    });
    let size = size.join(", ");
    if sides.iter().all(|side| matches!(side, Side::Fixed(_))) {
        put!(
            out,
            "/// The invocations of one workgroup in each dimension.\npub const WORKGROUP_SIZE: [u32; 3] = [{size}];\n"
        );
    }
    put!(out, "impl support::Workgroups for Pipeline {{");
    put!(out, "    fn workgroup_size(&self) -> [u32; 3] {{\n        [{size}]\n    }}\n}}\n");
}

/// Writes the struct `Outputs` and the start of its `impl ColourOutputs`, which the caller completes.
pub fn open_outputs(pipeline: &Pipeline, derives: &str, out: &mut String) {
    put!(out, "/// Where each colour output goes.\n#[derive({derives})]\npub struct Outputs {{");
    for output in &pipeline.outputs {
        let numbers = Numbers::from(output.scalar);
        let name = quoted(if output.declared.is_empty() { &output.name } else { &output.declared });
        let second = if output.has_second_source { ", with a second source for blending" } else { "" };
        put!(out, "    /// {name} at location {}{second}.", output.attachment);
        put!(out, "    pub {}: support::Output<support::{numbers:?}, {}>,", ident(&output.name), output.components);
    }
    put!(out, "}}\n\nimpl support::ColourOutputs for Outputs {{\n    type Pipeline = Pipeline;");
}
