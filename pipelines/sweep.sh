#!/bin/sh
# usage: sweep.sh [OPTION...] TABLE SCENE FOLDER [-- FEMSTEP_OPTION...]
# Simulates every row of a table, and gathers FOLDER/table.tsv and FOLDER/chart.png. Run it again
# after a failure or with more rows: finished jobs are skipped, and broken ones go on from their
# checkpoints. SCENE runs again for every row, and a job starts afresh if the scene that it writes
# is not the same bytes, or if its row, SCENE, the femstep options or a file they name has changed.
#
# TABLE has a line of names and a row for each job, as femtable(1) reads them.
# SCENE is a script that writes a scene, and finds each column in the variable of that name. A
# column named like --substeps goes to femstep instead. FOLDER/jobs/ keeps the recordings and logs.
# The jobs' messages are shown at the end, each once.
#
#   --columns A,B   what femprobe measures [y,kinetic,elastic]; also --body NAME, --region REGION
#   --last          only each job's last frame, drawn against the table's first column
#   --jobs N        how many run at once, on each host [one a core, with one thread each]
#   --hosts A,B     use these hosts, through GNU parallel and ssh
#   --slurm         use a Slurm job array; variables such as SBATCH_PARTITION apply
#
# Other hosts must see this folder, FOLDER and the programs at the same paths.
#
# example: printf 'MATERIAL HEIGHT\njelly 0.5\njelly 1\nrubber 1\n' > drops.txt
#   echo 'meshgen sphere --radius 0.1 | mesh2tet --res 6 | femassemble --material "$MATERIAL" |
#       femplace --translate "0,$HEIGHT,0"' > ball.sh
#   sweep.sh drops.txt ball.sh drops -- --floor 0 --frames 60
set -eu
self=$(cd -- "$(dirname -- "$0")" && pwd)/sweep.sh
tab=$(printf '\t')

usage() {
    sed -n '2,/^set/s/^# \{0,1\}//p' "$self"
}

fail() {
    printf 'sweep.sh: %s\n' "$2" >&2
    exit "$1"
}

