#include <unistd.h>

#include <filesystem>
#include <map>

#include "kernels/io/file_op.h"
#include "runtime/core/opaque_types.h"
#include "runtime/io/checkpoint/capture.h"
#include "runtime/io/file_system.h"
#include "runtime/registry/step_context.h"

namespace graphrun {
namespace {

// Old savers have a restoring node for each variable, so a run reads each index only once.
using OpenCheckpoints = std::map<std::string, Checkpoint>;

OpenCheckpoints& OpenCheckpointsOf(OpKernelContext* context) {
  return *StepOf(context).run()->resources.LookupOrCreate<OpenCheckpoints>("", "checkpoints");
}

// Restore, RestoreSlice, RestoreV2 and _RestoreLater. Each reads both formats.
class RestoreOp final : public FileOp {
 public:
  using FileOp::FileOp;

  void Compute(OpKernelContext* context) override { context->SetStatus(Restore(context)); }

 private:
  Status Restore(OpKernelContext* context) const {
    TF_ASSIGN_OR_RETURN(const auto prefix, Elements(context, 0));
    TF_ASSIGN_OR_RETURN(const auto names, Elements(context, 1, num_outputs()));
    absl::Span<const tstring> specs;
    if (num_inputs() > 2) {
      TF_ASSIGN_OR_RETURN(specs, Elements(context, 2, num_outputs()));
    }
    OpenCheckpoints& open = OpenCheckpointsOf(context);
    if (!open.contains(prefix[0])) {
      TF_ASSIGN_OR_RETURN(open[prefix[0]], Checkpoint::Open(prefix[0], access()));
    }
    for (int i = 0; i < num_outputs(); ++i) {
      TF_ASSIGN_OR_RETURN(const auto slice, TensorSlice::Parse(specs.empty() ? "" : specs[i]));
      TF_RETURN_IF_ERROR(SetOutput(context, i, open[prefix[0]], names[i], slice));
    }
    return OkStatus();
  }

  Status SetOutput(OpKernelContext* context, int output, const Checkpoint& checkpoint,
                   const std::string& name, const std::optional<TensorSlice>& slice) const {
    const auto check = [&](DataType found, DataType wanted) {
      if (found == wanted) return OkStatus();
      return errors::InvalidArgument("tensor '", name, "' of checkpoint '", checkpoint.prefix,
                                     "' is ", found, ", not ", wanted);
    };
    if (type_string() == "_RestoreLater" && output_type(output) == DT_VARIANT) {
      TF_ASSIGN_OR_RETURN(const Constant value, checkpoint.ReadLater(name, slice));
      context->set_output(output, Tensor::Scalar(Variant(value)));
      return check(value.dtype(), DT_FLOAT);
    }
    TF_ASSIGN_OR_RETURN(const Tensor value, checkpoint.Read(name, slice));
    TF_RETURN_IF_ERROR(check(value.dtype(), output_type(output)));
    context->set_output(output, value);
    return OkStatus();
  }
};

// Save, SaveSlices and SaveV2.
class SaveOp final : public FileOp {
 public:
  using FileOp::FileOp;

  void Compute(OpKernelContext* context) override { context->SetStatus(Save(context)); }

 private:
  Status Save(OpKernelContext* context) const {
    const bool has_slices = type_string() != "Save";
    const int first = has_slices ? 3 : 2;
    const int count = num_inputs() - first;
    TF_ASSIGN_OR_RETURN(const auto path, Elements(context, 0));
    TF_ASSIGN_OR_RETURN(const auto names, Elements(context, 1, count));
    absl::Span<const tstring> specs;
    if (has_slices) {
      TF_ASSIGN_OR_RETURN(specs, Elements(context, 2, count));
    }
    std::vector<SavedSlice> slices;
    for (int i = 0; i < count; ++i) {
      const Tensor& value = context->input(first + i);
      TF_ASSIGN_OR_RETURN(const auto slice, TensorSlice::Parse(has_slices ? specs[i] : ""));
      slices.push_back({names[i], slice.value_or(TensorSlice(value.shape())), value});
    }
    if (CheckpointCapture::Offer(path[0], slices)) return OkStatus();
    OpenCheckpointsOf(context).clear();
    return type_string() == "SaveV2" ? WriteCheckpoint(path[0], slices, access())
                                     : WriteV1Checkpoint(path[0], slices, access());
  }
};

// Rewrites the data as one shard, rather than renaming several, so that the merge is atomic.
class MergeV2CheckpointsOp final : public FileOp {
 public:
  using FileOp::FileOp;

