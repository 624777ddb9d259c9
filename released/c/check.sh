#!/bin/sh
# Checks that the header and the libraries keep all that the released header declares, and that the
# released tour passes with them. Needs Linux, GCC or Clang, and valgrind.
set -eu
cd "$(dirname "$0")/../.."

cargo build --package limpet2d-capi
lib=$(cd "${CARGO_TARGET_DIR:-target}/debug" && pwd)
out=$(mktemp -d)
trap 'rm -rf "$out"' EXIT
set -- -Wall -Wextra -Wpedantic -Werror -g

for header in released/c/limpet2d.h $(find released/c -mindepth 2 -name limpet2d.h); do
    awk -f released/c/assertions.awk "$header" capi/include/limpet2d.h >"$out/kept.c"
    "${CC:-cc}" -std=c11 "$@" -I capi/include "$out/kept.c" -L "$lib" -llimpet2d_c -o "$out/kept"

    # The tour includes the header beside it.
    "${CC:-cc}" -std=c99 "$@" "${header%/*}/tour.c" -L "$lib" -llimpet2d_c -lm -o "$out/tour"
    LD_LIBRARY_PATH="$lib" valgrind --quiet --error-exitcode=1 "$out/tour" >/dev/null
done
echo "the released C interface is kept"
