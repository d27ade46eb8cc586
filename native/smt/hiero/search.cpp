#include "smt/hiero/search.h"

#include <algorithm>

#include "common/interruption.h"

namespace jethro::hiero {
namespace {

using Graph = Model::Graph;
constexpr int kNone = Graph::kNone;
constexpr std::array<WordId, 2> kGlueTarget{gap_symbol(0), gap_symbol(1)};

// The hypotheses of one span, best first.
using Cell = std::vector<int>;

// Options that share a source side, against the hypotheses of its gaps.
struct Cube {
  std::span<const Option> options;
  int match;
  std::array<const Cell*, kMaxGaps> gaps{};
};

// One corner of a cube, scored.
struct Candidate {
  int cube;
  std::array<int, 1 + kMaxGaps> ranks;  // Of the option, and of each gap's hypothesis.
  Graph::Arc arc;
  Model::State state;
};

class Search {
 public:
  Search(const SentenceOptions& options, const SearchLimits& limits)
      : options_(options),
        model_(options),
        limits_(limits),
        chart_(options.length()),
        prefixes_(options.length() + 1) {
    // A term has to fit into one span.
    for (const Match& match : options.matches())
      limits_.span = std::max(limits_.span, match.span().size());
    glue_.rule = Option::kGlue;
    glue_.target = kGlueTarget;
    glue_ = options.model().scored(glue_);
  }

  Forest run(bool best_only) && {
    WeightedSum start{options_.model().weights()};
    graph_.hypotheses.push_back({model_.start(start)});
    prefixes_[0] = {0};
    const int length = options_.length();
    const auto applications = find_applications(options_.matches(), length, limits_.span);
    for (int end = 1; end <= length; ++end) {
      for (int begin = end - 1; begin >= std::max(end - limits_.span, 0); --begin) {
        chart_[{begin, end}] = apply_rules(applications[{begin, end}]);
      }
      prefixes_[end] = glue(end);
    }
    return ForestBuilder(graph_, model_, options_.model(), best_only).build();
  }

 private:
  Cell apply_rules(std::span<const Application> applications) {
    cubes_.clear();
    for (const auto& [match, gaps] : applications) {
      Cube& cube = cubes_.emplace_back(options_.of(match), match);
      for (int gap = 0; gap < kMaxGaps && gaps[gap].size() > 0; ++gap) {
        cube.gaps[gap] = &chart_[gaps[gap]];
      }
    }
    return fill_cell();
  }

  // The sentence up to `end`: a shorter prefix, and then any span.
  Cell glue(int end) {
    cubes_.clear();
    for (int split = std::max(end - limits_.span, 0); split < end; ++split) {
      cubes_.push_back({{&glue_, 1}, kNone, {&prefixes_[split], &chart_[{split, end}]}});
    }
    is_goal_ = end == options_.length();
    return fill_cell();
  }

  Cell fill_cell() {
    Interruption::check();
    queue_.clear();
    index_.clear();
    Cell cell;
    for (int cube = 0; cube < std::ssize(cubes_); ++cube) offer(cube, {});
    for (std::size_t pops = 0; pops < limits_.pops && !queue_.empty(); ++pops) {
      const Candidate best = queue_.pop();
      accept(best, cell);
      // A rank advances only while all earlier ones are zero, so that no corner is reached twice.
      for (int axis = 0; axis <= kMaxGaps; ++axis) {
        if (axis > 0 && !cubes_[best.cube].gaps[axis - 1]) break;
        auto ranks = best.ranks;
        ++ranks[axis];
        offer(best.cube, ranks);
        if (best.ranks[axis] > 0) break;
      }
    }
    std::ranges::sort(cell, {},
                      [&](int id) { return std::pair(-graph_.hypotheses[id].score, id); });
    return cell;
  }

  // Scores a corner and queues it, if the cube has such a corner.
  void offer(int id, const std::array<int, 1 + kMaxGaps>& ranks) {
    const Cube& cube = cubes_[id];
    if (ranks[0] == std::ssize(cube.options)) return;
    Graph::Arc arc{{kNone, kNone}, &cube.options[ranks[0]], cube.match, 0};
    double inside = 0;
    for (int gap = 0; gap < kMaxGaps && cube.gaps[gap]; ++gap) {
      if (ranks[gap + 1] == std::ssize(*cube.gaps[gap])) return;
      arc.tails[gap] = (*cube.gaps[gap])[ranks[gap + 1]];
      inside += graph_.hypotheses[arc.tails[gap]].score;
    }
    WeightedSum score{options_.model().weights(), arc.option->score};
    Model::State state = model_.follow(graph_, arc, score);
    if (is_goal_) {
      model_.finish(state, score);
      state = {};  // Nothing follows, so all recombine into one goal.
    }
    arc.score = score.total;
    queue_.push(inside + arc.score, {id, ranks, arc, state});
  }

  void accept(const Candidate& candidate, Cell& cell) {
    const int fresh = graph_.size();
    const int id = index_.find_or_add(candidate.state.hash(), fresh, [&](int known) {
      return graph_.hypotheses[known].state == candidate.state;
    });
    if (id == fresh) {
      graph_.hypotheses.push_back({candidate.state});
      cell.push_back(id);
    }
    graph_.add_arc(id, candidate.arc);
  }

  const SentenceOptions& options_;
  Model model_;
  SearchLimits limits_;
  Option glue_;
  Graph graph_;
  SpanTable<Cell> chart_;
  std::vector<Cell> prefixes_;  // By their end. These have the start of the sentence before them.

  // Of the cell being filled.
  bool is_goal_ = false;
  std::vector<Cube> cubes_;
  CandidateQueue<Candidate> queue_;
  HashIndex index_;
};

}  // namespace

Forest search(const SentenceOptions& options, const SearchLimits& limits, bool best_only) {
  return Search(options, limits).run(best_only);
}

}  // namespace jethro::hiero
