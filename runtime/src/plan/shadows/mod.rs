//! Shadow planning: which views a frame needs, which may be sampled, and what must be drawn to make them current.

mod damage;
mod family;
mod fit;
mod jobs;
mod residency;
mod validity;
mod view;
mod view_set;

use damage::Rect;
pub(crate) use family::Family;
pub(crate) use jobs::{Group, VIEWPORT_COUNT};
pub(super) use residency::Residency;
pub(crate) use residency::ShadowPlan;
pub(super) use view_set::{CameraViews, ViewSet};
