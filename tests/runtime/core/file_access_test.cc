#include "runtime/core/file_access.h"

#include <gtest/gtest.h>

#include <filesystem>

#include "tests/support/scratch_folder.h"
#include "tests/support/test_tensors.h"

namespace graphrun::test {
namespace {

TEST(FileAccess, AllowsNothingByDefault) {
  EXPECT_ERROR(FileAccess().CheckRead("words.txt"), PermissionDenied, "--allow-read");
  EXPECT_ERROR(FileAccess().CheckWrite("words.txt"), PermissionDenied, "--allow-write");
}

TEST(FileAccess, AllowsWhatIsBelowAFolder) {
  const ScratchFolder folder;
  const FileAccess access{.readable = {folder.PathOf("model/")},
                          .writable = {folder.PathOf("out")}};
  EXPECT_OK(access.CheckRead(folder.PathOf("model/assets/words.txt")));
  EXPECT_OK(access.CheckRead(folder.PathOf("out/a")));
  EXPECT_OK(access.CheckWrite(folder.PathOf("out")));
  EXPECT_ERROR(access.CheckWrite(folder.PathOf("model/a")), PermissionDenied, "may not write");
  EXPECT_ERROR(access.CheckRead(folder.PathOf("model2/a")), PermissionDenied, "model2/a");
  EXPECT_ERROR(access.CheckRead(folder.PathOf("model/../a")), PermissionDenied, "may not read");
  EXPECT_ERROR(access.CheckRead(""), PermissionDenied, "may not read");
}

TEST(FileAccess, FollowsLinks) {
  const ScratchFolder folder;
  std::filesystem::create_directory(folder.PathOf("model"));
  std::filesystem::create_directory(folder.PathOf("elsewhere"));
  std::filesystem::create_directory_symlink(folder.PathOf("elsewhere"),
                                            folder.PathOf("model/link"));
  const FileAccess access{.readable = {folder.PathOf("model")}};
  EXPECT_ERROR(access.CheckRead(folder.PathOf("model/link/a")), PermissionDenied, "may not read");
  EXPECT_ERROR(access.CheckRead(folder.PathOf("model/absent/../link/a")), PermissionDenied,
               "may not read");
}

}  // namespace
}  // namespace graphrun::test
