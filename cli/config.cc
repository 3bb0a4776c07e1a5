// graphrun config
#include <filesystem>

#include "cli/commands.h"
#include "cli/console.h"
#include "cli/library_folder.h"
#include "cli/model.h"
#include "runtime/io/escape.h"

namespace graphrun::cli {
namespace {

namespace fs = std::filesystem;

constexpr char kConfigFooter[] =
    R"(The flags are those of this graphrun, whether it is installed or in its build folder. They also
serve for a program that embeds it.

Examples:
  g++ -shared -fPIC -O2 op.cc -o op.so $(graphrun config --cflags --libs)
  nvcc -c op.cu.cc $(graphrun config --cflags) -D GOOGLE_CUDA=1 -x cu -Xcompiler -fPIC)";

struct ConfigFlags {
  bool cflags = false;
  bool libs = false;
  std::vector<std::string> plugins;
};

// Quotes are a last resort, since a shell keeps them in the words of $(...).
std::string FolderWord(const std::string& folder) {
  if (folder.find_first_of(" \t\n") == std::string::npos) return folder;
  ReportNote(StrCat("'", folder,
                    "' has a space, so a shell needs: eval \"g++ ... $(graphrun config ...)\""));
  return ShellWord(folder);
}

StatusOr<std::string> IncludeFlags(const fs::path& library_folder) {
  std::error_code absent;
  if (fs::equivalent(library_folder, GRAPHRUN_BINARY_DIR, absent)) {
    const std::string source = FolderWord(GRAPHRUN_SOURCE_DIR);
    return StrCat("-I", source, " -I", source, "/include");
  }
  const fs::path headers = (library_folder / GRAPHRUN_LIB_TO_INCLUDE).lexically_normal();
  if (fs::exists(headers / "graphrun.h", absent)) return StrCat("-I", FolderWord(headers));
  return errors::NotFound("graphrun's headers are not installed in '", headers.string(), "'");
}

Status DoConfig(const ConfigFlags& flags) {
  if (!flags.cflags && !flags.libs) return UsageError("give --cflags, --libs or both");
  TF_RETURN_IF_ERROR(LoadPlugins(flags.plugins));
  const fs::path folder = LibraryFolder();
  std::vector<std::string> parts;
  if (flags.cflags) {
    TF_ASSIGN_OR_RETURN(const std::string includes, IncludeFlags(folder));
    parts.push_back(StrCat("-std=c++17 ", includes, GRAPHRUN_DEPENDENCY_CFLAGS));
  }
  if (flags.libs) {
    const std::string word = FolderWord(folder);
    // A plugin's own classes in namespace tensorflow must not give way to a real TensorFlow's.
    parts.push_back(StrCat("-L", word, " -Wl,-rpath,", word, " -Wl,-Bsymbolic -lgraphrun ",
                           GRAPHRUN_DEPENDENCY_LIBS));
  }
  return Print(StrJoin(parts, " ") + "\n");
}

void DeclareConfig(FlagSet& set, ConfigFlags& flags) {
  set.Switch("--cflags", flags.cflags, "Print the flags for compiling, with g++ or nvcc");
  set.Switch("--libs", flags.libs, "Print the flags for linking, with g++");
  set.Repeated("--plugin", "LIB.so", flags.plugins, "Check that this plugin loads");
}

}  // namespace

const Command kConfig = {"config", "Print the flags that build a plugin", kConfigFooter,
                         Bind<ConfigFlags, DeclareConfig, DoConfig>};

}  // namespace graphrun::cli
