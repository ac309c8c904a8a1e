//! naga's types in the terms of the model.

use std::collections::HashMap;
use std::sync::Arc;

use naga::proc::Layouter;
use naga::{ArraySize, Handle, ImageClass, ImageDimension, ScalarKind, StorageFormat, TypeInner};

use super::comments::Comments;
use super::link::Item;
use super::token::{Token, skip_attributes, text_at};
use crate::{DescriptorKind, Image, Length, Matrix, MatrixOrder, Member, Packing, Scalar, Struct, Type};

/// The types of a module that can lie in a buffer.
pub(super) struct Types {
    by_handle: HashMap<Handle<naga::Type>, Type>,
    /// The structs, each after those that it holds.
    pub structs: Vec<Arc<Struct>>,
    pub layouter: Layouter,
}

impl Types {
    pub fn new(module: &naga::Module, layouter: Layouter, items: &HashMap<&str, &Item>, comments: &Comments) -> Self {
        let mut types = Self { by_handle: HashMap::new(), structs: Vec::new(), layouter };
        // The arena has each type after its parts.
        for (handle, ty) in module.types.iter() {
            let converted = match &ty.inner {
                TypeInner::Struct { members, span } => {
                    let item = ty.name.as_deref().and_then(|name| items.get(name));
                    let body = item.and_then(|item| types.record(handle, item, members, *span, comments));
                    types.structs.extend(body.clone());
                    body.map(Type::Struct)
                }
                other => types.plain(other),
            };
            types.by_handle.extend(converted.map(|converted| (handle, converted)));
        }
        types
    }

    pub fn get(&self, handle: Handle<naga::Type>) -> Option<&Type> {
        self.by_handle.get(&handle)
    }

    fn plain(&self, ty: &TypeInner) -> Option<Type> {
        Some(match *ty {
            TypeInner::Scalar(component) | TypeInner::Atomic(component) => Type::Scalar(scalar(component)?),
            TypeInner::Vector { size, scalar: component } => Type::Vector(scalar(component)?, size as u32),
            TypeInner::Matrix { columns, rows, scalar: component } => Type::Matrix(Matrix {
                scalar: scalar(component)?,
                columns: columns as u32,
                rows: rows as u32,
                order: MatrixOrder::ColumnMajor,
                stride: (rows as u32).next_power_of_two() * u32::from(component.width),
            }),
            TypeInner::Array { base, size, stride } => Type::array(self.get(base)?.clone(), length(size), stride),
            _ => return None,
        })
    }

    fn record(
        &self,
        handle: Handle<naga::Type>,
        item: &Item,
        members: &[naga::StructMember],
        size: u32,
        comments: &Comments,
    ) -> Option<Arc<Struct>> {
        let tokens = &item.declaration.tokens;
        let member = |(member, written): (&naga::StructMember, &[Token])| {
            let name = &written[skip_attributes(written, 0)];
            let mut ty = self.get(member.ty).filter(|_| member.binding.is_none())?.clone();
            if let Type::Array(array) = &mut ty {
                array.depends_on =
                    written.iter().skip_while(|token| !token.is(":")).map(|token| token.text().to_owned()).collect();
            }
            let doc = comments.doc(written);
            Some(Member { doc, location: name.place.clone(), ..Member::new(name.text(), member.offset, ty) })
        };
        let members = members.iter().zip(member_tokens(tokens)).map(member).collect::<Option<_>>()?;
        let has_explicit_layout =
            tokens.windows(2).any(|pair| pair[0].is("@") && matches!(pair[1].text(), "align" | "size"));
        Some(Arc::new(Struct {
            doc: comments.doc(tokens),
            location: item.location.clone(),
            packing: if has_explicit_layout { Packing::Explicit } else { Packing::Std430 },
            ..Struct::new(&item.name, members, size, self.layouter[handle].alignment * 1)
        }))
    }
}

/// The tokens of each member of a struct, with its attributes and its comma.
fn member_tokens(tokens: &[Token]) -> impl Iterator<Item = &[Token]> {
    let mut at = tokens.iter().position(|token| token.is("{")).map_or(tokens.len(), |brace| brace + 1);
    std::iter::from_fn(move || {
        let start = at;
        at = super::conditions::item_end(tokens, at);
        (!matches!(text_at(tokens, start), "" | "}")).then(|| &tokens[start..at])
    })
}

/// The scalar type, if a buffer can hold it.
fn scalar(scalar: naga::Scalar) -> Option<Scalar> {
    let is_same = |candidate: &Scalar| {
        let kind = match candidate {
            Scalar::Bool => return false,
            _ if candidate.is_float() => ScalarKind::Float,
            _ if candidate.is_signed() => ScalarKind::Sint,
            _ => ScalarKind::Uint,
        };
        kind == scalar.kind && candidate.size() == u32::from(scalar.width)
    };
    Scalar::ALL.into_iter().find(is_same)
}

fn length(size: ArraySize) -> Option<u32> {
    if let ArraySize::Constant(length) = size { Some(length.get()) } else { None }
}

/// The type of one descriptor of a variable, and how many there are.
pub(super) fn element(module: &naga::Module, ty: Handle<naga::Type>) -> (Handle<naga::Type>, Length) {
    match module.types[ty].inner {
        TypeInner::BindingArray { base, size } => (base, length(size).map_or(Length::Runtime, Length::Fixed)),
        _ => (ty, Length::Fixed(1)),
    }
}

/// The descriptor type of a texture, a sampler or an acceleration structure, and its image.
pub(super) fn descriptor_type(ty: &TypeInner) -> Option<(DescriptorKind, Option<Image>)> {
    let (dim, arrayed, class) = match *ty {
        TypeInner::Sampler { .. } => return Some((DescriptorKind::Sampler, None)),
        TypeInner::AccelerationStructure { .. } => return Some((DescriptorKind::AccelerationStructure, None)),
        TypeInner::Image { dim, arrayed, class } => (dim, arrayed, class),
        _ => return None,
    };
    let (kind, sampled, format) = match class {
        ImageClass::Sampled { kind, .. } => (DescriptorKind::SampledImage, naga::Scalar { kind, width: 4 }, None),
        ImageClass::Depth { .. } | ImageClass::External => (DescriptorKind::SampledImage, naga::Scalar::F32, None),
        ImageClass::Storage { format, .. } => (DescriptorKind::StorageImage, format.into(), format_name(format)),
    };
    let dimensions = match dim {
        ImageDimension::D1 => "1D",
        ImageDimension::D2 => "2D",
        ImageDimension::D3 => "3D",
        ImageDimension::Cube => "Cube",
    };
    let samples = if class.is_multisampled() { "MS" } else { "" };
    let view = format!("{dimensions}{samples}{}", if arrayed { "Array" } else { "" });
    Some((kind, Some(Image { view, sampled: scalar(sampled)?, format })))
}

/// A format as GLSL spells it.
fn format_name(format: StorageFormat) -> Option<String> {
    const SUFFIXES: [(&str, &str); 6] =
        [("a2", "_a2"), ("unorm", ""), ("snorm", "_snorm"), ("uint", "ui"), ("sint", "i"), ("float", "f")];
    match format {
        StorageFormat::Bgra8Unorm => None,
        StorageFormat::Rg11b10Ufloat => Some("r11f_g11f_b10f".to_owned()),
        _ => {
            Some(SUFFIXES.iter().fold(format!("{format:?}").to_lowercase(), |name, (old, new)| name.replace(old, new)))
        }
    }
}
