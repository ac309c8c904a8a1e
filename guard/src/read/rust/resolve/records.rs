//! Lays out structs, unions and enums by their `repr` or their derives.

use std::sync::Arc;

use shaderpact_contract::{Member, Packing, Scalar, Struct, Type, UnknownLayout};

use super::layout::{Layout, LayoutResult, LayoutRules, checked_size, round_up};
use super::macros::may_be_rewritten;
use super::modules::{ItemId, ModuleId, depends_on_cfg};
use super::types::{Context, TypeId};
use super::{Resolved, Resolver};
use crate::read::rust::syntax::{Attribute, Attributes, Field, ItemKind, Variant};
use crate::read::{MAX_MEMBERS, too_many_members};

/// What the attributes of a type or a field say of its layout.
#[derive(Default)]
pub(super) struct Representation {
    pub is_c: bool,
    pub is_transparent: bool,
    pub integer: Option<Scalar>,
    align: Option<u32>,
    packed: Option<u32>,
    size: Option<u32>,
    pub derives: Vec<String>,
}

impl Representation {
    /// Whether the type has a derive that uploads it under these rules.
    pub fn follows(&self, rules: LayoutRules) -> bool {
        /// The derives of bytemuck, zerocopy and vulkano that let a value be viewed as its bytes.
        const BYTE_CASTS: [&str; 5] = ["Pod", "NoUninit", "IntoBytes", "AsBytes", "BufferContents"];
        let names: &[&str] = if rules == LayoutRules::Rustc { &BYTE_CASTS } else { &[rules.derive()] };
        self.derives.iter().any(|derive| names.contains(&&**derive))
    }
}

/// What to make of a `repr(transparent)` struct.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Transparent {
    /// A struct with one member.
    Keep,
    /// The type of that member.
    Unwrap,
}

/// Places the members of a struct one after another, or those of a union all at offset 0.
struct StructBuilder {
    is_union: bool,
    packed: Option<u32>,
    members: Vec<Member>,
    end: u32,
    align: u32,
    nesting: usize,
    member_count: u64,
    assumption: Option<String>,
}

impl StructBuilder {
    fn new(is_union: bool, packed: Option<u32>, align: u32) -> Self {
        Self { is_union, packed, members: Vec::new(), end: 0, align, nesting: 0, member_count: 0, assumption: None }
    }

    /// Gives the member its offset and its type.
    fn add(&mut self, member: Member, layout: Layout) -> LayoutResult<()> {
        let align = layout.align.min(self.packed.unwrap_or(u32::MAX));
        let offset = if self.is_union { 0 } else { round_up(self.end, align)? };
        self.end = self.end.max(checked_size(u64::from(offset) + u64::from(layout.size))?);
        self.align = self.align.max(align);
        self.assumption = self.assumption.take().or(layout.assumption.clone());
        if layout.size > 0 || layout.is_unsized() {
            self.member_count += layout.member_count + 1;
            self.nesting = self.nesting.max(layout.nesting + 1);
            self.members.push(Member { offset, ty: layout.ty, ..member });
        }
        Ok(())
    }

    fn add_named(&mut self, name: &str, layout: Layout) -> LayoutResult<()> {
        self.add(Member::new(name, 0, layout.ty.clone()), layout)
    }

    fn finish(self, template: &Struct) -> LayoutResult<Layout> {
        if self.member_count > MAX_MEMBERS {
            return Err(UnknownLayout::Unresolved(too_many_members()));
        }
        let size = round_up(self.end, self.align)?;
        let body = Struct { members: self.members, size, align: self.align, ..template.clone() };
        Ok(Layout {
            nesting: self.nesting,
            member_count: self.member_count,
            assumption: self.assumption,
            ..Layout::new(Type::Struct(Arc::new(body)), size, self.align)
        })
    }
}

