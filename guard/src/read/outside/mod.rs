//! Reads the sources that a program outside the guard compiles: Slang, HLSL, and whatever a `[[command]]` takes.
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

use shaderpact_contract::{Block, Member, Shader, Source, Type};

pub(crate) use self::build::OutsideBuild;
pub(crate) use self::compiler::{Compiler, Unavailable};
pub(crate) use self::entries::split_stage;
pub(crate) use self::imports::is_prelude;
pub(crate) use self::memo::Memo;
pub(crate) use self::process::{find_program, identity};
use super::token::{self, Token};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Language {
    Slang,
    Hlsl,
}

/// Whether a file that has an extension of GLSL holds HLSL: it has no `#version`, and has what GLSL cannot.
pub(crate) fn is_hlsl(source: &Source) -> bool {
    let code = || token::glsl_with_comments(source).filter(Token::is_code).map(|word| word.text);
    if code().take(2).eq(["#", "version"]) {
        return false;
    }
    let is_telling = |pair: &[&str]| match pair {
        ["[", "vk"] | [":", "register"] => true,
        [":", semantic] => semantic.get(..3).is_some_and(|start| start.eq_ignore_ascii_case("SV_")),
        ["[", "numthreads" | "shader" | "maxvertexcount" | "domain"] => true,
        _ => pair[0] == "cbuffer",
    };
    let words: Vec<&str> = code().collect();
    let has_semantic = |four: &[&str]| matches!(four, [")", ":", _, "{"]);
    words.windows(2).any(is_telling) || words.windows(4).any(has_semantic)
}

/// The blocks with a vector that DXC would pack closer than `slangc`, standing in for it, has. Each has that member.
pub(crate) fn packed_otherwise_by_dxc<'a>(
    compiler: &Compiler,
    shader: &'a Shader,
) -> impl Iterator<Item = (&'a Block, &'a str)> {
    let blocks = if compiler.may_differ_from_dxc() { &shader.blocks[..] } else { &[] };
    blocks.iter().filter_map(|variable| Some((&variable.block, relaxed_vector(&variable.block.members)?)))
}

/// DXC aligns a vector only as its components, unless it would then cross a multiple of 16 bytes.
fn relaxed_vector(members: &[Member]) -> Option<&str> {
    let moves = |pair: &&[Member]| match (&pair[0].ty, &pair[1].ty) {
        (Type::Scalar(_) | Type::Vector(..), Type::Vector(scalar, _)) => {
            let start = pair[0].end().next_multiple_of(scalar.size().into());
            start < pair[1].offset.into() && start % 16 + u64::from(pair[1].ty.size()) <= 16
        }
        _ => false,
    };
    members.windows(2).find(moves).map(|pair| &*pair[1].name).or_else(|| {
        members.iter().find_map(|member| match member.ty.innermost() {
            Type::Struct(inner) => relaxed_vector(&inner.members),
            _ => None,
        })
    })
}
