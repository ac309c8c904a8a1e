//! What can go wrong in building a scene or drawing it.

/// The result of a call into the renderer.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. A failed edit leaves the scene as it was.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The handle's object was removed, or belongs to another scene.
    #[error("this {0} handle is stale: its object was removed, or belongs to another scene")]
    StaleHandle(&'static str),
    /// A material or skin cannot be removed while meshes use it.
    #[error("this {kind} is still used by {meshes} mesh(es)")]
    InUse {
        /// `"material"` or `"skin"`.
        kind: &'static str,
        /// How many meshes use it.
        meshes: u32,
    },
    /// A value is not finite, or is outside its range. The text names it.
    #[error("{0}")]
    Invalid(String),
    /// A model has no camera, animation or variant of this name or index.
    #[error(
        "the scene has no {kind} named {name:?}; it has {}",
        if available.is_empty() { "none".into() } else { format!("{available:?}") }
    )]
    #[non_exhaustive]
    NotFound {
        /// `"camera"`, `"animation"` or `"variant"`.
        kind: &'static str,
        /// What was asked for.
        name: String,
        /// The names that it has.
        available: Vec<String>,
    },
    /// There is no frame to read.
    #[error("there is no frame to read: none was drawn, or the last one failed")]
    NoFrame,
    /// A file was refused. This variant lets `?` convert a [`LoadError`](crate::LoadError).
    #[error(transparent)]
    Load(#[from] crate::LoadError),
    /// A capacity of the shader contract is too small.
    #[error("{found} {what} exceed the limit of {limit}")]
    Limit {
        /// What was counted.
        what: &'static str,
        /// The constant of `shaders/gpu_limits.glsl` that sets the limit, for those who build the renderer themselves.
        name: &'static str,
        /// Its present value.
        limit: usize,
        /// How many there are.
        found: usize,
    },
    /// Vulkan, a layer or a capable device is missing, or the device cannot hold something. The text says what.
    #[error("{0}")]
    Unsupported(String),
    /// The frame did not fit in GPU memory. The renderer has freed the scene's resources, and can draw again.
    #[error("out of GPU memory")]
    OutOfMemory,
    /// The device is gone. Make a new renderer; the scene is unharmed.
    #[error("the Vulkan device was lost")]
    DeviceLost,
    /// Any other failure of a Vulkan call.
    #[error("Vulkan call failed: {0}")]
    Vulkan(String),
    /// The validation layer was asked for and reported these messages.
    #[error("the Vulkan validation layer reported:\n{}", .0.join("\n"))]
    Validation(Vec<String>),
}

/// Fails with [`Error::Invalid`] unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::Invalid(format!($($message)+)));
        }
    };
}

/// Fails with [`Error::Limit`] if a count exceeds the named constant of the contract.
macro_rules! require_within {
    ($found:expr, $limit:ident, $what:literal) => {
        let found = $found;
        let limit = $crate::contract::$limit as usize;
        if found > limit {
            return Err($crate::Error::Limit { what: $what, name: stringify!($limit), limit, found });
        }
    };
}

pub(crate) use {require, require_within};
