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

/// The limit on set numbers. It is far above what any device binds.
const MAX_SETS: u32 = 256;

/// A set, with the declarations at each of its bindings.
struct DeclaredSet<'a> {
    name: String,
    /// Whether `guard.toml` names it.
    is_named: bool,
    number: u32,
    /// The indices of the pipeline layouts that have it.
    layouts: BTreeSet<usize>,
    declarations: BTreeMap<u32, Vec<Declaration<'a>>>,
}

/// An interface that has only its layouts, its sets and its blocks, and the push block of each entry point.
pub(super) fn describe(
    config: &Config,
    contract: &Contract,
    selection: &Selection,
    report: &mut Report,
) -> (Interface, PushedBlocks) {
    let mut entries: Vec<Vec<Entry>> = vec![Vec::new(); selection.layouts.len()];
    selection.pipelines.iter().for_each(|pipeline| entries[pipeline.layout].extend(&pipeline.entries));
    let sets = declared_sets(config, contract, selection, &entries, report);
    let builder = Builder { config, contract, selection, entries, sets };
    // The first pass only finds out which names of blocks are ambiguous.
    let mut blocks = Blocks::default();
    builder.build(&mut blocks, &mut Report::default());
    builder.build(&mut blocks.for_second_pass(), report)
}

struct Builder<'a> {
    config: &'a Config,
    contract: &'a Contract,
    selection: &'a Selection<'a>,
    /// The entry points of each layout.
    entries: Vec<Vec<Entry<'a>>>,
    sets: Vec<DeclaredSet<'a>>,
}

impl Builder<'_> {
    fn build(&self, blocks: &mut Blocks, report: &mut Report) -> (Interface, PushedBlocks) {
        let mut applied = BTreeSet::new();
        let merge = |set: &DeclaredSet| set.merge(self.config, self.selection, blocks, &mut applied, report);
        let sets = self.sets.iter().map(merge).collect();
        let tables = self.config.interface.bindings.iter().enumerate();
        for (_, unused) in tables.filter(|(index, _)| !applied.contains(index)) {
            let scope = unused.layout.as_ref().map_or("any pipeline".to_owned(), |name| format!("the layout `{name}`"));
            vacuous::no_such_part(&unused.name, &format!("a binding of {scope}"), report);
        }

        let mut layouts = Vec::new();
        let mut pushed = PushedBlocks::new();
        for (index, (layout, entries)) in self.selection.layouts.iter().zip(&self.entries).enumerate() {
            blocks.scope.clone_from(&layout.name);
            let (push_ranges, pushes) = push::describe(entries, index, self.contract, blocks, &mut pushed);
            layouts.push(PipelineLayout { name: layout.name.clone(), sets: Vec::new(), push_ranges, pushes });
        }
        for (index, set) in self.sets.iter().enumerate() {
            for &layout in &set.layouts {
                let by_number = &mut layouts[layout].sets;
                by_number.resize(by_number.len().max(set.number as usize + 1), None);
                by_number[set.number as usize] = Some(index);
            }
        }
        (Interface { layouts, sets, blocks: std::mem::take(&mut blocks.all), ..Interface::default() }, pushed)
    }
}

/// The sets that `guard.toml` names and then all others, with the declarations of each layout's `entries`.
fn declared_sets<'a>(
    config: &Config,
    contract: &'a Contract,
    selection: &Selection,
    entries: &[Vec<Entry<'a>>],
    report: &mut Report,
) -> Vec<DeclaredSet<'a>> {
    let mut names = Names::default();
    let mut sets = named_sets(config, contract, selection, &mut names, report);
    let mut by_layout_and_number: HashMap<(usize, u32), usize> = HashMap::new();
    for (index, set) in sets.iter().enumerate() {
        by_layout_and_number.extend(set.layouts.iter().map(|&layout| ((layout, set.number), index)));
    }
    for (layout, entries) in entries.iter().enumerate() {
        for declaration in entries.iter().flat_map(|&entry| bindings::declarations(entry, contract)) {
            let slot = declaration.descriptor.slot;
            if slot.set >= MAX_SETS {
                let message = format!("it uses set {}, and a layout has at most {MAX_SETS} sets", slot.set);
                report.errors.push(Error::in_file(declaration.entry.build.file, message));
                continue;
            }
            let index = *by_layout_and_number.entry((layout, slot.set)).or_insert_with(|| {
                let name = names.take(&format!("{}_set{}", selection.layouts[layout].name, slot.set));
                sets.push(DeclaredSet::new(name, slot.set, layout));
                sets.len() - 1
            });
            sets[index].declarations.entry(slot.binding).or_default().push(declaration);
        }
    }
    sets
}

