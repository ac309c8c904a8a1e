//! Collects the items of a file, scope by scope.

use std::mem;
use std::ops::Range;
use std::sync::Arc;

use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{FnArg, GenericParam, Ident, ImplItem, ReturnType, Stmt, UseTree};

use super::expressions::name_of;
use super::{
    Argument, Attributes, Definition, Expr, Field, Impl, Item, ItemKind, Parameter, Path, Scope, TypeExpr, Variant,
    Visibility,
};

pub(super) fn scopes(file: &syn::File, text: &str) -> Vec<Scope> {
    let scopes = vec![Scope { attributes: Attributes::new(&file.attrs), ..Scope::default() }];
    let mut collector = Collector { text, scopes, current: 0, label: String::new(), inherited: Attributes::default() };
    file.items.iter().for_each(|item| collector.visit_item(item));
    collector.scopes
}

pub(super) struct Collector<'a> {
    text: &'a str,
    scopes: Vec<Scope>,
    current: usize,
    /// The [`Scope::label`] for a scope that starts here.
    label: String,
    /// The attributes of the functions, `impl`s and macro calls between the current scope and here.
    inherited: Attributes,
}

impl Collector<'_> {
    pub fn add(&mut self, name: &Ident, visibility: &syn::Visibility, attributes: Attributes, kind: ItemKind) {
        self.push(name_of(name), name.span().byte_range(), visibility, attributes, kind);
    }

    pub fn add_unnamed(&mut self, span: Range<usize>, kind: ItemKind) {
        self.push(String::new(), span, &syn::Visibility::Inherited, Attributes::default(), kind);
    }

    fn push(
        &mut self,
        name: String,
        span: Range<usize>,
        visibility: &syn::Visibility,
        mut attributes: Attributes,
        kind: ItemKind,
    ) {
        let visibility = match visibility {
            syn::Visibility::Public(_) => Visibility::Public,
            syn::Visibility::Restricted(restricted) if !restricted.path.is_ident("self") => Visibility::Crate,
            _ => Visibility::Private,
        };
        attributes.0.extend_from_slice(&self.inherited.0);
        let scope = &mut self.scopes[self.current];
        scope.by_name.entry(name.clone()).or_default().push(scope.items.len());
        scope.items.push(Arc::new(Item { name, span, visibility, attributes, kind }));
    }

    /// Runs `collect`, and adds the attributes to every item that it adds.
    pub fn with_attributes(&mut self, attributes: Attributes, collect: impl FnOnce(&mut Self)) {
        let length = self.inherited.0.len();
        self.inherited.0.extend(attributes.0);
        collect(self);
        self.inherited.0.truncate(length);
    }

    fn with_conditions(&mut self, attributes: &[syn::Attribute], collect: impl FnOnce(&mut Self)) {
        self.with_attributes(Attributes::new(attributes).conditions(), collect);
    }

    fn with_label(&mut self, name: &str, collect: impl FnOnce(&mut Self)) {
        let length = self.label.len();
        self.label.extend([if length == 0 { "" } else { "::" }, name]);
        collect(self);
        self.label.truncate(length);
    }

    /// Runs `collect` in a new scope. The item that was added last must refer to that scope.
    fn in_new_scope(&mut self, collect: impl FnOnce(&mut Self)) {
        let outer = mem::replace(&mut self.current, self.scopes.len());
        self.scopes.push(Scope { label: self.label.clone(), ..Scope::default() });
        collect(self);
        self.current = outer;
    }

    pub fn field(&self, name: Option<&Ident>, attributes: Attributes, ty: &syn::Type) -> Field {
        let written = ty.span().byte_range();
        Field {
            name: name.map(name_of).unwrap_or_default(),
            span: name.map_or(written.clone(), |name| name.span().byte_range()),
            attributes,
            ty: TypeExpr::new(ty),
            spelling: self.text[written].split_whitespace().collect::<Vec<_>>().join(" "),
        }
    }

    fn fields<'f>(&self, fields: impl IntoIterator<Item = &'f syn::Field>) -> Vec<Field> {
        let field = |field: &syn::Field| self.field(field.ident.as_ref(), Attributes::new(&field.attrs), &field.ty);
        fields.into_iter().map(field).collect()
    }

    fn variant(&self, variant: &syn::Variant) -> Variant {
        Variant {
            name: name_of(&variant.ident),
            span: variant.ident.span().byte_range(),
            attributes: Attributes::new(&variant.attrs),
            fields: self.fields(&variant.fields),
            discriminant: variant.discriminant.as_ref().map(|(_, value)| Expr::new(value)),
        }
    }

    fn imports(&mut self, prefix: Path, tree: &UseTree, visibility: &syn::Visibility) {
        let (ident, new_name) = match tree {
            UseTree::Path(path) => return self.imports(prefix.join(name_of(&path.ident)), &path.tree, visibility),
            UseTree::Group(group) => {
                return group.items.iter().for_each(|tree| self.imports(prefix.clone(), tree, visibility));
            }
            UseTree::Glob(_) if prefix.segments.is_empty() => return,
            UseTree::Glob(_) => {
                return self.push(String::new(), 0..0, visibility, Attributes::default(), ItemKind::Glob(prefix));
            }
            UseTree::Name(name) => (&name.ident, None),
            UseTree::Rename(rename) => (&rename.ident, Some(name_of(&rename.rename))),
        };
        let path = if ident == "self" && !prefix.segments.is_empty() { prefix } else { prefix.join(name_of(ident)) };
        let name = new_name.unwrap_or_else(|| path.last().name.clone());
        self.push(name, 0..0, visibility, Attributes::default(), ItemKind::Import(path));
    }

    fn function(&mut self, signature: &syn::Signature, body: &syn::Block) {
        self.with_label(&name_of(&signature.ident), |this| this.visit_block(body));
    }

    fn associated(&mut self, head: &Arc<Impl>, item: &ImplItem) {
        let kind = |definition| ItemKind::Associated(Arc::clone(head), definition);
        match item {
            ImplItem::Const(it) => {
                self.add(&it.ident, &it.vis, Attributes::new(&it.attrs), kind(Definition::constant(&it.ty, &it.expr)));
            }
            ImplItem::Fn(it) => self.with_conditions(&it.attrs, |this| {
                if let Some(definition) = Definition::function(&it.sig, &it.block) {
                    this.add(&it.sig.ident, &it.vis, Attributes::default(), kind(definition));
                }
                this.function(&it.sig, &it.block);
            }),
            _ => {}
        }
    }
}

