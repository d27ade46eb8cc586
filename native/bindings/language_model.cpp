#include <nanobind/stl/vector.h>

#include "bindings/arrays.h"
#include "smt/lm/building.h"
#include "smt/lm/ngram_model.h"

namespace jethro::bindings {
namespace {

using namespace nb::literals;

// Laid out as jethro.smt.lm.model.NGRAM says.
static_assert(sizeof(Ngram) == 16 && sizeof(Placed) == sizeof(Ngram));

template <class Record>
std::span<Record> records(const Writable<std::uint8_t>& bytes) {
  return {reinterpret_cast<Record*>(bytes.data()), bytes.size() / sizeof(Record)};
}

}  // namespace

void bind_language_model(nb::module_& module) {
  nb::class_<NgramCounts>(module, "NgramCounts")
      .def(nb::init<int, float>(), "order"_a, "discount"_a)
      .def(
          "count",
          [](NgramCounts& self, Rows<WordId> sentences, int change) {
            without_gil([&] { self.count(ragged(sentences), change); });
          },
          "sentences"_a, "change"_a);

  nb::class_<NgramModel>(module, "NgramModel")
      .def(
          "__init__",
          [](NgramModel* self, Bytes table, Input<std::int64_t> offsets) {
            new (self) NgramModel(view_as<Ngram>(table), view(offsets));
          },
          "table"_a.noconvert(), "offsets"_a, nb::keep_alive<1, 2>())
      .def(
          "score_sentences",
          [](const NgramModel& self, Input<WordId> ids, Input<std::int64_t> offsets) {
            return to_array(without_gil([&] { return score_sentences(self, view(ids, offsets)); }));
          },
          "ids"_a, "offsets"_a);

  module.def(
      "fill_ngram_table",
      [](const std::vector<Bytes>& orders, Input<std::int64_t> offsets,
         Writable<std::uint8_t> table, Writable<std::uint8_t> scratch) {
        std::vector<std::span<const Ngram>> ngrams;
        for (const Bytes& order : orders) ngrams.push_back(view_as<Ngram>(order));
        without_gil([&] {
          fill_table(ngrams, view(offsets), records<Ngram>(table), records<Placed>(scratch));
        });
      },
      "orders"_a, "offsets"_a, "table"_a.noconvert(), "scratch"_a.noconvert());
}

}  // namespace jethro::bindings
