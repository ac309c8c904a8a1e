//! The facts that wgpu takes from the text of a WGSL module, and that its SPIR-V does not have.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::Error;
use crate::interface::{Binding, Interface, Module, Slot, Value};

#[derive(Default, Serialize, Deserialize)]
pub(super) struct ModuleInfo {
    /// The variables at each slot. There may be several, for different entry points.
    bindings: HashMap<Slot, Vec<BindingInfo>>,
    /// The size of its immediates, with the padding after them.
    pub immediate_size: u32,
    /// The default of each override, by its key. It is empty if any default or any workgroup size is computed from an
    /// override, since the host could not compute that too.
    pub defaults: HashMap<String, Value>,
    /// For each entry point, the key of the override that gives each dimension of its workgroup.
    pub workgroups: HashMap<String, [Option<String>; 3]>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct BindingInfo {
    /// The name of the variable.
    name: String,
    /// The size of a buffer's type, with the padding after it and with one element of a runtime array.
    pub size: u32,
    /// The name of a storage texture's format. SPIR-V lacks some, such as `bgra8unorm`.
    pub format: Option<String>,
    pub is_atomic: bool,
    pub is_external: bool,
}

impl BindingInfo {
    /// The linker adds underscores to a name that is taken, so those do not count.
    fn has_name(&self, name: &str) -> bool {
        self.name.trim_end_matches('_') == name.trim_end_matches('_')
    }
}

impl ModuleInfo {
    /// The variable at a slot. Of several, the one with the binding's name is preferred.
    fn variable(&self, slot: Slot, name: &str) -> Option<&BindingInfo> {
        let variables = self.bindings.get(&slot)?;
        let named = variables.iter().find(|variable| variable.has_name(name));
        named.or_else(|| variables.iter().max_by_key(|variable| variable.size))
    }
}

pub(super) struct Reflection {
    /// One for each module of the interface.
    pub modules: Vec<ModuleInfo>,
    /// What all the modules need of a binding, by the index of its set and its number.
    bindings: HashMap<(usize, u32), BindingInfo>,
}

impl Reflection {
    pub fn read(interface: &Interface) -> Result<Self, Vec<Error>> {
        let modules = interface.modules.iter().map(of_module).collect::<Result<Vec<_>, _>>();
        let modules = modules.map_err(|error| vec![error])?;
        let mut bindings: HashMap<_, BindingInfo> = HashMap::new();
        for pipeline in &interface.pipelines {
            for &index in interface.layouts[pipeline.layout].sets.iter().flatten() {
                let set = &interface.sets[index];
                for binding in &set.bindings {
                    let slot = Slot { set: set.number, binding: binding.number };
                    for entry in &pipeline.entry_points {
                        let Some(variable) = modules[entry.module].variable(slot, &binding.declared) else { continue };
                        // Shaders that share a layout may have different names for a binding that they all use.
                        if entry.slots.contains(&slot) || variable.has_name(&binding.declared) {
                            let known = bindings.entry((index, binding.number)).or_insert_with(|| variable.clone());
                            known.size = known.size.max(variable.size);
                            known.is_atomic |= variable.is_atomic;
                        }
                    }
                }
            }
        }
        Ok(Self { modules, bindings })
    }

    /// Gives `None` if no WGSL module declares the binding.
    pub fn of(&self, set: usize, binding: &Binding) -> Option<&BindingInfo> {
        self.bindings.get(&(set, binding.number))
    }
}

#[cfg(not(feature = "wgsl"))]
fn of_module(_: &Module) -> Result<ModuleInfo, Error> {
    Ok(ModuleInfo::default())
}

#[cfg(feature = "wgsl")]
fn of_module(module: &Module) -> Result<ModuleInfo, Error> {
    let Some(wgsl) = &module.wgsl else { return Ok(ModuleInfo::default()) };
    let read = crate::isolation::run("naga", by_naga::read, wgsl.text.clone()).map_err(|crash| crash.to_string());
    read.flatten().map_err(|message| Error::in_file(&module.build, message))
}

#[cfg(feature = "wgsl")]
mod by_naga {
    use naga::{Expression, Handle, ImageClass, Literal, Module, StorageAccess, TypeInner};

    use super::{BindingInfo, ModuleInfo};
    use crate::interface::{Scalar, Slot, Value};

    pub fn read(text: String) -> Result<ModuleInfo, String> {
        let module = naga::front::wgsl::parse_str(&text).map_err(|error| error.to_string())?;
        let mut info = ModuleInfo::default();
        for (_, variable) in module.global_variables.iter() {
            let binding_info = of_type(&module, variable.ty);
            if variable.space == naga::AddressSpace::Immediate {
                info.immediate_size = info.immediate_size.max(binding_info.size);
            } else if let Some((slot, name)) = variable.binding.as_ref().zip(variable.name.as_ref()) {
                let variables = info.bindings.entry(Slot { set: slot.group, binding: slot.binding }).or_default();
                variables.push(BindingInfo { name: name.clone(), ..binding_info });
            }
        }
        Ok(match overrides(&module) {
            Some(ModuleInfo { defaults, workgroups, .. }) => ModuleInfo { defaults, workgroups, ..info },
            None => info,
        })
    }

    fn of_type(module: &Module, ty: Handle<naga::Type>) -> BindingInfo {
        match module.types[ty].inner {
            TypeInner::BindingArray { base, .. } => of_type(module, base),
            TypeInner::Image { class: ImageClass::Storage { format, access }, .. } => BindingInfo {
                format: Some(format!("{format:?}")),
                is_atomic: access.contains(StorageAccess::ATOMIC),
                ..BindingInfo::default()
            },
            TypeInner::Image { class, .. } => {
                BindingInfo { is_external: class == ImageClass::External, ..BindingInfo::default() }
            }
            ref other => BindingInfo { size: other.size(module.to_ctx()), ..BindingInfo::default() },
        }
    }

    /// The defaults and the workgroups, if each is a literal or is one override.
    fn overrides(module: &Module) -> Option<ModuleInfo> {
        let key = |declared: &naga::Override| declared.id.map(|id| id.to_string()).or_else(|| declared.name.clone());
        let mut info = ModuleInfo::default();
        // naga makes a nameless override of each length that is an expression.
        for (_, declared) in module.overrides.iter().filter(|(_, declared)| declared.name.is_some()) {
            if let Some(default) = declared.init {
                info.defaults.insert(key(declared)?, value(&module.global_expressions[default])?);
            }
        }
        for entry in &module.entry_points {
            let mut sides = [None, None, None];
            for (side, given) in sides.iter_mut().zip(entry.workgroup_size_overrides.unwrap_or_default()) {
                *side = match given.map(|given| &module.global_expressions[given]) {
                    None => None,
                    Some(&Expression::Override(declared)) => key(&module.overrides[declared]),
                    Some(_) => return None,
                };
            }
            info.workgroups.insert(entry.name.clone(), sides);
        }
        Some(info)
    }

    fn value(expression: &Expression) -> Option<Value> {
        Some(match *expression {
            Expression::Literal(Literal::Bool(value)) => Value::Bool(value),
            Expression::Literal(Literal::I32(value)) => Value::Int(Scalar::I32, value.into()),
            Expression::Literal(Literal::U32(value)) => Value::Int(Scalar::U32, value.into()),
            Expression::Literal(Literal::F16(value)) => Value::Float(Scalar::F16, value.into()),
            Expression::Literal(Literal::F32(value)) => Value::Float(Scalar::F32, value.into()),
            Expression::Literal(Literal::F64(value)) => Value::Float(Scalar::F64, value),
            _ => return None,
        })
    }
}
