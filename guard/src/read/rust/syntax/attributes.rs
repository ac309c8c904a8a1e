//! The attributes that decide whether an item exists and how it is laid out.

use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{LitInt, Meta, Token};

use super::expressions::name_of;
use crate::read::rust::cfg::Cfg;

#[derive(Clone, Debug)]
pub(in crate::read::rust) enum Attribute {
    Cfg(Cfg),
    /// One word of `repr(…)`, with the number of `align(…)` or `packed(…)`.
    Repr(String, Option<u32>),
    /// The last word of a derived trait's path.
    Derive(String),
    Path(String),
    /// encase's `align(…)` of a field.
    FieldAlign(u32),
    /// encase's `size(…)` of a field.
    FieldSize(u32),
    /// The item is the input of this macro, which may rewrite it.
    Macro(String),
    /// A single name that follows a derive. It is that derive's helper, unless a macro of this name is in scope.
    HelperOrMacro(String),
    /// `macro_use`, which on an `extern crate` puts all of that crate's macros in scope.
    MacroUse,
}

/// Each attribute with the condition of the `cfg_attr` around it, which is [`Cfg::ALWAYS`] if there is none.
#[derive(Clone, Debug, Default)]
pub(in crate::read::rust) struct Attributes(pub Vec<(Cfg, Attribute)>);

/// Attributes of the language, and attribute macros that leave a struct's fields as they are.
const INERT: &str = "allow cfg_eval deny deprecated doc expect forbid must_use non_exhaustive warn \
    clippy diagnostic rustfmt bytemuck zeroable pyclass serde_as skip_serializing_none spirv wasm_bindgen";

/// Derives that define no helper attribute for a struct, apart from any in [`INERT`].
const WITHOUT_HELPERS: &str = "Clone Copy Debug Default Eq Hash Ord PartialEq PartialOrd Pod Zeroable";

/// Well-known derives, and the helper attributes that they define for a whole type. rustc prefers a helper to a macro
/// of the same name.
const HELPERS: [(&str, &str); 20] = [
    ("Serialize Deserialize", "serde"),
    ("JsonSchema", "schemars serde"),
    ("Reflect FromReflect TypePath", "reflect type_path type_name"),
    ("Component Resource", "component require relationship relationship_target"),
    ("Bundle", "bundle"),
    ("Event", "event"),
    ("ExtractComponent ExtractResource", "extract_app extract_component_filter extract_component_sync_target"),
    ("AsBindGroup", "uniform bind_group_data bindless data"),
    ("InspectorOptions", "inspector"),
    ("TransparentWrapper", "transparent"),
    ("FromBytes FromZeros Immutable IntoBytes KnownLayout TryFromBytes Unaligned", "zerocopy"),
    ("Archive", "rkyv archive archive_attr"),
    ("Encode Decode", "bincode"),
    ("BorshSerialize BorshDeserialize", "borsh"),
    ("FromPrimitive IntoPrimitive TryFromPrimitive", "num_enum"),
    ("AsRefStr Display EnumCount EnumIter EnumString FromRepr IntoStaticStr", "strum"),
    ("Derivative", "derivative"),
    ("Educe", "educe"),
    ("Builder TypedBuilder", "builder"),
    ("Args Parser ValueEnum", "arg clap command group value"),
];

fn is_listed(list: &str, name: &str) -> bool {
    list.split(' ').any(|listed| listed == name)
}

impl Attributes {
    pub fn new(attributes: &[syn::Attribute]) -> Self {
        let mut collected = Self::default();
        attributes.iter().for_each(|attribute| collected.add(&attribute.meta, &Cfg::ALWAYS));
        collected
    }

    pub fn push(&mut self, attribute: Attribute) {
        self.0.push((Cfg::ALWAYS, attribute));
    }

    /// Only the `cfg` attributes, which nested items inherit.
    pub fn conditions(mut self) -> Self {
        self.0.retain(|(_, attribute)| matches!(attribute, Attribute::Cfg(_)));
        self
    }

