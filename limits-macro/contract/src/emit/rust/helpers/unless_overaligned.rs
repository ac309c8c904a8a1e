/// Chooses between a type of `glam` and an array. The feature `cuda` aligns some types more than a layout allows.
#[doc(hidden)]
pub trait UnlessOveraligned<Glam, Array, const FITS: bool> {
    type Type;
}

impl<Glam, Array> UnlessOveraligned<Glam, Array, true> for () {
    type Type = Glam;
}

impl<Glam, Array> UnlessOveraligned<Glam, Array, false> for () {
    type Type = Array;
}
