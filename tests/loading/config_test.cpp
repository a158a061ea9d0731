// Reading, checking and printing configs. plugins/fake.cpp has the backends.
#include <fmt/core.h>

#include <locale>
#include <random>

#include "common/repeated.hpp"
#include "sandbox.hpp"

namespace gantry::test {
namespace {

class Configs : public Sandbox {
 protected:
  Configs() { install("fake"); }

  // The environment, too, sees only the sandbox's plugins.
  Config with_plugins(Config config) const { return config.set_plugin_dirs({path("plugins")}); }
  Config effective(const Config& config) const { return Runtime{with_plugins(config)}.config(); }

  std::string refusal(const std::string& yaml) const {
    return failure_of(GANTRY_ERROR_CONFIG, [&] { config(yaml).validate(); });
  }
};

TEST_F(Configs, EveryKeyIsReadAndPrinted) {
  set_variable("HOME", "/home/ada");
  const Config read = Config::from_file(write("deploy.yaml", R"(
backend: [One, cuda, host]
require: {kind: gpu, features: [fp64], memory: 2GiB}
plugin_dirs: [plugins]
backends:
  cuda: {device_id: 0}
  first: {device: -1, simd: NO, threads: "0x10"}
memory: {step_size: 1KiB, cache_limit: 25%}
cache: {dir: ~/.cache/gantry, max_size: 1.5GiB}
ops: {fft: library}
use_environment: false
)"));
  EXPECT_EQ(read.to_yaml(), fmt::format(R"(backend: [first, cuda, host]
require:
  kind: gpu
  features: [fp64]
  memory: 2GiB
plugin_dirs: [{}]
backends:
  cuda:
    device_id: 0
  first:
    device_id: auto
    enable_simd: false
    num_threads: 16
memory:
  step_size: 1KiB
  cache_limit: 25%
cache:
  dir: /home/ada/.cache/gantry
  max_size: 1536MiB
ops:
  fft: library
use_environment: false
)",
                                        path("plugins")));
}

TEST_F(Configs, TheWaysPeopleWriteYamlAllWork) {
  const Config plain =
      config("backend: host\nbackends: {host: {num_threads: 2, enable_simd: false}}");
  for (const char* yaml : {
           "\xEF\xBB\xBF# note\r\nbackend: HOST\r\nbackends:\r\n  Host:\r\n    threads: '2'\r\n    "
           "simd: False\r\n",
           "---\nbackend: [processor]\nbackends: {host: {<<: {threads: 9, simd: off}, threads: "
           "2}}\nrequire:\n",
           "backend: &name host\nbackends: {*name : {threads: 2, simd: 0}}",
           "backend: 'host: threads = 2, simd = false'",
       }) {
    EXPECT_EQ(config(yaml), plain) << yaml;
  }
  EXPECT_EQ(config("# nothing yet"), config("{}"));
}

TEST_F(Configs, AnErrorNamesTheFileTheLineAndTheNearestName) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"\nbakend: host", "did you mean 'backend'"},
      {"backend: host\nbackend: first", "backend"},
      {"\nbackend: []", "empty"},
      {"\nbackend:\ncache: false", "empty"},
      {"\nbackend: [host, HOST]", "listed twice"},
      {"\nbackend: [host, auto]", "'auto' cannot be part of a list"},
      {"\nbackend: {host: {threads: 2}}", "options go under 'backends'"},
      {"backends:\n  host: {num_thread: 2}", "did you mean 'num_threads'"},
      {"backends:\n  host: {threads: many}", "a whole number from 0 to 100000"},
      {"backends:\n  host: {threads: 100001}", "'100001' is not valid for num_threads"},
      {"backends:\n  host: {threads: 2.5}", "a whole number"},
      {"backends:\n  host: {threads: [2]}", "a single value"},
      {"backends:\n  host: {threads: }\n\n", "has no value"},
      {"backends:\n  host: {simd: maybe}", "true or false"},
      {"backends:\n  host: {driver: mising}", "the nearest is 'missing'"},
      {"backends:\n  host: {platform: -2}", "an index or auto"},
      {"backends:\n  host: {device: 'uuid:12'}", "32 hex digits"},
      {"backends:\n  host: {devices: \"a\\0b\"}", "zero byte"},
      {"backends: {host: {threads: 1,\n  num_threads: 2}}", "set twice"},
      {"backends: {host: {},\n  HOST: {}}", "two sections"},
      {"backends:\n  host: 3", "a map"},
      {"\nrequire: {kind: gpus}", "did you mean 'gpu'"},
      {"\nrequire: {features: [fp46]}", "did you mean 'fp"},
      {"\nrequire: {memory: 2 gallons}", "a size such as"},
      {"\nplugin_dirs: ['']", "expected a path"},
      {"\nmemory: {step_size: 0}", "from 1 byte"},
      {"\nmemory: {cache_limit: 101%}", "from 0% to 100%"},
      {"\nmemory: {cache_limit: nan%}", "from 0% to 100%"},
      {"\ncache: {maxsize: 1}", "did you mean 'max_size'"},
      {"\ncache: /tmp", "'dir'"},
      {"\nuse_environment: perhaps", "true or false"},
      {"\nbackend: ${GANTRY_TEST_UNSET}", "GANTRY_TEST_UNSET is not set"},
      {"\nbackend: ${GANTRY_TEST_UNSET", "no closing"},
      {"\nbackend: [${GANTRY_TEST_UNSET}, host]", "GANTRY_TEST_UNSET is not set"},
      {"\nbackend: ${A:=b}", "${NAME:-fallback}"},
      {"\nbackend: ${A:-${B}}", "no variable in the fallback"},
  };
  for (const auto& [yaml, hint] : cases) {
    SCOPED_TRACE(yaml);
    expect_parts(refusal(yaml), {path("deploy.yaml") + ":2:", hint});
  }
  expect_parts(failure_of(GANTRY_ERROR_IO, [&] { Config::from_file(path("absent.yaml")); }),
               {path("absent.yaml")});
}

