use super::*;

/// Each as `scope::NAME = value`.
fn constants(text: &str) -> Vec<String> {
    let constants = Project::library(text).reader().constants("src/lib.rs", &|_| true).unwrap();
    constants.iter().map(|it| format!("{}::{} = {}", it.scope, it.name, it.value)).collect()
}

/// Gives the same items to rustc and to the reader, and compares the values of the listed constants.
macro_rules! assert_as_rustc {
    ({ $($item:item)* } $($name:ident: $ty:ty = $value:expr;)*) => {{
        $($item)*
        $(const $name: $ty = $value;)*
        let read = constants(stringify!($($item)* $(const $name: $ty = $value;)*));
        $(
            let expected = format!("::{} = {:?}", stringify!($name), $name);
            assert!(read.contains(&expected), "{expected} is not among {read:#?}");
        )*
    }};
}

#[test]
fn arithmetic_and_casts_give_what_rustc_gives() {
    assert_as_rustc! {
        {}
        SHIFTED: u32 = (1 << 31) | 0b101;
        WIDENED: u64 = (1 << 31) as u64;
        MASK: u16 = !0 >> 3;
        CLEARED: usize = (!15 & SHIFTED) as usize;
        NEGATIVE: i8 = -128;
        REMAINDER: i32 = -7 % 3 + -7 / 2;
        NARROWED: u8 = MASK as u8;
        SATURATED: u8 = 300.7_f32 as u8;
        LETTER: u32 = 'é' as u32 + b'a' as u32;
        THIRD: f32 = 1.0 / 3.0 + 1e-3;
        PRECISE: f64 = THIRD as f64 * std::f64::consts::PI;
        ANGLE: f32 = 30_f32.to_radians() * core::f32::consts::TAU;
        GREATEST: u64 = u64::MAX - u32::BITS as u64 - i16::MAX as u64;
        TINY: f32 = f32::EPSILON;
        ROUNDED: u32 = 100_u32.next_power_of_two() + MASK.ilog2() + 10_u32.div_ceil(4) + u32::pow(3, 4);
        COUNTED: u32 = MASK.leading_zeros() + SHIFTED.count_ones() + 17_u32.next_multiple_of(8);
        CHOSEN: i32 = if MASK > 7 && NEGATIVE != 0 { 1 } else { 2 };
        IS_ODD: bool = SHIFTED & 1 == 1;
    }
}

#[test]
fn functions_associated_constants_newtypes_and_sizes_give_what_rustc_gives() {
    assert_as_rustc! {
        {
            const fn align_up(size: usize, to: usize) -> usize {
                assert!(to > 0);
                let mask = to - 1;
                (size + mask) & !mask
            }
            const fn factorial(n: u64) -> u64 { if n == 0 { 1 } else { n * factorial(n - 1) } }
            #[repr(C)]
            struct Grid<const N: usize>([u16; N], u8);
            impl<const N: usize> Grid<N> {
                const SIDE: usize = N;
                const CELLS: usize = Self::SIDE * N;
            }
            struct Slot(u8);
            const LAST: Slot = Slot(!0);
            const NAMES: &[&str] = &["a", "b", "c"];
            #[repr(i16)]
            #[allow(dead_code, reason = "the others only move the last")]
            enum Mode { A = -2, B, C, D = Mode::B as i16 * -9, E }
        }
        ALIGNED: usize = align_up(size_of::<Grid<4>>(), 16) + std::mem::align_of::<[f64; 2]>();
        PRODUCT: u64 = factorial(15);
        AREA: usize = Grid::<3>::CELLS + Grid::<{ 2 + 3 }>::CELLS;
        INDEX: u8 = LAST.0;
        LENGTH: usize = NAMES.len();
        MODE: i32 = Mode::E as i32 + Mode::C as i32;
    }
}

#[test]
fn statics_variants_and_flags_are_constants_in_the_scope_of_their_type() {
    let text = "static A: u8 = 1; static mut B: u8 = 2; const TEXT: &str = \"\"; const OPEN: u8 = other::N;
        mod gpu {
            enum Kind { Point, #[cfg(test)] Fake, Spot, Area = 8 }
            bitflags! { struct Flags: u32 { const X = 1 << 2; const Y = Self::X.bits() | 1; } }
            impl Flags { const BOTH: Self = Self::X.union(Self::from_bits_retain(2)); }
        }";
    let expected = [
        "::A = 1",
        "gpu::Kind::Point = 0",
        "gpu::Kind::Spot = 1",
        "gpu::Kind::Area = 8",
        "gpu::Flags::X = 4",
        "gpu::Flags::Y = 5",
        "gpu::Flags::BOTH = 6",
    ];
    assert_eq!(constants(text), expected);
}

#[test]
fn a_constant_that_rustc_would_refuse_has_no_value() {
    let text = "const A: u8 = 200 + 100; const B: u32 = 1 / 0; const C: u32 = 1 << 32; const D: Unknown = !0;";
    assert_eq!(constants(text), [""; 0]);
}
