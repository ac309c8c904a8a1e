//! A bounding-volume tree over numbered boxes. Moving one box costs one path to the root.

use glam::Vec3;

use crate::bounds::{Aabb, Frustum};

/// The number of children of a node. It must be a power of two.
const FAN_OUT: usize = 8;

/// The order in which it finds boxes depends on its history, so nothing that reaches a pixel may depend on that order.
#[derive(Default)]
pub(crate) struct SpatialIndex {
    /// The first level holds the boxes. Each further one holds the unions of `FAN_OUT` neighbours in the one before.
    levels: Vec<Vec<Aabb>>,
    /// The boxes' stamps, in the same levels. A union has the latest stamp of its children.
    stamps: Vec<Vec<u64>>,
    /// The number of the box at each position of the first level, and then the inverse of that mapping.
    numbers: Vec<u32>,
    places: Vec<u32>,
    moved: Vec<usize>,
    /// The summed size of the lowest unions, now and when the boxes were last sorted.
    surface_area_cost: f64,
    cost_when_sorted: f64,
}

impl SpatialIndex {
    pub fn of(boxes: impl IntoIterator<Item = Aabb>) -> Self {
        let mut index = Self::default();
        boxes.into_iter().zip(0..).for_each(|(aabb, number)| index.set(number, aabb, 0));
        index.rebalance();
        index
    }

    /// Sets a box, or removes it if it is empty. Call [`rebalance`](Self::rebalance) before the next query.
    pub fn set(&mut self, number: u32, aabb: Aabb, stamp: u64) {
        self.levels.resize(self.levels.len().max(1), Vec::new());
        self.stamps.resize(self.levels.len(), Vec::new());
        for new in self.places.len() as u32..=number {
            self.places.push(new);
            self.numbers.push(new);
            self.levels[0].push(Aabb::EMPTY);
            self.stamps[0].push(0);
        }
        let place = self.places[number as usize] as usize;
        if self.levels[0][place] != aabb || self.stamps[0][place] != stamp {
            self.levels[0][place] = aabb;
            self.stamps[0][place] = stamp;
            self.moved.push(place);
        }
    }

    pub fn rebalance(&mut self) {
        self.refit();
        if self.surface_area_cost > 2.0 * self.cost_when_sorted {
            self.sort();
            self.refit();
            self.cost_when_sorted = self.surface_area_cost;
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
                self.stamps.push(Vec::new());
                moved = (0..width).collect();
            }
            self.levels[level].resize(width.div_ceil(FAN_OUT), Aabb::EMPTY);
            self.stamps[level].resize(width.div_ceil(FAN_OUT), 0);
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
                let stamps = self.stamps[level - 1][parent * FAN_OUT..].iter().take(FAN_OUT);
                self.stamps[level][parent] = stamps.fold(0, |latest, &stamp| latest.max(stamp));
                if level == 1 {
                    let size = |aabb: Aabb| if aabb.is_empty() { 0.0 } else { aabb.half_size().as_dvec3().length() };
                    self.surface_area_cost += size(union) - size(old);
                }
            }
        }
    }

    /// Orders the boxes so that each union holds neighbours in space. Empty ones go last.
    fn sort(&mut self) {
        let boxes = &self.levels[0];
        let (mut order, empty): (Vec<_>, Vec<_>) =
            boxes.iter().map(Aabb::centre).zip(0..).partition(|&(_, place)| !boxes[place as usize].is_empty());
        bisect(&mut order, FAN_OUT);
        order.extend(empty);
        self.numbers = order.iter().map(|&(_, place)| self.numbers[place as usize]).collect();
        self.levels[0] = order.iter().map(|&(_, place)| boxes[place as usize]).collect();
        self.stamps[0] = order.iter().map(|&(_, place)| self.stamps[0][place as usize]).collect();
        self.numbers.iter().zip(0..).for_each(|(&number, place)| self.places[number as usize] = place);
        self.moved = (0..order.len()).collect();
    }

    /// Calls `found` with the number of each box that the frustum touches, and whose stamp is `stamp` or later.
    pub fn each_since(&self, stamp: u64, frustum: &Frustum, mut found: impl FnMut(u32)) {
        if let Some(top) = self.levels.len().checked_sub(1) {
            self.visit(top, 0, stamp, frustum, &mut found);
        }
    }

    fn visit(&self, level: usize, first: usize, stamp: u64, frustum: &Frustum, found: &mut impl FnMut(u32)) {
        let boxes = self.levels[level][first..].iter().take(FAN_OUT).zip(first..);
        let recent = boxes.filter(|&(_, place)| stamp == 0 || self.stamps[level][place] >= stamp);
        for (aabb, place) in recent.filter(|(aabb, _)| frustum.touches(aabb)) {
            if level > 0 && (stamp > 0 || !frustum.contains(aabb)) {
                self.visit(level - 1, place * FAN_OUT, stamp, frustum, found);
                continue;
            }
            let width = FAN_OUT.pow(level as u32);
            let below = self.levels[0][place * width..].iter().zip(&self.numbers[place * width..]).take(width);
            below.filter(|(aabb, _)| !aabb.is_empty()).for_each(|(_, &number)| found(number));
        }
    }

    /// Calls `found` with the number of each box that the frustum touches, until it returns true. Returns whether it
    /// did.
    pub fn any(&self, frustum: &Frustum, mut found: impl FnMut(u32) -> bool) -> bool {
        self.find_where(&|aabb| frustum.touches(aabb), &mut |number, _| found(number)).is_some()
    }

    /// Calls `accept` with each box that passes a test, and returns the first that it accepts, with its number.
    /// A box that passes the test must still pass when it grows.
    pub fn find_where(
        &self,
        passes: &impl Fn(&Aabb) -> bool,
        accept: &mut impl FnMut(u32, &Aabb) -> bool,
    ) -> Option<(u32, Aabb)> {
        let place = self.search(self.levels.len().checked_sub(1)?, 0, passes, accept)?;
        Some((self.numbers[place], self.levels[0][place]))
    }

    /// Makes an index of some of these boxes, each passed through `adjust`. It is for queries, and cannot be edited.
    ///
    /// The boxes keep their order, so nothing has to be sorted again.
    pub fn subset(&self, numbers: impl Iterator<Item = u32>, adjust: impl Fn(&Aabb) -> Aabb) -> Self {
        let mut selected = vec![false; self.numbers.len()];
        numbers.for_each(|number| selected[self.places[number as usize] as usize] = true);
        let places: Vec<_> = (0..selected.len()).filter(|&place| selected[place]).collect();
        let mut subset = Self {
            levels: vec![places.iter().map(|&place| adjust(&self.levels[0][place])).collect()],
            stamps: vec![places.iter().map(|&place| self.stamps[0][place]).collect()],
            numbers: places.iter().map(|&place| self.numbers[place]).collect(),
            moved: (0..places.len()).collect(),
            ..Self::default()
        };
        subset.refit();
        subset
    }

    fn search(
        &self,
        level: usize,
        first: usize,
        passes: &impl Fn(&Aabb) -> bool,
        accept: &mut impl FnMut(u32, &Aabb) -> bool,
    ) -> Option<usize> {
        let boxes = self.levels[level][first..].iter().take(FAN_OUT).zip(first..);
        boxes.filter(|(aabb, _)| passes(aabb)).find_map(|(aabb, place)| match level {
            0 => accept(self.numbers[place], aabb).then_some(place),
            _ => self.search(level - 1, place * FAN_OUT, passes, accept),
        })
    }
}