impl Visit<'_> for Collector<'_> {
    fn visit_item(&mut self, item: &syn::Item) {
        let (name, visibility, attributes, kind) = match item {
            syn::Item::Struct(it) => {
                (&it.ident, &it.vis, &it.attrs, ItemKind::Struct(parameters(&it.generics), self.fields(&it.fields)))
            }
            syn::Item::Union(it) => {
                let fields = self.fields(&it.fields.named);
                (&it.ident, &it.vis, &it.attrs, ItemKind::Union(parameters(&it.generics), fields))
            }
            syn::Item::Enum(it) => {
                let variants = it.variants.iter().map(|variant| self.variant(variant)).collect();
                (&it.ident, &it.vis, &it.attrs, ItemKind::Enum(parameters(&it.generics), variants))
            }
            syn::Item::Type(it) => {
                (&it.ident, &it.vis, &it.attrs, ItemKind::Alias(parameters(&it.generics), TypeExpr::new(&it.ty)))
            }
            syn::Item::Const(it) => {
                self.with_conditions(&it.attrs, |this| this.visit_expr(&it.expr));
                (&it.ident, &it.vis, &it.attrs, ItemKind::Value(Definition::constant(&it.ty, &it.expr)))
            }
            syn::Item::Static(it) if matches!(it.mutability, syn::StaticMutability::None) => {
                (&it.ident, &it.vis, &it.attrs, ItemKind::Value(Definition::constant(&it.ty, &it.expr)))
            }
            syn::Item::ExternCrate(it) => {
                let name = it.rename.as_ref().map_or(&it.ident, |(_, name)| name);
                (name, &it.vis, &it.attrs, ItemKind::ExternCrate(name_of(&it.ident)))
            }
            syn::Item::Mod(it) => {
                let scope = it.content.as_ref().map(|_| self.scopes.len());
                self.add(&it.ident, &it.vis, Attributes::new(&it.attrs), ItemKind::Module(scope));
                let Some((_, items)) = &it.content else { return };
                return self.with_label(&name_of(&it.ident), |this| {
                    this.in_new_scope(|this| items.iter().for_each(|item| this.visit_item(item)));
                });
            }
            syn::Item::Use(it) => {
                let start = Path { is_global: it.leading_colon.is_some(), segments: Vec::new() };
                return self.with_conditions(&it.attrs, |this| this.imports(start, &it.tree, &it.vis));
            }
            syn::Item::Fn(it) if it.attrs.iter().any(|attribute| attribute.path().is_ident("proc_macro_attribute")) => {
                (&it.sig.ident, &it.vis, &it.attrs, ItemKind::AttributeMacro)
            }
            syn::Item::Fn(it) => {
                self.with_conditions(&it.attrs, |this| this.function(&it.sig, &it.block));
                let Some(definition) = Definition::function(&it.sig, &it.block) else { return };
                (&it.sig.ident, &it.vis, &it.attrs, ItemKind::Value(definition))
            }
            syn::Item::Impl(it) => {
                let ty = TypeExpr::new(&it.self_ty);
                let head = Arc::new(Impl { parameters: parameters(&it.generics), ty, is_trait: it.trait_.is_some() });
                let collect = |this: &mut Self| it.items.iter().for_each(|item| this.associated(&head, item));
                return self.with_conditions(&it.attrs, collect);
            }
            syn::Item::Trait(it) => return self.with_conditions(&it.attrs, |this| visit::visit_item_trait(this, it)),
            syn::Item::Macro(it) if it.ident.is_none() => {
                return self.with_conditions(&it.attrs, |this| this.macro_call(&it.mac));
            }
            _ => return,
        };
        self.add(name, visibility, Attributes::new(attributes), kind);
    }

