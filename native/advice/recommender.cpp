#include "advice/recommender.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <memory>
#include <numeric>
#include <tuple>

namespace jethro {
namespace {

// Eq. 9. Before the first word, all attention lies just before the sentence.
float reordering(std::span<const float> attention, int position) {
  if (std::ranges::none_of(attention, [](float weight) { return weight > 0; })) {
    return static_cast<float>(-position);
  }
  float distance = 0;
  for (int j = 0; j < std::ssize(attention); ++j) {
    distance += attention[j] * static_cast<float>(std::abs(position - j - 1));
  }
  return -distance;
}

bool ranks_before(const Recommendation& a, const Recommendation& b) {
  return std::tie(b.score, a.position, a.word) < std::tie(a.score, b.position, b.word);
}

}  // namespace

LmState Recommender::read(std::span<const WordId> words) const {
  LmState state = lm_.begin_sentence();
  for (const WordId word : words) lm_.score(LmState(state), capped(word), state);
  return state;
}

std::vector<Recommendation> Recommender::recommend(const AdviceContext& context,
                                                   std::size_t limit) const {
  std::vector<Recommendation> found;
  found.reserve(2 * limit);
  for (int position = 0; position < std::ssize(context.source); ++position) {
    const auto source_word = static_cast<std::size_t>(context.source[position]);
    if (context.covered[position] || source_word >= candidates_.size()) continue;

    const float distance = reordering(context.attention, position);
    const auto words = candidates_[source_word];
    const float* scores = scores_.data() + candidates_.offsets[source_word] * kTranslationScores;
    for (const WordId word : words) {
      require(word >= 0);
      LmState unused;
      const float fluency = lm_.score(context.history, capped(word), unused);
      const AdviceFeatures features{scores[0], scores[1], scores[2], scores[3], fluency, distance};
      const float score =  // Eq. 7
          std::inner_product(features.begin(), features.end(), weights_.begin(), 0.0f);
      // A network that has diverged attends with NaN, which cannot be sorted.
      if (!std::isnan(score)) found.push_back({word, position, score, features});
      scores += kTranslationScores;
    }
  }
  std::ranges::sort(found, [](const auto& a, const auto& b) { return ranks_before(a, b); });
  found.resize(std::min(limit, found.size()));
  return found;
}

std::vector<std::vector<Recommendation>> Recommender::follow(std::span<const WordId> source,
                                                             std::span<const WordId> target,
                                                             std::span<const float> attention,
                                                             std::size_t limit) const {
  const std::size_t width = source.size();
  const auto covered = std::make_unique<bool[]>(width);
  AdviceContext context{source, {covered.get(), width}, {}, lm_.begin_sentence()};
  std::vector<std::vector<Recommendation>> steps;
  for (const WordId word : target) {
    const auto& found = steps.emplace_back(recommend(context, limit));
    if (word == kEos) break;
    if (capped(word) != kUnk) {
      const auto best = std::ranges::find(found, word, &Recommendation::word);
      if (best != found.end()) covered[best->position] = true;
    }
    lm_.score(LmState(context.history), capped(word), context.history);
    context.attention = attention.subspan((steps.size() - 1) * width, width);
  }
  return steps;
}

}  // namespace jethro
