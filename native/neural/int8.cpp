#include "neural/int8.h"

#include <algorithm>
#include <bit>

#include "common/vectorised.h"

namespace jethro {
namespace {

constexpr float kLargest = 127, kTiny = 1e-12f;
// A float of this size has no fraction, so a sum with it holds the rounded value in its last bits.
constexpr float kRounder = 3 << 22;

}  // namespace

JETHRO_VECTORISED float round_row(std::span<const float> values, std::int8_t* rounded) {
  // Magnitudes sort as their bits do, and a compiler may reorder a maximum of integers.
  auto largest = std::bit_cast<std::int32_t>(kTiny);
  for (const float value : values) {
    largest = std::max(largest, std::bit_cast<std::int32_t>(value) & INT32_MAX);
  }
  const float scale = std::bit_cast<float>(largest) / kLargest;
  for (const float value : values) {
    *rounded++ = static_cast<std::int8_t>(std::bit_cast<std::int32_t>(value / scale + kRounder));
  }
  return scale;
}

JETHRO_VECTORISED void rescale_row(std::span<float> row, float scale, const float* column_scales,
                                   const float* bias) {
  for (std::size_t i = 0; i < row.size(); ++i) {
    row[i] = std::bit_cast<std::int32_t>(row[i]) * scale * column_scales[i] + bias[i];
  }
}

}  // namespace jethro
