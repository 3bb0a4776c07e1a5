// RegexSplitWithOffsets.
#include <re2/re2.h>

#include <memory>
#include <mutex>

#include "modules/text/tokens.h"

namespace graphrun::text {
namespace {

class Delimiters {
 public:
  Delimiters(const std::string& pattern, const std::string& kept_pattern)
      : pattern_(pattern, RE2::Quiet), kept_(kept_pattern, RE2::Quiet) {
    // RE2 finds a whole match far sooner than a group, and the Python API makes the whole a group.
    const bool is_wrapped = pattern.size() >= 2 && pattern.front() == '(' &&
                            pattern.back() == ')' &&
                            RE2(pattern.substr(1, pattern.size() - 2), RE2::Quiet).ok();
    group_ = is_wrapped ? 0 : 1;
  }

  bool AreFor(const std::string& pattern, const std::string& kept_pattern) const {
    return pattern_.pattern() == pattern && kept_.pattern() == kept_pattern;
  }

  Status Check() const {
    for (const RE2* regex : {&pattern_, &kept_}) {
      if (!regex->ok())
        return errors::InvalidArgument("the pattern '", regex->pattern(), "': ", regex->error());
    }
    return OkStatus();
  }

  // A delimiter is the first group of a match, and each search begins a text of its own.
  void Split(std::string_view text, Tokens& tokens) const {
    size_t start = 0;
    re2::StringPiece found[2];
    for (size_t skipped = 0;
         pattern_.NumberOfCapturingGroups() > 0 && start + skipped < text.size();) {
      const std::string_view rest = text.substr(start);
      if (!pattern_.Match(rest, skipped, rest.size(), RE2::UNANCHORED, found, group_ + 1)) break;
      const size_t match_end = found[0].end() - text.data();
      if (match_end == start) {  // An empty match would be found for ever.
        NextCodePoint(rest, skipped);
        continue;
      }
      const re2::StringPiece delimiter = found[group_].data() != nullptr ? found[group_] : found[0];
      const size_t delimiter_start = delimiter.data() - text.data();
      if (delimiter_start > start) tokens.AddPart(text, start, delimiter_start);
      if (!kept_.pattern().empty() && RE2::FullMatch(delimiter, kept_))
        tokens.AddPart(text, delimiter_start, delimiter_start + delimiter.size());
      start = match_end;
      skipped = 0;
    }
    if (start < text.size()) tokens.AddPart(text, start, text.size());
  }

 private:
  RE2 pattern_;
  RE2 kept_;
  int group_;
};

class RegexSplitOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override { OP_REQUIRES_OK(context, Split(context)); }

 private:
  Status Split(OpKernelContext* context) {
    TF_ASSIGN_OR_RETURN(const auto delimiters, DelimitersOf(*context));
    TF_RETURN_IF_ERROR(delimiters->Check());
    const auto split = [&delimiters](int64_t, std::string_view text, Tokens& tokens) {
      delimiters->Split(text.substr(0, text.find('\0')), tokens);  // As TensorFlow Text does.
      return OkStatus();
    };
    TF_ASSIGN_OR_RETURN(TokenRows rows, TokenRows::Of(context->input(0), 100, split));
    TF_RETURN_IF_ERROR(rows.MovePiecesTo(context, 0));
    TF_RETURN_IF_ERROR(rows.Write(&Tokens::starts, context, 1));
    TF_RETURN_IF_ERROR(rows.Write(&Tokens::ends, context, 2));
    return rows.WriteSplits(context, 3);
  }

  StatusOr<std::shared_ptr<const Delimiters>> DelimitersOf(const OpKernelContext& context) {
    TF_ASSIGN_OR_RETURN(const auto pattern,
                        ScalarInput<tstring>(context, 1, "delim_regex_pattern"));
    TF_ASSIGN_OR_RETURN(const auto kept,
                        ScalarInput<tstring>(context, 2, "keep_delim_regex_pattern"));
    const std::lock_guard lock(mutex_);
    if (last_ == nullptr || !last_->AreFor(pattern, kept))
      last_ = std::make_shared<Delimiters>(pattern, kept);
    return last_;
  }

  std::mutex mutex_;
  std::shared_ptr<const Delimiters> last_;
};

REGISTER_KERNEL_BUILDER(Name("RegexSplitWithOffsets").Device(DEVICE_CPU), RegexSplitOp);

}  // namespace
}  // namespace graphrun::text
