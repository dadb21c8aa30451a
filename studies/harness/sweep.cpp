#include "studies/harness/sweep.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "core/quantities.hpp"
#include "core/text.hpp"
#include "studies/harness/study_run.hpp"

namespace fewread::studies {
namespace {

constexpr size_t kMostPoints = 1000;

Options swept_in(Options options, const Settings& settings) {
  std::erase_if(options,
                [&](const Option& option) { return !option.sweeps || settings.texts(option.name).size() < 2; });
  return options;
}

Column column_of(const Option& option) {
  using enum OptionKind;
  Column column{boost::replace_all_copy(option.name, "-", "_"), ColumnType::Text, "the value of --" + option.name};
  if (option.kind == Flag) column.type = ColumnType::Boolean;
  if (option.kind == Integer) column.type = ColumnType::Integer;
  if (std::ranges::count(std::array{Number, Fraction, Duration, Energy, Conductance}, option.kind) > 0)
    column.type = ColumnType::Real;
  if (option.kind == Duration) column.help += ", in seconds";
  if (option.kind == Conductance) column.help += ", in uS";
  return column;
}

Entry entry_of(const Option& option, const Settings& point) {
  const ColumnType type = column_of(option).type;
  if (type == ColumnType::Text) return point.text(option.name);
  return type == ColumnType::Boolean ? Entry(point.flag(option.name)) : Entry(point.number(option.name));
}

void add_new(std::vector<std::string>& all, const std::vector<std::string>& more) {
  for (const std::string& item : more) {
    if (std::ranges::count(all, item) == 0) all.push_back(item);
  }
}

class Sweep {
 public:
  Sweep(const Study& study, const Settings& given) : study_(study), points_{given} {
    const Options swept = swept_in(study.options, given);
    if (const auto piped = piped_input(study.options, given))
      given.reject(*piped, "a sweep reads it once for each point, and this is a pipe. Save it to a file.");
    Columns columns;
    for (const Option& option : swept) {
      columns.push_back(column_of(option));
      if (points_.size() * given.texts(option.name).size() > kMostPoints)
        given.reject(option.name, "the lists give more than {} combinations. Sweep fewer values.", kMostPoints);
      for (const Settings& point : std::exchange(points_, {})) {
        for (const std::string& value : given.texts(option.name))
          points_.emplace_back(point).set(option.name, value, given.origin(option.name));
      }
    }
    values_ = Table(columns);
    for (const Settings& point : points_) {
      if (const Options more = swept_in(study.options, point); !more.empty())
        point.reject(more[0].name, "a chip file that is swept cannot hold a list itself. Give the list as a flag.");
      std::vector<Entry> row;
      for (const Option& option : swept) row.push_back(entry_of(option, point));
      values_.add_row(row);
    }
    plan_points();
  }

  StudyLayout layout() const {
    StudyLayout all{.summary = widened(layouts_[0].summary),
                    .instances = widened(layouts_[0].instances),
                    .keys = values_.column_names(),
                    .costs = layouts_[0].costs};
    add_new(all.keys, layouts_[0].keys);
    for (size_t p = 0; p < points_.size(); ++p) {
      for (const std::string& name : values_.column_names()) add_new(all.labels[name], {values_.text(p, name)});
      for (const auto& [name, labels] : layouts_[p].labels) add_new(all.labels[name], labels);
      for (const auto& [name, value] : layouts_[p].implied)
        all.implied[fmt::format("{}, with {},", name, point_name(values_, p))] = value;
      add_new(all.inputs, layouts_[p].inputs);
    }
    return all;
  }

  StudyResult run(std::uint64_t seed, Executor& executor) const {
    StudyResult all{.extras = {{kSweepPoints, values_}}};
    std::vector<std::vector<std::string>> notes;
    for (size_t p = 0; p < points_.size(); ++p) {
      executor.set_heading(fmt::format("{} of {}: ", p + 1, points_.size()));
      const StudyResult own = study_.run(points_[p], seed, executor);
      for (const auto part : {&StudyResult::summary, &StudyResult::instances, &StudyResult::timing})
        append(all.*part, own.*part, p);
      for (const auto& [name, table] : own.extras) append(all.extras[name], table, p);
      notes.push_back(own.notes);
    }
    executor.set_heading("");
    for (size_t p = 0; p < points_.size(); ++p) {
      for (const std::string& note : notes[p]) {
        const bool common =
            std::ranges::all_of(notes, [&](const auto& others) { return std::ranges::count(others, note) > 0; });
        add_new(all.notes, {common ? note : fmt::format("With {}: {}", point_name(values_, p), note)});
      }
    }
    return all;
  }

