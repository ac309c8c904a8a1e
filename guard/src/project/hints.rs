//! Hints for paths that would be right on another system.

use crate::{Config, Report, Rule};

/// Gives the right spelling of each path that is reported as missing, if only its case or its backslashes are wrong.
pub(crate) fn add_spellings(config: &Config, report: &mut Report) {
    let hint = |name: &str| Some(format!("did you mean `{}`?", config.root.respell(name)?));
    let lists = [&config.contract, &config.portable, &config.shaders, &config.host, &config.include];
    let listed = (lists.into_iter().flatten())
        .chain(config.variants.listed().map(|variant| &variant.source))
        .chain(config.pipelines.iter().flat_map(|pipeline| &pipeline.stages))
        .chain(config.modules.iter().flat_map(|module| [&module.file, &module.source]));
    for finding in report.findings.iter_mut().filter(|finding| finding.rule == Rule::Vacuous) {
        let path =
            listed.clone().find(|path| path.location == finding.location && finding.message.contains(&path.path));
        let help = path.and_then(|path| hint(&path.path).or_else(|| hint(path.path.rsplit_once('#')?.0)));
        finding.help = help.or(finding.help.take());
    }
    for error in report.errors.iter_mut().filter(|error| error.location.line.is_none()) {
        error.message.extend(hint(&error.location.file).map(|hint| format!("; {hint}")));
    }
}
