// Files for tests.
#ifndef GRAPHRUN_TESTS_SUPPORT_SCRATCH_FOLDER_H_
#define GRAPHRUN_TESTS_SUPPORT_SCRATCH_FOLDER_H_

#include <string>
#include <string_view>
#include <vector>

namespace graphrun::test {

// A new, empty folder, which is removed with its contents when this goes.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::string& path() const { return path_; }
  std::string PathOf(std::string_view name) const;

  // Returns the file's path.
  std::string Write(std::string_view name, std::string_view contents) const;

  // The names of its entries, sorted.
  std::vector<std::string> List() const;

 private:
  std::string path_;
};

// Throws if the file cannot be read.
std::string ReadFile(const std::string& path);

// The absolute path of a file of the source tree.
std::string SourcePath(std::string_view relative_path);

}  // namespace graphrun::test

#endif  // GRAPHRUN_TESTS_SUPPORT_SCRATCH_FOLDER_H_
