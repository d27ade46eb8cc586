#include "smt/lm/building.h"

#include "common/interruption.h"

namespace jethro {

void fill_table(const std::vector<std::span<const Ngram>>& ngrams,
                std::span<const std::int64_t> offsets, std::span<Ngram> table) {
  struct Placed {
    std::uint64_t hash;
    std::int32_t slot;
  };
  std::ranges::fill(table, Ngram{});
  std::vector<Placed> shorter;
  for (const Ngram& unigram : ngrams[0]) {
    table[unigram.word] = unigram;
    shorter.push_back({hash_word(0, unigram.word), unigram.word});
  }
  for (std::size_t n = 1; n < ngrams.size(); ++n) {
    const ProbingRange range{static_cast<std::int32_t>(offsets[n]),
                             static_cast<std::int32_t>(offsets[n + 1])};
    // Probing a bitmap, which fits in cache, spares a wait for memory at every slot.
    std::vector<bool> taken(range.end);
    std::vector<Placed> placed;
    placed.reserve(ngrams[n].size());
    for (Ngram ngram : ngrams[n]) {
      Interruption::check_at(placed.size());
      const Placed suffix = shorter[ngram.suffix];
      const std::uint64_t hash = hash_word(suffix.hash, ngram.word);
      std::int32_t slot = range.first(hash);
      while (taken[slot]) slot = range.after(slot);
      taken[slot] = true;
      ngram.suffix = suffix.slot;
      table[slot] = ngram;
      placed.push_back({hash, slot});
    }
    shorter = std::move(placed);
  }
}

}  // namespace jethro
