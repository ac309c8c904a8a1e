/// One descriptor.
///
/// # Safety
///
/// The type must be `repr(transparent)` over `Raw`.
pub unsafe trait Resource: Copy {
    /// What `vkUpdateDescriptorSets` reads.
    type Raw: RawResource;
}

/// An element of one of the arrays in a `VkWriteDescriptorSet`.
pub trait RawResource: Sized {
    /// Makes a write point at a slice of them.
    fn attach<'a>(all: &'a [Self], write: vk::WriteDescriptorSet<'a>) -> vk::WriteDescriptorSet<'a>;
}

impl RawResource for vk::DescriptorBufferInfo {
    fn attach<'a>(all: &'a [Self], write: vk::WriteDescriptorSet<'a>) -> vk::WriteDescriptorSet<'a> {
        write.buffer_info(all)
    }
}

impl RawResource for vk::DescriptorImageInfo {
    fn attach<'a>(all: &'a [Self], write: vk::WriteDescriptorSet<'a>) -> vk::WriteDescriptorSet<'a> {
        write.image_info(all)
    }
}

impl RawResource for vk::BufferView {
    fn attach<'a>(all: &'a [Self], write: vk::WriteDescriptorSet<'a>) -> vk::WriteDescriptorSet<'a> {
        write.texel_buffer_view(all)
    }
}