    fn visit_trait_item_fn(&mut self, function: &syn::TraitItemFn) {
        if let Some(body) = &function.default {
            self.with_conditions(&function.attrs, |this| this.function(&function.sig, body));
        }
    }

    fn visit_block(&mut self, block: &syn::Block) {
        let declares = |statement: &Stmt| match statement {
            Stmt::Item(_) => true,
            Stmt::Macro(call) => Self::may_declare(&call.mac),
            _ => false,
        };
        if block.stmts.iter().any(declares) {
            self.add_unnamed(0..0, ItemKind::Block(self.scopes.len()));
            self.in_new_scope(|this| visit::visit_block(this, block));
        } else {
            visit::visit_block(self, block);
        }
    }

    fn visit_expr_block(&mut self, block: &syn::ExprBlock) {
        self.with_conditions(&block.attrs, |this| this.visit_block(&block.block));
    }

    fn visit_stmt_macro(&mut self, call: &syn::StmtMacro) {
        if Self::may_declare(&call.mac) {
            self.with_conditions(&call.attrs, |this| this.macro_call(&call.mac));
        }
    }
}

fn parameters(generics: &syn::Generics) -> Vec<Parameter> {
    let parameter = |parameter: &GenericParam| match parameter {
        GenericParam::Lifetime(_) => None,
        GenericParam::Type(it) => Some(Parameter {
            name: name_of(&it.ident),
            ty: None,
            default: it.default.as_ref().map(|(_, ty)| Argument::Type(TypeExpr::new(ty))),
        }),
        GenericParam::Const(it) => Some(Parameter {
            name: name_of(&it.ident),
            ty: Some(TypeExpr::new(&it.ty)),
            default: it.default.as_ref().map(|(_, value)| Argument::Const(Expr::new(value))),
        }),
    };
    generics.params.iter().filter_map(parameter).collect()
}

impl Definition {
    pub(super) fn constant(ty: &syn::Type, value: &syn::Expr) -> Self {
        Self { parameters: Vec::new(), inputs: None, ty: TypeExpr::new(ty), body: Expr::new(value) }
    }

    /// The definition of a function, if it is a `const fn` that returns a value.
    fn function(signature: &syn::Signature, body: &syn::Block) -> Option<Self> {
        signature.constness?;
        let ReturnType::Type(_, ty) = &signature.output else { return None };
        let input = |input: &FnArg| match input {
            FnArg::Receiver(_) => Some(("self".to_owned(), TypeExpr::Path(Path::of("Self")))),
            FnArg::Typed(typed) => match &*typed.pat {
                syn::Pat::Ident(name) => Some((name_of(&name.ident), TypeExpr::new(&typed.ty))),
                _ => None,
            },
        };
        Some(Self {
            parameters: parameters(&signature.generics),
            inputs: Some(signature.inputs.iter().map(input).collect::<Option<_>>()?),
            ty: TypeExpr::new(ty),
            body: Expr::of_body(body),
        })
    }
}
