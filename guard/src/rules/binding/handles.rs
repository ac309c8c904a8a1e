//! Compares a shader's samplers, images and other opaque descriptors with those of the contract.

use shaderpact_contract::{Contract, Descriptor, DescriptorKind, Image, Length, Scalar, Shader};

use super::contract_mismatch;
use crate::layout::normalized_name;
use crate::rules::context::ModuleContext;
use crate::{Location, Report};

/// Two halves of a sentence that contrasts two declarations, such as "has a count of 3" and "of 4".
pub(super) struct Contrast {
    pub here: String,
    pub there: String,
}

/// `shares_block` says whether the shader has a block of the contract, and so is written against its bindings.
pub(in crate::rules) fn check(
    contract: &Contract,
    context: &ModuleContext<'_>,
    shader: &Shader,
    shares_block: bool,
    report: &mut Report,
) {
    for own in shader.descriptors.iter().filter(|own| !own.kind.is_block()) {
        let name = normalized_name(&own.name);
        let is_counterpart = |declared: &&Descriptor| match name.is_empty() {
            true => declared.slot == own.slot && (shares_block || declared.kind == own.kind),
            // A descriptor that shares nothing but the name belongs to a shader that the contract is not about.
            false => {
                normalized_name(&declared.name) == name
                    && (shares_block || declared.slot == own.slot || type_difference(own, declared).is_none())
            }
        };
        let counterparts = contract.descriptors.iter().filter(is_counterpart);
        report.checked.descriptors += usize::from(counterparts.clone().next().is_some());
        // Where the contract has aliases, one that agrees is enough.
        let faults: Option<Vec<_>> =
            counterparts.map(|declared| Some((declared, difference(own, declared)?))).collect();
        let Some((declared, Contrast { here, there })) = faults.into_iter().flatten().next() else { continue };
        // If the contract's own text came out differently, the cause lies in the shader that includes it.
        let is_included = own.location.file() == declared.location.file();
        let location =
            if is_included { Location::file(context.file) } else { Location::or_file(&own.location, context.file) };
        let message = format!("`{}` {here} here and {there} in the contract", declared.name);
        report.add(contract_mismatch(context, location, message, (&declared.location).into()));
    }
}

/// How a descriptor differs from the contract's.
fn difference(own: &Descriptor, declared: &Descriptor) -> Option<Contrast> {
    if own.slot != declared.slot {
        return Some(Contrast { here: format!("is at {}", own.slot), there: format!("at {}", declared.slot) });
    }
    type_difference(own, declared).or_else(|| match (own.count, declared.count) {
        (Length::Fixed(here), Length::Fixed(there)) if here != there => {
            Some(Contrast { here: format!("has a count of {here}"), there: format!("of {there}") })
        }
        _ => None,
    })
}

fn type_difference(own: &Descriptor, declared: &Descriptor) -> Option<Contrast> {
    use DescriptorKind::{CombinedImageSampler, SampledImage, Sampler};
    // A combined image sampler may be used as its image or its sampler, which is all that HLSL and WGSL can do.
    let is_part_of_combined = matches!(own.kind, SampledImage | Sampler) && declared.kind == CombinedImageSampler;
    if own.kind != declared.kind && !is_part_of_combined {
        return Some(Contrast { here: format!("has the type `{}`", own.kind), there: format!("`{}`", declared.kind) });
    }
    image_difference(own.image.as_ref()?, declared.image.as_ref()?)
}

/// Why one image view cannot serve both declarations.
pub(super) fn image_difference(here: &Image, there: &Image) -> Option<Contrast> {
    // Halves and floats are read from the same formats.
    let sampled_type =
        |image: &Image| if image.sampled == Scalar::F16 { Scalar::F32 } else { image.sampled }.glsl_name();
    let contrast = |verb: &str, here: &str, there: &str| {
        (here != there).then(|| Contrast { here: format!("{verb} `{here}`"), there: format!("`{there}`") })
    };
    contrast("has the view", &here.view, &there.view)
        .or_else(|| contrast("holds", sampled_type(here), sampled_type(there)))
        .or_else(|| contrast("has the format", here.format.as_ref()?, there.format.as_ref()?))
}

