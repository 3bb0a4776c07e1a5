#include "runtime/executor/value_census.h"

#include "runtime/executor/real_parts.h"
#include "runtime/io/format_tensor.h"

namespace graphrun {
namespace {

// BERT's masks are the mildest in use.
constexpr double kHighestMaskingValue = -1e4;

template <typename T>
void TakeCensus(absl::Span<const T> values, ValueCensus* census) {
  ValueCensus tally = *census;  // A local one can stay in registers.
  double previous = -INFINITY;
  for (const double value : values) {
    if (std::isfinite(value)) {
      tally.lowest = std::min(tally.lowest, value);
      tally.highest = std::max(tally.highest, value);
    } else {
      ++(std::isnan(value) ? tally.nans
         : value > 0       ? tally.plus_infinities
                           : tally.minus_infinities);
    }
    tally.zeros += value == 0;
    tally.masking += value <= kHighestMaskingValue;
    tally.ascends &= value >= previous;
    previous = value;
  }
  tally.count = std::ssize(values);
  *census = tally;
}

}  // namespace

StatusOr<ValueCensus> ValueCensus::Of(const Tensor& tensor) {
  ValueCensus census{.dtype = tensor.dtype(), .shape = tensor.shape()};
  if (!HasRealParts(tensor.dtype())) return census;
  TF_ASSIGN_OR_RETURN(const Tensor parts, RealPartsOf(tensor));
  if (parts.dtype() == DT_FLOAT) {
    TakeCensus(parts.values<float>(), &census);
  } else {
    TakeCensus(parts.values<double>(), &census);
  }
  return census;
}

std::string_view ValueCensus::WorstKind() const {
  return nans > 0 ? "NaN" : plus_infinities > 0 ? "infinity" : "minus infinity";
}

std::string ValueCensus::DebugString() const {
  std::string text = FormatType(dtype, shape);
  if (lowest < highest) StrAppend(&text, ", from ", lowest, " to ", highest);
  if (lowest == highest) StrAppend(&text, count > 1 && is_finite() ? ", all " : ", ", lowest);
  std::vector<std::string> others;
  if (nans > 0) others.push_back(StrCat(nans, " NaN"));
  if (plus_infinities > 0) others.push_back(StrCat(plus_infinities, " inf"));
  if (minus_infinities > 0) others.push_back(StrCat(minus_infinities, " -inf"));
  return others.empty() ? text : StrCat(text, ", with ", StrJoin(others, " and "));
}

}  // namespace graphrun
