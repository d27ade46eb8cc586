#include <nanobind/nanobind.h>

#include "bindings/arrays.h"

namespace jethro::bindings {

void bind_numbering(nanobind::module_&);
void bind_alignment(nanobind::module_&);
void bind_language_model(nanobind::module_&);
void bind_rules(nanobind::module_&);
void bind_decoder(nanobind::module_&);
void bind_tuning(nanobind::module_&);
void bind_formats(nanobind::module_&);
void bind_int8(nanobind::module_&);
void bind_advice(nanobind::module_&);

}  // namespace jethro::bindings

NB_MODULE(_native, module) {
  using namespace jethro::bindings;
  // A thread that outlives the interpreter, such as the server's, still holds its model.
  nanobind::set_leak_warnings(false);
  const nb::exception<jethro::InconsistentData> inconsistent(module, "InconsistentData",
                                                             PyExc_ValueError);
  main_thread = nb::cast<unsigned long>(
      nb::module_::import_("threading").attr("main_thread")().attr("ident"));
  bind_numbering(module);
  bind_alignment(module);
  bind_language_model(module);
  bind_rules(module);
  bind_decoder(module);
  bind_tuning(module);
  bind_formats(module);
  bind_int8(module);
  bind_advice(module);
}
