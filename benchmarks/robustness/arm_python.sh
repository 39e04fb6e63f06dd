#!/usr/bin/env bash
# Unpacks Debian's arm64 Python and the project's dependencies into a folder, for qemu-aarch64-static to run.
set -euo pipefail
root=$(realpath -m "$1")
mkdir -p "$root"/apt/{lists/partial,archives/partial}
touch "$root/apt/status"
options=(-o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Dir::State::status="$root/apt/status"
  -o Dir::State::lists="$root/apt/lists" -o Dir::Cache="$root/apt" -o Debug::NoLocking=1)
apt-get "${options[@]}" -qq update
apt-get "${options[@]}" -qq install --download-only --no-install-recommends python3 libstdc++6 libgomp1
for package in "$root"/apt/archives/*.deb; do dpkg -x "$package" "$root"; done
version=$(basename "$(readlink "$root/usr/bin/python3")" | sed s/python//)
needed=$(python3 -c 'import tomllib; print(*tomllib.load(open("pyproject.toml", "rb"))["project"]["dependencies"])')
# shellcheck disable=SC2086
python3 -m pip install --quiet --target "$root/packages" --python-version "$version" --only-binary :all: \
  --platform manylinux2014_aarch64 --platform manylinux_2_28_aarch64 --platform manylinux_2_27_aarch64 pytest $needed