#[cfg(all(test, feature = "glsl"))]
mod tests {
    use crate::rules::sandbox::Project;

    const CONTRACT: &str = "const int CASCADES = 4;
        layout(set = 1, binding = 1) uniform sampler2D albedo;
        layout(set = 1, binding = 2) uniform sampler2DShadow cascades[CASCADES];
        layout(set = 1, binding = 3, rgba16f) uniform image2D history;
        layout(set = 1, binding = 4) uniform texture2D plain;";

    fn messages(declaration: &str) -> Vec<String> {
        let shader = format!("layout(set = 1, {declaration};\nvoid main() {{}}");
        Project::new(CONTRACT).glsl("a.frag", &shader).check().findings.into_iter().map(|found| found.message).collect()
    }

    #[test]
    fn each_way_in_which_a_copy_differs_is_reported() {
        let cases = [
            ("binding = 5) uniform sampler2D albedo", "is at set 1, binding 5 here and at set 1, binding 1"),
            ("binding = 1) uniform sampler2DArray albedo", "has the view `2DArray` here and `2D`"),
            ("binding = 1) uniform usampler2D albedo", "holds `uint` here and `float`"),
            ("binding = 2) uniform sampler2DShadow cascades[3]", "has a count of 3 here and of 4"),
            ("binding = 3, rgba8) uniform image2D history", "has the format `rgba8` here and `rgba16f`"),
            ("binding = 3) uniform sampler2D history", "`combined image sampler` here and `storage image`"),
            ("binding = 4) uniform sampler2D plain", "`combined image sampler` here and `sampled image`"),
        ];
        for (declaration, expected) in cases {
            let found = messages(declaration);
            assert!(matches!(&found[..], [only] if only.contains(expected)), "{found:?}");
        }
    }

    #[test]
    fn a_compatible_or_unrelated_descriptor_passes() {
        for declaration in [
            "binding = 1) uniform texture2D albedo",
            "binding = 3) writeonly uniform image2D history",
            "binding = 1) uniform samplerCube sky",
            "binding = 7) uniform samplerCube albedo",
        ] {
            assert_eq!(messages(declaration), [""; 0], "{declaration}");
        }
    }

    #[test]
    fn a_stripped_module_is_judged_at_the_contracts_binding() {
        let faults = |ty: &str| {
            let shader = format!(
                "layout(set = 1, binding = 1) uniform {ty} map; layout(location = 0) out vec4 colour;
                 void main() {{ colour = vec4(texture(map, vec2(0))); }}"
            );
            Project::new(CONTRACT).prebuilt("a.spv", &["-O"], &shader).faults()
        };
        assert_eq!(faults("sampler2D"), [""; 0]);
        assert_eq!(faults("isampler2D"), ["binding a.spv"]);
    }

    #[test]
    fn the_contract_reads_every_opaque_type_as_glslang_compiles_it() {
        let declarations = [
            ") uniform sampler a",
            ") uniform samplerShadow b[2]",
            ") uniform isampler1DArray[2] c[3]",
            ") uniform samplerCubeArrayShadow d",
            ") uniform utexture2DMSArray e",
            ") uniform samplerBuffer f",
            ") uniform textureBuffer g",
            ", r32ui) uniform uimageBuffer h",
            ", rgb10_a2ui) readonly uniform uimage3D i",
            ", R11F_G11F_B10F) uniform imageCube j",
            ", rgba8_snorm) uniform image2D k",
            ", input_attachment_index = 0) uniform isubpassInputMS l",
            ") uniform accelerationStructureEXT m",
            ") uniform texture2D n[]",
        ];
        let lines = declarations.iter().zip(0..).map(|(rest, binding)| format!("layout(binding = {binding}{rest};\n"));
        let shader =
            "#version 460\n#extension GL_EXT_ray_query : require\n#extension GL_EXT_nonuniform_qualifier : require
            #include \"contract.glsl\"\nvoid main() {}";
        let report = Project::new(&String::from_iter(lines)).file("a.frag", shader).check();
        assert_eq!((&report.findings[..], report.checked.descriptors), (&[][..], declarations.len()));
    }
}
