#include "api/read_loop.hpp"
#include "api/study_verb.hpp"
#include "studies/loop/study.hpp"

namespace fewread::api {

Verb loop_verb(const std::vector<Method>& methods) {
  Verb verb = study_verb(
      {.summary = "Simulate a chip's life: locate, repair and recalibrate",
       .description =
           "Faults arrive in the five published waves, or at --fault-rate over --years. At each check a method "
           "locates and confirms them, --repairs deal with them, and a correction follows the drift. Every read "
           "and write is charged. The tiles are those of the ResNet-9, a --model or a checkpoint, or with --tiles "
           "those of a chip with no network.",
       .examples =
           {"fewread loop", "fewread loop --data cifar-10-batches-bin --noise 4% --methods oracle,adaptive",
            "fewread loop --cell pcm --encoding pair --fault-rate 0.3% --reads 14 --corrections subspace",
            "fewread loop --model my-model --task language --data book.txt --chip hermes --repairs none,partner+patch",
            "fewread loop --tiles 4000 --fault-rate 0.05% --years 2 --methods adaptive --max-exhaustion 1%"},
       .study = study_of(
           "loop", loop_options(methods), [methods](const Settings& settings) { return read_loop(settings, methods); },
           studies::run_loop, studies::loop_view())});
  verb.study.upgrade = [](Settings& settings, const TextMap& registered) {
    if (!registered.contains("repairs")) settings.set("chips", "1", "the ledger");
  };
  return verb;
}

}  // namespace fewread::api
