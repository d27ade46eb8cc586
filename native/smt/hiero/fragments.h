#pragma once

// What the stateful features know of a piece of translation whose neighbours are not known yet.
// Its first words have provisional scores, which are corrected when it is appended to another.
// Each `append` returns the change in the feature's value.

#include <algorithm>
#include <array>

#include "smt/lm/ngram_model.h"
#include "smt/search/joint_model.h"

namespace jethro::hiero {

// Both ends are kept as short as the model allows (Heafield et al. 2011, "Left language model
// state for syntactic machine translation").
class LmFragment {
 public:
  static LmFragment of_start(const NgramModel& model) {
    LmFragment start;
    start.right_ = model.begin_sentence();
    start.closed_ = true;
    return start;
  }

  bool empty() const { return left_length_ == 0 && !closed_; }

  double append(const NgramModel& model, WordId word) {
    const LmState context = right_;
    const auto [score, matched] = model.look_up(context, word, right_);
    if (closed_) return score;
    closed_ = matched < left_length_ || model.order() == 1;
    if (closed_) return score;
    left_[left_length_] = right_.words[0];
    left_scores_[left_length_] = score;
    closed_ = ++left_length_ == model.order() - 1;
    return score;
  }

  double append(const NgramModel& model, const LmFragment& next) {
    if (empty()) {
      *this = next;
      return 0;
    }
    double change = 0;
    int read = 0;
    // Once the state holds no word of this fragment, the rest of the next is scored as it was.
    for (; read < next.left_length_ && right_.length > read; ++read) {
      change += append(model, next.left_[read]) - next.left_scores_[read];
    }
    if (read == next.left_length_ && !next.closed_) return change;
    for (int i = read; i < right_.length; ++i) change += right_.backoffs[i];
    right_ = next.right_;
    closed_ = true;
    return change;
  }

  bool operator==(const LmFragment& other) const {
    return closed_ == other.closed_ && right_ == other.right_ && left_ == other.left_ &&
           left_length_ == other.left_length_;
  }

  std::uint64_t hash() const {
    std::uint64_t value = right_.hash();
    for (int i = 0; i < left_length_; ++i) value = hash_word(value, left_[i]);
    return value;
  }

 private:
  LmState right_{};
  // The first words, for as long as they are an n-gram of the model.
  std::array<WordId, kMaxLmOrder - 1> left_{};
  std::array<float, kMaxLmOrder - 1> left_scores_{};
  std::int8_t left_length_ = 0;
  bool closed_ = false;  // No later word can see past the fragment's start.
};

class JointFragment {
 public:
  static JointFragment of_start() {
    JointFragment start;
    start.history_ = History::of_start();
    start.left_length_ = JointModel::kHistory;
    return start;
  }

  double append(JointScorer& scorer, WordId word, int position) {
    const float score = scorer.score(history_, word, position);
    if (left_length_ < JointModel::kHistory) left_[left_length_++] = {word, position, score};
    history_.push(word);
    return score;
  }

  double append(JointScorer& scorer, const JointFragment& next) {
    if (left_length_ == 0) {
      *this = next;
      return 0;
    }
    double change = 0;
    for (const Word& first : std::span(next.left_).first(next.left_length_)) {
      change += append(scorer, first.word, first.position) - first.score;
    }
    if (next.left_length_ == JointModel::kHistory) history_ = next.history_;
    return change;
  }

  bool operator==(const JointFragment&) const = default;
  std::uint64_t hash() const { return history_.words[1] + 31ULL * left_[1].word; }

 private:
  struct Word {
    WordId word = kUnk;
    int position = 0;
    float score = 0;

    bool operator==(const Word&) const = default;
  };

  History history_;
  std::array<Word, JointModel::kHistory> left_{};
  int left_length_ = 0;
};

}  // namespace jethro::hiero
