#include "advice/mixer.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

namespace jethro {
namespace {

constexpr float kLeastAttention = 1e-3f;
// Below this an exponential is lost in a sum, and slow to compute.
constexpr float kNegligible = -80;

// Turns scores into log probabilities, and returns the log of what they added up to.
float normalize(std::span<float> scores) {
  const float peak = std::ranges::max(scores);
  float sum = 0;
  for (const float score : scores) sum += score - peak > kNegligible ? std::exp(score - peak) : 0;
  const float log_sum = std::log(sum);
  for (float& score : scores) score = score - peak - log_sum;
  return peak + log_sum;
}

void add_evidence(const AdviceFeatures& features, float attention, const float* weights,
                  std::span<float> hidden) {
  std::array<float, kEvidence> evidence;
  std::ranges::copy(features, evidence.begin());
  evidence[kAdviceFeatures] = std::log(attention + kLeastAttention);
  evidence[kAdviceFeatures + 1] = attention;
  const std::size_t size = hidden.size();
  for (std::size_t i = 0; i < size; ++i) {
    float sum = hidden[i];
    for (std::size_t e = 0; e < kEvidence; ++e) sum += evidence[e] * weights[e * size + i];
    hidden[i] = sum;
  }
}

}  // namespace

float UpperLayers::operator()(std::span<const float> first, std::span<std::uint32_t> active) const {
  // Most units are off. Listing the others without a branch is quicker than testing each in turn.
  std::size_t count = 0;
  for (std::uint32_t i = 0; i < first.size(); ++i) {
    active[count] = i;
    count += first[i] > 0;
  }
  float total = output.back();
  for (std::size_t start = 0; start < biases.size(); start += kLanes) {
    std::array<float, kLanes> second;
    std::ranges::copy(biases.subspan(start, kLanes), second.begin());
    for (const std::uint32_t i : active.first(count)) {
      const float* row = &weights[i * biases.size() + start];
#pragma GCC unroll kLanes  // Or the outer loop is unrolled, and this one stays scalar.
      for (std::size_t lane = 0; lane < kLanes; ++lane) second[lane] += first[i] * row[lane];
    }
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      second[lane] = std::max(second[lane], 0.0f) * output[start + lane];
    }
    for (const float term : second) total += term;
  }
  return total;
}

float Mixer::weigh(const MixerInput& input, std::span<float> log_probabilities) const {
  const std::size_t size = input.first_layers.size() / 2;
  std::vector<float> hidden(size);
  std::vector<std::uint32_t> active(size);
  bool has_advice = false;
  for (std::size_t slot = 0; slot < input.words.size(); ++slot) {
    log_probabilities[slot] = impossible;
    if (input.positions[slot] < 0) continue;
    has_advice = true;
    const float* of_word = &of_words[input.words[slot] * size];
    for (std::size_t i = 0; i < size; ++i) hidden[i] = input.first_layers[i] + of_word[i];
    if (!of_evidence.empty()) {
      add_evidence(input.features[slot], input.attention[input.positions[slot]], of_evidence.data(),
                   hidden);
    }
    log_probabilities[slot] = classifier(hidden, active);
  }
  const float log_total = normalize(log_probabilities);
  if (!has_advice) return impossible;
  const float confidence = log_total - std::log(static_cast<float>(input.words.size()));
  return gate(input.first_layers.subspan(size), active) + (of_evidence.empty() ? 0 : confidence);
}

}  // namespace jethro
