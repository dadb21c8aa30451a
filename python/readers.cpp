#include "python/readers.hpp"

#include "python/bindings.hpp"

namespace fewread::python {
namespace {

class FunctionReader final : public Reader {
 public:
  FunctionReader(nb::object function, Shape shape, bool forward_only)
      : Reader(shape, forward_only), function_(share(std::move(function))) {}

 private:
  Matrix measure(Direction direction, const Matrix& probes, int repeats) override {
    const nb::gil_scoped_acquire gil;
    return matrix_of(nb::cast<Array<float>>((*function_)(name_of(direction), array_of(probes), repeats)));
  }

  SharedObject function_;
};

ReaderHandle function_reader(nb::object measure, int rows, int cols, bool forward_only) {
  if (std::min(rows, cols) < 2 || std::max(rows, cols) > kMaxLines)
    refuse("a tile of {} x {} is not possible. Give 2 to {} lines each way.", rows, cols, kMaxLines);
  return ReaderHandle(std::make_shared<FunctionReader>(std::move(measure), Shape{rows, cols}, forward_only));
}

nb::tuple read_both(const ReaderHandle& reader, const Array<float>& forward, const Array<float>& transposed,
                    int repeats) {
  const Readings readings = read_all(reader.get(), {matrix_of(forward), matrix_of(transposed)}, repeats);
  return nb::make_tuple(array_of(readings.probes.forward), array_of(readings.outputs.forward),
                        array_of(readings.probes.transposed), array_of(readings.outputs.transposed));
}

nb::object expected_outputs(const ReferenceHandle& handle, const std::string& name, const Array<float>& given) {
  const Reference& reference = handle.get();
  const Direction direction = direction_named(name);
  const Matrix probes = matrix_of(given);
  if (probes.rows() == 0) return array_of({0, reference.shape().outputs(direction)});
  if (probes.cols() != reference.shape().inputs(direction)) {
    refuse("a {} probe has {} entries, but the tile has {} lines to drive.", name, probes.cols(),
           reference.shape().inputs(direction));
  }
  return array_of(reference.expected(direction, probes));
}

nb::list stuck_modes(const ReferenceHandle& reference) {
  const CellModel& cells = reference.get().cells();
  Matrix deviations(reference.get().shape());
  nb::list modes;
  for (const StuckMode& mode : cells.modes) {
    for (int row = 0; row < deviations.rows(); ++row) {
      for (int col = 0; col < deviations.cols(); ++col) deviations(row, col) = cells.deviation(mode, {row, col});
    }
    modes.append(nb::make_tuple(mode.share, array_of(deviations)));
  }
  return modes;
}

template <typename T>
std::pair<int, int> shape_of(const T& handle) {
  return {handle.get().shape().rows, handle.get().shape().cols};
}

}  // namespace

void bind_readers(nb::module_& module) {
  nb::class_<ReaderHandle>(module, "Reader")
      .def("shape", shape_of<ReaderHandle>)
      .def("forward_only", [](const ReaderHandle& reader) { return reader.get().forward_only(); })
      .def("reads", [](const ReaderHandle& reader) { return reader.get().reads(); })
      .def("range",
           [](const ReaderHandle& reader, const std::string& direction) {
             const OutputRange range = reader.get().range(direction_named(direction));
             return std::tuple(range.limit, range.step, range.input_step);
           })
      .def("read",
           [](const ReaderHandle& reader, const std::string& direction, const Array<float>& probes, int repeats) {
             return array_of(reader.get().read(direction_named(direction), matrix_of(probes), repeats));
           })
      .def("read_all", read_both);
  module.def("function_reader", function_reader);

  nb::class_<ReferenceHandle>(module, "Reference")
      .def("shape", shape_of<ReferenceHandle>)
      .def("top", [](const ReferenceHandle& reference) { return reference.get().top(); })
      .def("spread", [](const ReferenceHandle& reference) { return reference.get().spread(); })
      .def("measured", [](const ReferenceHandle& reference) { return reference.get().measured(); })
      .def("expected", expected_outputs)
      .def("stuck_modes", stuck_modes);
}

}  // namespace fewread::python
