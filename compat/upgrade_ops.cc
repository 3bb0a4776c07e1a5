#include "compat/upgrade_ops.h"

#include <algorithm>

namespace graphrun::compat {
namespace {

Tensor Int32Vector(std::initializer_list<int32> values) {
  return Tensor::FromValues<int32>({std::ssize(values)}, values);
}

// A constant of a dtype that may be a placeholder.
std::string FloatAs(Replacement& r, float value, const proto::AttrValue& type) {
  const std::string constant = r.Const(Tensor::Scalar(value));
  if (type.type() == proto::DT_FLOAT) return constant;
  return r.Add("Cast", {constant}, {{"SrcT", EncodedAttr(DT_FLOAT)}, {"DstT", type}});
}

void ReplaceAdjustContrast(Replacement& r) {
  const proto::AttrValue type = EncodedAttr(DT_FLOAT);
  const std::string images = r.Add("Cast", {r.input(0)}, {{"SrcT", r.attr("T")}, {"DstT", type}});
  const std::string adjusted = r.Op("AdjustContrastv2", {images, r.input(1)}, type);
  const std::string capped = r.Op("Minimum", {adjusted, r.input(3)}, type);
  r.Forward({{"output", r.Op("Maximum", {capped, r.input(2)}, type)}}, type);
}

void ReplaceAudioSummary(Replacement& r) {
  r.AnchorAt(0, EncodedAttr(DT_STRING));
  const std::string rate = r.Const(Tensor::Scalar(r.attr("sample_rate").f()));
  r.Become("AudioSummaryV2", {r.input(0), r.input(1), rate}, {"sample_rate"});
}

// What the two ops of global normalisation share.
struct GlobalFactors {
  GlobalFactors(Replacement& r, const std::string& gamma)
      : type(r.attr("T")), scales(r.attr("scale_after_normalization").b()) {
    centered = r.Op("Sub", {r.input(0), r.input(1)}, type);
    variance = r.Op("Add", {r.input(2), FloatAs(r, r.attr("variance_epsilon").f(), type)}, type);
    inverse = r.Op("Rsqrt", {variance}, type);
    factor = scales ? r.Op("Mul", {inverse, gamma}, type) : inverse;
  }

