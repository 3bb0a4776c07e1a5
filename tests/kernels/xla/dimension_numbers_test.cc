// Random dimension numbers, which are mostly wrong. The op fuzzer cannot make them up.
#include <functional>
#include <memory>

#include "tests/kernels/xla/older_ops.h"

namespace graphrun::test {
namespace {

class RandomDimensionNumbers : public testing::Test {
 protected:
  // Each call must give a result or a clear error, and some of them a result.
  void Sweep(const char* op, const std::function<std::vector<Tensor>()>& draw_inputs,
             const google::protobuf::Message& valid, AttrMap attrs) {
    int results = 0;
    for (int call = 0; call < 1000; ++call) {
      const std::unique_ptr<google::protobuf::Message> numbers(valid.New());
      numbers->CopyFrom(valid);
      for (int64_t changes = RandomInt(random_, 0, 3); changes > 0; --changes) Change(*numbers);
      attrs.Set("dimension_numbers", numbers->SerializeAsString());
      const Status status = OpStatus(op, draw_inputs(), attrs);
      results += status.ok() ? 1 : 0;
      ASSERT_TRUE(status.ok() || errors::IsInvalidArgument(status)) << status.ToString() << "\n"
                                                                    << numbers->ShortDebugString();
    }
    EXPECT_GT(results, 20);
  }

  // Mostly of these sizes.
  Tensor Like(Dims sizes, DataType dtype = DT_FLOAT) {
    if (RandomInt(random_, 0, 5) == 0) sizes.resize(RandomInt(random_, 0, 4), 2);
    if (!sizes.empty() && RandomInt(random_, 0, 5) == 0)
      sizes[RandomInt(random_, 0, std::ssize(sizes) - 1)] = RandomInt(random_, 0, 3);
    return Iota(TensorShape(sizes), dtype);
  }

  int Mostly(int number) {
    return RandomInt(random_, 0, 7) > 0 ? number : static_cast<int>(RandomInt(random_, -2, 5));
  }

 private:
  void Change(google::protobuf::Message& numbers) {
    const auto& type = *numbers.GetDescriptor();
    const auto* field = type.field(static_cast<int>(RandomInt(random_, 0, type.field_count() - 1)));
    const auto& reflection = *numbers.GetReflection();
    const int64_t axis = RandomInt(random_, -1, 4);
    if (!field->is_repeated()) return reflection.SetInt64(&numbers, field, axis);
    if (RandomInt(random_, 0, 1) == 0) reflection.ClearField(&numbers, field);
    if (RandomInt(random_, 0, 3) > 0) reflection.AddInt64(&numbers, field, axis);
  }

  std::mt19937 random_{1};
};

TEST_F(RandomDimensionNumbers, OfAProduct) {
  Sweep(
      "XlaDot",
      [&] {
        return std::vector{Like({2, 2, 2}), Like({2, 2})};
      },
      FromText<proto::DotDimensionNumbers>(
          "lhs_contracting_dimensions: 1 rhs_contracting_dimensions: 0"),
      DotAttrs(""));
}

TEST_F(RandomDimensionNumbers, OfAConvolution) {
  proto::ConvolutionDimensionNumbers valid;
  ASSERT_TRUE(valid.ParseFromString(std::string(ConvAttrs(1).at("dimension_numbers").s())));
  const auto draw_inputs = [&] {
    return std::vector{Like({2, 3, 2}),     Like({2, 2, 2}),
                       Vector({Mostly(1)}), Values({1, 2}, {Mostly(0), Mostly(0)}),
                       Vector({Mostly(1)}), Vector({Mostly(1)}),
                       Scalar(Mostly(1))};
  };
  Sweep("XlaConv", draw_inputs, valid, ConvAttrs(1));
}

TEST_F(RandomDimensionNumbers, OfAGather) {
  Sweep("XlaGather",
        [&] {
          return std::vector{Like({3, 2}), Like({2, 1}, DT_INT32), Vector({Mostly(1), Mostly(2)})};
        },
        FromText<proto::GatherDimensionNumbers>(
            "offset_dims: 1 collapsed_slice_dims: 0 start_index_map: 0 index_vector_dim: 1"),
        {{"indices_are_sorted", false}});
}

TEST_F(RandomDimensionNumbers, OfAScatter) {
  Sweep("XlaScatter",
        [&] {
          return std::vector{Like({3, 2}), Like({2, 1}, DT_INT32), Like({2, 2})};
        },
        FromText<proto::ScatterDimensionNumbers>(
            "update_window_dims: 1 inserted_window_dims: 0 scatter_dims_to_operand_dims: 0 "
            "index_vector_dim: 1"),
        {{"indices_are_sorted", false}, {"update_computation", BodyOfOp("AddV2")}});
}

}  // namespace
}  // namespace graphrun::test
