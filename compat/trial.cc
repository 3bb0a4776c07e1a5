#include "compat/trial.h"

#include <algorithm>
#include <set>

#include "runtime/core/cancellation.h"
#include "runtime/inspect/made_up_inputs.h"
#include "runtime/inspect/model_summary.h"

namespace graphrun::compat {
namespace {

bool RanOutOfTime(const Status& status) {
  return status.code() == absl::StatusCode::kDeadlineExceeded;
}

class Trial {
 public:
  Trial(const Model& model, const GraphView& view, Session session, const RunOptions& run,
        Findings& findings)
      : model_(model), view_(view), session_(std::move(session)), run_(run), findings_(findings) {}

  void Try(const Endpoints& call) {
    const Status status = Run(call);
    if (status.ok()) return;
    if (errors::IsUnimplemented(status) || errors::IsFailedPrecondition(status)) {
      return findings_.Add(Severity::kError, "run", status.error_message());
    }
    findings_.Add(Severity::kNote, kUntried,
                  StrCat("a run on made-up inputs did not finish: ", status.ToString()));
    if (model_.kind == ModelKind::kSavedModel) CheckVariablesHaveValues(call);
  }

 private:
  Status Run(Endpoints call) {
    ShapeOverrides fed;
    for (const Output feed : call.feeds) {
      if (feed.node->num_inputs() > 0 && feed.node->trait<trait::Placeholder>() != nullptr)
        continue;
      if (std::ranges::count(fed, feed, &ShapeOverrides::value_type::first) > 0) continue;
      fed.emplace_back(feed, view_.Shape(feed));
    }
    TF_RETURN_IF_ERROR(Initialize(call));
    TF_ASSIGN_OR_RETURN(const Feeds made_up, MakeUpInputs(view_, call, {}, fed));
    std::vector<std::pair<std::string, Tensor>> feeds;
    for (const auto& [tensor, value] : made_up) feeds.emplace_back(tensor.name(), value);
    std::vector<std::string> fetches;
    for (const Output fetch : call.fetches) fetches.push_back(fetch.name());
    std::vector<std::string> targets;
    for (const Node* target : call.targets) targets.push_back(target->name());
    return session_.Run(feeds, fetches, targets, run_).status();
  }

  // Initial values stand in for no trained ones, so the user has to ask for them.
  Status Initialize(const Endpoints& call) {
    std::vector<Output> outputs = call.fetches;
    for (const Node* target : call.targets) outputs.push_back(target->output(0));
    for (const OutputInfo& output : SummarizeCall(model_, view_, call.feeds, outputs).outputs) {
      for (const Node* node : output.initializers) {
        if (!initialized_.insert(node).second) continue;
        findings_.Add(model_.kind == ModelKind::kSavedModel ? Severity::kError : Severity::kWarning,
                      "uninitialized",
                      "some state has no value unless a --checkpoint restores it or an --init runs",
                      node->name());
        TF_RETURN_IF_ERROR(session_.Run({}, {}, {node->name()}, run_).status());
      }
    }
    return OkStatus();
  }

  void CheckVariablesHaveValues(const Endpoints& call) {
    for (const Node* node : NeededNodes(*model_.graph, call)) {
      if (!IsVariable(*node) || session_.ReadVariable(*node).ok()) continue;
      findings_.Add(Severity::kError, "uninitialized", "a variable is not restored", node->name());
    }
  }

  const Model& model_;
  const GraphView& view_;
  Session session_;
  RunOptions run_;
  Findings& findings_;
  std::set<const Node*> initialized_;
};

}  // namespace

Status TryModel(const Model& model, std::vector<Endpoints> calls, const TrialOptions& options,
                Findings& findings) {
  const Cancellation deadline{std::chrono::duration<double>(options.timeout_seconds)};
  const RunOptions run{.cancellation = &deadline};
  const SessionOptions session_options{
      .files = {.readable = options.readable}, .print = [](auto...) {}, .queue_wait = {}};
  const auto warn = [&findings](std::string_view warning) {
    findings.Add(Severity::kWarning, "restore", std::string(warning));
  };
  StatusOr<Session> session = CreateSession(model, session_options, run, warn);
  if (!session.ok()) {
    const Status status = session.status();
    findings.Add(RanOutOfTime(status) ? Severity::kNote : Severity::kError,
                 RanOutOfTime(status) ? kUntried : "restore", status.error_message());
    return OkStatus();
  }

  TF_ASSIGN_OR_RETURN(const GraphView view, GraphView::Of(*model.graph));
  if (calls.empty()) {
    const std::vector<OutputInfo> likely = SummarizeModel(model, view).graph.outputs;
    if (likely.empty()) {
      findings.Add(Severity::kNote, kUntried, "no tensor looks like an output; give a --fetch");
      return OkStatus();
    }
    calls.push_back({.fetches = {likely.front().tensor}});
  }
  Trial trial(model, view, *std::move(session), run, findings);
  for (const Endpoints& call : calls) trial.Try(call);
  return OkStatus();
}

}  // namespace graphrun::compat
