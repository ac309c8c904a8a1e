//! What hangs on the nodes that are shown: meshes, skins, lights and cameras.

use std::f32::consts::FRAC_PI_4;

use glam::{Mat4, Quat, Vec3};
use rustc_hash::FxHashMap;

use super::accessor::Source;
use super::meshes::{Meshes, Primitive};
use super::resources::Resources;
use super::schema::{self, Attributes, WholeNumber};
use super::tree::Tree;
use super::{Context, animation, container, extras, invalid, item};
use crate::error::{require, require_within};
use crate::model::blueprint::{Blueprint, Node, NodeCamera, Part, Skeleton, Trs, label};
use crate::model::clip::unit_rotation;
use crate::{Camera, Light, LightKind, Projection, RenderLayers, Result};

/// No scene is this deep. A float cannot hold the square of much more.
const ENDLESS: f32 = 1e18;

pub fn blueprint(source: &Source, resources: &Resources) -> Result<Blueprint> {
    let document = source.document;
    let Tree { nodes, shown, places } = Tree::new(document)?;
    let mut wanted = Vec::new();
    for node in nodes.iter().zip(&shown).filter_map(|(node, &shown)| shown.then_some(node)) {
        if let Some(mesh) = document.nodes[node.number].mesh {
            item(&document.meshes, mesh, "mesh").within(|| node.label())?;
            wanted.push(mesh);
        }
    }
    wanted.sort_unstable();
    wanted.dedup();
    let Meshes { materials, material_places, primitives, warnings } = Meshes::load(source, resources, &wanted)?;

    let variants = document.extensions.variants.variants.iter().map(|variant| variant.name.clone()).collect();
    let warnings = container::ignored_extensions(document).chain(warnings).collect();
    let blueprint = Blueprint { nodes, materials, variants, warnings, ..Blueprint::default() };
    let mut builder =
        BlueprintBuilder { source, places: &places, blueprint, skeletons: FxHashMap::default(), layers: Vec::new() };
    for (index, shown) in shown.into_iter().enumerate() {
        builder.fill(index, shown, &primitives).within(|| builder.blueprint.nodes[index].label())?;
    }
    let mut blueprint = builder.blueprint;
    blueprint.viewpoints.sort_by_key(|view| document.nodes[blueprint.nodes[view.node].number].camera);
    if blueprint.parts.is_empty() {
        blueprint.warnings.push("its scene has no mesh to draw".into());
    }
    animation::add_clips(source, &places, &material_places, &mut blueprint)?;
    Ok(blueprint)
}

struct BlueprintBuilder<'a> {
    source: &'a Source<'a>,
    places: &'a [usize],
    blueprint: Blueprint,
    /// Where each of the file's skins went. Nodes that share one are one character.
    skeletons: FxHashMap<WholeNumber, usize>,
    /// Of each node so far, for its children to inherit.
    layers: Vec<RenderLayers>,
}

