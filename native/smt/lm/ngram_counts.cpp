#include "smt/lm/ngram_counts.h"

namespace jethro {

void NgramCounts::count(Sentences sentences, int change) {
  std::vector<std::uint64_t> contexts;
  for (std::size_t row = 0; row < sentences.size(); ++row) {
    const auto words = sentences[row];
    for (int end = 0; end <= std::ssize(words); ++end) {
      contexts = {kNoWords};
      for (int back = end - 1; back >= -1 && std::ssize(contexts) < order_; --back) {
        contexts.push_back(preceded(contexts.back(), back < 0 ? kBos : words[back]));
      }
      // A shorter n-gram counts the distinct longer ones that end in it.
      for (bool is_distinct = true; is_distinct && !contexts.empty(); contexts.pop_back()) {
        const WordId word = end < std::ssize(words) ? words[end] : kEos;
        is_distinct = (at(followed(contexts.back(), word)).count += change) == (change > 0);
        Tally& context = at(contexts.back());
        context.count += change;
        context.followers += is_distinct * change;
      }
    }
  }
}

NgramCounts::Tally& NgramCounts::at(std::uint64_t key) {
  const int fresh = static_cast<int>(tallies_.size());
  const int id =
      index_.find_or_add(key, fresh, [&](int known) { return tallies_[known].key == key; });
  return id == fresh ? tallies_.emplace_back(key) : tallies_[id];
}

}  // namespace jethro
