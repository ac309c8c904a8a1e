//! The benchmarks' scenes, as seeded glTF files. Their lights are in physical units, for an exposure of about 1/1000.

mod field;
mod glb;
mod shapes;
pub mod wide;

pub use field::{Field, Regime};
pub use glb::Glb;

/// The eight scenes of the comparison, by name.
pub fn peers() -> impl Iterator<Item = (String, Field, Regime)> {
    let regimes =
        [("static", Regime::Static), ("caster", Regime::Caster), ("camera", Regime::Camera), ("all", Regime::All)];
    let sizes = [("small", Field::SMALL), ("large", Field::LARGE)].into_iter();
    sizes.flat_map(move |(size, field)| regimes.map(|(motion, regime)| (format!("{size}-{motion}"), field, regime)))
}
