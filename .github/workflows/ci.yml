name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      # Clippy's lints and the compiler's messages, which some tests pin, change between releases.
      - run: rustup default 1.95.0
      - uses: Swatinem/rust-cache@v2
      - run: ci/test

  # Without a cache, as a new user meets it, and on the oldest Rust that the crates ask for.
  demo:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - run: rustup default "$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)"
      - run: ci/demo
      - run: target/release/guard check --format github
      - uses: actions/upload-artifact@v4
        with:
          name: demo
          path: target/demo.png

  # These runners have no Vulkan device, so the renderer is built and not run.
  other-systems:
    strategy:
      fail-fast: false
      matrix:
        runner: [windows-2025, macos-15]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      # As Git for Windows does by default, so that each link becomes a text file.
      - run: git config --global core.symlinks false
      - uses: actions/checkout@v4
      - run: rustup default 1.95.0
      - uses: Swatinem/rust-cache@v2
      - run: cargo build --locked --package shaderpact-guard --package shaderpact-runtime
      - run: cargo test --locked --package shaderpact-contract --features wgsl
      - run: cargo run --locked --package shaderpact-example
      - run: target/debug/guard check
      - run: echo "$GITHUB_WORKSPACE/target/debug" >>"$GITHUB_PATH"
      - run: cmake -S examples/cpp -B target/example-cpp && cmake --build target/example-cpp
