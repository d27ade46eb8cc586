#include "bindings/arrays.h"

namespace jethro::bindings {

void bind_advice(nb::module_&) {}

}  // namespace jethro::bindings
