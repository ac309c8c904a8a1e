//! Which host structs a shader's declaration is compared with: those that a `[[pair]]` names, or else its namesake.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::declarations::Declaration;
use super::side::{HostSide, HostType, UndescribedStruct, are_related, member_names};
use crate::config::{DeclarationRef, Pair, own_name};
use crate::layout::normalized_name;

/// A host struct that a declaration is paired with.
#[derive(Clone, Copy)]
pub(crate) enum Counterpart<'a> {
    Described(&'a HostType),
    Undescribed(&'a UndescribedStruct),
}

pub(crate) struct Pairing<'a> {
    declarations: &'a [Declaration<'a>],
    /// The host's structs by plain name, with and without a known layout.
    described: HashMap<String, Vec<&'a HostType>>,
    undescribed: HashMap<String, Vec<&'a UndescribedStruct>>,
    /// The declarations, by file and key.
    by_key: HashMap<(&'a str, String), Vec<usize>>,
    /// The files that declare each plain name.
    declarers: HashMap<String, BTreeSet<&'a str>>,
    /// For each declaration, the host structs that are rejected for it.
    rejected: HashMap<usize, Vec<&'a DeclarationRef>>,
    /// For each declaration, the identities of those structs. A rejection holds under every name of a struct.
    rejected_identities: HashMap<usize, HashSet<String>>,
    /// The identities of the host structs that a `[[pair]]` names.
    configured: HashSet<String>,
}

