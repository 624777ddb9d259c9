#!/bin/sh
# Builds examples/tour.c as C against the static library and runs it under valgrind, then as C++
# against the shared one. Needs Linux, a C and a C++ compiler, and valgrind.
set -eu
cd "$(dirname "$0")/.."

cargo build --package limpet2d-capi
lib=$(cd "${CARGO_TARGET_DIR:-target}/debug" && pwd)
out=$(mktemp -d)
trap 'rm -rf "$out"' EXIT
set -- -Wall -Wextra -Wpedantic -Werror -g -I capi/include

"${CC:-cc}" -std=c99 "$@" capi/examples/tour.c "$lib/liblimpet2d_c.a" -lm -lpthread -ldl -o "$out/c"
valgrind --quiet --error-exitcode=1 --leak-check=full --errors-for-leak-kinds=all \
    --show-leak-kinds=all "$out/c"

"${CXX:-c++}" -std=c++11 "$@" -fsyntax-only -x c++ capi/include/limpet2d.h
"${CXX:-c++}" -std=c++11 "$@" -x c++ capi/examples/tour.c -L "$lib" -llimpet2d_c -o "$out/cpp"
LD_LIBRARY_PATH="$lib" "$out/cpp" >/dev/null
echo "the C and C++ checks passed"
