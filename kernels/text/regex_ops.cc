// Matching and replacing with RE2. The Static ops have their pattern and rewrite as attrs, and the
// others as inputs.
#include <re2/re2.h>

#include "kernels/text/map_strings.h"

namespace graphrun {
namespace {

using Pattern = std::shared_ptr<const RE2>;

StatusOr<Pattern> Compile(const std::string& source) {
  Pattern pattern = std::make_shared<const RE2>(source, RE2::Quiet);
  if (!pattern->ok())
    return errors::InvalidArgument("invalid pattern '", source, "': ", pattern->error());
  return pattern;
}

class RegexKernel : public OpKernel {
 public:
  explicit RegexKernel(OpKernelConstruction* context) : OpKernel(context) {
    if (is_static()) {
      OP_REQUIRES_VALUE(pattern_, context, Compile(node().attrs.at("pattern").s()));
    }
  }

 protected:
  bool is_static() const { return num_inputs() == 1; }

  StatusOr<Pattern> GetPattern(OpKernelContext* context) const {
    if (is_static()) return pattern_;
    TF_RETURN_IF_ERROR(SymbolicShape(context->input(1).shape()).Expect("pattern", {}));
    return Compile(*context->input(1).data<tstring>());
  }

 private:
  Pattern pattern_;
};

class RegexFullMatchOp final : public RegexKernel {
 public:
  using RegexKernel::RegexKernel;

  void Compute(OpKernelContext* context) override {
    OP_REQUIRES_VALUE(const Pattern pattern, context, GetPattern(context));
    OP_REQUIRES_OK(context, MapStrings<bool>(context, [&](const tstring& text) {
                     return RE2::FullMatch(text, *pattern);
                   }));
  }
};

class RegexReplaceOp final : public RegexKernel {
 public:
  explicit RegexReplaceOp(OpKernelConstruction* context)
      : RegexKernel(context),
        is_global_(node().attrs.at("replace_global").b()),
        rewrite_(is_static() ? node().attrs.at("rewrite").s() : "") {}

  void Compute(OpKernelContext* context) override {
    OP_REQUIRES_VALUE(const Pattern pattern, context, GetPattern(context));
    if (!is_static())
      OP_REQUIRES_OK(context, SymbolicShape(context->input(2).shape()).Expect("rewrite", {}));
    const std::string& rewrite = is_static() ? rewrite_ : *context->input(2).data<tstring>();
    const auto replace = [&](tstring text) {
      if (is_global_) {
        RE2::GlobalReplace(&text, *pattern, rewrite);
      } else {
        RE2::Replace(&text, *pattern, rewrite);
      }
      return text;
    };
    OP_REQUIRES_OK(context, MapStrings<tstring>(context, replace));
  }

 private:
  bool is_global_;
  std::string rewrite_;
};

REGISTER_KERNEL_BUILDER(Name("RegexFullMatch").Device(DEVICE_CPU), RegexFullMatchOp);
REGISTER_KERNEL_BUILDER(Name("StaticRegexFullMatch").Device(DEVICE_CPU), RegexFullMatchOp);
REGISTER_KERNEL_BUILDER(Name("RegexReplace").Device(DEVICE_CPU), RegexReplaceOp);
REGISTER_KERNEL_BUILDER(Name("StaticRegexReplace").Device(DEVICE_CPU), RegexReplaceOp);

}  // namespace
}  // namespace graphrun
