//! The suites of `tests/cases/renderer`.

fn main() -> std::process::ExitCode {
    shaderpact_cases::run("renderer", env!("CARGO_BIN_EXE_pact-render"))
}
