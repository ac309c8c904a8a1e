//! The geometries and materials of the meshes that are shown, each made once.

use rustc_hash::FxHashMap;

use super::accessor::Source;
use super::primitive::Shape;
use super::resources::Resources;
use super::schema::{self, Whole};
use super::{Context, images, in_parallel, item, material};
use crate::model::blueprint::label;
use crate::{Geometry, Material, Result};

pub struct Meshes {
    pub materials: Vec<Material>,
    /// For each of the file's meshes that is shown, its primitives' geometries and indices into `materials`.
    pub primitives: FxHashMap<Whole, Vec<(Geometry, usize)>>,
}

impl Meshes {
    /// `wanted` are in range, and each is there once.
    pub fn load(source: &Source, resources: &Resources, wanted: &[Whole]) -> Result<Self> {
        let document = source.document;
        let plain = schema::Material::default();
        let (mut materials, mut material_numbers) = (Vec::new(), FxHashMap::default());
        let (mut shapes, mut shape_numbers) = (Vec::new(), FxHashMap::default());
        let (mut uses, mut pictures) = (Vec::new(), Vec::new());
        let place =
            |mesh: Whole, at| format!("{}, primitive {at}", label("mesh", mesh.0, &document.meshes[mesh.0].name));
        for &mesh in wanted {
            for (at, primitive) in document.meshes[mesh.0].primitives.iter().enumerate() {
                let surface =
                    primitive.material.map_or(Ok(&plain), |index| item(&document.materials, index, "material"));
                let surface = surface.within(|| place(mesh, at))?;
                let name = || label("material", primitive.material.unwrap_or_default().0, &surface.name);
                let material = *material_numbers.entry(primitive.material).or_insert(materials.len());
                if material == materials.len() {
                    pictures.extend(material::images(document, surface).within(name)?);
                    materials.push((surface, name()));
                }
                let shape = Shape::new(primitive, material::uv_sets(surface).within(name)?);
                let number = *shape_numbers.entry(shape).or_insert(shapes.len());
                if number == shapes.len() {
                    shapes.push((shape, mesh, at));
                }
                uses.push((mesh, number, material));
            }
        }
        pictures.sort_unstable();
        pictures.dedup();

        let (textures, geometries) = rayon::join(
            || images::decode(source, resources, &pictures),
            || in_parallel(&shapes, |_, (shape, mesh, at)| shape.build(source).within(|| place(*mesh, *at))),
        );
        let (geometries, textures) = (geometries?, textures?);
        let materials =
            materials.iter().map(|(surface, name)| material::convert(document, surface, &textures).within(|| name));
        let mut primitives: FxHashMap<_, _> = wanted.iter().map(|&mesh| (mesh, Vec::new())).collect();
        for (mesh, shape, material) in uses {
            primitives.entry(mesh).or_default().extend(geometries[shape].clone().map(|geometry| (geometry, material)));
        }
        Ok(Self { materials: materials.collect::<Result<_>>()?, primitives })
    }
}
