#include "runtime/core/env.h"

#include <filesystem>

#include "runtime/core/input_file.h"

namespace graphrun {

Status Env::FileExists(const std::string& path) const {
  TF_RETURN_IF_ERROR(access_.CheckRead(path));
  std::error_code ignored;
  if (std::filesystem::exists(path, ignored)) return OkStatus();
  return errors::NotFound("there is no file '", path, "'");
}

Status Env::GetFileSize(const std::string& path, uint64_t* bytes) const {
  TF_RETURN_IF_ERROR(FileExists(path));
  std::error_code error;
  *bytes = std::filesystem::file_size(path, error);
  if (!error) return OkStatus();
  return errors::FailedPrecondition("cannot tell the size of '", path, "': ", error.message());
}

Status ReadFileToString(const Env* env, const std::string& path, std::string* contents) {
  TF_RETURN_IF_ERROR(env->access().CheckRead(path));
  TF_ASSIGN_OR_RETURN(*contents, ReadWholeFile(path));
  return OkStatus();
}

}  // namespace graphrun
