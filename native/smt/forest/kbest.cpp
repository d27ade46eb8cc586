#include "smt/forest/kbest.h"

#include <iterator>
#include <optional>
#include <queue>
#include <tuple>

#include "common/hash_index.h"

namespace jethro {
namespace {

// A polynomial hash of a string of words, which joins without rereading them.
struct Fingerprint {
  std::uint64_t hash = 0, shift = 1;

  static Fingerprint of(const Forest::Symbol& symbol) {
    // Copies of different unknown words share an id, but are different text.
    const int variant = symbol.word == kUnk ? symbol.copy_of : Forest::kNone;
    return {hash_with(hash_with(0, symbol.word), variant), 0xD6E8FEB86659FD93};
  }

  void append(const Fingerprint& next) {
    hash = hash * next.shift + next.hash;
    shift *= next.shift;
  }
};

struct Derivation {
  double score;
  Forest::EdgeId edge;
  std::array<std::size_t, Forest::kMaxTails> ranks{};  // Which derivation of each tail it uses.
  Fingerprint text{};

  bool operator<(const Derivation& other) const {
    return std::tie(score, other.edge, other.ranks) < std::tie(other.score, edge, ranks);
  }
};

// Ranks each node's derivations as they are asked for. Repeated strings are dropped at every
// node, not only at the goal, where there could be exponentially many.
class Ranker {
 public:
  explicit Ranker(const Forest& forest) : forest_(forest), nodes_(forest.size()) {}

  std::optional<Derivation> derivation(Forest::NodeId id, std::size_t rank) {
    Ranking& node = nodes_[id];
    if (node.found.empty()) add_first_candidates(id);
    while (node.found.size() <= rank) {
      if (node.unexpanded) add_successors(node, *std::exchange(node.unexpanded, std::nullopt));
      if (node.candidates.empty()) return std::nullopt;
      Derivation best = node.candidates.top();
      node.candidates.pop();
      best.text = fingerprint(best);
      if (is_new(id, best.text)) node.found.push_back(best);
      node.unexpanded = best;
    }
    return node.found[rank];
  }

  // The derivation of one of `parent`'s tails.
  Derivation child(const Derivation& parent, int tail) {
    return *derivation(forest_.edge(parent.edge).tails[tail], parent.ranks[tail]);
  }

 private:
  struct Ranking {
    std::vector<Derivation> found;
    std::priority_queue<Derivation> candidates;
    std::optional<Derivation> unexpanded;
  };

  void add_first_candidates(Forest::NodeId id) {
    const Forest::Node& node = forest_.node(id);
    for (Forest::EdgeId edge = node.edges_begin; edge < node.edges_end; ++edge) {
      nodes_[id].candidates.push({forest_.best_score(edge), edge});
    }
  }

  // A tail advances only while all later tails are at their best, so no ranks are reached twice.
  void add_successors(Ranking& node, const Derivation& last) {
    const Forest::Edge& edge = forest_.edge(last.edge);
    for (int tail = edge.arity - 1; tail >= 0; --tail) {
      Derivation next{edge.score, last.edge, last.ranks};
      if (derivation(edge.tails[tail], ++next.ranks[tail])) {
        for (int i = 0; i < edge.arity; ++i) next.score += child(next, i).score;
        node.candidates.push(next);
      }
      if (last.ranks[tail] > 0) break;
    }
  }

  Fingerprint fingerprint(const Derivation& whole) {
    Fingerprint text;
    for (const Forest::Symbol& symbol : forest_.symbols(forest_.edge(whole.edge))) {
      const bool is_word = symbol.tail == Forest::kNone;
      text.append(is_word ? Fingerprint::of(symbol) : child(whole, symbol.tail).text);
    }
    return text;
  }

  bool is_new(Forest::NodeId id, const Fingerprint& text) {
    const std::pair key{id, text.hash};
    const int fresh = static_cast<int>(seen_.size());
    const auto matches = [&](int known) { return seen_[known] == key; };
    if (index_.find_or_add(hash_with(text.hash, id), fresh, matches) != fresh) return false;
    seen_.push_back(key);
    return true;
  }

  const Forest& forest_;
  std::vector<Ranking> nodes_;
  std::vector<std::pair<Forest::NodeId, std::uint64_t>> seen_;
  HashIndex index_;
};

// Spells derivations out as translations.
class Writer {
 public:
  Writer(const Forest& forest, Ranker& ranker, Translations& out)
      : forest_(forest), ranker_(ranker), out_(out) {}

  void write(const Derivation& whole, bool with_steps) {
    with_steps_ = with_steps;
    out_.scores.push_back(whole.score);
    out_.features.resize(out_.features.size() + forest_.feature_count());
    out_.word_counts.push_back(0);
    if (with_steps_) out_.steps.counts.push_back(0);
    links_.clear();
    visit(whole);
    std::ranges::sort(links_);
    for (const auto& [source, target] : links_)
      out_.links.insert(out_.links.end(), {source, target});
    out_.link_counts.push_back(static_cast<std::int32_t>(links_.size()));
  }

 private:
  void visit(const Derivation& part) {
    const auto totals = std::span(out_.features).last(forest_.feature_count());
    std::ranges::transform(totals, forest_.features(part.edge), totals.begin(), std::plus{});

    const Forest::Edge& edge = forest_.edge(part.edge);
    const auto symbols = forest_.symbols(edge);
    const bool is_step = with_steps_ && edge.source.size > 0;
    std::vector<std::int32_t> target;
    for (int at = 0; at < std::ssize(symbols); ++at) {
      if (symbols[at].tail != Forest::kNone) {
        // A phrase's tail is what came before it, and no gap.
        if (is_step && edge.source.gaps() > 0) target.push_back(gap_symbol(symbols[at].tail));
        visit(ranker_.child(part, symbols[at].tail));
        continue;
      }
      const int position = out_.word_counts.back()++;
      if (is_step) target.push_back(position);
      out_.words.push_back(symbols[at].word);
      out_.copy_of.push_back(symbols[at].copy_of);
      for (const Forest::Link& link : forest_.links(edge)) {
        if (link.symbol == at) links_.emplace_back(link.source, position);
      }
    }
    if (is_step) add_step(part.edge, target);
  }

  void add_step(Forest::EdgeId id, std::span<const std::int32_t> target) {
    Steps& steps = out_.steps;
    ++steps.counts.back();
    steps.rules.push_back(forest_.edge(id).rule);
    steps.sources.push_back(forest_.edge(id).source);
    steps.target_sizes.push_back(static_cast<std::int32_t>(target.size()));
    std::ranges::copy(target, std::back_inserter(steps.targets));
    std::ranges::copy(forest_.features(id), std::back_inserter(steps.features));
  }

  const Forest& forest_;
  Ranker& ranker_;
  Translations& out_;
  bool with_steps_ = false;
  std::vector<std::pair<int, int>> links_;
};

}  // namespace

Translations k_best(const Forest& forest, std::size_t k, std::size_t with_steps) {
  Translations translations;
  Ranker ranker(forest);
  Writer writer(forest, ranker, translations);
  for (std::size_t rank = 0; rank < k; ++rank) {
    const auto derivation = ranker.derivation(forest.goal(), rank);
    if (!derivation) break;
    writer.write(*derivation, rank < with_steps);
  }
  return translations;
}

}  // namespace jethro
