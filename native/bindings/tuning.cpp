#include "bindings/arrays.h"

namespace jethro::bindings {

void bind_tuning(nb::module_&) {}

}  // namespace jethro::bindings
