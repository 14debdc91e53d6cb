name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  lint:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable --no-self-update
      - run: .ci/run

  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - os: ubuntu-latest
            target: x86_64-unknown-linux-gnu
            flags: -C target-feature=+crt-static
          - os: ubuntu-24.04-arm
            target: aarch64-unknown-linux-gnu
            flags: -C target-feature=+crt-static
          - os: macos-latest
            target: aarch64-apple-darwin
            flags: ""
          - os: windows-latest
            target: x86_64-pc-windows-msvc
            flags: ""
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable --no-self-update
      - run: cargo test --locked
      - run: cargo rustc --release --locked --target "$TARGET" --bin buffon -- ${{ matrix.flags }}
      - run: scripts/archive.sh "$TARGET"
      - uses: actions/upload-artifact@v4
        with:
          name: buffon-${{ matrix.target }}
          path: target/buffon-${{ matrix.target }}.tar.gz

  release:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: [lint, build]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" ./*.tar.gz --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
