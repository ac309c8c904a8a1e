//! Shadow planning: which views a frame needs, how large they are, which of their tiles can be sampled, and what must
//! be drawn to make those current.

mod beam;
mod damage;
mod family;
mod fit;
mod grid;
mod jobs;
mod limits;
mod pool;
mod receivers;
mod residency;
mod sizing;
mod tile;
mod tiling;
mod update;
mod validity;
mod view_set;

pub(crate) use damage::Rect;
pub(crate) use family::Family;
pub(crate) use jobs::{Group, Start, VIEWPORT_COUNT};
pub(crate) use limits::MapLimits;
pub(crate) use pool::ImagePlan;
pub(super) use residency::Residency;
pub(crate) use residency::{LayerCopy, ShadowPlan};
pub(super) use view_set::{CameraViews, ViewSet};
