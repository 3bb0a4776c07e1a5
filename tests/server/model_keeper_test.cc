// Which versions are served, as folders and the configuration change.
#include "server/models/model_keeper.h"

#include <google/protobuf/text_format.h>

#include <filesystem>

#include "tests/server/server_fixture.h"
#include "tests/support/node_text.h"

namespace graphrun::server {
namespace {

namespace fs = std::filesystem;

class ModelKeeperTest : public ::testing::Test {
 protected:
  ModelKeeperTest() { Restart({}); }

  void Restart(KeeperOptions options) {
    options.settling_time = {};
    keeper_.emplace(
        options,
        [this](const std::string& name, int64_t number, const std::string& path) {
          ++loads_;
          auto version = ModelVersion::Load(name, number, path, {}, Cancellation());
          if (during_load_) during_load_();
          return version;
        },
        &catalog_);
  }

  std::string PathOf(int version) const { return scratch_.PathOf(StrCat(version)); }
  void Add(int version) const { test::WriteServingModel(PathOf(version), version); }
  void AddBroken(int version) const {
    Add(version);
    fs::resize_file(PathOf(version) + "/saved_model.pbtxt", 1000);
  }

  Status Configure(const std::string& fields = "") {
    serving::ModelServerConfig config;
    EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(
        StrCat("model_config_list { config { name: 'm' base_path: '", scratch_.path(), "' ", fields,
               "} }"),
        &config));
    return keeper_->Configure(config);
  }

  // The numbers of the available versions.
  std::string Available() const {
    const std::shared_ptr<const Catalog> catalog = catalog_.Get();
    std::vector<int64_t> numbers;
    for (const auto& [number, version] : catalog->models.at("m").versions) {
      if (version.loaded) numbers.push_back(number);
    }
    return StrJoin(numbers, " ");
  }

  std::string AfterPoll() {
    keeper_->Poll();
    return Available();
  }

  StatusOr<std::shared_ptr<ModelVersion>> Find(const std::string& label = "") const {
    serving::ModelSpec spec;
    spec.set_name("m");
    if (!label.empty()) spec.set_version_label(label);
    return catalog_.Get()->Find(spec);
  }

  test::ScratchFolder scratch_;
  CurrentCatalog catalog_;
  std::optional<ModelKeeper> keeper_;
  int loads_ = 0;
  std::function<void()> during_load_;
};

TEST_F(ModelKeeperTest, TheOldVersionServesUntilTheNewOneIsLoadedAndIsThenFreed) {
  Add(9);
  ASSERT_TRUE(Configure().ok());
  const std::weak_ptr<ModelVersion> old = Find().value();
  Add(10);
  fs::create_directory(scratch_.PathOf("temp-11"));
  during_load_ = [this] { EXPECT_EQ(Find().value()->number(), 9); };
  EXPECT_EQ(AfterPoll(), "10");
  EXPECT_TRUE(old.expired());

  during_load_ = nullptr;
  fs::remove_all(PathOf(10));
  EXPECT_EQ(AfterPoll(), "9");
  fs::remove_all(PathOf(9));
  EXPECT_EQ(AfterPoll(), "9");
  EXPECT_EQ(loads_, 3);
}

TEST_F(ModelKeeperTest, ABrokenVersionReplacesNoneAndIsTriedAgainWhenItChanges) {
  Add(1);
  AddBroken(2);
  ASSERT_TRUE(Configure().ok());
  EXPECT_EQ(AfterPoll(), "1");
  EXPECT_EQ(loads_, 2);
  EXPECT_FALSE(catalog_.Get()->models.at("m").versions.at(2).status.ok());
  Add(2);
  EXPECT_EQ(AfterPoll(), "2");
  AddBroken(2);
  EXPECT_EQ(AfterPoll(), "2");
}

TEST_F(ModelKeeperTest, AnUnchangedOneIsTriedAsOftenAsAllowed) {
  Restart({.max_retries = 2, .retry_interval = {}});
  AddBroken(1);
  EXPECT_FALSE(Configure().ok());
  for (int i = 0; i < 5; ++i) EXPECT_EQ(AfterPoll(), "");
  EXPECT_EQ(loads_, 3);
  EXPECT_FALSE(catalog_.Get()->readiness.ok());
}

TEST_F(ModelKeeperTest, AHalfCopiedSavedModelIsNotServedAtAnyStage) {
  Add(1);
  ASSERT_TRUE(Configure().ok());
  const fs::path source = test::SourcePath("testdata/models/tf2");
  fs::create_directories(PathOf(2) + "/variables");
  EXPECT_EQ(AfterPoll(), "1");
  const std::string data = "variables/variables.data-00000-of-00001";
  for (const std::string file : {"saved_model.pb", "variables/variables.index", data.c_str()}) {
    fs::copy(source / file, PathOf(2) + "/" + file);
    if (file == data) fs::resize_file(PathOf(2) + "/" + data, 8);
    EXPECT_EQ(AfterPoll(), "1") << file;
  }
  fs::copy(source, PathOf(2), fs::copy_options::recursive | fs::copy_options::overwrite_existing);
  during_load_ = [this] { scratch_.Write("2/late", ""); };
  EXPECT_EQ(AfterPoll(), "1");
  during_load_ = nullptr;
  EXPECT_EQ(AfterPoll(), "2");
}

TEST_F(ModelKeeperTest, OneThatLacksAnOpIsNotServed) {
  Add(1);
  fs::create_directory(PathOf(2));
  scratch_.Write("2/frozen.pbtxt",
                 test::PlaceholderText("x", "[?]") + test::NodeText("y", "Unheard", {"x"}));
  ASSERT_TRUE(Configure().ok());
  EXPECT_EQ(Available(), "1");
  EXPECT_TRUE(test::Has(catalog_.Get()->models.at("m").versions.at(2).status.message(), "Unheard"));
}

TEST_F(ModelKeeperTest, FollowsEachPolicy) {
  for (const int version : {1, 2, 3}) Add(version);
  AddBroken(4);
  EXPECT_TRUE(Configure("model_version_policy { all {} }").ok());
  EXPECT_EQ(Available(), "3 2 1");
  EXPECT_TRUE(Configure("model_version_policy { latest { num_versions: 2 } }").ok());
  EXPECT_EQ(Available(), "3 2");
  EXPECT_FALSE(Configure("model_version_policy { specific { versions: [1, 4] } }").ok());
  EXPECT_EQ(Available(), "3 2 1");
  Add(4);
  EXPECT_EQ(AfterPoll(), "4 1");
  EXPECT_FALSE(Configure("model_version_policy { specific {} }").ok());
  EXPECT_EQ(AfterPoll(), "4 1");
}

TEST_F(ModelKeeperTest, ALabelMovesOnlyToAVersionThatIsAvailable) {
  const auto labelling = [](int version) {
    return StrCat("version_labels { key: 'stable' value: ", version, " }");
  };
  Add(1);
  ASSERT_TRUE(Configure(labelling(1)).ok());
  EXPECT_TRUE(errors::IsFailedPrecondition(Configure(labelling(2))));
  EXPECT_EQ(Find("stable").value()->number(), 1);
  Add(2);
  EXPECT_EQ(AfterPoll(), "2");
  EXPECT_EQ(Find("stable").value()->number(), 2);
  Add(3);
  EXPECT_EQ(AfterPoll(), "3 2");

  Restart({.allows_labels_of_unavailable = true});
  EXPECT_TRUE(Configure(labelling(7)).ok());
  EXPECT_TRUE(errors::IsNotFound(Find("stable").status()));
}

}  // namespace
}  // namespace graphrun::server
