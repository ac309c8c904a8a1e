//! The module reader, against other readers and against damaged input.
//!
//! Set `SHADERPACT_MODULES` to a folder to run these tests on its `.spv` files.

mod damaged;
mod peers;
mod printing;
mod samples;
mod second_reader;
