#pragma once

#include <cstdlib>  // It tells whether the C library is glibc.

// Compiles a function for wide vectors too. The loader picks the version that the processor runs.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__SANITIZE_ADDRESS__)
#define JETHRO_VECTORISED __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define JETHRO_VECTORISED
#endif
