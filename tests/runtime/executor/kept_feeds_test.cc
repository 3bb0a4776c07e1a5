// Whatever outlives a run keeps its value when the caller reuses the memory of a feed.
#include <functional>

#include "runtime/registry/variant_parts.h"
#include "tests/support/test_graph.h"

namespace graphrun::test {
namespace {

// Makes a tensor of [[1, 2], [3, 4]], in `memory` unless it owns its elements.
using FeedMaker = Tensor (*)(const std::shared_ptr<float[]>& memory);

const FeedMaker kFeedMakers[] = {[](const std::shared_ptr<float[]>&) {
                                   return Values<float>({2, 2}, {1, 2, 3, 4});
                                 },
                                 [](const std::shared_ptr<float[]>& memory) {
                                   return Tensor::Wrap({2, 2}, memory.get());
                                 },
                                 [](const std::shared_ptr<float[]>& memory) {
                                   return Tensor::Borrow(DT_FLOAT, {2, 2}, memory.get(), memory);
                                 }};

class KeptFeedsTest : public ::testing::Test {
 protected:
  std::string ListOf(const std::string& rows) {
    return g_.Op("TensorListFromTensor", {rows, any_shape_});
  }
  std::string Stacked(const std::string& list) {
    return g_.Op("TensorListStack", {list, any_shape_}, {{"element_dtype", DT_FLOAT}});
  }
  std::string NewVariable(DataType dtype) {
    return g_.Op("VarHandleOp", {}, {{"dtype", dtype}, {"shape", PartialTensorShape()}});
  }
  std::string Read(const std::string& variable, DataType dtype) {
    return g_.Op("ReadVariableOp", {variable}, {{"dtype", dtype}});
  }

  // `store` runs with a feed for x, which is then overwritten. `load` must still give its value.
  void ExpectKeeps(const std::function<Feeds(Session&, const Tensor&)>& store,
                   const std::string& load) {
    for (const FeedMaker make_feed : kFeedMakers) {
      Session session(g_.get());
      const std::shared_ptr<float[]> memory(new float[4]{1, 2, 3, 4});
      Tensor feed = make_feed(memory);
      const Feeds carried = store(session, feed);
      std::ranges::fill(feed.values<float>(), 9.0f);
      EXPECT_TENSOR(ValueOf(session.Run(carried, {load}))[0], Values<float>({2, 2}, {1, 2, 3, 4}))
          << load;
    }
  }
  void ExpectTargetKeeps(const std::string& target, const std::string& load) {
    const auto store = [&](Session& session, const Tensor& feed) {
      EXPECT_OK(session.Run({{x_, feed}}, {}, {target}).status());
      return Feeds();
    };
    ExpectKeeps(store, load);
  }
  // The result is fed in its own place.
  void ExpectResultKeeps(const std::string& result, const std::string& load) {
    const auto store = [&](Session& session, const Tensor& feed) {
      return Feeds{{result, ValueOf(session.Run({{x_, feed}}, {result}))[0]}};
    };
    ExpectKeeps(store, load);
  }

