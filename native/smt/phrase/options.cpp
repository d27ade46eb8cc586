#include "smt/phrase/options.h"

#include <algorithm>
#include <limits>
#include <tuple>

#include "common/parallel.h"

namespace jethro::phrase {
namespace {

void for_each_phrase(const RuleTable& table, std::span<const WordId> source, const auto& visit) {
  const int length = static_cast<int>(source.size());
  for (int begin = 0; begin < length; ++begin) {
    RuleTable::Node node = RuleTable::kRoot;
    for (int end = begin + 1; end <= length; ++end) {
      node = table.child(node, source[end - 1]);
      if (node == RuleTable::kMissing) break;
      visit(Span{begin, end}, node);
    }
  }
}

Option scored_option(const Model& model, RuleId rule, std::span<const WordId> target) {
  Option option{rule, target};
  WeightedSum sum{model.weights()};
  model.stateless(option, sum);
  option.score = sum.total;
  model.estimate(option, sum);
  option.estimate = sum.total;
  return option;
}

std::vector<Option> best_options(const Model& model, RuleTable::Node phrase, std::size_t limit) {
  const RuleTable& table = model.table();
  const auto [first, last] = table.rules(phrase);
  std::vector<Option> all;
  all.reserve(last - first);
  for (RuleId rule = first; rule < last; ++rule) {
    all.push_back(scored_option(model, rule, table.target(rule)));
  }
  std::vector<Option> best(std::min(limit, all.size()));
  std::ranges::partial_sort_copy(all, best, [](const Option& a, const Option& b) {
    return std::tie(b.estimate, a.rule) < std::tie(a.estimate, b.rule);
  });
  for (Option& option : best) {
    std::ranges::copy(table.reordering_scores(option.rule), option.reordering.begin());
  }
  return best;
}

}  // namespace

Shortlists::Shortlists(const Model& model, const Sentences& sources, std::size_t limit,
                       int threads) {
  std::vector<RuleTable::Node> phrases;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    for_each_phrase(model.table(), sources[i], [&](Span, RuleTable::Node phrase) {
      if (lists_.try_emplace(phrase).second) phrases.push_back(phrase);
    });
  }
  parallel_for(phrases.size(), threads, [&](std::size_t i) {
    lists_.at(phrases[i]) = best_options(model, phrases[i], limit);
  });
}

SentenceOptions::SentenceOptions(const Model& model, const Shortlists& shortlists,
                                 std::span<const WordId> source, std::span<const WordId> copy_ids)
    : length_(static_cast<int>(source.size())),
      copies_(length_),
      options_((length_ + 1) * (length_ + 1)),
      future_scores_(options_.size()) {
  for_each_phrase(model.table(), source, [&](Span span, RuleTable::Node phrase) {
    options_[cell(span)] = shortlists.of(phrase);
    longest_phrase_ = std::max(longest_phrase_, span.size());
  });
  for (int i = 0; i < length_; ++i) {
    if (!of({i, i + 1}).empty()) continue;
    copies_[i] = scored_option(model, Option::kCopy, copy_ids.subspan(i, 1));
    options_[cell({i, i + 1})] = {&copies_[i], 1};
  }
  estimate_future_scores();
}

// The best cover of a span is some first phrase, then the best cover of the rest.
void SentenceOptions::estimate_future_scores() {
  for (int begin = length_ - 1; begin >= 0; --begin) {
    for (int end = begin + 1; end <= length_; ++end) {
      double best = -std::numeric_limits<double>::infinity();
      for (int split = begin + 1; split <= std::min(end, begin + longest_phrase_); ++split) {
        const auto first = of({begin, split});
        if (!first.empty()) best = std::max(best, first[0].estimate + future_score({split, end}));
      }
      future_scores_[cell({begin, end})] = best;
    }
  }
}

}  // namespace jethro::phrase
