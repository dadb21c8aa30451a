#include <cmath>

#include "io/hash.hpp"
#include "io/hdf5_tables.hpp"
#include "io/matrix_file.hpp"
#include "io/npy.hpp"
#include "io/safetensors.hpp"
#include "tests/io/scratch_folder.hpp"
#include "tests/testing.hpp"

namespace fewread {
namespace {

using namespace std::string_literals;

std::string npy(const std::string& header, const std::string& data) {
  return "\x93NUMPY\1\0"s + static_cast<char>(header.size()) + '\0' + header + data;
}

std::string safetensors(const std::string& header, const std::string& data) {
  return static_cast<char>(header.size()) + std::string(7, '\0') + header + data;
}

std::string problem(const std::string& source) {
  return refusal([&] { read_matrix(source); });
}

}  // namespace

TEST_CASE("files are unpacked, limited and hashed") {
  const ScratchFolder folder;
  const std::string packed = "\x1f\x8b\x08\0\0\0\0\0\0\3\x4b\x4c\x4a\x06\0\xc2\x41\x24\x35\3\0\0\0"s;
  CHECK(io::read_file(folder.file("a.gz", packed), 100) == "abc");
  CHECK(mentions(problem(folder.file("cut.gz", packed.substr(0, 17))), "cut short"));
  const std::string plain = folder.file("new/a", "abc");
  CHECK(io::sha256("abc") == "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  CHECK(io::sha256_of_file(plain) == io::sha256("abc"));
  CHECK(mentions(refusal([&] { io::read_file(plain, 2); }), "limit"));
  CHECK(mentions(refusal([&] { io::check_output_folder(plain + "/b"); }), "not a folder"));
  CHECK(mentions(problem(folder.path), "folder"));
  CHECK(mentions(problem(folder.file("wide.csv",
                                     "\xFF\xFE"
                                     "1\0"s)),
                 "UTF-8"));
}

TEST_CASE("npy is read in either order and refused when its header lies") {
  const ScratchFolder folder;
  const std::string header = "{'descr': '>i2', 'fortran_order': True, 'shape': (2, 3), }";
  const std::string data = "\0\1\0\4\0\2\0\5\0\3\xFF\xFA"s;
  const Matrix expected({2, 3}, {1, 2, 3, 4, 5, -6});
  CHECK(read_matrix(folder.file("a.npy", npy(header, data))) == expected);
  write_matrix(folder.path / "b.npy", expected);
  CHECK(read_matrix(folder.path / "b.npy") == expected);
  CHECK(mentions(problem(folder.file("a.npy", npy(header, data.substr(2)))), "cut short"));
  const std::string huge = "{'descr': '<f4', 'fortran_order': False, 'shape': (4294967296, 4294967296), }";
  CHECK(mentions(problem(folder.file("a.npy", npy(huge, ""))), "limit"));
}

TEST_CASE("npy headers are read as the format's specification has them") {
  const ScratchFolder folder;
  const auto file = [&](const std::string& header) { return folder.file("a", npy(header, "\1\2")); };
  const Matrix expected({2, 1}, {1, 2});
  CHECK(read_matrix(file("{'shape': (2L, 1L), 'fortran_order': False, 'descr': '|u1'}")) == expected);
  std::string header = "{'descr': '|u1', 'fortran_order': False, 'shape': (2, 1)}";
  header.resize('{', ' ');  // a length that looks like the start of a safetensors header
  CHECK(read_matrix(file(header)) == expected);
  CHECK(mentions(problem(file("{'descr': '|u1', 'fortran_order': 1, 'shape': (2, 1)}")), "damaged"));
  CHECK(mentions(problem(folder.file("a", npy(header, "12").replace(6, 1, "\4"))), "version"));
}

TEST_CASE("each byte of a safetensors file belongs to one tensor") {
  const ScratchFolder folder;
  const auto with_second_at = [&](const std::string& offsets, const std::string& data) {
    const std::string header = R"({"a":{"dtype":"U8","shape":[2],"data_offsets":[0,2]},)"
                               R"("b":{"dtype":"U8","shape":[2],"data_offsets":)";
    return folder.file("m.safetensors", safetensors(header + offsets + "}} ", data)) + ":b";
  };
  CHECK(read_matrix(with_second_at("[2,4]", "\1\2\3\4")) == Matrix({1, 2}, {3, 4}));
  CHECK(mentions(problem(with_second_at("[1,3]", "1234")), "overlap"));
  CHECK(mentions(problem(with_second_at("[3,5]", "12345")), "no tensor"));
  CHECK(mentions(problem(with_second_at("[2,4]", "12345")), "no tensor"));
}

TEST_CASE("a tensor is picked by name") {
  const ScratchFolder folder;
  const std::string header = R"({"h":{"dtype":"F16","shape":[2],"data_offsets":[0,4]},)"
                             R"("b":{"dtype":"BF16","shape":[2,1],"data_offsets":[4,8]}})";
  const std::string file = folder.file("m.safetensors", safetensors(header, "\0\xC0\1\0\x80\x3F\xC0\x7F"s));
  CHECK(read_matrix(file + ":h") == Matrix({1, 2}, {-2, 0x1p-24F}));
  CHECK(io::read_safetensors(file).tensors.at("b").values[0] == 1);
  CHECK(mentions(problem(file + ":b"), "row 1, column 0"));
  CHECK(mentions(problem(file), "'b', 'h'"));
  CHECK(mentions(problem(folder.file("m.safetensors", safetensors(header, "1234"))), "cut short"));
  CHECK(mentions(problem(folder.file("m.safetensors", safetensors("{\"a\":" + std::string(99, '['), ""))), "nested"));
}

TEST_CASE("HDF5 tables are small and read back") {
  const ScratchFolder folder;
  Table table({{"decoder", ColumnType::Text}, {"trial", ColumnType::Integer}, {"x"}});
  for (int row = 0; row < 20'000; ++row) table.add_row({"a decoder with a long name", row, 0.5});
  const std::string file = folder.path / "r.h5";
  io::write_hdf5_tables(file, {{"trials", &table}}, {{"seed", "7"}});
  const std::string bytes = io::read_file(file, io::kMebibyte);
  CHECK(bytes.size() < 20'000);
  CHECK(read_matrix(file + ":trials/trial")(0, 19'999) == 19'999);
  CHECK(mentions(problem(file), "'trials/trial', 'trials/x'"));
  CHECK(mentions(problem(folder.file("cut.h5", bytes.substr(0, bytes.size() / 2))), "cut short"));
}

TEST_CASE("HDF5 tables read back as they were written") {
  const ScratchFolder folder;
  Table table({{"z/text", ColumnType::Text, "words"},
               {"count", ColumnType::Integer, ""},
               {"gaps", ColumnType::Integer, ""},
               {"flag", ColumnType::Boolean, ""},
               {"maybe", ColumnType::Boolean, ""},
               {"a%2Fb", ColumnType::Real, "", 2}});
  const Table empty(table.columns());
  for (int i = 0; i < 500; ++i) {
    table.add_row({"µS", -i, NAN, true, NAN, i / 3.0});
    table.add_row({"", 1LL << 52, i, false, true, i % 2 == 0 ? NAN : -INFINITY});
  }
  const std::map<std::string, const Table*> tables{{"a/full", &table}, {"empty", &empty}};
  const auto file = folder.path / "tables.h5";
  io::write_hdf5_tables(file, tables, {{"settings/reads", "32"}});
  const auto read = io::read_hdf5_tables(file);
  REQUIRE(read.size() == tables.size());
  for (const auto& [name, written] : tables) {
    const Table& back = read.at(name);
    REQUIRE(back.column_names() == written->column_names());
    REQUIRE(back.size() == written->size());
    for (const Column& column : written->columns()) {
      CHECK(back.column(column.name).type == column.type);
      CHECK(back.column(column.name).help == column.help);
      CHECK(back.column(column.name).decimals == column.decimals);
      for (size_t r = 0; r < back.size(); ++r) REQUIRE(back.text(r, column.name) == written->text(r, column.name));
    }
  }
  const std::string bytes = io::read_file(file, io::kMebibyte);
  CHECK(mentions(bytes, "settings/reads"));
  for (size_t size = 0; size < bytes.size(); size += 997) {
    CHECK(mentions(refusal([&] { io::read_hdf5_tables(folder.file("cut.h5", bytes.substr(0, size))); }), "damaged"));
  }
}

}  // namespace fewread
