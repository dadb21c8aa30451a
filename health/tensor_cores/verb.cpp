#include <algorithm>
#include <charconv>
#include <chrono>
#include <cmath>
#include <cstdio>

#include <fmt/ranges.h>
#include "core/interrupt.hpp"
#include "core/text.hpp"
#include "health/tensor_cores/tensor_core.hpp"
#include "health/verbs.hpp"
#include "io/files.hpp"
#include "io/matrix_file.hpp"

namespace fewread::health {
namespace {

constexpr size_t kMaxInputBytes = 1024 * io::kMebibyte;
constexpr std::int64_t kMaxResultCells = std::int64_t{1} << 30;

Options mma_options() {
  using namespace option;
  return {
      text("gpu", "NAME", "The GPU to model: " + join(tensor_core_gpus(), ", ")),
      choice("input", "The format of a and b. Required.", {"fp16", "bf16", "tf32", "e4m3", "e5m2"}).shown_as("FORMAT"),
      choice("output", "The format of c and d.", {"fp32", "fp16"}).shown_as("FORMAT").by_default("fp32"),
      choice("path", "Whether fp8 runs on a unit of its own, or on the fp16 unit.", {"direct", "widened"})
          .shown_as("PATH")
          .by_default("direct"),
      integer("block", "Products that are added in one step.", 1, TensorCore::kMaxBlock),
      integer("aligned-bits", "Bits that each term keeps below the block's largest exponent.", 1,
              TensorCore::kMaxAlignedBits)
          .shown_as("F"),
      integer("min-exponent", "The least exponent that a block aligns to.", TensorCore::kLowestExponent,
              -TensorCore::kLowestExponent)
          .shown_as("E"),
      integer("result-bits", "Fraction bits of a block's result.", 1, kFp32.fraction_bits).shown_as("P"),
      choice("rounding", "How a block's result is rounded.", {"toward-zero", "nearest-even"}).shown_as("RULE"),
      input("a", "FILE", "The matrix A, M x K."),
      input("b", "FILE", "The matrix B, K x N."),
      input("c", "FILE", "The matrix C, M x N. By default, zero."),
      number("alpha", "Scales A before it is converted.", -kAny).by_default("1"),
      number("beta", "Scales C before it is converted.", -kAny).by_default("1"),
      text("out", "FILE", "Write D as .npy or as CSV. By default, it is printed as CSV."),
      flag("timing", "Print the matrix product's time on stderr.")};
}

TensorCore core_of(const Settings& settings) {
  if (!settings.has("input")) settings.reject("input", "mma needs the format of a and b, such as --input fp16.");
  const FloatFormat input = float_format(settings.text("input"));
  const FloatFormat output = float_format(settings.text("output"));
  const MmaPath path = settings.text("path") == "widened" ? MmaPath::Widened : MmaPath::Direct;
  TensorCore core;
  if (settings.has("gpu")) {
    try {
      core = tensor_core(settings.text("gpu"), input, output, path);
    } catch (const InputError& error) {
      settings.reject("gpu", "{}", error.what());
    }
  } else if (!settings.has("block") || !settings.has("aligned-bits")) {
    settings.reject("gpu", "mma needs a unit. Name a GPU, such as --gpu H100, or give --block and --aligned-bits.");
  }
  const int min_exponent = settings.count_if("min-exponent").value_or(core.min_exponent);
  core = custom_tensor_core(input, output, settings.count_if("block").value_or(core.block),
                            settings.count_if("aligned-bits").value_or(core.aligned_bits));
  core.min_exponent = min_exponent;
  core.result_bits = settings.count_if("result-bits").value_or(core.result_bits);
  core.path = path;
  if (settings.has("rounding")) {
    core.rounding = settings.text("rounding") == "toward-zero" ? RoundingRule::TowardZero : RoundingRule::NearestEven;
  }
  try {
    core.check();
  } catch (const InputError& error) {
    settings.reject(core.result_bits > output.fraction_bits ? "result-bits" : "path", "{}", error.what());
  }
  return core;
}

std::string read_standard_input() {
  std::string bytes;
  std::vector<char> chunk(io::kMebibyte);
  while (const size_t count = std::fread(chunk.data(), 1, chunk.size(), stdin)) {
    if (bytes.size() + count > kMaxInputBytes) refuse("stdin: holds more than 1 GiB. Split it, or use --a and --b.");
    bytes.append(chunk.data(), count);
    check_interrupt();
  }
  if (std::ferror(stdin) != 0) refuse("stdin: cannot be read. Give lines of hex words, or use --a and --b.");
  return bytes;
}

std::uint32_t parse_word(std::string_view text, const FloatFormat& format, size_t line) {
  const std::string_view digits = text.starts_with("0x") || text.starts_with("0X") ? text.substr(2) : text;
  std::uint64_t word = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), word, 16);
  if (error != std::errc{} || end != digits.end() || word >> format.word_bits != 0) {
    refuse("stdin:{}: {} is not a word of {}. Write its bits as {} hex digits: 1.0 is {:x}.", line, excerpt(text),
           format.name, format.word_bits / 4, format.encode(1));
  }
  return static_cast<std::uint32_t>(word);
}

std::vector<std::string_view> words_in(std::string_view line) {
  constexpr std::string_view kGaps = " \t,;";
  std::vector<std::string_view> words;
  for (size_t start = line.find_first_not_of(kGaps); start < line.size() && line[start] != '#';) {
    const size_t end = line.find_first_of(kGaps, start);
    words.push_back(line.substr(start, end - start));
    start = line.find_first_not_of(kGaps, end);
  }
  return words;
}

