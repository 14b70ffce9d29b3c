#!/usr/bin/env bash
# Each procedure must stop the program, with its name and a reason. Usage: fortran_stop.sh PROGRAM
export GFORTRAN_ERROR_BACKTRACE=0
for name in create trim malloc free copy get{rf,rs,ri} gesv solve factor solve_factored free_factors lange gecon \
    logdet get{rf,rs}_batched wait getrf:no_wait; do
    if output=$("$1" "$name" 2>&1) || ! grep -E "dlu_${name%:*}: \w" <<<"$output"; then
        printf '%s\n' "$output" "dlu_$name did not stop with a message"
        exit 1
    fi
done
