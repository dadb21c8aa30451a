#include "health/screen/compute_probe.hpp"

#include <algorithm>

#include "core/interrupt.hpp"
#include "core/quantities.hpp"
#include "core/text.hpp"
#include "gpu/device.hpp"
#include "health/screen/operands.hpp"

namespace fewread::health {
namespace {

constexpr size_t kListedPerRun = 16;
/// At this depth an int8 sum stays below 2^24, and g is about 1% on the coarsest tensor core.
constexpr int kMaxProductSide = 65536;
constexpr std::int64_t kMaxProductCells = std::int64_t{1} << 28;
constexpr const char* kCpuShapes = "256x256x256,1024x1024x1024,32x1024x2752";
constexpr const char* kGpuShapes = "1024x1024x1024,4096x4096x4096,32x4096x11008";

struct Flip {
  std::uint64_t index;
  int bit;
};

/// One shape in one type, on the device.
class ComputeStep {
 public:
  ComputeStep(DigitalDevice& device, const ComputePlan& plan, ProductShape shape, NumberType type, Stream random)
      : device_(device),
        shape_(shape),
        type_(type),
        count_(static_cast<size_t>(shape.rows) * shape.cols),
        bytes_(whole_pages(count_ * result_bytes(type))),
        bound_(type == NumberType::Int8 ? SumBound{0, "exact"} : device.bound(type, shape.depth)) {
    const Matrix a = draw_operand(type, {shape.rows, shape.depth}, random.child("a"), plan.threads);
    const Matrix b = draw_operand(type, {shape.cols, shape.depth}, random.child("b"), plan.threads);
    product_ = device.load(type, a, b);
    result_ = device.allocate(bytes_);
    first_result_ = device.allocate(bytes_);
    const Expectation expected = expect_product(type, a, b, bound_.growth, plan.threads);
    reference_ = upload(expected.reference);
    tolerance_ = upload(expected.tolerance);
    Draws draws(random.child("flips"));
    for (const std::int64_t run : draws.distinct(plan.inject, plan.repeats - 1)) {
      flips_[run + 1] = {static_cast<std::uint64_t>(draws.below(static_cast<std::int64_t>(count_))),
                         static_cast<int>(draws.below(8L * result_bytes(type)))};
    }
  }

  std::int64_t runs() const { return runs_; }

  void run_once(OcpWriter& stream) {
    void* result = runs_ == 0 ? first_result_.get() : result_.get();
    // NaN in every float type, and past any int8 sum: a product that leaves the last run's values there cannot pass.
    device_.write({static_cast<Quad*>(result), bytes_ / sizeof(Quad), {0x7FFF7FFF, false}});
    product_(result);
    const auto flip = flips_.find(runs_);
    if (flip != flips_.end()) device_.flip(result, flip->second.index * 8 * result_bytes(type_) + flip->second.bit);
    BadValues found = device_.check({result, first_result_.get(), static_cast<const double*>(reference_.get()),
                                     static_cast<const double*>(tolerance_.get()), count_, type_});
    differing_runs_ += found.differing > 0 ? 1 : 0;
    runs_outside_ += found.outside_bound > 0 ? 1 : 0;
    differing_elements_ += found.differing;
    elements_outside_ += found.outside_bound;
    if (flip != flips_.end()) score(flip->second, found);
    list(found.listed, stream);
    ++runs_;
  }

  void conclude(double seconds, OcpWriter& stream) const {
    const auto none = flips_.empty() ? std::optional<OcpValue>(0) : std::nullopt;
    stream.measure("runs", runs_);
    stream.measure("seconds", seconds, "s");
    stream.measure("error_growth", bound_.growth, "", std::nullopt, {{"basis", bound_.basis}});
    stream.measure("differing_runs", differing_runs_, "", none);
    stream.measure("runs_outside_bound", runs_outside_, "", none);
    stream.measure("differing_elements", differing_elements_, "", none);
    stream.measure("elements_outside_bound", elements_outside_, "", none);
    if (flips_.empty()) {
      return stream.conclude_step(
          compute_verdict(runs_, differing_runs_, runs_outside_),
          fmt::format("{} runs: {} differ from run 0, {} outside the bound", runs_, differing_runs_, runs_outside_));
    }
    const std::int64_t others = differing_elements_ - caught_ + elements_outside_ - caught_by_bound_;
    stream.measure("injected", std::ssize(flips_));
    stream.measure("caught", caught_);
    stream.measure("caught_by_bound", caught_by_bound_);
    stream.measure("other_alarms", others, "", 0);
    stream.conclude_step(self_test_verdict(std::ssize(flips_), caught_, others),
                         fmt::format("{} of {} flips caught, {} by the bound alone; {} other alarms", caught_,
                                     flips_.size(), caught_by_bound_, others));
  }

 private:
  DigitalDevice::Memory upload(const std::vector<double>& values) {
    DigitalDevice::Memory memory = device_.allocate(values.size() * sizeof(double));
    device_.copy(memory.get(), values.data(), values.size() * sizeof(double));
    return memory;
  }

  void score(const Flip& flip, const BadValues& found) {
    const auto at = std::ranges::find(found.listed, flip.index, &BadValue::index);
    if (at == found.listed.end() || at->mask != 1U << flip.bit) return;
    ++caught_;
    caught_by_bound_ += at->outside_bound ? 1 : 0;
  }

