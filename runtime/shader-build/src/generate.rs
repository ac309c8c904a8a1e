//! Generates the Rust that `include_shaders!` includes: one module for each shader.
//!
//! The generated code has no `unsafe` of its own. It calls `shaderpact_checked`, which the macro declares where only
//! this code can reach it. The macro also imports the renderer as `shaderpact_support`, whatever the crate calls that
//! dependency.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

use shaderpact_contract::emit::names::{Names, rust_field, rust_identifier};

use crate::{Interface, Program, VERSION};

pub(crate) struct Shader {
    /// Its path within the shader folder.
    pub file: String,
    pub program: Program,
}

/// `effects/Heat Haze.glsl` gives `heat_haze`.
pub(crate) fn module_name(file: &str) -> String {
    let stem = Path::new(file).file_stem().unwrap_or_default().to_string_lossy();
    let words = stem.replace(|c: char| !c.is_alphabetic() && !c.is_ascii_digit(), "_");
    let prefix = if words.starts_with(char::is_alphabetic) { "" } else { "_" };
    rust_field(&format!("{prefix}{words}"))
}

pub(crate) fn program_file(index: usize) -> String {
    format!("{index}.bin")
}

/// Generates the whole file. `shaders` is keyed by module name.
pub(crate) fn rust(shaders: &BTreeMap<String, Shader>, [headers, folder]: [&Path; 2]) -> String {
    let mismatch = format!("shaderpact-build is {VERSION} in build.rs, and the renderer has another version of it");
    let mut out =
        format!("const _: () = ::core::assert!(shaderpact_support::is_version({VERSION:?}), {mismatch:?});\n");
    let headers = headers.to_string_lossy();
    let folder = folder.to_string_lossy();
    for (index, (name, Shader { file, program })) in shaders.iter().enumerate() {
        let path = format!("{folder}/{file}");
        let bytes = format!("/shaderpact/{}", program_file(index));
        let doc = format!("The constants, the block and the inputs of `{path}`.");
        // With `Default`, a member that is added to the block would silently be zero.
        let omit =
            program.interface.block.iter().map(|block| format!(", omit({}) = [Default]", rust_identifier(&block.name)));
        let options = format!("include = [{headers:?}, {folder:?}], constructors{}", String::from_iter(omit));
        let inputs = inputs(&program.interface);
        _ = write!(
            out,
            "
#[doc = {doc:?}]
pub mod {name} {{
    mod contract {{
        super::super::shaderpact_support::limits!({path:?}, {options});
    }}
    pub use self::contract::*;

    static SHADERPACT_SHADER: super::shaderpact_support::Shader = super::shaderpact_checked(
        super::shaderpact_support::Origin {{ package: ::core::env!(\"CARGO_MANIFEST_DIR\"), folder: {folder:?}, file: {file:?} }},
        ::core::include_bytes!(::core::concat!(::core::env!(\"OUT_DIR\"), {bytes:?})),
    );
{inputs}}}
"
        );
    }
    out
}

/// Generates the `Inputs` struct, which holds all that a shader takes, and its conversion for the renderer.
fn inputs(Interface { is_pass, displaces, block, textures }: &Interface) -> String {
    let mut names = Names::default();
    let mut fields = String::new();
    let mut field = |wanted: &str, ty: &str, doc: &str| {
        let name = names.take(wanted);
        _ = writeln!(fields, "        /// {doc}\n        pub {name}: {ty},");
        format!("inputs.{name}")
    };
    let block_type = block.as_ref().map(|block| format!("self::contract::{}", rust_identifier(&block.name)));
    let block_value = block_type.as_ref().map_or("()".into(), |ty| field("block", ty, "The uniform block."));
    let reach = "How far `displace` may move a vertex, in the geometry's own units.";
    let reach = if *displaces { field("reach", "f32", reach) } else { "0.0".into() };
    let texture =
        |name: &String| field(&rust_field(name), "super::shaderpact_support::ShaderTexture", &format!("`{name}`."));
    let textures = textures.iter().map(texture).collect::<Vec<_>>().join(", ");

    let (target, conversion) = match is_pass {
        true => ("PassShader", format!("pass({block_value}, [{textures}])")),
        false => ("SurfaceShader", format!("surface({block_value}, [{textures}], {reach})")),
    };
    let size = block.iter().zip(&block_type).map(|(block, ty)| {
        let message = format!("`limits!` and the compiled shader disagree on the size of `{}`", block.name);
        format!("    const _: () = ::core::assert!(::core::mem::size_of::<{ty}>() == {}, {message:?});\n", block.size)
    });
    let size = String::from_iter(size);
    format!(
        "{size}
    /// All that the shader takes. `into` makes a `{target}` of it.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Inputs {{
{fields}    }}

    impl ::core::convert::From<Inputs> for super::shaderpact_support::{target} {{
        #[allow(unused_variables)]
        fn from(inputs: Inputs) -> Self {{
            SHADERPACT_SHADER.{conversion}
        }}
    }}
"
    )
}

#[cfg(test)]
mod tests {
    use super::module_name;

    #[test]
    fn any_file_gives_a_name_that_a_module_can_have() {
        let files = ["effects/Heat Haze.glsl", "oldFilm.GLSL", "loop.glsl", "super.glsl", "8-bit.glsl", "brûlé.glsl"];
        assert_eq!(files.map(module_name), ["heat_haze", "old_film", "r#loop", "super_", "_8_bit", "brûlé"]);
    }
}