impl<'a> Pairing<'a> {
    pub fn new(declarations: &'a [Declaration<'a>], host: &'a HostSide, pairs: &'a [Pair]) -> Self {
        let mut pairing = Self {
            declarations,
            described: HashMap::new(),
            undescribed: HashMap::new(),
            by_key: HashMap::new(),
            declarers: HashMap::new(),
            rejected: HashMap::new(),
            rejected_identities: HashMap::new(),
            configured: HashSet::new(),
        };
        for found in &host.structs {
            pairing.described.entry(normalized_name(own_name(&found.found.body.name))).or_default().push(found);
        }
        for found in &host.undescribed {
            pairing.undescribed.entry(normalized_name(&found.name)).or_default().push(found);
        }
        for (index, declaration) in declarations.iter().enumerate() {
            pairing.by_key.entry((&declaration.file, declaration.key())).or_default().push(index);
            pairing.declarers.entry(normalized_name(declaration.name)).or_default().insert(&declaration.file);
        }
        for (pair, host) in pairs.iter().filter_map(|pair| Some((pair, pair.host.as_ref()?))) {
            if pair.is_rejected {
                let meant = pairing.described(host).filter(|found| found.is_host_of(pair));
                let identities: Vec<String> = meant.map(HostType::identity).collect();
                for index in pair.shaders.iter().flat_map(|named| pairing.shader(named)).collect::<Vec<_>>() {
                    pairing.rejected.entry(index).or_default().push(host);
                    pairing.rejected_identities.entry(index).or_default().extend(identities.iter().cloned());
                }
            } else {
                pairing.configured.extend(pairing.described(host).map(HostType::identity).collect::<Vec<_>>());
            }
        }
        pairing
    }

    /// The declarations that `file#name` means. Where a block and the struct in it share the name, it is the struct.
    pub fn shader(&self, named: &DeclarationRef) -> Vec<usize> {
        let found = self.by_key.get(&(&*named.file, named.name.clone())).cloned().unwrap_or_default();
        let wraps_namesake = |index: usize| {
            let declaration = &self.declarations[index];
            declaration.is_wrapper() && found.contains(&declaration.parts[0].declaration)
        };
        found.iter().copied().filter(|&index| !wraps_namesake(index)).collect()
    }

    fn described<'n>(&self, named: &'n DeclarationRef) -> impl Iterator<Item = &'a HostType> + use<'a, 'n> {
        let namesakes = self.described.get(&normalized_name(named.own_name())).into_iter().flatten().copied();
        let in_file: Vec<&HostType> = namesakes.filter(|found| found.location.file == named.file).collect();
        let has_one_scope = in_file.iter().all(|found| found.found.scope == in_file[0].found.scope);
        let has_exact = in_file.iter().any(|found| found.found.path() == named.name);
        // Compilers differ in the scopes that they record, so those count only where they tell namesakes apart.
        in_file.into_iter().filter(move |host| {
            let path = host.found.path();
            if has_exact {
                return path == named.name;
            }
            named.means(&named.file, &path) || has_one_scope && named.name.ends_with(&host.found.body.name)
        })
    }

    /// The host structs that `file#name` means.
    pub fn host(&self, named: &DeclarationRef) -> Vec<Counterpart<'a>> {
        let described: Vec<_> = self.described(named).map(Counterpart::Described).collect();
        if !described.is_empty() {
            return described;
        }
        let namesakes = self.undescribed.get(&normalized_name(named.own_name())).into_iter().flatten().copied();
        let meant = namesakes.filter(|host| host.location.file == named.file && host.name == named.own_name());
        meant.map(Counterpart::Undescribed).collect()
    }

    pub fn is_rejected(&self, index: usize, host: &HostType) -> bool {
        let mut rejected = self.rejected.get(&index).into_iter().flatten();
        rejected.any(|named| named.means(&host.location.file, &host.found.path()))
            || self.rejected_identities.get(&index).is_some_and(|rejected| rejected.contains(&host.identity()))
    }

    /// The host structs that a declaration is paired with by its name alone.
    ///
    /// Forty shaders may each have their own `UBO`, and a scene's `Light` need not be a shader's. So a namesake must
    /// also have members of the same names, unless neither side has another of that name.
    pub fn by_name(&self, index: usize) -> Vec<Counterpart<'a>> {
        let declaration = &self.declarations[index];
        let name = normalized_name(declaration.name);
        let rejected = self.rejected.get(&index).map_or(&[][..], Vec::as_slice);
        let described = self.described.get(&name).into_iter().flatten().copied();
        let mut namesakes: Vec<&HostType> = described.filter(|found| !self.is_rejected(index, found)).collect();
        // `_Camera` and its typedef `Camera` are both namesakes, and only the first counts.
        let mut first_keys = HashMap::new();
        namesakes.retain(|found| *first_keys.entry(found.identity()).or_insert_with(|| found.key()) == found.key());
        if declaration.is_wrapper() {
            let own = member_names(declaration.members);
            let is_named = !declaration.real_members().any(|member| member.name.is_empty());
            namesakes.retain(|found| is_named && !member_names(&found.found.body.members).is_disjoint(&own));
        }

        let count = |found: &[&HostType]| found.iter().map(|found| found.key()).collect::<BTreeSet<_>>().len();
        let keep = |is_kept: &dyn Fn(&HostType) -> bool| -> Vec<&HostType> {
            namesakes.iter().copied().filter(|found| is_kept(found)).collect()
        };
        let in_same_header = keep(&|found| found.location.file == declaration.file);
        let related = keep(&|found| is_copy(declaration, found));
        let is_unique = self.declarers[&name].len() == 1 || declaration.in_contract;
        let chosen = if !in_same_header.is_empty() {
            in_same_header
        } else if count(&related) == 1 || declaration.in_contract && !related.is_empty() {
            keep(&|found| is_copy(declaration, found) && (is_unique || !self.configured.contains(&found.identity())))
        } else if is_unique && count(&namesakes) == 1 {
            keep(&|found| found.is_plain_data() && !self.configured.contains(&found.identity()))
        } else {
            Vec::new()
        };
        if !chosen.is_empty() || declaration.is_wrapper() && !declaration.in_contract {
            return chosen.into_iter().map(Counterpart::Described).collect();
        }
        let is_rejected = |host: &UndescribedStruct| {
            rejected.iter().any(|named| named.file == host.location.file && named.own_name() == host.name)
        };
        let undescribed = self.undescribed.get(&name).into_iter().flatten().copied();
        undescribed.filter(|found| !is_rejected(found)).map(Counterpart::Undescribed).collect()
    }
}

/// Whether the names of a host struct's members suggest that it mirrors the declaration. A struct that is not plain
/// data must have nearly all of the declaration's names, and few others.
fn is_copy(declaration: &Declaration, host: &HostType) -> bool {
    let members = &host.found.body.members;
    let own = member_names(declaration.members);
    let other = member_names(members);
    let has_nearly_all = 4 * own.intersection(&other).count() >= 3 * own.len().max(other.len());
    let is_unresolved = matches!(host.found.unknown, Some(shaderpact_contract::UnknownLayout::Unresolved(_)));
    are_related(declaration.members, members) && (has_nearly_all || is_unresolved || host.is_plain_data())
}
