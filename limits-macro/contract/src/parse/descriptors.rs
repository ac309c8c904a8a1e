//! Samplers, images and the other opaque types that are bound through a descriptor set.

use super::Parser;
use super::qualifiers::Qualifiers;
use crate::cursor::Cursor;
use crate::{Descriptor, DescriptorKind, Image, Length, Scalar, Slot, Token};

const VIEWS: [&str; 10] = ["1D", "1DArray", "2D", "2DArray", "2DMS", "2DMSArray", "3D", "Cube", "CubeArray", "Buffer"];

impl<'a> Parser<'a> {
    /// Records a `uniform` variable if it is a descriptor whose set and binding the header decides.
    ///
    /// `brackets` are the positions after its type and after its name, where array lengths may follow.
    pub(super) fn descriptor(
        &mut self,
        token: Token,
        type_name: &str,
        qualifiers: &Qualifiers<'_>,
        brackets: [Cursor<'a>; 2],
    ) {
        let number = |expression| Some(self.scope.set_or_binding(expression, "a slot").ok()??.value);
        let Some((kind, mut image)) = descriptor_type(type_name) else { return };
        let Some(set) = qualifiers.set.map_or(Some(0), number) else { return };
        let Some(binding) = qualifiers.binding.and_then(number) else { return };
        if let (Some(image), DescriptorKind::StorageImage | DescriptorKind::StorageTexelBuffer) = (&mut image, kind) {
            image.format = qualifiers.unknown.map(|(word, _)| word.to_ascii_lowercase());
        }
        let descriptor = Descriptor {
            name: self.text.text(&token).to_owned(),
            location: self.text.location(token.place()),
            kind,
            slot: Slot { set, binding },
            count: brackets.into_iter().fold(Length::Fixed(1), |count, cursor| self.times_lengths(count, cursor)),
            image,
        };
        self.contract.descriptors.push(descriptor);
    }

    /// Multiplies `count` by each `[…]` at the cursor. A length that the pipeline or the includer decides is not fixed.
    pub(super) fn times_lengths(&self, mut count: Length, mut cursor: Cursor<'_>) -> Length {
        while cursor.eat("[") {
            let is_unsized = cursor.peek() == "]";
            let evaluate = |length| self.scope.integer(length, 1, String::new);
            count = count.times(match cursor.expression().and_then(evaluate) {
                Ok(length) => Length::Fixed(length.value),
                Err(_) if is_unsized => Length::Runtime,
                Err(_) => Length::Specialised,
            });
            cursor.eat("]");
        }
        count
    }
}

/// The descriptor type that a type of GLSL needs, and its image.
fn descriptor_type(type_name: &str) -> Option<(DescriptorKind, Option<Image>)> {
    use DescriptorKind::*;
    match type_name {
        "sampler" | "samplerShadow" => return Some((Sampler, None)),
        "accelerationStructureEXT" | "accelerationStructureNV" => return Some((AccelerationStructure, None)),
        _ => {}
    }
    let stems = [
        ("sampler", CombinedImageSampler),
        ("texture", SampledImage),
        ("image", StorageImage),
        ("subpassInput", InputAttachment),
    ];
    let (kind, (prefix, suffix)) =
        stems.into_iter().find_map(|(stem, kind)| Some((kind, type_name.split_once(stem)?)))?;
    let sampled = match prefix {
        "" => Scalar::F32,
        "f16" => Scalar::F16,
        "i" => Scalar::I32,
        "u" => Scalar::U32,
        "i64" => Scalar::I64,
        "u64" => Scalar::U64,
        _ => return None,
    };
    let view = match (kind, suffix.trim_end_matches("Shadow")) {
        (InputAttachment, samples) => format!("2D{samples}"),
        (_, view) => view.replace("Rect", ""),
    };
    let kind = match (kind, &*view) {
        (StorageImage, "Buffer") => StorageTexelBuffer,
        (_, "Buffer") => UniformTexelBuffer,
        _ => kind,
    };
    VIEWS.contains(&&*view).then_some((kind, Some(Image { view, sampled, format: None })))
}
