//! Converts what is attached to the shown nodes: meshes, skins, lights and cameras.

use std::f32::consts::FRAC_PI_4;

use glam::{Mat4, Quat, Vec3};
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::accessor::Source;
use super::meshes::{Meshes, Primitive};
use super::resources::Resources;
use super::schema::{self, Attributes, WholeNumber};
use super::tree::Tree;
use super::{Context, animation, container, extras, invalid, item};
use crate::error::{require, require_within};
use crate::model::clip::unit_rotation;
use crate::model::prefab::{Node, NodeCamera, Part, Prefab, Skeleton, Trs, label};
use crate::{Camera, Light, LightKind, Projection, RenderLayers, Result};

/// A distance beyond this is treated as infinite. A float cannot hold the square of much more.
const MAX_DISTANCE: f32 = 1e18;

pub fn build_prefab(source: &Source, resources: &Resources) -> Result<Prefab> {
    let document = source.document;
    let Tree { nodes, shown, remap: node_remap } = Tree::new(document)?;
    let mut wanted = Vec::new();
    for node in nodes.iter().zip(&shown).filter_map(|(node, &shown)| shown.then_some(node)) {
        if let Some(mesh) = document.nodes[node.number].mesh {
            item(&document.meshes, mesh, "mesh").within(|| node.label())?;
            wanted.push(mesh);
        }
    }
    wanted.sort_unstable();
    wanted.dedup();
    let Meshes { materials, material_remap, primitives, warnings } = Meshes::load(source, resources, &wanted)?;

    let variants = document.extensions.variants.variants.iter().map(|variant| variant.name.clone()).collect();
    let warnings = container::ignored_extensions(document).chain(warnings).collect();
    let prefab = Prefab { nodes, materials, variants, warnings, ..Prefab::default() };
    let mut builder =
        PrefabBuilder { source, node_remap: &node_remap, prefab, skeletons: FxHashMap::default(), layers: Vec::new() };
    for (index, shown) in shown.into_iter().enumerate() {
        builder.add_contents(index, shown, &primitives).within(|| builder.prefab.nodes[index].label())?;
    }
    let mut prefab = builder.prefab;
    prefab.cameras.sort_by_key(|view| document.nodes[prefab.nodes[view.node].number].camera);
    if prefab.parts.is_empty() {
        prefab.warnings.push("its scene has no mesh to draw".into());
    }
    animation::add_clips(source, &node_remap, &material_remap, &mut prefab)?;
    Ok(prefab)
}

struct PrefabBuilder<'a> {
    source: &'a Source<'a>,
    node_remap: &'a [usize],
    prefab: Prefab,
    /// For each of the file's skins that is in use, the index of its skeleton. Nodes that share a skin are one
    /// character.
    skeletons: FxHashMap<WholeNumber, usize>,
    /// The render layers of each node so far, for its children to inherit.
    layers: Vec<RenderLayers>,
}

/// The render layers of one node.
struct NodeLayers {
    layers: RenderLayers,
    is_inherited: bool,
}

impl NodeLayers {
    /// Returns the layers of the node's mesh, light or camera, whose own `extras` override only inherited layers.
    fn for_object(&self, object_extras: &Value) -> Result<RenderLayers> {
        let given = if self.is_inherited { extras::layers(object_extras, "renderLayers")? } else { None };
        Ok(given.unwrap_or_else(|| self.layers.clone()))
    }
}

fn bytes_of(layers: &RenderLayers) -> usize {
    layers.iter().count() * size_of::<u32>()
}

