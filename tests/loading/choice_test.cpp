// Which device a config picks, and what it says of the rest. plugins/fake.cpp has the backends.
#include <fmt/core.h>

#include "sandbox.hpp"

namespace gantry::test {
namespace {

class Choosing : public Sandbox {
 protected:
  Choosing() { install("fake"); }

  // As "first/0".
  std::string pick(const std::string& yaml, const std::string& backend = {}) const {
    const Device device = Runtime{config(yaml)}.device(backend);
    return fmt::format("{}/{}", device.backend(), device.info().id);
  }

  // A line for everything passed over.
  std::string reasons(const std::string& yaml) const {
    std::string text;
    for (const Verdict& verdict : Runtime{config(yaml)}.choose().passed_over) {
      const std::string id = verdict.device ? fmt::format("/{}", (*verdict.device)->id) : "";
      text += fmt::format("{}{}: {}\n", verdict.backend, id, verdict.reason);
    }
    return text;
  }

  std::string refusal(gantry_status status, const std::string& yaml) const {
    return failure_of(status, [&] { pick(yaml); });
  }
};

TEST_F(Choosing, AMissingDriverFailsAloneAndFallsThroughInAList) {
  const std::string old_driver = "backends: {first: {driver: missing}}\n";
  expect_parts(refusal(GANTRY_ERROR_UNAVAILABLE, old_driver + "backend: first"),
               {"first: the driver is too old"});
  EXPECT_EQ(pick(old_driver + "backend: [first, host]"), "host/0");
  EXPECT_EQ(reasons(old_driver + "backend: [first, host]"), "first: the driver is too old\n");
  EXPECT_EQ(reasons("backend: ['first:driver=throws', host]"), "first: not a gantry::Error\n");
}

TEST_F(Choosing, ADriverThatIsNotReachedIsNeverTouched) {
  const std::string aborting = "backends: {second: {driver: aborts}}\n";
  EXPECT_EQ(pick(aborting + "backend: host"), "host/0");
  EXPECT_EQ(pick(aborting + "backend: [host, second]"), "host/0");
  EXPECT_EQ(pick(aborting + "backend: auto"), "first/0");
  EXPECT_EQ(reasons(aborting + "backend: [host, second]"),
            "second: not tried, as host comes first\n");
}

TEST_F(Choosing, AutoPrefersARealGpuThenTheCpuThenSoftware) {
  EXPECT_EQ(pick("backends: {first: {devices: software}}"), "second/0");
  EXPECT_EQ(pick("backends: {first: {devices: cpu}}"), "second/0");
  const std::string no_gpu = "backends: {first: {devices: software cpu}, second: {devices: ''}";
  EXPECT_EQ(pick(no_gpu + "}"), "host/0");
  EXPECT_EQ(reasons(no_gpu + "}"),
            "second: it has no devices\nfirst/0: a software driver comes after everything else\n");
  EXPECT_EQ(pick(no_gpu + ", host: {driver: missing}}"), "first/0");
}

TEST_F(Choosing, SoftwareComesLastInAListButServesWhenNamedAlone) {
  EXPECT_EQ(pick("", "first:devices=software;host"), "host/0");
  EXPECT_EQ(pick("", "first:devices=software fast/gpu;host"), "first/1");
  EXPECT_EQ(pick("", "first:devices=software"), "first/0");
}

TEST_F(Choosing, TheBestDeviceThatWorksWins) {
  EXPECT_EQ(pick("", "first:devices=untouchable/fast/untouchable"), "first/1");
  EXPECT_EQ(pick("", "first:devices=fast ancient/fast busy/gpu"), "first/2");
  EXPECT_EQ(reasons("backend: ['first:devices=ancient/busy', host]"),
            "first/0: it is too old\nfirst/1: it failed to open: another process has it\n");
  expect_parts(refusal(GANTRY_ERROR_UNAVAILABLE, "backend: first:devices=busy"),
               {"first device 0 (busy)", "another process has it"});
}

TEST_F(Choosing, ABackendThatIsNotInstalledIsPassedOverWithAHint) {
  EXPECT_EQ(pick("backend: [frist, host]"), "host/0");
  expect_parts(reasons("backend: [frist, host]"), {"frist: not installed", "'first'"});
  expect_parts(refusal(GANTRY_ERROR_UNAVAILABLE, "backend: frist"), {"'first'", path("plugins")});
}

TEST_F(Choosing, DevicesThatFallShortArePassedOver) {
  const std::string fleet = "backends: {first: {devices: gpu/fp64/big/big fp64}}\n";
  EXPECT_EQ(pick(fleet + "require: {features: fp64}"), "first/1");
  EXPECT_EQ(pick(fleet + "require: {memory: 2GiB}"), "first/2");
  EXPECT_EQ(pick(fleet + "require: {kind: GPU, features: [fp64], memory: 8GiB}"), "first/3");
  EXPECT_EQ(pick(fleet + "require: {kind: cpu}"), "host/0");
  const std::string impossible = fleet + "require: {kind: gpu, features: [fp64], memory: 9GiB}";
  expect_parts(
      refusal(GANTRY_ERROR_UNAVAILABLE, impossible),
      {"lacks fp64", "has 8 GiB of memory, but the config requires 9 GiB", "its kind is cpu"});
  EXPECT_FALSE(Runtime{config(impossible)}.choose().chosen);
}

TEST_F(Choosing, ADeviceIsNamedByIndexUuidOrLocalRank) {
  const std::string three = "backends: {first: {devices: untouchable fast/gpu/gpu}}";
  EXPECT_EQ(pick(three, "first:device=2"), "first/2");
  EXPECT_EQ(pick(three, "first:device=uuid:ab010000-0000-0000-0000-000000000000"), "first/1");
  EXPECT_EQ(pick(three, "first:device=uuid:GPU-AB020000000000000000000000000000"), "first/2");
  EXPECT_EQ(pick("", "first:devices=gpu/fast,device=local_rank"), "first/0");
  set_variable("SLURM_LOCALID", "4");
  EXPECT_EQ(pick(three, "first:device=local_rank"), "first/1");
  set_variable("OMPI_COMM_WORLD_LOCAL_RANK", "2");
  EXPECT_EQ(pick(three, "first:device=local_rank"), "first/2");
  set_variable("OMPI_COMM_WORLD_LOCAL_RANK", "two");
  expect_parts(refusal(GANTRY_ERROR_CONFIG, "backend: first:device=local_rank"),
               {"OMPI_COMM_WORLD_LOCAL_RANK", "'two'"});
}

TEST_F(Choosing, ALocalRankGetsASoftwareDriverOnlyIfThereIsNothingElse) {
  set_variable("SLURM_LOCALID", "1");
  EXPECT_EQ(pick("", "first:devices=gpu/software,device=local_rank"), "first/0");
  EXPECT_EQ(pick("", "first:devices=software/gpu/gpu,device=local_rank"), "first/2");
  EXPECT_EQ(pick("", "first:devices=software/software,device=local_rank"), "first/1");
}

TEST_F(Choosing, AWrongIndexIsAnErrorEvenInAListUnlessThereAreNoDevices) {
  const std::string list = "backend: [first, host]\nbackends:\n  first:\n    device_id: ";
  expect_parts(refusal(GANTRY_ERROR_CONFIG, list + "1"),
               {"deploy.yaml:4:", "device_id is 1", "0: gpu, uuid:ab000000-"});
  expect_parts(refusal(GANTRY_ERROR_CONFIG, list + "uuid:" + std::string(32, 'f')),
               {"no such device"});
  EXPECT_EQ(pick(list + "1\n    devices: ''"), "host/0");
  EXPECT_EQ(pick(list + "1\n    driver: missing"), "host/0");
}

TEST_F(Choosing, ListingOpensNothing) {
  const Runtime runtime{config("backends: {first: {device: 1}, second: {driver: missing}}")};
  const auto devices = runtime.list_devices("first:devices=untouchable/untouchable cpu");
  ASSERT_EQ(devices.size(), 2U);
  EXPECT_STREQ(devices[1]->name, "untouchable cpu");
  EXPECT_EQ(devices[1]->vendor, nullptr);
  EXPECT_EQ(failure_of(GANTRY_ERROR_UNAVAILABLE, [&] { runtime.list_devices("second"); }),
            "the driver is too old");
  expect_parts(failure_of(GANTRY_ERROR_INVALID_ARGUMENT, [&] { runtime.list_devices("auto"); }),
               {"one backend"});
}

TEST_F(Choosing, UsableMeansThatADeviceOpens) {
  const Runtime runtime{config("backends: {first: {devices: busy}, second: {driver: missing}}")};
  EXPECT_TRUE(runtime.is_usable("host"));
  for (const char* backend : {"first", "second", "absent", "host:nonsense"}) {
    EXPECT_FALSE(runtime.is_usable(backend)) << backend;
  }
}

}  // namespace
}  // namespace gantry::test
