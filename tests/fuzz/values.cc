#include "tests/fuzz/values.h"

#include <cstring>
#include <limits>

#include "runtime/io/number.h"
#include "tests/fuzz/bytes.h"
#include "tests/fuzz/op_program.h"

namespace graphrun::fuzz {
namespace {

constexpr int64_t kMostElements = 20'000;

int64_t DrawHugeInt(Dice& dice) {
  const int64_t power = int64_t{1} << dice.OneOf({15, 16, 20, 30, 31, 31, 32, 40, 53, 61, 62});
  return dice.OneIn(5) ? std::numeric_limits<int64_t>::max() : power - dice.Below(2);
}

double DrawReal(Dice& dice) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  if (!dice.OneIn(6)) return static_cast<double>(dice.Between(-8, 24)) / 8;
  if (dice.OneIn(3)) return static_cast<double>(DrawInt(dice));
  return dice.OneOf({1, -1}) * dice.OneOf({0.0, 1e-45, 1e-30, 1e-7, 6e4, 1e10, 1e19, 3e38, 1e300,
                                           kInfinity, std::numeric_limits<double>::quiet_NaN()});
}

std::string DrawText(Dice& dice) {
  std::string text =
      dice.OneOf<const char*>({"",        "",       "a",    "b",     "a b,c",
                               ",",       "0",      "-12",  "1.5e3", "{}",
                               "%s",      "(a|b)*", "\\1",  "UTF-8", "\xc3\xa9\xf0\x9f\x98\x80",
                               "\xff",    "NHWC",   "NCHW", "SAME",  "ab,bc->ac",
                               "...a->a", "2 0,1"});
  return dice.OneIn(6) ? MutateBytes(text, dice) : text;
}

int64_t DrawSize(Dice& dice) {
  return dice.OneIn(20) ? dice.OneOf({7, 8, 9, 16, 17, 33, 64, 130})
                        : dice.OneOf({0, 1, 1, 1, 2, 2, 2, 2, 2, 3, 3, 4});
}

// An integer that is out of range keeps its low bits.
void SetElement(Tensor& tensor, int64_t index, bool is_wild, Dice& dice) {
  const DataType dtype = tensor.dtype();
  if (dtype == DT_STRING) {
    tensor.data<tstring>()[index] = DrawText(dice);
  } else if (dtype == DT_BOOL) {
    tensor.data<bool>()[index] = dice.OneIn(2);
  } else if (DataTypeIsFloating(dtype) || DataTypeIsComplex(dtype)) {
    const double real = is_wild ? DrawReal(dice) : static_cast<double>(dice.Between(-4, 12)) / 4;
    const double imaginary = DataTypeIsComplex(dtype) ? DrawReal(dice) : 0;
    if (!SetNumber(tensor, index, {real, imaginary})) SetElement(tensor, index, false, dice);
  } else {
    const int64_t value = is_wild ? DrawInt(dice) : dice.OneOf({0, 0, 1, 1, 1, 2, 2, 3});
    const int size = DataTypeSize(dtype);
    std::memcpy(static_cast<char*>(tensor.data()) + index * size, &value, size);
  }
}

void NudgeElement(Tensor& tensor, int64_t index, Dice& dice) {
  if (tensor.dtype() == DT_STRING) {
    tstring& text = tensor.data<tstring>()[index];
    text = MutateMessage(text, dice);
  } else if (!SetNumber(tensor, index, GetNumber(tensor, index) + dice.OneOf({-1.0L, 1.0L}))) {
    SetElement(tensor, index, /*is_wild=*/true, dice);
  }
}

PartialTensorShape DrawPartialShape(Dice& dice) {
  if (dice.OneIn(3)) return {};
  const TensorShape shape = DrawShape(dice);
  Dims sizes(shape.dim_sizes().begin(), shape.dim_sizes().end());
  for (int64_t& size : sizes) {
    if (dice.OneIn(5)) size = dice.OneIn(3) ? DrawHugeInt(dice) : kUnknownDim;
  }
  return PartialTensorShape(sizes);
}

// Draws a new value, or else changes one element or the length of `old`.
template <typename Get, typename Draw>
AttrValue Vary(const AttrDef& attr, const AttrValue* old, Dice& dice, Get elements_of, Draw draw) {
  if (!attr.is_list) return draw();
  std::vector<decltype(draw())> list;
  if (old == nullptr) {
    const bool is_window = attr.kind == AttrKind::kInt && !dice.OneIn(3);
    const int64_t length = is_window ? dice.OneOf({2, 4, 4, 4, 5}) : dice.OneOf({0, 1, 1, 1, 2, 3});
    while (std::ssize(list) < std::max(length, attr.minimum.value_or(0))) list.push_back(draw());
    return list;
  }
  const auto elements = (old->*elements_of)();
  list.assign(elements.begin(), elements.end());
  if (list.empty() || dice.OneIn(8)) {
    list.push_back(draw());
  } else if (dice.OneIn(8)) {
    list.pop_back();
  } else {
    list[dice.Below(std::ssize(list))] = draw();
  }
  return list;
}

AttrValue VaryAttr(const AttrDef& attr, const AttrValue* old, Dice& dice) {
  const bool has_choices = attr.allowed_values.size() > 0;
  switch (attr.kind) {
    case AttrKind::kString:
      return Vary(attr, old, dice, &AttrValue::strings, [&] {
        if (has_choices)
          return attr.allowed_values.strings()[dice.Below(attr.allowed_values.size())];
        if (old == nullptr || attr.is_list || dice.OneIn(2)) return DrawText(dice);
        return MutateBytes(old->s(), dice);
      });
    case AttrKind::kInt:
      return Vary(attr, old, dice, &AttrValue::ints, [&] {
        if (old != nullptr || dice.OneIn(8)) return DrawInt(dice);
        if (attr.is_list) return dice.OneOf<int64_t>({1, 1, 1, 1, 1, 2});
        return attr.minimum.value_or(0) + dice.Below(3);
      });
    case AttrKind::kFloat:
      return Vary(attr, old, dice, &AttrValue::floats,
                  [&] { return static_cast<float>(DrawReal(dice)); });
    case AttrKind::kBool:
      return Vary(attr, old, dice, &AttrValue::ints, [&] { return dice.OneIn(2); });
    case AttrKind::kType:
      return Vary(attr, old, dice, &AttrValue::types, [&] {
        if (has_choices) return attr.allowed_values.types()[dice.Below(attr.allowed_values.size())];
        return dice.OneIn(30) ? dice.OneOf({DT_RESOURCE, DT_VARIANT}) : DrawType(dice);
      });
    case AttrKind::kShape:
      return Vary(attr, old, dice, &AttrValue::shapes, [&] { return DrawPartialShape(dice); });
    case AttrKind::kTensor:
      return Vary(attr, old, dice, &AttrValue::tensors, [&] {
        const DataType dtype = DrawType(dice);
        return Constant(DrawTensor(dtype, DrawShape(dice), dice));
      });
    case AttrKind::kFunc:
      break;
  }
  return Vary(attr, old, dice, &AttrValue::funcs,
              [&] { return NameAttrList{dice.Among(kFunctionNames)}; });
}

}  // namespace

