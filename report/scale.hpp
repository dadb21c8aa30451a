#pragma once

#include <string>
#include <vector>

#include "report/chart.hpp"

namespace fewread::report {

/// The smallest of 1, 2 and 5 times a power of ten that is at least `least`.
double round_step(double least);

/// The range of an axis, and its ticks.
class Scale {
 public:
  /// An end that the axis leaves open is set a little beyond the values that it can show.
  Scale(const Axis& axis, const std::vector<double>& values);

  /// Finite, and positive on a logarithmic axis.
  bool shows(double value) const;
  /// 0 at the low end and 1 at the high end.
  double share(double value) const;
  /// Round values within the range, in rising order: at most `most`, which must be 3 or more.
  std::vector<Tick> ticks(int most) const;

 private:
  double position(double value) const;

  bool logarithmic_;
  double low_ = 0;  ///< both ends are in decades on a logarithmic axis
  double high_ = 1;
};

}  // namespace fewread::report
