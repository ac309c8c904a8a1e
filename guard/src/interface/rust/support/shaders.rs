#[doc(hidden)]
#[repr(C, align(4))]
pub struct Aligned<Bytes: ?Sized>(pub Bytes);

#[doc(hidden)]
pub const fn words(bytes: &Aligned<[u8]>) -> &[u32] {
    // SAFETY: the bytes are aligned, and any four are a word.
    unsafe { ::core::slice::from_raw_parts(bytes.0.as_ptr().cast(), bytes.0.len() / 4) }
}

/// A pipeline whose first stage runs in workgroups: a compute, task or mesh shader.
pub trait Workgroups: Pipeline {
    /// The invocations of one workgroup in each dimension.
    fn workgroup_size(&self) -> [u32; 3];

    /// The fewest groups that give an invocation to each element of an extent.
    fn groups_for(&self, extent: [u32; 3]) -> [u32; 3] {
        let size = self.workgroup_size();
        [0, 1, 2].map(|axis| extent[axis].div_ceil(size[axis]))
    }
}
