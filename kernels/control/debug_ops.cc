// The kernels that check or show values. Print and PrintV2 are the only code of the library that
// writes to the standard streams, and only in a session without a handler for them.
#include <unistd.h>

#include <atomic>
#include <cmath>
#include <cstdio>
#include <fstream>

#include "absl/strings/str_split.h"
#include "kernels/control/summarize.h"
#include "kernels/elements.h"
#include "kernels/type_dispatch.h"
#include "ops/symbolic_shape.h"
#include "runtime/io/escape.h"
#include "runtime/registry/kernel_environment.h"
#include "runtime/registry/node_files.h"

namespace graphrun {
namespace {

// Each input but the first, in brackets.
std::string SummarizeData(OpKernelContext* context, int64_t count, std::string_view separator) {
  std::string text;
  for (int i = 1; i < context->num_inputs(); ++i) {
    StrAppend(&text, i > 1 ? separator : "", "[", SummarizeFirst(context->input(i), count), "]");
  }
  return text;
}

// Lines and tabs stay.
std::string ForTerminal(std::string_view text) {
  std::string shown;
  while (true) {
    const size_t end = text.find_first_of("\n\t");
    shown += Printable(text.substr(0, end));
    if (end == std::string_view::npos) return shown;
    shown += text[end];
    text.remove_prefix(end + 1);
  }
}

void WriteText(const PrintHandler* handler, std::FILE* stream, std::string text) {
  if (handler != nullptr && *handler) return (*handler)(text);
  if (isatty(fileno(stream)) != 0) text = ForTerminal(text);
  std::fwrite(text.data(), 1, text.size(), stream);
  std::fflush(stream);
}

class AssertOp final : public OpKernel {
 public:
  explicit AssertOp(OpKernelConstruction* context)
      : OpKernel(context), summarize_(node().attrs.at("summarize").i()) {}

  void Compute(OpKernelContext* context) override {
    const Tensor& condition = context->input(0);
    OP_REQUIRES_OK(context, ExpectLenientScalar("condition", condition.shape()));
    OP_REQUIRES(
        context, *condition.data<bool>(),
        errors::InvalidArgument("assertion failed: ", SummarizeData(context, summarize_, " ")));
  }

 private:
  int64_t summarize_;
};

class PrintOp final : public OpKernel {
 public:
  explicit PrintOp(OpKernelConstruction* context)
      : OpKernel(context),
        handler_(EnvironmentOf(context).print),
        message_(node().attrs.at("message").s()),
        first_n_(node().attrs.at("first_n").i()),
        summarize_(node().attrs.at("summarize").i()) {}

  void Compute(OpKernelContext* context) override {
    context->set_output(0, context->input(0));
    if (first_n_ >= 0 && calls_++ >= first_n_) return;
    WriteText(handler_, stderr, StrCat(message_, SummarizeData(context, summarize_, ""), "\n"));
  }

 private:
  const PrintHandler* handler_;
  std::string message_;
  int64_t first_n_;
  int64_t summarize_;
  std::atomic<int64_t> calls_ = 0;
};

class PrintV2Op final : public OpKernel {
 public:
  explicit PrintV2Op(OpKernelConstruction* context)
      : OpKernel(context),
        handler_(EnvironmentOf(context).print),
        files_(FilesOfNode(*context)),
        end_(node().attrs.at("end").s()) {
    constexpr std::string_view kFileScheme = "file://";
    const std::string& name = node().attrs.at("output_stream").s();
    if (name.starts_with(kFileScheme)) {
      path_ = name.substr(kFileScheme.size());
    } else if (name == "stdout") {
      stream_ = stdout;
    } else {
      OP_REQUIRES(
          context,
          name == "stderr" || name == "log(info)" || name == "log(warning)" || name == "log(error)",
          errors::InvalidArgument("unknown output_stream '", name, "'"));
      stream_ = stderr;
    }
  }

