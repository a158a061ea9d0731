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
extern gantry::Kernel blur, resize, tone;
extern gantry::Buffer a, b, c, bytes, data, frame, next_frame, picture, result;
extern std::size_t k, m, n, w, h, width, height;
extern float gain;
extern std::vector<float> host_x, host_y;

extern gantry::Config config;
extern gantry::Target target;
extern gantry::Bundle bundle;
extern gantry::Buffer buffer;
extern gantry::Event event;
extern gantry_device_info info;

extern gantry::Job job;
extern gantry::ArrayLayout layout;
extern std::span<const std::byte> scan;
extern bool cancelled;
void show(std::span<const std::byte> rows);
