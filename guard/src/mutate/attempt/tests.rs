use std::fs;

use rayon::prelude::*;
use tempfile::TempDir;

use super::{Attempts, DEPTHS, Verdict};
use crate::mutate::batch::{Change, batches};
use crate::mutate::breaks;
use crate::project::tree::Edits;
use crate::project::{Cache, Project, Survey, bless, survey};
use crate::{Config, Rule};

const LIMITS: &str = "const int LIGHTS = 8;\nlayout(binding = 0) uniform Frame { vec4 lights[LIGHTS]; };";
/// The bound of this loop is its caller's, so a number there is found in this file, which the break does not reach.
const SUM: &str = "vec4 sum(int n) { vec4 s; for (int i = 0; i < n; ++i) s += lights[i]; return s; }";
const VERTEX: &str = "#version 450\nlayout(location = 0) out vec4 tint;\nvoid main() { tint = vec4(1); }";

/// So many shaders and host files. Every second shader is in a pipeline, and every third needs its constant's name.
fn tree(size: usize) -> (TempDir, Project) {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
    let mut config = "contract = ['limits.glsl']\nshaders = ['.']\nhost = ['.']\n".to_owned();
    for index in 0..size {
        let body = ["sum(LIGHTS)", "vec4(LIGHTS.x)", "vec4(LIGHTS)"][index % 3];
        let head = "#version 450\n#include \"limits.glsl\"\n#include \"sum.glsl\"\nlayout(location = 0) in vec4 tint;";
        let main = format!("layout(location = 0) out vec4 colour;\nvoid main() {{ colour = tint * {body}; }}");
        write(&format!("{index}.frag"), &format!("{head}\n{main}"));
        write(&format!("{index}.cpp"), "int lights() { return LIGHTS; }");
        if index % 2 == 0 {
            config += &format!("[[pipeline]]\nstages = ['all.vert', '{index}.frag']\n");
        }
    }
    for (name, text) in [("guard.toml", &*config), ("limits.glsl", LIMITS), ("sum.glsl", SUM), ("all.vert", VERTEX)] {
        write(name, text);
    }
    let project = Project::new(Config::load(folder.path().join("guard.toml")).unwrap());
    (folder, project)
}

fn surveys(project: &Project) -> [Survey; 2] {
    DEPTHS.map(|depth| survey(project, Edits::new(), depth, &Cache::default()))
}

#[test]
fn a_break_fares_in_a_batch_as_it_does_alone() {
    let (_folder, project) = tree(6);
    let compare = || {
        let surveys = surveys(&project);
        let caches = surveys.each_ref().map(Cache::of);
        let breaks = breaks(&project, &surveys[1]);
        let verdicts = |batches: Vec<Vec<Change>>| {
            let attempts = Attempts::new(&project, &caches, breaks.len());
            batches.par_iter().for_each(|batch| attempts.run(batch));
            attempts.verdicts()
        };
        let alone = breaks.iter().enumerate().map(|broken| vec![Change { breaks: vec![broken], reach: None }]);
        let alone = verdicts(alone.collect());
        assert_eq!(verdicts(batches(&breaks, &surveys[1])), alone);
        alone
    };
    let unlocked = compare();
    let kinds = [Verdict::Caught(Rule::Literal), Verdict::LetThrough, Verdict::Refused];
    assert!(kinds.iter().all(|&kind| unlocked.contains(&Some(kind))), "{unlocked:?}");
    assert!(bless(&project, &[], false).passed());
    assert!(compare().contains(&Some(Verdict::Caught(Rule::LostUse))));
}

#[test]
fn ten_times_the_files_take_no_more_checks() {
    let count = |size| {
        let (_folder, project) = tree(size);
        let [_, survey] = surveys(&project);
        let breaks = breaks(&project, &survey);
        (breaks.len(), batches(&breaks, &survey).len())
    };
    let [(few_breaks, few_batches), (many_breaks, many_batches)] = [3, 30].map(count);
    assert!(many_breaks >= few_breaks + 3 * 27);
    assert_eq!(many_batches, few_batches);
}
