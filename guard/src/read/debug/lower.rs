//! Lowers raw types to the model, replacing each declared type with its definition.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use shaderpact_contract::{HostConstant, HostStruct, Member, Scalar, Struct, Type, UnknownLayout};

use super::Unit;
use super::found::{Found, FoundConstant, FoundStruct};
use super::raw_type::{Extent, Field, MAX_DEPTH, MAX_STEPS, RawArray, RawType, Record, hash, location};
use super::search::qualified;
use crate::read::{MAX_MEMBERS, make_opaque, too_many_members};

/// The definitions of types that some unit only declares, by qualified name.
#[derive(Default)]
pub struct Definitions {
    records: HashMap<String, Vec<Arc<Record>>>,
    asked_for: HashSet<Arc<str>>,
}

impl Definitions {
    /// The declared types in `found` that no earlier call has returned.
    pub fn newly_missing(&mut self, found: &Found) -> HashSet<String> {
        let mut missing = HashSet::new();
        for record in Record::with_nested(found.structs().map(|found| &*found.record)) {
            for field in record.fields.iter() {
                if let RawType::Declared(name) = field.raw_type.innermost()
                    && self.asked_for.insert(name.clone())
                {
                    missing.insert(name.to_string());
                }
            }
        }
        missing
    }

    pub fn add(&mut self, found: Found) {
        for FoundStruct { scope, record, .. } in found.units.into_iter().flat_map(|unit| unit.structs) {
            self.records.entry(qualified(&scope, &record.name)).or_default().push(record);
        }
    }
}

pub fn units(found: Found, definitions: &Definitions) -> Vec<Unit> {
    let mut lowering = Lowering { definitions, records: HashMap::new(), declared: HashMap::new() };
    let mut seen = HashSet::new();
    let mut units = Vec::new();
    for unit in &found.units {
        let mut structs = Vec::new();
        for FoundStruct { scope, record, alias_of } in &unit.structs {
            // Two units may have differed only in which member types they defined.
            let lowered = lowering.record(record, 0);
            if let Type::Struct(body) = lowered.ty
                && seen.insert(hash((scope, &record.name, &record.place, lowered.layout_hash)))
            {
                structs.push(HostStruct {
                    scope: scope.clone(),
                    body,
                    unknown: lowered.unknown,
                    alias_of: alias_of.clone(),
                    assumption: None,
                });
            }
        }
        let constants: Vec<_> = unit.constants.iter().map(constant).collect();
        if !structs.is_empty() || !constants.is_empty() {
            units.push(Unit { sources: unit.sources.clone(), structs, constants });
        }
    }
    units
}

fn constant(FoundConstant { scope, name, place, value }: &FoundConstant) -> HostConstant {
    HostConstant { scope: scope.clone(), name: name.clone(), location: location(place.as_ref()), value: *value }
}

/// A type of the model, with what the struct that holds it needs to know.
#[derive(Clone)]
struct Lowered {
    ty: Type,
    /// The size, including the padding of a three-lane vector, which `ty` leaves out.
    size: u32,
    align: u32,
    unknown: Option<UnknownLayout>,
    depth: u32,
    /// The number of members at all depths.
    members: u64,
    layout_hash: u64,
}

impl Lowered {
    fn leaf(ty: Type, align: u32, layout_hash: u64) -> Self {
        Self { size: ty.size(), ty, align, unknown: None, depth: 0, members: 0, layout_hash }
    }

    fn scalar(scalar: Scalar) -> Self {
        Self::leaf(Type::Scalar(scalar), scalar.size(), hash(scalar))
    }

    fn unresolved(name: &str, reason: String) -> Self {
        let opaque = Self::leaf(Type::Opaque { name: name.to_owned(), size: 0 }, 1, hash(name));
        Self { unknown: Some(UnknownLayout::Unresolved(reason)), ..opaque }
    }

    fn ambiguous(name: &str) -> Self {
        Self::unresolved(name, format!("`{name}` is defined with several layouts in one binary"))
    }

    fn too_deep() -> Self {
        Self::unresolved("", format!("its types are nested more than {MAX_DEPTH} deep"))
    }

    fn too_large(name: &str) -> Self {
        Self::unresolved(name, "it holds a type of 4 GiB or more".to_owned())
    }

    fn within_limits(self) -> Self {
        if self.depth >= MAX_DEPTH {
            Self::too_deep()
        } else if self.members > MAX_MEMBERS {
            Self::unresolved("", too_many_members())
        } else {
            self
        }
    }

    /// Whether it holds nothing. C++ gives an empty class one byte.
    fn is_empty(&self) -> bool {
        let is_empty_class = matches!(&self.ty, Type::Struct(inner) if inner.members.is_empty() && inner.size == 1);
        self.unknown.is_none() && (self.size == 0 || is_empty_class)
    }
}

struct Lowering<'a> {
    definitions: &'a Definitions,
    /// The results by the record's address, which is stable because every record outlives the lowering.
    records: HashMap<*const Record, Lowered>,
    declared: HashMap<Arc<str>, Lowered>,
}

