//! `limits!` on WGSL. The offsets are worked out by the rules of the specification's "Memory Layout".

use std::mem::offset_of;

mod contract {
    shaderpact_macro::limits!("tests/wgsl/scene.wesl", defines = { FOG });
}
use contract::*;

#[test]
fn constants_have_their_types_and_abstract_ones_the_first_that_holds_them() {
    assert_eq!((MAX_LAMPS, ROWS, ALL_BITS, HALF, LIT, NONE), (4u32, 3i32, u32::MAX, 0.5f32, true, 0u32));
}

#[test]
fn structs_lie_as_wgsl_lays_them_out() {
    assert_eq!((offset_of!(Lamp, position), offset_of!(Lamp, kind), size_of::<Lamp>()), (16, 28, 32));
    assert_eq!([offset_of!(Scene, turn), offset_of!(Scene, skew), offset_of!(Scene, lamps)], [16, 64, 96]);
    assert_eq!([offset_of!(Scene, fog), offset_of!(Scene, time), Scene::SIZE], [224, 256, 288]);
}

#[test]
fn blocks_have_their_bindings_and_their_runtime_arrays() {
    assert_eq!((Scene::SET, Scene::BINDING, LitLamps::BINDING), (1, 2, 3));
    assert_eq!((LitLamps::TAIL_STRIDE, Queue::TAIL_OFFSET, Queue::TAIL_STRIDE), (32, 8, 8));
}