int64_t DrawInt(Dice& dice) {
  if (dice.OneIn(3)) return dice.OneIn(3) ? -DrawHugeInt(dice) - dice.Below(2) : DrawHugeInt(dice);
  if (dice.OneIn(6)) return dice.OneOf({-129, -9, 8, 16, 17, 31, 32, 63, 64, 127, 255, 256, 1000});
  return dice.Between(-3, 6);
}

DataType DrawType(Dice& dice) {
  if (dice.OneIn(3)) return dice.OneOf({DT_INT32, DT_INT64, DT_STRING, DT_BOOL, DT_DOUBLE});
  return dice.OneIn(3) ? NumberTypes()[dice.Below(std::ssize(NumberTypes()))] : DT_FLOAT;
}

bool IsModest(const TensorShape& shape) {
  return shape.IsValid() && shape.num_elements() <= kMostElements;
}

TensorShape DrawShape(Dice& dice) {
  TensorShape shape;
  const int64_t rank =
      dice.OneIn(40) ? dice.Between(6, 10) : dice.OneOf({0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 3, 4, 4, 5});
  while (shape.dims() < rank) shape.AddDim(DrawSize(dice));
  return IsModest(shape) ? shape : TensorShape();
}

TensorShape MutateShape(const TensorShape& shape, Dice& dice) {
  TensorShape result = shape;
  const auto any_axis = [&] { return static_cast<int>(dice.Below(shape.dims())); };
  if (shape.dims() == 0 || dice.OneIn(8)) {
    const int64_t size = DrawSize(dice);
    result.InsertDim(static_cast<int>(dice.Below(shape.dims() + 1)), size);
  } else if (dice.OneIn(8)) {
    result.RemoveDim(any_axis());
  } else if (dice.OneIn(3)) {
    if (shape.num_elements() > 0) result.set_dim(any_axis(), 0);
    const int axis = any_axis();
    result.set_dim(axis, DrawHugeInt(dice));
  } else {
    const int axis = any_axis();
    result.set_dim(axis, DrawSize(dice));
  }
  return IsModest(result) ? result : DrawShape(dice);
}

