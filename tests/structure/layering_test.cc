// Each folder includes only the folders above it.
#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>

#include "tests/structure/includes.h"
#include "tests/support/scratch_folder.h"

namespace graphrun::test {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kLayers[] = {"graphrun/proto/",
                                        "runtime/core/",
                                        "runtime/registry/",
                                        "runtime/io/",
                                        "runtime/graph/",
                                        "runtime/releases/",
                                        "ops/",
                                        "kernels/",
                                        "runtime/passes/",
                                        "runtime/gradients/",
                                        "runtime/executor/",
                                        "runtime/model/",
                                        "runtime/interactive/",
                                        "runtime/inspect/",
                                        "runtime/scoring/",
                                        "runtime/training/",
                                        "compat/",
                                        "cli/",
                                        "bindings/c/",
                                        "modules/"};

// The end of kLayers for a path that is in none.
const std::string_view* LayerOf(std::string_view path) {
  return std::ranges::find_if(kLayers,
                              [&](std::string_view layer) { return path.starts_with(layer); });
}

bool MayInclude(std::string_view file, std::string_view header) {
  if (LayerOf(file) == std::end(kLayers) || header.find("..") != std::string_view::npos) {
    return false;
  }
  if (header == "graphrun_plugin.h") return file.starts_with("modules/");
  if (LayerOf(header) == std::end(kLayers)) {
    const bool is_ours =
        fs::exists(SourcePath(header)) || fs::exists(fs::path(SourcePath("include")) / header);
    return !is_ours;
  }
  // The runtime reaches ops and kernels through the registries only.
  const bool is_op_code = header.starts_with("ops/") || header.starts_with("kernels/");
  if (file.starts_with("runtime/") && is_op_code) return false;
  return LayerOf(header) <= LayerOf(file);
}

TEST(LayeringTest, EachFolderIncludesOnlyThoseAboveIt) {
  int checked = 0;
  for (const auto& [file, headers] :
       IncludesBelow({"runtime", "ops", "kernels", "compat", "cli", "bindings/c", "modules"})) {
    for (const std::string& header : headers) {
      EXPECT_TRUE(MayInclude(file, header)) << file << " includes " << header;
      ++checked;
    }
  }
  EXPECT_GT(checked, 0);
}

TEST(LayeringTest, TheRuleRefusesWhatItShould) {
  EXPECT_TRUE(MayInclude("kernels/a.cc", "ops/a.h"));
  EXPECT_TRUE(MayInclude("runtime/core/a.cc", "absl/types/span.h"));
  EXPECT_FALSE(MayInclude("ops/a.cc", "kernels/a.h"));
  EXPECT_FALSE(MayInclude("runtime/core/a.cc", "runtime/io/a.h"));
  EXPECT_FALSE(MayInclude("runtime/core/a.cc", "../io/a.h"));
  EXPECT_FALSE(MayInclude("runtime/passes/a.cc", "ops/a.h"));
  EXPECT_FALSE(MayInclude("runtime/executor/a.cc", "kernels/cpu/a.h"));
  EXPECT_FALSE(MayInclude("runtime/inspect/a.cc", "ops/a.h"));
  EXPECT_FALSE(MayInclude("cli/a.cc", "tests/support/scratch_folder.h"));
  EXPECT_FALSE(MayInclude("runtime/unlisted/a.cc", "vector"));
}

}  // namespace
}  // namespace graphrun::test
