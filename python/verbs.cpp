// Every verb, with the caller's decoders among its methods.
#include <nanobind/stl/map.h>

#include "api/catalogue.hpp"
#include "api/command_line.hpp"
#include "core/interrupt.hpp"
#include "python/bindings.hpp"
#include "python/readers.hpp"

namespace fewread::python {
namespace {

/// Counts the reads of one check, and takes the GIL for them, since other Python threads may hold the same Reader.
class CheckReader final : public Reader {
 public:
  explicit CheckReader(const ReaderHandle& inner)
      : Reader(inner.get().shape(), inner.get().forward_only()),
        inner_(inner),
        ranges_{inner.get().range(Direction::Forward), inner.get().range(Direction::Transposed)} {}

  OutputRange range(Direction direction) const override { return ranges_[direction]; }

 private:
  Matrix measure(Direction direction, const Matrix& probes, int repeats) override {
    const nb::gil_scoped_acquire gil;
    return inner_.get().read(direction, probes, repeats);
  }

  const ReaderHandle& inner_;
  Both<OutputRange> ranges_;
};

/// Python has checked that the readings' four matrices fit each other.
Readings readings_of(nb::handle given) {
  Readings readings{.repeats = nb::cast<int>(given.attr("repeats"))};
  for (const Direction d : kDirections) {
    readings.probes[d] = matrix_of(nb::cast<Array<float>>(given.attr("probes")[name_of(d)]));
    readings.outputs[d] = matrix_of(nb::cast<Array<float>>(given.attr("outputs")[name_of(d)]));
    const auto [limit, step, input_step] = nb::cast<std::tuple<float, float, float>>(given.attr("ranges")[name_of(d)]);
    readings.range[d] = {limit, step, input_step};
  }
  return readings;
}

template <typename Work>
auto without_gil(const Work& work) {
  const nb::gil_scoped_release others_may_run;
  return work();
}

nb::dict tables_of(const studies::StudyResult& result, const std::string& text) {
  nb::dict extras;
  for (const auto& [name, table] : result.extras) extras[text_of(name)] = columns_of(table);
  nb::list notes;
  for (const std::string& note : result.notes) notes.append(text_of(note));
  nb::dict tables;
  tables["summary"] = columns_of(result.summary);
  tables["instances"] = columns_of(result.instances);
  tables["timing"] = columns_of(result.timing);
  tables["extras"] = extras;
  tables["notes"] = notes;
  tables["text"] = text_of(text);
  return tables;
}

/// `source` is None, a function that stands for --hardware, or with a `reference` a Reader or Readings.
nb::dict call_verb(const std::string& name, const std::vector<std::string>& arguments, const TextMap& flags,
                   const nb::list& own, bool leads_ranks, nb::handle source, const ReferenceHandle* reference) {
  api::Caller caller = caller_with(own);
  caller.leads_ranks = leads_ranks;
  std::optional<CheckReader> reader;
  std::optional<Readings> readings;
  if (reference != nullptr && nb::isinstance<ReaderHandle>(source)) {
    const auto& handle = nb::cast<const ReaderHandle&>(source);
    caller.tile = {
        .reference = &reference->get(), .reader = &reader.emplace(handle), .noisy_outputs = handle.noisy_outputs};
  } else if (reference != nullptr) {
    caller.tile = {.reference = &reference->get(), .readings = &readings.emplace(readings_of(source))};
  } else if (!source.is_none()) {
    caller.instrument = [source](Direction direction, std::span<const float> probe) {
      const nb::gil_scoped_acquire gil;
      const Matrix row({1, static_cast<int>(probe.size())}, {probe.begin(), probe.end()});
      const auto outputs = nb::cast<Array<float>>(source(name_of(direction), array_of(row)));
      return std::vector(outputs.data(), outputs.data() + outputs.size());
    };
  }
  std::string format;
  const api::Reply reply = without_gil([&] {
    const api::Offering offering(caller.parts);
    const api::Verb verb = api::find_verb(name, api::verbs(caller.methods));
    const api::Invocation invocation = api::invocation_of(verb, arguments, flags, caller);
    format = invocation.settings.text("format");
    return api::call(verb, invocation);
  });
  if (reply.failure) std::rethrow_exception(reply.failure);
  nb::dict parts;
  parts["status"] = static_cast<int>(reply.status);
  parts["json"] = text_of(reply.show("json"));
  parts["text"] = text_of(reply.show(format));
  parts["probes"] = nb::make_tuple(array_of(reply.probes.forward), array_of(reply.probes.transposed));
  if (reply.tables)
    parts["tables"] = tables_of(*reply.tables, reply.tables_text.empty() ? reply.show(format) : reply.tables_text);
  return parts;
}

/// As the command does it. Prints the result, and returns the exit status.
int run_command(const std::vector<std::string>& words) {
  api::Caller caller = caller_with({});
  caller.takes_arrays = false;
  std::string text;
  const api::Reply reply = without_gil([&] {
    const api::Offering offering(caller.parts);
    const api::Verb verb = api::find_verb(words.at(0), api::verbs());
    api::Invocation invocation = api::parse_command_line(verb, {words.begin() + 1, words.end()});
    invocation.caller = caller;
    api::Reply done = api::call(verb, invocation);
    text = done.show(invocation.settings.text("format"));
    return done;
  });
  nb::module_::import_("sys").attr("stdout").attr("write")(text_of(studies::is_first_rank() ? text : ""));
  if (reply.failure) std::rethrow_exception(reply.failure);
  return static_cast<int>(reply.status);
}

Settings mma_settings(const TextMap& flags) {
  static const api::Verb mma = api::find_verb("mma", api::verbs());
  const Settings settings = api::invocation_of(mma, {}, flags).settings;
  settings.refuse_idle({"out", "timing"}, "on arrays");
  return settings;
}

nb::object multiply_arrays(const Array<float>& a, const Array<float>& b, const std::optional<Array<float>>& c,
                           const TextMap& flags) {
  return array_of(without_gil([&] {
    return api::mma_matrices(mma_settings(flags), matrix_of(a), matrix_of(b), c ? matrix_of(*c) : Matrix());
  }));
}

nb::bytes serve_with(const nb::list& own) {
  const api::Caller caller = caller_with(own);
  const api::Offering offering(caller.parts);
  const std::vector<studies::Study> offered = api::all_studies(caller.methods);
  const std::string message = without_gil([&] { return studies::serve_studies(offered).value_or(""); });
  return nb::bytes(message.data(), message.size());
}

struct HeldInput {
  std::shared_ptr<const std::string> bytes;
};

}  // namespace

void bind_verbs(nb::module_& module) {
  module.def("call", call_verb, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none(),
             nb::arg().none());
  module.def("command", run_command);
  const nb::class_<HeldInput> held(module, "HeldInput");
  module.def("hold_input", [](const std::string& name, const nb::bytes& bytes) {
    return HeldInput{io::hold_input(name, {bytes.c_str(), bytes.size()})};
  });
  module.def("multiply_add", multiply_arrays, nb::arg(), nb::arg(), nb::arg().none(), nb::arg());
  module.def(
      "dot_words",
      [](const Array<std::uint32_t>& rows, const TextMap& flags) {
        return api::mma_words(mma_settings(flags), {rows.data(), rows.size()}, rows.shape(1));
      },
      nb::call_guard<nb::gil_scoped_release>());
  module.def("stored", [](const std::string& folder) { return tables_of(studies::stored_result(folder), ""); });
  module.def("start_ranks", [] {
    studies::start_ranks("python");
    return std::pair(studies::is_first_rank(), studies::rank_count());
  });
  module.def("serve", serve_with);
  module.def("release_ranks",
             [](const nb::bytes& message) { studies::release_ranks({message.c_str(), message.size()}); });
  module.def("finish_ranks", studies::finish_ranks);
  module.def("request_interrupt", request_interrupt);
  module.def("clear_interrupt", clear_interrupt);
}

}  // namespace fewread::python
