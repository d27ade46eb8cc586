#include "bindings/arrays.h"

namespace jethro::bindings {

void bind_rules(nb::module_&) {}

}  // namespace jethro::bindings
