//! Uniform, storage, push-constant and buffer-reference blocks.

use super::members::refuse_open_arrays;
use super::qualifiers::{Qualifiers, Storage};
use super::scope::Meaning;
use super::{Parser, comments};
use crate::fault::Fault;
use crate::layout::{Field, Placed};
use crate::{Block, BlockKind, Length, MatrixOrder, Packing, Span, Token, TokenKind};

/// What a block gets if it does not say: Vulkan's defaults, until a line such as `layout(scalar) buffer;`.
pub(super) struct Defaults {
    pub uniform: (Packing, MatrixOrder),
    pub buffer: (Packing, MatrixOrder),
}

impl Default for Defaults {
    fn default() -> Self {
        Self {
            uniform: (Packing::Std140, MatrixOrder::ColumnMajor),
            buffer: (Packing::Std430, MatrixOrder::ColumnMajor),
        }
    }
}

impl Defaults {
    pub fn update(&mut self, qualifiers: &Qualifiers<'_>) -> Result<(), Fault> {
        let default = match qualifiers.storage {
            Storage::Uniform => &mut self.uniform,
            Storage::Buffer => &mut self.buffer,
            Storage::Const | Storage::Other => return Ok(()),
        };
        *default = (qualifiers.packing.unwrap_or(default.0), qualifiers.order.unwrap_or(default.1));
        qualifiers.refuse_unknown()
    }
}

impl Parser<'_> {
    /// Reads from the opening brace to the closing one.
    pub(super) fn block(
        &mut self,
        first: Span,
        name: &str,
        token: Token,
        qualifiers: &Qualifiers<'_>,
    ) -> Result<(), Fault> {
        if !self.scope.is_new(self.text, &token)? {
            return self.cursor.skip();
        }
        let doc = comments::doc(self.text, self.comments_of_aggregate(first));
        // A buffer reference may point to its own kind.
        self.scope.declare(name, token, if qualifiers.buffer_reference { Meaning::Reference } else { Meaning::Block });
        match self.members(name)?.and_then(|fields| self.lay_out_block(name, token, qualifiers, fields)) {
            Ok(block) => {
                // Without an instance name, the members are global names.
                for member in block.members.iter().filter(|_| block.instance.is_none() && block.address_align.is_none())
                {
                    self.scope.declare_if_unknown(&member.name, token, Meaning::Variable);
                }
                self.contract.blocks.push(Block { doc, ..block });
            }
            Err(fault) => self.fail(name, token, fault),
        }
        Ok(())
    }

    fn lay_out_block(
        &mut self,
        name: &str,
        token: Token,
        qualifiers: &Qualifiers<'_>,
        mut fields: Vec<Field>,
    ) -> Result<Block, Fault> {
        qualifiers.refuse_unknown()?;
        let is_buffer = qualifiers.storage == Storage::Buffer;
        refuse_open_arrays(&fields, is_buffer)?;
        let (default_packing, default_order) = if is_buffer { self.defaults.buffer } else { self.defaults.uniform };
        let (kind, default_packing) = match qualifiers {
            Qualifiers { push_constant: true, .. } => (BlockKind::Push, Packing::Std430),
            Qualifiers { shader_record: true, .. } => (BlockKind::ShaderRecord, Packing::Std430),
            Qualifiers { buffer_reference: true, .. } => (BlockKind::Reference, default_packing),
            _ => (if is_buffer { BlockKind::Storage } else { BlockKind::Uniform }, default_packing),
        };
        let packing = qualifiers.packing.unwrap_or(default_packing);
        let block_align = self.scope.alignment(qualifiers.align)?;
        // glslang ignores `align` in a block that takes its packing from a default, and its bytes are the ones to match.
        let aligns = qualifiers.packing.is_some() || matches!(kind, BlockKind::Push | BlockKind::ShaderRecord);
        for field in &mut fields {
            field.align = field.align.or(block_align).filter(|_| aligns);
        }
        let mut set = qualifiers.binding.map(|_| 0);
        let mut binding = None;
        let mut depends_on = Vec::new();
        for (slot, value, what) in
            [(&mut set, qualifiers.set, "a set"), (&mut binding, qualifiers.binding, "a binding")]
        {
            if let Some(value) = value {
                let (number, names) = self.scope.slot(value, what)?;
                *slot = number;
                depends_on.extend(names);
            }
        }
        let address_align = self.scope.alignment(qualifiers.address_align)?;
        let Placed { members, end, align } =
            self.layouts.place(&fields, packing, qualifiers.order.unwrap_or(default_order))?;
        let mut after_instance = self.cursor;
        let instance = after_instance.is(TokenKind::Identifier).then(|| after_instance.take().to_owned());
        Ok(Block {
            name: name.to_owned(),
            instance,
            doc: String::new(),
            location: self.text.location(token.place()),
            kind,
            packing,
            set,
            binding,
            count: self.times_lengths(Length::Fixed(1), after_instance),
            depends_on,
            members,
            size: end,
            align,
            address_align: (kind == BlockKind::Reference).then(|| address_align.unwrap_or(16)),
        })
    }
}
