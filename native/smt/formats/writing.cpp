#include "smt/formats/writing.h"

#include <array>
#include <charconv>

#include "common/interruption.h"

namespace jethro::formats {

Column join_pieces(TextRows pieces, Ragged<std::int32_t> rows) {
  Column joined;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    Interruption::check_at(row);
    for (const std::int32_t piece : rows[row]) {
      joined.append(pieces[piece]);
      joined.text.push_back(' ');
    }
    if (!rows[row].empty()) joined.text.pop_back();
    joined.end_row();
  }
  return joined;
}

Column format_numbers(std::span<const float> numbers, std::size_t per_row) {
  Column formatted;
  std::array<char, 32> digits;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    Interruption::check_at(i);
    char* end = std::to_chars(digits.data(), digits.data() + digits.size(), numbers[i]).ptr;
    formatted.append(std::span(digits.data(), end));
    if ((i + 1) % per_row == 0) {
      formatted.end_row();
    } else {
      formatted.text.push_back(' ');
    }
  }
  return formatted;
}

Column join_columns(const std::vector<TextRows>& columns, const std::vector<std::string>& endings) {
  Column joined;
  for (std::size_t row = 0; row < columns[0].size(); ++row) {
    Interruption::check_at(row);
    for (std::size_t i = 0; i < columns.size(); ++i) {
      joined.append(columns[i][row]);
      joined.append(endings[i]);
    }
    joined.end_row();
  }
  return joined;
}

}  // namespace jethro::formats
