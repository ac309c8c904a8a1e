//! Describes a whole module as the model's [`Shader`].

use std::cell::LazyCell;
use std::collections::HashSet;

use shaderpact_contract::{
    Descriptor, Location, Scalar, Shader, Specialization, Specialized, Stage, StageInterface, Type, Value, Varying,
};
use spirv::{BuiltIn, Decoration, ExecutionMode, ExecutionModel, Op, StorageClass};

use super::demangle::Demangler;
use super::types::TypeReader;
use super::{EntryPoint, Instruction, Module, ModuleError};

/// Finds where the source declares a block, a struct or a global variable.
pub(super) type Locate<'a> = &'a dyn Fn(&str) -> Option<Location>;

/// The size of a workgroup along one axis.
#[derive(Clone, Copy)]
pub(super) struct WorkgroupAxis {
    /// The size when every specialization constant has its default.
    pub size: u32,
    pub specialized: Option<Specialized>,
}

impl Module {
    /// Everything that the module shares with the host and with other stages, with the names that its source uses.
    pub fn shader(&self) -> Result<Shader, ModuleError> {
        self.located_shader(&|_| None)
    }

    /// The [`shader`](Self::shader), with the places of its declarations.
    pub(crate) fn located_shader(&self, locate: Locate<'_>) -> Result<Shader, ModuleError> {
        let used: Vec<HashSet<u32>> = self.entry_points().iter().map(|entry| self.used_variables(entry)).collect();
        let demangler = Demangler { transposed: self.transposes_matrices(), locate };
        let blocks = self.bound_blocks().map(|bound| {
            let users = (0..used.len()).filter(|&entry| used[entry].contains(&bound.variable)).collect();
            demangler.block(bound.block, users)
        });
        let descriptors = self.descriptors().iter().map(|descriptor| Descriptor {
            location: locate(&descriptor.name).unwrap_or_default(),
            ..descriptor.clone()
        });
        let stages = self.entry_points().iter().zip(&used).map(|(entry, used)| self.stage(entry, used, locate));
        let used_constants = LazyCell::new(|| self.used_constants());
        Ok(Shader {
            blocks: blocks.collect(),
            descriptors: descriptors.collect(),
            usages: self.usages(),
            specializations: self
                .declarations
                .globals()
                .filter_map(|found| self.specialization(found, &used_constants, locate))
                .collect(),
            stages: stages.collect::<Result<_, _>>()?,
        })
    }

    fn stage(
        &self,
        entry: &EntryPoint,
        used: &HashSet<u32>,
        locate: Locate<'_>,
    ) -> Result<StageInterface, ModuleError> {
        let varyings = |class| -> Result<Vec<Varying>, ModuleError> {
            let located = |varying: Varying| Varying { location: locate(&varying.name).unwrap_or_default(), ..varying };
            Ok(self.varyings(entry, class, used)?.into_iter().map(located).collect())
        };
        let is_used = |&index: &usize| used.contains(&self.descriptor_variable(index));
        let workgroup = self.workgroup(entry);
        Ok(StageInterface {
            name: entry.name.clone(),
            stage: entry.model.and_then(stage_of),
            inputs: varyings(StorageClass::Input)?,
            outputs: varyings(StorageClass::Output)?,
            descriptors: (0..self.descriptors().len()).filter(is_used).collect(),
            workgroup_size: workgroup.map(|axes| axes.map(|axis| axis.size)),
            specialized_size: workgroup.map_or([None; 3], |axes| axes.map(|axis| axis.specialized)),
            shared_memory: self.shared_memory(used)?,
            payloads: self.payloads(entry, used, locate)?,
        })
    }

