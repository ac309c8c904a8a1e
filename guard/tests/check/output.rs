//! Whatever the guard writes, and however that ends, nothing is lost.

use std::fs::{self, Permissions};
use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};
use std::process::Command;

use shaderpact_guard::OutputFile;

use crate::support::Sandbox;
use crate::{LIMITS, SSAO};

/// Runs the guard where no file can grow, and gives its exit status.
fn run_on_a_full_disk(tree: &Sandbox, arguments: &str) -> Option<i32> {
    let script = format!("trap '' XFSZ; ulimit -f 0; exec \"$0\" {arguments}");
    let mut shell = Command::new("sh");
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_guard")]).current_dir(tree.path(""));
    shell.output().unwrap().status.code()
}

#[test]
fn a_full_disk_leaves_every_file_as_it_was() {
    let tree = Sandbox::drift();
    assert_eq!(tree.run(&["emit", "--lang", "cpp", "--out", "contract.hpp"]).0, 0);
    let before = tree.append(LIMITS, "const int MORE = MAX_LIGHTS;\n").contents();
    for arguments in ["bless", "emit --lang cpp --out contract.hpp", "emit --lang cpp --out new.hpp"] {
        assert_eq!(run_on_a_full_disk(&tree, arguments), Some(2), "{arguments}");
        assert_eq!(tree.contents(), before, "{arguments}");
    }
    let before = tree.remove("guard.toml").contents();
    assert_eq!(run_on_a_full_disk(&tree, "init"), Some(2));
    assert_eq!(tree.contents(), before);
}

#[test]
fn a_file_keeps_its_mode_and_the_links_to_it() {
    let tree = Sandbox::empty();
    symlink("second", tree.path("first")).unwrap();
    symlink("real", tree.path("second")).unwrap();
    let write = |content: &str| OutputFile::replace(&tree.path("first"))?.write(content.as_bytes());
    write("new").unwrap();
    for mode in [0o600, 0o666, 0o751] {
        fs::set_permissions(tree.path("real"), Permissions::from_mode(mode)).unwrap();
        write("newer").unwrap();
        assert_eq!(tree.path("real").metadata().unwrap().permissions().mode() & 0o777, mode);
    }
    fs::set_permissions(tree.path("real"), Permissions::from_mode(0o444)).unwrap();
    assert_eq!(write("refused").unwrap_err().to_string(), "it is read-only");
    assert!(tree.path("first").is_symlink() && tree.path("second").is_symlink() && tree.read("real") == "newer");
}

#[test]
fn a_pipe_is_written_to_and_stays_a_pipe() {
    let tree = Sandbox::drift();
    assert!(Command::new("mkfifo").arg(tree.path("pipe")).status().unwrap().success());
    let mut guard = tree.command(&["emit", "--lang", "cpp", "--out", "pipe"]).spawn().unwrap();
    assert!(tree.read("pipe").contains("MAX_LIGHTS") && guard.wait().unwrap().success());
    assert!(tree.path("pipe").metadata().unwrap().file_type().is_fifo());
}

#[test]
fn new_files_are_created_all_or_none_and_overwrite_nothing() {
    let tree = Sandbox::empty();
    let new = ["a", "b"].map(|name| OutputFile::create(&tree.path(name)).unwrap());
    let before = tree.write("b", "came meanwhile").contents();
    let (index, error) = OutputFile::write_together(new.iter().map(|file| (file, &b"draft"[..]))).unwrap_err();
    assert_eq!((index, error.kind(), tree.contents()), (1, std::io::ErrorKind::AlreadyExists, before));
}

#[test]
fn closed_pipes_do_not_change_the_exit_status() {
    let tree = Sandbox::drift();
    tree.edit(SSAO, "i < SSAO_KERNEL_SIZE", "i < 16");
    for arguments in ["check", "mutate", "bless", "reflect shaders gone", "init", "emit --lang cpp", "--help", "--what"]
    {
        let arguments: Vec<&str> = arguments.split(' ').collect();
        let (_, closed) = std::io::pipe().unwrap();
        let status = tree.command(&arguments).stdout(closed.try_clone().unwrap()).stderr(closed).status().unwrap();
        assert_eq!(status.code(), Some(tree.run(&arguments).0), "{arguments:?}");
    }
}
