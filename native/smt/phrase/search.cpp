#include "smt/phrase/search.h"

#include <algorithm>
#include <tuple>

#include "common/interruption.h"
#include "smt/phrase/coverage.h"
#include "smt/phrase/spans.h"

namespace jethro::phrase {
namespace {

using Graph = Model::Graph;
constexpr int kNone = Graph::kNone;

// Hypotheses of one group can be extended by the same phrases.
struct Group {
  Coverage coverage;
  int last_end = 0;
  double future_score = 0;
};

// The hypotheses of one group against the options of one span, both best first.
struct Cube {
  int rows_begin, rows_end;  // In Search::survivors_.
  int from_group;
  Span source;
  bool can_swap;  // The word before the span is untranslated.
  double future_score;
  int to_group = kNone;  // Looked up at the first pop, which most cubes never see.
};

// One cell of a cube, scored.
struct Candidate {
  int cube, row, column;
  double step_score;
  Model::State state;
};

// Stack n holds the hypotheses that have translated n source words.
class Search {
 public:
  Search(const SentenceOptions& options, const SearchLimits& limits)
      : options_(options),
        spans_(options),
        model_(options),
        limits_(limits),
        cubes_(length() + 1) {}

  Forest run(bool best_only) && {
    WeightedSum start{options_.model().weights()};
    graph_.hypotheses.push_back({model_.start(start)});
    group_of_.push_back(0);
    groups_.push_back({.coverage = {}, .future_score = spans_[{0, length()}].future_score});
    int stack_begin = 0;
    while (stack_ < length()) {
      expand_stack(stack_begin);
      stack_begin = graph_.size();
      ++stack_;
      fill_stack();
    }
    return ForestBuilder(graph_, model_, options_.model(), best_only).build();
  }

 private:
  int length() const { return options_.length(); }
  bool is_last_stack() const { return stack_ == length(); }

  // Prunes the stack, sorts it by group, and offers each group's cubes to later stacks.
  void expand_stack(int stack_begin) {
    const auto& hypotheses = graph_.hypotheses;
    int row = static_cast<int>(survivors_.size());
    for (int id = stack_begin; id < std::ssize(hypotheses); ++id) survivors_.push_back(id);
    if (survivors_.size() - row > limits_.stack) {
      std::ranges::sort(std::span(survivors_).subspan(row), {}, [&](int id) {
        return std::pair(-hypotheses[id].score - groups_[group_of_[id]].future_score, id);
      });
      survivors_.resize(row + limits_.stack);
    }
    std::ranges::sort(std::span(survivors_).subspan(row), {},
                      [&](int id) { return std::tuple(group_of_[id], -hypotheses[id].score, id); });
    while (row < std::ssize(survivors_)) {
      const int begin = row, group = group_of_[survivors_[row]];
      while (row < std::ssize(survivors_) && group_of_[survivors_[row]] == group) ++row;
      add_cubes(group, begin, row);
    }
  }

  // As in Moses, a phrase starts within the distortion limit of the last one, and if it skips
  // words, it ends within the limit of the first of them. So there are no dead ends.
  void add_cubes(int id, int rows_begin, int rows_end) {
    const Group& group = groups_[id];
    Span gap = group.coverage.next_gap(0, length());
    const int first_free = gap.begin;
    for (; gap.size() > 0; gap = group.coverage.next_gap(gap.end, length())) {
      const double other_gaps = group.future_score - spans_[gap].future_score;
      for (int begin = gap.begin; begin < gap.end; ++begin) {
        if (begin - first_free > limits_.distortion) return;
        if (std::abs(begin - group.last_end) > limits_.distortion) continue;
        const int last_end = std::min(gap.end, begin + spans_.longest_phrase());
        for (int end = begin + 1; end <= last_end; ++end) {
          if (begin > first_free && end - first_free > limits_.distortion) break;
          if (spans_[{begin, end}].options.empty()) continue;
          const double future_score = other_gaps + spans_[{gap.begin, begin}].future_score +
                                      spans_[{end, gap.end}].future_score;
          cubes_[stack_ + end - begin].push_back(
              {rows_begin, rows_end, id, {begin, end}, begin > gap.begin, future_score});
        }
      }
    }
  }