  TestGraph g_;
  const std::string x_ = g_.Placeholder("x", {2, 2});
  const std::string any_shape_ = g_.Const(Scalar(-1));
  const std::string zero_ = g_.Const(Scalar(0));
};

TEST_F(KeptFeedsTest, Variables) {
  const std::string resource = NewVariable(DT_FLOAT);
  ExpectTargetKeeps(g_.Op("AssignVariableOp", {resource, x_}), Read(resource, DT_FLOAT));
  const std::string ref = g_.Variable("ref", {2, 2});
  ExpectTargetKeeps(g_.Op("Assign", {ref, x_}), ref);
  const auto assign = [&](Session& session, const Tensor& feed) {
    EXPECT_OK(session.AssignVariable(*g_.get()->NodeNamed(resource), feed));
    return Feeds();
  };
  ExpectKeeps(assign, Read(resource, DT_FLOAT));
}

TEST_F(KeptFeedsTest, ListsInVariablesAndTables) {
  const std::string list = ListOf(x_);
  const std::string resource = NewVariable(DT_VARIANT);
  ExpectTargetKeeps(g_.Op("AssignVariableOp", {resource, list}),
                    Stacked(Read(resource, DT_VARIANT)));

  const std::string ref =
      g_.Op("VariableV2", {}, {{"dtype", DT_VARIANT}, {"shape", TensorShape()}});
  ExpectTargetKeeps(g_.Op("Assign", {ref, list}), Stacked(ref));

  const std::string lists = g_.Op("Pack", {ListOf(g_.Const(Iota({2, 2})))});
  const std::string fill = g_.Op("AssignVariableOp", {resource, lists});
  ExpectTargetKeeps(g_.Op("ResourceScatterUpdate", {resource, zero_, list, "^" + fill}),
                    Stacked(g_.Op("Gather", {Read(resource, DT_VARIANT), zero_})));

  const std::string table =
      g_.Op("MutableHashTableV2", {}, {{"key_dtype", DT_INT32}, {"value_dtype", DT_VARIANT}});
  const std::string fallback = ListOf(g_.Const(Iota({2, 2})));
  ExpectTargetKeeps(g_.Op("LookupTableInsertV2", {table, zero_, list}),
                    Stacked(g_.Op("LookupTableFindV2", {table, zero_, fallback})));
}

TEST_F(KeptFeedsTest, Results) {
  const std::string same = g_.Op("Identity", {x_});
  ExpectResultKeeps(same, same);
  const std::string list = ListOf(x_);
  ExpectResultKeeps(list, Stacked(list));

  const std::string optional = g_.Op("OptionalFromValue", {ListOf(x_)});
  const AttrMap scalar_variant = {
      {"output_types", std::vector{DT_VARIANT}},
      {"output_shapes", std::vector{PartialTensorShape(TensorShape())}}};
  ExpectResultKeeps(optional, Stacked(g_.Op("OptionalGetValue", {optional}, scalar_variant)));

  const std::string ragged = g_.Op("RaggedTensorToVariant", {g_.Const(Vector<int64>({0, 2})), x_},
                                   {{"batched_input", false}});
  const std::string parts =
      g_.Op("RaggedTensorFromVariant", {ragged},
            {{"input_ragged_rank", 1}, {"output_ragged_rank", 1}, {"Tvalues", DT_FLOAT}});
  ExpectResultKeeps(ragged, parts + ":1");
}

TEST_F(KeptFeedsTest, TensorArraysAndStacksWhoseHandlesLeaveTheRun) {
  const std::string flow = g_.Const(Scalar(0.0f));
  const std::string array = g_.Op("TensorArrayV3", {g_.Const(Scalar(1))}, {{"dtype", DT_FLOAT}});
  const std::string stack = g_.Op("StackV2", {any_shape_}, {{"elem_type", DT_FLOAT}});
  const std::string cases[][3] = {
      {array, g_.Op("TensorArrayWriteV3", {array, zero_, x_, flow}),
       g_.Op("TensorArrayReadV3", {array, zero_, flow}, {{"dtype", DT_FLOAT}})},
      {stack, g_.Op("StackPushV2", {stack, x_}),
       g_.Op("StackPopV2", {stack}, {{"elem_type", DT_FLOAT}})}};
  for (const auto& names : cases) {
    const std::string& handle = names[0];
    const std::string& write = names[1];
    const auto write_then_fetch = [&](Session& session, const Tensor& feed) {
      return Feeds{{handle, ValueOf(session.Run({{x_, feed}}, {handle}, {write}))[0]}};
    };
    ExpectKeeps(write_then_fetch, names[2]);
    const auto fetch_then_write = [&](Session& session, const Tensor& feed) {
      const Tensor fetched = ValueOf(session.Run({}, {handle}))[0];
      EXPECT_OK(session.Run({{x_, feed}, {handle, fetched}}, {}, {write}).status());
      return Feeds{{handle, fetched}};
    };
    ExpectKeeps(fetch_then_write, names[2]);
  }
}

TEST_F(KeptFeedsTest, AResourceVariableDoesNotFollowTheRefVariableThatItWasAssigned) {
  const std::string ref = g_.Variable("ref", {2, 2});
  const std::string assign = g_.Op("Assign", {ref, x_});
  const std::string resource = NewVariable(DT_FLOAT);
  const std::string snapshot = g_.Op("AssignVariableOp", {resource, ref});
  const auto store = [&](Session& session, const Tensor& feed) {
    EXPECT_OK(session.Run({{x_, feed}}, {}, {assign}).status());
    EXPECT_OK(session.Run({}, {}, {snapshot}).status());
    EXPECT_OK(session.Run({{x_, Iota({2, 2})}}, {}, {assign}).status());
    return Feeds();
  };
  ExpectKeeps(store, Read(resource, DT_FLOAT));
}

// Each level holds the one below twice, so there are 2^40 ways to the feed.
TEST_F(KeptFeedsTest, AFeedThatIsHeldManyTimesIsCopiedOnce) {
  std::string nest = x_;
  for (int level = 0; level < 40; ++level) nest = g_.Op("OptionalFromValue", {nest, nest});
  const Tensor feed = Iota({2, 2});
  Tensor value = ValueOf(g_.Run({{x_, feed}}, {nest}))[0];
  while (value.dtype() == DT_VARIANT) {
    const std::vector<Tensor> parts = ValueOf(SplitVariant(*value.data<Variant>())).tensors;
    ASSERT_EQ(parts.at(0).data(), parts.at(1).data());
    value = parts[0];
  }
  EXPECT_TENSOR(value, feed);
  EXPECT_NE(value.data(), feed.data());
}

}  // namespace
}  // namespace graphrun::test
