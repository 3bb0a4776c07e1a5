#include "tests/support/shape_function_check.h"

#include "runtime/registry/shape_inference.h"
#include "runtime/registry/size_formulas.h"
#include "tests/support/test_tensors.h"

namespace graphrun::test {
namespace {

using shape_inference::PartialValue;
using shape_inference::ShapeHandle;

class HiddenInputs final : public shape_inference::InferenceInputs {
 public:
  // Without `random`, nothing is hidden.
  HiddenInputs(const std::vector<Tensor>& inputs, std::mt19937* random) : random_(random) {
    for (const Tensor& tensor : inputs) {
      Input& input = inputs_.emplace_back();
      if (!OneIn(2)) {
        input = {arena_.MakeShape(tensor.shape()), &tensor};
      } else if (HoldsFewIntegers(tensor) && OneIn(2)) {
        input = {arena_.MakeShape(tensor.shape()), nullptr, PartlyHidden(IntegerValues(tensor))};
      } else if (!OneIn(4)) {
        input.shape = arena_.MakeShape(PartlyHidden(tensor.shape().dim_sizes()));
      }
    }
  }

  ShapeHandle Shape(int index) override { return inputs_[index].shape; }
  const Tensor* Value(int index) override { return inputs_[index].value; }
  const PartialValue* Partial(int index) override {
    return inputs_[index].elements.empty() ? nullptr : &inputs_[index].elements;
  }

  shape_inference::ShapeArena* arena() { return &arena_; }

  // A symbol that the shape function has made up stands for the first size that it is held against.
  bool Fits(ShapeHandle inferred, const TensorShape& shape) {
    if (!inferred.ToPartialShape().IsCompatibleWith(shape)) return false;
    for (int axis = 0; axis < inferred.rank(); ++axis) {
      const int64_t size = shape.dim_size(axis);
      const SizeFormulas formula =
          SizeFormulas::Of(arena_.algebra(), {inferred.dims()[axis].expression()}).value();
      Dims arguments;
      for (const SizeExpr symbol : formula.symbols) {
        if (symbol == inferred.dims()[axis].expression()) sizes_.try_emplace(symbol, size);
        if (sizes_.contains(symbol)) arguments.push_back(sizes_[symbol]);
      }
      if (arguments.size() < formula.symbols.size()) continue;
      if (EvaluateSizeFormulas(formula.code, arguments)[0] != size) return false;
    }
    return true;
  }

 private:
  struct Input {
    ShapeHandle shape;
    const Tensor* value = nullptr;
    PartialValue elements;
  };

  static bool HoldsFewIntegers(const Tensor& tensor) {
    return (tensor.dtype() == DT_INT32 || tensor.dtype() == DT_INT64) && tensor.NumElements() <= 16;
  }

  bool OneIn(int count) { return random_ != nullptr && (*random_)() % count == 0; }

  // Equal sizes often get one symbol.
  PartialValue PartlyHidden(DimsView numbers) {
    PartialValue handles;
    for (const int64_t number : numbers) {
      if (number < 0 || OneIn(2)) {
        handles.emplace_back(arena_.algebra().Number(number));
        continue;
      }
      SizeExpr& symbol = latest_symbols_[number];
      if (symbol == 0 || OneIn(2)) {
        symbol = arena_.algebra().NewSymbol({.low = number > 0 && OneIn(2) ? 1 : 0});
      }
      sizes_[symbol] = number;
      handles.emplace_back(symbol);
    }
    return handles;
  }

  std::mt19937* random_;
  shape_inference::ShapeArena arena_;
  std::vector<Input> inputs_;
  absl::flat_hash_map<SizeExpr, int64_t> sizes_;
  absl::flat_hash_map<int64_t, SizeExpr> latest_symbols_;
};

}  // namespace

void CheckShapeFunction(const NodeInfo& node, const std::vector<Tensor>& inputs,
                        const std::vector<Tensor>& outputs) {
  constexpr int kRounds = 16;
  std::mt19937 random(1);
  for (int round = 0; round < kRounds; ++round) {
    HiddenInputs hidden(inputs, round == 0 ? nullptr : &random);
    shape_inference::InferenceContext context(node, kGraphDefVersion, &hidden, hidden.arena());
    const auto call = [&] {
      std::vector<ShapeHandle> shapes;
      for (int i = 0; i < context.num_inputs(); ++i) shapes.push_back(context.input(i));
      return StrCat("the shape function of ", node.op, " on ", StrJoin(shapes, ";"),
                    ", which stand for ", StrJoin(inputs, ";"));
    };
    ASSERT_OK(context.Run()) << call();
    for (int i = 0; i < std::ssize(outputs); ++i) {
      EXPECT_TRUE(hidden.Fits(context.output(i), outputs[i].shape())) << StrCat(
          call(), ", gives ", context.output(i), " for output ", i, ", which is ", outputs[i]);
    }
  }
}

}  // namespace graphrun::test