    /// The size of an entry point's workgroups. A constant that is decorated `WorkgroupSize` takes precedence over the
    /// execution mode.
    pub(super) fn workgroup(&self, entry: &EntryPoint) -> Option<[WorkgroupAxis; 3]> {
        let declarations = &self.declarations;
        let of_ids = |instruction: Instruction<'_>| {
            let axis =
                |id| Some(WorkgroupAxis { size: declarations.default_value(id)?, specialized: self.specialized(id) });
            let [x, y, z] = [2, 3, 4].map(|operand| axis(instruction.word(operand)));
            Some([x?, y?, z?])
        };
        let mut by_mode = None;
        for instruction in declarations.globals() {
            let sets =
                |mode: ExecutionMode| [instruction.word(0), instruction.word(1)] == [entry.function, mode as u32];
            match instruction.op() {
                Op::ExecutionMode if sets(ExecutionMode::LocalSize) => {
                    by_mode = Some(
                        [2, 3, 4].map(|operand| WorkgroupAxis { size: instruction.word(operand), specialized: None }),
                    );
                }
                Op::ExecutionModeId if sets(ExecutionMode::LocalSizeId) => by_mode = of_ids(instruction),
                Op::Decorate
                    if [instruction.word(1), instruction.word(2)]
                        == [Decoration::BuiltIn as u32, BuiltIn::WorkgroupSize as u32] =>
                {
                    return declarations.definition(instruction.word(0)).and_then(of_ids).or(by_mode);
                }
                _ => {}
            }
        }
        by_mode
    }

    /// How specialization constants decide the value of a constant, if they do.
    pub(super) fn specialized(&self, id: u32) -> Option<Specialized> {
        match self.declarations.definition(id)?.op() {
            Op::SpecConstant => self.declarations.decoration(id, Decoration::SpecId).map(Specialized::Constant),
            Op::SpecConstantOp => Some(Specialized::Expression),
            _ => None,
        }
    }

    fn specialization(
        &self,
        constant: Instruction<'_>,
        used: &LazyCell<HashSet<u32>, impl FnOnce() -> HashSet<u32>>,
        locate: Locate<'_>,
    ) -> Option<Specialization> {
        let declarations = &self.declarations;
        let default = match constant.op() {
            Op::SpecConstantTrue => Value::Bool(true),
            Op::SpecConstantFalse => Value::Bool(false),
            Op::SpecConstant => match TypeReader::new(declarations).read(declarations.definition(constant.word(0))?) {
                Ok(Type::Scalar(scalar)) => literal(scalar, constant.word(2), constant.word(3)),
                _ => return None,
            },
            _ => return None,
        };
        let id = declarations.decoration(constant.word(1), Decoration::SpecId)?;
        let name = declarations.name(constant.word(1));
        Some(Specialization {
            location: locate(&name).unwrap_or_default(),
            name,
            id,
            default,
            is_used: used.contains(&constant.word(1)),
        })
    }
}

/// The number in the words of a literal. A signed one that is narrower than a word is sign-extended there.
fn literal(scalar: Scalar, low: u32, high: u32) -> Value {
    let wide = u64::from(high) << 32 | u64::from(low);
    match scalar {
        Scalar::F16 => Value::Float(scalar, half::f16::from_bits(low as u16).into()),
        Scalar::F32 => Value::Float(scalar, f32::from_bits(low).into()),
        Scalar::F64 => Value::Float(scalar, f64::from_bits(wide)),
        Scalar::I64 => Value::Int(scalar, wide.cast_signed().into()),
        _ if scalar.is_signed() => Value::Int(scalar, low.cast_signed().into()),
        _ => Value::Int(scalar, wide.into()),
    }
}

fn stage_of(model: ExecutionModel) -> Option<Stage> {
    Some(match model {
        ExecutionModel::TaskEXT | ExecutionModel::TaskNV => Stage::Task,
        ExecutionModel::MeshEXT | ExecutionModel::MeshNV => Stage::Mesh,
        ExecutionModel::Vertex => Stage::Vertex,
        ExecutionModel::TessellationControl => Stage::TessellationControl,
        ExecutionModel::TessellationEvaluation => Stage::TessellationEvaluation,
        ExecutionModel::Geometry => Stage::Geometry,
        ExecutionModel::Fragment => Stage::Fragment,
        ExecutionModel::GLCompute => Stage::Compute,
        ExecutionModel::RayGenerationKHR => Stage::RayGeneration,
        ExecutionModel::IntersectionKHR => Stage::Intersection,
        ExecutionModel::AnyHitKHR => Stage::AnyHit,
        ExecutionModel::ClosestHitKHR => Stage::ClosestHit,
        ExecutionModel::MissKHR => Stage::Miss,
        ExecutionModel::CallableKHR => Stage::Callable,
        ExecutionModel::Kernel => return None,
    })
}
