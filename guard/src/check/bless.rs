//! `guard bless`: writes the next `guard.lock`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::{Depth, Guard, Survey};
use crate::lock::{Built, Counts, Lock};
use crate::rules::{lost_use, stale};
use crate::{Error, Report, Rule};

impl Guard {
    /// Writes `guard.lock`, and reports what it would not approve.
    ///
    /// A count is raised freely. It is lowered only with `lower`, or if its file is among `approved`. A stale module
    /// stays stale unless it is among `approved`, whose paths start from the working directory. If a source cannot be
    /// read, nothing is written.
    ///
    /// ```
    /// use shaderpact_guard::{Config, Guard};
    ///
    /// # let folder = tempfile::tempdir()?;
    /// # let write = |name, text| std::fs::write(folder.path().join(name), text);
    /// write("guard.toml", "contract = ['limits.glsl']\nhost = ['.']")?;
    /// write("limits.glsl", "const int MAX_LIGHTS = 8;")?;
    /// write("lights.rs", "fn has_room(n: i32) -> bool { n < MAX_LIGHTS }")?;
    /// let guard = Guard::new(Config::load(folder.path().join("guard.toml"))?);
    /// assert!(guard.bless(&[], false).passed());
    ///
    /// write("lights.rs", "fn has_room(n: i32) -> bool { n < 8 }")?;
    /// assert!(!guard.check().passed() && !guard.bless(&[], false).passed());
    /// assert!(guard.bless(&[], true).passed());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn bless(&self, approved: &[&Path], lower: bool) -> Report {
        let approved: BTreeSet<String> =
            self.config.arguments(approved).into_iter().map(|listed| listed.path).collect();
        self.fresh_survey(Depth::Sources)
            .and_then(|survey| self.write_lock(&survey, &approved, lower))
            .unwrap_or_else(Report::from)
    }

    fn write_lock(&self, survey: &Survey, approved: &BTreeSet<String>, lower: bool) -> Result<Report, Error> {
        let name = self.config.lock_name().filter(|_| self.only.is_none() && self.replaced_host.is_none());
        let name =
            name.ok_or_else(|| Error::in_file(&self.config.name, "only the whole of a `guard.toml` can be blessed"))?;
        let old = Lock::read(&survey.tree, &name)?.unwrap_or_default();
        let counts = survey.counts(&self.config, &survey.uses());
        let mut report = self.judge(survey);
        // A path that matches nothing, or a broken contract, would drop counts without a word.
        report.findings.retain(|finding| {
            !survey.is_whole || finding.location.file == self.config.name && finding.rule == Rule::Vacuous
        });
        report.unverified.clear();
        let unknown = approved.iter().filter(|file| !counts.contains_key(*file));
        report.errors.extend(unknown.map(|file| Error::in_file(file, "it is not one of the files that are checked")));
        if report.passed() {
            let uses = next_counts(survey, &old.uses, &counts, &|file| lower || approved.contains(file), &mut report);
            let modules = self.next_modules(survey, &old.modules, approved, &mut report);
            report.checked.locked_uses = uses.values().flat_map(BTreeMap::values).sum();
            report.checked.modules = modules.len();
            Lock::new(uses, modules).write(&survey.tree, &name)?;
            report.tidy();
        }
        Ok(report)
    }

    fn next_modules(
        &self,
        survey: &Survey,
        old: &BTreeMap<String, Built>,
        approved: &BTreeSet<String>,
        report: &mut Report,
    ) -> BTreeMap<String, Built> {
        let mut modules = BTreeMap::new();
        for (file, (mut built, has_source)) in survey.prebuilt(&self.config) {
            match old.get(file).filter(|old| old.digest == built.digest) {
                Some(old) if !approved.contains(file) => {
                    stale::check(file, old, &survey.contract, report);
                    built.constants.extend(old.constants.clone());
                }
                Some(old) if !has_source => built = Built::new(built.digest, old.constants.keys(), &survey.contract),
                _ => {}
            }
            modules.extend((!built.constants.is_empty()).then(|| (file.to_owned(), built)));
        }
        modules
    }
}

fn next_counts(
    survey: &Survey,
    old: &Counts,
    now: &Counts,
    may_fall: &dyn Fn(&str) -> bool,
    report: &mut Report,
) -> Counts {
    let mut next = now.clone();
    for (file, locked) in lost_use::follow_moves(old, now).into_iter().filter(|(file, _)| !may_fall(file)) {
        let losses = now.get(file).map(|now| lost_use::losses(locked, now)).unwrap_or_default();
        lost_use::report(file, &losses, &survey.contract, &survey.tree, report);
        for loss in losses {
            next.entry(file.to_owned()).or_default().insert(loss.constant.to_owned(), loss.locked);
        }
    }
    next.retain(|_, counts| !counts.is_empty());
    next
}
