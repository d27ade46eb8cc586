#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "common/ids.h"

namespace jethro::formats {

using TextRows = Ragged<std::uint8_t>;

// Rows of text, end to end.
struct Column {
  std::vector<std::uint8_t> text;
  std::vector<std::int64_t> offsets{0};

  void append(const auto& bytes) { text.insert(text.end(), bytes.begin(), bytes.end()); }
  void end_row() { offsets.push_back(std::ssize(text)); }
};

// Each of `rows` names some of `pieces`, which are written with spaces between them.
Column join_pieces(TextRows pieces, Ragged<std::int32_t> rows);

// Each number gets the fewest digits that read back as the same float.
Column format_numbers(std::span<const float> numbers, std::size_t per_row);

// Row i of every column, each followed by its ending.
Column join_columns(const std::vector<TextRows>& columns, const std::vector<std::string>& endings);

}  // namespace jethro::formats
