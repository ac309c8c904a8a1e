/// The resources of one binding.
pub enum Bound<'a> {
    /// Ranges of buffers.
    Buffers(Vec<wgpu::BufferBinding<'a>>),
    /// Texture views.
    Views(Vec<&'a wgpu::TextureView>),
    /// Samplers.
    Samplers(Vec<&'a wgpu::Sampler>),
    /// Acceleration structures.
    Structures(Vec<&'a wgpu::Tlas>),
    /// An external texture. WGSL has no array of them.
    External(&'a wgpu::ExternalTexture),
}

impl Bound<'_> {
    fn resource(&self, is_array: bool) -> wgpu::BindingResource<'_> {
        use wgpu::BindingResource as Raw;
        match self {
            Self::Buffers(all) if is_array => Raw::BufferArray(all),
            Self::Views(all) if is_array => Raw::TextureViewArray(all),
            Self::Samplers(all) if is_array => Raw::SamplerArray(all),
            Self::Structures(all) if is_array => Raw::AccelerationStructureArray(all),
            Self::Buffers(all) => Raw::Buffer(all[0].clone()),
            Self::Views(all) => Raw::TextureView(all[0]),
            Self::Samplers(all) => Raw::Sampler(all[0]),
            Self::Structures(all) => Raw::AccelerationStructure(all[0]),
            Self::External(texture) => Raw::ExternalTexture(texture),
        }
    }
}

/// What fills a binding, or one element of it.
pub trait Resource: Sized {
    /// The elements of a binding, as wgpu takes them.
    fn bound(all: &[Self]) -> Bound<'_>;
}

impl Resource for wgpu::Tlas {
    fn bound(all: &[Self]) -> Bound<'_> {
        Bound::Structures(all.iter().collect())
    }
}

impl Resource for wgpu::ExternalTexture {
    fn bound(all: &[Self]) -> Bound<'_> {
        Bound::External(&all[0])
    }
}

/// A uniform or storage block.
pub trait Block: ::bytemuck::Pod {
    /// What its buffer must have been created for.
    const USAGE: wgpu::BufferUsages;
    /// The fewest bytes that wgpu binds for it. That includes the padding after it, and one element of a runtime array.
    const LEAST_SIZE: u64;
    /// The bytes that are bound, or nothing if a runtime array reaches to the end of the buffer.
    const RANGE: Option<wgpu::BufferSize>;
}

/// A block that ends in a runtime array.
pub trait WithElements: Block {
    /// One element, padded to the array's stride.
    type Element;
}

/// A range of a buffer that holds the block `B`.
#[derive(Clone, Debug)]
pub struct Buffer<B> {
    raw: wgpu::Buffer,
    offset: u64,
    size: Option<wgpu::BufferSize>,
    block: ::core::marker::PhantomData<fn() -> B>,
}

impl<B: Block> Buffer<B> {
    /// Creates a buffer that holds `block`. It may be bound, written, and used as `more` says.
    pub fn new(device: &wgpu::Device, more: wgpu::BufferUsages, block: &B) -> Self {
        Self::with_bytes(device, more, ::bytemuck::bytes_of(block).to_vec())
    }

    /// Creates one in which the elements of the runtime array follow the other members. It has room for at least one.
    pub fn with_elements(device: &wgpu::Device, more: wgpu::BufferUsages, head: &B, elements: &[B::Element]) -> Self
    where
        B: WithElements<Element: ::bytemuck::Pod>,
    {
        Self::with_bytes(device, more, [::bytemuck::bytes_of(head), ::bytemuck::cast_slice(elements)].concat())
    }

    fn with_bytes(device: &wgpu::Device, more: wgpu::BufferUsages, mut bytes: Vec<u8>) -> Self {
        bytes.resize(bytes.len().max(B::LEAST_SIZE as usize), 0);
        let usage = B::USAGE | wgpu::BufferUsages::COPY_DST | more;
        let label = Some(::core::any::type_name::<B>());
        let descriptor = wgpu::util::BufferInitDescriptor { label, contents: &bytes, usage };
        Self::from_raw(wgpu::util::DeviceExt::create_buffer_init(device, &descriptor), 0)
    }

    /// Wraps a buffer that holds the block at an offset. That is not checked.
    pub fn from_raw(raw: wgpu::Buffer, offset: u64) -> Self {
        Self { raw, offset, size: B::RANGE, block: ::core::marker::PhantomData }
    }

    /// Binds `size` bytes, which sets the length of a runtime array.
    pub fn with_size(self, size: wgpu::BufferSize) -> Self {
        Self { size: Some(size), ..self }
    }

    /// Replaces the block, or its members before a runtime array.
    pub fn write(&self, queue: &wgpu::Queue, block: &B) {
        let mut bytes = ::bytemuck::bytes_of(block).to_vec();
        if B::RANGE.is_some() {
            bytes.resize(bytes.len().next_multiple_of(wgpu::COPY_BUFFER_ALIGNMENT as usize), 0);
        }
        queue.write_buffer(&self.raw, self.offset, &bytes);
    }

    /// Replaces the elements of the runtime array from the index `first`.
    pub fn write_elements(&self, queue: &wgpu::Queue, first: usize, elements: &[B::Element])
    where
        B: WithElements<Element: ::bytemuck::Pod>,
    {
        let start = ::core::mem::size_of::<B>() + first * ::core::mem::size_of::<B::Element>();
        queue.write_buffer(&self.raw, self.offset + start as u64, ::bytemuck::cast_slice(elements));
    }

