//! Compiles linked WGSL with naga.

use std::collections::HashMap;

use naga::back::spv;
use serde::{Deserialize, Serialize};
use shaderpact_contract::Location;
use shaderpact_contract::wgsl::{self, Complaint, Fault, Linked};

use super::{lines, overrides};
use crate::config::Target;
use crate::isolation;

/// Compiles every entry point into one module. Line information is optional, since naga is slow to produce it.
pub(crate) fn compile(linked: &Linked, target: Target, with_lines: bool) -> Result<Vec<u32>, Fault> {
    let renamed = linked.items.iter().filter(|item| item.name != item.location.text());
    let original_names = renamed.map(|item| (item.name.clone(), item.location.text().to_owned())).collect();
    let mut text = linked.text.clone();
    if !linked.has_entry_point {
        // A module without a function would look as if it had been cut short.
        text += "fn no_entry_point_() {}";
    }
    let words = isolation::run("naga", compile_in_process, Request { text, original_names, target, with_lines })
        .map_err(|crash| linked.fault(None, crash.to_string()))?
        .map_err(|(bytes, message)| linked.fault(bytes, message))?;
    let words = if with_lines { lines::relocate(&words, linked) } else { words };
    Ok(if linked.overrides.is_empty() { words } else { overrides::specialize(&words, &linked.overrides) })
}

#[derive(Serialize, Deserialize)]
struct Request {
    text: String,
    /// What the user's files call the declarations that the linker had to rename.
    original_names: HashMap<String, String>,
    target: Target,
    with_lines: bool,
}

fn compile_in_process(Request { text, original_names, target, with_lines }: Request) -> Result<Vec<u32>, Complaint> {
    let (mut module, info) = wgsl::compile(&text)?;
    for (_, variable) in module.global_variables.iter_mut() {
        if let Some(own) = variable.name.as_ref().and_then(|name| original_names.get(name)) {
            variable.name = Some(own.clone());
        }
    }
    lower_external_textures(&mut module);
    let debug_info = spv::DebugInfo { source_code: &text, file_name: "", language: spv::SourceLanguage::WGSL };
    let options = spv::Options {
        lang_version: match target {
            Target::Vulkan10 => (1, 0),
            Target::Vulkan11 => (1, 3),
            Target::Vulkan12 => (1, 5),
            Target::Vulkan13 | Target::Vulkan14 => (1, 6),
        },
        flags: spv::Options::default().flags | spv::WriterFlags::DEBUG,
        debug_info: with_lines.then_some(debug_info),
        ..spv::Options::default()
    };
    spv::write_vec(&module, &info, &options, None).map_err(|error| (None, error.to_string()))
}

/// Turns `texture_external` into a plain 2D texture, since SPIR-V has no such type and naga panics on it.
fn lower_external_textures(module: &mut naga::Module) {
    use naga::{ImageClass, ImageDimension, ScalarKind, Type, TypeInner};
    let is_external = |ty: &Type| matches!(ty.inner, TypeInner::Image { class: ImageClass::External, .. });
    let external: Vec<_> = module.types.iter().filter(|(_, ty)| is_external(ty)).map(|(handle, _)| handle).collect();
    for handle in external {
        let class = ImageClass::Sampled { kind: ScalarKind::Float, multi: false };
        let inner = TypeInner::Image { dim: ImageDimension::D2, arrayed: false, class };
        // The arena refuses two equal types, and the module may have a `texture_2d<f32>` too.
        module.types.replace(handle, Type { name: Some(format!("texture_external {}", handle.index())), inner });
    }
}

/// Where the user's files declare each name in the module. If two declarations have one name, the first file's is used.
pub(crate) fn declarations(linked: &Linked) -> HashMap<&str, Location> {
    let original_names = linked.items.iter().rev().map(|item| (item.location.text(), item.location.clone()));
    let linked_names = linked.items.iter().map(|item| (&*item.name, item.location.clone()));
    let varyings = linked.varyings().map(|place| (place.text(), place.clone()));
    varyings.chain(original_names).chain(linked_names).collect()
}
