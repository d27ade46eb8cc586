#include "bindings/arrays.h"

namespace jethro::bindings {

void bind_decoder(nb::module_&) {}

}  // namespace jethro::bindings
