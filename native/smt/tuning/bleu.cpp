#include "smt/tuning/bleu.h"

#include <algorithm>

#include "common/parallel.h"

namespace jethro {
namespace {

// Each n-gram of the reference can be claimed by one equal n-gram, which clips the counts.
void count_matches(std::span<const WordId> words, std::span<const WordId> reference,
                   std::span<std::int32_t> matches) {
  std::vector<std::array<bool, kBleuOrder>> claimed(reference.size());
  for (std::size_t i = 0; i < words.size(); ++i) {
    std::array<bool, kBleuOrder> matched{};
    for (std::size_t j = 0; j < reference.size(); ++j) {
      for (std::size_t n = 0; n < kBleuOrder && i + n < words.size(); ++n) {
        if (j + n == reference.size() || words[i + n] != reference[j + n]) break;
        if (words[i + n] == kUnk) break;
        if (matched[n] || claimed[j][n]) continue;
        matched[n] = claimed[j][n] = true;
        ++matches[n];
      }
    }
  }
}

}  // namespace

std::vector<std::int32_t> bleu_statistics(Sentences translations,
                                          std::span<const std::int64_t> groups,
                                          Sentences references, int threads) {
  std::vector<std::int32_t> rows(translations.size() * kBleuStatistics);
  parallel_for(references.size(), threads, [&](std::size_t sentence) {
    for (std::int64_t i = groups[sentence]; i < groups[sentence + 1]; ++i) {
      const auto row = std::span(rows).subspan(i * kBleuStatistics, kBleuStatistics);
      count_matches(translations[i], references[sentence], row);
      const auto length = static_cast<int>(translations[i].size());
      for (int n = 0; n < kBleuOrder; ++n) row[kBleuOrder + n] = std::max(length - n, 0);
      row.back() = static_cast<std::int32_t>(references[sentence].size());
    }
  });
  return rows;
}

}  // namespace jethro
