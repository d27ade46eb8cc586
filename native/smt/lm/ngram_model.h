#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "common/ids.h"
#include "common/interruption.h"
#include "smt/lm/ngram_counts.h"

namespace jethro {

inline constexpr int kMaxLmOrder = 6;

// Folds one more word into a hash. The high bits are the well-mixed ones.
inline std::uint64_t hash_word(std::uint64_t hash, WordId word) {
  return (std::rotl(hash, 29) + static_cast<std::uint32_t>(word) + 1) * 0x9E3779B97F4A7C15ULL;
}

// The words that can still affect a score, latest first, with the backoff of each context.
struct LmState {
  std::array<WordId, kMaxLmOrder - 1> words;
  std::array<float, kMaxLmOrder - 1> backoffs;
  std::int32_t length = 0;

  bool operator==(const LmState& other) const {
    if (length != other.length) return false;
    for (int i = 0; i < length; ++i) {
      if (words[i] != other.words[i]) return false;
    }
    return true;
  }

  std::uint64_t hash() const {
    std::uint64_t value = 0;
    for (int i = 0; i < length; ++i) value = hash_word(value, words[i]);
    return value ^ (value >> 32);
  }
};

// An n-gram is its first word and the slot of the rest. That key is exact, so no two n-grams are
// ever confused, and each can be spelled out again from the table alone.
struct Ngram {
  static constexpr WordId kVacant = -1;

  WordId word = kVacant;
  std::int32_t suffix = 0;
  float log_probability = 0;
  float backoff = 0;

  // A backoff of +0 marks an n-gram that no longer one starts with.
  bool is_context() const { return std::bit_cast<std::uint32_t>(backoff) != 0; }
};

// The slots that hold one order, searched by linear probing.
struct ProbingRange {
  std::int32_t begin, end;

  std::int32_t first(std::uint64_t hash) const {
    return begin + static_cast<std::int32_t>((hash >> 32) * (end - begin) >> 32);
  }
  std::int32_t after(std::int32_t slot) const { return slot + 1 == end ? begin : slot + 1; }
};

// A backoff model over borrowed arrays, queried with a state as in Heafield (2011).
// Order n fills table[offsets[n - 1]:offsets[n]]. Unigrams are indexed by word id; the others
// are placed by a hash of their words, so that the memory reads of one query overlap.
class NgramModel {
 public:
  NgramModel(std::span<const Ngram> table, std::span<const std::int64_t> offsets)
      : table_(table.data()), order_(static_cast<int>(offsets.size()) - 1) {
    require(1 <= order_ && order_ <= kMaxLmOrder && std::in_range<std::int32_t>(table.size()));
    require(offsets.front() == 0 && offsets.back() == std::ssize(table));
    for (int n = 0; n < order_; ++n) {
      require(offsets[n] < offsets[n + 1]);
      ranges_[n] = {static_cast<std::int32_t>(offsets[n]),
                    static_cast<std::int32_t>(offsets[n + 1])};
    }
  }

  int order() const { return order_; }

  // This model, with `share` of each probability given to counts of the same order.
  NgramModel mixed_with(const NgramCounts& counts, float share) const {
    NgramModel mixed = *this;
    mixed.counts_ = &counts;
    mixed.share_ = share;
    return mixed;
  }
  bool is_mixed() const { return counts_ != nullptr; }

  LmState no_context() const { return {}; }

  LmState begin_sentence() const {
    LmState state{};
    score(no_context(), kBos, state);
    return state;
  }

  // The natural log of p(word | in). `out` must not be `in`.
  float score(const LmState& in, WordId word, LmState& out) const {
    return look_up(in, word, out).score;
  }

  struct Found {
    float score;
    int matched;  // Words of context in the longest n-gram found.
  };

  Found look_up(const LmState& in, WordId word, LmState& out) const {
    return is_mixed() ? look_up_mixed(in, word, out) : look_up_own(in, word, out);
  }

 private:
  static constexpr std::int32_t kAbsent = -1;
  static constexpr float kLeastProbability = 1e-37F;

  // A mixture is no backoff model, so its states forget no word that is within the order.
  Found look_up_mixed(const LmState& in, WordId word, LmState& out) const {
    LmState own = in;
    for (WordId& earlier : std::span(own.words).first(in.length)) earlier = known(earlier);
    out.backoffs = {};
    const float prior = std::exp(look_up_own(own, word, out).score);
    out.length = std::min(in.length + 1, order_ - 1);
    for (int i = 0; i < out.length; ++i) out.words[i] = i == 0 ? word : in.words[i - 1];
    const float counted = counts_->probability(std::span(in.words).first(in.length), word, prior);
    return {std::log(std::max(std::lerp(prior, counted, share_), kLeastProbability)), in.length};
  }

  Found look_up_own(const LmState& in, WordId word, LmState& out) const {
    word = known(word);
    std::uint64_t hash = hash_word(0, word);
    std::int32_t slot = word;
    int matched = 0;
    out.length = 0;
    while (true) {
      if (matched < order_ - 1) {
        out.words[matched] = word;
        out.backoffs[matched] = table_[slot].backoff;
        if (table_[slot].is_context()) out.length = matched + 1;
      }
      if (matched == in.length) break;
      word = in.words[matched];
      hash = hash_word(hash, word);
      const std::int32_t longer = find(ranges_[matched + 1], hash, word, slot);
      if (longer == kAbsent) break;
      slot = longer;
      ++matched;
    }
    float total = table_[slot].log_probability;
    for (int i = matched; i < in.length; ++i) total += in.backoffs[i];
    return {total, matched};
  }

  WordId known(WordId word) const {
    const bool in_range = word >= 0 && word < ranges_[0].end;
    return in_range && table_[word].word != Ngram::kVacant ? word : kUnk;
  }

  std::int32_t find(ProbingRange range, std::uint64_t hash, WordId word,
                    std::int32_t suffix) const {
    const std::int32_t first = range.first(hash);
    for (std::int32_t slot = first;;) {
      if (table_[slot].word == word && table_[slot].suffix == suffix) return slot;
      if (table_[slot].word == Ngram::kVacant) return kAbsent;
      slot = range.after(slot);
      require(slot != first);  // Every order has a vacant slot.
    }
  }

  const Ngram* table_;
  int order_;
  std::array<ProbingRange, kMaxLmOrder> ranges_{};
  const NgramCounts* counts_ = nullptr;
  float share_ = 0;
};

// The score of each word of each sentence, and of its end.
inline std::vector<float> score_sentences(const NgramModel& model, Sentences sentences) {
  std::vector<float> scores;
  scores.reserve(sentences.values.size() + sentences.size());
  for (std::size_t i = 0; i < sentences.size(); ++i) {
    Interruption::check();
    std::array<LmState, 2> states = {model.begin_sentence(), model.no_context()};
    LmState *in = &states[0], *out = &states[1];
    for (const WordId word : sentences[i]) {
      scores.push_back(model.score(*in, word, *out));
      std::swap(in, out);
    }
    scores.push_back(model.score(*in, kEos, *out));
  }
  return scores;
}

}  // namespace jethro
