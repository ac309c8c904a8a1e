//! What wgpu reads from the text of a WGSL module, and its SPIR-V does not tell.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::Error;
use crate::interface::{Binding, Interface, Module, Value};

#[derive(Default, Serialize, Deserialize)]
pub(super) struct ModuleNeeds {
    /// By group, binding and name.
    bindings: HashMap<(u32, u32, String), BindingNeeds>,
    /// The size of its immediates, with the padding after them.
    pub immediate_size: u32,
    /// The default of each override, by what a pipeline calls it. It is empty if any default, or any side of a
    /// workgroup, is computed from an override, since a host could not follow that.
    pub defaults: HashMap<String, Value>,
    /// By entry point, the override that each side of its workgroup is.
    pub workgroups: HashMap<String, [Option<String>; 3]>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct BindingNeeds {
    /// The size of a buffer's type, with the padding after it and with one element of a runtime array.
    pub size: u32,
    /// The name of a storage texture's format, which SPIR-V may have none for.
    pub format: Option<String>,
    pub is_atomic: bool,
    pub is_external: bool,
}

pub(super) struct Needs {
    /// One for each module of the interface.
    pub modules: Vec<ModuleNeeds>,
    /// By the index of a set and the number of a binding.
    bindings: HashMap<(usize, u32), BindingNeeds>,
}

impl Needs {
    pub fn read(interface: &Interface) -> Result<Self, Vec<Error>> {
        let modules = interface.modules.iter().map(of_module).collect::<Result<Vec<_>, _>>();
        let modules = modules.map_err(|error| vec![error])?;
        let mut bindings: HashMap<_, BindingNeeds> = HashMap::new();
        for pipeline in &interface.pipelines {
            for &index in interface.layouts[pipeline.layout].sets.iter().flatten() {
                let set = &interface.sets[index];
                for binding in &set.bindings {
                    let key = (set.number, binding.number, plain(&binding.declared));
                    for own in pipeline.entry_points.iter().filter_map(|it| modules[it.module].bindings.get(&key)) {
                        let known = bindings.entry((index, binding.number)).or_insert_with(|| own.clone());
                        known.size = known.size.max(own.size);
                        known.is_atomic |= own.is_atomic;
                    }
                }
            }
        }
        Ok(Self { modules, bindings })
    }

    /// Nothing if no WGSL declares it.
    pub fn of(&self, set: usize, binding: &Binding) -> Option<&BindingNeeds> {
        self.bindings.get(&(set, binding.number))
    }
}

/// A name without the underscores that the linker may have added.
fn plain(name: &str) -> String {
    name.trim_end_matches('_').to_owned()
}

#[cfg(not(feature = "wgsl"))]
fn of_module(_: &Module) -> Result<ModuleNeeds, Error> {
    Ok(ModuleNeeds::default())
}

#[cfg(feature = "wgsl")]
fn of_module(module: &Module) -> Result<ModuleNeeds, Error> {
    let Some(wgsl) = &module.wgsl else { return Ok(ModuleNeeds::default()) };
    let read = crate::isolation::run("naga", by_naga::read, wgsl.text.clone()).map_err(|crash| crash.to_string());
    read.flatten().map_err(|message| Error::in_file(&module.build, message))
}

#[cfg(feature = "wgsl")]
mod by_naga {
    use naga::{Expression, Handle, ImageClass, Literal, Module, StorageAccess, TypeInner};

    use super::{BindingNeeds, ModuleNeeds, plain};
    use crate::interface::{Scalar, Value};

    pub fn read(text: String) -> Result<ModuleNeeds, String> {
        let module = naga::front::wgsl::parse_str(&text).map_err(|error| error.to_string())?;
        let mut needs = ModuleNeeds::default();
        for (_, variable) in module.global_variables.iter() {
            let own = of_type(&module, variable.ty);
            if variable.space == naga::AddressSpace::Immediate {
                needs.immediate_size = needs.immediate_size.max(own.size);
            } else if let Some((slot, name)) = variable.binding.as_ref().zip(variable.name.as_ref()) {
                needs.bindings.insert((slot.group, slot.binding, plain(name)), own);
            }
        }
        Ok(match overrides(&module) {
            Some(ModuleNeeds { defaults, workgroups, .. }) => ModuleNeeds { defaults, workgroups, ..needs },
            None => needs,
        })
    }

    fn of_type(module: &Module, ty: Handle<naga::Type>) -> BindingNeeds {
        match module.types[ty].inner {
            TypeInner::BindingArray { base, .. } => of_type(module, base),
            TypeInner::Image { class: ImageClass::Storage { format, access }, .. } => BindingNeeds {
                format: Some(format!("{format:?}")),
                is_atomic: access.contains(StorageAccess::ATOMIC),
                ..BindingNeeds::default()
            },
            TypeInner::Image { class, .. } => {
                BindingNeeds { is_external: class == ImageClass::External, ..BindingNeeds::default() }
            }
            ref other => BindingNeeds { size: other.size(module.to_ctx()), ..BindingNeeds::default() },
        }
    }

    /// The defaults and the workgroups, if each is a literal or is one override.
    fn overrides(module: &Module) -> Option<ModuleNeeds> {
        let key = |own: &naga::Override| own.id.map(|id| id.to_string()).or_else(|| own.name.clone());
        let mut needs = ModuleNeeds::default();
        // naga makes a nameless override of each length that is an expression.
        for (_, own) in module.overrides.iter().filter(|(_, own)| own.name.is_some()) {
            if let Some(default) = own.init {
                needs.defaults.insert(key(own)?, value(&module.global_expressions[default])?);
            }
        }
        for entry in &module.entry_points {
            let mut sides = [None, None, None];
            for (side, given) in sides.iter_mut().zip(entry.workgroup_size_overrides.unwrap_or_default()) {
                *side = match given.map(|given| &module.global_expressions[given]) {
                    None => None,
                    Some(&Expression::Override(own)) => key(&module.overrides[own]),
                    Some(_) => return None,
                };
            }
            needs.workgroups.insert(entry.name.clone(), sides);
        }
        Some(needs)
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
