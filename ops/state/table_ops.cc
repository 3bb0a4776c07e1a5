// Hash tables. The first ops name a table by a ref to two strings, and the V2 ops by a resource.
#include "runtime/registry/common_shape_fns.h"
#include "runtime/registry/op_roles.h"

namespace graphrun {
namespace {

using shape_inference::InferenceContext;
using shape_inference::ShapeHandle;

// A resource's handle data has the shape of one key, and that of one value.
Status NewTableShape(InferenceContext* c) {
  if (c->node().output_types[0] != DT_RESOURCE) {
    c->set_output(0, c->Vector(2));
    return OkStatus();
  }
  ShapeHandle value = c->Scalar();
  if (c->node().registration->def.FindAttr("value_shape") != nullptr) {
    TF_RETURN_IF_ERROR(
        c->MakeShapeFromPartialTensorShape(c->attrs().at("value_shape").shape(), &value));
  }
  const ShapeHandle key = c->num_inputs() > 0 ? c->input(0) : c->Scalar();
  c->set_output_handle_shapes_and_types(
      0, {{key, c->attrs().at("key_dtype").type()}, {value, c->attrs().at("value_dtype").type()}});
  return shape_inference::ScalarShape(c);
}

Status FoundShape(InferenceContext* c) {
  const shape_inference::HandleData* table = c->input_handle_shapes_and_types(0);
  if (table == nullptr || table->size() != 2 || !c->RankKnown(table->front().shape)) {
    return shape_inference::UnknownShape(c);
  }
  const int key_rank = table->front().shape.rank();
  ShapeHandle shape;
  TF_RETURN_IF_ERROR(c->WithRankAtLeast(c->input(1), key_rank, &shape));
  if (key_rank > 0) TF_RETURN_IF_ERROR(c->Subshape(shape, 0, -key_rank, &shape));
  TF_RETURN_IF_ERROR(c->Concatenate(shape, table->back().shape, &shape));
  c->set_output(0, shape);
  return OkStatus();
}

void Declaration(OpDefBuilder& op) {
  op.Attr("container: string = ''")
      .Attr("shared_name: string = ''")
      .Attr("use_node_name_sharing: bool = false")
      .Attr("key_dtype: type")
      .Attr("value_dtype: type")
      .SetIsStateful()
      .Trait(trait::DeclaresTable{})
      .SetShapeFn(NewTableShape);
}

constexpr const char* kValueShape = "value_shape: shape = {}";

void OfTensors(OpDefBuilder& op) { op.Apply(Declaration).Attr(kValueShape); }

void Buckets(OpDefBuilder& op) {
  op.Input("empty_key: key_dtype")
      .Attr("initial_num_buckets: int = 131072")
      .Attr("max_load_factor: float = 0.8");
}

void Dense(OpDefBuilder& op) { op.Apply(OfTensors).Apply(Buckets); }

constexpr const char* kStringHandle = "table_handle: Ref(string)";
constexpr const char* kResourceHandle = "table_handle: resource";

REGISTER_OP("HashTable").Output(kStringHandle).Apply(Declaration);
REGISTER_OP("HashTableV2").Output(kResourceHandle).Apply(Declaration);
REGISTER_OP("MutableHashTable").Output(kStringHandle).Apply(Declaration);
REGISTER_OP("MutableHashTableV2").Output(kResourceHandle).Apply(Declaration);
REGISTER_OP("MutableHashTableOfTensors").Output(kStringHandle).Apply(OfTensors);
REGISTER_OP("MutableHashTableOfTensorsV2").Output(kResourceHandle).Apply(OfTensors);
REGISTER_OP("MutableDenseHashTable").Output(kStringHandle).Apply(Dense);
REGISTER_OP("MutableDenseHashTableV2")
    .Output(kResourceHandle)
    .Apply(Dense)
    .Input("deleted_key: key_dtype");

// Each run of these makes a table, which goes with the last use of its handle. So they declare none
// of the model's state.
void Anonymous(OpDefBuilder& op) {
  op.Output(kResourceHandle).Attr("key_dtype: type").Attr("value_dtype: type");
  op.SetIsStateful().SetShapeFn(NewTableShape);
}

REGISTER_OP("AnonymousHashTable").Apply(Anonymous);
REGISTER_OP("AnonymousMutableHashTable").Apply(Anonymous);
REGISTER_OP("AnonymousMutableHashTableOfTensors").Apply(Anonymous).Attr(kValueShape);
REGISTER_OP("AnonymousMutableDenseHashTable")
    .Apply(Anonymous)
    .Attr(kValueShape)
    .Apply(Buckets)
    .Input("deleted_key: key_dtype");

void Find(OpDefBuilder& op) {
  op.Input("keys: Tin")
      .Input("default_value: Tout")
      .Output("values: Tout")
      .Trait(trait::ReadsTable{})
      .Trait(trait::ReadsStrings{.description = "keys of a vocabulary", .input = 1});
  op.Attr("Tin: type").Attr("Tout: type").SetShapeFn(FoundShape);
}

void WriteTable(OpDefBuilder& op) {
  op.Input("keys: Tin").Input("values: Tout").Attr("Tin: type").Attr("Tout: type");
  op.SetShapeFn(shape_inference::NoOutputs);
}

void Import(OpDefBuilder& op) { op.Apply(WriteTable).Trait(trait::Initializes{}); }

void Export(OpDefBuilder& op) {
  op.Output("keys: Tkeys")
      .Output("values: Tvalues")
      .Attr("Tkeys: type")
      .Attr("Tvalues: type")
      .Trait(trait::Upkeep{});
  op.SetShapeFn(shape_inference::UnknownShape);
}

void TableSize(OpDefBuilder& op) {
  op.Output("size: int64").SetShapeFn(shape_inference::ScalarShape);
}

void Initialize(OpDefBuilder& op) {
  op.Input("keys: Tkey")
      .Input("values: Tval")
      .Attr("Tkey: type")
      .Attr("Tval: type")
      .Trait(trait::Initializes{});
  op.SetShapeFn(shape_inference::NoOutputs);
}

void InitializeFromFile(OpDefBuilder& op) {
  op.Input("filename: string")
      .Attr("key_index: int >= -2")
      .Attr("value_index: int >= -2")
      .Attr("vocab_size: int >= -1 = -1")
      .Attr("delimiter: string = '\\t'")
      .Attr("offset: int = 0")
      .Trait(trait::Initializes{})
      .SetShapeFn(shape_inference::NoOutputs);
}

#define REGISTER_TABLE_OP(name, rest)                 \
  REGISTER_OP(name).Input(kStringHandle).Apply(rest); \
  REGISTER_OP(name "V2").Input(kResourceHandle).Apply(rest)

REGISTER_TABLE_OP("LookupTableFind", Find);
REGISTER_TABLE_OP("LookupTableInsert", WriteTable);
REGISTER_TABLE_OP("LookupTableImport", Import);
REGISTER_TABLE_OP("LookupTableExport", Export);
REGISTER_TABLE_OP("LookupTableSize", TableSize);
REGISTER_TABLE_OP("InitializeTable", Initialize);
REGISTER_TABLE_OP("InitializeTableFromTextFile", InitializeFromFile);

REGISTER_OP("LookupTableRemoveV2")
    .Input(kResourceHandle)
    .Input("keys: Tin")
    .Attr("Tin: type")
    .SetShapeFn(shape_inference::NoOutputs);

}  // namespace
}  // namespace graphrun
