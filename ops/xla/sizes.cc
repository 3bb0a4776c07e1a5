#include "ops/xla/sizes.h"

#include <algorithm>
#include <utility>

#include "runtime/registry/kernel_runner.h"

namespace graphrun::hlo {
namespace {

Size Computed(std::string_view op, const Size& a, const Size& b) {
  Builder& builder = a.known() ? *b.builder() : *a.builder();
  return Size(Op(op, {a.In(builder), b.In(builder)}));
}

// Looks through the ops that gather sizes into a vector, so that the known ones stay known.
void AddElements(Value tensor, int depth, Sizes& elements) {
  constexpr int64_t kMostElements = 1024;
  const int64_t count = tensor.shape().num_elements();
  Require(count >= 0 && count <= kMostElements, "a tensor of sizes has shape ", tensor.shape());
  if (count == 0) return;
  if (tensor.rank() == 0) return elements.push_back(Size(tensor));
  const Node& node = *tensor.output().node;
  const auto input = [&](int index) { return Value(&tensor.builder(), node.input(index)); };
  const bool keeps_order = node.trait<trait::Reshapes>() != nullptr || node.op() == "Cast";
  if (depth > 0 && keeps_order && DataTypeIsInteger(input(0).dtype()) &&
      input(0).shape().num_elements() == count) {
    return AddElements(input(0), depth - 1, elements);
  }
  if (depth > 0 && node.op() == "ConcatV2" && input(node.num_inputs() - 1).integers() == Dims{0}) {
    for (int i = 0; i + 1 < node.num_inputs(); ++i) AddElements(input(i), depth - 1, elements);
    return;
  }
  const Value flat = tensor.rank() == 1 ? tensor : Op("Reshape", {tensor, build::Ints{-1}});
  for (int i = 0; i < count; ++i) elements.emplace_back(Op("GatherV2", {flat, i, 0}));
}

}  // namespace

Size::Size(int64_t number) : known_(number) {
  if (std::in_range<int32>(number)) return;
  throw BuildError(errors::Unimplemented("a size of ", number, " does not fit in int32"));
}

Size::Size(Value scalar) : value_(build::Cast(scalar, DT_INT32)) {
  Require(scalar.rank() == 0, "a size has shape ", scalar.shape());
  if (const std::optional<Dims> numbers = value_.integers()) known_ = numbers->front();
}

Value Size::In(Builder& builder) const {
  return known_ ? builder.Constant(Tensor::Scalar(static_cast<int32>(*known_))) : value_;
}

Size operator+(const Size& a, const Size& b) {
  if (a.known() && b.known()) return *a.known() + *b.known();
  return a.Is(0) ? b : b.Is(0) ? a : Computed("AddV2", a, b);
}

Size operator-(const Size& a, const Size& b) {
  if (a.known() && b.known()) return *a.known() - *b.known();
  return b.Is(0) ? a : Computed("Sub", a, b);
}

Size operator*(const Size& a, const Size& b) {
  if (a.known() && b.known()) return *a.known() * *b.known();
  if (a.Is(0) || b.Is(0)) return 0;
  return a.Is(1) ? b : b.Is(1) ? a : Computed("Mul", a, b);
}

Size operator/(const Size& a, const Size& b) {
  Require(b.known().value_or(1) > 0, "a stride or a count of groups is not positive");
  if (!a.known() || !b.known()) return b.Is(1) ? a : Computed("FloorDiv", a, b);
  return (*a.known() - (*a.known() < 0 ? *b.known() - 1 : 0)) / *b.known();
}

Size Larger(const Size& a, const Size& b) {
  return a.known() && b.known() ? std::max(*a.known(), *b.known()) : Computed("Maximum", a, b);
}

Size Smaller(const Size& a, const Size& b) {
  return a.known() && b.known() ? std::min(*a.known(), *b.known()) : Computed("Minimum", a, b);
}

Size Product(absl::Span<const Size> sizes) {
  Size product = 1;
  for (const Size& size : sizes) product = product * size;
  return product;
}

Value Shaped(Value x, const PartialTensorShape& shape) {
  TensorFacts facts = x.facts();
  Require(facts.shape.IsCompatibleWith(shape), "expected shape ", shape, ", found ", facts.shape);
  if (shape.unknown_rank()) return x;
  Dims sizes(shape.dim_sizes().begin(), shape.dim_sizes().end());
  for (int axis = 0; axis < facts.shape.dims(); ++axis) {
    sizes[axis] = std::max(sizes[axis], facts.shape.dim_size(axis));
  }
  if (facts.shape == PartialTensorShape(sizes)) return x;
  facts.shape = PartialTensorShape(sizes);
  x.builder().Assume(x.output(), facts);
  return x;
}

std::optional<Tensor> KnownScalar(Value x) {
  constexpr size_t kLongestChain = 8;
  std::vector<const Node*> casts;
  const Node* node = x.output().node;
  for (size_t steps = 0; node->constant() == nullptr; ++steps, node = node->input(0).node) {
    const bool passes_on = node->op() == "Identity" || node->trait<trait::Reshapes>() != nullptr;
    if (steps == kLongestChain || (!passes_on && node->op() != "Cast")) return std::nullopt;
    if (!passes_on) casts.push_back(node);
  }
  if (node->constant()->shape().num_elements() != 1) return std::nullopt;
  Tensor value = OrThrow(node->constant()->Load());
  for (auto cast = casts.rbegin(); cast != casts.rend(); ++cast) {
    value = OrThrow(EvaluateNode((*cast)->info(), {value})).front();
  }
  return value;
}

int RankOf(Value x) {
  const int rank = x.rank();
  if (rank != kUnknownRank) return rank;
  throw BuildError(errors::Unimplemented("the rank of '", x.output().name(), "' is not known"));
}

Size SizeOf(Value x, int64_t axis) {
  Require(axis >= 0 && axis < RankOf(x), "axis ", axis, " is out of range for rank ", x.rank());
  const int64_t size = x.shape().dim_size(static_cast<int>(axis));
  return size >= 0 ? size : Size(Op("GatherV2", {build::Shape(x), static_cast<int>(axis), 0}));
}

Sizes SizesOf(Value x) {
  Sizes sizes;
  for (int axis = 0; axis < RankOf(x); ++axis) sizes.push_back(SizeOf(x, axis));
  return sizes;
}

Sizes KnownSizes(DimsView numbers) { return {numbers.begin(), numbers.end()}; }

std::optional<Dims> NumbersOf(const Sizes& sizes) {
  Dims numbers;
  for (const Size& size : sizes) {
    if (!size.known()) return std::nullopt;
    numbers.push_back(*size.known());
  }
  return numbers;
}

bool AllAre(const Sizes& sizes, int64_t number) {
  return std::ranges::all_of(sizes, [number](const Size& size) { return size.Is(number); });
}

Sizes ElementsOf(Value tensor) {
  Require(DataTypeIsInteger(tensor.dtype()), "a tensor of sizes is ", tensor.dtype());
  constexpr int kDeepest = 6;
  Sizes elements;
  AddElements(tensor, kDeepest, elements);
  return elements;
}

Value VectorOf(Builder& builder, const Sizes& sizes) {
  if (const std::optional<Dims> numbers = NumbersOf(sizes)) {
    return builder.Constant(Tensor::FromValues<int32>(
        {std::ssize(sizes)}, std::vector<int32>(numbers->begin(), numbers->end())));
  }
  std::vector<build::Operand> scalars;
  for (const Size& size : sizes) scalars.emplace_back(size.In(builder));
  return builder.Op("Pack", scalars);
}

Dims OtherAxes(DimsView axes, int rank) {
  Dims others;
  for (int axis = 0; axis < rank; ++axis) {
    if (std::ranges::count(axes, axis) == 0) others.push_back(axis);
  }
  Require(std::ssize(axes) + std::ssize(others) == rank, "[", StrJoin(axes, ","),
          "] are not distinct axes of rank ", rank);
  return others;
}

}  // namespace graphrun::hlo
