// A host that runs oct.yaml frame by frame, and turns the dispersion until the image is sharpest.
//
//   oct_host oct.yaml sample.npy out
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <gantry/gantry.hpp>
#include <gantry/job.hpp>
#include <string>
#include <vector>

namespace {

constexpr int kFrames = 13;

// The mean square of the power, which blur lowers. From 0 to 1 in the image is 40 dB.
double sharpness_of(const std::vector<float>& image) {
  double sum = 0;
  for (const float value : image) sum += std::pow(1e8, value);
  return sum / static_cast<double>(image.size());
}

// The linear term keeps the image at its depth.
void set_dispersion(gantry::Job& job, double amount) {
  job.set("d1", -amount);
  job.set("d2", amount);
}

void run(const std::string& job_file, const std::string& frame_file, const std::string& out_dir) {
  const gantry::Runtime runtime;
  const gantry::Device device = runtime.device();
  const gantry::Stream stream = device.stream();

  // This stands in for a camera, which would give new spectra each time.
  const gantry::NdArray camera = gantry::load_array(frame_file);
  const std::uint64_t samples = camera.bytes().size() / sizeof(std::uint16_t);
  gantry::Job job(device, job_file);
  const gantry::Buffer raw = device.allocate<std::uint16_t>(samples);
  const gantry::Buffer image = device.allocate<float>(samples / 2);
  std::vector<float> shown(image.size());

  const auto show_frame = [&](double dispersion) {
    set_dispersion(job, dispersion);
    stream.upload(raw.reinterpret(), camera.bytes());
    job.run(stream, {{"raw", raw, camera.layout().shape}, {"image", image}});
    stream.download(image, shown).wait();
    return sharpness_of(shown);
  };

  double best_dispersion = 0;
  double best_sharpness = 0;
  for (int frame = 0; frame < kFrames; ++frame) {
    const double dispersion = 10.0 * frame;
    const double sharpness = show_frame(dispersion);
    std::printf("frame %2d: d2 = %3.0f, sharpness %.0f\n", frame, dispersion, sharpness);
    if (sharpness > best_sharpness) {
      best_sharpness = sharpness;
      best_dispersion = dispersion;
    }
  }

  show_frame(best_dispersion);
  gantry::save_arrays(job.read_outputs(out_dir));
  std::printf("sharpest on %s with d2 = %.0f\n", device.name().c_str(), best_dispersion);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 4) {
    std::fprintf(stderr, "usage: %s oct.yaml FRAME.npy OUT_DIR\n", argv[0]);
    return 2;
  }
  run(argv[1], argv[2], argv[3]);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
