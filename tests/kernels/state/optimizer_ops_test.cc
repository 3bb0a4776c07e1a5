#include <map>

#include "runtime/registry/op.h"
#include "tests/support/variable_op_test.h"

namespace graphrun::test {
namespace {

const std::map<std::string, double> kHyperparameters = {{"alpha", 0.5},
                                                        {"lr", 0.5},
                                                        {"l1", 0.2},
                                                        {"l2", 0.3},
                                                        {"momentum", 0.9},
                                                        {"epsilon", 0.1},
                                                        {"rho", 0.8},
                                                        {"lr_power", -0.4},
                                                        {"beta1", 0.85},
                                                        {"beta2", 0.75},
                                                        {"l2_shrinkage", 0.25},
                                                        {"beta1_power", 0.7},
                                                        {"beta2_power", 0.6},
                                                        {"sign_decay", 0.6},
                                                        {"beta", 0.7},
                                                        {"logbase", 0.4}};

struct Step {
  std::string optimizer;
  std::vector<double> after;  // Two elements of each variable, as TensorFlow 2.22 leaves them.
  AttrMap attrs;
};

const Step kSteps[] = {
    {"GradientDescent", {0.75, -1.25}},
    {"ProximalGradientDescent", {0.5652174, -1}},
    {"Momentum", {0.6375, -1.475, 0.725, -1.05}},
    {"Momentum", {0.42375, -0.7775, 0.725, -1.05}, {{"use_nesterov", true}}},
    {"KerasMomentum", {0.975, -0.8, -0.025, 1.2}},
    {"KerasMomentum", {0.7275, -0.17, -0.025, 1.2}, {{"use_nesterov", true}}},
    {"Adagrad", {0.6464466, -1.547733, 0.5, 2.75}},
    {"Adagrad", {0.5, -0.9393398, 0.25, 0.5}, {{"update_slots", false}}},
    {"AdagradV2", {0.6902516, -1.573455, 0.5, 2.75}},
    {"AdagradV2", {0.5833333, -1.070755, 0.25, 0.5}, {{"update_slots", false}}},
    {"ProximalAdagrad", {0.4166421, -1.364048, 0.5, 2.75}},
    {"AdagradDA", {-0.05698978, 0.08877937, 0.75, -1, 0.75, 3.25}},
    {"Adadelta", {0.6726732, -1.192959, 0.25, 0.85, 0.4857143, 1.321053}},
    {"RMSProp", {0.1274229, -2.130516, 0.25, 0.85, 0.8725771, 0.1305162}},
    {"CenteredRMSProp", {-0.04360489, -2.702099, 0.3, 0.1, 0.45, 1.25, 1.043605, 0.7020987}},
    {"Ftrl", {-0.2046502, -0.6292157, 0.5, 2.75, 0.6329818, 2.46362}},
    {"Ftrl",
     {-0.4409767, -0.9071845, 0.5, 2.75, 0.5664909, 1.73181},
     {{"multiply_linear_by_lr", true}}},
    {"FtrlV2", {-0.4409767, -0.351247, 0.5, 2.75, 1.132982, 1.46362}},
    {"FtrlV2",
     {-0.6773033, -0.6292157, 0.5, 2.75, 0.8164909, 1.23181},
     {{"multiply_linear_by_lr", true}}},
    {"Adam", {0.6020008, -2.169245, 0.2875, 0.2, 0.4375, 1.3125}},
    {"Adam", {0.5578749, -1.953458, 0.2875, 0.2, 0.4375, 1.3125}, {{"use_nesterov", true}}},
    {"AdamWithAmsgrad", {0.6862902, -2.159139, 0.2875, 0.2, 0.4375, 1.3125, 0.75, 1.5}},
    {"AdaMax", {0.2013889, -2.208333, 0.2875, 0.2, 0.5, 1.5}},
    {"AddSign", {0.725, -1.175, 0.325, -0.1}},
    {"PowerSign", {0.6821877, -1.046563, 0.325, -0.1}},
};

// The variable is [1, -2], slot k is [k / 4, k / 2], and the gradient is [0.5, -1.5]. A sparse op
// gets the gradient's rows in reverse.
std::vector<Tensor> Inputs(const OpDef& def, DataType dtype) {
  const bool is_sparse = def.name.find("Sparse") != std::string::npos;
  std::vector<Tensor> inputs;
  for (const ArgDef& arg : def.inputs) {
    const auto k = static_cast<double>(inputs.size());
    if (arg.is_ref || arg.type == DT_RESOURCE) {
      inputs.push_back(k == 0 ? Numbers(dtype, {2}, {1, -2}) : Numbers(dtype, {2}, {k / 4, k / 2}));
    } else if (arg.name == "grad" || arg.name == "delta") {
      inputs.push_back(is_sparse ? Numbers(dtype, {2}, {-1.5, 0.5})
                                 : Numbers(dtype, {2}, {0.5, -1.5}));
    } else if (arg.name == "indices") {
      inputs.push_back(Vector({1, 0}));
    } else if (arg.name == "global_step") {
      inputs.push_back(Scalar<int64>(3));
    } else {
      inputs.push_back(Numbers(dtype, {}, {kHyperparameters.at(arg.name)}));
    }
  }
  return inputs;
}

TEST(OptimizerOpsTest, EveryFormTakesTensorFlowsStep) {
  int forms = 0;
  for (const Step& step : kSteps) {
    for (const char* form : {"Apply", "SparseApply", "ResourceApply", "ResourceSparseApply"}) {
      const std::string op = form + step.optimizer;
      const RegisteredOp* registered = ValueOf(FindOp(op));
      if (registered == nullptr) continue;
      SCOPED_TRACE(op);
      forms += step.attrs.begin() == step.attrs.end() ? 1 : 0;
      for (const DataType dtype : {DT_FLOAT, DT_DOUBLE, DT_HALF}) {
        const auto values =
            ValueOf(UpdateVariables(op, Inputs(registered->def, dtype), step.attrs));
        ASSERT_EQ(2 * values.size(), step.after.size());
        for (size_t i = 0; i < values.size(); ++i) {
          EXPECT_TENSOR(values[i], Numbers(dtype, {2}, {step.after[2 * i], step.after[2 * i + 1]}),
                        dtype == DT_HALF ? 1e-2 : 1e-5);
        }
      }
    }
  }
  EXPECT_EQ(forms, 57);
}

TEST(OptimizerOpsTest, ASparseStepVisitsItsRowsOnlyAndEachTimeTheyAreNamed) {
  const auto values = ValueOf(UpdateVariables(
      "SparseApplyMomentum", {Iota({3, 2}), Iota({3, 2}), Scalar(1.0f),
                              Values<float>({2, 2}, {1, 1, 2, 2}), Vector({1, 1}), Scalar(0.5f)}));
  EXPECT_TENSOR(values[0], Values<float>({3, 2}, {0, 1, -3, -2.75, 4, 5}));
  EXPECT_TENSOR(values[1], Values<float>({3, 2}, {0, 1, 3, 3.25, 4, 5}));
}

TEST(OptimizerOpsTest, ReachesEveryElementOfALargeVariable) {
  for (const DataType dtype : {DT_FLOAT, DT_BFLOAT16, DT_COMPLEX64}) {
    constexpr int64_t kSize = 100003;
    const Tensor x = Iota({kSize}, dtype);
    EXPECT_TENSOR(UpdateVariable("ResourceApplyGradientDescent", {x, Numbers(dtype, {}, {1}), x}),
                  Numbers(dtype, {kSize}, std::vector<double>(kSize)));
  }
}

TEST(OptimizerOpsTest, RejectsBadInput) {
  const Tensor x = Iota({2});
  const Tensor one = Scalar(1.0f);
  const auto status = [](const char* op, const std::vector<Tensor>& inputs) {
    return UpdateVariables(op, inputs).status();
  };
  EXPECT_ERROR(status("ApplyAdagrad", {x, Iota({3}), one, x}), InvalidArgument,
               "accum must have shape [2]");
  EXPECT_ERROR(status("ApplyAdagrad", {x, x, x, x}), InvalidArgument, "lr must have shape []");
  EXPECT_ERROR(status("ApplyAdagrad", {x, x, one, one}), InvalidArgument, "grad must have shape");
  EXPECT_ERROR(status("SparseApplyAdagrad", {x, x, one, x, Vector({0})}), InvalidArgument,
               "indices must have shape [2]");
  EXPECT_ERROR(status("SparseApplyAdagrad", {x, x, one, x, Vector({0, 2})}), InvalidArgument,
               "not in [0, 2)");
  EXPECT_ERROR(status("ApplyFtrl", {x, x, x, x, one, one, one, one}), InvalidArgument, "lr_power");
  EXPECT_ERROR(status("ResourceApplyGradientDescent", {Iota({2}, DT_DOUBLE), one, x}),
               InvalidArgument, "has dtype double");
}

}  // namespace
}  // namespace graphrun::test
