#pragma once

#include <optional>
#include <vector>

#include "chip/device_law.hpp"
#include "core/matrix.hpp"

namespace fewread::chip {

/// How devices lie around their targets at one time after programming. Conductances are in uS.
struct DeviceTable {
  double time = 0;
  std::vector<float> targets;  ///< rising
  std::vector<float> scores;   ///< rising values of a standard normal variable
  Matrix shifts;               ///< for each target and score, that quantile of the conductance less the target
  /// Of a device's score with its score at the first time; none for steps that are independent of each other.
  std::optional<float> correlation;

  /// Linear in both. Beyond the targets it stays level, and beyond the scores it goes straight on.
  float shift(float target, float score) const;
};

/// A law that is given as tables. Quantiles are linear in ln(1 + time / 1 s) between the tables, and after the last.
class TableLaw final : public DeviceLaw {
 public:
  /// The tables must be in order of time. The first is also that of every earlier age.
  TableLaw(std::vector<DeviceTable> tables, float low, float high);

  void program(In targets, In z, Out programmed) const override;
  void drift(const Written& devices, double age, Out held) const override;

  const std::vector<DeviceTable>& tables() const { return tables_; }
  /// As a device file.
  std::string yaml() const;

 private:
  std::vector<DeviceTable> tables_;
};

}  // namespace fewread::chip
