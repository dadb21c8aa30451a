// The parts of the module fewread._core, each in the file of its name. fewread/_core.pyi lists what they define.
#pragma once

#include "api/verb.hpp"
#include "python/values.hpp"

namespace fewread::python {

void bind_readers(nb::module_& module);
void bind_tiles(nb::module_& module);
void bind_verbs(nb::module_& module);

/// Python as a caller, with a method for each `Declaration` of fewread/_decoder.py. Refuses a name that is taken.
api::Caller caller_with(const nb::list& declarations);

/// From a declaration of fewread/_parts.py.
void add_part(nb::handle declaration, api::OwnParts& parts);

/// From a declaration of fewread/_network.py.
std::shared_ptr<const studies::Network> network_of(nb::handle declaration);
/// Loads each task once.
decltype(api::OwnParts::load_task) task_loader();

}  // namespace fewread::python
