#include "repair/upkeep.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace fewread::repair {
namespace {

/// As a share of the largest weight. A write would bring more error than it took away.
constexpr float kNegligibleError = 0.02F;
/// A patch holds a weight and a rail, and a row a gain, in 16 bits each.
constexpr int kNumberBytes = 2;

}  // namespace

Upkeep::Upkeep(std::shared_ptr<const chip::Blueprint> believed, Repairs repairs, Stakes stakes)
    : tile_(std::move(believed)),
      repairs_(repairs),
      stakes_(std::move(stakes)),
      wanted_(tile_.blueprint().weights().unpacked()),
      aims_(wanted_),
      rows_written_(wanted_.rows()) {}

void Upkeep::learn(Cell cell, const StuckMode& mode) {
  tile_.set_stuck(cell, mode);
  pending_.insert(cell);
}

void Upkeep::learn(const Located& found, std::span<const Both<Matrix>> reach) {
  const chip::Rails rails = tile_.blueprint().rails();
  const PlaneValues held = tile_.expected(found.cell);
  // Separate slices are stacked in the model, and have much the same wires.
  const auto let_through = [&](const StuckMode& mode) {
    return mode.scale * (reach.empty() ? 1 : reach[mode.plane % reach.size()].forward[found.cell]);
  };
  StuckMode mode = tile_.stuck(found.cell);
  if (mode.scale == 0) {
    mode = std::ranges::min(tile_.code().modes(), {}, [&](const StuckMode& candidate) {
      const bool high = candidate.rail == rails.high;
      return std::pair(
          found.plane.value_or(candidate.plane) != candidate.plane || found.stuck_high.value_or(high) != high,
          std::abs(let_through(candidate) * (candidate.rail - held[candidate.plane]) - found.deviation));
    });
    // The measured deviation is kept, so that a healthy cell which merely strayed is brought back and no further.
    if (found.deviation != 0) mode.rail = held[mode.plane];
  }
  mode.rail += found.deviation / let_through(mode);
  learn(found.cell, mode);
}

void Upkeep::forget(Cell cell) {
  tile_.set_stuck(cell, kHealthy);
  patched_.erase(cell);
  pending_.insert(cell);
}

Upkeep::Outlook Upkeep::outlook(double row_age, double serve_at) const {
  return {tile_.drift(serve_at), tile_.code().of_weights(tile_.drift(serve_at)),
          tile_.code().of_weights(tile_.drift(row_age + serve_at))};
}

float Upkeep::plan_cell(Cell cell, float aim, const Outlook& ahead, PlaneValues& values) const {
  const CellCode& code = tile_.code();
  const StuckMode& stuck = tile_.stuck(cell);
  if (stuck.scale == 0) {
    code.encode(ahead.weights.undo(ahead.row(aim)), values);
  } else if (patched_.contains(cell)) {
    values.fill(code.range().low);  // where devices err least
    return aim;
  } else if (repairs_.partner) {
    code.solve(ahead.row(aim), stuck, ahead.devices, values);
  } else {
    code.encode(wanted_[cell], values);
  }
  return ahead.row.undo(code.weight(values, stuck, ahead.devices));
}

chip::Rails Upkeep::options(Cell cell, const Outlook& ahead) const {
  const float top = tile_.blueprint().top();
  const StuckMode& stuck = tile_.stuck(cell);
  if (stuck.scale == 0) return {-top, top};
  const CellCode& code = tile_.code();
  PlaneValues values;
  if (repairs_.partner && !tile_.blueprint().layout().sliced()) {
    const chip::Rails reach = code.reach(stuck, ahead.devices);
    return {ahead.row.undo(reach.low), ahead.row.undo(reach.high)};
  }
  // Slices leave gaps, so there the nearest weight stands.
  repairs_.partner ? code.solve(ahead.row(wanted_[cell]), stuck, ahead.devices, values)
                   : code.encode(wanted_[cell], values);
  const float only = ahead.row.undo(code.weight(values, stuck, ahead.devices));
  return {only, only};
}

/// The table goes to the cells whose error would do the most harm after the other repairs. A partner errs too.
void Upkeep::choose_patches(double serve_at, bool whole) {
  const InputMetric& inputs = stakes_.inputs();
  const std::span<const float> outputs = stakes_.outputs();
  const std::vector<float>& scales = tile_.blueprint().output_scales();
  const float partner_variance = tile_.relative_variance(serve_at);
  const float negligible = kNegligibleError * tile_.blueprint().top();
  std::vector<std::pair<float, Cell>> harms;
  for (const auto& [cell, stuck] : tile_.stuck()) {
    const Outlook ahead = outlook(whole || repairs_.rebalance ? 0 : tile_.now() - rows_written_[cell.row], serve_at);
    PlaneValues plain;
    tile_.code().encode(wanted_[cell], plain);
    const Affine of_row = tile_.drift((whole ? 0 : tile_.now() - rows_written_[cell.row]) + serve_at);
    const float error = tile_.code().of_weights(of_row).undo(tile_.code().weight(plain, stuck, of_row)) - wanted_[cell];
    if (std::abs(error) < negligible && !patched_.contains(cell)) continue;
    const auto [low, high] = options(cell, ahead);
    const float lack = std::clamp(wanted_[cell], low, high) - wanted_[cell];
    const float harm = lack * lack * (repairs_.rebalance ? inputs.harm_left(cell.col) : inputs.harm(cell.col)) +
                       (repairs_.partner ? partner_variance * error * error * inputs.harm(cell.col) : 0);
    const float scale = scales.empty() ? 1 : scales[cell.row];
    harms.emplace_back(harm * scale * scale * outputs[cell.row], cell);
  }
  std::ranges::sort(harms, std::greater());
  harms.resize(std::min<size_t>(harms.size(), repairs_.patches));
  std::set<Cell> chosen;
  for (const auto& [harm, cell] : harms) chosen.insert(cell);
  std::ranges::set_difference(patched_, chosen, std::inserter(pending_, pending_.end()));
  patched_ = std::move(chosen);
}

