name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    # Debian, as root, so that the scripts can install Chromium and PoCL themselves.
    container:
      image: rust:1.95-bookworm
      options: --shm-size=1g
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
          cache: npm
      # The tests take Firefox and a recent lavapipe from conda-forge.
      - uses: mamba-org/setup-micromamba@v2
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cache/primeshade
            /usr/local/cargo/registry
          key: cargo-${{ hashFiles('Cargo.lock') }}
          restore-keys: cargo-
      - run: rustup component add clippy rustfmt
      - run: bash .ci/run

  # The keys and the KZG setup that Rust's tests read. Making them takes the npm package, which is built only here.
  fixtures:
    runs-on: ubuntu-latest
    container: rust:1.95-bookworm
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
          cache: npm
      - run: node scripts/setup.js
      - run: node tests/fixtures.js
      - run: node tests/packed-fixtures.js
      - run: node tests/kzg/fixtures.js
      - uses: actions/upload-artifact@v4
        with:
          name: fixtures
          path: |
            build/fixtures
            build/trusted_setup.*
          if-no-files-found: error
          retention-days: 1

  # The main crate's tests, through the shader compilers of macOS and Windows. The macOS runner has a paravirtual Metal
  # device, and the Windows one has WARP, which runs on the CPU. So they check answers, and say nothing about speed.
  #
  # These jobs, and the one above, have not run yet. A first failure may be the fault of this file.
  native:
    name: ${{ matrix.name }}
    needs: fixtures
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: macOS (Metal), runner: macos-15, backend: metal }
          - { name: Windows (Direct3D 12), runner: windows-latest, backend: dx12 }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    env:
      RUSTUP_TOOLCHAIN: "1.95"
      WGPU_BACKEND: ${{ matrix.backend }}
    steps:
      # Git on Windows would change the ends of lines.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: fixtures
          path: build
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cargo/registry
            target
          key: native-${{ matrix.backend }}-${{ hashFiles('Cargo.lock') }}
          restore-keys: native-${{ matrix.backend }}-
      # With no DXC on the PATH, wgpu takes FXC, which is far older and slower.
      - name: Install DXC
        if: matrix.backend == 'dx12'
        working-directory: ${{ runner.temp }}
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh release download v1.8.2505.1 --repo microsoft/DirectXShaderCompiler --pattern 'dxc_*.zip' --output dxc.zip
          7z x dxc.zip -odxc
          cygpath --windows --absolute dxc/bin/x64 >> "$GITHUB_PATH"
          echo WGPU_DX12_COMPILER=dxc >> "$GITHUB_ENV"
      - run: cargo test --locked --package primeshade --tests --no-fail-fast
