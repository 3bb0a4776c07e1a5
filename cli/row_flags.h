// The flags of the commands that read rows from files.
#ifndef GRAPHRUN_CLI_ROW_FLAGS_H_
#define GRAPHRUN_CLI_ROW_FLAGS_H_

#include "cli/command.h"
#include "cli/command_files.h"
#include "runtime/scoring/batch_reader.h"

namespace graphrun::cli {

// --column, --default, --input-format, and those that prepare pictures.
void AddRowFlags(FlagSet& set, FeedOptions& options);

// Standard input counts as the file that it is, if it is one.
void AddRowFiles(const InputPaths& paths, CommandFiles& files);

}  // namespace graphrun::cli

#endif  // GRAPHRUN_CLI_ROW_FLAGS_H_
