// Kernels that write Summary messages, with TensorFlow's very bytes. The few fields are encoded
// here, since declaring the messages would add to each start.
#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "absl/container/flat_hash_set.h"
#include "kernels/function_kernel.h"
#include "kernels/scalars.h"
#include "runtime/io/little_endian.h"
#include "runtime/io/wire_format.h"

namespace graphrun {
namespace {

// The numbers of fields: of a Summary, of each of its values, and of a histogram.
constexpr int kValueField = 1;
enum SummaryValueField { kTagField = 1, kSimpleValueField = 2, kHistogramField = 5 };
enum HistogramField { kMin = 1, kMax, kCount, kSum, kSumOfSquares, kBucketLimits, kBuckets };

std::string BytesField(int number, std::string_view bytes) {
  std::string field(1, static_cast<char>(number << 3 | 2));
  AppendVarint(bytes.size(), &field);
  return field.append(bytes);
}

template <typename Real>
std::string RealField(int number, Real value) {
  return static_cast<char>(number << 3 | (sizeof(Real) == 8 ? 1 : 5)) + FixedBytes(value);
}

// A Summary of one value. Joining summaries merges them.
std::string SummaryOf(const tstring& tag, const std::string& field) {
  return BytesField(kValueField, tag.empty() ? field : BytesField(kTagField, tag) + field);
}

Status ScalarSummary(OpKernelContext* context) {
  const Tensor& tags = context->input(0);
  TF_RETURN_IF_ERROR(
      SymbolicShape(context->input(1).shape()).Expect("values", tags.shape().dim_sizes()));
  TF_ASSIGN_OR_RETURN(const Tensor values, ConvertedTo(context, context->input(1), DT_FLOAT));
  tstring summary;
  for (int64_t i = 0; i < tags.NumElements(); ++i)
    summary +=
        SummaryOf(tags.data<tstring>()[i], RealField(kSimpleValueField, values.data<float>()[i]));
  return SetScalarOutput(context, 0, summary);
}

// Each bucket ends before its limit. They widen by a tenth each, from zero both ways.
std::vector<double> BucketLimits() {
  std::vector<double> positive = {1e-12};
  while (positive.back() * 1.1 < 1e20) positive.push_back(positive.back() * 1.1);
  positive.push_back(std::numeric_limits<double>::max());
  std::vector<double> limits(positive.size());
  std::transform(positive.rbegin(), positive.rend(), limits.begin(), std::negate<>());
  limits.push_back(0);
  limits.insert(limits.end(), positive.begin(), positive.end());
  return limits;
}

// Of finite values. Empty buckets in a row become one.
std::string EncodedHistogram(absl::Span<const double> values) {
  const std::vector<double> limits = BucketLimits();
  std::vector<double> counts(limits.size());
  double least = limits.back();
  double most = limits.front();
  double sum = 0;
  double squares = 0;
  for (const double value : values) {
    ++counts[std::upper_bound(limits.begin(), limits.end() - 1, value) - limits.begin()];
    least = std::min(least, value);
    most = std::max(most, value);
    sum += value;
    squares += value * value;
  }
  std::string histogram;
  for (const auto& [field, number] : {std::pair{kMin, least},
                                      {kMax, most},
                                      {kCount, static_cast<double>(values.size())},
                                      {kSum, sum},
                                      {kSumOfSquares, squares}}) {
    if (std::bit_cast<uint64_t>(number) != 0) histogram += RealField(field, number);
  }
  std::string kept_limits;
  std::string kept_counts;
  for (size_t i = 0; i < limits.size(); ++i) {
    if (counts[i] == 0 && i + 1 < limits.size() && counts[i + 1] == 0) continue;
    kept_limits += FixedBytes(limits[i]);
    kept_counts += FixedBytes(counts[i]);
  }
  return histogram + BytesField(kBucketLimits, kept_limits) + BytesField(kBuckets, kept_counts);
}

Status HistogramSummary(OpKernelContext* context) {
  TF_RETURN_IF_ERROR(SymbolicShape(context->input(0).shape()).Expect("tag", {}));
  const tstring& tag = *context->input(0).data<tstring>();
  TF_ASSIGN_OR_RETURN(const Tensor values, ConvertedTo(context, context->input(1), DT_DOUBLE));
  for (const double value : values.values<double>()) {
    if (std::isfinite(value)) continue;
    return errors::InvalidArgument("the histogram '", tag, "' has no bucket for ", value);
  }
  const std::string histogram = EncodedHistogram(values.values<double>());
  return SetScalarOutput(context, 0, SummaryOf(tag, BytesField(kHistogramField, histogram)));
}

// The payloads of the fields of that number.
StatusOr<std::vector<std::string_view>> PayloadsIn(std::string_view message, int number) {
  std::vector<std::string_view> payloads;
  while (!message.empty()) {
    const std::optional<WireField> field = TakeField(&message);
    if (!field) return errors::InvalidArgument("an input is no Summary message");
    if (field->number == number && field->payload) payloads.push_back(*field->payload);
  }
  return payloads;
}

// Values of all kinds are passed on as they are.
Status MergeSummary(OpKernelContext* context) {
  tstring merged;
  absl::flat_hash_set<std::string> seen;
  for (int i = 0; i < context->num_inputs(); ++i) {
    for (const tstring& summary : context->input(i).values<tstring>()) {
      TF_ASSIGN_OR_RETURN(const auto values, PayloadsIn(summary, kValueField));
      for (const std::string_view value : values) {
        TF_ASSIGN_OR_RETURN(const auto tags, PayloadsIn(value, kTagField));
        if (!tags.empty() && !tags.back().empty() && !seen.emplace(tags.back()).second)
          return errors::InvalidArgument("the tag '", tags.back(), "' comes twice");
        merged += BytesField(kValueField, value);
      }
    }
  }
  return SetScalarOutput(context, 0, merged);
}

REGISTER_CPU_FUNCTION(ScalarSummary, "ScalarSummary");
REGISTER_CPU_FUNCTION(HistogramSummary, "HistogramSummary");
REGISTER_CPU_FUNCTION(MergeSummary, "MergeSummary");

}  // namespace
}  // namespace graphrun