impl PrefabBuilder<'_> {
    fn add_contents(
        &mut self,
        index: usize,
        shown: bool,
        primitives: &FxHashMap<WholeNumber, Vec<Primitive>>,
    ) -> Result<()> {
        let Node { number, parent, .. } = self.prefab.nodes[index];
        let node = &self.source.document.nodes[number];
        let own = extras::layers(&node.extras, "renderLayers")?;
        let inherited = || parent.map(|parent| self.layers[parent].clone()).unwrap_or_default();
        let layers = NodeLayers { is_inherited: own.is_none(), layers: own.unwrap_or_else(inherited) };
        self.source.budget.spend(3, bytes_of(&layers.layers))?;
        self.layers.push(layers.layers.clone());
        // A bad value is an error even on a node that has no use for it.
        extras::cast_shadows(&node.extras, &Value::Null)?;
        if !shown {
            return Ok(());
        }

        if let Some(mesh) = node.mesh {
            self.add_mesh(index, node, &self.source.document.meshes[mesh.0], &primitives[&mesh], &layers)?;
        }
        if let Some(schema::NodeLight { light }) = node.extensions.punctual {
            self.add_light(index, node, light, &layers)?;
        }
        if let Some(camera) = node.camera {
            self.add_camera(index, node, camera, &layers)?;
        }
        Ok(())
    }

    /// Adds one part for each primitive, and with `EXT_mesh_gpu_instancing` for each instance of it.
    fn add_mesh(
        &mut self,
        index: usize,
        node: &schema::Node,
        mesh: &schema::Mesh,
        primitives: &[Primitive],
        layers: &NodeLayers,
    ) -> Result<()> {
        let budget = &self.source.budget;
        let targets = primitives.iter().map(|it| it.geometry.data().morph_targets.len()).max().unwrap_or(0);
        budget.spend(targets, size_of::<f32>())?;
        let weights = node.weights.as_ref().or(mesh.weights.as_ref()).into_iter().flatten().copied();
        self.prefab.nodes[index].weights = weights.chain(std::iter::repeat(0.0)).take(targets).collect();

        let skeleton = node.skin.map(|skin| self.skeleton(skin)).transpose()?;
        let cast_shadows = extras::cast_shadows(&node.extras, &mesh.extras)?;
        let layers = layers.for_object(&mesh.extras)?;
        let copies = match &node.extensions.instancing {
            Some(instancing) => self.add_copies(index, &instancing.attributes).within(|| "EXT_mesh_gpu_instancing")?,
            None => index..index + 1,
        };
        let count = copies.len().saturating_mul(primitives.len());
        require_within!(self.prefab.parts.len().saturating_add(count), MAX_MESHES, "meshes");
        budget.spend(count.max(1), size_of::<Part>() + bytes_of(&layers) + targets * size_of::<f32>())?;
        for copy in copies {
            self.prefab.parts.extend(primitives.iter().map(|primitive| Part {
                node: copy,
                source_node: index,
                geometry: primitive.geometry.clone(),
                material: primitive.material,
                variants: primitive.variants.clone(),
                skeleton: skeleton.filter(|_| !primitive.geometry.data().influences.is_empty()),
                layers: layers.clone(),
                cast_shadows,
            }));
        }
        Ok(())
    }

    fn add_light(&mut self, index: usize, node: &schema::Node, light: WholeNumber, layers: &NodeLayers) -> Result<()> {
        require_within!(self.prefab.lights.len() + 1, MAX_LIGHTS, "lights");
        let light = item(&self.source.document.extensions.punctual.lights, light, "light")?;
        let cast_shadows = extras::cast_shadows(&node.extras, &light.extras)?;
        let layers = layers.for_object(&light.extras)?;
        self.source.budget.spend(1, bytes_of(&layers))?;
        self.prefab.lights.push((index, Light { cast_shadows, layers, ..convert_light(light)? }));
        Ok(())
    }

    fn add_camera(
        &mut self,
        index: usize,
        node: &schema::Node,
        camera: WholeNumber,
        layers: &NodeLayers,
    ) -> Result<()> {
        let camera = item(&self.source.document.cameras, camera, "camera")?;
        self.source.budget.spend(1, size_of::<NodeCamera>() + camera.name.as_ref().map_or(0, String::len))?;
        let (projection, aspect) = convert_projection(camera)?;
        let of_node = extras::layers(&node.extras, "shadowLayers")?;
        let of_camera = extras::layers(&camera.extras, "shadowLayers")?;
        let shadow_layers = of_node.or(of_camera).unwrap_or_else(RenderLayers::none);
        let layers = layers.for_object(&camera.extras)?;
        self.source.budget.spend(1, bytes_of(&layers) + bytes_of(&shadow_layers))?;
        let name = camera.name.clone();
        let camera = Camera { projection, layers, shadow_layers, ..Camera::default() };
        self.prefab.cameras.push(NodeCamera { node: index, name, camera, aspect });
        Ok(())
    }

    fn skeleton(&mut self, index: WholeNumber) -> Result<usize> {
        if let Some(&known) = self.skeletons.get(&index) {
            return Ok(known);
        }
        let skin = item(&self.source.document.skins, index, "skin")?;
        let joints = self.joints(skin).within(|| label("skin", index.0, &skin.name))?;
        self.prefab.skeletons.push(Skeleton { joints });
        Ok(*self.skeletons.entry(index).or_insert(self.prefab.skeletons.len() - 1))
    }

    fn joints(&self, skin: &schema::Skin) -> Result<Vec<(usize, Mat4)>> {
        let count = skin.joints.len();
        require_within!(count, MAX_JOINTS, "joints in one skin");
        let inverse_binds = match skin.inverse_bind_matrices {
            Some(accessor) => self.source.read::<f32, Mat4>(accessor, None).within(|| "inverseBindMatrices")?,
            None => vec![Mat4::IDENTITY; count],
        };
        require!(
            inverse_binds.len() >= count,
            "it has {count} joints and {} inverse bind matrices",
            inverse_binds.len()
        );
        let joint = |(&node, bind)| {
            crate::scene::check_transform("an inverse bind matrix", &bind)?;
            Ok((*item(self.node_remap, node, "node")?, bind))
        };
        skin.joints.iter().zip(inverse_binds).map(joint).collect()
    }

    /// Adds a child node for each instance of `EXT_mesh_gpu_instancing`, and returns their indices.
    fn add_copies(&mut self, parent: usize, attributes: &Attributes) -> Result<std::ops::Range<usize>> {
        let source = self.source;
        let count_of = |&accessor| Ok(item(&source.document.accessors, accessor, "accessor")?.count.0);
        let counts = attributes.values().map(count_of).collect::<Result<Vec<_>>>()?;
        let count = counts.first().copied().unwrap_or(1);
        require!(counts.iter().all(|&other| other == count), "its attributes differ in their counts: {counts:?}");
        require_within!(count, MAX_MESHES, "meshes");
        let template = Node { number: self.prefab.nodes[parent].number, ..Node::new(Some(parent), Mat4::IDENTITY) };
        source.budget.spend(count, size_of::<Node>())?;
        let vectors = |name| attributes.get(name).map(|&accessor| source.read::<f32, Vec3>(accessor, None)).transpose();
        let translations = vectors("TRANSLATION")?;
        let scales = vectors("SCALE")?;
        let rotations = attributes.get("ROTATION").map(|&list| source.read::<f32, [f32; 4]>(list, None)).transpose()?;
        let first = self.prefab.nodes.len();
        self.prefab.nodes.extend((0..count).map(|copy| {
            let rest = Trs {
                translation: translations.as_ref().map_or(Vec3::ZERO, |list| list[copy]),
                rotation: rotations.as_ref().map_or(Quat::IDENTITY, |list| unit_rotation(&list[copy])),
                scale: scales.as_ref().map_or(Vec3::ONE, |list| list[copy]),
            };
            Node { local: rest.matrix(), rest, ..template.clone() }
        }));
        Ok(first..first + count)
    }
}

