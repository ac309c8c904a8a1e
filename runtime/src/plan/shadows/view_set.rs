//! The views that a frame's cameras need. When slots are short, a ranking by the present scene alone decides.

use super::fit::{self, Splits};
use super::validity::Validity;
use super::view::{Admission, Lens, View};
use super::{Family, ShadowPlan};
use crate::contract::{self, ShadowViewRecord};
use crate::gather::character_number;
use crate::plan::camera::Sight;
use crate::plan::lights::{SeenLight, shines};
use crate::{Handle, Light, LightKind, Scene, ShadowSizes, Skin};

/// One flat view of a wider cone wastes its texels at the rim, so such a spot light gets a cube.
const WIDEST_SPOT: f32 = 65.0_f32.to_radians();

/// The family that holds a light's shadow.
///
/// The pattern names every field, so that a new one does not compile until someone has said where it belongs.
pub(super) fn family_of(light: &Light) -> Option<Family> {
    let Light {
        kind,
        cast_shadows,
        // Raster inputs: in the view's lens and admission.
        position: _,
        direction: _,
        range: _,
        layers: _,
        // Sampling inputs: in the light's record, which every frame uploads.
        colour: _,
        intensity: _,
        enabled: _,
        shadow_bias: _,
    } = light;
    (*cast_shadows && shines(light)).then_some(match *kind {
        LightKind::Directional => Family::Cascade,
        LightKind::Spot { outer, .. } if outer <= WIDEST_SPOT => Family::Spot,
        LightKind::Spot { .. } | LightKind::Point => Family::Point,
    })
}

/// What a light's record says of its shadow.
pub(crate) struct LightSlot {
    /// Among the camera's lights.
    pub light: usize,
    pub flag: u32,
    pub slot: usize,
}

struct TableEntry {
    family: Family,
    /// In the camera's table, and among the family's views in this frame.
    row: usize,
    view: usize,
    record: ShadowViewRecord,
}

/// One camera's share of the view set.
pub(crate) struct CameraViews {
    pub splits: Splits,
    /// Which of the camera's lights has its cascades.
    pub sun: Option<usize>,
    pub self_count: usize,
    pub lights: Vec<LightSlot>,
    table: Vec<TableEntry>,
}

impl CameraViews {
    pub fn records(&self, plan: &ShadowPlan) -> Vec<ShadowViewRecord> {
        let mut records = vec![ShadowViewRecord::default(); contract::as_usize::SHADOW_TOTAL_MATRIX_COUNT];
        for TableEntry { family, row, view, record } in &self.table {
            let layer = plan.families[*family as usize].layer_of(*view).unwrap_or(0);
            records[*row] = ShadowViewRecord { layer: layer as f32, ..*record };
        }
        records
    }
}

pub(crate) struct ViewSet {
    pub(super) views: [Vec<View>; Family::ALL.len()],
    /// Layers for the scene's lights, seen or not, so that turning the camera allocates nothing.
    pub(super) reserved: [usize; Family::ALL.len()],
    sizes: ShadowSizes,
    lod: bool,
    has_sun: bool,
    unshadowed: Vec<Handle<Light>>,
    unslotted: Vec<Handle<Skin>>,
}

impl ViewSet {
    pub fn new(scene: &Scene, sizes: &ShadowSizes, lod: bool) -> Self {
        let mut casting = [0; Family::ALL.len()];
        scene.lights.iter().filter_map(|(_, light)| family_of(light)).for_each(|family| casting[family as usize] += 1);
        let reserved = Family::ALL.map(|family| family.slots().min(casting[family as usize]) * family.unit());
        let (unshadowed, unslotted) = Default::default();
        Self { views: Default::default(), reserved, sizes: *sizes, lod, has_sun: false, unshadowed, unslotted }
    }

    /// Call once the set is complete.
    pub fn validity(&self, shadows: bool) -> Validity {
        Validity::derive(shadows, self.has_sun, self.views.each_ref().map(Vec::len))
    }

    /// Who went without a slot, for any camera.
    pub fn outranked(&self) -> (Vec<Handle<Light>>, Vec<Handle<Skin>>) {
        fn once<T: Ord + Copy>(all: &[T]) -> Vec<T> {
            all.iter().copied().collect::<std::collections::BTreeSet<_>>().into_iter().collect()
        }
        (once(&self.unshadowed), once(&self.unslotted))
    }

