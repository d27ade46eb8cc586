#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <future>
#include <numeric>
#include <vector>

#include "common/interruption.h"

namespace jethro {

// Calls work(i) for every i below `count`, in no fixed order. Results stay independent of the
// thread count when each call writes only to its own slot.
template <typename Work>
void parallel_for(std::size_t count, int threads, const Work& work) {
  std::atomic<std::size_t> next = 0;
  const auto drain = [&, interruption = Interruption::current()] {
    const Interruption::Scope scope(interruption);
    try {
      for (std::size_t i = next++; i < count; i = next++) {
        Interruption::check();
        work(i);
      }
    } catch (...) {
      next = count;
      throw;
    }
  };
  std::vector<std::future<void>> helpers;  // Each waits for its thread, even in an exception.
  for (std::size_t i = 1; i < std::min<std::size_t>(std::max(threads, 1), count); ++i) {
    helpers.push_back(std::async(std::launch::async, drain));
  }
  drain();
  for (auto& helper : helpers) {
    while (helper.wait_for(Interruption::kInterval) != std::future_status::ready) {
      Interruption::check();
    }
  }
  for (auto& helper : helpers) helper.get();
}

// The same, but the items with the greatest size(i) start first, so the threads finish together.
template <typename Size, typename Work>
void parallel_for_largest_first(std::size_t count, int threads, const Size& size,
                                const Work& work) {
  std::vector<std::size_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), size);
  parallel_for(count, threads, [&](std::size_t i) { work(order[i]); });
}

}  // namespace jethro
