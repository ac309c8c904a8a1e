//! A Vulkan renderer built on a GLSL contract.
