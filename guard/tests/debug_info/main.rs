//! The reader of debug information, on files that real compilers and linkers make.

mod damaged;
mod formats;
mod language;
mod msvc;
mod random;
mod support;
mod units;