    /// The whole buffer.
    pub fn raw(&self) -> &wgpu::Buffer {
        &self.raw
    }
}

impl<B> Resource for Buffer<B> {
    fn bound<'a>(all: &'a [Self]) -> Bound<'a> {
        let binding = |it: &'a Self| wgpu::BufferBinding { buffer: &it.raw, offset: it.offset, size: it.size };
        Bound::Buffers(all.iter().map(binding).collect())
    }
}

macro_rules! shaderpact_resources {
    ($($(#[$doc:meta])* $name:ident<$($marker:ident),*>($raw:ty) in $bound:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone)]
        pub struct $name<$($marker),*>($raw, ::core::marker::PhantomData<fn() -> ($($marker,)*)>);

        impl<$($marker),*> $name<$($marker),*> {
            /// Wraps a handle without a check. The caller must be right about what it is.
            pub fn from_raw(raw: $raw) -> Self {
                Self(raw, ::core::marker::PhantomData)
            }

            /// The handle.
            pub fn raw(&self) -> &$raw {
                &self.0
            }
        }

        impl<$($marker),*> Resource for $name<$($marker),*> {
            fn bound(all: &[Self]) -> Bound<'_> {
                Bound::$bound(all.iter().map(Self::raw).collect())
            }
        }
    )*};
}

shaderpact_resources! {
    /// A sampler that may filter, and does not compare.
    Sampler<>(wgpu::Sampler) in Samplers;
    /// A sampler that takes the nearest texel, and does not compare.
    NonFilteringSampler<>(wgpu::Sampler) in Samplers;
    /// A sampler that compares depths.
    ComparisonSampler<>(wgpu::Sampler) in Samplers;
    /// A view of the type `V`, whose texels are `T`.
    ImageView<V, T>(wgpu::TextureView) in Views;
    /// From [`ImageView::texture`].
    SampledImage<V, N>(wgpu::TextureView) in Views;
    /// From [`ImageView::storage`].
    StorageImage<V, T>(wgpu::TextureView) in Views;
}

impl Sampler {
    /// Creates one, without the descriptor's `compare`.
    pub fn new(device: &wgpu::Device, descriptor: wgpu::SamplerDescriptor<'_>) -> Self {
        Self::from_raw(device.create_sampler(&wgpu::SamplerDescriptor { compare: None, ..descriptor }))
    }
}

impl NonFilteringSampler {
    /// Creates one, without the descriptor's `compare` and its filters.
    pub fn new(device: &wgpu::Device, descriptor: wgpu::SamplerDescriptor<'_>) -> Self {
        let nearest = wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Nearest,
            min_filter: wgpu::FilterMode::Nearest,
            mipmap_filter: wgpu::MipmapFilterMode::Nearest,
            anisotropy_clamp: 1,
            ..descriptor
        };
        Self::from_raw(Sampler::new(device, nearest).0)
    }
}

impl ComparisonSampler {
    /// Creates one.
    pub fn new(device: &wgpu::Device, compare: wgpu::CompareFunction, descriptor: wgpu::SamplerDescriptor<'_>) -> Self {
        Self::from_raw(device.create_sampler(&wgpu::SamplerDescriptor { compare: Some(compare), ..descriptor }))
    }
}

impl<V: View, T: Format> ImageView<V, T> {
    /// Creates a texture with one level and one sample, and a view of all of it.
    pub fn new(device: &wgpu::Device, size: wgpu::Extent3d, usage: wgpu::TextureUsages) -> Self {
        Self::of(&device.create_texture(&Self::descriptor(size, usage)), Default::default())
    }

    /// Describes such a texture, for a caller who wants more levels or samples.
    pub fn descriptor(size: wgpu::Extent3d, usage: wgpu::TextureUsages) -> wgpu::TextureDescriptor<'static> {
        wgpu::TextureDescriptor {
            label: None,
            size,
            mip_level_count: 1,
            sample_count: 1,
            dimension: V::RAW.compatible_texture_dimension(),
            format: T::RAW,
            usage,
            view_formats: &[],
            texture_binding_view_dimension: None,
        }
    }

    /// Creates a view of a texture, with the dimension and the format of `Self`.
    pub fn of(texture: &wgpu::Texture, descriptor: wgpu::TextureViewDescriptor<'_>) -> Self {
        let typed = wgpu::TextureViewDescriptor { format: Some(T::RAW), dimension: Some(V::RAW), ..descriptor };
        Self::from_raw(texture.create_view(&typed))
    }

    /// For a `texture_storage_2d` or a similar type.
    pub fn storage(&self) -> StorageImage<V, T> {
        StorageImage::from_raw(self.0.clone())
    }

    /// As the attachment of a colour output.
    pub fn output<const COMPONENTS: u32>(&self) -> Output<T::Numbers, COMPONENTS>
    where
        T: FilledBy<COMPONENTS>,
    {
        Output::from_raw(T::RAW, Some(self.0.clone()))
    }
}

impl<V: View, T: Texel> ImageView<V, T> {
    /// For a `texture_2d`, a `texture_depth_2d` or a similar type.
    pub fn texture<N>(&self) -> SampledImage<V, N>
    where
        T: SampledAs<N>,
    {
        SampledImage::from_raw(self.0.clone())
    }
}
