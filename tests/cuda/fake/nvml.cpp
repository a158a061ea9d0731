// A stand-in for libnvidia-ml.so.1 that knows only the fake driver's second GPU.
#include <cstring>

#pragma GCC visibility push(default)
extern "C" {

int nvmlInit_v2() { return 0; }
int nvmlShutdown() { return 0; }

int nvmlSystemGetDriverVersion(char* text, unsigned size) {
  std::strncpy(text, "580.1", size);
  return 0;
}

int nvmlDeviceGetHandleByUUID(const char* uuid, void** /*device*/) {
  return std::strcmp(uuid, "GPU-01112131-4151-6171-8191-a1b1c1d1e1f1");
}

int nvmlDeviceGetMemoryInfo(void* /*device*/, unsigned long long* total_free_used) {
  total_free_used[1] = 12345;
  return 0;
}
}
#pragma GCC visibility pop