  void Compute(OpKernelContext* context) override { context->SetStatus(Merge(context)); }

 private:
  Status Merge(OpKernelContext* context) const {
    TF_ASSIGN_OR_RETURN(const auto destination, Elements(context, 1));
    if (CheckpointCapture::Offer(destination[0], {})) return OkStatus();
    std::vector<SavedSlice> slices;
    std::vector<std::string> merged_files;
    for (const tstring& prefix : context->input(0).values<tstring>()) {
      TF_RETURN_IF_ERROR(access().CheckWrite(prefix + ".index"));
      if (node().attrs.at("allow_missing_files").b() && !IsFile(prefix + ".index")) continue;
      TF_ASSIGN_OR_RETURN(const Checkpoint part, Checkpoint::Open(prefix, access()));
      for (const std::string& file : part.files) TF_RETURN_IF_ERROR(access().CheckWrite(file));
      TF_ASSIGN_OR_RETURN(const std::vector<SavedSlice> more, part.ReadAll());
      slices.insert(slices.end(), more.begin(), more.end());
      std::error_code ignored;
      if (std::filesystem::equivalent(prefix + ".index", destination[0] + ".index", ignored))
        continue;
      merged_files.insert(merged_files.end(), part.files.begin(), part.files.end());
    }
    if (slices.empty()) return errors::InvalidArgument("none of the checkpoints to merge exists");
    OpenCheckpointsOf(context).clear();
    TF_RETURN_IF_ERROR(WriteCheckpoint(destination[0], slices, access()));

    for (const std::string& file : merged_files) {
      // Unlinking removes a name from its folder, wherever a link of that name leads.
      if (!access().CheckWrite(FolderOf(file)).ok()) continue;
      unlink(file.c_str());
      if (node().attrs.at("delete_old_dirs").b()) rmdir(FolderOf(file).c_str());
    }
    return OkStatus();
  }
};

// ShardedFilename and ShardedFilespec.
class ShardedNameOp final : public FileOp {
 public:
  using FileOp::FileOp;

  void Compute(OpKernelContext* context) override {
    OP_REQUIRES_VALUE(const auto base, context, Elements(context, 0));
    OP_REQUIRES_VALUE(const auto shard, context, Elements<int32>(context, 1));
    OP_REQUIRES_VALUE(const auto count, context, Elements<int32>(context, num_inputs() - 1));
    context->set_output(0, Tensor::Scalar(num_inputs() == 3 ? ShardName(base[0], shard[0], count[0])
                                                            : ShardPattern(base[0], count[0])));
  }
};

REGISTER_KERNEL_BUILDER(Name("Restore").Device(DEVICE_CPU), RestoreOp);
REGISTER_KERNEL_BUILDER(Name("RestoreSlice").Device(DEVICE_CPU), RestoreOp);
REGISTER_KERNEL_BUILDER(Name("RestoreV2").Device(DEVICE_CPU), RestoreOp);
REGISTER_KERNEL_BUILDER(Name("_RestoreLater").Device(DEVICE_CPU), RestoreOp);
REGISTER_KERNEL_BUILDER(Name("Save").Device(DEVICE_CPU), SaveOp);
REGISTER_KERNEL_BUILDER(Name("SaveSlices").Device(DEVICE_CPU), SaveOp);
REGISTER_KERNEL_BUILDER(Name("SaveV2").Device(DEVICE_CPU), SaveOp);
REGISTER_KERNEL_BUILDER(Name("MergeV2Checkpoints").Device(DEVICE_CPU), MergeV2CheckpointsOp);
REGISTER_KERNEL_BUILDER(Name("ShardedFilename").Device(DEVICE_CPU), ShardedNameOp);
REGISTER_KERNEL_BUILDER(Name("ShardedFilespec").Device(DEVICE_CPU), ShardedNameOp);

}  // namespace
}  // namespace graphrun
