#include "smt/rules/extraction.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <string>
#include <unordered_map>
#include <utility>

#include "common/parallel.h"

namespace jethro {
namespace {

constexpr std::size_t kShardSentences = 2048;

enum Orientation : std::uint8_t { kMonotone, kSwap, kDiscontinuous };

// The positions from `first` to `last`, both included. Empty until it covers something.
struct Span {
  int first = std::numeric_limits<int>::max(), last = -1;

  bool empty() const { return last < first; }
  int length() const { return last - first + 1; }
  void cover(Span other) { *this = {std::min(first, other.first), std::max(last, other.last)}; }
};

// The links of one sentence pair, arranged for the questions that extraction asks.
class LinkGrid {
 public:
  LinkGrid(std::span<const SentenceLink> links, int source_length, int target_length)
      : links_(links),
        targets_of_(source_length),
        sources_of_(target_length),
        first_link_(source_length + 1) {
    for (const auto [source, target] : links) {
      targets_of_[source].cover({target, target});
      sources_of_[target].cover({source, source});
      ++first_link_[source + 1];
    }
    std::partial_sum(first_link_.begin(), first_link_.end(), first_link_.begin());
  }

  template <typename Visit>
  void for_each_pair(int max_length, const Visit& visit) const {
    for (int first = 0; first < source_length(); ++first) {
      Span target;
      for (int last = first; last < std::min(first + max_length, source_length()); ++last) {
        target.cover(targets_of_[last]);
        if (target.empty()) continue;
        if (target.length() > max_length) break;
        const Span source{first, last};
        if (!links_only_into(target, source)) continue;
        for_each_widening(target, max_length, [&](Span wide) { visit(source, wide); });
      }
    }
  }

  std::span<const SentenceLink> links_of(Span source) const {
    return links_.first(first_link_[source.last + 1]).subspan(first_link_[source.first]);
  }

  // Word-based orientations (Koehn et al. 2005): which corner of the pair does a link touch?
  Orientation previous(Span source, Span target) const {
    return orientation(source.first - 1, source.last + 1, target.first - 1);
  }
  Orientation next(Span source, Span target) const {
    return orientation(source.last + 1, source.first - 1, target.last + 1);
  }

 private:
  int source_length() const { return static_cast<int>(targets_of_.size()); }
  int target_length() const { return static_cast<int>(sources_of_.size()); }

  bool links_only_into(Span target, Span source) const {
    for (int word = target.first; word <= target.last; ++word) {
      const Span linked = sources_of_[word];
      if (linked.first < source.first || linked.last > source.last) return false;
    }
    return true;
  }

  // Visits `target`, and each way to add unaligned words at its ends.
  template <typename Visit>
  void for_each_widening(Span target, int max_length, const Visit& visit) const {
    const auto unaligned = [&](int word) {
      return word >= 0 && word < target_length() && sources_of_[word].empty();
    };
    for (int first = target.first; target.last - first < max_length; --first) {
      for (int last = target.last; last - first < max_length; ++last) {
        visit(Span{first, last});
        if (!unaligned(last + 1)) break;
      }
      if (!unaligned(first - 1)) break;
    }
  }

  // The two sentences' starts count as linked, and so do their ends.
  bool linked(int source, int target) const {
    if (source < 0) return target < 0;
    if (source == source_length()) return target == target_length();
    return std::ranges::any_of(links_of({source, source}),
                               [&](SentenceLink link) { return link.target == target; });
  }

  Orientation orientation(int monotone_source, int swap_source, int target) const {
    const bool monotone = linked(monotone_source, target);
    if (monotone == linked(swap_source, target)) return kDiscontinuous;
    return monotone ? kMonotone : kSwap;
  }

  std::span<const SentenceLink> links_;
  std::vector<Span> targets_of_, sources_of_;
  std::vector<int> first_link_;
};

class Collector {
 public:
  void add_sentence(const LinkedCorpus& corpus, std::size_t row, int max_length) {
    const LinkGrid grid(corpus.links[row], corpus.source[row].size(), corpus.target[row].size());
    std::string inner;
    grid.for_each_pair(max_length, [&](Span source, Span target) {
      inner.clear();
      for (const SentenceLink link : grid.links_of(source)) {
        inner.push_back(link.source - source.first);
        inner.push_back(link.target - target.first);
      }
      found_.source_starts.push_back(corpus.source.offsets[row] + source.first);
      found_.target_starts.push_back(corpus.target.offsets[row] + target.first);
      found_.source_lengths.push_back(source.length());
      found_.target_lengths.push_back(target.length());
      found_.previous.push_back(grid.previous(source, target));
      found_.next.push_back(grid.next(source, target));
      found_.alignments.push_back(number(inner));
    });
  }

  void add_shard(const Occurrences& shard) {
    const auto append = [&](auto column) {
      (found_.*column)
          .insert((found_.*column).end(), (shard.*column).begin(), (shard.*column).end());
    };
    append(&Occurrences::source_starts);
    append(&Occurrences::target_starts);
    append(&Occurrences::source_lengths);
    append(&Occurrences::target_lengths);
    append(&Occurrences::previous);
    append(&Occurrences::next);

    const Ragged<std::uint8_t> alignments{shard.links, shard.link_offsets};
    std::vector<std::int32_t> renumbered;
    for (std::size_t i = 0; i < alignments.size(); ++i) {
      renumbered.push_back(number({alignments[i].begin(), alignments[i].end()}));
    }
    for (const std::int32_t local : shard.alignments)
      found_.alignments.push_back(renumbered[local]);
  }

  Occurrences finish() && { return std::move(found_); }

 private:
  std::int32_t number(const std::string& alignment) {
    const auto [entry, is_new] = numbers_.try_emplace(alignment, numbers_.size());
    if (is_new) {
      found_.links.insert(found_.links.end(), alignment.begin(), alignment.end());
      found_.link_offsets.push_back(found_.links.size());
    }
    return entry->second;
  }

  Occurrences found_;
  std::unordered_map<std::string, std::int32_t> numbers_;
};

}  // namespace

Occurrences extract_phrases(const LinkedCorpus& corpus, int max_length, int threads) {
  const std::size_t rows = corpus.links.size();
  std::vector<Occurrences> shards((rows + kShardSentences - 1) / kShardSentences);
  parallel_for(shards.size(), threads, [&](std::size_t shard) {
    Collector collector;
    const std::size_t first = shard * kShardSentences;
    for (std::size_t row = first; row < std::min(first + kShardSentences, rows); ++row) {
      collector.add_sentence(corpus, row, max_length);
    }
    shards[shard] = std::move(collector).finish();
  });
  Collector all;
  for (Occurrences& shard : shards) all.add_shard(std::exchange(shard, {}));
  return std::move(all).finish();
}

}  // namespace jethro