Tensor DrawTensor(DataType dtype, const TensorShape& shape, Dice& dice) {
  Tensor tensor(dtype, shape);
  const bool is_wild = dice.OneIn(4);
  for (int64_t i = 0; i < tensor.NumElements(); ++i) SetElement(tensor, i, is_wild, dice);
  return tensor;
}

Tensor Refit(const Tensor& tensor, DataType dtype, const TensorShape& shape, Dice& dice) {
  const int64_t count = tensor.NumElements();
  if (count == 0 || (tensor.dtype() == DT_STRING) != (dtype == DT_STRING)) {
    return DrawTensor(dtype, shape, dice);
  }
  Tensor result(dtype, shape);
  for (int64_t i = 0; i < result.NumElements(); ++i) {
    if (dtype == DT_STRING) {
      result.data<tstring>()[i] = tensor.data<tstring>()[i % count];
    } else if (!SetNumber(result, i, GetNumber(tensor, i % count))) {
      SetElement(result, i, /*is_wild=*/false, dice);
    }
  }
  return result;
}

Tensor MutateTensor(const Tensor& tensor, Dice& dice) {
  const int64_t count = tensor.NumElements();
  if (count == 0 || dice.OneIn(3)) {
    const TensorShape shape = dice.OneIn(3) ? DrawShape(dice) : MutateShape(tensor.shape(), dice);
    return Refit(tensor, tensor.dtype(), shape, dice);
  }
  if (dice.OneIn(8)) return DrawTensor(tensor.dtype(), tensor.shape(), dice);
  const TensorShape shape = dice.OneIn(8) ? TensorShape() : tensor.shape();
  Tensor changed = Refit(tensor, tensor.dtype(), shape, dice);
  const int64_t index = dice.Below(changed.NumElements());
  if (dice.OneIn(3)) {
    NudgeElement(changed, index, dice);
  } else {
    SetElement(changed, index, /*is_wild=*/true, dice);
  }
  // A scalar's new value goes everywhere.
  return Refit(changed, tensor.dtype(), tensor.shape(), dice);
}

AttrValue DrawAttr(const AttrDef& attr, Dice& dice) { return VaryAttr(attr, nullptr, dice); }

AttrValue MutateAttr(const AttrDef& attr, const AttrValue& value, Dice& dice) {
  return VaryAttr(attr, &value, dice);
}

}  // namespace graphrun::fuzz
