#include "runtime/inspect/made_up_inputs.h"

#include <algorithm>
#include <random>

#include "runtime/inspect/composite_inputs.h"
#include "runtime/io/number.h"
#include "runtime/io/tensor_literal.h"
#include "runtime/registry/op_forms.h"

namespace graphrun {
namespace {

constexpr int64_t kImageSide = 224;

int64_t BatchSize(const GraphView& view, const Feeds& given, ShapeOverrides shapes) {
  for (const auto& [tensor, value] : given) shapes.emplace_back(tensor, value.shape());
  for (const auto& [tensor, shape] : shapes) {
    const PartialTensorShape declared = view.Shape(tensor);
    const bool has_batch = declared.dims() > 0 && declared.dim_size(0) == kUnknownDim;
    if (has_batch && shape.dims() > 0 && shape.dim_size(0) != kUnknownDim) return shape.dim_size(0);
  }
  return 1;
}

// For an input of unknown rank, the shape that the weights of its first layer call for.
PartialTensorShape ShapeForFirstLayer(const GraphView& view, const InputInfo& input) {
  if (!input.shape.unknown_rank()) return input.shape;
  for (const Use& use : view.Uses(input.tensor)) {
    const Node& layer = *use.node;
    if (layer.op() == "ParseExample" && use.input == 0) return {kUnknownDim};
    if (use.input != 0 || layer.num_inputs() != 2) continue;
    const PartialTensorShape weights = view.Shape(layer.input(1));
    if (HasTrait<trait::Convolution>(layer) && weights.dims() == 4) {
      const AttrValue* format = FindAttr(layer, "data_format", AttrKind::kString);
      Dims sizes = {kUnknownDim, kImageSide, kImageSide, kImageSide};
      sizes[format != nullptr && format->s() == "NCHW" ? 1 : 3] = weights.dim_size(2);
      return PartialTensorShape(sizes);
    }
    if (HasTrait<trait::Contraction>(layer) && weights.dims() == 2) {
      const AttrValue* is_transposed = FindAttr(layer, "transpose_b", AttrKind::kBool);
      return {kUnknownDim,
              weights.dim_size(is_transposed != nullptr && is_transposed->b() ? 1 : 0)};
    }
  }
  return {};
}

// `wanted` is compatible with `declared`, and either may be incomplete.
TensorShape Complete(const PartialTensorShape& declared, const PartialTensorShape& wanted,
                     int64_t batch_size) {
  constexpr int64_t kImageSizes[] = {1, kImageSide, kImageSide, 3};
  constexpr int64_t kOtherSize = 32;
  const int rank = std::max({declared.dims(), wanted.dims(), 0});
  TensorShape shape;
  for (int axis = 0; axis < rank; ++axis) {
    int64_t size = axis == 0 ? batch_size : rank == 4 ? kImageSizes[axis] : kOtherSize;
    for (const PartialTensorShape* known : {&declared, &wanted}) {
      if (!known->unknown_rank() && known->dim_size(axis) >= 0) size = known->dim_size(axis);
    }
    shape.AddDim(size);
  }
  return shape;
}

Number MadeUpNumber(DataType dtype, std::mt19937& random) {
  if (DataTypeIsFloating(dtype) || DataTypeIsComplex(dtype)) return (random() % 256) / 256.0L;
  if (Unquantized(dtype) == DT_UINT8) return random() % 256;
  return dtype == DT_BOOL ? 0 : 1;
}

StatusOr<Tensor> MakeUp(const InputInfo& input, const TensorShape& shape, std::mt19937& random) {
  if (input.is_training_switch()) return ParseTensorLiteral(input.inference_value, input.dtype);
  std::string text = "1";  // Serves as a word and as a number.
  if (!input.features.empty()) {
    TF_ASSIGN_OR_RETURN(text, MakeUpExample(input.features));
  } else if (input.contents != nullptr && !input.contents->extension.empty()) {
    return errors::InvalidArgument("it holds ", input.contents->description);
  }
  if (input.dtype == DT_INVALID) return errors::InvalidArgument("its dtype is unknown");
  if (input.dtype != DT_STRING && !HoldsNumbers(input.dtype)) {
    return errors::InvalidArgument("its dtype is ", DataTypePythonName(input.dtype));
  }
  TF_ASSIGN_OR_RETURN(Tensor tensor, Tensor::Allocate(input.dtype, shape));
  for (int64_t i = 0; i < tensor.NumElements(); ++i) {
    if (input.dtype == DT_STRING) {
      tensor.data<tstring>()[i] = text;
    } else if (!SetNumber(tensor, i, MadeUpNumber(input.dtype, random))) {
      return errors::Internal("a made-up value does not fit ", input.dtype);
    }
  }
  return tensor;
}

// Each of the `rows` of a sparse or ragged value has one element, so its values need no more care.
StatusOr<Tensor> MakeUpPart(DataType dtype, const InputPart& part, int64_t rows) {
  const int64_t rank = part.whole_shape.dims();
  const bool are_splits = part.part == TensorPart::kRowSplits;
  const bool are_indices = part.part == TensorPart::kSparseIndices;
  const TensorShape shape =
      are_indices ? TensorShape({rows, rank}) : TensorShape({are_splits ? rows + 1 : rank});
  TF_ASSIGN_OR_RETURN(Tensor tensor, Tensor::Allocate(dtype, shape));
  for (int64_t i = 0; i < tensor.NumElements(); ++i) {
    int64_t value = i;
    if (are_indices) {
      value = i % rank == 0 ? i / rank : 0;
    } else if (!are_splits) {
      value = std::max(part.whole_shape.dim_size(static_cast<int>(i)), i == 0 ? rows : 1);
    }
    if (!SetNumber(tensor, i, static_cast<long double>(value))) {
      return errors::InvalidArgument(value, " does not fit ", dtype);
    }
  }
  return tensor;
}

// Row splits of a fixed length fix the batch size.
std::optional<int64_t> RowsOfSplits(const std::vector<InputInfo>& inputs,
                                    const std::vector<InputPart>& parts) {
  for (size_t i = 0; i < inputs.size(); ++i) {
    const int64_t length = inputs[i].shape.num_elements();
    if (parts[i].part == TensorPart::kRowSplits && length > 0) return length - 1;
  }
  return std::nullopt;
}

}  // namespace

StatusOr<Feeds> MakeUpInputs(const GraphView& view, Endpoints endpoints, const Feeds& given,
                             const ShapeOverrides& shapes) {
  endpoints.feeds.clear();
  for (const auto& [tensor, value] : given) endpoints.feeds.push_back(tensor);
  std::vector<InputInfo> inputs;
  std::vector<PartialTensorShape> wanted;
  for (const auto& [tensor, shape] : shapes) {
    if (std::ranges::count(endpoints.feeds, tensor) > 0) {
      return errors::InvalidArgument("'", tensor.name(), "' already has a value or a shape");
    }
    const PartialTensorShape declared = DeclaredShape(view.graph(), *tensor.node);
    if (!declared.IsCompatibleWith(shape)) {
      return errors::InvalidArgument("shape ", shape, " does not fit '", tensor.name(),
                                     "', which is declared as ", declared);
    }
    endpoints.feeds.push_back(tensor);
    InputInfo& input = inputs.emplace_back(DescribeInput(view, tensor));
    input.shape = declared;
    if (shape.dims() > 0) input.inference_value.clear();
    wanted.push_back(shape);
  }
  for (const InputInfo& input : FindInputs(view, endpoints)) {
    if (!input.is_required) continue;
    inputs.push_back(input);
    wanted.push_back(input.shape);
  }

  const std::vector<InputPart> parts = FindInputParts(view, inputs);
  const int64_t batch_size = RowsOfSplits(inputs, parts).value_or(BatchSize(view, given, shapes));
  std::mt19937 random;
  Feeds made_up;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const InputInfo& input = inputs[i];
    if (wanted[i].unknown_rank()) wanted[i] = ShapeForFirstLayer(view, input);
    const bool is_plain =
        parts[i].part == TensorPart::kWhole || parts[i].part == TensorPart::kValues;
    StatusOr<Tensor> value =
        is_plain ? MakeUp(input, Complete(input.shape, wanted[i], batch_size), random)
                 : MakeUpPart(input.dtype, parts[i], batch_size);
    TF_RETURN_IF_ERROR(errors::WithContext(value.status(), "cannot make up a value for '",
                                           input.tensor.name(), "', so it needs a feed"));
    made_up.emplace_back(input.tensor, *std::move(value));
  }
  return made_up;
}

}  // namespace graphrun
