#pragma once

#include <span>
#include <vector>

namespace jethro::alignment {

// The posteriors of one pair's links in one direction, where each emitted word comes from one given
// word or from NULL. Its buffers are reused from pair to pair.
class Trellis {
 public:
  // The weights of jumps are centred on a jump of 0. Without any, the model is IBM 1.
  explicit Trellis(std::span<const double> jumps);

  // Neither side of the pair may be empty.
  void resize(int emitted, int given);

  // The caller writes the probabilities of emission here, and `infer` turns those of the links
  // into posteriors.
  double& null(int emitted) { return nulls_[emitted]; }
  std::span<double> links(int emitted) {
    return {&links_[emitted * given_], static_cast<std::size_t>(given_)};
  }

  void infer();

  // The expected number of times each jump was made, over all pairs so far.
  std::vector<double> jump_counts() const;

 private:
  void normalize_ibm1();
  void forward();
  void backward();

  // Where the jump from `state` to the first given word lies among the jumps.
  int first_jump(int state) const { return centre_ + 1 - state; }

  const std::span<const double> jumps_;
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
