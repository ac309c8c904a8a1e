//! What the macro expands to after a fault.

use std::collections::BTreeSet;

use proc_macro::{Delimiter, Group, Span, TokenStream, TokenTree};
use shaderpact_contract::Contract;

use crate::tokens;

pub struct Error {
    pub message: String,
    /// The argument that the message is about.
    pub span: Span,
}

impl Error {
    /// An error that is about no single argument.
    pub fn of_call(message: impl Into<String>) -> Self {
        Self { message: message.into(), span: Span::call_site() }
    }

    /// A call of `compile_error!`.
    pub fn to_tokens(&self) -> TokenStream {
        let place = |mut token: TokenTree| {
            token.set_span(self.span);
            token
        };
        tokens(&format!("::core::compile_error! {{ {:?} }}", self.message)).into_iter().map(place).collect()
    }
}

/// Declares every name that the headers might have given, so that rustc reports nothing about their uses.
///
/// They have a type that does not exist. rustc does not report that either, because the module repeats `error`, and
/// it shows the two equal errors as one.
pub fn placeholders(contract: &Contract, error: &Error) -> TokenStream {
    let mut names: BTreeSet<&str> = contract.constants.iter().map(|constant| &*constant.name).collect();
    names.extend(contract.structs.iter().map(|declared| &*declared.name));
    names.extend(contract.blocks.iter().map(|block| &*block.name));
    names.extend(contract.composites.iter().map(|composite| &*composite.name));
    names.extend(contract.enums.iter().map(|enumeration| &*enumeration.name));
    names.extend(contract.skipped.iter().map(|skipped| &*skipped.name));
    names.retain(|name| !matches!(*name, "_" | "crate" | "self" | "Self" | "super" | "as_usize"));
    let suffixed = |name| {
        ["", "Element", "Members", "Owned", "Std140", "Std430", "Scalar"].map(|suffix| format!("{name}{suffix}"))
    };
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
