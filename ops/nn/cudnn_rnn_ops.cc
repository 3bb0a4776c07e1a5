// The recurrent networks that TensorFlow runs with cuDNN alone. They are lowered to loops.
//
// No attr gives the number of layers: it follows from the shape of input_h. Weights are packed only
// if each layer has nodes of its own, so the first few are spelled out, each in a branch that is
// taken if the network has that layer. A loop runs any more.
//
// A layer takes all sizes from the shapes of its arguments. So they become constants, and its
// slices of the params with them, whether a plan inlines the branch or specialises it.
#include "ops/gradient_terms.h"
#include "ops/nn/cudnn_layer.h"
#include "runtime/graph/function_of.h"
#include "runtime/graph/lowering.h"

namespace graphrun::build {
namespace {

class RecurrentStack {
 public:
  explicit RecurrentStack(Lowering& node)
      : node_(node),
        network_(node.attrs()),
        is_lstm_(network_.cell == CudnnNetwork::Cell::kLstm),
        has_lengths_(node.num_inputs() > 4),
        is_time_major_(!has_lengths_ || node.attr("time_major").b()),
        dropout_(node.attr("is_training").b() ? node.attr("dropout").f() : 0),
        dtype_(node.attr("T").type()) {
    if (!(dropout_ >= 0 && dropout_ <= 1)) {
      throw BuildError(errors::InvalidArgument("dropout must be in [0, 1], found ", dropout_));
    }
  }

  Values Outputs() {
    const Values first = CheckedArguments();
    const Values last = AllLayers(first);
    const Value output_shape = Op("Pack", {SizeAlong(first[kX], 0), SizeAlong(first[kX], 1),
                                           LayoutOf(first).InputWidth(/*is_first_layer=*/false)});
    Value output = Op("Reshape", {last[kOutput], output_shape});
    if (has_lengths_) {
      const Value times = Op("Range", {0, SizeAlong(first[kX], 0), 1});
      const Value is_within = Op("Less", {Op("Reshape", {times, Ints{-1, 1, 1}}), first[kLengths]});
      output = Op("SelectV2", {is_within, output, Like(0, output)});
    }
    Builder& builder = node_.builder();
    const auto state_like = [this](Value state, int input) {
      return Cast(ReshapeLike(state, node_.input(input)), dtype_);
    };
    // What cuDNN would keep for its gradient is empty.
    Values outputs = {Cast(Swapped(output), dtype_), state_like(last[kLastH], 1),
                      is_lstm_ ? state_like(last[kLastC], 2) : builder.Scalar(0, dtype_),
                      builder.Constant(Tensor(dtype_, {0})),
                      builder.Constant(Tensor(DT_INT8, {0}))};
    outputs.resize(node_.num_outputs());
    return outputs;
  }

 private:
  static constexpr int kSpelledOutLayers = 8;

  // Of a layer's function, which returns new values for those before kLayer. Sequences and states
  // have the batch as their second axis. An argument that the network has no use for is a scalar.
  enum Argument { kOutput, kLastH, kLastC, kLayer, kX, kH, kC, kParams, kLengths, kSeed };

  // The 16-bit dtypes compute in float.
  Value Widened(Value x) const { return Cast(x, dtype_ == DT_DOUBLE ? DT_DOUBLE : DT_FLOAT); }

  Value Swapped(Value x) const { return is_time_major_ ? x : Op("Transpose", {x, Ints{1, 0, 2}}); }

  Value InputOfRank3(int index, const char* name) {
    const Value given = node_.input(index);
    const ScopedNames check(given, name);
    const PartialTensorShape shape(Dims(3, kUnknownDim));
    return Widened(Op("EnsureShape", {given}, {{"shape", shape}}));
  }

  // Without time_major, TensorFlow wants the first two sizes of a state swapped. But it hands the
  // elements to cuDNN as they are, which has the layers first. So either shape means the same.
  Value InputState(int index, const char* name, Value batch) {
    const Value state = InputOfRank3(index, name);
    if (is_time_major_) return state;
    const Value rows = Op("Maximum", {SizeAlong(state, 0) + SizeAlong(state, 1) - batch, 0});
    const ScopedNames check(state, StrCat(name, "_must_fit_the_batch"));
    return Op("Reshape", {state, Op("Pack", {rows, batch, SizeAlong(state, 2)})});
  }

