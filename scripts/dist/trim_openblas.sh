#!/usr/bin/env bash
# Links a libopenblas.so.0 with only the routines that graphrun looks up. All of LAPACK would make the
# archive an eighth larger. Run it in the checkout's root. CC names the compiler.
#
#   scripts/dist/trim_openblas.sh CONDA_PREFIX FOLDER
set -euo pipefail
archive=$1/lib/libopenblas.a

routines=$(grep -rhoP '(RoutineFor|Routine::Find)<\w+>\(\K"[^)]+' kernels | grep -oP '\w+' | paste -sd'|')
mapfile -t symbols < <("${CC%gcc}nm" --defined-only --extern-only "$archive" 2>/dev/null |
  grep -oP " \K([sdcz]($routines)_|blas_memory_(alloc|free)|openblas_get_parallel)$" | sort -u)

# Of Fortran's library they need only its operator //, and that library is another megabyte.
"$CC" -O2 -fPIC -shared -pthread -o "$2/libopenblas.so.0" -Wl,-soname,libopenblas.so.0,--no-undefined,--as-needed \
  -Wl,--version-script=<(echo "{ global: ${symbols[*]/%/;} local: *; };") "${symbols[@]/#/-u}" \
  -xc - -xnone "$archive" -lm <<'END'
#include <stddef.h>
void _gfortran_concat_string(size_t size, char* joined, size_t a_size, const char* a, size_t b_size,
                             const char* b) {
  for (size_t i = 0; i < size; ++i) joined[i] = i < a_size ? a[i] : i - a_size < b_size ? b[i - a_size] : ' ';
}
END