std::string dot_products(const TensorCore& core) {
  const std::string bytes = read_standard_input();
  std::string_view text = io::as_text(bytes, "stdin");
  std::string results;
  std::vector<std::uint32_t> operands;
  for (size_t line = 1; !text.empty(); ++line) {
    check_interrupt();
    const size_t end = std::min(text.find_first_of("\r\n"), text.size());
    const std::vector<std::string_view> words = words_in(text.substr(0, end));
    text.remove_prefix(std::min(text.size(), end + (text.substr(end).starts_with("\r\n") ? 2 : 1)));
    if (words.empty()) continue;
    if (words.size() % 2 == 0) {
      refuse("stdin:{}: has {} words. Give an odd number: K words of a, K of b, then c.", line, words.size());
    }
    operands.clear();
    for (size_t i = 0; i + 1 < words.size(); ++i) operands.push_back(parse_word(words[i], core.input, line));
    const size_t depth = words.size() / 2;
    const std::uint32_t d = core.dot(std::span(operands).first(depth), std::span(operands).last(depth),
                                     parse_word(words.back(), core.output, line));
    results += fmt::format("{:0{}x}\n", d, core.output.word_bits / 4);
  }
  return results;
}

std::string multiply_files(const TensorCore& core, const api::Invocation& invocation) {
  const Settings& settings = invocation.settings;
  for (const char* name : {"a", "b"}) {
    if (!settings.has(name)) settings.reject(name, "a matrix product needs both --a and --b.");
  }
  const Matrix a = read_matrix(settings.text("a"));
  const Matrix b = read_matrix(settings.text("b"), {a.cols(), 0});
  const Shape shape{a.rows(), b.cols()};
  if (shape.cells() > kMaxResultCells) {
    settings.reject("b", "the product would be {} x {}, past 2^30 elements. Split A or B.", shape.rows, shape.cols);
  }
  const Matrix c = settings.has("c") ? read_matrix(settings.text("c"), shape) : Matrix();

  const auto start = std::chrono::steady_clock::now();
  const Matrix d = multiply_matrices(settings, a, b, c);
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;

  if (const auto lost = std::ranges::count_if(d.values(), [](float x) { return !std::isfinite(x); }); lost > 0) {
    invocation.caller.tell(fmt::format("{} of D's elements are Inf or NaN: {} ends at {:g}, and {} at {:g}.", lost,
                                       core.input.name, core.input.largest(), core.output.name, core.output.largest()));
  }
  if (settings.flag("timing")) fmt::print(stderr, "{:.6f} s\n", time.count());
  if (settings.has("out")) write_matrix(settings.text("out"), d);
  std::string text;
  for (int i = 0; i < d.rows() && !settings.has("out"); ++i) text += fmt::format("{}\n", fmt::join(d.row(i), ","));
  return text;
}

api::Reply run_mma(const api::Invocation& invocation) {
  const TensorCore core = core_of(invocation.settings);
  const auto changed = [&](const char* name) { return invocation.settings.changed(name); };
  const bool on_files = std::ranges::any_of(std::array{"a", "b", "c", "alpha", "beta", "out"}, changed);
  return {[text = on_files ? multiply_files(core, invocation) : dot_products(core)](const std::string& /*format*/) {
    return text;
  }};
}

}  // namespace

Matrix multiply_matrices(const Settings& settings, const Matrix& a, const Matrix& b, const Matrix& c) {
  if (settings.changed("beta") && c.empty()) settings.reject("beta", "it has no effect without C. Add --c.");
  const TensorCore core = core_of(settings);
  try {
    return multiply_add(core, a, b, c, {settings.number("alpha"), settings.number("beta"), settings.count("threads")});
  } catch (const InputError& error) {
    settings.reject(a.cols() == b.rows() ? "c" : "b", "{}", error.what());
  }
}

std::vector<std::uint32_t> dot_words(const Settings& settings, std::span<const std::uint32_t> rows, size_t width) {
  settings.refuse_idle({"alpha", "beta"}, "on words");
  const TensorCore core = core_of(settings);
  const size_t depth = width / 2;
  std::vector<std::uint32_t> results(rows.size() / width);
  for (size_t r = 0; r < results.size(); ++r) {
    check_interrupt();
    const std::span row = rows.subspan(r * width, width);
    for (size_t k = 0; k < width; ++k) {
      const FloatFormat& format = k < 2 * depth ? core.input : core.output;
      if (std::uint64_t{row[k]} >> format.word_bits != 0)
        refuse("{:#x} is not a word of {}, which has {} bits.", row[k], format.name, format.word_bits);
    }
    results[r] = core.dot(row.first(depth), row.subspan(depth, depth), row.back());
  }
  return results;
}

api::Verb mma_verb() {
  return {.name = "mma",
          .summary = "Compute what a GPU's tensor cores would, bit for bit",
          .description =
              "Reads lines of hex words 'a... b... c' from stdin and prints each line's d = c + sum of a b. With --a "
              "and --b, computes D = alpha A B + beta C on matrix files. --block to --rounding describe a unit of your "
              "own, or change one parameter of a GPU's. No GPU is needed.",
          .examples = {"echo 3c00 4000 4200 4400 3f800000 | fewread mma --gpu H100 --input fp16",
                       "fewread mma --gpu Ada --input e4m3 --a a.npy --b b.npy --out d.npy",
                       "fewread mma --block 8 --aligned-bits 16 --input bf16 --a a.csv --b b.csv"},
          .options = mma_options(),
          .run = run_mma};
}

}  // namespace fewread::health
