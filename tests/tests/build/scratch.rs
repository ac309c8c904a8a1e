//! A copy of the runtime crate and its shaders that a test may edit and build.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use toml::{Table, Value};
use walkdir::WalkDir;

/// Cargo hashes a path package relative to its workspace, so under its own name the copy would overwrite the real one.
const NAME: &str = "shaderpact-runtime-scratch";
const COPIED: [&str; 4] = ["runtime", "shaders", "guard.toml", "guard.lock"];

/// The one copy, held by one test at a time. It builds in the workspace's target folder, to reuse the dependencies.
pub struct Scratch {
    root: PathBuf,
    _lock: File,
}

/// What one `cargo build` did.
pub struct Build {
    succeeded: bool,
    /// Cargo's verbose log, with every diagnostic.
    pub log: String,
    messages: String,
}

impl Scratch {
    /// Undoes the last test's edits, and touches no other file, so that cargo keeps what it can.
    pub fn new() -> Self {
        let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join(NAME);
        fs::create_dir_all(&root).unwrap();
        let lock = File::create(root.with_extension("lock")).unwrap();
        lock.lock().unwrap();
        let scratch = Self { root, _lock: lock };

        let wanted = pristine();
        for file in entries(&scratch.root, "").filter(|file| !wanted.contains_key(file)) {
            fs::remove_file(scratch.root.join(file)).unwrap();
        }
        for (file, entry) in wanted {
            let path = scratch.root.join(&file);
            match entry {
                Entry::File(bytes) => scratch.write(file, bytes),
                Entry::Link(_) if path.is_symlink() => {}
                Entry::Link(to) => std::os::unix::fs::symlink(to, path).unwrap(),
            }
        }
        scratch
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.root.join(file)).unwrap()
    }

    pub fn write(&self, file: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        let path = self.root.join(file);
        if !fs::read(&path).is_ok_and(|old| old == bytes.as_ref()) {
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, bytes).unwrap();
        }
    }

    pub fn remove(&self, file: &str) {
        fs::remove_file(self.root.join(file)).unwrap();
    }

    pub fn replace(&self, file: &str, old: &str, new: &str) {
        let text = self.read(file);
        assert_eq!(text.matches(old).count(), 1, "{file} should have `{old}` once");
        self.write(file, text.replace(old, new));
    }

    pub fn build(&self) -> Build {
        self.cargo("build", &["--lib"])
    }

    /// Builds the copy's `pact-render`, and gives the picture that it draws with these arguments.
    pub fn render(&self, arguments: &[&str]) -> Vec<u8> {
        self.cargo("run", &[&["--bin", NAME, "--", "--out=picture.png"], arguments].concat()).passes();
        fs::read(self.root.join("picture.png")).unwrap()
    }

    fn cargo(&self, subcommand: &str, arguments: &[&str]) -> Build {
        let output = Command::new(env!("CARGO"))
            .args([subcommand, "--offline", "--verbose", "--color=never"])
            .args(["--message-format=json-render-diagnostics", "--target-dir"])
            .arg(Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap())
            .args(arguments)
            .env("CARGO_TERM_COLOR", "never")
            .current_dir(&self.root)
            .output()
            .unwrap();
        let [messages, log] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Build { succeeded: output.status.success(), log, messages }
    }
}

impl Build {
    #[track_caller]
    pub fn passes(self) -> Self {
        assert!(self.succeeded, "{}", self.log);
        self
    }

    #[track_caller]
    pub fn fails_naming(&self, causes: &[&str]) {
        assert!(!self.succeeded, "the build passed:\n{}", self.log);
        for cause in causes {
            assert!(self.log.contains(cause), "no `{cause}` in:\n{}", self.log);
        }
    }

    /// Whether cargo started a compiler or a build script.
    pub fn ran_anything(&self) -> bool {
        self.log.lines().any(|line| line.trim_start().starts_with("Running"))
    }

    /// A file that the runtime's build script wrote, if it did.
    pub fn output(&self, file: &str) -> Option<Vec<u8>> {
        let message = self.messages.lines().find(|line| line.contains("build-script-executed") && line.contains(NAME));
        let message: serde_json::Value = serde_json::from_str(message.unwrap()).unwrap();
        fs::read(Path::new(message["out_dir"].as_str().unwrap()).join(file)).ok()
    }
}

enum Entry {
    File(Vec<u8>),
    Link(PathBuf),
}

/// The files and links under `root/part`, relative to `root`.
fn entries(root: &Path, part: &str) -> impl Iterator<Item = PathBuf> + use<> {
    let walk = WalkDir::new(root.join(part)).into_iter().map(Result::unwrap);
    let root = root.to_owned();
    walk.filter(|entry| !entry.file_type().is_dir()).map(move |entry| entry.path().strip_prefix(&root).unwrap().into())
}

/// The files of an unedited copy.
fn pristine() -> BTreeMap<PathBuf, Entry> {
    let real = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let mut files = BTreeMap::new();
    for file in COPIED.into_iter().chain(["Cargo.lock"]).flat_map(|part| entries(real, part)) {
        let path = real.join(&file);
        files.insert(file, fs::read_link(&path).map_or_else(|_| Entry::File(fs::read(&path).unwrap()), Entry::Link));
    }

    let manifest = |file: &str| fs::read_to_string(real.join(file)).unwrap().parse::<Table>().unwrap();
    let mut runtime = manifest("runtime/Cargo.toml");
    runtime["package"]["name"] = NAME.into();
    runtime.remove("dev-dependencies");
    runtime.insert("lib".into(), BTreeMap::from([("name", "shaderpact_runtime")]).into());
    runtime["bin"] = vec![BTreeMap::from([("name", NAME), ("path", "src/bin/pact-render/main.rs")])].into();

    let mut workspace = manifest("Cargo.toml");
    workspace["workspace"]["members"] = vec!["runtime"].into();
    // The other crates stay where they are. Since they are no longer members, cargo would otherwise optimise them.
    let mut unoptimised = Table::new();
    for (name, dependency) in workspace["workspace"]["dependencies"].as_table_mut().unwrap() {
        if let Some(path) = dependency.get_mut("path").filter(|path| path.as_str() != Some("runtime")) {
            *path = real.join(path.as_str().unwrap()).to_str().unwrap().into();
            unoptimised.insert(name.clone(), Value::from(BTreeMap::from([("opt-level", 0)])));
        }
    }
    workspace["profile"]["dev"]["package"].as_table_mut().unwrap().extend(unoptimised);
    let manifests = [("Cargo.toml", workspace), ("runtime/Cargo.toml", runtime)];
    files.extend(manifests.map(|(file, table)| (file.into(), Entry::File(table.to_string().into()))));
    files
}
