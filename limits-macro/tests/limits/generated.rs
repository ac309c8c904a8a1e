use bytemuck::{bytes_of, cast_slice};
use glam::{Mat2, Mat3, Mat4, Vec3, Vec4};

mod shapes {
    shaderpact_macro::limits!("tests/glsl/shapes.glsl");
}

mod awkward {
    shaderpact_macro::limits!("tests/glsl/awkward.glsl");
}

use shapes::*;

#[test]
fn constants_have_glsl_types_and_values() {
    use awkward::{ALL_BITS, HIGHEST, INFINITE, LOWEST, OCTAL, TENTH, THIRD, TRUNCATED, WRAPPED};
    assert_eq!((OCTAL, TRUNCATED, WRAPPED, ALL_BITS), (8_i32, 28_i32, i32::MIN, u32::MAX));
    assert_eq!((LOWEST, HIGHEST, awkward::ENABLED), (i64::MIN, u64::MAX, true));
    assert_eq!((INFINITE, THIRD, TENTH), (f32::INFINITY, 1.0 / 3.0_f64, Half(0x2e66).get()));
    assert_eq!([0; awkward::as_usize::OCTAL].len(), 8);
}

#[test]
fn keywords_and_colliding_names_get_names_of_their_own() {
    let fields =
        awkward::Padded { r#type: 1.0, self_: 2.0, self_2: 3.0, foo_bar_2: 4.0, foo_bar: 5.0, ..Default::default() };
    assert_eq!(cast_slice::<u8, f32>(bytes_of(&fields))[..7], [1.0, 2.0, 3.0, 0.0, 0.0, 4.0, 5.0]);
    assert_eq!((awkward::r#match, awkward::crate_, awkward::usize_, awkward::u32_::default().r#gen), (5, 6, 7, 0));
    assert_eq!(size_of::<awkward::QueueElement_2>(), awkward::Queue::TAIL_STRIDE);
}

#[test]
fn a_default_is_all_zeros_and_padding_stays_so() {
    assert_eq!(bytes_of(&Uniforms::default()), [0; Uniforms::SIZE]);
    let uniforms = Uniforms {
        weights: [1.0, 2.0].map(Into::into),
        flags: [true.into(), false.into()],
        normal: Mat3::from_cols_array(&[3.0; 9]).into(),
        ..Default::default()
    };
    let words: &[u32] = cast_slice(bytes_of(&uniforms));
    let written: Vec<usize> = (0..words.len()).filter(|&index| words[index] != 0).collect();
    assert_eq!(written, [8, 12, 16, 24, 25, 26, 28, 29, 30, 32, 33, 34]);
}

#[test]
fn equality_and_debug_output_ignore_padding() {
    let from_device: DiffersStd140 = bytemuck::cast([1.5_f32, 7.0, 7.0, 7.0]);
    assert_eq!(from_device, DiffersStd140 { f: 1.5, ..Default::default() });
    assert_ne!(from_device, DiffersStd140::default());
    assert_eq!(format!("{from_device:?}"), "DiffersStd140 { f: 1.5 }");
}

#[test]
fn a_struct_has_one_type_for_each_layout_that_differs() {
    let same = Same { v: Vec4::ONE };
    let storage = Storage { same, differs: DiffersStd430 { f: 1.0 }, ..Default::default() };
    assert_eq!(Uniforms { same, ..Default::default() }.same, storage.same);
    assert_eq!((size_of::<DiffersStd140>(), size_of::<DiffersStd430>()), (16, 4));
}

#[test]
fn wrappers_give_back_what_went_in() {
    let turn = Mat2::from_cols_array(&[1.0, 2.0, 3.0, 4.0]);
    let askew = Mat4::from_translation(Vec3::X);
    let mut uniforms = Uniforms { turn: turn.into(), levels: [0.5.into(), 2.0.into()], ..Default::default() };
    *uniforms.weights[1] += 2.0;
    assert_eq!((uniforms.turn.get(), uniforms.weights[1].get(), uniforms.levels[0].get().get()), (turn, 2.0, 0.5));
    assert_eq!(bytemuck::cast::<_, [f32; 8]>(uniforms.turn), [1.0, 3.0, 0.0, 0.0, 2.0, 4.0, 0.0, 0.0]);
    let tight = Tight { first: 0.0, askew: askew.into(), dense: Mat3::IDENTITY };
    assert_eq!((Mat4::from(tight.askew), Tight::SIZE), (askew, 104));
}

#[test]
fn what_precedes_a_runtime_array_ends_where_the_array_starts() {
    let head = Counted { bounds: Vec4::ONE.into(), count: 2 };
    let items = [7 as CountedElement, 8];
    assert_eq!([bytes_of(&head), cast_slice(&items)].concat().len(), Counted::size_for(2));
    assert_eq!((Counted::SET, Counted::BINDING, Counted::SIZE, Counted::TAIL_OFFSET), (0, 1, 20, 20));
    assert_eq!(bytemuck::cast::<StorageElement, [f32; 4]>(Vec3::ONE.into()), [1.0, 1.0, 1.0, 0.0]);
}

#[test]
fn half_precision_rounds_to_the_nearest_even_number() {
    assert_eq!(
        [0x0001, 0x3c00, 0xc100, 0x7bff, 0x7c00].map(|bits| Half(bits).get()),
        [1.0 / 16_777_216.0, 1.0, -2.5, 65504.0, f32::INFINITY]
    );
    for bits in 0..0x7bff {
        let middle = Half(bits).get().midpoint(Half(bits + 1).get());
        let rounded =
            [Half(bits).get(), middle.next_down(), middle, middle.next_up(), -middle.next_up()].map(|x| Half::new(x).0);
        assert_eq!(rounded, [bits, bits, bits + bits % 2, bits + 1, 0x8000 + bits + 1]);
    }
    assert_eq!(
        (Half::new(65519.0).0, Half::new(65520.0).0, Half::new(f32::NAN).get().is_nan()),
        (0x7bff, 0x7c00, true)
    );
}

#[test]
fn two_calls_share_a_scope_and_take_fragments_of_other_macros() {
    macro_rules! forward {
        ($path:literal, $count:expr) => {
            shaderpact_macro::limits!($path, defines = { MAX_LIGHTS = $count, UNUSED, OTHER = "1 + 1" }, plain_arrays,);
        };
    }
    forward!("tests/glsl/lights.glsl", 4);
    shaderpact_macro::limits!(r"tests/glsl/shapes.glsl", plain_arrays);
    assert_eq!((MAX_LIGHTS, LightUBO::SIZE, Same::default().v), (4, 144, [0.0; 4]));
}
