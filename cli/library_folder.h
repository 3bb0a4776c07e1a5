// Finds the libraries that belong to this command line, which need not have loaded any of them.
#ifndef GRAPHRUN_CLI_LIBRARY_FOLDER_H_
#define GRAPHRUN_CLI_LIBRARY_FOLDER_H_

#include <string>

namespace graphrun::cli {

// The program's own folder if the libraries are there, as in a build. Else where they are
// installed.
std::string LibraryFolder();

}  // namespace graphrun::cli

#endif  // GRAPHRUN_CLI_LIBRARY_FOLDER_H_
