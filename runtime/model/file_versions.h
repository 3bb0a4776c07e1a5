// Notices that the files which a session is made from are no longer those of the loaded model.
#ifndef GRAPHRUN_RUNTIME_MODEL_FILE_VERSIONS_H_
#define GRAPHRUN_RUNTIME_MODEL_FILE_VERSIONS_H_

#include "runtime/model/model.h"

namespace graphrun {

// For Model::file_versions, as the files are now.
std::map<std::string, std::string> VersionsOfFiles(const Model& model);

// A checkpoint or an asset that the caller has put into the model itself is not checked.
Status CheckFilesAreUnchanged(const Model& model);

// Fails if the graph's file or an asset has changed, or is gone.
Status CheckFilesCanBeCopied(const Model& model);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_MODEL_FILE_VERSIONS_H_
