#include <nanobind/stl/tuple.h>

#include "bindings/arrays.h"
#include "smt/rules/extraction.h"
#include "smt/rules/rule_table.h"

namespace jethro::bindings {
namespace {

using namespace nb::literals;
using Ids = Input<std::int32_t>;
using Offsets = Input<std::int64_t>;

void construct_table(RuleTable* table, Ids node_words, Ids first_child, Ids first_rule,
                     Ids rule_targets, Ids rule_alignments, Input<float> translation_scores,
                     Input<float> extra_scores, Input<float> reordering_scores, Ids target_words,
                     Offsets target_offsets, Input<std::uint8_t> links, Offsets link_offsets) {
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

auto extract(Ids source, Offsets source_offsets, Ids target, Offsets target_offsets,
             Input<std::int16_t> links, Offsets link_offsets, int max_length, int threads) {
  const LinkedCorpus corpus{view(source, source_offsets),
                            view(target, target_offsets),
                            {view_as<SentenceLink>(links), view(link_offsets)}};
  Occurrences found = without_gil([&] { return extract_phrases(corpus, max_length, threads); });
  const auto give = [](auto& column) { return to_array(std::move(column)); };
  return std::tuple(std::tuple(give(found.source_starts), give(found.source_lengths)),
                    std::tuple(give(found.target_starts), give(found.target_lengths)),
                    give(found.previous), give(found.next), give(found.alignments),
                    give(found.links), give(found.link_offsets));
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
            RuleTable::Node node = RuleTable::kRoot;
            for (const WordId word : view(source)) {
              node = table.child(node, word);
              if (node == RuleTable::kMissing) return std::tuple(0, 0);
            }
            return std::tuple<RuleId, RuleId>(table.rules(node));
          },
          "source"_a)
      .def(
          "locate",
          [](const RuleTable& table, const RuleTable& other) {
            return to_array(without_gil([&] { return table.locate(other); }));
          },
          "other"_a);

  module.def("extract_phrases", &extract, "source"_a, "source_offsets"_a, "target"_a,
             "target_offsets"_a, "links"_a, "link_offsets"_a, "max_length"_a, "threads"_a);
}

}  // namespace jethro::bindings
