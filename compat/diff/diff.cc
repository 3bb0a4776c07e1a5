#include "compat/diff/diff.h"

#include <set>

#include "compat/diff/parting.h"
#include "compat/diff/side_run.h"
#include "runtime/core/exceptions.h"

namespace graphrun::compat {
namespace {

// Otherwise both run as they are written, where every node has a value and equal nodes give equal
// bits.
bool AreEnginesCompared(const SessionOptions& a, const SessionOptions& b) {
  return a.optimize != b.optimize || a.precision != b.precision || a.device != b.device ||
         a.gpu_number != b.gpu_number || a.allow_tf32 != b.allow_tf32 || a.threads != b.threads;
}

DiffReport::Side DescribeSide(const DiffSide& side, const SideRun& run) {
  return {
      side.settings.empty() ? side.path : StrCat(side.path, " with ", StrJoin(side.settings, ", ")),
      run.failure.ok() ? "" : run.failure.ToString()};
}

// Each once, though several nodes may read one weight, and a loop has several outputs.
void AddDistinctChanges(const std::vector<ItemChange>& changes, DiffReport* report) {
  std::set<std::tuple<std::string_view, std::string_view, std::string_view, std::string_view>> seen;
  for (const ItemChange& each : changes) {
    const ModelChange& change = each.change;
    if (seen.emplace(change.kind, change.a, change.b, change.detail).second) {
      report->changes.push_back(change);
    }
  }
}

Status CompareRuns(const DiffRequest& request, SideRun a, const SideRun& b, const Spool& spool,
                   DiffReport* report) {
  std::vector<size_t> shared;  // The positions of the outputs that both have.
  std::vector<Outline::Port> shared_fetches;
  for (size_t i = 0; i < a.outputs.size(); ++i) {
    report->outputs.push_back({a.outputs[i]->key, b.outputs[i] ? b.outputs[i]->key : ""});
    if (!b.outputs[i]) continue;
    if (a.failure.ok() && b.failure.ok()) {
      TF_ASSIGN_OR_RETURN(report->outputs.back().distance,
                          spool.Measure(b.results[shared.size()], a.results[i], request.tolerance));
    }
    shared.push_back(i);
    shared_fetches.push_back(a.outline.fetches[i]);
  }
  a.outline.fetches = std::move(shared_fetches);

  const Matching matching(a.outline, b.outline);
  TF_ASSIGN_OR_RETURN(const std::vector<ItemChange> changes,
                      FindItemChanges(matching, spool, request.tolerance));
  AddDistinctChanges(changes, report);
  const bool are_optimized = AreEnginesCompared(request.a.session, request.b.session);
  const bool are_settings_equal = !are_optimized && request.a.plugins == request.b.plugins &&
                                  request.a.session.as_of == request.b.session.as_of;
  PartingFinder finder(matching, changes, {request.tolerance, are_settings_equal, are_optimized});
  TF_RETURN_IF_ERROR(finder.Compare(a.trace, b.trace, spool));
  report->tensors = finder.Tensors();

  if (!a.failure.ok() || !b.failure.ok()) {
    report->first = finder.Anywhere().value_or(DiffReport::Parting{report->outputs.front()});
    return OkStatus();
  }
  std::vector<int> differing;
  for (int i = 0; i < std::ssize(shared); ++i) {
    if (!report->outputs[shared[i]].distance->agrees()) differing.push_back(i);
  }
  if (!differing.empty()) {
    report->first = finder.BehindFetches(differing, report->outputs[shared[differing.front()]]);
  } else if (const auto lost = std::ranges::find(report->outputs, "", &TensorPair::b);
             lost != report->outputs.end()) {
    report->first = {*lost};
  } else {
    report->first = finder.Hidden();
  }
  return OkStatus();
}

}  // namespace

StatusOr<DiffReport> DiffModels(const DiffRequest& request) try {
  TF_ASSIGN_OR_RETURN(Spool spool, Spool::Create());
  const bool optimizes = AreEnginesCompared(request.a.session, request.b.session);
  StatusOr<SideRun> a = SideRun::OfA(request, optimizes, &spool);
  TF_RETURN_IF_ERROR(errors::WithContext(a.status(), "model A"));
  const StatusOr<SideRun> b = SideRun::OfB(request, optimizes, &*a, &spool);
  TF_RETURN_IF_ERROR(errors::WithContext(b.status(), "model B"));
  if (!a->failure.ok() && !b->failure.ok())
    return errors::WithContext(a->failure, "both runs fail");

  DiffReport report{.a = DescribeSide(request.a, *a),
                    .b = DescribeSide(request.b, *b),
                    .made_up_inputs = a->made_up,
                    .changes = FindSignatureChanges(a->signatures, b->signatures)};
  for (const std::string& input : b->made_up) report.made_up_inputs.push_back(input + ", in B");
  TF_RETURN_IF_ERROR(CompareRuns(request, *std::move(a), *b, spool, &report));
  return report;
} catch (...) {
  return errors::FromCurrentException();
}

}  // namespace graphrun::compat
