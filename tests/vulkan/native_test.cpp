// Kernels in GLSL and SPIR-V.
#include <spirv-tools/libspirv.hpp>

#include "vulkan_test.hpp"

namespace gantry::test {
namespace {

class VulkanNative : public VulkanTest {
 protected:
  Program glsl(const std::string& source, const BuildOptions& options = {}) {
    return device().build("#version 460\n" + source, options, "k.comp");
  }
  std::string refusal_of(const std::string& source) {
    return failure_of([&] { glsl(source).kernel("main").max_group_size(); });
  }
};

constexpr const char* kScale = R"(
  layout(local_size_x = 4) in;
  layout(binding = 5) readonly buffer In { float x[]; };
  layout(binding = 2) buffer Out { float y[]; };
  layout(push_constant) uniform Arguments { int add; vec3 factors; };
  void main() { uint i = gl_GlobalInvocationID.x; y[i] = x[i] * factors[i % 3] + add; })";

TEST_F(VulkanNative, BindingsComeFirstAndPushConstantsFollow) {
  const Kernel scale = glsl(kScale).kernel("main");
  std::vector<std::string> names;
  for (const gantry_parameter* parameter : scale.parameters()) names.emplace_back(parameter->name);
  EXPECT_THAT(names, ElementsAre("y", "x", "add", "factors"));

  const Buffer x = device().upload(counting<float>(4, 1));
  const Buffer y = device().allocate<float>(4);
  for (int add = 0; add < 700; ++add) {  // More than one descriptor pool holds.
    stream().launch(scale, {.global = {4}}, y, x, add, std::array{1.F, 10.F, 100.F});
  }
  EXPECT_THAT(y.read<float>(), ElementsAre(700, 719, 999, 703));

  const Graph graph = device().graph();
  for (int add = 0; add < 300; ++add) {
    graph.launch(scale, {.global = {4}}, y, x, add, std::array{1.F, 10.F, 100.F});
  }
  for (const int last : {0, 1}) {  // In the end, with changed parts that are not recorded yet.
    for (std::size_t step = 0; step < 300; ++step) graph.set_argument(step, 2, last);
    stream().replay(graph);
  }
  EXPECT_THAT(y.read<float>(), ElementsAre(2, 21, 301, 5));
}

TEST_F(VulkanNative, AReplayOfSeveralPartsIsOneSubmission) {
  const Kernel add =
      glsl("layout(binding = 0) buffer B { int x; }; void main() { ++x; }").kernel("main");
  const Buffer x = device().upload(std::vector{0});
  const Graph graph = device().graph();
  for (int i = 0; i < 200; ++i) graph.launch(add, {.global = {1}}, x);
  stream().replay(graph).wait();
  const int before = disguise().submissions;
  stream().replay(graph).wait();
  EXPECT_EQ(disguise().submissions, before + 1);
  EXPECT_THAT(x.read<int>(), ElementsAre(400));
}

TEST_F(VulkanNative, ReferencesTakeBuffersAndTheLaunchMayGiveTheLocalSize) {
  const ScratchFolder folder;
  folder.write("include/step.h", "#define STEP 10\n");
  const Kernel number = glsl(R"(#extension GL_EXT_buffer_reference : require
    #include "step.h"
    layout(local_size_x_id = 7) in;
    layout(buffer_reference, buffer_reference_align = 4) buffer Ints { int at[]; };
    layout(binding = 0) uniform Settings { int first; };
    layout(push_constant) uniform Arguments { Ints out_; };
    void main() { out_.at[gl_GlobalInvocationID.x] = first + SIGN * STEP * int(gl_WorkGroupID.x); })",
                             {.defines = {"SIGN=-1"}, .include_dirs = {folder.path("include")}})
                            .kernel("main");
  const Buffer first = device().upload(std::vector{3, 0, 0, 0});
  const Buffer out = device().allocate<int>(7).view(1, 6);
  stream().launch(number, {.global = {6}, .local = {2}}, first, out);
  EXPECT_THAT(out.read<int>(), ElementsAre(3, 3, -7, -7, -17, -17));
  stream().launch(number, {.global = {6}, .local = {3}}, first, out);
  EXPECT_THAT(out.read<int>(), ElementsAre(3, 3, 3, -7, -7, -7));
}

