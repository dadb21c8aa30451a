// A study's tables and charts on a page.
#pragma once

#include "report/chart.hpp"
#include "report/layout.hpp"
#include "report/page.hpp"

namespace fewread::report::html {

/// Tables of more than a few screens are folded away.
Html layout(const Layout& layout);

/// The panels flow in as many columns as the page has room for, so that they stay legible on a phone.
Html chart(const Chart& chart);

}  // namespace fewread::report::html
