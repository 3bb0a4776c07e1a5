// Lists and optionals.
#include "graphrun/proto/tensor.pb.h"
#include "runtime/core/limits.h"
#include "runtime/core/opaque_types.h"
#include "runtime/registry/kernel_runner.h"
#include "tests/support/op_test.h"

namespace graphrun::test {
namespace {

const AttrMap kFloats = {{"element_dtype", DT_FLOAT}};

Tensor AnyShape() { return Scalar(-1); }

// RunOp compares tensors, which cannot be done to variants.
StatusOr<std::vector<Tensor>> Try(std::string_view op, const std::vector<Tensor>& inputs,
                                  const AttrMap& attrs = {}) {
  DataTypeVector types;
  for (const Tensor& input : inputs) types.push_back(input.dtype());
  return EvaluateNode(ValueOf(MakeNodeInfoForInputs("node", op, attrs, types)), inputs);
}

Tensor Do(std::string_view op, const std::vector<Tensor>& inputs, const AttrMap& attrs = {}) {
  return ValueOf(Try(op, inputs, attrs))[0];
}

Tensor ListOf(const Tensor& rows) { return Do("TensorListFromTensor", {rows, AnyShape()}); }
Tensor Stacked(const Tensor& list) { return Do("TensorListStack", {list, AnyShape()}, kFloats); }
Tensor Reserved(int size, const Tensor& shape = AnyShape()) {
  return Do("TensorListReserve", {shape, Scalar(size)}, kFloats);
}

TEST(TensorList, ChangingOneLeavesTheOriginalAlone) {
  const Tensor list = ListOf(Iota({3}));
  EXPECT_TENSOR(Stacked(Do("TensorListSetItem", {list, Scalar(1), Scalar(9.F)})),
                Vector<float>({0, 9, 2}));
  EXPECT_TENSOR(Stacked(Do("TensorListPushBack", {list, Scalar(3.F)})), Iota({4}));
  EXPECT_TENSOR(Stacked(Do("TensorListResize", {list, Scalar(2)})), Iota({2}));
  const std::vector<Tensor> popped = ValueOf(Try("TensorListPopBack", {list, AnyShape()}, kFloats));
  EXPECT_TENSOR(Stacked(popped[0]), Iota({2}));
  EXPECT_TENSOR(popped[1], Scalar(2.F));
  EXPECT_TENSOR(Stacked(list), Iota({3}));
}

TEST(TensorList, UnsetElementsAreZerosOfAnyShapeThatIsKnown) {
  const auto item = [](const Tensor& list, const Tensor& shape) {
    return Try("TensorListGetItem", {list, Scalar(0), shape}, kFloats);
  };
  const Tensor zeros = Vector<float>({0, 0});
  EXPECT_TENSOR(ValueOf(item(Reserved(2, Vector({2})), AnyShape()))[0], zeros);
  EXPECT_TENSOR(ValueOf(item(Reserved(2, Vector({-1})), Vector({2})))[0], zeros);
  const Tensor partly_set = Do("TensorListSetItem", {Reserved(2), Scalar(1), Iota({2})});
  EXPECT_TENSOR(ValueOf(item(partly_set, AnyShape()))[0], zeros);
  EXPECT_TENSOR(Stacked(partly_set), Values<float>({2, 2}, {0, 0, 0, 1}));
  EXPECT_ERROR(item(Reserved(2), AnyShape()).status(), InvalidArgument, "not fully defined");
}

TEST(TensorList, ReservingTakesNoMemory) {
  EXPECT_TENSOR(Do("TensorListLength", {Reserved(INT32_MAX)}), Scalar(INT32_MAX));
}

TEST(TensorList, ScattersAndGathers) {
  const Tensor rows = Vector<float>({5, 6});
  const Tensor list = Do("TensorListScatter", {rows, Vector({2, 0}), AnyShape()});
  EXPECT_TENSOR(Stacked(list), Vector<float>({6, 0, 5}));
  EXPECT_TENSOR(Do("TensorListGather", {list, Vector({2, 2, 1}), AnyShape()}, kFloats),
                Vector<float>({5, 5, 0}));
  EXPECT_TENSOR(Stacked(Do("TensorListScatterV2", {rows, Vector({0, 1}), AnyShape(), Scalar(3)})),
                Vector<float>({5, 6, 0}));
  EXPECT_TENSOR(Stacked(Do("TensorListScatterIntoExistingList", {list, rows, Vector({1, 3})})),
                Vector<float>({6, 5, 5, 6}));
  EXPECT_ERROR(Try("TensorListScatterV2", {rows, Vector({0, 3}), AnyShape(), Scalar(3)}).status(),
               InvalidArgument, "the indices need 4");
  EXPECT_ERROR(Try("TensorListScatter", {rows, Vector({0, -1}), AnyShape()}).status(),
               InvalidArgument, "index -1");
}

TEST(TensorList, SplitsAndConcatenates) {
  const Tensor list = Do("TensorListSplit", {Iota({3, 2}), Vector({-1, 2}), Vector<int64>({1, 2})});
  const std::vector<Tensor> joined = ValueOf(Try("TensorListConcat", {list}, kFloats));
  EXPECT_TENSOR(joined[0], Iota({3, 2}));
  EXPECT_TENSOR(joined[1], Vector<int64>({1, 2}));

  const Tensor longer = Do("TensorListResize", {list, Scalar(3)});
  EXPECT_TENSOR(Do("TensorListConcatV2", {longer, AnyShape(), Vector<int64>({1, 2, 1})}, kFloats),
                Values<float>({4, 2}, {0, 1, 2, 3, 4, 5, 0, 0}));
  EXPECT_ERROR(Try("TensorListConcat", {longer}, kFloats).status(), InvalidArgument,
               "its length is not known");
  EXPECT_ERROR(Try("TensorListConcat", {ListOf(Iota({2}))}, kFloats).status(), InvalidArgument,
               "must not be scalars");
}

TEST(TensorList, ConcatenationPrefersLeadingDimsToTheElementShape) {
  EXPECT_TENSOR(Do("TensorListConcatV2", {Reserved(2), Vector({1}), Vector<int64>({2})}, kFloats),
                Vector<float>({0, 0, 0}));
  const std::vector wrong = {ListOf(Iota({1, 1, 1})), Vector({2, -1}), Vector<int64>({})};
  EXPECT_ERROR(Try("TensorListConcatV2", wrong, kFloats).status(), InvalidArgument, "shape");
}

TEST(TensorList, ComesInBatches) {
  const Tensor lists = Do("Pack", {ListOf(Iota({1})), ListOf(Iota({2}))});
  const Tensor pushed = Do("TensorListPushBackBatch", {lists, Vector<float>({7, 8})});
  const Tensor joined = Do("TensorListConcatLists", {pushed, lists}, kFloats);
  EXPECT_TENSOR(Stacked(joined.Slice(0, 1)), Vector<float>({0, 7, 0}));
  EXPECT_TENSOR(Stacked(joined.Slice(1, 2)), Vector<float>({0, 1, 8, 0, 1}));
}

TEST(TensorList, TellsItsElementShape) {
  EXPECT_TENSOR(Do("TensorListElementShape", {Reserved(0)}, {{"shape_type", DT_INT32}}),
                Scalar(-1));
  EXPECT_TENSOR(
      Do("TensorListElementShape", {Reserved(0, Vector({2, -1}))}, {{"shape_type", DT_INT64}}),
      Vector<int64>({2, -1}));
}

TEST(TensorList, RefusesWhatDoesNotFit) {
  const Tensor list = Reserved(1, Vector({2}));
  const auto set = [&list](int index, const Tensor& item, bool grows = false) {
    return Try("TensorListSetItem", {list, Scalar(index), item},
               {{"resize_if_index_out_of_bounds", grows}})
        .status();
  };
  EXPECT_ERROR(set(1, Iota({2})), InvalidArgument, "index 1 is out of range");
  EXPECT_OK(set(1, Iota({2}), true));
  EXPECT_ERROR(set(0, Iota({3})), InvalidArgument, "must have shape [2]");
  EXPECT_ERROR(set(0, Iota({2}, DT_INT32)), InvalidArgument, "holds float, not int32");
  const Tensor no_room = Do("EmptyTensorList", {AnyShape(), Scalar(0)}, kFloats);
  EXPECT_ERROR(Try("TensorListPushBack", {no_room, Iota({})}).status(), InvalidArgument, "is full");
  EXPECT_ERROR(Try("TensorListPopBack", {no_room, AnyShape()}, kFloats).status(), InvalidArgument,
               "is empty");
  EXPECT_ERROR(Try("TensorListLength", {Scalar(Variant(1))}).status(), InvalidArgument,
               "holds no list");
  EXPECT_ERROR(Try("TensorListReserve", {Scalar(2), Scalar(1)}, kFloats).status(), InvalidArgument,
               "or the scalar -1");
}

TEST(TensorList, IsReadFromItsStoredForm) {
  proto::VariantTensorDataProto stored;
  stored.set_type_name("tensorflow::TensorList");
  // One unset element, at index 0; float; at most 9 elements; scalars.
  stored.set_metadata(std::string{1, 0, 1, 9});
  proto::TensorProto* element = stored.add_tensors();
  element->set_dtype(proto::DT_FLOAT);
  element->add_float_val(4);
  EXPECT_TENSOR(Stacked(Do("TensorListPushBack", {Scalar(Variant(stored)), Scalar(5.F)})),
                Vector<float>({0, 4, 5}));
  stored.set_metadata(std::string{3, 0});
  EXPECT_ERROR(Try("TensorListLength", {Scalar(Variant(stored))}).status(), InvalidArgument,
               "malformed");
}

TEST(TensorList, HasSumsAndZeros) {
  const Tensor list = ListOf(Vector<float>({1, 2}));
  EXPECT_TENSOR(Stacked(Do("AddN", {list, Reserved(2), list})), Vector<float>({2, 4}));
  EXPECT_TENSOR(Stacked(Do("ZerosLike", {list})), Vector<float>({0, 0}));
  EXPECT_ERROR(Try("AddN", {list, Reserved(3)}).status(), InvalidArgument, "lists of 2 and 3");
}

TEST(Optional, HoldsTensorsOrNothing) {
  const AttrMap vector = {{"output_types", DataTypeVector{DT_FLOAT}},
                          {"output_shapes", std::vector{PartialTensorShape({kUnknownDim})}}};
  const Tensor some = Do("OptionalFromValue", {Iota({2})});
  const Tensor none = Do("OptionalNone", {});
  EXPECT_TENSOR(Do("OptionalHasValue", {some}), Scalar(true));
  EXPECT_TENSOR(Do("OptionalHasValue", {none}), Scalar(false));
  EXPECT_TENSOR(Do("OptionalGetValue", {Do("AddN", {some, some})}, vector), Vector<float>({0, 2}));
  EXPECT_TENSOR(Do("OptionalGetValue", {Do("ZerosLike", {some})}, vector), Vector<float>({0, 0}));
  EXPECT_ERROR(Try("OptionalGetValue", {none}, vector).status(), InvalidArgument, "has no value");
  EXPECT_ERROR(Try("OptionalGetValue", {Do("OptionalFromValue", {Iota({})})}, vector).status(),
               InvalidArgument, "must be float[?]");
}

TEST(FakeParam, HasItsShapeWithNothingForUnknownSizes) {
  EXPECT_TENSOR(RunOp("FakeParam", {},
                      {{"dtype", DT_FLOAT}, {"shape", PartialTensorShape({kUnknownDim, 2})}}),
                Iota({0, 2}));
}

TEST(TensorList, RefusesCountlessEmptyElements) {
  EXPECT_ERROR(Try("TensorListFromTensor", {Iota({int64_t{1} << 58, 0}), AnyShape()}).status(),
               ResourceExhausted, "elements");
}

TEST(TensorList, NestsInListsAndOptionalsUpToTheLimit) {
  Tensor nested = ListOf(Iota({1}));
  for (int64_t depth = 1; depth < GetLimit(Limit::kNesting); ++depth) {
    nested = depth % 2 == 0 ? ListOf(nested.Reshaped({1})) : Do("OptionalFromValue", {nested});
  }
  EXPECT_ERROR(Try("TensorListFromTensor", {nested.Reshaped({1}), AnyShape()}).status(),
               ResourceExhausted, "nested too deeply");
  EXPECT_ERROR(Try("OptionalFromValue", {nested}).status(), ResourceExhausted, "nested too deeply");
}

}  // namespace
}  // namespace graphrun::test
