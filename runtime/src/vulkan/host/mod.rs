//! Drawing on a Vulkan device that the program already has, and into its images.
//!
//! 1. [`Requirements::of`] checks a physical device, and says what to create the logical one with.
//! 2. [`Renderer::with_device`](crate::Renderer::with_device) borrows that device and one of its queues.
//! 3. [`Renderer::render_into`](crate::Renderer::render_into) draws a frame into a [`HostImage`].
//!
//! `examples/host_device.rs` does all three, and then draws over the frame.

mod device;
mod image;
#[cfg(test)]
mod tests;

pub use ash;

pub use self::device::{HostDevice, Requirements};
pub use self::image::{HostFrame, HostImage};
pub use super::select::Features;
