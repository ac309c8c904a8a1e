//! Links a user's function into one of the renderer's modules, at the call site of `shaders/lib/hook.glsl`.

use std::collections::HashMap;

use rspirv::binary::Assemble;
use rspirv::dr::{Instruction, Module, Operand};
use rspirv::spirv::{Op, Word};

/// The global variable that holds the function's argument in both modules.
pub(crate) const HOOK_VALUE: &str = "hookValue";
/// The empty function whose calls are redirected to the user's. This is glslang's mangled name for it.
const RUN_HOOK: &str = "runHook(";

/// Why two modules do not fit together.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LinkError {
    /// One of them is not SPIR-V.
    #[error("a module cannot be read: {0}")]
    Unreadable(String),
    /// One of them lacks the named part.
    #[error("a module has no {0}")]
    Missing(&'static str),
    /// They were compiled with different headers.
    #[error("the struct of a user's function is not the renderer's; build the program again")]
    OtherHeader,
}

/// Returns the renderer's module `host` with one of a [`Program`](crate::Program)'s hooks linked in.
pub fn link(host: &[u32], hook: &[u32]) -> Result<Vec<u32>, LinkError> {
    let load = |words| rspirv::dr::load_words(words).map_err(|error| LinkError::Unreadable(error.to_string()));
    let mut host = load(host)?;
    let hook = load(hook)?;
    let bound = |module: &Module| module.header.as_ref().map(|header| header.bound).ok_or(LinkError::Missing("header"));
    let mut ids = IdMap { shift: bound(&host)?, shared: HashMap::new() };
    let sum = ids.shift + bound(&hook)?;
    host.header.iter_mut().for_each(|header| header.bound = sum);

    for capability in &hook.capabilities {
        if !host.capabilities.contains(capability) {
            host.capabilities.push(capability.clone());
        }
    }
    for import in &hook.ext_inst_imports {
        ids.share_or_add(import, &mut host.ext_inst_imports);
    }
    let variables = add_globals(&mut host, &hook, &mut ids)?;
    let entry = host.entry_points.first_mut().ok_or(LinkError::Missing("entry point"))?;
    entry.operands.extend(variables.into_iter().map(Operand::IdRef));
    let is_own = |annotation: &&Instruction| !ids.shared.contains_key(&annotation.operands[0].unwrap_id_ref());
    host.annotations.extend(hook.annotations.iter().filter(is_own).map(|annotation| ids.remap(annotation)));

    let stub = Operand::IdRef(named(&host, RUN_HOOK)?);
    let main = Operand::IdRef(ids.of(entry_function(&hook).ok_or(LinkError::Missing("entry point"))?));
    let calls =
        host.all_inst_iter_mut().filter(|call| call.class.opcode == Op::FunctionCall && call.operands[0] == stub);
    calls.for_each(|call| call.operands[0] = main.clone());
    for mut function in hook.functions {
        function.all_inst_iter_mut().for_each(|instruction| *instruction = ids.remap(instruction));
        host.functions.push(function);
    }
    Ok(host.assemble())
}

/// Adds the hook's types, constants and variables. Returns the variables.
fn add_globals(host: &mut Module, hook: &Module, ids: &mut IdMap) -> Result<Vec<Word>, LinkError> {
    let (value, structure) = hook_value(hook)?;
    let (host_value, host_structure) = hook_value(host).map(|(value, structure)| (value, structure.clone()))?;
    let mut variables = Vec::new();
    for global in &hook.types_global_values {
        match global.class.opcode {
            _ if global.result_id == Some(value) => _ = ids.shared.insert(value, host_value),
            _ if global == structure => {
                if !ids.remap(global).is_type_identical(&host_structure) {
                    return Err(LinkError::OtherHeader);
                }
                ids.shared.extend(global.result_id.zip(host_structure.result_id));
            }
            // SPIR-V forbids declaring a type twice, except for structs and arrays, which may differ in decorations.
            op if op.is_type() && !matches!(op, Op::TypeStruct | Op::TypeArray) => {
                ids.share_or_add(global, &mut host.types_global_values);
            }
            op => {
                let remapped = ids.remap(global);
                variables.extend(remapped.result_id.filter(|_| op == Op::Variable));
                host.types_global_values.push(remapped);
            }
        }
    }
    Ok(variables)
}

/// Maps the hook's ids to their ids in the linked module.
struct IdMap {
    shift: Word,
    /// The ids that map to a type, import or variable that the host already has. All others are shifted.
    shared: HashMap<Word, Word>,
}

impl IdMap {
    fn of(&self, id: Word) -> Word {
        self.shared.get(&id).copied().unwrap_or(id + self.shift)
    }

    fn remap(&self, instruction: &Instruction) -> Instruction {
        let mut remapped = instruction.clone();
        let operands = remapped.operands.iter_mut().filter_map(Operand::id_ref_any_mut);
        operands.chain(&mut remapped.result_id).chain(&mut remapped.result_type).for_each(|id| *id = self.of(*id));
        remapped
    }

    fn share_or_add(&mut self, instruction: &Instruction, section: &mut Vec<Instruction>) {
        let remapped = self.remap(instruction);
        match section.iter().find(|known| known.is_type_identical(&remapped)) {
            Some(known) => self.shared.extend(instruction.result_id.zip(known.result_id)),
            None => section.push(remapped),
        }
    }
}

pub(crate) fn entry_function(module: &Module) -> Option<Word> {
    module.entry_points.first()?.operands.get(1)?.id_ref_any()
}

/// Returns the id of the shared variable, and the definition of its struct type.
pub(crate) fn hook_value(module: &Module) -> Result<(Word, &Instruction), LinkError> {
    let definition = |id| module.types_global_values.iter().find(|global| global.result_id == Some(id));
    let variable = named(module, HOOK_VALUE)?;
    let structure = || definition(definition(definition(variable)?.result_type?)?.operands.get(1)?.id_ref_any()?);
    Ok((variable, structure().ok_or(LinkError::Missing(HOOK_VALUE))?))
}

/// Finds the global variable or function of this name, ignoring any local variable that has it too.
fn named(module: &Module, name: &'static str) -> Result<Word, LinkError> {
    let globals = module.types_global_values.iter().filter(|global| global.class.opcode == Op::Variable);
    let ids: Vec<Word> =
        globals.chain(module.functions.iter().flat_map(|f| &f.def)).flat_map(|it| it.result_id).collect();
    let found = module.debug_names.iter().find_map(|annotation| match &annotation.operands[..] {
        [Operand::IdRef(id), Operand::LiteralString(text)] if text == name && ids.contains(id) => Some(*id),
        _ => None,
    });
    found.ok_or(LinkError::Missing(name))
}
