// Runs on memory that belongs to the caller.
#include <thread>

#include "runtime/registry/op_kernel.h"
#include "tests/support/test_graph.h"

namespace graphrun::test {
namespace {

REGISTER_OP("TestAddresses").Input("x: float").Output("addresses: int64");

// Gives the addresses of its input and of its output.
class AddressesOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    Tensor* output = nullptr;
    OP_REQUIRES_OK(context, context->allocate_output(0, {2}, &output));
    output->data<int64>()[0] = reinterpret_cast<int64>(context->input(0).data());
    output->data<int64>()[1] = reinterpret_cast<int64>(output->data());
  }
};

REGISTER_KERNEL_BUILDER(Name("TestAddresses").Device(DEVICE_CPU), AddressesOp);

TEST(CallerBuffers, KernelsReadAndWriteThemDirectly) {
  TestGraph g;
  g.Add("y", "Identity", {g.Op("TestAddresses", {g.Placeholder("x", {3})})});
  const auto call = ValueOf(Session(g.get()).Prepare({{"x"}, {"y"}}));
  const float x[2][3] = {};
  int64 y[2][2] = {};
  for (int run = 0; run < 2; ++run) {
    ASSERT_OK(call->RunInto({Tensor::Wrap({3}, x[run])}, {Tensor::Wrap({2}, y[run])}));
    EXPECT_EQ(y[run][0], reinterpret_cast<int64>(x[run]));
    EXPECT_EQ(y[run][1], reinterpret_cast<int64>(y[run]));
  }
}

TEST(CallerBuffers, AListThatEndsWithTheRunCopiesNoFeed) {
  TestGraph g;
  const std::string any_shape = g.Const(Scalar(-1));
  const std::string list = g.Op("TensorListFromTensor", {g.Placeholder("x", {2, 3}), any_shape});
  const std::string row = g.Op("TensorListGetItem", {list, g.Const(Scalar(1)), any_shape},
                               {{"element_dtype", DT_FLOAT}});
  const Tensor x = Iota({2, 3});
  const Tensor addresses = ValueOf(g.Run({{"x", x}}, {g.Op("TestAddresses", {row})}))[0];
  EXPECT_EQ(addresses.data<int64>()[0], reinterpret_cast<int64>(x.data<float>() + 3));
}

TEST(CallerBuffers, EveryKindOfResultArrivesAndNothingAroundItChanges) {
  std::mt19937 random(4);
  TestGraph g;
  const std::string x = g.Placeholder("x", {5, 7});
  const std::string weights = g.Const(RandomTensor(random, {7, 3}));
  const std::string fused = g.Op("Relu", {g.Op("MatMul", {x, weights})});
  const std::string in_place = g.Op("Tanh", {g.Op("Neg", {fused})});
  const std::string reshaped = g.Op("Reshape", {g.Op("Exp", {x}), g.Const(Vector({35}))});
  const std::vector<std::string> fetches = {fused, in_place, reshaped, fused, weights, x};
  const Tensor feed = RandomTensor(random, {5, 7});
  const std::vector<Tensor> want = ValueOf(g.Run({{x, feed}}, fetches));

  // At odd addresses, with a guard between each two.
  constexpr float kGuard = 1234;
  std::vector<float> memory(200, kGuard);
  std::vector<Tensor> outputs;
  float* next = memory.data() + 1;
  for (const Tensor& result : want) {
    outputs.push_back(Tensor::Wrap(result.shape(), next));
    next += result.NumElements() + 1;
  }
  ASSERT_OK(ValueOf(Session(g.get()).Prepare({{x}, fetches}))->RunInto({feed}, outputs));
  for (size_t i = 0; i < want.size(); ++i) {
    EXPECT_TENSOR(outputs[i], want[i]) << fetches[i];
    EXPECT_EQ(std::as_const(outputs[i]).data<float>()[-1], kGuard);
  }
  EXPECT_EQ(next[-1], kGuard);
}

