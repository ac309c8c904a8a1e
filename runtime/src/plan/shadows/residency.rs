//! Which view each layer of a shadow map holds, and what must be drawn for the wanted ones to be current.
//!
//! Every resident is current as of the last commit. A plan is the next residency with the draws that lead to it,
//! so a plan that is dropped leaves no trace.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::damage::Changes;
use super::jobs::{self, Group, Jobs};
use super::validity::Validity;
use super::view::{Identity, View};
use super::view_set::{ViewSet, family_of};
use super::{Family, Rect};
use crate::gather::Mirror;
use crate::{FamilyStats, Scene};

#[derive(Clone)]
struct Resident {
    view: View,
    /// The casters that its last whole draw took.
    population: usize,
    /// Frames since a camera wanted it.
    idle: u64,
}

#[derive(Clone, Default)]
struct Layers {
    residents: Vec<Option<Resident>>,
    /// For each layer that has been drawn, a rectangle around all that is not clear, if anything is.
    inks: FxHashMap<usize, Option<Rect>>,
    /// The views that were wanted, and the layer of each.
    wanted: Vec<View>,
    assigned: Vec<usize>,
}

#[derive(Default)]
pub(crate) struct Residency {
    families: [Layers; Family::ALL.len()],
}

#[derive(Default)]
pub(crate) struct FamilyPlan {
    layers: Layers,
    pub groups: Vec<Group>,
    pub stats: FamilyStats,
}

impl FamilyPlan {
    /// How many layers the family's image needs.
    pub fn layer_count(&self) -> u32 {
        self.layers.residents.len() as u32
    }

    pub(super) fn layer_of(&self, view: usize) -> Option<usize> {
        self.layers.assigned.get(view).copied()
    }
}

pub(crate) struct ShadowPlan {
    pub validity: Validity,
    pub families: [FamilyPlan; Family::ALL.len()],
    pub jobs: Jobs,
}

impl ShadowPlan {
    pub fn into_residency(self) -> Residency {
        Residency { families: self.families.map(|family| family.layers) }
    }
}

impl Residency {
    pub fn plan(
        &self,
        mut set: ViewSet,
        validity: Validity,
        scene: &Scene,
        mirror: &Mirror,
        reuse: bool,
    ) -> ShadowPlan {
        let mut frame = Frame { scene, mirror, reuse, changes: Changes::new(&mirror.changes), jobs: Jobs::default() };
        let families = Family::ALL.map(|family| {
            // A family that may not be sampled is not kept current either, so it forgets what it held.
            let (at, valid) = (family as usize, validity.allows(family));
            let plan = || frame.plan_family(&self.families[at], std::mem::take(&mut set.views[at]), set.reserved[at]);
            valid.then(plan).unwrap_or_default()
        });
        ShadowPlan { validity, families, jobs: frame.jobs }
    }
}

struct Frame<'a> {
    scene: &'a Scene,
    mirror: &'a Mirror,
    reuse: bool,
    changes: Changes<'a>,
    jobs: Jobs,
}