  // Unlike an Assert, this keeps the call free of effects, which would hinder what follows it.
  static Value OfShape(Value x, const std::vector<Operand>& sizes, std::string_view name) {
    const ScopedNames check(x, StrCat(name, "_must_fit_the_network"));
    return Op("AddN", {Op("Fill", {Op("Pack", sizes), Like(0, x)}), x});
  }

  static Value CheckedLengths(Value lengths, Value x) {
    const Value vector = OfShape(lengths, {SizeAlong(x, 1)}, "sequence_lengths");
    const ScopedNames check(x, "sequence_lengths_must_fit_the_input");
    const Value allowed = Op("Range", {0, SizeAlong(x, 0) + 1, 1});
    return Op("ExpandDims", {Op("GatherV2", {allowed, vector, 0}), 1});
  }

  Value LayersOf(Value h) const {
    return Op("Maximum", {Op("FloorDiv", {SizeAlong(h, 0), network_.directions}), 1});
  }

  CudnnLayout LayoutOf(const Values& in) const {
    return {network_, LayersOf(in[kH]), SizeAlong(in[network_.projection > 0 ? kC : kH], 2),
            SizeAlong(in[kX], 2)};
  }

  Values CheckedArguments() {
    Values in(kSeed + 1, node_.builder().Scalar(0, DT_INT32));
    in[kX] = Swapped(InputOfRank3(0, "input"));
    const Value batch = SizeAlong(in[kX], 1);
    in[kH] = InputState(1, "input_h", batch);
    if (is_lstm_) in[kC] = InputState(2, "input_c", batch);
    const CudnnLayout layout = LayoutOf(in);
    const Value rows = LayersOf(in[kH]) * network_.directions;
    in[kH] = OfShape(in[kH], {rows, batch, layout.state_size()}, "input_h");
    if (is_lstm_) in[kC] = OfShape(in[kC], {rows, batch, layout.units()}, "input_c");
    in[kParams] = Widened(node_.input(3));
    if (has_lengths_) in[kLengths] = CheckedLengths(node_.input(4), in[kX]);
    if (dropout_ > 0) {
      in[kSeed] = Op("RandomUniformInt", {Ints{2}, Like(0, batch), 1 << 30}, node_.attrs());
    }
    in[kOutput] = in[kX];
    in[kLastH] = in[kH];
    in[kLastC] = in[kC];
    return in;
  }

  Values AllLayers(Values in) const {
    const NameAttrList first_layer = FunctionOf(
        "first_layer", in, [this](const Values& now) { return Layer(now, /*is_first=*/true); });
    const NameAttrList later_layer = FunctionOf(
        "later_layer", in, [this](const Values& now) { return Layer(now, /*is_first=*/false); });
    const NameAttrList other_layers = FunctionOf("other_layers", in, [&](const Values& now) {
      return ResultsOf(LoopOverLayers(later_layer, now));
    });
    const NameAttrList no_layer = FunctionOf("no_layer", in, ResultsOf);
    const Value layers = LayersOf(in[kH]);
    for (int layer = 0; layer <= kSpelledOutLayers; ++layer) {
      const NameAttrList& later = layer < kSpelledOutLayers ? later_layer : other_layers;
      in[kLayer] = Like(layer, layers);
      const Value exists = Op("Less", {in[kLayer], layers});
      const ScopedNames names(layers, StrCat("layer_", layer));
      std::ranges::copy(Choose(exists, in, layer == 0 ? first_layer : later, no_layer), in.begin());
    }
    return in;
  }

  static Values ResultsOf(const Values& in) { return {in.begin(), in.begin() + kLayer}; }

  Values LoopOverLayers(const NameAttrList& layer, const Values& first) const {
    const auto goes_on = [this](const Values& now) {
      return Values{Op("Less", {now[kLayer], LayersOf(now[kH])})};
    };
    return Loop("layers", first, goes_on, [&layer](const Values& now) {
      Values next = now;
      std::ranges::copy(Call(layer, now), next.begin());
      next[kLayer] = now[kLayer] + 1;
      return next;
    });
  }

