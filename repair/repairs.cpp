#include "repair/repairs.hpp"

#include <algorithm>
#include <array>

#include "core/error.hpp"
#include "core/text.hpp"

namespace fewread::repair {
namespace {

struct Named {
  const char* name;
  bool Repairs::* chosen;
};

constexpr std::array<Named, 5> kRepairs{{{"spares", &Repairs::spares},
                                         {"partner", &Repairs::partner},
                                         {"patch", &Repairs::patch},
                                         {"rebalance", &Repairs::rebalance},
                                         {"refresh", &Repairs::refresh}}};

}  // namespace

Repairs Repairs::parse(const std::string& text) {
  Repairs repairs;
  if (text == "none") return repairs;
  for (const std::string& name : split(text, '+')) {
    if (name == "none") refuse_option("repairs", "none cannot be joined to a repair. Put a comma between the two.");
    const auto* found = std::ranges::find(kRepairs, name, &Named::name);
    if (found == kRepairs.end()) {
      refuse_option("repairs", "{} is not a repair. {}", excerpt(name),
                    suggest(name, joined<std::string>({{"none"}, each<std::string>(kRepairs, &Named::name)})));
    }
    repairs.*found->chosen = true;
  }
  return repairs;
}

std::string Repairs::name() const {
  std::vector<std::string> names;
  for (const auto& [name, chosen] : kRepairs) {
    if (this->*chosen) names.emplace_back(name);
  }
  return names.empty() ? "none" : join(names, "+");
}

}  // namespace fewread::repair
