#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "smt/rules/side.h"

namespace jethro {

// Nodes are numbered shortest phrase first, then by their symbols. The root is node 0.
struct Trie {
  std::vector<WordId> symbols;
  std::vector<std::int32_t> first_child;  // [nodes + 1]
  std::vector<std::int32_t> nodes;        // Of each of the sides that it was built from.
};

Trie build_trie(std::span<const WordId> text, std::span<const Side> sides);

// For each side, how many of the sorted `phrases` come before it in the order of their symbols.
std::vector<std::int32_t> count_preceding(std::span<const WordId> text, std::span<const Side> sides,
                                          const Sentences& phrases, bool shortest_first);

}  // namespace jethro