fn convert_light(light: &schema::Light) -> Result<Light> {
    let kind = match light.r#type.as_str() {
        "directional" => LightKind::Directional,
        "point" => LightKind::Point,
        "spot" => LightKind::Spot {
            inner: light.spot.inner_cone_angle,
            outer: light.spot.outer_cone_angle.unwrap_or(FRAC_PI_4),
        },
        other => return Err(invalid(format!("{other:?} is not a type of light"))),
    };
    // Exporters write a range of 0 to mean that there is none.
    let range = light.range.filter(|&range| range != 0.0 && range < MAX_DISTANCE && kind != LightKind::Directional);
    let colour = light.color.map_or(Vec3::ONE, Vec3::from);
    Ok(Light {
        kind,
        direction: Vec3::NEG_Z,
        colour,
        range,
        ..Light::point(Vec3::ZERO, light.intensity.unwrap_or(1.0))
    })
}

/// Returns the camera's projection, and its aspect ratio if the file gives one.
fn convert_projection(camera: &schema::Camera) -> Result<(Projection, Option<f32>)> {
    let (projection, aspect) = match (&camera.perspective, &camera.orthographic) {
        (&Some(schema::Perspective { yfov, aspect_ratio, znear, zfar }), None) => (
            Projection::Perspective { fov_y: yfov, near: znear, far: zfar.filter(|&far| far < MAX_DISTANCE) },
            aspect_ratio,
        ),
        (None, &Some(schema::Orthographic { xmag, ymag, znear, zfar })) => {
            let [near, far] = [znear, zfar].map(|depth| depth.clamp(-MAX_DISTANCE, MAX_DISTANCE));
            (Projection::Orthographic { half_height: ymag.abs(), near, far }, Some((xmag / ymag).abs()))
        }
        _ => return Err(invalid("its camera must be either perspective or orthographic")),
    };
    // Adding it to a scene validates it, before metering casts rays through it.
    crate::Scene::new().add(Camera { projection, ..Camera::default() })?;
    Ok((projection, aspect.filter(|aspect| aspect.is_finite() && *aspect > 0.0)))
}
