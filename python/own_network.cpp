// A network that Python holds, from a declaration of fewread/_network.py.
#include "core/interrupt.hpp"
#include "python/bindings.hpp"

namespace fewread::python {
namespace {

class PythonNetwork final : public studies::Network {
 public:
  explicit PythonNetwork(nb::handle declaration) : declaration_(share(nb::borrow(declaration))) {
    name = nb::cast<std::string>(declaration.attr("name"));
    for (const auto& [layer, rows, cols, digital, positions] :
         nb::cast<std::vector<std::tuple<std::string, int, int, std::string, double>>>(declaration.attr("layers")))
      layers.push_back({layer, {rows, cols}, digital, positions});
    if (const auto given = nb::cast<std::optional<std::tuple<std::string, bool, bool>>>(declaration.attr("scoring")))
      scoring = studies::ScoreKind{std::get<0>(*given), std::get<1>(*given), std::get<2>(*given)};
    calibrated = nb::cast<bool>(declaration.attr("calibrated"));
    only_collects = nb::cast<bool>(declaration.attr("only_collects"));
    files = nb::cast<std::vector<std::string>>(declaration.attr("files"));
    frozen = nb::cast<TextMap>(declaration.attr("frozen"));
  }

  Matrix weights(int layer) const override {
    const nb::gil_scoped_acquire gil;
    return matrix_of(nb::cast<Array<float>>(declaration_->attr("weights")(layer)));
  }

  std::vector<nn::InputMoments> input_moments(const std::vector<nn::Placement>& tiles) const override {
    const nb::gil_scoped_acquire gil;
    const auto blocks = each<std::tuple<int, int, int>>(
        tiles, [](const nn::Placement& tile) { return std::tuple(tile.layer, tile.corner.col, tile.shape.cols); });
    std::vector<nn::InputMoments> all;
    for (const nb::handle own : declaration_->attr("moments")(blocks)) {
      all.push_back(own.is_none() ? nn::InputMoments{}
                                  : nn::InputMoments{nb::cast<std::vector<float>>(own[0]),
                                                     matrix_of(nb::cast<Array<float>>(own[1]))});
    }
    return all;
  }

  std::vector<std::vector<float>> output_harms() const override {
    const nb::gil_scoped_acquire gil;
    return nb::cast<std::vector<std::vector<float>>>(declaration_->attr("harms")());
  }

  studies::Scores score(const studies::ActingLayers& acting, size_t /*slice*/) const override {
    const nb::gil_scoped_acquire gil;
    check_interrupt();
    nb::dict arrays;
    for (int layer = 0; layer < std::ssize(layers); ++layer) {
      if (!layers[layer].digital.empty()) continue;
      const studies::Acting own = acting(layer);
      arrays[nb::int_(layer)] = nb::make_tuple(array_of(own.weights), own.bias);
    }
    return nb::cast<studies::Scores>(declaration_->attr("score")(arrays));
  }

 private:
  SharedObject declaration_;
};

}  // namespace

std::shared_ptr<const studies::Network> network_of(nb::handle declaration) {
  return std::make_shared<PythonNetwork>(declaration);
}

decltype(api::OwnParts::load_task) task_loader() {
  // A study is planned more than once, and so is each point of a sweep.
  using Loaded = std::map<api::ReadyTask, std::shared_ptr<const studies::Network>>;
  return [loaded = std::make_shared<Loaded>()](const api::ReadyTask& task) {
    std::shared_ptr<const studies::Network>& network = (*loaded)[task];
    if (network) return network;
    const nb::gil_scoped_acquire gil;
    return network = network_of(nb::module_::import_("fewread._network")
                                    .attr("ready_task")(task.model, task.task, task.data, task.analog, task.samples));
  };
}

}  // namespace fewread::python
