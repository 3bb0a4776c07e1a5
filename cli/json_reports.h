// What the commands print with --json. Programs rely on these keys, which the manual lists.
#ifndef GRAPHRUN_CLI_JSON_REPORTS_H_
#define GRAPHRUN_CLI_JSON_REPORTS_H_

#include <string>

#include "cli/model.h"
#include "compat/findings.h"
#include "compat/op_changes.h"
#include "compat/op_descriptions.h"
#include "compat/verify.h"
#include "runtime/graph/infer_shapes.h"
#include "runtime/inspect/benchmark.h"
#include "runtime/inspect/deviation.h"
#include "runtime/inspect/gradient_check.h"
#include "runtime/inspect/layers/layer_tree.h"
#include "runtime/inspect/made_up_inputs.h"
#include "runtime/inspect/model_summary.h"
#include "runtime/inspect/plan_description.h"
#include "runtime/inspect/profile.h"
#include "runtime/training/minimize.h"

namespace graphrun::cli {

// Each is one object and a newline. Text from the graph is Escaped(), so it is always UTF-8.

std::string ShapesJson(const std::vector<ListedTensor>& tensors);

// `profile` may be null.
std::string BenchJson(const Timings& timings, int threads, const Feeds& made_up,
                      const Profile* profile, const std::vector<Deviation>& deviations);

// In the Trace Event format, which Perfetto and Chrome read.
std::string TraceJson(const Profile& profile);

std::string PlanJson(const PlanDescription& plan);

std::string CheckJson(const std::vector<GradientCheck>& checks, const Feeds& made_up);

// `output` is the tensor that an added loss compares with the labels.
std::string TrainingJson(const TrainingGraph& training, const std::string& output,
                         const std::string& command);

// Each row is a key and its value, escaped already.
std::string PairsJson(const std::vector<std::vector<std::string>>& rows);

// `command` is empty where there is none.
std::string InspectJson(const Model& model, const GraphView& view, const ModelSummary& summary,
                        const LayerTree& layers, const std::string& command);

std::string OpChangesJson(const compat::OpChanges& changes);

std::string OpsJson(const std::vector<compat::OpDescription>& ops);

std::string FindingsJson(const compat::Findings& findings);

std::string VerdictsJson(const std::vector<compat::Verdict>& verdicts);

}  // namespace graphrun::cli

#endif  // GRAPHRUN_CLI_JSON_REPORTS_H_
