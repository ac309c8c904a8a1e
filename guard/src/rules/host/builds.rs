//! A block that variants give several layouts may have a host struct for each.

use super::declarations::Declaration;
use super::pairing::Counterpart;
use super::side::{HostType, member_names};
use crate::layout::{Layout, RenamedMembers};

/// How badly a host struct fits a layout. Names count before bytes, since unrelated members may have the same bytes.
fn distance(layout: &Declaration, host: &HostType) -> (usize, usize) {
    let own = member_names(layout.members);
    let other = host.composed_names(&own).unwrap_or_else(|| member_names(&host.found.body.members));
    let comparison = Layout::new(layout.members).compare_with_host(&host.found.body, &RenamedMembers::new());
    (own.symmetric_difference(&other).count(), comparison.differences.len())
}

/// The structs among `hosts` that are meant for `own`, which is one of the `layouts` of a declaration.
///
/// They are the struct that is nearest to it, and each struct to which it is the nearest layout. That way every layout
/// and every struct is compared with something.
pub(super) fn hosts_of<'a>(
    own: &Declaration,
    layouts: &[&Declaration],
    hosts: &[Counterpart<'a>],
) -> Vec<Counterpart<'a>> {
    let described = hosts.iter().filter_map(|host| match *host {
        Counterpart::Described(host) => Some(host),
        Counterpart::Undescribed(_) => None,
    });
    let nearest = described.min_by_key(|host| distance(own, host)).map(HostType::key);
    let is_meant = |host: &&Counterpart| match host {
        Counterpart::Described(host) => {
            Some(host.key()) == nearest || layouts.iter().all(|other| distance(own, host) <= distance(other, host))
        }
        Counterpart::Undescribed(_) => true,
    };
    hosts.iter().filter(is_meant).copied().collect()
}
