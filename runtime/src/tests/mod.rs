//! The renderer's tests. Those under `planning` need no device; those under `drawing` fail without one. They run in
//! the crate's folder, and save the pictures of a failure in the system's temporary folder.

mod drawing;
mod planning;
pub(crate) mod support;
