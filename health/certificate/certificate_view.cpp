#include "health/certificate/certificate_view.hpp"

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "health/certificate/certificate_json.hpp"
#include "health/certificate/certificate_words.hpp"
#include "io/table_text.hpp"

namespace fewread::health {
namespace {

/// Text or Markdown, built block by block.
class CertificateText {
 public:
  explicit CertificateText(std::string_view format) : markdown_(format == "markdown") {}

  void heading(int level, const std::string& words) {
    block(markdown_ ? std::string(level, '#') + " " + safe(words) : safe(level == 1 ? words : "== " + words + " =="));
  }
  void lines(const std::vector<std::string>& sentences, const std::string& mark = "") {
    auto made = each<std::string>(sentences, [&](const std::string& line) { return mark + safe(line); });
    if (!made.empty()) block(join(made, "\n"));
  }
  void table(const Table& table) {
    if (table.size() > 0) block(std::string(trim(format_table(table, markdown_ ? "markdown" : "text"))));
  }
  const std::string& text() const { return text_; }

 private:
  std::string safe(std::string words) const {
    std::ranges::replace_if(words, [](unsigned char c) { return c < ' ' || c == 0x7F; }, ' ');
    return markdown_ ? markdown_text(words) : words;
  }
  void block(const std::string& text) { text_ += (text_.empty() ? "" : "\n") + text + "\n"; }

  bool markdown_;
  std::string text_;
};

void write_measured(const Assessment& part, CertificateText& out) {
  Table gates = Table::of_text({"gate", "status", "detail"});
  for (const Gate& gate : part.gates)
    gates.add_row(
        {gate.name, gate.status == GateStatus::Failed ? "FAILED" : std::string(name_of(gate.status)), gate.detail});
  out.table(gates);
  Table facts = Table::of_text({"fact", "value", "limit", "source"});
  for (const Fact& fact : part.facts.all()) {
    if (is_blank(fact) || !fact.kind->applies_to(part.kind)) continue;
    const std::string remark = fact_remark(fact);
    facts.add_row({std::string(fact.kind->name), fact.text(), (fact.outside_limit ? "NOT " : "") + fact.limit,
                   (fact.basis == Basis::Declared ? "DECLARED in " : "") + fact.source.file +
                       (remark.empty() ? "" : " (" + remark + ")")});
  }
  out.table(facts);
  if (const auto blank = blank_facts(part); !blank.empty()) out.lines({"Not assessed: " + join(blank, ", ") + "."});
}

void write_modeled(const Assessment& part, CertificateText& out) {
  Table bands = Table::of_text({"estimate", "band", "weight", "from"});
  for (size_t i = 0; i < kSubIndices.size(); ++i) {
    const SubIndex& index = part.condition.parts[i];
    bands.add_row({kSubIndices[i], band_words(index.estimate), fmt::format("{:.2f}", index.effective_weight),
                   sub_index_basis(index)});
  }
  bands.add_row({"condition_index", band_words(part.condition.estimate), "", ""});
  out.table(bands);
  out.lines(condition_sentences(part.condition));
  out.lines(remaining_life_sentences(part.remaining_life));
}

}  // namespace

Table certificate_table(const Certificate& certificate) {
  constexpr ColumnType kText = ColumnType::Text;
  Table table({{"part", kText},
               {"track", kText},
               {"name", kText},
               {"value", kText},
               {"low"},
               {"high"},
               {"status", kText},
               {"source", kText},
               {"sha256", kText}});
  const Source& profile = std::ranges::find(certificate.inputs, "profile", &CertificateInput::role)->source;
  for (const Assessment& part : certificate.parts()) {
    const auto fixed = [&](const char* track, std::string_view name, const std::string& value, std::string_view status,
                           const Source& source) {
      table.add_row({part.identity(), track, std::string(name), value, NAN, NAN, std::string(status), source.file,
                     source.sha256});
    };
    const auto banded = [&](const char* name, double low, double high, const Source& source) {
      if (std::isnan(low)) return fixed("modeled", name, "", "not assessed", {});
      table.add_row({part.identity(), "modeled", name, "", low, high, "modeled", source.file, source.sha256});
    };
    const auto index = [&](const char* name, const std::optional<IndexEstimate>& estimate) {
      banded(name, estimate ? estimate->low : NAN, estimate ? estimate->high : NAN, profile);
    };
    fixed("verdict", "verdict", "", part.verdict(), {});
    for (const Gate& gate : part.gates) fixed("gate", gate.name, "", name_of(gate.status), {});
    for (const Fact& fact : part.facts.all()) {
      if (!fact.kind->applies_to(part.kind)) continue;
      fixed("measured", fact.kind->name, fact.assessed() || fact.at_least > 0 ? fact.text() : "", name_of(fact.basis),
            fact.source);
    }
    for (size_t i = 0; i < kSubIndices.size(); ++i) index(kSubIndices[i], part.condition.parts[i].estimate);
    index("condition_index", part.condition.estimate);
    const auto& wear = part.remaining_life.projection;
    banded("time_to_threshold", wear ? wear->earliest : NAN, wear ? wear->latest : NAN, wear ? wear->fleet : Source{});
    banded("conformal_lower_bound", wear ? wear->bound.time.value_or(NAN) : NAN, NAN, wear ? wear->fleet : Source{});
  }
  return table;
}

std::string format_certificate(const Certificate& certificate, std::string_view format) {
  if (format == "json") return certificate_json(certificate);
  if (format != "text" && format != "markdown") return format_table(certificate_table(certificate), format);
  const Assessment& whole = certificate.whole;
  CertificateText out(format);
  out.heading(1, certificate_title(certificate));
  out.lines({fmt::format("Verdict: {}. {}", whole.verdict(), verdict_sentence(whole))});
  out.lines(verdict_reasons(whole), "- ");
  out.lines(certificate.remarks, "Note: ");
  out.heading(2, "MEASURED: what the files say");
  out.table(member_table(certificate));
  if (!certificate.members.empty()) out.lines({kPoolingWords});
  write_measured(whole, out);
  out.heading(2, "MODELED: estimates, which never enter the verdict");
  if (!certificate.members.empty())
    out.lines({fmt::format("These are of {}, the weakest. Choose another with --gpu.",
                           certificate.members[certificate.weakest].label())});
  write_modeled(whole, out);
  out.heading(2, "Inputs");
  Table inputs = Table::of_text({"role", "file", "sha256"});
  for (const auto& [role, source] : certificate.inputs) inputs.add_row({role, source.file, source.sha256});
  out.table(inputs);
  out.lines({kCertificateScope, stamp_sentence()});
  return out.text();
}

}  // namespace fewread::health
