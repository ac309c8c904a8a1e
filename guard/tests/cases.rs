//! The suites of `tests/cases/guard`.

fn main() -> std::process::ExitCode {
    shaderpact_cases::run("guard", env!("CARGO_BIN_EXE_guard"))
}
