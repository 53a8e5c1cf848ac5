# shellcheck shell=sh
# Test results in TAP. Each test runs in a scratch directory, with the programs under test on PATH.
# What a check prints goes to a log, since a stray line "ok" would count as a result.

: "${builddir:?run the tests with make check}" "${srcdir:?}"
PATH=$builddir:$builddir/tests:$builddir/tests/unit:$PATH
LC_ALL=C
export PATH LC_ALL
scratch=$(mktemp -d "${TMPDIR:-/tmp}/permgen-test.XXXXXX") || exit 1
trap 'cd / && rm -rf "$scratch"' EXIT
trap 'exit 1' INT TERM
mkdir "$scratch/work" && cd "$scratch/work" || exit 1
tests=0 thinned=

# check DESCRIPTION COMMAND...
check() {
    description=$1
    shift
    if [ -n "$thinned" ] && [ $((tests % thinned)) != 0 ]; then
        skip "$description" 'the suite is quick'
        return
    fi
    tests=$((tests + 1))
    if ("$@") >"$scratch/log" 2>&1 </dev/null; then
        printf 'ok %s - %s\n' $tests "$description"
    else
        printf 'not ok %s - %s\n' $tests "$description"
        tail -n 20 "$scratch/log" | sed 's/^/# /'
    fi
}

# skip DESCRIPTION REASON
skip() {
    tests=$((tests + 1))
    printf 'ok %s - %s # SKIP %s\n' $tests "$1" "$2"
}

skip_all() {
    skip "$@"
    done_testing
    exit
}

# check_if STATUS TOOL DESCRIPTION COMMAND...: skips unless STATUS, of a look for TOOL, is 0.
check_if() {
    if [ "$1" = 0 ]; then
        shift 2
        check "$@"
    elif [ "${PERMGEN_REQUIRE_TOOLS:-}" = 1 ]; then
        check "$3: $2 is not installed" false
    else
        skip "$3" "$2 is not installed"
    fi
}

# check_with PROGRAM DESCRIPTION COMMAND...
check_with() {
    command -v "$1" >/dev/null
    check_if $? "$@"
}

done_testing() {
    echo "1..$tests"
}

# exits STATUS COMMAND...: leaves the command's output in $out and $err.
out=$scratch/out err=$scratch/err
exits() {
    wanted_status=$1
    shift
    "$@" >"$out" 2>"$err"
    status=$?
    [ $status = "$wanted_status" ] || { echo "exit $status, not $wanted_status: $*" && cat "$err" && false; }
}

# equal GOT WANTED
equal() {
    [ "$1" = "$2" ] || { printf 'got:    %s\nwanted: %s\n' "$1" "$2" && false; }
}

# said PATTERN: the last command's standard error has a line that matches.
said() {
    grep -q -e "$1" "$err" || { echo "no match for: $1" && cat "$err" && false; }
}

# gives 'LINE LINE...' ARGUMENT...: permgen writes those lines.
gives() {
    lines=$1
    shift
    exits 0 permgen "$@" && equal "$(tr '\n' ' ' <"$out")" "${lines:+$lines }"
}

# refuses STATUS PATTERN ARGUMENT...
refuses() {
    refusal=$1 pattern=$2
    shift 2
    exits "$refusal" permgen "$@" && said "$pattern"
}

# says PATTERN ARGUMENT...
says() {
    refuses 0 "$@"
}

# from LIST CHECK WANTED ARGUMENT...: runs the check on a list, given as for printf's %b.
from() {
    printf '%b' "$1" >list
    shift
    "$@" list
}

# repeat COUNT TEXT
repeat() {
    awk -v count="$1" -v text="$2" 'BEGIN { while (count-- > 0) printf "%s", text }'
}

# random_words COUNT LEAST_LENGTH MOST_LENGTH: the same words with any awk.
random_words() {
    awk -v count="$1" -v least="$2" -v most="$3" '
        function below(bound) { seed = seed * 16807 % 2147483647; return seed % bound }
        BEGIN {
            for (seed = 42; count > 0; count--) {
                word = ""
                for (n = least + below(most - least + 1); n > 0; n--)
                    word = word substr("abcdefghijklmnopqrstuvwxyz", below(26) + 1, 1)
                print word
            }
        }'
}

size_of() {
    wc -c <"$1" | tr -d ' '
}

# A sanitizer's runtime has to be loaded first, and owns malloc.
is_sanitized() {
    grep -q -e __asan_init -e __tsan_init "$builddir/permgen"
}

# Whether this build, this system and this user can mount.
can_mount() (
    command -v fusermount3 >/dev/null || { echo 'fusermount3 is not installed' >"$scratch/why" && return 1; }
    permgen -w a --mount="$scratch/probe" 2>"$scratch/why" &
    until [ -s "$scratch/probe" ]; do
        kill -0 $! 2>/dev/null || return
        sleep 0.02
    done
    fusermount3 -u "$scratch/probe" && wait $!
)

# cannot_mount DESCRIPTION: after can_mount has failed.
cannot_mount() {
    if [ "${PERMGEN_REQUIRE_FUSE:-}" = 1 ]; then
        check "$1: $(tail -n 1 "$scratch/why")" false
    else
        skip "$1" "$(tail -n 1 "$scratch/why")"
    fi
}

is_quick() {
    [ -n "${PERMGEN_QUICK_TESTS:-}" ]
}

# thin N: a quick suite runs only one in N of the checks that follow. With no N, it runs them all again.
thin() {
    ! is_quick || thinned=${1:-}
}

# faulty 'CALL N ACTION' ARGUMENT...: runs permgen under faults.c, and sets $status.
faulty() {
    fault=$1
    shift
    rm -f "$scratch/mark"
    # In a subshell, or some shells add their "Terminated" to $err.
    (exec timeout 60 env FAULT="$fault" FAULT_MARK="$scratch/mark" FAULT_FAST_CLOCK="${FAULT_FAST_CLOCK:-1}" \
        ASAN_OPTIONS="verify_asan_link_order=0 ${ASAN_OPTIONS:-}" LD_PRELOAD="$builddir/tests/faults.so" \
        permgen "$@" >"$out" 2>"$err")
    status=$?
}

# Whether the last fault's call was reached.
fault_happened() {
    [ -e "$scratch/mark" ]
}

# le32 FILE OFFSET: prints the little-endian number there.
le32() {
    od -An -tu1 -j "$2" -N 4 "$1" | awk '{ print $1 + 256 * ($2 + 256 * ($3 + 256 * $4)) }'
}

# poke FILE OFFSET: changes one byte.
poke() {
    byte=$(od -An -tu1 -j "$2" -N 1 "$1")
    # shellcheck disable=SC2059 # the format is the byte
    printf "\\$(printf %o $((byte ^ 16)))" | dd of="$1" bs=1 seek="$2" conv=notrunc 2>/dev/null
}

nothing_is_named() {
    set -- "$1"*
    [ ! -e "$1" ] || { echo "left behind: $*" && false; }
}
