#!/usr/bin/env bash
# Passes if a command both succeeds and prints a pattern; ctest by itself checks only one or the other.
# Usage: expect_output.sh PATTERN COMMAND...
output=$("${@:2}" 2>&1) && grep -m 1 -E "$1" <<<"$output" && exit
printf '%s\n' "$output" "Expected success and: $1"
exit 1
