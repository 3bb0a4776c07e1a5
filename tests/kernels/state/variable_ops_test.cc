#include <thread>

#include "runtime/registry/resource_handle.h"
#include "runtime/registry/variable.h"
#include "tests/support/test_graph.h"
#include "tests/support/variable_op_test.h"

namespace graphrun::test {
namespace {

const AttrMap kFloat = {{"dtype", DT_FLOAT}};

// A resource variable "v", with a node for each thing that can be done to it.
class ResourceVariableTest : public ::testing::Test {
 protected:
  ResourceVariableTest() {
    g_.Add("v", "VarHandleOp", {}, {{"dtype", DT_FLOAT}, {"shape", PartialTensorShape()}});
    g_.Placeholder("x", PartialTensorShape());
    g_.Add("read", "ReadVariableOp", {"v"}, kFloat);
    g_.Add("assign", "AssignVariableOp", {"v", "x"});
    g_.Add("add", "AssignAddVariableOp", {"v", "x"});
    g_.Add("has_value", "VarIsInitializedOp", {"v"});
  }

  Session& session() {
    if (!session_) session_.emplace(g_.get());
    return *session_;
  }
  Status Do(const std::string& target, const Tensor& x = Scalar(0.0f)) {
    return session().Run({{"x", x}}, {}, {target}).status();
  }
  Tensor Get(const std::string& fetch) { return ValueOf(session().Run({}, {fetch}))[0]; }

  TestGraph g_;

