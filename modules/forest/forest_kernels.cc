// The kernels that load a forest and run it.
#include <algorithm>
#include <mutex>

#include "modules/forest/read_forest.h"
#include "runtime/core/env.h"
#include "runtime/registry/kernel_environment.h"
#include "runtime/registry/op_kernel.h"
#include "runtime/registry/resource_handle.h"
#include "runtime/registry/savable.h"

namespace graphrun::forest {
namespace {

// Its state is the names and the contents of its files, so a pickle needs no initialiser.
class ForestResource final : public Savable {
 public:
  static constexpr std::string_view kKind = "forest";

  Status LoadFrom(const FileReader& read) {
    std::vector<Tensor> files;
    const auto read_and_keep = [&](const std::string& name) {
      StatusOr<std::string> contents = read(name);
      if (contents.ok()) files.push_back(Tensor::FromValues<tstring>({2}, {name, *contents}));
      return contents;
    };
    TF_ASSIGN_OR_RETURN(Forest forest, ReadForest(read_and_keep));
    const std::lock_guard lock(mutex_);
    forest_ = std::make_shared<Forest>(std::move(forest));
    files_ = std::move(files);
    return OkStatus();
  }

  StatusOr<std::shared_ptr<const Forest>> forest() const {
    const std::lock_guard lock(mutex_);
    if (forest_ != nullptr) return forest_;
    return errors::FailedPrecondition(
        "the forest is not loaded; run the model's initialiser first");
  }

  StatusOr<std::vector<Tensor>> Save() override {
    const std::lock_guard lock(mutex_);
    return files_;
  }

  Status Load(const std::vector<Tensor>& files) override {
    return LoadFrom([&files](const std::string& name) -> StatusOr<std::string> {
      for (const Tensor& file : files) {
        if (file.dtype() == DT_STRING && file.NumElements() == 2 && *file.data<tstring>() == name)
          return file.data<tstring>()[1];
      }
      return errors::DataLoss("the saved state of a forest lacks ", name);
    });
  }

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<const Forest> forest_;
  std::vector<Tensor> files_;
};

Status CheckSetSplits(const OpKernelContext& context, const Features& features) {
  const absl::Span<const int64> splits = features.set_splits;
  const absl::Span<const int64> row_splits = context.input(5).values<int64>();
  const int64_t width = features.widths[Features::kSets];
  bool fits = std::ssize(row_splits) == features.rows + 1 &&
              std::ssize(splits) == features.rows * width + 1 && splits.front() >= 0 &&
              splits.back() <= std::ssize(features.set_items) && std::ranges::is_sorted(splits);
  for (int64_t row = 0; fits && row <= features.rows; ++row) fits = row_splits[row] == row * width;
  if (fits) return OkStatus();
  return errors::InvalidArgument("the row splits do not give ", width, " sets to each of ",
                                 features.rows, " rows");
}

StatusOr<Features> FeaturesFor(const Forest& forest, const OpKernelContext& context) {
  constexpr const char* kNames[] = {"numerical_features", "boolean_features",
                                    "categorical_int_features"};
  Features features{.rows = std::max<int64_t>(context.input(5).NumElements() - 1, 0),
                    .numbers = context.input(0).data<float>(),
                    .booleans = context.input(1).data<float>(),
                    .categories = context.input(2).data<int32>(),
                    .set_items = context.input(3).values<int32>(),
                    .set_splits = context.input(4).values<int64>()};
  std::ranges::copy(forest.widths, features.widths);
  for (int bank = 0; bank < Features::kSets; ++bank) {
    const Tensor& input = context.input(bank);
    if (input.dims() == 2) features.rows = std::max(features.rows, input.dim_size(0));
  }
  for (int bank = 0; bank < Features::kSets; ++bank) {
    const TensorShape& shape = context.input(bank).shape();
    const int64_t width = forest.widths[bank];
    if (shape.dims() == 2 && shape.dim_size(1) == width &&
        (width == 0 || shape.dim_size(0) == features.rows))
      continue;
    return errors::InvalidArgument(kNames[bank], " has the shape ", shape,
                                   ", but the forest takes [", features.rows, ",", width, "]");
  }
  if (forest.widths[Features::kSets] > 0) TF_RETURN_IF_ERROR(CheckSetSplits(context, features));
  return features;
}

// The first ops find their forest by the attr model_identifier, and the later ones by a handle.
class ForestKernel : public OpKernel {
 public:
  explicit ForestKernel(OpKernelConstruction* context)
      : OpKernel(context), resources_(EnvironmentOf(context).resources) {}

  void Compute(OpKernelContext* context) final { OP_REQUIRES_OK(context, Run(context)); }

