//! The pipelines of `shaders/`, as they are generated for wgpu.
//!
//! This is how a set is filled:
//!
//! ```
//! use shaderpact_tests_wgpu::*;
//! fn fill(given: Buffer<blocks::Given>, words: ImageView<view::D2, format::R32Uint>) -> spirv::Set0 {
//!     spirv::Set0 { given, results: words.storage() }
//! }
//! fn sample(halves: ImageView<view::D2Array, format::Rgba16Float>, set: textures::Set0) -> textures::Set0 {
//!     textures::Set0 { layers: halves.texture(), ..set }
//! }
//! ```
//!
//! A storage texture of another format does not compile:
//!
//! ```compile_fail,E0308
//! # use shaderpact_tests_wgpu::*;
//! fn fill(given: Buffer<blocks::Given>, words: ImageView<view::D2, format::R32Sint>) -> spirv::Set0 {
//!     spirv::Set0 { given, results: words.storage() }
//! }
//! ```
//!
//! Nor does a buffer of another block:
//!
//! ```compile_fail,E0308
//! # use shaderpact_tests_wgpu::*;
//! fn fill(given: Buffer<blocks::Roomy>, words: ImageView<view::D2, format::R32Uint>) -> spirv::Set0 {
//!     spirv::Set0 { given, results: words.storage() }
//! }
//! ```
//!
//! Nor a format that cannot be filtered, where a sampler filters:
//!
//! ```compile_fail,E0277
//! # use shaderpact_tests_wgpu::*;
//! fn sample(floats: ImageView<view::D2Array, format::Rgba32Float>, set: textures::Set0) -> textures::Set0 {
//!     textures::Set0 { layers: floats.texture(), ..set }
//! }
//! ```
//!
//! Nor the default of an override that has none:
//!
//! ```compile_fail,E0599
//! shaderpact_tests_wgpu::padding::Pipeline::default();
//! ```

include!(concat!(env!("OUT_DIR"), "/pipelines.rs"));

#[cfg(test)]
#[path = "../../../examples/wgpu/src/gpu.rs"]
mod gpu;
#[cfg(test)]
mod tests;
