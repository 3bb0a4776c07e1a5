#include "modules/text/tokens.h"

#include <algorithm>
#include <numeric>

#include "runtime/core/parallel.h"

namespace graphrun::text {
namespace {

// Has each of `Parts(count)` consecutive parts done by some thread. The first error in order
// counts.
class StringParts {
 public:
  StringParts(const Tensor& strings, double cycles_per_byte) : strings_(strings.values<tstring>()) {
    constexpr size_t kBytesOfOverhead = 4;
    double bytes = 0;
    for (const tstring& text : strings_)
      bytes += static_cast<double>(text.size() + kBytesOfOverhead);
    workers_ = WorkersFor(bytes * cycles_per_byte);
    count_ = workers_ == 1 ? 1 : workers_ * kTasksPerWorker;
  }

  int64_t count() const { return count_; }

  Status Run(absl::FunctionRef<Status(int64_t part, int64_t index, std::string_view)> work) const {
    std::vector<Status> results(count_);
    RunTasks(count_, workers_, [&](int64_t part, int /*worker*/) {
      const Interval rows = PieceOf(std::ssize(strings_), count_, part);
      for (int64_t i = rows.begin; i < rows.end && results[part].ok(); ++i) {
        results[part] = strings_[i].size() < INT_MAX
                            ? work(part, i, strings_[i])
                            : errors::InvalidArgument("string ", i, " has 2 GB or more");
      }
    });
    for (const Status& result : results) TF_RETURN_IF_ERROR(result);
    return OkStatus();
  }

 private:
  absl::Span<const tstring> strings_;
  int workers_;
  int64_t count_;
};

}  // namespace

void Tokens::Truncate(size_t count) {
  pieces.resize(std::min(pieces.size(), count));
  for (std::vector<int64_t>* list : {&ids, &starts, &ends})
    list->resize(std::min(list->size(), count));
}

StatusOr<TokenRows> TokenRows::Of(const Tensor& strings, double cycles_per_byte,
                                  Tokenizer tokenize) {
  const StringParts parts(strings, cycles_per_byte);
  TokenRows rows;
  rows.parts_.resize(parts.count());
  TF_RETURN_IF_ERROR(parts.Run([&](int64_t part, int64_t index, std::string_view text) {
    Status status = tokenize(index, text, rows.parts_[part]);
    rows.parts_[part].EndRow();
    return status;
  }));
  return rows;
}

Status TokenRows::MovePiecesTo(OpKernelContext* context, int output) {
  int64_t count = 0;
  for (const Tokens& part : parts_) count += std::ssize(part.pieces);
  Tensor* pieces = nullptr;
  TF_RETURN_IF_ERROR(context->allocate_output(output, {count}, &pieces));
  tstring* next = pieces->data<tstring>();
  for (Tokens& part : parts_) next = std::ranges::move(part.pieces, next).out;
  return OkStatus();
}

Status TokenRows::Write(std::vector<int64_t> Tokens::*list, OpKernelContext* context,
                        int output) const {
  if (parts_.size() == 1) return WriteIntegers(parts_[0].*list, context, output);
  std::vector<int64_t> whole;
  for (const Tokens& part : parts_)
    whole.insert(whole.end(), (part.*list).begin(), (part.*list).end());
  return WriteIntegers(whole, context, output);
}

std::vector<int64_t> TokenRows::Splits() const {
  std::vector<int64_t> splits = {0};
  for (const Tokens& part : parts_) {
    const int64_t before = splits.back();
    for (const int64_t end : part.row_ends) splits.push_back(before + end);
  }
  return splits;
}

Status TokenRows::WriteSplits(OpKernelContext* context, int output) const {
  return WriteIntegers(Splits(), context, output);
}

Status TokenRows::WriteLengths(OpKernelContext* context, int output) const {
  std::vector<int64_t> lengths = Splits();
  std::adjacent_difference(lengths.begin(), lengths.end(), lengths.begin());
  return WriteIntegers(absl::MakeSpan(lengths).subspan(1), context, output);
}

Status WriteIntegers(absl::Span<const int64_t> values, OpKernelContext* context, int output) {
  Tensor* tensor = nullptr;
  TF_RETURN_IF_ERROR(context->allocate_output(output, {std::ssize(values)}, &tensor));
  if (tensor->dtype() == DT_INT32) {
    std::ranges::copy(values, tensor->data<int32>());
  } else {
    std::ranges::copy(values, tensor->data<int64>());
  }
  return OkStatus();
}

Status ForEachString(const Tensor& strings, double cycles_per_byte,
                     absl::FunctionRef<Status(int64_t index, std::string_view text)> work) {
  return StringParts(strings, cycles_per_byte)
      .Run([&work](int64_t, int64_t index, std::string_view text) { return work(index, text); });
}

StatusOr<Dims> ReadSplits(const Tensor& splits, int64_t value_count) {
  Dims values = IntegerValues(splits);
  if (values.empty()) return errors::InvalidArgument("the row splits are empty");
  if (values.front() < 0 || values.back() > value_count || !std::ranges::is_sorted(values))
    return errors::InvalidArgument("the row splits must ascend from 0 to at most ", value_count);
  return values;
}

}  // namespace graphrun::text
