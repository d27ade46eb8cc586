#include "smt/formats/reading.h"

#include <charconv>
#include <cstdlib>
#include <functional>
#include <limits>
#include <locale>
#include <string>

#include "common/hash_index.h"
#include "common/interruption.h"

namespace jethro::formats {
namespace {

bool is_space(char byte) { return byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n'; }

std::string_view spelling(std::string_view text, Token token) {
  return text.substr(token.begin, token.end - token.begin);
}

bool parse(std::string_view digits, double& number) {
// Before LLVM 20, libc++ has from_chars only for integers. macOS 14 has such a libc++.
#if defined(_LIBCPP_VERSION) && !defined(_WIN32)
  static const locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr);
  const std::string terminated(digits);
  char* end = nullptr;
  number = strtod_l(terminated.c_str(), &end, plain);
  return end == terminated.c_str() + terminated.size();
#else
  const char* last = digits.data() + digits.size();
  const auto [end, error] = std::from_chars(digits.data(), last, number);
  return error == std::errc{} && end == last;
#endif
}

}  // namespace

Lines split_lines(std::string_view text) {
  Lines lines{{}, {0}};
  const auto size = static_cast<std::int32_t>(text.size());
  bool in_token = false;
  for (std::int32_t at = 0; at < size; ++at) {
    if (is_space(text[at]) == in_token) {
      lines.tokens.push_back(at);
      in_token = !in_token;
    }
    if (text[at] == '\n') lines.offsets.push_back(std::ssize(lines.tokens) / 2);
  }
  if (in_token) lines.tokens.push_back(size);
  if (!text.empty() && text.back() != '\n') lines.offsets.push_back(std::ssize(lines.tokens) / 2);
  return lines;
}

Distinct find_distinct(std::string_view text, std::span<const Token> tokens) {
  Distinct found;
  found.numbers.reserve(tokens.size());
  std::vector<std::string_view> spellings;
  HashIndex index;
  for (const Token token : tokens) {
    Interruption::check_at(found.numbers.size());
    const std::string_view word = spelling(text, token);
    const int fresh = static_cast<int>(spellings.size());
    const int number = index.find_or_add(std::hash<std::string_view>{}(word), fresh,
                                         [&](int known) { return spellings[known] == word; });
    found.numbers.push_back(number);
    if (number != fresh) continue;
    spellings.push_back(word);
    found.text.insert(found.text.end(), word.begin(), word.end());
    found.text.push_back('\n');
  }
  return found;
}

std::vector<double> parse_numbers(std::string_view text, std::span<const Token> tokens) {
  std::vector<double> numbers(tokens.size());
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    Interruption::check_at(i);
    const std::string_view digits = spelling(text, tokens[i]);
    if (!parse(digits, numbers[i])) numbers[i] = std::numeric_limits<double>::quiet_NaN();
  }
  return numbers;
}

}  // namespace jethro::formats
