// The file system as a kernel may see it: the files that SessionOptions::files allows.
//
//   std::string words;
//   OP_REQUIRES_OK(context, ReadFileToString(context->env(), path, &words));
#ifndef GRAPHRUN_RUNTIME_CORE_ENV_H_
#define GRAPHRUN_RUNTIME_CORE_ENV_H_

#include <cstdint>
#include <string>
#include <utility>

#include "runtime/core/file_access.h"

namespace graphrun {

// Any other path is PERMISSION_DENIED, whether it exists or not. Thread-safe.
class Env {
 public:
  explicit Env(FileAccess access) : access_(std::move(access)) {}

  // NOT_FOUND if there is no such file or folder.
  Status FileExists(const std::string& path) const;

  Status GetFileSize(const std::string& path, uint64_t* bytes) const;

  // For a kernel that hands a path to another library: call CheckRead or CheckWrite first.
  const FileAccess& access() const { return access_; }

 private:
  FileAccess access_;
};

Status ReadFileToString(const Env* env, const std::string& path, std::string* contents);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_CORE_ENV_H_
