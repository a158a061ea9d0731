// Moves to the folder it is given, then prints the path of each plugin that a runtime considers.
#include <stdio.h>
#include <unistd.h>

#include "gantry/gantry.h"

static void print_path(void* out, const gantry_plugin_report* plugin) {
  fprintf(out, "%s\n", plugin->path);
}

int main(int argc, char** argv) {
  if (argc != 2 || chdir(argv[1]) != 0) return 2;
  gantry_runtime* runtime = NULL;
  gantry_error* error = gantry_runtime_create(NULL, &runtime);
  if (!error) error = gantry_runtime_plugins(runtime, print_path, stdout);
  fputs(gantry_error_message(error), stderr);
  const int status = error ? 1 : 0;
  gantry_error_destroy(error);
  gantry_runtime_release(runtime);
  return status;
}