absolute() {
    case $1 in /*) printf '%s\n' "$1" ;; *) printf '%s/%s\n' "$PWD" "$1" ;; esac
}

# The frame that a checkpoint holds.
frame_of() {
    feminfo "$1" | LC_ALL=C awk '{ at[$1] = $2 } END { printf "%.0f\n", at["duration"] * at["fps"] }'
}

# make_scene JOB: only the scene's script sees the row's variables, so any name will do.
make_scene() {
    variables=$1/variables scene=$(cat "$1/../../scene")
    set --
    while IFS= read -r setting; do
        set -- "$@" "$setting"
    done <"$variables"
    # shellcheck disable=SC2016 # the inner shell expands it
    env "$@" /bin/sh -c 'if [ -x "$0" ]; then exec "$0"; else exec /bin/sh -e "$0"; fi' "$scene"
}

# option_files JOB: checksums of the files that femstep's options name.
option_files() {
    while IFS= read -r word; do
        case $word in --*=*) word=${word#*=} ;; esac
        [ ! -f "$word" ] || sha256sum <"$word"
    done <"$1/options"
}

# refresh JOB: discards results that came from other inputs. Only running the scene's script can
# tell what it reads.
refresh() {
    make_scene "$1" >"$1/scene.new"
    option_files "$1" >"$1/checksums.new"
    touch "$1/checksums"
    if ! cmp -s "$1/scene.new" "$1/scene.fem" || ! cmp -s "$1/checksums.new" "$1/checksums"; then
        rm -f "$1/done" "$1/checkpoint.fem" "$1"/from-* "$1/warnings"
    fi
    mv "$1/scene.new" "$1/scene.fem"
    mv "$1/checksums.new" "$1/checksums"
}

# step JOB OPTION...: femstep's warnings last as long as its frames. Its failure goes to the log.
step() {
    job=$1
    shift
    if femstep "$@" 2>"$job/said"; then
        cat "$job/said" >>"$job/warnings"
        rm "$job/said"
    else
        sed '$d' "$job/said" >>"$job/warnings"
        tail -n 1 "$job/said" >&2
        exit 1
    fi
}

# simulate JOB: each attempt records into from-N.fem, where N is the frame at which it starts.
simulate() {
    job=$1 frames=120 static=false previous=''
    set --
    while IFS= read -r word; do
        set -- "$@" "$word"
        case $word in --frames=*) frames=${word#*=} ;; --static) static=true ;; esac
        [ "$previous" != --frames ] || frames=$word
        previous=$word
    done <"$job/options"

    if [ -e "$job/checkpoint.fem" ]; then
        from=$(frame_of "$job/checkpoint.fem")
        left=$(LC_ALL=C awk -v all="$frames" -v from="$from" 'BEGIN { printf "%.0f", all - from }')
        step "$job" "$@" --frames "$left" --resume "$job/checkpoint.fem" \
            --checkpoint "$job/checkpoint.fem" -o "$job/from-$from.fem"
        return
    fi
    $static || set -- "$@" --checkpoint "$job/checkpoint.fem"
    step "$job" "$@" -o "$job/from-0.fem" "$job/scene.fem"
}

# work FOLDER FIRST STRIDE: runs those lines of FOLDER/index.
work() {
    cd -- "$(cat "$1/home")"
    PATH=$(cat "$1/path")
    awk -v first="$2" -v stride="$3" 'NR >= first && (NR - first) % stride == 0 { print $1 }' "$1/index" |
        while read -r key; do
            # The lock makes a job wait for one that an earlier sweep has left running.
            flock "$1/jobs/$key/lock" "$self" --job "$1/jobs/$key" </dev/null || true
        done
}

check_names() {
    printf '%s\n' "$1" | LC_ALL=C written="job,time,$columns" awk -F '\t' '
        function refuse(why) { print "sweep.sh: " why >"/dev/stderr"; exit 1 }
        {
            for (i = split(ENVIRON["written"], names, ","); i > 0; i--) taken[names[i]] = 1
            for (i = 1; i <= NF; i++) {
                if ($i !~ /^([A-Za-z_][A-Za-z0-9_]*|--[a-z-]+)$/)
                    refuse("the column \047" $i "\047 needs a name like YOUNG or --substeps")
                name = $i; sub(/^--/, "", name)
                if (taken[name]++)
                    refuse("the results would have two columns \047" name "\047: rename one in the table")
            }
        }'
}

# plan OPTION...: makes a folder for each row, and lists them in `index`. A job's results count
# only once it has marked them `current` again.
plan() {
    rows=$(femtable "$table")
    names=$(printf '%s\n' "$rows" | sed -n 1p)
    check_names "$names"
    mkdir -p "$folder/jobs"
    recipe=$({ cat "$scene" && printf '%s\n' "$names" "$@"; } | sha256sum)
    printf '%s\n' "$scene" >"$folder/scene"
    printf '%s\n' "$PWD" >"$folder/home"
    printf '%s\n' "$PATH" >"$folder/path"
    printf '%s\n' "$rows" | awk 'NR > 1 && !seen[$0]++' | while IFS= read -r row; do
        key=$(printf '%s\n' "$recipe" "$row" | sha256sum | cut -c 1-12)
        printf '%s\t%s\n' "$key" "$row"
        mkdir -p "$folder/jobs/$key"
        rm -f "$folder/jobs/$key/current" "$folder/jobs/$key/log"
        printf '%s\n' "$names" "$row" | awk -F '\t' 'NR == 1 { split($0, names); next }
            { for (i = 1; i <= NF; i++) print names[i] "=" $i }' >"$folder/row"
        sed '/^--/d' "$folder/row" >"$folder/jobs/$key/variables"
        { printf '%s\n' --threads=1 "$@" && sed '/^--/!d' "$folder/row"; } >"$folder/jobs/$key/options"
        rm "$folder/row"
    done >"$folder/index"
}

quoted() {
    printf "'%s'" "$(printf %s "$1" | sed "s/'/'\\\\''/g")"
}

launch() {
    count=$(wc -l <"$folder/index")
    echo "sweep.sh: $count jobs to run or to check" >&2
    if $slurm; then
        tasks=$((count < 1000 ? count : 1000)) # the usual MaxArraySize
        sbatch --quiet --wait --job-name sweep --array "1-$tasks${jobs:+%$jobs}" --chdir "$folder" \
            --output slurm.log --open-mode append --wrap \
            "exec $(quoted "$self") --work $(quoted "$folder") \$SLURM_ARRAY_TASK_ID $tasks" ||
            echo "sweep.sh: Slurm reports a failure; see $folder/slurm.log" >&2
    else
        # Paths go in as arguments: in the command, GNU parallel would expand {#} and its like.
        for first in $(seq "$count"); do
            printf '%s\0' "$self" --work "$folder" "$first" "$count"
        done | parallel --null --max-args 5 ${jobs:+--jobs "$jobs"} ${hosts:+--sshlogin "$hosts"} \
            /bin/sh ||
            echo "sweep.sh: GNU parallel reports a failure" >&2
    fi
}

# measure JOB: its frames. Each recording counts up to the frame at which the next one starts.
measure() {
    starts=$(for take in "$1"/from-*.fem*; do echo "${take##*/from-}"; done | cut -d . -f 1 | sort -nu)
    for from in $starts; do
        next=$(echo "$starts" | awk -v from="$from" '$1 > from { print $1; exit }')
        take=$1/from-$from.fem
        [ -e "$take" ] || take=$take.part
        femprobe --columns "time,$columns" ${body:+--body "$body"} ${region:+--region "$region"} \
            "$take" >"$1/rows" 2>"$1/notes" || [ -n "$next" ] || { cat "$1/notes" >&2 && exit 1; }
        sed -n "2,$(if [ -n "$next" ]; then echo $((next - from + 1)); else echo \$; fi)p" "$1/rows"
        [ -n "$next" ] || cat "$1/notes" >>"$1/log"
        rm "$1/rows" "$1/notes"
    done
}

