//! Random edits, against a model of the shadow maps.
//!
//! The model obeys each plan: it clears the rectangles, and draws a few points of each listed caster. Every tile that
//! a camera would then sample must hold just what the whole scene puts into it, outside the rectangles whose repair
//! is deferred. The tests that draw show that no pixel reads those.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use glam::{DMat4, DVec2, DVec3, UVec2, Vec4Swizzles};

use crate::blind::BLIND_TO;
use crate::contract::{self as c, LightRecord, ShadowJob, ShadowTileRecord, ShadowViewRecord};
use crate::plan::{CameraPlan, Family, FramePlan, ImagePlan, InitialContents, JobGroup, PlanLimits};
use crate::tests::support::user::Cloth;
use crate::tests::support::{CONTENT_FIELDS, Dry, Editor, SMALL_MAPS, frames_or, posed};
use crate::{AlphaMode, Camera, Mesh, Scene, Topology, Transmission};

/// A texel's column and row, a depth, and all else that decides whether a point is drawn.
type Dot = (u32, u32, u64, u64);

fn projection(job: &ShadowJob) -> DMat4 {
    job.view_proj.as_dmat4() * DMat4::from_translation(-job.origin.as_dvec3())
}

struct Caster<'a> {
    mesh: &'a Mesh,
    points: Vec<DVec3>,
    style: u64,
}

impl<'a> Caster<'a> {
    fn new(scene: &Scene, mesh: &'a Mesh) -> Self {
        let material = scene.get(mesh.material).unwrap();
        let cutoff = match material.alpha {
            AlphaMode::Opaque => None,
            AlphaMode::Mask(cutoff) => Some(cutoff),
            AlphaMode::Blend => Some(0.5),
        };
        let Transmission { strength, strength_texture, thickness, .. } = &material.transmission;
        let glass = (*strength > 0.0 && !material.unlit).then_some((
            strength,
            strength_texture,
            material.metallic,
            material.base_colour,
        ));
        let holes = (cutoff.is_some() || glass.is_some()).then_some((
            cutoff,
            material.base_colour.w,
            &material.base_colour_texture,
            glass,
        ));
        let double_sided = material.double_sided && (glass.is_none() || *thickness == 0.0);
        let mut style = DefaultHasher::new();
        (&mesh.geometry, double_sided, format!("{holes:?}")).hash(&mut style);
        // What the two shaders do to a shadow, as read from their text.
        let mut step = glam::Vec3::ZERO;
        match (Cloth::of(material), &material.shader) {
            (Some(cloth), _) => {
                step = cloth.push.clamp_length_max(cloth.reach);
                let moves = (cloth.reach > 0.0).then_some((cloth.reach, cloth.swing, scene.time() as f32));
                let tints =
                    (material.transmission.strength > 0.0 && !material.unlit).then_some((cloth.tint, &cloth.print));
                let parts = (moves, cutoff.map(|_| &cloth.holes), tints);
                (moves.is_some() || holes.is_some()).then(|| format!("{parts:?}").hash(&mut style));
            }
            (None, Some(sieve)) => (&sieve.arguments.block, material.roughness.to_bits()).hash(&mut style),
            (None, None) => {}
        }
        let vertices = posed(scene, mesh);
        let step = mesh.transform.transform_vector3(step).as_dvec3();
        let points = vertices.iter().step_by(vertices.len().div_ceil(9)).map(|vertex| vertex.0 + step).collect();
        Self { mesh, points, style: style.finish() }
    }

    fn dots(&self, family: Family, size: u32, job: &ShadowJob) -> impl Iterator<Item = Dot> {
        let view_proj = projection(job);
        let size = f64::from(size);
        // The corners of a spot or cube view reach past the light's range, where nothing is lit.
        let origin = job.origin.as_dvec3();
        let far_plane = job.view_proj.as_dmat4().row(2);
        let range = if family.is_orthographic() { f64::INFINITY } else { far_plane.w / far_plane.xyz().length() };
        self.points.iter().filter(move |point| point.distance(origin) < range).filter_map(move |point| {
            let clip = view_proj * point.extend(1.0);
            let inside = clip.xy().abs().max_element() < clip.w && clip.z > 0.0;
            let texel = ((clip.xy() / clip.w * 0.5 + 0.5) * size).as_uvec2();
            let dot = (texel.x, texel.y, (clip.z / clip.w).to_bits(), self.style);
            (inside && (clip.z <= clip.w || family.is_orthographic())).then_some(dot)
        })
    }
}

