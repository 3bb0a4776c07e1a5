// Sizes that are either known when a graph is built, or computed by it.
//
// Namespace hlo builds XLA's operations, as StableHLO's specification defines them, from ordinary
// ops. All of it needs its operands' ranks, and throws BuildError for what does not fit.
#ifndef GRAPHRUN_OPS_XLA_SIZES_H_
#define GRAPHRUN_OPS_XLA_SIZES_H_

#include <optional>
#include <vector>

#include "runtime/graph/function_of.h"

namespace graphrun::hlo {

using build::Builder;
using build::BuildError;
using build::Op;
using build::Value;
using build::Values;

template <typename... Parts>
void Require(bool condition, const Parts&... message) {
  if (!condition) throw BuildError(errors::InvalidArgument(message...));
}

// An int32. Arithmetic on known ones adds no node.
class Size {
 public:
  Size(int64_t number = 0);
  explicit Size(Value scalar);  // Of any integer dtype.

  const std::optional<int64_t>& known() const { return known_; }
  bool Is(int64_t number) const { return known_ == number; }

  // Null where it is known.
  Builder* builder() const { return known_ ? nullptr : &value_.builder(); }
  Value In(Builder& builder) const;

 private:
  std::optional<int64_t> known_;
  Value value_;
};

using Sizes = std::vector<Size>;

Size operator+(const Size& a, const Size& b);
Size operator-(const Size& a, const Size& b);
Size operator*(const Size& a, const Size& b);
Size operator/(const Size& a, const Size& b);  // Rounds down.
Size Larger(const Size& a, const Size& b);
Size Smaller(const Size& a, const Size& b);
Size Product(absl::Span<const Size> sizes);

// Tells the builder that `x` has this shape, where that is more than it could infer. The graph does
// not rely on it: each of its ops checks its own inputs.
Value Shaped(Value x, const PartialTensorShape& shape);

// The one element of a constant, be it reshaped or converted. Absent for any other tensor.
std::optional<Tensor> KnownScalar(Value x);

int RankOf(Value x);
Size SizeOf(Value x, int64_t axis);
Sizes SizesOf(Value x);
Sizes KnownSizes(DimsView numbers);

// Absent unless all are known.
std::optional<Dims> NumbersOf(const Sizes& sizes);
bool AllAre(const Sizes& sizes, int64_t number);

// The elements of an integer tensor of a fixed shape, and back.
Sizes ElementsOf(Value tensor);
Value VectorOf(Builder& builder, const Sizes& sizes);

// Those below `rank` that are not among `axes`, which must be distinct axes.
Dims OtherAxes(DimsView axes, int rank);

// The items at these positions.
template <typename List>
List Picked(const List& items, DimsView positions) {
  List picked;
  for (const int64_t position : positions) picked.push_back(items.at(position));
  return picked;
}

template <typename List>
List Joined(List first, const List& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace graphrun::hlo

#endif  // GRAPHRUN_OPS_XLA_SIZES_H_
