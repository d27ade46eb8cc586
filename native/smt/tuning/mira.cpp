#include "smt/tuning/mira.h"

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>

#include "common/interruption.h"

namespace jethro {
namespace {

class Mira {
 public:
  Mira(const Candidates& candidates, std::span<const double> start, MiraSettings settings)
      : candidates_(candidates),
        settings_(settings),
        weights_(start.begin(), start.end()),
        sums_(start.size()),
        difference_(start.size()),
        scores_(candidates.size()) {
    background_.fill(1);
  }

  // Moves the weights until the hope outscores the fear by as much as it gains in BLEU.
  void visit(std::int64_t sentence) {
    Interruption::check();
    const auto [hope, fear] = hope_and_fear(sentence);
    const double loss = (hope.gain - fear.gain) - (scores_[hope.id] - scores_[fear.id]);
    for (std::size_t i = 0; i < weights_.size(); ++i) {
      difference_[i] = candidates_.feature(i, hope.id) - candidates_.feature(i, fear.id);
    }
    const double norm =
        std::inner_product(difference_.begin(), difference_.end(), difference_.begin(), 0.0);
    if (loss > 0 && norm > 0) {
      const double step = std::min(settings_.max_step, loss / norm);
      for (std::size_t i = 0; i < weights_.size(); ++i) weights_[i] += step * difference_[i];
    }
    std::ranges::transform(sums_, weights_, sums_.begin(), std::plus{});
    ++visits_;
    for (double& count : background_) count *= settings_.decay;
    candidates_.add_statistics(background_, hope.id);
  }

  std::vector<double> average() const {
    std::vector<double> average = sums_;
    for (double& weight : average) weight /= static_cast<double>(visits_);
    return average;
  }

  double bleu_of(std::span<const double> weights, std::span<const std::int64_t> sentences) {
    BleuStatistics total{};
    for (const std::int64_t sentence : sentences) {
      candidates_.project(sentence, weights, scores_);
      const auto first = scores_.begin() + candidates_.offsets[sentence];
      const auto last = scores_.begin() + candidates_.offsets[sentence + 1];
      candidates_.add_statistics(total, std::max_element(first, last) - scores_.begin());
    }
    return bleu(total);
  }

 private:
  struct Choice {
    std::int64_t id;
    double gain;
  };

  // The best by score plus gain, and by score minus gain.
  std::array<Choice, 2> hope_and_fear(std::int64_t sentence) {
    candidates_.project(sentence, weights_, scores_);
    const std::int64_t first = candidates_.offsets[sentence];
    Choice hope{first, gain_of(first)}, fear = hope;
    for (std::int64_t id = first + 1; id < candidates_.offsets[sentence + 1]; ++id) {
      const double gain = gain_of(id);
      if (scores_[id] + gain > scores_[hope.id] + hope.gain) hope = {id, gain};
      if (scores_[id] - gain > scores_[fear.id] - fear.gain) fear = {id, gain};
    }
    return {hope, fear};
  }

  // A candidate's BLEU as part of the recent sentences, scaled by their length (Chiang et al.
  // 2008).
  double gain_of(std::int64_t candidate) const {
    auto total = background_;
    candidates_.add_statistics(total, candidate);
    return bleu(total) / 100 * total.back();
  }

  const Candidates& candidates_;
  MiraSettings settings_;
  std::vector<double> weights_, sums_, difference_, scores_;
  std::array<double, kBleuStatistics> background_;
  std::size_t visits_ = 0;
};

}  // namespace

std::vector<double> batch_mira(const Candidates& candidates, std::span<const std::int64_t> visits,
                               std::size_t epoch_length, std::span<const double> start,
                               MiraSettings settings) {
  Mira mira(candidates, start, settings);
  std::vector<double> best(start.begin(), start.end());
  double best_bleu = 0;
  for (std::size_t done = 0; done < visits.size(); done += epoch_length) {
    const auto epoch = visits.subspan(done, epoch_length);
    for (const std::int64_t sentence : epoch) mira.visit(sentence);
    const std::vector<double> average = mira.average();
    if (const double score = mira.bleu_of(average, epoch); score > best_bleu) {
      best = average;
      best_bleu = score;
    }
  }
  return best;
}

}  // namespace jethro
