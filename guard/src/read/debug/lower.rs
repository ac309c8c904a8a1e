//! Turns shapes into the model, putting definitions in the place of declared types.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use shaderpact_contract::{HostConstant, HostStruct, Member, Scalar, Struct, Type, UnknownLayout};

use super::Unit;
use super::found::{Found, FoundConstant, FoundStruct};
use super::search::qualified;
use super::shape::{ArrayShape, Extent, Field, MAX_DEPTH, MAX_STEPS, Record, Shape, hash, location};

/// How many members the type of one member may have, counting those of a struct each time that it is held.
const MAX_MEMBERS: u64 = 1 << 16;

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
        for record in Record::with_all_within(found.structs().map(|found| &*found.record)) {
            for field in record.fields.iter() {
                if let Shape::Declared(name) = field.shape.innermost()
                    && self.asked_for.insert(name.clone())
                {
                    missing.insert(name.to_string());
                }
            }
        }
        missing
    }

    pub fn add(&mut self, found: Found) {
        for FoundStruct { scope, record } in found.units.into_iter().flat_map(|unit| unit.structs) {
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
        for FoundStruct { scope, record } in &unit.structs {
            // Two units may have differed only in which member types they defined.
            let lowered = lowering.record(record, 0);
            if let Type::Struct(body) = lowered.ty
                && seen.insert(hash((scope, &record.name, &record.place, lowered.layout_hash)))
            {
                structs.push(HostStruct { scope: scope.clone(), body, unknown: lowered.unknown });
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

#[derive(Clone)]
struct Lowered {
    ty: Type,
    /// With the padding of a three-lane vector, which the type leaves out.
    size: u32,
    align: u32,
    unknown: Option<UnknownLayout>,
    depth: u32,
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
            Self::unresolved("", format!("it holds a type with more than {MAX_MEMBERS} members at all depths"))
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
    /// By address, which is stable since every record outlives this.
    records: HashMap<*const Record, Lowered>,
    declared: HashMap<Arc<str>, Lowered>,
}

impl Lowering<'_> {
    fn shape(&mut self, shape: &Shape, steps: u32) -> Lowered {
        let lowered = match shape {
            _ if steps > MAX_STEPS => Lowered::too_deep(),
            Shape::TooDeep => Lowered::too_deep(),
            Shape::Ambiguous(name) => Lowered::ambiguous(name),
            Shape::Scalar(scalar) => Lowered::scalar(*scalar),
            Shape::Bool => Lowered::scalar(Scalar::U8),
            Shape::Opaque { name, size } => match u32::try_from(*size) {
                Ok(size) => {
                    let align = 1 << size.trailing_zeros().min(4);
                    Lowered::leaf(Type::Opaque { name: name.to_string(), size }, align, hash(size))
                }
                Err(_) => Lowered::too_large(name),
            },
            Shape::Array(array) => self.array(array, steps + 1),
            Shape::Record(record) => self.record(record, steps + 1),
            Shape::Declared(name) => self.declared(name, steps + 1),
        };
        lowered.within_limits()
    }

    fn array(&mut self, array: &ArrayShape, steps: u32) -> Lowered {
        let element = self.shape(&array.element, steps);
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
        // A definition that holds its own declaration finds this.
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
        let mut whole = match size {
            Ok(size) => Lowered { size, ..Lowered::leaf(Type::Scalar(Scalar::U8), 1, hash(size)) },
            Err(_) => Lowered::too_large(&record.name),
        };
        let mut members = Vec::new();
        for (index, field) in record.fields.iter().enumerate() {
            let part = self.shape(&field.shape, steps);
            let is_flexible = index + 1 == record.fields.len() && matches!(part.ty, Type::Array(_));
            if !part.is_empty() || is_flexible {
                members.push(add_member(&mut whole, record, field, part));
            }
        }
        // Packing is not recorded, but it shows in a size that the members' alignment does not divide.
        let inferred = whole.align.min(1 << whole.size.trailing_zeros().min(31));
        whole.align = alignment(record.align).unwrap_or(inferred);
        let body = Struct::new(record.name.clone(), members, whole.size, whole.align);
        whole.ty = Type::Struct(Arc::new(Struct { location: location(record.place.as_ref()), ..body }));
        self.records.insert(Arc::as_ptr(record), whole.clone());
        whole
    }
}

fn add_member(whole: &mut Lowered, record: &Record, field: &Field, part: Lowered) -> Member {
    let within = |offset: &u64| offset.saturating_add(part.size.into()) <= u32::MAX.into() && *offset <= record.size;
    let offset = field.offset.filter(within).map(|offset| offset as u32);
    let misplaced = match (field.offset, offset) {
        (None, _) => Some(UnknownLayout::Unspecified(format!("`{}` has a virtual base class", record.name))),
        (_, None) => Some(UnknownLayout::Unresolved(format!("`{}` is recorded as outside its struct", field.name))),
        _ => None,
    };
    let offset = offset.unwrap_or(0);
    let align = alignment(field.align).unwrap_or(part.align);
    whole.unknown = whole.unknown.take().or(misplaced).or(part.unknown);
    whole.align = whole.align.max(align.min(1 << offset.trailing_zeros().min(31)));
    whole.depth = whole.depth.max(part.depth + 1);
    whole.members += part.members + 1;
    whole.layout_hash = hash((whole.layout_hash, &field.name, offset, part.layout_hash));
    Member {
        spelling: field.spelling.clone(),
        location: location(field.place.as_ref()),
        ..Member::new(field.name.clone(), offset, part.ty)
    }
}

fn alignment(recorded: Option<u64>) -> Option<u32> {
    recorded.and_then(|align| u32::try_from(align).ok()).filter(|align| align.is_power_of_two())
}
