//! The constants and structs of the shader contract. Nothing that the GPU reads is declared anywhere else.

#[cfg(not(without_links))]
shaderpact_macro::limits!("guard.toml");
#[cfg(without_links)]
shaderpact_macro::limits!("../guard.toml");

/// Combines the bits whose condition is true.
pub(crate) fn flags<const N: usize>(bits: [(bool, u32); N]) -> u32 {
    bits.into_iter().filter(|&(on, _)| on).fold(0, |flags, (_, bit)| flags | bit)
}
