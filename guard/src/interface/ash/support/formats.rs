/// What a [`Format`] stands for.
pub type RawFormat = vk::Format;

/// Stands for the view and the texels in an array that shaders declare with several types of image.
#[derive(Clone, Copy, Debug)]
pub enum Any {}

/// The formats, named as in `vk::Format`.
pub mod format {
    use super::{DepthTexel, FilledBy, Float, Format, RawFormat, Sint, Texel, Uint, shaderpact_formats};

    shaderpact_formats! {
        Float [FilledBy<1>, FilledBy<2>, FilledBy<3>, FilledBy<4>]:
            R8_UNORM R8_SNORM R8_SRGB R16_UNORM R16_SNORM R16_SFLOAT R32_SFLOAT;
        Sint [FilledBy<1>, FilledBy<2>, FilledBy<3>, FilledBy<4>]: R8_SINT R16_SINT R32_SINT R64_SINT;
        Uint [FilledBy<1>, FilledBy<2>, FilledBy<3>, FilledBy<4>]: R8_UINT R16_UINT R32_UINT R64_UINT;
        Float [FilledBy<2>, FilledBy<3>, FilledBy<4>]:
            R8G8_UNORM R8G8_SNORM R16G16_UNORM R16G16_SNORM R16G16_SFLOAT R32G32_SFLOAT;
        Sint [FilledBy<2>, FilledBy<3>, FilledBy<4>]: R8G8_SINT R16G16_SINT R32G32_SINT;
        Uint [FilledBy<2>, FilledBy<3>, FilledBy<4>]: R8G8_UINT R16G16_UINT R32G32_UINT;
        Float [FilledBy<3>, FilledBy<4>]:
            R5G6B5_UNORM_PACK16 B10G11R11_UFLOAT_PACK32 E5B9G9R9_UFLOAT_PACK32 R32G32B32_SFLOAT;
        Float [FilledBy<4>]:
            R8G8B8A8_UNORM R8G8B8A8_SNORM R8G8B8A8_SRGB B8G8R8A8_UNORM B8G8R8A8_SRGB
            A2B10G10R10_UNORM_PACK32 A2R10G10B10_UNORM_PACK32
            R16G16B16A16_UNORM R16G16B16A16_SNORM R16G16B16A16_SFLOAT R32G32B32A32_SFLOAT;
        Sint [FilledBy<4>]: R8G8B8A8_SINT R16G16B16A16_SINT R32G32B32A32_SINT;
        Uint [FilledBy<4>]: R8G8B8A8_UINT A2B10G10R10_UINT_PACK32 R16G16B16A16_UINT R32G32B32A32_UINT;
        Float [DepthTexel]: D16_UNORM X8_D24_UNORM_PACK32 D32_SFLOAT D24_UNORM_S8_UINT D32_SFLOAT_S8_UINT;
        Float []:
            BC1_RGBA_UNORM_BLOCK BC1_RGBA_SRGB_BLOCK BC3_UNORM_BLOCK BC3_SRGB_BLOCK BC4_UNORM_BLOCK BC5_UNORM_BLOCK
            BC6H_UFLOAT_BLOCK BC7_UNORM_BLOCK BC7_SRGB_BLOCK;
    }
}

/// The type of an image view. See [`view`].
pub trait View: Copy {
    /// The `VkImageViewType`.
    const RAW: vk::ImageViewType;
}

/// The types of image view that shaders tell apart.
pub mod view {
    use super::{View, vk};

    macro_rules! shaderpact_views {
        ($($name:ident $raw:ident $glsl:literal;)*) => {$(
            #[doc = ::core::concat!("For a `sampler", $glsl, "`, a `texture", $glsl, "` or an `image", $glsl, "`.")]
            #[derive(Clone, Copy, Debug)]
            pub enum $name {}

            impl View for $name {
                const RAW: vk::ImageViewType = vk::ImageViewType::$raw;
            }
        )*};
    }

    shaderpact_views! {
        D1 TYPE_1D "1D";
        D1Array TYPE_1D_ARRAY "1DArray";
        D2 TYPE_2D "2D";
        D2Array TYPE_2D_ARRAY "2DArray";
        D2Multisampled TYPE_2D "2DMS";
        D2MultisampledArray TYPE_2D_ARRAY "2DMSArray";
        D3 TYPE_3D "3D";
        Cube CUBE "Cube";
        CubeArray CUBE_ARRAY "CubeArray";
    }
}
