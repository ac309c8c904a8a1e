// The struct has its layout already, so encase copies its bytes.
impl ::encase::ShaderType for NAME {
    type ExtraMetadata = ();
    const METADATA: ::encase::private::Metadata<()> = ::encase::private::Metadata {
        has_uniform_min_alignment: true,
        ..::encase::private::Metadata::from_alignment_and_size(ALIGNMENT, BYTES)
    };
}

impl ::encase::ShaderSize for NAME {}

impl ::encase::private::WriteInto for NAME {
    fn write_into<EncaseBuffer>(&self, STREAM: &mut ::encase::private::Writer<EncaseBuffer>)
    where
        EncaseBuffer: ::encase::private::BufferMut,
    {
        STREAM.write_slice(::bytemuck::bytes_of(self));
        STREAM.advance(PADDING);
    }
}

impl ::encase::private::ReadFrom for NAME {
    fn read_from<EncaseBuffer>(&mut self, STREAM: &mut ::encase::private::Reader<EncaseBuffer>)
    where
        EncaseBuffer: ::encase::private::BufferRef,
    {
        STREAM.read_slice(::bytemuck::bytes_of_mut(self));
        STREAM.advance(PADDING);
    }
}

impl ::encase::private::CreateFrom for NAME {
    fn create_from<EncaseBuffer>(STREAM: &mut ::encase::private::Reader<EncaseBuffer>) -> Self
    where
        EncaseBuffer: ::encase::private::BufferRef,
    {
        ::bytemuck::pod_read_unaligned(&STREAM.read::<BYTES>()[..::core::mem::size_of::<Self>()])
    }
}
