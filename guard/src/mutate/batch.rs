//! Groups the breaks that one check can try together.
//!
//! A check costs as much as the tree is large, and a large tree has many breaks. But most breaks reach only a few
//! files. Those whose reaches do not meet are made at once, so the number of checks does not grow with the tree.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;

use super::Break;
use crate::project::Survey;

/// One broken state of the tree. Several breaks may ask about it, such as one for each module that it leaves stale.
pub(super) struct Change<'a> {
    /// Each with its index among all breaks. They have the same edits and configuration.
    pub breaks: Vec<(usize, &'a Break)>,
    /// The edited files, those whose jobs read one, and those where the breaks are placed. It is `None` if the contract
    /// or the configuration changes, on which all else depends.
    pub reach: Option<BTreeSet<&'a str>>,
}

/// A batch that may take more changes.
struct OpenBatch<'a> {
    reached: HashSet<&'a str>,
    changes: Vec<Change<'a>>,
}

/// The changes of each check. They are of one family, so that none undoes another, and no two reach the same file.
pub(super) fn batches<'a>(breaks: &'a [Break], survey: &'a Survey) -> Vec<Vec<Change<'a>>> {
    let mut readers: HashMap<&str, Vec<&str>> = HashMap::new();
    for (job, outcome) in &survey.done {
        outcome.inputs.keys().for_each(|input| readers.entry(input).or_default().push(&job.file));
    }
    let reach_of = |breaks: &[(usize, &'a Break)]| {
        let Break { edits, config, .. } = breaks[0].1;
        let is_shared = |file: &String| survey.contract.files.iter().any(|shared| shared == Path::new(file));
        let edited = edits.keys().map(String::as_str);
        let reading = edited.clone().filter_map(|file| readers.get(file)).flatten().copied();
        let placed = breaks.iter().map(|(_, broken)| &*broken.location.file);
        (config.is_none() && !edits.keys().any(is_shared)).then(|| edited.chain(reading).chain(placed).collect())
    };

    let mut alike: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (index, broken) in breaks.iter().enumerate() {
        let own_config = broken.config.as_ref().map(|_| index);
        alike.entry((broken.family.name, &broken.edits, own_config)).or_default().push((index, broken));
    }
    let mut alone = Vec::new();
    let mut by_family: BTreeMap<&str, Vec<OpenBatch>> = BTreeMap::new();
    for ((family, ..), breaks) in alike {
        let change = Change { reach: reach_of(&breaks), breaks };
        let Some(reach) = &change.reach else {
            alone.push(vec![change]);
            continue;
        };
        let open = by_family.entry(family).or_default();
        match open.iter_mut().find(|batch| reach.iter().all(|file| !batch.reached.contains(file))) {
            Some(batch) => {
                batch.reached.extend(reach);
                batch.changes.push(change);
            }
            None => open.push(OpenBatch { reached: reach.iter().copied().collect(), changes: vec![change] }),
        }
    }
    by_family.into_values().flatten().map(|batch| batch.changes).chain(alone).collect()
}
