#include <nanobind/stl/array.h>

#include "bindings/arrays.h"
#include "common/parallel.h"
#include "smt/tuning/bleu.h"
#include "smt/tuning/line_search.h"
#include "smt/tuning/mira.h"

namespace jethro::bindings {

void bind_tuning(nb::module_& module) {
  using namespace nb::literals;
  module.def("bleu", &bleu<std::int32_t>, "statistics"_a);

  module.def(
      "bleu_statistics",
      [](Input<WordId> ids, Input<std::int64_t> offsets, Input<std::int64_t> groups,
         Input<WordId> reference_ids, Input<std::int64_t> reference_offsets, int threads) {
        auto rows = without_gil([&] {
          return bleu_statistics(view(ids, offsets), view(groups),
                                 view(reference_ids, reference_offsets), threads);
        });
        return to_array(std::move(rows), {offsets.size() - 1, kBleuStatistics});
      },
      "ids"_a, "offsets"_a, "groups"_a, "reference_ids"_a, "reference_offsets"_a, "threads"_a);

  // Climb i runs from starts[i] along directions[i], on the sentences samples[i].
  module.def(
      "climb",
      [](Input<float> features, Input<std::int32_t> statistics, Input<std::int64_t> offsets,
         Input<std::int64_t> samples, Input<double> starts, Input<double> directions, int threads) {
        const Candidates candidates{view(features), view(statistics), view(offsets)};
        const std::size_t climbs = starts.shape(0), width = starts.shape(1);
        std::vector<double> weights(starts.data(), starts.data() + starts.size());
        without_gil([&] {
          parallel_for(climbs, threads, [&](std::size_t i) {
            climb(candidates, row(samples, i), row(directions, i),
                  std::span(weights).subspan(i * width, width));
          });
        });
        return to_array(std::move(weights), {climbs, width});
      },
      "features"_a, "statistics"_a, "offsets"_a, "samples"_a, "starts"_a, "directions"_a,
      "threads"_a);

  module.def(
      "mira",
      [](Input<float> features, Input<std::int32_t> statistics, Input<std::int64_t> offsets,
         Input<std::int64_t> epochs, Input<double> start, double max_step, double decay) {
        const Candidates candidates{view(features), view(statistics), view(offsets)};
        return to_array(without_gil([&] {
          return batch_mira(candidates, view(epochs), epochs.shape(1), view(start),
                            {max_step, decay});
        }));
      },
      "features"_a, "statistics"_a, "offsets"_a, "epochs"_a, "start"_a, "max_step"_a, "decay"_a);
}

}  // namespace jethro::bindings
