//! A namespace for each pipeline: its constants and stages, its workgroup, its vertex input and its colour outputs.

use shaderpact_contract::emit::names::cpp_identifier;

use super::{Writer, array, identifier, member_array, quoted, stage_flag, string};
use crate::interface::names::{self, type_names};
use crate::interface::{Attribute, Numbers, Pipeline, PipelineKind, Scalar, Side, Value, vulkan};

impl Writer<'_> {
    pub(super) fn pipeline(&self, pipeline: &Pipeline) -> String {
        let layout = &self.interface.layouts[pipeline.layout];
        let layout_type = format!("{}layouts::{}", self.scope, self.layouts[pipeline.layout]);
        let mut out = format!("using Layout = ::shaderpact::Layout<{layout_type}>;\n");
        for &set in layout.sets.iter().flatten() {
            put!(out, "using Set{} = {}sets::{};", self.interface.sets[set].number, self.scope, self.sets[set]);
        }
        if let [only] = &layout.pushes[..] {
            put!(out, "using Push = {};", self.block(only.block));
        }
        put!(out, "\n/// The pipeline. Its members are its specialization constants, laid out as Vulkan reads them.");
        put!(out, "struct Pipeline {{");
        constants(pipeline, &mut out);
        put!(out, "    using LayoutType = {layout_type};");
        self.stages(pipeline, &mut out);
        workgroup(pipeline, &mut out);
        if pipeline.kind == PipelineKind::Graphics {
            vertex_input(pipeline, &mut out);
        }
        put!(out, "}};");
        for constant in &pipeline.constants {
            put!(out, "static_assert(offsetof(Pipeline, {}) == {});", identifier(&constant.name), constant.offset);
        }
        if pipeline.kind == PipelineKind::Graphics {
            outputs(pipeline, &mut out);
        }
        out
    }

    fn stages(&self, pipeline: &Pipeline, out: &mut String) {
        let point = vulkan::bind_point(pipeline.kind);
        put!(out, "    static constexpr const char* kName = {};", string(&pipeline.name));
        put!(out, "    static constexpr VkPipelineBindPoint kBindPoint = VK_PIPELINE_BIND_POINT_{point};");
        let mut stages = Vec::new();
        for (number, entry) in pipeline.entry_points.iter().enumerate() {
            let map_entries = entry.constants.iter().map(|&(id, index)| {
                let constant = &pipeline.constants[index];
                format!("{{{id}, {}, {}}}", constant.offset, constant.size())
            });
            let map = match entry.constants.len() {
                0 => "nullptr, 0".to_owned(),
                count => {
                    member_array(
                        &format!("kMapEntries{number}"),
                        "VkSpecializationMapEntry",
                        map_entries.collect(),
                        out,
                    );
                    format!("kMapEntries{number}.data(), {count}")
                }
            };
            let module = format!("{}modules::{}", self.scope, identifier(&self.interface.modules[entry.module].name));
            stages.push(format!("{{{}, &{module}, {}, {map}}}", stage_flag(entry.stage), string(&entry.declared)));
        }
        member_array("kStages", "::shaderpact::Stage", stages, out);
    }
}

/// The type that holds a scalar. A half is held as its bits.
fn primitive(scalar: Scalar) -> String {
    match scalar {
        Scalar::Bool => "VkBool32".to_owned(),
        Scalar::F16 => "std::uint16_t".to_owned(),
        Scalar::F32 => "float".to_owned(),
        Scalar::F64 => "double".to_owned(),
        _ => format!("std::{}int{}_t", if scalar.is_signed() { "" } else { "u" }, scalar.size() * 8),
    }
}

fn literal(value: Value) -> String {
    match value {
        Value::Bool(value) => if value { "VK_TRUE" } else { "VK_FALSE" }.to_owned(),
        Value::Float(Scalar::F16, number) => format!("{:#06x}", half::f16::from_f64(number).to_bits()),
        other => shaderpact_contract::emit::cpp_literal(other),
    }
}

fn constants(pipeline: &Pipeline, out: &mut String) {
    let mut limits = Vec::new();
    for constant in &pipeline.constants {
        let member = identifier(&constant.name);
        put!(out, "    /// {}.", quoted(constant.display_name()));
        put!(out, "    {} {member} = {};", primitive(constant.default.scalar()), literal(constant.default));
        limits.extend(constant.at_most.map(|capacity| format!("{member} >= 1 && {member} <= {capacity}")));
    }
    put!(out, "\n    /// Whether no constant makes an array of descriptors longer than it is in the layout.");
    let condition = if limits.is_empty() { "true".to_owned() } else { limits.join(" && ") };
    put!(out, "    constexpr bool fitsLayout() const {{ return {condition}; }}");
}

