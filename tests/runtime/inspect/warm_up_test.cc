#include "runtime/inspect/warm_up.h"

#include <gtest/gtest.h>

#include "tests/support/scratch_folder.h"
#include "tests/support/serving_model.h"

namespace graphrun {
namespace {

TEST(WarmUpTest, RunsNothingThatHasEffects) {
  const test::ScratchFolder folder;
  const Model model =
      LoadModel(folder.Write("saved_model.pbtxt", test::ServingModelText(2))).value();
  Session session = CreateSession(model).value();
  for (const char* name : {"serving_default", "classify", "look_up", "count"}) {
    const Signature& signature = *model.FindSignature(name).value();
    EXPECT_EQ(MayHaveEffects(model, signature), signature.name == "count") << name;
    EXPECT_TRUE(WarmUp(model, session, signature).ok()) << name;
  }
  EXPECT_EQ(*session.Run({}, {"counter"}).value()[0].data<float>(), 0);
}

TEST(WarmUpTest, PacksTheWeightsOfAKerasModelWithAVocabulary) {
  const Model model = LoadModel(test::SourcePath("testdata/scoring")).value();
  Session session = CreateSession(model).value();
  EXPECT_FALSE(MayHaveEffects(model, *model.DefaultSignature()));
  const size_t before = session.WeightBytes();
  EXPECT_TRUE(WarmUp(model, session, *model.DefaultSignature()).ok());
  EXPECT_GT(session.WeightBytes(), before);
}

}  // namespace
}  // namespace graphrun
