//! A renderer without a Vulkan device: it gathers, plans and commits frames, and draws nothing.

use crate::gather::GatheredScene;
use crate::plan::{FramePlan, PlanLimits, Planner};
use crate::{Families, FamilyStats, FrameStats, Options, Scene, Settings, ShadowSizes};

pub const SMALL_MAPS: ShadowSizes = ShadowSizes { cascade: 128, character: 64, spot: 128, point: 64 };

pub struct Dry {
    pub gathered: GatheredScene,
    planner: Planner,
    pub settings: Settings,
    pub size: [u32; 2],
    pub limits: PlanLimits,
}

impl Dry {
    /// A renderer that keeps every shadow view whole, at its full size and in one layer.
    pub fn new() -> Self {
        let mut dry = Self::fitting();
        dry.settings.fixed_shadow_sizes = true;
        dry.limits.culls = false;
        dry
    }

    /// A renderer with the default settings, on a device of 8 GiB.
    pub fn fitting() -> Self {
        Self {
            gathered: GatheredScene::default(),
            planner: Planner::default(),
            settings: Settings::default(),
            size: [640, 480],
            limits: PlanLimits::new(&Options::default(), 8 << 30, 2048),
        }
    }

    /// A renderer that has already drawn the scene.
    pub fn after(scene: &Scene) -> Self {
        let mut dry = Self::new();
        dry.frame(scene);
        dry
    }

    pub fn plan(&mut self, scene: &Scene) -> FramePlan {
        self.gathered.gather(scene);
        self.planner.plan(scene, &self.gathered, &self.settings, self.size, &self.limits)
    }

    pub fn commit(&mut self, plan: FramePlan) -> FrameStats {
        self.gathered.commit();
        self.planner.commit(plan)
    }

    pub fn frame(&mut self, scene: &Scene) -> FrameStats {
        let plan = self.plan(scene);
        self.commit(plan)
    }

    pub fn families(&mut self, scene: &Scene) -> Families {
        self.frame(scene).families
    }

    /// Draws a frame, and returns how many views it recorded in each family.
    pub fn recorded(&mut self, scene: &Scene) -> [u32; 5] {
        self.families(scene).named().map(|(_, family)| family.recorded)
    }
}

/// How many views were recorded, and how many reused.
pub fn counts(family: FamilyStats) -> (u32, u32) {
    (family.recorded, family.reused)
}
