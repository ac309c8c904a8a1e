//! A bounding-volume tree over numbered boxes. Moving one box costs one path to the root.

use glam::Vec3;

use crate::bounds::{Aabb, Frustum};

const FAN_OUT: usize = 8;

/// The order in which it finds boxes depends on its history, so nothing that reaches a pixel may depend on that order.
#[derive(Default)]
pub(crate) struct SpatialIndex {
    /// The boxes themselves, then for each level the unions of `FAN_OUT` neighbours in the one before.
    levels: Vec<Vec<Aabb>>,
    /// The number of the box at each place, and the place of each number.
    numbers: Vec<u32>,
    places: Vec<u32>,
    moved: Vec<usize>,
    /// The summed size of the lowest unions, now and when the boxes were last sorted.
    sprawl: f64,
    sorted_sprawl: f64,
}

impl SpatialIndex {
    pub fn of(boxes: impl IntoIterator<Item = Aabb>) -> Self {
        let mut index = Self::default();
        boxes.into_iter().zip(0..).for_each(|(aabb, number)| index.set(number, aabb));
        index.settle();
        index
    }

    /// An empty box takes the number out. Call [`settle`](Self::settle) before the next query.
    pub fn set(&mut self, number: u32, aabb: Aabb) {
        self.levels.resize(self.levels.len().max(1), Vec::new());
        for new in self.places.len() as u32..=number {
            self.places.push(new);
            self.numbers.push(new);
            self.levels[0].push(Aabb::EMPTY);
        }
        let place = self.places[number as usize] as usize;
        if std::mem::replace(&mut self.levels[0][place], aabb) != aabb {
            self.moved.push(place);
        }
    }

    pub fn settle(&mut self) {
        self.refit();
        if self.sprawl > 2.0 * self.sorted_sprawl {
            self.sort();
            self.refit();
            self.sorted_sprawl = self.sprawl;
        }
    }

    fn refit(&mut self) {
        let mut moved = std::mem::take(&mut self.moved);
        if moved.is_empty() {
            return;
        }
        for level in 1.. {
            let width = self.levels[level - 1].len();
            if width <= FAN_OUT && level == self.levels.len() {
                break;
            }
            if level == self.levels.len() {
                self.levels.push(Vec::new());
                moved = (0..width).collect();
            }
            self.levels[level].resize(width.div_ceil(FAN_OUT), Aabb::EMPTY);
            if moved.len() >= width / 2 {
                moved = (0..width.div_ceil(FAN_OUT)).collect();
            } else {
                moved.iter_mut().for_each(|place| *place /= FAN_OUT);
                moved.sort_unstable();
                moved.dedup();
            }
            for &parent in &moved {
                let children = self.levels[level - 1][parent * FAN_OUT..].iter().take(FAN_OUT);
                let union = children.fold(Aabb::EMPTY, |all, child| all.union(child));
                let old = std::mem::replace(&mut self.levels[level][parent], union);
                if level == 1 {
                    let size = |aabb: Aabb| if aabb.is_empty() { 0.0 } else { aabb.half_size().as_dvec3().length() };
                    self.sprawl += size(union) - size(old);
                }
            }
        }
    }

    /// Orders the boxes along a Z-shaped curve, so that neighbours in the list are neighbours in space.
    fn sort(&mut self) {
        let boxes = &self.levels[0];
        let centres = Aabb::around(boxes.iter().filter(|aabb| !aabb.is_empty()).map(Aabb::centre));
        let scale = ((1 << 20) as f32 / centres.half_size().max_element()).min(f32::MAX);
        let key = |aabb: &Aabb| {
            let cell = ((aabb.centre() - centres.min) * scale).min(Vec3::splat(((1 << 21) - 1) as f32)).as_u64vec3();
            if aabb.is_empty() { u64::MAX } else { spread(cell.x) | spread(cell.y) << 1 | spread(cell.z) << 2 }
        };
        let mut order: Vec<(u64, usize)> = boxes.iter().map(key).zip(0..).collect();
        order.sort_unstable_by_key(|&(key, _)| key);
        self.numbers = order.iter().map(|&(_, place)| self.numbers[place]).collect();
        self.levels[0] = order.iter().map(|&(_, place)| boxes[place]).collect();
        self.numbers.iter().zip(0..).for_each(|(&number, place)| self.places[number as usize] = place);
        self.moved = (0..order.len()).collect();
    }

    /// Offers the number of each box that the frustum touches, until `found` says yes. Returns whether it did.
    pub fn any(&self, frustum: &Frustum, mut found: impl FnMut(u32) -> bool) -> bool {
        self.any_where(&|aabb| frustum.touches(aabb), &mut found)
    }

    /// The same for any test that a box still passes when it grows.
    pub fn any_where(&self, passes: &impl Fn(&Aabb) -> bool, found: &mut impl FnMut(u32) -> bool) -> bool {
        !self.levels.is_empty() && self.search(self.levels.len() - 1, 0, passes, found)
    }

    fn search(
        &self,
        level: usize,
        first: usize,
        passes: &impl Fn(&Aabb) -> bool,
        found: &mut impl FnMut(u32) -> bool,
    ) -> bool {
        let boxes = self.levels[level][first..].iter().take(FAN_OUT).zip(first..);
        boxes.filter(|(aabb, _)| passes(aabb)).any(|(_, place)| match level {
            0 => found(self.numbers[place]),
            _ => self.search(level - 1, place * FAN_OUT, passes, found),
        })
    }
}

/// Moves each of the low 21 bits to three times its place.
fn spread(bits: u64) -> u64 {
    const STEPS: [(u32, u64); 5] = [
        (32, 0x001f_0000_0000_ffff),
        (16, 0x001f_0000_ff00_00ff),
        (8, 0x100f_00f0_0f00_f00f),
        (4, 0x10c3_0c30_c30c_30c3),
        (2, 0x1249_2492_4924_9249),
    ];
    STEPS.iter().fold(bits, |bits, &(shift, mask)| (bits | bits << shift) & mask)
}

#[cfg(test)]
mod tests {
    use glam::{Mat4, Vec2};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..ProptestConfig::default() })]

        #[test]
        fn after_any_edits_it_finds_what_a_scan_finds(
            rounds in prop::collection::vec(prop::collection::vec((0..700u32, any::<Option<[i8; 3]>>()), 0..90), 1..9)
        ) {
            let frustum = Frustum::new(&Mat4::from_scale(Vec3::splat(0.02)), -Vec2::ONE, Vec2::ONE, true);
            let (mut index, mut boxes) = (SpatialIndex::default(), [Aabb::EMPTY; 700]);
            for round in rounds {
                for (number, corner) in round {
                    let corner = corner.map(|corner| Vec3::from(corner.map(f32::from)));
                    boxes[number as usize] = corner.map_or(Aabb::EMPTY, |min| Aabb { min, max: min + 9.0 });
                    index.set(number, boxes[number as usize]);
                }
                index.settle();
                let mut found = Vec::new();
                index.any(&frustum, |number| {
                    found.push(number);
                    false
                });
                found.sort_unstable();
                prop_assert_eq!(found, (0..700).filter(|&n| frustum.touches(&boxes[n as usize])).collect::<Vec<_>>());
            }
        }
    }
}