macro_rules! shaderpact_resources {
    ($($(#[$doc:meta])* $name:ident<$($marker:ident),*>($raw:ty);)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy)]
        #[repr(transparent)]
        pub struct $name<$($marker),*>($raw, ::core::marker::PhantomData<fn() -> ($($marker,)*)>);

        // SAFETY: it is transparent.
        unsafe impl<$($marker: Copy),*> Resource for $name<$($marker),*> {
            type Raw = $raw;
        }

        impl<$($marker),*> $name<$($marker),*> {
            /// Wraps a handle without a check. The caller must be right about what it is.
            pub const fn from_raw(raw: $raw) -> Self {
                Self(raw, ::core::marker::PhantomData)
            }

            /// What a descriptor is written from.
            pub const fn descriptor(&self) -> $raw {
                self.0
            }
        }
    )*};
}

shaderpact_resources! {
    /// A range of a buffer that holds the uniform block `B`.
    UniformBuffer<B>(vk::DescriptorBufferInfo);
    /// A range of a buffer that holds the storage block `B`.
    StorageBuffer<B>(vk::DescriptorBufferInfo);
    /// A sampler that does not compare.
    Sampler<>(vk::DescriptorImageInfo);
    /// A sampler that compares depths.
    ComparisonSampler<>(vk::DescriptorImageInfo);
    /// From [`ImageView::sampled`] or, if `N` is [`Depth`], from [`ImageView::compared`].
    CombinedImageSampler<V, N>(vk::DescriptorImageInfo);
    /// From [`ImageView::texture`] or, if `N` is [`Depth`], from [`ImageView::depth_texture`].
    SampledImage<V, N>(vk::DescriptorImageInfo);
    /// From [`ImageView::storage`].
    StorageImage<V, T>(vk::DescriptorImageInfo);
    /// From [`ImageView::input_attachment`].
    InputAttachment<V, N>(vk::DescriptorImageInfo);
    /// A view of a buffer whose texels a shader reads as `N`.
    UniformTexelBuffer<N>(vk::BufferView);
    /// A view of a buffer whose texels are `T`.
    StorageTexelBuffer<T>(vk::BufferView);
}

/// A uniform or storage block.
pub trait Block: Copy {
    /// The bytes up to the end of its last member, or to the start of its runtime array.
    const LEAST_RANGE: u64;
    /// `LEAST_RANGE`, or `vk::WHOLE_SIZE` if it ends in a runtime array.
    const RANGE: u64;
}

macro_rules! shaderpact_buffers {
    ($($name:ident $usage:ident),*) => {$(
        impl<B: Block> $name<B> {
            /// What the buffer must have been created for.
            pub const USAGE: vk::BufferUsageFlags = vk::BufferUsageFlags::$usage;

            /// The block at an offset. A runtime array reaches to the end of the buffer.
            pub const fn new(buffer: vk::Buffer, offset: u64) -> Self {
                Self::with_range(buffer, offset, B::RANGE)
            }

            /// The block at an offset, with `range` bytes bound.
            ///
            /// # Panics
            ///
            /// If the range is too small for its members.
            pub const fn with_range(buffer: vk::Buffer, offset: u64, range: u64) -> Self {
                ::core::assert!(range >= B::LEAST_RANGE, "the range is smaller than the block");
                Self::from_raw(vk::DescriptorBufferInfo { buffer, offset, range })
            }
        }
    )*};
}

shaderpact_buffers!(UniformBuffer UNIFORM_BUFFER, StorageBuffer STORAGE_BUFFER);

const fn image_info(
    sampler: vk::Sampler,
    image_view: vk::ImageView,
    image_layout: vk::ImageLayout,
) -> vk::DescriptorImageInfo {
    vk::DescriptorImageInfo { sampler, image_view, image_layout }
}

macro_rules! shaderpact_samplers {
    ($($name:ident $compares:literal),*) => {$(
        impl $name {
            /// Wraps a handle without a check. The caller must be right about whether the sampler compares.
            pub const fn new(raw: vk::Sampler) -> Self {
                Self::from_raw(image_info(raw, vk::ImageView::null(), vk::ImageLayout::UNDEFINED))
            }

            /// Creates one, with `compare_enable` as its type says.
            ///
            /// # Safety
            ///
            /// As for `vkCreateSampler`.
            pub unsafe fn create(device: &Device, info: vk::SamplerCreateInfo<'_>) -> VkResult<Self> {
                unsafe { device.create_sampler(&info.compare_enable($compares), None) }.map(Self::new)
            }

            /// The handle.
            pub const fn raw(&self) -> vk::Sampler {
                self.0.sampler
            }
        }
    )*};
}

shaderpact_samplers!(Sampler false, ComparisonSampler true);

/// An image view of the type `V`, whose texels are `T`.
#[derive(Clone, Copy)]
pub struct ImageView<V, T>(vk::ImageView, ::core::marker::PhantomData<fn() -> (V, T)>);

impl<V: View, T: Format> ImageView<V, T> {
    /// Creates one, with the type and the format of `Self`.
    ///
    /// # Safety
    ///
    /// As for `vkCreateImageView`.
    pub unsafe fn create(device: &Device, image: vk::Image, range: vk::ImageSubresourceRange) -> VkResult<Self> {
        let info = vk::ImageViewCreateInfo::default().image(image).view_type(V::RAW).format(T::RAW);
        unsafe { device.create_image_view(&info.subresource_range(range), None) }.map(Self::from_raw)
    }

    /// As the attachment of a colour output.
    pub const fn output<const COMPONENTS: u32>(self) -> Output<T::Numbers, COMPONENTS>
    where
        T: FilledBy<COMPONENTS>,
    {
        Output::from_raw(T::RAW, self.0)
    }
}

impl<V: View, T: Texel> ImageView<V, T> {
    /// Wraps a handle without a check. The caller must be right about the view's type and format.
    pub const fn from_raw(raw: vk::ImageView) -> Self {
        Self(raw, ::core::marker::PhantomData)
    }

    /// The handle.
    pub const fn raw(self) -> vk::ImageView {
        self.0
    }

    /// Forgets the format, for a storage image that declares none.
    pub const fn without_format(self) -> ImageView<V, T::Numbers> {
        ImageView(self.0, ::core::marker::PhantomData)
    }

    /// For a `sampler2D` or a similar type.
    pub const fn sampled(self, sampler: Sampler, layout: vk::ImageLayout) -> CombinedImageSampler<V, T::Numbers> {
        CombinedImageSampler::from_raw(image_info(sampler.raw(), self.0, layout))
    }

    /// For a `sampler2DShadow` or a similar type.
    pub const fn compared(self, sampler: ComparisonSampler, layout: vk::ImageLayout) -> CombinedImageSampler<V, Depth>
    where
        T: DepthTexel,
    {
        CombinedImageSampler::from_raw(image_info(sampler.raw(), self.0, layout))
    }

    /// For a `texture2D` or a similar type, and for a binding whose samplers are immutable.
    pub const fn texture(self, layout: vk::ImageLayout) -> SampledImage<V, T::Numbers> {
        SampledImage::from_raw(image_info(vk::Sampler::null(), self.0, layout))
    }

    /// Like [`texture`](Self::texture), for an image that the shader samples with a comparison.
    pub const fn depth_texture(self, layout: vk::ImageLayout) -> SampledImage<V, Depth>
    where
        T: DepthTexel,
    {
        SampledImage::from_raw(image_info(vk::Sampler::null(), self.0, layout))
    }

    /// For an `image2D` or a similar type, in the general layout.
    pub const fn storage(self) -> StorageImage<V, T> {
        StorageImage::from_raw(image_info(vk::Sampler::null(), self.0, vk::ImageLayout::GENERAL))
    }

    /// For a `subpassInput`.
    pub const fn input_attachment(self, layout: vk::ImageLayout) -> InputAttachment<V, T::Numbers> {
        InputAttachment::from_raw(image_info(vk::Sampler::null(), self.0, layout))
    }
}

macro_rules! shaderpact_erasable {
    ($($name:ident),*) => {$(
        impl<V, T> $name<V, T> {
            /// For an array that shaders declare with several types of image.
            pub const fn any(self) -> $name<Any, Any> {
                $name::from_raw(self.0)
            }
        }
    )*};
}

shaderpact_erasable!(CombinedImageSampler, SampledImage, StorageImage);
