#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "bindings/arrays.h"
#include "smt/formats/reading.h"
#include "smt/formats/writing.h"

namespace jethro::bindings {
namespace {

using namespace nb::literals;
using Text = Input<std::uint8_t>;
using Tokens = Input<std::int32_t>;  // [tokens, 2]

std::string_view characters(const Text& text) {
  return {reinterpret_cast<const char*>(text.data()), text.size()};
}

auto split_lines(const Text& text) {
  auto lines = without_gil([&] { return formats::split_lines(characters(text)); });
  return to_arrays(lines.tokens, lines.offsets);
}

auto find_distinct(const Text& text, const Tokens& tokens) {
  auto found = without_gil(
      [&] { return formats::find_distinct(characters(text), view_as<formats::Token>(tokens)); });
  return to_arrays(found.numbers, found.text);
}

auto parse_numbers(const Text& text, const Tokens& tokens) {
  return to_array(without_gil(
      [&] { return formats::parse_numbers(characters(text), view_as<formats::Token>(tokens)); }));
}

auto join_pieces(const Rows<std::uint8_t>& pieces, const Rows<std::int32_t>& rows) {
  auto column = without_gil([&] { return formats::join_pieces(ragged(pieces), ragged(rows)); });
  return to_arrays(column.text, column.offsets);
}

auto format_numbers(const Input<float>& rows) {
  auto column = without_gil([&] { return formats::format_numbers(view(rows), rows.shape(1)); });
  return to_arrays(column.text, column.offsets);
}

auto join_columns(const std::vector<Rows<std::uint8_t>>& columns,
                  const std::vector<std::string>& endings) {
  std::vector<formats::TextRows> views;
  for (const auto& column : columns) views.push_back(ragged(column));
  auto joined = without_gil([&] { return formats::join_columns(views, endings); });
  return to_arrays(joined.text, joined.offsets);
}

}  // namespace

void bind_formats(nb::module_& module) {
  module.def("split_lines", &split_lines, "text"_a);
  module.def("find_distinct", &find_distinct, "text"_a, "tokens"_a);
  module.def("parse_numbers", &parse_numbers, "text"_a, "tokens"_a);
  module.def("join_pieces", &join_pieces, "pieces"_a, "rows"_a);
  module.def("format_numbers", &format_numbers, "rows"_a);
  module.def("join_columns", &join_columns, "columns"_a, "endings"_a);
}

}  // namespace jethro::bindings
