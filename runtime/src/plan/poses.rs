//! Which meshes a frame morphs and skins: those that it draws, and whose vertices on the device are out of date.

use std::collections::BTreeSet;

use super::Draw;
use crate::gather::GatheredScene;

#[derive(Default)]
pub(crate) struct Poses {
    /// The slots of the meshes to pose in this frame.
    pub now: Vec<u32>,
    /// The slots of meshes whose pose has changed, and that no camera or shadow view has drawn since.
    waiting: BTreeSet<u32>,
}

impl Poses {
    /// Returns the poses of the next frame, which has these draws.
    pub(super) fn next<'a>(&self, gathered: &GatheredScene, draws: impl Iterator<Item = &'a Draw>) -> Self {
        let has_pose = |&slot: &u32| gathered.mesh(slot).is_some_and(|mesh| mesh.shape.pose.is_some());
        let mut waiting: BTreeSet<_> = self.waiting.iter().chain(&gathered.reposed).copied().filter(has_pose).collect();
        if waiting.is_empty() {
            return Self::default();
        }
        let drawn = draws.filter_map(|draw| gathered.classes.get(draw.class).key.vertices.1);
        Self { now: drawn.filter(|slot| waiting.remove(slot)).collect(), waiting }
    }
}
