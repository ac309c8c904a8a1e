//! Groups the mutations that one check can try together.
//!
//! The cost of a check grows with the tree, and so does the number of mutations. But most mutations affect only a few
//! files. Those that affect different files are made at once, so the number of checks does not grow with the tree.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;

use super::Mutation;
use crate::project::Analysis;

/// One changed state of the tree. Several mutations may share it, such as one for each module that it leaves stale.
pub(super) struct Change<'a> {
    /// The mutations, each with its index among all. They have the same edits and the same configuration.
    pub mutations: Vec<(usize, &'a Mutation)>,
    /// The edited files, the files whose jobs read those, and the files in which the mutations are located. It is
    /// `None` if the contract or the configuration changes, since everything depends on those.
    pub affected_files: Option<BTreeSet<&'a str>>,
}

/// A batch that may take more changes.
struct OpenBatch<'a> {
    affected: HashSet<&'a str>,
    changes: Vec<Change<'a>>,
}

/// The changes for each check. Those of a batch are of one family, so that none undoes another, and affect no common
/// file.
pub(super) fn batches<'a>(mutations: &'a [Mutation], analysis: &'a Analysis) -> Vec<Vec<Change<'a>>> {
    let mut readers: HashMap<&str, Vec<&str>> = HashMap::new();
    for (job, outcome) in &analysis.outcomes {
        outcome.inputs.keys().for_each(|input| readers.entry(input).or_default().push(&job.file));
    }
    let files_affected_by = |mutations: &[(usize, &'a Mutation)]| {
        let Mutation { edits, config, .. } = mutations[0].1;
        let is_shared = |file: &String| analysis.contract.files.iter().any(|shared| shared == Path::new(file));
        let edited = edits.keys().map(String::as_str);
        let reading = edited.clone().filter_map(|file| readers.get(file)).flatten().copied();
        let located = mutations.iter().map(|(_, mutation)| &*mutation.location.file);
        (config.is_none() && !edits.keys().any(is_shared)).then(|| edited.chain(reading).chain(located).collect())
    };

    let mut alike: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (index, mutation) in mutations.iter().enumerate() {
        let own_config = mutation.config.as_ref().map(|_| index);
        alike.entry((mutation.family.name, &mutation.edits, own_config)).or_default().push((index, mutation));
    }
    let mut alone = Vec::new();
    let mut by_family: BTreeMap<&str, Vec<OpenBatch>> = BTreeMap::new();
    for ((family, ..), mutations) in alike {
        let change = Change { affected_files: files_affected_by(&mutations), mutations };
        let Some(affected_files) = &change.affected_files else {
            alone.push(vec![change]);
            continue;
        };
        let open = by_family.entry(family).or_default();
        match open.iter_mut().find(|batch| affected_files.iter().all(|file| !batch.affected.contains(file))) {
            Some(batch) => {
                batch.affected.extend(affected_files);
                batch.changes.push(change);
            }
            None => open.push(OpenBatch { affected: affected_files.iter().copied().collect(), changes: vec![change] }),
        }
    }
    by_family.into_values().flatten().map(|batch| batch.changes).chain(alone).collect()
}
