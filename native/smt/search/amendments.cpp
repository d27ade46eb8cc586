#include "smt/search/amendments.h"

#include <algorithm>
#include <optional>
#include <tuple>

namespace jethro {
namespace {

// A link names its words in one byte each.
constexpr std::size_t kMaxTarget = 255;
// A rule with several terms would otherwise be rewritten for every choice of their forms.
constexpr std::size_t kMaxRewritten = 60;

int words_within(const Side& source, Span span) {
  int count = 0;
  for (int symbol = 0; symbol < source.size; ++symbol) count += span.holds(source.place(symbol));
  return count;
}

// Finds the form among the option's free words, linked to the term, and takes those words.
bool take(std::span<const WordId> form, Span term, const Option& option, const Side& source,
          std::vector<WordId>& free) {
  for (int at = 0; at + form.size() <= free.size(); ++at) {
    const Span written{at, at + static_cast<int>(form.size())};
    const auto words = std::span(free).subspan(at, form.size());
    const auto joins = [&](RuleLink link) {
      return term.holds(source.position(link.source)) && written.holds(link.target);
    };
    if (std::ranges::equal(words, form) && std::ranges::any_of(option.links, joins)) {
      std::ranges::fill(words, kBos);
      return true;
    }
  }
  return false;
}

// The run of the option's words that translates the term and nothing else, if there is one.
std::optional<Span> rendering(Span term, const Option& option, const Side& source) {
  Span run{static_cast<int>(option.target.size()), 0};
  for (const RuleLink link : option.links) {
    if (!term.holds(source.position(link.source))) continue;
    run = {std::min<int>(run.begin, link.target), std::max(run.end, link.target + 1)};
  }
  const auto intrudes = [&](RuleLink link) {
    return run.holds(link.target) && !term.holds(source.position(link.source));
  };
  if (run.size() <= 0 || std::ranges::any_of(option.links, intrudes)) return std::nullopt;
  if (std::ranges::any_of(option.target.subspan(run.begin, run.size()), is_gap))
    return std::nullopt;
  return run;
}

}  // namespace

Option Amendments::option(std::size_t rule) const {
  Option added;
  added.rule = Option::kAdded;
  added.reordering = rules[rule].reordering;
  added.target = targets[rule];
  added.links = links[rule];
  added.translation = rules[rule].translation;
  return added;
}

TermEnforcer::TermEnforcer(const Amendments& amendments) : amendments_(amendments) {
  for (int rule = 0; rule < std::ssize(amendments.rules); ++rule) {
    const AddedRule& added = amendments.rules[rule];
    if (!added.is_term) continue;
    if (terms_.empty() || terms_.back().source != added.source) {
      terms_.push_back({added.source, {rule, rule}});
    }
    ++terms_.back().forms.end;
  }
}

bool TermEnforcer::touch(const Side& source) const {
  return std::ranges::any_of(terms_, [&](const Term& t) { return words_within(source, t.source); });
}

void TermEnforcer::enforce(std::vector<Option>& options, const Side& source) {
  std::vector<Term> touched;
  for (const Term& term : terms_) {
    const int covered = words_within(source, term.source);
    if (covered == term.source.size()) touched.push_back(term);
    if (covered > 0 && covered < term.source.size()) return options.clear();
  }
  std::vector<Option> pending = std::exchange(options, {});
  const std::size_t most = pending.size() + kMaxRewritten;
  for (std::size_t next = 0; next < pending.size(); ++next) {
    const Option option = pending[next];
    const Term* term = first_unwritten(touched, option, source);
    if (!term) options.push_back(option);
    const auto run = term ? rendering(term->source, option, source) : std::nullopt;
    // In place of the whole target, a form is the term's own rule.
    if (!run || run->size() == std::ssize(option.target)) continue;
    for (int form = term->forms.begin; form < term->forms.end && pending.size() < most; ++form) {
      if (option.target.size() + amendments_.targets[form].size() > kMaxTarget) continue;
      pending.push_back(rewritten(option, source, *run, form));
    }
  }
}

const TermEnforcer::Term* TermEnforcer::first_unwritten(std::span<const Term> terms,
                                                        const Option& option,
                                                        const Side& source) const {
  std::vector<WordId> free(option.target.begin(), option.target.end());
  for (const Term& term : terms) {
    int form = term.forms.begin;
    while (form < term.forms.end &&
           !take(amendments_.targets[form], term.source, option, source, free))
      ++form;
    if (form == term.forms.end) return &term;
  }
  return nullptr;
}

Option TermEnforcer::rewritten(Option option, const Side& source, Span run, int form) {
  const AddedRule& added = amendments_.rules[form];
  const auto words = amendments_.targets[form];
  auto& [target, links] = rewritten_.emplace_back();
  target.assign(option.target.begin(), option.target.begin() + run.begin);
  target.insert(target.end(), words.begin(), words.end());
  target.insert(target.end(), option.target.begin() + run.end, option.target.end());

  for (RuleLink link : option.links) {
    if (run.holds(link.target)) continue;
    if (link.target >= run.end) link.target += words.size() - run.size();
    links.push_back(link);
  }
  int first = 0;
  while (source.place(first) != added.source.begin) ++first;
  for (RuleLink link : amendments_.links[form]) {
    link.source += first;
    link.target += run.begin;
    links.push_back(link);
  }
  std::ranges::sort(links, {}, [](RuleLink link) { return std::tuple(link.source, link.target); });

  option.target = target;
  option.links = links;
  option.translation[kDirect] += added.translation[kDirect];
  return option;
}

}  // namespace jethro
