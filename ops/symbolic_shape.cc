#include "ops/symbolic_shape.h"

#include <algorithm>

#include "runtime/registry/size_algebra.h"

namespace graphrun {
namespace {

thread_local SizeAlgebra* current_algebra = nullptr;

int64_t Symbolically(SizeExpr (SizeAlgebra::*operation)(SizeExpr, SizeExpr), int64_t a, int64_t b) {
  return current_algebra == nullptr ? kUnknownDim : (current_algebra->*operation)(a, b);
}

bool MayBeEqual(int64_t a, int64_t b) { return a == b || !IsKnownSize(a) || !IsKnownSize(b); }

template <typename Int>
IndexOperand::Values Widen(const Tensor& tensor) {
  const absl::Span<const Int> values = tensor.values<Int>();
  return {values.begin(), values.end()};
}

IndexOperand::Values ValuesOf(const Tensor& tensor) {
  if (tensor.dtype() == DT_INT32) return Widen<int32>(tensor);
  if (tensor.dtype() == DT_INT64) return Widen<int64>(tensor);
  const Dims values = IntegerValues(tensor);
  return {values.begin(), values.end()};
}

}  // namespace

ScopedSizeAlgebra::ScopedSizeAlgebra(SizeAlgebra* algebra)
    : outer_(std::exchange(current_algebra, algebra)) {}

ScopedSizeAlgebra::~ScopedSizeAlgebra() { current_algebra = outer_; }

bool MayBeZero(int64_t size) {
  if (IsKnownSize(size)) return size == 0;
  return current_algebra == nullptr || current_algebra->BoundsOf(size).low < 1;
}

StatusOr<int64_t> AddSizes(int64_t a, int64_t b) {
  if (a == 0 || b == 0) return a == 0 ? b : a;
  if (!IsKnownSize(a) || !IsKnownSize(b)) return Symbolically(&SizeAlgebra::Add, a, b);
  int64_t sum = 0;
  if (!__builtin_add_overflow(a, b, &sum)) return sum;
  return errors::InvalidArgument("a size of ", a, " + ", b, " overflows");
}

StatusOr<int64_t> MultiplySizes(int64_t a, int64_t b) {
  if (a == 0 || b == 0) return 0;
  if (a == 1 || b == 1) return a == 1 ? b : a;
  if (!IsKnownSize(a) || !IsKnownSize(b)) return Symbolically(&SizeAlgebra::Multiply, a, b);
  int64_t product = 0;
  if (!__builtin_mul_overflow(a, b, &product)) return product;
  return errors::InvalidArgument("a size of ", a, " * ", b, " overflows");
}

StatusOr<int64_t> DivideSize(std::string_view name, int64_t size, int64_t divisor) {
  if (divisor == 1) return size;
  if (!IsKnownSize(size) || !IsKnownSize(divisor)) return QuotientOfSizes(size, divisor);
  if (size % divisor == 0) return size / divisor;
  return errors::InvalidArgument(name, " must be divisible by ", divisor, ", found ", size);
}

int64_t QuotientOfSizes(int64_t size, int64_t divisor) {
  if (IsKnownSize(size) && divisor > 0) return size / divisor;
  return Symbolically(&SizeAlgebra::FloorDiv, size, divisor);
}

int64_t StepsToCover(int64_t size, int64_t step) {
  if (!std::in_range<int32>(step)) return kUnknownDim;  // The sum could overflow in a run.
  return QuotientOfSizes(AddSizes(size, step - 1).value_or(kUnknownDim), step);
}

int64_t ExcessOfSize(int64_t a, int64_t b) {
  if (b == 0) return a;
  if (IsKnownSize(a) && IsKnownSize(b)) return std::max<int64_t>(a - b, 0);
  return Symbolically(&SizeAlgebra::Max, Symbolically(&SizeAlgebra::Subtract, a, b), 0);
}

int64_t SmallerSize(int64_t a, int64_t b) {
  if (IsKnownSize(a) && IsKnownSize(b)) return std::min(a, b);
  return Symbolically(&SizeAlgebra::Min, a, b);
}

int64_t BroadcastSize(int64_t a, int64_t b) {
  if (a == 1 || b == 1) return a == 1 ? b : a;
  if (IsKnownSize(a) || IsKnownSize(b)) return std::max(a, b);
  return Symbolically(&SizeAlgebra::Broadcast, a, b);
}

bool MergeSize(int64_t other, int64_t* size) {
  if (!MayBeEqual(other, *size)) return false;
  if (IsKnownSize(other) || *size == kUnknownDim) *size = other;
  return true;
}

SymbolicShape SymbolicShape::OfRank(int64_t rank) {
  if (rank < 0 || rank > kMaxRank) return {};
  return Dims(rank, kUnknownDim);
}

StatusOr<SymbolicShape> SymbolicShape::WithRank(std::string_view name, int64_t rank) const {
  if (!has_rank_) return OfRank(rank);
  if (MayBeEqual(rank, this->rank())) return *this;
  return errors::InvalidArgument(name, " must have rank ", rank, ", found shape ", *this);
}

Status SymbolicShape::Expect(std::string_view name, DimsView expected) const {
  if (!has_rank_ ||
      std::equal(sizes_.begin(), sizes_.end(), expected.begin(), expected.end(), MayBeEqual)) {
    return OkStatus();
  }
  const SymbolicShape wanted = Dims(expected.begin(), expected.end());
  return errors::InvalidArgument(name, " must have shape ", wanted, ", found ", *this);
}

std::string SymbolicShape::DebugString() const {
  if (!has_rank_) return "?";
  Dims sizes = sizes_;
  for (int64_t& size : sizes) size = std::max(size, kUnknownDim);
  return DimsString(sizes);
}

IndexOperand::IndexOperand(const Tensor& tensor)
    : shape_(tensor.shape()), values_(ValuesOf(tensor)), is_exact_(true) {}

int64_t IndexOperand::count() const {
  if (is_exact_ || !values_.empty()) return std::ssize(values_);
  return shape_.has_rank() ? shape_.ToTensorShape().num_elements() : kUnknownDim;
}

StatusOr<int64_t> IndexOperand::SizeAt(std::string_view name, int64_t index,
                                       int64_t minimum) const {
  if (!is_known(index) || (*this)[index] >= minimum) return (*this)[index];
  return errors::InvalidArgument("the elements of ", name, " must be at least ", minimum,
                                 ", found ", *this);
}

StatusOr<SymbolicShape> IndexOperand::AsShape(std::string_view name) const {
  if (count() == kUnknownDim) return SymbolicShape();
  if (count() > kMaxRank) {
    return errors::InvalidArgument(name, " has ", count(), " sizes; the limit is ", kMaxRank);
  }
  Dims sizes(count());
  for (size_t i = 0; i < sizes.size(); ++i) {
    TF_ASSIGN_OR_RETURN(sizes[i], SizeAt(name, i));
  }
  return sizes;
}

Status IndexOperand::ExpectLenientVector(std::string_view name) const {
  return shape_.rank() == 0 ? OkStatus() : ExpectVector(name);
}

Status IndexOperand::ExpectOneElement(std::string_view name) const {
  if (MayBeEqual(count(), 1)) return OkStatus();
  return errors::InvalidArgument(name, " must have one element, found shape ", shape_);
}

std::string IndexOperand::DebugString() const {
  std::string text;
  for (int64_t i = 0; i < std::ssize(values_); ++i) {
    StrAppend(&text, i == 0 ? "" : ",", is_known(i) ? StrCat(values_[i]) : "?");
  }
  return StrCat("[", text, "]");
}

Status ExpectLenientScalar(std::string_view name, const SymbolicShape& shape) {
  if (shape.rank() == 1 && MayBeEqual(shape[0], 1)) return OkStatus();
  return shape.Expect(name, {});
}

}  // namespace graphrun
