#include "compat/convert.h"

#include "compat/check.h"
#include "compat/model_document.h"
#include "compat/upgrade.h"
#include "runtime/io/atomic_write.h"
#include "runtime/io/file_system.h"
#include "runtime/io/staged_folder.h"
#include "runtime/model/locate.h"

namespace graphrun::compat {
namespace {

using Encoding = GraphFile::Encoding;

struct Destination {
  std::string path;
  Encoding encoding;
  bool is_folder = false;
};

StatusOr<Destination> ChooseDestination(const std::string& input, const ModelDocument& document,
                                        const ConvertOptions& options) {
  if (!options.out) {
    if (!IsFile(input)) return errors::InvalidArgument("'", input, "' is not a file to replace");
    return Destination{input, options.encoding.value_or(document.encoding())};
  }
  const std::string& out = *options.out;
  const bool is_text = HasTextExtension(out);
  const bool names_file = is_text || out.ends_with(".pb") || out.starts_with("/dev/");
  const bool is_folder = document.format() == GraphFile::Format::kSavedModel && !names_file;
  if (IsFile(input) && IsWithin(out, is_folder ? FolderOf(input) : input)) {
    return errors::InvalidArgument("'", out,
                                   is_folder ? "' is within the model's folder" : "' is the input",
                                   "; give another, or --in-place to replace the model");
  }
  const Encoding by_name = is_text ? Encoding::kText : Encoding::kBinary;
  return Destination{out, options.encoding.value_or(is_folder ? document.encoding() : by_name),
                     is_folder};
}

Status SettleUnknownFields(ModelDocument& document, Encoding encoding, bool drops,
                           Findings& findings) {
  if (document.skipped_text()) {
    findings.Add(Severity::kWarning, "unknown-field",
                 "dropped the fields that graphrun does not know");
  }
  if (encoding == Encoding::kBinary && !drops) return OkStatus();
  const std::vector<std::string> unknown = document.UnknownFields();
  if (unknown.empty()) return OkStatus();
  if (!drops) {
    return errors::FailedPrecondition("text has no name for ", StrJoin(unknown, ", "),
                                      "; --drop-unknown converts the model without such fields");
  }
  document.DiscardUnknownFields();
  findings.Add(Severity::kWarning, "unknown-field", "dropped " + StrJoin(unknown, ", "));
  return OkStatus();
}

// Adds what keeps `graph` from loading in `target`.
Status FindObstacles(const proto::GraphDef& graph, const OpSet& target, Findings& findings) {
  TF_ASSIGN_OR_RETURN(std::string bytes, EncodeBinary(graph));
  TF_ASSIGN_OR_RETURN(const GraphFile file, GraphFile::Parse(std::move(bytes)));
  Findings found;
  TF_RETURN_IF_ERROR(CheckGraph(file, {}, {.against = target}, found));
  for (const Finding& finding : found.Sorted()) {
    if (finding.severity == Severity::kNote) continue;
    findings.Add(finding.severity, finding.kind, finding.message);
    for (const std::string& node : finding.nodes)
      findings.Add(finding.severity, finding.kind, finding.message, node);
  }
  return OkStatus();
}

// The folder gets all else that is beside the SavedModel's file.
Status WriteSavedModel(const std::string& input, const Destination& destination,
                       std::string_view bytes) {
  const std::string source = FolderOf(input);
  if (!IsFile(input) || !NameOf(input).starts_with("saved_model.pb")) {
    return errors::InvalidArgument("'", input,
                                   "' is not the saved_model.pb of a folder, so there is no "
                                   "folder to copy; give --out a name that ends in .pb or .pbtxt");
  }
  return WriteFolderAtomically(destination.path, [&](const std::string& folder) {
    for (const std::string& name : ListFolder(source)) {
      if (name == "saved_model.pb" || name == "saved_model.pbtxt") continue;
      TF_RETURN_IF_ERROR(CopyPath(JoinPath(source, name), JoinPath(folder, name)));
    }
    const bool is_text = destination.encoding == Encoding::kText;
    return WriteFileAtomically(JoinPath(folder, is_text ? "saved_model.pbtxt" : "saved_model.pb"),
                               {bytes});
  });
}

}  // namespace

StatusOr<Findings> ConvertModel(const std::string& path, const ConvertOptions& options) {
  TF_ASSIGN_OR_RETURN(const ModelLocation location, LocateModel(path));
  TF_ASSIGN_OR_RETURN(ModelDocument document,
                      ModelDocument::Read(location.file, options.drops_unknown));
  TF_ASSIGN_OR_RETURN(const Destination destination,
                      ChooseDestination(location.file, document, options));

  Findings findings;
  TF_RETURN_IF_ERROR(
      SettleUnknownFields(document, destination.encoding, options.drops_unknown, findings));
  for (proto::MetaGraphDef& graph : document.graphs()) {
    if (options.upgrade) {
      const Status status = UpgradeGraph(graph, options.ignores_unknown_attrs, findings);
      TF_RETURN_IF_ERROR(errors::WithContext(status, "'", path, "'"));
    }
    if (!options.target) continue;
    TF_RETURN_IF_ERROR(DowngradeGraph(graph, *options.target, findings));
    TF_RETURN_IF_ERROR(FindObstacles(graph.graph_def(), *options.target, findings));
  }

  TF_ASSIGN_OR_RETURN(const std::string bytes, document.Encode(destination.encoding));
  TF_RETURN_IF_ERROR(destination.is_folder ? WriteSavedModel(location.file, destination, bytes)
                                           : WriteFileAtomically(destination.path, {bytes}));
  if (options.out && !destination.is_folder && document.format() != GraphFile::Format::kGraphDef) {
    findings.Add(Severity::kNote, "files",
                 "wrote the graph's file alone; any checkpoint and assets stay where they are");
  }
  return findings;
}

}  // namespace graphrun::compat
