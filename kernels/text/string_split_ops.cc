// Kernels that split each string of a vector into a row of a sparse matrix.
#include "kernels/outputs.h"
#include "kernels/sparse/row_splits.h"

namespace graphrun {
namespace {

using Tokens = std::vector<std::string_view>;

class SplitKernel : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) final {
    const Tensor& input = context->input(0);
    OP_REQUIRES_OK(context, SymbolicShape(input.shape()).Expect("input", {kUnknownDim}));
    OP_REQUIRES_OK(context, SymbolicShape(context->input(1).shape()).Expect("the separator", {}));
    Tokens tokens;
    Dims splits = {0};
    for (const tstring& text : input.values<tstring>()) {
      Split(text, *context->input(1).data<tstring>(), &tokens);
      splits.push_back(std::ssize(tokens));
    }
    OP_REQUIRES_VALUE(Tensor * values, context, NewOutput(context, 1, Dims{std::ssize(tokens)}));
    std::ranges::copy(tokens, values->data<tstring>());
    OP_REQUIRES_OK(context, SetSparseOutputs(context, 0, 2, input.shape().dim_sizes(), splits));
  }

 private:
  virtual void Split(std::string_view text, std::string_view separator, Tokens* tokens) const = 0;
};

// Splits at each byte of the delimiter or, if there is none, into bytes.
class StringSplitOp final : public SplitKernel {
 public:
  explicit StringSplitOp(OpKernelConstruction* context)
      : SplitKernel(context), skip_empty_(node().attrs.at("skip_empty").b()) {}

 private:
  void Split(std::string_view text, std::string_view delimiters, Tokens* tokens) const override {
    if (delimiters.empty() || text.empty()) {
      for (const char& byte : text) tokens->emplace_back(&byte, 1);
      return;
    }
    for (size_t start = 0; start <= text.size();) {
      const size_t end = std::min(text.find_first_of(delimiters, start), text.size());
      if (end > start || !skip_empty_) tokens->push_back(text.substr(start, end - start));
      start = end + 1;
    }
  }

  bool skip_empty_;
};

// Splits at the whole separator or, if there is none, at runs of white space.
class StringSplitV2Op final : public SplitKernel {
 public:
  explicit StringSplitV2Op(OpKernelConstruction* context)
      : SplitKernel(context), max_splits_(node().attrs.at("maxsplit").i()) {}

 private:
  void Split(std::string_view text, std::string_view separator, Tokens* tokens) const override {
    if (separator.empty() && max_splits_ != 0) return SplitAtSpace(text, tokens);
    for (int64_t splits = 0; splits != max_splits_; ++splits) {
      const size_t end = text.find(separator);
      if (end == std::string_view::npos) break;
      tokens->push_back(text.substr(0, end));
      text.remove_prefix(end + separator.size());
    }
    tokens->push_back(text);
  }

  // Unlike Python, TensorFlow gives the rest after the last allowed split even if it is empty.
  void SplitAtSpace(std::string_view text, Tokens* tokens) const {
    constexpr std::string_view kSpace = " \t\n\v\f\r";
    for (int64_t splits = 0;; ++splits) {
      text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
      if (splits == max_splits_) return tokens->push_back(text);
      if (text.empty()) return;
      tokens->push_back(text.substr(0, text.find_first_of(kSpace)));
      text.remove_prefix(tokens->back().size());
    }
  }

  int64_t max_splits_;
};

REGISTER_KERNEL_BUILDER(Name("StringSplit").Device(DEVICE_CPU), StringSplitOp);
REGISTER_KERNEL_BUILDER(Name("StringSplitV2").Device(DEVICE_CPU), StringSplitV2Op);

}  // namespace
}  // namespace graphrun
