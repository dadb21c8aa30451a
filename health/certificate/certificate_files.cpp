#include "health/certificate/certificate_files.hpp"

#include "health/wear/fleet_file.hpp"
#include "io/files.hpp"
#include "io/hash.hpp"
#include "io/source.hpp"

namespace fewread::health {
namespace {

std::string path_of_input(const std::string& file) {
  return file.starts_with(kBundledPrefix) ? io::bundled_file(file.substr(kBundledPrefix.size())).string()
                                          : io::file_of(file).string();
}

}  // namespace

std::string sha256_of_input(const std::string& file) { return io::sha256_of_file(path_of_input(file)); }

CertificateFiles::CertificateFiles(const ResolvedRequest& request) {
  const Settings& settings = request.settings;
  if (request.record) inputs.push_back({"record", *request.record});
  const auto take = [&](const char* role, const std::string& file, const auto& read) {
    const std::filesystem::path path = path_of_input(file);
    io::check_input_file(path);
    constexpr size_t kLargestInput = 1024 * io::kMebibyte;
    if (is_regular_file(path) && file_size(path) > kLargestInput)
      refuse("{}: holds more than 1 GiB, the limit. Check that it is the right file.", file);
    const Source source{file, io::sha256_of_file(path)};
    inputs.push_back({role, source});
    read(source);
  };
  const auto option = [&](const char* name, const auto& read) {
    if (settings.has(name)) take(name, settings.text(name), read);
  };

  option("gpu-report", [&](const Source& source) { report = read_gpu_report(source); });
  option("kernel-log", [&](const Source& source) { log = read_xid_log(source); });
  option("fault-map", [&](const Source& source) { finding_on_map = read_fault_facts(source, common); });
  option("firmware", [&](const Source& source) { common.read("firmware_sha256", source.sha256, source); });
  for (const std::string& file : settings.texts("screens")) {
    take("screens", file, [&](const Source& source) {
      screens.records.push_back(read_screen(source.file));
      screens.sources.push_back(source);
    });
  }
  option("history", [&](const Source& source) { history = {source, read_fleet(source.file, fleet_format(settings))}; });
  option("fleet", [&](const Source& source) { fleet = {source, read_fleet(source.file, fleet_format(settings))}; });
  take("profile",
       settings.has("profile") ? settings.text("profile") : fmt::format("{}certificate.yaml", kBundledPrefix),
       [&](const Source& source) { profile = read_certificate_profile(path_of_input(source.file)); });
}

}  // namespace fewread::health
