name: Release

# A tag gives a draft of a release, for a person to publish. A run by hand only builds.
on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    env:
      TARGET: ${{ matrix.target }}
      # glslang uses std::filesystem.
      MACOSX_DEPLOYMENT_TARGET: "11.0"
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: rustup default 1.95.0
      - run: ci/notices
      - uses: PyO3/maturin-action@v1
        with:
          rust-toolchain: 1.95.0
          target: ${{ matrix.target }}
          manylinux: "2_28"
          args: --release --strip --out dist
      - run: ci/archive dist/*.whl "shaderpact-$TARGET"
      - name: Use the wheel on the C++ example
        run: |
          python -m pip install --no-index dist/*.whl
          cmake -S examples/cpp -B "$RUNNER_TEMP/example"
          cmake --build "$RUNNER_TEMP/example"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist/*
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Hold the tag to the version of the wheels
        run: ls "shaderpact-${GITHUB_REF_NAME#v}"-*.whl
      - run: sha256sum shaderpact-* >SHA256SUMS
      - run: gh release create --draft --verify-tag --repo "$GITHUB_REPOSITORY" "$GITHUB_REF_NAME" shaderpact-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
