#include "smt/alignment/trellis.h"

#include <numeric>

#include "common/require.h"

namespace jethro::alignment {
namespace {

// Every cubic loop takes this form, which vectorises without reordering any sum.
void add_scaled(double* __restrict sums, const double* __restrict values, double factor, int size) {
  for (int i = 0; i < size; ++i) sums[i] += factor * values[i];
}

void scale(double* values, double factor, int size) {
  for (int i = 0; i < size; ++i) values[i] *= factor;
}

double sum(const double* values, int size) { return std::accumulate(values, values + size, 0.0); }

}  // namespace

Trellis::Trellis(std::span<const double> jumps)
    : jumps_(jumps),
      centre_(static_cast<int>(jumps.size() / 2)),
      mirrored_jumps_(jumps.rbegin(), jumps.rend()),
      jump_mass_(jumps.size()) {}

void Trellis::resize(int emitted, int given) {
  require(jumps_.empty() || (jumps_.size() % 2 == 1 && given < centre_));
  emitted_ = emitted;
  given_ = given;
  links_.resize(emitted * given);
  nulls_.resize(emitted);
}

void Trellis::infer() {
  if (jumps_.empty()) return normalize_ibm1();
  forward();
  backward();
}

std::vector<double> Trellis::jump_counts() const {
  std::vector<double> counts = jump_mass_;
  for (std::size_t jump = 0; jump < counts.size(); ++jump) counts[jump] *= jumps_[jump];
  return counts;
}

void Trellis::normalize_ibm1() {
  for (int j = 0; j < emitted_; ++j) {
    double* links = &links_[j * given_];
    const double total = sum(links, given_) / given_ + nulls_[j];
    scale(links, 1 / (total * given_), given_);
  }
}

void Trellis::forward() {
  const int states = given_ + 1;
  jump_norms_.resize(states);
  for (int state = 0; state < states; ++state) {
    jump_norms_[state] = 1 / sum(&jumps_[first_jump(state)], given_ + 1);
  }
  alpha_.assign((emitted_ + 1) * states, 0);
  arrival_.assign(emitted_ * given_, 0);
  scales_.resize(emitted_);
  alpha_[0] = 1;
  for (int j = 0; j < emitted_; ++j) {
    const double* before = &alpha_[j * states];
    double* after = &alpha_[(j + 1) * states];
    double* arrival = &arrival_[j * given_];
    for (int state = 0; state < states; ++state) {
      const double leaving = before[state] * jump_norms_[state];
      add_scaled(arrival, &jumps_[first_jump(state)], leaving, given_);
    }
    for (int i = 0; i < given_; ++i) after[i + 1] = arrival[i] * links_[j * given_ + i];
    add_scaled(after, before, nulls_[j], states);
    scales_[j] = 1 / sum(after, states);
    scale(after, scales_[j], states);
  }
}

void Trellis::backward() {
  const int states = given_ + 1;
  // A path ends with a jump to just past the last given word.
  const double* last = &alpha_[emitted_ * states];
  beta_.resize(states);
  for (int state = 0; state < states; ++state) {
    beta_[state] = jump_norms_[state] * jumps_[first_jump(state) + given_];
  }
  const double ending = 1 / std::inner_product(beta_.begin(), beta_.end(), last, 0.0);
  scale(beta_.data(), ending, states);
  for (int state = 0; state < states; ++state) {
    jump_mass_[first_jump(state) + given_] += last[state] * jump_norms_[state] * ending;
  }

  for (int j = emitted_ - 1; j >= 0; --j) {
    const double* before = &alpha_[j * states];
    double* links = &links_[j * given_];
    const double staying = nulls_[j] * scales_[j];
    onward_.assign(states, 0);
    for (int i = 0; i < given_; ++i) {
      links[i] *= scales_[j] * beta_[i + 1];
      add_scaled(onward_.data(), &mirrored_jumps_[centre_ - 1 - i], links[i], states);
    }
    for (int state = 0; state < states; ++state) {
      add_scaled(&jump_mass_[first_jump(state)], links, before[state] * jump_norms_[state], given_);
      beta_[state] = onward_[state] * jump_norms_[state] + staying * beta_[state];
    }
    for (int i = 0; i < given_; ++i) links[i] *= arrival_[j * given_ + i];
  }
}

}  // namespace jethro::alignment
