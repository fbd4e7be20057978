# shellcheck source=../cli/common.bash
source "$BATS_TEST_DIRNAME/../cli/common.bash"
HERE=$BATS_TEST_DIRNAME
export PYTHONDONTWRITEBYTECODE=1 NODE_PATH=$FEM_INTEROP/node_modules

# Debian's own, which sees its python3-* packages.
debian_python() {
    /usr/bin/python3 "$@"
}

# run_blender SCRIPT ARGUMENT...: Blender takes its Python from the PATH, so Debian's must come first.
run_blender() {
    PATH=/usr/bin:$PATH blender -b --factory-startup --python-exit-code 1 --python "$HERE/$1" -- "${@:2}" |
        sed '/^Fra:/d'
}

validate() {
    node "$HERE/validate.js" "$@"
}

# expect_usd_size STEM: STEM.usda is at most 3 times STEM.glb. The ratio goes to the report.
expect_usd_size() {
    local usd glb
    usd=$(wc -c <"$1.usda") glb=$(wc -c <"$1.glb")
    awk "BEGIN { printf \"#     USD is %.2f times GLB\\n\", $usd / $glb }" >&3
    holds "$usd <= 3 * $glb"
}

# exported OPTION...: runs femexport, and prints the error that it reports.
exported() {
    femexport "$@" 2>&1 | tee /dev/stderr | sed -n 's/.*largest position error \(.*\) m$/\1/p'
}
