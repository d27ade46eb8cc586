#include "bindings/arrays.h"

namespace jethro::bindings {

void bind_alignment(nb::module_&) {}

}  // namespace jethro::bindings
