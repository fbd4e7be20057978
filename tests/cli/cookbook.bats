# The recipes of pipelines/README.md.
load common

@test "every recipe of the cookbook runs, and every picture and script that it names is there" {
    awk '/^## / { begun = 1 } /^```/ { code = !code; n += code; next } begun && code { print >("recipe" n ".sh") }' \
        "$ROOT/pipelines/README.md"
    for recipe in recipe*.sh; do
        sed -E 's/ --frames [0-9]+//; /--static/!s/femstep/& --frames 2/' "$recipe" | bash -eo pipefail
        holds "$(info frames take.fem) > 0"
        rm take.fem
    done
    grep -oE '[a-z/-]+\.sh|pictures/[a-z-]+\.png' "$ROOT/pipelines/README.md" | while read -r name; do
        [ -f "$ROOT/pipelines/${name#pipelines/}" ]
    done
}
