#pragma once

#include "chip/devices/table.hpp"
#include "core/table.hpp"
#include "report/chart.hpp"
#include "studies/fit_device/measurements.hpp"

namespace fewread::studies {

struct DeviceFit {
  std::shared_ptr<const chip::TableLaw> law;
  /// For each time: the spread and the tail of the measurements, and of the law at the same targets.
  Table comparison;
  report::Chart chart;
};

/// Tabulates the quantiles of the devices' departures from their targets, in bins of like targets at each time. It
/// assumes no form, so heavy and lopsided tails carry over. The targets give the range.
DeviceFit fit_device(const std::vector<MeasuredDevice>& measurements);

}  // namespace fewread::studies
