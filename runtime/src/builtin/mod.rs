//! Scenes that need no file. Each is a function of the time alone.

mod builder;
mod layers;
mod materials;
mod motion;
mod showcase;

use crate::{Model, Result};

/// A built-in scene.
///
/// ```
/// use shaderpact_runtime::Builtin;
///
/// let model = Builtin::named("render-layers").unwrap_or_default().model()?;
/// assert!(model.instance().lights().any(|(name, _)| name == Some("lamp")));
/// # Ok::<(), shaderpact_runtime::Error>(())
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Builtin {
    /// A courtyard at sunset: all five shadow families, skinning, morphing, cut-outs, blending, metals and particles.
    #[default]
    Showcase,
    /// One point light among still casters. The mesh `mover` circles inside the cube's lower face.
    CasterMotion,
    /// The same room with every caster still, and the light circling.
    LightMotion,
    /// A house at night. Its unshadowed `lamp`s and its rooms are on layer 1, so they leave the `ground`, on 0, dark.
    RenderLayers,
    /// That house with the lamps on both layers, so that they shine through its walls.
    RenderLayersBefore,
    /// A `view-model` on layer 1 with an overlay camera, under the lights and the shadows of a world on layer 0.
    FirstPerson,
    /// A camera on layers 1 and 2 and a light on 1. The mesh `matched`, on 1, is lit and casts; `mismatched`, on 2,
    /// does neither.
    LayerMismatch,
    /// Samples in a studio, with the cameras `metals`, `layers` (clearcoat and sheen) and `glass`.
    Materials,
}

impl Builtin {
    /// Every built-in scene.
    pub const ALL: [Self; 8] = [
        Self::Showcase,
        Self::CasterMotion,
        Self::LightMotion,
        Self::RenderLayers,
        Self::RenderLayersBefore,
        Self::FirstPerson,
        Self::LayerMismatch,
        Self::Materials,
    ];

    /// The scene with this [`name`](Self::name).
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|scene| scene.name() == name)
    }

    /// The name that `pact-render` knows it by.
    pub fn name(self) -> &'static str {
        self.name_and_description().0
    }

    /// A description in one line.
    pub fn description(self) -> &'static str {
        self.name_and_description().1
    }

    fn name_and_description(self) -> (&'static str, &'static str) {
        match self {
            Self::Showcase => ("showcase", "A courtyard at sunset, with all five shadow families (the default)"),
            Self::CasterMotion => ("caster-motion", "One caster moves inside one face of a point light's cube"),
            Self::LightMotion => ("light-motion", "The point light moves, and no caster does"),
            Self::RenderLayers => ("render-layers", "A house whose unshadowed lamps stay indoors"),
            Self::RenderLayersBefore => ("render-layers-before", "That house without layers: the lamps leak outside"),
            Self::FirstPerson => ("first-person", "A view model on its own layer and camera, lit like the world"),
            Self::LayerMismatch => {
                ("layer-mismatch", "Camera on 1 and 2, light on 1, mesh on 2: neither lit nor casting")
            }
            Self::Materials => ("materials", "Samples in a studio, with the cameras metals, layers and glass"),
        }
    }

    /// Builds it. This fails only if a limit of the shader contract has been lowered below what it needs.
    pub fn model(self) -> Result<Model> {
        match self {
            Self::Showcase => showcase::courtyard(),
            Self::CasterMotion => motion::room(motion::Moving::Caster),
            Self::LightMotion => motion::room(motion::Moving::Light),
            Self::RenderLayers => layers::house([1].into()),
            Self::RenderLayersBefore => layers::house([0, 1].into()),
            Self::FirstPerson => layers::first_person(),
            Self::LayerMismatch => layers::mismatch(),
            Self::Materials => materials::samples(),
        }
    }
}
