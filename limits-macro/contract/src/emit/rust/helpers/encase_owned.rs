impl ::encase::ShaderType for NAME {
    type ExtraMetadata = ();
    const METADATA: ::encase::private::Metadata<()> =
        ::encase::private::Metadata::from_alignment_and_size(ALIGNMENT, BYTES);
    const UNIFORM_COMPAT_ASSERT: fn() = || ::core::panic!("a uniform buffer cannot hold a runtime array");

    fn size(&self) -> ::core::num::NonZeroU64 {
        <Self as ::encase::CalculateSizeFor>::calculate_size_for(self.TAIL.len() as u64)
    }
}

// As in encase's own derive, there is room for at least one element, and the size is a multiple of the alignment.
impl ::encase::CalculateSizeFor for NAME {
    fn calculate_size_for(COUNT: u64) -> ::core::num::NonZeroU64 {
        ::encase::private::SizeValue::new((OFFSET + COUNT.max(1) * STRIDE).next_multiple_of(ALIGNMENT)).0
    }
}

impl ::encase::private::WriteInto for NAME {
    fn write_into<EncaseBuffer>(&self, STREAM: &mut ::encase::private::Writer<EncaseBuffer>)
    where
        EncaseBuffer: ::encase::private::BufferMut,
    {
        STREAM.write_slice(::bytemuck::bytes_of(&self.head()));
        STREAM.write_slice(::bytemuck::cast_slice(&self.TAIL));
    }
}

impl ::encase::private::ReadFrom for NAME {
    fn read_from<EncaseBuffer>(&mut self, STREAM: &mut ::encase::private::Reader<EncaseBuffer>)
    where
        EncaseBuffer: ::encase::private::BufferRef,
    {
        *self = ::encase::private::CreateFrom::create_from(STREAM);
    }
}

impl ::encase::private::CreateFrom for NAME {
    fn create_from<EncaseBuffer>(STREAM: &mut ::encase::private::Reader<EncaseBuffer>) -> Self
    where
        EncaseBuffer: ::encase::private::BufferRef,
    {
        Self::from_parts(
            ::bytemuck::pod_read_unaligned(STREAM.read::<OFFSET>()),
            (0..STREAM.remaining() / STRIDE).map(|_| ::bytemuck::pod_read_unaligned(STREAM.read::<STRIDE>())).collect(),
        )
    }
}
