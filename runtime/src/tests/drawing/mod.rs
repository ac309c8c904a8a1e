//! What a frame shows, proved on a device.

mod builtin;
mod effects;
mod extremes;
mod faults;
mod history;
mod layers;
mod lifecycle;
mod lighting;
mod materials;
mod shadows;
mod soak;
mod surfaces;
mod validity;
