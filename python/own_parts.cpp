// Device laws, fault patterns and drift corrections that are written in Python.
#include "core/interrupt.hpp"
#include "python/bindings.hpp"
#include "python/readers.hpp"

namespace fewread::python {
namespace {

nb::object row_of(std::span<const float> values) {
  return array_of({{1, static_cast<int>(values.size())}, {values.begin(), values.end()}});
}

/// Python has checked the number of values.
void copy_from(const nb::object& array, std::span<float> values) {
  std::copy_n(nb::cast<Array<float>>(array).data(), values.size(), values.begin());
}

class PythonLaw final : public chip::DeviceLaw {
 public:
  explicit PythonLaw(SharedObject declaration) : declaration_(std::move(declaration)) {
    const nb::gil_scoped_acquire gil;
    name = nb::cast<std::string>(declaration_->attr("name"));
    std::tie(g_min, g_max, first_read, flickers) =
        nb::cast<std::tuple<float, float, double, bool>>(declaration_->attr("constants"));
  }

  void program(In targets, In z, Out programmed) const override {
    const nb::gil_scoped_acquire gil;
    check_interrupt();
    copy_from(declaration_->attr("call")("program", row_of(targets), row_of(z)), programmed);
  }
  void drift(const Written& devices, double age, Out held) const override {
    const nb::gil_scoped_acquire gil;
    copy_from(declaration_->attr("call")("drift", row_of(devices.targets), row_of(devices.programmed),
                                         row_of(devices.z_drift), age),
              held);
  }
  void flicker(In programmed, double age, Out shares) const override {
    const nb::gil_scoped_acquire gil;
    copy_from(declaration_->attr("call")("flicker", row_of(programmed), age), shares);
  }

 private:
  SharedObject declaration_;
};

std::vector<chip::PlacedFault> place_faults(const SharedObject& declaration, Shape shape, int count, Stream stream) {
  const nb::gil_scoped_acquire gil;
  check_interrupt();
  using Placed = std::tuple<int, int, std::optional<bool>, std::optional<int>>;
  return each<chip::PlacedFault>(
      nb::cast<std::vector<Placed>>(declaration->attr("call")(shape.rows, shape.cols, count, stream.key())),
      [](const Placed& fault) {
        const auto& [row, col, high, device] = fault;
        return chip::PlacedFault{{row, col}, high, device};
      });
}

class PythonCorrector final : public drift::Corrector {
 public:
  PythonCorrector(SharedObject declaration, const drift::Programming& at) : declaration_(std::move(declaration)) {
    const nb::gil_scoped_acquire gil;
    const Loan reader{ReaderHandle(at.reader)};
    instance_ = share(
        declaration_->attr("prepare")(at.design, reader.object(), array_of(at.targets), at.reads, at.stream.key()));
  }

  drift::Correction correct(Reader& of_tile, const drift::OracleError& /*oracle*/) const override {
    const nb::gil_scoped_acquire gil;
    check_interrupt();
    const Loan reader{ReaderHandle(of_tile)};
    const nb::object found = declaration_->attr("correct")(*instance_, reader.object());
    const auto list = [&](int part) { return nb::cast<std::vector<float>>(found[part]); };
    return {.passes = {{list(0), list(1)}},
            .patch = matrix_of(nb::cast<Array<float>>(found[3])),
            .directions = matrix_of(nb::cast<Array<float>>(found[4])),
            .bias = list(2)};
  }

 private:
  SharedObject declaration_;
  SharedObject instance_;
};

}  // namespace

void add_part(nb::handle declaration, api::OwnParts& parts) {
  const auto kind = nb::cast<std::string>(declaration.attr("kind"));
  const auto name = nb::cast<std::string>(declaration.attr("name"));
  const SharedObject shared = share(nb::borrow(declaration));
  if (kind == "law") {
    parts.devices.push_back({name, "", [shared, name](const std::string& /*builtin*/, const std::string& own) {
                               if (!own.empty())
                                 refuse_option("device", "{} is a class, and takes no file. Leave this out.", name);
                               return std::make_shared<PythonLaw>(shared);
                             }});
  } else if (kind == "pattern") {
    parts.patterns.push_back({name, std::bind_front(place_faults, shared)});
  } else {
    parts.corrections.push_back(
        {.name = name,
         .transposed = nb::cast<bool>(declaration.attr("transposed")),
         .prepare = [shared](const drift::Programming& at) { return std::make_unique<PythonCorrector>(shared, at); },
         .designs = nb::cast<std::vector<std::string>>(declaration.attr("designs"))});
  }
}

}  // namespace fewread::python
