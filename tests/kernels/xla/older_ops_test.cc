// The older Xla* ops. RunOp runs each with and without optimisation, and feeds all inputs.
#include <cmath>

#include "graphrun/proto/xla_data.pb.h"
#include "tests/kernels/xla/older_ops.h"

namespace graphrun::test {
namespace {

TEST(XlaDotTest, PutsTheBatchFirstAndComputesInThePreferredType) {
  const AttrMap attrs = DotAttrs(
      "lhs_contracting_dimensions: 0 rhs_contracting_dimensions: 1 lhs_batch_dimensions: 1 "
      "rhs_batch_dimensions: 0");
  EXPECT_TENSOR(RunOp("XlaDot", {Iota({3, 2}), Iota({2, 3})}, attrs), Vector<float>({10, 40}));
  AttrMap wider = attrs;
  wider.Set("preferred_element_type", DT_INT32);
  const Tensor large = Numbers(DT_INT8, {1, 1}, {100});
  EXPECT_TENSOR(RunOp("XlaDotV2", {large, large}, wider), Vector({10000}));
  EXPECT_TENSOR(RunOp("XlaEinsum", {Iota({2}), Iota({2, 2})}, {{"equation", "a,ab->b"}}),
                Vector<float>({2, 3}));
}

TEST(XlaDotTest, RefusesBadDimensionNumbers) {
  const auto status = [](const AttrMap& attrs) {
    return OpStatus("XlaDot", {Iota({2, 2}), Iota({2, 2})}, attrs);
  };
  EXPECT_ERROR(status({{"dimension_numbers", "\xff"}, {"precision_config", ""}}), InvalidArgument,
               "node 'test' (XlaDot): its attr 'dimension_numbers' is not a serialised message");
  EXPECT_ERROR(status(DotAttrs("lhs_contracting_dimensions: 2 rhs_contracting_dimensions: 0")),
               InvalidArgument, "not distinct axes of rank 2");
  EXPECT_ERROR(status(DotAttrs("lhs_contracting_dimensions: 0")), InvalidArgument,
               "different numbers of axes");
}

TEST(XlaConvTest, DilatesPadsAndStrides) {
  AttrMap attrs = ConvAttrs(1);
  // The padded input is 0 1 0 2 0 3.
  std::vector<Tensor> inputs = {Values<float>({1, 3, 1}, {1, 2, 3}),
                                Values<float>({2, 1, 1}, {1, 10}),
                                Vector({2}),
                                Values({1, 2}, {1, 0}),
                                Vector({2}),
                                Vector({1}),
                                Scalar(1)};
  const Tensor want = Values<float>({1, 3, 1}, {10, 20, 30});
  EXPECT_TENSOR(RunOp("XlaConv", inputs, attrs), want);
  attrs.Set("preferred_element_type", DT_FLOAT);
  EXPECT_TENSOR(RunOp("XlaConvV2", inputs, attrs), want);
  inputs[3] = Vector({1, 0});
  EXPECT_ERROR(OpStatus("XlaConvV2", inputs, attrs), InvalidArgument,
               "'padding' must have shape [1,2], found [2]");
}

TEST(XlaDecompositionTest, GivesValuesInOrderAndFullMatrices) {
  const Tensor upper = Values<float>({2, 2}, {2, 1, 99, 2});
  EXPECT_TENSOR(
      RunOp("XlaSelfAdjointEig", {upper}, {{"lower", false}, {"max_iter", 9}, {"epsilon", 0.F}}),
      Vector<float>({1, 3}));
  const std::vector<Tensor> svd =
      RunOpOutputs("XlaSvd", {Values<float>({2, 1}, {3, 4})},
                   {{"max_iter", 9}, {"epsilon", 0.F}, {"precision_config", ""}});
  EXPECT_TENSOR(svd[0], Vector<float>({5}));
  EXPECT_EQ(svd[1].shape(), TensorShape({2, 2}));
}

TEST(XlaDynamicSliceTest, MovesAWindowBackWithinTheTensor) {
  const Tensor starts = Vector<int64>({-5, int64{1} << 40});
  EXPECT_TENSOR(RunOp("XlaDynamicSlice", {Iota({2, 3}), starts, Vector<int64>({1, 2})}),
                Values<float>({1, 2}, {1, 2}));
  EXPECT_TENSOR(
      RunOp("XlaDynamicUpdateSlice", {Iota({2, 3}), Values<float>({1, 2}, {8, 9}), starts}),
      Values<float>({2, 3}, {0, 8, 9, 3, 4, 5}));
}

TEST(XlaDynamicSliceTest, RefusesWindowsThatCannotFit) {
  const auto is_refused = [](const char* op, const std::vector<Tensor>& inputs) {
    return errors::IsInvalidArgument(OpStatus(op, inputs));
  };
  EXPECT_TRUE(is_refused("XlaDynamicSlice", {Iota({3}), Vector({0}), Vector({4})}));
  EXPECT_TRUE(is_refused("XlaDynamicSlice", {Iota({3}), Vector({0}), Vector({-1})}));
  EXPECT_TRUE(is_refused("XlaDynamicUpdateSlice", {Iota({3}), Iota({4}), Vector({0})}));
  EXPECT_ERROR(OpStatus("XlaDynamicUpdateSlice", {Iota({3, 3}), Iota({1, 1}), Vector({0})}),
               InvalidArgument, "a_start_for_each_axis");
}

TEST(XlaPadTest, PadsBetweenElementsAndCuts) {
  EXPECT_TENSOR(RunOp("XlaPad", {Iota({3}), Scalar(9.F), Vector({-1}), Vector({1}), Vector({1})}),
                Vector<float>({9, 1, 9, 2, 9}));
  EXPECT_ERROR(OpStatus("XlaPad", {Iota({3}), Iota({1}), Vector({0}), Vector({0}), Vector({0})}),
               InvalidArgument, "'padding_value' must have shape []");
}

TEST(XlaGatherTest, ClampsItsIndices) {
  const AttrMap attrs = {
      {"dimension_numbers",
       Serialized<proto::GatherDimensionNumbers>(
           "offset_dims: 1 collapsed_slice_dims: 0 start_index_map: 0 index_vector_dim: 1")},
      {"indices_are_sorted", false}};
  EXPECT_TENSOR(RunOp("XlaGather", {Iota({3, 2}), Vector({7, 1, -1}), Vector({1, 2})}, attrs),
                Values<float>({3, 2}, {4, 5, 2, 3, 0, 1}));
}

TEST(XlaScatterTest, CombinesByAnyBodyAndDropsWhatIsOutside) {
  const auto scatter = [](const char* op) {
    return RunOp(
        "XlaScatter",
        {Vector<float>({1, 2, 3}), Vector({2, 5, 2, -1}), Vector<float>({4, 5, 6, 7})},
        {{"update_computation", BodyOfOp(op)},
         {"dimension_numbers",
          Serialized<proto::ScatterDimensionNumbers>(
              "inserted_window_dims: 0 scatter_dims_to_operand_dims: 0 index_vector_dim: 1")},
         {"indices_are_sorted", false}});
  };
  EXPECT_TENSOR(scatter("AddV2"), Vector<float>({1, 2, 13}));
  EXPECT_TENSOR(scatter("Mul"), Vector<float>({1, 2, 72}));
}

AttrMap ReducingAxisOne(const NameAttrList& reducer) {
  return {{"dimensions_to_reduce", Ints{1}}, {"reducer", reducer}};
}

TEST(XlaReduceTest, RunsBodiesThatBroadcastAndThoseThatDoNot) {
  const NameAttrList packed =
      TestFunction("packed", {DT_FLOAT, DT_FLOAT}, [](TestGraph& f, const Names& in) {
        return Names{f.Op("Sum", {f.Op("Pack", in), f.Const(Scalar(0))})};
      });
  for (const NameAttrList& sum : {BodyOfOp("AddV2"), packed}) {
    for (const char* op : {"XlaReduce", "XlaVariadicReduceV2"}) {
      AttrMap attrs = ReducingAxisOne(sum);
      if (op != std::string_view("XlaReduce")) attrs.Set("T", DataTypeVector{DT_FLOAT});
      EXPECT_TENSOR(RunOp(op, {Iota({2, 3}), Scalar(0.F)}, attrs), Vector<float>({3, 12}));
    }
  }
}

TEST(XlaReduceTest, GivesABodyOneElementOfEachInputAndThenTheNext) {
  AttrMap attrs = ReducingAxisOne(
      TestFunction("both", DataTypeVector(4, DT_FLOAT), [](TestGraph& f, const Names& in) {
        return Names{f.Op("AddV2", {in[0], in[2]}), f.Op("Maximum", {in[1], in[3]})};
      }));
  attrs.Set("N", 2);
  const std::vector<Tensor> results = RunOpOutputs(
      "XlaVariadicReduce", {Iota({2, 3}), Iota({2, 3}), Scalar(0.F), Scalar(4.F)}, attrs);
  EXPECT_TENSOR(results[0], Vector<float>({3, 12}));
  EXPECT_TENSOR(results[1], Vector<float>({4, 5}));
  EXPECT_ERROR(
      OpStatus("XlaVariadicReduce", {Iota({2, 3}), Iota({2, 1}), Scalar(0.F), Scalar(0.F)}, attrs),
      InvalidArgument, "'input' must have shape [2,3], found [2,1]");
}

TEST(XlaReduceTest, RefusesFunctionsThatAreNoBodies) {
  const auto status = [](const std::function<std::string(TestGraph&, const Names&)>& build) {
    const NameAttrList body =
        TestFunction("f", {DT_FLOAT, DT_FLOAT},
                     [&](TestGraph& f, const Names& in) { return Names{build(f, in)}; });
    return OpStatus("XlaReduce", {Iota({2, 3}), Scalar(0.F)}, ReducingAxisOne(body));
  };
  EXPECT_ERROR(status([](TestGraph& f, const Names& in) { return f.Op("Less", in); }),
               InvalidArgument, "function 'f' returns (bool)");
  EXPECT_ERROR(status([](TestGraph& f, const Names& in) { return f.Op("Pack", in); }),
               InvalidArgument, "must return scalars");
  EXPECT_ERROR(
      status([](TestGraph& f, const Names&) {
        return f.Op("RandomUniform", {f.Const(Tensor(DT_INT32, {0}))}, {{"dtype", DT_FLOAT}});
      }),
      InvalidArgument, "has state");
  EXPECT_ERROR(status([](TestGraph& f, const Names& in) {
                 return f.Op("XlaReduce", in, ReducingAxisOne(BodyOfOp("Mul")));
               }),
               Unimplemented, "has a body in turn");
  EXPECT_ERROR(OpStatus("XlaReduce", {Iota({2, 3}), Scalar(0.F)}, ReducingAxisOne({"absent"})),
               NotFound, "no function 'absent'");
}

TEST(XlaWindowTest, ReducesAndSelects) {
  const Tensor x = Vector<float>({1, 5, 2, 4});
  const Tensor one = Vector({1});
  EXPECT_TENSOR(RunOp("XlaReduceWindow",
                      {x, Scalar(0.F), Vector({2}), one, one, Vector({2}), Values({1, 2}, {1, 0})},
                      {{"computation", BodyOfOp("AddV2")}}),
                Vector<float>({5, 3, 9}));
  const AttrMap bodies = {{"select", BodyOfOp("GreaterEqual")}, {"scatter", BodyOfOp("AddV2")}};
  std::vector<Tensor> inputs = {
      x, Vector({2}), one, Values({1, 2}, {0, 0}), Vector<float>({1, 2, 4}), Scalar(0.F)};
  EXPECT_TENSOR(RunOp("XlaSelectAndScatter", inputs, bodies), Vector<float>({0, 3, 0, 4}));
  inputs[4] = Iota({2});
  EXPECT_ERROR(OpStatus("XlaSelectAndScatter", inputs, bodies), InvalidArgument,
               "not an element for each window");
}

TEST(XlaSortTest, PutsNanLastAndKeepsTiesInOrder) {
  EXPECT_TENSOR(RunOp("XlaSort", {Vector<float>({NAN, 2, -INFINITY})}),
                Vector<float>({-INFINITY, 2, NAN}));
  EXPECT_TENSOR(RunOpOutputs("XlaKeyValueSort", {Vector({2, 1, 2, 1}), Iota({4})})[1],
                Vector<float>({1, 3, 0, 2}));
  EXPECT_TENSOR(RunOp("XlaVariadicSort", {Iota({2, 2}), Scalar(0)},
                      {{"comparator", BodyOfOp("Greater")}, {"is_stable", true}}),
                Values<float>({2, 2}, {2, 3, 0, 1}));
  EXPECT_ERROR(OpStatus("XlaKeyValueSort", {Iota({2}), Iota({3})}), InvalidArgument,
               "the keys have shape [2], and the values [3]");
}

TEST(XlaBroadcastHelperTest, AddsAxesToTheOperandOfLowerRank) {
  EXPECT_TENSOR(RunOp("XlaBroadcastHelper", {Iota({3}), Iota({2, 3, 4}), Vector({1})}),
                Iota({1, 3, 1}));
  EXPECT_ERROR(OpStatus("XlaBroadcastHelper", {Iota({3}), Iota({2, 3}), Vector({0, 1})}),
               InvalidArgument, "must have 1 axes");
}

TEST(XlaConversionTest, RoundsAndUnpacks) {
  EXPECT_TENSOR(RunOp("XlaReducePrecision", {Vector<float>({1.3, 1e6})},
                      {{"exponent_bits", 5}, {"mantissa_bits", 2}}),
                Vector<float>({1.25, INFINITY}));
  AttrMap attrs = {{"min_range", 0.F},
                   {"max_range", 255.F},
                   {"mode", "MIN_COMBINED"},
                   {"transpose_output", true}};
  const Tensor packed = Values<uint32_t>({2, 1}, {0x01020304, 0x05060708});
  EXPECT_TENSOR(RunOp("XlaDequantize", {packed}, attrs),
                Numbers(DT_BFLOAT16, {4, 2}, {1, 5, 2, 6, 3, 7, 4, 8}));
  attrs.Set("mode", "SCALED");
  EXPECT_ERROR(OpStatus("XlaDequantize", {packed}, attrs), InvalidArgument, "MIN_COMBINED");
}

TEST(XlaRngBitGeneratorTest, GivesThePublishedBlocksOfAZeroKeyAndCounter) {
  const AttrMap words = {{"dtype", DT_UINT32}};
  const Tensor zeros = Vector<uint64_t>({0, 0});
  const std::vector<Tensor> philox =
      RunOpOutputs("XlaRngBitGenerator", {Scalar(1), zeros, Vector({4})}, words);
  EXPECT_TENSOR(philox[0], Vector<uint64_t>({0, 1}));
  EXPECT_TENSOR(philox[1], Vector<uint32_t>({0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}));
  EXPECT_TENSOR(RunOpOutputs("XlaRngBitGenerator", {Scalar(2), zeros, Vector({2})}, words)[1],
                Vector<uint32_t>({0x6b200159, 0x99ba4efe}));
  EXPECT_ERROR(OpStatus("XlaRngBitGenerator", {Scalar(0), zeros, Vector({2})}), InvalidArgument,
               "'algorithm' must be");
}

TEST(XlaAnnotationTest, SizesAreThoseOfTheTensorAndThereIsOneDevice) {
  EXPECT_TENSOR(RunOp("XlaSetDynamicDimensionSize", {Iota({2, 3}), Scalar(1), Scalar(2)}),
                Values<float>({2, 2}, {0, 1, 3, 4}));
  EXPECT_TENSOR(RunOp("XlaRemoveDynamicDimensionSize", {Iota({2}), Scalar(0)}), Iota({2}));
  EXPECT_TENSOR(RunOp("XlaSetBound", {Scalar(3), Scalar(8)}), Scalar(3));
  EXPECT_TENSOR(RunOp("XlaReplicaId", {}), Scalar(0));
  EXPECT_TENSOR(RunOp("XlaSpmdShardToFullShape", {Iota({2})},
                      {{"manual_sharding", ""}, {"full_shape", TensorShape({2})}}),
                Iota({2}));
  EXPECT_ERROR(OpStatus("XlaSpmdFullToShardShape", {Iota({2})},
                        {{"manual_sharding",
                          Serialized<proto::OpSharding>("tile_assignment_dimensions: 2")}}),
               Unimplemented, "over [2] devices");
}

}  // namespace
}  // namespace graphrun::test