  void list(std::vector<BadValue>& findings, OcpWriter& stream) {
    std::ranges::sort(findings, {}, &BadValue::index);
    for (size_t i = 0; i < std::min(findings.size(), kListedPerRun) && listed_ < kMaxListed; ++i, ++listed_) {
      const BadValue& finding = findings[i];
      const auto index = static_cast<std::int64_t>(finding.index);
      stream.append("bad_elements", fmt::format("{:#0{}x}", finding.word, 2 + 2 * result_bytes(type_)),
                    {{"run", runs_},
                     {"row", index / shape_.cols},
                     {"col", index % shape_.cols},
                     {"bit_mask", fmt::format("{:#0{}x}", finding.mask, 2 + 2 * result_bytes(type_))},
                     {"outside_bound", finding.outside_bound}});
    }
  }

  DigitalDevice& device_;
  ProductShape shape_;
  NumberType type_;
  size_t count_;
  size_t bytes_;
  SumBound bound_;
  DigitalDevice::Product product_;
  DigitalDevice::Memory result_, first_result_, reference_, tolerance_;
  std::map<std::int64_t, Flip> flips_;  ///< by run
  std::int64_t runs_ = 0, differing_runs_ = 0, runs_outside_ = 0, differing_elements_ = 0, elements_outside_ = 0;
  std::int64_t caught_ = 0, caught_by_bound_ = 0, listed_ = 0;
};

ProductShape parse_product_shape(const std::string& text, const Settings& settings) {
  std::string lower = text;
  std::ranges::replace(lower, 'X', 'x');
  std::vector<int> sides;
  for (const std::string& piece : split(lower, 'x')) {
    const std::int64_t side = parse_integer(piece).value_or(0);
    sides.push_back(side <= kMaxProductSide ? static_cast<int>(std::max<std::int64_t>(side, 0)) : 0);
  }
  if (sides.size() == 1) sides.resize(3, sides[0]);
  if (sides.size() != 3 || std::ranges::count(sides, 0) > 0) {
    settings.reject("shapes", "{} is not a product's shape. Write MxKxN, or one number for a cube, each from 1 to {}.",
                    excerpt(text), kMaxProductSide);
  }
  for (int i = 0; i < 3; ++i) {
    if (std::int64_t{sides[i]} * sides[(i + 1) % 3] <= kMaxProductCells) continue;
    settings.reject("shapes", "{} has a matrix of more than 2^28 elements. Make it smaller.", excerpt(text));
  }
  return {sides[0], sides[1], sides[2]};
}

ReadyProbe prepare_compute(const Settings& settings, const io::ReadFunction& /*instrument*/) {
  ComputePlan plan{.repeats = settings.count("repeats"),
                   .inject = settings.count("inject"),
                   .duration = settings.number("duration"),
                   .seed = static_cast<std::uint64_t>(settings.integer("seed")),
                   .threads = settings.count("threads")};
  if (plan.inject >= plan.repeats) {
    settings.reject("inject", "each flip needs a run of its own after run 0. Add --repeats {}.", plan.inject + 1);
  }
  const char* usual = settings.text("backend") == "cuda" ? kGpuShapes : kCpuShapes;
  for (const std::string& text : settings.has("shapes") ? settings.texts("shapes") : split(usual, ',')) {
    plan.shapes.push_back(parse_product_shape(text, settings));
  }
  for (const NumberType type : kNumberTypes) {
    if (std::ranges::count(settings.texts("types"), name_of(type)) > 0) plan.types.push_back(type);
  }
  const std::shared_ptr<DigitalDevice> device = device_of(settings);
  return {device->info(), [device, plan](OcpWriter& stream) { screen_compute(*device, plan, stream); }};
}

}  // namespace

ScreenVerdict compute_verdict(std::int64_t runs, std::int64_t differing_runs, std::int64_t runs_outside_bound) {
  if (differing_runs == 0)
    return runs_outside_bound == 0 ? ScreenVerdict::NoSilentErrors : ScreenVerdict::OutsideErrorBound;
  const bool habitual = differing_runs >= 3 && 10 * differing_runs >= runs;
  return habitual && runs_outside_bound == 0 ? ScreenVerdict::NondeterministicKernel
                                             : ScreenVerdict::SilentDataCorruption;
}

void screen_compute(DigitalDevice& device, const ComputePlan& plan, OcpWriter& stream) {
  const double seconds = plan.duration / static_cast<double>(plan.shapes.size() * plan.types.size());
  for (const ProductShape shape : plan.shapes) {
    for (const NumberType type : plan.types) {
      const std::string name = fmt::format("{} {}x{}x{}", name_of(type), shape.rows, shape.depth, shape.cols);
      stream.begin_step(name);
      try {
        ComputeStep step(device, plan, shape, type, Stream(plan.seed).child("screen-compute").child(name));
        const Stopwatch watch;
        while (step.runs() < plan.repeats || watch.seconds() < seconds) {
          check_interrupt();
          step.run_once(stream);
        }
        step.conclude(watch.seconds(), stream);
      } catch (const Unsupported& reason) {
        stream.skip_step(reason.what());
      } catch (const gpu::UncorrectableMemory& error) {
        stream.conclude_step(ScreenVerdict::MemoryErrors, error.what());
        return;  // every later call would fail too
      }
    }
  }
}

ScreenProbe compute_probe() {
  return {"compute",
          {backend_option(),
           option::text("shapes", "MxKxN,...",
                        fmt::format("compute: the products' shapes. By default {} on a CPU, and {} on a GPU.",
                                    kCpuShapes, kGpuShapes))
               .listed(),
           option::choice("types", "compute: the operands' types.", {"fp32", "fp16", "bf16", "int8"})
               .shown_as("LIST")
               .by_default("fp32,fp16,bf16,int8")
               .listed(),
           {"repeats", OptionKind::Integer, "N", "compute: runs of each product.", "50", false, 2, 1e9}},
          prepare_compute};
}

}  // namespace fewread::health
