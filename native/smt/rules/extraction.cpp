#include "smt/rules/extraction.h"

#include <string>
#include <unordered_map>
#include <utility>

#include "common/hash_index.h"
#include "common/interruption.h"

namespace jethro {
namespace {

// A phrase pair, with smaller ones as its gaps. A gap that is not used is empty.
struct Cut {
  PhrasePair whole;
  std::array<PhrasePair, kMaxGaps> gaps{};

  // Which symbol of one side starts at a position of the sentence.
  int index(Extent PhrasePair::* side, int position) const {
    int index = position - (whole.*side).first;
    for (const PhrasePair& gap : gaps) {
      if ((gap.*side).first < position) index -= (gap.*side).length() - 1;
    }
    return index;
  }

  int symbols(Extent PhrasePair::* side) const {
    return (whole.*side).empty() ? 0 : index(side, (whole.*side).last + 1);
  }

  Side locate(Extent PhrasePair::* side, std::int32_t sentence_start) const {
    Side found{.size = static_cast<std::uint8_t>(symbols(side))};
    if (found.size > 0) found.start = sentence_start + (whole.*side).first;
    for (int gap = 0; gap < kMaxGaps && !(gaps[gap].*side).empty(); ++gap) {
      found.gap_at[gap] = index(side, (gaps[gap].*side).first);
      found.gap_lengths[gap] = (gaps[gap].*side).length();
    }
    return found;
  }
};

// The ways to cut gaps out of a sentence's phrase pairs, under Chiang's constraints.
class Cutter {
 public:
  Cutter(const LinkGrid& grid, const RuleLimits& limits) : grid_(grid), limits_(limits) {
    grid.for_each_pair(limits.length, [&](PhrasePair pair) {
      if (grid.is_tight(pair) && pair.source.length() >= limits.gap_length) holes_.push_back(pair);
    });
  }

  std::span<const Cut> cuts_of(PhrasePair whole) {
    cuts_.clear();
    add_gap({whole}, 0, whole.source.first, grid_.links_of(whole.source).size());
    return cuts_;
  }

 private:
  void add_gap(Cut cut, int gap, int from, std::size_t links) {
    const Extent whole = cut.whole.source;
    auto hole = std::ranges::lower_bound(holes_, from, {}, [](auto& h) { return h.source.first; });
    for (; hole != holes_.end() && hole->source.first <= whole.last; ++hole) {
      cut.gaps[gap] = *hole;
      if (cut.index(&PhrasePair::source, hole->source.first) >= limits_.symbols) break;
      if (hole->source.last > whole.last) continue;
      const std::size_t links_left = links - grid_.links_of(hole->source).size();
      if (links_left == 0) continue;
      if (cut.symbols(&PhrasePair::source) <= limits_.symbols) cuts_.push_back(cut);
      if (gap + 1 < std::min(limits_.gaps, kMaxGaps))
        add_gap(cut, gap + 1, hole->source.last + 2, links_left);
    }
  }

  const LinkGrid& grid_;
  const RuleLimits& limits_;
  std::vector<PhrasePair> holes_;
  std::vector<Cut> cuts_;
};

// The same words and gaps, where each gap is as short as it can be without moving a word.
Side shrunk(Side side) {
  const bool is_swapped = side.gap_at[1] < side.gap_at[0];
  const int first = is_swapped, second = !is_swapped;
  const int gaps = side.gaps(), last = gaps == 2 ? second : first;
  auto& lengths = side.gap_lengths;
  if (gaps == 2 && side.gap_at[second] == side.gap_at[first] + 1) {
    const bool ends_side = side.gap_at[second] == side.size - 1;
    const int spare = std::exchange(lengths[ends_side ? first : second], 1) - 1;
    lengths[ends_side ? second : first] += spare;
  }
  if (side.gap_at[first] == 0) side.start += std::exchange(lengths[first], 1) - 1;
  if (side.gap_at[last] == side.size - 1) lengths[last] = 1;
  return side;
}

std::uint64_t hash_of(const Side& side) {
  return hash_with(side.start, side.size + (side.gap_at[0] << 8) + (side.gap_lengths[0] << 16) +
                                   (side.gap_lengths[1] << 24));
}

// Numbers inner alignments as they are met.
class AlignmentNumbers {
 public:
  std::int32_t number(const std::string& alignment, Occurrences& found) {
    const auto [entry, is_new] = numbers_.try_emplace(alignment, numbers_.size());
    if (is_new) {
      found.links.insert(found.links.end(), alignment.begin(), alignment.end());
      found.link_offsets.push_back(found.links.size());
    }
    return entry->second;
  }

