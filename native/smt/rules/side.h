#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "common/ids.h"

namespace jethro {

// The symbols of a rule are words and gaps. Gaps are numbered in the source's order, and are the
// negative symbols, as in jethro.smt.rules.sides.
inline constexpr int kMaxGaps = 2;
constexpr WordId gap_symbol(int gap) { return -1 - gap; }
constexpr int gap_of(WordId symbol) { return -1 - symbol; }
constexpr bool is_gap(WordId symbol) { return symbol < 0; }

// One side of a rule, where it lies in some text.
struct Side {
  static constexpr std::uint8_t kNoGap = 255;

  std::int32_t start = 0;
  std::uint8_t size = 0;                                      // In symbols.
  std::array<std::uint8_t, kMaxGaps> gap_at{kNoGap, kNoGap};  // Which symbol each gap is.
  std::array<std::uint8_t, kMaxGaps> gap_lengths{};           // In words.
  std::array<std::uint8_t, 3> unused{};  // Padding would be saved with whatever memory held.

  bool operator==(const Side&) const = default;

  int gaps() const { return (gap_at[0] != kNoGap) + (gap_at[1] != kNoGap); }

  // Where in the text a symbol starts.
  std::int32_t position(int index) const {
    std::int32_t at = start + index;
    for (int gap = 0; gap < kMaxGaps; ++gap) at += gap_at[gap] < index ? gap_lengths[gap] - 1 : 0;
    return at;
  }
  std::int32_t end() const { return position(size); }

  // A word's position in the text, or a gap's symbol.
  std::int32_t place(int index) const {
    return index == gap_at[0]   ? gap_symbol(0)
           : index == gap_at[1] ? gap_symbol(1)
                                : position(index);
  }

  WordId symbol(int index, std::span<const WordId> text) const {
    const std::int32_t at = place(index);
    return is_gap(at) ? at : text[at];
  }
};

}  // namespace jethro
