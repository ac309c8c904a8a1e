//! The [`limits!`] macro: the constants and blocks of GLSL headers, as Rust consts and `#[repr(C)]` structs.

#![forbid(unsafe_code)]

mod arguments;

use std::path::{MAIN_SEPARATOR, PathBuf};

use proc_macro::{Span, TokenStream, TokenTree};
use shaderpact_contract::{Contract, Options, emit};

use crate::arguments::{Arguments, Error};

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
    match Arguments::parse(input) {
        Ok(arguments) => expand(arguments),
        Err(error) => compile_error(&error),
    }
}

fn expand(arguments: Arguments) -> TokenStream {
    let Some(root) = std::env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from) else {
        return compile_error(&Error(
            "CARGO_MANIFEST_DIR is not set, and paths are relative to it".to_owned(),
            Span::call_site(),
        ));
    };
    let paths: Vec<PathBuf> = arguments.headers.iter().map(|(path, _)| root.join(path)).collect();
    let include_dirs = arguments.include.iter().map(|directory| root.join(directory)).collect();
    let (contract, diagnostics) =
        Contract::load(&paths, &Options { include_dirs, defines: arguments.defines, ..Options::default() });

    // What is intact is declared even after a fault, so that the code which uses it raises no further errors.
    let mut code = emit::rust_for_macro(&contract, &emit::RustOptions { plain_arrays: arguments.plain_arrays });
    // This is how stable Rust learns that a macro has read a file.
    code.extend(
        contract
            .files
            .iter()
            .map(|file| format!("const _: &[u8] = ::core::include_bytes!({:?});", file.to_string_lossy())),
    );
    let mut output = tokens(&code);

    let prefix = format!("{}{MAIN_SEPARATOR}", root.display());
    for diagnostic in diagnostics {
        let listed = paths.iter().position(|path| *path == diagnostic.file);
        let span = listed.map_or_else(Span::call_site, |index| arguments.headers[index].1);
        output.extend(compile_error(&Error(diagnostic.to_string().replace(&prefix, ""), span)));
    }
    output
}

fn tokens(code: &str) -> TokenStream {
    code.parse().expect("the generated code is made of valid tokens")
}

fn compile_error(Error(message, span): &Error) -> TokenStream {
    let place = |mut token: TokenTree| {
        token.set_span(*span);
        token
    };
    tokens(&format!("::core::compile_error! {{ {message:?} }}")).into_iter().map(place).collect()
}
