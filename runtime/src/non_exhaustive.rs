//! Lets a struct gain fields while users still write it as a literal.

/// The type of a hidden field that makes every literal outside this crate end in `..base`.
///
/// The attribute `#[non_exhaustive]` would forbid that form too, and with it `..Default::default()`. This type is
/// public in a private module, so users can copy the field and cannot name it.
///
/// ```compile_fail
/// let options = shaderpact_runtime::LoadOptions { asset_root: None };
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct NonExhaustive;