impl Resolver<'_> {
    /// Reads the attributes of the type or field called `name`.
    pub(super) fn representation(
        &self,
        module: ModuleId,
        name: &str,
        attributes: &Attributes,
    ) -> Resolved<Representation> {
        let mut repr = Representation::default();
        for (condition, attribute) in &attributes.0 {
            let affects_layout = match attribute {
                Attribute::Cfg(_) | Attribute::Path(_) | Attribute::HelperOrMacro(_) | Attribute::MacroUse => continue,
                Attribute::Derive(derive) => LayoutRules::DERIVED.iter().any(|rules| rules.derive() == derive),
                _ => true,
            };
            match self.holds(module, condition) {
                Ok(true) => {}
                Err(option) if affects_layout => {
                    return Err(depends_on_cfg(&format!("the layout of `{name}`"), &option));
                }
                _ => continue,
            }
            match attribute {
                Attribute::Repr(word, number) => match &**word {
                    "C" => repr.is_c = true,
                    "transparent" => repr.is_transparent = true,
                    "Rust" => {}
                    "align" => repr.align = repr.align.max(*number),
                    "packed" => repr.packed = Some(number.unwrap_or(1)),
                    _ => {
                        repr.integer =
                            Some(self.scalar_named(word).ok_or_else(|| format!("`repr({word})` is not known"))?)
                    }
                },
                Attribute::Derive(derive) => repr.derives.push(derive.clone()),
                Attribute::FieldAlign(align) => repr.align = Some(*align),
                Attribute::FieldSize(size) => repr.size = Some(*size),
                Attribute::Macro(call) => return Err(may_be_rewritten(name, call)),
                Attribute::Cfg(_) | Attribute::Path(_) | Attribute::HelperOrMacro(_) | Attribute::MacroUse => {}
            }
        }
        Ok(repr)
    }

    /// The layout of a declared type, as a member of another.
    pub(super) fn declared(
        &mut self,
        ty: TypeId,
        id: ItemId,
        arguments: &[TypeId],
        rules: LayoutRules,
    ) -> LayoutResult<Layout> {
        let item = self.item(id);
        if self.structs_in_progress.contains(&ty) {
            return Err(UnknownLayout::Unresolved(format!("`{}` holds itself", item.name)));
        }
        self.structs_in_progress.push(ty);
        let layout = self.record(id, arguments, rules, Transparent::Unwrap);
        self.structs_in_progress.pop();
        layout
    }

    /// Lays out a struct, a union or an enum.
    pub(super) fn record(
        &mut self,
        id: ItemId,
        arguments: &[TypeId],
        rules: LayoutRules,
        transparent: Transparent,
    ) -> LayoutResult<Layout> {
        let assumption = self.check_helpers(id).map_err(UnknownLayout::Unresolved)?;
        let layout = self.record_as_written(id, arguments, rules, transparent)?;
        Ok(Layout { assumption: assumption.or(layout.assumption), ..layout })
    }

    fn record_as_written(
        &mut self,
        id: ItemId,
        arguments: &[TypeId],
        rules: LayoutRules,
        transparent: Transparent,
    ) -> LayoutResult<Layout> {
        let item = self.item(id);
        let name = &item.name;
        let repr = self.representation(id.module, name, &item.attributes).map_err(UnknownLayout::Unresolved)?;
        if rules != LayoutRules::Rustc && !repr.follows(rules) {
            return Err(UnknownLayout::Unresolved(format!("`{name}` does not derive `{}`", rules.derive())));
        }
        let context = self.context_of(id, arguments);
        let template = self.template(id, rules);
        let fields = match &item.kind {
            ItemKind::Struct(_, fields) | ItemKind::Union(_, fields) => fields,
            ItemKind::Enum(_, variants) => return self.enumeration(id, variants, &repr, &context, &template),
            _ => return Err(UnknownLayout::Unresolved(format!("`{name}` is not a type"))),
        };
        let is_union = matches!(item.kind, ItemKind::Union(..));
        let mut builder = match rules {
            LayoutRules::Rustc => StructBuilder::new(is_union, repr.packed, repr.align.unwrap_or(1)),
            _ => StructBuilder::new(false, None, rules.aggregate_alignment()),
        };
        if rules == LayoutRules::Rustc && !repr.is_c && !repr.is_transparent && !fields.is_empty() {
            return Err(UnknownLayout::Unspecified(format!(
                "`{name}` has no `#[repr(C)]`, so rustc may place its members as it likes"
            )));
        }
        let members = self.members_of(fields, &context, rules)?;
        if rules == LayoutRules::Rustc
            && repr.is_transparent
            && transparent == Transparent::Unwrap
            && let Some((_, inner)) = members.iter().find(|(_, layout)| layout.size > 0)
        {
            return Ok(inner.clone());
        }
        members.into_iter().try_for_each(|(member, layout)| builder.add(member, layout))?;
        builder.finish(&template)
    }

    /// A struct with an item's name and place, and no members.
    pub(super) fn template(&self, id: ItemId, rules: LayoutRules) -> Struct {
        let item = self.item(id);
        let packing = match rules {
            LayoutRules::Std140 => Packing::Std140,
            LayoutRules::Std430 => Packing::Std430,
            LayoutRules::Rustc | LayoutRules::Encase => Packing::Explicit,
        };
        Struct { location: self.location(id.module, &item.span), packing, ..Struct::new(&item.name, Vec::new(), 0, 1) }
    }

    /// The fields that `cfg` may keep, as members that have no type or offset yet.
    pub(super) fn bare_members<'f>(&self, fields: &'f [Field], module: ModuleId) -> Vec<(&'f Field, Member)> {
        let kept = fields.iter().filter(|field| self.is_enabled(module, &field.attributes) != Ok(false));
        let member = |(position, field): (usize, &'f Field)| {
            let name = if field.name.is_empty() { position.to_string() } else { field.name.clone() };
            let bare = Member::new(&name, 0, Type::Opaque { name: field.spelling.clone(), size: 0 });
            (field, Member { spelling: field.spelling.clone(), location: self.location(module, &field.span), ..bare })
        };
        kept.enumerate().map(member).collect()
    }

    fn members_of(
        &mut self,
        fields: &[Field],
        context: &Context,
        rules: LayoutRules,
    ) -> LayoutResult<Vec<(Member, Layout)>> {
        let members = self.bare_members(fields, context.module).into_iter().map(|(field, member)| {
            let in_member = |why| format!("in member `{}`, {why}", member.name);
            match self.field(field, context, rules) {
                Ok(layout) => Ok((member, layout)),
                Err(UnknownLayout::Unspecified(why)) => Err(UnknownLayout::Unspecified(in_member(why))),
                Err(UnknownLayout::Unresolved(why)) => Err(UnknownLayout::Unresolved(in_member(why))),
            }
        });
        members.collect()
    }

    pub(super) fn field(&mut self, field: &Field, context: &Context, rules: LayoutRules) -> LayoutResult<Layout> {
        let is_enabled = self.is_enabled(context.module, &field.attributes);
        is_enabled.map_err(|option| UnknownLayout::Unresolved(depends_on_cfg("its presence", &option)))?;
        let ty = self.type_of(&field.ty, context);
        let layout = self.layout(ty, rules)?;
        if rules != LayoutRules::Encase {
            return Ok(layout);
        }
        // Any other attribute of a field belongs to some other derive.
        let mut attributes = field.attributes.clone();
        attributes.0.retain(|(_, attribute)| !matches!(attribute, Attribute::Macro(_)));
        let given = self.representation(context.module, &field.name, &attributes).map_err(UnknownLayout::Unresolved)?;
        Ok(Layout { align: given.align.unwrap_or(layout.align), size: given.size.unwrap_or(layout.size), ..layout })
    }

    /// An enum without fields is its tag. One with fields is laid out as the Rust Reference gives it under
    /// "Type layout": a union of structs, with the tag before the union under `repr(C)` and in each struct otherwise.
    fn enumeration(
        &mut self,
        id: ItemId,
        variants: &[Variant],
        repr: &Representation,
        context: &Context,
        template: &Struct,
    ) -> LayoutResult<Layout> {
        let tag = match repr.integer {
            Some(integer) => integer,
            None if repr.is_c => self.c_tag(id, variants).map_err(UnknownLayout::Unresolved)?,
            None => {
                return Err(UnknownLayout::Unspecified(format!(
                    "the enum `{}` has no `repr`, such as `#[repr(u32)]`",
                    template.name
                )));
            }
        };
        let tag = self.scalar(tag, LayoutRules::Rustc);
        let min_align = repr.align.unwrap_or(1);
        if variants.iter().all(|variant| variant.fields.is_empty()) {
            let align = tag.align.max(min_align);
            return Ok(Layout { size: round_up(tag.size, align)?, align, ..tag });
        }
        let mut union = StructBuilder::new(true, None, if repr.is_c { 1 } else { min_align });
        for variant in variants {
            let is_enabled = self.is_enabled(id.module, &variant.attributes);
            if !is_enabled
                .map_err(|option| UnknownLayout::Unresolved(depends_on_cfg(&format!("`{}`", variant.name), &option)))?
            {
                continue;
            }
            let mut builder = StructBuilder::new(false, None, 1);
            if !repr.is_c {
                builder.add_named("tag", tag.clone())?;
            }
            let members = self.members_of(&variant.fields, context, LayoutRules::Rustc)?;
            members.into_iter().try_for_each(|(member, layout)| builder.add(member, layout))?;
            union.add_named(
                &variant.name,
                builder.finish(&Struct { name: variant.name.clone(), ..template.clone() })?,
            )?;
        }
        if !repr.is_c {
            return union.finish(template);
        }
        let mut whole = StructBuilder::new(false, None, min_align);
        whole.add_named("tag", tag)?;
        whole.add_named("", union.finish(template)?)?;
        whole.finish(template)
    }

    /// The integer that rustc gives a `repr(C)` enum.
    fn c_tag(&mut self, id: ItemId, variants: &[Variant]) -> Resolved<Scalar> {
        let mut values = Vec::new();
        for (position, variant) in variants.iter().enumerate() {
            if variant.discriminant.is_some() && self.is_enabled(id.module, &variant.attributes) != Ok(false) {
                values.push(self.discriminant(id, position)?.integer()?);
            }
        }
        let is_signed = values.iter().any(|&value| value < 0);
        let fits = |&value: &i128| if is_signed { i32::try_from(value).is_ok() } else { u32::try_from(value).is_ok() };
        Ok(match (is_signed, values.iter().all(fits)) {
            (true, true) => Scalar::I32,
            (false, true) => Scalar::U32,
            (true, false) => Scalar::I64,
            (false, false) => Scalar::U64,
        })
    }
}