  proto::AttrValue type;
  bool scales;
  std::string centered;
  std::string variance;
  std::string inverse;  // Of the standard deviation.
  std::string factor;
};

void ReplaceGlobalNormalization(Replacement& r) {
  const GlobalFactors f(r, r.input(4));
  const std::string scaled = r.Op("Mul", {f.centered, f.factor}, f.type);
  r.Forward({{"result", r.Op("Add", {scaled, r.input(3)}, f.type)}}, f.type);
}

void ReplaceGlobalNormalizationGrad(Replacement& r) {
  const GlobalFactors f(r, r.input(3));
  const auto mul = [&](const std::string& a, const std::string& b) {
    return r.Op("Mul", {a, b}, f.type);
  };
  const std::string& dy = r.input(4);
  const std::string axes = r.Const(Int32Vector({0, 1, 2}));
  const std::string db = r.Op("Sum", {dy, axes}, f.type);
  const std::string dot = r.Op("Sum", {mul(dy, f.centered), axes}, f.type);
  const std::string slope =
      r.Op("RealDiv", {mul(f.factor, FloatAs(r, -0.5F, f.type)), f.variance}, f.type);
  r.Forward({{"dx", mul(dy, f.factor)},
             {"dm", r.Op("Neg", {mul(db, f.factor)}, f.type)},
             {"dv", mul(dot, slope)},
             {"db", db},
             {"dg", f.scales ? mul(dot, f.inverse) : r.Op("ZerosLike", {db}, f.type)}},
            f.type);
}

void ReplaceConv3DBackpropInput(Replacement& r) {
  r.Become("Conv3DBackpropInputV2",
           {r.Op("Shape", {r.input(0)}, r.attr("T")), r.input(1), r.input(2)});
}

void ReplaceConv3DBackpropFilter(Replacement& r) {
  r.Become("Conv3DBackpropFilterV2",
           {r.input(0), r.Op("Shape", {r.input(1)}, r.attr("T")), r.input(2)});
}

void ReplaceQuantizeAndDequantize(Replacement& r) {
  const auto bound = [&r](const char* name) {
    return FloatAs(r, r.attr(name, 0.0F).f(), r.attr("T"));
  };
  r.Become("QuantizeAndDequantizeV2", {r.input(0), bound("input_min"), bound("input_max")},
           {"input_min", "input_max"});
}

// A slice of [height, width] and all channels, at a uniform offset.
void ReplaceRandomCrop(Replacement& r) {
  const proto::AttrValue index = EncodedAttr(DT_INT64);
  const auto scalar = [&r](int64 value) { return r.Const(Tensor::Scalar(value)); };
  const std::string shape = r.Add("Shape", {r.input(0)}, {{"T", r.attr("T")}, {"out_type", index}});
  const std::string channels =
      r.Add("Slice", {shape, r.Const(Int32Vector({2})), r.Const(Int32Vector({1}))},
            {{"T", index}, {"Index", EncodedAttr(DT_INT32)}});
  const std::string size = r.Add("ConcatV2", {r.input(1), channels, r.Const(Tensor::Scalar(0))},
                                 {{"T", index}, {"N", EncodedAttr(2)}});
  const std::string choices = r.Op("Add", {r.Op("Sub", {shape, size}, index), scalar(1)}, index);
  const std::string draws =
      r.Add("RandomUniformInt", {r.Const(Int32Vector({3})), scalar(0), scalar(INT32_MAX)},
            {{"T", EncodedAttr(DT_INT32)},
             {"Tout", index},
             {"seed", r.attr("seed", 0)},
             {"seed2", r.attr("seed2", 0)}});
  r.Become("Slice", {r.input(0), r.Op("FloorMod", {draws, choices}, index), size},
           {"seed", "seed2"}, {{"Index", index}});
}

void ReplaceRandomPoisson(Replacement& r) {
  r.Become("RandomPoissonV2", {r.input(0), r.input(1)}, {}, {{"R", r.attr("dtype")}});
}

// The values are a first row, above the vectors.
void ReplaceSelfAdjointEig(Replacement& r) {
  const proto::AttrValue type = r.attr("T");
  const std::string values = r.Op("SelfAdjointEigV2", {r.input(0)}, type);
  const std::string vectors = r.LastOutput(1);
  const std::string axis = r.Const(Tensor::Scalar(-2));
  r.Become("ConcatV2", {r.Op("ExpandDims", {values, axis}, type), vectors, axis}, {},
           {{"N", EncodedAttr(2)}});
}

// Each axis is split into its tiles and their elements, and the tiles are summed.
void ReplaceTileGrad(Replacement& r) {
  const proto::AttrValue index = EncodedAttr(DT_INT32);
  const std::string tile =
      r.Op("FloorDiv", {r.Op("Shape", {r.input(0)}, r.attr("T")), r.input(1)}, index);
  const std::string pairs = r.Add("Pack", {r.input(1), tile},
                                  {{"T", index}, {"N", EncodedAttr(2)}, {"axis", EncodedAttr(1)}});
  const std::string sizes = r.Op("Reshape", {pairs, r.Const(Int32Vector({-1}))}, index);
  const std::string axes = r.Add(
      "Range",
      {r.Const(Tensor::Scalar(0)), r.Op("Size", {sizes}, index), r.Const(Tensor::Scalar(2))}, {});
  r.Become("Sum", {r.Op("Reshape", {r.input(0), sizes}, r.attr("T")), axes});
}

void ReplaceTopK(Replacement& r) {
  const auto k = static_cast<int32>(std::clamp<int64>(r.attr("k").i(), -1, INT32_MAX));
  r.Become("TopKV2", {r.input(0), r.Const(Tensor::Scalar(k))}, {"k"});
}

struct OpRecipe {
  std::string_view op;
  int inputs;
  void (*replace)(Replacement&);
  std::string_view successor;

