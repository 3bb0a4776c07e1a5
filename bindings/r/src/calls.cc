// The routines that R/graphrun.R calls.
#include "values.h"

namespace {

using ModelPointer = Rcpp::XPtr<GR_Model, Rcpp::PreserveStorage, GR_DeleteModel>;

Rcpp::List ShapesOf(const GR_List* arguments) {
  Rcpp::List shapes(GR_ListSize(arguments));
  for (int i = 0; i < shapes.size(); ++i) {
    if (GR_ListNumDims(arguments, i) < 0) continue;
    Rcpp::NumericVector sizes(GR_ListNumDims(arguments, i));
    for (int axis = 0; axis < sizes.size(); ++axis) {
      const int64_t size = GR_ListDim(arguments, i, axis);
      sizes[axis] = size < 0 ? NA_REAL : static_cast<double>(size);
    }
    shapes[i] = sizes;
  }
  shapes.names() = NamesOf(arguments);
  return shapes;
}

std::vector<const char*> TextsOf(const Rcpp::CharacterVector& texts) {
  std::vector<const char*> pointers;
  for (int i = 0; i < texts.size(); ++i) pointers.push_back(Rf_translateCharUTF8(texts[i]));
  return pointers;
}

SEXP LoadModel(SEXP path, SEXP signature, SEXP threads, SEXP precision) {
  BEGIN_RCPP
  const ModelPointer model(Checked(GR_LoadModelInPrecision, Rcpp::as<const char*>(path),
                                   Rcpp::as<const char*>(signature), Rcpp::as<int>(threads),
                                   Rcpp::as<const char*>(precision))
                               .release());
  return Rcpp::List::create(
      Rcpp::Named("inputs") = ShapesOf(Checked(GR_ModelInputs, model.get()).get()),
      Rcpp::Named("outputs") = ShapesOf(Checked(GR_ModelOutputs, model.get()).get()),
      Rcpp::Named("handle") = model);
  END_RCPP
}

SEXP RunModel(SEXP handle, SEXP names, SEXP values, SEXP outputs) {
  BEGIN_RCPP
  GR_Model* const model = ModelPointer(handle).checked_get();
  const std::vector<const char*> feed_names = TextsOf(names);
  const std::vector<const char*> fetch_names = TextsOf(outputs);
  Tensors feeds(values, Checked(GR_DescribeFeeds, model, feed_names.data(),
                                static_cast<int>(feed_names.size()))
                            .get());
  Tensors results(fetch_names.size());
  Checked(GR_RunModel, model, feed_names.data(), feeds.data(), feeds.size(), fetch_names.data(),
          results.data(), results.size());
  return results.ToR();
  END_RCPP
}

// The names of each op's inputs.
SEXP LoadPlugin(SEXP path) {
  BEGIN_RCPP
  const auto ops = Checked(GR_LoadPlugin, Rcpp::as<const char*>(path));
  Rcpp::List inputs(GR_ListSize(ops.get()));
  for (int i = 0; i < inputs.size(); ++i)
    inputs[i] = NamesOf(Checked(GR_OpInputs, GR_ListName(ops.get(), i)).get());
  inputs.names() = NamesOf(ops.get());
  return inputs;
  END_RCPP
}

SEXP CallOp(SEXP name, SEXP values) {
  BEGIN_RCPP
  const char* const op = Rcpp::as<const char*>(name);
  const Rcpp::CharacterVector names = NamesOf(Checked(GR_OpOutputs, op).get());
  Tensors inputs(values, Checked(GR_OpInputs, op).get());
  Tensors outputs(names.size());
  Checked(GR_CallOp, op, inputs.data(), inputs.size(), outputs.data(), outputs.size());
  Rcpp::List results = outputs.ToR();
  results.names() = names;
  return results;
  END_RCPP
}

}  // namespace

extern "C" void R_init_graphrun(DllInfo* library) {
  static const R_CallMethodDef kRoutines[] = {
      {"gr_load_model", reinterpret_cast<DL_FUNC>(LoadModel), 4},
      {"gr_run_model", reinterpret_cast<DL_FUNC>(RunModel), 4},
      {"gr_load_plugin", reinterpret_cast<DL_FUNC>(LoadPlugin), 1},
      {"gr_call_op", reinterpret_cast<DL_FUNC>(CallOp), 2},
      {}};
  R_registerRoutines(library, nullptr, kRoutines, nullptr, nullptr);
  R_useDynamicSymbols(library, FALSE);
}