TEST_F(Configs, ABadBackendStringIsQuotedInItsError) {
  for (const auto& [text, hint] : std::vector<std::pair<std::string, std::string>>{
           {"host:threads", "key=value"},
           {"host:threads=2,first", "follows a ';'"},
           {"host:threads=1,threads=2", "set twice"},
           {"host:thread=2", "did you mean 'threads'"},
           {"threads=2", "a backend's name"},
           {"host,,first", "a backend's name"},
           {"auto:threads=2", "takes no options"},
       }) {
    const Runtime runtime{config()};
    const std::string& backend = text;
    expect_parts(failure_of(GANTRY_ERROR_CONFIG, [&] { runtime.device(backend); }),
                 {"backend string '" + text + "'", hint});
  }
}

TEST_F(Configs, InputPastALimitIsRefused) {
  const std::string huge = write("huge.yaml", std::string((4 << 20) + 1, '#'));
  EXPECT_THAT([&] { Config::from_file(huge); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("4 MiB")));
  expect_parts(refusal("ops: " + std::string(100000, '[')), {"limit of 64"});
  std::string bomb = "a0: &a0 [x, x]\n";
  for (int i = 1; i < 40; ++i) bomb += fmt::format("a{0}: &a{0} [*a{1}, *a{1}]\n", i, i - 1);
  expect_parts(refusal(bomb), {"limit of 1000000"});
  expect_parts(
      refusal("plugin_dirs: [&a " + std::string(100000, 'x') + repeated(", *a", 20000) + "]"),
      {"aliases expanded"});
}

TEST_F(Configs, WhatIsNotInstalledIsAllowedAndReported) {
  const Runtime runtime{config("backends:\n  hots: {anything: 1}\nops: {fft: library}")};
  ASSERT_EQ(runtime.notes().size(), 2U);
  expect_parts(runtime.notes()[0], {"deploy.yaml:2:", "'hots'", "'host'"});
  expect_parts(runtime.notes()[1], {"deploy.yaml:3:", "'library'", "'fft'"});
}

TEST_F(Configs, VariablesAreTextAndNeverStructure) {
  set_variable("GANTRY_TEST_SET", "a: [b, ${c}]");
  set_variable("GANTRY_TEST_EMPTY", "");
  const auto expanded = [&](const std::string& text) {
    return config("backends:\n  host:\n    devices: " + text).get_text("host", "devices");
  };
  EXPECT_EQ(expanded("<${GANTRY_TEST_SET}|${GANTRY_TEST_EMPTY}>"), "<a: [b, ${c}]|>");
  EXPECT_EQ(expanded("${GANTRY_TEST_UNSET:-x}${GANTRY_TEST_EMPTY:-y}"), "xy");
  EXPECT_EQ(expanded("$5 $${HOME}"), "$5 ${HOME}");
  EXPECT_EQ(config("backends: {host: {devices: ${GANTRY_TEST_SET}}}").get_text("host", "devices"),
            "a: [b, ${c}]");
}