 private:
  std::optional<Session> session_;
};

TEST_F(ResourceVariableTest, HasAValueFromItsAssignmentToItsDestruction) {
  g_.Add("shape", "VariableShape", {"v"});
  g_.Add("destroy", "DestroyResourceOp", {"v"}, {{"ignore_lookup_error", false}});
  g_.Add("disable", "DisableCopyOnRead", {"v"});
  EXPECT_TENSOR(Get("has_value"), Scalar(false));
  for (const char* use : {"read", "add", "shape"}) {
    EXPECT_ERROR(Do(use), FailedPrecondition, "variable 'v' has no value");
  }
  ASSERT_OK(Do("assign", Iota({2, 3})));
  ASSERT_OK(Do("disable"));
  EXPECT_TENSOR(Get("has_value"), Scalar(true));
  EXPECT_TENSOR(Get("read"), Iota({2, 3}));
  EXPECT_TENSOR(Get("shape"), Vector({2, 3}));
  ASSERT_OK(Do("destroy"));
  EXPECT_TENSOR(Get("has_value"), Scalar(false));
  EXPECT_ERROR(Do("destroy"), NotFound, "no value to destroy");
}

TEST_F(ResourceVariableTest, CopiesOnlyWhenAWriterWouldBeSeen) {
  const Tensor x = Vector({1.0f, 2.0f});
  ASSERT_OK(Do("assign", x));
  ASSERT_OK(Do("add", x));
  EXPECT_TENSOR(x, Vector({1.0f, 2.0f}));

  const Tensor& stored = *ValueOf(ValueOf(ResourceOf<Variable>(Get("v")))->cell.Value());
  const void* const address = stored.data();
  EXPECT_TENSOR(Get("read"), Vector({2.0f, 4.0f}));
  ASSERT_OK(Do("add", x));
  EXPECT_EQ(stored.data(), address);
  const Tensor held = stored;
  ASSERT_OK(Do("add", x));
  EXPECT_TENSOR(held, Vector({3.0f, 6.0f}));
  EXPECT_TENSOR(Get("read"), Vector({4.0f, 8.0f}));
}

TEST_F(ResourceVariableTest, ChecksShapesAndDtypes) {
  g_.Add("checked", "AssignVariableOp", {"v", "x"}, {{"validate_shape", true}});
  g_.Add("as_int", "ReadVariableOp", {"v"}, {{"dtype", DT_INT32}});
  ASSERT_OK(Do("checked", Iota({2})));
  EXPECT_ERROR(Do("checked", Iota({3})), InvalidArgument, "has shape [2], but the value has [3]");
  EXPECT_ERROR(Do("add", Iota({1})), InvalidArgument, "has shape [2], but the value has [1]");
  EXPECT_ERROR(Do("as_int"), InvalidArgument, "has dtype float, not int32");
  EXPECT_OK(Do("assign", Iota({3})));
}

TEST_F(ResourceVariableTest, Gathers) {
  const std::string indices = g_.Const(Values({2, 1}, {1, 0}));
  g_.Add("rows", "ResourceGather", {"v", indices}, kFloat);
  g_.Add("batched", "ResourceGather", {"v", indices}, {{"dtype", DT_FLOAT}, {"batch_dims", 1}});
  g_.Add("slices", "ResourceGatherNd", {"v", indices}, kFloat);
  ASSERT_OK(Do("assign", Iota({2, 2})));
  EXPECT_TENSOR(Get("rows"), Values<float>({2, 1, 2}, {2, 3, 0, 1}));
  EXPECT_TENSOR(Get("batched"), Values<float>({2, 1}, {1, 2}));
  EXPECT_TENSOR(Get("slices"), Values<float>({2, 2}, {2, 3, 0, 1}));
  ASSERT_OK(Do("assign", Iota({1})));
  EXPECT_ERROR(Do("rows"), InvalidArgument, "= 1 is not in [0, 1)");
}

TEST_F(ResourceVariableTest, LosesNoConcurrentUpdate) {
  ASSERT_OK(Do("assign"));
  std::vector<std::thread> threads;
  for (int i = 0; i < 3; ++i) {
    threads.emplace_back([this] {
      for (int k = 0; k < 200; ++k) EXPECT_OK(Do("add", Scalar(1.0f)));
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_TENSOR(Get("read"), Scalar(600.0f));
}

TEST_F(ResourceVariableTest, AnAnonymousHandleIsNewInEveryRun) {
  g_.Add("w", "VarHandleOp", {},
         {{"dtype", DT_FLOAT},
          {"shape", TensorShape()},
          {"shared_name", "cd2c89b7-88b7-44c8-ad83-06c2a9158347"}});
  g_.Add("set_w", "AssignVariableOp", {"w", g_.Const(Scalar(7.0f))});
  g_.Add("read_w", "ReadVariableOp", {"w", "^set_w"}, kFloat);
  g_.Add("w_has_value", "VarIsInitializedOp", {"w"});
  EXPECT_TENSOR(Get("read_w"), Scalar(7.0f));
  EXPECT_TENSOR(Get("w_has_value"), Scalar(false));
}

TEST(VariableOpsTest, AddAndSubtractEveryKindOfNumber) {
  for (const DataType dtype : {DT_FLOAT, DT_HALF, DT_BFLOAT16, DT_DOUBLE, DT_UINT8, DT_COMPLEX64}) {
    const std::vector<Tensor> inputs = {Numbers(dtype, {2}, {5, 7}), Numbers(dtype, {2}, {1, 2})};
    for (const std::string kind : {"", "VariableOp"}) {
      EXPECT_TENSOR(UpdateVariable("AssignAdd" + kind, inputs), Numbers(dtype, {2}, {6, 9}));
      EXPECT_TENSOR(UpdateVariable("AssignSub" + kind, inputs), Numbers(dtype, {2}, {4, 5}));
    }
  }
}

TEST(VariableOpsTest, CountUpToALimit) {
  const AttrMap attrs = {{"limit", 3}, {"T", DT_INT32}};
  for (const char* op : {"CountUpTo", "ResourceCountUpTo"}) {
    EXPECT_TENSOR(UpdateVariable(op, {Scalar(2)}, attrs), Scalar(3));
    EXPECT_ERROR(UpdateVariables(op, {Scalar(3)}, attrs).status(), OutOfRange, "limit of 3");
    EXPECT_ERROR(UpdateVariables(op, {Vector({0})}, attrs).status(), InvalidArgument, "scalar");
  }
}

TEST(VariableOpsTest, TellsWhetherARefHasAValue) {
  TestGraph g;
  g.Variable("v", {});
  g.Add("before", "IsVariableInitialized", {"v"});
  g.Add("after", "IsVariableInitialized", {g.Op("Assign", {"v", g.Const(Scalar(1.0f))})});
  EXPECT_TENSOR(ValueOf(g.Run({}, {"before"}))[0], Scalar(false));
  EXPECT_TENSOR(ValueOf(g.Run({}, {"after"}))[0], Scalar(true));
}

TEST(VariableOpsTest, ATemporaryVariableStartsAfreshInEveryRun) {
  TestGraph g;
  g.Add("t", "TemporaryVariable", {}, {{"dtype", DT_FLOAT}, {"shape", TensorShape({3})}});
  g.Add("sum", "AssignAdd", {"t", g.Const(Iota({3}))});
  g.Add("value", "DestroyTemporaryVariable", {"sum"}, {{"var_name", "t"}});
  g.Add("other", "DestroyTemporaryVariable", {"sum"}, {{"var_name", "u"}});
  Session session(g.get());
  for (int run = 0; run < 2; ++run)
    EXPECT_TENSOR(ValueOf(session.Run({}, {"value"}))[0], Iota({3}));
  EXPECT_ERROR(session.Run({}, {"other"}).status(), NotFound, "'u'");
}

}  // namespace
}  // namespace graphrun::test
