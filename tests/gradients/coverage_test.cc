// No op is forgotten by the gradients, and no gradient by the cases.
#include "absl/algorithm/container.h"
#include "runtime/graph/gradient.h"
#include "runtime/registry/lowered_trait.h"
#include "runtime/registry/op.h"
#include "tests/support/gradient_cases.h"

namespace graphrun::test {
namespace {

struct Exemption {
  const char* reason;
  Names ops;
};

// A gradient that reaches one of these is an error.
const Exemption kWithoutGradient[] = {
    {"they work on quantised numbers, and TensorFlow has no gradient for them either",
     {"QuantizeV2", "Dequantize", "Requantize", "RequantizationRange", "QuantizedAdd",
      "QuantizedConv2D", "QuantizedMatMul", "QuantizedMaxPool", "QuantizedRelu", "QuantizedRelu6",
      "QuantizedReshape", "QuantizedMul", "QuantizedBiasAdd", "QuantizedAvgPool", "QuantizedReluX",
      "QuantizedConcat", "QuantizeDownAndShrinkRange"}},
    {"they prepare inputs or pick results, and TensorFlow has no gradient for them either",
     {"AdjustContrast", "AudioSpectrogram", "Mfcc", "NonMaxSuppressionV5",
      "CombinedNonMaxSuppression", "AdjustHue", "AdjustSaturation", "ResizeArea",
      "DrawBoundingBoxesV2", "ExtractGlimpseV2"}},
    {"they are fused gradients, which TensorFlow does not differentiate again either",
     {"BlockLSTMGrad", "BlockLSTMGradV2", "LSTMBlockCellGrad", "GRUBlockCellGrad",
      "CropAndResizeGradBoxes", "Dilation2DBackpropInput", "Dilation2DBackpropFilter",
      "IgammaGradA", "RandomGammaGrad", "SparseAddGrad", "FakeQuantWithMinMaxArgsGradient",
      "FakeQuantWithMinMaxVarsGradient", "FakeQuantWithMinMaxVarsPerChannelGradient"}},
    {"they are written for inference, and TensorFlow has no gradient for them either",
     {"FusedPadConv2D", "FusedResizeAndPadConv2D"}},
    {"they normalise or resize quantised images, and TensorFlow has no gradient for them either",
     {"QuantizedBatchNormWithGlobalNormalization", "QuantizedInstanceNorm",
      "QuantizedResizeBilinear"}},
    {"TensorFlow does not differentiate fractional pooling twice either",
     {"FractionalAvgPoolGrad", "FractionalMaxPoolGrad"}},
    {"it chooses among variables, and TensorFlow has no gradient for it either", {"RefSelect"}},
    {"TensorFlow has no gradient for this decomposition", {"Lu"}},
    {"runtime/gradients/ differentiates the functions that they run",
     {"PartitionedCall", "StatefulPartitionedCall", "If", "StatelessIf", "Case", "StatelessCase",
      "While", "StatelessWhile", "XlaIf", "XlaWhile", "SymbolicGradient"}},
    {"runtime/gradients/ turns their loop into a While",
     {"Enter", "RefEnter", "Exit", "RefExit", "NextIteration", "RefNextIteration"}},
    {"TensorFlow defines no gradient for these, which choose, count or shuffle elements",
     {"Unique", "UniqueV2", "UniqueWithCounts", "UniqueWithCountsV2", "ListDiff", "Bincount",
      "DenseBincount", "NearestNeighbors", "RandomShuffle", "StatelessShuffle", "RaggedBincount",
      "SparseBincount", "DenseCountSparseOutput", "RaggedCountSparseOutput",
      "SparseCountSparseOutput", "RandomPoisson", "RandomPoissonV2"}},
    {"they fill tensors in place, and TensorFlow has no gradient for them either",
     {"DeepCopy", "InplaceUpdate", "InplaceAdd", "InplaceSub"}},
    {"TensorFlow defines no gradient for these sparse ops",
     {"SparseSplit", "SparseReduceMax", "SparseReduceMaxSparse", "SparseReduceSumSparse",
      "SparseSliceGrad", "SparseFillEmptyRowsGrad", "RaggedFillEmptyRowsGrad",
      "SparseSparseMaximum", "SparseSparseMinimum", "SparseSegmentSumGradV2",
      "SparseSegmentMeanGradV2", "SparseSegmentSqrtNGradV2"}},
    {"the only floats that they take are defaults",
     {"DecodeCSV", "ParseExample", "ParseExampleV2", "ParseSingleExample", "ParseSequenceExample",
      "ParseSequenceExampleV2", "ParseSingleSequenceExample"}},
    {"no gradient flows through state",
     {"Assign",
      "AssignAdd",
      "AssignSub",
      "StridedSliceAssign",
      "DestroyTemporaryVariable",
      "ScatterUpdate",
      "ScatterAdd",
      "ScatterSub",
      "ScatterMul",
      "ScatterDiv",
      "ScatterMin",
      "ScatterMax",
      "ScatterNdUpdate",
      "ScatterNdAdd",
      "ScatterNdSub",
      "ScatterNdMin",
      "ScatterNdMax",
      "LookupTableFind",
      "LookupTableFindV2",
      "LookupTableExportV2",
      "MutableDenseHashTableV2"}},
    {"they update a variable, and no gradient flows through that",
     {"ApplyAdaMax",
      "ApplyAdadelta",
      "ApplyAdagrad",
      "ApplyAdagradDA",
      "ApplyAdagradV2",
      "ApplyAdam",
      "ApplyAddSign",
      "ApplyCenteredRMSProp",
      "ApplyFtrl",
      "ApplyFtrlV2",
      "ApplyGradientDescent",
      "ApplyMomentum",
      "ApplyPowerSign",
      "ApplyProximalAdagrad",
      "ApplyProximalGradientDescent",
      "ApplyRMSProp",
      "SparseApplyAdadelta",
      "SparseApplyAdagrad",
      "SparseApplyAdagradDA",
      "SparseApplyAdagradV2",
      "SparseApplyCenteredRMSProp",
      "SparseApplyFtrl",
      "SparseApplyFtrlV2",
      "SparseApplyMomentum",
      "SparseApplyProximalAdagrad",
      "SparseApplyProximalGradientDescent",
      "SparseApplyRMSProp"}},
    {"TensorFlow passes no gradient through these, although their results are not flat",
     {"Bitcast", "RaggedRange", "CTCGreedyDecoder", "CTCBeamSearchDecoder"}},
    {"TensorFlow has no gradient for it either", {"MapDefun"}},
    {"later ops took their place: While, and SelfAdjointEigV2",
     {"For", "SelfAdjointEig", "BatchSelfAdjointEig"}},
    {"only the gradients of v1 loops use them, and those have no second derivative",
     {"StackPush", "StackPushV2"}},
};

bool IsExempt(const std::string& op) {
  return absl::c_any_of(kWithoutGradient, [&op](const Exemption& exemption) {
    return absl::c_linear_search(exemption.ops, op);
  });
}

bool IsInexact(DataType dtype) { return DataTypeIsFloating(dtype) || DataTypeIsComplex(dtype); }

bool MayBeInexact(const OpDef& def, const std::vector<ArgDef>& args) {
  return absl::c_any_of(args, [&def](const ArgDef& arg) {
    if (arg.type != DT_INVALID) return IsInexact(arg.type);
    const AttrValue& allowed =
        def.FindAttr(arg.type_attr.empty() ? arg.type_list_attr : arg.type_attr)->allowed_values;
    return allowed.size() == 0 || absl::c_any_of(allowed.types(), IsInexact);
  });
}

TEST(GradientCoverageTest, EveryGradientHasACase) {
  std::set<std::string> exercised = OpsThatCasesDifferentiate();
  // Finite differences do not give these, which random_test.cc checks instead.
  exercised.insert({"RandomGamma", "StatelessRandomGammaV2", "StatelessRandomGammaV3",
                    "StatelessParameterizedTruncatedNormal"});
  Names missing;
  for (const std::string& op : RegisteredOpNames()) {
    const build::GradientFunction* gradient = ValueOf(build::FindGradient(op));
    // The gradient of PreventGradient is an error, which has a test of its own.
    if (gradient == nullptr || *gradient == nullptr || op == "PreventGradient") continue;
    if (!exercised.contains(op)) missing.push_back(op);
  }
  EXPECT_EQ(StrJoin(missing, " "), "");
}

TEST(GradientCoverageTest, EveryOpOnFloatsHasAGradientOrAMarkOrAReason) {
  Names missing;
  for (const std::string& name : RegisteredOpNames()) {
    const RegisteredOp& op = *ValueOf(FindOp(name));
    if (op.is_internal || op.trait<trait::Lowered>() != nullptr) continue;
    if (IsExempt(name) || ValueOf(build::FindGradient(name)) != nullptr) continue;
    if (MayBeInexact(op.def, op.def.inputs) && MayBeInexact(op.def, op.def.outputs))
      missing.push_back(name);
  }
  EXPECT_EQ(StrJoin(missing, " "), "");
}

TEST(GradientCoverageTest, EveryReasonIsForAnOpWithoutGradient) {
  for (const Exemption& exemption : kWithoutGradient) {
    for (const std::string& op : exemption.ops) {
      EXPECT_NE(ValueOf(FindOp(op)), nullptr) << op << ": " << exemption.reason;
      EXPECT_EQ(ValueOf(build::FindGradient(op)), nullptr) << op << ": " << exemption.reason;
    }
  }
}

}  // namespace
}  // namespace graphrun::test