  Value DroppedOut(Value x, Value seed) const {
    const Value chance = Op("StatelessRandomUniform", {Shape(x), seed}, {{"dtype", x.dtype()}});
    const Value is_kept = Cast(Op("GreaterEqual", {chance, dropout_}), x.dtype());
    return x * is_kept * (dropout_ < 1 ? 1 / (1 - dropout_) : 0);
  }

  CudnnWeights WeightsOf(const Values& in, bool is_first, int direction) const {
    const CudnnLayout layout = LayoutOf(in);
    const Value params = CheckedParams(in[kParams], layout);
    const Value rows = layout.units() * network_.gates;
    Value start = layout.MatricesSize(is_first) * direction;
    if (!is_first) start = start + layout.LaterMatricesStart(in[kLayer]);
    const auto next_vector = [&](Value size) {
      const Value begin = std::exchange(start, start + size);
      return Op("Slice", {params, Op("Pack", {begin}), Op("Pack", {size})});
    };
    const auto next_matrix = [&](Value height, Value width) {
      return Op("Reshape", {next_vector(height * width), Op("Pack", {height, width})});
    };
    CudnnWeights weights;
    weights.for_input = next_matrix(rows, layout.InputWidth(is_first));
    weights.for_state = next_matrix(rows, layout.state_size());
    if (network_.projection > 0) {
      weights.projection = next_matrix(layout.state_size(), layout.units());
    }
    start = layout.BiasesStart(in[kLayer]) + rows * (2 * direction);
    weights.input_bias = next_vector(rows);
    weights.state_bias = next_vector(rows);
    return weights;
  }

  Values Layer(const Values& in, bool is_first) const {
    Values out = ResultsOf(in);
    const Value x =
        !is_first && dropout_ > 0 ? DroppedOut(in[kOutput], in[kSeed] + in[kLayer]) : in[kOutput];
    for (int direction = 0; direction < network_.directions; ++direction) {
      const Value row = in[kLayer] * network_.directions + direction;
      const auto read = [row](Value states) { return Op("GatherV2", {states, row, 0}); };
      const auto write = [row](Value states, Value state) {
        return Op("TensorScatterUpdate",
                  {states, Op("Reshape", {row, Ints{1, 1}}), Op("ExpandDims", {state, 0})});
      };
      const CudnnSweep sweep = SweepOverTime(
          network_, is_first ? network_.input : CudnnNetwork::Input::kMultiplied, direction == 1,
          WeightsOf(in, is_first, direction), x, has_lengths_ ? in[kLengths] : Value(),
          {read(in[kH]), is_lstm_ ? read(in[kC]) : Value()});
      out[kOutput] =
          direction == 0 ? sweep.output : Op("ConcatV2", {out[kOutput], sweep.output, 2});
      out[kLastH] = write(out[kLastH], sweep.last.h);
      if (is_lstm_) out[kLastC] = write(out[kLastC], sweep.last.c);
    }
    return out;
  }

  Lowering& node_;
  const CudnnNetwork network_;
  const bool is_lstm_;
  const bool has_lengths_;
  const bool is_time_major_;
  const double dropout_;
  const DataType dtype_;
};

Values LowerRecurrentStack(Lowering& node) { return RecurrentStack(node).Outputs(); }

void RunsRecurrentStack(OpDefBuilder& op) {
  op.Input("input: T")
      .Input("input_h: T")
      .Input("input_c: T")
      .Input("params: T")
      .Output("output: T")
      .Output("output_h: T")
      .Output("output_c: T")
      .Output("reserve_space: T")
      .Attr("T: {bfloat16, half, float, double}")
      .Apply(CudnnAttrs)
      .SetIsStateful()
      .Trait(LoweredBy<LowerRecurrentStack>());
}

REGISTER_OP("CudnnRNN").Apply(RunsRecurrentStack).Attr("is_training: bool = true");

REGISTER_OP("CudnnRNNV2")
    .Apply(RunsRecurrentStack)
    .Output("host_reserved: int8")
    .Attr("is_training: bool = true");

REGISTER_OP("CudnnRNNV3")
    .Apply(RunsRecurrentStack)
    .Input("sequence_lengths: int32")
    .Output("host_reserved: int8")
    .Attr("num_proj: int = 0")
    .Attr("is_training: bool = true")
    .Attr("time_major: bool = true");

}  // namespace
}  // namespace graphrun::build
