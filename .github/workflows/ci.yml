name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  CARGO_TERM_COLOR: always
  # The oldest supported Rust, as in Cargo.toml. Lints use it too, so that new ones break nothing.
  RUSTUP_TOOLCHAIN: "1.95"

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        rust: [stable]
        include:
          - os: ubuntu-latest
            rust: "1.95"
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    env:
      RUSTUP_TOOLCHAIN: ${{ matrix.rust }}
    steps:
      # Tests compare files byte for byte, so Windows must not get other line endings.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - uses: Swatinem/rust-cache@v2
      - run: cargo test --workspace --locked
      - name: Test the library in a release build
        run: cargo test --package limpet2d --release --locked
      - name: Run the examples, which check their own results
        run: |
          for example in examples/*.rs; do
            cargo run --package limpet2d --locked --example "$(basename "$example" .rs)"
          done

  lint:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      - uses: Swatinem/rust-cache@v2
      - run: cargo fmt --all --check
      - run: cargo clippy --workspace --all-targets --locked -- -D warnings
      - run: cargo doc --workspace --lib --no-deps --locked
        env:
          RUSTDOCFLAGS: -D warnings
      - name: Check that the released Rust API is kept
        working-directory: released/api
        run: cargo fmt --check && cargo clippy --locked -- -D warnings && cargo run --locked
      - name: Check the game
        working-directory: examples/game
        run: cargo fmt --check && cargo clippy -- -D warnings && cargo build

  c:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - uses: Swatinem/rust-cache@v2
      - run: sudo apt-get update && sudo apt-get install --yes valgrind
      - run: capi/check.sh
      - run: released/c/check.sh

  packages:
    strategy:
      fail-fast: false
      matrix:
        script: [python, web, platforms]
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Let the Ray test make namespaces of its own
        if: matrix.script == 'python'
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/${{ matrix.script }}
      - name: Check the golden hash on wasm32 without SIMD128
        if: matrix.script == 'platforms'
        working-directory: web
        run: npm run golden without
