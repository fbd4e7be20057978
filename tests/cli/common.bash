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
    # In mawk, <= and == hold for NaN, and < does not.
    holds "(error = sqrt((($1) - ($2)) ^ 2)) <= $tolerance && error < 1e300"
}

# info KEY [FILE]: one value of feminfo.
info() {
    feminfo "${@:2}" | awk -v key="$1" '$1 == key { print $2 }'
}

# of_body KEY [FILE]: one value that feminfo gives for the first body.
of_body() {
    feminfo --json "${@:2}" | jq -r ".body_list[0].$1"
}

# statistic KEY [FILE]: one value of what femstep --stats wrote to that file, or to `stats`.
statistic() {
    awk -v key="$1" '$1 == key { print $2 }' "${2:-stats}"
}

# glb_json FILE: the JSON chunk of a GLB.
glb_json() {
    head -c $((20 + $(od -An -tu4 -j12 -N4 "$1"))) "$1" | tail -c +21
}

# last COLUMN [OPTION...]: one column of femprobe at the last frame of the recording on stdin.
last() {
    femprobe --columns "$@" | tail -n 1
}

# first COLUMN [OPTION...]: the same at the first frame.
first() {
    femprobe --columns "$@" | sed -n 2p
}

# most COLUMN [OPTION...] and least: the same over all frames.
most() {
    femprobe --columns "$@" | awk 'NR == 2 || NR > 2 && $1 > most { most = $1 } END { print most }'
}
least() {
    femprobe --columns "$@" | awk 'NR == 2 || NR > 2 && $1 < low { low = $1 } END { print low }'
}

# block NX NY NZ CELL [OPTION...]: the stream of a block of cubes, five tets each, whose lowest
# corner is the origin. The options go to mesh2tet.
block() {
    local stem
    stem=$(mktemp -d "${BATS_TEST_TMPDIR:-$BATS_FILE_TMPDIR}/XXXXXX")/block
    awk -v nx="$1" -v ny="$2" -v nz="$3" -v cell="$4" -v stem="$stem" 'BEGIN {
        nodes = stem ".node"; tets = stem ".ele"
        print (nx + 1) * (ny + 1) * (nz + 1), 3, 0, 0 >nodes
        for (k = 0; k <= nz; k++) for (j = 0; j <= ny; j++) for (i = 0; i <= nx; i++)
            printf "%d %.17g %.17g %.17g\n", n++, i * cell, j * cell, k * cell >nodes
        print 5 * nx * ny * nz, 4, 0 >tets
        for (k = 0; k < nz; k++) for (j = 0; j < ny; j++) for (i = 0; i < nx; i++) {
            corners = (i + j + k) % 2 ? "12470124317251476274" : "03651053203640657356"
            for (c = 0; c < 20; c++) {
                at = substr(corners, c + 1, 1)
                if (c % 4 == 0) printf "%d", t++ >tets
                node = i + at % 2 + (nx + 1) * (j + int(at / 2) % 2 + (ny + 1) * (k + int(at / 4)))
                printf " %d%s", node, c % 4 == 3 ? "\n" : "" >tets
            }
        }
    }' && mesh2tet "${@:5}" "$stem.node"
}

# box_obj X0 Y0 Z0 X1 Y1 Z1: a box as an OBJ file.
box_obj() {
    printf 'v %s %s %s\n' "$1" "$2" "$3" "$4" "$2" "$3" "$1" "$5" "$3" "$4" "$5" "$3" \
        "$1" "$2" "$6" "$4" "$2" "$6" "$1" "$5" "$6" "$4" "$5" "$6"
    printf 'f %s\n' '1 3 4 2' '5 6 8 7' '1 2 6 5' '3 7 8 4' '1 5 7 3' '2 4 8 6'
}

# boxes_obj X0,Y0,Z0,X1,Y1,Z1...: several boxes in one OBJ file.
boxes_obj() {
    local box corners
    for box; do
        IFS=, read -ra corners <<<"$box"
        box_obj "${corners[@]}" | awk '$1 == "f" { for (i = 2; i <= NF; i++) $i -= 9 } 1'
    done
}

# await COMMAND...: until it succeeds. The limit only turns a hang into a failure.
await() {
    local limit=$((SECONDS + 90))
    until "$@"; do
        ((SECONDS < limit)) || { echo "never true: $*" >&2 && return 1; }
        sleep 0.05
    done
}

# ffmpeg is installed only with the viewer.
needs_ffmpeg() {
    command -v ffmpeg >/dev/null || skip 'there is no ffmpeg'
}

# refuses STATUS WORDS COMMAND...: the command ends with that status and says the words.
refuses() {
    local status=0
    "${@:3}" >refused.out 2>refused.err || status=$?
    ((status == $1)) && grep -qF -- "$2" refused.err && return
    echo "${*:3}: expected status $1 and '$2', got $status and: $(cat refused.err)" >&2
    return 1
}

# examples TOOL [PAGE]: runs the code under EXAMPLES in the tool's man page.
examples() {
    awk '/^# / { wanted = /EXAMPLE/ } /^```/ { code = !code; next } wanted && code' \
        "${2:-$ROOT/tools/$1/$1.1.scd}" | sed 's/\\\\/\\/g' >examples.sh
    [ -s examples.sh ] && bash -eo pipefail examples.sh
}
