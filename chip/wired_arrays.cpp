#include "chip/wired_arrays.hpp"

#include <Eigen/LU>
#include <numeric>

#include "core/lists.hpp"
#include "core/vector_math.hpp"

namespace fewread::chip {
namespace {

/// Adds `sign` times what changed conductances D add to a circuit's matrix. They carry the extra currents
/// J = D (B x + Z J), where Z holds the voltage on each per unit forced through another. By reciprocity, B holds the
/// currents that those units draw from the inputs. With A the same at the outputs, the change is A (1 - D Z)^-1 D B.
void add_changes(const Circuit& circuit, const std::vector<Change>& changes, float sign, Matrix& effective) {
  const auto count = std::ssize(changes);
  if (count == 0) return;
  const auto cells = each<Cell>(changes, &Change::cell);
  std::vector<Circuit::Response> responses;
  Eigen::MatrixXf coupling = Eigen::MatrixXf::Identity(count, count);
  for (int k = 0; k < count; ++k) {
    responses.push_back(circuit.respond(cells[k], cells));
    for (int m = 0; m < count; ++m) coupling(m, k) -= sign * changes[m].by * responses[k].voltages[m];
  }
  const Eigen::MatrixXf inverse = coupling.inverse();
  for (int k = 0; k < count; ++k) {
    std::vector<float> per_input(effective.cols());
    for (int m = 0; m < count; ++m)
      add_scaled(per_input, inverse(k, m) * changes[m].by, responses[m].currents.transposed);
    for (int row = 0; row < effective.rows(); ++row)
      add_scaled(effective.row(row), responses[k].currents.forward[row], per_input);
  }
}

float sign_of(size_t plane) { return plane == 0 ? 1 : -1; }

}  // namespace

WiredArrays::WiredArrays(std::shared_ptr<const WiredArrays> healthy, std::vector<Change> changes)
    : wiring_{healthy->wiring_.zero, healthy->wiring_.segments},
      healthy_(std::move(healthy)),
      changes_(std::move(changes)) {}

const std::vector<Circuit>& WiredArrays::circuits() const {
  std::call_once(factored_, [this] {
    for (size_t plane = 0; plane < base().planes_.size(); ++plane) {
      Matrix conductances = base().planes_[plane];
      for (const Change& change : changes_)
        conductances[change.cell] += change.plane == plane ? sign_of(plane) * change.by : 0;
      for (float& value : conductances.values()) value = std::max(value + wiring_.zero, 0.0F);
      circuits_.emplace_back(conductances, wiring_.segments);
    }
  });
  return circuits_;
}

Matrix WiredArrays::solve(Direction direction, const Matrix& probes) const {
  Matrix outputs = circuits()[0].multiply(direction, probes);
  if (circuits().size() > 1) return outputs -= circuits()[1].multiply(direction, probes);
  for (int p = 0; p < probes.rows(); ++p) {
    const auto offset = static_cast<float>(wiring_.zero * std::reduce(probes.row(p).begin(), probes.row(p).end(), 0.0));
    for (float& output : outputs.row(p)) output -= offset;
  }
  return outputs;
}

const PackedMatrix& WiredArrays::effective() const {
  std::call_once(solved_, [this] {
    Matrix matrix;
    if (updates()) {
      matrix = healthy_->effective().unpacked();
      for (size_t plane = 0; plane < healthy_->planes_.size(); ++plane) {
        std::vector<Change> own = changes_;
        std::erase_if(own, [&](const Change& change) { return change.plane != plane; });
        add_changes(healthy_->circuits()[plane], own, sign_of(plane), matrix);
      }
    } else {
      Matrix one_hot(narrower(), narrower());
      for (int line = 0; line < narrower(); ++line) one_hot(line, line) = 1;
      matrix = narrower() == shape().rows ? solve(Direction::Transposed, one_hot)
                                          : solve(Direction::Forward, one_hot).transposed();
    }
    effective_ = std::make_unique<PackedMatrix>(matrix);
  });
  return *effective_;
}

Matrix WiredArrays::multiply(Direction direction, const Matrix& probes, std::int64_t earlier) const {
  const std::int64_t solves = wiring_.much_read ? 0 : updates() ? std::ssize(changes_) / 4 : narrower();
  return earlier + probes.rows() >= solves ? effective().multiply(direction, probes) : solve(direction, probes);
}

std::vector<Both<Matrix>> WiredArrays::reach() const {
  return each<Both<Matrix>>(circuits(), [](const Circuit& circuit) {
    const Matrix shares = circuit.reach();
    return Both<Matrix>{shares, shares.transposed()};
  });
}

}  // namespace fewread::chip
