// Builds the tree from yaml-cpp's events, so that each limit stops the parser before the memory is spent.
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <sstream>

#include "io/files.hpp"
#include "io/yaml_document.hpp"

namespace fewread::io {
namespace {

using Kind = YamlNode::Kind;

constexpr size_t kLargestBytes = 4 * kMebibyte;
constexpr size_t kMostExpandedBytes = 8 * kLargestBytes;
constexpr size_t kMostNodes = 200'000;
constexpr size_t kDeepest = 32;

/// Replaces the entry "<<" with the entries it refers to; those written out win.
void merge_keys(YamlNode& mapping, std::set<std::string>& keys) {
  const auto found = std::ranges::find(mapping.children, "<<", &YamlNode::key);
  if (found == mapping.children.end()) return;
  const std::vector<YamlNode> sources = found->is_sequence() ? found->children : std::vector{*found};
  mapping.children.erase(found);
  for (const YamlNode& source : sources) {
    for (const YamlNode& entry : source.entries()) {
      if (keys.insert(entry.key).second) mapping.children.push_back(entry);
    }
  }
}

class TreeBuilder : public YAML::EventHandler {
 public:
  explicit TreeBuilder(std::string name) : name_(std::move(name)), root_{.where = name_ + ":1"} {}

  YamlNode take() { return std::move(root_); }
  std::string place(const YAML::Mark& mark) const { return fmt::format("{}:{}", name_, std::max(mark.line, 0) + 1); }

  /// The places of the last scalar, and of the innermost bracket that is open; empty without one.
  const std::string& last_scalar() const { return last_scalar_; }
  std::string open_bracket() const { return !open_.empty() && open_.back().bracketed ? open_.back().node.where : ""; }

  void OnDocumentStart(const YAML::Mark& mark) override {
    // Text that yaml-cpp cannot place, such as a stray comma, yields empty documents without end.
    if (++documents_ > 3) refuse("{}: this is not valid YAML. Remove the stray text.", place(mark));
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { add(fresh(Kind::Null, mark), anchor); }
  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& value) override {
    YamlNode node = fresh(Kind::Scalar, mark);
    last_scalar_ = node.where;
    node.text = value;
    add(std::move(node), anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) refuse("{}: this alias is inside its own anchor. Write the value out.", place(mark));
    charge_copy(found->second, open_.size(), place(mark));
    add(found->second, YAML::NullAnchor);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value style) override {
    open_.push_back({fresh(Kind::Sequence, mark), anchor, style == YAML::EmitterStyle::Flow});
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value style) override {
    open_.push_back({fresh(Kind::Mapping, mark), anchor, style == YAML::EmitterStyle::Flow});
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Open {
    YamlNode node;
    YAML::anchor_t anchor;
    bool bracketed;
    std::optional<YamlNode> key;  ///< that still awaits its value
    std::set<std::string> keys;
  };

  void charge(size_t bytes, size_t depth, const std::string& where) {
    if (depth > kDeepest) refuse("{}: is nested over {} deep, the limit. Flatten it.", where, kDeepest);
    bytes_ += bytes;
    if (++nodes_ > kMostNodes || bytes_ > kMostExpandedBytes) {
      refuse("{}: with its aliases expanded, the file is over {} nodes or {} MiB, the limit. Shorten it.", where,
             kMostNodes, kMostExpandedBytes / kMebibyte);
    }
  }

  void charge_copy(const YamlNode& node, size_t depth, const std::string& where) {
    charge(node.key.size() + node.text.size(), depth, where);
    for (const YamlNode& child : node.children) charge_copy(child, depth + 1, where);
  }

  YamlNode fresh(Kind kind, const YAML::Mark& mark) {
    YamlNode node{.kind = kind, .where = place(mark)};
    charge(0, open_.size(), node.where);
    return node;
  }

  void close() {
    Open done = std::move(open_.back());
    open_.pop_back();
    merge_keys(done.node, done.keys);
    add(std::move(done.node), done.anchor);
  }

  void add(YamlNode node, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) {
      charge_copy(node, open_.size(), node.where);
      anchors_[anchor] = node;
    }
    if (open_.empty()) {
      if (node.is_null()) return;
      if (!root_.is_null()) refuse("{}: a second document starts here. Keep one a file.", node.where);
      root_ = std::move(node);
    } else if (open_.back().node.is_sequence()) {
      open_.back().node.children.push_back(std::move(node));
    } else {
      add_to_mapping(open_.back(), std::move(node));
    }
  }

