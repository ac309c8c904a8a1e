//! The readers. Each turns one kind of file into the model of the contract crate.
//!
//! A reader gets its text through [`shaderpact_contract::Files`], and knows nothing of rules or of the project.

pub(crate) mod cpp;
pub mod debug;
pub(crate) mod declarators;
pub(crate) mod external;
pub(crate) mod generated;
pub(crate) mod glsl;
mod kind;
pub(crate) mod names;
pub(crate) mod outline;
pub(crate) mod rust;
pub(crate) mod spirv;
pub(crate) mod token;
pub(crate) mod token_scan;
pub(crate) mod uses;
pub(crate) mod values;
pub(crate) mod waivers;
pub(crate) mod wgsl;

pub(crate) use kind::Kind;

/// The words of a compiled module, or the compiler's errors.
pub(crate) type Compilation = Result<Vec<u32>, Vec<crate::Error>>;

#[cfg(not(all(feature = "glsl", feature = "wgsl")))]
pub(crate) fn missing_feature(source: &shaderpact_contract::Source, feature: &str) -> Compilation {
    let message = format!("cannot compile it: the guard was built without its `{feature}` feature");
    Err(vec![crate::Error::in_file(crate::paths::name_of(source), message)])
}

/// How many members a host type may have at all depths. Those of a nested struct count once for each use of it, since
/// the comparison and the cache visit each use.
const MAX_MEMBERS: u64 = 1 << 16;

/// Why a type past [`MAX_MEMBERS`] is not laid out.
fn too_many_members() -> String {
    format!("it has, or holds a type that has, more than {MAX_MEMBERS} members at all depths")
}

/// Drops the type of a member of a struct past [`MAX_MEMBERS`]. Its name stays, so that the struct is still paired.
fn make_opaque(member: &mut shaderpact_contract::Member) {
    member.ty = shaderpact_contract::Type::Opaque { name: member.ty.to_string(), size: member.ty.size() };
}
