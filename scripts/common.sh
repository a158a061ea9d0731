# What the scripts share. Sourcing it changes to the root of the checkout.
# shellcheck shell=bash

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

say() {
  printf '==> %s\n' "$*" >&2
}

die() {
  printf '%s: %s\n' "$0" "$*" >&2
  exit 1
}

# install_packages GROUP...: installs what is missing of those groups of scripts/packages.txt.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    say "No apt-get here; assuming that the equivalents of scripts/packages.txt are installed"
    return
  fi

  local group package missing=()
  while read -r group package; do
    [[ -n $package && " $* " == *" $group "* ]] || continue
    if [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) != installed* ]]; then
      missing+=("$package")
    fi
  done <scripts/packages.txt
  ((${#missing[@]} > 0)) || return 0

  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  if ((EUID != 0)); then
    command -v sudo >/dev/null || die "install these as root, then try again: ${missing[*]}"
    apt=(sudo "${apt[@]}")
  fi
  say "Installing ${missing[*]}"
  # One unreachable repository fails the update, though the others may have all that is needed.
  "${apt[@]}" update || say "The package lists could not all be updated"
  "${apt[@]}" install -y --no-install-recommends --no-remove "${missing[@]}" >/dev/null
}

# Prints how many compilers fit this machine or container: one for each core and 1.5 GiB.
job_count() {
  if [[ -n ${CMAKE_BUILD_PARALLEL_LEVEL:-} ]]; then
    echo "$CMAKE_BUILD_PARALLEL_LEVEL"
    return
  fi
  awk -v jobs="$(nproc)" '
    function at_most(limit) { if (limit < jobs) jobs = limit < 1 ? 1 : int(limit) }
    BEGIN {
      per_job = 1.5 * 2^30
      while ((getline <"/proc/meminfo") > 0) if ($1 == "MemAvailable:") at_most($2 * 1024 / per_job)
      if ((getline <"/sys/fs/cgroup/memory.max") > 0 && $1 != "max") at_most($1 / per_job)
      if ((getline <"/sys/fs/cgroup/memory/memory.limit_in_bytes") > 0) at_most($1 / per_job)
      if ((getline <"/sys/fs/cgroup/cpu.max") > 0 && $1 != "max") at_most($1 / $2 + 0.999)
      print jobs
    }'
}

# Makes build/venv, with the packages of scripts/python-packages.txt.
install_python_packages() {
  install_packages python
  [[ -x build/venv/bin/pip ]] || python3 -m venv build/venv
  build/venv/bin/pip install --quiet --disable-pip-version-check --requirement scripts/python-packages.txt
}

# build product|everything|sanitized: installs what is needed, and builds in build/.
# The product is everything but the tests, the benchmarks and the Python package.
# `sanitized` is everything, and the trees of tests/sanitized too.
build() {
  local groups=(build) extras=OFF sanitized=OFF
  [[ $1 != sanitized ]] || sanitized=ON
  if [[ $1 != product ]]; then
    groups+=(test)
    extras=ON
  fi
  install_packages "${groups[@]}"

  local options=(-DGANTRY_BUILD_TESTS="$extras" -DGANTRY_BUILD_BENCHMARKS="$extras")
  options+=(-DGANTRY_BUILD_PYTHON="$extras" -DGANTRY_BUILD_SANITIZED="$sanitized")
  if [[ $1 != product ]]; then
    install_python_packages
    options+=(-DPython_EXECUTABLE="$PWD/build/venv/bin/python")
  fi
  if [[ -n ${GANTRY_WARNINGS_AS_ERRORS:-} ]]; then
    options+=(-DGANTRY_WARNINGS_AS_ERRORS="$GANTRY_WARNINGS_AS_ERRORS")
  fi
  local jobs
  jobs=$(job_count)
  say "Building with $jobs jobs"
  cmake --preset release --log-level=NOTICE "${options[@]}" >/dev/null
  cmake --build build --parallel "$jobs"
}
