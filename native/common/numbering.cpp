#include "common/numbering.h"

#include <array>
#include <numeric>

#include "common/hash_index.h"
#include "common/parallel.h"

namespace jethro {
namespace {

// Enough shards that the hash table of each stays in cache.
constexpr std::size_t kShards = 256;
constexpr std::int32_t kVacant = -1;

struct Occurrence {
  std::int32_t left, right, index;

  std::uint64_t hash() const { return hash_with(hash_with(0, left), right); }
  std::size_t shard() const { return hash() % kShards; }
};

// Numbers one shard's pairs from zero, and returns the first occurrence of each.
std::vector<std::int32_t> number_shard(std::span<const Occurrence> shard,
                                       std::span<std::int32_t> numbers) {
  std::vector<Occurrence> seen(2 * shard.size(), {kVacant, 0, 0});
  std::vector<std::int32_t> firsts;
  for (std::size_t i = 0; i < shard.size(); ++i) {
    const auto [left, right, index] = shard[i];
    std::size_t slot = (shard[i].hash() >> 32) * seen.size() >> 32;
    while (seen[slot].left != left || seen[slot].right != right) {
      if (seen[slot].left != kVacant) {
        if (++slot == seen.size()) slot = 0;
        continue;
      }
      seen[slot] = {left, right, static_cast<std::int32_t>(firsts.size())};
      firsts.push_back(index);
    }
    numbers[i] = seen[slot].index;
  }
  return firsts;
}

}  // namespace

Numbering number_pairs(std::span<const std::int32_t> left, std::span<const std::int32_t> right,
                       int threads) {
  const auto size = static_cast<std::int32_t>(left.size());
  const auto occurrence = [&](std::int32_t i) { return Occurrence{left[i], right[i], i}; };

  std::array<std::size_t, kShards + 1> starts{};
  for (std::int32_t i = 0; i < size; ++i) {
    Interruption::check_at(i);
    ++starts[occurrence(i).shard() + 1];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<Occurrence> sharded(size);
  auto next = starts;
  for (std::int32_t i = 0; i < size; ++i) {
    Interruption::check_at(i);
    sharded[next[occurrence(i).shard()]++] = occurrence(i);
  }

  std::vector<std::int32_t> local_numbers(size);
  std::array<std::vector<std::int32_t>, kShards> firsts;
  parallel_for(kShards, threads, [&](std::size_t s) {
    const auto shard = std::span(sharded).subspan(starts[s], starts[s + 1] - starts[s]);
    firsts[s] = number_shard(shard, std::span(local_numbers).subspan(starts[s]));
  });

  Numbering result{std::vector<std::int32_t>(size), {}};
  for (std::size_t s = 0; s < kShards; ++s) {
    Interruption::check();
    const auto base = static_cast<std::int32_t>(result.firsts.size());
    for (std::size_t i = starts[s]; i < starts[s + 1]; ++i) {
      result.numbers[sharded[i].index] = base + local_numbers[i];
    }
    result.firsts.insert(result.firsts.end(), firsts[s].begin(), firsts[s].end());
  }
  return result;
}

}  // namespace jethro
