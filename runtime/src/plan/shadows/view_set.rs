//! Lists the shadow views that a frame's cameras need. When slots run out, a ranking of the present scene alone
//! decides.

use super::Family;
use super::fit::{FitVolume, ShadowView, Splits};
use super::grid::Grid;
use super::tile::CasterFilter;
use super::validity::Validity;
use crate::contract::{self, as_usize::SHADOW_CASCADE_COUNT};
use crate::plan::camera::CulledCamera;
use crate::plan::lights::{VisibleLight, shines};
use crate::{Handle, Light, LightKind, Scene, Skin};

/// One flat view of a wider cone wastes its texels at the rim, so such a spot light gets a cube.
const MAX_SPOT_ANGLE: f32 = 65.0_f32.to_radians();

/// Returns the family that holds a light's shadow.
///
/// The pattern names every field, so that a new one does not compile until it is sorted into one of the two groups.
pub(super) fn family_of(light: &Light) -> Option<Family> {
    let Light {
        kind,
        cast_shadows,
        // These are raster inputs, which are part of the view's projection or its filter of casters.
        position: _,
        direction: _,
        range: _,
        layers: _,
        // These are sampling inputs, which are part of the light's record that every frame uploads.
        colour: _,
        intensity: _,
        enabled: _,
        shadow_bias: _,
        _non_exhaustive: _,
    } = light;
    (*cast_shadows && shines(light)).then_some(match *kind {
        LightKind::Directional => Family::Cascade,
        LightKind::Spot { outer, .. } if outer <= MAX_SPOT_ANGLE => Family::Spot,
        LightKind::Spot { .. } | LightKind::Point => Family::Point,
    })
}

/// The shadow slot of a spot or point light.
pub(crate) struct LightSlot {
    /// An index into the camera's lights.
    pub light: usize,
    pub flag: u32,
    pub slot: usize,
}

/// Views that a camera needs and that have one size: a cascade, a self map, a spot light's view or a cube.
#[derive(Clone, PartialEq)]
pub(super) struct Request {
    /// An index into the frame's cameras.
    pub camera: usize,
    pub family: Family,
    /// The index of its first view among the camera's views of that family.
    pub first: usize,
    pub light: Handle<Light>,
    pub character: Option<Handle<Skin>>,
    pub volume: FitVolume,
    pub caster_filter: CasterFilter,
    /// The light's bias moves lookups, and so decides which tiles they can reach.
    pub bias: f32,
}

impl Request {
    pub fn views(&self, grid: Grid) -> impl Iterator<Item = ShadowView> {
        (0..self.volume.view_count()).map(move |face| self.volume.view(self.family, grid, face))
    }

    /// Returns the number of tiles in all its views, sampled or not.
    pub fn tile_count(&self, grid: Grid) -> usize {
        self.volume.view_count() * grid.tile_count()
    }
}

/// One camera's share of the view set.
pub(crate) struct CameraViews {
    /// An index into the frame's cameras.
    pub number: usize,
    pub splits: Splits,
    /// The index of the light that has the camera's cascades.
    pub sun: Option<usize>,
    pub self_count: usize,
    pub lights: Vec<LightSlot>,
}

#[derive(Default)]
pub(crate) struct ViewSet {
    pub(super) requests: Vec<Request>,
    /// For each family, the number of the scene's lights that could have views in it, seen or not.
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
        self.requests.iter().filter(|request| request.family == family).map(|it| it.volume.view_count()).sum()
    }

    /// Call once the set is complete.
    pub fn validity(&self, shadows: bool) -> Validity {
        Validity::derive(shadows, self.has_sun, Family::ALL.map(|family| self.view_count(family)))
    }

    /// Returns the lights and the characters that went without a slot, for any camera.
    pub fn outranked(&self) -> (Vec<Handle<Light>>, Vec<Handle<Skin>>) {
        fn distinct<T: Ord + Copy>(all: &[T]) -> Vec<T> {
            all.iter().copied().collect::<std::collections::BTreeSet<_>>().into_iter().collect()
        }
        (distinct(&self.unshadowed), distinct(&self.unslotted))
    }

    pub(in crate::plan) fn add_camera(&mut self, culled: &CulledCamera) -> CameraViews {
        let splits = Splits::new(culled.camera, &culled.eye);
        let mut camera = CameraViews { number: self.cameras, splits, sun: None, self_count: 0, lights: Vec::new() };
        if let Some(index) = self.ranked_lights(culled, Family::Cascade).pop() {
            let sun = &culled.lights[index];
            self.has_sun = true;
            camera.sun = Some(index);
            self.add_cascades(culled, sun, &splits, Family::Cascade);
            self.add_characters(culled, sun, &mut camera);
        }
        for (family, flag) in [(Family::Spot, contract::LIGHT_HAS_SPOT_VIEW), (Family::Point, contract::LIGHT_HAS_CUBE)]
        {
            for (slot, index) in self.ranked_lights(culled, family).into_iter().enumerate() {
                let seen = &culled.lights[index];
                camera.lights.push(LightSlot { light: index, flag, slot });
                self.request(
                    culled,
                    seen,
                    (family, slot * family.views_per_slot()),
                    FitVolume::local(seen.light, family),
                    None,
                );
            }
        }
        self.cameras += 1;
        camera
    }

    fn add_cascades(&mut self, culled: &CulledCamera, sun: &VisibleLight, splits: &Splits, family: Family) {
        for cascade in 0..SHADOW_CASCADE_COUNT {
            self.request(
                culled,
                sun,
                (family, cascade),
                FitVolume::cascade(sun.light, &culled.eye, splits, cascade),
                None,
            );
        }
    }

    /// Returns the lights that get a family's slots. They are those that shine most on the camera's surroundings.
    fn ranked_lights(&mut self, culled: &CulledCamera, family: Family) -> Vec<usize> {
        let weight = |VisibleLight { light, reach, .. }: &VisibleLight| match light.kind {
            LightKind::Directional => light.brightness(),
            _ => light.brightness() / light.position.distance(culled.eye.position).max(reach * 0.01).powi(2),
        };
        let casting = culled.lights.iter().enumerate().filter(|(_, seen)| family_of(seen.light) == Some(family));
        let (winners, rest) = ranked(casting.map(|(index, seen)| (weight(seen), index)), family);
        self.unshadowed.extend(rest.into_iter().map(|index| culled.lights[index].handle));
        winners
    }

    /// Adds self maps for the characters that look largest, and with them the cascades that leave characters out.
    fn add_characters(&mut self, culled: &CulledCamera, sun: &VisibleLight, camera: &mut CameraViews) {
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
            let volume = FitVolume::character(sun.light, &camera.splits, &character.bounds);
            self.request(culled, sun, (Family::SelfShadow, slot), volume, Some(character.skin));
        }
        if camera.self_count > 0 {
            self.add_cascades(culled, sun, &camera.splits, Family::WorldOnly);
        }
    }

    fn request(
        &mut self,
        culled: &CulledCamera,
        seen: &VisibleLight,
        (family, first): (Family, usize),
        volume: FitVolume,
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
            volume,
            caster_filter,
            bias,
        });
    }
}

/// Returns the indices that get a family's slots, and then the rest. Among equal weights the earlier wins.
fn ranked(weighed: impl Iterator<Item = (f32, usize)>, family: Family) -> (Vec<usize>, Vec<usize>) {
    let mut weighed: Vec<_> = weighed.collect();
    weighed.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut winners: Vec<_> = weighed.into_iter().map(|(_, index)| index).collect();
    let rest = winners.split_off(family.slots().min(winners.len()));
    (winners, rest)
}