# report: each message of the finished jobs once, after the first job that gave it.
report() {
    awk -F '\t' '!seen[$0]++ {
            text = substr($0, length($1) + 2)
            if (!jobs[text]++) { order[++count] = text; first[text] = $1 }
        }
        END {
            for (i = 1; i <= count; i++) {
                text = order[i]
                others = jobs[text] > 1 ? " and " (jobs[text] - 1) " more" : ""
                print "sweep.sh: " first[text] others ": " text
            }
        }' "$folder/messages" >&2
}

gather() {
    failed=0
    : >"$folder/messages"
    printf '# job\t%s\t%s\n' "$(printf %s "$names" | sed "s/^--//; s/$tab--/$tab/g")" \
        "$(echo "time,$columns" | tr , '\t')" >"$folder/table.part"
    while IFS= read -r row; do
        key=${row%%"$tab"*} row=${row#*"$tab"}
        label=$(printf %s "$row" | tr '\t' ' ')
        if [ -e "$folder/jobs/$key/current" ]; then
            measure "$folder/jobs/$key" >"$folder/frames"
            if $last; then tail -n 1 "$folder/frames"; else cat "$folder/frames"; fi |
                start=$label$tab$row awk '{ print ENVIRON["start"] "\t" $0 }'
            cat "$folder/jobs/$key/log" "$folder/jobs/$key/warnings" |
                label=$label awk 'NF { print ENVIRON["label"] "\t" $0 }' >>"$folder/messages"
        else
            failed=$((failed + 1))
            log=$folder/jobs/$key/log
            cause=$(tail -n 1 "$log" 2>/dev/null) || cause='it never started'
            printf 'sweep.sh: %s is not finished: %s (%s)\n' "$label" "${cause:-it was stopped}" "$log" >&2
        fi
    done <"$folder/index" >>"$folder/table.part"
    report
    rm -f "$folder/frames" "$folder/messages" "$folder/chart.png"
    mv "$folder/table.part" "$folder/table.tsv"
    [ "$failed" -lt "$(wc -l <"$folder/index")" ] || exit 1
    set -- --x time --group job
    if $last; then set -- --x "$(head -n 1 "$folder/table.tsv" | cut -f 2)" --points; fi
    femplot "$@" --columns "$columns" "$folder/table.tsv" -o "$folder/chart.png"
    [ "$failed" = 0 ] || fail 1 "$failed not finished: run it again to go on"
}

case ${1-} in
--work)
    work "$2" "$3" "$4"
    exit
    ;;
--job)
    exec >"$2/log" 2>&1
    rm -f "$2/current"
    refresh "$2"
    [ -e "$2/done" ] || simulate "$2"
    touch "$2/done" "$2/warnings" "$2/current"
    exit
    ;;
esac

columns=y,kinetic,elastic body='' region='' jobs='' hosts='' last=false slurm=false
table='' scene='' folder=''
while [ $# -gt 0 ]; do
    word=$1
    shift
    case $word in
    --) break ;;
    -h | --help) usage && exit ;;
    --last) last=true ;;
    --slurm) slurm=true ;;
    --columns | --body | --region | --jobs | --hosts)
        [ $# -gt 0 ] || fail 2 "$word needs a value"
        eval "${word#--}=\$1"
        shift
        ;;
    --*) fail 2 "unknown option $word: options for femstep go after --" ;;
    *)
        [ -z "$table" ] || fail 2 "unexpected argument '$word': --help has the usage"
        table=$scene scene=$folder folder=$(absolute "$word")
        ;;
    esac
done
[ -n "$table" ] || { usage >&2 && exit 2; }
for file in "$table" "$scene"; do
    if [ ! -f "$file" ] || [ ! -r "$file" ]; then fail 1 "cannot read the file $file"; fi
done
case $jobs in *[!0-9]* | 0*) fail 2 "--jobs $jobs: expected a whole number above 0" ;; esac
if $slurm; then
    [ -z "$hosts" ] || fail 2 "give --slurm or --hosts, not both"
    command -v sbatch >/dev/null || fail 3 "there is no sbatch here: leave out --slurm"
else
    command -v parallel >/dev/null || fail 3 "GNU parallel is missing: install the package parallel"
fi
columns=${columns#time,}
femprobe --columns "$columns" ${region:+--region "$region"} --version >/dev/null
femstep "$@" --version >/dev/null

plan "$@"
launch
gather