fn workgroup(pipeline: &Pipeline, out: &mut String) {
    let Some(sides) = pipeline.workgroup() else { return };
    let sides = sides.map(|side| match side {
        Side::Fixed(size) => size.to_string(),
        Side::Constant(index) => format!("uint32_t({})", identifier(&pipeline.constants[index].name)),
    });
    put!(out, "    /// The invocations of one workgroup in each dimension.");
    put!(out, "    constexpr VkExtent3D workgroupSize() const {{ return {{{}}}; }}", sides.join(", "));
}

/// The member that feeds an input has the name that the shader gives it.
fn member_name(attribute: &Attribute) -> String {
    let declared = attribute.declared.rsplit('.').next().filter(|name| !name.is_empty());
    cpp_identifier(&names::identifier(attribute.field.as_deref().or(declared).unwrap_or(&attribute.name), "input"))
}

fn vertex_input(pipeline: &Pipeline, out: &mut String) {
    let buffers = &pipeline.vertex_buffers;
    let types = type_names(buffers.iter().map(|buffer| &buffer.name));
    let mut checks = String::new();
    let mut bindings = Vec::new();
    let mut attributes = Vec::new();
    for (buffer, name) in buffers.iter().zip(&types) {
        let binding = buffer.binding;
        let rate = if buffer.per_instance { "INSTANCE" } else { "VERTEX" };
        put!(out, "    static constexpr uint32_t k{name}Binding = {binding};");
        bindings.push(format!("{{{binding}, sizeof({name}Struct), VK_VERTEX_INPUT_RATE_{rate}}}"));
        for attribute in &buffer.attributes {
            let Attribute { locations, format, .. } = attribute;
            let member = member_name(attribute);
            let ty = format!("decltype({name}Struct::{member})");
            let (scalar, count) = format.stored();
            let count = count as usize * locations.len();
            let message = string(&format!(
                "`{member}` cannot feed the vertex input of the type `{}` at location {}: its format is {format}, so \
                 the member must hold {count} of `{}`",
                attribute.ty,
                locations[0],
                primitive(scalar),
            ));
            put!(checks, "        static_assert(::shaderpact::holds<{ty}, {}>({count}),", primitive(scalar));
            put!(checks, "            {message});");
            for (column, location) in locations.iter().enumerate() {
                let column_offset = if column == 0 {
                    String::new()
                } else {
                    format!(" + sizeof({ty}) / {} * {column}", locations.len())
                };
                let offset = format!("offsetof({name}Struct, {member}){column_offset}");
                attributes.push(format!("{{{location}, {binding}, VK_FORMAT_{}, {offset}}}", format.vulkan_name()));
            }
        }
    }
    put!(out, "    static constexpr std::size_t kVertexBuffers = {};", bindings.len());
    put!(out, "    static constexpr std::size_t kVertexLocations = {};\n", attributes.len());
    put!(out, "    /// Takes the struct of each vertex buffer, whose members are named as the shader's inputs are.");
    // The result names the pipeline through a parameter, since the struct is not complete here.
    let parameters: String = types.iter().map(|name| format!("class {name}Struct, ")).collect();
    put!(out, "    template <{parameters}class Self = Pipeline>");
    put!(out, "    static constexpr ::shaderpact::VertexInput<Self> vertexInput() {{");
    let [bindings, attributes] = [bindings, attributes].map(|items| array("", items, 2).1);
    put!(out, "{checks}        return {{{bindings}, {attributes}}};\n    }}");
}

fn outputs(pipeline: &Pipeline, out: &mut String) {
    let mut attachments = Vec::new();
    put!(out, "\n/// Where each colour output goes.\nstruct Outputs {{");
    for output in &pipeline.outputs {
        let member = identifier(&output.name);
        let numbers = Numbers::from(output.scalar);
        put!(out, "    ::shaderpact::Output<::shaderpact::Numbers::{numbers:?}, {}> {member};", output.components);
        attachments.resize(output.attachment as usize, "{}".to_owned());
        attachments.push(format!("{member}.attachment"));
    }
    let (ty, value) = array("::shaderpact::ColourAttachment", attachments, 2);
    put!(out, "\n    constexpr {ty} byLocation() const {{\n        return {value};\n    }}\n}};");
}
