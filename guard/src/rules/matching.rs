//! Finds the block of the contract that a shader's block is a copy of.

use std::collections::{HashMap, HashSet};

use shaderpact_contract::{Block, BlockKind, BlockVariable, Member, Shader, Type};

use crate::Location;
use crate::layout::{Layout, is_padding, normalized_name};

/// A block of the contract, prepared for comparison.
pub(super) struct ContractBlock<'a> {
    pub block: &'a Block,
    pub layout: Layout,
    pub location: Location,
    names: MemberNames,
}

impl<'a> ContractBlock<'a> {
    pub fn new(block: &'a Block) -> Self {
        let names = MemberNames::new(&block.members);
        Self { block, layout: Layout::new(&block.members), location: (&block.location).into(), names }
    }
}

/// A block of a shader, with the contract's block that it is a copy of.
pub(super) struct ModuleBlock<'a> {
    pub block: &'a Block,
    /// The entry points that use it, by index.
    pub users: &'a [usize],
    pub layout: Layout,
    pub declared: Option<&'a ContractBlock<'a>>,
    pub location: Location,
    /// Whether it has another name than `declared`, and was matched by its members and its binding.
    is_renamed: bool,
}

impl<'a> ModuleBlock<'a> {
    /// One for each block of the shader in `file`, in the same order.
    pub fn all(file: &str, shader: &'a Shader, contract: &'a [ContractBlock<'a>]) -> Vec<Self> {
        let matched = |variable: &'a BlockVariable| {
            let layout = Layout::of(variable);
            let declared = match variable.block.name.is_empty() {
                true => by_binding(&variable.block, &layout, contract),
                false => by_name(variable, contract),
            };
            let mut location = Location::or_file(&variable.block.location, file);
            // If the contract's own text came out differently, the cause lies in the shader that includes it.
            if declared.is_some_and(|declared| declared.location.file == location.file) {
                location = Location::file(file);
            }
            Self { block: &variable.block, users: &variable.users, layout, declared, location, is_renamed: false }
        };
        let mut all: Vec<Self> = shader.blocks.iter().map(matched).collect();
        // If the module also has the contract's block itself, another block at that binding is an alias and not a copy.
        let present: HashSet<&str> = all.iter().filter_map(|matched| Some(&*matched.declared?.block.name)).collect();
        let absent = contract.iter().filter(|declared| !present.contains(&*declared.block.name));
        for matched in all.iter_mut().filter(|matched| matched.declared.is_none()) {
            matched.declared = by_members(matched.block, absent.clone());
            matched.is_renamed = matched.declared.is_some();
        }
        let pairs = all.iter().filter_map(|matched| Some((matched.block, matched.declared?.block)));
        let pointees: HashMap<&str, &str> = pairs.flat_map(|(own, declared)| pointees(own, declared)).collect();
        for matched in all.iter_mut().filter(|m| m.declared.is_none() && m.block.kind == BlockKind::Reference) {
            let name = pointees.get(&*matched.block.name);
            matched.declared = contract.iter().find(|declared| name == Some(&&*declared.block.name));
            matched.is_renamed = matched.declared.is_some_and(|declared| declared.block.name != matched.block.name);
        }
        all
    }

    /// What a message calls it.
    pub fn title(&self) -> String {
        match self.declared {
            Some(declared) if self.is_renamed => format!("{}, a copy of {},", title(self.block), title(declared.block)),
            declared => title(declared.map_or(self.block, |declared| declared.block)),
        }
    }
}

/// What a message calls a block.
pub(super) fn title(block: &Block) -> String {
    match (&*block.name, block.slot()) {
        ("", Some(slot)) => format!("the {} block at {slot}", block.kind),
        ("", None) => format!("the {} block", block.kind),
        (name, _) => format!("`{name}`"),
    }
}

/// The plain names of a block's or a struct's members. If the only member is a struct, its names make a further level.
pub(super) struct MemberNames(Vec<HashSet<String>>);

/// How many names two lists of members share, and how many each has.
#[derive(Clone, Copy)]
pub(super) struct Overlap {
    shared: usize,
    here: usize,
    there: usize,
}

impl MemberNames {
    pub fn new(members: &[Member]) -> Self {
        let levels = std::iter::successors(Some(members), |members| match members {
            [only] => match only.ty.innermost() {
                Type::Struct(inner) => Some(&inner.members[..]),
                _ => None,
            },
            _ => None,
        });
        let names = |members: &[Member]| -> HashSet<String> {
            let named = members.iter().filter(|member| !member.name.is_empty() && !is_padding(&member.name));
            named.map(|member| normalized_name(without_column_suffix(&member.name))).collect()
        };
        Self(levels.map(names).filter(|names| !names.is_empty()).collect())
    }

