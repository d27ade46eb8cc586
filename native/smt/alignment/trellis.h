#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "common/ids.h"

namespace jethro::alignment {

// One direction's parameters: each emitted word comes from one given word, or from NULL.
struct Model {
  std::span<const float> translation;  // p(emitted | given), by entry
  std::span<const float> from_null;    // p(emitted | NULL), by word
  std::span<const double> jumps;       // weights, centred on a jump of 0; none for IBM 1
  double null_probability;
};

// A pair as one direction sees it. Both directions read the same cells, one of them transposed.
struct Grid {
  std::span<const WordId> emitted_words;
  int given;
  const std::int32_t* cells;
  int emitted_stride, given_stride;
};

// The posteriors of one pair's links in one direction. Its buffers are reused from pair to pair.
class Trellis {
 public:
  explicit Trellis(const Model& model);

  // Neither side of the pair may be empty.
  void infer(const Grid& grid);

  std::span<const double> links(int emitted) const {
    return {&links_[emitted * given_], static_cast<std::size_t>(given_)};
  }

  // The expected number of times each jump was made, over all pairs so far.
  std::vector<double> jump_counts() const;

 private:
  void look_up(const Grid& grid);
  void normalize_ibm1();
  void forward();
  void backward();

  // Where the jump from `state` to the first given word lies among the jumps.
  int first_jump(int state) const { return centre_ + 1 - state; }

  const Model& model_;
  const int centre_;
  const std::vector<double> mirrored_jumps_;
  int emitted_ = 0, given_ = 0;

  std::vector<double> links_;  // [emitted, given], emission probabilities that become posteriors
  std::vector<double> nulls_;  // [emitted], the probability of emission by NULL

  // State 0 lies before the sentence and state i + 1 at given word i. NULL keeps the state.
  std::vector<double> alpha_;    // [emitted + 1, states], each row scaled to sum to 1
  std::vector<double> arrival_;  // [emitted, given], the mass that jumps to a word
  std::vector<double> scales_, jump_norms_, beta_, onward_, jump_mass_;
};

}  // namespace jethro::alignment
