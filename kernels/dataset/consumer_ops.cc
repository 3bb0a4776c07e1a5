// The kernels that read a dataset without an iterator's handle, and MapDefun.
#include "kernels/dataset/dataset_op.h"
#include "kernels/dataset/element_buffer.h"
#include "kernels/dataset/rows.h"
#include "kernels/state/table.h"
#include "runtime/registry/resource_handle.h"

namespace graphrun::datasets {
namespace {

Status CardinalityOf(OpCall& call) {
  TF_ASSIGN_OR_RETURN(const DatasetPtr dataset, call.Input());
  call.context()->set_output(0, Tensor::Scalar<int64>(dataset->cardinality));
  return OkStatus();
}

Status SingleElement(OpCall& call) {
  TF_ASSIGN_OR_RETURN(const DatasetPtr dataset, call.Input("dataset"));
  Pull pull = call.NewPull();
  Cursor cursor(dataset);
  Element first;
  TF_ASSIGN_OR_RETURN(const bool has_first, cursor.Next(pull, &first));
  if (!has_first) return errors::InvalidArgument("the dataset is empty");
  Element second;
  TF_ASSIGN_OR_RETURN(const bool has_second, cursor.Next(pull, &second));
  if (has_second) return errors::InvalidArgument("the dataset has more than one element");
  return call.Return(std::move(first));
}

// Calls `use` with each element, whose tensors it may take.
Status ForEachElement(Pull& pull, const DatasetPtr& dataset,
                      absl::FunctionRef<Status(Element*)> use) {
  Cursor cursor(dataset);
  Element element;
  while (true) {
    TF_ASSIGN_OR_RETURN(const bool has_element, cursor.Next(pull, &element));
    if (!has_element) return OkStatus();
    TF_RETURN_IF_ERROR(use(&element));
  }
}

Status Reduce(OpCall& call) {
  TF_ASSIGN_OR_RETURN(const DatasetPtr dataset, call.Input());
  TF_ASSIGN_OR_RETURN(ElementFunction function,
                      call.Function("f", "other_arguments", call.attr("Tstate").types()));
  TF_ASSIGN_OR_RETURN(Element state, call.Tensors("initial_state"));
  Pull pull = call.NewPull();
  TF_RETURN_IF_ERROR(ForEachElement(pull, dataset, [&](Element* element) {
    std::ranges::move(*element, std::back_inserter(state));
    return function.Call(pull, &state);
  }));
  return call.Return(std::move(state));
}

Status InitializeTable(OpCall& call) {
  TF_ASSIGN_OR_RETURN(Table * table, ResourceOf<Table>(call.tensor("table_handle")));
  TF_ASSIGN_OR_RETURN(const DatasetPtr dataset, call.Input("dataset"));
  if (table->spec().kind != TableSpec::Kind::kFixed)
    return errors::InvalidArgument("only a HashTable can be initialised from a dataset");
  if (dataset->cardinality == kEndless) return errors::InvalidArgument("the dataset has no end");
  const ElementSpec pair({table->spec().key_dtype, table->spec().value_dtype},
                         {TensorShape(), TensorShape()});
  TF_RETURN_IF_ERROR(pair.CheckTypes(dataset->spec.types));
  Pull pull = call.NewPull();
  ElementBuffer pairs(2);
  TF_RETURN_IF_ERROR(ForEachElement(pull, dataset, [&](Element* element) {
    TF_RETURN_IF_ERROR(pair.Check(*element));
    return pairs.Push(element);
  }));
  Element columns = {Tensor(pair.types[0], {0}), Tensor(pair.types[1], {0})};
  if (!pairs.empty()) TF_RETURN_IF_ERROR(pairs.Stack(pull.run->buffers, &columns));
  return table->Import({columns[0], columns[1]});
}

// What stacking no elements gives. An unknown size is 0.
StatusOr<Element> EmptyBatch(const ElementSpec& spec) {
  Element batch;
  for (size_t i = 0; i < spec.types.size(); ++i) {
    TensorShape shape({0});
    for (const int64_t size : spec.shapes[i].dim_sizes()) shape.AddDim(std::max<int64_t>(size, 0));
    TF_ASSIGN_OR_RETURN(batch.emplace_back(), Tensor::Allocate(spec.types[i], shape));
  }
  return batch;
}

Status MapDefun(OpCall& call) {
  const ElementSpec spec = call.DeclaredSpec();
  TF_ASSIGN_OR_RETURN(ElementFunction function, call.Function("f", "captured_inputs", spec.types));
  TF_ASSIGN_OR_RETURN(const Element arguments, call.Tensors("arguments"));
  TF_ASSIGN_OR_RETURN(const int64_t rows, CountRows(arguments));
  Pull pull = call.NewPull();
  ElementBuffer results(spec.types.size());
  Element values;
  for (int64_t row = 0; row < rows; ++row) {
    TakeRow(arguments, row, &values);
    TF_RETURN_IF_ERROR(function.Call(pull, &values));
    TF_RETURN_IF_ERROR(spec.Check(values));
    TF_RETURN_IF_ERROR(results.Push(&values));
  }
  if (rows > 0) {
    TF_RETURN_IF_ERROR(results.Stack(pull.run->buffers, &values));
  } else {
    TF_ASSIGN_OR_RETURN(values, EmptyBatch(spec));
  }
  for (int i = 0; i < std::ssize(values); ++i) call.context()->set_output(i, std::move(values[i]));
  return OkStatus();
}

REGISTER_DATASET_OP(CardinalityOf, "DatasetCardinality", "ExperimentalDatasetCardinality");
REGISTER_DATASET_OP(SingleElement, "DatasetToSingleElement");
REGISTER_DATASET_OP(Reduce, "ReduceDataset");
REGISTER_DATASET_OP(InitializeTable, "InitializeTableFromDataset");
REGISTER_DATASET_OP(MapDefun, "MapDefun");

}  // namespace
}  // namespace graphrun::datasets