    pub(in crate::plan) fn add_camera(&mut self, sight: &Sight) -> CameraViews {
        let splits = Splits::new(sight.camera, &sight.eye);
        let mut camera = CameraViews { splits, sun: None, self_count: 0, lights: Vec::new(), table: Vec::new() };
        if let Some(index) = self.ranked_lights(sight, Family::Cascade).pop() {
            let sun = &sight.lights[index];
            let cascades = fit::cascades(sun.light, &sight.eye, &splits, self.sizes.cascade);
            (self.has_sun, camera.sun) = (true, Some(index));
            camera.table.extend(self.install(sight, sun, (Family::Cascade, 0), &cascades, None));
            self.add_characters(sight, sun, &cascades, &mut camera);
        }
        for (family, flag) in [(Family::Spot, contract::LIGHT_HAS_SPOT_VIEW), (Family::Point, contract::LIGHT_HAS_CUBE)]
        {
            for (slot, index) in self.ranked_lights(sight, family).into_iter().enumerate() {
                let seen = &sight.lights[index];
                let lenses: &[Lens] = match (family, seen.light.kind) {
                    (Family::Spot, LightKind::Spot { outer, .. }) => &[fit::spot(seen.light, outer, self.sizes.spot)],
                    _ => &fit::cube(seen.light, self.sizes.point),
                };
                camera.lights.push(LightSlot { light: index, flag, slot });
                camera.table.extend(self.install(sight, seen, (family, slot), lenses, None));
            }
        }
        camera
    }

    /// The lights that get a family's slots: those that shine most on the camera's surroundings.
    fn ranked_lights(&mut self, sight: &Sight, family: Family) -> Vec<usize> {
        let weight = |SeenLight { light, reach, .. }: &SeenLight| match light.kind {
            LightKind::Directional => light.brightness(),
            _ => light.brightness() / light.position.distance(sight.eye.position).max(reach * 0.01).powi(2),
        };
        let casting = sight.lights.iter().enumerate().filter(|(_, seen)| family_of(seen.light) == Some(family));
        let (winners, rest) = ranked(casting.map(|(index, seen)| (weight(seen), index)), family);
        self.unshadowed.extend(rest.into_iter().map(|index| sight.lights[index].handle));
        winners
    }

    /// Self maps for the characters that look largest, and with them the cascades that leave characters out.
    fn add_characters(&mut self, sight: &Sight, sun: &SeenLight, cascades: &[Lens], camera: &mut CameraViews) {
        let (eye, characters) = (&sight.eye, &sight.draws.characters);
        let receivers = characters.iter().enumerate().filter_map(|(index, character)| {
            let (bounds, radius) = (&character.bounds, character.bounds.radius());
            let lit = character.layer_bits & sun.light.layers.bits_compact_lossy() != 0;
            let near = eye.depth_of(bounds.centre()) - radius < camera.splits.last();
            let distance = if eye.orthographic { 1.0 } else { bounds.distance_squared(eye.position).sqrt() + radius };
            (lit && near).then_some((radius / distance, index))
        });
        let (winners, rest) = ranked(receivers, Family::SelfShadow);
        self.unslotted.extend(rest.into_iter().map(|index| characters[index].skin));
        camera.self_count = winners.len();
        for (slot, character) in winners.into_iter().map(|index| &characters[index]).enumerate() {
            let lens = fit::around_character(sun.light, &character.bounds, self.sizes.character);
            camera.table.extend(self.install(sight, sun, (Family::SelfShadow, slot), &[lens], Some(character.skin)));
        }
        if camera.self_count > 0 {
            camera.table.extend(self.install(sight, sun, (Family::WorldOnly, 0), cascades, None));
        }
    }

    /// Fills one slot with all its views at once.
    fn install(
        &mut self,
        sight: &Sight,
        seen: &SeenLight,
        (family, slot): (Family, usize),
        lenses: &[Lens],
        character: Option<Handle<Skin>>,
    ) -> impl Iterator<Item = TableEntry> {
        let admission = Admission {
            light_bits: seen.light.layers.bits_compact_lossy(),
            camera_layers: sight.camera.layers.union(&sight.camera.shadow_layers),
        };
        let (size, lod, views) = (family.size(&self.sizes), self.lod, &mut self.views[family as usize]);
        let eye = sight.eye.position;
        lenses.iter().enumerate().map(move |(part, &lens)| {
            let identity = (seen.handle, character.map_or(part as u64, Handle::serial));
            let lens = Lens { tolerance: lens.tolerance.filter(|_| lod), ..lens };
            views.push(View { family, size, identity, lens, admission: admission.clone() });
            let record = ShadowViewRecord {
                view_proj: lens.view_proj_from(eye),
                texel: lens.texel,
                size: size as f32,
                character: character.map_or(contract::NO_CHARACTER, character_number),
                layer: 0.0,
            };
            TableEntry {
                family,
                row: family.matrix_base() + slot * family.unit() + part,
                view: views.len() - 1,
                record,
            }
        })
    }
}

/// Those who get a family's slots, and the rest. Among equal weights the earlier wins.
fn ranked(weighed: impl Iterator<Item = (f32, usize)>, family: Family) -> (Vec<usize>, Vec<usize>) {
    let mut weighed: Vec<_> = weighed.collect();
    weighed.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut winners: Vec<_> = weighed.into_iter().map(|(_, index)| index).collect();
    let rest = winners.split_off(family.slots().min(winners.len()));
    (winners, rest)
}
