#include "smt/alignment/symmetrization.h"

#include <algorithm>
#include <cstdlib>
#include <iterator>
#include <utility>

#include "common/interruption.h"

namespace jethro::alignment {
namespace {

using Link = std::pair<std::int16_t, std::int16_t>;

std::vector<Link> sorted_links(std::span<const std::int16_t> choices, bool of_source) {
  std::vector<Link> links;
  links.reserve(choices.size());
  for (std::int16_t own = 0; own < std::ssize(choices); ++own) {
    if (choices[own] < 0) continue;
    links.push_back(of_source ? Link{own, choices[own]} : Link{choices[own], own});
  }
  std::ranges::sort(links);
  return links;
}

std::vector<Link> merge(std::span<const std::int16_t> of_source,
                        std::span<const std::int16_t> of_target, bool final_and) {
  const auto forward = sorted_links(of_target, false), backward = sorted_links(of_source, true);
  std::vector<Link> links, disputed;
  std::ranges::set_intersection(forward, backward, std::back_inserter(links));
  std::ranges::set_symmetric_difference(forward, backward, std::back_inserter(disputed));

  const auto unlinked_words = [&](Link link) {
    return std::ranges::none_of(links, [&](Link other) { return other.first == link.first; }) +
           std::ranges::none_of(links, [&](Link other) { return other.second == link.second; });
  };
  const auto has_neighbour = [&](Link link) {
    return std::ranges::any_of(links, [&](Link other) {
      return std::abs(other.first - link.first) <= 1 && std::abs(other.second - link.second) <= 1;
    });
  };

  for (std::size_t size = 0; size != links.size();) {
    size = links.size();
    for (const Link& link : disputed) {
      if (unlinked_words(link) > 0 && has_neighbour(link)) links.push_back(link);
    }
  }
  for (const auto* direction : {&forward, &backward}) {
    for (const Link& link : *direction) {
      if (unlinked_words(link) >= (final_and ? 2 : 1)) links.push_back(link);
    }
  }
  std::ranges::sort(links);
  return links;
}

}  // namespace

Links grow_diag_final(Choices of_source, Choices of_target, bool final_and) {
  Links merged{{}, {0}};
  for (std::size_t pair = 0; pair < of_source.size(); ++pair) {
    Interruption::check();
    for (const auto& [source, target] : merge(of_source[pair], of_target[pair], final_and)) {
      merged.pairs.insert(merged.pairs.end(), {source, target});
    }
    merged.offsets.push_back(std::ssize(merged.pairs) / 2);
  }
  return merged;
}

}  // namespace jethro::alignment
