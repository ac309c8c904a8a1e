//! The options that fit the structs into a program that had its own.

use std::collections::HashSet;

use bytemuck::cast;
use glam::{Mat3, Vec3};

shaderpact_macro::limits!(
    "tests/glsl/interface.glsl",
    constructors,
    derive = [Clone, Debug, bytemuck::Pod],
    derive(Key) = [Eq, Hash, PartialOrd, Ord],
    omit(Light) = [Default],
    types = { Light.colour = [f32; 3], mat4 = [[f32; 4]; 4] },
);

const WHITE: Light = Light::new([1.0; 3], LightKind::SPOT, [Padded::new(Surface::OPAQUE); 2], Bool32::new(true));

impl Default for Light {
    fn default() -> Self {
        WHITE
    }
}

#[test]
fn a_constructor_takes_every_member_but_padding_and_works_in_a_constant() {
    let one = 1.0_f32.to_bits();
    assert_eq!(cast::<_, [u32; 16]>(Light::default()), [one, one, one, 1, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0]);
    const FRAME: Frame = FrameMembers {
        normals: ColumnMajor::from_columns(Mat3::IDENTITY.to_cols_array_2d()),
        shear: RowMajor::from_columns(SHEAR),
        view: [[0.0; 4]; 4],
        lights: [WHITE; as_usize::MAX_LIGHTS],
        key: Key::new(7, Bool32::new(false)),
        min: 0.5,
    }
    .build();
    assert_eq!((FRAME.normals.get() * Vec3::X, FRAME.shear, FRAME.key.id), (Vec3::X, SHEAR.into(), 7));
}

#[test]
fn derived_hashes_and_orders_agree_with_equality_whatever_the_padding_holds() {
    let from_device: Key = cast([7_u32, 2, 9, 9]);
    let made = Key::new(7, true.into());
    assert_eq!(HashSet::from([from_device, made]).len(), 1);
    assert!(from_device.cmp(&made).is_eq() && Key::new(7, false.into()) < made);
}