  void Compute(OpKernelContext* context) override {
    OP_REQUIRES_OK(context, SymbolicShape(context->input(0).shape()).Expect("input", {}));
    const std::string text = *context->input(0).data<tstring>() + end_;
    if (stream_ != nullptr) return WriteText(handler_, stream_, text);
    OP_REQUIRES_OK(context, files_->CheckWrite(path_));
    std::ofstream file(path_, std::ios::app | std::ios::binary);
    file << text << std::flush;
    OP_REQUIRES(context, file.good(), errors::FailedPrecondition("cannot append to '", path_, "'"));
  }

 private:
  const PrintHandler* handler_;
  const FileAccess* files_;
  std::string end_;
  std::FILE* stream_ = nullptr;  // Null for a file.
  std::string path_;
};

class StringFormatOp final : public OpKernel {
 public:
  explicit StringFormatOp(OpKernelConstruction* context)
      : OpKernel(context),
        pieces_(
            absl::StrSplit(node().attrs.at("template").s(), node().attrs.at("placeholder").s())),
        summarize_(node().attrs.at("summarize").i()) {
    OP_REQUIRES(context, std::ssize(pieces_) == num_inputs() + 1,
                errors::InvalidArgument("the template has ", pieces_.size() - 1,
                                        " placeholders for ", num_inputs(), " inputs"));
  }

  void Compute(OpKernelContext* context) override {
    std::string text = pieces_[0];
    for (int i = 0; i < num_inputs(); ++i)
      StrAppend(&text, SummarizeEnds(context->input(i), summarize_), pieces_[i + 1]);
    context->set_output(0, Tensor::Scalar(text));
  }

 private:
  std::vector<std::string> pieces_;  // The text around the placeholders.
  int64_t summarize_;
};

class CheckNumericsOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    const Tensor& input = context->input(0);
    OP_REQUIRES_VALUE(
        const Tensor wide, context,
        ConvertedTo(context, input, input.dtype() == DT_DOUBLE ? DT_DOUBLE : DT_FLOAT));
    bool has_lowest = false;
    bool has_highest = false;
    bool has_nan = false;
    DispatchType<FloatTypes>(wide.dtype(), [&]<typename T>() {
      for (const T value : wide.values<T>()) {
        has_lowest |= std::isinf(value) && value < 0;
        has_highest |= std::isinf(value) && value > 0;
        has_nan |= std::isnan(value);
      }
    });
    std::vector<std::string_view> found;
    if (type_string() == "CheckNumerics") {
      if (has_lowest || has_highest) found.emplace_back("Inf");
    } else {
      if (has_lowest) found.emplace_back("-Inf");
      if (has_highest) found.emplace_back("+Inf");
    }
    if (has_nan) found.emplace_back("NaN");
    OP_REQUIRES(context, found.empty(),
                errors::InvalidArgument(node().attrs.at("message").s(), " : Tensor had ",
                                        StrJoin(found, " and "), " values"));
    context->set_output(0, input);
  }
};

class EnsureShapeOp final : public OpKernel {
 public:
  explicit EnsureShapeOp(OpKernelConstruction* context)
      : OpKernel(context), shape_(node().attrs.at("shape").shape()) {}

  void Compute(OpKernelContext* context) override {
    const Tensor& input = context->input(0);
    OP_REQUIRES(
        context, shape_.IsCompatibleWith(input.shape()),
        errors::InvalidArgument("input must have shape ", shape_, ", found ", input.shape()));
    context->set_output(0, input);
  }

 private:
  PartialTensorShape shape_;
};

REGISTER_KERNEL_BUILDER(Name("Assert").Device(DEVICE_CPU), AssertOp);
REGISTER_KERNEL_BUILDER(Name("Print").Device(DEVICE_CPU), PrintOp);
REGISTER_KERNEL_BUILDER(Name("PrintV2").Device(DEVICE_CPU), PrintV2Op);
REGISTER_KERNEL_BUILDER(Name("StringFormat").Device(DEVICE_CPU), StringFormatOp);
REGISTER_KERNEL_BUILDER(Name("CheckNumerics").Device(DEVICE_CPU), CheckNumericsOp);
REGISTER_KERNEL_BUILDER(Name("CheckNumericsV2").Device(DEVICE_CPU), CheckNumericsOp);
REGISTER_KERNEL_BUILDER(Name("EnsureShape").Device(DEVICE_CPU), EnsureShapeOp);

}  // namespace
}  // namespace graphrun
