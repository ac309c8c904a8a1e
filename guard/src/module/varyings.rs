//! What a stage passes to the next, and which variables an entry point uses.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use spirv::{Decoration, ExecutionModel, Op, StorageClass};

use super::types::TypeReader;
use super::{EntryPoint, Length, Module, ModuleError, Type};

/// Devices offer a few dozen locations.
const MAX_COMPONENTS: usize = 1 << 14;

/// An input or output variable with a location, or one member of such a block.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Varying {
    pub name: String,
    /// Its type for one vertex.
    pub ty: Type,
    /// The location and component of each 32-bit component that it takes, with the type of what lies there.
    pub components: Vec<(u32, u32, Type)>,
    pub per_patch: bool,
    /// Whether any code reads an input or writes an output.
    pub used: bool,
}

impl Module {
    /// The user-defined inputs or outputs of an entry point.
    pub(crate) fn varyings(&self, entry: &EntryPoint, class: StorageClass) -> Result<Vec<Varying>, ModuleError> {
        let declarations = &self.declarations;
        let used = self.used_variables(entry);
        let mut types = TypeReader::new(declarations);
        let mut varyings = Vec::new();
        for variable in declarations.interface(entry).filter(|variable| variable.word(2) == class as u32) {
            let id = variable.word(1);
            let mut declared = declarations.pointee(variable).ok_or(variable.malformed("a variable has no type"))?;
            let mut ty = types.read(declared)?;
            let has = |decoration| declarations.decoration(id, decoration);
            let per_patch = has(Decoration::Patch).is_some();
            let arrayed = has(Decoration::PerVertexKHR).is_some() || (!per_patch && is_arrayed(entry.model, class));
            if arrayed && let Type::Array { element, .. } = ty {
                (ty, declared) = (*element, declarations.definition(declared.word(1)).unwrap_or(declared));
            }
            let used = used.contains(&id) || variable.word(3) != 0;
            let mut location = has(Decoration::Location);
            let mut add = |name, ty: Type, location: &mut Option<u32>, component: Option<u32>, per_patch| {
                let Some(location) = location else { return Ok(()) };
                let mut components = Vec::new();
                occupy(&ty, location, component.unwrap_or(0), &mut components)?;
                varyings.push(Varying { name, ty, components, per_patch, used });
                Ok(())
            };
            let Type::Struct(block) = ty else {
                add(declarations.name(id), ty, &mut location, has(Decoration::Component), per_patch)?;
                continue;
            };
            for (index, member) in (0..).zip(block.members) {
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

    /// The ids that an entry point's code, or code that it calls, uses as pointers.
    pub(crate) fn used_variables(&self, entry: &EntryPoint) -> HashSet<u32> {
        let mut used = HashSet::from([entry.function]);
        let mut functions = vec![entry.function];
        while let Some(function) = functions.pop() {
            for instruction in self.declarations.function(function) {
                match instruction.op() {
                    Op::Store => used.extend([instruction.word(0)]),
                    Op::CopyMemory => used.extend([instruction.word(0), instruction.word(1)]),
                    Op::Load
                    | Op::AccessChain
                    | Op::InBoundsAccessChain
                    | Op::CopyObject
                    | Op::ArrayLength
                    | Op::ImageTexelPointer => used.extend([instruction.word(2)]),
                    // `interpolateAtSample` and `modf` take pointers.
                    Op::ExtInst if self.is_glsl_set(instruction.word(2)) => used.extend(instruction.words_from(4)),
                    Op::FunctionCall => {
                        used.extend(instruction.words_from(3));
                        functions.extend(Some(instruction.word(2)).filter(|&callee| used.insert(callee)));
                    }
                    _ => {}
                }
            }
        }
        used
    }

    /// Whether an id is the set of GLSL's built-in functions, as opposed to one of debug information.
    pub(crate) fn is_glsl_set(&self, id: u32) -> bool {
        self.declarations.definition(id).is_some_and(|set| set.word(1) == u32::from_le_bytes(*b"GLSL"))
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
fn occupy(ty: &Type, location: &mut u32, first: u32, taken: &mut Vec<(u32, u32, Type)>) -> Result<(), ModuleError> {
    let too_large = ModuleError::TooLarge { limit: MAX_COMPONENTS, what: "components in an input or output" };
    let (scalar, count) = match ty {
        Type::Scalar(scalar) => (*scalar, 1),
        Type::Vector(scalar, count) => (*scalar, *count),
        Type::Matrix(matrix) => {
            let column = Type::Vector(matrix.scalar, matrix.rows);
            return (0..matrix.columns).try_for_each(|_| occupy(&column, location, first, taken));
        }
        Type::Array { element, length: Length::Fixed(length), .. } => {
            for _ in 0..*length {
                let before = taken.len();
                occupy(element, location, first, taken)?;
                if taken.len() == before {
                    break;
                }
            }
            return Ok(());
        }
        Type::Array { element, .. } => return occupy(element, location, first, taken),
        Type::Struct(inner) => return inner.members.iter().try_for_each(|m| occupy(&m.ty, location, 0, taken)),
        Type::Opaque => return Ok(()),
    };
    let components = first % 4..first % 4 + count * scalar.size().div_ceil(4);
    taken.extend(
        components
            .clone()
            .map(|component| (location.saturating_add(component / 4), component % 4, Type::Scalar(scalar))),
    );
    *location = location.saturating_add(components.end.div_ceil(4));
    if taken.len() > MAX_COMPONENTS { Err(too_large) } else { Ok(()) }
}