/// The rows of a camera's table that a light's receivers may sample.
fn rows_of(index: usize, camera: &CameraPlan) -> Vec<(Family, usize)> {
    let light = &camera.lights[index];
    let sun = camera.frame.sun == index as i32;
    let slot = light.shadow_slot as usize;
    let characters = camera.frame.self_shadow_count as usize;
    let slots = [
        (sun, Family::Cascade, 0..1),
        (sun, Family::WorldOnly, 0..characters.min(1)),
        (sun, Family::SelfShadow, 0..characters),
        (light.flags & c::LIGHT_HAS_SPOT_VIEW != 0, Family::Spot, slot..slot + 1),
        (light.flags & c::LIGHT_HAS_CUBE != 0, Family::Point, slot..slot + 1),
    ];
    let valid = |family: Family| camera.frame.shadow_map_valid_mask as u32 & family.valid_bit() != 0;
    let used = slots.into_iter().filter(|&(has, family, _)| has && valid(family));
    used.flat_map(|(_, family, slots)| {
        (slots.start * family.views_per_slot()..slots.end * family.views_per_slot())
            .map(move |row| (family, family.matrix_base() + row))
    })
    .collect()
}

fn belongs(mesh: &Mesh, family: Family, light: &LightRecord, camera: &Camera) -> bool {
    let skinned = mesh.skin.is_some();
    (mesh.visible && mesh.cast_shadows && mesh.geometry.data().topology == Topology::Triangles)
        && (family != Family::WorldOnly || !skinned)
        && (family != Family::SelfShadow || skinned)
        && mesh.layers.bits_compact_lossy() & (light.flags >> 16) as u16 != 0
        && (camera.layers.intersects(&mesh.layers) || camera.shadow_layers.intersects(&mesh.layers))
}

fn within(dot: &Dot, min: UVec2, max: UVec2) -> bool {
    let texel = UVec2::new(dot.0, dot.1);
    texel.cmpge(min).all() && texel.cmplt(max).all()
}

/// What a texel of a new image holds.
const GARBAGE: Dot = (0, 0, 0, 0);

#[derive(Clone)]
struct Layer {
    last_job: ShadowJob,
    dots: Vec<Dot>,
}

#[derive(Default)]
struct Image {
    size: u32,
    layers: Vec<Layer>,
}

impl Image {
    fn fit(&mut self, plan: &ImagePlan) {
        if (self.size, self.layers.len()) != (plan.size, plan.layers as usize) {
            let mut layers = vec![Layer { last_job: ShadowJob::default(), dots: vec![GARBAGE] }; plan.layers as usize];
            plan.carried.iter().for_each(|&[from, to]| layers[to as usize] = self.layers[from as usize].clone());
            *self = Self { size: plan.size, layers };
        }
    }

    fn draw(&mut self, plan: &FramePlan, family: Family, groups: &[JobGroup], casters: &HashMap<u32, Caster>) {
        let jobs = &plan.shadows.jobs;
        let inside = |job: usize, dot: &Dot| within(dot, jobs.rects[job].min, jobs.rects[job].max);
        for (start, job) in groups.iter().flat_map(|group| group.jobs.clone().map(|job| (group.start, job))) {
            let layer = &mut self.layers[jobs.layers[job] as usize];
            layer.last_job = jobs.records[job];
            layer.dots.retain(|dot| start == InitialContents::Restored || !inside(job, dot));
        }
        for at in groups.iter().flat_map(|group| &group.draws).flat_map(|draw| draw.items.clone()) {
            let job = jobs.items[at as usize].job as usize;
            let mesh = jobs.items[at as usize].mesh;
            let dots = casters[&mesh].dots(family, self.size, &jobs.records[job]);
            self.layers[jobs.layers[job] as usize].dots.extend(dots.filter(|dot| inside(job, dot)));
        }
    }
}

/// The projection that the shaders take a tile to have, from offsets from the eye, and how much of it they may read.
fn as_sampled(view: &ShadowViewRecord, tile: &ShadowTileRecord, index: i32) -> (DMat4, UVec2) {
    let [size, tile_size] = [view.size, view.tile_size].map(f64::from);
    let place = DVec2::new(f64::from(index % view.tiles_across), f64::from(index / view.tiles_across));
    let corner = place * (tile_size - 2.0 * f64::from(c::SHADOW_TILE_APRON));
    let shift = ((size - 2.0 * corner) / tile_size - 1.0).extend(tile.depth_shift.into());
    let to_tile = DMat4::from_translation(shift) * DMat4::from_scale(DVec2::splat(size / tile_size).extend(1.0));
    (to_tile * view.view_proj.as_dmat4(), (size - corner).min(DVec2::splat(tile_size)).as_uvec2())
}

/// For each family, its map and its static_cache.
#[derive(Default)]
struct Maps([[Image; 2]; 5]);

