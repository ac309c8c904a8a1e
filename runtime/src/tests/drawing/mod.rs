//! What a frame shows, proved on a device.

mod builtin;
mod effects;
mod faults;
mod history;
mod layers;
mod lifecycle;
mod lighting;
mod shadows;
mod soak;
mod surfaces;
mod validity;
