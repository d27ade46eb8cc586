#include "smt/phrase/search.h"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace jethro::phrase {
namespace {

constexpr int kNone = Lattice::kNone;

// The hypotheses of one group against the options of one span, both best first.
struct Cube {
  int rows_begin, rows_end;  // In Search::survivors_.
  int from_group;
  Span source;
  double future_score;
  int to_group = kNone;  // Looked up at the first pop, which most cubes never see.
};

// One cell of a cube, scored.
struct Candidate {
  int cube, row, column;
  double step_score;
  Model::State state;
};

struct Queued {
  float priority;
  int candidate;

  bool operator<(const Queued& other) const { return priority < other.priority; }
};

// Stack n holds the hypotheses that have translated n source words.
class Search {
 public:
  Search(const Model& model, const SentenceOptions& options, const SearchLimits& limits)
      : model_(model), options_(options), limits_(limits), cubes_(options.length() + 1) {}

  Lattice run() && {
    lattice_.groups.push_back(
        {.coverage = {}, .future_score = options_.future_score({0, length()})});
    lattice_.hypotheses.push_back({model_.start()});
    int stack_begin = 0;
    while (stack_ < length()) {
      expand_stack(stack_begin);
      stack_begin = static_cast<int>(lattice_.hypotheses.size());
      ++stack_;
      fill_stack();
    }
    return std::move(lattice_);
  }

 private:
  int length() const { return options_.length(); }
  bool is_last_stack() const { return stack_ == length(); }

  // Prunes the stack, sorts it by group, and offers each group's cubes to later stacks.
  void expand_stack(int stack_begin) {
    const auto& hypotheses = lattice_.hypotheses;
    int row = static_cast<int>(survivors_.size());
    for (int id = stack_begin; id < std::ssize(hypotheses); ++id) survivors_.push_back(id);
    if (survivors_.size() - row > limits_.stack) {
      std::ranges::sort(std::span(survivors_).subspan(row), {}, [&](int id) {
        return std::pair(-hypotheses[id].score - group_of(id).future_score, id);
      });
      survivors_.resize(row + limits_.stack);
    }
    std::ranges::sort(std::span(survivors_).subspan(row), {}, [&](int id) {
      return std::tuple(hypotheses[id].group, -hypotheses[id].score, id);
    });
    while (row < std::ssize(survivors_)) {
      const int begin = row, group = hypotheses[survivors_[row]].group;
      while (row < std::ssize(survivors_) && hypotheses[survivors_[row]].group == group) ++row;
      add_cubes(group, begin, row);
    }
  }

  const Lattice::Group& group_of(int hypothesis) const {
    return lattice_.groups[lattice_.hypotheses[hypothesis].group];
  }

  // As in Moses, a phrase starts within the distortion limit of the last one, and if it skips
  // words, it ends within the limit of the first of them. So there are no dead ends.
  void add_cubes(int id, int rows_begin, int rows_end) {
    const Lattice::Group& group = lattice_.groups[id];
    Span gap = group.coverage.next_gap(0, length());
    const int first_free = gap.begin;
    for (; gap.size() > 0; gap = group.coverage.next_gap(gap.end, length())) {
      const double other_gaps = group.future_score - options_.future_score(gap);
      for (int begin = gap.begin; begin < gap.end; ++begin) {
        if (begin - first_free > limits_.distortion) return;
        if (std::abs(begin - group.last_end) > limits_.distortion) continue;
        const int last_end = std::min(gap.end, begin + options_.longest_phrase());
        for (int end = begin + 1; end <= last_end; ++end) {
          if (begin > first_free && end - first_free > limits_.distortion) break;
          if (options_.of({begin, end}).empty()) continue;
          const double future_score = other_gaps + options_.future_score({gap.begin, begin}) +
                                      options_.future_score({end, gap.end});
          cubes_[stack_ + end - begin].push_back(
              {rows_begin, rows_end, id, {begin, end}, future_score});
        }
      }
    }
  }

