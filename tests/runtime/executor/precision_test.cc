// Sessions in bfloat16 and int8.
#include <cmath>
#include <fstream>

#include "runtime/inspect/deviation.h"
#include "runtime/io/checkpoint/checkpoint.h"
#include "tests/runtime/passes/pass_fixture.h"
#include "tests/support/restored_limits.h"
#include "tests/support/scratch_folder.h"

namespace graphrun::test {
namespace {

class LowerPrecisions : public Passes {
 protected:
  Tensor Fetch(const std::string& fetch, Precision precision) {
    return ValueOf(g.Run(feeds, {fetch}, {.threads = 2, .precision = precision})).front();
  }

  double ErrorOf(const std::string& fetch, Precision precision) {
    Session session(g.get(), {.threads = 2, .precision = precision});
    CallSignature call{.fetches = {fetch}};
    std::vector<Tensor> values;
    for (const auto& [name, value] : feeds) {
      call.feeds.push_back(name);
      values.push_back(value);
    }
    return ValueOf(DeviationsFromFloat32(session, call, values, {})).front().amount;
  }

  // The errors show both that the precision was used, and that it was used rightly.
  void ExpectRounded(const std::string& fetch) {
    const double coarse = ErrorOf(fetch, Precision::kInt8);
    const double fine = ErrorOf(fetch, Precision::kBfloat16);
    EXPECT_TRUE(coarse > 2e-3 && coarse < 0.015) << fetch << " " << coarse;
    EXPECT_TRUE(fine > 5e-4 && fine < 4e-3) << fetch << " " << fine;
  }

  std::string Handle(const std::string& name, const TensorShape& shape) {
    return g.Add(
        name, "VarHandleOp", {},
        {{"dtype", DT_FLOAT}, {"shape", PartialTensorShape(shape)}, {"shared_name", name}});
  }
  std::string Read(const std::string& handle) {
    return g.Op("ReadVariableOp", {handle}, {{"dtype", DT_FLOAT}});
  }

  // Saves a matrix, and adds the variable "w" and the target "restore" for it.
  Tensor SaveWeights(const TensorShape& shape) {
    const Tensor weights = RandomTensor(random, shape);
    const std::string prefix = folder.PathOf("model");
    EXPECT_OK(WriteCheckpoint(prefix, {{"w", TensorSlice(shape), weights}}, {.writable = {"/"}}));
    const std::string value =
        g.Op("RestoreV2",
             {g.Const(Scalar(tstring(prefix))), g.Const(Vector<tstring>({"w"})),
              g.Const(Vector<tstring>({""}))},
             {{"dtypes", std::vector<DataType>{DT_FLOAT}}});
    g.Add("restore", "AssignVariableOp", {Handle("w", shape), g.Op("Identity", {value})});
    return weights;
  }

  Session Int8Session() const {
    return Session(g.get(),
                   {.files = {.readable = {folder.path()}}, .precision = Precision::kInt8});
  }

