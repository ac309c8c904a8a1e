//! Shadow planning: which views a frame needs, how large they are, which of their tiles can be sampled, and what must
//! be drawn to make those current.

mod batch;
mod beam;
mod damage;
mod family;
mod fit;
mod grid;
mod jobs;
mod layers;
mod limits;
mod plan;
mod pool;
mod receivers;
mod rect;
mod residency;
mod sizing;
mod static_cache;
mod tile;
mod tiling;
mod update;
mod validity;
mod view_set;

pub(crate) use family::Family;
pub(crate) use jobs::{InitialContents, JobGroup, VIEWPORT_COUNT};
pub(crate) use limits::PlanLimits;
pub(crate) use plan::{FamilyPlan, LayerCopy, ShadowPlan};
pub(crate) use pool::ImagePlan;
pub(crate) use rect::Rect;
pub(super) use residency::Residency;
pub(super) use view_set::{CameraViews, ViewSet};
