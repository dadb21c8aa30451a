#include "api/catalogue.hpp"
#include "api/read_chip.hpp"
#include "core/version.hpp"
#include "python/bindings.hpp"

namespace fewread::python {
namespace {

nb::dict described(const api::Verb& verb, const Options& options) {
  constexpr std::array kKinds{"flag",   "integer", "number", "fraction", "duration",   "shape",
                              "choice", "text",    "input",  "energy",   "conductance"};
  nb::list listed;
  for (const Option& option : options) {
    listed.append(nb::make_tuple(option.name, kKinds.at(static_cast<size_t>(option.kind)), option.list, option.help,
                                 option.fallback, option.choices));
  }
  nb::dict entry;
  entry["description"] = verb.description;
  entry["options"] = listed;
  return entry;
}

nb::dict describe_verbs() {
  nb::dict all;
  for (const api::Verb& verb : api::verbs())
    all[verb.name.c_str()] = described(verb, verb.options + api::common_options());
  all["tile"] = described({}, api::lone_options() + options_named(api::common_options(), {"seed"}));
  return all;
}

void translate_error(const std::exception_ptr& thrown, void* input_error) {
  try {
    std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    PyErr_SetObject(static_cast<PyObject*>(input_error), text_of(error.what()).ptr());
  } catch (const Interrupted&) {
    PyErr_SetNone(PyExc_KeyboardInterrupt);
  }
}

}  // namespace
}  // namespace fewread::python

NB_MODULE(_core, module) {
  using namespace fewread;
  using namespace fewread::python;
  nb::set_leak_warnings(false);  // a notebook still holds its tiles when it ends
  PyObject* input_error = PyErr_NewExceptionWithDoc(
      "fewread.InputError", "Something given cannot be used. The message says where, why and what to do.",
      PyExc_ValueError, nullptr);
  module.attr("InputError") = nb::handle(input_error);
  nb::register_exception_translator(translate_error, input_error);

  module.def("version", version);
  module.def("verbs", describe_verbs);
  bind_readers(module);
  bind_tiles(module);
  bind_verbs(module);
}
