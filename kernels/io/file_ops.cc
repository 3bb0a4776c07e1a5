#include <algorithm>

#include "kernels/io/file_op.h"
#include "runtime/core/input_file.h"
#include "runtime/io/atomic_write.h"
#include "runtime/io/file_system.h"

namespace graphrun {
namespace {

class ReadFileOp final : public FileOp {
 public:
  using FileOp::FileOp;

  void Compute(OpKernelContext* context) override {
    OP_REQUIRES_VALUE(const auto path, context, Elements(context, 0));
    OP_REQUIRES_OK(context, access().CheckRead(path[0]));
    OP_REQUIRES_VALUE(std::string bytes, context, ReadWholeFile(path[0]));
    Tensor* contents = nullptr;
    OP_REQUIRES_OK(context, context->allocate_output(0, {}, &contents));
    *contents->data<tstring>() = std::move(bytes);
  }
};

class WriteFileOp final : public FileOp {
 public:
  using FileOp::FileOp;

  void Compute(OpKernelContext* context) override {
    OP_REQUIRES_VALUE(const auto path, context, Elements(context, 0));
    OP_REQUIRES_VALUE(const auto contents, context, Elements(context, 1));
    OP_REQUIRES_OK(context, access().CheckWrite(path[0]));
    OP_REQUIRES_OK(context, CreateFolders(FolderOf(path[0])));
    OP_REQUIRES_OK(context, WriteFileAtomically(path[0], {contents[0]}));
  }
};

class MatchingFilesOp final : public FileOp {
 public:
  using FileOp::FileOp;

  void Compute(OpKernelContext* context) override {
    const Tensor& patterns = context->input(0);
    OP_REQUIRES(context, patterns.dims() <= 1,
                errors::InvalidArgument("expected a pattern or a vector of them, found shape ",
                                        patterns.shape()));
    std::vector<tstring> paths;
    for (const tstring& pattern : patterns.values<tstring>()) {
      OP_REQUIRES_VALUE(const auto matches, context, MatchFiles(pattern, access()));
      paths.insert(paths.end(), matches.begin(), matches.end());
    }
    std::ranges::sort(paths);
    context->set_output(0, Tensor::FromValues<tstring>({std::ssize(paths)}, paths));
  }
};

REGISTER_KERNEL_BUILDER(Name("ReadFile").Device(DEVICE_CPU), ReadFileOp);
REGISTER_KERNEL_BUILDER(Name("WriteFile").Device(DEVICE_CPU), WriteFileOp);
REGISTER_KERNEL_BUILDER(Name("MatchingFiles").Device(DEVICE_CPU), MatchingFilesOp);

}  // namespace
}  // namespace graphrun
