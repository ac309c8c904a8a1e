//! Reads the structs of one host file or binary, for `guard reflect`.

use super::{HostQuery, read};
use crate::config::Listed;
use crate::project::tree::{Edits, Tree};
use crate::project::{Cache, Depth, Project, analyze};
use crate::read::{Kind, debug};
use crate::rules::host::side::{HostType, Outdated};
use crate::{Config, Error};

/// Whether a file is the host's source, or was built from it.
pub(crate) fn is_host_file(tree: &Tree, file: &str) -> bool {
    let path = tree.root.path(file);
    path.is_file() && (Kind::of_host(file).is_some() || debug::is_binary(&path))
}

/// The structs that a source declares, or those of the project that a binary describes, by file and line.
pub(crate) fn structs_of(config: &Config, file: Listed) -> Result<Vec<HostType>, Vec<Error>> {
    let name = file.path.clone();
    let is_source = Kind::of_host(&name).is_some();
    let mut config = Config { shaders: Vec::new(), ..config.clone() };
    if is_source {
        config.host = vec![file];
        config.debug_info = Vec::new();
    } else {
        config.host = vec![Listed { path: ".".to_owned(), ..file.clone() }];
        config.debug_info = vec![file];
    }
    let project = Project::new(config);
    let reading =
        read(&project, &analyze(&project, Edits::new(), Depth::Sources, &Cache::default()), &HostQuery::default());
    let mut structs = reading.side.structs;
    structs.retain(|found| {
        is_source || Kind::of_host(&found.location.file).is_none_or(|kind| !kind.has_layouts_in_source())
    });
    structs.sort_by_key(|found| found.location.clone());
    let fault = match structs.iter().find_map(|found| found.outdated.as_ref()) {
        _ if !reading.errors.is_empty() => return Err(reading.errors),
        Some(Outdated { binary, source }) => {
            format!("the debug information in {binary} is older than {source}; build it again")
        }
        None if !structs.is_empty() => return Ok(structs),
        None if is_source && reading.side.undescribed.is_empty() => "it declares no struct".to_owned(),
        None => "no debug information describes a struct of it below the working directory; build with `-g`".to_owned(),
    };
    Err(vec![Error::in_file(name, fault)])
}
