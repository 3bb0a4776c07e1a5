// Holds cmake/public_headers.txt against what the headers of include/ need.
#include <gtest/gtest.h>

#include <filesystem>
#include <set>
#include <sstream>

#include "tests/structure/includes.h"
#include "tests/support/scratch_folder.h"

namespace graphrun::test {
namespace {

std::set<std::string> ListedHeaders() {
  std::set<std::string> listed;
  std::istringstream lines(ReadFile(SourcePath("cmake/public_headers.txt")));
  for (std::string line; std::getline(lines, line);) {
    if (!line.empty() && !line.starts_with('#')) listed.insert(line);
  }
  return listed;
}

// Generated headers count, though they are not in the tree.
bool IsOursOutsideInclude(const std::string& header) {
  return header.starts_with("graphrun/proto/") || std::filesystem::exists(SourcePath(header));
}

TEST(PublicHeadersTest, TheListHasExactlyWhatTheInstalledHeadersInclude) {
  const std::set<std::string> listed = ListedHeaders();
  auto installed = IncludesBelow({"include"});
  for (const std::string& header : listed) installed[header] = IncludesOf(header);

  std::set<std::string> spare = listed;
  for (const auto& [file, headers] : installed) {
    for (const std::string& header : headers) {
      if (!IsOursOutsideInclude(header)) continue;
      EXPECT_TRUE(listed.contains(header))
          << file << " includes " << header << ", which is private";
      spare.erase(header);
    }
  }
  EXPECT_EQ(spare, std::set<std::string>());
}

TEST(PublicHeadersTest, TheServerUsesNoOthers) {
  const auto includes = IncludesBelow({"server"});
  ASSERT_FALSE(includes.empty());
  for (const auto& [file, headers] : includes) {
    for (const std::string& header : headers) {
      EXPECT_TRUE(header.starts_with("server/") || !IsOursOutsideInclude(header))
          << file << " includes " << header;
    }
  }
}

TEST(PublicHeadersTest, NoneShowsSlotsRunStateOrBufferPools) {
  const std::set<std::string> listed = ListedHeaders();
  ASSERT_FALSE(listed.empty());
  for (const std::string& header : listed) {
    const std::string text = ReadFile(SourcePath(header));
    for (const char* type : {"Slot", "InputBinding", "RunState", "BufferPool", "RefCell",
                             "KernelEnvironment", "ResourceStore", "PlanCompiler", "WeightCache"}) {
      EXPECT_EQ(text.find(type), std::string::npos) << header << " mentions " << type;
    }
  }
}

}  // namespace
}  // namespace graphrun::test
