/// Texels that a shader reads as floats, in a format that is not known until the program runs.
#[derive(Clone, Copy, Debug)]
pub enum Float {}

/// Texels that a shader reads as signed integers.
#[derive(Clone, Copy, Debug)]
pub enum Sint {}

/// Texels that a shader reads as unsigned integers.
#[derive(Clone, Copy, Debug)]
pub enum Uint {}

/// Depths, which a shader may compare with.
#[derive(Clone, Copy, Debug)]
pub enum Depth {}

/// What an image holds: a [`Format`], or only a kind of number.
pub trait Texel: Copy {
    /// What a shader reads: [`Float`], [`Sint`] or [`Uint`].
    type Numbers: Copy;
}

/// Texels that hold depths.
#[diagnostic::on_unimplemented(message = "`{Self}` holds no depths, so a shader cannot compare with it")]
pub trait DepthTexel: Texel {}

/// A format, as a type. Implement it for one that [`format`](mod@format) lacks.
pub trait Format: Texel {
    /// The format.
    const RAW: RawFormat;
}

/// A format that has no component which a colour output of `COMPONENTS` would leave undefined.
#[diagnostic::on_unimplemented(message = "a colour output of {COMPONENTS} component(s) cannot fill `{Self}`")]
pub trait FilledBy<const COMPONENTS: u32>: Format {}

impl Texel for Float {
    type Numbers = Self;
}

impl Texel for Sint {
    type Numbers = Self;
}

impl Texel for Uint {
    type Numbers = Self;
}

impl Texel for Depth {
    type Numbers = Float;
}

impl DepthTexel for Depth {}

macro_rules! shaderpact_formats {
    ($($numbers:ident $traits:tt: $($name:ident)*;)*) => {$($(shaderpact_formats!($name $numbers $traits);)*)*};
    ($name:ident $numbers:ident [$($also:path),*]) => {
        #[doc = ::core::concat!("`", ::core::stringify!($name), "`.")]
        #[derive(Clone, Copy)]
        pub enum $name {}

        impl Texel for $name {
            type Numbers = $numbers;
        }

        impl Format for $name {
            const RAW: RawFormat = RawFormat::$name;
        }

        $(impl $also for $name {})*
    };
}
use shaderpact_formats;

