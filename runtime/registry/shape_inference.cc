#include "runtime/registry/shape_inference.h"

#include <algorithm>
#include <limits>

#include "runtime/core/exceptions.h"
#include "runtime/registry/size_algebra.h"

namespace graphrun::shape_inference {
namespace {

Status RankError(std::string_view relation, int64_t rank, ShapeHandle shape) {
  return errors::InvalidArgument("expected rank ", relation, rank, ", found shape ", shape);
}

}  // namespace

InferenceContext::InferenceContext(const NodeInfo& node, int graph_def_version,
                                   InferenceInputs* inputs, ShapeArena* arena)
    : node_(node),
      graph_def_version_(graph_def_version),
      inputs_(inputs),
      arena_(arena),
      outputs_(node.output_types.size()) {}

Status InferenceContext::Run() {
  if (node_.registration == nullptr || !node_.registration->shape_fn) return OkStatus();
  try {
    TF_RETURN_IF_ERROR(node_.registration->shape_fn(this));
  } catch (...) {
    return errors::FromCurrentException();
  }
  for (const ShapeHandle shape : outputs_) {
    if (shape.rank() > kMaxRank) return RankError("at most ", kMaxRank, shape);
  }
  return OkStatus();
}

int InferenceContext::CheckedInput(int64_t index) const {
  if (index < 0 || index >= num_inputs()) ThrowLogicError(StrCat("there is no input ", index));
  return static_cast<int>(index);
}

Status InferenceContext::input(std::string_view name, std::vector<ShapeHandle>* shapes) const {
  TF_ASSIGN_OR_RETURN(const ArgRange range, node_.InputRange(name));
  shapes->clear();
  for (int i = range.begin; i < range.end; ++i) shapes->push_back(input(i));
  return OkStatus();
}

std::optional<Dims> InferenceContext::input_integers(int index) {
  const Tensor* tensor = input_tensor(index);
  if (tensor == nullptr) return std::nullopt;
  return IntegerValues(*tensor);
}

Status InferenceContext::set_output(std::string_view name, const std::vector<ShapeHandle>& shapes) {
  TF_ASSIGN_OR_RETURN(const ArgRange range, node_.OutputRange(name));
  if (static_cast<int>(shapes.size()) != range.end - range.begin) {
    return errors::InvalidArgument("output '", name, "' has ", range.end - range.begin,
                                   " tensors, not ", shapes.size());
  }
  std::copy(shapes.begin(), shapes.end(), outputs_.begin() + range.begin);
  return OkStatus();
}

void InferenceContext::set_output_partial_value(int index, PartialValue value) {
  partial_values_.resize(outputs_.size());
  partial_values_.at(index) = std::move(value);
}

const PartialValue* InferenceContext::output_partial_value(int index) const {
  if (partial_values_.empty() || !partial_values_.at(index)) return nullptr;
  return &*partial_values_[index];
}

void InferenceContext::set_output_handle_shapes_and_types(int index, HandleData data) {
  handle_data_.resize(outputs_.size());
  handle_data_.at(index) = std::move(data);
}

const HandleData* InferenceContext::output_handle_shapes_and_types(int index) const {
  return handle_data_.empty() || handle_data_.at(index).empty() ? nullptr : &handle_data_[index];
}

void InferenceContext::ForwardInput(int input_index, int output_index) {
  set_output(output_index, input(input_index));
  if (const HandleData* data = input_handle_shapes_and_types(input_index)) {
    set_output_handle_shapes_and_types(output_index, *data);
  }
}

std::string InferenceContext::DebugString(DimensionHandle dim) {
  return ValueKnown(dim) ? StrCat(dim.value()) : "?";
}

DimensionHandle InferenceContext::Dim(ShapeHandle shape, int64_t index) {
  return RankKnown(shape) ? DimKnownRank(shape, index) : UnknownDim();
}

DimensionHandle InferenceContext::DimKnownRank(ShapeHandle shape, int64_t index) {
  const int64_t axis = index < 0 ? index + shape.rank() : index;
  if (axis < 0 || axis >= shape.rank()) {
    ThrowLogicError(StrCat("the shape function read dimension ", index, " of shape ", shape));
  }
  return shape.dims()[axis];
}

DimensionHandle InferenceContext::NumElements(ShapeHandle shape) {
  if (!RankKnown(shape)) return UnknownDim();
  DimensionHandle product = MakeDim(1);
  for (const DimensionHandle dim : shape.dims()) {
    if (!Multiply(product, dim, &product).ok()) return UnknownDim();
  }
  return product;
}

Status InferenceContext::WithRank(ShapeHandle shape, int64_t rank, ShapeHandle* out) {
  if (RankKnown(shape) && shape.rank() != rank) return RankError("", rank, shape);
  *out = RankKnown(shape) ? shape : UnknownShapeOfRank(rank);
  return OkStatus();
}

Status InferenceContext::WithRankAtLeast(ShapeHandle shape, int64_t rank, ShapeHandle* out) {
  if (RankKnown(shape) && shape.rank() < rank) return RankError("at least ", rank, shape);
  *out = shape;
  return OkStatus();
}

Status InferenceContext::WithRankAtMost(ShapeHandle shape, int64_t rank, ShapeHandle* out) {
  if (RankKnown(shape) && shape.rank() > rank) return RankError("at most ", rank, shape);
  *out = shape;
  return OkStatus();
}

Status InferenceContext::WithValue(DimensionHandle dim, int64_t value, DimensionHandle* out) {
  if (ValueKnown(dim) && dim.value() != value) {
    return errors::InvalidArgument("expected a dimension of ", value, ", found ", dim.value());
  }
  *out = ValueKnown(dim) ? dim : MakeDim(value);
  return OkStatus();
}

Status InferenceContext::Merge(DimensionHandle a, DimensionHandle b, DimensionHandle* out) {
  if (ValueKnown(a) && ValueKnown(b) && a.value() != b.value()) {
    return errors::InvalidArgument("dimensions must be equal, found ", a.value(), " and ",
                                   b.value());
  }
  *out = ValueKnown(b) && !ValueKnown(a) ? b : a;
  return OkStatus();
}

Status InferenceContext::Merge(ShapeHandle a, ShapeHandle b, ShapeHandle* out) {
  if (!RankKnown(a) || !RankKnown(b)) {
    *out = RankKnown(b) ? b : a;
    return OkStatus();
  }
  if (!a.ToPartialShape().IsCompatibleWith(b.ToPartialShape())) {
    return errors::InvalidArgument("shapes must be equal, found ", a, " and ", b);
  }
  std::vector<DimensionHandle> dims(a.rank());
  bool a_knows_all = true;
  bool b_knows_all = true;
  for (int i = 0; i < a.rank(); ++i) {
    TF_RETURN_IF_ERROR(Merge(a.dims()[i], b.dims()[i], &dims[i]));
    a_knows_all &= a.dims()[i].value() == dims[i].value();
    b_knows_all &= b.dims()[i].value() == dims[i].value();
  }
  if (a_knows_all || b_knows_all) {
    *out = a_knows_all ? a : b;
  } else {
    *out = MakeShape(dims);
  }
  return OkStatus();
}

Status InferenceContext::MergePrefix(ShapeHandle shape, ShapeHandle prefix, ShapeHandle* shape_out,
                                     ShapeHandle* prefix_out) {
  *shape_out = shape;
  *prefix_out = prefix;
  if (!RankKnown(shape) || !RankKnown(prefix)) return OkStatus();
  TF_RETURN_IF_ERROR(WithRankAtLeast(shape, prefix.rank(), &shape));
  ShapeHandle head;
  ShapeHandle tail;
  TF_RETURN_IF_ERROR(Subshape(shape, 0, prefix.rank(), &head));
  TF_RETURN_IF_ERROR(Subshape(shape, prefix.rank(), &tail));
  TF_RETURN_IF_ERROR(Merge(head, prefix, prefix_out));
  return Concatenate(*prefix_out, tail, shape_out);
}

ShapeHandle InferenceContext::Relax(ShapeHandle a, ShapeHandle b) {
  if (a.SameHandle(b)) return a;
  if (!RankKnown(a) || a.rank() != b.rank()) return UnknownShape();
  std::vector<DimensionHandle> dims;
  for (int i = 0; i < a.rank(); ++i) {
    const DimensionHandle dim = a.dims()[i];
    const bool agree =
        dim.SameHandle(b.dims()[i]) || (ValueKnown(dim) && dim.value() == b.dims()[i].value());
    dims.push_back(agree ? dim : UnknownDim());
  }
  return MakeShape(dims);
}

ShapeHandle InferenceContext::UnknownShapeOfRank(int64_t rank) {
  if (rank < 0 || rank > kMaxRank) return UnknownShape();
  return arena_->MakeShape(PartialTensorShape(Dims(rank, kUnknownDim)));
}

ShapeHandle InferenceContext::MakeShape(std::initializer_list<DimensionOrConstant> dims) {
  std::vector<DimensionHandle> handles;
  for (const DimensionOrConstant& dim : dims) handles.push_back(MakeDim(dim));
  return arena_->MakeShape(std::move(handles));
}

Status InferenceContext::MakeShapeFromPartialTensorShape(const PartialTensorShape& shape,
                                                         ShapeHandle* out) {
  for (const int64_t size : shape.dim_sizes()) {
    if (size < kUnknownDim) return errors::InvalidArgument("shape ", shape, " has a negative size");
  }
  *out = arena_->MakeShape(shape);
  return OkStatus();
}

Status InferenceContext::MakeShapeFromShapeTensor(int index, ShapeHandle* out) {
  ShapeHandle vector;
  TF_RETURN_IF_ERROR(WithRank(input(index), 1, &vector));
  if (const std::optional<Dims> sizes = input_integers(index)) {
    return MakeShapeFromPartialTensorShape(PartialTensorShape(*sizes), out);
  }
  const PartialValue* partial = input_partial_value(index);
  *out = partial != nullptr ? MakeShape(*partial) : UnknownShapeOfRank(Dim(vector, 0).value());
  return OkStatus();
}

Status InferenceContext::MakeShapeFromShapeTensorTreatScalarAsUnknownShape(int index,
                                                                           ShapeHandle* out) {
  if (input(index).rank() != 0) return MakeShapeFromShapeTensor(index, out);
  if (const std::optional<Dims> value = input_integers(index); value && value->front() != -1) {
    return errors::InvalidArgument("a scalar given as a shape must be -1, found ", value->front());
  }
  *out = UnknownShape();
  return OkStatus();
}

Status InferenceContext::Subshape(ShapeHandle shape, int64_t start, ShapeHandle* out) {
  return Subshape(shape, start, std::numeric_limits<int64_t>::max(), out);
}

Status InferenceContext::Subshape(ShapeHandle shape, int64_t start, int64_t end, ShapeHandle* out) {
  if (!RankKnown(shape)) {
    *out = UnknownShape();
    return OkStatus();
  }
  const int64_t rank = shape.rank();
  const int64_t first = start < 0 ? start + rank : std::min(start, rank);
  const int64_t last = end < 0 ? end + rank : std::min(end, rank);
  if (first < 0 || last < first) {
    return errors::InvalidArgument("shape ", shape, " has no dimensions from ", start, " to ",
                                   std::min(end, rank));
  }
  const auto* dims = shape.dims().data();
  *out = last - first == rank ? shape : MakeShape(std::vector(dims + first, dims + last));
  return OkStatus();
}

Status InferenceContext::Concatenate(ShapeHandle a, ShapeHandle b, ShapeHandle* out) {
  if (!RankKnown(a) || !RankKnown(b)) {
    *out = UnknownShape();
    return OkStatus();
  }
  std::vector<DimensionHandle> dims(a.dims().begin(), a.dims().end());
  dims.insert(dims.end(), b.dims().begin(), b.dims().end());
  *out = MakeShape(dims);
  return OkStatus();
}

Status InferenceContext::ReplaceDim(ShapeHandle shape, int64_t index, DimensionHandle dim,
                                    ShapeHandle* out) {
  if (!RankKnown(shape)) {
    *out = UnknownShape();
    return OkStatus();
  }
  const int64_t axis = index < 0 ? index + shape.rank() : index;
  if (axis < 0 || axis >= shape.rank()) {
    return errors::InvalidArgument("shape ", shape, " has no dimension ", index);
  }
  std::vector<DimensionHandle> dims(shape.dims().begin(), shape.dims().end());
  dims[axis] = dim;
  *out = MakeShape(dims);
  return OkStatus();
}

Status InferenceContext::GetScalarFromTensor(const Tensor* tensor, int64_t* value) {
  if (tensor->dims() != 0 || !DataTypeIsInteger(tensor->dtype())) {
    return errors::InvalidArgument("expected an integer scalar, found ", *tensor);
  }
  *value = IntegerValues(*tensor).front();
  return OkStatus();
}

Status InferenceContext::MakeDimForScalarInput(int index, DimensionHandle* out) {
  const Tensor* tensor = input_tensor(index);
  if (tensor == nullptr) {
    const PartialValue* partial = input_partial_value(index);
    *out = partial != nullptr && partial->size() == 1 ? DimOf(partial->front().expression())
                                                      : UnknownDim();
    return OkStatus();
  }
  int64_t size = 0;
  TF_RETURN_IF_ERROR(GetScalarFromTensor(tensor, &size));
  if (size < 0) return errors::InvalidArgument("input ", index, " is a negative size, ", size);
  *out = MakeDim(size);
  return OkStatus();
}

Status InferenceContext::MakeDimForScalarInputWithNegativeIndexing(int index, int rank,
                                                                   DimensionHandle* out) {
  *out = UnknownDim();
  const Tensor* tensor = input_tensor(index);
  if (tensor == nullptr) return OkStatus();
  int64_t axis = 0;
  TF_RETURN_IF_ERROR(GetScalarFromTensor(tensor, &axis));
  if (rank >= 0 && (axis < -rank || axis >= rank)) {
    return errors::InvalidArgument("axis ", axis, " is out of range for rank ", rank);
  }
  if (axis >= 0 || rank >= 0) *out = MakeDim(axis < 0 ? axis + rank : axis);
  return OkStatus();
}

int64_t InferenceContext::ExpressionOf(DimensionOrConstant dim) const {
  if (dim.dim) return dim.dim->expression();
  return ValueKnown(dim) ? algebra().Number(dim.val) : kUnknownDim;
}

DimensionHandle InferenceContext::DimOf(int64_t expression) {
  return algebra().AsSize(expression) == kUnknownDim ? UnknownDim() : DimensionHandle(expression);
}

Status InferenceContext::Add(DimensionHandle a, DimensionOrConstant b, DimensionHandle* out) {
  int64_t sum = 0;
  if (ValueKnown(a) && ValueKnown(b) &&
      (__builtin_add_overflow(a.value(), b.val, &sum) || sum < 0)) {
    return errors::InvalidArgument(a.value(), " + ", b.val, " is not a valid size");
  }
  *out = DimOf(algebra().Add(a.expression(), ExpressionOf(b)));
  return OkStatus();
}

Status InferenceContext::Subtract(DimensionHandle a, DimensionOrConstant b, DimensionHandle* out) {
  int64_t difference = 0;
  if (ValueKnown(a) && ValueKnown(b) &&
      (__builtin_sub_overflow(a.value(), b.val, &difference) || difference < 0)) {
    return errors::InvalidArgument(a.value(), " - ", b.val, " is not a valid size");
  }
  *out = DimOf(algebra().Subtract(a.expression(), ExpressionOf(b)));
  return OkStatus();
}

Status InferenceContext::Multiply(DimensionHandle a, DimensionOrConstant b, DimensionHandle* out) {
  int64_t product = 0;
  if (ValueKnown(a) && ValueKnown(b) &&
      (__builtin_mul_overflow(a.value(), b.val, &product) || product < 0)) {
    return errors::InvalidArgument(a.value(), " * ", b.val, " is not a valid size");
  }
  const bool is_zero = a.value() == 0 || b.val == 0;
  *out = DimOf(is_zero ? 0 : algebra().Multiply(a.expression(), ExpressionOf(b)));
  return OkStatus();
}

Status InferenceContext::Divide(DimensionHandle a, DimensionOrConstant b, bool evenly_divisible,
                                DimensionHandle* out) {
  if (ValueKnown(b) && b.val <= 0) {
    return errors::InvalidArgument("the divisor must be positive, found ", b.val);
  }
  if (ValueKnown(a) && ValueKnown(b) && evenly_divisible && a.value() % b.val != 0) {
    return errors::InvalidArgument("a dimension of ", a.value(), " is not divisible by ", b.val);
  }
  *out = DimOf(algebra().FloorDiv(a.expression(), ExpressionOf(b)));
  return OkStatus();
}

Status InferenceContext::Min(DimensionHandle a, DimensionOrConstant b, DimensionHandle* out) {
  const bool is_zero = a.value() == 0 || b.val == 0;
  *out = DimOf(is_zero ? 0 : algebra().Min(a.expression(), ExpressionOf(b)));
  return OkStatus();
}

Status InferenceContext::Max(DimensionHandle a, DimensionOrConstant b, DimensionHandle* out) {
  *out = DimOf(algebra().Max(a.expression(), ExpressionOf(b)));
  return OkStatus();
}

}  // namespace graphrun::shape_inference
