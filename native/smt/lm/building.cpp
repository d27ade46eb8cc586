#include "smt/lm/building.h"

#include <numeric>

#include "common/parallel.h"

namespace jethro {
namespace {

// Enough shards that the hash table of each stays in cache.
constexpr std::size_t kShards = 256;

struct Occurrence {
  WordId word;
  std::int32_t suffix;
  std::int32_t index;

  std::uint64_t hash() const { return hash_word(hash_word(0, suffix), word); }
  std::size_t shard() const { return (hash() >> 24) % kShards; }
};

// Numbers one shard's n-grams from zero, and returns the first occurrence of each.
std::vector<std::int32_t> number_shard(std::span<const Occurrence> shard,
                                       std::span<std::int32_t> numbers) {
  const ProbingRange range{0, static_cast<std::int32_t>(2 * shard.size())};
  std::vector<Occurrence> seen(range.end, {Ngram::kVacant, 0, 0});
  std::vector<std::int32_t> firsts;
  for (std::size_t i = 0; i < shard.size(); ++i) {
    const auto [word, suffix, index] = shard[i];
    std::int32_t slot = range.first(shard[i].hash());
    while (seen[slot].word != word || seen[slot].suffix != suffix) {
      if (seen[slot].word != Ngram::kVacant) {
        slot = range.after(slot);
        continue;
      }
      seen[slot] = {word, suffix, static_cast<std::int32_t>(firsts.size())};
      firsts.push_back(index);
    }
    numbers[i] = seen[slot].index;
  }
  return firsts;
}

}  // namespace

Numbering number_ngrams(std::span<const WordId> words, std::span<const std::int32_t> suffixes,
                        int threads) {
  const auto size = static_cast<std::int32_t>(words.size());
  const auto occurrence = [&](std::int32_t i) { return Occurrence{words[i], suffixes[i], i}; };

  std::array<std::size_t, kShards + 1> starts{};
  for (std::int32_t i = 0; i < size; ++i) ++starts[occurrence(i).shard() + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<Occurrence> sharded(size);
  auto next = starts;
  for (std::int32_t i = 0; i < size; ++i) sharded[next[occurrence(i).shard()]++] = occurrence(i);

  std::vector<std::int32_t> local_numbers(size);
  std::array<std::vector<std::int32_t>, kShards> firsts;
  parallel_for(kShards, threads, [&](std::size_t s) {
    const auto shard = std::span(sharded).subspan(starts[s], starts[s + 1] - starts[s]);
    firsts[s] = number_shard(shard, std::span(local_numbers).subspan(starts[s]));
  });

  Numbering result{std::vector<std::int32_t>(size), {}};
  for (std::size_t s = 0; s < kShards; ++s) {
    const auto base = static_cast<std::int32_t>(result.firsts.size());
    for (std::size_t i = starts[s]; i < starts[s + 1]; ++i) {
      result.numbers[sharded[i].index] = base + local_numbers[i];
    }
    result.firsts.insert(result.firsts.end(), firsts[s].begin(), firsts[s].end());
  }
  return result;
}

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
