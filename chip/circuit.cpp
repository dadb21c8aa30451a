// With d the drop on a cell's driven line and v the rise on its sensed line, the cell carries g (x - d - v). Given
// the crossing lines, each line is a tridiagonal system. The two kinds of line are solved in turn, with the Chebyshev
// acceleration of a two-block iteration (Golub and Varga, Numer. Math. 3, 1961).
#include "chip/circuit.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <optional>
#include <utility>

#include "core/error.hpp"
#include "core/interrupt.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "chip/circuit.cpp"
#include <hwy/foreach_target.h>

#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace fewread::chip::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Slot = Circuit::Slot;
constexpr int kPanel = Circuit::kPanel;
constexpr hn::CappedTag<float, 16> kFloats;
constexpr int kLanes = hn::MaxLanes(kFloats);
constexpr int kVectors = kPanel / kLanes;

/// Solves one panel of lines, and leaves their voltages in `own`. The drive of a cell is by_line + by_place, and a unit
/// of current is forced through the cell at `forced_place` of the lines that `forced` marks.
void solve_panel(const Circuit::Lines& lines, int panel, const float* by_line, const float* by_place,
                 const Slot* crossing, const Slot& forced, int forced_place, float* currents, Slot* HWY_RESTRICT own) {
  const int length = lines.length;
  const Slot* conductances = &lines.conductances[size_t{1} * panel * length];
  const Slot* pivots = &lines.pivots[size_t{1} * panel * length];
  hn::Vec<decltype(kFloats)> sums[kVectors];
  for (auto& sum : sums) sum = hn::Zero(kFloats);
  // From the open end: the current that the rest of the line would send into a grounded node.
  for (int k = length - 1; k >= 0; --k) {
    if (k == forced_place) {
#pragma GCC unroll 32
      for (int v = 0; v < kVectors; ++v) sums[v] = hn::Add(sums[v], hn::Load(kFloats, forced.values + v * kLanes));
    }
#pragma GCC unroll 32
    for (int v = 0; v < kVectors; ++v) {
      const int lane = v * kLanes;
      const auto drive = hn::Add(hn::LoadU(kFloats, by_line + lane), hn::Set(kFloats, by_place[k]));
      const auto across = hn::Sub(drive, hn::Load(kFloats, crossing[k].values + lane));
      sums[v] = hn::Mul(hn::MulAdd(hn::Load(kFloats, conductances[k].values + lane), across, sums[v]),
                        hn::Load(kFloats, pivots[k].values + lane));
      hn::Store(sums[v], kFloats, own[k].values + lane);
    }
  }
#pragma GCC unroll 32
  for (int v = 0; v < kVectors; ++v) {
    hn::StoreU(sums[v], kFloats, currents + v * kLanes);
    sums[v] = hn::Zero(kFloats);
  }
  const auto segment = hn::Set(kFloats, lines.segment);
  for (int k = 0; k < length; ++k) {
#pragma GCC unroll 32
    for (int v = 0; v < kVectors; ++v) {
      float* at = own[k].values + v * kLanes;
      sums[v] = hn::MulAdd(sums[v], hn::Load(kFloats, pivots[k].values + v * kLanes),
                           hn::Mul(segment, hn::Load(kFloats, at)));
      hn::Store(sums[v], kFloats, at);
    }
  }
}

