// TF_Session and its options.
#include "bindings/c/device_list.h"
#include "bindings/c/graph.h"
#include "bindings/c/tensor.h"
#include "graphrun/c_api.h"
#include "runtime/interactive/following_session.h"

struct TF_SessionOptions {
  graphrun::SessionConfig config;
  std::string target;
  std::string precision;
};

struct TF_Session {
  TF_Session(std::shared_ptr<TF_Graph> its_graph, const graphrun::SessionConfig& config)
      : graph(std::move(its_graph)), session(&graph->contents, config) {}

  const std::shared_ptr<TF_Graph> graph;
  graphrun::FollowingSession session;
};

namespace graphrun::c {
namespace {

// So that the usual run allocates nothing for its arguments.
template <typename T>
using Few = absl::InlinedVector<T, 8>;

FollowingSession& SessionOf(TF_Session* session) {
  return Required(session, "the session").session;
}

std::unique_ptr<TF_Session> NewSession(TF_Graph* graph, const TF_SessionOptions* options) {
  Required(Required(graph, "the graph").self.get(), "the graph of a loop's part");
  if (!Required(options, "the options").target.empty()) {
    throw StatusError(errors::Unimplemented("graphrun has no remote sessions, but the target is '",
                                            options->target, "'"));
  }
  SessionConfig config = options->config;
  config.options.precision = OrThrow(PrecisionNamed(options->precision));
  return std::make_unique<TF_Session>(graph->self, config);
}

}  // namespace

extern "C" {

TF_SessionOptions* TF_NewSessionOptions() {
  return Guard(nullptr, [] { return new TF_SessionOptions{OrThrow(SessionConfig::Parse(""))}; });
}

void TF_DeleteSessionOptions(TF_SessionOptions* options) { delete options; }

void TF_SetConfig(TF_SessionOptions* options, const void* proto, size_t length, TF_Status* status) {
  Guard(status, [&] {
    Required(options, "the options").config = OrThrow(SessionConfig::Parse(BytesOf(proto, length)));
  });
}

void TF_SetTarget(TF_SessionOptions* options, const char* target) {
  Guard(nullptr, [&] { options->target = TextOf(target); });
}

void GR_SetPrecision(TF_SessionOptions* options, const char* precision, TF_Status* status) {
  Guard(status, [&] {
    OrThrow(PrecisionNamed(TextOf(precision)));
    Required(options, "the options").precision = TextOf(precision);
  });
}

TF_Session* TF_NewSession(TF_Graph* graph, const TF_SessionOptions* options, TF_Status* status) {
  return Guard(status, [&] { return NewSession(graph, options).release(); });
}

TF_Session* TF_LoadSessionFromSavedModel(const TF_SessionOptions* options,
                                         const TF_Buffer* run_options, const char* folder,
                                         const char* const* tags, int num_tags, TF_Graph* graph,
                                         TF_Buffer* meta_graph_def, TF_Status* status) {
  return Guard(status, [&] {
    std::unique_ptr<TF_Session> session = NewSession(graph, options);
    std::string meta_graph;
    OrThrow(session->session.LoadModel(TextOf(folder), Converted(ArrayOf(tags, num_tags), TextOf),
                                       OrThrow(ParseTimeLimit(BytesOf(run_options))),
                                       meta_graph_def != nullptr ? &meta_graph : nullptr));
    if (meta_graph_def != nullptr) Fill(meta_graph_def, meta_graph);
    return session.release();
  });
}

void TF_SessionRun(TF_Session* session, const TF_Buffer* run_options, const TF_Output* inputs,
                   TF_Tensor* const* input_values, int ninputs, const TF_Output* outputs,
                   TF_Tensor** output_values, int noutputs, const TF_Operation* const* targets,
                   int ntargets, TF_Buffer* /*run_metadata*/, TF_Status* status) {
  Guard(status, [&] {
    std::ranges::fill(ArrayOf(output_values, noutputs), nullptr);
    Few<Output> feeds;
    Few<Tensor> values;
    Few<Output> fetches;
    Few<const Node*> nodes;
    for (const TF_Output input : ArrayOf(inputs, ninputs)) feeds.push_back(TensorOf(input));
    for (const TF_Tensor* value : ArrayOf(input_values, ninputs)) {
      values.push_back(Required(value, "an input tensor").ToTensor());
    }
    for (const TF_Output output : ArrayOf(outputs, noutputs)) fetches.push_back(TensorOf(output));
    for (const TF_Operation* target : ArrayOf(targets, ntargets)) nodes.push_back(NodeOf(target));

    std::vector<Tensor> results;
    OrThrow(SessionOf(session).Run({feeds, fetches, nodes}, values, &results,
                                   OrThrow(ParseTimeLimit(BytesOf(run_options)))));
    HandOver(absl::MakeSpan(results), output_values);
  });
}

void TF_CloseSession(TF_Session* session, TF_Status* status) {
  Guard(status, [&] { SessionOf(session).Close(); });
}

void TF_DeleteSession(TF_Session* session, TF_Status* status) {
  delete session;
  ReportSuccess(status);
}

TF_DeviceList* TF_SessionListDevices(TF_Session* session, TF_Status* status) {
  return Guard(status,
               [&] { return new TF_DeviceList{DescribeDevices(SessionOf(session).device())}; });
}
}
}  // namespace graphrun::c