TEST(CallerBuffers, StringsAreReplaced) {
  TestGraph g;
  const std::string x = g.Placeholder("x", {}, DT_STRING);
  g.Add("y", "StringJoin", {x, x});
  std::string text = "stale";
  ASSERT_OK(ValueOf(Session(g.get()).Prepare({{x}, {"y"}}))
                ->RunInto({Scalar<tstring>("ab")}, {Tensor::Wrap({}, &text)}));
  EXPECT_EQ(text, "abab");
}

TEST(CallerBuffers, AVariableKeepsNoHoldOfThem) {
  TestGraph g;
  const std::string x = g.Placeholder("x", {2});
  const std::string y = g.Op("Neg", {x});
  std::vector<std::string> assigns, reads;
  for (const std::string& value : {x, y}) {
    const std::string variable =
        g.Op("VarHandleOp", {}, {{"dtype", DT_FLOAT}, {"shape", TensorShape{2}}});
    assigns.push_back(g.Op("AssignVariableOp", {variable, value}));
    reads.push_back(g.Op("ReadVariableOp", {variable}, {{"dtype", DT_FLOAT}}));
  }
  Session session(g.get());
  float memory[4] = {1, 2};
  ASSERT_OK(ValueOf(session.Prepare({{x}, {y}, assigns}))
                ->RunInto({Tensor::Wrap({2}, memory)}, {Tensor::Wrap({2}, memory + 2)}));
  std::ranges::fill(memory, 9.0f);
  const std::vector<Tensor> kept = ValueOf(session.Run({}, reads));
  EXPECT_TENSOR(kept[0], Vector<float>({1, 2}));
  EXPECT_TENSOR(kept[1], Vector<float>({-1, -2}));
}

TEST(CallerBuffers, ThreadsShareOneCall) {
  TestGraph g;
  g.Add("y", "Square", {g.Placeholder("x", {})});
  const auto call = ValueOf(Session(g.get()).Prepare({{"x"}, {"y"}}));
  std::vector<std::jthread> threads;
  for (int t = 0; t < 4; ++t) {
    threads.emplace_back([&call, t] {
      for (float x = t; x < 800; x += 4) {
        float y = -1;
        EXPECT_OK(call->RunInto({Tensor::Wrap({}, &x)}, {Tensor::Wrap({}, &y)}));
        EXPECT_EQ(y, x * x);
      }
    });
  }
}

TEST(CallerBuffers, BadOnesAreRefused) {
  TestGraph g;
  g.Add("y", "Neg", {g.Placeholder("x", {})});
  const auto call = ValueOf(Session(g.get()).Prepare({{"x"}, {"y"}}));
  float memory[8] = {};
  const Tensor x = Tensor::Wrap({4}, memory);
  const Tensor y = Tensor::Wrap({4}, memory + 4);
  for (const auto& [bad, message] : {
           std::pair{Tensor::Wrap<float>({4}, nullptr), "address is null"},
           std::pair{Tensor::Borrow(DT_FLOAT, {1}, reinterpret_cast<char*>(memory) + 1), "aligned"},
           std::pair{Tensor::Wrap({-4}, memory), "negative size"},
       }) {
    EXPECT_ERROR(call->RunInto({bad}, {y}), InvalidArgument, message);
    EXPECT_ERROR(call->RunInto({x}, {bad}), InvalidArgument, message);
  }
  EXPECT_ERROR(call->RunInto({x}, {}), InvalidArgument, "gives 1 results, but there are 0");
  EXPECT_ERROR(call->RunInto({x}, {Tensor()}), InvalidArgument, "output 0");
  EXPECT_ERROR(call->RunInto({x}, {Tensor::Wrap({4}, memory + 3)}), InvalidArgument, "overlaps");
  EXPECT_ERROR(call->RunInto({x}, {y.Reshaped({2, 2})}), InvalidArgument,
               "result 0 is float[4], but its output is float[2,2]");
  EXPECT_ERROR(call->RunInto({x}, {Tensor(DT_INT32, {4})}), InvalidArgument, "is int32[4]");
  EXPECT_OK(call->RunInto({x}, {y}));
}

}  // namespace
}  // namespace graphrun::test
