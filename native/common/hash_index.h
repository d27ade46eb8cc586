#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

namespace jethro {

constexpr std::uint64_t hash_with(std::uint64_t seed, std::uint64_t value) {
  const std::uint64_t mixed = (seed + value + 1) * 0x9E3779B97F4A7C15;
  return mixed ^ (mixed >> 32);
}

// Finds items that the caller keeps in an array of its own. Unlike a standard container, it
// allocates nothing per item and keeps its memory when cleared.
class HashIndex {
 public:
  static constexpr int kAbsent = -1;

  template <typename Matches>
  int find(std::uint64_t hash, const Matches& matches) const {
    return slots_[probe(hash, matches)].id;
  }

  // The id of a known item for which `matches(id)` holds. If there is none, records `fresh`.
  template <typename Matches>
  int find_or_add(std::uint64_t hash, int fresh, const Matches& matches) {
    if (2 * size_ >= slots_.size()) grow();
    Slot& slot = slots_[probe(hash, matches)];
    if (slot.id != kAbsent) return slot.id;
    slot = {static_cast<std::uint32_t>(hash), fresh};
    ++size_;
    return fresh;
  }

  void clear() {
    std::ranges::fill(slots_, Slot{});
    size_ = 0;
  }

 private:
  struct Slot {
    std::uint32_t tag = 0;
    int id = kAbsent;
  };

  std::size_t wrap(std::size_t at) const { return at & (slots_.size() - 1); }

  // The item's slot, or the empty one where it would go.
  template <typename Matches>
  std::size_t probe(std::uint64_t hash, const Matches& matches) const {
    const auto tag = static_cast<std::uint32_t>(hash);
    std::size_t at = wrap(tag);
    while (slots_[at].id != kAbsent && !(slots_[at].tag == tag && matches(slots_[at].id))) {
      at = wrap(at + 1);
    }
    return at;
  }

  void grow() {
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
      if (slot.id == kAbsent) continue;
      std::size_t at = wrap(slot.tag);
      while (slots_[at].id != kAbsent) at = wrap(at + 1);
      slots_[at] = slot;
    }
  }

  std::vector<Slot> slots_ = std::vector<Slot>(1024);
  std::size_t size_ = 0;
};

}  // namespace jethro
