//! Converts the structs and constants of the queried file to the model.

use std::collections::HashSet;
use std::sync::Arc;

use shaderpact_contract::{HostConstant, HostStruct, Member, Struct, Type};

use super::Resolver;
use super::layout::{Layout, LayoutRules, is_same_layout};
use super::modules::{ItemId, ModuleId};
use super::names::Target;
use super::records::Transparent;
use super::types::{Context, Ty, TypeId};
use crate::read::rust::LimitsCall;
use crate::read::rust::syntax::{Item, ItemKind, Path, TypeExpr};
use crate::read::{MAX_MEMBERS, make_opaque};

impl Resolver<'_> {
    pub fn structs(&mut self, names: &HashSet<&str>) -> Vec<HostStruct> {
        let mut structs = Vec::new();
        for id in self.declarations() {
            let item = self.item(id);
            let is_type = matches!(item.kind, ItemKind::Struct(..) | ItemKind::Union(..) | ItemKind::Alias(..));
            if !is_type || !names.contains(&*item.name) {
                continue;
            }
            self.steps = 0;
            let first = structs.len();
            let ty = self.instantiate(Target::Item(id), &Path::of(&item.name), &Context::new(id.module));
            match (ty.map(|ty| self.ty(ty)), &item.kind) {
                (Ok(Ty::Declared(_, arguments)), ItemKind::Alias(..)) if arguments.is_empty() => {}
                (Ok(Ty::Declared(record, arguments)), _) if self.is_project_struct(record) => {
                    structs.extend(self.layouts_of(id, record, &arguments));
                }
                (Err(why), ItemKind::Struct(parameters, _) | ItemKind::Union(parameters, _)) => {
                    let arguments = vec![self.intern(Ty::Unknown(why)); parameters.len()];
                    // The struct is generic. If its parameters occur only in `PhantomData`, its layout is still known.
                    structs.extend(self.layouts_of(id, id, &arguments));
                }
                _ => {}
            }
            if let Some(assumption) = self.take_size_assumption() {
                structs[first..].iter_mut().for_each(|found| found.assumption = Some(assumption.clone()));
            }
        }
        structs
    }

    pub fn constants(&mut self, names: &HashSet<&str>) -> Vec<HostConstant> {
        let mut constants = Vec::new();
        for id in self.declarations() {
            let item = self.item(id);
            let is_wanted = names.contains(&*item.name);
            self.steps = 0;
            let mut found = Vec::new();
            match &item.kind {
                ItemKind::Value(definition) if is_wanted && definition.inputs.is_none() => {
                    found.push((&item.name, &item.span, self.constant(id, Context::new(id.module))));
                }
                ItemKind::Associated(head, definition) if is_wanted && definition.inputs.is_none() => {
                    let context = self.impl_context(id.module, head, None);
                    found.extend(context.map(|context| (&item.name, &item.span, self.constant(id, context))));
                }
                ItemKind::Enum(_, variants) => {
                    for (position, variant) in variants.iter().enumerate() {
                        if names.contains(&*variant.name)
                            && self.is_enabled(id.module, &variant.attributes) != Ok(false)
                        {
                            found.push((&variant.name, &variant.span, self.discriminant(id, position)));
                        }
                    }
                }
                _ => {}
            }
            if self.take_size_assumption().is_some() {
                continue;
            }
            for (name, span, value) in found {
                let Some(value) = value.ok().and_then(|value| value.to_model()) else { continue };
                let scope = [&*self.scope(id.module).label, type_name(&item)];
                let scope = scope.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("::");
                constants.push(HostConstant {
                    scope,
                    name: name.clone(),
                    location: self.location(id.module, span),
                    value,
                });
            }
        }
        constants
    }

    pub fn limits_calls(&mut self) -> Vec<LimitsCall> {
        let calls = self.declarations().into_iter().filter_map(|id| {
            let item = self.item(id);
            let ItemKind::Limits(arguments) = &item.kind else { return None };
            Some(LimitsCall::new(
                arguments,
                self.location(id.module, &item.span),
                self.package_folder(id.module),
                self.reader.files,
            ))
        });
        calls.collect()
    }

    /// Also forgets the results that may rest on the assumption, so that the next item to need one meets it again.
    fn take_size_assumption(&mut self) -> Option<String> {
        let assumption = self.size_assumption.take()?;
        self.layouts.clear();
        self.values.clear();
        Some(assumption)
    }

    /// The items of the file that `cfg` may keep, in the order written.
    fn declarations(&mut self) -> Vec<ItemId> {
        let mut found = Vec::new();
        self.queried_module.into_iter().for_each(|queried_module| self.add_declarations(queried_module, &mut found));
        found
    }

    fn add_declarations(&mut self, module: ModuleId, found: &mut Vec<ItemId>) {
        for id in self.items(module) {
            found.push(id);
            if matches!(self.item(id).kind, ItemKind::Module(Some(_)) | ItemKind::Block(_))
                && let Ok(child) = self.child(id)
            {
                self.add_declarations(child, found);
            }
        }
    }

    fn is_project_struct(&self, id: ItemId) -> bool {
        let is_known_crate = self.crate_of(id.module).is_known();
        matches!(self.item(id).kind, ItemKind::Struct(..) | ItemKind::Union(..)) && !is_known_crate
    }

    /// Each layout in which the struct `id` may reach a shader. They get the name and place of `named`, which may be an
    /// alias.
    fn layouts_of(&mut self, named: ItemId, id: ItemId, arguments: &[TypeId]) -> Vec<HostStruct> {
        let item = self.item(id);
        let repr = self.representation(id.module, &item.name, &item.attributes).unwrap_or_default();
        let mut all_rules: Vec<LayoutRules> =
            LayoutRules::DERIVED.into_iter().filter(|&rules| repr.follows(rules)).collect();
        // A struct that can also be cast to bytes may be uploaded as it lies in memory.
        if all_rules.is_empty() || repr.follows(LayoutRules::Rustc) {
            all_rules.push(LayoutRules::Rustc);
        }
        let mut distinct: Vec<HostStruct> = Vec::new();
        for rules in all_rules {
            let mut body = self.template(named, rules);
            let mut unknown = None;
            let mut assumption = None;
            match self.record(id, arguments, rules, Transparent::Keep) {
                Ok(Layout { ty: Type::Struct(placed), assumption: assumed, .. }) => {
                    assumption = assumed;
                    body = Struct { members: placed.members.clone(), size: placed.size, align: placed.align, ..body };
                }
                other => {
                    body.members = self.known_members(id, arguments, rules);
                    unknown = other.err();
                }
            }
            let host_struct = HostStruct {
                scope: self.scope(named.module).label.clone(),
                body: Arc::new(body),
                unknown,
                alias_of: None,
                assumption,
            };
            if !distinct.iter().any(|earlier| have_same_layout(earlier, &host_struct)) {
                distinct.push(host_struct);
            }
        }
        distinct
    }

    /// The members of a struct that cannot be laid out. Each has its type, if that type can be laid out on its own.
    fn known_members(&mut self, id: ItemId, arguments: &[TypeId], rules: LayoutRules) -> Vec<Member> {
        let item = self.item(id);
        let (ItemKind::Struct(_, fields) | ItemKind::Union(_, fields)) = &item.kind else { return Vec::new() };
        let context = self.context_of(id, arguments);
        let members = self.bare_members(fields, id.module).into_iter();
        let mut member_count = 0;
        let typed = members.map(|(field, member)| match self.field(field, &context, rules) {
            Ok(layout) => {
                member_count += layout.member_count;
                Member { ty: layout.ty, ..member }
            }
            Err(_) => member,
        });
        let mut members: Vec<Member> = typed.collect();
        if member_count > MAX_MEMBERS {
            members.iter_mut().for_each(make_opaque);
        }
        members
    }
}

fn have_same_layout(a: &HostStruct, b: &HostStruct) -> bool {
    let [first, second] = [a, b].map(|host_struct| Type::Struct(Arc::clone(&host_struct.body)));
    let is_alike = a.unknown.is_some() == b.unknown.is_some() && a.body.packing == b.body.packing;
    is_alike && a.body.size == b.body.size && is_same_layout(&first, &second)
}

/// The name of the type that an item's constants belong to.
fn type_name(item: &Item) -> &str {
    match &item.kind {
        ItemKind::Enum(..) => &item.name,
        ItemKind::Associated(head, _) => match &head.ty {
            TypeExpr::Path(path) => &path.last().name,
            _ => "",
        },
        _ => "",
    }
}
