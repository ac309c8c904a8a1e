//! The renderer's tests. Those under `planning` need no device; those under `drawing` fail without one. They run in
//! the crate's folder, and a picture that fails is saved in the system's temporary one.

mod drawing;
mod planning;
pub(crate) mod support;
