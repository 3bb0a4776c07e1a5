// Runs across host and GPU memory.
#include <thread>

#include "runtime/registry/op_kernel.h"
#include "tests/gpu/gpu_fixture.h"

namespace graphrun::test {
namespace {

// Takes the first `count` rows of its input, and so reads `count` on the host.
class FirstRowsOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    context->set_output(0, context->input(0).Slice(0, *context->input(1).data<int32>()));
  }
};

class HostOutputOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override { context->set_output(0, Scalar(1.F)); }
};

REGISTER_OP("TestFirstRows").Input("x: float").Input("count: int32").Output("y: float");
REGISTER_KERNEL_BUILDER(Name("TestFirstRows").Device(DEVICE_GPU).HostMemory("count"), FirstRowsOp);
REGISTER_KERNEL_BUILDER(Name("TestFirstRows").Device(DEVICE_GPU).Label("forgetful"), FirstRowsOp);
REGISTER_OP("TestHostOutput").Output("y: float");
REGISTER_KERNEL_BUILDER(Name("TestHostOutput").Device(DEVICE_GPU), HostOutputOp);

class OnGpu : public ::testing::Test {
 protected:
  Scene s;
};

class OnSimDevice : public OnGpu {
  void SetUp() override {
    if (SimCounts() == nullptr) GTEST_SKIP() << "it needs the simulated device";
  }
};

TEST_F(OnGpu, AKernelReadsItsHostMemoryArgument) {
  s.Check("TestFirstRows", {s.Feed(Iota({3})), s.Int(2)});
  EXPECT_TENSOR(ValueOf(s.Run(kOnGpu))[0], Iota({2}));
  EXPECT_ERROR(s.Run({}).status(), Unimplemented, "no CPU kernel for TestFirstRows");
}

TEST_F(OnSimDevice, AKernelThatLacksAHostMemoryFaults) {
  s.Check("TestFirstRows", {s.Feed(Iota({3})), s.Int(2)}, {{"_kernel", "forgetful"}});
  EXPECT_DEATH(s.Run(kOnGpu).status().IgnoreError(), "host code touched the memory");
}

TEST_F(OnGpu, AnOutputInTheWrongMemoryIsAnError) {
  s.Check("TestHostOutput", {});
  EXPECT_ERROR(s.Run(kOnGpu).status(), Internal, "left output 0 in host memory");
}

TEST_F(OnSimDevice, ConstantsAreUploadedOnceAndMemoryIsReturned) {
  const int64_t bytes_before = SimCounts()->live_bytes;
  {
    const std::string weights = s.Const({4});
    const std::string sum = s.g.Op("Add", {s.g.Op("Mul", {s.X({4}), weights}), weights});
    const std::string negated = s.g.Op("Neg", {sum});
    Session session(s.g.get(), kOnGpu);
    const int64_t uploads = SimCounts()->uploads;
    const int64_t downloads = SimCounts()->downloads;
    for (const std::string& fetch : {sum, sum, negated})
      ASSERT_OK(session.Run(s.feeds, {fetch}).status());
    EXPECT_EQ(SimCounts()->uploads - uploads, 1 + 3);
    EXPECT_EQ(SimCounts()->downloads - downloads, 3);
    EXPECT_EQ(SimCounts()->live_bytes - bytes_before, 4 * 4);
  }
  EXPECT_EQ(SimCounts()->live_bytes, bytes_before);
}

TEST_F(OnSimDevice, ATrainingStepNeverWaitsForAValue) {
  const std::string v = s.Variable(/*is_resource=*/true, {4});
  const std::string rate = s.g.Op("Exp", {s.X({})});
  s.Check("ResourceApplyGradientDescent",
          {v, rate, s.g.Op("ReadVariableOp", {v}, {{"dtype", DT_FLOAT}})});
  const int64_t downloads = SimCounts()->downloads;
  ASSERT_OK(s.Run(kOnGpu).status());
  EXPECT_EQ(SimCounts()->downloads - downloads, 1);  // Of the variable, afterwards.
}

