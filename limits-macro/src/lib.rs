//! The [`limits!`] macro: the constants and blocks of GLSL or WGSL files, as Rust consts and `#[repr(C)]` structs.

#![forbid(unsafe_code)]

mod arguments;
mod fallback;

use std::path::{MAIN_SEPARATOR, PathBuf};

use proc_macro::{Span, TokenStream};
use shaderpact_contract::{Contract, Options, emit};

use crate::arguments::Arguments;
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
/// Options stand among the paths:
///
/// | Option | Effect |
/// |---|---|
/// | `include = ["dir", …]` | Where `#include` looks, after the directory of the including file |
/// | `defines = { A, B = 4, C = "2.0 * PI" }` | Macros defined before the first line; `A` alone is 1 |
/// | `plain_arrays` | `[f32; 4]` and the like in place of `glam` types |
///
/// ```
/// shaderpact_macro::limits!("tests/glsl/lights.glsl", defines = { MAX_LIGHTS = 16 }, plain_arrays);
///
/// assert_eq!(LightUBO::default().lights.map(|light| light.direction), [[0.0; 3]; 16]);
/// ```
#[proc_macro]
pub fn limits(input: TokenStream) -> TokenStream {
    Arguments::parse(input).and_then(expand).unwrap_or_else(|error| error.to_tokens())
}

fn expand(arguments: Arguments) -> Result<TokenStream, Error> {
    let unset = || Error("CARGO_MANIFEST_DIR is not set, and paths are relative to it".to_owned(), Span::call_site());
    let root = PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR").ok_or_else(unset)?);
    let paths: Vec<PathBuf> = arguments.headers.iter().map(|(path, _)| root.join(path)).collect();
    let include_dirs = arguments.include.iter().map(|directory| root.join(directory)).collect();
    let options = Options { include_dirs, defines: arguments.defines, ..Options::default() };
    let (contract, diagnostics) = Contract::load(&paths, &options);

    // This is how stable Rust learns that a macro has read a file.
    let track = |file: &PathBuf| format!("const _: &[u8] = ::core::include_bytes!({:?});", file.to_string_lossy());
    let mut output = tokens(&contract.files.iter().map(track).collect::<String>());
    if diagnostics.is_empty() {
        output.extend(tokens(&emit::rust_for_macro(
            &contract,
            &emit::RustOptions { plain_arrays: arguments.plain_arrays },
        )));
    }
    let prefix = format!("{}{MAIN_SEPARATOR}", root.display());
    for (index, diagnostic) in diagnostics.iter().take(MAX_ERRORS).enumerate() {
        let listed = paths.iter().position(|path| *path == diagnostic.file);
        let span = listed.map_or_else(Span::call_site, |listed| arguments.headers[listed].1);
        let error = Error(diagnostic.to_string().replace(&prefix, ""), span);
        output.extend(error.to_tokens());
        if index == 0 {
            output.extend(fallback::stand_ins(&contract, &error));
        }
    }
    Ok(output)
}

fn tokens(code: &str) -> TokenStream {
    code.parse().expect("the generated code is made of valid tokens")
}