/// Moves a square of kPanel slots by `step` of the way to the transpose of another. The squares lie far apart,
/// so it also fetches the `next`.
void step_to_transpose(const Slot* from, float step, Slot* HWY_RESTRICT to, [[maybe_unused]] const Slot* next) {
#if HWY_TARGET == HWY_SCALAR
  for (int a = 0; a < kPanel; ++a) {
    for (int b = 0; b < kPanel; ++b) to[a].values[b] += step * (from[b].values[a] - to[a].values[b]);
  }
#else
  constexpr hn::Full128<float> kFour;
  for (int a = 0; a < kPanel; a += 4) {
    for (int b = 0; b < kPanel; b += 4) {
      hwy::Prefetch(next[a + b / 8].values + b % 8 * 4);
      const auto row = [&](int n) HWY_ATTR { return hn::Load(kFour, from[b + n].values + a); };
      const auto move = [&](int n, hn::Vec<decltype(kFour)> target) HWY_ATTR {
        float* at = to[a + n].values + b;
        const auto before = hn::Load(kFour, at);
        hn::Store(hn::MulAdd(hn::Set(kFour, step), hn::Sub(target, before), before), kFour, at);
      };
      const auto low01 = hn::InterleaveLower(kFour, row(0), row(1));
      const auto low23 = hn::InterleaveLower(kFour, row(2), row(3));
      const auto high01 = hn::InterleaveUpper(kFour, row(0), row(1));
      const auto high23 = hn::InterleaveUpper(kFour, row(2), row(3));
      move(0, hn::ConcatLowerLower(kFour, low23, low01));
      move(1, hn::ConcatUpperUpper(kFour, low23, low01));
      move(2, hn::ConcatLowerLower(kFour, high23, high01));
      move(3, hn::ConcatUpperUpper(kFour, high23, high01));
    }
  }
#endif
}

}  // namespace fewread::chip::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fewread::chip {

HWY_EXPORT(solve_panel);
HWY_EXPORT(step_to_transpose);

struct Circuit::State {
  /// The calling thread's own, with nothing driven. It is kept, since fresh memory costs as much as a solve.
  static State& idle(const Both<Lines>& lines) {
    static thread_local State state;
    for (const Direction d : kDirections) {
      state.drives[d].assign(size_t{kPanel} * lines[d].panels, 0);
      state.currents[d] = state.drives[d];
      state.crossing[d].assign(lines[d].pivots.size(), {});
    }
    state.panel.resize(std::max(lines.forward.length, lines.transposed.length));
    state.forced.reset();
    return state;
  }

  // Each is for the lines that are sensed in that direction.
  Both<std::vector<float>> drives;
  Both<std::vector<float>> currents;
  Both<std::vector<Slot>> crossing;  ///< the voltage that the other lines lose at each cell
  std::vector<Slot> panel;
  std::optional<Cell> forced;
};

Circuit::Circuit(const Matrix& conductances, Both<float> segments) : shape_(conductances.shape()), contraction_(1) {
  const double usual = std::accumulate(conductances.values().begin(), conductances.values().end(), 0.0) /
                       static_cast<double>(shape_.cells());
  const auto panels_for = [](int count) { return (count + kPanel - 1) / kPanel; };
  for (const Direction d : kDirections) {
    Lines& lines = lines_[d] = {panels_for(shape_.outputs(d)), kPanel * panels_for(shape_.inputs(d)), segments[d]};
    lines.conductances.resize(size_t{1} * lines.panels * lines.length);
    for (int i = 0; i < shape_.rows; ++i) {
      for (int j = 0; j < shape_.cols; ++j) {
        const Cell cell{i, j};
        lines.conductances[lines.slot(cell.output(d), cell.input(d))].values[cell.output(d) % kPanel] =
            conductances[cell];
      }
    }
    lines.pivots.resize(lines.conductances.size());
    for (int first = 0; first < shape_.outputs(d); first += kPanel) {
      Slot load{};  // of the rest of each line, over that of a segment
      for (int k = lines.length - 1; k >= 0; --k) {
        const Slot own = lines.conductances[lines.slot(first, k)];
        Slot pivot;
        for (int n = 0; n < kPanel; ++n) {
          const float sum = load.values[n] + segments[d] * own.values[n];
          load.values[n] = sum / (1 + sum);
          pivot.values[n] = 1 - load.values[n];
        }
        lines.pivots[lines.slot(first, k)] = pivot;
      }
    }
    // The slowest error is a quarter of a sine along each line.
    const double wire = std::pow(2 * std::sin(std::numbers::pi / (4 * shape_.inputs(d) + 2)), 2);
    contraction_ *= segments[d] * usual / (segments[d] * usual + wire);
  }
}

