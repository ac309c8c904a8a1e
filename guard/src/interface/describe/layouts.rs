//! Gathers what the pipelines of each layout declare into sets.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use shaderpact_contract::Contract;

use super::bindings::{self, Declaration};
use super::blocks::Blocks;
use super::push::PushedBlocks;
use super::selection::Selection;
use super::{Entry, push};
use crate::config::Listed;
use crate::config::interface::{LayoutSettings, SetNumber};
use crate::interface::names::{Names, snake};
use crate::interface::{Interface, PipelineLayout, SetLayout};
use crate::rules::vacuous;
use crate::{Config, Error, Finding, Location, Report, Rule};

/// No device binds nearly as many sets.
const MAX_SETS: u32 = 256;

/// A set, with what has been declared in it.
struct Gathered<'a> {
    name: String,
    is_named: bool,
    number: u32,
    /// The indices of the pipeline layouts that have it.
    layouts: BTreeSet<usize>,
    declarations: BTreeMap<u32, Vec<Declaration<'a>>>,
}

/// The layouts, the sets and the blocks.
pub(super) fn describe(
    config: &Config,
    contract: &Contract,
    selection: &Selection,
    report: &mut Report,
) -> (Interface, PushedBlocks) {
    let mut entries: Vec<Vec<Entry>> = vec![Vec::new(); selection.layouts.len()];
    selection.pipelines.iter().for_each(|chosen| entries[chosen.layout].extend(&chosen.entries));
    let mut names = Names::default();
    let mut sets = named_sets(config, contract, selection, &mut names, report);
    let mut places: HashMap<(usize, u32), usize> = HashMap::new();
    for (index, set) in sets.iter().enumerate() {
        places.extend(set.layouts.iter().map(|&layout| ((layout, set.number), index)));
    }
    for (layout, entries) in entries.iter().enumerate() {
        for declaration in entries.iter().flat_map(|&entry| bindings::declarations(entry, contract)) {
            let slot = declaration.descriptor.slot;
            if slot.set >= MAX_SETS {
                let message = format!("it uses set {}, and a layout has at most {MAX_SETS} sets", slot.set);
                report.errors.push(Error::in_file(declaration.entry.built.file, message));
                continue;
            }
            let index = *places.entry((layout, slot.set)).or_insert_with(|| {
                let name = names.take(&format!("{}_set{}", selection.layouts[layout].name, slot.set));
                sets.push(Gathered::new(name, false, slot.set, layout));
                sets.len() - 1
            });
            sets[index].declarations.entry(slot.binding).or_default().push(declaration);
        }
    }

    let mut applied = BTreeSet::new();
    let mut fill = |blocks: &mut Blocks, report: &mut Report| {
        let merged: Vec<_> =
            sets.iter().map(|set| set.merge(config, selection, blocks, &mut applied, report)).collect();
        let mut layouts = Vec::new();
        let mut pushed = PushedBlocks::new();
        for (index, (layout, entries)) in selection.layouts.iter().zip(&entries).enumerate() {
            blocks.scope.clone_from(&layout.name);
            let (push_ranges, pushes) = push::describe(entries, index, contract, blocks, &mut pushed);
            layouts.push(PipelineLayout { name: layout.name.clone(), sets: Vec::new(), push_ranges, pushes });
        }
        (merged, layouts, pushed)
    };
    // The first time only shows which names of blocks are contested.
    let mut blocks = Blocks::default();
    fill(&mut blocks, &mut Report::default());
    let mut blocks = blocks.again();
    let (merged, mut layouts, pushed) = fill(&mut blocks, report);
    for (_, unused) in config.interface.bindings.iter().enumerate().filter(|(index, _)| !applied.contains(index)) {
        let scope = unused.layout.as_ref().map_or("any pipeline".to_owned(), |name| format!("the layout `{name}`"));
        vacuous::no_such_part(&unused.name, &format!("a binding of {scope}"), report);
    }
    for ((layout, number), set) in places {
        let own = &mut layouts[layout].sets;
        own.resize(own.len().max(number as usize + 1), None);
        own[number as usize] = Some(set);
    }
    (Interface { layouts, sets: merged, blocks: blocks.all, ..Interface::default() }, pushed)
}

