#include "smt/alignment/cooccurrences.h"

#include <algorithm>

namespace jethro::alignment {
namespace {

struct Occurrence {
  std::uint32_t pair, position;
};

std::size_t id_limit(Sentences sentences) {
  return sentences.values.empty() ? 0 : std::ranges::max(sentences.values) + 1;
}

std::vector<std::vector<Occurrence>> occurrences_by_word(Sentences sentences) {
  std::vector<std::vector<Occurrence>> occurrences(id_limit(sentences));
  for (std::uint32_t pair = 0; pair < sentences.size(); ++pair) {
    std::uint32_t position = 0;
    for (const WordId word : sentences[pair]) occurrences[word].push_back({pair, position++});
  }
  return occurrences;
}

}  // namespace

Cooccurrences find_cooccurrences(Sentences source, Sentences target) {
  Cooccurrences found;
  found.offsets.push_back(0);
  for (std::size_t pair = 0; pair < source.size(); ++pair) {
    found.offsets.push_back(found.offsets.back() + source[pair].size() * target[pair].size());
  }
  found.cells.resize(found.offsets.back());

  // Taking one source word at a time lets a plain array do the work of a hash table.
  const auto occurrences = occurrences_by_word(source);
  std::vector<std::int32_t> latest_entry(id_limit(target), -1);
  for (WordId word = 0; word < std::ssize(occurrences); ++word) {
    const auto first_entry = std::ssize(found.source);
    for (const auto [pair, position] : occurrences[word]) {
      std::int64_t cell = found.offsets[pair] + position * target[pair].size();
      for (const WordId other : target[pair]) {
        if (latest_entry[other] < first_entry) {
          latest_entry[other] = static_cast<std::int32_t>(found.source.size());
          found.source.push_back(word);
          found.target.push_back(other);
        }
        found.cells[cell++] = latest_entry[other];
      }
    }
  }
  return found;
}

}  // namespace jethro::alignment