TEST_F(OnGpu, RunningOutOfMemoryIsAnErrorAndTheSessionGoesOn) {
  const std::string size = s.Feed(Vector<int64>({int64_t{1} << 42}));
  const std::string sum =
      s.Check("Sum", {s.g.Op("Fill", {size, s.g.Const(Scalar(1.F))}), s.g.Const(Scalar(0))});
  Session session(s.g.get(), kOnGpu);
  EXPECT_ERROR(session.Run(s.feeds, {sum}).status(), ResourceExhausted, "out of GPU memory");
  EXPECT_TENSOR(ValueOf(session.Run({{size, Vector<int64>({5})}}, {sum}))[0], Scalar(5.F));
}

TEST_F(OnGpu, AnIndexOutOfRangeFailsTheRunAndNamesItsNode) {
  const std::string indices = s.Vec({1, 7});
  s.g.Add("pick", "Gather", {s.g.Const(Iota({3})), indices});
  Session session(s.g.get(), kOnGpu);
  constexpr char kMessage[] = "node 'pick' (Gather): index 7 is not in [0, 3)";
  EXPECT_ERROR(session.Run(s.feeds, {"pick"}).status(), InvalidArgument, kMessage);
  EXPECT_ERROR(session.Run(s.feeds, {}, {"pick"}).status(), InvalidArgument, kMessage);
  EXPECT_TENSOR(ValueOf(session.Run({{indices, Vector<int32>({2})}}, {"pick"}))[0],
                Vector<float>({2}));
}

TEST_F(OnGpu, AnIndexOutOfRangeChangesNoVariable) {
  const std::string indices = s.Vec({1, 7});
  const std::string v = s.g.Variable("v", {2});
  s.g.Add("init", "Assign", {v, s.g.Const(Vector<float>({5, 6}))});
  s.g.Add("update", "AssignAdd", {v, s.g.Add("pick", "Gather", {s.g.Const(Iota({3})), indices})});
  Session session(s.g.get(), kOnGpu);
  ASSERT_TRUE(IsOk(session.Run({}, {}, {"init"}).status()));
  EXPECT_ERROR(session.Run(s.feeds, {}, {"update"}).status(), InvalidArgument, "node 'pick'");
  EXPECT_TENSOR(ValueOf(session.Run({}, {v}))[0], Vector<float>({5, 6}));
}

TEST_F(OnGpu, AGpuThatIsNotThereIsNamed) {
  SessionOptions options;
  EXPECT_ERROR(ChooseDevice("gpu:-1", &options), InvalidArgument, "not 'gpu:-1'");
  s.Check("Abs", {s.X({2})});
  ASSERT_TRUE(IsOk(ChooseDevice("gpu:0", &options)));
  EXPECT_TRUE(IsOk(s.Run(options).status()));
  ASSERT_TRUE(IsOk(ChooseDevice("gpu:99", &options)));
  EXPECT_ERROR(s.Run(options).status(), Unavailable, "there is no gpu:99");
}

TEST_F(OnGpu, ALabelOutOfRangeFailsTheRun) {
  s.Check("SparseSoftmaxCrossEntropyWithLogits", {s.X({2, 3}), s.Vec({0, -1})});
  EXPECT_ERROR(s.Run(kOnGpu).status(), InvalidArgument, "index -1 is not in [0, 3)");
}

TEST_F(OnGpu, LargeTensorsCrossIntact) {
  const Tensor large = Iota({3'000'001});
  s.Check("Abs", {s.Feed(large)});
  EXPECT_EQ(ValueOf(s.Run(kOnGpu))[0].tensor_data(), large.tensor_data());
}