TEST_F(Configs, PrecedenceHoldsKeyByKey) {
  const std::string file = write(
      "site.yaml", "backend: second\nbackends: {host: {num_threads: 1, simd: false, platform: 1}}");
  set_variable("GANTRY_CONFIG", file);
  EXPECT_EQ(Runtime{with_plugins({})}.device().backend(), "second");

  set_variable("GANTRY_BACKEND", "host:threads=2,platform_id=2");
  EXPECT_EQ(Runtime{with_plugins(Config::from_file(file))}.device().backend(), "host");
  EXPECT_EQ(Runtime{with_plugins(Config::from_string("first"))}.device().backend(), "first");
  const Config merged = effective(Config::from_string("processor:platform=3"));
  EXPECT_EQ(merged.get_integer("host", "platform_id"), 3);
  EXPECT_EQ(merged.get_integer("host", "num_threads"), 2);
  EXPECT_FALSE(merged.get_bool("host", "enable_simd"));
  EXPECT_EQ(merged.get_integer("host", "device_id"), GANTRY_AUTO);
  EXPECT_EQ(effective(merged), merged);

  EXPECT_TRUE(effective(config()).get_bool("host", "enable_simd"))
      << "a file replaces GANTRY_CONFIG";
  expect_parts(config("memory: {step_size: 1, cache_limit: 2}")
                   .set_yaml("memory: {step_size: 3}")
                   .to_string(),
               {"memory: {step_size: 3, cache_limit: 2}"});
}

TEST_F(Configs, TheEnvironmentCanBeShutOut) {
  set_variable("GANTRY_BACKEND", "host:nonsense");
  expect_parts(refusal(""), {"GANTRY_BACKEND 'host:nonsense'"});
  EXPECT_EQ(Runtime{config("use_environment: false")}.device().backend(), "first");
  set_variable("GANTRY_CONFIG", path("absent.yaml"));
  expect_parts(failure_of(GANTRY_ERROR_IO, [] { Config{}.validate(); }), {"GANTRY_CONFIG"});
  EXPECT_EQ(Runtime{with_plugins({}).set_use_environment(false)}.device().backend(), "first");
}

TEST_F(Configs, OptionsAreTypedAndAFailedSetChangesNothing) {
  Config changed = config("backends: {host: {threads: 1}}");
  const Config original = changed;
  changed.set("HOST", "num_threads", 4)
      .set("processor", "simd", false)
      .set("host", "driver", "Missing");
  expect_parts(failure_of(GANTRY_ERROR_CONFIG, [&] { changed.set("host", "threads", -7); }),
               {"'-7'"});
  EXPECT_EQ(changed.get_integer("host", "threads"), 4);
  EXPECT_FALSE(changed.get_bool("host", "enable_simd"));
  EXPECT_EQ(changed.get_text("host", "driver"), "missing");
  EXPECT_EQ(original.get_integer("host", "threads"), 1);
  EXPECT_EQ(changed.set("host", "threads", -1).get_integer("host", "threads"), 0);

  changed.set("host", "device", "local_rank");
  for (const char* text_option : {"devices", "device"}) {
    expect_parts(failure_of(GANTRY_ERROR_INVALID_ARGUMENT,
                            [&] { changed.get_integer("host", text_option); }),
                 {"not a number"});
  }
  expect_parts(
      failure_of(GANTRY_ERROR_INVALID_ARGUMENT, [&] { changed.get_integer("host", "share"); }),
      {"the real number 0.5"});
  expect_parts(failure_of(GANTRY_ERROR_UNAVAILABLE, [&] { changed.get_text("hots", "simd"); }),
               {"'host'"});
}

TEST_F(Configs, ABackendStringPrintsAsOne) {
  set_variable("GANTRY_CONFIG", write("site.yaml", "plugin_dirs: plugins"));
  for (const auto& [text, printed] : std::vector<std::pair<std::string, std::string>>{
           {"", ""},
           {"AUTO", "auto"},
           {" [One, host] ", "first,host"},
           {"host:threads=2,simd=off", "host:enable_simd=false,num_threads=2"},
           {"second,one:device=-1;host", "second;first:device_id=auto;host"},
           {R"(host:devices= a\,b\; c\  )", R"(host:devices=a\,b\;\ c\ )"},
       }) {
    EXPECT_EQ(Config::from_string(text).to_string(), printed);
    EXPECT_EQ(Config::from_string(printed).to_string(), printed);
  }
}