/// Orders numbered points so that each aligned run of `run` of them, or of any higher power of two, is compact.
pub(crate) fn bisect(points: &mut [(Vec3, u32)], run: usize) {
    const MIN_POINTS_PER_THREAD: usize = 1 << 16;
    if points.len() > run {
        let axis = Aabb::around(points.iter().map(|&(point, _)| point)).half_size().max_position();
        let middle = points.len().next_power_of_two() / 2;
        points.select_nth_unstable_by(middle, |a, b| a.0[axis].total_cmp(&b.0[axis]));
        let (low, high) = points.split_at_mut(middle);
        if middle >= MIN_POINTS_PER_THREAD {
            rayon::join(|| bisect(low, run), || bisect(high, run));
        } else {
            [low, high].into_iter().for_each(|half| bisect(half, run));
        }
    }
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
            let mut index = SpatialIndex::default();
            let mut boxes = [Aabb::EMPTY; 700];
            let mut stamps = [0; 700];
            for (round, stamp) in rounds.into_iter().zip(1..) {
                for (number, corner) in round {
                    let corner = corner.map(|corner| Vec3::from(corner.map(f32::from)));
                    boxes[number as usize] = corner.map_or(Aabb::EMPTY, |min| Aabb { min, max: min + 9.0 });
                    stamps[number as usize] = stamp;
                    index.set(number, boxes[number as usize], stamp);
                }
                index.rebalance();
                for since in 0..=stamp {
                    let mut found = Vec::new();
                    index.each_since(since, &frustum, |number| found.push(number as usize));
                    found.sort_unstable();
                    let scanned = (0..700).filter(|&n| stamps[n] >= since && frustum.touches(&boxes[n]));
                    prop_assert_eq!(&found, &scanned.collect::<Vec<_>>());

                    let recent = (0..700).filter(|&n| stamps[n as usize] >= since.max(1));
                    let mut in_subset = Vec::new();
                    index.subset(recent, |aabb| *aabb).any(&frustum, |number| {
                        in_subset.push(number as usize);
                        false
                    });
                    in_subset.sort_unstable();
                    prop_assert_eq!(in_subset, found);
                }
            }
        }
    }
}
