// The files that the graphs of a binding's client may touch. docs/c-api.md has the rules.
#ifndef GRAPHRUN_RUNTIME_INTERACTIVE_CLIENT_FILES_H_
#define GRAPHRUN_RUNTIME_INTERACTIVE_CLIENT_FILES_H_

#include <mutex>
#include <set>
#include <string>

#include "runtime/core/file_access.h"
#include "runtime/core/tensor.h"

namespace graphrun {

// `files`, and what GRAPHRUN_ALLOW_READ and GRAPHRUN_ALLOW_WRITE list. Errors point to those.
FileAccess WithEnvironmentFiles(FileAccess files = {});

// Lets the runs of one session touch the paths that their client feeds them. Thread-safe.
class FedFiles {
 public:
  // While it lives, the run on this thread may touch what the strings among these tensors name.
  class Run {
   public:
    Run(absl::Span<const Tensor> feeds, absl::Span<const Tensor> constants);
    Run(const Run&) = delete;
    Run& operator=(const Run&) = delete;
    ~Run();

   private:
    friend class FedFiles;

    const absl::Span<const Tensor> tensors_[2];
    const Run* const outer_;
  };

  // Keeps the existing files that single strings name readable, since an initialiser stores the
  // paths of assets in variables for later runs.
  void Remember(absl::Span<const Tensor> feeds);

  // For FileAccess::also_allows.
  bool Allows(const std::string& path, FileAccess::Use use);

 private:
  std::mutex mutex_;
  std::set<std::string> remembered_;  // Resolved.
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_INTERACTIVE_CLIENT_FILES_H_
