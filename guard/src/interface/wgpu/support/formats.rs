/// What a [`Format`] stands for.
pub type RawFormat = wgpu::TextureFormat;

/// Texels that a shader reads as floats, and that no sampler need be able to filter.
#[derive(Clone, Copy, Debug)]
pub enum Unfiltered {}

/// Texels that may fill a texture which a shader reads as `N`.
#[diagnostic::on_unimplemented(
    message = "a texture of `{Self}` cannot be bound where the shader reads `{N}`",
    note = "for 32-bit floats or depths that a sampler reads, set `filtering = false` in a `[[binding]]` of guard.toml"
)]
pub trait SampledAs<N>: Texel {}

impl SampledAs<Float> for Float {}
impl SampledAs<Unfiltered> for Float {}
impl SampledAs<Sint> for Sint {}
impl SampledAs<Uint> for Uint {}
impl SampledAs<Depth> for Depth {}
impl SampledAs<Unfiltered> for Depth {}

/// The formats, named as in `wgpu::TextureFormat`.
pub mod format {
    use super::{
        Depth, DepthTexel, FilledBy, Float, Format, RawFormat, SampledAs, Sint, Texel, Uint, Unfiltered,
        shaderpact_formats,
    };

    macro_rules! shaderpact_colours {
        ($numbers:ident [$($sampled:path),*] [$($r:ident)*] [$($rg:ident)*] [$($rgb:ident)*] [$($rgba:ident)*]) => {
            shaderpact_formats! {
                $numbers [$($sampled,)* FilledBy<1>, FilledBy<2>, FilledBy<3>, FilledBy<4>]: $($r)*;
                $numbers [$($sampled,)* FilledBy<2>, FilledBy<3>, FilledBy<4>]: $($rg)*;
                $numbers [$($sampled,)* FilledBy<3>, FilledBy<4>]: $($rgb)*;
                $numbers [$($sampled,)* FilledBy<4>]: $($rgba)*;
            }
        };
    }

    shaderpact_colours! {
        Float [SampledAs<Float>, SampledAs<Unfiltered>]
        [R8Unorm R8Snorm R16Unorm R16Snorm R16Float]
        [Rg8Unorm Rg8Snorm Rg16Unorm Rg16Snorm Rg16Float]
        [Rg11b10Ufloat]
        [Rgba8Unorm Rgba8UnormSrgb Rgba8Snorm Bgra8Unorm Bgra8UnormSrgb Rgb10a2Unorm Rgba16Unorm Rgba16Snorm Rgba16Float]
    }
    shaderpact_colours!(Float [SampledAs<Unfiltered>] [R32Float] [Rg32Float] [] [Rgba32Float]);
    shaderpact_colours! {
        Sint [SampledAs<Sint>] [R8Sint R16Sint R32Sint] [Rg8Sint Rg16Sint Rg32Sint] [] [Rgba8Sint Rgba16Sint Rgba32Sint]
    }
    shaderpact_colours! {
        Uint [SampledAs<Uint>]
        [R8Uint R16Uint R32Uint R64Uint] [Rg8Uint Rg16Uint Rg32Uint] [] [Rgba8Uint Rgb10a2Uint Rgba16Uint Rgba32Uint]
    }
    shaderpact_formats! {
        Float [DepthTexel, SampledAs<Depth>, SampledAs<Unfiltered>]: Depth16Unorm Depth24Plus Depth32Float;
        Float [SampledAs<Float>, SampledAs<Unfiltered>]:
            Rgb9e5Ufloat Bc1RgbaUnorm Bc1RgbaUnormSrgb Bc3RgbaUnorm Bc3RgbaUnormSrgb Bc4RUnorm Bc5RgUnorm
            Bc6hRgbUfloat Bc7RgbaUnorm Bc7RgbaUnormSrgb;
    }
}

/// The type of a texture view. See [`view`].
pub trait View: Copy {
    /// Its dimension.
    const RAW: wgpu::TextureViewDimension;
}

/// The types of texture view that shaders tell apart.
pub mod view {
    use super::{View, wgpu};

    macro_rules! shaderpact_views {
        ($($name:ident $raw:ident $wgsl:literal;)*) => {$(
            #[doc = ::core::concat!("For a `texture_", $wgsl, "` or a similar type.")]
            #[derive(Clone, Copy, Debug)]
            pub enum $name {}

            impl View for $name {
                const RAW: wgpu::TextureViewDimension = wgpu::TextureViewDimension::$raw;
            }
        )*};
    }

    shaderpact_views! {
        D1 D1 "1d";
        D2 D2 "2d";
        D2Array D2Array "2d_array";
        D2Multisampled D2 "multisampled_2d";
        D3 D3 "3d";
        Cube Cube "cube";
        CubeArray CubeArray "cube_array";
    }
}
