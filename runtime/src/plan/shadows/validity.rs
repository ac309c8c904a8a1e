//! The one value that decides both which families are kept current and which the shaders may sample.

use super::Family;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Validity(u32);

impl Validity {
    /// `views` counts the active views of each family, over all cameras.
    pub fn derive(shadows: bool, has_sun: bool, views: [usize; Family::ALL.len()]) -> Self {
        let valid = |&family: &Family| {
            // A receiver picks its cascade or cube face itself, so a missing one would be a hole.
            let count = views[family as usize];
            let whole = count > 0 && count.is_multiple_of(family.views_per_slot());
            shadows && whole && (has_sun || !family.is_cascaded())
        };
        Self(Family::ALL.into_iter().filter(valid).map(Family::valid_bit).sum())
    }

    pub fn allows(self, family: Family) -> bool {
        self.0 & family.valid_bit() != 0
    }

    /// The value of `LightUBO.shadowMapValidMask`.
    pub fn mask(self) -> u32 {
        self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_combination_of_inputs_gives_the_bits_of_the_law() {
        const COUNTS: usize = 14;
        for case in 0..COUNTS.pow(5) * 4 {
            let shadows = case & 1 != 0;
            let sun = case & 2 != 0;
            let views: [usize; 5] = std::array::from_fn(|family| case / 4 / COUNTS.pow(family as u32) % COUNTS);
            let [cascade, world_only, own, spot, point] = views;
            let bits = [
                sun && matches!(cascade, 4 | 8 | 12),
                sun && matches!(world_only, 4 | 8 | 12),
                own > 0,
                spot > 0,
                matches!(point, 6 | 12),
            ];
            let wanted: u32 = bits.iter().zip(0..).map(|(&on, bit)| u32::from(on && shadows) << bit).sum();
            let validity = Validity::derive(shadows, sun, views);
            assert_eq!(validity.mask(), wanted, "shadows {shadows}, sun {sun}, views {views:?}");
            assert_eq!(Family::ALL.map(|family| validity.allows(family)), bits.map(|on| on && shadows));
        }
    }
}