impl Maps {
    fn obey(&mut self, plan: &FramePlan, casters: &HashMap<u32, Caster>) {
        for ((family, work), [map, static_cache]) in
            Family::ALL.into_iter().zip(&plan.shadows.families).zip(&mut self.0)
        {
            map.fit(&work.map);
            static_cache.fit(&work.static_cache);
            static_cache.draw(plan, family, &work.static_groups, casters);
            for restore in &work.restores {
                let inside = |dot: &Dot| within(dot, restore.rect.min, restore.rect.max);
                let dots = &mut map.layers[restore.to as usize].dots;
                dots.retain(|dot| !inside(dot));
                dots.extend(static_cache.layers[restore.from as usize].dots.iter().copied().filter(inside));
            }
            map.draw(plan, family, &work.groups, casters);
        }
    }

    fn check(&self, plan: &FramePlan, scene: &Scene, casters: &HashMap<u32, Caster>) -> Result<(), String> {
        let mut cameras: Vec<_> = scene.iter::<Camera>().filter(|(_, camera)| camera.active).collect();
        cameras.sort_by_key(|&(handle, camera)| (camera.order, handle));
        for ((_, camera), planned) in cameras.into_iter().zip(&plan.cameras) {
            let eye = DMat4::from_translation(planned.camera.eye.as_dvec3());
            for (index, light) in planned.lights.iter().enumerate() {
                for (family, row) in rows_of(index, planned) {
                    let view = &planned.shadow_views[row];
                    let map = &self.0[family as usize][0];
                    let taken = casters.values().filter(|caster| belongs(caster.mesh, family, light, camera));
                    let tiles =
                        planned.shadow_tiles[view.first_tile as usize..].iter().zip(0..view.tiles_across.pow(2));
                    for (tile, index) in tiles.filter(|(tile, _)| tile.layer >= 0.0) {
                        let Layer { last_job, dots } = &map.layers[tile.layer as usize];
                        let (sampled_with, extent) = as_sampled(view, tile, index);
                        let deferred = plan.shadows.families[family as usize].deferred_in(tile.layer as usize);
                        let is_deferred = |dot: &Dot| deferred.iter().any(|rect| within(dot, rect.min, rect.max));
                        let read = |dot: &Dot| within(dot, UVec2::ZERO, extent) && !is_deferred(dot);
                        let wanted = taken.clone().flat_map(|caster| caster.dots(family, map.size, last_job));
                        let held: HashSet<_> = dots.iter().copied().filter(read).collect();
                        if held != wanted.filter(read).collect()
                            || !(projection(last_job) * eye).abs_diff_eq(sampled_with, 2e-4)
                        {
                            return Err(format!("layer {} of {family:?} is stale", tile.layer));
                        }
                    }
                }
            }
        }
        Ok(())
    }
}

/// Returns how many views were reused, how many were repaired, and how many tiles were restored from static_cache.
fn run(seed: u64, frames: usize) -> Result<[usize; 3], String> {
    let mut editor = Editor::new(seed);
    let mut dry = Dry::fitting();
    dry.limits = PlanLimits { sizes: SMALL_MAPS, fewest_rows: 0, static_layer_triangles: 1, ..dry.limits };
    let mut maps = Maps::default();
    let mut savings = [0; 3];
    for frame in 0..frames {
        editor.step();
        dry.settings = editor.settings;
        dry.size = editor.size;
        dry.limits.parallel_meshes = if frame % 4 == 3 { 0 } else { usize::MAX };
        let scene = &editor.stage.scene;
        let plan = dry.plan(&editor.stage.scene);
        // As if the queue had refused it.
        if frame % 11 == 10 {
            continue;
        }
        let casters = scene.iter().map(|(handle, mesh)| (handle.slot(), Caster::new(scene, mesh))).collect();
        maps.obey(&plan, &casters);
        let place = |fault| format!("seed {seed}, frame {frame}, after {:?}: {fault}", editor.log);
        maps.check(&plan, scene, &casters).map_err(place)?;
        savings[2] += plan.shadows.families.iter().map(|family| family.restores.len()).sum::<usize>();
        let total = dry.commit(plan).families.total();
        savings[0] += total.reused as usize;
        savings[1] += total.repaired as usize;
    }
    Ok(savings)
}

#[test]
fn after_any_edits_every_sampled_view_holds_what_the_whole_scene_puts_into_it() {
    let frames = frames_or(1500) / 5;
    for seed in 0..5 {
        let savings @ [reused, repaired, restored] = run(seed, frames).unwrap();
        assert!(reused > frames * 2 && repaired > frames / 2 && restored > frames / 4, "little was kept: {savings:?}");
    }
}

#[test]
fn the_model_finds_a_stale_view_when_any_content_field_is_dropped() {
    for field in CONTENT_FIELDS {
        BLIND_TO.set(field);
        assert!((0..4).any(|seed| run(seed, 300).is_err()), "nothing went stale without {field}");
    }
}
