#pragma once

// The neural network joint model of Devlin et al. (2014), with one hidden layer.

#include <algorithm>
#include <array>
#include <cstdlib>
#include <span>
#include <utility>
#include <vector>

#include "common/hash_index.h"
#include "smt/rules/rule_table.h"

namespace jethro {

// A read-only view of the arrays that jethro.smt.joint_model describes.
struct JointModel {
  static constexpr int kHistory = 3;
  static constexpr int kLanes = 16;  // The hidden size is a multiple of this.

  std::span<const float> history;  // [kHistory, words, hidden]
  std::span<const float> output;   // [words, hidden]
  std::span<const float> biases;   // [words]
};

// The last target words, latest first. EOS stands for one that is not known yet.
struct History {
  std::array<WordId, JointModel::kHistory> words{kEos, kEos, kEos};

  static History of_start() { return {{kBos, kBos, kBos}}; }
  void push(WordId word) { words = {word, words[0], words[1]}; }
  bool operator==(const History&) const = default;
  std::uint64_t hash() const { return hash_with(hash_with(words[0], words[1]), words[2]); }
};

// The source symbol that a rule's target word is affiliated with (Devlin et al., section 2): the
// middle one of its links or, if it has none, of those of the nearest word that has, right first.
inline int affiliation(std::span<const RuleLink> links, int target) {
  if (links.empty()) return 0;
  const auto distance = [&](RuleLink link) {
    return 2 * std::abs(link.target - target) + (link.target < target);
  };
  const int nearest = std::ranges::min(links, {}, distance).target;
  auto before = (std::ranges::count(links, nearest, &RuleLink::target) - 1) / 2;
  return std::ranges::find_if(
             links, [&](RuleLink link) { return link.target == nearest && before-- == 0; })
      ->source;
}

// The model, for one sentence. It is self-normalised, so a score is one row of the output layer.
class JointScorer {
 public:
  // `windows` is the first layer's sum over the source window of each position, and of the end.
  JointScorer(const JointModel& model, std::span<const float> windows, std::size_t length)
      : model_(model),
        windows_(windows),
        words_(model.biases.size()),
        hidden_(windows.size() / (length + 1)) {
    require(words_ > kEos && std::in_range<WordId>(words_) && hidden_ > 0 &&
            hidden_ % JointModel::kLanes == 0);
    require(model.output.size() == words_ * hidden_);
    require(model.history.size() == JointModel::kHistory * model.output.size());
  }

  WordId known(WordId word) const { return word < static_cast<WordId>(words_) ? word : kUnk; }

  // All words are known ones.
  float score(const History& history, WordId word, int position) {
    const Query query{history, word, position};
    Cached& slot = cache_[hash_with(hash_with(history.hash(), word), position) % kCacheSlots];
    if (slot.query != query) slot = {query, compute(query)};
    return slot.score;
  }

 private:
  static constexpr std::size_t kCacheSlots = 1 << 14;

  struct Query {
    History history;
    WordId word = kUnk;
    int position = -1;

    bool operator==(const Query&) const = default;
  };

  struct Cached {
    Query query;
    float score = 0;
  };

  float compute(const Query& query) const {
    const auto past = [&](int age) {
      return &model_.history[(age * words_ + query.history.words[age]) * hidden_];
    };
    const float *first = past(0), *second = past(1), *third = past(2);
    const float* window = &windows_[query.position * hidden_];
    const float* output = &model_.output[query.word * hidden_];
    std::array<float, JointModel::kLanes> sums{};  // Apart, so that the compiler may vectorise.
    for (std::size_t block = 0; block < hidden_; block += JointModel::kLanes) {
#pragma GCC unroll 1
      for (std::size_t lane = 0; lane < JointModel::kLanes; ++lane) {
        const std::size_t i = block + lane;
        const float input = window[i] + first[i] + second[i] + third[i];
        sums[lane] += (input + std::abs(input)) * output[i];  // Twice the ReLU, with no branch.
      }
    }
    float twice = 0;
    for (const float sum : sums) twice += sum;
    return twice / 2 + model_.biases[query.word];
  }

  JointModel model_;
  std::span<const float> windows_;
  std::size_t words_, hidden_;
  std::vector<Cached> cache_ = std::vector<Cached>(kCacheSlots);
};

}  // namespace jethro
