//! Known-bits analysis: arithmetic on words of which only some bits are known.

use super::graph::{Binary, NumberKind};

/// The bits of a word that are known to be zero, and those known to be one. A boolean is the lowest bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct KnownBits {
    pub zeros: u32,
    pub ones: u32,
}

const SIGN: u32 = 1 << 31;

impl KnownBits {
    pub const UNKNOWN: Self = Self { zeros: 0, ones: 0 };

    pub fn exactly(word: u32) -> Self {
        Self { zeros: !word, ones: word }
    }

    pub fn boolean(truth: Option<bool>) -> Self {
        truth.map_or(Self { zeros: !1, ones: 0 }, |truth| Self::exactly(truth.into()))
    }

    pub fn word(self) -> Option<u32> {
        (self.zeros | self.ones == u32::MAX).then_some(self.ones)
    }

    pub fn can_be(self, truth: bool) -> bool {
        (if truth { self.zeros } else { self.ones }) & 1 == 0
    }

    /// What is known of a word that fits either description.
    pub fn join(self, other: Self) -> Self {
        Self { zeros: self.zeros & other.zeros, ones: self.ones & other.ones }
    }

    /// What is known of a word that fits both descriptions, or `None` if they contradict each other.
    pub fn meet(self, other: Self) -> Option<Self> {
        Some(Self { zeros: self.zeros | other.zeros, ones: self.ones | other.ones }).filter(|b| b.zeros & b.ones == 0)
    }

    /// The least and the greatest number that the word can stand for.
    fn extremes(self, number: NumberKind) -> Option<(f64, f64)> {
        let free_sign = SIGN & !(self.zeros | self.ones);
        match number {
            NumberKind::Unsigned => Some((self.ones.into(), (!self.zeros).into())),
            NumberKind::Signed => {
                Some((((self.ones | free_sign) as i32).into(), ((!self.zeros & !free_sign) as i32).into()))
            }
            NumberKind::Float => self.word().map(f32::from_bits).filter(|x| !x.is_nan()).map(|x| (x.into(), x.into())),
        }
    }

    pub fn convert(self, from: NumberKind, to: NumberKind) -> Self {
        match (self.extremes(from).filter(|(least, most)| least == most), to) {
            (Some((value, _)), NumberKind::Float) => Self::exactly((value as f32).to_bits()),
            (Some((value, _)), _) if (0.0..f64::from(SIGN)).contains(&value) => Self::exactly(value as u32),
            _ => Self::UNKNOWN,
        }
    }

    pub fn binary(op: Binary, a: Self, b: Self) -> Self {
        let shift = b.word().filter(|&amount| amount < 32);
        let power = b.word().filter(|word| word.is_power_of_two() && *word != SIGN);
        let zero = Self::exactly(0);
        match (op, shift, power) {
            (Binary::And, ..) => Self { zeros: a.zeros | b.zeros, ones: a.ones & b.ones },
            (Binary::Or, ..) => Self { zeros: a.zeros & b.zeros, ones: a.ones | b.ones },
            (Binary::Xor, ..) => {
                Self { zeros: a.zeros & b.zeros | a.ones & b.ones, ones: a.zeros & b.ones | a.ones & b.zeros }
            }
            (Binary::ShiftLeft, Some(by), _) => Self { zeros: !(!a.zeros << by), ones: a.ones << by },
            (Binary::ShiftRight(NumberKind::Signed), Some(by), _) => {
                Self { zeros: (a.zeros as i32 >> by) as u32, ones: (a.ones as i32 >> by) as u32 }
            }
            (Binary::ShiftRight(_), Some(by), _) => Self { zeros: !(!a.zeros >> by), ones: a.ones >> by },
            (Binary::Divide(NumberKind::Unsigned), _, Some(power)) => {
                Self::binary(Binary::ShiftRight(NumberKind::Unsigned), a, Self::exactly(power.ilog2()))
            }
            (Binary::Modulo(_), _, Some(power)) => Self::binary(Binary::And, a, Self::exactly(power - 1)),
            (Binary::Multiply(NumberKind::Signed) | Binary::Min(NumberKind::Unsigned), ..)
                if a == zero || b == zero =>
            {
                zero
            }
            (Binary::Equal(NumberKind::Signed), ..) if a.meet(b).is_none() => zero,
            (Binary::Equal(number), ..) => {
                let exact = |bits: Self| bits.word().and(bits.extremes(number));
                Self::boolean(exact(a).zip(exact(b)).map(|(a, b)| a == b))
            }
            (Binary::Less(number), ..) => Self::boolean(match (a.extremes(number), b.extremes(number)) {
                (Some((_, a_most)), Some((b_least, _))) if a_most < b_least => Some(true),
                (Some((a_least, _)), Some((_, b_most))) if a_least >= b_most => Some(false),
                _ => None,
            }),
            _ => a.word().zip(b.word()).and_then(|(a, b)| fold(op, a, b)).map_or(Self::UNKNOWN, Self::exactly),
        }
    }
}