fn named_sets<'a>(
    config: &Config,
    contract: &Contract,
    selection: &Selection,
    names: &mut Names,
    report: &mut Report,
) -> Vec<Gathered<'a>> {
    let mut sets: Vec<Gathered> = Vec::new();
    for settings in &config.interface.layouts {
        let Some(layout) = selection.layouts.iter().position(|it| it.is_within(Some(&settings.name.path))) else {
            vacuous::no_such_part(&settings.name, "the layout of any pipeline", report);
            continue;
        };
        for (given, number) in &settings.sets {
            let Some(number) = set_number(number, &given.location, contract, report) else { continue };
            let name = snake(&given.path, "set");
            let has_place = |set: &Gathered| set.number == number && set.layouts.contains(&layout);
            match sets.iter_mut().find(|set| set.name == name || has_place(set)) {
                None => sets.push(Gathered::new(names.take(&name), true, number, layout)),
                Some(set) if set.name == name && set.number == number => _ = set.layouts.insert(layout),
                Some(set) => {
                    let message =
                        format!("`{name}` cannot be set {number}, since `{}` is set {}", set.name, set.number);
                    let help = "give each name one number, and each set of a layout one name";
                    report.add(Finding::new(Rule::Binding, given.location.clone(), message).help(help));
                }
            }
        }
    }
    sets
}

fn set_number(number: &SetNumber, location: &Location, contract: &Contract, report: &mut Report) -> Option<u32> {
    let (text, value) = match number {
        SetNumber::Number(number) => (number.to_string(), Some(i128::from(*number))),
        SetNumber::Constant(name) => (name.clone(), contract.constant(name).and_then(|it| it.value.as_integer())),
    };
    let number = value.and_then(|value| u32::try_from(value).ok()).filter(|&number| number < MAX_SETS);
    if number.is_none() {
        let what = format!("a number below {MAX_SETS}, or a constant of the contract that is one");
        vacuous::no_such_part(&Listed { path: text, location: location.clone() }, &what, report);
    }
    number
}

impl Gathered<'_> {
    fn new(name: String, is_named: bool, number: u32, layout: usize) -> Self {
        Self { name, is_named, number, layouts: [layout].into(), declarations: BTreeMap::new() }
    }

    /// Adds the index of each `[[binding]]` that concerns the set to `applied`.
    fn merge(
        &self,
        config: &Config,
        selection: &Selection,
        blocks: &mut Blocks,
        applied: &mut BTreeSet<usize>,
        report: &mut Report,
    ) -> SetLayout {
        let layouts = || self.layouts.iter().map(|&layout| &selection.layouts[layout]);
        let is_within = |confined: Option<&str>| layouts().any(|layout| layout.is_within(confined));
        blocks.scope.clone_from(layouts().next().filter(|_| !self.is_named).map_or(&self.name, |layout| &layout.name));
        let owner = format!("the {} `{}`", if self.is_named { "shared set" } else { "layout" }, blocks.scope);
        let is_own = |settings: &&LayoutSettings| is_within(Some(&settings.name.path));
        let more_stages: Vec<_> = config.interface.layouts.iter().filter(is_own).flat_map(|it| &it.stages).collect();
        let mut names = Names::default();
        let merge = |all: &Vec<Declaration>| {
            let mut binding = bindings::merge(&bindings::deciding(all, &owner, report), &mut names, blocks);
            binding.stages.extend(more_stages.iter().copied());
            for (index, settings) in config.interface.bindings.iter().enumerate() {
                if is_within(settings.layout.as_deref()) && all.iter().any(|it| it.is_called(&settings.name.path)) {
                    bindings::configure(&mut binding, settings, report);
                    applied.insert(index);
                }
            }
            binding
        };
        let bindings = self.declarations.values().map(merge).collect();
        SetLayout { name: self.name.clone(), is_named: self.is_named, number: self.number, bindings }
    }
}
