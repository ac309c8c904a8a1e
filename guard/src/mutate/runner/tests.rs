use std::fs;

use rayon::prelude::*;
use tempfile::TempDir;

use super::{DEPTHS, Runner, Verdict};
use crate::mutate::batch::{Change, batches};
use crate::mutate::mutations;
use crate::project::tree::Edits;
use crate::project::{Analysis, Cache, Project, analyze, bless};
use crate::{Config, Rule};

const LIMITS: &str = "const int LIGHTS = 8;\nlayout(binding = 0) uniform Frame { vec4 lights[LIGHTS]; };";
/// The bound of this loop is its caller's, so a number there is reported in this file, which the mutation does not
/// edit.
const SUM: &str = "vec4 sum(int n) { vec4 s; for (int i = 0; i < n; ++i) s += lights[i]; return s; }";
const VERTEX: &str = "#version 450\nlayout(location = 0) out vec4 tint;\nvoid main() { tint = vec4(1); }";

/// A tree with `size` shaders and host files. Every second shader is in a pipeline, and every third needs its constant.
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

fn analyses(project: &Project) -> [Analysis; 2] {
    DEPTHS.map(|depth| analyze(project, Edits::new(), depth, &Cache::default()))
}

#[test]
fn a_mutation_has_the_same_verdict_in_a_batch_as_alone() {
    let (_folder, project) = tree(6);
    let compare = || {
        let analyses = analyses(&project);
        let caches = analyses.each_ref().map(Cache::of);
        let mutations = mutations(&project, &analyses[1]);
        let verdicts = |batches: Vec<Vec<Change>>| {
            let runner = Runner::new(&project, &caches, mutations.len());
            batches.par_iter().for_each(|batch| runner.run(batch));
            runner.verdicts()
        };
        let alone = mutations
            .iter()
            .enumerate()
            .map(|mutation| vec![Change { mutations: vec![mutation], affected_files: None }]);
        let alone = verdicts(alone.collect());
        assert_eq!(verdicts(batches(&mutations, &analyses[1])), alone);
        alone
    };
    let unlocked = compare();
    let kinds = [Verdict::Caught(Rule::Literal), Verdict::Survived, Verdict::DoesNotCompile];
    assert!(kinds.iter().all(|&kind| unlocked.contains(&Some(kind))), "{unlocked:?}");
    assert!(bless(&project, &[], false).passed());
    assert!(compare().contains(&Some(Verdict::Caught(Rule::LostUse))));
}

#[test]
fn ten_times_the_files_take_no_more_checks() {
    let count = |size| {
        let (_folder, project) = tree(size);
        let [_, analysis] = analyses(&project);
        let mutations = mutations(&project, &analysis);
        (mutations.len(), batches(&mutations, &analysis).len())
    };
    let [(few_breaks, few_batches), (many_breaks, many_batches)] = [3, 30].map(count);
    assert!(many_breaks >= few_breaks + 3 * 27);
    assert_eq!(many_batches, few_batches);
}
