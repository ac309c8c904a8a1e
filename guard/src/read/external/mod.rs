//! Reads the sources that an external program compiles: Slang, HLSL, and whatever a `[[command]]` takes.
//!
//! The compiler alone decides layouts and bindings. The guard reads the text only for what a module does not tell:
//! which files it needs, where things are declared, its entry points and its constants.

mod build;
pub(crate) mod command;
mod compiler;
mod constants;
pub(crate) mod contract;
mod entries;
mod enums;
mod flags;
mod imports;
mod items;
mod memo;
mod messages;
mod places;
mod process;
mod staging;

use shaderpact_contract::{Block, BlockKind, Member, Shader, Source, Type};

pub(crate) use self::build::ExternalBuild;
pub(crate) use self::compiler::{Compiler, Unavailable};
pub(crate) use self::entries::split_stage;
pub(crate) use self::imports::is_prelude;
pub(crate) use self::memo::Memo;
pub(crate) use self::process::{find_program, identity};
use super::spirv::std430;
use super::token::{self, Token};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Language {
    Slang,
    Hlsl,
}

/// Whether a file with a GLSL extension holds HLSL: it has no `#version`, and has syntax that GLSL lacks.
pub(crate) fn is_hlsl(source: &Source) -> bool {
    let code = || token::glsl_with_comments(source).filter(Token::is_code).map(|token| token.text);
    if code().take(2).eq(["#", "version"]) {
        return false;
    }
    let is_hlsl_syntax = |pair: &[&str]| match pair {
        ["[", "vk"] | [":", "register"] => true,
        [":", semantic] => semantic.get(..3).is_some_and(|start| start.eq_ignore_ascii_case("SV_")),
        ["[", "numthreads" | "shader" | "maxvertexcount" | "domain"] => true,
        _ => pair[0] == "cbuffer",
    };
    let texts: Vec<&str> = code().collect();
    let has_semantic = |four: &[&str]| matches!(four, [")", ":", _, "{"]);
    texts.windows(2).any(is_hlsl_syntax) || texts.windows(4).any(has_semantic)
}

/// If `slangc` stood in for DXC, the blocks in which DXC would place a vector earlier, each with that member's name.
pub(crate) fn blocks_that_dxc_packs_differently<'a>(
    compiler: &Compiler,
    shader: &'a Shader,
) -> impl Iterator<Item = (&'a Block, &'a str)> {
    let blocks = if compiler.may_differ_from_dxc() { &shader.blocks[..] } else { &[] };
    blocks
        .iter()
        .filter_map(|variable| Some((&variable.block, relaxed_vector(&variable.block.members, variable.block.kind)?)))
}

/// The first vector that DXC would place earlier. It aligns a vector only as its components, unless the vector would
/// then cross a multiple of 16 bytes.
fn relaxed_vector(members: &[Member], kind: BlockKind) -> Option<&str> {
    let is_moved = |pair: &&[Member]| {
        let [previous, Member { ty: Type::Vector(scalar, _), .. }] = pair else { return false };
        // An array, a matrix or a struct is padded to a multiple of its own alignment.
        let padded_to = match &previous.ty {
            Type::Scalar(_) | Type::Vector(..) => 1,
            _ if kind == BlockKind::Uniform => 16,
            aggregate => std430(aggregate).align,
        };
        let start = previous.end().next_multiple_of(padded_to.max(scalar.size()).into());
        start < pair[1].offset.into() && start % 16 + u64::from(pair[1].ty.size()) <= 16
    };
    members.windows(2).find(is_moved).map(|pair| &*pair[1].name).or_else(|| {
        members.iter().find_map(|member| match member.ty.innermost() {
            Type::Struct(inner) => relaxed_vector(&inner.members, kind),
            _ => None,
        })
    })
}

#[cfg(test)]
mod tests {
    use shaderpact_contract::{Contract, Options};

    use super::*;

    /// GLSL's `std140` and `std430` place members as `slangc` does.
    fn is_moved_by_dxc(block: &str) -> bool {
        let text = format!("struct One {{ float x; }}; struct Three {{ vec3 x; }}; {block};");
        let (contract, _) = Contract::load(&["a"], &Options::in_memory(&[("a", text)]));
        relaxed_vector(&contract.blocks[0].members, contract.blocks[0].kind).is_some()
    }

    #[test]
    fn dxc_moves_a_vector_up_behind_an_array_or_a_struct_that_leaves_room() {
        assert!(is_moved_by_dxc("buffer B { float a[1]; vec3 v; }"));
        assert!(is_moved_by_dxc("buffer B { One a; vec3 v; }"));
        assert!(!is_moved_by_dxc("buffer B { float a[2]; vec3 v; }"));
        assert!(!is_moved_by_dxc("buffer B { Three a; vec2 v; }"));
        assert!(!is_moved_by_dxc("uniform B { One a; vec3 v; }"));
    }
}