 protected:
  virtual Status Run(OpKernelContext* context) const = 0;

  const std::string& Text(std::string_view attr) const { return node().attrs.at(attr).s(); }

  StatusOr<std::shared_ptr<ForestResource>> Named(const std::string& container,
                                                  const std::string& name) const {
    auto resource = resources_->LookupOrCreate<ForestResource>(container, name);
    TF_RETURN_IF_ERROR(
        TrackState(resources_, {std::string(ForestResource::kKind), container, name}, resource));
    return resource;
  }

  // It lives as long as the session.
  StatusOr<ForestResource*> ResourceFor(const OpKernelContext& context) const {
    for (int i = 0; i < num_inputs(); ++i) {
      if (input_type(i) == DT_RESOURCE) return ResourceOf<ForestResource>(context.input(i));
    }
    TF_ASSIGN_OR_RETURN(const auto resource, Named("by identifier", Text("model_identifier")));
    return resource.get();
  }

 private:
  ResourceStore* resources_;
};

class NewForestOp final : public ForestKernel {
  using ForestKernel::ForestKernel;

  Status Run(OpKernelContext* context) const override {
    const std::string& key = Text("shared_name").empty() ? name() : Text("shared_name");
    TF_ASSIGN_OR_RETURN(const auto resource, Named(Text("container"), key));
    context->set_output(0, MakeHandle(resource, Text("container"), key));
    return OkStatus();
  }
};

class LoadForestOp final : public ForestKernel {
  using ForestKernel::ForestKernel;

  Status Run(OpKernelContext* context) const override {
    TF_ASSIGN_OR_RETURN(ForestResource* const resource, ResourceFor(*context));
    const Tensor& path = context->input(num_inputs() - 1);
    if (path.NumElements() != 1) return errors::InvalidArgument("path must be one string");
    const std::string& folder = *path.data<tstring>();
    const std::string prefix = StrCat(folder, folder.empty() || folder.ends_with('/') ? "" : "/",
                                      num_inputs() == 2 ? Text("file_prefix") : "");
    const Status status = resource->LoadFrom([&](const std::string& name) -> StatusOr<std::string> {
      std::string contents;
      TF_RETURN_IF_ERROR(ReadFileToString(context->env(), prefix + name, &contents));
      return contents;
    });
    return errors::WithContext(status, "the forest at '", prefix, "'");
  }
};

class RunForestOp final : public ForestKernel {
  using ForestKernel::ForestKernel;

  Status Run(OpKernelContext* context) const override {
    TF_ASSIGN_OR_RETURN(const ForestResource* const resource, ResourceFor(*context));
    TF_ASSIGN_OR_RETURN(const std::shared_ptr<const Forest> forest, resource->forest());
    TF_ASSIGN_OR_RETURN(const Features features, FeaturesFor(*forest, *context));
    Tensor* output = nullptr;
    if (num_outputs() == 1) {
      TF_RETURN_IF_ERROR(
          context->allocate_output(0, {features.rows, std::ssize(forest->trees.trees)}, &output));
      if (output->NumElements() > 0) forest->FindLeaves(features, output->data<int32>());
      return OkStatus();
    }
    const int64_t width = node().attrs.at("dense_output_dim").i();
    if (width != forest->output_width())
      return errors::InvalidArgument("dense_output_dim is ", width, ", but the forest gives ",
                                     forest->output_width());
    TF_RETURN_IF_ERROR(context->allocate_output(0, {features.rows, width}, &output));
    forest->Predict(features, output->data<float>());
    context->set_output(1, Tensor::FromValues<tstring>({width}, forest->output_names));
    return OkStatus();
  }
};

REGISTER_KERNEL_BUILDER(Name("SimpleMLCreateModelResource").Device(DEVICE_CPU), NewForestOp);
REGISTER_KERNEL_BUILDER(Name("SimpleMLLoadModelFromPath").Device(DEVICE_CPU), LoadForestOp);
REGISTER_KERNEL_BUILDER(Name("SimpleMLLoadModelFromPathWithHandle").Device(DEVICE_CPU),
                        LoadForestOp);
REGISTER_KERNEL_BUILDER(Name("SimpleMLInferenceOp").Device(DEVICE_CPU), RunForestOp);
REGISTER_KERNEL_BUILDER(Name("SimpleMLInferenceOpWithHandle").Device(DEVICE_CPU), RunForestOp);
REGISTER_KERNEL_BUILDER(Name("SimpleMLInferenceLeafIndexOpWithHandle").Device(DEVICE_CPU),
                        RunForestOp);

}  // namespace
}  // namespace graphrun::forest
