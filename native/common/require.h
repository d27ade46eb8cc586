#pragma once

#include <cmath>
#include <exception>

namespace jethro {

// A model's arrays come from files that anyone may have written, and are too large to check when
// they are opened. So each value is checked where it is used.
struct InconsistentData : std::exception {
  const char* what() const noexcept override { return "InconsistentData"; }
};

inline void require(bool holds) {
  if (!holds) [[unlikely]] {
    throw InconsistentData();
  }
}

// Sorting may run past its array if it meets NaN, which no sum of such scores can be.
inline void require_ordinary(double score) { require(std::abs(score) < 1e100); }

}  // namespace jethro
