#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "common/require.h"

namespace jethro {

using WordId = std::int32_t;

// Ids that no text maps to. They match jethro.text.vocabulary.
inline constexpr WordId kUnk = 0;
inline constexpr WordId kBos = 1;
inline constexpr WordId kEos = 2;

// A view of rows of different lengths: row i is values[offsets[i]:offsets[i + 1]].
template <typename T>
struct Ragged {
  std::span<const T> values;
  std::span<const std::int64_t> offsets;

  std::size_t size() const { return offsets.empty() ? 0 : offsets.size() - 1; }
  std::span<const T> operator[](std::size_t row) const {
    require(row < size());
    const std::size_t begin = offsets[row], end = offsets[row + 1];
    require(begin <= end && end <= values.size());
    return values.subspan(begin, end - begin);
  }
};

using Sentences = Ragged<WordId>;

}  // namespace jethro
