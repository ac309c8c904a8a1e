//! What the macro expands to after a fault.

use std::collections::BTreeSet;

use proc_macro::{Delimiter, Group, Span, TokenStream, TokenTree};
use shaderpact_contract::Contract;

use crate::tokens;

/// A message, and the argument that it is about.
pub struct Error(pub String, pub Span);

impl Error {
    /// A call of `compile_error!`.
    pub fn to_tokens(&self) -> TokenStream {
        let place = |mut token: TokenTree| {
            token.set_span(self.1);
            token
        };
        tokens(&format!("::core::compile_error! {{ {:?} }}", self.0)).into_iter().map(place).collect()
    }
}

/// Declares every name that the headers might have given, with a type that does not exist. rustc then says nothing about
/// their uses. Nor does it mention that type, beside a `compile_error!`, and it shows equal errors once.
pub fn stand_ins(contract: &Contract, error: &Error) -> TokenStream {
    let mut names: BTreeSet<&str> = contract.constants.iter().map(|constant| &*constant.name).collect();
    names.extend(contract.structs.iter().map(|declared| &*declared.name));
    names.extend(contract.blocks.iter().map(|block| &*block.name));
    names.extend(contract.composites.iter().map(|composite| &*composite.name));
    names.extend(contract.enums.iter().map(|enumeration| &*enumeration.name));
    names.extend(contract.skipped.iter().map(|skipped| &*skipped.name));
    names.retain(|name| !matches!(*name, "_" | "crate" | "self" | "Self" | "super" | "as_usize"));
    let suffixed =
        |name| ["", "Element", "Members", "Std140", "Std430", "Scalar"].map(|suffix| format!("{name}{suffix}"));
    let mut types: BTreeSet<String> = names.iter().flat_map(suffixed).collect();
    types.extend(
        ["Bool32", "Half", "ExactSize", "PushRange", "RuntimeArray", "descriptor_of", "specialization_of"]
            .map(str::to_owned),
    );

    let constants: String = names.iter().map(|name| format!("pub const r#{name}: __Fault = loop {{}};")).collect();
    let types: String = types.iter().map(|name| format!("pub type r#{name} = __Fault;")).collect();
    let mut body = error.to_tokens();
    body.extend(tokens(&format!("pub type __Fault = TheContractHasAFault; {constants} {types}")));
    body.extend(tokens(&format!("pub mod as_usize {{ use super::__Fault; {constants} }}")));

    let Some(first) = names.first() else { return TokenStream::new() };
    let mut output = tokens(&format!("pub use shaderpact_{first}::*; mod shaderpact_{first}"));
    output.extend([TokenTree::from(Group::new(Delimiter::Brace, body))]);
    output
}
