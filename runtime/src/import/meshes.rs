//! Decodes the geometries and materials of the shown meshes, each of them once.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::accessor::Source;
use super::material::{Converter, UvSets};
use super::primitive::GeometryKey;
use super::resources::Resources;
use super::schema::{self, Document, WholeNumber};
use super::{Context, images, in_parallel, item, material};
use crate::model::prefab::{VariantPart, label};
use crate::{Geometry, Material, Result};

/// Each `material` is an index into [`Meshes::materials`].
pub struct Primitive {
    pub geometry: Geometry,
    pub material: usize,
    pub variants: Arc<[VariantPart]>,
}

pub struct Meshes {
    pub materials: Vec<Material>,
    /// For each of the file's materials that is used, its index in `materials`. `None` is glTF's default material.
    pub material_remap: FxHashMap<Option<WholeNumber>, usize>,
    /// The primitives of each of the file's meshes that is shown.
    pub primitives: FxHashMap<WholeNumber, Vec<Primitive>>,
    pub warnings: BTreeSet<String>,
}

/// Indices into the geometries and the materials of a [`WorkList`].
#[derive(Clone, Copy)]
struct WorkItem {
    geometry: usize,
    material: usize,
}

/// The distinct geometries, materials and images to decode.
#[derive(Default)]
struct WorkList<'a> {
    /// Each material and geometry is listed with its label for error messages.
    materials: Vec<(&'a schema::Material, String)>,
    geometries: Vec<(GeometryKey<'a>, String)>,
    images: BTreeSet<WholeNumber>,
    material_remap: FxHashMap<Option<WholeNumber>, usize>,
    geometry_indices: FxHashMap<GeometryKey<'a>, usize>,
}

impl<'a> WorkList<'a> {
    /// Lists a primitive with the material at `index`, or with `default_material` if there is no index.
    fn add(
        &mut self,
        document: &'a Document,
        (primitive, place): (&'a schema::Primitive, &str),
        index: Option<WholeNumber>,
        default_material: &'a schema::Material,
    ) -> Result<WorkItem> {
        let json = index
            .map_or(Ok(default_material), |index| item(&document.materials, index, "material"))
            .within(|| place)?;
        let name = || label("material", index.unwrap_or_default().0, &json.name);
        let material = *self.material_remap.entry(index).or_insert(self.materials.len());
        if material == self.materials.len() {
            self.images.extend(material::images(document, json).within(name)?);
            self.materials.push((json, name()));
        }
        let key = GeometryKey::new(primitive, UvSets::of(json).within(name)?);
        let geometry = *self.geometry_indices.entry(key).or_insert(self.geometries.len());
        if geometry == self.geometries.len() {
            self.geometries.push((key, place.to_owned()));
        }
        Ok(WorkItem { geometry, material })
    }
}

impl Meshes {
    /// `wanted` must hold distinct indices of the file's meshes.
    pub fn load(source: &Source, resources: &Resources, wanted: &[WholeNumber]) -> Result<Self> {
        let document = source.document;
        let default_material = schema::Material::default();
        let mut work = WorkList::default();
        let mut uses = Vec::new();
        let mut warnings = BTreeSet::new();
        for &mesh in wanted {
            let name = label("mesh", mesh.0, &document.meshes[mesh.0].name);
            for (at, primitive) in document.meshes[mesh.0].primitives.iter().enumerate() {
                let place = format!("{name}, primitive {at}");
                let own = work.add(document, (primitive, &place), primitive.material, &default_material)?;
                let mut variants = Vec::new();
                for mapping in &primitive.extensions.variants.mappings {
                    let mapped = work.add(document, (primitive, &place), Some(mapping.material), &default_material)?;
                    for &variant in &mapping.variants {
                        item(&document.extensions.variants.variants, variant, "variant").within(|| &place)?;
                        variants.push((variant.0, mapped));
                    }
                }
                uses.push((mesh, own, variants));
                warnings.extend(ignored_morphs(primitive));
            }
        }

        let (images, geometries) = rayon::join(
            || images::decode(source, resources, &Vec::from_iter(work.images.iter().copied())),
            || in_parallel(&work.geometries, |_, (geometry, place)| geometry.build(source).within(|| place)),
        );
        let geometries = geometries?;
        let (textures, image_budget) = images?;
        let mut converter = Converter::new(document, &textures, &image_budget);
        let materials = work.materials.iter().map(|(json, name)| converter.convert(json).within(|| name));
        let materials = materials.collect::<Result<_>>()?;

        let mut primitives: FxHashMap<_, _> = wanted.iter().map(|&mesh| (mesh, Vec::new())).collect();
        for (mesh, own, variants) in uses {
            let Some(geometry) = geometries[own.geometry].clone() else { continue };
            let variant_part = |(variant, WorkItem { geometry, material })| {
                Some(VariantPart { variant, geometry: geometries[geometry].clone()?, material })
            };
            let variants = variants.into_iter().filter_map(variant_part).collect();
            primitives.entry(mesh).or_default().push(Primitive { geometry, material: own.material, variants });
        }
        Ok(Self { materials, material_remap: work.material_remap, primitives, warnings })
    }
}

/// Returns a warning for each morphed colour or texture coordinate. glTF makes support for those optional.
fn ignored_morphs(primitive: &schema::Primitive) -> impl Iterator<Item = String> {
    let names = primitive.targets.iter().flat_map(|target| target.keys());
    let ignored = names.filter(|name| name.starts_with("COLOR_") || name.starts_with("TEXCOORD_"));
    ignored.map(|name| format!("morph targets do not change {name:?}"))
}
