//! The flags of a logged command that are passed on to `slangc` or `dxc`.
//!
//! A log is not trusted to choose what a compiler runs or writes. So only these flags pass, and only with plain values.

use super::compiler::Dialect;

const OF_BOTH: [&str; 8] = [
    "-fvk-use-dx-layout",
    "-fvk-use-gl-layout",
    "-fvk-use-scalar-layout",
    "-fvk-b-shift",
    "-fvk-s-shift",
    "-fvk-t-shift",
    "-fvk-u-shift",
    "-fvk-bind-globals",
];

const OF_SLANGC: [&str; 5] = [
    "-bindless-space-index",
    "-force-glsl-scalar-layout",
    "-fvk-use-c-layout",
    "-matrix-layout-column-major",
    "-matrix-layout-row-major",
];

const OF_DXC: [&str; 6] = [
    "-enable-16bit-types",
    "-fvk-auto-shift-bindings",
    "-fvk-bind-register",
    "-fvk-stage-io-order=alpha",
    "-fvk-stage-io-order=decl",
    "-Zpr",
];

/// The arguments that have the effect of a flag and its values, unless the compiler has none.
pub(super) fn translate(flag: &str, dialect: Dialect) -> Option<Vec<&str>> {
    let words: Vec<&str> = flag.split(' ').collect();
    let own: &[&str] = match (dialect, words[0]) {
        (Dialect::Slangc, "-Zpr") => return Some(vec!["-matrix-layout-row-major"]),
        // Slang's `half` always has 16 bits.
        (Dialect::Slangc, "-enable-16bit-types") => return Some(Vec::new()),
        (Dialect::Slangc, _) => &OF_SLANGC,
        (Dialect::Dxc, _) => &OF_DXC,
    };
    let has_plain_values = words[1..].iter().all(|value| value.chars().all(|c| c.is_ascii_alphanumeric()));
    (has_plain_values && (OF_BOTH.contains(&words[0]) || own.contains(&words[0]))).then_some(words)
}
