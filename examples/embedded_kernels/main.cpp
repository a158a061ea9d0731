// An application that carries its kernels: it reads no file, and needs no gantry-clang.so.
#include <cstdint>
#include <gantry/gantry.hpp>
#include <iostream>
#include <vector>

#include "tone_bundle.h"

int main() try {
  const gantry::Device device = gantry::Runtime().device();
  const gantry::Kernel tone = device.build(tone_bundle()).kernel("tone");

  const gantry::Buffer pixels = device.upload(std::vector<std::uint8_t>{0, 55, 155, 255});
  device.stream().launch(tone, {.global = {pixels.size()}}, pixels).wait();
  for (const int level : pixels.read<std::uint8_t>()) std::cout << level << ' ';
  std::cout << "on " << device.backend() << '\n';
} catch (const std::exception& error) {
  std::cerr << "embedded_kernels: " << error.what() << '\n';
  return 1;
}
