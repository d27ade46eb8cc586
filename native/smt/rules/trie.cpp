#include "smt/rules/trie.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "common/interruption.h"

namespace jethro {
namespace {

// Sorts the sides by one symbol at a time, depth first, so that most of the work stays in cache.
// Each depth then meets its nodes in order.
class TrieBuilder {
 public:
  TrieBuilder(std::span<const WordId> text, std::span<const Side> sides)
      : text_(text), sides_(sides), entries_(sides.size()), levels_(Side::kNoGap + 2) {
    trie_.nodes.resize(sides.size());
    for (std::int32_t row = 0; row < std::ssize(sides); ++row) entries_[row].row = row;
  }

  Trie build() && {
    add_node(0, kUnk, entries_);
    std::vector<std::int32_t> level_starts{0};
    for (const auto& level : levels_) level_starts.push_back(level_starts.back() + level.size());
    trie_.symbols.reserve(level_starts.back());
    trie_.first_child.reserve(level_starts.back() + 1);
    for (std::size_t depth = 0; depth < levels_.size(); ++depth) {
      for (const Node node : std::exchange(levels_[depth], {})) {
        trie_.symbols.push_back(node.symbol);
        trie_.first_child.push_back(level_starts[depth + 1] + node.first_child);
      }
    }
    trie_.first_child.push_back(level_starts.back());
    for (std::size_t row = 0; row < sides_.size(); ++row) {
      trie_.nodes[row] += level_starts[sides_[row].size];
    }
    return std::move(trie_);
  }

 private:
  // A key is a symbol, raised so that a side which has ended sorts before the gaps.
  static constexpr std::uint32_t kEnded = 0;
  static constexpr WordId kKeyOffset = kMaxGaps + 1;
  static constexpr int kRadixBits = 8;
  static constexpr std::size_t kFewestForRadix = 100;

  struct Entry {
    std::uint32_t key;
    std::int32_t row;
  };

  struct Node {
    WordId symbol;
    std::int32_t first_child;  // Within the next level.
  };

  void add_node(int depth, WordId symbol, std::span<Entry> entries) {
    const auto number = static_cast<std::int32_t>(levels_[depth].size());
    Interruption::check_at(number);
    levels_[depth].push_back({symbol, static_cast<std::int32_t>(levels_[depth + 1].size())});
    for (Entry& entry : entries) {
      const Side& side = sides_[entry.row];
      entry.key = depth == side.size ? kEnded : side.symbol(depth, text_) + kKeyOffset;
    }
    sort(entries);
    for (auto begin = entries.begin(), end = begin; begin != entries.end(); begin = end) {
      const std::uint32_t key = begin->key;
      while (end != entries.end() && end->key == key) ++end;
      if (key != kEnded) {
        add_node(depth + 1, static_cast<WordId>(key) - kKeyOffset, {begin, end});
        continue;
      }
      for (; begin != end; ++begin) trie_.nodes[begin->row] = number;
    }
  }

  void sort(std::span<Entry> entries) {
    if (entries.size() == 1) return;
    if (entries.size() < kFewestForRadix) return void(std::ranges::sort(entries, {}, &Entry::key));
    const std::uint64_t highest = std::ranges::max(entries, {}, &Entry::key).key;
    for (int shift = 0; highest >> shift != 0; shift += kRadixBits) {
      Interruption::check();
      constexpr std::size_t kDigits = 1 << kRadixBits;
      const auto digit = [&](Entry entry) { return (entry.key >> shift) % kDigits; };
      std::array<std::size_t, kDigits + 1> starts{};
      for (const Entry entry : entries) ++starts[digit(entry) + 1];
      std::partial_sum(starts.begin(), starts.end(), starts.begin());
      spare_.assign(entries.begin(), entries.end());
      for (const Entry entry : spare_) entries[starts[digit(entry)]++] = entry;
    }
  }

  std::span<const WordId> text_;
  std::span<const Side> sides_;
  std::vector<Entry> entries_, spare_;
  std::vector<std::vector<Node>> levels_;
  Trie trie_;
};

}  // namespace

Trie build_trie(std::span<const WordId> text, std::span<const Side> sides) {
  return TrieBuilder(text, sides).build();
}

std::vector<std::int32_t> count_preceding(std::span<const WordId> text, std::span<const Side> sides,
                                          const Sentences& phrases, bool shortest_first) {
  std::vector<std::span<const WordId>> sorted;
  for (std::size_t i = 0; i < phrases.size(); ++i) sorted.push_back(phrases[i]);
  std::vector<std::int32_t> counts;
  counts.reserve(sides.size());
  for (const Side& side : sides) {
    Interruption::check_at(counts.size());
    const auto precedes = [&](std::span<const WordId> phrase) {
      if (shortest_first && phrase.size() != side.size) return phrase.size() < side.size;
      for (int i = 0; i < std::min<int>(phrase.size(), side.size); ++i) {
        if (const WordId own = side.symbol(i, text); own != phrase[i]) return phrase[i] < own;
      }
      return phrase.size() < side.size;
    };
    counts.push_back(std::ranges::partition_point(sorted, precedes) - sorted.begin());
  }
  return counts;
}

}  // namespace jethro
