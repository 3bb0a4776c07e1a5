#include "compat/op_set.h"

#include <dlfcn.h>
#include <google/protobuf/text_format.h>

#include <climits>
#include <mutex>

#include "absl/strings/ascii.h"
#include "compat/model_document.h"
#include "compat/signatures.h"
#include "graphrun/proto/meta_graph.pb.h"
#include "runtime/core/text_proto.h"
#include "runtime/graph/export_op_def.h"
#include "runtime/graph/names.h"
#include "runtime/io/atomic_write.h"
#include "runtime/io/file_system.h"
#include "runtime/io/graph_file.h"
#include "runtime/io/model_kind.h"
#include "runtime/io/plain_file.h"
#include "runtime/model/locate.h"
#include "runtime/registry/plugin_checks.h"

namespace graphrun::compat {
namespace {

StatusOr<OpSet> OpsOfBuilders(const std::vector<OpDefBuilder>& builders) {
  OpSet ops;
  for (const OpDefBuilder& builder : builders) {
    TF_ASSIGN_OR_RETURN(const RegisteredOp op, builder.Finalize());
    if (ops.Find(op.def.name) != nullptr) {
      return errors::AlreadyExists(builder, " is registered twice");
    }
    TF_ASSIGN_OR_RETURN(const proto::OpDef def, OpDefToProto(op.def));
    if (!op.is_internal) ops.Add(def);
  }
  return ops;
}

// A library registers its ops only when it is first opened, so the result is kept.
StatusOr<OpSet> ReadPluginOps(const std::string& path) {
  static std::mutex mutex;
  static auto* const results = new std::map<void*, StatusOr<OpSet>>;
  const std::lock_guard lock(mutex);

  const std::string file = path.starts_with('/') ? path : "./" + path;
  if (void* const open = dlopen(file.c_str(), RTLD_NOW | RTLD_NOLOAD)) {
    if (const auto found = results->find(open); found != results->end()) return found->second;
    return errors::InvalidArgument("it is loaded as a plugin too; name it only once");
  }
  TF_ASSIGN_OR_RETURN(const SharedObject binary, ReadSharedObject(path));
  TF_RETURN_IF_ERROR(CheckPluginBinary(binary));
  PendingRegistrations pending;
  PendingRegistrations::Current() = &pending;
  void* const library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  PendingRegistrations::Current() = nullptr;
  if (library == nullptr) return errors::InvalidArgument("cannot load the plugin: ", dlerror());
  return (*results)[library] = OpsOfBuilders(pending.ops);
}

StatusOr<OpSet> OpsOfProducer(const std::vector<GraphFile>& graphs) {
  OpSet ops;
  ops.is_complete = false;
  for (const GraphFile& graph : graphs) {
    if (graph.meta_graph() == nullptr) break;
    ops.graph_version = graph.def().versions().producer();
    for (const proto::OpDef& op : graph.meta_graph()->meta_info_def().stripped_op_list().op()) {
      if (ops.Find(op.name()) == nullptr) ops.Add(op);
    }
  }
  if (!ops.by_name().empty()) return ops;
  return errors::InvalidArgument(
      "the model does not carry its producer's op list, as a MetaGraph or SavedModel may");
}

// The nodes of a GraphDef can pass for ops, but then their op is not a whole argument.
bool IsPlausibleOpList(const proto::OpList& list) {
  const auto is_named = [](const auto& item) { return !item.name().empty(); };
  const auto is_plausible = [&](const proto::OpDef& op) {
    return is_named(op) && std::ranges::all_of(op.input_arg(), is_named);
  };
  return list.op_size() > 0 && std::ranges::all_of(list.op(), is_plausible);
}

StatusOr<OpSet> ParseOpList(std::string_view bytes) {
  if (bytes.empty()) return errors::InvalidArgument("the file is empty");
  proto::OpList list;
  if (!LooksLikeMetaGraph(bytes) && !LooksLikeSavedModel(bytes) && bytes.size() <= INT_MAX &&
      list.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())) &&
      IsPlausibleOpList(list)) {
    return OpSet(list);
  }
  if (!LooksLikeText(bytes)) return errors::InvalidArgument("not an OpList, or a damaged one");
  const std::optional<TextProtoError> error = ParseTextProto(bytes, &list);
  if (!error) return OpSet(list);
  return errors::InvalidArgument("not an OpList in text format: line ", error->line, ", column ",
                                 error->column, ": ", error->message);
}

