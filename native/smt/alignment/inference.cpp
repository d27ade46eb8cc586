#include "smt/alignment/inference.h"

#include <algorithm>
#include <functional>

#include "common/parallel.h"
#include "smt/alignment/trellis.h"

namespace jethro::alignment {
namespace {

constexpr std::size_t kShardPairs = 1024;
// Most beliefs are below this. They are left out of the counts, and so become zero.
constexpr float kNegligible = 1e-4F;

// Both directions' posteriors for one pair at a time.
class Posteriors {
 public:
  Posteriors(const Bitext& bitext, const Model& model)
      : of_source(model.backward_jumps),
        of_target(model.forward_jumps),
        bitext_(bitext),
        model_(model) {}

  void infer(std::size_t pair, const float* belief) {
    const auto source = bitext_.source[pair], target = bitext_.target[pair];
    start(of_source, source, target.size(), model_.source_words);
    start(of_target, target, source.size(), model_.target_words);
    // Gathered first, so that the reads from memory overlap.
    entries_.clear();
    for (const std::int32_t entry : bitext_.cells[pair]) entries_.push_back(model_.entries[entry]);

    const float linked = 1 - model_.null_probability;
    const Entry* entry = entries_.data();
    for (int i = 0; i < std::ssize(source); ++i) {
      const Word& f = model_.source_words[source[i]];
      for (int j = 0; j < std::ssize(target); ++j, ++entry, ++belief) {
        const Word& e = model_.target_words[target[j]];
        of_source.links(i)[j] = linked * emission(*entry, f, e, *belief, model_.smoothing);
        of_target.links(j)[i] = linked * emission(*entry, e, f, *belief, model_.smoothing);
      }
    }
    of_source.infer();
    of_target.infer();
  }

  Trellis of_source, of_target;

 private:
  // NULL emits words as often as the text has them.
  void start(Trellis& trellis, std::span<const WordId> emitted, std::size_t given,
             std::span<const Word> words) const {
    trellis.resize(static_cast<int>(emitted.size()), static_cast<int>(given));
    for (int j = 0; j < std::ssize(emitted); ++j) {
      trellis.null(j) = model_.null_probability * words[emitted[j]].share_of_text;
    }
  }

  const Bitext& bitext_;
  const Model& model_;
  std::vector<Entry> entries_;
};

// Calls visit(posteriors, pair) for each pair, and returns the counts of jumps. The shards, and the
// order in which they are summed, do not depend on the thread count.
Counts for_each_pair(const Bitext& bitext, const Model& model, std::span<const float> beliefs,
                     int threads, const auto& visit) {
  const std::size_t pairs = bitext.cells.size();
  std::vector<Counts> shards((pairs + kShardPairs - 1) / kShardPairs);
  parallel_for(shards.size(), threads, [&](std::size_t shard) {
    Posteriors posteriors(bitext, model);
    const std::size_t begin = shard * kShardPairs;
    for (std::size_t pair = begin; pair < std::min(pairs, begin + kShardPairs); ++pair) {
      if (bitext.cells[pair].empty()) continue;
      Interruption::check();
      posteriors.infer(pair, &beliefs[bitext.cells.offsets[pair]]);
      visit(posteriors, pair);
    }
    shards[shard] = {{}, posteriors.of_target.jump_counts(), posteriors.of_source.jump_counts()};
  });
  const auto sum = [&](auto direction) {
    std::vector<double> total(model.forward_jumps.size());
    for (const Counts& shard : shards) {
      std::ranges::transform(total, shard.*direction, total.begin(), std::plus{});
    }
    return total;
  };
  return {{}, sum(&Counts::forward_jumps), sum(&Counts::backward_jumps)};
}

void choose(Trellis& trellis, double threshold, std::span<std::int16_t> choices) {
  for (int j = 0; j < std::ssize(choices); ++j) {
    const auto links = trellis.links(j);
    const auto best = std::ranges::max_element(links);
    if (*best >= threshold) choices[j] = static_cast<std::int16_t>(best - links.begin());
  }
}

}  // namespace

Counts update_beliefs(const Bitext& bitext, const Model& model, std::span<float> beliefs,
                      float step, int threads) {
  const auto update = [&](Posteriors& posteriors, std::size_t pair) {
    float* belief = &beliefs[bitext.cells.offsets[pair]];
    const auto source = bitext.source[pair], target = bitext.target[pair];
    for (int i = 0; i < std::ssize(source); ++i) {
      for (int j = 0; j < std::ssize(target); ++j, ++belief) {
        const double agreed = posteriors.of_source.links(i)[j] * posteriors.of_target.links(j)[i];
        const auto moved = static_cast<float>(*belief + step * (agreed - *belief));
        *belief = moved < kNegligible ? 0 : moved;
      }
    }
  };
  Counts counts = for_each_pair(bitext, model, beliefs, threads, update);
  counts.links.resize(model.entries.size());
  for (std::size_t cell = 0; cell < beliefs.size(); ++cell) {
    Interruption::check_at(cell);
    if (beliefs[cell] > 0) counts.links[bitext.cells.values[cell]] += beliefs[cell];
  }
  return counts;
}

BestLinks best_links(const Bitext& bitext, const Model& model, std::span<const float> beliefs,
                     double threshold, int threads) {
  BestLinks best{std::vector<std::int16_t>(bitext.source.values.size(), -1),
                 std::vector<std::int16_t>(bitext.target.values.size(), -1)};
  for_each_pair(bitext, model, beliefs, threads, [&](Posteriors& posteriors, std::size_t pair) {
    const auto row = [&](std::span<std::int16_t> choices, const Sentences& side) {
      return choices.subspan(side.offsets[pair], side[pair].size());
    };
    choose(posteriors.of_source, threshold, row(best.of_source, bitext.source));
    choose(posteriors.of_target, threshold, row(best.of_target, bitext.target));
  });
  return best;
}

}  // namespace jethro::alignment
