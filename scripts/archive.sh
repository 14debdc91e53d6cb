#!/usr/bin/env bash
# Packs a release build with its man page and completions: scripts/archive.sh TARGET
# It follows `cargo build --release --target TARGET`, on a machine that can run the result.
set -euo pipefail
cd "$(dirname "$0")/.."

name=buffon-${1:?usage: scripts/archive.sh TARGET}
folder=target/$name
binary=target/$1/release/buffon
[ ! -f "$binary.exe" ] || binary=$binary.exe

mkdir -p "$folder/completions"
cp "$binary" README.md LICENSE-* scripts/slurm-array.sh "$folder"
"$binary" man >"$folder/buffon.1"
for shell in bash zsh fish powershell; do
    "$binary" completions "$shell" >"$folder/completions/buffon.$shell"
done
tar -C target -czf "$folder.tar.gz" "$name"
