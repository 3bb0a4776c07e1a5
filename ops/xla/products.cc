#include "ops/xla/products.h"

#include <algorithm>

#include "ops/xla/arithmetic.h"

namespace graphrun::hlo {
namespace {

constexpr std::string_view kLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

// What follows has the batch first and the features last, and a kernel of [space..., in, out].

// Gathers each window, for any dtype and rank.
Value ConvolveByPatches(Value x, Value kernel, const Window& window, int64_t groups) {
  const int spatial = RankOf(x) - 2;
  Builder& builder = x.builder();
  Dims order = {0};
  for (int i = spatial - 1; i >= 0; --i) {
    const Size count = window.PositionsAlong(i, SizeOf(x, i + 1));
    const Value starts = Iota(builder, count, 0, 2) * window.strides[i].In(builder);
    const Value offsets = Iota(builder, window.sizes[i]) * window.dilations[i].In(builder);
    x = Op("GatherV2", {x, starts + offsets, i + 1});
    order.insert(order.begin() + 1, 2 * i + 1);
  }
  x = Transpose(x, Joined(order, OtherAxes(order, RankOf(x))));

  Sizes sizes = SizesOf(x);
  sizes.resize(spatial + 1);
  const Size area = Product(window.sizes);
  const Size inputs = SizeOf(kernel, spatial);
  const Size outputs = SizeOf(kernel, spatial + 1);
  const Value product = Einsum({Reshape(x, {Product(sizes), area, groups, inputs}),
                                Reshape(kernel, {area, inputs, groups, outputs / groups})},
                               "pwgi,wigo->pgo", x.dtype());
  sizes.push_back(outputs);
  return Reshape(product, sizes);
}

AttrMap WindowAttrs(const Dims& strides, const Dims& dilations) {
  const auto framed = [](const Dims& numbers) {
    std::vector<int64_t> all(numbers.size() + 2, 1);
    std::ranges::copy(numbers, all.begin() + 1);
    return all;
  };
  return {{"strides", framed(strides)}, {"dilations", framed(dilations)}, {"padding", "VALID"}};
}

// None where no op of ours does it.
Value ConvolveByOp(Value x, Value kernel, const Window& window, int64_t groups) {
  std::optional<Dims> strides = NumbersOf(window.strides);
  std::optional<Dims> dilations = NumbersOf(window.dilations);
  const int spatial = RankOf(x) - 2;
  if (!strides || !dilations || !DataTypeIsFloating(x.dtype()) || spatial < 1 || spatial > 3 ||
      !kernel.shape().IsFullyDefined() || kernel.shape().num_elements() == 0) {
    return {};
  }
  for (int i = 0; i < spatial; ++i) {
    const int64_t size = x.shape().dim_size(i + 1);
    if (size >= 0 && window.PositionsAlong(i, size).Is(0)) return {};
  }
  if (spatial == 3) {
    const bool is_plain = groups == 1 && AllAre(window.dilations, 1);
    return is_plain ? Op("Conv3D", {x, kernel}, WindowAttrs(*strides, *dilations)) : Value();
  }
  if (spatial == 1) {
    x = Op("ExpandDims", {x, 1});
    kernel = Op("ExpandDims", {kernel, 0});
    strides->push_back(strides->front());
    dilations->insert(dilations->begin(), 1);
  }
  Sizes sizes = SizesOf(kernel);
  const bool is_depthwise = groups > 1 && sizes[2].Is(1) && strides->front() == strides->back();
  if (is_depthwise) kernel = Reshape(kernel, {sizes[0], sizes[1], groups, sizes[3] / groups});
  const Value y = Op(is_depthwise ? "DepthwiseConv2dNative" : "Conv2D", {x, kernel},
                     WindowAttrs(*strides, *dilations));
  return spatial == 1 ? Op("Squeeze", {y}, {{"squeeze_dims", std::vector<int64_t>{1}}}) : y;
}

// As far as the sizes are known.
void CheckFeatures(const PartialTensorShape& x, const PartialTensorShape& kernel,
                   const ConvolutionSpec& spec) {
  const int last = x.dims() - 1;
  const auto divides = [](int64_t size, int64_t groups) { return size < 0 || size % groups == 0; };
  const int64_t given = x.dim_size(last);
  const int64_t taken = kernel.dim_size(last - 1);
  Require(divides(x.dim_size(0), spec.batch_groups) && divides(given, spec.feature_groups) &&
              divides(kernel.dim_size(last), spec.feature_groups * spec.batch_groups) &&
              (given < 0 || taken < 0 || given / spec.feature_groups == taken),
          "an input of ", x, " and a kernel of ", kernel,
          ", with their features last, do not make ", spec.feature_groups * spec.batch_groups,
          " groups");
}

// Each part of the batch becomes a group of features.
Value BatchGroupsAsFeatures(Value x, int64_t groups) {
  Sizes sizes = SizesOf(x);
  sizes.front() = sizes.front() / groups;
  Dims order = OtherAxes({0}, RankOf(x) + 1);
  order.insert(order.end() - 1, 0);
  x = Transpose(Reshape(x, Joined({groups}, sizes)), order);
  sizes.back() = sizes.back() * groups;
  return Reshape(x, sizes);
}

}  // namespace

Value Einsum(const Values& operands, const std::string& equation, DataType dtype) {
  // Integers wrap around alike in any width, so a wider one serves where there is no kernel.
  const bool is_whole = DataTypeIsInteger(dtype) || dtype == DT_BOOL;
  const DataType computed = !is_whole ? dtype : DataTypeSize(dtype) > 4 ? DT_INT64 : DT_INT32;
  std::vector<build::Operand> inputs;
  for (const Value x : operands) inputs.emplace_back(build::Cast(Convert(x, dtype), computed));
  return build::Cast(Op("Einsum", inputs, {{"equation", equation}}), dtype);
}

Value DotGeneral(Value left, Value right, const DotAxes& axes, DataType dtype) {
  Require(axes.left_batch.size() == axes.right_batch.size() &&
              axes.left_summed.size() == axes.right_summed.size(),
          "the operands of a product pair different numbers of axes");
  const Dims left_shared = Joined(axes.left_batch, axes.left_summed);
  const Dims right_shared = Joined(axes.right_batch, axes.right_summed);
  const Dims left_own = OtherAxes(left_shared, RankOf(left));
  const Dims right_own = OtherAxes(right_shared, RankOf(right));
  const std::string left_letters(kLetters.substr(0, left.rank()));
  std::string right_letters(right.rank(), ' ');
  for (size_t i = 0; i < right_shared.size(); ++i) {
    right_letters[right_shared[i]] = left_letters.at(left_shared[i]);
  }
  size_t next = left_letters.size();
  for (const int64_t axis : right_own) right_letters[axis] = kLetters.at(next++);
  const std::string result =
      Picked(left_letters, Joined(axes.left_batch, left_own)) + Picked(right_letters, right_own);
  return Einsum({left, right}, StrCat(left_letters, ",", right_letters, "->", result), dtype);
}

Value Convolution(Value input, Value kernel, const ConvolutionSpec& spec, DataType dtype) {
  Require(RankOf(input) >= 2 && RankOf(kernel) == input.rank(), "a convolution has ranks ",
          input.rank(), " and ", kernel.rank());
  Require(spec.feature_groups >= 1 && spec.batch_groups >= 1 &&
              (spec.feature_groups == 1 || spec.batch_groups == 1),
          "a convolution has ", spec.feature_groups, " and ", spec.batch_groups, " groups");
  Value x = Transpose(Convert(input, dtype), spec.input_order);
  kernel = Reverse(Transpose(Convert(kernel, dtype), spec.kernel_order), spec.reversed);
  CheckFeatures(x.shape(), kernel.shape(), spec);
  if (spec.batch_groups > 1) x = BatchGroupsAsFeatures(x, spec.batch_groups);

  Window window = spec.window;
  window.sizes = SizesOf(kernel);
  window.sizes.resize(window.sizes.size() - 2);
  window.Validate(x.rank() - 2);
  Padding padding = window.AsPadding();
  for (Sizes* amounts : {&padding.low, &padding.high, &padding.interior}) {
    *amounts = Joined(Joined({0}, *amounts), {0});
  }
  x = Pad(x, build::Like(0, x), padding);

  const int64_t groups = spec.feature_groups * spec.batch_groups;
  const Value y = ConvolveByOp(x, kernel, window, groups);
  return Untransposed(y ? y : ConvolveByPatches(x, kernel, window, groups), spec.output_order);
}

}  // namespace graphrun::hlo
