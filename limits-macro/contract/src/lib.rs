//! The one model of a GLSL contract.
