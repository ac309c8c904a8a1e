//! The flags of a logged command that are passed on to `slangc` or `dxc`.
//!
//! A build log is not trusted to choose what a compiler runs or writes. So only the flags listed here are passed on,
//! and only with alphanumeric values.

use super::compiler::Dialect;

const COMMON_FLAGS: [&str; 8] = [
    "-fvk-use-dx-layout",
    "-fvk-use-gl-layout",
    "-fvk-use-scalar-layout",
    "-fvk-b-shift",
    "-fvk-s-shift",
    "-fvk-t-shift",
    "-fvk-u-shift",
    "-fvk-bind-globals",
];

const SLANGC_FLAGS: [&str; 5] = [
    "-bindless-space-index",
    "-force-glsl-scalar-layout",
    "-fvk-use-c-layout",
    "-matrix-layout-column-major",
    "-matrix-layout-row-major",
];

const DXC_FLAGS: [&str; 6] = [
    "-enable-16bit-types",
    "-fvk-auto-shift-bindings",
    "-fvk-bind-register",
    "-fvk-stage-io-order=alpha",
    "-fvk-stage-io-order=decl",
    "-Zpr",
];

/// This compiler's arguments for a logged flag and its values, or `None` if it has no equivalent.
pub(super) fn translate(flag: &str, dialect: Dialect) -> Option<Vec<&str>> {
    let arguments: Vec<&str> = flag.split(' ').collect();
    let own: &[&str] = match (dialect, arguments[0]) {
        (Dialect::Slangc, "-Zpr") => return Some(vec!["-matrix-layout-row-major"]),
        // Slang's `half` always has 16 bits.
        (Dialect::Slangc, "-enable-16bit-types") => return Some(Vec::new()),
        (Dialect::Slangc, _) => &SLANGC_FLAGS,
        (Dialect::Dxc, _) => &DXC_FLAGS,
    };
    let has_plain_values = arguments[1..].iter().all(|value| value.chars().all(|c| c.is_ascii_alphanumeric()));
    (has_plain_values && (COMMON_FLAGS.contains(&arguments[0]) || own.contains(&arguments[0]))).then_some(arguments)
}