 private:
  std::unordered_map<std::string, std::int32_t> numbers_;
};

class Collector {
 public:
  Collector(const LinkedCorpus& corpus, const RuleLimits& limits)
      : corpus_(corpus), limits_(limits) {}

  void add_sentence(std::size_t row) {
    row_ = row;
    const auto words = corpus_.source[row];
    const LinkGrid grid(corpus_.links[row], words.size(), corpus_.target[row].size());
    grid.for_each_pair(limits_.length, [&](PhrasePair pair) {
      if (pair.source.length() > limits_.symbols) return;
      add_whole(grid, pair);
      if (limits_.gaps > 0) return;
      found_.previous.push_back(grid.previous(pair));
      found_.next.push_back(grid.next(pair));
    });
    if (limits_.gaps > 0) add_gapped(grid);
    for (int i = 0; i < std::ssize(words); ++i) {
      const bool may_vanish =
          words[i] < std::ssize(limits_.may_vanish) && limits_.may_vanish[words[i]];
      if (may_vanish && grid.links_of({i, i}).empty()) add_whole(grid, {{i, i}, {}});
    }
  }

  Occurrences finish() && { return std::move(found_); }

 private:
  // The cuts of a pair share a count of one. Those that differ only in how far a gap reaches
  // outwards are one occurrence.
  void add_gapped(const LinkGrid& grid) {
    Cutter cutter(grid, limits_);
    seen_.clear();
    grid.for_each_pair(limits_.length, [&](PhrasePair pair) {
      const auto cuts = cutter.cuts_of(pair);
      for (const Cut& cut : cuts) {
        const auto [whole_source, whole_target] = sides_of(cut);
        const Side source = shrunk(whole_source), target = shrunk(whole_target);
        const int fresh = static_cast<int>(found_.shares.size());
        const int id =
            seen_.find_or_add(hash_of(source) + 31 * hash_of(target), fresh, [&](int known) {
              return found_.source[known] == source && found_.target[known] == target;
            });
        if (id == fresh) add(grid, cut, {source, target}, 0);
        found_.shares[id] += 1.0F / cuts.size();
      }
    });
  }

  std::pair<Side, Side> sides_of(const Cut& cut) const {
    return {cut.locate(&PhrasePair::source, corpus_.source.offsets[row_]),
            cut.locate(&PhrasePair::target, corpus_.target.offsets[row_])};
  }

  void add_whole(const LinkGrid& grid, PhrasePair pair) { add(grid, {pair}, sides_of({pair}), 1); }

  void add(const LinkGrid& grid, const Cut& cut, std::pair<Side, Side> sides, float share) {
    inner_.clear();
    for (const SentenceLink link : grid.links_of(cut.whole.source)) {
      const auto holds = [&](const PhrasePair& gap) {
        return gap.source.first <= link.source && link.source <= gap.source.last;
      };
      if (std::ranges::any_of(cut.gaps, holds)) continue;
      inner_.push_back(cut.index(&PhrasePair::source, link.source));
      inner_.push_back(cut.index(&PhrasePair::target, link.target));
    }
    found_.source.push_back(sides.first);
    found_.target.push_back(sides.second);
    found_.shares.push_back(share);
    found_.alignments.push_back(alignments_.number(inner_, found_));
  }

  const LinkedCorpus& corpus_;
  const RuleLimits& limits_;
  std::size_t row_ = 0;
  Occurrences found_;
  AlignmentNumbers alignments_;
  HashIndex seen_;
  std::string inner_;
};

}  // namespace

Occurrences extract_rules(const LinkedCorpus& corpus, const RuleLimits& limits) {
  Collector collector(corpus, limits);
  for (std::size_t row = 0; row < corpus.links.size(); ++row) {
    Interruption::check();
    collector.add_sentence(row);
  }
  return std::move(collector).finish();
}

}  // namespace jethro