impl Frame<'_> {
    fn plan_family(&mut self, old: &Layers, wanted: Vec<View>, reserved: usize) -> FamilyPlan {
        if self.reuse && self.mirror.changes.is_empty() && old.wanted == wanted {
            let reused = old.residents.iter().flatten().filter(|resident| resident.idle == 0).count() as u32;
            let stats = FamilyStats { reused, ..FamilyStats::default() };
            return FamilyPlan { layers: old.clone(), groups: Vec::new(), stats };
        }

        let (distinct, shared) = self.share(&wanted);
        let mut residents = old.residents.clone();
        residents.resize(residents.len().max(reserved), None);
        let found = self.find(&distinct, &mut residents);

        let mut plan = FamilyPlan::default();
        let (mut layers, mut repairs, mut inks) = (Vec::new(), Vec::new(), old.inks.clone());
        for (&view, found) in distinct.iter().zip(found) {
            let layer = found.unwrap_or_else(|| vacate(&mut residents));
            let kept = residents[layer].take().filter(|_| self.reuse);
            // What the layer holds went by its old admission, so that decides which changes touch it.
            let rects = kept.as_ref().map_or(vec![view.whole()], |old| self.changes.damage(&old.view, old.population));
            let (whole, ink) = (rects == [view.whole()], inks.entry(layer).or_insert(Some(view.whole())));
            let population = if let Some(old) = kept.filter(|_| !whole) {
                *ink = rects.iter().copied().chain(*ink).reduce(Rect::union);
                repairs.extend(rects.iter().map(|&rect| (view, layer, rect)));
                old.population
            } else {
                let group = self.jobs.redraw(self.mirror, view, layer, ink);
                let drawn = group.accepted;
                plan.groups.push(group);
                drawn
            };
            residents[layer] = Some(Resident { view: view.clone(), population, idle: 0 });
            layers.push(layer);
            plan.stats.reused += u32::from(rects.is_empty());
            plan.stats.recorded += u32::from(!rects.is_empty());
            plan.stats.repaired += u32::from(!rects.is_empty() && !whole);
        }
        plan.groups.extend(self.jobs.repair(self.mirror, &repairs));
        jobs::count(self.mirror, &plan.groups, &mut plan.stats);
        let assigned = shared.into_iter().map(|view| layers[view]).collect();
        FamilyPlan { layers: Layers { residents, inks, wanted, assigned }, ..plan }
    }

    /// The views that differ in what they draw, and for each wanted one, which of those serves it.
    fn share<'v>(&self, wanted: &'v [View]) -> (Vec<&'v View>, Vec<usize>) {
        let (mut distinct, mut by_identity) = (Vec::<&View>::new(), ByIdentity::default());
        let serve = |view: &'v View| {
            let others = by_identity.entry(view.identity).or_default();
            others.iter().copied().find(|&other| view.draws_like(distinct[other], self.mirror)).unwrap_or_else(|| {
                others.push(distinct.len());
                distinct.push(view);
                distinct.len() - 1
            })
        };
        let shared = wanted.iter().map(serve).collect();
        (distinct, shared)
    }

    /// The layer that already holds each view, if one does. Other residents age, or go if they are of no more use.
    fn find(&self, views: &[&View], residents: &mut [Option<Resident>]) -> Vec<Option<usize>> {
        let mut by_identity = ByIdentity::default();
        for (layer, resident) in residents.iter_mut().enumerate() {
            if let Some(resident) = resident {
                resident.idle += 1;
                by_identity.entry(resident.view.identity).or_default().push(layer);
            }
        }
        // Equal views claim their layers first, so that one camera's never goes to another's look-alike.
        let mut found = vec![None; views.len()];
        for exact in [true, false] {
            for (&view, found) in views.iter().zip(&mut found).filter(|(_, found)| found.is_none()) {
                let holds = |old: &View| if exact { old == view } else { view.draws_like(old, self.mirror) };
                *found = by_identity.get(&view.identity).into_iter().flatten().copied().find(|&layer| {
                    let claimed = residents[layer].as_mut().filter(|old| old.idle > 0 && holds(&old.view));
                    claimed.map(|resident| resident.idle = 0).is_some()
                });
            }
        }
        let replaced: rustc_hash::FxHashSet<_> = views.iter().map(|view| view.identity).collect();
        for resident in residents {
            resident.take_if(|Resident { view, idle, .. }| {
                let casts = || self.scene.lights.get(view.identity.0).and_then(family_of).is_some();
                *idle > 0 && (replaced.contains(&view.identity) || !casts() || !self.changes.damage(view, 0).is_empty())
            });
        }
        found
    }
}

type ByIdentity = FxHashMap<Identity, SmallVec<[usize; 2]>>;

/// An empty layer, else the one that has been unwanted for longest, else a new one.
fn vacate(residents: &mut Vec<Option<Resident>>) -> usize {
    let idle = |layer: &usize| residents[*layer].as_ref().map_or(u64::MAX, |resident| resident.idle);
    let layer = (0..residents.len()).rev().max_by_key(idle).filter(|layer| idle(layer) > 0).unwrap_or(residents.len());
    residents.resize(residents.len().max(layer + 1), None);
    residents[layer] = None;
    layer
}
