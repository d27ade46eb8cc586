#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "common/ids.h"
#include "smt/rules/side.h"

namespace jethro {

// The translations of one sentence, packed as a hypergraph. It is built bottom-up: first a node's
// edges, each followed by its symbols and links, then the node. The last node is the goal.
class Forest {
 public:
  using NodeId = std::int32_t;
  using EdgeId = std::int32_t;
  static constexpr int kMaxTails = 2;
  static constexpr int kNone = -1;

  // One item of what an edge writes: a word, or all that one of its tails wrote.
  struct Symbol {
    WordId word = kUnk;
    int copy_of = kNone;  // The source position, if the word is copied through.
    int tail = kNone;
  };

  struct Link {
    int source;  // A position in the sentence.
    int symbol;  // A position among the edge's symbols.
  };

  struct Edge {
    std::array<NodeId, kMaxTails> tails{};
    int arity = 0;
    double score = 0;  // Of this edge alone.
    std::int32_t rule = kNone;
    Side source;  // It is empty if the edge only joins its tails.
    std::size_t symbols_begin = 0, symbols_end = 0, links_begin = 0, links_end = 0;
  };

  struct Node {
    EdgeId edges_begin, edges_end;
    double best_score;
  };

  explicit Forest(std::size_t feature_count) : feature_count_(feature_count) {}

  void add_edge(std::span<const NodeId> tails, double score, std::span<const double> features) {
    Edge& edge = edges_.emplace_back();
    std::ranges::copy(tails, edge.tails.begin());
    edge.arity = static_cast<int>(tails.size());
    edge.score = score;
    edge.symbols_begin = edge.symbols_end = symbols_.size();
    edge.links_begin = edge.links_end = links_.size();
    features_.insert(features_.end(), features.begin(), features.begin() + feature_count_);
  }

  void set_rule(std::int32_t rule, const Side& source) {
    edges_.back().rule = rule;
    edges_.back().source = source;
  }

  void add_symbol(Symbol symbol) {
    symbols_.push_back(symbol);
    ++edges_.back().symbols_end;
  }

  void add_link(Link link) {
    links_.push_back(link);
    ++edges_.back().links_end;
  }

  // The head of every edge added since the last node.
  NodeId add_node() {
    Node added{nodes_.empty() ? 0 : nodes_.back().edges_end, static_cast<EdgeId>(edges_.size()),
               -std::numeric_limits<double>::infinity()};
    for (EdgeId id = added.edges_begin; id < added.edges_end; ++id) {
      added.best_score = std::max(added.best_score, best_score(id));
    }
    nodes_.push_back(added);
    return goal();
  }

  // The score of the best derivation that ends in this edge.
  double best_score(EdgeId id) const {
    double score = edges_[id].score;
    for (int i = 0; i < edges_[id].arity; ++i) score += nodes_[edges_[id].tails[i]].best_score;
    return score;
  }

  std::size_t size() const { return nodes_.size(); }
  std::size_t feature_count() const { return feature_count_; }
  NodeId goal() const { return static_cast<NodeId>(nodes_.size()) - 1; }
  const Node& node(NodeId id) const { return nodes_[id]; }
  const Edge& edge(EdgeId id) const { return edges_[id]; }

  std::span<const Symbol> symbols(const Edge& edge) const {
    return {symbols_.data() + edge.symbols_begin, symbols_.data() + edge.symbols_end};
  }
  std::span<const Link> links(const Edge& edge) const {
    return {links_.data() + edge.links_begin, links_.data() + edge.links_end};
  }
  std::span<const double> features(EdgeId id) const {
    return {features_.data() + id * feature_count_, feature_count_};
  }

 private:
  std::size_t feature_count_;
  std::vector<Node> nodes_;
  std::vector<Edge> edges_;
  std::vector<Symbol> symbols_;
  std::vector<Link> links_;
  std::vector<double> features_;
};

}  // namespace jethro