  void fill_stack() {
    candidates_.clear();
    queue_.clear();
    group_index_.clear();
    hypothesis_index_.clear();
    const auto& cubes = cubes_[stack_];
    for (int cube = 0; cube < std::ssize(cubes); ++cube) offer(cube, cubes[cube].rows_begin, 0);
    for (std::size_t pops = 0; pops < limits_.pops && !queue_.empty(); ++pops) {
      std::ranges::pop_heap(queue_, std::less{});
      const Candidate best = candidates_[queue_.back().candidate];
      queue_.pop_back();
      accept(best);
      // Rows advance only in the first column, so that no cell is reached twice.
      offer(best.cube, best.row, best.column + 1);
      if (best.column == 0) offer(best.cube, best.row + 1, 0);
    }
  }

  // Scores a cell and queues it, if the cube has such a cell.
  void offer(int id, int row, int column) {
    const Cube& cube = cubes_[stack_][id];
    const auto options = options_.of(cube.source);
    if (row == cube.rows_end || column == std::ssize(options)) return;
    const Lattice::Hypothesis& from = lattice_.hypotheses[survivors_[row]];
    const Step step{options[column], cube.source, lattice_.groups[cube.from_group].coverage};
    WeightedSum score{model_.weights(), step.option.score};
    Model::State state = model_.advance(from.state, step, score);
    if (is_last_stack()) {
      model_.finish(state, score);
      state = model_.start();  // Nothing follows, so all recombine into one goal.
    }
    queue_.push_back({static_cast<float>(from.score + score.total + cube.future_score),
                      static_cast<int>(candidates_.size())});
    std::ranges::push_heap(queue_, std::less{});
    candidates_.push_back({id, row, column, score.total, state});
  }

  // Adds a candidate to the stack, recombined with any that no later step can tell from it.
  void accept(const Candidate& candidate) {
    Cube& cube = cubes_[stack_][candidate.cube];
    if (cube.to_group == kNone) cube.to_group = group_after(cube);
    auto& hypotheses = lattice_.hypotheses;
    const int fresh = static_cast<int>(hypotheses.size());
    const int id = hypothesis_index_.find_or_add(
        hash_with(candidate.state.hash(), cube.to_group), fresh, [&](int known) {
          return hypotheses[known].group == cube.to_group &&
                 hypotheses[known].state == candidate.state;
        });
    if (id == fresh) hypotheses.push_back({.state = candidate.state, .group = cube.to_group});
    const Option& option = options_.of(cube.source)[candidate.column];
    lattice_.add_arc(id, {survivors_[candidate.row], &option, cube.source, candidate.step_score});
  }

  int group_after(const Cube& cube) {
    auto& groups = lattice_.groups;
    const Coverage coverage = groups[cube.from_group].coverage.with(cube.source);
    const int last_end = is_last_stack() ? length() : cube.source.end;
    const int fresh = static_cast<int>(groups.size());
    const int id =
        group_index_.find_or_add(hash_with(coverage.hash(), last_end), fresh, [&](int known) {
          return groups[known].last_end == last_end && groups[known].coverage == coverage;
        });
    if (id == fresh) groups.push_back({coverage, last_end, cube.future_score});
    return id;
  }

  const Model& model_;
  const SentenceOptions& options_;
  SearchLimits limits_;
  Lattice lattice_;
  std::vector<int> survivors_;            // Hypotheses by stack, then group, then score.
  std::vector<std::vector<Cube>> cubes_;  // By the stack that they feed.

  // Of the stack being filled.
  int stack_ = 0;
  std::vector<Candidate> candidates_;
  std::vector<Queued> queue_;
  HashIndex group_index_, hypothesis_index_;
};

}  // namespace

Lattice search(const Model& model, const SentenceOptions& options, const SearchLimits& limits) {
  return Search(model, options, limits).run();
}

}  // namespace jethro::phrase
