#include "studies/harness/ranks/message.hpp"

#include <cstring>
#include <new>

#include "core/error.hpp"

namespace fewread::studies::ranks {
namespace {

[[noreturn]] void refuse_message() {
  refuse("a rank sent a message that this build cannot read. Start the same build of fewread on every host.");
}

}  // namespace

std::string pack(const Fields& fields) {
  std::string bytes;
  for (const std::string& field : fields) {
    const std::uint64_t size = field.size();
    bytes.append(reinterpret_cast<const char*>(&size), sizeof size).append(field);
  }
  return bytes;
}

Fields unpack(std::string_view bytes) {
  Fields fields;
  for (std::uint64_t size = 0; !bytes.empty(); bytes.remove_prefix(size)) {
    if (bytes.size() < sizeof size) refuse_message();
    std::memcpy(&size, bytes.data(), sizeof size);
    bytes.remove_prefix(sizeof size);
    if (size > bytes.size()) refuse_message();
    fields.emplace_back(bytes.substr(0, size));
  }
  return fields;
}

std::string pack_error(const std::exception_ptr& error) {
  try {
    std::rethrow_exception(error);
  } catch (const InputError& input) {
    return pack({"input", input.what()});
  } catch (const Interrupted&) {
    return pack({"interrupted", ""});
  } catch (const std::bad_alloc&) {
    return pack({"memory", ""});
  } catch (const std::exception& other) {
    return pack({"other", other.what()});
  } catch (...) {
    return pack({"other", "an error of unknown type"});
  }
}

std::exception_ptr unpack_error(std::string_view bytes, const std::string& prefix) {
  const Fields fields = unpack(bytes);
  if (fields.size() != 2) refuse_message();
  if (fields[0] == "input") return std::make_exception_ptr(InputError(prefix + fields[1]));
  if (fields[0] == "interrupted") return std::make_exception_ptr(Interrupted());
  if (fields[0] == "memory") return std::make_exception_ptr(std::bad_alloc());
  return std::make_exception_ptr(std::runtime_error(prefix + fields[1]));
}

}  // namespace fewread::studies::ranks
