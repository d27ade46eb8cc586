#include <nanobind/stl/tuple.h>

#include "bindings/arrays.h"
#include "smt/rules/extraction.h"
#include "smt/rules/rule_table.h"
#include "smt/rules/trie.h"

namespace jethro::bindings {
namespace {

using namespace nb::literals;
using Ids = Input<std::int32_t>;
using Offsets = Input<std::int64_t>;

// Laid out as jethro.smt.rules.sides.SIDE says.
static_assert(sizeof(Side) == 12 && std::has_unique_object_representations_v<Side>);

void construct_table(RuleTable* table, Ids node_words, Ids first_child, Ids first_rule,
                     Ids rule_targets, Ids rule_alignments, Input<float> translation_scores,
                     Input<float> extra_scores, Input<float> reordering_scores, Ids target_words,
                     Offsets target_offsets, Input<std::uint8_t> links, Offsets link_offsets) {
  require(extra_scores.ndim() == 2);
  new (table) RuleTable({view(node_words),
                         view(first_child),
                         view(first_rule),
                         view(rule_targets),
                         view(rule_alignments),
                         view(translation_scores),
                         view(extra_scores),
                         view(reordering_scores),
                         extra_scores.shape(1),
                         view(target_words, target_offsets),
                         {view_as<RuleLink>(links), view(link_offsets)}});
}

auto extract(Rows<WordId> source, Rows<WordId> target, Rows<std::int16_t> links, int length,
             int symbols, int gaps, int gap_length, Input<bool> may_vanish) {
  const LinkedCorpus corpus{ragged(source),
                            ragged(target),
                            {view_as<SentenceLink>(std::get<0>(links)), view(std::get<1>(links))}};
  const RuleLimits limits{length, symbols, gaps, gap_length, view(may_vanish)};
  Occurrences found = without_gil([&] { return extract_rules(corpus, limits); });
  return std::tuple(to_bytes(std::move(found.source)), to_bytes(std::move(found.target)),
                    to_arrays(found.shares, found.alignments, found.previous, found.next,
                              found.links, found.link_offsets));
}

auto find_rules(const RuleTable& table, Rows<WordId> source_rows, Rows<WordId> target_rows) {
  const Sentences sources = ragged(source_rows), targets = ragged(target_rows);
  std::vector<RuleId> rules(sources.size());
  without_gil([&] {
    for (std::size_t i = 0; i < rules.size(); ++i) {
      Interruption::check_at(i);
      rules[i] = table.find(table.find(sources[i]), targets[i]);
    }
  });
  return to_array(std::move(rules));
}

// For each pair of phrases: the source's node, the rule, and the row of the target.
auto look_up(const RuleTable& table, Rows<WordId> source_rows, Rows<WordId> target_rows) {
  const Sentences sources = ragged(source_rows), targets = ragged(target_rows);
  std::vector<std::int32_t> nodes, rules, rows;
  without_gil([&] {
    for (std::size_t i = 0; i < sources.size(); ++i) {
      nodes.push_back(table.find(sources[i]));
      rules.push_back(table.find(nodes.back(), targets[i]));
      rows.push_back(table.find_target(targets[i]));
    }
  });
  return to_arrays(nodes, rules, rows);
}

// What `of(side, index)` gives for each symbol of each side.
auto by_symbol(Bytes sides, const auto& of) {
  return to_array(without_gil([&] {
    std::size_t count = 0;
    for (const Side& side : view_as<Side>(sides)) count += side.size;
    std::vector<std::int32_t> found;
    found.reserve(count);
    for (const Side& side : view_as<Side>(sides)) {
      for (int i = 0; i < side.size; ++i) found.push_back(of(side, i));
    }
    return found;
  }));
}

auto places(Bytes sides) {
  return by_symbol(sides, [](const Side& side, int i) { return side.place(i); });
}

auto symbols(Ids text, Bytes sides) {
  return by_symbol(sides,
                   [words = view(text)](const Side& side, int i) { return side.symbol(i, words); });
}

auto sum_over_words(Bytes sides, Input<double> values) {
  return to_array(without_gil([&] {
    std::vector<float> sums;
    sums.reserve(sides.size() / sizeof(Side));
    for (const Side& side : view_as<Side>(sides)) {
      double sum = 0;
      for (int i = 0; i < side.size; ++i) {
        if (const auto at = side.place(i); !is_gap(at)) sum += values.data()[at];
      }
      sums.push_back(static_cast<float>(sum));
    }
    return sums;
  }));
}

auto preceding(Ids text, Bytes sides, Rows<WordId> phrases, bool shortest_first) {
  return to_array(without_gil([&] {
    return count_preceding(view(text), view_as<Side>(sides), ragged(phrases), shortest_first);
  }));
}

}  // namespace

void bind_rules(nb::module_& module) {
  // The table borrows its arrays: it keeps each alive, and refuses one that would need a copy.
  nb::class_<RuleTable>(module, "RuleTable")
      .def("__init__", &construct_table, "node_words"_a.noconvert(), "first_child"_a.noconvert(),
           "first_rule"_a.noconvert(), "rule_targets"_a.noconvert(),
           "rule_alignments"_a.noconvert(), "translation_scores"_a.noconvert(),
           "extra_scores"_a.noconvert(), "reordering_scores"_a.noconvert(),
           "target_words"_a.noconvert(), "target_offsets"_a.noconvert(), "links"_a.noconvert(),
           "link_offsets"_a.noconvert(), nb::keep_alive<1, 2>(), nb::keep_alive<1, 3>(),
           nb::keep_alive<1, 4>(), nb::keep_alive<1, 5>(), nb::keep_alive<1, 6>(),
           nb::keep_alive<1, 7>(), nb::keep_alive<1, 8>(), nb::keep_alive<1, 9>(),
           nb::keep_alive<1, 10>(), nb::keep_alive<1, 11>(), nb::keep_alive<1, 12>(),
           nb::keep_alive<1, 13>())
      .def(
          "find",
          [](const RuleTable& table, Ids source) {
            const RuleTable::Node node = table.find(view(source));
            if (node == RuleTable::kMissing) return std::tuple(0, 0);
            return std::tuple<RuleId, RuleId>(table.rules(node));
          },
          "source"_a)
      .def("find_rules", &find_rules, "sources"_a, "targets"_a)
      .def("look_up", &look_up, "sources"_a, "targets"_a)
      .def(
          "locate",
          [](const RuleTable& table, const RuleTable& other) {
            return to_array(without_gil([&] { return table.locate(other); }));
          },
          "other"_a);

  module.def("extract_rules", &extract, "source"_a, "target"_a, "links"_a, "length"_a, "symbols"_a,
             "gaps"_a, "gap_length"_a, "may_vanish"_a);
  module.def("count_preceding", &preceding, "text"_a, "sides"_a, "phrases"_a, "shortest_first"_a);
  module.def("symbols", &symbols, "text"_a, "sides"_a);
  module.def("places", &places, "sides"_a);
  module.def("sum_over_words", &sum_over_words, "sides"_a, "values"_a);
  module.def(
      "build_trie",
      [](Ids text, Bytes sides) {
        Trie trie = without_gil([&] { return build_trie(view(text), view_as<Side>(sides)); });
        return to_arrays(trie.symbols, trie.first_child, trie.nodes);
      },
      "text"_a, "sides"_a);
}

}  // namespace jethro::bindings