impl Lowering<'_> {
    fn raw_type(&mut self, raw_type: &RawType, steps: u32) -> Lowered {
        let lowered = match raw_type {
            _ if steps > MAX_STEPS => Lowered::too_deep(),
            RawType::TooDeep => Lowered::too_deep(),
            RawType::Ambiguous(name) => Lowered::ambiguous(name),
            RawType::Scalar(scalar) => Lowered::scalar(*scalar),
            RawType::Bool => Lowered::scalar(Scalar::U8),
            RawType::Opaque { name, size } => match u32::try_from(*size) {
                Ok(size) => {
                    let align = 1 << size.trailing_zeros().min(4);
                    Lowered::leaf(Type::Opaque { name: name.to_string(), size }, align, hash(size))
                }
                Err(_) => Lowered::too_large(name),
            },
            RawType::Array(array) => self.array(array, steps + 1),
            RawType::Record(record) => self.record(record, steps + 1),
            RawType::Declared(name) => self.declared(name, steps + 1),
        };
        lowered.within_limits()
    }

    fn array(&mut self, array: &RawArray, steps: u32) -> Lowered {
        let element = self.raw_type(&array.element, steps);
        let stride = u64::from(element.size);
        let length = match array.extent {
            Extent::Flexible => 0,
            Extent::Elements(count) | Extent::Lanes(count) => count,
            Extent::Bytes(size) => size.checked_div(stride).unwrap_or(0),
        };
        let is_vector = matches!(array.extent, Extent::Lanes(_));
        let size = length.checked_mul(stride);
        let size = if is_vector { size.and_then(u64::checked_next_power_of_two) } else { size };
        let (Some(Ok(size)), Ok(length)) = (size.map(u32::try_from), u32::try_from(length)) else {
            return Lowered::too_large("");
        };
        Lowered {
            // A length of zero is the older way to write a flexible array, and CodeView does not tell them apart.
            ty: Type::array(element.ty, (length > 0).then_some(length), element.size),
            size,
            align: if is_vector { size } else { element.align },
            depth: element.depth + 1,
            layout_hash: hash((element.layout_hash, length, stride)),
            ..element
        }
    }

    fn declared(&mut self, name: &Arc<str>, steps: u32) -> Lowered {
        if let Some(known) = self.declared.get(name) {
            return known.clone();
        }
        // A definition that holds its own declaration finds this entry, which ends the cycle.
        self.declared.insert(name.clone(), Lowered::too_deep());
        let records = self.definitions.records.get(&**name).into_iter().flatten();
        let candidates: Vec<Lowered> = records.map(|record| self.record(record, steps)).collect();
        let lowered = match candidates.split_first() {
            Some((first, rest)) if rest.iter().all(|other| other.layout_hash == first.layout_hash) => first.clone(),
            Some(_) => Lowered::ambiguous(name),
            None => Lowered::unresolved(
                name,
                format!(
                    "the debug information declares `{name}` and does not define it \
                     (Clang needs -fstandalone-debug, and GCC -femit-class-debug-always)"
                ),
            ),
        };
        self.declared.insert(name.clone(), lowered.clone());
        lowered
    }

    fn record(&mut self, record: &Arc<Record>, steps: u32) -> Lowered {
        if let Some(known) = self.records.get(&Arc::as_ptr(record)) {
            return known.clone();
        }
        let size = u32::try_from(record.size);
        let mut outer = match size {
            Ok(size) => Lowered { size, ..Lowered::leaf(Type::Scalar(Scalar::U8), 1, hash(size)) },
            Err(_) => Lowered::too_large(&record.name),
        };
        let mut members = Vec::new();
        for (index, field) in record.fields.iter().enumerate() {
            let inner = self.raw_type(&field.raw_type, steps);
            let is_flexible = index + 1 == record.fields.len() && matches!(inner.ty, Type::Array(_));
            if !inner.is_empty() || is_flexible {
                members.push(add_member(&mut outer, record, field, inner));
            }
        }
        // Debug information does not say that a struct is packed. It shows in a size that is no multiple of the
        // members' alignment.
        let inferred = outer.align.min(1 << outer.size.trailing_zeros().min(31));
        outer.align = alignment(record.align).unwrap_or(inferred);
        if outer.members > MAX_MEMBERS {
            members.iter_mut().for_each(make_opaque);
            outer.unknown = Some(UnknownLayout::Unresolved(too_many_members()));
        }
        let body = Struct::new(record.name.clone(), members, outer.size, outer.align);
        outer.ty = Type::Struct(Arc::new(Struct { location: location(record.place.as_ref()), ..body }));
        self.records.insert(Arc::as_ptr(record), outer.clone());
        outer
    }
}

/// Makes the model's member for a field, and updates `outer`, the struct that holds it.
fn add_member(outer: &mut Lowered, record: &Record, field: &Field, inner: Lowered) -> Member {
    let within = |offset: &u64| offset.saturating_add(inner.size.into()) <= u32::MAX.into() && *offset <= record.size;
    let offset = field.offset.filter(within).map(|offset| offset as u32);
    let misplaced = match (field.offset, offset) {
        (None, _) => Some(UnknownLayout::Unspecified(format!("`{}` has a virtual base class", record.name))),
        (_, None) => Some(UnknownLayout::Unresolved(format!("`{}` is recorded as outside its struct", field.name))),
        _ => None,
    };
    let offset = offset.unwrap_or(0);
    let align = alignment(field.align).unwrap_or(inner.align);
    outer.unknown = outer.unknown.take().or(misplaced).or(inner.unknown);
    outer.align = outer.align.max(align.min(1 << offset.trailing_zeros().min(31)));
    outer.depth = outer.depth.max(inner.depth + 1);
    outer.members += inner.members + 1;
    outer.layout_hash = hash((outer.layout_hash, &field.name, offset, inner.layout_hash));
    Member {
        spelling: field.spelling.clone(),
        location: location(field.place.as_ref()),
        ..Member::new(field.name.clone(), offset, inner.ty)
    }
}

fn alignment(recorded: Option<u64>) -> Option<u32> {
    recorded.and_then(|align| u32::try_from(align).ok()).filter(|align| align.is_power_of_two())
}