StatusOr<OpSet> OpsOfFile(const std::string& path, std::string_view bytes) {
  if (bytes.starts_with("\177ELF")) return ReadPluginOps(path);
  StatusOr<OpSet> list = ParseOpList(bytes);
  if (list.ok() || !IsFile(path)) return list;
  const StatusOr<std::vector<GraphFile>> graphs = GraphFile::ReadAll(path);
  return graphs.ok() ? OpsOfProducer(*graphs) : list;
}

}  // namespace

OpSet::OpSet(const proto::OpList& list) {
  for (const proto::OpDef& op : list.op()) Add(op);
}

StatusOr<OpSet> OpSet::Registered() {
  OpSet ops;
  ops.is_complete = false;
  ops.graph_version = kGraphDefVersion;
  for (const std::string& name : RegisteredOpNames()) {
    TF_ASSIGN_OR_RETURN(const RegisteredOp* op, FindOp(name));
    if (op->is_internal) continue;
    TF_ASSIGN_OR_RETURN(const proto::OpDef def, OpDefToProto(op->def));
    ops.Add(def);
  }
  return ops;
}

StatusOr<OpSet> OpSet::Read(const std::string& path) {
  ModelLocation location{path};
  if (IsFolder(path)) {
    TF_ASSIGN_OR_RETURN(location, LocateModel(path));
  }
  TF_ASSIGN_OR_RETURN(const std::string file, ReadPlainFile(location.file));
  StatusOr<OpSet> ops = OpsOfFile(location.file, file);
  TF_RETURN_IF_ERROR(errors::WithContext(ops.status(), "'", path, "'"));
  return ops;
}

StatusOr<OpSet> OpSet::ReadList(const std::string& path) {
  TF_ASSIGN_OR_RETURN(const std::string file, ReadPlainFile(path));
  StatusOr<OpSet> ops = ParseOpList(file);
  TF_RETURN_IF_ERROR(errors::WithContext(ops.status(), "'", path, "'"));
  return ops;
}

void OpSet::Add(const proto::OpDef& op) {
  by_name_[op.name()].push_back(std::make_shared<const proto::OpDef>(op));
}

const proto::OpDef* OpSet::Find(std::string_view name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? nullptr : found->second.back().get();
}

StatusOr<OpSet> OpSet::Select(const std::vector<std::string>& names) const {
  OpSet chosen;
  for (const std::string& name : names) {
    if (const auto found = by_name_.find(name); found != by_name_.end()) {
      chosen.by_name_.insert(*found);
      continue;
    }
    std::vector<std::string_view> known;
    for (const auto& [other, versions] : by_name_) known.push_back(other);
    const std::vector<std::string_view> similar = SimilarNames(name, known);
    return errors::NotFound(
        "there is no op '", name, "'",
        similar.empty() ? "" : StrCat("; did you mean ", StrJoin(similar, " or "), "?"));
  }
  return chosen;
}

Status OpSet::Write(const std::string& path) const {
  google::protobuf::TextFormat::Printer printer;
  printer.SetSingleLineMode(true);
  printer.SetUseShortRepeatedPrimitives(true);
  const bool is_text = HasTextExtension(path);
  std::string bytes = is_text ? "# An OpList, with the versions of each op oldest first.\n" : "";
  for (const auto& [name, versions] : by_name_) {
    for (const auto& version : versions) {
      proto::OpList entry;
      *entry.add_op() = *version;
      if (is_text) {
        std::string line;
        if (!printer.PrintToString(entry, &line))
          return errors::Internal("cannot print the op ", name);
        absl::StripTrailingAsciiWhitespace(&line);
        StrAppend(&bytes, line, "\n");
      } else {
        bytes += entry.SerializeAsString();
      }
    }
  }
  return WriteFileAtomically(path, {bytes});
}

}  // namespace graphrun::compat