TEST_F(OnGpu, AVariableMovesToTheCallThatUsesIt) {
  for (const bool is_resource : {false, true}) {
    const std::string v = s.Variable(is_resource, {2});
    const std::string ones = s.g.Const(Vector<float>({1, 1}));
    const std::string on_gpu = s.g.Op(is_resource ? "AssignAddVariableOp" : "AssignAdd", {v, ones});
    const std::string on_cpu = s.g.Op(is_resource ? "ResourceScatterMul" : "ScatterMul",
                                      {v, s.g.Const(Scalar(0)), s.g.Const(Scalar(10.F))});
    const Node& node = *s.g.get()->NodeNamed(v);
    Session session(s.g.get(), kOnGpu);
    ASSERT_OK(session.AssignVariable(node, Vector<float>({1, 2})));
    for (const std::string& target : {on_gpu, on_cpu, on_gpu}) {
      ASSERT_OK(session.Run({}, {}, {target}).status());
    }
    EXPECT_TENSOR(ValueOf(session.ReadVariable(node)), Vector<float>({21, 4}));
  }
}

TEST_F(OnGpu, TheIdentityOfARefSeesALaterAssignmentFromEitherDevice) {
  const std::string v = s.Variable(/*is_resource=*/false, {3});
  const std::string read = s.g.Op("Identity", {v});
  const std::string axis = s.Int(0);
  const std::string before = s.Check("Cumsum", {read, axis});
  const std::string assign = s.g.Op("Assign", {v, s.X({3}), "^" + before});
  s.Check("Cumsum", {read, axis, "^" + assign});
  s.Check("Cumsum", {v, axis, "^" + assign});
  s.Check("Neg", {read, "^" + assign});
  ExpectSameAsOnCpu(s);
}

TEST_F(OnGpu, AVariableIsNotReadForABranchThatIsNotTaken) {
  const std::string unset = s.g.Variable("unset", {2});
  const std::string branch = s.g.Op("Switch", {s.Int(0), s.Feed(Scalar(true))});
  s.Check("Merge", {s.g.Op("Cumsum", {unset, branch}), s.X({2})});
  EXPECT_OK(s.Run(kOnGpu).status());
}

TEST_F(OnGpu, AListOutlivesItsSessionAndCanBeFedToAnother) {
  const std::string shape = s.g.Const(Vector<int32>({2}));
  const std::string list = s.g.Op("TensorListFromTensor", {s.Feed(Iota({2, 2})), shape});
  const AttrMap dtype = {{"element_dtype", DT_FLOAT}};
  const Names reads = {s.g.Op("TensorListStack", {list, shape}, dtype),
                       s.g.Op("TensorListGetItem", {list, s.g.Const(Scalar(1)), shape}, dtype)};
  const Tensor value = ValueOf(s.g.Run(s.feeds, {list}, kOnGpu))[0];
  for (const SessionOptions& options : {kOnGpu, SessionOptions()}) {
    const std::vector<Tensor> results = ValueOf(s.g.Run({{list, value}}, reads, options));
    EXPECT_TENSOR(results[0], Iota({2, 2}));
    EXPECT_TENSOR(results[1], Vector<float>({2, 3}));
  }
}

TEST_F(OnGpu, ThreadsShareASession) {
  const std::string v = s.Variable(/*is_resource=*/true, {64});
  const std::string x = s.X({64});
  const std::string add = s.g.Op("AssignAddVariableOp", {v, x});
  const std::string square = s.g.Op("Square", {x});
  const Node& node = *s.g.get()->NodeNamed(v);
  const auto filled = [](double value) { return Numbers(DT_FLOAT, {64}, std::vector(64, value)); };
  Session session(s.g.get(), kOnGpu);
  ASSERT_OK(session.AssignVariable(node, filled(0)));
  {
    std::vector<std::jthread> threads;
    for (int i = 1; i <= 4; ++i) {
      threads.emplace_back([&, i] {
        for (int run = 0; run < 50; ++run) {
          EXPECT_TENSOR(ValueOf(session.Run({{x, filled(i)}}, {square}, {add}))[0], filled(i * i));
        }
      });
    }
  }
  EXPECT_TENSOR(ValueOf(session.ReadVariable(node)), filled(50 * (1 + 2 + 3 + 4)));
}

}  // namespace
}  // namespace graphrun::test
