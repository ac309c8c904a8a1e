//! The structs and constants that one pass over a file has found, with each definition kept once.

use std::collections::HashMap;
use std::sync::Arc;

use foldhash::HashSet;
use rayon::prelude::*;
use shaderpact_contract::Value;

use super::raw_type::{Record, SourceLine, hash};
use super::{Result, SourceFile};

pub struct FoundStruct {
    pub scope: String,
    pub record: Arc<Record>,
    /// The struct's own name, if `record` has that of a typedef.
    pub alias_of: Option<String>,
}

pub struct FoundConstant {
    pub scope: String,
    pub name: String,
    pub place: Option<SourceLine>,
    pub value: Value,
}

#[derive(Default)]
pub struct FoundUnit {
    pub sources: Vec<SourceFile>,
    pub structs: Vec<FoundStruct>,
    pub constants: Vec<FoundConstant>,
}

impl FoundUnit {
    /// Adds the sources that the unit does not have yet. If a file is listed twice, either entry may have its checksum.
    pub fn add_sources(&mut self, sources: impl IntoIterator<Item = SourceFile>) {
        let mut positions: HashMap<String, usize> =
            self.sources.iter().map(|known| known.name.clone()).zip(0..).collect();
        for source in sources {
            let position = *positions.entry(source.name.clone()).or_insert(self.sources.len());
            match self.sources.get_mut(position) {
                Some(known) => known.md5 = known.md5.or(source.md5),
                None => self.sources.push(source),
            }
        }
    }
}

#[derive(Default)]
pub struct Found {
    pub units: Vec<FoundUnit>,
    /// How many units were read, including those that had nothing new.
    units_read: usize,
    /// The hashes of the definitions in `units`.
    seen: HashSet<u64>,
}

impl Found {
    /// Reads the parts of a file in parallel. The result is that of reading them in order.
    pub fn from_parts<T: Sync>(parts: &[T], read: impl Fn(&T) -> Result<Self> + Sync) -> Result<Self> {
        // Each thread's result repeats the definitions of common headers until it is merged. Merging after each small
        // batch keeps that memory low.
        let mut found = Self::default();
        for batch in parts.chunks((4 * rayon::current_num_threads()).max(32)) {
            let results = batch.par_iter().map(&read);
            found = found.followed_by(results.try_reduce(Self::default, |first, next| Ok(first.followed_by(next)))?);
        }
        Ok(found)
    }

    pub fn from_units(units: impl IntoIterator<Item = FoundUnit>) -> Self {
        let mut found = Self::default();
        for unit in units {
            found.units_read += 1;
            found.push(unit);
        }
        found
    }

    /// Appends `other`, without the definitions that are here already.
    pub fn followed_by(mut self, other: Self) -> Self {
        self.units_read += other.units_read;
        other.units.into_iter().for_each(|unit| self.push(unit));
        self
    }

    /// Whether there is no other unit in which a declared type might be defined.
    pub fn is_from_one_unit(&self) -> bool {
        self.units_read == 1
    }

    pub fn structs(&self) -> impl Iterator<Item = &FoundStruct> {
        self.units.iter().flat_map(|unit| &unit.structs)
    }

    fn push(&mut self, mut unit: FoundUnit) {
        unit.structs.retain(|FoundStruct { scope, record, .. }| {
            self.seen.insert(hash((scope, &record.name, &record.place, record)))
        });
        unit.constants.retain(|FoundConstant { scope, name, place, value }| {
            let bits = match *value {
                Value::Bool(truth) => truth.into(),
                Value::Int(_, number) => number,
                Value::Float(_, number) => number.to_bits().into(),
            };
            self.seen.insert(hash((scope, name, place, value.scalar(), bits)))
        });
        if !unit.structs.is_empty() || !unit.constants.is_empty() {
            unit.structs.shrink_to_fit();
            unit.constants.shrink_to_fit();
            self.units.push(unit);
        }
    }
}
