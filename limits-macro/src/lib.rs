//! The [`limits!`] macro: the constants and blocks of GLSL or WGSL files, as Rust consts and `#[repr(C)]` structs.

#![forbid(unsafe_code)]

mod arguments;
mod fallback;

use std::path::{MAIN_SEPARATOR, PathBuf};
use std::sync::Arc;

use proc_macro::{Span, TokenStream};
use shaderpact_contract::{Call, CallToken, Diagnostic, Disk, emit};

use crate::arguments::call_tokens;
use crate::fallback::Error;

/// A file with more faults than this is probably not GLSL, and the first ones show that.
const MAX_ERRORS: usize = 10;

/// Declares the constants, structs and blocks of GLSL headers, and of all that they include.
///
/// Paths are relative to the crate's `Cargo.toml`. An edit to any file that was read rebuilds the crate. The generated
/// code needs `bytemuck`, and `glam` unless it has plain arrays. Given this header:
///
/// ```glsl
#[doc = include_str!("../tests/glsl/lights.glsl")]
/// ```
///
/// ```
/// mod contract {
///     shaderpact_macro::limits!("tests/glsl/lights.glsl");
/// }
/// use contract::{Light, LightUBO, MAX_LIGHTS, as_usize};
///
/// let sun = Light { direction: glam::Vec3::NEG_Y, casts_shadow: true.into(), ..Default::default() };
/// let frame = LightUBO { light_count: MAX_LIGHTS, lights: [sun; as_usize::MAX_LIGHTS], ..Default::default() };
///
/// assert_eq!((LightUBO::SET, LightUBO::BINDING), (0, 1));
/// assert_eq!(bytemuck::bytes_of(&frame).len(), LightUBO::SIZE);
/// ```
///
/// With the feature `wgsl`, a path may also name a `.wgsl` or `.wesl` file, whose imports are followed.
///
/// The path of a `guard.toml` stands for its `contract`, `include` and `defines`, so that the macro reads just what the
/// guard does.
///
/// Options stand among the paths:
///
/// | Option | Effect |
/// |---|---|
/// | `include = ["dir", …]` | Where `#include` looks, after the directory of the including file |
/// | `defines = { A, B = 4, C = "2.0 * PI" }` | Macros defined before the first line; `A` alone is 1 |
/// | `plain_arrays` | `[f32; 4]` and the like in place of `glam` types |
/// | `math = mint` | The types of `mint`, `nalgebra` or `cgmath` in place of `glam`'s |
/// | `types = { vec3 = Point, Light.colour = Rgb }` | Your own `Pod` type for a GLSL type, a struct or one member |
/// | `derive = [Hash]`, `derive(Light) = [Hash]` | Further derives, for all structs or for some |
/// | `omit = [Default]`, `omit(Light) = [Default]` | Leaves `Default`, `Debug` or `PartialEq` for you to implement |
/// | `constructors` | `Light::new` and `LightMembers`, which take every member and work in a `const` |
/// | `exact_push_blocks` | The struct of a push block has no padding at its end |
/// | `reflection` | The tables `BLOCKS`, `MEMBERS` and `RESOURCES`, for look-up by name |
/// | `pad(Frame) = 256` | Rounds the size of a block up, as dynamic offsets need |
///
/// ```
/// shaderpact_macro::limits!("tests/glsl/lights.glsl", defines = { MAX_LIGHTS = 16 }, plain_arrays);
///
/// assert_eq!(LightUBO::default().lights.map(|light| light.direction), [[0.0; 3]; 16]);
/// ```
#[proc_macro]
pub fn limits(input: TokenStream) -> TokenStream {
    expand(&call_tokens(input)).unwrap_or_else(|error| error.to_tokens())
}

fn expand(arguments: &[CallToken<Span>]) -> Result<TokenStream, Error> {
    let call = Call::parse(arguments, Span::call_site()).map_err(|(message, span)| Error { message, span })?;
    let unset = || Error::of_call("CARGO_MANIFEST_DIR is not set, and paths are relative to it");
    let root = PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR").ok_or_else(unset)?);
    let prefix = format!("{}{MAIN_SEPARATOR}", root.display());
    let error_of = |diagnostic: &Diagnostic| {
        let listed = arguments.iter().find_map(|argument| match argument {
            CallToken::Text(path, span) if root.join(path) == diagnostic.file => Some(*span),
            _ => None,
        });
        Error { message: diagnostic.to_string().replace(&prefix, ""), span: listed.unwrap_or_else(Span::call_site) }
    };
    let inputs = call.inputs(&root, &Disk, &|folder, name| folder.join(name)).map_err(|fault| error_of(&fault))?;
    let (contract, diagnostics) = inputs.load(Arc::new(Disk));
    let mut errors: Vec<Error> = diagnostics.iter().take(MAX_ERRORS).map(error_of).collect();
    if errors.is_empty() {
        errors.extend(call.style.check(&contract, emit::Language::Rust).err().map(Error::of_call));
    }

    // This is how stable Rust learns that a macro has read a file.
    let track = |file: &PathBuf| format!("const _: &[u8] = ::core::include_bytes!({:?});", file.to_string_lossy());
    let mut output = tokens(&inputs.configurations.iter().chain(&contract.files).map(track).collect::<String>());
    if errors.is_empty() {
        output.extend(tokens(&call.style.rust_for_macro(&contract)));
    }
    for (index, error) in errors.iter().enumerate() {
        output.extend(error.to_tokens());
        if index == 0 {
            output.extend(fallback::placeholders(&contract, error));
        }
    }
    Ok(output)
}

fn tokens(code: &str) -> TokenStream {
    code.parse().expect("the generated code is made of valid tokens")
}