  void fill_stack() {
    Interruption::check();
    queue_.clear();
    group_index_.clear();
    hypothesis_index_.clear();
    const auto& cubes = cubes_[stack_];
    for (int cube = 0; cube < std::ssize(cubes); ++cube) offer(cube, cubes[cube].rows_begin, 0);
    for (std::size_t pops = 0; pops < limits_.pops && !queue_.empty(); ++pops) {
      const Candidate best = queue_.pop();
      accept(best);
      // Rows advance only in the first column, so that no cell is reached twice.
      offer(best.cube, best.row, best.column + 1);
      if (best.column == 0) offer(best.cube, best.row + 1, 0);
    }
  }

  // Scores a cell and queues it, if the cube has such a cell.
  void offer(int id, int row, int column) {
    const Cube& cube = cubes_[stack_][id];
    const auto options = spans_[cube.source].options;
    if (row == cube.rows_end || column == std::ssize(options)) return;
    const Graph::Hypothesis& from = graph_.hypotheses[survivors_[row]];
    WeightedSum score{options_.model().weights(), options[column].score};
    Model::State state = model_.advance(from.state, options[column], cube.source, score);
    if (!cube.can_swap) state.reordering.begin = Reordering::kNoSwap;
    if (is_last_stack()) {
      model_.finish(state, score);
      state = {};  // Nothing follows, so all recombine into one goal.
    }
    queue_.push(from.score + score.total + cube.future_score,
                {id, row, column, score.total, state});
  }

  // Adds a candidate to the stack, recombined with any that no later step can tell from it.
  void accept(const Candidate& candidate) {
    Cube& cube = cubes_[stack_][candidate.cube];
    if (cube.to_group == kNone) cube.to_group = group_after(cube);
    auto& hypotheses = graph_.hypotheses;
    const int fresh = static_cast<int>(hypotheses.size());
    const int id = hypothesis_index_.find_or_add(
        hash_with(candidate.state.hash(), cube.to_group), fresh, [&](int known) {
          return group_of_[known] == cube.to_group && hypotheses[known].state == candidate.state;
        });
    if (id == fresh) {
      hypotheses.push_back({candidate.state});
      group_of_.push_back(cube.to_group);
    }
    const SpanOptions::Cell& span = spans_[cube.source];
    const Option* option = &span.options[candidate.column];
    graph_.add_arc(id,
                   {{survivors_[candidate.row], kNone}, option, span.match, candidate.step_score});
  }

  int group_after(const Cube& cube) {
    const Coverage coverage = groups_[cube.from_group].coverage.with(cube.source);
    const int last_end = is_last_stack() ? length() : cube.source.end;
    const int fresh = static_cast<int>(groups_.size());
    const int id =
        group_index_.find_or_add(hash_with(coverage.hash(), last_end), fresh, [&](int known) {
          return groups_[known].last_end == last_end && groups_[known].coverage == coverage;
        });
    if (id == fresh) groups_.push_back({coverage, last_end, cube.future_score});
    return id;
  }

  const SentenceOptions& options_;
  SpanOptions spans_;
  Model model_;
  SearchLimits limits_;
  Graph graph_;
  std::vector<Group> groups_;
  std::vector<int> group_of_;             // By hypothesis.
  std::vector<int> survivors_;            // Hypotheses by stack, then group, then score.
  std::vector<std::vector<Cube>> cubes_;  // By the stack that they feed.

  // Of the stack being filled.
  int stack_ = 0;
  CandidateQueue<Candidate> queue_;
  HashIndex group_index_, hypothesis_index_;
};

}  // namespace

Forest search(const SentenceOptions& options, const SearchLimits& limits, bool best_only) {
  return Search(options, limits).run(best_only);
}

}  // namespace jethro::phrase
