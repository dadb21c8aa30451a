#include "python/values.hpp"

#include "core/error.hpp"

namespace fewread::python {

Matrix matrix_of(const Array<float>& array) {
  if (std::max(array.shape(0), array.shape(1)) > std::numeric_limits<int>::max())
    refuse("an array has over 2^31 rows or columns. Split it.");
  return {{static_cast<int>(array.shape(0)), static_cast<int>(array.shape(1))},
          {array.data(), array.data() + array.size()}};
}

nb::object array_of(const Matrix& matrix) {
  nb::object array = nb::module_::import_("numpy").attr("empty")(nb::make_tuple(matrix.rows(), matrix.cols()), "f4");
  std::ranges::copy(matrix.values(), nb::cast<nb::ndarray<float>>(array).data());
  return array;
}

nb::dict columns_of(const Table& table) {
  nb::dict columns;
  for (const Column& column : table.columns()) {
    nb::object entries;
    if (column.type == ColumnType::Text) {
      nb::list texts;
      for (size_t r = 0; r < table.size(); ++r) texts.append(text_of(table.text(r, column.name)));
      entries = texts;
    } else {
      entries = nb::module_::import_("numpy").attr("empty")(table.size());
      std::ranges::copy(table.numbers(column.name), nb::cast<nb::ndarray<double>>(entries).data());
    }
    constexpr std::array kTypes{"str", "int64", "float64", "bool"};
    columns[text_of(column.name)] = nb::make_tuple(kTypes.at(static_cast<size_t>(column.type)), entries);
  }
  return columns;
}

nb::str text_of(std::string_view text) {
  return nb::steal<nb::str>(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
}

Direction direction_named(const std::string& name) {
  for (const Direction d : kDirections) {
    if (name == name_of(d)) return d;
  }
  refuse("{} is not a direction. {}", excerpt(name), suggest(name, {"forward", "transposed"}));
}

SharedObject share(nb::object object) {
  return {new nb::object(std::move(object)), [](const nb::object* held) {
            const nb::gil_scoped_acquire gil;
            delete held;
          }};
}

}  // namespace fewread::python
