# Loaded by every bats file: puts the programs on the PATH and gives each test an empty folder.
bats_require_minimum_version 1.5.0
ROOT=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
PATH="${FEM_BIN:-$ROOT/build/bin}:$PATH"

setup() {
    set -o pipefail
    cd "$BATS_TEST_TMPDIR" || return
}

# holds EXPRESSION: an awk condition on numbers, such as "1.5 < 2".
holds() {
    [[ $1 != *nan* && $1 != *inf* ]] && awk "BEGIN { exit !($1) }" && return
    echo "does not hold: $1" >&2
    return 1
}

# within VALUE EXPECTED TOLERANCE: the tolerance is absolute, or relative if it ends in %.
within() {
    local tolerance=$3
    [[ $3 != *% ]] || tolerance="sqrt(($2) ^ 2) * ${3%\%} / 100"
    holds "sqrt((($1) - ($2)) ^ 2) <= $tolerance"
}

# info KEY [FILE]: one value of feminfo.
info() {
    feminfo "${@:2}" | awk -v key="$1" '$1 == key { print $2 }'
}

# last COLUMN [OPTION...]: one column of femprobe at the last frame of the recording on stdin.
last() {
    femprobe --columns "$@" | tail -n 1
}
