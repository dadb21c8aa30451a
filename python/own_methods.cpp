// Decoders that are written in Python, as Methods.
#include "core/interrupt.hpp"
#include "python/bindings.hpp"
#include "python/readers.hpp"

namespace fewread::python {
namespace {

class PythonDecoder final : public Decoder {
 public:
  PythonDecoder(SharedObject declaration, const Settings& design, const DesignContext& context)
      : declaration_(std::move(declaration)), design_(design.resolved()), context_(context) {}

  FaultMap locate(Reader& reader, const Reference& reference, const Request& request, Stream stream) const override {
    const nb::gil_scoped_acquire gil;
    check_interrupt();
    ReaderHandle borrowed(reader);
    borrowed.noisy_outputs = context_.noisy_outputs;
    const Loan lent_reader(borrowed);
    const Loan lent_reference{ReferenceHandle(reference)};
    std::optional<std::tuple<double, double, double>> noise;
    if (request.noise) noise = {request.noise->cell, request.noise->output, request.noise->fixed};
    const nb::object answer = declaration_->attr("call")(design_, lent_reader.object(), lent_reference.object(),
                                                         request.visible, request.max_faults, noise, stream.key());

    // Python has checked that every index is on the tile.
    FaultMap map{.sparse = nb::cast<bool>(answer[3])};
    for (const auto& [row, col, deviation, probability] :
         nb::cast<std::vector<std::tuple<int, int, float, float>>>(answer[0]))
      map.cells.push_back({{row, col}, deviation, probability});
    for (const int row : nb::cast<std::vector<int>>(answer[1])) map.lines.push_back({Direction::Forward, row});
    for (const int col : nb::cast<std::vector<int>>(answer[2])) map.lines.push_back({Direction::Transposed, col});
    return map;
  }

 private:
  SharedObject declaration_;
  std::map<std::string, std::string> design_;
  DesignContext context_;
};

Options design_options_of(nb::handle declaration) {
  static const std::map<std::string, OptionKind> kinds{{"bool", OptionKind::Flag},
                                                       {"int", OptionKind::Integer},
                                                       {"float", OptionKind::Number},
                                                       {"str", OptionKind::Text}};
  Options options;
  for (const auto& [name, type, fallback] :
       nb::cast<std::vector<std::tuple<std::string, std::string, std::string>>>(declaration.attr("parameters"))) {
    options.push_back(name == "reads" ? reads_option(fallback)
                                      : Option{.name = name,
                                               .kind = kinds.at(type),
                                               .fallback = fallback,
                                               .min = -std::numeric_limits<double>::infinity()});
  }
  return options;
}

Method method_of(nb::handle declaration) {
  return {.name = nb::cast<std::string>(declaration.attr("name")),
          .needs_noise = nb::cast<bool>(declaration.attr("needs_noise")),
          .needs_bound = nb::cast<bool>(declaration.attr("needs_bound")),
          .adaptive = nb::cast<bool>(declaration.attr("adaptive")),
          .calibration_f1 = nb::cast<double>(declaration.attr("calibration_f1")),
          .design_options = design_options_of(declaration),
          .ladders = [ladders = nb::cast<std::vector<Ladder>>(declaration.attr("ladders"))](
                         const DesignContext& /*context*/) { return ladders; },
          .make =
              [shared = share(nb::borrow(declaration))](const Settings& design, const DesignContext& context) {
                return std::make_shared<PythonDecoder>(shared, design, context);
              }};
}

}  // namespace

api::Caller caller_with(const nb::list& declarations) {
  api::Caller caller{.tell =
                         [](const std::string& news) {
                           const nb::gil_scoped_acquire gil;
                           nb::module_::import_("sys").attr("stderr").attr("write")(text_of("fewread: " + news + "\n"));
                         },
                     .takes_arrays = true};
  caller.parts.load_task = task_loader();
  for (const nb::handle declaration : declarations) {
    if (nb::hasattr(declaration, "layers")) {
      caller.parts.network = network_of(declaration);
      continue;
    }
    const auto name = nb::cast<std::string>(declaration.attr("name"));
    if (!caller.decoders.emplace(name, nb::cast<std::string>(declaration.attr("hash"))).second)
      refuse("there is already a method called {}. Give yours another name.", excerpt(name));
    caller.sources[name] = nb::cast<std::string>(declaration.attr("source"));
    if (nb::hasattr(declaration, "kind")) {
      add_part(declaration, caller.parts);
      continue;
    }
    caller.offer(method_of(declaration));
    const Method& method = caller.methods.back();
    for (const Ladder& ladder : method.ladders({})) {
      for (const std::string& design : ladder) method.parse_design(design);
    }
  }
  return caller;
}

}  // namespace fewread::python
