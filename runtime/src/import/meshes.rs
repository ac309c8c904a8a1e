//! The geometries and materials of the meshes that are shown, each made once.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::accessor::Source;
use super::material::{Converter, Coordinates};
use super::primitive::Shape;
use super::resources::Resources;
use super::schema::{self, Document, WholeNumber};
use super::{Context, images, in_parallel, item, material};
use crate::model::blueprint::{VariantPart, label};
use crate::{Geometry, Material, Result};

/// Each `material` is an index into [`Meshes::materials`].
pub struct Primitive {
    pub geometry: Geometry,
    pub material: usize,
    pub variants: Arc<[VariantPart]>,
}

pub struct Meshes {
    pub materials: Vec<Material>,
    /// Where each of the file's materials went, if it is used. `None` stands for glTF's default material.
    pub material_places: FxHashMap<Option<WholeNumber>, usize>,
    /// For each of the file's meshes that is shown.
    pub primitives: FxHashMap<WholeNumber, Vec<Primitive>>,
    pub warnings: BTreeSet<String>,
}

/// Indices into a [`Needs`]'s shapes and materials.
#[derive(Clone, Copy)]
struct Pairing {
    shape: usize,
    material: usize,
}

/// What is to be decoded, each thing once.
#[derive(Default)]
struct Needs<'a> {
    /// Each with how messages name it.
    materials: Vec<(&'a schema::Material, String)>,
    shapes: Vec<(Shape<'a>, String)>,
    images: BTreeSet<WholeNumber>,
    material_places: FxHashMap<Option<WholeNumber>, usize>,
    shape_places: FxHashMap<Shape<'a>, usize>,
}

impl<'a> Needs<'a> {
    /// Asks for a primitive under one of the file's materials, or else under `plain`.
    fn pair(
        &mut self,
        document: &'a Document,
        (primitive, place): (&'a schema::Primitive, &str),
        index: Option<WholeNumber>,
        plain: &'a schema::Material,
    ) -> Result<Pairing> {
        let surface = index.map_or(Ok(plain), |index| item(&document.materials, index, "material")).within(|| place)?;
        let name = || label("material", index.unwrap_or_default().0, &surface.name);
        let material = *self.material_places.entry(index).or_insert(self.materials.len());
        if material == self.materials.len() {
            self.images.extend(material::images(document, surface).within(name)?);
            self.materials.push((surface, name()));
        }
        let key = Shape::new(primitive, Coordinates::of(surface).within(name)?);
        let shape = *self.shape_places.entry(key).or_insert(self.shapes.len());
        if shape == self.shapes.len() {
            self.shapes.push((key, place.to_owned()));
        }
        Ok(Pairing { shape, material })
    }
}

impl Meshes {
    /// `wanted` are in range, and each is there once.
    pub fn load(source: &Source, resources: &Resources, wanted: &[WholeNumber]) -> Result<Self> {
        let document = source.document;
        let plain = schema::Material::default();
        let mut needs = Needs::default();
        let mut uses = Vec::new();
        let mut warnings = BTreeSet::new();
        for &mesh in wanted {
            let name = label("mesh", mesh.0, &document.meshes[mesh.0].name);
            for (at, primitive) in document.meshes[mesh.0].primitives.iter().enumerate() {
                let place = format!("{name}, primitive {at}");
                let own = needs.pair(document, (primitive, &place), primitive.material, &plain)?;
                let mut variants = Vec::new();
                for mapping in &primitive.extensions.variants.mappings {
                    let pairing = needs.pair(document, (primitive, &place), Some(mapping.material), &plain)?;
                    for &variant in &mapping.variants {
                        item(&document.extensions.variants.variants, variant, "variant").within(|| &place)?;
                        variants.push((variant.0, pairing));
                    }
                }
                uses.push((mesh, own, variants));
                warnings.extend(ignored_morphs(primitive));
            }
        }

        let (images, geometries) = rayon::join(
            || images::decode(source, resources, &Vec::from_iter(needs.images.iter().copied())),
            || in_parallel(&needs.shapes, |_, (shape, place)| shape.build(source).within(|| place)),
        );
        let geometries = geometries?;
        let (textures, image_budget) = images?;
        let mut converter = Converter::new(document, &textures, &image_budget);
        let materials = needs.materials.iter().map(|(surface, name)| converter.convert(surface).within(|| name));
        let materials = materials.collect::<Result<_>>()?;

        let mut primitives: FxHashMap<_, _> = wanted.iter().map(|&mesh| (mesh, Vec::new())).collect();
        for (mesh, own, variants) in uses {
            let Some(geometry) = geometries[own.shape].clone() else { continue };
            let variant_part = |(variant, Pairing { shape, material })| {
                Some(VariantPart { variant, geometry: geometries[shape].clone()?, material })
            };
            let variants = variants.into_iter().filter_map(variant_part).collect();
            primitives.entry(mesh).or_default().push(Primitive { geometry, material: own.material, variants });
        }
        Ok(Self { materials, material_places: needs.material_places, primitives, warnings })
    }
}

/// glTF leaves it to the reader whether morph targets change colours and texture coordinates.
fn ignored_morphs(primitive: &schema::Primitive) -> impl Iterator<Item = String> {
    let names = primitive.targets.iter().flat_map(|target| target.keys());
    let ignored = names.filter(|name| name.starts_with("COLOR_") || name.starts_with("TEXCOORD_"));
    ignored.map(|name| format!("morph targets do not change {name:?}"))
}