void Upkeep::rebalance(int row, const Outlook& ahead) {
  const float top = tile_.blueprint().top();
  std::vector<float> low(wanted_.cols(), -top);
  std::vector<float> high(wanted_.cols(), top);
  const StuckDevices& stuck = tile_.stuck();
  const auto first = stuck.lower_bound({row, 0});
  const auto end = stuck.lower_bound({row + 1, 0});
  if (first == end) return;
  for (auto own = first; own != end; ++own) {
    if (patched_.contains(own->first)) continue;
    const chip::Rails range = options(own->first, ahead);
    std::tie(low[own->first.col], high[own->first.col]) = std::pair(range.low, range.high);
  }
  std::ranges::copy(stakes_.inputs().nearest(wanted_.row(row), low, high), aims_.row(row).begin());
}

void Upkeep::write_plainly(Writer& writer, std::span<const Cell> cells,
                           const std::function<Outlook(int row)>& outlook_of) {
  Matrix values(tile_.code().planes(), static_cast<int>(cells.size()));
  Outlook ahead;
  PlaneValues own;
  for (int n = 0; n < values.cols(); ++n) {
    if (n == 0 || cells[n].row != cells[n - 1].row) ahead = outlook_of(cells[n].row);
    plan_cell(cells[n], aims_[cells[n]], ahead, own);
    for (int plane = 0; plane < values.rows(); ++plane) values(plane, n) = own[plane];
  }
  tile_.write(writer, cells, values);
}

std::vector<Cell> Upkeep::repair(Reader& reader, Writer& writer, double serve_at, bool whole) {
  if (repairs_.patch && (whole || !pending_.empty())) choose_patches(serve_at, whole);
  serve_at_ = serve_at;
  std::vector<Cell> wrong;
  for (const Cell cell : std::exchange(pending_, {})) {
    const Affine of_row = outlook(tile_.now() - rows_written_[cell.row], serve_at).row;
    const float error = of_row.undo(tile_.expected_weight(cell, serve_at)) - aims_[cell];
    if (!patched_.contains(cell) && std::abs(error) > kNegligibleError * tile_.blueprint().top()) wrong.push_back(cell);
  }
  if (!whole && !repairs_.rebalance) {
    if (!repairs_.partner) return {};
    write_plainly(writer, wrong, [&](int row) { return outlook(tile_.now() - rows_written_[row], serve_at); });
    return wrong;
  }

  const Outlook ahead = outlook(0, serve_at);
  std::vector<int> rows;
  std::vector<Cell> cells;
  for (int row = 0; row < wanted_.rows(); ++row) {
    if (!whole && !std::ranges::binary_search(wrong, row, {}, &Cell::row)) continue;
    rows.push_back(row);
    rows_written_[row] = tile_.now();
    std::ranges::copy(wanted_.row(row), aims_.row(row).begin());
    if (repairs_.rebalance) rebalance(row, ahead);
    for (int col = 0; col < wanted_.cols(); ++col) cells.push_back({row, col});
  }
  if (whole) tile_written_ = tile_.now();
  // Behind wires, a cell's read depends on what the others hold, so feedback starts from a tile that is written.
  const chip::Wires& wires = tile_.blueprint().chip().wires;
  if (!repairs_.feedback || wires.solved() || wires.ir_drop > 0)
    write_plainly(writer, cells, [&](int) { return ahead; });
  if (repairs_.feedback && !rows.empty()) write_with_feedback(reader, writer, rows, ahead);
  return cells;
}

DigitalPart Upkeep::digital() const {
  const Affine of_tile = drift();
  DigitalPart part;
  if (tile_.blueprint().chip().devices.change_with_time() && std::ranges::max(rows_written_) > tile_written_) {
    for (const double written : rows_written_) {
      const Affine own = tile_.code().of_weights(tile_.drift(tile_.now() - written));
      part.rows.push_back({of_tile.gain / own.gain, of_tile(own.undo(0))});
    }
  }
  for (const Cell cell : patched_) {
    const Affine of_row = part.rows.empty() ? Affine{} : part.rows[cell.row];
    part.patches.push_back({cell, of_tile(aims_[cell]) - of_row(tile_.expected_weight(cell))});
  }
  return part;
}

bool Upkeep::makes_up_for(Cell cell, float within) const {
  if (tile_.stuck(cell).scale == 0) return false;
  if (patched_.contains(cell) || repairs_.rebalance) return true;
  const Affine of_row = outlook(tile_.now() - rows_written_[cell.row], serve_at_).row;
  return repairs_.partner && std::abs(of_row.undo(tile_.expected_weight(cell, serve_at_)) - wanted_[cell]) < within;
}

double Upkeep::bytes() const {
  const auto address_bytes = (std::bit_width(static_cast<std::uint64_t>(wanted_.shape().cells() - 1)) + 7) / 8;
  const bool row_gains = repairs_.rebalance && !repairs_.refresh && tile_.blueprint().chip().devices.change_with_time();
  return static_cast<double>(patched_.size() * (address_bytes + 2 * kNumberBytes)) +
         (row_gains ? wanted_.rows() * kNumberBytes : 0);
}

}  // namespace fewread::repair
