#include "smt/lm/building.h"

#include "common/interruption.h"

namespace jethro {

void fill_table(const std::vector<std::span<const Ngram>>& ngrams,
                std::span<const std::int64_t> offsets, std::span<Ngram> table,
                std::span<Placed> scratch) {
  std::ranges::fill(table, Ngram{});
  // Those of the last order are no suffixes, and find the scratch full.
  std::size_t placed = 0, first_shorter = 0;
  const auto place = [&](const Ngram& ngram, std::uint64_t hash, std::int32_t slot) {
    table[slot] = ngram;
    if (placed < scratch.size()) scratch[placed] = {hash, slot};
    Interruption::check_at(placed++);
  };
  for (const Ngram& unigram : ngrams[0]) place(unigram, hash_word(0, unigram.word), unigram.word);
  for (std::size_t n = 1; n < ngrams.size(); ++n) {
    const ProbingRange range{static_cast<std::int32_t>(offsets[n]),
                             static_cast<std::int32_t>(offsets[n + 1])};
    // Probing a bitmap, which fits in cache, spares a wait for memory at every slot.
    std::vector<bool> taken(range.end);
    for (Ngram ngram : ngrams[n]) {
      const Placed suffix = scratch[first_shorter + ngram.suffix];
      const std::uint64_t hash = hash_word(suffix.hash, ngram.word);
      std::int32_t slot = range.first(hash);
      while (taken[slot]) slot = range.after(slot);
      taken[slot] = true;
      ngram.suffix = suffix.slot;
      place(ngram, hash, slot);
    }
    first_shorter += ngrams[n - 1].size();
  }
}

}  // namespace jethro