/// The result of arithmetic on two known words, where every device gives the same.
fn fold(op: Binary, a: u32, b: u32) -> Option<u32> {
    use NumberKind::{Float, Signed, Unsigned};
    let x = f32::from_bits(a);
    let y = f32::from_bits(b);
    Some(match op {
        Binary::Add(Float) => (x + y).to_bits(),
        Binary::Subtract(Float) => (x - y).to_bits(),
        Binary::Multiply(Float) => (x * y).to_bits(),
        Binary::Min(Float) => x.min(y).to_bits(),
        Binary::Max(Float) => x.max(y).to_bits(),
        Binary::Add(_) => a.wrapping_add(b),
        Binary::Subtract(_) => a.wrapping_sub(b),
        Binary::Multiply(_) => a.wrapping_mul(b),
        Binary::Divide(Signed) => (a as i32).checked_div(b as i32)? as u32,
        Binary::Divide(Unsigned) => a.checked_div(b)?,
        Binary::Modulo(number) if number == Unsigned || (a | b) & SIGN == 0 => a.checked_rem(b)?,
        Binary::Min(Signed) => (a as i32).min(b as i32) as u32,
        Binary::Max(Signed) => (a as i32).max(b as i32) as u32,
        Binary::Min(Unsigned) => a.min(b),
        Binary::Max(Unsigned) => a.max(b),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::NumberKind::{Signed, Unsigned};
    use super::*;

    /// What a device computes, where the specification says.
    fn concrete(op: Binary, a: u32, b: u32) -> Option<u32> {
        let x = a as i32;
        let y = b as i32;
        match op {
            Binary::And => Some(a & b),
            Binary::Or => Some(a | b),
            Binary::Xor => Some(a ^ b),
            Binary::ShiftLeft => a.checked_shl(b),
            Binary::ShiftRight(Signed) => x.checked_shr(b).map(|word| word as u32),
            Binary::ShiftRight(_) => a.checked_shr(b),
            Binary::Multiply(_) => Some(a.wrapping_mul(b)),
            Binary::Divide(_) => a.checked_div(b),
            Binary::Modulo(_) => a.checked_rem(b),
            Binary::Min(_) => Some(a.min(b)),
            Binary::Equal(_) => Some((a == b).into()),
            Binary::Less(Signed) => Some((x < y).into()),
            Binary::Less(_) => Some((a < b).into()),
            _ => unreachable!("not among the operations tried"),
        }
    }

    /// A word, and what is known of it.
    fn partly_known() -> impl Strategy<Value = (u32, KnownBits)> {
        let word = prop_oneof![any::<u32>(), 0..34u32, (0..32u32).prop_map(|bit| 1 << bit)];
        let known = prop_oneof![any::<u32>(), Just(u32::MAX), (0..32u32).prop_map(|bit| !(1 << bit))];
        (word, known).prop_map(|(word, known)| (word, KnownBits { zeros: !word & known, ones: word & known }))
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 4096, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn every_known_bit_agrees_with_the_real_result((a, a_bits) in partly_known(), (b, b_bits) in partly_known()) {
            use Binary::*;
            let shifts = [ShiftLeft, ShiftRight(Signed), ShiftRight(Unsigned)];
            let arithmetic = [Multiply(Signed), Divide(Unsigned), Modulo(Unsigned), Min(Unsigned)];
            let logic = [And, Or, Xor, Equal(Signed), Less(Signed), Less(Unsigned)];
            for op in shifts.into_iter().chain(arithmetic).chain(logic) {
                if let Some(result) = concrete(op, a, b) {
                    prop_assert!(KnownBits::binary(op, a_bits, b_bits).meet(KnownBits::exactly(result)).is_some(), "{op:?}");
                }
            }
        }
    }
}
