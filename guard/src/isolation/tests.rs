use std::hint::black_box;
use std::io::Read;
use std::process::{self, Command};

use super::run;

fn recurse(depth: u64) -> u64 {
    if black_box(depth) == u64::MAX { 0 } else { black_box([depth; 512])[1] ^ recurse(depth + 1) }
}

/// Crashes in the way that is named, or else returns the id of its process.
fn obey(order: String) -> u32 {
    match &*order {
        "abort" => process::abort(),
        "overflow" => recurse(0) as u32,
        "panic" => panic!("as ordered"),
        _ => process::id(),
    }
}

fn ask(order: &str) -> Result<u32, String> {
    run("the compiler", obey, order.to_owned()).map_err(|crash| crash.to_string())
}

fn signal(name: &str, pid: u32) -> bool {
    Command::new("sh").args(["-c", &format!("kill -{name} {pid}")]).output().unwrap().status.success()
}

#[test]
fn a_worker_serves_until_it_crashes_and_then_another_does() {
    for (order, cause) in [("abort", "SIGABRT"), ("overflow", "signal"), ("panic", "a panic")] {
        let worker = ask("").unwrap();
        assert!(worker != process::id() && ask("") == Ok(worker));
        let message = ask(order).unwrap_err();
        assert!(message.starts_with("the compiler crashed") && message.contains(cause), "{message}");
        assert_ne!(ask("").unwrap(), worker);
    }
}

#[test]
fn a_worker_that_is_killed_while_idle_is_no_fault_of_the_next_file() {
    let worker = ask("").unwrap();
    assert!(signal("KILL", worker));
    assert_ne!(ask("").unwrap(), worker);
}

#[test]
fn a_worker_ends_with_its_thread() {
    assert!(signal("0", ask("").unwrap()));
    assert!(!signal("0", std::thread::spawn(|| ask("").unwrap()).join().unwrap()));
}

#[test]
fn a_worker_keeps_no_pipe_of_the_program_open() {
    let (mut reader, writer) = std::io::pipe().unwrap();
    ask("").unwrap();
    drop(writer);
    assert_eq!(reader.read(&mut [0]).unwrap(), 0);
}

#[test]
fn workers_start_while_other_threads_allocate_and_crash() {
    let work = || {
        for round in 0..20 {
            assert!(ask("abort").is_err() && ask(&"x".repeat(round << 12)).is_ok());
        }
    };
    std::thread::scope(|scope| (0..8).for_each(|_| _ = scope.spawn(work)));
}