  // The attrs whose values become tensors or choices. They must be there, unless they have
  // defaults, and cannot be left to a function's caller.
  std::vector<const char*> required;
  std::vector<const char*> optional;
  std::string_view caveat;
};

const std::vector<OpRecipe>& OpRecipes() {
  static const auto* const recipes = new std::vector<OpRecipe>{
      {"AdjustContrast", 4, ReplaceAdjustContrast, "AdjustContrastv2"},
      {"AudioSummary", 2, ReplaceAudioSummary, "AudioSummaryV2", {"sample_rate"}},
      {"BatchNormWithGlobalNormalization",
       5,
       ReplaceGlobalNormalization,
       "arithmetic",
       {"variance_epsilon", "scale_after_normalization"}},
      {"BatchNormWithGlobalNormalizationGrad",
       5,
       ReplaceGlobalNormalizationGrad,
       "arithmetic",
       {"variance_epsilon", "scale_after_normalization"}},
      {"BatchSelfAdjointEig", 1, ReplaceSelfAdjointEig, "SelfAdjointEigV2"},
      {"Conv3DBackpropFilter", 3, ReplaceConv3DBackpropFilter, "Conv3DBackpropFilterV2"},
      {"Conv3DBackpropInput", 3, ReplaceConv3DBackpropInput, "Conv3DBackpropInputV2"},
      {"QuantizeAndDequantize",
       1,
       ReplaceQuantizeAndDequantize,
       "QuantizeAndDequantizeV2",
       {},
       {"input_min", "input_max"}},
      {"RandomCrop", 2, ReplaceRandomCrop, "a random Slice", {}, {}, ", which draws other offsets"},
      {"RandomPoisson", 2, ReplaceRandomPoisson, "RandomPoissonV2"},
      {"SelfAdjointEig", 1, ReplaceSelfAdjointEig, "SelfAdjointEigV2"},
      {"TileGrad", 2, ReplaceTileGrad, "Sum"},
      {"TopK", 1, ReplaceTopK, "TopKV2", {"k"}},
  };
  return *recipes;
}

bool FitsRecipe(const proto::NodeDef& node, const OpRecipe& recipe) {
  const auto is_fixed = [&node](const char* name) {
    const proto::AttrValue* value = FindAttrEntry(node, name);
    return value == nullptr || !value->has_placeholder();
  };
  const auto is_given = [&](const char* name) {
    return FindAttrEntry(node, name) != nullptr && is_fixed(name);
  };
  return CountDataInputs(node) == recipe.inputs && std::ranges::all_of(recipe.required, is_given) &&
         std::ranges::all_of(recipe.optional, is_fixed);
}

// The op that differs from a deprecated one in its name only; empty if there is none.
std::string LaterName(const std::string& op) {
  static constexpr std::string_view kOnceBatched[] = {"Cholesky",
                                                      "CholeskyGrad",
                                                      "FFT",
                                                      "FFT2D",
                                                      "FFT3D",
                                                      "IFFT",
                                                      "IFFT2D",
                                                      "IFFT3D",
                                                      "MatrixBandPart",
                                                      "MatrixDeterminant",
                                                      "MatrixDiag",
                                                      "MatrixDiagPart",
                                                      "MatrixInverse",
                                                      "MatrixSetDiag",
                                                      "MatrixSolve",
                                                      "MatrixSolveLs",
                                                      "MatrixTriangularSolve",
                                                      "SelfAdjointEigV2",
                                                      "Svd"};
  if (op.starts_with("Batch") && std::ranges::count(kOnceBatched, op.substr(5)) > 0)
    return op.substr(5);
  if (op == "PlaceholderV2") return "Placeholder";
  // The first releases of TensorFlow 1 refuse these two.
  if (op == "Inv") return "Reciprocal";
  if (op == "InvGrad") return "ReciprocalGrad";
  return "";
}

// The version that deprecated an op which graphrun does not have and may fail to replace.
std::optional<int> DeprecationOfUnregistered(std::string_view op) {
  static constexpr std::pair<std::string_view, int> kVersions[] = {
      {"AudioSummary", 15},   {"FixedLengthRecordReader", 26},
      {"IdentityReader", 26}, {"MatrixExponential", 27},
      {"NegTrain", 19},       {"QuantizeAndDequantize", 22},
      {"Skipgram", 19},       {"StatefulStandardNormal", 29},
      {"TFRecordReader", 26}, {"TextLineReader", 26}};
  for (const auto& [name, version] : kVersions) {
    if (name == op) return version;
  }
  return std::nullopt;
}

}  // namespace

void ReplaceDeprecatedOps(ScopeEditor& editor) {
  const int count = editor.nodes().size();
  for (int i = 0; i < count; ++i) {
    proto::NodeDef& node = editor.nodes()[i];
    const std::string op = node.op();
    if (const std::string later = LaterName(op); !later.empty()) {
      node.set_op(later);
      editor.Report(Severity::kNote, "deprecated-op", StrCat("replaced ", op, " by ", later), node);
      continue;
    }
    const auto recipe = std::ranges::find(OpRecipes(), op, &OpRecipe::op);
    if (recipe == OpRecipes().end() || !FitsRecipe(node, *recipe)) continue;
    Replacement replacement(editor, node);
    replacement.AnchorAt(0, replacement.attr("T"));
    recipe->replace(replacement);
    editor.Report(recipe->caveat.empty() ? Severity::kNote : Severity::kWarning, "deprecated-op",
                  StrCat("replaced ", op, " by ", recipe->successor, recipe->caveat), node);
  }
}

void ReportIfDeprecated(ScopeEditor& editor, const proto::NodeDef& node, int producer) {
  std::optional<int> version = DeprecationOfUnregistered(node.op());
  const proto::OpDef* op = editor.scope().SignatureOf(node);
  if (op != nullptr && op->has_deprecation()) version = op->deprecation().version();
  if (!version) return;
  const bool is_refused = producer >= *version;
  editor.Report(
      is_refused ? Severity::kError : Severity::kWarning, "deprecated-op",
      StrCat("could not replace the deprecated op ", node.op(), ", which TensorFlow ",
             is_refused ? "refuses" : "still accepts", " in a graph of version ", producer),
      node);
}

}  // namespace graphrun::compat
