#include <csignal>

#include "cli/command_line.h"
#include "cli/console.h"
#include "cli/library_folder.h"
#include "runtime/core/exceptions.h"
#include "runtime/registry/modules.h"

int main(int argc, char** argv) {
  // A write beyond the file size limit then fails like any other, and is cleaned up.
  std::signal(SIGXFSZ, SIG_IGN);
  graphrun::SetFolderOfModules(graphrun::cli::LibraryFolder);
  try {
    return graphrun::cli::RunCommandLine(argc, argv);
  } catch (...) {
    graphrun::cli::ReportError(graphrun::errors::FromCurrentException());
    return graphrun::cli::kFailed;
  }
}
