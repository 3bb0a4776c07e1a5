#include "runtime/training/resume_point.h"

#include <unistd.h>

#include <filesystem>

#include "runtime/io/checkpoint/checkpoint.h"
#include "runtime/io/file_system.h"

namespace graphrun {
namespace {

constexpr char kResumePrefix[] = "state";

void AddTensor(std::string name, const Tensor& value, std::vector<SavedSlice>& slices) {
  slices.push_back({std::move(name), TensorSlice(value.shape()), value});
}

void AddWords(std::string name, const std::vector<tstring>& words,
              std::vector<SavedSlice>& slices) {
  AddTensor(std::move(name), Tensor::FromValues<tstring>({std::ssize(words)}, words), slices);
}

void AddState(const std::string& name, const SavedState& state, std::vector<SavedSlice>& slices) {
  std::vector<tstring> keys;
  for (const auto& [key, tensors] : state) {
    for (size_t i = 0; i < tensors.size(); ++i) {
      AddTensor(StrCat(name, "/", keys.size() / 3, "/", i), tensors[i], slices);
    }
    keys.insert(keys.end(), {std::get<0>(key), std::get<1>(key), std::get<2>(key)});
  }
  AddWords(name, keys, slices);
}

// They come in whole groups of `group`.
template <typename T>
StatusOr<std::vector<T>> ReadElements(const Checkpoint& file, const std::string& name,
                                      DataType dtype, int64_t group = 1) {
  TF_ASSIGN_OR_RETURN(const Tensor tensor, file.Read(name));
  if (tensor.dtype() != dtype || tensor.NumElements() % group != 0) {
    return errors::DataLoss("its '", name, "' is ", tensor.dtype(), " ", tensor.shape());
  }
  return std::vector<T>(tensor.values<T>().begin(), tensor.values<T>().end());
}

StatusOr<SavedState> ReadState(const Checkpoint& file, const std::string& name) {
  TF_ASSIGN_OR_RETURN(const auto keys, ReadElements<tstring>(file, name, DT_STRING, 3));
  SavedState state;
  for (size_t i = 0; i < keys.size(); i += 3) {
    std::vector<Tensor>& tensors = state[{keys[i], keys[i + 1], keys[i + 2]}];
    const auto next = [&] { return StrCat(name, "/", i / 3, "/", tensors.size()); };
    while (file.entries.contains(next())) {
      TF_ASSIGN_OR_RETURN(const Tensor mapped, file.Read(next()));
      TF_ASSIGN_OR_RETURN(tensors.emplace_back(), mapped.DeepCopy());
    }
  }
  return state;
}

StatusOr<ResumePoint> ParseResumePoint(const std::string& prefix) {
  TF_ASSIGN_OR_RETURN(const Checkpoint file, Checkpoint::Open(prefix));
  ResumePoint point;
  TF_ASSIGN_OR_RETURN(const auto job, ReadElements<tstring>(file, "job", DT_STRING, 2));
  for (size_t i = 0; i < job.size(); i += 2) point.job[job[i]] = job[i + 1];
  TF_ASSIGN_OR_RETURN(const auto step, ReadElements<int64>(file, "step", DT_INT64));
  if (step.size() != 1 || step[0] < 0) return errors::DataLoss("it has no count of steps");
  point.step = step[0];
  TF_ASSIGN_OR_RETURN(point.sums, ReadElements<double>(file, "sums", DT_DOUBLE));
  TF_ASSIGN_OR_RETURN(point.training, ReadState(file, "training"));
  TF_ASSIGN_OR_RETURN(point.initial, ReadState(file, "initial"));
  return point;
}

}  // namespace

std::string ResumeFolderFor(const std::string& out) {
  const std::string path = out.substr(0, out.find_last_not_of('/') + 1);
  const bool has_name = NameOf(path) != "." && NameOf(path) != "..";
  std::error_code error;
  return (has_name ? path : std::filesystem::canonical(path, error).string()) + ".resume";
}

StatusOr<std::optional<ResumePoint>> ReadResumePoint(const std::string& folder) {
  const std::string prefix = JoinPath(folder, kResumePrefix);
  if (!IsFile(prefix + ".index")) return std::nullopt;
  StatusOr<ResumePoint> point = ParseResumePoint(prefix);
  TF_RETURN_IF_ERROR(errors::WithContext(point.status(), "cannot resume from '", folder, "'"));
  return *std::move(point);
}

Status WriteResumePoint(const std::string& folder, const ResumePoint& point) {
  std::vector<tstring> job;
  for (const auto& [key, value] : point.job) job.insert(job.end(), {key, value});
  std::vector<SavedSlice> slices;
  AddWords("job", job, slices);
  AddTensor("step", Tensor::Scalar<int64>(point.step), slices);
  AddTensor("sums", Tensor::FromValues<double>({std::ssize(point.sums)}, point.sums), slices);
  AddState("training", point.training, slices);
  AddState("initial", point.initial, slices);
  return WriteCheckpoint(JoinPath(folder, kResumePrefix), slices, {.writable = {"/"}});
}

// The index goes first, since it is what says that there is a point.
void RemoveResumePoint(const std::string& folder) {
  const std::string prefix = JoinPath(folder, kResumePrefix);
  for (const std::string& file :
       {prefix + ".index", ShardName(prefix + ".data", 0, 1), ShardName(prefix + ".data", 0, 2)}) {
    unlink(file.c_str());
  }
  rmdir(folder.c_str());
}

}  // namespace graphrun
