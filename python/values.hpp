// Matrices and tables on their way to and from Python. All of this needs the GIL.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <memory>

#include "core/matrix.hpp"
#include "core/table.hpp"

namespace fewread::python {

namespace nb = nanobind;

template <typename T>
using Array = nb::ndarray<const T, nb::ndim<2>, nb::c_contig, nb::device::cpu>;

Matrix matrix_of(const Array<float>& array);
/// A copy.
nb::object array_of(const Matrix& matrix);
/// For each column, its ColumnType and its entries.
nb::dict columns_of(const Table& table);

/// Bytes of a file's name that are not UTF-8 are replaced.
nb::str text_of(std::string_view text);

/// Refuses anything but "forward" and "transposed".
Direction direction_named(const std::string& name);

/// A Python object that any thread may copy and drop, with or without the GIL.
using SharedObject = std::shared_ptr<const nb::object>;
SharedObject share(nb::object object);

}  // namespace fewread::python