// Of SPIR-V 1.0, with no names.
std::string store_seven() {
  std::vector<std::uint32_t> words;
  spvtools::SpirvTools(SPV_ENV_VULKAN_1_0)
      .Assemble(R"(
    OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "seven"
    OpExecutionMode %main LocalSize 1 1 1
    OpDecorate %block BufferBlock
    OpMemberDecorate %block 0 Offset 0
    OpDecorate %buffer DescriptorSet 0
    OpDecorate %buffer Binding 0
    %void = OpTypeVoid  %function = OpTypeFunction %void  %int = OpTypeInt 32 1
    %zero = OpConstant %int 0  %seven = OpConstant %int 7
    %block = OpTypeStruct %int
    %to_block = OpTypePointer Uniform %block  %to_int = OpTypePointer Uniform %int
    %buffer = OpVariable %to_block Uniform
    %main = OpFunction %void None %function
    %start = OpLabel
    %cell = OpAccessChain %to_int %buffer %zero
    OpStore %cell %seven
    OpReturn
    OpFunctionEnd)",
                &words);
  return {reinterpret_cast<const char*>(words.data()), 4 * words.size()};
}

TEST_F(VulkanNative, SpirvRunsAndIsRefusedWhenCutShort) {
  const std::string code = store_seven();
  const Buffer out = device().allocate<int>(1);
  stream().launch(device().build(code, {}, "k.spv").kernel("seven"), {.global = {1}}, out);
  EXPECT_THAT(out.read<int>(), ElementsAre(7));
  for (std::size_t size = 0; size < code.size(); ++size) {
    ASSERT_THAT(failure_of([&] { device().build(code.substr(0, size), {}, "k.spv"); }),
                AllOf(HasSubstr("k.spv"), HasSubstr("SPIR-V")));
  }
}

TEST_F(VulkanNative, WhatCannotBeSuppliedIsRefusedByName) {
  disguise().lacks_doubles = true;
  EXPECT_THAT(refusal_of("\nvoid main() { missing(); }"), HasSubstr("k.comp:3"));
  EXPECT_THAT(
      refusal_of("layout(set = 1, binding = 0) buffer B { int x; }; void main() { x = 1; }"),
      HasSubstr("outside descriptor set 0"));
  EXPECT_THAT(refusal_of("layout(binding = 4, r32f) uniform image2D image; void main() {}"),
              HasSubstr("binding 4"));
  EXPECT_THAT(
      refusal_of("layout(binding = 0) buffer B { int x; }; layout(binding = 0) buffer C { int y; };"
                 "layout(binding = 1) buffer D { int z; } d[2]; void main() {}"),
      HasSubstr("binding 1"));
  EXPECT_THAT(refusal_of("layout(binding = 0) buffer B { double x; }; void main() { x *= x; }"),
              AllOf(HasSubstr("shaderFloat64"), HasSubstr(device().name())));
  EXPECT_THAT(
      refusal_of(
          "layout(binding = 3) buffer B { int x; }; layout(binding = 3) uniform C { int y; };"
          "void main() { x = y; }"),
      HasSubstr("binding 3 as both"));
  EXPECT_THAT(refusal_of("#extension GL_EXT_debug_printf : require\n"
                         "void main() { debugPrintfEXT(\"here\"); }"),
              HasSubstr("SPV_KHR_non_semantic_info"));
  EXPECT_THAT(refusal_of("#extension GL_EXT_null_initializer : require\n"
                         "shared int x = {}; void main() { ++x; }"),
              HasSubstr("start as zero"));
}

constexpr const char* kWideNumbers = R"(
  #extension GL_EXT_shader_atomic_int64 : require
  #extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
  #extension GL_EXT_shader_subgroup_extended_types_int64 : require
  #extension GL_EXT_spirv_intrinsics : require
  #extension GL_KHR_shader_subgroup_arithmetic : require
  #extension GL_KHR_shader_subgroup_ballot : require
  layout(binding = 0) buffer B { int64_t wide; uint narrow; };
  shared int64_t total;
  )";

