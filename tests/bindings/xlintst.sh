#!/usr/bin/env bash
# LAPACK's own tests of general matrices, on the drop-in. They always exit with 0, so their report is read.
# Usage: xlintst.sh PROGRAM s|d|c|z DROP_IN EXPECTED_PATH [SIZES [MATRIX_KINDS]]
set -euo pipefail
program=$1 type=${2^^} drop_in=$3 path=$4
read -ra sizes <<<"${5:-0 1 2 5 17 40 65 131}"
read -ra kinds <<<"${6:-}"
log=$(mktemp)
trap 'rm "$log"' EXIT

input() {
    local tolerance=30.0
    printf '%s\n' "The drop-in" \
        "${#sizes[@]}" "${sizes[*]}" `# m` \
        "${#sizes[@]}" "${sizes[*]}" `# n` \
        2 "1 9" `# nrhs` \
        1 16 1 `# LAPACK's own block size and crossover` \
        1 50 `# ranks, which these tests do not use` \
        "$tolerance" T T T `# test the routines, the drivers and the error exits`
    if ((${#kinds[@]})); then printf '%s\n' "${type}GE ${#kinds[@]}" "${kinds[*]}"; else echo "${type}GE 11"; fi
}

refuse() {
    printf '%s\n' "$report" "$(tail -n 3 "$log")" "$1"
    exit 1
}

report=$(input | DLU_LOG=1 LD_PRELOAD=$drop_in "$program" 2>"$log") || refuse "$program crashed"
! grep -qE 'failed|\*\*\*|error messages recorded' <<<"$report" || refuse "A test failed"
(($(grep -c 'passed the tests of the error exits' <<<"$report") == 2)) || refuse "The error exits did not run"
(($(grep -cE 'passed the threshold \( *[1-9][0-9]* tests run' <<<"$report") == 2)) || refuse "The tests did not run"
for routine in GETRF GETRS GESV GETRI; do
    grep -q "^dlu: $type$routine .* path=$path " "$log" || refuse "No $type$routine took the path $path"
done
! grep -qP '^dlu: .*ms \((?!U\(\d+, \d+\) is zero)' "$log" || refuse "A call left its path"
[[ $path == cpu ]] || ! grep -q ' path=cpu ' "$log" || refuse "A call took the path cpu"

echo "${type}GE: $(grep -oP '\d+(?= tests run)' <<<"$report" | paste -sd+) tests passed;" \
    "$(grep -c " path=$path " "$log") of $(wc -l <"$log") calls took the path $path"