  ScratchFolder folder;
};

TEST_F(LowerPrecisions, ServeProductsWithTheirEpilogues) {
  const std::string x = Feed("x", {170, 70});
  const std::string product = g.Op("MatMul", {x, Random({70, 45})});
  const std::string scaled = g.Op("BiasAdd", {g.Op("Mul", {product, Random({45})}), Random({45})});
  ExpectRounded(g.Op("Relu", {g.Op("Add", {scaled, Feed("addend", {170, 45})})}));
  ExpectRounded(g.Op("MatMul", {x, Random({45, 70})}, {{"transpose_b", true}}));
  ExpectRounded(g.Op("Einsum", {x, Random({5, 70, 9})}, {{"equation", "rd,adb->rab"}}));
}

TEST_F(LowerPrecisions, ServeConvolutions) {
  const std::string x = Feed("x", {2, 9, 11, 40});
  ExpectRounded(g.Op("Conv2D", {x, Random({1, 1, 40, 33})}, kSame));
  ExpectRounded(g.Op("Conv2D", {x, Random({3, 2, 40, 33})},
                     {{"strides", Ints{1, 2, 1, 1}}, {"padding", "SAME"}}));
}

TEST_F(LowerPrecisions, ServeAttention) {
  const std::string x = Feed("x", {2, 75, 9});
  const std::string scores = g.Op("BatchMatMulV2", {x, x}, {{"adj_y", true}});
  EXPECT_LT(ErrorOf(g.Op("BatchMatMulV2", {g.Op("Softmax", {scores}), x}), Precision::kInt8), 5e-3);
}

TEST_F(LowerPrecisions, ServeEmbeddingsAndStillCheckTheirIndices) {
  feeds.emplace_back(g.Placeholder("ids", PartialTensorShape(), DT_INT32), Vector({0, 1999, 7}));
  const std::string rows = g.Op("GatherV2", {Random({2000, 150}), "ids", g.Const(Scalar(0))});
  ExpectRounded(rows);
  feeds.back().second = Vector({2000});
  EXPECT_ERROR(g.Run(feeds, {rows}, {.precision = Precision::kInt8}).status(), InvalidArgument,
               "2000");
}

TEST_F(LowerPrecisions, WeightsThatInt8CannotHoldStayInFloat32) {
  Tensor weights = RandomTensor(random, {2000, 150});
  weights.data<float>()[3] = -INFINITY;
  const std::string table = g.Const(weights);
  feeds.emplace_back(g.Placeholder("ids", PartialTensorShape(), DT_INT32), Vector({0, 5}));
  EXPECT_EQ(ErrorOf(g.Op("GatherV2", {table, "ids", g.Const(Scalar(0))}), Precision::kInt8), 0);
  EXPECT_EQ(ErrorOf(g.Op("MatMul", {Feed("x", {2, 2000}), table}), Precision::kInt8), 0);
}

TEST_F(LowerPrecisions, ARowIsTheSameInAnyBatch) {
  const std::string hidden = g.Op("Tanh", {g.Op("MatMul", {Feed("x", {1}), Random({200, 96})})});
  const std::string y = g.Op("MatMul", {hidden, Random({96, 40})});
  Tensor batch = RandomTensor(random, {300, 200});
  batch.data<float>()[200] = 1e6F;
  for (const Precision precision : {Precision::kBfloat16, Precision::kInt8}) {
    feeds.back().second = batch;
    const Tensor among_others = Fetch(y, precision).Slice(0, 1);
    feeds.back().second = batch.Slice(0, 1);
    EXPECT_TENSOR(Fetch(y, precision), among_others, 0);
  }
}

TEST_F(LowerPrecisions, GradientsKeepToFloat32) {
  const std::string y = g.Op("MatMul", {Feed("x", {4, 64}), Random({64, 64})});
  EXPECT_EQ(ErrorOf(g.Add("gradients/y_grad/Neg", "Neg", {y}), Precision::kInt8), 0);
}

TEST_F(LowerPrecisions, ACallThatWritesWeightsKeepsToFloat32) {
  const std::string y = g.Op("MatMul", {Feed("x", {4, 64}), Random({64, 64})});
  const std::string step = g.Op("AssignVariableOp", {Handle("v", {4, 64}), y});
  Session session(g.get(), {.precision = Precision::kInt8});
  EXPECT_TENSOR(ValueOf(session.Run(feeds, {y}, {step})).front(), Fetch(y, Precision::kFloat32));
}

TEST_F(LowerPrecisions, ModelsInHalfOrBfloat16GetThePackedKernels) {
  const std::string x = Feed("x", {5, 64});
  for (const DataType dtype : {DT_HALF, DT_BFLOAT16}) {
    const auto cast = [&](const std::string& value) {
      return g.Op("Cast", {value}, {{"DstT", dtype}});
    };
    const std::string y = g.Op("MatMul", {cast(x), cast(Random({64, 40}))});
    const Tensor want = ValueOf(g.Run(feeds, {y}, {.optimize = false})).front();
    EXPECT_TENSOR(Fetch(y, Precision::kFloat32), want);
    CallGraph call = g.Call(feeds, {y});
    WeightCache weights;
    ASSERT_OK(Optimize(&call, &weights));
    EXPECT_EQ(OpsOf(call), "Cast Cast _PackedContraction Cast");
  }
}

TEST_F(LowerPrecisions, RestoredWeightsAreNeverInMemoryWhole) {
  SaveWeights({2048, 1024});
  const std::string x = Feed("x", {2, 1024});
  const std::string y = g.Op("MatMul", {x, Read("w")}, {{"transpose_b", true}});
  const std::string z = g.Op("MatMul", {Feed("u", {2, 2048}), Read("w")});
  Session session = Int8Session().WithPrecision(Precision::kFloat32);
  ASSERT_OK(session.Run({}, {}, {"restore"}).status());
  const std::vector<Tensor> want = ValueOf(session.Run(feeds, {y, z}));
  session = Int8Session();

  const RestoredLimits restored;
  ASSERT_OK(SetLimit(Limit::kMemory, "7M"));
  ASSERT_OK(session.Run({}, {}, {"restore"}).status());
  const std::vector<Tensor> got = ValueOf(session.Run(feeds, {y, z}));
  for (const int i : {0, 1}) {
    for (int64_t k = 0; k < want[i].NumElements(); ++k) {
      ASSERT_NEAR(got[i].data<float>()[k], want[i].data<float>()[k], 1);
    }
  }
}

TEST_F(LowerPrecisions, ARestoredVariableKeepsItsExactValue) {
  const Tensor weights = SaveWeights({128, 128});
  const std::string y = g.Op("MatMul", {Feed("x", {2, 128}), Read("w")});
  Session session = Int8Session();
  ASSERT_OK(session.Run({}, {}, {"restore"}).status());
  ASSERT_OK(session.Run(feeds, {y}).status());
  EXPECT_TENSOR(ValueOf(session.ReadVariable(*g.get()->NodeNamed("w"))), weights, 0);
}

TEST_F(LowerPrecisions, DamageToACheckpointIsFoundWhenItIsRestoredOrLater) {
  SaveWeights({128, 128});
  const std::string y = g.Op("MatMul", {Feed("x", {2, 128}), Read("w")});
  Session early = Int8Session();
  ASSERT_OK(early.Run({}, {}, {"restore"}).status());
  std::fstream(folder.PathOf("model.data-00000-of-00001")).seekp(60'000) << "damage";
  EXPECT_EQ(early.Run(feeds, {y}).status().code(), absl::StatusCode::kDataLoss);
  EXPECT_ERROR(Int8Session().Run({}, {}, {"restore"}).status(), DataLoss, "checksum");
}

}  // namespace
}  // namespace graphrun::test
