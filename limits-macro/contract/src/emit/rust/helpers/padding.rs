/// Bytes that no shader reads. The only value that can be written here is zero.
#[repr(transparent)]
#[derive(Clone, Copy, Debug)]
pub struct Padding<const N: usize>([u8; N]);

impl<const N: usize> Default for Padding<N> {
    fn default() -> Self {
        Self([0; N])
    }
}
