#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace jethro::formats {

// The bytes of a text from `begin` up to `end`.
struct Token {
  std::int32_t begin, end;
};

struct Lines {
  std::vector<std::int32_t> tokens;   // the begin and the end of each
  std::vector<std::int64_t> offsets;  // where each line starts among the tokens
};

// Splits at spaces, tabs and carriage returns. A line feed ends a line, and so does the text.
Lines split_lines(std::string_view text);

struct Distinct {
  std::vector<std::int32_t> numbers;  // for each token, which of the spellings it has
  std::vector<std::uint8_t> text;     // each spelling, then a line feed, as they first occur
};

Distinct find_distinct(std::string_view text, std::span<const Token> tokens);

// NaN stands for a token that is no number.
std::vector<double> parse_numbers(std::string_view text, std::span<const Token> tokens);

}  // namespace jethro::formats
