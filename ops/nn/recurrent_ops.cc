// Fused recurrent cells: one step of an LSTM or a GRU, an LSTM over a sequence, and their
// gradients.
#include "ops/nn/recurrent_shapes.h"
#include "ops/symbolic_inference.h"
#include "runtime/registry/op_roles.h"

namespace graphrun {
namespace {

using Names = std::initializer_list<const char*>;

Status RecurrentShapes(shape_inference::InferenceContext* context) {
  SymbolicContext c(context);
  const OpDef& def = context->node().registration->def;
  TF_ASSIGN_OR_RETURN(const RecurrentSizes sizes,
                      RecurrentSizes::Find(def, [&](int input) { return c.shape(input); }));
  for (int i = 0; i < c.num_outputs(); ++i) {
    TF_ASSIGN_OR_RETURN(const Dims output, sizes.SizesOf(def.outputs[i].name));
    c.SetOutput(i, output);
  }
  return OkStatus();
}

void AddArguments(OpDefBuilder& op, Names inputs, Names outputs) {
  for (const char* name : inputs) op.Input(StrCat(name, ": T"));
  for (const char* name : outputs) op.Output(StrCat(name, ": T"));
  op.SetShapeFn(RecurrentShapes);
}

void LstmInputs(OpDefBuilder& op) {
  AddArguments(op, {"x", "cs_prev", "h_prev", "w", "wci", "wcf", "wco", "b"}, {});
}

void Lstm(OpDefBuilder& op) {
  AddArguments(op.Apply(LstmInputs), {}, {"i", "cs", "f", "o", "ci", "co", "h"});
  op.Attr("use_peephole: bool = false").Attr("T: {half, float}");
}

void FirstLstm(OpDefBuilder& op) {
  op.Attr("forget_bias: float = 1.0").Attr("cell_clip: float = 3.0").Apply(Lstm);
}

void LstmGradient(OpDefBuilder& op) {
  AddArguments(op.Apply(LstmInputs), {"i", "cs", "f", "o", "ci", "co"}, {});
  op.Attr("use_peephole: bool").Attr("T: {half, float}");
}

void SequenceGradient(OpDefBuilder& op) {
  AddArguments(op.Input("seq_len_max: int64").Apply(LstmGradient), {"h", "cs_grad", "h_grad"},
               {"x_grad", "cs_prev_grad", "h_prev_grad", "w_grad", "wci_grad", "wcf_grad",
                "wco_grad", "b_grad"});
}

REGISTER_OP("LSTMBlockCell").Apply(FirstLstm).Trait(trait::Layer{});
REGISTER_OP("BlockLSTM").Input("seq_len_max: int64").Apply(FirstLstm).Trait(trait::Layer{});
REGISTER_OP("BlockLSTMV2")
    .Input("seq_len_max: int64")
    .Attr("cell_clip: float = 0.0")
    .Apply(Lstm)
    .Trait(trait::Layer{});
REGISTER_OP("BlockLSTMGrad").Apply(SequenceGradient);
REGISTER_OP("BlockLSTMGradV2").Apply(SequenceGradient);
REGISTER_OP("LSTMBlockCellGrad").Apply(LstmGradient).Apply([](OpDefBuilder& op) {
  AddArguments(op, {"cs_grad", "h_grad"},
               {"cs_prev_grad", "dicfo", "wci_grad", "wcf_grad", "wco_grad"});
});

void GruInputs(OpDefBuilder& op) {
  AddArguments(op.Attr("T: {float}"), {"x", "h_prev", "w_ru", "w_c", "b_ru", "b_c"}, {});
}

REGISTER_OP("GRUBlockCell").Trait(trait::Layer{}).Apply(GruInputs).Apply([](OpDefBuilder& op) {
  AddArguments(op, {}, {"r", "u", "c", "h"});
});
REGISTER_OP("GRUBlockCellGrad").Apply(GruInputs).Apply([](OpDefBuilder& op) {
  AddArguments(op, {"r", "u", "c", "d_h"}, {"d_x", "d_h_prev", "d_c_bar", "d_r_bar_u_bar"});
});

}  // namespace
}  // namespace graphrun