TEST_F(VulkanNative, WhatTheDeviceLacksIsRefusedByName) {
  disguise().is_modest = true;
  const std::pair<const char*, const char*> cases[] = {
      {"void main() { narrow = subgroupAdd(narrow); }", "arithmetic operations on subgroups"},
      {"void main() { wide = subgroupBroadcastFirst(wide); }", "shaderSubgroupExtendedTypes"},
      {"void main() { narrow = subgroupBroadcast(narrow, narrow); }", "subgroupBroadcastDynamicId"},
      {"void main() { wide = atomicAdd(total, 1l); }", "shaderSharedInt64Atomics"},
      {"spirv_execution_mode(capabilities = [4465], 4460, 32); void main() {}", "mode 4460"},
      {"layout(binding = 1) buffer C { int c; }; layout(binding = 2) buffer D { int d; }; void "
       "main() {}",
       "more than 2 buffers"},
  };
  for (const auto& [source, reason] : cases) {
    EXPECT_THAT(refusal_of(std::string(kWideNumbers) + source),
                AllOf(HasSubstr(reason), HasSubstr(device().name())));
  }
}

TEST_F(VulkanNative, SubgroupsTakeWideNumbers) {
  const Kernel broadcast = glsl(std::string(kWideNumbers) +
                                "void main() { wide = subgroupBroadcast(wide + 1, narrow); }")
                               .kernel("main");
  const Buffer x = device().upload(std::vector<std::int64_t>{std::int64_t{1} << 40, 0});
  stream().launch(broadcast, {.global = {1}}, x);
  EXPECT_THAT(x.read<std::int64_t>(), ElementsAre((std::int64_t{1} << 40) + 1, 0));
}

TEST_F(VulkanNative, LocalMemoryIsCountedWithItsPaddingAndForEachLocalSize) {
  const Kernel tiled = glsl(R"(
    layout(local_size_x_id = 0, local_size_y_id = 0) in;
    layout(binding = 0) buffer B { int x; };
    shared ivec3 tile[gl_WorkGroupSize.x * gl_WorkGroupSize.y * 256];
    void main() { tile[gl_LocalInvocationIndex].x = 5; barrier(); x = tile[3].x; })")
                           .kernel("main");
  const Buffer x = device().upload(std::vector{0});
  const auto run = [&](std::uint64_t width, std::uint64_t height) {
    stream().launch(tiled, {.global = {width, height}, .local = {width, height}}, x).wait();
  };
  run(2, 2);
  EXPECT_THAT(x.read<int>(), ElementsAre(5));
  EXPECT_THAT(failure_of([&] { run(8, 8); }), HasSubstr("262144 bytes of local memory"));
  EXPECT_THAT(failure_of([&] { run(2, 1); }), HasSubstr("both 2 and 1"));
}

TEST_F(VulkanNative, LaunchesThatBindingsCannotServeAreRefused) {
  disguise().is_discrete = true;
  const Kernel scale = glsl(kScale).kernel("main");
  const Buffer x = device().upload(counting<float>(8));
  const auto refusal = [&](const Range& range, const auto& y) {
    return failure_of(
        [&] { stream().launch(scale, range, y, x, 0, std::array{1.F, 1.F, 1.F}).wait(); });
  };
  EXPECT_THAT(refusal({.global = {4}}, nullptr), HasSubstr("binding 2"));
  EXPECT_THAT(refusal({.global = {4}}, x.view(1, 4)), HasSubstr("starts at byte 4"));
  EXPECT_THAT(refusal({.global = {4}, .offset = {4}}, x), HasSubstr("offset"));
  EXPECT_THAT(refusal({.global = {4, 6}}, x), HasSubstr("6 groups"));
  EXPECT_THAT(refusal({.global = {4}}, device().allocate<int>(4)), HasSubstr("float32"));
  stream().fill(x, 1.F).wait();
}

}  // namespace
}  // namespace gantry::test
