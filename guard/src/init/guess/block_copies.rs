//! Guesses which blocks and structs of different shaders are copies of each other.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::evidence::{is_bare_array, subject};
use super::structs::of_shader;
use crate::config::Pair;
use crate::layout::{Layout, RenamedMembers};
use crate::paths::{are_close, split};
use crate::rules::host::declarations::Declaration;
use crate::rules::host::side::{are_related, member_names};

/// Whether two declarations look like copies of one, either of which may lack some members.
///
/// A generic name such as `UBO` proves nothing. Two such blocks must also share their folder and their slot, and one
/// must have all the members of the other.
pub(super) fn are_copies(a: &Declaration, b: &Declaration) -> bool {
    if a.name != b.name || a.kind() != b.kind() {
        return false;
    }
    if !subject(a.name).is_empty() {
        return are_close(&a.file, &b.file) && are_related(a.members, b.members);
    }
    let slot = |one: &Declaration| one.block.and_then(|block| block.slot());
    let own = member_names(a.members);
    let other = member_names(b.members);
    let is_part = own.is_subset(&other) || other.is_subset(&own);
    let is_most = 2 * own.len().min(other.len()) > own.len().max(other.len());
    (split(&a.file).0, slot(a)) == (split(&b.file).0, slot(b)) && is_part && is_most && own.len() > 1
}

/// Groups the copies among the `unpaired` declarations, which have no host struct.
pub(super) fn groups_of_copies(declarations: &[Declaration], unpaired: impl Iterator<Item = usize>) -> Vec<Pair> {
    let mut layouts: HashMap<(&str, &str), usize> = HashMap::new();
    declarations.iter().for_each(|found| *layouts.entry((&found.file, found.name)).or_default() += 1);
    // A block with several layouts is left out, since a pair would compare those with each other.
    let varies = |found: &Declaration| found.block.is_some() && layouts[&(&*found.file, found.name)] > 1;
    let varying: HashSet<&str> = declarations.iter().filter(|found| varies(found)).map(|found| found.name).collect();
    let is_operand =
        |found: &Declaration| is_bare_array(found.members) && (found.name.len() < 3 || varying.contains(found.name));
    let may_have_copies =
        |found: &&Declaration| !found.in_contract && !found.name.is_empty() && !varies(found) && !is_operand(found);
    let mut by_name: BTreeMap<&str, Vec<&Declaration>> = BTreeMap::new();
    for declaration in unpaired.map(|index| &declarations[index]).filter(may_have_copies) {
        by_name.entry(declaration.name).or_default().push(declaration);
    }
    let spans_files = |group: &Vec<&Declaration>| BTreeSet::from_iter(group.iter().map(|copy| &copy.file)).len() > 1;
    let pair = |group: Vec<&Declaration>| Pair {
        host: None,
        shaders: group.into_iter().map(of_shader).collect(),
        members: RenamedMembers::new(),
        is_rejected: false,
    };
    by_name.into_values().flat_map(group).filter(spans_files).map(pair).collect()
}

/// Splits the declarations of one name into groups of copies.
fn group<'a, 'd>(namesakes: Vec<&'a Declaration<'d>>) -> Vec<Vec<&'a Declaration<'d>>> {
    // Equal copies are grouped first, so that a copy which has drifted joins the majority and not the reverse.
    let mut equal: Vec<Vec<&Declaration>> = Vec::new();
    for declaration in namesakes {
        let is_equal = |group: &&mut Vec<&Declaration>| {
            are_copies(group[0], declaration)
                && Layout::new(group[0].members).is_same_as(&Layout::new(declaration.members))
        };
        match equal.iter_mut().find(is_equal) {
            Some(group) => group.push(declaration),
            None => equal.push(vec![declaration]),
        }
    }
    equal.sort_by_key(|group| std::cmp::Reverse(group.len()));
    let mut groups: Vec<Vec<&Declaration>> = Vec::new();
    for group in equal {
        let absorbs = |larger: &&mut Vec<&Declaration>| {
            let is_outvoted = group.len() == 1 && larger.len() > 1;
            (is_outvoted || !subject(group[0].name).is_empty()) && are_copies(larger[0], group[0])
        };
        match groups.iter_mut().find(absorbs) {
            Some(larger) => larger.extend(group),
            None => groups.push(group),
        }
    }
    groups
}