    fn derives(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|(_, attribute)| match attribute {
            Attribute::Derive(derive) => Some(&**derive),
            _ => None,
        })
    }

    fn may_define_helpers(&self) -> bool {
        self.derives().any(|derive| !is_listed(WITHOUT_HELPERS, derive))
    }

    fn defines_helper(&self, name: &str) -> bool {
        let mut defining = HELPERS.iter().filter(|(_, helpers)| is_listed(helpers, name));
        defining.any(|(derives, _)| self.derives().any(|derive| is_listed(derives, derive)))
    }

    fn add(&mut self, meta: &Meta, condition: &Cfg) {
        let segments = &meta.path().segments;
        let first = name_of(&segments[0].ident);
        let last = name_of(&segments[segments.len() - 1].ident);
        let attribute = match (&*last, meta) {
            ("cfg", Meta::List(list)) => {
                let unknown = |_| Cfg::Option(list.tokens.to_string(), None);
                Attribute::Cfg(list.parse_args_with(predicate).unwrap_or_else(unknown))
            }
            ("test" | "bench", _) => Attribute::Cfg(Cfg::Option("test".to_owned(), None)),
            ("cfg_attr", Meta::List(list)) => {
                let parse = |input: ParseStream| Ok((predicate(input)?, Metas::parse_terminated(input)?));
                if let Ok((inner, metas)) = list.parse_args_with(parse) {
                    let both = Cfg::All(vec![condition.clone(), inner]);
                    metas.iter().for_each(|meta| self.add(meta, &both));
                }
                return;
            }
            ("repr" | "derive" | "shader", Meta::List(list)) if last != "shader" || segments.len() == 1 => {
                for meta in list.parse_args_with(Metas::parse_terminated).unwrap_or_default() {
                    let word = name_of(&meta.path().segments[meta.path().segments.len() - 1].ident);
                    let attribute = match &*last {
                        "repr" => Some(Attribute::Repr(word, number(&meta))),
                        "derive" => Some(Attribute::Derive(word)),
                        _ => field_layout(&word, &meta),
                    };
                    self.0.extend(attribute.map(|attribute| (condition.clone(), attribute)));
                }
                return;
            }
            ("path", Meta::NameValue(pair)) => match &pair.value {
                syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(path), .. }) => Attribute::Path(path.value()),
                _ => return,
            },
            // Before encase 0.12 these stood outside `shader(…)`.
            ("align" | "size", _) if segments.len() == 1 => {
                return self.0.extend(field_layout(&last, meta).map(|it| (condition.clone(), it)));
            }
            ("doc", _) => return,
            ("macro_use", _) => Attribute::MacroUse,
            _ if is_listed(INERT, &first) || is_listed(INERT, &last) => return,
            // A derive's helper attribute changes nothing. It is always a single name, and must follow the derive.
            _ if segments.len() == 1 && self.defines_helper(&last) => return,
            _ if segments.len() == 1 && self.may_define_helpers() => Attribute::HelperOrMacro(last),
            _ => Attribute::Macro(format!("#[{last}]")),
        };
        self.0.push((condition.clone(), attribute));
    }
}

type Metas = Punctuated<Meta, Token![,]>;

pub(super) fn predicate(input: ParseStream) -> syn::Result<Cfg> {
    let cfg = input.parse()?;
    input.parse::<Option<Token![,]>>()?;
    Ok(cfg)
}

fn field_layout(word: &str, meta: &Meta) -> Option<Attribute> {
    match word {
        "align" => number(meta).map(Attribute::FieldAlign),
        "size" => number(meta).map(Attribute::FieldSize),
        _ => None,
    }
}

fn number(meta: &Meta) -> Option<u32> {
    meta.require_list().ok()?.parse_args::<LitInt>().ok()?.base10_parse().ok()
}
