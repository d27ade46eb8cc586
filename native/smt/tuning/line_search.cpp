#include "smt/tuning/line_search.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "common/interruption.h"

namespace jethro {
namespace {

// An interval narrower than this comes from rounding, and the decoder would not reproduce it.
constexpr double kNarrowest = 1e-6;

// A candidate's model score as a function of the step.
struct Line {
  double intercept, slope;
  std::int64_t candidate;

  double at(double step) const { return intercept + step * slope; }
};

// The step at which one sentence's best candidate changes.
struct Crossing {
  double step;
  std::int64_t from, to;
};

// Of equal lines, the earliest candidate wins.
Line highest(std::span<const Line> lines, double step) {
  const Line* best = &lines[0];
  double top = best->at(step);
  for (const Line& line : lines) {
    const double height = line.at(step);
    if (height < top || (height == top && line.candidate >= best->candidate)) continue;
    best = &line;
    top = height;
  }
  return *best;
}

// Traces the upper envelope between two lines that are on it. Any line between them passes above
// the point where they meet; few do, so this is much faster than sorting all lines by slope.
void trace_envelope(Line left, Line right, std::span<Line> lines, std::vector<Crossing>& out) {
  if (left.slope >= right.slope) return;
  const double step = (left.intercept - right.intercept) / (right.slope - left.slope);
  const auto below = std::ranges::partition(lines, [&](const Line& line) {
    return line.at(step) > left.at(step) && left.slope < line.slope && line.slope < right.slope;
  });
  const auto above = lines.first(lines.size() - below.size());
  if (above.empty()) {
    out.push_back({std::clamp(step, -1.0, 1.0), left.candidate, right.candidate});
    return;
  }
  const Line middle = highest(above, step);
  trace_envelope(left, middle, above, out);
  trace_envelope(middle, right, above, out);
}

class LineSearch {
 public:
  LineSearch(const Candidates& candidates, std::span<const std::int64_t> sentences,
             std::span<const double> weights)
      : candidates_(candidates),
        sentences_(sentences),
        scores_(candidates.size()),
        slopes_(candidates.size()) {
    for (const std::int64_t sentence : sentences_) candidates_.project(sentence, weights, scores_);
  }

  // Takes the best step along a direction, and returns its size.
  double advance(std::span<const double> direction) {
    BleuStatistics leftmost{};
    crossings_.clear();
    for (const std::int64_t sentence : sentences_) {
      candidates_.project(sentence, direction, slopes_);
      lines_.resize(end(sentence) - begin(sentence));
      for (std::int64_t i = begin(sentence); Line& line : lines_) {
        line = {scores_[i], slopes_[i], i};
        ++i;
      }
      const Line left = highest(lines_, -1), right = highest(lines_, 1);
      candidates_.add_statistics(leftmost, left.candidate, 1);
      trace_envelope(left, right, lines_, crossings_);
    }
    const double step = best_step(leftmost);
    if (step == 0) return 0;
    for (const std::int64_t sentence : sentences_) {
      for (std::int64_t i = begin(sentence); i < end(sentence); ++i)
        scores_[i] += step * slopes_[i];
    }
    return step;
  }

 private:
  std::int64_t begin(std::int64_t sentence) const { return candidates_.offsets[sentence]; }
  std::int64_t end(std::int64_t sentence) const { return candidates_.offsets[sentence + 1]; }

  // The middle of the interval with the highest BLEU; of equal ones, the nearest.
  double best_step(BleuStatistics total) {
    std::ranges::sort(crossings_, {}, &Crossing::step);
    double best = 0, best_bleu = -1;
    for (std::size_t i = 0; i <= crossings_.size(); ++i) {
      const double low = i == 0 ? -1 : crossings_[i - 1].step;
      const double high = i == crossings_.size() ? 1 : crossings_[i].step;
      if (i > 0) {
        candidates_.add_statistics(total, crossings_[i - 1].from, -1);
        candidates_.add_statistics(total, crossings_[i - 1].to, 1);
      }
      if (high - low < kNarrowest) continue;
      const double score = bleu(total), step = low < 0 && 0 < high ? 0 : (low + high) / 2;
      if (score > best_bleu || (score == best_bleu && std::abs(step) < std::abs(best))) {
        best = step;
        best_bleu = score;
      }
    }
    return best;
  }

  const Candidates& candidates_;
  std::span<const std::int64_t> sentences_;
  std::vector<double> scores_, slopes_;
  std::vector<Line> lines_;
  std::vector<Crossing> crossings_;
};

}  // namespace

void climb(const Candidates& candidates, std::span<const std::int64_t> sentences,
           std::span<const double> directions, std::span<double> weights) {
  LineSearch search(candidates, sentences, weights);
  for (std::size_t start = 0; start < directions.size(); start += weights.size()) {
    Interruption::check();
    const auto direction = directions.subspan(start, weights.size());
    const double step = search.advance(direction);
    for (std::size_t i = 0; i < weights.size(); ++i) weights[i] += step * direction[i];
  }
}

}  // namespace jethro