impl BlueprintBuilder<'_> {
    fn fill(&mut self, index: usize, shown: bool, primitives: &FxHashMap<WholeNumber, Vec<Primitive>>) -> Result<()> {
        let document = self.source.document;
        let Node { number, parent, .. } = self.blueprint.nodes[index];
        let node = &document.nodes[number];
        let inherited = || parent.map(|parent| self.layers[parent].clone()).unwrap_or_default();
        let own = extras::layers(&node.extras, "renderLayers")?;
        let layers = own.clone().unwrap_or_else(inherited);
        let bytes_of = |layers: &RenderLayers| layers.iter().count() * size_of::<u32>();
        self.source.budget.spend(3, bytes_of(&layers))?;
        self.layers.push(layers.clone());
        extras::cast_shadows(&node.extras, &serde_json::Value::Null)?;
        if !shown {
            return Ok(());
        }

        // The node's own word comes before that of its mesh, light or camera, and that before what it inherits.
        let layers_of = |object| -> Result<RenderLayers> {
            let given = if own.is_none() { extras::layers(object, "renderLayers")? } else { None };
            Ok(given.unwrap_or_else(|| layers.clone()))
        };
        if let Some(number) = node.mesh {
            let mesh = &document.meshes[number.0];
            let primitives = &primitives[&number];
            let targets = primitives.iter().map(|it| it.geometry.data().morph_targets.len()).max().unwrap_or(0);
            self.source.budget.spend(targets, size_of::<f32>())?;
            let given = node.weights.iter().chain(&mesh.weights).next().into_iter().flatten().copied();
            self.blueprint.nodes[index].weights = given.chain(std::iter::repeat(0.0)).take(targets).collect();
            let skeleton = node.skin.map(|skin| self.skeleton(skin)).transpose()?;
            let cast_shadows = extras::cast_shadows(&node.extras, &mesh.extras)?;
            let layers = layers_of(&mesh.extras)?;
            let copies = match &node.extensions.instancing {
                Some(instancing) => {
                    self.add_copies(index, &instancing.attributes).within(|| "EXT_mesh_gpu_instancing")?
                }
                None => index..index + 1,
            };
            let count = copies.len().saturating_mul(primitives.len());
            require_within!(self.blueprint.parts.len().saturating_add(count), MAX_MESHES, "meshes");
            self.source
                .budget
                .spend(count.max(1), size_of::<Part>() + bytes_of(&layers) + targets * size_of::<f32>())?;
            for (node, primitive) in copies.flat_map(|node| primitives.iter().map(move |primitive| (node, primitive))) {
                self.blueprint.parts.push(Part {
                    node,
                    weights_node: index,
                    geometry: primitive.geometry.clone(),
                    material: primitive.material,
                    variants: primitive.variants.clone(),
                    skeleton: skeleton.filter(|_| !primitive.geometry.data().influences.is_empty()),
                    layers: layers.clone(),
                    cast_shadows,
                });
            }
        }
        if let Some(schema::NodeLight { light }) = node.extensions.punctual {
            require_within!(self.blueprint.lights.len() + 1, MAX_LIGHTS, "lights");
            let light = item(&document.extensions.punctual.lights, light, "light")?;
            let cast_shadows = extras::cast_shadows(&node.extras, &light.extras)?;
            let layers = layers_of(&light.extras)?;
            self.source.budget.spend(1, bytes_of(&layers))?;
            self.blueprint.lights.push((index, Light { cast_shadows, layers, ..convert_light(light)? }));
        }
        if let Some(camera) = node.camera {
            let camera = item(&document.cameras, camera, "camera")?;
            self.source.budget.spend(1, size_of::<NodeCamera>() + camera.name.as_ref().map_or(0, String::len))?;
            let (projection, aspect) = lens(camera)?;
            let [of_node, of_camera] =
                [&node.extras, &camera.extras].map(|extras| extras::layers(extras, "shadowLayers"));
            let shadow_layers = of_node?.or(of_camera?).unwrap_or_else(RenderLayers::none);
            let layers = layers_of(&camera.extras)?;
            self.source.budget.spend(1, bytes_of(&layers) + bytes_of(&shadow_layers))?;
            let name = camera.name.clone();
            let camera = Camera { projection, layers, shadow_layers, ..Camera::default() };
            self.blueprint.viewpoints.push(NodeCamera { node: index, name, camera, aspect });
        }
        Ok(())
    }

    fn skeleton(&mut self, index: WholeNumber) -> Result<usize> {
        if let Some(&known) = self.skeletons.get(&index) {
            return Ok(known);
        }
        let skin = item(&self.source.document.skins, index, "skin")?;
        let joints = self.joints(skin).within(|| label("skin", index.0, &skin.name))?;
        self.blueprint.skeletons.push(Skeleton { joints });
        Ok(*self.skeletons.entry(index).or_insert(self.blueprint.skeletons.len() - 1))
    }

    fn joints(&self, skin: &schema::Skin) -> Result<Vec<(usize, Mat4)>> {
        let count = skin.joints.len();
        require_within!(count, MAX_JOINTS, "joints in one skin");
        let binds = match skin.inverse_bind_matrices {
            Some(accessor) => self.source.read::<f32, Mat4>(accessor, None).within(|| "inverseBindMatrices")?,
            None => vec![Mat4::IDENTITY; count],
        };
        require!(binds.len() >= count, "it has {count} joints and {} inverse bind matrices", binds.len());
        let joint = |(&node, bind)| {
            crate::scene::check_transform("an inverse bind matrix", &bind)?;
            Ok((*item(self.places, node, "node")?, bind))
        };
        skin.joints.iter().zip(binds).map(joint).collect()
    }

    /// Gives a node one child for each instance, and returns them.
    fn add_copies(&mut self, parent: usize, attributes: &Attributes) -> Result<std::ops::Range<usize>> {
        let source = self.source;
        let count_of = |&accessor| Ok(item(&source.document.accessors, accessor, "accessor")?.count.0);
        let counts = attributes.values().map(count_of).collect::<Result<Vec<_>>>()?;
        let count = counts.first().copied().unwrap_or(1);
        require!(counts.iter().all(|&other| other == count), "its attributes differ in their counts: {counts:?}");
        require_within!(count, MAX_MESHES, "meshes");
        let template = Node { number: self.blueprint.nodes[parent].number, ..Node::new(Some(parent), Mat4::IDENTITY) };
        source.budget.spend(count, size_of::<Node>())?;
        let vectors = |name| attributes.get(name).map(|&accessor| source.read::<f32, Vec3>(accessor, None)).transpose();
        let translations = vectors("TRANSLATION")?;
        let scales = vectors("SCALE")?;
        let rotations = attributes.get("ROTATION").map(|&list| source.read::<f32, [f32; 4]>(list, None)).transpose()?;
        let first = self.blueprint.nodes.len();
        self.blueprint.nodes.extend((0..count).map(|copy| {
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
    // Exporters write a range of 0 for none.
    let range = light.range.filter(|&range| range != 0.0 && range < ENDLESS && kind != LightKind::Directional);
    let colour = light.color.map_or(Vec3::ONE, Vec3::from);
    Ok(Light {
        kind,
        direction: Vec3::NEG_Z,
        colour,
        range,
        ..Light::point(Vec3::ZERO, light.intensity.unwrap_or(1.0))
    })
}

/// The projection, and the shape of picture that it was composed for.
fn lens(camera: &schema::Camera) -> Result<(Projection, Option<f32>)> {
    let (projection, aspect) = match (&camera.perspective, &camera.orthographic) {
        (&Some(schema::Perspective { yfov, aspect_ratio, znear, zfar }), None) => {
            (Projection::Perspective { fov_y: yfov, near: znear, far: zfar.filter(|&far| far < ENDLESS) }, aspect_ratio)
        }
        (None, &Some(schema::Orthographic { xmag, ymag, znear, zfar })) => {
            let [near, far] = [znear, zfar].map(|depth| depth.clamp(-ENDLESS, ENDLESS));
            (Projection::Orthographic { half_height: ymag.abs(), near, far }, Some((xmag / ymag).abs()))
        }
        _ => return Err(invalid("its camera must be either perspective or orthographic")),
    };
    // Checked before anything is metered through it.
    crate::Scene::new().add(Camera { projection, ..Camera::default() })?;
    Ok((projection, aspect.filter(|aspect| aspect.is_finite() && *aspect > 0.0)))
}
