#!/usr/bin/env bash
# Checks format and lints: the given files and folders, or the whole repository.
# shellcheck disable=SC2317  # functions are called through `exclusively`
set -euo pipefail
# shellcheck source=scripts/install.sh
source "$(dirname "$(readlink -f "$0")")/install.sh"

paths=()
for path in "$@"; do
  [[ -e $path ]] || die "$path does not exist. Give files or folders of this repository."
  paths+=("$(realpath "$path")")
done
cd "$root"
exclusively install_packages build test lint
use_conda_tools

listed=$(git ls-files --cached --others --exclude-standard -- "${paths[@]}")
formatted=() analysed=() python=() typed=()
while read -r file; do
  [[ -f $file ]] || continue
  case $file in
    *.cpp | *.hpp) formatted+=("$file") analysed+=("$file") ;;
    *.cu | *.cuh | *.c | *.h) formatted+=("$file") ;;
    tests/*.py) python+=("$file") ;;
    *.py | *.pyi) python+=("$file") typed+=("$file") ;;
  esac
done <<<"$listed"

# A build folder of its own, where nothing is compiled, lists the flags of each source, the tests too.
list_compile_commands() {
  install_python_tools
  cmake --preset release -B build/lint -DFEWREAD_TESTS=ON -DFEWREAD_PYTHON=ON \
    -DPython_EXECUTABLE="$venv/bin/python" -DFEWREAD_UNITY=OFF >/dev/null
}

status=0
if ((${#formatted[@]})); then clang-format-22 --dry-run --Werror "${formatted[@]}" || status=1; fi
if ((${#python[@]})); then
  exclusively install_python_tools
  "$venv/bin/ruff" check --quiet "${python[@]}" || status=1
  "$venv/bin/ruff" format --check "${python[@]}" || status=1
fi
if ((${#typed[@]})); then "$venv/bin/mypy" "${typed[@]}" || status=1; fi
if ((${#analysed[@]})); then
  exclusively list_compile_commands
  # conda's compiler searches this folder unasked, so the compile commands do not name it.
  if [[ -d $conda_prefix/conda-meta ]]; then export CPLUS_INCLUDE_PATH=$conda_prefix/include; fi
  python3 scripts/tidy.py build/lint "${analysed[@]}" || status=1
fi
exit "$status"