    /// Whether the overlap of any two levels passes a test. A stripped module has no names, and always passes.
    pub fn agree(&self, other: &Self, test: fn(Overlap) -> bool) -> bool {
        self.0.is_empty() || other.0.iter().any(|there| self.0.iter().any(|here| test(Overlap::of(here, there))))
    }
}

/// naga splits some matrices into `name_col0`, `name_col1` and so on.
fn without_column_suffix(name: &str) -> &str {
    name.rsplit_once("_col").filter(|(_, column)| column.parse::<u8>().is_ok()).map_or(name, |(stem, _)| stem)
}

impl Overlap {
    fn of(here: &HashSet<String>, there: &HashSet<String>) -> Self {
        Self { shared: here.intersection(there).count(), here: here.len(), there: there.len() }
    }

    /// Whether one list has all names of the other, or most names of the longer are in both.
    pub fn is_most(self) -> bool {
        self.shared == self.here.min(self.there) || 2 * self.shared > self.here.max(self.there)
    }

    /// Whether most names of the shorter list are in both, or half those of the longer.
    pub fn is_half(self) -> bool {
        2 * self.shared > self.here.min(self.there) || 2 * self.shared >= self.here.max(self.there)
    }
}

/// The contract's block that has the name of a module's block, or of its variable.
fn by_name<'a>(variable: &BlockVariable, all: &'a [ContractBlock<'a>]) -> Option<&'a ContractBlock<'a>> {
    let block = &variable.block;
    let names = MemberNames::new(&block.members);
    // Many shaders may each have their own `UBO`, so the name alone proves nothing outside the contract's own text.
    let is_copy = |declared: &&ContractBlock<'_>| {
        let is_addressed = |block: &Block| block.kind == BlockKind::Reference;
        block.location.file() == declared.block.location.file()
            || (is_addressed(block) == is_addressed(declared.block) && names.agree(&declared.names, Overlap::is_half))
    };
    let named = |name: &String| all.iter().find(|declared| declared.block.name == *name).filter(is_copy);
    variable.type_names.iter().find_map(named).or_else(|| {
        // A structured buffer, or an array in WGSL, has no type of its own: only its variable has a name.
        let instance = normalized_name(block.instance.as_ref().filter(|_| variable.is_named_by_instance)?);
        let is_instance = |name: &str| normalized_name(name) == instance;
        let by_name = all.iter().filter(|declared| is_instance(&declared.block.name)).find(is_copy);
        let has_that_name = |declared: &&ContractBlock<'_>| {
            let sole_member = if let [only] = &declared.block.members[..] { Some(&only.name) } else { None };
            declared.block.instance.iter().chain(sole_member).any(|name| is_instance(name))
        };
        by_name.or_else(|| at_slot(block, all).find(has_that_name))
    })
}

/// The names of the blocks that a copy and its original point to from the same offset.
fn pointees<'a>(own: &'a Block, declared: &'a Block) -> impl Iterator<Item = (&'a str, &'a str)> {
    let pointee =
        |member: &'a Member| if let Type::Reference(name) = member.ty.innermost() { Some(&**name) } else { None };
    own.members.iter().filter_map(move |member| {
        let here = pointee(member)?;
        Some((here, pointee(declared.members.iter().find(|other| other.offset == member.offset)?)?))
    })
}

fn at_slot<'a>(block: &Block, all: &'a [ContractBlock<'a>]) -> impl Iterator<Item = &'a ContractBlock<'a>> {
    all.iter().filter(|declared| block.slot().is_some() && declared.block.slot() == block.slot())
}

/// The counterpart of a block of a stripped module.
fn by_binding<'a>(block: &Block, layout: &Layout, all: &'a [ContractBlock<'a>]) -> Option<&'a ContractBlock<'a>> {
    if block.slot().is_none() {
        let alike: Vec<_> = all.iter().filter(|declared| declared.block.kind == block.kind).collect();
        return match (block.kind, &alike[..]) {
            (BlockKind::Push | BlockKind::ShaderRecord, [only]) => Some(only),
            _ => alike.into_iter().find(|declared| layout.is_same_as(&declared.layout)),
        };
    }
    // Pipelines may use one slot for different blocks. A block of another kind counts only if its layout is the same.
    at_slot(block, all)
        .filter(|declared| declared.block.kind == block.kind || layout.is_same_as(&declared.layout))
        .min_by_key(|declared| (layout.differences(&declared.layout, "").len(), declared.block.kind != block.kind))
}

