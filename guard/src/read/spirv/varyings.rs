//! The inputs and outputs of a stage, with the locations and components that they occupy.

use std::collections::HashSet;

use shaderpact_contract::{Array, Location, Scalar, Type, Varying};
use spirv::{Decoration, ExecutionModel, Op, StorageClass};

use super::types::TypeReader;
use super::{EntryPoint, Module, ModuleError};

/// The most components that one variable may have. Devices offer a few dozen locations of four.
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
        let accesses = self.accesses(entry, class, used);
        let mut varyings = Vec::new();
        for variable in declarations.interface(entry).filter(|variable| variable.word(2) == class as u32) {
            let id = variable.word(1);
            let mut declared = declarations.pointee(variable).ok_or(variable.malformed("a variable has no type"))?;
            let mut ty = types.read(declared)?;
            let mut paths: Vec<Steps<'_>> = accesses.get(&id).into_iter().flatten().map(Vec::as_slice).collect();
            // An initialiser writes all of it.
            paths.extend((variable.word(3) != 0).then_some(&[][..]));
            let of_variable = |decoration| declarations.decoration(id, decoration);
            let is_decorated = |decoration| of_variable(decoration).is_some();
            let arrayed = is_decorated(Decoration::PerVertexKHR)
                || (!is_decorated(Decoration::Patch) && is_arrayed(entry.model, class));
            if arrayed && let Type::Array(array) = ty {
                ty = array.element;
                declared = declarations.definition(declared.word(1)).unwrap_or(declared);
                paths.iter_mut().for_each(|path| *path = path.get(1..).unwrap_or_default());
            }
            let mut location = of_variable(Decoration::Location);
            // A member without a location of its own follows the one before it. A built-in has none at all.
            let mut add = |name, ty: &Type, paths: &[Steps<'_>], own: &dyn Fn(Decoration) -> Option<u32>| {
                location = own(Decoration::Location).or(location);
                let Some(location) = &mut location else { return Ok(()) };
                let mut varying = Varying {
                    name,
                    location: Location::default(),
                    ty: ty.clone(),
                    components: Vec::new(),
                    blend_index: own(Decoration::Index).unwrap_or(0),
                    per_patch: is_decorated(Decoration::Patch) || own(Decoration::Patch).is_some(),
                    per_primitive: is_decorated(Decoration::PerPrimitiveEXT)
                        || own(Decoration::PerPrimitiveEXT).is_some(),
                    accessed: Vec::new(),
                };
                assign_locations(ty, paths, location, own(Decoration::Component).unwrap_or(0), &mut varying)?;
                varyings.push(varying);
                Ok(())
            };
            let Type::Struct(block) = &ty else {
                add(declarations.name(id), &ty, &paths, &of_variable)?;
                continue;
            };
            for (index, member) in (0..).zip(&block.members) {
                let of_member = |decoration: Decoration| {
                    let mut annotations = declarations
                        .annotations(declared.word(0))
                        .filter(|annotation| annotation.is(Op::MemberDecorate));
                    annotations
                        .find(|annotation| annotation.word(1) == index && annotation.word(2) == decoration as u32)
                        .map(|n| n.word(3))
                };
                add(member.name.clone(), &member.ty, &descend(&paths, index), &of_member)?;
            }
        }
        Ok(varyings)
    }
}

/// What is left of the path to an accessed part.
type Steps<'a> = &'a [Option<u32>];

/// The paths that reach the member, element or component `index`, from there on.
fn descend<'a>(paths: &[Steps<'a>], index: u32) -> Vec<Steps<'a>> {
    let rest = |&path: &Steps<'a>| match path {
        [] => Some(path),
        [step, rest @ ..] => step.is_none_or(|step| step == index).then_some(rest),
    };
    paths.iter().filter_map(rest).collect()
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
fn assign_locations(
    ty: &Type,
    paths: &[Steps<'_>],
    location: &mut u32,
    first_component: u32,
    varying: &mut Varying,
) -> Result<(), ModuleError> {
    let too_large = ModuleError::TooLarge { limit: MAX_COMPONENTS, what: "components in an input or output" };
    let (scalar, count) = match ty {
        Type::Scalar(scalar) => (*scalar, 1),
        Type::Vector(scalar, count) => (*scalar, *count),
        Type::Matrix(matrix) => {
            let column = Type::Vector(matrix.scalar, matrix.rows);
            return (0..matrix.columns)
                .try_for_each(|at| assign_locations(&column, &descend(paths, at), location, first_component, varying));
        }
        Type::Reference(_) => (Scalar::U64, 1),
        Type::Array(array) => {
            let Array { element, length, .. } = &**array;
            for index in 0..length.unwrap_or(1) {
                let before = varying.components.len();
                assign_locations(element, &descend(paths, index), location, first_component, varying)?;
                if varying.components.len() == before {
                    break;
                }
            }
            return Ok(());
        }
        Type::Struct(inner) => {
            let mut members = (0..).zip(&inner.members);
            return members
                .try_for_each(|(at, member)| assign_locations(&member.ty, &descend(paths, at), location, 0, varying));
        }
        Type::Opaque { .. } => return Ok(()),
    };
    let words = scalar.size().div_ceil(4);
    let components = first_component % 4..first_component % 4 + count * words;
    for component in components.clone() {
        varying.components.push((location.saturating_add(component / 4), component % 4, scalar));
        varying.accessed.push(!descend(paths, (component - components.start) / words).is_empty());
    }
    *location = location.saturating_add(components.end.div_ceil(4));
    if varying.components.len() > MAX_COMPONENTS { Err(too_large) } else { Ok(()) }
}