  static void add_to_mapping(Open& mapping, YamlNode node) {
    if (mapping.key) {
      node.key = std::move(mapping.key->text);
      node.where = std::move(mapping.key->where);
      mapping.node.children.push_back(std::move(node));
      mapping.key.reset();
      return;
    }
    if (!node.is_scalar())
      refuse("{}: this is not valid YAML: a key must be plain text. Write 'key: value', and close every bracket.",
             node.where);
    if (!mapping.keys.insert(node.text).second) {
      refuse("{}: the key {} is given twice. Remove one.", node.where, excerpt(node.text));
    }
    mapping.key = std::move(node);
  }

  std::string name_;
  std::string last_scalar_;
  YamlNode root_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, YamlNode> anchors_;
  int documents_ = 0;
  size_t nodes_ = 0;
  size_t bytes_ = 0;
};

/// Returns the error that stopped it, if any.
std::optional<YAML::Exception> build(std::string lines, TreeBuilder& builder) {
  // yaml-cpp lets the end of the text close a quote, unless it comes within a line. Outside quotes, this is a comment.
  lines += lines.ends_with('\n') ? "#" : "\n#";
  std::istringstream stream{lines};
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const YAML::Exception& error) {
    return error;
  }
  return std::nullopt;
}

struct OpenQuote {
  char mark;
  std::string where;
};

/// For text that ends within quotes: closing them shows which they are, and where they opened.
std::optional<OpenQuote> open_quote(const std::string& lines, const std::string& name) {
  for (const char mark : {'"', '\''}) {
    TreeBuilder builder(name);
    const auto error = build(lines + mark, builder);
    if ((!error || error->msg != YAML::ErrorMsg::EOF_IN_SCALAR) && !builder.last_scalar().empty())
      return OpenQuote{mark, builder.last_scalar()};
  }
  return std::nullopt;
}

}  // namespace

YamlNode parse_yaml(std::string_view text, const std::string& name, OpenQuotes quotes) {
  if (text.size() > kLargestBytes)
    refuse("{}: is over {} MiB, the limit. Shorten it.", name, kLargestBytes / kMebibyte);
  // YAML counts a lone CR as a line break, but yaml-cpp does not, and would read such a file as one comment.
  std::string lines(as_text(text, name));
  if (lines.find('\n') == std::string::npos) std::ranges::replace(lines, '\r', '\n');
  TreeBuilder builder(name);
  const auto error = build(lines, builder);
  if (!error) return builder.take();
  if (const auto quote = error->msg == YAML::ErrorMsg::EOF_IN_SCALAR ? open_quote(lines, name) : std::nullopt) {
    if (quotes == OpenQuotes::Close) return parse_yaml(lines + quote->mark, name);
    refuse(
        "{}: this is not valid YAML: a quote opens here and is never closed. Close it, or restore the rest of the "
        "file.",
        quote->where);
  }
  const bool unclosed = error->msg == YAML::ErrorMsg::END_OF_SEQ_FLOW || error->msg == YAML::ErrorMsg::END_OF_MAP_FLOW;
  if (unclosed && !builder.open_bracket().empty()) {
    refuse(
        "{}: this is not valid YAML: a bracket opens here and is not closed by line {}. Close it, and put quotes "
        "around text with ':' or '#'.",
        builder.open_bracket(), error->mark.line + 1);
  }
  refuse("{}: this is not valid YAML ({}). Indent with spaces, and put quotes around text with ':' or '#'.",
         builder.place(error->mark), error->msg);
}

YamlNode read_yaml(const std::filesystem::path& path) {
  return parse_yaml(read_file(path, kLargestBytes), path.string());
}

}  // namespace fewread::io