 private:
  /// An option that has no effect at one point, such as --age with --cell ideal,pcm, is refused only if no point
  /// accepts it. As a default it is passed over.
  void plan_points() {
    layouts_.resize(points_.size());
    std::vector<std::exception_ptr> refusals;
    for (size_t p = 0; p < points_.size(); ++p)
      refusals.push_back(failure_of([&] { layouts_[p] = study_.plan(points_[p]); }));
    if (std::ranges::count(refusals, nullptr) == 0) std::rethrow_exception(refusals[0]);
    for (size_t p = 0; p < points_.size(); ++p) {
      if (!refusals[p]) continue;
      for (const Option& option : study_.options) {
        if (option.sweeps) points_[p].make_default(option.name);
      }
      layouts_[p] = study_.plan(points_[p]);
    }
  }

  /// The swept columns that a table lacks, and then its own.
  Columns widened(const Columns& own) const {
    Columns columns = values_.columns();
    std::erase_if(columns,
                  [&](const Column& column) { return std::ranges::count(own, column.name, &Column::name) > 0; });
    columns.insert(columns.end(), own.begin(), own.end());
    return columns;
  }

  void append(Table& all, const Table& own, size_t point) const {
    if (own.columns().empty()) return;
    if (all.columns().empty()) all = Table(widened(own.columns()));
    std::vector<std::string> added = all.column_names();
    added.resize(added.size() - own.columns().size());
    const std::vector<Entry> first = values_.select(added).row(point);
    for (size_t r = 0; r < own.size(); ++r) {
      std::vector<Entry> row = first;
      std::ranges::move(own.row(r), std::back_inserter(row));
      all.add_row(row);
    }
  }

  const Study& study_;
  std::vector<Settings> points_;
  std::vector<StudyLayout> layouts_;
  Table values_;
};

}  // namespace

Study sweeping(const Study& study) {
  Study swept = study;
  swept.plan = [study](const Settings& settings) {
    return swept_in(study.options, settings).empty() ? study.plan(settings) : Sweep(study, settings).layout();
  };
  swept.run = [study](const Settings& settings, std::uint64_t seed, Executor& executor) {
    if (swept_in(study.options, settings).empty()) return study.run(settings, seed, executor);
    return Sweep(study, settings).run(seed, executor);
  };
  return swept;
}

std::string point_value(const Table& points, size_t row, const Column& column) {
  return column.help.ends_with("in seconds") ? format_duration(points.number(row, column.name))
                                             : points.text(row, column.name);
}

std::string point_name(const Table& points, size_t row, size_t first_column) {
  std::vector<std::string> parts;
  for (const Column& column : std::span(points.columns()).subspan(first_column))
    parts.push_back(boost::replace_all_copy(column.name, "_", "-") + " " + point_value(points, row, column));
  return join(parts, ", ");
}

std::vector<StudyResult> results_by_point(const StudyResult& swept) {
  const Table& points = swept.extras.at(kSweepPoints);
  const auto key_of = [&](const Table& table, size_t row) {
    std::vector<std::string> key;
    for (const Column& column : points.columns()) key.push_back(table.text(row, column.name));
    return key;
  };
  std::vector<StudyResult> results(points.size());
  std::map<std::vector<std::string>, size_t> places;
  for (size_t p = 0; p < points.size(); ++p) places[key_of(points, p)] = p;
  const auto deal = [&](const Table& all, const auto& part_of) {
    for (size_t r = 0; r < all.size(); ++r) {
      Table& own = part_of(results.at(places.at(key_of(all, r))));
      if (own.columns().empty()) own = Table(all.columns());
      own.add_row(all.row(r));
    }
  };
  deal(swept.summary, [](StudyResult& own) -> Table& { return own.summary; });
  for (const auto& extra : swept.extras)
    deal(extra.second, [&](StudyResult& own) -> Table& { return own.extras[extra.first]; });
  return results;
}

}  // namespace fewread::studies
