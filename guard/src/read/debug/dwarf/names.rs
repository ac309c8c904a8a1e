//! The scope of an entry, and the name of a type as the source writes it.

use std::rc::Rc;

use foldhash::HashMap;
use gimli::constants::*;

use super::index::EntryId;
use super::tree::{Entry, EntryTree, MAX_SCOPES, is_record, too_many_scopes};
use super::types::dimensions;
use crate::read::debug::Result;
use crate::read::debug::search::qualified;

/// How many pointers, qualifiers and arrays a spelling shows.
const MAX_DECLARATORS: u32 = 16;

#[derive(Default)]
pub struct Names {
    /// The names that unnamed types get from a typedef, a variable or a member.
    pub inferred: HashMap<EntryId, String>,
    qualified: HashMap<EntryId, Rc<str>>,
}

impl Names {
    /// The unqualified name of an entry.
    pub fn own<'a>(&self, tree: &mut EntryTree<'a>, entry: &Entry<'a>) -> Result<String> {
        let name = tree.name(entry)?;
        if !name.is_empty() {
            return Ok(name.into_owned());
        }
        let id = tree.reference(entry, DW_AT_signature)?.unwrap_or(entry.id);
        Ok(self.inferred.get(&id).cloned().unwrap_or_default())
    }

    /// The namespaces, classes and functions around its declaration. Unnamed ones are left out.
    pub fn scope<'a>(&mut self, tree: &mut EntryTree<'a>, entry: &Entry<'a>) -> Result<Rc<str>> {
        self.scope_within(tree, entry, MAX_SCOPES)
    }

    pub fn qualified<'a>(&mut self, tree: &mut EntryTree<'a>, entry: &Entry<'a>) -> Result<Rc<str>> {
        self.qualified_within(tree, entry, MAX_SCOPES)
    }

    fn scope_within<'a>(&mut self, tree: &mut EntryTree<'a>, entry: &Entry<'a>, limit: usize) -> Result<Rc<str>> {
        let declaration = tree.find_origin(entry, |_| false)?;
        let is_scope = |tag| is_record(tag) || matches!(tag, DW_TAG_namespace | DW_TAG_subprogram | DW_TAG_module);
        let Some(parent) = tree.ancestors(declaration.id)?.into_iter().rfind(|parent| is_scope(parent.tag)) else {
            return Ok("".into());
        };
        let parent = tree.entry(parent.id)?;
        self.qualified_within(tree, &parent, limit.checked_sub(1).ok_or_else(too_many_scopes)?)
    }

    fn qualified_within<'a>(&mut self, tree: &mut EntryTree<'a>, entry: &Entry<'a>, limit: usize) -> Result<Rc<str>> {
        if let Some(known) = self.qualified.get(&entry.id) {
            return Ok(known.clone());
        }
        let name: Rc<str> = qualified(&self.scope_within(tree, entry, limit)?, &self.own(tree, entry)?).into();
        self.qualified.insert(entry.id, name.clone());
        Ok(name)
    }

    /// The type of a member as the source would write it. It is empty for a type that has no name.
    pub fn spelling<'a>(&mut self, tree: &mut EntryTree<'a>, member: &Entry<'a>) -> Result<String> {
        self.spell_type_of(tree, member, MAX_DECLARATORS)
    }

    fn spell_type_of<'a>(&mut self, tree: &mut EntryTree<'a>, entry: &Entry<'a>, limit: u32) -> Result<String> {
        let Some(ty) = tree.type_of(entry)? else { return Ok("void".to_owned()) };
        let name = tree.name(&ty)?;
        if !name.is_empty() {
            // rustc records the module that defines a type, which is seldom the path by which users name it.
            return Ok(if ty.unit.is_rust() { name.into_owned() } else { self.qualified(tree, &ty)?.to_string() });
        }
        let has_no_name = is_record(ty.tag()) || matches!(ty.tag(), DW_TAG_enumeration_type | DW_TAG_subroutine_type);
        let inner = if has_no_name || limit == 0 { String::new() } else { self.spell_type_of(tree, &ty, limit - 1)? };
        Ok(match ty.tag() {
            _ if inner.is_empty() => inner,
            DW_TAG_ptr_to_member_type => String::new(),
            DW_TAG_pointer_type => inner + "*",
            DW_TAG_reference_type => inner + "&",
            DW_TAG_rvalue_reference_type => inner + "&&",
            DW_TAG_const_type if inner.ends_with('*') => inner + " const",
            DW_TAG_const_type if !inner.starts_with("const ") => format!("const {inner}"),
            DW_TAG_array_type => {
                let lengths = dimensions(tree, &ty)?.into_iter().map(|length| length.map(|n| n.to_string()));
                let lengths = lengths.map(Option::unwrap_or_default);
                if ty.unit.is_rust() {
                    lengths.rfold(inner, |element, length| format!("[{element}; {length}]"))
                } else {
                    lengths.fold(inner, |element, length| format!("{element}[{length}]"))
                }
            }
            _ => inner,
        })
    }
}
