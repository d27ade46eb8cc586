#include "smt/search/options.h"

#include <algorithm>
#include <tuple>

#include "common/parallel.h"

namespace jethro {
namespace {

// With this many rules, a phrase takes more room in the table than its shortlist does.
constexpr RuleId kWorthRemembering = 64;

bool is_better(const Option& a, const Option& b) {
  return std::tie(b.estimate, a.rule) < std::tie(a.estimate, b.rule);
}

std::vector<Option> best_options(const RuleModel& model, RuleTable::Node phrase,
                                 std::size_t limit) {
  const RuleTable& table = model.table();
  const auto [first, last] = table.rules(phrase);
  std::vector<Option> best;  // A heap, with the worst in front.
  best.reserve(std::min<std::size_t>(limit + 1, last - first));
  double floor = -HUGE_VAL;
  for (RuleId rule = first; rule < last; ++rule) {
    Option option;
    option.rule = rule;
    option.target = table.target(rule);
    std::ranges::copy(table.translation_scores(rule), option.translation.begin());
    if ((option = model.scored(option, floor)).estimate < floor) continue;
    best.push_back(option);
    std::ranges::push_heap(best, is_better);
    if (best.size() > limit) {
      std::ranges::pop_heap(best, is_better);
      best.pop_back();
      floor = best.front().estimate;
    }
  }
  std::ranges::sort_heap(best, is_better);
  for (Option& option : best) {
    std::ranges::copy(table.reordering_scores(option.rule), option.reordering.begin());
    option.links = table.links(option.rule);
  }
  return best;
}

void require_fit(const Option& option, const Side& source) {
  require_gaps_fit(option.target, source);
  for (const RuleLink link : option.links) {
    require(link.source < source.size && link.target < option.target.size());
  }
}

}  // namespace

std::vector<Option> Ranker::best(RuleTable::Node phrase) {
  const auto [first, last] = model_.table().rules(phrase);
  if (last - first < kWorthRemembering) return best_options(model_, phrase, limit_);
  {
    const std::scoped_lock lock(mutex_);
    if (const auto found = remembered_.find(phrase); found != remembered_.end())
      return found->second;
  }
  std::vector<Option> options = best_options(model_, phrase, limit_);
  const std::scoped_lock lock(mutex_);
  return remembered_[phrase] = std::move(options);
}

Shortlists::Shortlists(Ranker& ranker, const Sentences& sources, int max_span, int threads)
    : matches_(sources.size()) {
  parallel_for(sources.size(), threads, [&](std::size_t i) {
    matches_[i] = find_matches(ranker.model().table(), sources[i], max_span);
  });
  std::vector<RuleTable::Node> phrases;
  for (const auto& matches : matches_) {
    Interruption::check();
    for (const Match& match : matches) {
      const auto [entry, is_new] = lists_.try_emplace(match.node, List{match.side, {}});
      if (is_new) phrases.push_back(match.node);
      // In a trie, only one phrase leads to a node.
      const Side& first = entry->second.source;
      require(match.side.size == first.size && match.side.gap_at == first.gap_at);
    }
  }
  parallel_for(phrases.size(), threads, [&](std::size_t i) {
    auto& [source, options] = lists_.at(phrases[i]);
    require(source.size > source.gaps());
    options = ranker.best(phrases[i]);
    for (const Option& option : options) require_fit(option, source);
  });
}

SentenceOptions::SentenceOptions(const RuleModel& model, const Shortlists& shortlists,
                                 std::size_t sentence, std::span<const WordId> copy_ids,
                                 const SentenceContext& context)
    : model_(model),
      joint_(context.joint),
      length_(static_cast<int>(copy_ids.size())),
      terms_(context.amendments) {
  for (const Match& match : shortlists.matches(sentence)) {
    matches_.push_back(match);
    options_.push_back(shortlists.of(match));
  }
  add_copies(copy_ids);
  own_.resize(matches_.size());
  // The shortlists were then ranked by other scores.
  if (context.given_count > 0 || joint_ || model.language_model().is_mixed()) own_all(context);
  amend(context.amendments);
  rescore();
}

void SentenceOptions::add_copies(std::span<const WordId> copy_ids) {
  std::vector<bool> has_rule(length_);
  for (std::size_t match = 0; match < matches_.size(); ++match) {
    const auto writes = [](const Option& option) { return !option.target.empty(); };
    const Side& side = matches_[match].side;
    if (side.size == 1 && std::ranges::any_of(options_[match], writes)) has_rule[side.start] = true;
  }
  copies_.resize(length_);
  for (int i = 0; i < length_; ++i) {
    if (has_rule[i]) continue;
    copies_[i].target = copy_ids.subspan(i, 1);
    copies_[i] = model_.scored(copies_[i]);
    matches_.push_back({RuleTable::kMissing, {.start = i, .size = 1}});
    options_.emplace_back(&copies_[i], 1);
  }
}

std::vector<Option>& SentenceOptions::own(std::size_t match) {
  if (!own_[match]) own_[match].emplace(options_[match].begin(), options_[match].end());
  return *own_[match];
}

void SentenceOptions::own_all(SentenceContext context) {
  for (std::size_t match = 0; match < matches_.size(); ++match) {
    for (Option& option : own(match)) {
      if (option.rule == Option::kCopy) continue;
      option.given = context.given.first(context.given_count);
      context.given = context.given.subspan(context.given_count);
    }
  }
}

void SentenceOptions::amend(const Amendments& amendments) {
  const auto rules = amendments.rules;
  for (std::size_t rule = 0; rule < rules.size();) {
    const AddedRule& first = rules[rule];
    std::vector<Option>& list = list_of(first.source);
    for (Option& option : list) option.translation[kDirect] += first.dilution;
    for (; rule < rules.size() && rules[rule].source == first.source; ++rule) {
      list.push_back(amendments.option(rule));
    }
  }
  for (std::size_t match = 0; match < matches_.size(); ++match) {
    if (terms_.touch(matches_[match].side)) terms_.enforce(own(match), matches_[match].side);
  }
}

// The list that added rules join. A word that gets one is no longer copied.
std::vector<Option>& SentenceOptions::list_of(Span span) {
  const Side side{.start = span.begin, .size = static_cast<std::uint8_t>(span.size())};
  std::vector<Option>* found = nullptr;
  for (std::size_t match = 0; match < matches_.size(); ++match) {
    if (matches_[match].side != side) continue;
    std::erase_if(own(match), [](const Option& each) { return each.rule == Option::kCopy; });
    if (!found) found = &own(match);
  }
  if (found) return *found;
  matches_.push_back({RuleTable::kMissing, side});
  options_.emplace_back();
  return *own_.emplace_back(std::in_place);
}

void SentenceOptions::rescore() {
  for (std::size_t match = 0; match < matches_.size(); ++match) {
    if (!own_[match]) continue;
    for (Option& option : *own_[match]) {
      option = model_.scored(option);
      if (joint_) option.estimate += joint_estimate(option, matches_[match].side);
      require_ordinary(option.estimate);
    }
    std::ranges::stable_sort(*own_[match], is_better);
    options_[match] = *own_[match];
  }
}

double SentenceOptions::joint_estimate(const Option& option, const Side& source) const {
  double total = 0;
  History history;
  for (int i = 0; i < std::ssize(option.target); ++i) {
    if (is_gap(option.target[i])) {
      history = {};
      continue;
    }
    const WordId word = joint_->known(option.target[i]);
    total += joint_->score(history, word, affiliated(option, source, i));
    history.push(word);
  }
  return model_.weights()[model_.joint_model()] * total;
}

void SentenceOptions::write(const Option& option, const Side& source, int written,
                            Forest& forest) const {
  forest.set_rule(option.rule, source);
  if (option.rule == Option::kCopy) {
    forest.add_symbol({.word = option.target[0], .copy_of = source.start});
    forest.add_link({source.start, written});
    return;
  }
  for (const WordId symbol : option.target) {
    forest.add_symbol(is_gap(symbol) ? Forest::Symbol{.tail = gap_of(symbol)}
                                     : Forest::Symbol{.word = symbol});
  }
  for (const RuleLink link : option.links) {
    forest.add_link({source.position(link.source), written + link.target});
  }
}

}  // namespace jethro
