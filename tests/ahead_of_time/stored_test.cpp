// What is stored comes back whole, and what is malformed under a good checksum does no harm.
#include <filesystem>
#include <random>

#include "common/reseal.hpp"
#include "fixture.hpp"
#include "gantry/transcript.hpp"

namespace gantry::test {
namespace {

using namespace std::string_view_literals;
using Stored = AheadOfTime;

std::string random_kernel(std::mt19937& random, int number) {
  const auto one_of = [&](std::initializer_list<const char*> words) {
    return std::data(words)[random() % words.size()];
  };
  std::string parameters = "global float* out, int n";
  std::string body = one_of({"", "out[get_global_id(0) * n + 3] = 1;", "printf(\"%d\", n);",
                             "local int t[9]; t[n] = n; *out = t[1] * 0.1;"});
  for (auto i = random() % 6; i > 0; --i) {
    const std::string type = one_of({"char", "ushort2", "int", "float3", "double", "Pair"});
    const std::string space = one_of({"", "global", "constant", "local"});
    parameters += random() % 8 == 0
                      ? fmt::format(", {} p{}", one_of({"image2d_t", "sampler_t"}), i)
                      : fmt::format(", {} {}{} p{}", space, type, space.empty() ? "" : "*", i);
  }
  return fmt::format("{} kernel void k{}({}) {{ {} }}\n",
                     one_of({"", "__attribute__((reqd_work_group_size(4, 2, 1)))"}), number,
                     parameters, body);
}

std::string spelled_out(const gantry_location& it) {
  return fmt::format(" at {}:{}:{}", it.file, it.line, it.column);
}

std::string spelled_out(const gantry_parameter& it) {
  std::string text =
      fmt::format("\n{} {} {} {} {} {} {} {} {} {}", it.type_name, it.name, +it.kind, +it.dtype,
                  it.vector_width, it.size, it.alignment, it.access, it.is_optional, +it.opaque);
  for (const auto& [offset, count, dtype] : std::span(it.fields, it.field_count)) {
    text += fmt::format(" field {} {} {}", offset, count, +dtype);
  }
  for (const gantry_access_bound* bound : std::span(it.bounds, it.bound_count)) {
    text += fmt::format(" bound {} {}", bound->size, bound->id_limits[0]);
    text += spelled_out(bound->location);
    for (const auto& [coefficient, axis, parameter] : std::span(bound->terms, bound->term_count)) {
      text += fmt::format(" term {} {} {}", coefficient, axis, parameter);
    }
  }
  return text;
}

std::string spelled_out(const gantry_kernel_info& it) {
  std::string text = fmt::format("{} {} {} {} {}", it.name, it.required_local_size[0],
                                 it.required_local_size[1], it.local_memory, it.uses_groups);
  text += spelled_out(it.location);
  for (const auto& [feature, location] : std::span(it.requirements, it.requirement_count)) {
    text += fmt::format(" needs {}{}", +feature, spelled_out(location));
  }
  for (const auto* site : std::span(it.report_sites, it.report_site_count)) {
    text += fmt::format(" says {} {} {}", site->message, site->value_count, +site->kind);
    text += spelled_out(site->location);
  }
  for (const auto* parameter : std::span(it.parameters, it.parameter_count)) {
    text += spelled_out(*parameter);
  }
  return text;
}

TEST_F(Stored, RandomManifestsComeBackWhole) {
  constexpr int kKernels = 100;
  std::mt19937 random(8);
  std::string source = "typedef struct { char a; long b[2]; } Pair;\n";
  for (int i = 0; i < kKernels; ++i) source += random_kernel(random, i);

  const Program built = runtime.device().build(source);
  const std::string bytes = compile(runtime, source, {.is_ir_only = true}).bytes;
  const Bundle bundle = Bundle::from_bytes(bytes);
  ASSERT_EQ(bundle.kernels().size(), kKernels);
  for (int i = 0; i < kKernels; ++i) {
    EXPECT_EQ(spelled_out(*bundle.kernels()[i]), spelled_out(*built.kernels()[i]));
  }
  EXPECT_TRUE(compile(runtime, bytes, {.is_ir_only = true}).bytes == bytes);
}

TEST_F(Stored, RandomAttachmentsComeBackWhole) {
  std::mt19937 random(9);
  const std::vector<Transcript> transcripts = Transcript::start(runtime, "host");
  for (int round = 0; round < 50; ++round) {
    std::map<std::string, std::string> attachments;
    for (auto i = random() % 5; i > 0; --i) {
      std::string& data = attachments[std::string(random() % 4, 'n')];
      data.resize(random() % 3 * (random() % 300));
      for (char& byte : data) byte = static_cast<char>(random());
    }
    const Bundle bundle = Bundle::from_bytes(write_bundle(transcripts, attachments));
    for (const auto& [name, data] : attachments) EXPECT_EQ(attachment_of(bundle, name), data);
    EXPECT_EQ(attachment_of(bundle, "other"), std::nullopt);
  }
}

TEST_F(Stored, ABundlePastItsLimitIsRefused) {
  EXPECT_ERROR(INVALID_ARGUMENT, "the limit is 64 MiB",
               write_bundle(Transcript::start(runtime, "host"),
                            {{"big", std::string(GANTRY_MAX_SOURCE_SIZE, ' ')}}));
}

TEST_F(Stored, AParameterThatContradictsItselfIsRefused) {
  const std::string sound = emit("bundle", "host", "kernel void k(char tag) {}");
  // After the names come the dtype, the vector width and the size, of four bytes each.
  constexpr std::string_view kNames = "tag\4\0\0\0\0\0\0\0char"sv;
  const std::size_t dtype = sound.find(kNames) + kNames.size();
  const auto read_with = [&](std::size_t at, char byte) {
    std::string forged = sound;
    forged.at(at) = byte;
    Bundle::from_bytes(reseal(forged, GANTRY_BUNDLE_SIGNATURE));
  };
  read_with(dtype, GANTRY_DTYPE_UINT8);
  EXPECT_ERROR(INVALID_ARGUMENT, "an unknown code, 99", read_with(dtype, 99));
  EXPECT_ERROR(INVALID_ARGUMENT, "smaller than its type", read_with(dtype, GANTRY_DTYPE_FLOAT64));
  EXPECT_ERROR(INVALID_ARGUMENT, "a value of over 16 MiB", read_with(dtype + 11, 64));
}

TEST_F(Stored, ACacheEntryThatCannotBeReadIsAMiss) {
  const Device device = runtime_with("cache: {dir: '" + folder.path() + "'}").device("cpu");
  device.build(kSaxpy);
  const auto [name, sound] = *folder.snapshot().begin();
  ASSERT_THAT(name, testing::EndsWith(".gantry-cache"));
  for (const std::size_t lost : {std::size_t{1}, sound.size() / 2}) {
    folder.write(name, reseal(sound.substr(0, sound.size() - lost), kCacheSignature));
    EXPECT_THAT(device.build(kSaxpy).kernel_names(), ElementsAre("saxpy"));
    EXPECT_TRUE(folder.read(name) == sound);
  }
}

}  // namespace
}  // namespace gantry::test
