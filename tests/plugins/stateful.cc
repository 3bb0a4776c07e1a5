// The ops with state of docs/custom-ops.md, and others that try the rest of that API.
#include <graphrun_plugin.h>

#include <atomic>

#include "tensorflow/core/framework/resource_mgr.h"

using namespace tensorflow;  // NOLINT(google-build-using-namespace)

struct Lexicon : ResourceBase {
  std::string DebugString() const override { return "Lexicon"; }

  std::string text;
};

REGISTER_RESOURCE_HANDLE_OP(Lexicon);
REGISTER_RESOURCE_HANDLE_KERNEL(Lexicon);

struct LoadLexiconOp : OpKernel {
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    core::RefCountPtr<Lexicon> lexicon(new Lexicon);
    const std::string& path = context->input(1).scalar<tstring>()();
    OP_REQUIRES_OK(context, ReadFileToString(context->env(), path, &lexicon->text));
    OP_REQUIRES_OK(context,
                   CreateResource(context, HandleFromInput(context, 0), lexicon.release()));
  }
};

struct InLexiconOp : OpKernel {
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    core::RefCountPtr<Lexicon> lexicon;
    OP_REQUIRES_OK(context, LookupResource(context, HandleFromInput(context, 0), &lexicon));
    const std::string& word = context->input(1).scalar<tstring>()();
    context->set_output(0, Tensor::Scalar(lexicon->text.find(word) != std::string::npos));
  }
};

REGISTER_OP("LoadLexicon").Input("lexicon: resource").Input("path: string");
REGISTER_OP("InLexicon").Input("lexicon: resource").Input("word: string").Output("found: bool");
REGISTER_KERNEL_BUILDER(Name("LoadLexicon").Device(DEVICE_CPU), LoadLexiconOp);
REGISTER_KERNEL_BUILDER(Name("InLexicon").Device(DEVICE_CPU), InLexiconOp);

struct FirstElementOp : OpKernel {
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    OP_REQUIRES_VALUE(const Tensor value, context, ReadVariable(context, 0));
    context->set_output(0, Tensor::Scalar(value.values<float>().at(0)));
  }
};

REGISTER_OP("FirstElement").Input("v: resource").Output("y: float").Trait(trait::ReadsVariable{});
REGISTER_KERNEL_BUILDER(Name("FirstElement").Device(DEVICE_CPU), FirstElementOp);

namespace {

std::atomic<int> live_tallies = 0;

struct Tally : ResourceBase {
  Tally() { ++live_tallies; }
  ~Tally() override { --live_tallies; }
  std::string DebugString() const override { return "Tally"; }

  std::atomic<int> count = 0;
};

REGISTER_RESOURCE_HANDLE_OP(Tally);
REGISTER_RESOURCE_HANDLE_KERNEL(Tally);

// Counts its runs under a name, without a handle.
class CountOp : public OpKernel {
 public:
  explicit CountOp(OpKernelConstruction* context) : OpKernel(context) {
    OP_REQUIRES_OK(context, context->GetAttr("container", &container_));
    OP_REQUIRES_OK(context, context->GetAttr("shared_name", &shared_name_));
  }

  void Compute(OpKernelContext* context) override {
    const auto create = [](Tally** made) {
      *made = new Tally;
      return OkStatus();
    };
    Tally* tally = nullptr;
    OP_REQUIRES_OK(context, context->resource_manager()->LookupOrCreate<Tally>(
                                container_, shared_name_, &tally, create));
    const core::ScopedUnref unref(tally);
    context->set_output(0, Tensor::Scalar<int32>(++tally->count));
  }

 private:
  std::string container_;
  std::string shared_name_;
};

REGISTER_OP("Test>Count")
    .Attr("container: string = ''")
    .Attr("shared_name: string")
    .Output("count: int32")
    .SetIsStateful();
REGISTER_KERNEL_BUILDER(Name("Test>Count").Device(DEVICE_CPU), CountOp);

struct CountByHandleOp : OpKernel {
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    ResourceHandle handle;
    OP_REQUIRES_OK(context, HandleFromInput(context, "tally", &handle));
    core::RefCountPtr<Tally> tally;
    OP_REQUIRES_OK(context,
                   LookupOrCreateResource<Tally>(context, handle, &tally, [](Tally** made) {
                     *made = new Tally;
                     return OkStatus();
                   }));
    context->set_output(0, Tensor::Scalar<int32>(++tally->count));
  }
};

REGISTER_OP("Test>CountByHandle").Input("tally: resource").Output("count: int32");
REGISTER_KERNEL_BUILDER(Name("Test>CountByHandle").Device(DEVICE_CPU), CountByHandleOp);

struct LiveTalliesOp : OpKernel {
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    context->set_output(0, Tensor::Scalar<int32>(live_tallies));
  }
};

REGISTER_OP("Test>LiveTallies").Output("count: int32").SetIsStateful();
REGISTER_KERNEL_BUILDER(Name("Test>LiveTallies").Device(DEVICE_CPU), LiveTalliesOp);

struct SetVariableOp : OpKernel {
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    OP_REQUIRES_OK(context, AssignVariable(context, 0, context->input(1)));
  }
};

REGISTER_OP("Test>SetVariable").Input("v: resource").Input("value: T").Attr("T: type");
REGISTER_KERNEL_BUILDER(Name("Test>SetVariable").Device(DEVICE_CPU), SetVariableOp);

REGISTER_OP("Test>SetVariableSecretly")
    .Input("v: resource")
    .Input("value: float")
    .Trait(trait::ReadsVariable{});
REGISTER_KERNEL_BUILDER(Name("Test>SetVariableSecretly").Device(DEVICE_CPU), SetVariableOp);

struct FileSizeOp : OpKernel {
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    uint64 bytes = 0;
    OP_REQUIRES_OK(context,
                   context->env()->GetFileSize(context->input(0).scalar<tstring>()(), &bytes));
    context->set_output(0, Tensor::Scalar(bytes));
  }
};

REGISTER_OP("Test>FileSize").Input("path: string").Output("bytes: uint64").SetIsStateful();
REGISTER_KERNEL_BUILDER(Name("Test>FileSize").Device(DEVICE_CPU), FileSizeOp);

}  // namespace
