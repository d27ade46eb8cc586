#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace jethro {

struct Numbering {
  std::vector<std::int32_t> numbers;  // For each occurrence, the number of its pair.
  std::vector<std::int32_t> firsts;   // For each pair, its first occurrence.
};

// Numbers the distinct pairs of ids, in an order that does not depend on the thread count.
// No id is negative.
Numbering number_pairs(std::span<const std::int32_t> left, std::span<const std::int32_t> right,
                       int threads);

}  // namespace jethro
