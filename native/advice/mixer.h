#pragma once

#include <cstdint>
#include <span>

#include "advice/recommender.h"
#include "common/ids.h"

namespace jethro {

// A recommendation's features, then the log attention on its source word, and that attention.
inline constexpr std::size_t kEvidence = kAdviceFeatures + 2;

// Two rectified layers and one output, over borrowed arrays.
struct UpperLayers {
  static constexpr std::size_t kLanes = 32;  // The second layer's size is a multiple of this.

  std::span<const float> weights;  // [first, second]
  std::span<const float> biases;   // [second]
  std::span<const float> output;   // [second], then its bias

  // `active` is room for a position for each of `first`.
  float operator()(std::span<const float> first, std::span<std::uint32_t> active) const;
};

// One hypothesis at one step.
struct MixerInput {
  std::span<const float> first_layers;  // The step's part of the classifier's, then the gate's.
  std::span<const float> attention;
  std::span<const WordId> words;  // In the network's vocabulary.
  std::span<const std::int32_t> positions;
  std::span<const AdviceFeatures> features;
};

// The classifier and the gate of a trained network (Wang et al. 2017, Eq. 10 to 12).
struct Mixer {
  std::span<const float> of_words;     // [words, first]
  std::span<const float> of_evidence;  // [kEvidence, first], or empty
  UpperLayers classifier, gate;
  float impossible;  // Stands for the log of zero.

  // Fills in each slot's log probability, and returns the gate before its sigmoid.
  float weigh(const MixerInput& input, std::span<float> log_probabilities) const;
};

}  // namespace jethro