void Circuit::solve(Direction direction, State& state) const {
  constexpr double kTolerance = 2e-5;
  constexpr double kRounding = 2e-7;
  constexpr int kMostSweeps = 4000;
  const double best_rate = 2 / (1 + std::sqrt(1 - contraction_)) - 1;
  // The voltages at a forced cell settle later than the currents show.
  const double least_sweeps = state.forced ? std::log(kTolerance) / std::log(std::max(best_rate, 1e-3)) : 0;
  double step = 0;
  std::vector<float> before(state.currents[direction].size());
  double last_change = 0;
  for (int sweep = 0; sweep < kMostSweeps; ++sweep) {
    for (const Direction d : {opposite(direction), direction}) {
      step = step == 0 ? 1 : 1 / (1 - contraction_ * (sweep == 0 ? 0.5 : step / 4));
      const Lines& lines = lines_[d];
      Slot forced{};
      if (state.forced) forced.values[state.forced->output(d) % kPanel] = 1;
      for (int first = 0; first < shape_.outputs(d); first += kPanel) {
        const int place =
            state.forced && state.forced->output(d) / kPanel == first / kPanel ? state.forced->input(d) : -1;
        HWY_DYNAMIC_DISPATCH(solve_panel)(lines, first / kPanel, &state.drives[d][first],
                                          state.drives[opposite(d)].data(), &state.crossing[d][lines.slot(first, 0)],
                                          forced, place, &state.currents[d][first], state.panel.data());
        const auto square = [&](int k) {
          return &state.crossing[opposite(d)][lines_[opposite(d)].slot(std::min(k, lines.length - kPanel), first)];
        };
        for (int k = 0; k < lines.length; k += kPanel)
          HWY_DYNAMIC_DISPATCH(step_to_transpose)(&state.panel[k], static_cast<float>(step), square(k),
                                                  square(k + kPanel));
      }
    }
    double size = 0;
    double change = 0;
    for (size_t line = 0; line < before.size(); ++line) {
      const double current = state.currents[direction][line];
      size += current * current;
      change += std::pow(current - std::exchange(before[line], state.currents[direction][line]), 2);
    }
    // What is still to come is a geometric series, at the slower of the predicted and the observed rates.
    const double rate = sweep == 0 ? 1 : std::max(best_rate, std::sqrt(change / last_change));
    const double rounding = kRounding * (1 + sweep * (1 - best_rate));  // it stirs a slow iteration without end
    if (sweep >= least_sweeps &&
        std::sqrt(change) <=
            std::max(std::min(rounding, 2 * kTolerance), kTolerance * (1 - rate) / rate) * std::sqrt(size))
      return;
    last_change = change;
  }
  refuse_option("wire-ohms",
                "the wires conduct so little beside the cells that the circuit does not settle. Give less "
                "resistance, or a lower --g-max.");
}

Matrix Circuit::multiply(Direction direction, const Matrix& probes) const {
  Matrix outputs(probes.rows(), shape_.outputs(direction));
  for (int p = 0; p < probes.rows(); ++p) {
    check_interrupt();
    State& state = State::idle(lines_);
    std::ranges::copy(probes.row(p), state.drives[opposite(direction)].begin());
    solve(direction, state);
    std::copy_n(state.currents[direction].begin(), outputs.cols(), outputs.row(p).begin());
  }
  return outputs;
}

Circuit::Response Circuit::respond(Cell forced, std::span<const Cell> watched) const {
  State& state = State::idle(lines_);
  state.forced = forced;
  solve(Direction::Forward, state);
  Response response{state.currents};
  for (const Direction d : kDirections) response.currents[d].resize(shape_.outputs(d));
  for (const Cell cell : watched) {
    float& voltage = response.voltages.emplace_back(0);
    for (const Direction d : kDirections)
      voltage -= state.crossing[d][lines_[d].slot(cell.output(d), cell.input(d))].values[cell.output(d) % kPanel];
  }
  return response;
}

Matrix Circuit::reach() const {
  Matrix shares(shape_, 1);
  for (const Direction d : kDirections) {
    for (int line = 0; line < shape_.outputs(d); ++line) {
      float left = 1;
      for (int k = 0; k < shape_.inputs(d); ++k)
        shares[Cell::at(d, line, k)] *= left *= lines_[d].pivots[lines_[d].slot(line, k)].values[line % kPanel];
    }
  }
  return shares;
}

}  // namespace fewread::chip
#endif
