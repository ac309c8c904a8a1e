//! The macros whose meaning is known: `bitflags!`, `cfg_if!`, `include!` and `limits!`.

use std::sync::Arc;

use proc_macro2::TokenTree;
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::visit::Visit;
use syn::{Ident, LitStr, Token, braced};

use super::expressions::name_of;
use super::items::Collector;
use super::{Attribute, Attributes, Definition, Impl, IncludePath, ItemKind, Path, TypeExpr};
use crate::read::rust::cfg::Cfg;
use crate::read::rust::limits;

impl Collector<'_> {
    /// Whether a macro call among statements may declare items.
    pub fn may_declare(call: &syn::Macro) -> bool {
        let is_struct = |token: TokenTree| matches!(token, TokenTree::Ident(word) if word == "struct");
        match &*macro_name(call) {
            "bitflags" | "cfg_if" | "include" | "limits" => true,
            "quote" | "quote_spanned" | "parse_quote" | "stringify" => false,
            _ => call.tokens.clone().into_iter().any(is_struct),
        }
    }

    pub fn macro_call(&mut self, call: &syn::Macro) {
        let span = call.path.span().byte_range().start..call.bang_token.span.byte_range().end;
        // A call that does not parse is skipped, and any use of a name that it declares is then unresolved.
        _ = match &*macro_name(call) {
            "bitflags" => call.parse_body_with(|input: ParseStream| self.bitflags(input)),
            "cfg_if" => call.parse_body_with(|input: ParseStream| self.cfg_if(input)),
            "include" => call.parse_body_with(include_path).map(|path| self.add_unnamed(span, ItemKind::Include(path))),
            "limits" => {
                return limits::parse(call.tokens.clone())
                    .map_or((), |own| self.add_unnamed(span, ItemKind::Limits(own)));
            }
            name => call.parse_body().map(|body: syn::File| {
                let mut attributes = Attributes::default();
                attributes.push(Attribute::Macro(format!("{name}!")));
                self.with_attributes(attributes, |this| body.items.iter().for_each(|item| this.visit_item(item)));
            }),
        };
    }

    /// Each `struct Name: Bits { … }` is a newtype of its bits, and each flag an associated constant.
    fn bitflags(&mut self, input: ParseStream) -> syn::Result<()> {
        while !input.is_empty() {
            let attributes = Attributes::new(&input.call(syn::Attribute::parse_outer)?);
            let visibility: syn::Visibility = input.parse()?;
            let keyword = Ident::parse_any(input)?;
            let name: Ident = input.parse()?;
            input.parse::<Token![:]>()?;
            let bits: syn::Type = input.parse()?;
            if keyword == "struct" {
                let field = self.field(None, Attributes::default(), &bits);
                self.add(&name, &visibility, attributes.clone(), ItemKind::Struct(Vec::new(), vec![field]));
            }
            let ty = TypeExpr::Path(Path::of(&name_of(&name)));
            let head = Arc::new(Impl { parameters: Vec::new(), ty, is_trait: false });
            let flags;
            braced!(flags in input);
            while !flags.is_empty() {
                let mut conditions = attributes.clone().conditions();
                conditions.0.extend(Attributes::new(&flags.call(syn::Attribute::parse_outer)?).conditions().0);
                flags.parse::<Token![const]>()?;
                let flag = Ident::parse_any(&flags)?;
                flags.parse::<Token![=]>()?;
                let definition = Definition::constant(&bits, &flags.parse()?);
                flags.parse::<Token![;]>()?;
                self.add(&flag, &visibility, conditions, ItemKind::Associated(Arc::clone(&head), definition));
            }
        }
        Ok(())
    }

    fn cfg_if(&mut self, input: ParseStream) -> syn::Result<()> {
        let mut earlier = Vec::new();
        while !input.is_empty() {
            input.parse::<Option<Token![else]>>()?;
            let mut attributes = Attributes::default();
            attributes.push(Attribute::Cfg(Cfg::Not(Box::new(Cfg::Any(earlier.clone())))));
            if input.parse::<Option<Token![if]>>()?.is_some() {
                for attribute in input.call(syn::Attribute::parse_outer)? {
                    let condition: Cfg = attribute.parse_args()?;
                    attributes.push(Attribute::Cfg(condition.clone()));
                    earlier.push(condition);
                }
            }
            let branch: syn::Block = input.parse()?;
            self.with_attributes(attributes, |this| {
                branch.stmts.iter().for_each(|statement| this.visit_stmt(statement))
            });
        }
        Ok(())
    }
}

fn macro_name(call: &syn::Macro) -> String {
    call.path.segments.last().map(|segment| name_of(&segment.ident)).unwrap_or_default()
}

/// A literal, or a `concat!` of literals that may start with `env!("CARGO_MANIFEST_DIR")`.
fn include_path(input: ParseStream) -> syn::Result<IncludePath> {
    let mut joined = IncludePath { from_package: false, path: String::new() };
    for part in Punctuated::<syn::Expr, Token![,]>::parse_terminated(input)? {
        match part {
            syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(text), .. }) => joined.path += &text.value(),
            syn::Expr::Macro(call) if macro_name(&call.mac) == "concat" => {
                joined = call.mac.parse_body_with(include_path)?;
            }
            syn::Expr::Macro(call) if call.mac.parse_body::<LitStr>()?.value() == "CARGO_MANIFEST_DIR" => {
                joined = IncludePath { from_package: true, path: ".".to_owned() };
            }
            _ => return Err(input.error("the path depends on the build")),
        }
    }
    Ok(joined)
}
