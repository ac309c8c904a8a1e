//! Uniform, storage, push-constant and buffer-reference blocks.

use super::members::refuse_unsized_arrays;
use super::qualifiers::{Qualifiers, Storage};
use super::scope::Symbol;
use super::{Parser, comments};
use crate::fault::Fault;
use crate::layout::{Field, LayoutRules, Placed};
use crate::{Block, BlockKind, Length, Packing, Span, Token, TokenKind};

/// The layout of a block that names none. A line such as `layout(scalar) buffer;` changes Vulkan's defaults.
pub(super) struct Defaults {
    pub uniform: LayoutRules,
    pub buffer: LayoutRules,
}

impl Default for Defaults {
    fn default() -> Self {
        Self { uniform: LayoutRules::column_major(Packing::Std140), buffer: LayoutRules::column_major(Packing::Std430) }
    }
}

impl Defaults {
    pub fn update(&mut self, qualifiers: &Qualifiers<'_>) -> Result<(), Fault> {
        let default = match qualifiers.storage {
            Storage::Uniform => &mut self.uniform,
            Storage::Buffer => &mut self.buffer,
            Storage::Const | Storage::Other => return Ok(()),
        };
        *default = qualifiers.applied_to(*default);
        qualifiers.refuse_unknown()
    }

    fn of_block(&self, kind: BlockKind, storage: Storage) -> LayoutRules {
        let rules = if storage == Storage::Buffer { self.buffer } else { self.uniform };
        match kind {
            BlockKind::Push | BlockKind::ShaderRecord => LayoutRules { packing: Packing::Std430, ..rules },
            _ => rules,
        }
    }
}

impl Qualifiers<'_> {
    fn applied_to(&self, default: LayoutRules) -> LayoutRules {
        LayoutRules { packing: self.packing.unwrap_or(default.packing), order: self.order.unwrap_or(default.order) }
    }

    fn block_kind(&self) -> BlockKind {
        match self {
            Self { push_constant: true, .. } => BlockKind::Push,
            Self { shader_record: true, .. } => BlockKind::ShaderRecord,
            Self { buffer_reference: true, .. } => BlockKind::Reference,
            Self { storage: Storage::Buffer, .. } => BlockKind::Storage,
            _ => BlockKind::Uniform,
        }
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
        // The name is declared first, since a buffer reference may have a member of its own type.
        self.scope.declare(name, token, if qualifiers.buffer_reference { Symbol::Reference } else { Symbol::Block });
        match self.members(name)?.and_then(|fields| self.lay_out_block(name, token, qualifiers, fields)) {
            Ok(block) => {
                // Without an instance name, the members are global names.
                for member in block.members.iter().filter(|_| block.instance.is_none() && block.address_align.is_none())
                {
                    self.scope.declare_if_unknown(&member.name, token, Symbol::Variable);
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
        refuse_unsized_arrays(&fields, qualifiers.storage == Storage::Buffer)?;
        let kind = qualifiers.block_kind();
        let rules = qualifiers.applied_to(self.defaults.of_block(kind, qualifiers.storage));
        let block_align = self.scope.alignment(qualifiers.align)?;
        // glslang ignores `align` in a block that takes its packing from a default, so the host must do so too.
        let honours_align = qualifiers.packing.is_some() || matches!(kind, BlockKind::Push | BlockKind::ShaderRecord);
        for field in &mut fields {
            field.align = field.align.or(block_align).filter(|_| honours_align);
        }
        let mut depends_on = Vec::new();
        let mut evaluate = |expression, what| -> Result<Option<u32>, Fault> {
            let Some(number) = self.scope.set_or_binding(expression, what)? else { return Ok(None) };
            depends_on.extend(number.depends_on);
            Ok(Some(number.value))
        };
        let set = match qualifiers.set {
            Some(set) => evaluate(set, "a set")?,
            None => qualifiers.binding.map(|_| 0),
        };
        let binding = qualifiers.binding.map_or(Ok(None), |binding| evaluate(binding, "a binding"))?;
        let address_align = self.scope.alignment(qualifiers.address_align)?;
        let Placed { members, end, align } = self.layouts.place(&fields, rules)?;
        let mut after_instance = self.cursor;
        let instance = after_instance.is(TokenKind::Identifier).then(|| after_instance.take().to_owned());
        Ok(Block {
            name: name.to_owned(),
            instance,
            doc: String::new(),
            location: self.text.location(token.place()),
            kind,
            packing: rules.packing,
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
