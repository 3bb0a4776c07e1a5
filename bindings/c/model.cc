// The functions of GR_Model.
#include "bindings/c/boundary.h"
#include "bindings/c/list.h"
#include "bindings/c/tensor.h"
#include "runtime/inspect/ready_model.h"
#include "runtime/interactive/client_files.h"

struct GR_Model : graphrun::ReadyModel {};

namespace graphrun::c {
namespace {

GR_List* NewArgumentList(const std::vector<Signature::Argument>& arguments) {
  return new GR_List{Converted(arguments, [](const Signature::Argument& argument) {
    return GR_List::Entry{argument.key, argument.dtype, argument.shape};
  })};
}

}  // namespace

extern "C" {

GR_Model* GR_LoadModel(const char* path, const char* signature, int threads, TF_Status* status) {
  return GR_LoadModelInPrecision(path, signature, threads, nullptr, status);
}

GR_Model* GR_LoadModelInPrecision(const char* path, const char* signature, int threads,
                                  const char* precision, TF_Status* status) {
  return Guard(status, [&] {
    const SessionOptions options{.threads = threads,
                                 .files = WithEnvironmentFiles(),
                                 .precision = OrThrow(PrecisionNamed(TextOf(precision)))};
    return new GR_Model{
        OrThrow(ReadyModel::Start(OrThrow(LoadModel(TextOf(path))), TextOf(signature), options))};
  });
}

void GR_DeleteModel(GR_Model* model) { delete model; }

GR_List* GR_ModelInputs(const GR_Model* model, TF_Status* status) {
  return Guard(status,
               [&] { return NewArgumentList(Required(model, "the model").description().inputs); });
}

GR_List* GR_ModelOutputs(const GR_Model* model, TF_Status* status) {
  return Guard(status,
               [&] { return NewArgumentList(Required(model, "the model").description().outputs); });
}

GR_List* GR_DescribeFeeds(const GR_Model* model, const char* const* names, int count,
                          TF_Status* status) {
  return Guard(status, [&] {
    return NewArgumentList(Converted(ArrayOf(names, count), [&](const char* name) {
      return OrThrow(Required(model, "the model").DescribeFeed(TextOf(name)));
    }));
  });
}

void GR_RunModel(GR_Model* model, const char* const* feed_names, TF_Tensor* const* feeds,
                 int num_feeds, const char* const* fetch_names, TF_Tensor** results,
                 int num_fetches, TF_Status* status) {
  Guard(status, [&] {
    std::ranges::fill(ArrayOf(results, num_fetches), nullptr);
    ReadyModel::Feeds named;
    for (Tensor& feed : TensorsOf(feeds, num_feeds)) {
      named.emplace_back(TextOf(ArrayOf(feed_names, num_feeds)[named.size()]), std::move(feed));
    }
    std::vector<Tensor> tensors =
        OrThrow(Required(model, "the model")
                    .Run(std::move(named), Converted(ArrayOf(fetch_names, num_fetches), TextOf)));
    HandOver(absl::MakeSpan(tensors), results);
  });
}
}
}  // namespace graphrun::c