TEST_F(Configs, EachShippedBackendHasAValidDefault) {
  for (const BackendReport& backend : Runtime{}.backends()) {
    const Config defaults = Config::for_backend(backend.name);
    EXPECT_EQ(Config::from_string(defaults.to_string()), defaults);
    for (const gantry_option& option : backend.options) {
      expect_parts(defaults.to_string(), {fmt::format("{}={}", option.name, option.default_text)});
    }
  }
  expect_parts(failure_of(GANTRY_ERROR_UNAVAILABLE, [] { Config::for_backend("abacus"); }),
               {"not installed"});
}

TEST_F(Configs, TheExamplesLoad) {
  int count = 0;
  for (const auto& example : fs::directory_iterator(fixture("configs"))) {
    const Config read = Config::from_file(example.path());
    EXPECT_NO_THROW(read.validate()) << example.path();
    EXPECT_EQ(Config::from_yaml(read.to_yaml()), read);
    ++count;
  }
  EXPECT_EQ(count, 4);
}

TEST_F(Configs, TheLocaleChangesNothing) {
  struct Continental : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\3"; }
  };
  const std::string yaml =
      "memory: {cache_limit: 12.5%, step_size: 1.5kB}\nbackend: host:threads=12345";
  const std::string expected = config(yaml).to_yaml();
  const std::locale before = std::locale::global({std::locale::classic(), new Continental});
  const std::string printed = config(yaml).to_yaml();
  std::locale::global(before);
  EXPECT_EQ(printed, expected);
  expect_parts(printed, {"12.5%", "1500", "12345"});
}

class RandomConfigs : public Configs {
 protected:
  std::string one_of(const std::vector<std::string>& choices) {
    return choices[random_() % choices.size()];
  }

  // Made of all that means something to YAML, to backend strings or to variables.
  std::string awkward_text() {
    std::string text;
    for (auto pieces = random_() % 5; pieces > 0; --pieces) {
      text += one_of({"a",           " ",
                      "\t",          "\n",
                      "\r",          ",",
                      ";",           ":",
                      "=",           "\\",
                      "'",           "\"",
                      "#",           "$",
                      "${",          "}",
                      "{",           "[",
                      "]",           "&",
                      "*",           "!",
                      "|",           ">",
                      "%",           "@",
                      "`",           "?",
                      "-",           "~",
                      "null",        "<<",
                      "---",         "é",
                      "\xE9",        "\xC2\xA0",
                      "\xC2\x85",    "\xEF\xBB\xBF",
                      "\xEF\xBF\xBF"});
    }
    return text;
  }

  std::string size() {
    return std::to_string(1 + random_() % 999) + one_of({"", "kB", "KiB", ".5MiB"});
  }

  void add_a_key(Config& config) {
    config.set_yaml(one_of(
        {"require: {kind: " + one_of({"cpu", "gpu", "accelerator"}) + "}",
         "require: {features: [" + one_of({"", "fp64", "fp16, atomics"}) + "]}",
         "require: {memory: " + size() + "}", "memory: {step_size: " + size() + "}",
         "memory: {cache_limit: " + size() + "}",
         fmt::format("memory: {{cache_limit: {}%}}", static_cast<double>(random_() % 700) / 7),
         "cache: " + one_of({"true", "false", "{dir: here}", "{max_size: 1}"}),
         "ops: {fft: library}", "use_environment: true", "backend: auto"}));
  }

  std::mt19937 random_{20240611};
};

TEST_F(RandomConfigs, PrintingThenParsingGivesTheSameConfig) {
  set_variable("GANTRY_CONFIG", write("site.yaml", "plugin_dirs: plugins"));
  for (int round = 0; round < 500; ++round) {
    const std::string text = awkward_text();
    Config config = Config::from_string(one_of({"host", "one:threads=3;host", "absent:x=1;host"}));
    config.set("host", "devices", text).set("host", "device", one_of({"auto", "7", "local_rank"}));
    for (auto keys = random_() % 4; keys > 0; --keys) add_a_key(config);

    SCOPED_TRACE(config.to_string());
    for (const Config& parsed :
         {Config::from_string(config.to_string()), Config{}.set_yaml(config.to_yaml())}) {
      ASSERT_EQ(parsed, config);
      ASSERT_EQ(parsed.get_text("host", "devices"), text);
    }
  }
}

}  // namespace
}  // namespace gantry::test
