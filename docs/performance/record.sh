#!/usr/bin/env bash
# Records the CSV files from which generate.py writes the performance page.
# shellcheck disable=SC2054 # the commas are dlu_bench's
set -uo pipefail

times=(getrf sizes shapes native no-pivoting getrs careful host batched interfaces workspace)
usage() {
    cat >&2 <<END
Usage: $0 [-m MATRICES] DLU_BENCH FOLDER [PART...]
The parts are: ${times[*]}
  times      all of those, in under four minutes on an H100 that is otherwise idle
  largest    getrf in double at n = 65536, which needs 35 GB on the GPU
  accuracy   the families, and the Matrix Market files in the folder MATRICES
  portable   single precision, for a DLU_BENCH from a build with -DCMAKE_CUDA_ARCHITECTURES=80-virtual
The default is the first three. A command that fails keeps the rows that it wrote, and is named at the end.
END
    exit 2
}

# record NAME SECONDS ARGUMENT...
record() {
    local start=$SECONDS status=0
    rm -f "$folder/$1.csv"
    timeout --kill-after=5 "$2" "$program" "${@:3}" --csv "$folder/$1.csv" >/dev/null || status=$?
    echo "$1: $((SECONDS - start)) s, exit status $status"
    ((status == 0)) || echo "$1 (exit status $status)" >>"$failures"
}

# These files hold no times, so their processes can share the machine.
record_accuracy() {
    local type
    for type in s,d c,z; do
        record "accuracy-1500-${type/,/}" 300 accuracy --type "$type" --sizes 1500 --mode native,hybrid,cpu &
    done
    for type in s,d c z; do
        [[ $matrices ]] || break
        record "accuracy-files-${type/,/}" 300 accuracy --type "$type" --mode native,hybrid,cpu "$matrices"/*.mtx &
    done
    for type in s d c z; do
        record "accuracy-8192-$type" 300 accuracy --type "$type" --sizes 8192 &
    done
    record accuracy-24000 300 accuracy --type s --sizes 24000 --family markov,markov-kernel,m-matrix,random &
    record accuracy-32000 300 accuracy --type d --sizes 32000 --family markov,single-layer \
        --routine getrf,getrs,getrs-many &
    wait
    [[ $matrices ]] || echo "No -m was given, so no Matrix Market files were judged." >&2
}

record_part() {
    case $1 in
    times) for part in "${times[@]}"; do record_part "$part"; done ;;
    getrf)
        record getrf 90 --type s,d,c,z --sizes 32,64,128,256,512,1024,2048,4096,8192,16384,32768 --peers cusolver
        record first-call 20 --sizes 4096 --first-call --peers cusolver
        ;;
    largest) record getrf-65536 45 --sizes 65536 --peers cusolver ;;
    portable) record portable 300 --type s,c --sizes 16384,32768 --peers cusolver ;;
    sizes) record sizes 35 --layout col,row --sizes 1023,1063,4095,8191,16383,random:4:37:14000:5 --peers cusolver ;;
    shapes)
        record shapes 40 --type d,z --layout col,row --peers cusolver \
            --sizes 8192x512,131072x256,2000003x2,512x16384,3x1000000
        ;;
    native) record native 35 --routine getrf,gemm --type s,d,c,z --arithmetic native --sizes 16384 --peers cusolver ;;
    no-pivoting) record no-pivoting 20 --pivoting off --type s,d,c,z --sizes 256,1024,2048,3000,4096,8192 --peers cusolver ;;
    getrs)
        record getrs 40 --routine getrs --type d,z --sizes 64,1024,8192 --trans N,T --nrhs 1,16,n --peers cusolver
        ;;
    careful)
        record careful 30 --routine solve,getri --type d,z --mode auto --sizes 10,32,60,100,203,1024,4096 \
            --peers cusolver,dsgesv
        record careful-16384 35 --routine solve,getri --type d,z --mode auto --sizes 16384 --peers cusolver
        record fallback 20 --routine solve --mode auto --matrix ill --sizes 16384 --peers cusolver
        ;;
    host)
        record host 50 --mode auto --memory pageable,pinned --sizes 4096,16384 --peers cusolver-x
        record out-of-core 60 --mode auto --memory pageable --cap 0,1152 --sizes 24576 --peers cusolver-x
        record hybrid 25 --mode hybrid --sizes 4096,16384 --peers cusolver
        record small-host 25 --mode auto,cpu,native --memory pageable --sizes 8,32,128,512,2048 --peers openblas
        ;;
    batched)
        record batched 45 batched --type s,d,c,z \
            --batches 8x100,2x1000000,4x1000000,8x1000000,17x100000,32x100000,64x10000,256x1000,1024x50
        record batched-loop 20 batched --batches 256x4,1024x1,1024x8,2048x8 --peers loop
        ;;
    interfaces)
        record interfaces 35 interfaces --sizes 4,32,128 --repeats 501
        record interfaces-4096 30 interfaces --routine getrf --sizes 4096 --repeats 5
        ;;
    workspace) record workspace 30 workspace --sizes 1600,16000 ;;
    accuracy) record_accuracy ;;
    esac
}

matrices=
while getopts m: flag; do
    [[ $flag == m && -d $OPTARG ]] || usage
    matrices=$OPTARG
done
shift $((OPTIND - 1))
(($# >= 2)) || usage
program=$(realpath "$1") folder=$2
shift 2
(($#)) || set -- times largest accuracy
for part; do
    [[ " ${times[*]} times largest accuracy portable " == *" $part "* ]] || usage
done
[[ -x $program ]] || usage
mkdir -p "$folder" || exit
failures=$(mktemp) || exit
trap 'rm -f "$failures"' EXIT

for part; do record_part "$part"; done
echo "Recorded in $SECONDS s."
if [[ -s $failures ]]; then
    echo "These failed. Status 1 is a wrong or inaccurate result, and 124 a timeout:" >&2
    cat "$failures" >&2
    exit 1
fi
