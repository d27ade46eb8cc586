#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <numeric>
#include <span>
#include <vector>

#include "smt/rules/rule_table.h"

namespace jethro {

struct SentenceLink {
  std::int16_t source, target;
};

// The positions from `first` to `last`, both included. Empty until it covers something.
struct Extent {
  int first = std::numeric_limits<int>::max(), last = -1;

  bool empty() const { return last < first; }
  int length() const { return empty() ? 0 : last - first + 1; }
  void cover(Extent other) { *this = {std::min(first, other.first), std::max(last, other.last)}; }
};

struct PhrasePair {
  Extent source, target;
};

// The links of one sentence pair, arranged for the questions that extraction asks.
class LinkGrid {
 public:
  LinkGrid(std::span<const SentenceLink> links, int source_length, int target_length)
      : links_(links),
        targets_of_(source_length),
        sources_of_(target_length),
        first_link_(source_length + 1) {
    require(std::ranges::is_sorted(links, {}, &SentenceLink::source));
    for (const auto [source, target] : links) {
      require(0 <= source && source < source_length && 0 <= target && target < target_length);
      targets_of_[source].cover({target, target});
      sources_of_[target].cover({source, source});
      ++first_link_[source + 1];
    }
    std::partial_sum(first_link_.begin(), first_link_.end(), first_link_.begin());
  }

  // By the first source word, then the last.
  void for_each_pair(int max_length, const auto& visit) const {
    for (int first = 0; first < source_length(); ++first) {
      Extent target;
      for (int last = first; last < std::min(first + max_length, source_length()); ++last) {
        target.cover(targets_of_[last]);
        if (target.empty()) continue;
        if (target.length() > max_length) break;
        const Extent source{first, last};
        if (!links_only_into(target, source)) continue;
        for_each_widening(target, max_length,
                          [&](Extent wide) { visit(PhrasePair{source, wide}); });
      }
    }
  }

  // Whether the words at all four ends are linked.
  bool is_tight(PhrasePair pair) const {
    return !targets_of_[pair.source.first].empty() && !targets_of_[pair.source.last].empty() &&
           !sources_of_[pair.target.first].empty() && !sources_of_[pair.target.last].empty();
  }

  std::span<const SentenceLink> links_of(Extent source) const {
    return links_.first(first_link_[source.last + 1]).subspan(first_link_[source.first]);
  }

  // Word-based orientations (Koehn et al. 2005): which corner of the pair does a link touch?
  Orientation previous(PhrasePair pair) const {
    const auto [source, target] = pair;
    return orientation(source.first - 1, source.last + 1, target.first - 1);
  }
  Orientation next(PhrasePair pair) const {
    const auto [source, target] = pair;
    return orientation(source.last + 1, source.first - 1, target.last + 1);
  }

 private:
  int source_length() const { return static_cast<int>(targets_of_.size()); }
  int target_length() const { return static_cast<int>(sources_of_.size()); }

  bool links_only_into(Extent target, Extent source) const {
    for (int word = target.first; word <= target.last; ++word) {
      const Extent linked = sources_of_[word];
      if (linked.first < source.first || linked.last > source.last) return false;
    }
    return true;
  }

  // Visits `target`, and each way to add unaligned words at its ends.
  void for_each_widening(Extent target, int max_length, const auto& visit) const {
    const auto unaligned = [&](int word) {
      return word >= 0 && word < target_length() && sources_of_[word].empty();
    };
    for (int first = target.first; target.last - first < max_length; --first) {
      for (int last = target.last; last - first < max_length; ++last) {
        visit(Extent{first, last});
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
  std::vector<Extent> targets_of_, sources_of_;
  std::vector<int> first_link_;
};

}  // namespace jethro
