// What the manual's C++ fragments may use without declaring it. They are compiled, never linked.
#pragma once

#include <complex>
#include <cstddef>
#include <gantry/gantry.hpp>
#include <gantry/job.hpp>
#include <iostream>
#include <span>
#include <vector>

extern gantry::Runtime runtime;
extern gantry::Device device;
extern gantry::Stream stream;
extern gantry::Kernel resize;
extern gantry::Buffer bytes, data, frame, picture, result;
extern std::size_t n, w, h, width, height;
extern std::vector<float> host_x, host_y;

extern gantry::Job job;
extern gantry::ArrayLayout layout;
extern std::span<const std::byte> scan;
extern bool cancelled;
void show(std::span<const std::byte> rows);
