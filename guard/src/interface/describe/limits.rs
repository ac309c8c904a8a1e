//! Checks each layout against the device profile. Stages that fit alone may not fit once they share a layout.

use std::collections::BTreeMap;

use super::selection::Selection;
use crate::config::interface::STAGES;
use crate::interface::{Count, Interface};
use crate::rules::device_limit::per_stage_limits;
use crate::{DeviceProfile, Finding, Report, Rule};

pub(super) fn check(device: &DeviceProfile, interface: &Interface, selection: &Selection, report: &mut Report) {
    // A finding points at the first pipeline that has the layout.
    let places: BTreeMap<_, _> =
        selection.pipelines.iter().rev().map(|pipeline| (pipeline.layout, &pipeline.location)).collect();
    for (layout, place) in places.into_iter().map(|(index, place)| (&interface.layouts[index], place)) {
        let bindings = layout.sets.iter().flatten().flat_map(|&set| &interface.sets[set].bindings);
        // An array without a length needs descriptor indexing, which has limits of its own.
        let bindings: Vec<_> = bindings.filter(|binding| !matches!(binding.count, Count::Runtime(_))).collect();
        for ((stage, stage_name), (counted, allowed, kinds)) in
            STAGES.into_iter().flat_map(|stage| per_stage_limits(device).map(|limit| (stage, limit)))
        {
            let visible =
                bindings.iter().filter(|binding| binding.stages.contains(&stage) && kinds.contains(&binding.kind));
            let count: u64 = visible.map(|binding| u64::from(binding.count.capacity())).sum();
            if count > allowed.into() {
                let what = format!(
                    "the layout `{}` shows {count} {} to the {stage_name} stage",
                    layout.name,
                    counted.replace('-', " ")
                );
                let help = format!(
                    "share less, or raise `max-per-stage-descriptor-{counted}` under [device] in guard.toml if all your devices offer more"
                );
                let message = format!("{what}, and the device profile allows {allowed}");
                report.add(Finding::new(Rule::DeviceLimit, place.clone(), message).help(help));
            }
        }
    }
}
