//! What a stage passes to the next.

use std::collections::HashSet;

use shaderpact_contract::{Array, Location, Scalar, Type, Varying};
use spirv::{Decoration, ExecutionModel, Op, StorageClass};

use super::types::TypeReader;
use super::{EntryPoint, Module, ModuleError};

/// Devices offer a few dozen locations.
const MAX_COMPONENTS: usize = 1 << 14;

impl Module {
    /// The user-defined inputs or outputs of an entry point, which uses the variables in `used`.
    pub(super) fn varyings(
        &self,
        entry: &EntryPoint,
        class: StorageClass,
        used: &HashSet<u32>,
    ) -> Result<Vec<Varying>, ModuleError> {
        let declarations = &self.declarations;
        let mut types = TypeReader::new(declarations);
        let mut varyings = Vec::new();
        for variable in declarations.interface(entry).filter(|variable| variable.word(2) == class as u32) {
            let id = variable.word(1);
            let mut declared = declarations.pointee(variable).ok_or(variable.malformed("a variable has no type"))?;
            let mut ty = types.read(declared)?;
            let has = |decoration| declarations.decoration(id, decoration);
            let per_patch = has(Decoration::Patch).is_some();
            let arrayed = has(Decoration::PerVertexKHR).is_some() || (!per_patch && is_arrayed(entry.model, class));
            if arrayed && let Type::Array(array) = ty {
                (ty, declared) = (array.element, declarations.definition(declared.word(1)).unwrap_or(declared));
            }
            let used = used.contains(&id) || variable.word(3) != 0;
            let mut location = has(Decoration::Location);
            let mut add = |name, ty: Type, location: &mut Option<u32>, component: Option<u32>, per_patch| {
                let Some(location) = location else { return Ok(()) };
                let mut components = Vec::new();
                occupy(&ty, location, component.unwrap_or(0), &mut components)?;
                varyings.push(Varying { name, location: Location::default(), ty, components, per_patch, used });
                Ok(())
            };
            let Type::Struct(block) = ty else {
                add(declarations.name(id), ty, &mut location, has(Decoration::Component), per_patch)?;
                continue;
            };
            for (index, member) in (0..).zip(block.members.iter().cloned()) {
                let has = |decoration: Decoration| {
                    let mut notes = declarations.notes(declared.word(0)).filter(|note| note.is(Op::MemberDecorate));
                    notes.find(|note| note.word(1) == index && note.word(2) == decoration as u32).map(|n| n.word(3))
                };
                location = has(Decoration::Location).or(location);
                let per_patch = per_patch || has(Decoration::Patch).is_some();
                add(member.name, member.ty, &mut location, has(Decoration::Component), per_patch)?;
            }
        }
        Ok(varyings)
    }
}

/// Whether a stage's variables have an outer array with an element for each vertex.
fn is_arrayed(model: Option<ExecutionModel>, class: StorageClass) -> bool {
    use ExecutionModel::{Geometry, MeshEXT, MeshNV, TessellationControl, TessellationEvaluation};
    match model {
        Some(TessellationControl) => true,
        Some(TessellationEvaluation | Geometry) => class == StorageClass::Input,
        Some(MeshEXT | MeshNV) => class == StorageClass::Output,
        _ => false,
    }
}

/// Assigns locations as the Vulkan specification does in "Location Assignment", and moves `location` past them.
fn occupy(ty: &Type, location: &mut u32, first: u32, taken: &mut Vec<(u32, u32, Scalar)>) -> Result<(), ModuleError> {
    let too_large = ModuleError::TooLarge { limit: MAX_COMPONENTS, what: "components in an input or output" };
    let (scalar, count) = match ty {
        Type::Scalar(scalar) => (*scalar, 1),
        Type::Vector(scalar, count) => (*scalar, *count),
        Type::Matrix(matrix) => {
            let column = Type::Vector(matrix.scalar, matrix.rows);
            return (0..matrix.columns).try_for_each(|_| occupy(&column, location, first, taken));
        }
        Type::Reference(_) => (Scalar::U64, 1),
        Type::Array(array) => {
            let Array { element, length, .. } = &**array;
            for _ in 0..length.unwrap_or(1) {
                let before = taken.len();
                occupy(element, location, first, taken)?;
                if taken.len() == before {
                    break;
                }
            }
            return Ok(());
        }
        Type::Struct(inner) => return inner.members.iter().try_for_each(|m| occupy(&m.ty, location, 0, taken)),
        Type::Opaque { .. } => return Ok(()),
    };
    let components = first % 4..first % 4 + count * scalar.size().div_ceil(4);
    taken.extend(components.clone().map(|component| (location.saturating_add(component / 4), component % 4, scalar)));
    *location = location.saturating_add(components.end.div_ceil(4));
    if taken.len() > MAX_COMPONENTS { Err(too_large) } else { Ok(()) }
}
