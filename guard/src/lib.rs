//! Proves that shaders agree with their contract.
