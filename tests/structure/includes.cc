#include "tests/structure/includes.h"

#include <filesystem>
#include <sstream>

#include "tests/support/scratch_folder.h"

namespace graphrun::test {

std::vector<std::string> IncludesOf(const std::string& path) {
  std::vector<std::string> headers;
  std::istringstream lines(ReadFile(SourcePath(path)));
  for (std::string line; std::getline(lines, line);) {
    const size_t open = line.find_first_of("\"<");
    if (!line.starts_with("#include") || open == std::string::npos) continue;
    headers.push_back(line.substr(open + 1, line.find_first_of("\">", open + 1) - open - 1));
  }
  return headers;
}

std::map<std::string, std::vector<std::string>> IncludesBelow(
    std::initializer_list<const char*> folders) {
  std::map<std::string, std::vector<std::string>> includes;
  for (const char* folder : folders) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(SourcePath(folder))) {
      if (!entry.is_regular_file()) continue;
      const std::string file = std::filesystem::relative(entry.path(), SourcePath(""));
      includes[file] = IncludesOf(file);
    }
  }
  return includes;
}

}  // namespace graphrun::test
