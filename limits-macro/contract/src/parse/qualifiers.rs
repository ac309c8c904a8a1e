//! The storage and layout qualifiers before a type.

use super::scope::{Derived, Scope};
use crate::cursor::Cursor;
use crate::fault::{Cause, Fault};
use crate::{MatrixOrder, Packing, Span};

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Storage {
    Const,
    Uniform,
    Buffer,
    /// An input, an output or a variable: nothing that the host lays out.
    #[default]
    Other,
}

/// The qualifiers of one declaration. Their values are left as tokens, since most declarations are skipped.
#[derive(Clone, Copy, Default)]
pub(super) struct Qualifiers<'a> {
    pub storage: Storage,
    pub packing: Option<Packing>,
    /// A word in `layout(…)` that has no value and is none of the others here, such as `packed` or `rgba8`.
    pub unknown: Option<(&'a str, Span)>,
    pub order: Option<MatrixOrder>,
    pub push_constant: bool,
    pub buffer_reference: bool,
    pub shader_record: bool,
    pub constant_id: Option<Cursor<'a>>,
    pub set: Option<Cursor<'a>>,
    pub binding: Option<Cursor<'a>>,
    pub offset: Option<Cursor<'a>>,
    pub align: Option<Cursor<'a>>,
    pub address_align: Option<Cursor<'a>>,
}

impl<'a> Qualifiers<'a> {
    pub fn read(cursor: &mut Cursor<'a>) -> Result<Self, Fault> {
        let mut this = Self::default();
        loop {
            match cursor.peek() {
                "const" => this.storage = Storage::Const,
                "uniform" => this.storage = Storage::Uniform,
                "buffer" => this.storage = Storage::Buffer,
                "layout" => {
                    cursor.take();
                    this.layout(cursor)?;
                    continue;
                }
                // An attribute in double brackets.
                "[" => {}
                word if word.starts_with("spirv_") && word != "spirv_type" || word == "subroutine" => {
                    cursor.at += usize::from(cursor.look(1) == "(");
                }
                word if is_qualifier(word) => {}
                _ => return Ok(this),
            }
            cursor.skip()?;
        }
    }

    fn layout(&mut self, cursor: &mut Cursor<'a>) -> Result<(), Fault> {
        cursor.expect("(")?;
        loop {
            let (name, span) = cursor.name("a layout qualifier")?;
            let value = if cursor.eat("=") { Some(cursor.expression()?) } else { None };
            match &*name.to_ascii_lowercase() {
                "row_major" => self.order = Some(MatrixOrder::RowMajor),
                "column_major" => self.order = Some(MatrixOrder::ColumnMajor),
                "push_constant" => self.push_constant = true,
                "buffer_reference" => self.buffer_reference = true,
                "shaderrecordext" | "shaderrecordnv" => self.shader_record = true,
                "constant_id" => self.constant_id = value,
                "set" => self.set = value,
                "binding" => self.binding = value,
                "offset" => self.offset = value,
                "align" => self.align = value,
                "buffer_reference_align" => self.address_align = value,
                other => match Packing::from_name(other) {
                    Some(packing) => self.packing = Some(packing),
                    None if value.is_none() => self.unknown = Some((name, span)),
                    None => {}
                },
            }
            if !cursor.eat(",") {
                return cursor.expect(")");
            }
        }
    }
}

fn is_qualifier(word: &str) -> bool {
    match word.strip_suffix("EXT").or(word.strip_suffix("NV")) {
        Some(stem) => matches!(
            stem,
            "rayPayload"
                | "rayPayloadIn"
                | "hitAttribute"
                | "callableData"
                | "callableDataIn"
                | "hitObjectAttribute"
                | "taskPayloadShared"
                | "task"
                | "perprimitive"
                | "pervertex"
                | "perview"
                | "nonuniform"
                | "tileImage"
        ),
        None => matches!(
            word,
            "in" | "out"
                | "inout"
                | "shared"
                | "attribute"
                | "varying"
                | "centroid"
                | "sample"
                | "patch"
                | "flat"
                | "smooth"
                | "noperspective"
                | "invariant"
                | "precise"
                | "precision"
                | "highp"
                | "mediump"
                | "lowp"
                | "coherent"
                | "volatile"
                | "restrict"
                | "readonly"
                | "writeonly"
                | "devicecoherent"
                | "nonprivate"
                | "queuefamilycoherent"
                | "workgroupcoherent"
                | "subgroupcoherent"
                | "shadercallcoherent"
                | "nontemporal"
                | "__explicitInterpAMD"
        ),
    }
}

impl Qualifiers<'_> {
    /// On a block or a member, an unknown word may be a macro of the includer's that changes the layout.
    pub fn refuse_unknown(&self) -> Result<(), Fault> {
        match self.unknown {
            None | Some(("descriptor_heap" | "bindless_sampler" | "bindless_image", _)) => Ok(()),
            Some((word @ ("shared" | "packed"), span)) => Err(Fault::unsupported(
                format!("the `{word}` layout is the driver's choice; use std140, std430 or scalar"),
                span,
            )),
            Some((word, span)) => Err(Fault::unknown(word, span)),
        }
    }
}

impl Scope {
    /// Evaluates a set or a binding. Gives `None` if it names something that the includer is to define.
    pub fn set_or_binding(&self, value: Cursor<'_>, what: &str) -> Result<Option<Derived<u32>>, Fault> {
        match self.integer(value, 0, || what.to_owned()) {
            Ok(number) => Ok(Some(number)),
            Err(fault) if fault.cause == Cause::UnknownName => Ok(None),
            Err(fault) => Err(fault),
        }
    }

    pub fn alignment(&self, value: Option<Cursor<'_>>) -> Result<Option<u32>, Fault> {
        let Some(value) = value else { return Ok(None) };
        match self.integer(value, 1, || "an alignment".to_owned())?.value {
            align if align.is_power_of_two() => Ok(Some(align)),
            align => {
                Err(Fault::syntax(format!("an alignment must be a power of two, but it is {align}"), value.whole()))
            }
        }
    }
}
