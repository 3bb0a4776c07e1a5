// What tokenizers share: rows of tokens, made in parallel and written as a ragged tensor.
#ifndef GRAPHRUN_MODULES_TEXT_TOKENS_H_
#define GRAPHRUN_MODULES_TEXT_TOKENS_H_

#include <unicode/utf8.h>

#include <climits>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "runtime/registry/op_kernel.h"

namespace graphrun::text {

// Negative for bytes that are no UTF-8. It moves `position` past them, or past the character.
inline UChar32 NextCodePoint(std::string_view text, size_t& position) {
  const auto* const bytes = reinterpret_cast<const uint8_t*>(text.data());
  UChar32 code_point = 0;
  U8_NEXT(bytes, position, text.size(), code_point);
  return code_point;
}

// The tokens of some rows. A tokenizer fills the lists that it needs, and always `starts`.
struct Tokens {
  size_t size() const { return starts.size(); }

  void AddSpan(size_t start, size_t end) {
    starts.push_back(static_cast<int64_t>(start));
    ends.push_back(static_cast<int64_t>(end));
  }
  void AddPart(std::string_view text, size_t start, size_t end) {
    pieces.emplace_back(text.substr(start, end - start));
    AddSpan(start, end);
  }

  // Keeps the first `count`.
  void Truncate(size_t count);

  void EndRow() { row_ends.push_back(static_cast<int64_t>(size())); }

  std::vector<std::string> pieces;
  std::vector<int64_t> ids;
  std::vector<int64_t> starts;
  std::vector<int64_t> ends;
  std::vector<int64_t> row_ends;
};

class TokenRows {
 public:
  // `tokenize` adds the tokens of the string at `index`, and is called from several threads. It may
  // end rows of its own before the last.
  using Tokenizer = absl::FunctionRef<Status(int64_t index, std::string_view text, Tokens& tokens)>;
  static StatusOr<TokenRows> Of(const Tensor& strings, double cycles_per_byte, Tokenizer tokenize);

  // Each gives an output of the kernel, in the dtype that that has.
  Status MovePiecesTo(OpKernelContext* context, int output);
  Status Write(std::vector<int64_t> Tokens::*list, OpKernelContext* context, int output) const;
  Status WriteSplits(OpKernelContext* context, int output) const;
  Status WriteLengths(OpKernelContext* context, int output) const;

 private:
  std::vector<int64_t> Splits() const;

  std::vector<Tokens> parts_;
};

// As a vector of int32 or int64, whichever the output is.
Status WriteIntegers(absl::Span<const int64_t> values, OpKernelContext* context, int output);

// Calls `work` for each string, from several threads. Strings of 2 GB and more are refused.
Status ForEachString(const Tensor& strings, double cycles_per_byte,
                     absl::FunctionRef<Status(int64_t index, std::string_view text)> work);

// The row splits of a ragged tensor of `value_count` values, once they are found to ascend within
// those.
StatusOr<Dims> ReadSplits(const Tensor& splits, int64_t value_count);

template <typename T>
StatusOr<T> ScalarInput(const OpKernelContext& context, int input, std::string_view name) {
  const Tensor& tensor = context.input(input);
  if (tensor.NumElements() == 1) return *tensor.data<T>();
  return errors::InvalidArgument(name, " must be a scalar, but has the shape ", tensor.shape());
}

}  // namespace graphrun::text

#endif  // GRAPHRUN_MODULES_TEXT_TOKENS_H_
