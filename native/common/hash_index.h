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
  // The id of a known item for which `matches(id)` holds. If there is none, records `fresh`.
  template <typename Matches>
  int find_or_add(std::uint64_t hash, int fresh, const Matches& matches) {
    if (2 * size_ >= slots_.size()) grow();
    const auto tag = static_cast<std::uint32_t>(hash);
    std::size_t at = wrap(tag);
    for (; slots_[at].id != kEmpty; at = wrap(at + 1)) {
      if (slots_[at].tag == tag && matches(slots_[at].id)) return slots_[at].id;
    }
    slots_[at] = {tag, fresh};
    ++size_;
    return fresh;
  }

  void clear() {
    std::ranges::fill(slots_, Slot{});
    size_ = 0;
  }

 private:
  static constexpr int kEmpty = -1;

  struct Slot {
    std::uint32_t tag = 0;
    int id = kEmpty;
  };

  std::size_t wrap(std::size_t at) const { return at & (slots_.size() - 1); }

  void grow() {
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
      if (slot.id == kEmpty) continue;
      std::size_t at = wrap(slot.tag);
      while (slots_[at].id != kEmpty) at = wrap(at + 1);
      slots_[at] = slot;
    }
  }

  std::vector<Slot> slots_ = std::vector<Slot>(1024);
  std::size_t size_ = 0;
};

}  // namespace jethro
