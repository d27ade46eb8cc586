#include "smt/alignment/inference.h"

#include <algorithm>
#include <atomic>

#include "common/parallel.h"

namespace jethro::alignment {
namespace {

constexpr std::size_t kShardPairs = 256;

// Sums that threads share. They are fixed-point, so the order of additions cannot change them.
class Tally {
 public:
  explicit Tally(std::size_t size) : sums_(size) {}

  void add(std::size_t index, double count) {
    const auto units = static_cast<std::int64_t>(count * kUnitsPerCount);
    if (units != 0) sums_[index].fetch_add(units, std::memory_order_relaxed);
  }

  void add(const std::vector<double>& counts) {
    for (std::size_t index = 0; index < counts.size(); ++index) add(index, counts[index]);
  }

  std::vector<double> totals() const {
    std::vector<double> totals(sums_.size());
    for (std::size_t i = 0; i < totals.size(); ++i) totals[i] = sums_[i] / kUnitsPerCount;
    return totals;
  }

 private:
  static constexpr double kUnitsPerCount = 1 << 24;
  std::vector<std::atomic<std::int64_t>> sums_;
};

Grid grid_of(const Bitext& bitext, std::size_t pair, bool emits_target) {
  const auto source = bitext.source[pair], target = bitext.target[pair];
  const int rows = static_cast<int>(source.size()), columns = static_cast<int>(target.size());
  const std::int32_t* cells = bitext.cells[pair].data();
  return emits_target ? Grid{target, rows, cells, 1, columns}
                      : Grid{source, columns, cells, columns, 1};
}

// Calls work(begin, end) for shards of pairs that do not depend on the thread count.
template <typename Work>
void for_each_shard(std::size_t pairs, int threads, const Work& work) {
  parallel_for((pairs + kShardPairs - 1) / kShardPairs, threads, [&](std::size_t shard) {
    work(shard * kShardPairs, std::min(pairs, (shard + 1) * kShardPairs));
  });
}

}  // namespace

Counts expected_counts(const Bitext& bitext, const Model& forward, const Model& backward,
                       int threads) {
  Tally links(forward.translation.size());
  Tally forward_jumps(forward.jumps.size()), backward_jumps(backward.jumps.size());
  for_each_shard(bitext.cells.size(), threads, [&](std::size_t begin, std::size_t end) {
    Trellis of_target(forward), of_source(backward);
    for (std::size_t pair = begin; pair < end; ++pair) {
      if (bitext.cells[pair].empty()) continue;
      of_target.infer(grid_of(bitext, pair, true));
      of_source.infer(grid_of(bitext, pair, false));
      const std::int32_t* cell = bitext.cells[pair].data();
      for (int i = 0; i < std::ssize(bitext.source[pair]); ++i) {
        for (int j = 0; j < std::ssize(bitext.target[pair]); ++j) {
          links.add(*cell++, of_source.links(i)[j] * of_target.links(j)[i]);
        }
      }
    }
    forward_jumps.add(of_target.jump_counts());
    backward_jumps.add(of_source.jump_counts());
  });
  return {links.totals(), forward_jumps.totals(), backward_jumps.totals()};
}

BestLinks best_links(const Bitext& bitext, const Model& model, bool emits_target, int threads) {
  const Sentences& emitted = emits_target ? bitext.target : bitext.source;
  BestLinks best{std::vector<std::int16_t>(emitted.values.size(), -1),
                 std::vector<float>(emitted.values.size())};
  for_each_shard(bitext.cells.size(), threads, [&](std::size_t begin, std::size_t end) {
    Trellis trellis(model);
    for (std::size_t pair = begin; pair < end; ++pair) {
      if (bitext.cells[pair].empty()) continue;
      trellis.infer(grid_of(bitext, pair, emits_target));
      for (int j = 0; j < std::ssize(emitted[pair]); ++j) {
        const auto links = trellis.links(j);
        const auto link = std::ranges::max_element(links);
        best.positions[emitted.offsets[pair] + j] = static_cast<std::int16_t>(link - links.begin());
        best.posteriors[emitted.offsets[pair] + j] = static_cast<float>(*link);
      }
    }
  });
  return best;
}

}  // namespace jethro::alignment
