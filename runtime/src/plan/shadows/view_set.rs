//! The views that a frame's cameras need. When slots are short, a ranking by the present scene alone decides.

use super::Family;
use super::fit::{ShadowView, Splits, Subject};
use super::grid::Grid;
use super::tile::CasterFilter;
use super::validity::Validity;
use crate::contract::{self, as_usize::SHADOW_CASCADE_COUNT};
use crate::plan::camera::CulledCamera;
use crate::plan::lights::{SeenLight, shines};
use crate::{Handle, Light, LightKind, Scene, Skin};

/// One flat view of a wider cone wastes its texels at the rim, so such a spot light gets a cube.
const WIDEST_SPOT: f32 = 65.0_f32.to_radians();

/// The family that holds a light's shadow.
///
/// The pattern names every field, so that a new one does not compile until someone has said where it belongs.
pub(super) fn family_of(light: &Light) -> Option<Family> {
    let Light {
        kind,
        cast_shadows,
        // Raster inputs: in the view's projection and its filter of casters.
        position: _,
        direction: _,
        range: _,
        layers: _,
        // Sampling inputs: in the light's record, which every frame uploads.
        colour: _,
        intensity: _,
        enabled: _,
        shadow_bias: _,
        _non_exhaustive: _,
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

/// Views that a camera needs and that have one size: a cascade, a self map, a spot light's view or a cube.
#[derive(Clone, PartialEq)]
pub(super) struct Request {
    /// Among the frame's cameras.
    pub camera: usize,
    pub family: Family,
    /// Where its views begin among the camera's views of that family.
    pub first: usize,
    pub light: Handle<Light>,
    pub character: Option<Handle<Skin>>,
    pub subject: Subject,
    pub caster_filter: CasterFilter,
    /// It moves lookups, and so decides which tiles they can reach.
    pub bias: f32,
}

impl Request {
    pub fn views(&self, grid: Grid) -> impl Iterator<Item = ShadowView> {
        (0..self.subject.view_count()).map(move |face| self.subject.view(self.family, grid, face))
    }

    /// Of all its views, sampled or not.
    pub fn tile_count(&self, grid: Grid) -> usize {
        self.subject.view_count() * grid.tile_count()
    }
}

/// One camera's share of the view set.
pub(crate) struct CameraViews {
    /// Among the frame's cameras.
    pub number: usize,
    pub splits: Splits,
    /// Which of the camera's lights has its cascades.
    pub sun: Option<usize>,
    pub self_count: usize,
    pub lights: Vec<LightSlot>,
}

#[derive(Default)]
pub(crate) struct ViewSet {
    pub(super) requests: Vec<Request>,
    /// For each family, the scene's lights that could have views in it, seen or not.
    pub(super) light_counts: [usize; Family::ALL.len()],
    cameras: usize,
    has_sun: bool,
    unshadowed: Vec<Handle<Light>>,
    unslotted: Vec<Handle<Skin>>,
}

impl ViewSet {
    pub fn new(scene: &Scene) -> Self {
        let mut casting = [0; Family::ALL.len()];
        scene.lights.iter().filter_map(|(_, light)| family_of(light)).for_each(|family| casting[family as usize] += 1);
        let owner = |family: Family| if family.is_orthographic() { Family::Cascade } else { family };
        Self { light_counts: Family::ALL.map(|family| casting[owner(family) as usize]), ..Self::default() }
    }

    pub(super) fn view_count(&self, family: Family) -> usize {
        self.requests.iter().filter(|request| request.family == family).map(|it| it.subject.view_count()).sum()
    }

    /// Call once the set is complete.
    pub fn validity(&self, shadows: bool) -> Validity {
        Validity::derive(shadows, self.has_sun, Family::ALL.map(|family| self.view_count(family)))
    }

    /// Who went without a slot, for any camera.
    pub fn outranked(&self) -> (Vec<Handle<Light>>, Vec<Handle<Skin>>) {
        fn once<T: Ord + Copy>(all: &[T]) -> Vec<T> {
            all.iter().copied().collect::<std::collections::BTreeSet<_>>().into_iter().collect()
        }
        (once(&self.unshadowed), once(&self.unslotted))
    }

    pub(in crate::plan) fn add_camera(&mut self, culled: &CulledCamera) -> CameraViews {
        let splits = Splits::new(culled.camera, &culled.eye);
        let mut camera = CameraViews { number: self.cameras, splits, sun: None, self_count: 0, lights: Vec::new() };
        if let Some(index) = self.ranked_lights(culled, Family::Cascade).pop() {
            let sun = &culled.lights[index];
            (self.has_sun, camera.sun) = (true, Some(index));
            self.add_cascades(culled, sun, &splits, Family::Cascade);
            self.add_characters(culled, sun, &mut camera);
        }
        for (family, flag) in [(Family::Spot, contract::LIGHT_HAS_SPOT_VIEW), (Family::Point, contract::LIGHT_HAS_CUBE)]
        {
            for (slot, index) in self.ranked_lights(culled, family).into_iter().enumerate() {
                let seen = &culled.lights[index];
                camera.lights.push(LightSlot { light: index, flag, slot });
                self.request(culled, seen, (family, slot * family.unit()), Subject::local(seen.light, family), None);
            }
        }
        self.cameras += 1;
        camera
    }

    fn add_cascades(&mut self, culled: &CulledCamera, sun: &SeenLight, splits: &Splits, family: Family) {
        for cascade in 0..SHADOW_CASCADE_COUNT {
            self.request(
                culled,
                sun,
                (family, cascade),
                Subject::cascade(sun.light, &culled.eye, splits, cascade),
                None,
            );
        }
    }

    /// The lights that get a family's slots: those that shine most on the camera's surroundings.
    fn ranked_lights(&mut self, culled: &CulledCamera, family: Family) -> Vec<usize> {
        let weight = |SeenLight { light, reach, .. }: &SeenLight| match light.kind {
            LightKind::Directional => light.brightness(),
            _ => light.brightness() / light.position.distance(culled.eye.position).max(reach * 0.01).powi(2),
        };
        let casting = culled.lights.iter().enumerate().filter(|(_, seen)| family_of(seen.light) == Some(family));
        let (winners, rest) = ranked(casting.map(|(index, seen)| (weight(seen), index)), family);
        self.unshadowed.extend(rest.into_iter().map(|index| culled.lights[index].handle));
        winners
    }

    /// Self maps for the characters that look largest, and with them the cascades that leave characters out.
    fn add_characters(&mut self, culled: &CulledCamera, sun: &SeenLight, camera: &mut CameraViews) {
        let eye = &culled.eye;
        let characters = &culled.draws.characters;
        let receivers = characters.iter().enumerate().filter_map(|(index, character)| {
            let bounds = &character.bounds;
            let radius = character.bounds.radius();
            let lit = character.layer_bits & sun.light.layers.bits_compact_lossy() != 0;
            let near = eye.depth_of(bounds.centre()) - radius < camera.splits.last();
            let distance = if eye.orthographic { 1.0 } else { bounds.distance_squared(eye.position).sqrt() + radius };
            (lit && near).then_some((radius / distance, index))
        });
        let (winners, rest) = ranked(receivers, Family::SelfShadow);
        self.unslotted.extend(rest.into_iter().map(|index| characters[index].skin));
        camera.self_count = winners.len();
        for (slot, character) in winners.into_iter().map(|index| &characters[index]).enumerate() {
            let subject = Subject::character(sun.light, &camera.splits, &character.bounds);
            self.request(culled, sun, (Family::SelfShadow, slot), subject, Some(character.skin));
        }
        if camera.self_count > 0 {
            self.add_cascades(culled, sun, &camera.splits, Family::WorldOnly);
        }
    }

    fn request(
        &mut self,
        culled: &CulledCamera,
        seen: &SeenLight,
        (family, first): (Family, usize),
        subject: Subject,
        character: Option<Handle<Skin>>,
    ) {
        let caster_filter = CasterFilter {
            light_bits: seen.light.layers.bits_compact_lossy(),
            camera_layers: culled.camera.layers.union(&culled.camera.shadow_layers),
        };
        let bias = seen.light.shadow_bias;
        let light = seen.handle;
        self.requests.push(Request {
            camera: self.cameras,
            family,
            first,
            light,
            character,
            subject,
            caster_filter,
            bias,
        });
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
