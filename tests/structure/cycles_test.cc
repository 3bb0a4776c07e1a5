// No module depends on itself by way of others. A C++ module is a header with the source of its
// name.
#include <gtest/gtest.h>

#include <filesystem>
#include <regex>
#include <set>

#include "tests/structure/includes.h"
#include "tests/support/scratch_folder.h"

namespace graphrun::test {
namespace {

using Modules = std::set<std::string>;
using Dependencies = std::map<std::string, Modules>;

Modules ReachedFrom(const Dependencies& dependencies, const std::string& start) {
  Modules reached;
  for (std::vector pending = {start}; !pending.empty();) {
    const auto found = dependencies.find(pending.back());
    pending.pop_back();
    if (found == dependencies.end()) continue;
    for (const std::string& next : found->second) {
      if (next != found->first && reached.insert(next).second) pending.push_back(next);
    }
  }
  return reached;
}

Modules ModulesOnCycles(const Dependencies& dependencies) {
  Modules found;
  for (const auto& [name, direct] : dependencies) {
    if (ReachedFrom(dependencies, name).contains(name)) found.insert(name);
  }
  return found;
}

std::string ModuleOfPath(const std::string& path) { return path.substr(0, path.rfind('.')); }

// The includes that close a cycle on purpose, from the first module to the second.
constexpr std::pair<const char*, const char*> kAllowedIncludes[] = {
    // A helper takes the types that its caller's header declares.
    {"runtime/executor/caller_buffers", "runtime/executor/session"},
    {"runtime/executor/prepared_call", "runtime/executor/session"},
    {"runtime/gradients/backprop", "runtime/gradients/gradients"},
    {"runtime/graph/forgiven_faults", "runtime/graph/import"},
    {"runtime/graph/function_library", "runtime/graph/import"},
    {"runtime/graph/graph_inference", "runtime/graph/infer_shapes"},
    {"runtime/io/checkpoint/formats", "runtime/io/checkpoint/checkpoint"},
    {"runtime/io/text_feed", "runtime/io/feed_source"},
    {"runtime/model/file_versions", "runtime/model/model"},
    {"runtime/model/meta_graph", "runtime/model/model"},
    {"runtime/model/savers", "runtime/model/model"},
    {"runtime/passes/inline_calls", "runtime/passes/passes"},
    {"runtime/registry/pending_registrations", "runtime/registry/custom_type"},
    {"runtime/registry/pending_registrations", "runtime/registry/kernel_registry"},
    // A function has a graph as its body, and a graph calls functions.
    {"runtime/gradients/backprop", "runtime/gradients/custom_gradients"},
    {"runtime/gradients/backprop", "runtime/gradients/function_gradients"},
    {"runtime/gradients/prepare", "runtime/gradients/function_gradients"},
    {"runtime/graph/dependencies", "runtime/graph/function_library"},
    {"runtime/graph/function_library", "runtime/graph/import_function"},
    {"runtime/graph/function_library", "runtime/graph/saved_gradients"},
};

TEST(CyclesTest, IncludesFormNoneButTheAllowed) {
  Dependencies includes;
  for (const auto& [file, headers] :
       IncludesBelow({"runtime", "ops", "kernels", "compat", "cli", "bindings/c"})) {
    for (const std::string& header : headers)
      includes[ModuleOfPath(file)].insert(ModuleOfPath(header));
  }
  for (const auto& [from, to] : kAllowedIncludes) includes[from].erase(to);
  EXPECT_EQ(ModulesOnCycles(includes), Modules());
}

// Also those within functions, and those that are spelled as a string.
Modules PythonImports(const std::string& source) {
  static const std::regex kDotted(R"((?:from |import |import_module\(")graphrun\.(\w+))");
  static const std::regex kListed(R"(from graphrun import ([\w, ]+))");
  static const std::regex kName(R"(\w+)");
  const auto matches = [](const std::string& text, const std::regex& pattern, int group) {
    return Modules(std::sregex_token_iterator(text.begin(), text.end(), pattern, group), {});
  };
  Modules imports = matches(source, kDotted, 1);
  for (const std::string& list : matches(source, kListed, 1))
    imports.merge(matches(list, kName, 0));
  return imports;
}

TEST(CyclesTest, PythonImportsFormNone) {
  Dependencies imports;
  for (const auto& entry :
       std::filesystem::directory_iterator(SourcePath("bindings/python/graphrun"))) {
    if (entry.path().extension() != ".py") continue;
    imports[entry.path().stem()] = PythonImports(ReadFile(entry.path()));
  }
  ASSERT_TRUE(imports.at("ops").contains("_functions"));
  EXPECT_EQ(ModulesOnCycles(imports), Modules());
}

TEST(CyclesTest, TheChecksFindWhatTheyShould) {
  EXPECT_EQ(ModulesOnCycles({{"a", {"a", "b"}}, {"b", {"c"}}, {"c", {"b", "d"}}}),
            Modules({"b", "c"}));
  EXPECT_EQ(PythonImports("from graphrun import a, b\nfrom graphrun.c import x\n"
                          "import_module(\"graphrun.d\")\nimport os"),
            Modules({"a", "b", "c", "d"}));
}

}  // namespace
}  // namespace graphrun::test
