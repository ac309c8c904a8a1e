//! The `limits!` macro.
