// Runs what a case describes, for those who record it and those who verify it.
#ifndef GRAPHRUN_COMPAT_CASE_RUNNER_H_
#define GRAPHRUN_COMPAT_CASE_RUNNER_H_

#include <map>
#include <string>
#include <vector>

#include "compat/case_file.h"
#include "compat/diff/report.h"
#include "runtime/graph/infer_shapes.h"
#include "runtime/model/model.h"

namespace graphrun::compat {

// The case must outlive it. Each method starts from a newly restored session.
class CaseRunner {
 public:
  static StatusOr<CaseRunner> Load(const Case& spec, const std::string& folder,
                                   const SessionOptions& session, const RunOptions& run);

  // The same case on another model, in which its names stand for their counterparts.
  StatusOr<CaseRunner> WithModel(const std::string& path) const;

  // Holds the model at `path` against the case's own, on the case's feeds.
  StatusOr<DiffReport> DiffWith(const std::string& path) const;

  const Graph& graph() const { return *model_.graph; }

  // A name is a tensor's own, or a key of the case's signature.
  StatusOr<Output> FindInput(const std::string& name) const;
  StatusOr<Output> FindOutput(const std::string& name) const;

  // These follow the order of the case's files.
  StatusOr<std::vector<Tensor>> Fetches() const;
  StatusOr<std::vector<Tensor>> Gradients() const;

 private:
  CaseRunner(const Case& spec, std::string folder, Model model, SessionOptions session,
             RunOptions run)
      : spec_(spec),
        folder_(std::move(folder)),
        model_(std::move(model)),
        session_(std::move(session)),
        run_(run) {}

  StatusOr<std::vector<std::pair<std::string, Tensor>>> ReadFeeds() const;
  StatusOr<std::vector<Tensor>> RunIn(Session& session,
                                      const std::vector<std::string>& fetches) const;

  const Case& spec_;
  std::string folder_;
  Model model_;
  SessionOptions session_;
  RunOptions run_;

  // From the case's names to those of tensors, where the model is not its own.
  std::map<std::string, std::string> renamed_inputs_;
  std::map<std::string, std::string> renamed_outputs_;
};

// Reads a .npy file of a case.
StatusOr<Tensor> ReadCaseArray(const std::string& folder, const std::string& file);

}  // namespace graphrun::compat

#endif  // GRAPHRUN_COMPAT_CASE_RUNNER_H_