fn named_sets<'a>(
    config: &Config,
    contract: &Contract,
    selection: &Selection,
    names: &mut Names,
    report: &mut Report,
) -> Vec<DeclaredSet<'a>> {
    let mut sets: Vec<DeclaredSet> = Vec::new();
    for settings in &config.interface.layouts {
        let Some(layout) = selection.layouts.iter().position(|layout| layout.is_selected_by(Some(&settings.name.path)))
        else {
            vacuous::no_such_part(&settings.name, "the layout of any pipeline", report);
            continue;
        };
        for (given, number) in &settings.sets {
            let Some(number) = set_number(number, &given.location, contract, report) else { continue };
            let name = snake(&given.path, "set");
            let has_same_place = |set: &DeclaredSet| set.number == number && set.layouts.contains(&layout);
            match sets.iter_mut().find(|set| set.name == name || has_same_place(set)) {
                None => {
                    sets.push(DeclaredSet { is_named: true, ..DeclaredSet::new(names.take(&name), number, layout) })
                }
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
        SetNumber::Constant(name) => {
            (name.clone(), contract.constant(name).and_then(|constant| constant.value.as_integer()))
        }
    };
    let number = value.and_then(|value| u32::try_from(value).ok()).filter(|&number| number < MAX_SETS);
    if number.is_none() {
        let what = format!("a number below {MAX_SETS}, or a constant of the contract that is one");
        vacuous::no_such_part(&Listed { path: text, location: location.clone() }, &what, report);
    }
    number
}

impl DeclaredSet<'_> {
    fn new(name: String, number: u32, layout: usize) -> Self {
        Self { name, is_named: false, number, layouts: [layout].into(), declarations: BTreeMap::new() }
    }

    /// Merges the declarations into bindings. Adds the index of each `[[binding]]` that applies to one to `applied`.
    fn merge(
        &self,
        config: &Config,
        selection: &Selection,
        blocks: &mut Blocks,
        applied: &mut BTreeSet<usize>,
        report: &mut Report,
    ) -> SetLayout {
        let layouts = || self.layouts.iter().map(|&layout| &selection.layouts[layout]);
        let is_selected_by = |layout_name: Option<&str>| layouts().any(|layout| layout.is_selected_by(layout_name));
        blocks.scope.clone_from(layouts().next().filter(|_| !self.is_named).map_or(&self.name, |layout| &layout.name));
        let owner = format!("the {} `{}`", if self.is_named { "shared set" } else { "layout" }, blocks.scope);
        let applies = |settings: &&LayoutSettings| is_selected_by(Some(&settings.name.path));
        let more_stages: Vec<_> =
            config.interface.layouts.iter().filter(applies).flat_map(|settings| &settings.stages).collect();
        let mut names = Names::default();
        let merge = |all: &Vec<Declaration>| {
            let mut binding = bindings::merge(&bindings::checked_declarations(all, &owner, report), &mut names, blocks);
            binding.stages.extend(more_stages.iter().copied());
            for (index, settings) in config.interface.bindings.iter().enumerate() {
                if is_selected_by(settings.layout.as_deref())
                    && all.iter().any(|declaration| declaration.has_name(&settings.name.path))
                {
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
