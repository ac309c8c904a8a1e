//! Random edits, against a model of the shadow maps.
//!
//! The model obeys each plan: it clears the rectangles, and draws a few points of each listed caster. Every view that
//! a camera would then sample must hold just what the whole scene puts into it.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use glam::{DMat4, DVec3, UVec2, Vec4Swizzles};

use crate::blind::BLIND_TO;
use crate::contract::{self as c, LightRecord, ShadowJob};
use crate::plan::{CameraPlan, Family, FramePlan};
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
        let vertices = posed(scene, mesh);
        let points = vertices.iter().step_by(vertices.len().div_ceil(9)).map(|vertex| vertex.0).collect();
        Self { mesh, points, style: style.finish() }
    }

    fn dots(&self, family: Family, job: &ShadowJob) -> impl Iterator<Item = Dot> {
        let (view_proj, size) = (projection(job), f64::from(family.size(&SMALL_MAPS)));
        // The corners of a spot or cube view reach past the light's range, where nothing is lit.
        let (origin, far_plane) = (job.origin.as_dvec3(), job.view_proj.as_dmat4().row(2));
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
    let (light, sun) = (&camera.lights[index], camera.frame.sun == index as i32);
    let (slot, characters) = (light.shadow_slot as usize, camera.frame.self_shadow_count as usize);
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
        (slots.start * family.unit()..slots.end * family.unit()).map(move |row| (family, family.matrix_base() + row))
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

/// By family and layer: the last job that drew there, and what it all left.
#[derive(Default)]
struct Maps(HashMap<(usize, i32), (ShadowJob, Vec<Dot>)>);

impl Maps {
    fn obey(&mut self, plan: &FramePlan, casters: &HashMap<u32, Caster>) {
        let jobs = &plan.shadows.jobs;
        let inside = |job: usize, dot: &Dot| {
            let (texel, rect) = (UVec2::new(dot.0, dot.1), jobs.rects[job]);
            texel.cmpge(rect.min).all() && texel.cmplt(rect.max).all()
        };
        for family in Family::ALL {
            let (groups, key) = (&plan.shadows.families[family as usize].groups, |job: usize| {
                (family as usize, jobs.layers[job] as i32)
            });
            for job in groups.iter().flat_map(|group| group.jobs.clone()) {
                let (last, dots) = self.0.entry(key(job)).or_default();
                *last = jobs.records[job];
                dots.retain(|dot| !inside(job, dot));
            }
            for at in groups.iter().flat_map(|group| &group.draws).flat_map(|draw| draw.items.clone()) {
                let (job, mesh) = (jobs.items[at as usize].job as usize, jobs.items[at as usize].mesh);
                let dots = casters[&mesh].dots(family, &jobs.records[job]);
                self.0.entry(key(job)).or_default().1.extend(dots.filter(|dot| inside(job, dot)));
            }
        }
    }

    fn check(&mut self, plan: &FramePlan, scene: &Scene, casters: &HashMap<u32, Caster>) -> Result<(), String> {
        let settled = |dots: &mut Vec<Dot>| {
            dots.sort_unstable();
            dots.dedup();
        };
        self.0.values_mut().for_each(|(_, dots)| settled(dots));
        let mut cameras: Vec<_> = scene.iter::<Camera>().filter(|(_, camera)| camera.active).collect();
        cameras.sort_by_key(|&(handle, camera)| (camera.order, handle));
        for ((_, camera), planned) in cameras.into_iter().zip(&plan.cameras) {
            for (index, light) in planned.lights.iter().enumerate() {
                for (family, row) in rows_of(index, planned) {
                    let view = planned.shadow_views[row];
                    let (job, held) =
                        self.0.get(&(family as usize, view.layer as i32)).ok_or("a layer was never drawn")?;
                    let drawn_with =
                        (projection(job) * DMat4::from_translation(planned.camera.eye.as_dvec3())).as_mat4();
                    let inside = casters.values().filter(|caster| belongs(caster.mesh, family, light, camera));
                    let mut wanted: Vec<_> = inside.flat_map(|caster| caster.dots(family, job)).collect();
                    settled(&mut wanted);
                    if *held != wanted || !drawn_with.abs_diff_eq(view.view_proj, 1e-4) {
                        return Err(format!("layer {} of {family:?} is stale", view.layer));
                    }
                }
            }
        }
        Ok(())
    }
}

/// Returns how many views were reused, and how many repaired.
fn run(seed: u64, frames: usize) -> Result<[u32; 2], String> {
    let (mut editor, mut dry, mut maps, mut savings) = (Editor::new(seed), Dry::new(), Maps::default(), [0; 2]);
    for frame in 0..frames {
        editor.step();
        (dry.settings, dry.size, dry.maps) = (editor.settings, editor.size, SMALL_MAPS);
        let (scene, plan) = (&editor.stage.scene, dry.plan(&editor.stage.scene));
        // As if the queue had refused it.
        if frame % 11 == 10 {
            continue;
        }
        let casters = scene.iter().map(|(handle, mesh)| (handle.slot(), Caster::new(scene, mesh))).collect();
        maps.obey(&plan, &casters);
        let place = |fault| format!("seed {seed}, frame {frame}, after {:?}: {fault}", editor.log);
        maps.check(&plan, scene, &casters).map_err(place)?;
        let total = dry.commit(plan).families.total();
        savings = [savings[0] + total.reused, savings[1] + total.repaired];
    }
    Ok(savings)
}

#[test]
fn after_any_edits_every_sampled_view_holds_what_the_whole_scene_puts_into_it() {
    let frames = frames_or(1500) / 5;
    for seed in 0..5 {
        let [reused, repaired] = run(seed, frames).unwrap();
        assert!(reused as usize > frames * 3 && repaired as usize > frames / 2, "{reused} reused, {repaired} repaired");
    }
}

#[test]
fn the_model_finds_a_stale_view_when_any_content_field_is_dropped() {
    for field in CONTENT_FIELDS {
        BLIND_TO.set(field);
        assert!(run(0, 300).is_err(), "nothing went stale without {field}");
    }
}
