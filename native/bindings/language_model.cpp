#include "bindings/arrays.h"

namespace jethro::bindings {

void bind_language_model(nb::module_&) {}

}  // namespace jethro::bindings
