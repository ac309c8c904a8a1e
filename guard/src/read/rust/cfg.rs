//! `cfg` predicates, and the target against which they are evaluated.

use std::collections::BTreeMap;

use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Ident, LitStr, Token, parenthesized, token};

/// A configuration predicate.
#[derive(Clone, Debug)]
pub(super) enum Cfg {
    /// `unix` or `feature = "x"`.
    Option(String, Option<String>),
    All(Vec<Cfg>),
    Any(Vec<Cfg>),
    Not(Box<Cfg>),
}

/// Whether a condition holds. If that cannot be known, the error names the option that is unknown.
pub(super) type Truth = Result<bool, String>;

impl Parse for Cfg {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let name = Ident::parse_any(input)?.to_string();
        if input.parse::<Option<Token![=]>>()?.is_some() {
            return Ok(Self::Option(name, Some(input.parse::<LitStr>()?.value())));
        }
        if !input.peek(token::Paren) {
            return Ok(Self::Option(name, None));
        }
        let inner;
        parenthesized!(inner in input);
        let operands = inner.parse_terminated(Self::parse, Token![,])?.into_iter().collect();
        match &*name {
            "all" => Ok(Self::All(operands)),
            "any" => Ok(Self::Any(operands)),
            "not" => Ok(Self::Not(Box::new(Self::All(operands)))),
            _ => Err(input.error("expected `all`, `any` or `not`")),
        }
    }
}

impl Cfg {
    pub const ALWAYS: Self = Self::All(Vec::new());

    pub fn holds(&self, target: &Target, has_feature: &dyn Fn(&str) -> Option<bool>) -> Truth {
        let holds = |operand: &Self| operand.holds(target, has_feature);
        match self {
            Self::Option(name, Some(feature)) if name == "feature" => {
                has_feature(feature).ok_or_else(|| format!("feature = {feature:?}"))
            }
            Self::Option(name, value) => target.has(name, value.as_deref()).ok_or_else(|| match value {
                Some(value) => format!("{name} = {value:?}"),
                None => name.clone(),
            }),
            Self::All(operands) => all(operands.iter().map(holds)),
            Self::Any(operands) => all(operands.iter().map(|operand| Ok(!holds(operand)?))).map(|none| !none),
            Self::Not(operand) => Ok(!holds(operand)?),
        }
    }
}

/// The conjunction of some conditions. It is false if any of them is, even if others are unknown.
pub(super) fn all(conditions: impl Iterator<Item = Truth>) -> Truth {
    let mut truth = Ok(true);
    for condition in conditions {
        match condition {
            Ok(false) => return Ok(false),
            Ok(true) => {}
            Err(_) => truth = truth.and(condition),
        }
    }
    truth
}

/// The variables in which Cargo describes the build to a build script. Outside a build script there are none, and any
/// 64-bit target is assumed.
#[derive(Clone, Debug, Default)]
pub(super) struct Target(BTreeMap<String, String>);

impl Target {
    pub fn new(variables: impl IntoIterator<Item = (String, String)>) -> Self {
        let is_relevant = |name: &str| {
            name == "CARGO_MANIFEST_DIR" || name.starts_with("CARGO_CFG_") || name.starts_with("CARGO_FEATURE_")
        };
        let variables: BTreeMap<_, _> = variables.into_iter().filter(|(name, _)| is_relevant(name)).collect();
        // `cargo run` and `cargo test` set the folder too, but only a build script is told the target.
        if variables.contains_key("CARGO_CFG_TARGET_ARCH") { Self(variables) } else { Self::default() }
    }

    /// The folder of the package whose build script is running.
    pub fn package_folder(&self) -> Option<&str> {
        self.0.get("CARGO_MANIFEST_DIR").map(String::as_str)
    }

    /// Whether that package is built with the feature.
    pub fn enables(&self, feature: &str) -> bool {
        self.0.contains_key(&format!("CARGO_FEATURE_{}", feature.to_uppercase().replace('-', "_")))
    }

    pub fn pointer_size(&self) -> u32 {
        if self.has("target_pointer_width", Some("32")) == Some(true) { 4 } else { 8 }
    }

    /// The alignment of a number of that size. The System V ABI for x86 aligns 64 bits to 4 bytes.
    pub fn alignment(&self, size: u32) -> u32 {
        let is_x86 = self.has("target_arch", Some("x86")) == Some(true);
        if size == 8 && is_x86 && self.has("windows", None) == Some(false) { 4 } else { size }
    }

    /// Whether an option is set, or `None` if that is unknown.
    fn has(&self, name: &str, value: Option<&str>) -> Option<bool> {
        match (name, value) {
            ("true", None) => return Some(true),
            ("false" | "test" | "doc" | "doctest" | "docsrs" | "miri" | "clippy", None) => return Some(false),
            // Cargo tells a build script only the target's default, which a profile may change.
            ("debug_assertions", None) => return None,
            _ => {}
        }
        if self.0.is_empty() {
            return match (name, value?) {
                ("target_pointer_width", width) => Some(width == "64"),
                ("target_endian", order) => Some(order == "little"),
                ("target_arch", "spirv" | "nvptx64" | "wasm32" | "x86" | "arm") => Some(false),
                ("target_family", "wasm") => Some(false),
                _ => None,
            };
        }
        match self.0.get(&format!("CARGO_CFG_{}", name.to_uppercase())) {
            Some(values) => Some(value.is_none_or(|value| values.split(',').any(|given| given == value))),
            // Any other option is unknown, since the build script may still set it.
            None => (name.starts_with("target_") || matches!(name, "unix" | "windows")).then_some(false),
        }
    }
}