/// The contract's block that a block of another name was copied from. It has the same binding and most of the members.
fn by_members<'a>(block: &Block, all: impl Iterator<Item = &'a ContractBlock<'a>>) -> Option<&'a ContractBlock<'a>> {
    let names = MemberNames::new(&block.members);
    // Two arrays of the same struct may be different blocks, so only a struct that is no array is looked into.
    let is_array = matches!(&block.members[..], [Member { ty: Type::Array(_), .. }]);
    let levels = || names.0.iter().take(if is_array { 1 } else { usize::MAX });
    let similarity = |declared: &'a ContractBlock<'a>| {
        let other = declared.block;
        let outermost = declared.names.0.first()?;
        let is_bound_alike = block.slot() == other.slot() && (block.slot().is_some() || block.kind == other.kind);
        let overlaps = levels().filter(|_| is_bound_alike).map(|level| Overlap::of(level, outermost));
        let Overlap { shared, here, there } = overlaps.max_by_key(|overlap| overlap.shared)?;
        let is_misspelt = strsim::damerau_levenshtein(&normalized_name(&block.name), &normalized_name(&other.name))
            <= usize::from(other.name.len() > 4);
        let is_copy = match block.slot() {
            Some(_) => 2 * shared > here && (shared > 1 || is_misspelt),
            // Without a binding to go by, it takes more: every pipeline may have push constants of its own.
            None => (2 * shared > here && is_misspelt) || (shared > 2 && 4 * shared >= 3 * here.max(there)),
        };
        is_copy.then_some((shared, declared))
    };
    all.filter_map(similarity).max_by_key(|(shared, _)| *shared).map(|(_, declared)| declared)
}

#[cfg(all(test, feature = "glsl"))]
mod tests {
    use crate::rules::sandbox::Project;

    const CONTRACT: &str =
        "layout(binding = 0) uniform Frame { vec4 ambient; vec4 tint; float exposure; float gamma; };
        layout(binding = 1) buffer Weights { float weights[]; };
        layout(push_constant) uniform Args { uint count; uint stride; float scale; float bias; };";

    /// The rules that a declaration breaks, or `unmatched`.
    fn verdict(declaration: &str) -> String {
        let report = Project::new(CONTRACT).glsl("a.frag", &format!("{declaration}\nvoid main() {{}}")).check();
        let rules = report.findings.iter().map(|finding| finding.rule.to_string());
        Vec::from_iter(rules.chain((report.checked.blocks == 0).then(|| "unmatched".to_owned()))).join(" ")
    }

    #[test]
    fn a_namesake_is_a_copy_only_if_it_has_members_in_common() {
        let pushed = |members| verdict(&format!("layout(push_constant) uniform Args {{ {members} }};"));
        assert_eq!(pushed("mat4 transform; uint rows;"), "unmatched");
        assert_eq!(pushed("mat4 transform; uint count; uint rows;"), "unmatched");
        assert_eq!(pushed("uint count; uint stride;"), "");
        assert_eq!(pushed("uint stride; uint count;"), "layout");
        assert_eq!(pushed("uint count; uint first; uint last; float scale;"), "layout");
    }

    #[test]
    fn the_contracts_own_text_is_judged_whatever_a_macro_makes_of_it() {
        let shader = "#define weights other\n#include \"contract.glsl\"\nvoid main() {}";
        assert_eq!(Project::new(CONTRACT).glsl("a.frag", shader).faults(), ["layout a.frag"]);
    }

    #[test]
    fn a_renamed_copy_is_known_by_its_place_and_its_members() {
        let cases = [
            ("binding = 0) uniform PerFrame { vec4 ambient; vec4 tint; }", ""),
            ("binding = 0) uniform PerFrame { vec4 tint; float exposure; float gamma; }", "layout"),
            ("binding = 0) buffer PerFrame { vec4 ambient; vec4 tint; }", "binding"),
            ("binding = 0) uniform Frmae { vec4 tint; }", "layout"),
            ("binding = 1) buffer Wieghts { uint weights[]; }", "layout"),
            ("push_constant) uniform Push { uint count; float scale; float bias; }", "layout"),
            ("binding = 0) uniform Decal { vec4 tint; }", "unmatched"),
            ("binding = 0) uniform Tone { float exposure; float gamma; float white; float knee; }", "unmatched"),
            ("binding = 2) uniform PerFrame { vec4 tint; float exposure; float gamma; }", "unmatched"),
            ("push_constant) uniform Push { float scale; float bias; }", "unmatched"),
        ];
        for (declaration, expected) in cases {
            assert_eq!(verdict(&format!("layout({declaration};")), expected, "{declaration}");
        }
    }

    #[test]
    fn a_second_view_beside_the_contracts_block_is_no_copy() {
        let view = "layout(binding = 1) buffer Weights2 { vec2 weights[]; } pairs;";
        assert_eq!(verdict(&format!("#include \"contract.glsl\"\n{view}")), "");
    }
}
