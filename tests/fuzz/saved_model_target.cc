// Loads a SavedModel with its object graph, describes each of its functions, and makes up inputs.
#include "runtime/inspect/describe.h"
#include "runtime/inspect/made_up_inputs.h"
#include "runtime/model/saved_functions.h"
#include "runtime/model/saved_objects.h"
#include "tests/fuzz/bytes.h"
#include "tests/fuzz/target.h"
#include "tests/support/scratch_folder.h"

namespace graphrun::fuzz {
namespace {

Status TrySignature(const Model& loaded, const std::string& name) {
  TF_ASSIGN_OR_RETURN(const Model model, WithSignature(loaded, name));
  TF_ASSIGN_OR_RETURN(const ModelDescription description, DescribeModel(model, name));
  Endpoints endpoints;
  for (const Signature::Argument& output : description.outputs) {
    TF_ASSIGN_OR_RETURN(endpoints.fetches.emplace_back(), model.graph->FindTensor(output.tensor));
  }
  TF_ASSIGN_OR_RETURN(const GraphView view, GraphView::Of(*model.graph));
  return MakeUpInputs(view, endpoints, {}, {}).status();
}

Status RunSavedModel(std::string_view input) {
  static const test::ScratchFolder folder;
  const StatusOr<Model> model = LoadModel(folder.Write("saved_model.pb", std::string(input)));
  TF_RETURN_IF_ERROR(Checked(model.status()));
  Status status;
  for (const Signature& signature : model->signatures) {
    status.Update(Checked(TrySignature(*model, signature.name)));
  }
  for (const SavedFunction& function : ListSavedFunctions(*model)) {
    status.Update(Checked(TrySignature(*model, function.signature.name)));
  }
  const std::vector<PythonObject> objects = ListPythonObjects(*model);
  for (int id = 0; id < std::ssize(objects); ++id) {
    if (DescribePythonFunction(*model, id).traces.empty()) continue;
    status.Update(Checked(WithTrace(*model, id, 0, "traced").status()));
  }
  return status;
}

std::vector<std::string> SavedModelSeeds() { return TestDataFiles({"saved_model.pb"}); }

}  // namespace

const Target kSavedModelTarget = {"saved_models", RunSavedModel, SavedModelSeeds, MutateMessage};

}  // namespace graphrun::fuzz
